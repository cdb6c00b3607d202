//! What a test's player does: requests that a client would send, and the operator's changes that set a test up.

use std::cell::Cell;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::error::{TestError, TestResult};
use super::game::{Game, TIMEOUT_MS};
use super::player::PlayerId;
use crate::client::{Request, View};
use crate::model::{
    AdminCommand, CharacterAdminCommand, CharacterId, CharacterUpdate, Envelope, Inventory, NodeId, StackId,
    ToStore, Transaction, TransactionKey, Write,
};
use crate::spelling::hint;
use crate::wire::refused::{Action, Reason};
use crate::wire::{Button, Entity, Refused, Stack};

const READABLE: &str = "the disk is in memory";

/// One player of a game, borrowed for an action or a query.
pub struct PlayerDriver<'a> {
    pub game: &'a mut Game,
    pub id: PlayerId,
}

impl PlayerDriver<'_> {
    pub fn view(&self) -> TestResult<&View> {
        self.game.view(self.id)
    }

    pub fn me(&self) -> TestResult<&Entity> {
        Ok(self.view()?.me().ok_or_else(|| format!("{} is not in the world", self.name()))?)
    }

    pub fn name(&self) -> &str {
        &self.game.players[self.id.0].name
    }

    /// The living players and NPCs in view that have this template or name, the nearest first.
    pub fn sees(&self, wanted: &str) -> TestResult<Vec<&Entity>> {
        self.nearest_first(|entity| {
            entity.pile.is_none() && !entity.is_dead() && (entity.template == wanted || entity.name == wanted)
        })
    }

    /// The character's inventory as the disk has it.
    pub fn stored_inventory(&self) -> Inventory {
        self.game.sim.lookup().inventory(self.character()).expect(READABLE)
    }

    /// Fails unless the world has this item, so that a misspelt id is not taken for an item that the player lacks.
    pub fn check_item(&self, item: &str) -> TestResult {
        let items = &self.game.sim.world.item_catalog.items;
        if items.contains_key(item) {
            return Ok(());
        }
        Err(format!("no item has the id {item:?}{}", hint(item, items.keys())).into())
    }

    pub fn stack(&self, item: &str) -> TestResult<Stack> {
        self.check_item(item)?;
        let stack = self.view()?.bag().find(item).cloned();
        Ok(stack.ok_or_else(|| format!("{} has no {item:?}", self.name()))?)
    }

    /// Sends a request and waits for its effects. A refusal is an error.
    pub fn request(&mut self, request: Request) -> TestResult {
        let id = self.id;
        let client = self.game.client(id)?;
        let is_answered = is_always_answered(&request, self.view()?);
        // An auto-attack can be refused at any later time, and that is no answer to another request.
        let is_attack = matches!(request, Request::Act(_) | Request::AutoAttack(_));
        let is_answer = |answer: &&Result<(), Refused>| {
            is_attack || !answer.as_ref().is_err_and(|refused| refused.action() == Action::Attack)
        };
        let answer = |game: &Game| game.players[id.0].answers.iter().find(is_answer).cloned();

        self.game.players[id.0].answers.clear();
        self.game.sim[client].send(request);
        self.game.settle()?;
        self.game.until("the server answered", |game| Ok(!is_answered || answer(game).is_some()))?;
        match answer(self.game) {
            Some(Err(refused)) => Err(TestError::Refused {
                player: self.name().into(),
                reason: refused.reason(),
                detail: refused.detail,
            }),
            Some(Ok(())) | None => Ok(()),
        }
    }

    pub fn walk_to(&mut self, point: Vec2) -> TestResult {
        let height = self.me()?.position().y;
        self.request(Request::GoTo(Vec3::new(point.x, height, point.y).into()))?;
        let id = self.id;
        self.game.until("the player stopped", |game| {
            Ok(game.view(id)?.me().is_some_and(|me| me.pose.unwrap_or_default().course == 0))
        })?;
        self.game.settle()
    }

    pub fn talk(&mut self, npc: &str) -> TestResult {
        let target = self.find(npc)?;
        self.approach(target, &Request::talk(target, ""))
    }

    pub fn choose(&mut self, choice: &str) -> TestResult {
        let dialogue = self.view()?.dialogue();
        let offered: Vec<_> = dialogue.choices.iter().map(|choice| choice.id.as_str()).collect();
        if !offered.contains(&choice) {
            return Err(format!("{choice:?} is not among {}'s choices, {offered:?}", self.name()).into());
        }
        self.request(Request::talk(dialogue.npc, choice))
    }

    pub fn pick_up(&mut self, item: &str) -> TestResult {
        self.check_item(item)?;
        let piles =
            self.nearest_first(|entity| entity.pile.as_ref().is_some_and(|pile| pile.item == item))?;
        let pile = piles.first().ok_or_else(|| format!("{} sees no pile of {item:?}", self.name()))?.id;
        self.approach(pile, &Request::PickUp(pile))
    }

    /// Starts to auto-attack, and returns the target.
    pub fn attack(&mut self, enemy: &str) -> TestResult<i32> {
        let target = self.find(enemy)?;
        self.approach(target, &Request::auto_attack(Button::Primary, target))?;
        Ok(target)
    }

    pub fn kill(&mut self, enemy: &str) -> TestResult {
        let deadline_ms = self.game.sim.now_ms + TIMEOUT_MS;
        let target = self.attack(enemy)?;
        while !self.entity(target)?.is_dead() {
            if self.game.sim.now_ms >= deadline_ms {
                return Err(format!("two minutes passed before {} killed {enemy:?}", self.name()).into());
            }
            let outcome = if self.me()?.is_attacking() {
                self.game.tick()
            } else {
                self.approach(target, &Request::auto_attack(Button::Primary, target))
            };
            match outcome.as_ref().err().and_then(TestError::reason) {
                Some(Reason::TargetDead | Reason::NotReady | Reason::Stunned) => {}
                _ => outcome?,
            }
        }
        self.game.settle()
    }

    pub fn teleport(&mut self, map: &str, point: Vec2) -> TestResult {
        let maps = &self.game.sim.world.maps;
        let place = maps.highest_ground(map, point)?;
        self.command(CharacterAdminCommand::Teleport(place, maps.saved_state(place, 0.0)))?;
        // The player also has to be handed over, to a zone that may have to start first.
        self.game.settle()
    }

    pub fn give(&mut self, item: &str, count: u32) -> TestResult {
        self.check_item(item)?;
        let character = self.character();
        let inventory = self.stored_inventory();
        let origin = format!("{} {}", character.0, inventory.version);
        let stacks = Cell::new(0);
        let new_id = || StackId::derive(&origin, stacks.replace(stacks.get() + 1));
        let moves = self.game.sim.world.plan_gift(character, &inventory, item, count, new_id)?;
        self.command(CharacterAdminCommand::Items { verb: "give".into(), version: None, moves })
    }

    /// Changes the character's experience or script data, as a hook would.
    pub fn update(&mut self, update: CharacterUpdate) -> TestResult {
        let writes = vec![Write::Update(self.character(), update)];
        let sim = &mut self.game.sim;
        let empty =
            Transaction::new(TransactionKey::Internal("test".into()), "update", sim.now_ms, Vec::new());
        let request = ToStore::Transaction(Transaction { writes, ..empty }.into());
        sim.send(NodeId::ALONE, vec![Envelope::Store(request)]);
        self.game.settle()
    }

    /// Repeats a request while the player walks towards `target`, until the target is within reach.
    fn approach(&mut self, target: i32, request: &Request) -> TestResult {
        let deadline_ms = self.game.sim.now_ms + TIMEOUT_MS;
        let client = self.game.client(self.id)?;
        loop {
            let outcome = self.request(request.clone());
            let reason = outcome.as_ref().err().and_then(TestError::reason);
            if !matches!(reason, Some(Reason::OutOfRange | Reason::NoLineOfSight))
                || self.game.sim.now_ms >= deadline_ms
            {
                self.game.sim[client].send(Request::Steer(Vec3::ZERO.into()));
                return outcome;
            }
            let position = self.entity(target)?.position();
            self.request(Request::GoTo(position.into()))?;
        }
    }

    fn command(&mut self, command: CharacterAdminCommand) -> TestResult {
        let character = self.character();
        self.game.sim.admin_command(AdminCommand::Character(character, command));
        self.game.settle()
    }

    fn character(&self) -> CharacterId {
        let profile = self.game.sim.lookup().profile(self.name()).expect(READABLE);
        profile.expect("the player has joined").id
    }

    fn entity(&self, id: i32) -> TestResult<&Entity> {
        Ok(self.view()?.get(id).ok_or_else(|| format!("the target has left {}'s view", self.name()))?)
    }

    fn find(&self, wanted: &str) -> TestResult<i32> {
        let templates = self.view()?.entities().map(|entity| &entity.template);
        let missing = || format!("{} sees no living {wanted:?}{}", self.name(), hint(wanted, templates));
        Ok(self.sees(wanted)?.first().ok_or_else(missing)?.id)
    }

    fn nearest_first(&self, is_wanted: impl Fn(&Entity) -> bool) -> TestResult<Vec<&Entity>> {
        let me = self.me()?;
        let distance_cm =
            |entity: &Entity| (entity.position().xz().distance(me.position().xz()) * 100.0) as u32;
        let mut found: Vec<_> =
            self.view()?.entities().filter(|it| it.id != me.id && is_wanted(it)).collect();
        found.sort_by_key(|entity| (distance_cm(entity), entity.id));
        Ok(found)
    }
}

/// Whether the server answers a request with `done`, and not only when it refuses.
fn is_always_answered(request: &Request, view: &View) -> bool {
    match request {
        Request::Chat(chat) => {
            let command = chat.text.strip_prefix('/').and_then(|line| line.split(' ').next());
            chat.to.is_empty() && view.sheet().commands.iter().any(|name| Some(name.as_str()) == command)
        }
        Request::Talk(talk) => talk.npc != 0,
        Request::Equip(_)
        | Request::Unequip(_)
        | Request::Consume(_)
        | Request::PickUp(_)
        | Request::Drop(_)
        | Request::Destroy(_)
        | Request::Split(_)
        | Request::Merge(_)
        | Request::Custom(_) => true,
        _ => false,
    }
}
