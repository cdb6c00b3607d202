//! Opens, changes and closes instances, and tells their zones.

use std::sync::Arc;

use serde_json::{Value, json};
use tracing::debug;

use super::OpenInstance;

use crate::model::{
    CharacterId, Envelope, Holder, Instance, InstanceChange, InstanceName, Job, JobId, JobKind, Move, Space,
    ToJobs, ToZone, ZoneId,
};
use crate::store::backend::RecordSource;
use crate::store::context::CommitContext;
use crate::store::counters::Counter;
use crate::store::shared::jobs;
use crate::store::{StoreError, StoreResult, accounts, schema, spawns, transactions};

/// How long players have to come back to their instances after a restart or a failover.
const RECOVERY_MS: u64 = 120_000;
/// The most instances that one round of upkeep closes, which keeps its commit small.
const MAX_CLOSED_PER_UPKEEP: usize = 64;

/// Makes a transaction's change to an instance. A change to one that is not open, or whose map has no instances any
/// more, does nothing.
pub fn apply_change(
    context: &mut CommitContext<'_, impl RecordSource>,
    name: &InstanceName,
    change: &InstanceChange,
    at_ms: u64,
) -> StoreResult {
    let rules = context.instance_rules();
    let Some(template) = rules.templates.get(&name.map) else { return Ok(()) };
    let before = context.instances.named(name).cloned();
    let after = change.apply(name, before.as_ref().map(|open| Instance::clone(&open.instance)));
    let (mut open, is_new) = match (before, after) {
        (None, None) => return Ok(()),
        (Some(before), None) => return close(context, &before, at_ms),
        (Some(before), Some(after)) if *before.instance == after => return Ok(()),
        (Some(before), Some(after)) => (OpenInstance { instance: after.into(), ..before }, false),
        (None, Some(after)) => {
            let opener = if let InstanceChange::Open { opener, .. } = change { *opener } else { None };
            let account = opener.map(|it| accounts::of_character(context.tables, it)).transpose()?;
            let open = OpenInstance {
                instance: Instance { is_ready: !template.has_open_hook, ..after }.into(),
                map: name.map,
                account: account.map(|account| account.id),
                opened_ms: at_ms,
                is_persistent: template.empty_ms.is_none(),
                spawn_changes: 0,
            };
            (open, true)
        }
    };
    let changes_spawns = matches!(change, InstanceChange::SetSpawnGroup { .. });
    open.spawn_changes += u64::from(changes_spawns);
    Arc::make_mut(&mut open.instance).version = Counter::LastVersion.add(context.tables, 1)?;
    context.tables.put(schema::INSTANCES, &open.instance.id, &open.to_record(rules));
    context.instances.insert(open.clone());
    if is_new {
        context.instances.expect_player(open.instance.id, at_ms);
        debug!(map = &*template.map_id, key = &*name.key, id = open.instance.id.0, "instance opened");
        let job = template.has_open_hook.then(|| Job::new(at_ms, Some(json!([name.key]).to_string().into())));
        context.envelopes.push(Envelope::Jobs(ToJobs::Scheduled { due_ms: at_ms }));
        return jobs::write(
            context.tables,
            &job_id(context, JobKind::InstanceOpen, &open),
            job,
            context.envelopes,
        );
    }
    for zone in zones_of(context, open.space()) {
        context.envelopes.push(if changes_spawns {
            context.spawns.spawn_list(context.tables, context.instances, zone, None)?
        } else {
            Envelope::Zone(zone, ToZone::Instance(Some(open.instance.clone())))
        });
    }
    Ok(())
}

/// Sends a zone the state of its instance, unless `known_version` is the current version.
pub fn send_if_stale(context: &mut CommitContext<'_, impl RecordSource>, zone: ZoneId, known_version: u64) {
    let instance = context.instances.of_space(zone.space).map(|open| open.instance.clone());
    if instance.as_ref().map_or(0, |instance| instance.version) != known_version {
        context.envelopes.push(Envelope::Zone(zone, ToZone::Instance(instance)));
    }
}

/// Closes the instances whose key is that of a character which is being deleted.
pub fn close_own_instances(
    context: &mut CommitContext<'_, impl RecordSource>,
    character: CharacterId,
    at_ms: u64,
) -> StoreResult {
    let key: Arc<str> = InstanceName::player_key(character).into();
    for &map in context.instance_rules().templates.keys() {
        apply_change(context, &InstanceName { map, key: key.clone() }, &InstanceChange::Close, at_ms)?;
    }
    Ok(())
}

/// Closes the instances that have been empty for long enough. Returns when the next is due.
pub fn close_empty(
    context: &mut CommitContext<'_, impl RecordSource>,
    at_ms: u64,
) -> Result<u64, StoreError> {
    update_timeouts(context, at_ms);
    for _ in 0..MAX_CLOSED_PER_UPKEEP {
        let Some((_, id)) = context.instances.timeouts.next().filter(|(due_ms, _)| *due_ms <= at_ms) else {
            break;
        };
        context.instances.timeouts.forget(id);
        if let Some(open) = context.instances.get(id).cloned() {
            close(context, &open, at_ms)?;
        }
    }
    Ok(context.instances.timeouts.next().map_or(u64::MAX, |(due_ms, _)| due_ms))
}

/// Starts the timeout of each instance that has become empty, and ends that of each that has been entered.
fn update_timeouts(context: &mut CommitContext<'_, impl RecordSource>, at_ms: u64) {
    let rules = context.instance_rules();
    let CommitContext { instances, characters, .. } = context;
    if !std::mem::replace(&mut instances.has_held_for_recovery, true) {
        for id in instances.by_id.keys() {
            instances.timeouts.hold(*id, at_ms + RECOVERY_MS + rules.save_interval_ms);
        }
    }
    for id in characters.population.take_changed_instances() {
        for floor in instances.floors(id, rules).into_iter().filter_map(|space| space.instance) {
            instances.timeouts.stop(floor);
            instances.timeouts.mark_changed(floor);
        }
    }
    for id in instances.timeouts.take_changed() {
        let floors = instances.floors(id, rules);
        let is_empty = floors.into_iter().all(|space| characters.population.count_in(space) == 0);
        match instances.get(id).and_then(|open| open.empty_ms(rules)) {
            None => instances.timeouts.forget(id),
            Some(empty_ms) if is_empty => instances.timeouts.start(id, empty_ms, at_ms),
            Some(_) => instances.timeouts.stop(id),
        }
    }
}

/// Deletes an instance with all that is stored under it. Its piles are destroyed through the ledger.
fn close(context: &mut CommitContext<'_, impl RecordSource>, open: &OpenInstance, at_ms: u64) -> StoreResult {
    let Instance { id, key, data, .. } = &*open.instance;
    let space = open.space();
    let template = &context.instance_rules().templates[&open.map];
    debug!(map = &*template.map_id, key = &**key, id = id.0, "instance closed");

    let destroy = context.pile_index.in_space(space).map(|(zone, entity, pile)| {
        Move::new(pile.stack.item.clone(), pile.stack.count, Holder::Pile(zone, entity), Holder::Nowhere)
    });
    let moves = destroy.collect();
    transactions::execute_moves(
        context,
        format!("closing of {}#{}", template.map_id, id.0),
        "expire",
        at_ms,
        moves,
    )?;
    context.pile_index.forget_space(space);
    context.objects.remove_instance(context.tables, space);
    spawns::remove_lives(context.tables, *id)?;
    context.tables.remove(schema::INSTANCES, id);
    // The other floors may have been open only for this one's players.
    for floor in
        context.instances.floors(*id, context.instance_rules()).into_iter().filter_map(|space| space.instance)
    {
        context.instances.timeouts.mark_changed(floor);
    }
    context.instances.remove(open);
    let notices =
        zones_of(context, space).into_iter().map(|zone| Envelope::Zone(zone, ToZone::Instance(None)));
    context.envelopes.extend(notices);

    // An opening that has yet to run must not reach a later instance of the same name.
    jobs::write(context.tables, &job_id(context, JobKind::InstanceOpen, open), None, context.envelopes)?;
    let data =
        data.iter().map(|(key, json)| (key.clone(), serde_json::from_str(json).unwrap_or(Value::Null)));
    let arguments = json!([key, Value::from_iter(data)]);
    let job = template.has_close_hook.then(|| Job::new(at_ms, Some(arguments.to_string().into())));
    jobs::write(context.tables, &job_id(context, JobKind::InstanceClose, open), job, context.envelopes)
}

fn job_id(context: &CommitContext<'_, impl RecordSource>, kind: JobKind, open: &OpenInstance) -> JobId {
    let map_id = context.instance_rules().templates[&open.map].map_id.clone();
    JobId::new(kind, map_id, open.instance.id.0.to_string())
}

fn zones_of(context: &CommitContext<'_, impl RecordSource>, space: Space) -> Vec<ZoneId> {
    context.rules.map(|rules| rules.zones_of(space)).unwrap_or_default()
}
