//! What a client has been told of its own player's private state, and the comparison that brings it up to date.

use std::sync::Arc;

use crate::model::{Entity, EntityId, Kit, Look, Trade};
use crate::protocol::Reply;

#[derive(Default)]
pub struct Told(Option<(Arc<Kit>, Arc<Look>)>);

impl Told {
    pub fn update(
        &mut self,
        entity: &Entity,
        kit: &Arc<Kit>,
        is_heard: impl Fn(EntityId) -> bool,
        mut tell: impl FnMut(Reply<'_>),
    ) {
        if self
            .0
            .as_ref()
            .is_some_and(|(told, look)| Arc::ptr_eq(told, kit) && Arc::ptr_eq(look, &entity.look))
        {
            return;
        }
        let (told, look) = self.0.replace((kit.clone(), entity.look.clone())).unzip();
        let (told, holdings) = (told.as_deref(), &kit.holdings);
        if told.is_none_or(|told| {
            told.holdings.version != holdings.version && told.holdings.stacks != holdings.stacks
        }) {
            tell(Reply::Bag(holdings));
        }
        let is_refitted = look.is_none_or(|look| !Arc::ptr_eq(&look, &entity.look));
        if is_refitted || told.is_some_and(|told| told.holdings.experience != holdings.experience) {
            tell(Reply::Sheet { entity, experience: holdings.experience });
        }
        if told.and_then(|told| told.story.dialogue.as_ref()) != kit.story.dialogue.as_ref() {
            tell(Reply::Dialogue(kit.story.dialogue.as_deref()));
        }
        let terms = |trade: &Trade| Trade { missing_ms: None, ..trade.clone() };
        let suitors = |kit: &Kit| kit.suitors.iter().copied().filter(|id| is_heard(*id)).collect::<Vec<_>>();
        let trading = |kit: &Kit| (kit.trade.as_ref().map(terms), suitors(kit));
        if told.map(trading).unwrap_or_default() != trading(kit) {
            tell(Reply::Trading { trade: kit.trade.as_ref(), suitors: &suitors(kit) });
        }
    }
}
