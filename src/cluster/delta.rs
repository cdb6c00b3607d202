//! Encodes a zone's snapshot as its difference from the last snapshot of that zone that the same node was sent.
//!
//! A part that has not changed is not sent, and the reader goes on sharing its old copy. So hubs on every node can
//! tell by one comparison of pointers that the part is unchanged.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::private_delta::PrivateStateDelta;
use crate::model::{
    Entity, EntityId, EntityInfo, Epoch, Event, Marker, Motion, Notice, OwnerOnlyState, Seq, SequenceBuffer,
    Snapshot, SnapshotEntity, Vitals, ZoneBroadcast, ZoneId,
};

#[derive(Debug, Serialize, Deserialize)]
pub enum Delta {
    Whole(Arc<Snapshot>),
    /// The same snapshot as the last, for another reader on that node.
    Again,
    Changes {
        tick: u64,
        entities: Vec<Entry>,
        markers: Vec<Marker>,
        broadcast: ZoneBroadcast,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Entry {
    New(Box<SnapshotEntity>),
    /// An entity that is at index `at` in the last snapshot.
    Known {
        at: usize,
        motion: Option<Motion>,
        applied: Option<Seq>,
        slow_fields: Option<Box<SlowFields>>,
    },
}

/// The parts of an entity that do not change in every tick. Each part is present only if it has changed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SlowFields {
    epoch: Option<Epoch>,
    info: Option<Arc<EntityInfo>>,
    vitals: Option<Arc<Vitals>>,
    target: Option<Option<EntityId>>,
    events: Option<SequenceBuffer<(u64, Event)>>,
    state: Option<PrivateStateDelta>,
    notices: Option<SequenceBuffer<Notice>>,
    input_zone: Option<ZoneId>,
}

impl Delta {
    pub fn between(last: Option<&Arc<Snapshot>>, next: &Arc<Snapshot>) -> Self {
        match last {
            None => Self::Whole(next.clone()),
            Some(last) if Arc::ptr_eq(last, next) => Self::Again,
            Some(last) => Self::Changes {
                tick: next.tick,
                entities: next.entities().iter().map(|published| Entry::between(last, published)).collect(),
                markers: next.markers.clone(),
                broadcast: next.broadcast.clone(),
            },
        }
    }

    /// Rebuilds the snapshot; `None` if that needs a last snapshot that the reader does not have.
    pub fn apply(self, last: Option<&Arc<Snapshot>>) -> Option<Arc<Snapshot>> {
        match self {
            Self::Whole(snapshot) => Some(snapshot),
            Self::Again => last.cloned(),
            Self::Changes { tick, entities, markers, broadcast } => {
                let last = last?;
                let entities = entities.into_iter().map(|entry| entry.apply(last)).collect::<Option<_>>()?;
                Some(Snapshot::new(last.zone, tick, entities, markers, broadcast).into())
            }
        }
    }
}

impl Entry {
    fn between(last: &Snapshot, new: &SnapshotEntity) -> Self {
        let known =
            last.position(new.entity.id).filter(|at| last.entities()[*at].character() == new.character());
        let Some(at) = known else { return Self::New(new.clone().into()) };
        let SnapshotEntity { entity: old, private: old_private } = &last.entities()[at];
        let Entity { id: _, owner: _, epoch, info, vitals, motion, target, events } = &new.entity;
        let mut slow_fields = SlowFields {
            epoch: changed(&old.epoch, epoch),
            info: changed_arc(&old.info, info),
            vitals: changed_arc(&old.vitals, vitals),
            target: changed(&old.target, target),
            events: changed(&old.events, events),
            ..SlowFields::default()
        };
        let applied = old_private.as_ref().zip(new.private.as_ref()).and_then(|(old, new)| {
            let OwnerOnlyState { character: _, state, applied, notices, input_zone } = new;
            slow_fields.state = PrivateStateDelta::between(&old.state, state);
            slow_fields.notices = changed(&old.notices, notices);
            slow_fields.input_zone = changed(&old.input_zone, input_zone);
            changed(&old.applied, applied)
        });
        let slow_fields = (slow_fields != SlowFields::default()).then(|| slow_fields.into());
        Self::Known { at, motion: changed(&old.motion, motion), applied, slow_fields }
    }

    fn apply(self, last: &Snapshot) -> Option<SnapshotEntity> {
        let (at, motion, applied, slow_fields) = match self {
            Self::New(published) => return Some(*published),
            Self::Known { at, motion, applied, slow_fields } => (at, motion, applied, slow_fields),
        };
        let SlowFields { epoch, info, vitals, target, events, state, notices, input_zone } =
            slow_fields.map(|it| *it).unwrap_or_default();
        let SnapshotEntity { mut entity, mut private } = last.entities().get(at)?.clone();
        update(&mut entity.motion, motion);
        update(&mut entity.epoch, epoch);
        update(&mut entity.info, info);
        update(&mut entity.vitals, vitals);
        update(&mut entity.target, target);
        update(&mut entity.events, events);
        if let Some(private) = &mut private {
            update(&mut private.applied, applied);
            if let Some(delta) = state {
                delta.apply(Arc::make_mut(&mut private.state));
            }
            update(&mut private.notices, notices);
            update(&mut private.input_zone, input_zone);
        }
        Some(SnapshotEntity { entity, private })
    }
}

/// The new value, if it differs from the old one.
pub fn changed<T: Clone + PartialEq>(old: &T, new: &T) -> Option<T> {
    (old != new).then(|| new.clone())
}

/// As [`changed`], without comparing the contents of one shared value.
pub fn changed_arc<T: PartialEq>(old: &Arc<T>, new: &Arc<T>) -> Option<Arc<T>> {
    if Arc::ptr_eq(old, new) { None } else { changed(old, new) }
}

/// Replaces a part, if a new one was sent.
pub fn update<T>(part: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *part = new;
    }
}
