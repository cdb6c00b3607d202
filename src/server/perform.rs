//! Carrying out an [`Action`].

use glam::{Vec2, Vec3};
use tracing::info;

use super::backups::BackupKind;
use super::node::node_name;
use super::operator::check_length;
use super::{Action, Operator, OperatorError};
use crate::cluster::Change;
use crate::model::{AccountAdminCommand, AdminCommand, CharacterAdminCommand, GateAdminCommand, Spawn};

const MAX_REASON_BYTES: usize = 200;

impl Operator {
    /// Does it, and logs that `by` did. Returns any new secret, backup's path or reload's report.
    /// It blocks until any change is on disk.
    pub fn perform(&self, by: &str, action: Action) -> Result<Option<String>, OperatorError> {
        let request = serde_json::to_string(&action).unwrap_or_default();
        let outcome = self.carry_out(by, action);
        info!(token = by, request, error = outcome.as_ref().err().map(ToString::to_string), "admin");
        outcome
    }

    fn carry_out(&self, by: &str, action: Action) -> Result<Option<String>, OperatorError> {
        let now_ms = self.router.clock().now_ms();
        let until_ms = |minutes: Option<u32>| match minutes {
            None => Ok(AccountAdminCommand::FOR_GOOD_MS),
            Some(0) => Err(OperatorError::Invalid("`minutes` must be at least 1, or left out".into())),
            Some(minutes) => Ok(now_ms + u64::from(minutes) * 60_000),
        };
        let gate = |admin_command| self.admin_command("", by, AdminCommand::Gate(admin_command));
        let explain = |reason| text_or(reason, "no reason was given");
        match action {
            Action::Announce { text } => self.announce(&text),
            Action::Kick { player, reason } => {
                self.command_character(&player, by, CharacterAdminCommand::Kick { reason: explain(reason)? })
            }
            Action::Mute { player, minutes } => {
                self.command_account(&player, by, AccountAdminCommand::Mute { until_ms: until_ms(minutes)? })
            }
            Action::Unmute { player } => {
                self.command_account(&player, by, AccountAdminCommand::Mute { until_ms: 0 })
            }
            Action::Ban { player, reason, minutes } => {
                let ban = AccountAdminCommand::Ban { until_ms: until_ms(minutes)?, reason: explain(reason)? };
                self.command_account(&player, by, ban)
            }
            Action::Unban { player } => self.command_account(
                &player,
                by,
                AccountAdminCommand::Ban { until_ms: 0, reason: String::new() },
            ),
            Action::Rename { player, name } => self.rename(&player, by, &name),
            Action::ResetPassword { player } => return self.reset_password(&player, by).map(Some),
            Action::DeleteAccount { player } => self.delete_account(&player, by),
            Action::DismissReports { player } => {
                self.command_account(&player, by, AccountAdminCommand::DismissReports)
            }
            Action::Staff { player, on } => self.command_account(&player, by, AccountAdminCommand::Staff(on)),
            Action::StaffOnly { on, message } => {
                gate(GateAdminCommand::StaffOnly(on.then_some(text_or(message, "try again later")?)))
            }
            Action::RequireInvites { on } => gate(GateAdminCommand::RequireInvites(on)),
            Action::CreateInvite { name, uses } => {
                return self.create_invite(&name, by, uses.unwrap_or(1)).map(Some);
            }
            Action::RevokeInvite { name } => self.admin_command(
                &name.clone(),
                by,
                AdminCommand::Gate(GateAdminCommand::RevokeInvite { name }),
            ),
            Action::RequireVersion { version, message } => gate(GateAdminCommand::RequireVersion {
                least: version,
                message: text_or(message, "please update it")?,
            }),
            Action::Restart { seconds, message } => {
                self.set_countdown(Some((seconds, text_or(message, "")?))).map(drop)
            }
            Action::CancelRestart {} if self.set_countdown(None)? => {
                self.announce("The restart is called off.")
            }
            Action::CancelRestart {} => {
                Err(OperatorError::Invalid("no restart is being counted down to".into()))
            }
            Action::MoveZone { zone, node } => self.move_zone(&zone, node.as_deref()),
            Action::Drain { node } => self.revise(&Change::Drain(node_name(&node)?)),
            Action::Undrain { node } => self.revise(&Change::Undrain(node_name(&node)?)),
            Action::Teleport { player, map, x, z } => self.teleport(&player, by, &map, Vec2::new(x, z)),
            Action::Give { player, item, count } => self.give(&player, by, &item, count.unwrap_or(1)),
            Action::Take { player, item, count } => self.take(&player, by, &item, count.unwrap_or(1)),
            Action::Follow { player } => self.command_character(&player, by, CharacterAdminCommand::Follow),
            Action::SetSpawn { id, npc, map, x, z, count, spread_m, respawn_s } => {
                let (count, spread_m) = (count.unwrap_or(1), spread_m.unwrap_or(0.0));
                let respawn_s = respawn_s.unwrap_or(Spawn::DEFAULT_RESPAWN_S);
                self.set_spawn(Spawn {
                    count,
                    spread_m,
                    respawn_s,
                    ..Spawn::new(&id, &npc, &map, Vec3::new(x, 0.0, z))
                })
            }
            Action::RemoveSpawn { id } if !self.books()?.spawns()?.iter().any(|spawn| spawn.id == id) => {
                Err(OperatorError::Invalid(format!("no spawn has the id {id:?}")))
            }
            Action::RemoveSpawn { id } => self.remove_spawn(&id),
            Action::ResetSpawn { id } if !self.books()?.knows_spawn(&id)? => {
                Err(OperatorError::Invalid(format!("no spawn or edit has the id {id:?}")))
            }
            Action::ResetSpawn { id } => self.reset_spawn(&id),
            Action::Reload {} => {
                let warnings = self.reload()?.into_iter().map(|problem| format!("warning: {problem}\n"));
                return Ok(Some(warnings.chain(["Reloaded.".into()]).collect()));
            }
            Action::Backup {} => return Ok(Some(self.back_up(BackupKind::Manual)?.display().to_string())),
            Action::CreateToken { name } => return self.create_token(&name).map(Some),
            Action::RevokeToken { name } => self.revoke_token(&name),
        }
        .map(|()| None)
    }
}

fn text_or(text: Option<String>, usual: &str) -> Result<String, OperatorError> {
    text.map_or(Ok(usual.into()), |text| {
        check_length("a reason or message", &text, MAX_REASON_BYTES).map(|()| text)
    })
}
