//! What a client has been told of the properties that only it sees.
//!
//! These never enter the hub's table, whose bytes are shared, so they cannot reach another client.

use std::sync::Arc;

use crate::content::World;
use crate::model::{Entity, PrivateState, Properties};
use crate::protocol::Reply;
use crate::rules::Audience;
use crate::view::{Generation, Slot};

#[derive(Default)]
pub struct SentProperties {
    values: Properties,
    /// The announcement of the player's entity that `values` were added to. A new one starts without them.
    announced_at: Generation,
    /// The state and the content version that `values` were taken from.
    source: Option<(Arc<PrivateState>, u32)>,
}

impl SentProperties {
    /// Calls `send` if any property has changed. The client has known `entity` in `slot` since `announced_at`.
    pub fn update(
        &mut self,
        entity: &Entity,
        state: &Arc<PrivateState>,
        (slot, announced_at): (Slot, Generation),
        world: &World,
        send: impl FnOnce(Reply<'_>),
    ) {
        if self.announced_at != announced_at {
            *self = Self { announced_at, ..Self::default() };
        }
        let is_current = |(sent, version): &(Arc<PrivateState>, u32)| {
            Arc::ptr_eq(sent, state) && *version == world.content_version
        };
        if world.properties.0.is_empty() && self.values.is_empty()
            || self.source.as_ref().is_some_and(is_current)
        {
            return;
        }
        let values = world.properties.of_player(Audience::Owner, &entity.info.archetype, state);
        let changed = values.iter().filter(|(id, json)| self.values.get(*id) != Some(json));
        let removed =
            self.values.keys().filter(|id| !values.contains_key(*id) && entity.property(id).is_none());
        let changes: Vec<_> =
            changed.map(|(id, json)| (id, Some(json))).chain(removed.map(|id| (id, None))).collect();
        if !changes.is_empty() {
            send(Reply::OwnProperties { slot, changes: &changes });
        }
        self.values = values;
        self.source = Some((state.clone(), world.content_version));
    }
}
