//! Encodes a player's private state as its difference from the last one sent.
//!
//! The combat state, the items and the script data change at very different rates, so each is a part of its own. A
//! swing does not resend the bag, and a pick-up does not resend the script data.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::delta::{if_arc_changed, if_changed, replace_if_some};
use crate::model::{
    AbilityRequest, AppliedKeys, CombatState, Delivery, EntityId, Inventory, PendingTransaction,
    PlayerScriptState, PrivateState, Progression, SavedPet, ScriptData, Stack, Timers, Trade,
};

/// The parts of a [`PrivateState`] that have changed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct PrivateStateDelta {
    combat: Option<CombatState>,
    auto_attack: Option<Option<AbilityRequest>>,
    queued: Option<Option<AbilityRequest>>,
    inventory: Option<InventoryDelta>,
    pending_transaction: Option<Option<PendingTransaction>>,
    trade: Option<Option<Trade>>,
    trade_requesters: Option<Vec<EntityId>>,
    player_script: Option<PlayerScriptState>,
    logout_deadline_ms: Option<Option<u64>>,
    pet: Option<Option<SavedPet>>,
    pet_appears_ms: Option<u64>,
}

impl PrivateStateDelta {
    /// The difference between two states; `None` if they are equal.
    pub fn between(old: &Arc<PrivateState>, new: &Arc<PrivateState>) -> Option<Self> {
        let new = if_arc_changed(old, new)?;
        Some(Self {
            combat: if_changed(&old.combat, &new.combat),
            auto_attack: if_changed(&old.auto_attack, &new.auto_attack),
            queued: if_changed(&old.queued, &new.queued),
            inventory: InventoryDelta::between(&old.inventory, &new.inventory),
            pending_transaction: if_changed(&old.pending_transaction, &new.pending_transaction),
            trade: if_changed(&old.trade, &new.trade),
            trade_requesters: if_changed(&old.trade_requesters, &new.trade_requesters),
            player_script: if_changed(&old.player_script, &new.player_script),
            logout_deadline_ms: if_changed(&old.logout_deadline_ms, &new.logout_deadline_ms),
            pet_appears_ms: if_changed(&old.pet_appears_ms, &new.pet_appears_ms),
            pet: if_changed(&old.pet, &new.pet),
        })
    }

    pub fn apply(self, state: &mut PrivateState) {
        // Every field is named, so that a new field of the state does not compile until it is sent.
        let PrivateState {
            combat,
            auto_attack,
            queued,
            inventory,
            pending_transaction,
            trade,
            trade_requesters,
            player_script,
            logout_deadline_ms,
            pet_appears_ms,
            pet,
        } = state;
        replace_if_some(combat, self.combat);
        replace_if_some(auto_attack, self.auto_attack);
        replace_if_some(queued, self.queued);
        if let Some(delta) = self.inventory {
            delta.apply(Arc::make_mut(inventory));
        }
        replace_if_some(pending_transaction, self.pending_transaction);
        replace_if_some(trade, self.trade);
        replace_if_some(trade_requesters, self.trade_requesters);
        replace_if_some(player_script, self.player_script);
        replace_if_some(logout_deadline_ms, self.logout_deadline_ms);
        replace_if_some(pet_appears_ms, self.pet_appears_ms);
        replace_if_some(pet, self.pet);
    }
}

/// An [`Inventory`]'s counters, and those of its other parts that have changed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct InventoryDelta {
    version: u64,
    experience: u64,
    script_data_version: u32,
    stacks: Option<Vec<Stack>>,
    applied_keys: Option<AppliedKeys>,
    script_data: Option<Arc<ScriptData>>,
    pending_kill_hooks: Option<BTreeMap<Arc<str>, u32>>,
    timers: Option<Timers>,
    areas: Option<BTreeSet<Arc<str>>>,
    progression: Option<Arc<Progression>>,
    next_delivery: Option<Option<Delivery>>,
}

impl InventoryDelta {
    fn between(old: &Arc<Inventory>, new: &Arc<Inventory>) -> Option<Self> {
        let new = if_arc_changed(old, new)?;
        Some(Self {
            version: new.version,
            experience: new.experience,
            script_data_version: new.script_data_version,
            stacks: if_changed(&old.stacks, &new.stacks),
            applied_keys: if_changed(&old.applied_keys, &new.applied_keys),
            script_data: if_arc_changed(&old.script_data, &new.script_data),
            pending_kill_hooks: if_changed(&old.pending_kill_hooks, &new.pending_kill_hooks),
            timers: if_changed(&old.timers, &new.timers),
            areas: if_changed(&old.areas, &new.areas),
            progression: if_changed(&old.progression, &new.progression),
            next_delivery: if_changed(&old.next_delivery, &new.next_delivery),
        })
    }

    fn apply(self, inventory: &mut Inventory) {
        let Inventory {
            version,
            experience,
            script_data_version,
            stacks,
            applied_keys,
            script_data,
            pending_kill_hooks,
            timers,
            areas,
            progression,
            next_delivery,
        } = inventory;
        *version = self.version;
        *experience = self.experience;
        *script_data_version = self.script_data_version;
        replace_if_some(stacks, self.stacks);
        replace_if_some(applied_keys, self.applied_keys);
        replace_if_some(script_data, self.script_data);
        replace_if_some(pending_kill_hooks, self.pending_kill_hooks);
        replace_if_some(timers, self.timers);
        replace_if_some(areas, self.areas);
        replace_if_some(progression, self.progression);
        replace_if_some(next_delivery, self.next_delivery);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::{decode, encode};
    use crate::model::StackId;

    const DATA_BYTES: usize = 4000;
    const STACKS: usize = 50;

    fn large_private_state() -> Arc<PrivateState> {
        let stack = |index| Stack {
            id: StackId::derive("test", index),
            item: "coin".into(),
            count: 1,
            worn: None,
            data: Default::default(),
        };
        let diary = ("diary".to_owned(), "7".repeat(DATA_BYTES).into());
        let inventory = Inventory {
            stacks: (0..STACKS).map(stack).collect(),
            script_data: ScriptData::from([diary]).into(),
            ..Inventory::default()
        };
        PrivateState::new(CombatState::new(1), inventory.into()).into()
    }

    /// Sends a change to another node, checks that it arrives whole, and returns its size in bytes.
    fn bytes_sent(change: impl Fn(&mut PrivateState)) -> usize {
        let old = large_private_state();
        let mut new = large_private_state();
        change(Arc::make_mut(&mut new));
        let bytes = encode(&PrivateStateDelta::between(&old, &new).unwrap());
        let mut received = PrivateState::clone(&old);
        decode::<PrivateStateDelta>(&bytes).unwrap().apply(&mut received);
        assert_eq!(received, *new);
        bytes.len()
    }

    #[test]
    fn only_the_part_that_changed_is_sent() {
        assert_eq!(PrivateStateDelta::between(&large_private_state(), &large_private_state()), None);

        let swing = bytes_sent(|state| state.combat.swing_ends_ms = 1000);
        assert!(swing < 100, "{swing}");

        let pick_up = bytes_sent(|state| Arc::make_mut(&mut state.inventory).stacks[0].count += 1);
        assert!((STACKS * 16..DATA_BYTES / 2).contains(&pick_up), "{pick_up}");

        let script_write = bytes_sent(|state| {
            let inventory = Arc::make_mut(&mut state.inventory);
            Arc::make_mut(&mut inventory.script_data).insert("quest".into(), "1".into());
        });
        assert!((DATA_BYTES..DATA_BYTES + 100).contains(&script_write), "{script_write}");
    }
}
