//! What a request can change while a commit is being put together.

use std::sync::LazyLock;

use super::characters::CharacterRegistry;
use super::instances::InstanceIndex;
use super::objects::ObjectIndex;
use super::piles::PileIndex;
use super::shared::SharedState;
use super::spawns::SpawnIndex;
use super::tables::Tables;
use crate::model::{Envelope, InstanceRules, WorldRules};

/// The parts of the store that requests change, borrowed for one commit.
pub struct CommitContext<'a, B> {
    pub tables: &'a mut Tables<B>,
    pub characters: &'a mut CharacterRegistry,
    pub spawns: &'a mut SpawnIndex,
    pub pile_index: &'a mut PileIndex,
    pub objects: &'a mut ObjectIndex,
    pub instances: &'a mut InstanceIndex,
    pub shared: &'a mut SharedState,
    /// `None` until the store has been synced with a world.
    pub rules: Option<&'a dyn WorldRules>,
    /// The messages to send once the commit is durable.
    pub envelopes: &'a mut Vec<Envelope>,
}

impl<'a, B> CommitContext<'a, B> {
    /// The world's rules for instances. Before the first sync no map has any.
    pub fn instance_rules(&self) -> &'a InstanceRules {
        static NO_INSTANCES: LazyLock<InstanceRules> = LazyLock::new(InstanceRules::default);
        self.rules.map_or(&NO_INSTANCES, |rules| rules.instances())
    }
}
