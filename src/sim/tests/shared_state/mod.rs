//! Shared state, as scripts and players meet it.

mod channels;
mod items;
mod jobs;
mod records;

use serde_json::Value;

use super::gameplay::scene::*;
use crate::client::Request;
use crate::model::{CallError, Envelope, Read, RecordKey, ToStore};
use crate::sim::{ClientId, TestWorld};
use crate::store::StoredJob;
use crate::wire::refused::Reason;

/// A script with `world` in scope, and the table `things`.
fn with_world(script: &str) -> String {
    format!("local world = require('@marchland/world') local things = world.table('things', {{}}) {script}")
}

/// The store does not answer a query while it builds the index, which a test imitates by dropping these.
fn is_query(envelope: &Envelope) -> bool {
    let Envelope::Store(ToStore::Read(request)) = envelope else { return false };
    request.reads.iter().any(|(read, _)| matches!(read, Read::Query(_)))
}

impl TestWorld {
    fn thing(&self, key: &str) -> Value {
        let record =
            self.shared_lookup().record(&RecordKey { table: "things".into(), key: key.into() }).unwrap();
        record.map_or(Value::Null, |json| serde_json::from_str(&json).unwrap())
    }

    /// Makes a call with a key of its own, and returns the result.
    fn ask(&mut self, name: &str, value: Value) -> Result<Value, CallError> {
        let result = self.call(name, &self.now_ms.to_string(), Some(value.to_string().into()))?;
        Ok(result.map_or(Value::Null, |json| serde_json::from_str(&json).unwrap()))
    }

    fn stored_jobs(&self) -> Vec<StoredJob> {
        let mut jobs = Vec::new();
        self.shared_lookup().for_each_job(|job| jobs.push(job)).unwrap();
        jobs
    }

    /// Moves the clock, and lets what has fallen due run.
    fn skip_s(&mut self, seconds: u64) {
        self.pause(seconds * 1000);
        self.ticks(3);
    }
}
