//! What follows from an NPC's death, as one transaction: experience, loot, and when it is back.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use glam::Vec2;

use super::Den;
use super::hunt::Hunt;
use crate::content::millis;
use crate::model::{
    Attacker, Berth, CharacterId, Hook, Kill, Life, Move, Origin, Party, Place, Published, Site, StackId,
};
use crate::zone::{Scene, items};

const LOOT_SPREAD_M: f32 = 0.75;
/// In radians. Piles laid at multiples of it never coincide.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub struct Fallen {
    pub index: u32,
    pub life: Life,
    pub place: Place,
}

pub fn kill(
    fallen: Fallen,
    killer: Attacker,
    hunt: &Hunt,
    dice: &mut Rng,
    den: &Den,
    scene: &Scene<'_>,
) -> Kill {
    let (Fallen { index, life, place }, world, at_ms) = (fallen, scene.world, scene.now_ms);
    let terms = Site {
        claimants: fellows(killer, place, scene).into_iter().take(Party::MAX_MEMBERS).collect(),
        free_ms: at_ms + millis(world.item_rules.claim_s),
        ..Site::default()
    };
    let pile = |(number, (item, count))| {
        let stack = StackId::derive(format_args!("kill/{index}/{}/{}", life.number, den.spawn.id), number);
        let place = scene.stride(place, Vec2::from_angle(number as f32 * GOLDEN_ANGLE) * LOOT_SPREAD_M);
        Move { item, count, from: Origin::Nowhere, to: items::lay(stack, place, terms.clone(), scene) }
    };
    let drops = den.template.loot.iter().flat_map(|table| world.goods.roll_loot(table, dice));
    let npc = &den.template.archetype.id;
    let credit = world.scripts.has(Hook::Kill, npc).then(|| npc.as_str().into());
    let mut experience = shares(den.template.experience, hunt, place, scene);
    experience.retain(|(_, share)| *share > 0 || credit.is_some());
    Kill {
        zone: scene.zone,
        berth: Berth { spawn: den.spawn.id.clone(), index },
        next: Life { number: life.number + 1, starts_ms: den.next_life_ms(scene) },
        at_ms,
        experience,
        credit,
        loot: drops.enumerate().map(pile).collect(),
    }
}

/// Each foe earns in proportion to its damage, and shares that evenly with its fellows.
fn shares(experience: u32, hunt: &Hunt, place: Place, scene: &Scene<'_>) -> Vec<(CharacterId, u64)> {
    let total: u64 = hunt.foes.values().map(|foe| foe.damage).sum();
    let mut shares = BTreeMap::<CharacterId, f64>::new();
    for foe in hunt.foes.values().filter(|foe| foe.damage > 0) {
        let fellows = fellows(foe.who, place, scene);
        let each = f64::from(experience) * foe.damage as f64 / total as f64 / fellows.len() as f64;
        fellows.into_iter().for_each(|fellow| *shares.entry(fellow).or_default() += each);
    }
    shares.into_iter().map(|(who, share)| (who, share.round() as u64)).collect()
}

/// A player, and the members of its party who can see `place`.
fn fellows(who: Attacker, place: Place, scene: &Scene<'_>) -> BTreeSet<CharacterId> {
    let is_fellow = |near: &Published| who.party.is_some() && near.entity.vitals.party == who.party;
    let near = scene.sight.near(place, scene.world.settings.view_radius_m, is_fellow);
    near.into_iter().filter_map(Published::character).chain(who.character).collect()
}
