//! Encodes a zone's snapshot as its difference from the last snapshot of that zone that the same node was sent.
//!
//! A part that has not changed is not sent, and the reader goes on sharing its old copy. So hubs on every node can
//! tell by one comparison of pointers that the part is unchanged.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::private_delta::PrivateStateDelta;
use crate::model::{
    Entity, EntityId, EntityInfo, Epoch, Event, HandoverMarker, Motion, Notice, OwnerOnlyState, Properties,
    Seq, SequenceBuffer, Snapshot, SnapshotEntity, Vitals, ZoneBroadcast, ZoneId,
};

#[derive(Debug, Serialize, Deserialize)]
pub enum SnapshotDelta {
    Full(Arc<Snapshot>),
    /// The same snapshot as the last, for another reader on that node.
    SameAsLast,
    Changes {
        tick: u64,
        entities: Vec<EntityDelta>,
        handover_markers: Vec<HandoverMarker>,
        broadcast: ZoneBroadcast,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum EntityDelta {
    New(Box<SnapshotEntity>),
    /// An entity that is at index `last_index` in the last snapshot.
    Existing {
        last_index: usize,
        motion: Option<Motion>,
        applied: Option<Seq>,
        infrequent_fields: Option<Box<InfrequentFields>>,
    },
}

/// The parts of an entity that do not change in every tick. Each part is present only if it has changed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InfrequentFields {
    epoch: Option<Epoch>,
    info: Option<Arc<EntityInfo>>,
    vitals: Option<Arc<Vitals>>,
    properties: Option<Option<Arc<Properties>>>,
    target: Option<Option<EntityId>>,
    events: Option<SequenceBuffer<(u64, Event)>>,
    state: Option<PrivateStateDelta>,
    pending_route: Option<Option<Seq>>,
    notices: Option<SequenceBuffer<Notice>>,
    input_zone: Option<ZoneId>,
}

impl SnapshotDelta {
    pub fn between(last: Option<&Arc<Snapshot>>, next: &Arc<Snapshot>) -> Self {
        match last {
            None => Self::Full(next.clone()),
            Some(last) if Arc::ptr_eq(last, next) => Self::SameAsLast,
            Some(last) => Self::Changes {
                tick: next.tick,
                entities: next
                    .entities()
                    .iter()
                    .map(|snapshot_entity| EntityDelta::between(last, snapshot_entity))
                    .collect(),
                handover_markers: next.handover_markers.clone(),
                broadcast: next.broadcast.clone(),
            },
        }
    }

    /// Rebuilds the snapshot; `None` if that needs a last snapshot that the reader does not have.
    pub fn apply(self, last: Option<&Arc<Snapshot>>) -> Option<Arc<Snapshot>> {
        match self {
            Self::Full(snapshot) => Some(snapshot),
            Self::SameAsLast => last.cloned(),
            Self::Changes { tick, entities, handover_markers, broadcast } => {
                let last = last?;
                let entities = entities
                    .into_iter()
                    .map(|entity_delta| entity_delta.apply(last))
                    .collect::<Option<_>>()?;
                Some(Snapshot::new(last.zone, tick, entities, handover_markers, broadcast).into())
            }
        }
    }
}

impl EntityDelta {
    fn between(last: &Snapshot, new: &SnapshotEntity) -> Self {
        let known = last
            .position(new.entity.id)
            .filter(|last_index| last.entities()[*last_index].character() == new.character());
        let Some(last_index) = known else { return Self::New(new.clone().into()) };
        let SnapshotEntity { entity: old, private: old_private } = &last.entities()[last_index];
        let Entity { id: _, owner: _, epoch, info, vitals, properties, motion, target, events } = &new.entity;
        let mut infrequent_fields = InfrequentFields {
            epoch: if_changed(&old.epoch, epoch),
            info: if_arc_changed(&old.info, info),
            vitals: if_arc_changed(&old.vitals, vitals),
            target: if_changed(&old.target, target),
            properties: if_changed(&old.properties, properties),
            events: if_changed(&old.events, events),
            ..InfrequentFields::default()
        };
        let applied = old_private.as_ref().zip(new.private.as_ref()).and_then(|(old, new)| {
            let OwnerOnlyState { character: _, state, applied, pending_route, notices, input_zone } = new;
            infrequent_fields.pending_route = if_changed(&old.pending_route, pending_route);
            infrequent_fields.state = PrivateStateDelta::between(&old.state, state);
            infrequent_fields.notices = if_changed(&old.notices, notices);
            infrequent_fields.input_zone = if_changed(&old.input_zone, input_zone);
            if_changed(&old.applied, applied)
        });
        let infrequent_fields =
            (infrequent_fields != InfrequentFields::default()).then(|| infrequent_fields.into());
        Self::Existing { last_index, motion: if_changed(&old.motion, motion), applied, infrequent_fields }
    }

    fn apply(self, last: &Snapshot) -> Option<SnapshotEntity> {
        let (last_index, motion, applied, infrequent_fields) = match self {
            Self::New(snapshot_entity) => return Some(*snapshot_entity),
            Self::Existing { last_index, motion, applied, infrequent_fields } => {
                (last_index, motion, applied, infrequent_fields)
            }
        };
        let InfrequentFields {
            epoch,
            info,
            vitals,
            properties,
            target,
            events,
            state,
            pending_route,
            notices,
            input_zone,
        } = infrequent_fields.map(|it| *it).unwrap_or_default();
        let SnapshotEntity { mut entity, mut private } = last.entities().get(last_index)?.clone();
        replace_if_some(&mut entity.motion, motion);
        replace_if_some(&mut entity.epoch, epoch);
        replace_if_some(&mut entity.info, info);
        replace_if_some(&mut entity.vitals, vitals);
        replace_if_some(&mut entity.target, target);
        replace_if_some(&mut entity.properties, properties);
        replace_if_some(&mut entity.events, events);
        if let Some(private) = &mut private {
            replace_if_some(&mut private.applied, applied);
            if let Some(delta) = state {
                delta.apply(Arc::make_mut(&mut private.state));
            }
            replace_if_some(&mut private.pending_route, pending_route);
            replace_if_some(&mut private.notices, notices);
            replace_if_some(&mut private.input_zone, input_zone);
        }
        Some(SnapshotEntity { entity, private })
    }
}

/// The new value, if it differs from the old one.
pub fn if_changed<T: Clone + PartialEq>(old: &T, new: &T) -> Option<T> {
    (old != new).then(|| new.clone())
}

/// As [`if_changed`], without comparing the contents of one shared value.
pub fn if_arc_changed<T: PartialEq>(old: &Arc<T>, new: &Arc<T>) -> Option<Arc<T>> {
    if Arc::ptr_eq(old, new) { None } else { if_changed(old, new) }
}

/// Replaces a part, if a new one was sent.
pub fn replace_if_some<T>(part: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *part = new;
    }
}
