//! The restrictions on logging in: staff only, invites, and the oldest version of the game.

use super::backend::RecordSource;
use super::records::{Invite, LoginPolicy};
use super::tables::Tables;
use super::{AdminOutcome, StoreError, StoreResult, schema};
use crate::model::{Digest, LoginPolicyCommand, LoginRefusal};

impl LoginPolicy {
    pub fn version_refusal(&self, version: Option<u32>) -> Option<LoginRefusal> {
        let refusal =
            || LoginRefusal::OldClient { least: self.min_version, message: self.version_message.clone() };
        version.is_some_and(|version| version < self.min_version).then(refusal)
    }
}

pub fn read(tables: &Tables<impl RecordSource>) -> Result<LoginPolicy, StoreError> {
    Ok(tables.get(schema::LOGIN_POLICY, &())?.unwrap_or_default())
}

pub fn find_invite(
    tables: &Tables<impl RecordSource>,
    code: Option<Digest>,
) -> Result<Option<Invite>, StoreError> {
    code.map_or(Ok(None), |code| tables.get(schema::INVITES, &code))
}

pub fn use_invite(tables: &mut Tables<impl RecordSource>, code: Option<Digest>) -> StoreResult {
    match code.zip(find_invite(tables, code)?) {
        Some((code, Invite { name, uses_left: uses @ 2.. })) => {
            tables.put(schema::INVITES, &code, &Invite { name, uses_left: uses - 1 })
        }
        Some((code, _)) => tables.remove(schema::INVITES, &code),
        None => {}
    }
    Ok(())
}

pub fn apply_command(
    tables: &mut Tables<impl RecordSource>,
    command: LoginPolicyCommand,
) -> Result<AdminOutcome, StoreError> {
    let mut policy = read(tables)?;
    match command {
        LoginPolicyCommand::StaffOnly(message) => policy.staff_only_message = message,
        LoginPolicyCommand::RequireInvites(is_on) => policy.requires_invites = is_on,
        LoginPolicyCommand::RequireVersion { least, message } => {
            policy.min_version = least;
            policy.version_message = message;
        }
        LoginPolicyCommand::Invite { name, .. } if find_invite_hash(tables, &name)?.is_some() => {
            return Ok(AdminOutcome::NameTaken);
        }
        LoginPolicyCommand::Invite { name, code, uses } => {
            tables.put(schema::INVITES, &code, &Invite { name, uses_left: uses })
        }
        LoginPolicyCommand::RevokeInvite { name } => match find_invite_hash(tables, &name)? {
            Some(code) => tables.remove(schema::INVITES, &code),
            None => return Ok(AdminOutcome::NotFound),
        },
    }
    tables.put(schema::LOGIN_POLICY, &(), &policy);
    Ok(AdminOutcome::Done)
}

fn find_invite_hash(tables: &Tables<impl RecordSource>, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let invites = tables.read_all(schema::INVITES)?;
    Ok(invites.into_iter().find(|(_, invite)| invite.name == name).map(|(code, _)| code))
}
