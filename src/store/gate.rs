//! The restrictions on logging in: staff only, invites, and the oldest version of the game.

use super::backend::Source;
use super::records::{Gate, Invite};
use super::tables::Tables;
use super::{AdminOutcome, StoreError, StoreResult, schema};
use crate::model::{Digest, GateAdminCommand, LoginRefusal};

impl Gate {
    pub fn refuses_version(&self, version: Option<u32>) -> Option<LoginRefusal> {
        let refusal =
            || LoginRefusal::OldClient { least: self.least_version, message: self.version_message.clone() };
        version.is_some_and(|version| version < self.least_version).then(refusal)
    }
}

pub fn read(tables: &Tables<impl Source>) -> Result<Gate, StoreError> {
    Ok(tables.get(schema::GATE, &())?.unwrap_or_default())
}

pub fn invite(tables: &Tables<impl Source>, code: Option<Digest>) -> Result<Option<Invite>, StoreError> {
    code.map_or(Ok(None), |code| tables.get(schema::INVITES, &code))
}

pub fn use_invite(tables: &mut Tables<impl Source>, code: Option<Digest>) -> StoreResult {
    match code.zip(invite(tables, code)?) {
        Some((code, Invite { name, uses_left: uses @ 2.. })) => {
            tables.put(schema::INVITES, &code, &Invite { name, uses_left: uses - 1 })
        }
        Some((code, _)) => tables.remove(schema::INVITES, &code),
        None => {}
    }
    Ok(())
}

pub fn change(
    tables: &mut Tables<impl Source>,
    command: GateAdminCommand,
) -> Result<AdminOutcome, StoreError> {
    let mut gate = read(tables)?;
    match command {
        GateAdminCommand::StaffOnly(message) => gate.staff_only = message,
        GateAdminCommand::RequireInvites(is_on) => gate.requires_invites = is_on,
        GateAdminCommand::RequireVersion { least, message } => {
            gate.least_version = least;
            gate.version_message = message;
        }
        GateAdminCommand::Invite { name, .. } if invite_named(tables, &name)?.is_some() => {
            return Ok(AdminOutcome::NameTaken);
        }
        GateAdminCommand::Invite { name, code, uses } => {
            tables.put(schema::INVITES, &code, &Invite { name, uses_left: uses })
        }
        GateAdminCommand::RevokeInvite { name } => match invite_named(tables, &name)? {
            Some(code) => tables.remove(schema::INVITES, &code),
            None => return Ok(AdminOutcome::Missing),
        },
    }
    tables.put(schema::GATE, &(), &gate);
    Ok(AdminOutcome::Done)
}

fn invite_named(tables: &Tables<impl Source>, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let invites = tables.all(schema::INVITES)?;
    Ok(invites.into_iter().find(|(_, invite)| invite.name == name).map(|(code, _)| code))
}
