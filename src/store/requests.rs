//! Passes each request to the part of the store that handles it.

use super::backend::RecordSource;
use super::context::CommitContext;
use super::counters::Counter;
use super::instances::lifecycle;
use super::{StoreResult, account_updates, logins, shared, spawns, transactions};
use crate::model::ToStore;

pub fn handle(context: &mut CommitContext<'_, impl RecordSource>, request: ToStore) -> StoreResult {
    let CommitContext { tables, characters, spawns, pile_index, objects, instances, envelopes, .. } = context;
    match request {
        ToStore::Login(login) => logins::log_in(context, *login),
        ToStore::SessionHandoff(handoff) => characters.hand_off(tables, handoff, envelopes),
        ToStore::AccountUpdate(update) => account_updates::apply(context, *update),
        ToStore::Resume { character, session, entity } => {
            characters.resume(tables, character, session, entity, envelopes)
        }
        ToStore::Claim(zone_incarnation, saved) => {
            characters.claim(tables, zone_incarnation, *saved, envelopes)
        }
        ToStore::Save { zone, entries, versions } => {
            if versions.spawn_list.is_some_and(|version| version != spawns.list_version(instances, zone)) {
                envelopes.push(spawns.spawn_list(tables, instances, zone, None)?);
            }
            pile_index.send_if_stale(zone, versions.ground, envelopes);
            objects.send_if_stale(spawns, zone, versions.objects, envelopes);
            characters.save(tables, zone, entries, envelopes)?;
            lifecycle::send_if_stale(context, zone, versions.instance);
            Ok(())
        }
        ToStore::Release { character, epoch, zone, saved_state } => {
            characters.release(tables, character, epoch, zone, *saved_state, envelopes)
        }
        ToStore::Abandon { character, session } => characters.abandon(tables, character, session, envelopes),
        ToStore::StartZone { zone, created_ms } => {
            let incarnation = Counter::LastZoneIncarnation.add(tables, 1)?;
            envelopes.push(spawns.spawn_list(tables, instances, zone, Some((created_ms, incarnation)))?);
            pile_index.send_if_stale(zone, 0, envelopes);
            objects.send_if_stale(spawns, zone, 0, envelopes);
            Ok(())
        }
        ToStore::Transaction(transaction) => shared::execute_in_turn(context, *transaction),
        ToStore::Read(request) => shared::read(context, *request),
        ToStore::EndTurn(requester) => shared::end_turn(context, requester),
        ToStore::Replicate { owner, versions } => shared::replicate(context, owner, &versions),
        ToStore::PollJobs { at_ms, stalled_jobs } => shared::run_upkeep(context, at_ms, stalled_jobs),
        ToStore::Transactions(batch) => {
            for transaction in batch {
                transactions::execute(context, transaction)?;
            }
            Ok(())
        }
        ToStore::Summon { zone, at_ms, spawn } => {
            spawns::spawn_for_script(tables, zone, at_ms, spawn, envelopes)
        }
    }
}
