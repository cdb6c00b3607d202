//! What a bot does next, from nothing but its view. It knows no particular world.

use std::f32::consts::TAU;
use std::mem;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use crate::client::{Request, View};
use crate::wire::{Button, Entity, Item, Stack};

/// How far from its home a bot wanders.
const RANGE_M: f32 = 40.0;
/// With more than this in view it makes its home wherever it is, so a crowd spreads over the world.
const CROWD: usize = 100;
const LOOT_M: f32 = 12.0;
const REACH_M: f32 = 2.0;
const TRADE_M: f32 = 6.0;
/// How many turns a bot gives a trade.
const TRADE_TURNS: u32 = 5;
/// The chance in each quiet turn that it drops something, and also that it offers a trade.
const WHIM: f32 = 0.05;

pub struct Brain {
    pub rng: Rng,
    pub home: Vec3,
    /// Whether its last attack was refused.
    pub was_refused: bool,
    /// The last pile that it reached for. It leaves that and older ones alone: they may be somebody else's.
    tried: i32,
    trade_turns: u32,
}

impl Brain {
    pub fn new(rng: Rng, home: Vec3) -> Self {
        Self { rng, home, was_refused: false, tried: 0, trade_turns: 0 }
    }

    pub fn decide(&mut self, view: &View) -> Option<Request> {
        let me = view.me()?;
        if me.is_dead() {
            return Some(Request::Respawn(true));
        } else if view.trading().with != 0 {
            return self.haggle(view);
        }
        self.trade_turns = 0;
        let answer = view.trading().suitors.first().map(|suitor| self.offer(*suitor, view));
        let account_update = answer.or_else(|| self.mend(me, view)).or_else(|| dress(view));
        if account_update.is_some() || me.is_attacking() {
            return account_update;
        }
        let closes_in = mem::take(&mut self.was_refused);
        self.loot(me, view)
            .or_else(|| self.indulge(me, view))
            .or_else(|| hunt(me, view, closes_in))
            .or_else(|| self.wander(me, view))
    }

    fn haggle(&mut self, view: &View) -> Option<Request> {
        self.trade_turns += 1;
        match &view.trading().theirs {
            _ if self.trade_turns > TRADE_TURNS => Some(Request::CancelTrade(true)),
            Some(theirs) if !theirs.is_accepted => Some(Request::Accept(theirs.number)),
            _ => Some(Request::Steer(Vec3::ZERO.into())),
        }
    }

    fn offer(&mut self, with: i32, view: &View) -> Request {
        Request::offer(with, self.pick(view, |_| true).map(|stack| stack.portion(1)))
    }

    fn mend(&mut self, me: &Entity, view: &View) -> Option<Request> {
        let is_low = me.build.as_ref()?.max_resources.iter().any(|(name, max)| me.resource(name) < max / 3);
        let potion = self.pick(view, |item| is_low && item.is_consumable)?;
        self.rng.bool().then(|| Request::Consume(potion.id.clone()))
    }

    fn loot(&mut self, me: &Entity, view: &View) -> Option<Request> {
        let (pile, distance_m) = nearest(me, view, LOOT_M, |it| it.pile.is_some() && it.id > self.tried)?;
        if distance_m > REACH_M {
            return Some(Request::GoTo(pile.position().into()));
        }
        self.tried = pile.id;
        Some(Request::PickUp(pile.id))
    }

    fn indulge(&mut self, me: &Entity, view: &View) -> Option<Request> {
        let stack = self.pick(view, |_| true)?;
        match self.rng.f32() / WHIM {
            ..1.0 => Some(Request::Drop(stack.portion(1))),
            ..2.0 => {
                nearest(me, view, TRADE_M, |it| it.is_player).map(|(other, _)| self.offer(other.id, view))
            }
            _ => None,
        }
    }

    fn wander(&mut self, me: &Entity, view: &View) -> Option<Request> {
        if view.entities().nth(CROWD).is_some() {
            self.home = me.position();
        }
        let offset = Vec2::from_angle(self.rng.f32() * TAU) * RANGE_M * self.rng.f32().sqrt();
        (me.pose?.course == 0).then(|| Request::GoTo((self.home + Vec3::new(offset.x, 0.0, offset.y)).into()))
    }

    fn pick<'a>(&mut self, view: &'a View, is_wanted: impl Fn(&Item) -> bool) -> Option<&'a Stack> {
        let wanted: Vec<_> = unworn(view).filter(|(_, item)| is_wanted(item)).collect();
        self.rng.choice(wanted).map(|(stack, _)| stack)
    }
}

/// Wears whatever adds more than the item in its slot.
fn dress(view: &View) -> Option<Request> {
    let (bag, worth) = (view.bag(), |item: &Item| item.stats.values().sum::<f32>());
    let worn = |slot: &str| bag.items.get(&bag.stacks.iter().find(|stack| stack.worn == slot)?.item);
    let is_better =
        |item: &Item| !item.slot.is_empty() && worn(&item.slot).is_none_or(|worn| worth(item) > worth(worn));
    unworn(view).find(|(_, item)| is_better(item)).map(|(stack, _)| Request::Equip(stack.id.clone()))
}

/// `closes_in` is for when something is in the way of a shot.
fn hunt(me: &Entity, view: &View, closes_in: bool) -> Option<Request> {
    let primary = view.sheet().abilities.first()?;
    let is_armed = primary.ammo.is_empty() || view.bag().count(&primary.ammo) > 0;
    let (prey, distance_m) = nearest(me, view, RANGE_M, |it| is_armed && it.is_attackable && !it.is_dead())?;
    Some(if closes_in || distance_m > primary.range_m + me.radius_m + prey.radius_m {
        Request::GoTo(prey.position().into())
    } else {
        Request::auto_attack(Button::Primary, prey.id)
    })
}

fn unworn(view: &View) -> impl Iterator<Item = (&Stack, &Item)> {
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
        for (players, centre) in [(CROWD, home), (CROWD + 1, Vec3::ZERO)] {
            let player =
                |id| Entity { id, slot: id as u32, pose: Some(Pose::default()), ..Entity::default() };
            let me = Notice { kind: Some(notice::Kind::Entered(Entered { id: 1, ..Entered::default() })) };
            let (entered, mut view) = ((1..=players as i32).map(player).collect(), View::default());
            view.apply(ServerFrame { notices: vec![me], entered, ..ServerFrame::default() }, drop).unwrap();

            let Some(Request::GoTo(goal)) = Brain::new(Rng::with_seed(1), home).decide(&view) else {
                panic!("it stands still")
            };
            assert!(Vec3::from(goal).distance(centre) <= RANGE_M);
        }
    }
}
