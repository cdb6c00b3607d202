//! What the rules may use, and where they put what they produce, during one tick.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use glam::{Vec2, Vec3Swizzles};

use super::script::Interpreter;
use super::sight::Sight;
use super::walker::Searches;
use crate::content::World;
use crate::model::{Bidding, Cry, EntityId, Mail, Place, Signals, Strike, ZoneId};
use crate::nav::Terrain;

pub struct Scene<'a> {
    pub zone: ZoneId,
    pub world: &'a World,
    pub tick: u64,
    /// The clock, not the tick's start: when the server is late, its players have had longer to run.
    pub now_ms: u64,
    /// The time since the tick before.
    pub elapsed_s: f32,
    /// The whole seconds of the clock that have ended in that time.
    pub seconds: Range<u64>,
    pub is_store_down: bool,
    pub sight: &'a Sight,
    pub heard: Heard<'a>,
    /// For this tick's snapshot.
    pub signals: Signals,
    pub searches: Searches,
    pub scripts: &'a Interpreter,
    pub rng: &'a mut Rng,
    pub outbox: &'a mut Vec<Mail>,
}

/// The signals in sight, by whom they are for.
#[derive(Default)]
pub struct Heard<'a> {
    /// In an order that does not depend on which zones they come from.
    pub strikes: BTreeMap<EntityId, Vec<&'a Strike>>,
    pub suitors: BTreeMap<EntityId, Vec<EntityId>>,
    pub cries: Vec<&'a Cry>,
    pub biddings: BTreeMap<Option<EntityId>, Vec<&'a Bidding>>,
}

impl<'a> Heard<'a> {
    pub fn new(sight: &'a Sight, now_ms: u64) -> Self {
        let mut heard = Self::default();
        for Signals { strikes, cries, offers, biddings, .. } in sight.signals() {
            for strike in strikes.iter().filter(|strike| now_ms < strike.expires_ms()) {
                heard.strikes.entry(strike.target).or_default().push(strike);
            }
            offers.iter().for_each(|(from, to)| heard.suitors.entry(*to).or_default().push(*from));
            heard.cries.extend(cries);
            for bidding in biddings.iter().filter(|bidding| now_ms < bidding.id.until_ms) {
                heard.biddings.entry(bidding.target).or_default().push(bidding);
            }
        }
        for strikes in heard.strikes.values_mut() {
            strikes.sort_by_key(|strike| (strike.at_ms, strike.receipt()));
        }
        for suitors in heard.suitors.values_mut() {
            suitors.sort_unstable();
            suitors.dedup();
        }
        heard.biddings.values_mut().for_each(|biddings| biddings.sort_by_key(|bidding| bidding.id));
        heard.cries.sort_by_key(|cry| cry.foe);
        heard
    }
}

impl<'a> Scene<'a> {
    /// The time since the tick before, of which a stall counts for only a few ticks. Timeouts add this up.
    pub fn elapsed_ms(&self) -> u64 {
        (self.elapsed_s * 1000.0).round() as u64
    }

    pub fn terrain(&self, place: Place) -> &'a Terrain {
        &self.world.map(place.map).terrain
    }

    /// The line of sight is the straight walk: whatever can be hit can hit back.
    pub fn is_clear(&self, from: Place, to: Place) -> bool {
        let terrain = self.terrain(from);
        let walk = terrain.walk(from.position, to.position.xz());
        from.map == to.map
            && !walk.blocked
            && terrain.ground(to.position).is_some_and(|end| end.y == walk.end.y)
    }

    /// The ground at `offset` from `from`, or short of whatever is in the way.
    pub fn stride(&self, from: Place, offset: Vec2) -> Place {
        Place { position: self.terrain(from).walk(from.position, from.position.xz() + offset).end, ..from }
    }
}
