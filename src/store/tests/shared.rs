//! What shared state needs of each backend: large values, snapshots and indexes.

use std::collections::BTreeMap;

use super::*;
use crate::store::backend::WriteBatch;

fn record_key(number: u32) -> RecordKey {
    RecordKey { table: "rows".into(), key: format!("{number:05}").into() }
}

fn raw_key(number: u32) -> Vec<u8> {
    schema::TABLE_RECORDS.key(&record_key(number))
}

pub fn large_values_are_read_back_whole_and_leave_nothing_behind(storage: &impl TestStorage) {
    let mut backend = storage.open();
    let mut rng = fastrand::Rng::with_seed(1);
    for length in [2048, 2049, 20_000, 4096, 4097, 0, 17_000] {
        let value: Vec<_> = (0..length).map(|_| rng.u8(..)).collect();
        backend
            .commit([(raw_key(1), Some(value.clone())), (raw_key(2), Some(value.clone()))].into())
            .unwrap();
        assert_eq!(backend.get(&raw_key(1)).unwrap().as_ref(), Some(&value));
        let expected = Records::from([(raw_key(1), value.clone()), (raw_key(2), value)]);
        assert_eq!(collect_pages(backend.snapshot().unwrap()).unwrap(), expected);
    }
    backend.commit([(raw_key(1), None), (raw_key(2), None)].into()).unwrap();
    assert_eq!(collect_pages(backend.snapshot().unwrap()).unwrap(), Records::new());
}

pub fn a_snapshot_is_of_one_moment_whatever_is_committed_while_it_is_read(storage: &impl TestStorage) {
    let mut backend = storage.open();
    let mut rng = fastrand::Rng::with_seed(1);
    let before: Records = (0..3000).step_by(2).map(|number| (raw_key(number), vec![1])).collect();
    backend.commit(before.clone().into_iter().map(|(key, value)| (key, Some(value))).collect()).unwrap();
    let mut read = Records::new();
    for page in backend.snapshot().unwrap() {
        read.extend(page.unwrap());
        let mut random_write = || (raw_key(rng.u32(..3200)), rng.bool().then(|| vec![2; rng.usize(..3000)]));
        backend.commit((0..600).map(|_| random_write()).collect::<WriteBatch>()).unwrap();
    }
    assert_eq!(read, before);
}

pub fn an_index_has_every_row_after_writes_and_a_restart_during_its_build(storage: &impl TestStorage) {
    let mut scores = BTreeMap::new();
    let mut write = |store: &mut KeyValueStore<_>, changes: Vec<(u32, Option<i32>)>| {
        scores.extend(changes.clone());
        let set = |(number, score): (u32, Option<i32>)| {
            let value = score.map(|score| format!(r#"{{"score":{score}}}"#).into());
            SharedWrite::Record(record_key(number), RecordChange::Set(value))
        };
        let changes =
            SharedChanges { writes: changes.into_iter().map(set).collect(), ..SharedChanges::default() };
        store.admin_command(AdminCommand::Shared(changes), "", 0).unwrap();
    };
    let fields = vec!["score".to_owned()];
    let definition =
        TableDefinition { indexes: [("best".into(), fields.clone())].into(), is_replicated: false };
    let rules = Arc::new(OneZone {
        shared_state: SharedStateRules { tables: [("rows".into(), definition)].into(), ..Default::default() },
        ..OneZone::default()
    });
    let query = Query { fields, is_descending: true, ..Query::by_key("rows".into(), 2000) };
    let reads = vec![(Read::Query(query), None)];
    let request =
        ReadRequest { id: 1, requester: Requester::Task(TaskId(1)), at_ms: 0, reads, waits_for_turn: false };
    let read = ToStore::Read(request.into());

    let mut store = storage.store();
    write(&mut store, (0..1400).map(|number| (number, Some(number as i32 - 700))).collect());
    store.sync_world(SpawnCatalog::default(), rules.clone()).unwrap();
    assert!(store.execute(vec![read.clone()]).unwrap().is_empty(), "a query was answered from half an index");
    drop(store);
    let mut store = storage.store();
    write(&mut store, vec![(1, None), (2, Some(9000)), (1300, None), (1301, Some(-9000)), (5000, Some(800))]);
    store.sync_world(SpawnCatalog::default(), rules).unwrap();
    store.execute(vec![ToStore::PollJobs { at_ms: 0, stalled_jobs: 0 }; 2]).unwrap();

    let Some(Envelope::Jobs(ToJobs::Read(_, mut response))) = store.execute(vec![read]).unwrap().pop() else {
        panic!("the index was not built");
    };
    let ReadValue::Rows(rows) = response.results.remove(0).1.value else { panic!("these are no rows") };
    let mut expected: Vec<_> =
        scores.into_iter().filter_map(|(number, score)| Some((-score?, record_key(number).key))).collect();
    expected.sort();
    assert!(rows.into_iter().map(|row| row.key).eq(expected.into_iter().map(|(_, key)| key)));
}
