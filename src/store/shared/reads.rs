//! Answers the reads of hooks.

use super::ids::NamePrefix;
use super::{calls, containers};
use crate::model::{
    AccountId, CharacterId, CharacterPresence, Envelope, InstanceLimit, Name, Query, Read, ReadRequest,
    ReadResponse, ReadResult, ReadValue, RecordKey, Requester, Row, SharedKey, ToJobs, ToZone,
};
use crate::store::backend::{Direction, RecordSource};
use crate::store::context::CommitContext;
use crate::store::encoding::{DecodeRecordId, RawBytes};
use crate::store::instances::{self, overflow};
use crate::store::tables::{Page, Tables};
use crate::store::{StoreError, StoreResult, names, schema};

/// Sends the requester each value that it lacks. A query of an index that is still being built gets no answer, so its
/// hook asks again until the index has every row. The same goes for an instance's players, just after a change of leader.
pub fn answer(context: &mut CommitContext<'_, impl RecordSource>, request: &ReadRequest) -> StoreResult {
    let mut results = Vec::new();
    for (read, known_version) in &request.reads {
        let version = if let Read::Key(key) = read { version_of(context, key)? } else { 0 };
        if *known_version == Some(version) {
            continue;
        }
        let value = match read {
            Read::Key(key) => value_of(context, key)?,
            Read::Query(query) if query.fields.is_empty() => {
                ReadValue::Rows(rows_by_key(context.tables, query)?)
            }
            Read::Query(query) => match context.shared.indexes.find_built(&query.table, &query.fields) {
                Some(index) => ReadValue::Rows(rows_by_index(context.tables, index, query)?),
                None => return Ok(()),
            },
            Read::CharacterNamed(name) => {
                presences(context, names::find_character(context.tables, &Name::stored(name))?.as_slice())?
            }
            Read::Characters(ids) => presences(context, ids)?,
            Read::InstancePlayers(name) => {
                if context.characters.population.is_incomplete {
                    return Ok(());
                }
                let spaces = context.instances.named(name).map(|open| open.space()).into_iter();
                let players = spaces.flat_map(|space| context.characters.population.characters_in(space));
                presences(context, &Vec::from_iter(players))?
            }
            Read::OverflowSpace { zone, character, party } => {
                ReadValue::Space(overflow::admit(context, *zone, *character, *party, request.at_ms)?)
            }
        };
        results.push((read.clone(), ReadResult { version, value }));
    }
    let response = ReadResponse { id: request.id, results };
    context.envelopes.push(match request.requester {
        Requester::Player { zone, entity, .. } => Envelope::Zone(zone, ToZone::Read(entity, response)),
        Requester::Task(task) => Envelope::Jobs(ToJobs::Read(task, response)),
    });
    Ok(())
}

/// The version of a value; 0 if there is no value.
pub fn version_of(
    context: &CommitContext<'_, impl RecordSource>,
    key: &SharedKey,
) -> Result<u64, StoreError> {
    let tables = &*context.tables;
    Ok(match key {
        SharedKey::Record(key) => tables.get(schema::TABLE_RECORDS, key)?.map_or(0, |record| record.version),
        SharedKey::Container(key) => {
            tables.get(schema::CONTAINERS, key)?.map_or(0, |container| container.version)
        }
        SharedKey::Job(id) => tables.get(schema::JOBS, id)?.map_or(0, |job| job.version),
        SharedKey::Call(id) => tables.contains(schema::CALL_ANSWERS, id)?.into(),
        SharedKey::Character(id) => tables.contains(schema::CHARACTER_IDENTITIES, id)?.into(),
        SharedKey::Instance(name) => context.instances.named(name).map_or(0, |open| open.instance.version),
        SharedKey::InstanceCapacity { opener, count } => {
            exceeded_limit(context, *opener, *count)?.is_none().into()
        }
    })
}

pub fn rows_by_key(tables: &Tables<impl RecordSource>, query: &Query) -> Result<Vec<Row>, StoreError> {
    let Some(page) = page_of(query) else { return Ok(Vec::new()) };
    let records =
        tables.page(schema::TABLE_RECORDS, &(NamePrefix(&query.table), query.prefix.clone()), page)?;
    let mut rows = Vec::new();
    for (id, record) in records {
        rows.push(Row { key: RecordKey::decode(&id)?.key, value: record.json.into() });
    }
    Ok(rows)
}

fn rows_by_index(
    tables: &Tables<impl RecordSource>,
    index: u64,
    query: &Query,
) -> Result<Vec<Row>, StoreError> {
    let Some(page) = page_of(query) else { return Ok(Vec::new()) };
    let mut rows = Vec::new();
    for (_, RawBytes(key)) in tables.page(schema::INDEX_ENTRIES, &(index, query.prefix.clone()), page)? {
        let key = RecordKey { table: query.table.clone(), key: str::decode(&key)?.into() };
        let value = tables.require(schema::TABLE_RECORDS, &key)?.json.into();
        rows.push(Row { key: key.key, value });
    }
    Ok(rows)
}

/// The page that a query asks for among the positions with its prefix; `None` if it begins beyond them all.
fn page_of(query: &Query) -> Option<Page<'_>> {
    let direction = if query.is_descending { Direction::Descending } else { Direction::Ascending };
    let after = query.after.as_ref().and_then(|after| after.strip_prefix(&query.prefix[..]));
    let is_outside = query.after.is_some() && after.is_none();
    (!is_outside || query.includes(&query.prefix)).then_some(Page { after, limit: query.limit, direction })
}

fn value_of(
    context: &mut CommitContext<'_, impl RecordSource>,
    key: &SharedKey,
) -> Result<ReadValue, StoreError> {
    let tables = &*context.tables;
    let value = match key {
        SharedKey::Record(key) => {
            tables.get(schema::TABLE_RECORDS, key)?.map(|it| ReadValue::Record(it.json.into()))
        }
        SharedKey::Container(key) => Some(ReadValue::Stacks(containers::stacks(tables, key)?)),
        SharedKey::Job(id) => tables.get(schema::JOBS, id)?.map(|job| ReadValue::Job(job.into())),
        SharedKey::Call(id) => calls::answer(tables, id)?.map(ReadValue::CallAnswer),
        SharedKey::Character(_) => None,
        SharedKey::Instance(name) => Some(match context.instances.named(name) {
            Some(open) => ReadValue::Instance(open.instance.clone()),
            None => ReadValue::UnusedInstanceId(instances::allocate_id(context.tables)?),
        }),
        SharedKey::InstanceCapacity { opener, count } => {
            exceeded_limit(context, *opener, *count)?.map(ReadValue::InstanceLimit)
        }
    };
    Ok(value.unwrap_or(ReadValue::Nothing))
}

fn presences(
    context: &CommitContext<'_, impl RecordSource>,
    ids: &[CharacterId],
) -> Result<ReadValue, StoreError> {
    let mut found = Vec::new();
    for &id in ids {
        if let Some(identity) = context.tables.get(schema::CHARACTER_IDENTITIES, &id)? {
            let is_online = context.characters.entry(context.tables, id)?.owner.session.is_some();
            found.push(CharacterPresence { id, name: identity.name, is_online });
        }
    }
    Ok(ReadValue::Characters(found))
}

fn exceeded_limit(
    context: &CommitContext<'_, impl RecordSource>,
    opener: Option<CharacterId>,
    count: u32,
) -> Result<Option<InstanceLimit>, StoreError> {
    let identity =
        opener.map(|id| context.tables.get(schema::CHARACTER_IDENTITIES, &id)).transpose()?.flatten();
    let account = identity.map(|identity| AccountId::decode(&identity.account)).transpose()?;
    Ok(context.instances.exceeded_limit(account, count, context.instance_rules()))
}
