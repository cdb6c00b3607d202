//! What a client has been told of its own player's private state, and the comparison that brings it up to date.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Cooldowns, Entity, EntityId, EntityInfo, PrivateState, Trade};
use crate::protocol::Reply;

/// The private state and the entity info that the client was last sent.
#[derive(Default)]
pub struct SentState(Option<(Arc<PrivateState>, Arc<EntityInfo>)>);

impl SentState {
    /// Calls `send` with a reply for each part that has changed. Trade requests from players who fail `is_not_ignored` are
    /// left out.
    pub fn update(
        &mut self,
        entity: &Entity,
        state: &Arc<PrivateState>,
        is_not_ignored: impl Fn(EntityId) -> bool,
        mut send: impl FnMut(Reply<'_>),
    ) {
        if self
            .0
            .as_ref()
            .is_some_and(|(sent, info)| Arc::ptr_eq(sent, state) && Arc::ptr_eq(info, &entity.info))
        {
            return;
        }
        let (sent, info) = self.0.replace((state.clone(), entity.info.clone())).unzip();
        let sent = sent.as_deref();
        let inventory = &state.inventory;
        if sent.is_none_or(|sent| {
            sent.inventory.version != inventory.version && sent.inventory.stacks != inventory.stacks
        }) {
            send(Reply::Inventory(inventory));
        }
        let has_new_info = info.is_none_or(|info| !Arc::ptr_eq(&info, &entity.info));
        if has_new_info || sent.is_some_and(|sent| sent.inventory.experience != inventory.experience) {
            send(Reply::CharacterSheet { entity, experience: inventory.experience });
        }
        if sent.and_then(|sent| sent.player_script.dialogue.as_ref()) != state.player_script.dialogue.as_ref()
        {
            send(Reply::Dialogue(state.player_script.dialogue.as_deref()));
        }
        let cooldowns = &state.combat.cooldowns;
        if sent.map_or(&Cooldowns::default(), |sent| &sent.combat.cooldowns) != cooldowns {
            send(Reply::Cooldowns(cooldowns));
        }
        let channels = &state.player_script.channels;
        if sent.map_or(!channels.is_empty(), |sent| sent.player_script.channels != *channels) {
            send(Reply::Channels(channels));
        }
        let instance_key = state.player_script.instance_key.as_deref();
        if sent.and_then(|sent| sent.player_script.instance_key.as_deref()) != instance_key {
            send(Reply::Instance(instance_key));
        }
        let windows = &state.player_script.windows;
        let sent_windows = sent.map(|sent| &sent.player_script.windows);
        for name in
            sent_windows.into_iter().flat_map(BTreeMap::keys).filter(|name| !windows.contains_key(*name))
        {
            send(Reply::Window { name, window: None });
        }
        for (name, window) in windows {
            if sent_windows
                .and_then(|sent| sent.get(name))
                .is_none_or(|sent| !Arc::ptr_eq(sent, window) && sent != window)
            {
                send(Reply::Window { name, window: Some(window) });
            }
        }
        let terms = |trade: &Trade| Trade { missing_ms: None, ..trade.clone() };
        let trade_requesters = |state: &PrivateState| {
            state.trade_requesters.iter().copied().filter(|id| is_not_ignored(*id)).collect::<Vec<_>>()
        };
        let trading = |state: &PrivateState| (state.trade.as_ref().map(terms), trade_requesters(state));
        if sent.map(trading).unwrap_or_default() != trading(state) {
            send(Reply::TradeState {
                trade: state.trade.as_ref(),
                trade_requesters: &trade_requesters(state),
            });
        }
    }
}
