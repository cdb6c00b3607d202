//! Carrying out an [`Action`], by passing it to the service that it concerns.

use glam::{Vec2, Vec3};
use tracing::info;

use super::backups::BackupKind;
use super::countdown::Restart;
use super::error::check_length;
use super::operator::AdminServices;
use super::shared_state::job_id;
use super::tokens::TokenScope;
use super::{Action, OperatorError, webhooks};
use crate::model::{AccountAdminCommand, AdminCommand, CharacterAdminCommand, LoginPolicyCommand, Spawn};

const MAX_REASON_BYTES: usize = 200;

pub(super) fn perform(
    services: &AdminServices,
    issuer: &str,
    action: Action,
) -> Result<Option<String>, OperatorError> {
    let request = serde_json::to_string(&without_secrets(action.clone())).unwrap_or_default();
    let outcome = dispatch(services, issuer, action);
    info!(token = issuer, request, error = outcome.as_ref().err().map(ToString::to_string), "admin");
    outcome
}

/// The action as the log may show it. A webhook's URL is often its only secret.
fn without_secrets(action: Action) -> Action {
    match action {
        Action::SetWebhook { name, url } => Action::SetWebhook { name, url: webhooks::origin_of(&url) },
        other => other,
    }
}

fn dispatch(services: &AdminServices, issuer: &str, action: Action) -> Result<Option<String>, OperatorError> {
    let AdminServices {
        accounts,
        backups,
        characters,
        countdown,
        nodes,
        reloader,
        shared_state,
        spawns,
        store,
        tokens,
        webhooks,
        ..
    } = services;
    let now_ms = services.router.clock().now_ms();
    let until_ms = |minutes: Option<u32>| match minutes {
        None => Ok(AccountAdminCommand::FOREVER_MS),
        Some(0) => Err(OperatorError::Invalid("`minutes` must be at least 1, or left out".into())),
        Some(minutes) => Ok(now_ms + u64::from(minutes) * 60_000),
    };
    let gate = |command| store.command("", issuer, AdminCommand::LoginPolicy(command));
    let reason_or_default = |reason| text_or(reason, "no reason was given");
    match action {
        Action::Announce { text } => services.announce(&text),
        Action::Kick { player, reason } => characters.command(
            &player,
            issuer,
            CharacterAdminCommand::Kick { reason: reason_or_default(reason)? },
        ),
        Action::Mute { player, minutes } => {
            accounts.command(&player, issuer, AccountAdminCommand::Mute { until_ms: until_ms(minutes)? })
        }
        Action::Unmute { player } => {
            accounts.command(&player, issuer, AccountAdminCommand::Mute { until_ms: 0 })
        }
        Action::Ban { player, reason, minutes } => {
            let ban =
                AccountAdminCommand::Ban { until_ms: until_ms(minutes)?, reason: reason_or_default(reason)? };
            accounts.command(&player, issuer, ban)
        }
        Action::Unban { player } => {
            accounts.command(&player, issuer, AccountAdminCommand::Ban { until_ms: 0, reason: String::new() })
        }
        Action::Rename { player, name } => characters.rename(&player, issuer, &name),
        Action::ResetPassword { player } => return accounts.reset_password(&player, issuer).map(Some),
        Action::DeleteAccount { player } => accounts.delete(&player, issuer),
        Action::DismissReports { player } => {
            accounts.command(&player, issuer, AccountAdminCommand::DismissReports)
        }
        Action::Staff { player, on } => accounts.command(&player, issuer, AccountAdminCommand::Staff(on)),
        Action::StaffOnly { on, message } => {
            gate(LoginPolicyCommand::StaffOnly(on.then_some(text_or(message, "try again later")?)))
        }
        Action::RequireInvites { on } => gate(LoginPolicyCommand::RequireInvites(on)),
        Action::CreateInvite { name, uses } => {
            return accounts.create_invite(&name, issuer, uses.unwrap_or(1)).map(Some);
        }
        Action::RevokeInvite { name } => store.command(
            &name.clone(),
            issuer,
            AdminCommand::LoginPolicy(LoginPolicyCommand::RevokeInvite { name }),
        ),
        Action::RequireVersion { version, message } => gate(LoginPolicyCommand::RequireVersion {
            least: version,
            message: text_or(message, "please update it")?,
        }),
        Action::Restart { seconds, message } => {
            countdown.start(Restart { seconds, message: text_or(message, "")? })
        }
        Action::CancelRestart {} if countdown.cancel()? => services.announce("The restart is called off."),
        Action::CancelRestart {} => Err(OperatorError::Invalid("no restart is being counted down to".into())),
        Action::MoveZone { zone, node } => nodes.move_zone(&zone, node.as_deref()),
        Action::Drain { node } => nodes.drain(&node),
        Action::Undrain { node } => nodes.undrain(&node),
        Action::Teleport { player, map, x, z } => characters.teleport(&player, issuer, &map, Vec2::new(x, z)),
        Action::SendToInstance { x, z, .. } if x.is_some() != z.is_some() => {
            Err(OperatorError::Invalid("give both `x` and `z`, or neither".into()))
        }
        Action::SendToInstance { player, map, key, x, z } => {
            services.instances.send_player(&player, issuer, (&map, &key), x.zip(z).map(Vec2::from))
        }
        Action::CloseInstance { map, key } => services.instances.close(&map, &key, issuer),
        Action::Give { player, item, count } => characters.give(&player, issuer, &item, count.unwrap_or(1)),
        Action::Take { player, item, count } => characters.take(&player, issuer, &item, count.unwrap_or(1)),
        Action::Follow { player } => characters.command(&player, issuer, CharacterAdminCommand::LogHandovers),
        Action::SetSpawn { id, npc, map, x, z, count, spread_m, respawn_s } => spawns.set(Spawn {
            count: count.unwrap_or(1),
            spread_m: spread_m.unwrap_or(0.0),
            respawn_s: respawn_s.unwrap_or(Spawn::DEFAULT_RESPAWN_S),
            ..Spawn::new(&id, &npc, &map, Vec3::new(x, 0.0, z))
        }),
        Action::RemoveSpawn { id } if !store.lookup()?.spawns()?.iter().any(|spawn| spawn.id == id) => {
            Err(OperatorError::Invalid(format!("no spawn has the id {id:?}")))
        }
        Action::RemoveSpawn { id } => spawns.remove(&id),
        Action::ResetSpawn { id } if !store.lookup()?.knows_spawn(&id)? => {
            Err(OperatorError::Invalid(format!("no spawn or edit has the id {id:?}")))
        }
        Action::ResetSpawn { id } => spawns.reset(&id),
        Action::Reload {} => {
            let warnings = reloader.reload()?.into_iter().map(|problem| format!("warning: {problem}\n"));
            return Ok(Some(warnings.chain(["Reloaded.".into()]).collect()));
        }
        Action::Backup {} => return Ok(Some(backups.back_up(BackupKind::Manual)?.display().to_string())),
        Action::CreateToken { name } => return tokens.create(&name, TokenScope::Admin).map(Some),
        Action::CreateCallToken { name } => return tokens.create(&name, TokenScope::Calls).map(Some),
        Action::SetRecord { table, key, value } => shared_state.set_record(&table, &key, &value, issuer),
        Action::DeleteRecord { table, key } => shared_state.delete_record(&table, &key, issuer),
        Action::RunJob { name, key, kind } => shared_state.run_job(job_id(kind, name, key)?, issuer),
        Action::CancelJob { name, key, kind } => shared_state.cancel_job(job_id(kind, name, key)?, issuer),
        Action::SetWebhook { name, url } => return webhooks.set(&name, &url, issuer).map(Some),
        Action::RemoveWebhook { name } => webhooks.remove(&name, issuer),
        Action::RevokeToken { name } => tokens.revoke(&name),
    }
    .map(|()| None)
}

/// Checks the length of an operator's text, or gives the default if there is no text.
fn text_or(text: Option<String>, default: &str) -> Result<String, OperatorError> {
    let Some(text) = text else { return Ok(default.into()) };
    check_length("a reason or message", &text, MAX_REASON_BYTES)?;
    Ok(text)
}
