//! The stored answers to calls, which make a repeat of a call harmless.

use super::ids::CallExpiry;
use crate::model::{CallAnswer, CallId, Json};
use crate::store::backend::RecordSource;
use crate::store::encoding::DecodeRecordId;
use crate::store::tables::{Page, Tables};
use crate::store::{StoreError, records, schema};

const ANSWER_LIFE_MS: u64 = 30 * 86_400_000;
const REMOVALS_PER_STEP: usize = 64;

pub fn answer(tables: &Tables<impl RecordSource>, id: &CallId) -> Result<Option<CallAnswer>, StoreError> {
    let Some(record) = tables.get(schema::CALL_ANSWERS, id)? else { return Ok(None) };
    let damaged = |_| StoreError::Damaged("the answer to a call has no hash".into());
    let value_digest = record.value_sha256.try_into().map_err(damaged)?;
    Ok(Some(CallAnswer { value_digest, result: record.json.map(Json::from) }))
}

pub fn store_answer(tables: &mut Tables<impl RecordSource>, id: CallId, answer: CallAnswer, at_ms: u64) {
    let json = answer.result.as_deref().map(String::from);
    tables.put(
        schema::CALL_ANSWERS,
        &id,
        &records::CallAnswer { value_sha256: answer.value_digest.into(), json },
    );
    tables.put(schema::CALL_EXPIRIES, &CallExpiry { at_ms: at_ms + ANSWER_LIFE_MS, id }, &());
}

/// Removes some of the answers that have expired. Returns whether there may be more.
pub fn remove_expired(tables: &mut Tables<impl RecordSource>, at_ms: u64) -> Result<bool, StoreError> {
    let oldest = tables.page(schema::CALL_EXPIRIES, &(), Page::first(REMOVALS_PER_STEP))?;
    for (id, ()) in &oldest {
        let expiry = CallExpiry::decode(id)?;
        if expiry.at_ms > at_ms {
            return Ok(false);
        }
        tables.remove(schema::CALL_ANSWERS, &expiry.id);
        tables.remove(schema::CALL_EXPIRIES, &expiry);
    }
    Ok(oldest.len() == REMOVALS_PER_STEP)
}
