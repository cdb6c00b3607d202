//! Each character's queue of deliveries. Only the oldest is part of its inventory.

use super::jobs;
use crate::model::{CharacterId, Delivery, Envelope, Job, JobId, JobKind, Json};
use crate::store::backend::RecordSource;
use crate::store::tables::Tables;
use crate::store::{StoreError, StoreResult, records, schema};

pub fn next(
    tables: &Tables<impl RecordSource>,
    character: CharacterId,
) -> Result<Option<Delivery>, StoreError> {
    let Some(queue) = tables.get(schema::DELIVERY_QUEUES, &character)? else { return Ok(None) };
    let number = queue.handled + 1;
    let delivery = tables.get(schema::DELIVERIES, &(character, number))?;
    Ok(delivery.map(|it| Delivery { number, name: it.name.into(), value: it.json.map(Json::from) }))
}

/// Queues a delivery, unless the character has been deleted. Returns whether it is now the oldest.
pub fn push(
    tables: &mut Tables<impl RecordSource>,
    character: CharacterId,
    name: &str,
    value: Option<Json>,
) -> Result<bool, StoreError> {
    if !tables.contains(schema::CHARACTER_IDENTITIES, &character)? {
        return Ok(false);
    }
    let mut queue = tables.get(schema::DELIVERY_QUEUES, &character)?.unwrap_or_default();
    queue.sent += 1;
    let delivery = records::Delivery { name: name.into(), json: value.as_deref().map(String::from) };
    tables.put(schema::DELIVERIES, &(character, queue.sent), &delivery);
    tables.put(schema::DELIVERY_QUEUES, &character, &queue);
    Ok(queue.sent == queue.handled + 1)
}

/// Removes the oldest delivery. If its hook has failed, the delivery becomes a job that is set aside.
pub fn complete(
    tables: &mut Tables<impl RecordSource>,
    character: CharacterId,
    number: u64,
    has_failed: bool,
    at_ms: u64,
    envelopes: &mut Vec<Envelope>,
) -> StoreResult {
    let Some(delivery) = next(tables, character)?.filter(|next| next.number == number) else { return Ok(()) };
    let queue = tables.require(schema::DELIVERY_QUEUES, &character)?;
    tables.put(schema::DELIVERY_QUEUES, &character, &records::DeliveryQueue { handled: number, ..queue });
    tables.remove(schema::DELIVERIES, &(character, number));
    if has_failed {
        let id = JobId::new(JobKind::Delivery, delivery.name, format!("{}/{number}", character.0));
        let error = "its `on.delivery` failed or is gone, or its items did not fit in the bag";
        let job = Job::new(at_ms, delivery.value).after_failure(error, &[], at_ms);
        jobs::write(tables, &id, Some(job), envelopes)?;
    }
    Ok(())
}

pub fn remove_all(tables: &mut Tables<impl RecordSource>, character: CharacterId) -> StoreResult {
    let Some(queue) = tables.get(schema::DELIVERY_QUEUES, &character)? else { return Ok(()) };
    for number in queue.handled + 1..=queue.sent {
        tables.remove(schema::DELIVERIES, &(character, number));
    }
    tables.remove(schema::DELIVERY_QUEUES, &character);
    Ok(())
}
