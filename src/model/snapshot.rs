//! What a zone publishes each tick.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    Attacker, CallForHelp, Cell, CharacterId, Dialogue, Entity, EntityId, Epoch, Notice, Place, PrivateState,
    Rect, RemoteEffect, Seq, SequenceBuffer, Strike, StrikeAck, ZoneId, clone_if_changed,
};

/// Everything that one zone owns at one tick. Hubs read it as their view, neighbours as their ghosts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub zone: ZoneId,
    pub tick: u64,
    pub handover_markers: Vec<HandoverMarker>,
    pub broadcast: ZoneBroadcast,
    /// The entities, sorted by cell.
    entities: Vec<SnapshotEntity>,
    cells: Vec<Cell>,
    /// An index into `entities`, built at the first look-up and never iterated.
    #[serde(skip)]
    by_id: OnceLock<FxHashMap<EntityId, usize>>,
    /// This field and the next are also computed on first use.
    #[serde(skip)]
    max_radius_m: OnceLock<f32>,
    #[serde(skip)]
    dialogues: OnceLock<Vec<(EntityId, Arc<Dialogue>)>>,
}

/// The messages from a zone's entities to other entities, in whichever zone. Each is repeated every tick for as
/// long as it applies, so a lost snapshot loses none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ZoneBroadcast {
    pub strikes: Vec<Strike>,
    pub strike_acks: Vec<StrikeAck>,
    pub calls_for_help: Vec<CallForHelp>,
    pub remote_effects: Vec<RemoteEffect>,
    /// Each player with an open trade offer, and the player that the offer is for.
    pub trade_offers: Vec<(EntityId, EntityId)>,
    /// The ground that the zone's objects block; `None` until the store has told the zone their state.
    pub obstacles: Option<Vec<Rect>>,
}

impl Snapshot {
    /// Sorts the entities by cell, which costs least if they are in that order already.
    pub fn new(
        zone: ZoneId,
        tick: u64,
        mut entities: Vec<SnapshotEntity>,
        handover_markers: Vec<HandoverMarker>,
        broadcast: ZoneBroadcast,
    ) -> Self {
        for published in &mut entities {
            published.entity.owner = zone;
        }
        let cell_of = |published: &SnapshotEntity| Cell::of(published.entity.motion.place);
        entities.sort_by_cached_key(cell_of);
        let cells = entities.iter().map(cell_of).collect();
        Self {
            zone,
            tick,
            handover_markers,
            broadcast,
            cells,
            entities,
            by_id: OnceLock::new(),
            max_radius_m: OnceLock::new(),
            dialogues: OnceLock::new(),
        }
    }

    pub fn find(&self, id: EntityId) -> Option<&SnapshotEntity> {
        self.position(id).map(|at| &self.entities[at])
    }

    /// The index of an entity in [`Snapshot::entities`].
    pub fn position(&self, id: EntityId) -> Option<usize> {
        let index = || self.entities.iter().map(|published| published.entity.id).zip(0..).collect();
        self.by_id.get_or_init(index).get(&id).copied()
    }

    pub fn entities(&self) -> &[SnapshotEntity] {
        &self.entities
    }

    /// The radius of the largest body.
    pub fn max_radius_m(&self) -> f32 {
        let radii = self.entities.iter().map(|published| published.entity.info.archetype.radius_m);
        *self.max_radius_m.get_or_init(|| radii.fold(0.0, f32::max))
    }

    /// Each player that has a dialogue open, with the dialogue.
    pub fn dialogues(&self) -> &[(EntityId, Arc<Dialogue>)] {
        let open = |published: &SnapshotEntity| Some((published.entity.id, published.dialogue()?.clone()));
        self.dialogues.get_or_init(|| self.entities.iter().filter_map(open).collect())
    }

    pub fn near(&self, centre: Place, radius_m: f32) -> impl Iterator<Item = &SnapshotEntity> {
        Cell::spans(&self.cells, centre, radius_m)
            .flat_map(|span| &self.entities[span])
            .filter(move |published| published.entity.motion.place.is_near(centre, radius_m))
    }
}

/// An entity as a snapshot holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotEntity {
    pub entity: Entity,
    /// The private part of a player; `None` for other entities.
    pub private: Option<OwnerOnlyState>,
}

impl SnapshotEntity {
    pub fn character(&self) -> Option<CharacterId> {
        self.private.as_ref().map(|private| private.character)
    }

    pub fn attacker(&self) -> Attacker {
        Attacker::new(&self.entity, self.character())
    }

    pub fn dialogue(&self) -> Option<&Arc<Dialogue>> {
        self.private.as_ref()?.state.player_script.dialogue.as_ref()
    }
}

/// The part of a published player that only its own client is told.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnerOnlyState {
    pub character: CharacterId,
    pub state: Arc<PrivateState>,
    /// The number of the last command that the zone has applied.
    pub applied: Seq,
    /// The number of the command whose route has yet to be searched for.
    pub pending_route: Option<Seq>,
    pub notices: SequenceBuffer<Notice>,
    /// The zone that commands should go to: the owner, or the zone that the player is being handed over to.
    pub input_zone: ZoneId,
}

impl Clone for OwnerOnlyState {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), notices: self.notices.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { character, ref state, applied, pending_route, ref notices, input_zone } = *source;
        clone_if_changed(&mut self.state, state);
        self.character = character;
        self.applied = applied;
        self.pending_route = pending_route;
        self.notices = notices.clone();
        self.input_zone = input_zone;
    }
}

/// Stands in for a player that has just been handed over, until its new zone's snapshots show it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandoverMarker {
    pub id: EntityId,
    pub epoch: Epoch,
    pub zone: ZoneId,
    pub place: Place,
}
