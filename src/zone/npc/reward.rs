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
/// Every size of party divides this.
const WEIGHT_OF_DAMAGE: u128 = 840;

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
        claimants: fellows(killer, hunt, place, scene).into_iter().take(Party::MAX_MEMBERS).collect(),
        free_ms: at_ms + millis(world.item_rules.claim_s),
        ..Site::default()
    };
    let pile = |(number, (item, count))| {
        let stack = StackId::derive(format_args!("kill/{index}/{}/{}", life.number, den.spawn.id), number);
        let place = scene.stride(place, Vec2::from_angle(number as f32 * GOLDEN_ANGLE) * LOOT_SPREAD_M);
        Move { item, count, from: Origin::Nowhere, to: items::lay(stack, place, terms.clone(), scene) }
    };
    let drops = den.template.loot.iter().flat_map(|table| world.goods.roll_loot(table, dice));
    let loot = drops.enumerate().map(pile).collect();
    let npc = &den.template.archetype.id;
    let credit = world.scripts.has(Hook::Kill, npc).then(|| npc.as_str().into());
    let mut experience = shares(den.template.experience, hunt, place, dice, scene);
    experience.retain(|(_, share)| *share > 0 || credit.is_some());
    Kill {
        zone: scene.zone,
        berth: Berth { spawn: den.spawn.id.clone(), index },
        next: Life { number: life.number + 1, starts_ms: den.next_life_ms(scene) },
        at_ms,
        experience,
        credit,
        timers: Vec::new(),
        loot,
    }
}

/// Each foe earns in proportion to its damage, and shares that evenly with its fellows.
fn shares(
    experience: u32,
    hunt: &Hunt,
    place: Place,
    dice: &mut Rng,
    scene: &Scene<'_>,
) -> Vec<(CharacterId, u64)> {
    let mut weights = BTreeMap::<CharacterId, u128>::new();
    for foe in hunt.foes.values().filter(|foe| foe.damage > 0) {
        let fellows = fellows(foe.who, hunt, place, scene);
        let each = u128::from(foe.damage) * WEIGHT_OF_DAMAGE / fellows.len() as u128;
        for fellow in fellows {
            *weights.entry(fellow).or_default() += each;
        }
    }
    weights.keys().copied().zip(split(experience, &Vec::from_iter(weights.values().copied()), dice)).collect()
}

/// Splits `whole` by `weights` into parts that add up to it. Each part is its exact share rounded up or down, and
/// the chance of up is the share's fraction, so that nobody loses over many kills.
fn split(whole: u32, weights: &[u128], dice: &mut Rng) -> Vec<u64> {
    let total = weights.iter().sum::<u128>().max(1);
    let mut remainder = dice.u128(..total);
    let mut parts = Vec::new();
    for weight in weights {
        remainder += u128::from(whole) * weight;
        parts.push((remainder / total) as u64);
        remainder %= total;
    }
    parts
}

/// A player, and the members of its party who can see `place`. A dead member counts only if it has wounded the NPC.
fn fellows(who: Attacker, hunt: &Hunt, place: Place, scene: &Scene<'_>) -> BTreeSet<CharacterId> {
    let has_fought = |character| hunt.foes.get(&character).is_some_and(|foe| foe.damage > 0);
    let is_fellow = |near: &Published| {
        who.party.is_some()
            && near.entity.vitals.party == who.party
            && (!near.entity.is_dead() || near.character().is_some_and(has_fought))
    };
    let near = scene.sight.near(place, scene.world.settings.view_radius_m, is_fellow);
    near.into_iter().filter_map(Published::character).chain(who.character).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_split_add_up_and_each_is_within_one_of_its_share() {
        let mut dice = Rng::with_seed(0);
        for whole in [0, 1, 3, 12, 1000, u32::MAX] {
            for count in 1..20 {
                let weights: Vec<_> = (0..count).map(|_| dice.u128(1..1000)).collect();
                let total: u128 = weights.iter().sum();
                let parts = split(whole, &weights, &mut dice);
                assert_eq!(parts.iter().sum::<u64>(), u64::from(whole));
                for (part, weight) in parts.into_iter().zip(weights) {
                    assert!((u128::from(part) * total).abs_diff(u128::from(whole) * weight) < total);
                }
            }
        }
    }

    #[test]
    fn what_cannot_be_split_goes_to_each_as_often() {
        let mut dice = Rng::with_seed(0);
        let splits: Vec<_> = (0..3000).map(|_| split(1, &[840; 3], &mut dice)).collect();
        for member in 0..3 {
            let earned: u64 = splits.iter().map(|parts| parts[member]).sum();
            assert!((900..1100).contains(&earned), "{earned}");
        }
    }
}
