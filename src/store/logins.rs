//! Logging in. A refused login creates nothing, and a repeated login creates nothing twice.

use super::accounts::{self, AccountEntry};
use super::backend::RecordSource;
use super::context::CommitContext;
use super::counters::{Counter, allocate_entity_ids};
use super::instances::overflow;
use super::tables::Tables;
use super::{
    ResultOrRefusal, StoreError, StoreResult, inventory, lifecycle, login_policy, names, transactions,
};
use crate::model::{
    AccountAdminCommand, AccountId, Character, CharacterId, CharacterSelection, Credential, Envelope,
    InstanceId, Inventory, Login, LoginOutcome, LoginRefusal, SavedState, SessionId, TemplateKind, ToSession,
    ZoneId,
};

/// A login that has passed every check.
struct ApprovedLogin {
    account: AccountEntry,
    is_new_account: bool,
    /// The character to play. `None` if the login's draft is to be created, or no character is wanted.
    character: Option<CharacterId>,
}

/// Decides a login, and answers its session. A login from a node that has left the cluster is dropped.
pub fn log_in(context: &mut CommitContext<'_, impl RecordSource>, login: Login) -> StoreResult {
    if !context.characters.server_run.includes_node_of(login.session) {
        return Ok(());
    }
    let outcome = match check_login(context.tables, &login)? {
        Ok(approved) => complete_login(context, approved, &login)?,
        Err(refusal) => Some(LoginOutcome::Refused(refusal)),
    };
    if let Some(outcome) = outcome {
        context.envelopes.push(Envelope::Session(login.session, ToSession::Login(login.request_id, outcome)));
    }
    Ok(())
}

fn check_login(
    tables: &mut Tables<impl RecordSource>,
    login: &Login,
) -> ResultOrRefusal<ApprovedLogin, LoginRefusal> {
    let policy = login_policy::read(tables)?;
    if let Some(refusal) = policy.version_refusal(login.client_version) {
        return Ok(Err(refusal));
    }
    let new_id = AccountId(login.request_id.0);
    let found = match (accounts::get(tables, new_id)?, &login.name, &login.credential) {
        (already_created @ Some(_), ..) => already_created,
        (None, Some(name), _) => names::find_account(tables, name)?,
        (None, None, Some(credential)) => accounts::find_by_credential(tables, credential)?,
        (None, None, None) => None,
    };
    let is_authenticated = |account: &AccountEntry| {
        account.id == new_id
            || login
                .credential
                .as_ref()
                .is_some_and(|credential| account.matches_credential(credential, login.at_ms))
    };
    let (mut account, is_new_account) = match (found, &login.sign_up) {
        (Some(account), _) if is_authenticated(&account) => (account, false),
        _ if matches!(login.credential, Some(Credential::Ticket(_))) => {
            return Ok(Err(LoginRefusal::NotLoggedIn));
        }
        (Some(_), _) => return Ok(Err(LoginRefusal::NameTaken)),
        (None, Ok(credential)) => (AccountEntry::new(new_id, login.name.as_ref(), credential.clone()), true),
        (None, Err(refusal)) => return Ok(Err(refusal.clone())),
    };
    if is_new_account
        && login.name.as_ref().map_or(Ok(false), |name| names::is_taken(tables, name, account.id))?
    {
        return Ok(Err(LoginRefusal::NameTaken));
    }
    if account.clamp_mute_and_ban(login.at_ms) {
        accounts::put(tables, &account);
    }
    if login.at_ms < account.record.banned_until_ms {
        let until_ms =
            Some(account.record.banned_until_ms).filter(|ms| *ms < AccountAdminCommand::FOREVER_MS);
        let minutes = until_ms.map(|ms| (ms - login.at_ms).div_ceil(60_000));
        return Ok(Err(LoginRefusal::Banned { reason: account.record.ban_reason, minutes }));
    } else if let Some(message) = policy.staff_only_message.filter(|_| !account.record.is_staff) {
        return Ok(Err(LoginRefusal::StaffOnly(message)));
    } else if is_new_account
        && policy.requires_invites
        && login_policy::find_invite(tables, login.invite)?.is_none()
    {
        return Ok(Err(LoginRefusal::NoInvite));
    }
    let character =
        login.play.as_ref().map_or(Ok(Ok(None)), |play| choose_character(tables, &account, play))?;
    Ok(character.map(|character| ApprovedLogin { account, is_new_account, character }))
}

fn choose_character(
    tables: &Tables<impl RecordSource>,
    account: &AccountEntry,
    play: &CharacterSelection,
) -> ResultOrRefusal<Option<CharacterId>, LoginRefusal> {
    let own_characters = account.characters()?;
    let name = &play.draft.name;
    let former = account.character_formerly_named(name)?;
    let named = names::find_character(tables, name)?.or(former).filter(|id| own_characters.contains(id));
    Ok(
        if let found @ Some(_) =
            named.or(own_characters.first().copied().filter(|_| play.accepts_last_played))
        {
            Ok(found)
        } else if former.is_some() || names::is_taken(tables, name, account.id)? {
            Err(LoginRefusal::NameTaken)
        } else if own_characters.len() >= play.max_characters as usize {
            Err(LoginRefusal::TooManyCharacters(play.max_characters))
        } else {
            play.draft_refusal.clone().map_or(Ok(None), Err)
        },
    )
}

fn complete_login(
    context: &mut CommitContext<'_, impl RecordSource>,
    ApprovedLogin { mut account, is_new_account, character }: ApprovedLogin,
    login: &Login,
) -> Result<Option<LoginOutcome>, StoreError> {
    let Login { session, at_ms, .. } = *login;
    if is_new_account {
        accounts::add_to_index(context.tables, &account);
        login_policy::use_invite(context.tables, login.invite)?;
    }
    if let Some(secret) = login.remember {
        account.add_login_secret(secret, at_ms);
    }
    account.record.last_login_ms = at_ms;
    account.record.last_login_uptime_ms = Counter::UptimeMs.get(context.tables)?;
    let Some(play) = &login.play else {
        accounts::put(context.tables, &account);
        return Ok(Some(LoginOutcome::InLobby(accounts::view(context.tables, &account)?.into())));
    };
    let id = character.unwrap_or(play.draft.id);
    account.record.characters.retain(|other| other != id.0.as_bytes());
    account.record.characters.insert(0, id.0.into());
    accounts::put(context.tables, &account);
    let start_zone = match character {
        Some(_) => None,
        None => create_character(context, play, account.id, at_ms)?,
    };
    let mut outcome = acquire_character(context, id, play, session, at_ms)?;
    if let Some(LoginOutcome::Granted(grant)) = &mut outcome {
        let saved_state = &mut grant.character.saved_state;
        saved_state.instance = instance_at_login(context, id, saved_state, at_ms)?;
        // Count the character at once, or a rush of sign-ups would all be sent to the same zone.
        if let Some(zone) = start_zone {
            context.characters.population.set_zone(id, Some(zone.in_instance(saved_state.instance)));
        }
    }
    Ok(outcome)
}

/// The instance that a character logs in to: the one that it was in, unless that has closed or has overflowed.
fn instance_at_login(
    context: &mut CommitContext<'_, impl RecordSource>,
    id: CharacterId,
    saved_state: &SavedState,
    at_ms: u64,
) -> Result<Option<InstanceId>, StoreError> {
    let instance = saved_state.instance.filter(|instance| context.instances.get(*instance).is_some());
    let zone = context.rules.and_then(|rules| rules.locate(&saved_state.map, saved_state.position));
    let Some(zone) = zone.map(|zone| zone.in_instance(instance)) else { return Ok(instance) };
    match context.instance_rules().kind_of(zone.space.map) {
        Some(TemplateKind::Overflow { .. }) => Ok(overflow::admit(context, zone, id, None, at_ms)?.instance),
        _ => {
            if let Some(instance) = instance {
                context.instances.expect_player(instance, at_ms);
            }
            Ok(instance)
        }
    }
}

/// Creates a login's draft with its starting items. Returns the zone of its start point, if one was chosen.
fn create_character(
    context: &mut CommitContext<'_, impl RecordSource>,
    CharacterSelection { draft, start_points, starting_items, script_data_version, .. }: &CharacterSelection,
    account: AccountId,
    at_ms: u64,
) -> Result<Option<ZoneId>, StoreError> {
    let population = |zone| context.characters.population.count(zone);
    let start_point = context.rules.and_then(|rules| rules.choose_start_point(start_points, &population));
    let saved_state = start_point.map_or(&draft.saved_state, |start_point| &start_point.saved_state).clone();
    lifecycle::create_character(context.tables, Character { saved_state, ..draft.clone() }, account);
    let inventory = Inventory { script_data_version: *script_data_version, ..Inventory::default() };
    inventory::write(context.tables, draft.id, &Inventory::default(), &inventory)?;
    let cause = format!("character {}", draft.id.0);
    transactions::execute_moves(context, cause, "start", at_ms, starting_items.clone())?;
    Ok(start_point.map(|start_point| start_point.zone))
}

fn acquire_character(
    context: &mut CommitContext<'_, impl RecordSource>,
    id: CharacterId,
    play: &CharacterSelection,
    session: SessionId,
    at_ms: u64,
) -> Result<Option<LoginOutcome>, StoreError> {
    let mut entry = context.characters.entry(context.tables, id)?;
    let is_in_combat = at_ms < entry.state.combat_ends_ms;
    let is_too_soon =
        is_in_combat && at_ms.abs_diff(entry.state.combat_login_ms) < play.combat_login_interval_ms;
    let is_same_session = entry.owner.session == Some(session);
    Ok(match entry.owner.session {
        _ if is_too_soon && !is_same_session => None,
        // If this session already has the character in a zone, the request is most likely a repeat, and must not
        // take the character out of the zone.
        Some(holder)
            if play.force != Some(holder) && (!is_same_session || entry.owner.zone_incarnation.is_some()) =>
        {
            Some(LoginOutcome::Held(holder))
        }
        _ => {
            entry.state.combat_login_ms = if is_in_combat { at_ms } else { 0 };
            let entity = allocate_entity_ids(context.tables, 1)?;
            inventory::begin_login(context.tables, id, context.characters.server_run.number, session)?;
            Some(LoginOutcome::Granted(context.characters.grant_to_session(
                context.tables,
                &mut entry,
                session,
                entity,
                context.envelopes,
            )?))
        }
    })
}
