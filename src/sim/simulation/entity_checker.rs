//! Follows every entity through the snapshots: it has one owner, and each command and hit counts once.
//!
//! When a session rejoins, its player goes back to a state that was published earlier, and what came after that
//! never happened. So each published state has its own history, and a new one extends that of its parent.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::EventCounts;
use crate::model::{
    CharacterId, EntityId, Epoch, Event, Outcome, Player, Snapshot, SnapshotEntity, StrikeAck, ZoneId,
};

#[derive(Default)]
pub struct EntityChecker {
    pub has_crashed: bool,
    /// How many times each player has rejoined.
    rejoins: BTreeMap<EntityId, usize>,
    /// The latest snapshot of each zone.
    pub snapshots: BTreeMap<ZoneId, Arc<Snapshot>>,
    owners: BTreeMap<(CharacterId, Epoch), (ZoneId, EntityId)>,
    /// Every distinct state, oldest first.
    states: BTreeMap<EntityId, Vec<PublishedState>>,
    /// The state that a session offered at each epoch.
    offered_states: BTreeMap<(EntityId, Epoch), PublishedState>,
    /// When each strike was made.
    strikes: BTreeMap<StrikeAck, u64>,
    /// The zone that last showed each pet.
    pet_zones: BTreeMap<EntityId, ZoneId>,
}

#[derive(Clone)]
struct PublishedState {
    published: SnapshotEntity,
    history: Rc<EntityHistory>,
}

#[derive(Clone, Default)]
struct EntityHistory {
    /// The connection of the last numbered command, and its number.
    last_command: (u8, u32),
    hits: BTreeSet<StrikeAck>,
}

impl EntityChecker {
    pub fn check_snapshot(&mut self, snapshot: Arc<Snapshot>, counts: &mut EventCounts) {
        self.strikes.extend(snapshot.broadcast.strikes.iter().map(|strike| (strike.ack(), strike.at_ms)));
        for published in snapshot.entities() {
            let entity = &published.entity;
            if let Some(pet_owner) = entity.vitals.pet_owner {
                assert!(snapshot.find(pet_owner.entity).is_some(), "a pet is not in its owner's zone");
                let last_zone = self.pet_zones.insert(entity.id, snapshot.zone);
                counts.pet_handovers += usize::from(last_zone.is_some_and(|zone| zone != snapshot.zone));
                // A player's pets share one id, so they have no one history.
                continue;
            }
            let owner = (snapshot.zone, published.entity.id);
            if let Some(character) = published.character() {
                let first = self.owners.entry((character, entity.epoch)).or_insert(owner);
                assert_eq!(*first, owner, "{} has two owners", entity.info.name);
            }
            let parent = self.parent(published);
            if parent.is_some_and(|parent| parent.published == *published) {
                continue;
            }
            let zone = |it: &SnapshotEntity| it.entity.owner;
            if parent.is_some_and(|parent| zone(&parent.published) != zone(published)) {
                counts.handovers += 1;
                counts.npc_handovers += usize::from(!entity.is_player());
            }
            let history = self.extend_history(parent, published, counts);
            self.states
                .entry(entity.id)
                .or_default()
                .push(PublishedState { published: published.clone(), history });
        }
        self.snapshots.insert(snapshot.zone, snapshot);
    }

    pub fn record_rejoin(&mut self, player: &Player, counts: &mut EventCounts) {
        let is_offered =
            |PublishedState { published: SnapshotEntity { entity, private }, .. }: &&PublishedState| {
                private
                    .as_ref()
                    .is_some_and(|it| it.applied == player.applied && it.state.combat == player.state.combat)
                    && (&entity.events, &entity.vitals) == (&player.entity.events, &player.entity.vitals)
            };
        let states = self.states.get(&player.entity.id).map_or(&[][..], Vec::as_slice);
        let found = states.iter().rfind(is_offered);
        let is_fresh = player.entity.events.last() == Default::default();
        assert!(
            found.is_some() || is_fresh,
            "{} rejoins in a state that it never had",
            player.entity.info.name
        );
        if let Some(state) = found {
            self.offered_states.insert((player.entity.id, player.entity.epoch), state.clone());
        }
        *self.rejoins.entry(player.entity.id).or_default() += usize::from(!states.is_empty());
        counts.rejoins += usize::from(!states.is_empty());
    }

    pub fn has_applied(&self, id: i32, last_command: (u8, u32)) -> bool {
        self.latest_state(EntityId(id)).history.last_command == last_command
    }

    /// Checks that every hit arrived. Only a crash, or the target's going back to an earlier state, can lose a hit.
    pub fn check_hits(&self, now_ms: u64, counts: &mut EventCounts) {
        let is_in_world = |id| {
            self.states.contains_key(&id)
                && self.snapshots.values().any(|snapshot| snapshot.find(id).is_some())
        };
        for (ack, at_ms) in self.strikes.iter().filter(|_| !self.has_crashed) {
            if at_ms + 1000 < now_ms && is_in_world(ack.target) && self.rejoins(ack.target) == 0 {
                assert!(self.latest_state(ack.target).history.hits.contains(ack), "{ack:?} was lost");
                counts.hits_verified += 1;
            }
        }
    }

    /// Whether the session may have dropped its commands, as it does when its player is lost three times running.
    fn may_have_given_up(&self, id: EntityId) -> bool {
        self.rejoins(id) >= 3
    }

    fn rejoins(&self, id: EntityId) -> usize {
        self.rejoins.get(&id).copied().unwrap_or(0)
    }

    fn latest_state(&self, id: EntityId) -> &PublishedState {
        self.states[&id].iter().max_by_key(|state| state.published.entity.epoch).expect("it was published")
    }

    fn parent(&self, SnapshotEntity { entity, .. }: &SnapshotEntity) -> Option<&PublishedState> {
        let at =
            |epoch| self.states.get(&entity.id)?.iter().rfind(|state| state.published.entity.epoch == epoch);
        let before = Epoch(entity.epoch.0.wrapping_sub(1));
        at(entity.epoch).or_else(|| self.offered_states.get(&(entity.id, before))).or_else(|| at(before))
    }

    fn extend_history(
        &self,
        parent: Option<&PublishedState>,
        SnapshotEntity { entity, .. }: &SnapshotEntity,
        counts: &mut EventCounts,
    ) -> Rc<EntityHistory> {
        let mut history = parent.map(|it| it.history.clone()).unwrap_or_default();
        let old = parent.map(|it| &it.published.entity);
        let name = &entity.info.name;
        let mut damage = 0;
        for (_, event) in entity.events.since(old.map(|old| old.events.last()).unwrap_or_default()) {
            match *event {
                Event::Animation { id: connection, value } => {
                    let expected =
                        if connection == history.last_command.0 { history.last_command.1 + 1 } else { 1 };
                    let number = value as u32;
                    let may_skip = number > expected && self.may_have_given_up(entity.id);
                    assert!(
                        number == expected || may_skip,
                        "{name} applied command {number}, not {expected}"
                    );
                    Rc::make_mut(&mut history).last_command = (connection, number);
                }
                Event::Swing { ref ability, .. } => counts.casts += usize::from(ability.cast_ms.is_some()),
                Event::Hit(hit) => {
                    damage += if hit.outcome == Outcome::Healed { 0 } else { hit.amount - hit.absorbed };
                    let Some(swing) = hit.swing else { continue };
                    let ack = StrikeAck { attacker: hit.attacker, swing: swing.0, target: entity.id };
                    assert!(self.strikes.contains_key(&ack), "nobody struck {ack:?}");
                    assert!(Rc::make_mut(&mut history).hits.insert(ack), "{name} took {ack:?} twice");
                    counts.hits += 1;
                }
                _ => {}
            }
        }
        if let Some(old) = old {
            // Taking armour off can cost what is over the class's own maximum.
            let own_max = entity.info.archetype.resources.get("hp").copied().unwrap_or(0);
            let floor = old.resource("hp").min(own_max).saturating_sub(damage);
            assert!(entity.resource("hp") >= floor, "{name} lost more health than it was hit for");
        }
        history
    }
}
