//! Encodes a player's private state as its difference from the last one sent.
//!
//! The combat state, the items and the script data change at very different rates, so each is a part of its own. A
//! swing does not resend the bag, and a pick-up does not resend the script data.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::delta::{changed, changed_arc, update};
use crate::model::{
    AbilityRequest, AppliedKeys, EntityId, Fighter, Inventory, PendingTransaction, PlayerScriptState,
    PrivateState, ScriptData, Stack, Timers, Trade,
};

/// The parts of a [`PrivateState`] that have changed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct PrivateStateDelta {
    fighter: Option<Fighter>,
    auto_attack: Option<Option<AbilityRequest>>,
    queued: Option<Option<AbilityRequest>>,
    inventory: Option<InventoryDelta>,
    pending_transaction: Option<Option<PendingTransaction>>,
    trade: Option<Option<Trade>>,
    trade_requesters: Option<Vec<EntityId>>,
    player_script: Option<PlayerScriptState>,
    leaves_by_ms: Option<Option<u64>>,
}

impl PrivateStateDelta {
    /// The difference between two states; `None` if they are equal.
    pub fn between(old: &Arc<PrivateState>, new: &Arc<PrivateState>) -> Option<Self> {
        let new = changed_arc(old, new)?;
        Some(Self {
            fighter: changed(&old.fighter, &new.fighter),
            auto_attack: changed(&old.auto_attack, &new.auto_attack),
            queued: changed(&old.queued, &new.queued),
            inventory: InventoryDelta::between(&old.inventory, &new.inventory),
            pending_transaction: changed(&old.pending_transaction, &new.pending_transaction),
            trade: changed(&old.trade, &new.trade),
            trade_requesters: changed(&old.trade_requesters, &new.trade_requesters),
            player_script: changed(&old.player_script, &new.player_script),
            leaves_by_ms: changed(&old.leaves_by_ms, &new.leaves_by_ms),
        })
    }

    pub fn apply(self, state: &mut PrivateState) {
        // Every field is named, so that a new field of the state does not compile until it is sent.
        let PrivateState {
            fighter,
            auto_attack,
            queued,
            inventory,
            pending_transaction,
            trade,
            trade_requesters,
            player_script,
            leaves_by_ms,
        } = state;
        update(fighter, self.fighter);
        update(auto_attack, self.auto_attack);
        update(queued, self.queued);
        if let Some(delta) = self.inventory {
            delta.apply(Arc::make_mut(inventory));
        }
        update(pending_transaction, self.pending_transaction);
        update(trade, self.trade);
        update(trade_requesters, self.trade_requesters);
        update(player_script, self.player_script);
        update(leaves_by_ms, self.leaves_by_ms);
    }
}

/// An [`Inventory`]'s counters, and those of its other parts that have changed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct InventoryDelta {
    version: u64,
    experience: u64,
    data_version: u32,
    stacks: Option<Vec<Stack>>,
    applied_keys: Option<AppliedKeys>,
    script_data: Option<Arc<ScriptData>>,
    kills: Option<BTreeMap<Arc<str>, u32>>,
    timers: Option<Timers>,
    areas: Option<BTreeSet<Arc<str>>>,
}

impl InventoryDelta {
    fn between(old: &Arc<Inventory>, new: &Arc<Inventory>) -> Option<Self> {
        let new = changed_arc(old, new)?;
        Some(Self {
            version: new.version,
            experience: new.experience,
            data_version: new.data_version,
            stacks: changed(&old.stacks, &new.stacks),
            applied_keys: changed(&old.applied_keys, &new.applied_keys),
            script_data: changed_arc(&old.script_data, &new.script_data),
            kills: changed(&old.kills, &new.kills),
            timers: changed(&old.timers, &new.timers),
            areas: changed(&old.areas, &new.areas),
        })
    }

    fn apply(self, inventory: &mut Inventory) {
        let Inventory {
            version,
            experience,
            data_version,
            stacks,
            applied_keys,
            script_data,
            kills,
            timers,
            areas,
        } = inventory;
        *version = self.version;
        *experience = self.experience;
        *data_version = self.data_version;
        update(stacks, self.stacks);
        update(applied_keys, self.applied_keys);
        update(script_data, self.script_data);
        update(kills, self.kills);
        update(timers, self.timers);
        update(areas, self.areas);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::{decode, encode};
    use crate::model::StackId;

    const DATA_BYTES: usize = 4000;
    const STACKS: usize = 50;

    fn loaded_player() -> Arc<PrivateState> {
        let stack =
            |index| Stack { id: StackId::derive("test", index), item: "coin".into(), count: 1, worn: None };
        let diary = ("diary".to_owned(), "7".repeat(DATA_BYTES).into());
        let inventory = Inventory {
            stacks: (0..STACKS).map(stack).collect(),
            script_data: ScriptData::from([diary]).into(),
            ..Inventory::default()
        };
        PrivateState::new(Fighter::new(1), inventory.into()).into()
    }

    /// Sends a change to another node, checks that it arrives whole, and returns its size in bytes.
    fn bytes_sent(change: impl Fn(&mut PrivateState)) -> usize {
        let old = loaded_player();
        let mut new = loaded_player();
        change(Arc::make_mut(&mut new));
        let bytes = encode(&PrivateStateDelta::between(&old, &new).unwrap());
        let mut received = PrivateState::clone(&old);
        decode::<PrivateStateDelta>(&bytes).unwrap().apply(&mut received);
        assert_eq!(received, *new);
        bytes.len()
    }

    #[test]
    fn only_the_part_that_changed_is_sent() {
        assert_eq!(PrivateStateDelta::between(&loaded_player(), &loaded_player()), None);

        let swing = bytes_sent(|state| state.fighter.free_ms = 1000);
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
