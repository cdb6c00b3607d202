//! What a test's player does: requests that a client would send, and the operator's changes that set a test up.

use std::cell::Cell;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::error::{StepError, StepResult};
use super::player::PlayerId;
use super::server::{TIMEOUT_MS, TestServer};
use crate::client::{Request, View};
use crate::model::{
    AccountAdminCommand, AdminCommand, CharacterAdminCommand, CharacterId, CharacterUpdate, Envelope,
    Inventory, Name, NodeId, StackData, StackId, ToStore, Transaction, TransactionKey, Write,
};
use crate::spelling::did_you_mean;
use crate::wire::refused::{Action, Reason};
use crate::wire::{Button, Entity, Refused, Stack};

const DISK_CANNOT_FAIL: &str = "the disk is in memory";

/// One player of a server, borrowed for an action or a query.
pub struct PlayerDriver<'a> {
    pub server: &'a mut TestServer,
    pub id: PlayerId,
}

impl PlayerDriver<'_> {
    pub fn view(&self) -> StepResult<&View> {
        self.server.view(self.id)
    }

    pub fn me(&self) -> StepResult<&Entity> {
        Ok(self.view()?.me().ok_or_else(|| format!("{} is not in the world", self.name()))?)
    }

    pub fn name(&self) -> &str {
        &self.server.players[self.id.0].name
    }

    /// The living players, NPCs and objects in view that have this template or name, the nearest first.
    pub fn visible_entities(&self, wanted: &str) -> StepResult<Vec<&Entity>> {
        self.check_entity(wanted)?;
        self.nearest_first(|entity| {
            entity.pile.is_none() && !entity.is_dead() && (entity.template == wanted || entity.name == wanted)
        })
    }

    /// The character's inventory as the disk has it.
    pub fn stored_inventory(&self) -> Inventory {
        self.server.sim.lookup().inventory(self.character()).expect(DISK_CANNOT_FAIL)
    }

    /// Fails unless the world has this item, so that a misspelt id is not taken for an item that the player lacks.
    pub fn check_item(&self, item: &str) -> StepResult {
        let items = &self.server.sim.world.item_catalog.items;
        if items.contains_key(item) {
            return Ok(());
        }
        Err(format!("no item has the id {item:?}{}", did_you_mean(item, items.keys())).into())
    }

    pub fn stack(&self, item: &str) -> StepResult<Stack> {
        self.check_item(item)?;
        let stack = self.view()?.bag().find(item).cloned();
        Ok(stack.ok_or_else(|| format!("{} has no {item:?}", self.name()))?)
    }

    /// Sends a request and waits for its effects. A refusal is an error.
    pub fn request(&mut self, request: Request) -> StepResult {
        let id = self.id;
        let client = self.server.client(id)?;
        let is_answered = request.is_always_answered(self.view()?.sheet());
        // An auto-attack can be refused at any later time, and that is no answer to another request.
        let is_attack = matches!(request, Request::Act(_) | Request::AutoAttack(_));
        let is_answer = |answer: &&Result<(), Refused>| {
            is_attack || !answer.as_ref().is_err_and(|refused| refused.action() == Action::Attack)
        };
        let answer = |server: &TestServer| server.players[id.0].answers.iter().find(is_answer).cloned();

        self.server.players[id.0].answers.clear();
        self.server.sim[client].send(request);
        self.server.settle()?;
        self.server.until("the server answered", |server| {
            server.client(id)?;
            Ok(!is_answered || answer(server).is_some())
        })?;
        answer(self.server).unwrap_or(Ok(())).map_err(|refused| self.refusal_to_error(refused))
    }

    pub fn walk_to(&mut self, point: Vec2) -> StepResult {
        let height = self.me()?.position().y;
        self.request(Request::GoTo(Vec3::new(point.x, height, point.y).into()))?;
        let id = self.id;
        self.server.until("the player stopped", |server| {
            Ok(server.view(id)?.me().is_some_and(|me| me.pose.unwrap_or_default().course == 0))
        })?;
        self.server.settle()?;
        let mut refusals = self.server.players[id.0].answers.iter().filter_map(|answer| answer.clone().err());
        let late_refusal = refusals.find(|refused| refused.action() == Action::Move);
        late_refusal.map_or(Ok(()), |refused| Err(self.refusal_to_error(refused)))
    }

    pub fn talk(&mut self, npc: &str) -> StepResult {
        let target = self.find(npc)?;
        self.approach(target, &Request::talk(target, ""))
    }

    pub fn choose(&mut self, choice: &str) -> StepResult {
        let dialogue = self.view()?.dialogue();
        let offered: Vec<_> = dialogue.choices.iter().map(|choice| choice.id.as_str()).collect();
        if !offered.contains(&choice) {
            return Err(format!("{choice:?} is not among {}'s choices, {offered:?}", self.name()).into());
        }
        self.request(Request::talk(dialogue.npc, choice))
    }

    pub fn pick_up(&mut self, item: &str) -> StepResult {
        self.check_item(item)?;
        let piles =
            self.nearest_first(|entity| entity.pile.as_ref().is_some_and(|pile| pile.item == item))?;
        let pile = piles.first().ok_or_else(|| format!("{} sees no pile of {item:?}", self.name()))?.id;
        self.approach(pile, &Request::PickUp(pile))
    }

    /// Offers another player a trade of some of one stack, or of nothing.
    pub fn offer(&mut self, partner: &str, item: Option<&str>, count: u32) -> StepResult {
        let stack = item.map(|item| self.stack(item)).transpose()?;
        self.request(Request::offer(self.find(partner)?, stack.map(|stack| stack.portion(count))))
    }

    pub fn accept(&mut self) -> StepResult {
        let offer = self.view()?.trading().theirs.as_ref();
        let offer =
            offer.ok_or_else(|| format!("{} has no offer to accept; both sides must offer", self.name()))?;
        self.request(Request::Accept(offer.number))
    }

    /// Starts to auto-attack, and returns the target.
    pub fn attack(&mut self, enemy: &str) -> StepResult<i32> {
        let target = self.find(enemy)?;
        self.approach(target, &Request::auto_attack(Button::Primary, target))?;
        Ok(target)
    }

    pub fn kill(&mut self, enemy: &str) -> StepResult {
        let deadline_ms = self.server.sim.now_ms + TIMEOUT_MS;
        let target = self.attack(enemy)?;
        while !self.entity(target)?.is_dead() {
            if self.server.sim.now_ms >= deadline_ms {
                return Err(format!("two minutes passed before {} killed {enemy:?}", self.name()).into());
            }
            if self.me()?.is_dead() {
                return Err(format!("{} died in the fight with {enemy:?}", self.name()).into());
            }
            let outcome = if self.me()?.is_attacking() {
                self.server.tick()
            } else {
                self.approach(target, &Request::auto_attack(Button::Primary, target))
            };
            match outcome.as_ref().err().and_then(StepError::reason) {
                Some(Reason::TargetDead | Reason::NotReady | Reason::Stunned) => {}
                _ => outcome?,
            }
        }
        self.server.settle()
    }

    /// Teleports the player, as an operator would. With a key, that is into an open instance.
    pub fn teleport(&mut self, map: &str, point: Vec2, key: Option<&str>) -> StepResult {
        let world = self.server.sim.world.clone();
        let maps = &world.maps;
        let place = maps.highest_ground(map, point)?;
        let key = match key {
            None if maps[place.space].is_instanced => {
                let is_there =
                    self.view()?.world().and_then(|it| it.map.as_ref()).is_some_and(|it| it.id == map);
                let own_key = self.view()?.instance().filter(|_| is_there);
                Some(own_key.ok_or_else(|| {
                    format!("{map:?} is instanced, so `teleport` needs an open instance's key")
                })?)
            }
            key => key,
        };
        let find = |key| {
            let found = self.server.sim.instances(map).into_iter().find(|instance| instance.key == key);
            found
                .map(|instance| instance.id)
                .ok_or_else(|| format!("{map:?} has no open instance with the key {key:?}"))
        };
        let place = place.in_instance(key.map(find).transpose()?);
        self.admin_command(CharacterAdminCommand::Teleport(place, maps.saved_state(place, 0.0).into()))?;
        // The player also has to be handed over, to a zone that may have to start first.
        self.server.settle()
    }

    pub fn give(&mut self, item: &str, count: u32, data: &StackData) -> StepResult {
        self.check_item(item)?;
        let character = self.character();
        let inventory = self.stored_inventory();
        let origin = format!("{} {}", character.0, inventory.version);
        let stacks = Cell::new(0);
        let new_id = || StackId::derive(&origin, stacks.replace(stacks.get() + 1));
        let moves = self.server.sim.world.plan_gift(character, &inventory, item, data, count, new_id)?;
        self.admin_command(CharacterAdminCommand::Items { verb: "give".into(), version: None, moves })
    }

    /// Deletes the player's account, as an operator would.
    pub fn delete(&mut self) -> StepResult {
        if self.server.players[self.id.0].client.is_some() {
            self.server.log_out(self.id)?;
        }
        self.account_command(AccountAdminCommand::Delete)
    }

    pub fn mute(&mut self) -> StepResult {
        self.account_command(AccountAdminCommand::Mute { until_ms: AccountAdminCommand::FOREVER_MS })
    }

    fn account_command(&mut self, command: AccountAdminCommand) -> StepResult {
        let account =
            self.server.sim.lookup().find_account(&Name::stored(self.name())).expect(DISK_CANNOT_FAIL);
        let account = account.ok_or_else(|| format!("{} has been deleted", self.name()))?;
        self.server.sim.admin_command(AdminCommand::Account(account, command));
        self.server.settle()
    }

    /// Changes the character's experience or script data, as a hook would.
    pub fn update(&mut self, update: CharacterUpdate) -> StepResult {
        let writes = vec![Write::Update(self.character(), update)];
        let sim = &mut self.server.sim;
        let empty =
            Transaction::new(TransactionKey::Internal("test".into()), "update", sim.now_ms, Vec::new());
        let request = ToStore::Transaction(Transaction { writes, ..empty }.into());
        sim.send(NodeId::ALONE, vec![Envelope::Store(request)]);
        self.server.settle()
    }

    /// Repeats a request while the player walks towards `target`, until the target is within reach.
    fn approach(&mut self, target: i32, request: &Request) -> StepResult {
        let deadline_ms = self.server.sim.now_ms + TIMEOUT_MS;
        let client = self.server.client(self.id)?;
        loop {
            let outcome = self.request(request.clone());
            let reason = outcome.as_ref().err().and_then(StepError::reason);
            let may_walking_help = match reason {
                Some(Reason::OutOfRange | Reason::NoLineOfSight) => true,
                Some(Reason::SafeArea) => {
                    self.entity(target)?.position().distance(self.me()?.position()) > 1.0
                }
                _ => false,
            };
            if !may_walking_help || self.server.sim.now_ms >= deadline_ms {
                self.server.sim[client].send(Request::Steer(Vec3::ZERO.into()));
                return outcome;
            }
            let position = self.entity(target)?.position();
            self.request(Request::GoTo(position.into()))?;
        }
    }

    /// Turns a refusal into an error. If the refusal is for a failed hook, the error takes over that failure.
    pub fn refusal_to_error(&mut self, refused: Refused) -> StepError {
        let reason = refused.reason();
        let fault = if reason == Reason::ScriptFailed { self.server.hook_failures.pop() } else { None };
        let detail = fault.map_or(refused.detail, |fault| StepError::ScriptFailed(fault).to_string());
        StepError::Refused { player: self.name().into(), reason, detail }
    }

    /// Fails unless a player or an NPC could have this template or name, so that a misspelt one is not taken for an
    /// entity that is out of view.
    pub fn check_entity(&self, wanted: &str) -> StepResult {
        let npcs = self.server.sim.world.npc_templates.iter().flat_map(|(id, npc)| [id, &npc.archetype.name]);
        let objects =
            self.server.sim.world.object_templates.iter().flat_map(|(id, it)| [id, &it.archetype.name]);
        let known = npcs.chain(objects).chain(self.server.players.iter().map(|player| &player.name));
        if known.clone().any(|name| name == wanted) {
            return Ok(());
        }
        Err(format!("no NPC, object or player has the id or name {wanted:?}{}", did_you_mean(wanted, known))
            .into())
    }

    fn admin_command(&mut self, command: CharacterAdminCommand) -> StepResult {
        let character = self.character();
        self.server.sim.admin_command(AdminCommand::Character(character, command));
        self.server.settle()
    }

    pub fn character(&self) -> CharacterId {
        self.server.players[self.id.0].character.expect("the player has joined")
    }

    fn entity(&self, id: i32) -> StepResult<&Entity> {
        Ok(self.view()?.get(id).ok_or_else(|| format!("the target has left {}'s view", self.name()))?)
    }

    pub fn find(&self, wanted: &str) -> StepResult<i32> {
        let missing = || format!("{} sees no living {wanted:?}", self.name());
        Ok(self.visible_entities(wanted)?.first().ok_or_else(missing)?.id)
    }

    pub fn nearest_first(&self, is_wanted: impl Fn(&Entity) -> bool) -> StepResult<Vec<&Entity>> {
        let me = self.me()?;
        let distance_cm =
            |entity: &Entity| (entity.position().xz().distance(me.position().xz()) * 100.0) as u32;
        let mut found: Vec<_> =
            self.view()?.entities().filter(|it| it.id != me.id && is_wanted(it)).collect();
        found.sort_by_key(|entity| (distance_cm(entity), entity.id));
        Ok(found)
    }
}
