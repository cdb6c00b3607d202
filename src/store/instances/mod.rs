//! Instances: which are open, and opening and closing them. All of their records are in memory too.

pub mod lifecycle;
pub mod lookup;
pub mod overflow;
mod timeouts;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::timeouts::EmptyTimeouts;
use super::backend::RecordSource;
use super::counters::Counter;
use super::records::{self, uuid};
use super::tables::Tables;
use super::{StoreError, StoreResult, schema};
use crate::model::{
    AccountId, Instance, InstanceId, InstanceLimit, InstanceName, InstanceRules, MapId, Space,
};

/// How long an instance waits for a player that is on its way, however short its map's `empty_s` is.
const ARRIVAL_MS: u64 = 10_000;

/// The open instances. One whose map has no instances any more is left out: it stays stored, and is back if they return.
#[derive(Default)]
pub struct InstanceIndex {
    by_id: BTreeMap<InstanceId, OpenInstance>,
    by_name: BTreeMap<InstanceName, InstanceId>,
    counts_by_account: BTreeMap<AccountId, u32>,
    timeouts: EmptyTimeouts,
    /// False from when the store starts or the nodes change, until every instance has been given time for its players to
    /// come back.
    has_held_for_recovery: bool,
}

#[derive(Clone)]
pub struct OpenInstance {
    pub instance: Arc<Instance>,
    pub map: MapId,
    pub account: Option<AccountId>,
    pub opened_ms: u64,
    /// Whether the map was persistent when the instance opened. A later edit of the map then deletes no homes.
    pub is_persistent: bool,
    /// How many times its spawn groups have changed.
    pub spawn_changes: u64,
}

impl OpenInstance {
    pub fn name(&self) -> InstanceName {
        InstanceName { map: self.map, key: self.instance.key.clone() }
    }

    pub fn space(&self) -> Space {
        Space { map: self.map, instance: Some(self.instance.id) }
    }

    /// How long the instance stays open with nobody in it; `None` for good.
    fn empty_ms(&self, rules: &InstanceRules) -> Option<u64> {
        rules.templates[&self.map].empty_ms.filter(|_| !self.is_persistent)
    }

    fn from_record(id: InstanceId, map: MapId, record: records::Instance) -> Result<Self, StoreError> {
        let instance = Instance {
            id,
            key: record.key.into(),
            version: record.version,
            is_ready: record.is_ready,
            data: record.data.into_iter().map(|(key, json)| (key, json.into())).collect(),
            spawn_groups: record.spawn_groups.into_iter().collect(),
        };
        Ok(Self {
            instance: instance.into(),
            map,
            account: record.account.map(|bytes| uuid(&bytes).map(AccountId)).transpose()?,
            opened_ms: record.opened_ms,
            is_persistent: record.is_persistent,
            spawn_changes: record.spawn_changes,
        })
    }

    fn to_record(&self, rules: &InstanceRules) -> records::Instance {
        let Instance { id: _, key, version, is_ready, data, spawn_groups } = &*self.instance;
        records::Instance {
            version: *version,
            map: rules.templates[&self.map].map_id.to_string(),
            key: key.to_string(),
            account: self.account.map(|account| account.0.into()),
            opened_ms: self.opened_ms,
            is_persistent: self.is_persistent,
            is_ready: *is_ready,
            data: data.iter().map(|(key, json)| (key.clone(), json.to_string())).collect(),
            spawn_groups: spawn_groups.iter().cloned().collect(),
            spawn_changes: self.spawn_changes,
        }
    }
}

impl InstanceIndex {
    /// Indexes the stored instances anew.
    pub fn load(&mut self, tables: &Tables<impl RecordSource>, rules: &InstanceRules) -> StoreResult {
        self.by_id.clear();
        self.by_name.clear();
        self.counts_by_account.clear();
        tables.for_each(schema::INSTANCES, |id, record| {
            if let Some(&map) = rules.map_numbers.get(&record.map) {
                self.insert(OpenInstance::from_record(id, map, record)?);
            }
            Ok(())
        })
    }

    pub fn begin_recovery(&mut self) {
        self.has_held_for_recovery = false;
    }

    /// Keeps an instance open for a player that is on its way there.
    pub fn expect_player(&mut self, id: InstanceId, at_ms: u64) {
        self.timeouts.hold(id, at_ms + ARRIVAL_MS);
    }

    pub fn get(&self, id: InstanceId) -> Option<&OpenInstance> {
        self.by_id.get(&id)
    }

    /// The instance that a space is, if it is an open one.
    pub fn of_space(&self, space: Space) -> Option<&OpenInstance> {
        self.get(space.instance?)
    }

    pub fn named(&self, name: &InstanceName) -> Option<&OpenInstance> {
        self.by_name.get(name).map(|id| &self.by_id[id])
    }

    pub fn is_closed(&self, space: Space) -> bool {
        space.instance.is_some() && self.of_space(space).is_none()
    }

    pub fn count(&self) -> usize {
        self.by_id.len()
    }

    /// The limit that `count` more instances for an account would exceed, if any.
    pub fn exceeded_limit(
        &self,
        account: Option<AccountId>,
        count: u32,
        rules: &InstanceRules,
    ) -> Option<InstanceLimit> {
        let of_account = account.map(|account| self.counts_by_account.get(&account).copied().unwrap_or(0));
        if self.by_id.len() as u32 + count > rules.max_total {
            Some(InstanceLimit::Total(rules.max_total))
        } else if of_account.is_some_and(|open| open + count > rules.max_per_account) {
            Some(InstanceLimit::PerAccount(rules.max_per_account))
        } else {
            None
        }
    }

    /// The open instances that are floors of one dungeon with this one, which is among them.
    fn floors(&self, id: InstanceId, rules: &InstanceRules) -> Vec<Space> {
        let Some(open) = self.get(id) else { return Vec::new() };
        let names = rules.templates[&open.map].floors.iter().map(|&map| InstanceName { map, ..open.name() });
        names.filter_map(|name| self.named(&name)).map(OpenInstance::space).collect()
    }

    fn of_map(&self, map: MapId) -> impl Iterator<Item = &OpenInstance> {
        let named = self.by_name.range(InstanceName { map, key: "".into() }..);
        named.take_while(move |(name, _)| name.map == map).map(|(_, id)| &self.by_id[id])
    }

    fn insert(&mut self, open: OpenInstance) {
        let id = open.instance.id;
        let account = open.account;
        self.by_name.insert(open.name(), id);
        self.timeouts.mark_changed(id);
        if self.by_id.insert(id, open).is_none()
            && let Some(account) = account
        {
            *self.counts_by_account.entry(account).or_default() += 1;
        }
    }

    fn remove(&mut self, open: &OpenInstance) {
        self.by_id.remove(&open.instance.id);
        self.by_name.remove(&open.name());
        self.timeouts.forget(open.instance.id);
        if let Some(account) = open.account {
            let count = self.counts_by_account.remove(&account).unwrap_or(0);
            self.counts_by_account.extend((count > 1).then(|| (account, count - 1)));
        }
    }
}

/// Reserves an id that no stored instance has. After the highest, ids start again from 1.
pub fn allocate_id(tables: &mut Tables<impl RecordSource>) -> Result<InstanceId, StoreError> {
    loop {
        let number = Counter::LastInstanceId.add(tables, 1)? % u64::from(InstanceId::MAX);
        if let Some(id) = InstanceId::from_number(number as u32)
            && !tables.contains(schema::INSTANCES, &id)?
        {
            return Ok(id);
        }
    }
}
