//! Who is let in: staff only, the invited, and recent versions of the game.

use super::records::{Gate, Invite};
use super::tables::{Source, Table, Tables};
use super::{AdminOutcome, Done, StoreError};
use crate::model::{Digest, GateAdminCommand, LoginRefusal};

impl Gate {
    pub fn refuses_version(&self, version: Option<u32>) -> Option<LoginRefusal> {
        let refusal =
            || LoginRefusal::OldClient { least: self.least_version, message: self.version_message.clone() };
        version.is_some_and(|version| version < self.least_version).then(refusal)
    }
}

impl<B: Source> Tables<B> {
    pub fn gate(&self) -> Result<Gate, StoreError> {
        Ok(self.get(Table::Gate, &[])?.unwrap_or_default())
    }

    pub fn invite(&self, code: Option<Digest>) -> Result<Option<Invite>, StoreError> {
        code.map_or(Ok(None), |code| self.get(Table::Invites, &code))
    }

    pub fn use_invite(&mut self, code: Option<Digest>) -> Done {
        match code.zip(self.invite(code)?) {
            Some((code, Invite { name, uses_left: uses @ 2.. })) => {
                self.put(Table::Invites, &code, &Invite { name, uses_left: uses - 1 })
            }
            Some((code, _)) => self.set(Table::Invites, &code, None),
            None => {}
        }
        Ok(())
    }

    pub fn change_gate(&mut self, admin_command: GateAdminCommand) -> Result<AdminOutcome, StoreError> {
        let mut gate = self.gate()?;
        match admin_command {
            GateAdminCommand::StaffOnly(message) => gate.staff_only = message,
            GateAdminCommand::RequireInvites(is_on) => gate.requires_invites = is_on,
            GateAdminCommand::RequireVersion { least, message } => {
                (gate.least_version, gate.version_message) = (least, message)
            }
            GateAdminCommand::Invite { name, .. } if self.invite_named(&name)?.is_some() => {
                return Ok(AdminOutcome::NameTaken);
            }
            GateAdminCommand::Invite { name, code, uses } => {
                self.put(Table::Invites, &code, &Invite { name, uses_left: uses })
            }
            GateAdminCommand::RevokeInvite { name } => match self.invite_named(&name)? {
                Some(code) => self.set(Table::Invites, &code, None),
                None => return Ok(AdminOutcome::Missing),
            },
        }
        self.put(Table::Gate, &[], &gate);
        Ok(AdminOutcome::Done)
    }

    fn invite_named(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let invites = self.under::<Invite>(Table::Invites, &[])?;
        Ok(invites.into_iter().find(|(_, invite)| invite.name == name).map(|(code, _)| code))
    }
}
