//! Idempotency keys, by which a transaction that is sent or replayed many times takes effect once.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Command, Seq};

/// The cause of a player's transaction. Together with the login, the key identifies the transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IdempotencyKey {
    Command(Seq),
    /// The ammunition of a swing.
    Shot(Seq),
    /// A hook that no command began, or a rename of items.
    ServerInitiated(Seq),
}

impl IdempotencyKey {
    /// The number of the command that caused the transaction, if one did.
    pub fn command(self) -> Option<Seq> {
        if let Self::Command(seq) = self { Some(seq) } else { None }
    }
}

/// The idempotency keys of this login's committed transactions, as far back as any can be replayed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppliedKeys {
    /// The numbers of the commands, oldest first.
    pub commands: Vec<Seq>,
    pub last_shot: Option<Seq>,
    pub last_hook_call: Option<Seq>,
    /// The last command that used a consumable, and the item's id. A replay of that command may find the stack
    /// gone.
    pub last_consumed: Option<(Seq, Arc<str>)>,
}

impl AppliedKeys {
    pub fn contains(&self, idempotency_key: IdempotencyKey) -> bool {
        match idempotency_key {
            IdempotencyKey::Command(seq) => self.commands.contains(&seq),
            IdempotencyKey::Shot(seq) => self.last_shot.is_some_and(|last| !seq.is_after(last)),
            IdempotencyKey::ServerInitiated(seq) => {
                self.last_hook_call.is_some_and(|last| !seq.is_after(last))
            }
        }
    }

    /// The highest command number. It is not always the last added: a trade commits under the number of the earlier
    /// command that accepted it.
    pub fn highest_command(&self) -> Option<Seq> {
        self.commands.iter().copied().reduce(|highest, seq| if seq.is_after(highest) { seq } else { highest })
    }

    /// Records a key, and forgets the commands that can no longer be replayed. A session can replay the commands
    /// that it has in flight, and the one transaction that was pending before them.
    pub fn add(&mut self, idempotency_key: IdempotencyKey) {
        match idempotency_key {
            IdempotencyKey::Command(seq) => {
                let horizon = Seq(seq.0.wrapping_sub(Command::MAX_IN_FLIGHT as u32));
                let is_old = |old: &&Seq| !old.is_after(horizon);
                let old = self.commands.iter().take_while(is_old).count();
                self.commands.drain(..old.saturating_sub(1));
                self.commands.push(seq);
            }
            IdempotencyKey::Shot(seq) => self.last_shot = Some(seq),
            IdempotencyKey::ServerInitiated(seq) => self.last_hook_call = Some(seq),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn applied_keys_keep_what_can_be_replayed_and_no_more() {
        let mut applied_keys = AppliedKeys::default();
        let start = Seq::default().0;
        let command = |offset: u32| IdempotencyKey::Command(Seq(start.wrapping_add(offset)));
        for offset in 0..1000 {
            applied_keys.add(command(offset));
        }
        assert_eq!(applied_keys.commands.len(), Command::MAX_IN_FLIGHT + 1);

        applied_keys.add(command(5000));
        assert_eq!(
            [998, 999, 5000].map(|offset| applied_keys.contains(command(offset))),
            [false, true, true]
        );

        applied_keys.add(command(4990));
        assert_eq!(applied_keys.highest_command().map(IdempotencyKey::Command), Some(command(5000)));
    }
}
