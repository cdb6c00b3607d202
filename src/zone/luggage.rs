//! A zone as plain data, for moving it to another node between two ticks.

use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{Border, Ground, Herds, Pace, Phase, Resident, Saving, Sight, Zone};
use crate::content::World;
use crate::model::{Bidding, Strike, ZoneId, dice};

/// All of a zone but what it can make again. It keeps its incarnation, so the store and its players notice nothing.
#[derive(Serialize, Deserialize)]
pub struct Luggage {
    edition: u32,
    phase: Phase,
    pace: Pace,
    seed: u64,
    #[serde(with = "dice")]
    rng: Rng,
    residents: Vec<Resident>,
    herds: Herds,
    ground: Ground,
    strikes: Vec<Strike>,
    biddings: Vec<Bidding>,
    border: Border,
    saving: Saving,
    sight: Sight,
}

impl Zone {
    /// Its mail must have been taken.
    pub fn pack(self) -> Luggage {
        let Self {
            id: _,
            name: _,
            neighbours: _,
            scripts: _,
            outbox: _,
            world,
            phase,
            pace,
            seed,
            rng,
            residents,
            herds,
            ground,
            strikes,
            biddings,
            border,
            saving,
            sight,
        } = self;
        let (edition, residents) = (world.edition, residents.into_values().collect());
        Luggage {
            edition,
            phase,
            pace,
            seed,
            rng,
            residents,
            herds,
            ground,
            strikes,
            biddings,
            border,
            saving,
            sight,
        }
    }

    pub fn unpack(luggage: Luggage, id: ZoneId, world: Arc<World>) -> Self {
        let Luggage {
            edition,
            phase,
            pace,
            seed,
            rng,
            residents,
            herds,
            ground,
            strikes,
            biddings,
            border,
            saving,
            sight,
        } = luggage;
        let residents = residents.into_iter().map(|resident| (resident.player.entity.id, resident)).collect();
        let (blank, outbox) = (Self::new(id, world.clone(), seed, 0), Vec::new());
        let mut zone = Self {
            phase,
            pace,
            rng,
            residents,
            herds,
            ground,
            strikes,
            biddings,
            border,
            saving,
            sight,
            outbox,
            ..blank
        };
        if edition != world.edition {
            zone.adopt(world);
        }
        zone
    }
}
