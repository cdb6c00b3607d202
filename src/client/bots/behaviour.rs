//! Chooses what a bot does next, from nothing but its view. The rules work in any world.

use std::f32::consts::TAU;
use std::mem;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use crate::client::{Request, View};
use crate::wire::{Button, Entity, Item, Stack};

/// How far from its home a bot wanders.
const WANDER_RADIUS_M: f32 = 40.0;
/// With more entities than this in view a bot makes its home wherever it is, so a crowd spreads over the world.
const CROWD_SIZE: usize = 100;
const LOOT_RADIUS_M: f32 = 12.0;
const PICKUP_RANGE_M: f32 = 2.0;
const TRADE_RANGE_M: f32 = 6.0;
/// How many turns a bot gives a trade.
const MAX_TRADE_TURNS: u32 = 5;
/// The chance in each idle turn that a bot drops something, and also that it offers a trade.
const IDLE_ACTION_CHANCE: f32 = 0.05;

pub struct Behaviour {
    pub rng: Rng,
    pub home: Vec3,
    /// Whether the bot's last attack was refused.
    pub was_attack_refused: bool,
    /// The last pile that the bot tried to pick up. It leaves that pile and older ones alone: they may be somebody
    /// else's.
    last_pile: i32,
    trade_turns: u32,
}

impl Behaviour {
    pub fn new(rng: Rng, home: Vec3) -> Self {
        Self { rng, home, was_attack_refused: false, last_pile: 0, trade_turns: 0 }
    }

    pub fn decide(&mut self, view: &View) -> Option<Request> {
        let me = view.me()?;
        if me.is_dead() {
            return Some(Request::Respawn(true));
        } else if view.trading().with != 0 {
            return self.continue_trade(view);
        }
        self.trade_turns = 0;
        let answer = view.trading().suitors.first().map(|requester| self.offer(*requester, view));
        let urgent = answer.or_else(|| self.heal(me, view)).or_else(|| equip_upgrade(view));
        if urgent.is_some() || me.is_attacking() {
            return urgent;
        }
        let must_approach = mem::take(&mut self.was_attack_refused);
        self.loot(me, view)
            .or_else(|| self.drop_or_trade(me, view))
            .or_else(|| attack(me, view, must_approach))
            .or_else(|| self.wander(me, view))
    }

    fn continue_trade(&mut self, view: &View) -> Option<Request> {
        self.trade_turns += 1;
        match &view.trading().theirs {
            _ if self.trade_turns > MAX_TRADE_TURNS => Some(Request::CancelTrade(true)),
            Some(theirs) if !theirs.is_accepted => Some(Request::Accept(theirs.number)),
            _ => Some(Request::Steer(Vec3::ZERO.into())),
        }
    }

    fn offer(&mut self, with: i32, view: &View) -> Request {
        Request::offer(with, self.random_stack(view, |_| true).map(|stack| stack.portion(1)))
    }

    fn heal(&mut self, me: &Entity, view: &View) -> Option<Request> {
        let is_low = me.build.as_ref()?.max_resources.iter().any(|(name, max)| me.resource(name) < max / 3);
        let potion = self.random_stack(view, |item| is_low && item.is_consumable)?;
        self.rng.bool().then(|| Request::Consume(potion.id.clone()))
    }

    fn loot(&mut self, me: &Entity, view: &View) -> Option<Request> {
        let (pile, distance_m) =
            nearest(me, view, LOOT_RADIUS_M, |other| other.pile.is_some() && other.id > self.last_pile)?;
        if distance_m > PICKUP_RANGE_M {
            return Some(Request::GoTo(pile.position().into()));
        }
        self.last_pile = pile.id;
        Some(Request::PickUp(pile.id))
    }

    fn drop_or_trade(&mut self, me: &Entity, view: &View) -> Option<Request> {
        let stack = self.random_stack(view, |_| true)?;
        match self.rng.f32() / IDLE_ACTION_CHANCE {
            ..1.0 => Some(Request::Drop(stack.portion(1))),
            ..2.0 => nearest(me, view, TRADE_RANGE_M, |other| other.is_player)
                .map(|(other, _)| self.offer(other.id, view)),
            _ => None,
        }
    }

    fn wander(&mut self, me: &Entity, view: &View) -> Option<Request> {
        if view.entities().nth(CROWD_SIZE).is_some() {
            self.home = me.position();
        }
        let offset = Vec2::from_angle(self.rng.f32() * TAU) * WANDER_RADIUS_M * self.rng.f32().sqrt();
        (me.pose?.course == 0).then(|| Request::GoTo((self.home + Vec3::new(offset.x, 0.0, offset.y)).into()))
    }

    fn random_stack<'a>(&mut self, view: &'a View, is_wanted: impl Fn(&Item) -> bool) -> Option<&'a Stack> {
        let wanted: Vec<_> = unworn_stacks(view).filter(|(_, item)| is_wanted(item)).collect();
        self.rng.choice(wanted).map(|(stack, _)| stack)
    }
}

/// Wears whatever adds more than the item in its slot.
fn equip_upgrade(view: &View) -> Option<Request> {
    let bag = view.bag();
    let worth = |item: &Item| item.stats.values().sum::<f32>();
    let worn = |slot: &str| bag.items.get(&bag.stacks.iter().find(|stack| stack.worn == slot)?.item);
    let is_better =
        |item: &Item| !item.slot.is_empty() && worn(&item.slot).is_none_or(|worn| worth(item) > worth(worn));
    unworn_stacks(view).find(|(_, item)| is_better(item)).map(|(stack, _)| Request::Equip(stack.id.clone()))
}

/// Attacks the nearest target, or walks towards it. `must_approach` forces the walk, for when something blocks a shot.
fn attack(me: &Entity, view: &View, must_approach: bool) -> Option<Request> {
    let primary = view.sheet().abilities.first()?;
    let is_armed = primary.ammo.is_empty() || view.bag().count(&primary.ammo) > 0;
    let (target, distance_m) =
        nearest(me, view, WANDER_RADIUS_M, |other| is_armed && other.is_attackable && !other.is_dead())?;
    Some(if must_approach || distance_m > primary.range_m + me.radius_m + target.radius_m {
        Request::GoTo(target.position().into())
    } else {
        Request::auto_attack(Button::Primary, target.id)
    })
}

fn unworn_stacks(view: &View) -> impl Iterator<Item = (&Stack, &Item)> {
    let stacks = view.bag().stacks.iter().filter(|stack| stack.worn.is_empty());
    stacks.filter_map(|stack| Some((stack, view.bag().items.get(&stack.item)?)))
}

fn nearest<'a>(
    me: &Entity,
    view: &'a View,
    within_m: f32,
    is_wanted: impl Fn(&Entity) -> bool,
) -> Option<(&'a Entity, f32)> {
    let others = view.entities().filter(|other| other.id != me.id && is_wanted(other));
    let measured = others.map(|other| (other, other.position().distance(me.position())));
    measured.filter(|(_, distance_m)| *distance_m <= within_m).min_by(|a, b| a.1.total_cmp(&b.1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Entered, Notice, Pose, ServerFrame, notice};

    #[test]
    fn a_bot_heads_for_home_unless_it_is_in_a_crowd() {
        let home = Vec3::X * 1000.0;
        for (players, centre) in [(CROWD_SIZE, home), (CROWD_SIZE + 1, Vec3::ZERO)] {
            let player =
                |id| Entity { id, slot: id as u32, pose: Some(Pose::default()), ..Entity::default() };
            let me = Notice {
                kind: Some(notice::Kind::Entered(Entered { id: 1, ..Entered::default() })),
                request_id: 0,
            };
            let entered = (1..=players as i32).map(player).collect();
            let mut view = View::default();
            view.apply(ServerFrame { notices: vec![me], entered, ..ServerFrame::default() }, drop).unwrap();

            let Some(Request::GoTo(goal)) = Behaviour::new(Rng::with_seed(1), home).decide(&view) else {
                panic!("it stands still")
            };
            assert!(Vec3::from(goal).distance(centre) <= WANDER_RADIUS_M);
        }
    }
}
