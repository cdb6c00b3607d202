//! The rules of item commands: the moves that each command makes, or why it is refused.

use std::sync::Arc;

use super::ground::new_pile;
use crate::content::{World, seconds_to_ms};
use crate::model::{
    Cooldowns, EntityId, Holder, ItemCommand, Kind, Move, Pile, PilePlacement, Player, Refusal,
    SnapshotEntity, Stack, StackId, Swing, TradeHalf, forward,
};
use crate::rules::{has_free_place, space_in};
use crate::zone::{TickContext, combat};

const DROP_AHEAD_M: f32 = 1.5;

/// The contents of a transaction that is about to be sent.
pub struct Plan {
    pub verb: &'static str,
    pub moves: Vec<Move>,
    pub trade_half: Option<TradeHalf>,
}

pub fn command(command: ItemCommand, player: &Player, context: &TickContext<'_>) -> Result<Plan, Refusal> {
    if player.entity.is_dead() {
        return Err(Refusal::Dead);
    }
    let planner = Planner { player, context };
    let (verb, moves) = match command {
        ItemCommand::Equip(id) => ("equip", planner.equip(planner.in_bag(id)?)?),
        ItemCommand::Unequip(id) => ("unequip", planner.unequip(planner.stack(id)?)?),
        ItemCommand::Use(id) => ("use", planner.consume(planner.in_bag(id)?)?),
        ItemCommand::PickUp(id) => ("pick up", planner.pick_up(id)?),
        ItemCommand::Drop(id, count) => ("drop", planner.drop(planner.stack(id)?, count)?),
        ItemCommand::Destroy(id, count) => {
            ("destroy", vec![take(player, planner.stack(id)?, count, Holder::Nowhere)?])
        }
        ItemCommand::Split(id, count) => ("split", planner.split(planner.in_bag(id)?, count)?),
        ItemCommand::Merge { from, into } => {
            ("merge", planner.merge(planner.in_bag(from)?, planner.in_bag(into)?)?)
        }
    };
    Ok(Plan { verb, moves, trade_half: None })
}

/// Plans the use of one piece of ammunition, from the smallest stack.
pub fn shot(swing: &Swing, player: &Player) -> Result<Plan, Refusal> {
    let stacks =
        player.state.inventory.bag().filter(|stack| Some(&stack.item) == swing.ability.ammo.as_ref());
    let smallest = stacks.min_by_key(|stack| stack.count).ok_or(Refusal::NoAmmo)?;
    Ok(Plan { verb: "shoot", moves: vec![take(player, smallest, 1, Holder::Nowhere)?], trade_half: None })
}

/// Plans the renaming of a player's items. The ledger shows each stack destroyed under its old id, and created
/// under its new id.
pub fn rename(player: &Player, world: &World) -> Plan {
    let rename = |(index, stack): (usize, &Stack)| {
        let item = world.renames.items.get(&*stack.item)?.as_str().into();
        let to = Holder::Character {
            character: player.character,
            stack: new_stack(player, index),
            worn: stack.worn.clone(),
        };
        Some([
            Move::destroy(player.character, stack),
            Move::create(item, stack.count, stack.data.clone(), to),
        ])
    };
    let moves = player.state.inventory.stacks.iter().enumerate().filter_map(rename).flatten().collect();
    Plan { verb: "rename", moves, trade_half: None }
}

/// The id of the `index`th stack that the player's next transaction creates.
pub fn new_stack(player: &Player, index: usize) -> StackId {
    StackId::of_transaction(player.character, player.state.inventory.version, index)
}

fn take(player: &Player, stack: &Stack, count: u32, to: Holder) -> Result<Move, Refusal> {
    if !(1..=stack.count).contains(&count) {
        return Err(Refusal::BadCount);
    }
    Ok(Move::new(stack.item.clone(), count, Holder::of(player.character, stack), to))
}

struct Planner<'a> {
    player: &'a Player,
    context: &'a TickContext<'a>,
}

type Moves = Result<Vec<Move>, Refusal>;

impl Planner<'_> {
    fn equip(&self, stack: &Stack) -> Moves {
        let slot = self.context.world.item_catalog.items.get(&stack.item).and_then(|item| item.slot.clone());
        let slot = slot.filter(|_| stack.count == 1).ok_or(Refusal::WrongItem)?;
        let replaced = self.player.state.inventory.worn(&slot).map(|worn| self.wear(worn, None));
        replaced.into_iter().chain([self.wear(stack, Some(slot))]).collect()
    }

    fn unequip(&self, stack: &Stack) -> Moves {
        stack.worn.as_ref().ok_or(Refusal::WrongItem)?;
        self.check_room()?;
        Ok(vec![self.wear(stack, None)?])
    }

    fn wear(&self, stack: &Stack, worn: Option<Arc<str>>) -> Result<Move, Refusal> {
        let to = Holder::Character { character: self.player.character, stack: stack.id, worn };
        take(self.player, stack, stack.count, to)
    }

    fn consume(&self, stack: &Stack) -> Moves {
        let item = self.context.world.item_catalog.items.get(&stack.item);
        let combat = &self.player.state.combat;
        if item.is_none_or(|item| item.consumable.is_none()) {
            Err(Refusal::WrongItem)
        } else if let Err(refusal) = combat::may_act(&self.player.entity, combat) {
            Err(refusal)
        } else if !combat.cooldowns.is_ready(Cooldowns::CONSUMABLES, self.context.now_ms) {
            Err(Refusal::NotReady)
        } else {
            Ok(vec![take(self.player, stack, 1, Holder::Nowhere)?])
        }
    }

    /// Takes the whole pile or none of it. The bag's stacks are filled before a new stack is started.
    fn pick_up(&self, id: EntityId) -> Moves {
        let Self { player, context } = *self;
        let found = &context.ghosts.find(id).ok_or(Refusal::NoSuchItem)?.entity;
        let Kind::Item(pile) = &found.info.kind else { return Err(Refusal::NoSuchItem) };
        let place = found.motion.place;

        if !context.spatial.is_near(player.ground_place(), place, context.world.item_rules.reach_m) {
            return Err(Refusal::OutOfRange);
        } else if !context.spatial.can_see(player.ground_place(), place) {
            return Err(Refusal::NoLineOfSight);
        }
        self.check_access(&pile.placement)?;

        let from = Holder::Pile(context.world.zones.at(place), id);
        let mut ids = (0..).map(|index| new_stack(player, index));
        let new_id = || ids.next().expect("the ids do not end");
        let mut bag = context.world.bag(&player.state.inventory);
        let parts = bag.add_from(&context.world.item_catalog, &pile.stack, true, new_id)?;
        let part = |(stack, count)| {
            Move::new(pile.stack.item.clone(), count, from.clone(), Holder::bag(player.character, stack))
        };
        Ok(parts.into_iter().map(part).collect())
    }

    fn check_access(
        &self,
        PilePlacement { claimants, dropper, reserved_until_ms, .. }: &PilePlacement,
    ) -> Result<(), Refusal> {
        match self.player.character {
            _ if self.context.now_ms >= *reserved_until_ms => Ok(()),
            me if Some(me) == *dropper => Err(Refusal::CoolingOff),
            me if !claimants.is_empty() && !claimants.contains(&me) => Err(Refusal::Claimed),
            _ => Ok(()),
        }
    }

    fn drop(&self, stack: &Stack, count: u32) -> Moves {
        let Self { player, context } = *self;
        if stack.data.built_in_fields().is_bound {
            return Err(Refusal::Bound);
        }
        let is_own = |near: &SnapshotEntity| match &near.entity.info.kind {
            Kind::Item(pile) => pile.placement.dropper == Some(player.character),
            Kind::Player | Kind::Npc { .. } | Kind::Object(_) => false,
        };
        if context
            .ghosts
            .near(player.ground_place(), context.world.settings.zone_interest_radius_m(), is_own)
            .len()
            >= Pile::MAX_DROPPED
        {
            return Err(Refusal::Littered);
        }
        let place =
            context.spatial.step(player.ground_place(), forward(player.entity.motion.heading) * DROP_AHEAD_M);
        let reserved_until_ms = context.now_ms + seconds_to_ms(context.world.item_rules.cool_off_s);
        let access =
            PilePlacement { dropper: Some(player.character), reserved_until_ms, ..PilePlacement::default() };
        let id = if count == stack.count { stack.id } else { new_stack(player, 0) };
        Ok(vec![take(player, stack, count, new_pile(id, place, access, context))?])
    }

    fn split(&self, stack: &Stack, count: u32) -> Moves {
        let part =
            take(self.player, stack, count, Holder::bag(self.player.character, new_stack(self.player, 0)))?;
        if count == stack.count { Err(Refusal::BadCount) } else { self.check_room().map(|()| vec![part]) }
    }

    fn merge(&self, from: &Stack, into: &Stack) -> Moves {
        if from.id == into.id || !from.is_of(&into.item, &into.data) {
            return Err(Refusal::WrongItem);
        }
        let count = from.count.min(space_in(&self.context.world.item_catalog, into));
        Ok(vec![take(self.player, from, count, Holder::bag(self.player.character, into.id))?])
    }

    fn stack(&self, id: StackId) -> Result<&Stack, Refusal> {
        self.player.state.inventory.stack(id).ok_or(Refusal::NoSuchItem)
    }

    fn in_bag(&self, id: StackId) -> Result<&Stack, Refusal> {
        Some(self.stack(id)?).filter(|stack| stack.worn.is_none()).ok_or(Refusal::WrongItem)
    }

    fn check_room(&self) -> Result<(), Refusal> {
        let has_room = has_free_place(&self.context.world.item_rules, &self.player.state.inventory);
        if has_room { Ok(()) } else { Err(Refusal::BagFull) }
    }
}
