//! The results of an NPC's death, as one transaction: experience, loot, and the respawn time.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use glam::Vec2;

use super::Spawner;

use crate::content::seconds_to_ms;
use crate::model::{
    Attacker, CharacterId, CharacterUpdate, Hook, Life, Move, Party, PilePlacement, Place, Precondition,
    SnapshotEntity, StackId, ThreatKey, ThreatTable, TimerChange, Transaction, TransactionKey, Write,
};
use crate::rules::roll_loot;
use crate::zone::combat::Combatant;
use crate::zone::script::formulas;
use crate::zone::{TickContext, items};

const LOOT_SPREAD_M: f32 = 0.75;
/// The angle between two piles of loot, in radians. Piles laid at multiples of this angle never coincide.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// The weight of one point of damage. Every party size divides this number.
const WEIGHT_OF_DAMAGE: u128 = 840;

pub struct DeadNpc {
    pub index: u32,
    pub life: Life,
    pub threats: ThreatTable,
    /// The changes that the NPC's `on.death` makes to players' timers.
    pub timers: Vec<(CharacterId, TimerChange)>,
}

/// Plans the transaction of an NPC's death: rolls the loot, splits the experience and sets the respawn time.
pub fn kill(
    dead_npc: DeadNpc,
    killer: Attacker,
    npc: &mut Combatant<'_>,
    spawner: &Spawner,
    context: &TickContext<'_>,
) -> Transaction {
    let DeadNpc { index, life, timers, threats } = dead_npc;
    let place = npc.entity.motion.place;
    // If an NPC has dealt the last blow, the loot is for the player that has done the most.
    let players = threats.values().filter(|enemy| enemy.attacker.character.is_some() && enemy.damage > 0);
    let best_player = players.max_by_key(|enemy| enemy.damage).map(|enemy| enemy.attacker);
    let claimant = Some(killer).filter(|killer| killer.character.is_some()).or(best_player);
    let world = context.world;
    let at_ms = context.now_ms;
    let access = PilePlacement {
        claimants: party_members_near(claimant.unwrap_or(killer), &threats, place, context)
            .into_iter()
            .take(Party::MAX_MEMBERS)
            .collect(),
        reserved_until_ms: at_ms + seconds_to_ms(world.item_rules.claim_s),
        ..PilePlacement::default()
    };
    let instance = place.space.instance.map(|id| format!("#{}", id.0)).unwrap_or_default();
    let pile = |(number, (item, count, data))| {
        let stack = StackId::derive(
            format_args!("kill{instance}/{index}/{}/{}", life.number, spawner.spawn.id),
            number,
        );
        let place =
            context.spatial.step(place, Vec2::from_angle(number as f32 * GOLDEN_ANGLE) * LOOT_SPREAD_M);
        Move::create(item, count, data, items::new_pile(stack, place, access.clone(), context))
    };
    let table = spawner.template.loot.as_ref().and_then(|id| world.item_catalog.loot.get(id));
    let mut drops = Vec::new();
    if claimant.is_some() || killer.id == npc.entity.id {
        let rolled = table.map(|table| roll_loot(table, &mut npc.combat.rng)).unwrap_or_default();
        drops = formulas::loot(npc, killer.id, rolled, context);
    }
    let loot = drops.into_iter().enumerate().map(pile).collect();
    let mut shares = shares(spawner.template.experience, &threats, place, &mut npc.combat.rng, context);
    if world.scripts.has(Hook::ExperienceFormula, &spawner.template.archetype.id) {
        for (character, experience) in &mut shares {
            let player = context
                .ghosts
                .near(place, world.settings.view_radius_m, |near| near.character() == Some(*character))
                .pop();
            *experience =
                formulas::experience(npc, player.map(|player| player.entity.id), *experience, context);
        }
    }
    let mut writes = rewards(shares, &spawner.template.archetype.id, context);
    for (character, change) in timers {
        writes.push(Write::Update(
            character,
            CharacterUpdate { timers: vec![change], ..CharacterUpdate::default() },
        ));
    }
    let slot = spawner.slot(index);
    let next = Life { number: life.number + 1, starts_ms: spawner.next_life_ms(context) };
    writes.push(Write::Life(slot.clone(), next));
    Transaction {
        reply_to: Some(context.zone),
        preconditions: vec![Precondition::Life(slot.clone(), life.number)],
        writes,
        ..Transaction::new(TransactionKey::Kill(slot, life.number), "loot", at_ms, loot)
    }
}

/// The writes that give each character its share of the experience, and credit it with the kill if a script has an
/// `on.kill` for `npc`.
fn rewards(shares: Vec<(CharacterId, u64)>, npc: &str, context: &TickContext<'_>) -> Vec<Write> {
    let has_hook = context.world.scripts.has(Hook::Kill, npc);
    let mut writes = Vec::new();
    for (character, experience) in shares {
        if experience > 0 {
            writes
                .push(Write::Update(character, CharacterUpdate { experience, ..CharacterUpdate::default() }));
        }
        if has_hook {
            writes.push(Write::KillCredit(character, npc.into()));
        }
    }
    writes
}

/// Splits the experience. Each enemy earns in proportion to its damage, and shares that evenly with the members of
/// its party who are near. The share of an NPC that is nobody's pet goes to nobody.
fn shares(
    experience: u32,
    threats: &ThreatTable,
    place: Place,
    rng: &mut Rng,
    context: &TickContext<'_>,
) -> Vec<(CharacterId, u64)> {
    let mut weights = BTreeMap::<Option<CharacterId>, u128>::new();
    for enemy in threats.values().filter(|enemy| enemy.damage > 0) {
        let mut members =
            Vec::from_iter(party_members_near(enemy.attacker, threats, place, context).into_iter().map(Some));
        if members.is_empty() {
            members.push(None);
        }
        let each = u128::from(enemy.damage) * WEIGHT_OF_DAMAGE / members.len() as u128;
        for member in members {
            *weights.entry(member).or_default() += each;
        }
    }
    let parts = split(experience, &Vec::from_iter(weights.values().copied()), rng);
    weights.into_keys().zip(parts).filter_map(|(character, part)| Some((character?, part))).collect()
}

/// Splits `whole` by `weights` into parts that add up to it. Each part is its exact share rounded up or down, and
/// the chance of up is the share's fraction, so that nobody loses over many kills.
fn split(whole: u32, weights: &[u128], rng: &mut Rng) -> Vec<u64> {
    let total = weights.iter().sum::<u128>().max(1);
    let mut remainder = rng.u128(..total);
    let mut parts = Vec::new();
    for weight in weights {
        remainder += u128::from(whole) * weight;
        parts.push((remainder / total) as u64);
        remainder %= total;
    }
    parts
}

/// A player, and the members of its party who can see `place`. A dead member counts only if it has wounded the NPC.
fn party_members_near(
    attacker: Attacker,
    threats: &ThreatTable,
    place: Place,
    context: &TickContext<'_>,
) -> BTreeSet<CharacterId> {
    let has_fought =
        |character| threats.get(&ThreatKey::Player(character)).is_some_and(|enemy| enemy.damage > 0);
    let is_member = |near: &SnapshotEntity| {
        attacker.party.is_some()
            && near.entity.vitals.party == attacker.party
            && (!near.entity.is_dead() || near.character().is_some_and(has_fought))
    };
    let near = context.ghosts.near(place, context.world.settings.view_radius_m, is_member);
    near.into_iter().filter_map(SnapshotEntity::character).chain(attacker.character).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_split_add_up_and_each_is_within_one_of_its_share() {
        let mut rng = Rng::with_seed(0);
        for whole in [0, 1, 3, 12, 1000, u32::MAX] {
            for count in 1..20 {
                let weights: Vec<_> = (0..count).map(|_| rng.u128(1..1000)).collect();
                let total: u128 = weights.iter().sum();
                let parts = split(whole, &weights, &mut rng);
                assert_eq!(parts.iter().sum::<u64>(), u64::from(whole));
                for (part, weight) in parts.into_iter().zip(weights) {
                    assert!((u128::from(part) * total).abs_diff(u128::from(whole) * weight) < total);
                }
            }
        }
    }

    #[test]
    fn what_cannot_be_split_goes_to_each_as_often() {
        let mut rng = Rng::with_seed(0);
        let splits: Vec<_> = (0..3000).map(|_| split(1, &[840; 3], &mut rng)).collect();
        for member in 0..3 {
            let earned: u64 = splits.iter().map(|parts| parts[member]).sum();
            assert!((900..1100).contains(&earned), "{earned}");
        }
    }
}
