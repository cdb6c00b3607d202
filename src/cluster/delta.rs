//! Encodes a zone's snapshot as its difference from the last snapshot of that zone that the same node was sent.
//!
//! A part that has not changed is not sent, and the reader goes on sharing its old copy. So hubs on every node can
//! tell by one comparison of pointers that the part is unchanged.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::private_delta::PrivateStateDelta;
use crate::model::{
    Entity, EntityId, Epoch, Event, Log, Look, Marker, Motion, Notice, Private, Published, Seq, Signals,
    Snapshot, Vitals, ZoneId,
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
        signals: Signals,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Entry {
    New(Box<Published>),
    /// An entity that is at index `at` in the last snapshot.
    Known {
        at: usize,
        motion: Option<Motion>,
        applied: Option<Seq>,
        rest: Option<Box<Rest>>,
    },
}

/// The parts of an entity that do not change in every tick. Each part is present only if it has changed.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rest {
    epoch: Option<Epoch>,
    look: Option<Arc<Look>>,
    vitals: Option<Arc<Vitals>>,
    target: Option<Option<EntityId>>,
    events: Option<Log<(u64, Event)>>,
    state: Option<PrivateStateDelta>,
    notices: Option<Log<Notice>>,
    inbox: Option<ZoneId>,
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
                signals: next.signals.clone(),
            },
        }
    }

    /// Rebuilds the snapshot; `None` if that needs a last snapshot that the reader does not have.
    pub fn apply(self, last: Option<&Arc<Snapshot>>) -> Option<Arc<Snapshot>> {
        match self {
            Self::Whole(snapshot) => Some(snapshot),
            Self::Again => last.cloned(),
            Self::Changes { tick, entities, markers, signals } => {
                let last = last?;
                let entities = entities.into_iter().map(|entry| entry.apply(last)).collect::<Option<_>>()?;
                Some(Snapshot::new(last.zone, tick, entities, markers, signals).into())
            }
        }
    }
}

impl Entry {
    fn between(last: &Snapshot, new: &Published) -> Self {
        let known =
            last.position(new.entity.id).filter(|at| last.entities()[*at].character() == new.character());
        let Some(at) = known else { return Self::New(new.clone().into()) };
        let Published { entity: old, private: old_private } = &last.entities()[at];
        let Entity { id: _, owner: _, epoch, look, vitals, motion, target, events } = &new.entity;
        let mut rest = Rest {
            epoch: changed(&old.epoch, epoch),
            look: changed_arc(&old.look, look),
            vitals: changed_arc(&old.vitals, vitals),
            target: changed(&old.target, target),
            events: changed(&old.events, events),
            ..Rest::default()
        };
        let applied = old_private.as_ref().zip(new.private.as_ref()).and_then(|(old, new)| {
            let Private { character: _, state, applied, notices, inbox } = new;
            rest.state = PrivateStateDelta::between(&old.state, state);
            rest.notices = changed(&old.notices, notices);
            rest.inbox = changed(&old.inbox, inbox);
            changed(&old.applied, applied)
        });
        let rest = (rest != Rest::default()).then(|| rest.into());
        Self::Known { at, motion: changed(&old.motion, motion), applied, rest }
    }

    fn apply(self, last: &Snapshot) -> Option<Published> {
        let (at, motion, applied, rest) = match self {
            Self::New(published) => return Some(*published),
            Self::Known { at, motion, applied, rest } => (at, motion, applied, rest),
        };
        let Rest { epoch, look, vitals, target, events, state, notices, inbox } =
            rest.map(|it| *it).unwrap_or_default();
        let Published { mut entity, mut private } = last.entities().get(at)?.clone();
        update(&mut entity.motion, motion);
        update(&mut entity.epoch, epoch);
        update(&mut entity.look, look);
        update(&mut entity.vitals, vitals);
        update(&mut entity.target, target);
        update(&mut entity.events, events);
        if let Some(private) = &mut private {
            update(&mut private.applied, applied);
            if let Some(delta) = state {
                delta.apply(Arc::make_mut(&mut private.state));
            }
            update(&mut private.notices, notices);
            update(&mut private.inbox, inbox);
        }
        Some(Published { entity, private })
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
