//! One suite, which holds sled and PostgreSQL to the same behaviour.

mod clean_stop;
#[cfg(unix)]
mod postgres;
#[cfg(unix)]
#[path = "../../../tests/support/services.rs"]
mod services;
mod shared;
mod storage;
mod transactions;

use std::sync::Arc;

use glam::Vec3;
use uuid::Uuid;

use self::shared::*;
use self::storage::TestStorage;
use super::backend::{Direction, KeyScan};
use super::memory::MemoryBackend;
use super::tables::Scan;
use super::*;
use crate::model::*;
use crate::model::{InstanceRules, SharedStateRules, Space, ZoneVersions};

macro_rules! test_on_both_backends {
    ($($test:ident),* $(,)?) => {
        mod on_sled {
            $(#[test]
            fn $test() {
                super::$test(&tempfile::tempdir().unwrap());
            })*
        }

        #[cfg(unix)]
        mod on_postgres {
            $(#[test]
            #[ignore = "needs PostgreSQL: see docs/testing.md"]
            fn $test() {
                super::$test(&super::postgres::PostgresServer::start());
            })*
        }
    };
}

test_on_both_backends!(
    twins_that_sign_up_in_one_commit_get_one_character,
    of_two_claims_on_one_epoch_only_the_first_wins_and_writes,
    a_sync_follows_the_files_and_never_undoes_an_edit,
    the_templates_that_an_older_version_stored_are_deleted,
    format_3_keeps_its_cooldowns_and_effects,
    a_name_still_finds_its_character_when_unicode_comes_to_fold_it_differently,
    the_audit_finds_a_stack_that_was_doubled_or_changed_behind_the_ledgers_back,
    a_session_ends_with_its_node_but_not_with_a_change_of_leader,
    a_scan_gives_exactly_its_keys_in_order_however_many_there_are,
    a_scan_obeys_its_start_limit_and_direction,
    large_values_are_read_back_whole_and_leave_nothing_behind,
    a_snapshot_is_of_one_moment_whatever_is_committed_while_it_is_read,
    an_index_has_every_row_after_writes_and_a_restart_during_its_build,
    a_scan_of_a_table_sees_the_writes_that_await_a_commit,
    a_simulated_day_gives_the_same_answers_and_records_as_in_memory,
);

const ZONE: ZoneId = ZoneId { space: Space::of(MapId(0)), column: 0, row: 0 };
const SECRET: Credential = Credential::Secret([7; 32]);

fn session(serial: u64) -> SessionId {
    SessionId { hub: HubId::default(), serial }
}

fn saved_state(x: f32) -> SavedState {
    SavedState { map: "field".into(), position: Vec3::X * x, ..SavedState::default() }
}

fn login(serial: u64, name: &str, credential: Option<Credential>) -> ToStore {
    let id = CharacterId(Uuid::from_u128(serial.into()));
    let name = Name::parse(name).unwrap();
    let draft = Character {
        id,
        name,
        class: "scout".into(),
        appearance: Values::new(),
        saved_state: saved_state(0.0),
    };
    let play = CharacterSelection {
        script_data_version: 0,
        start_points: Vec::new(),
        draft,
        accepts_last_played: true,
        draft_refusal: None,
        max_characters: 1,
        starting_items: Vec::new(),
        combat_login_interval_ms: 0,
        force: None,
    };
    ToStore::Login(Box::new(Login {
        request_id: RequestId(id.0),
        session: session(serial),
        at_ms: 0,
        name: Some(play.draft.name.clone()),
        credential,
        sign_up: Ok(Some(SECRET)),
        invite: None,
        remember: None,
        client_version: None,
        play: Some(play),
    }))
}

fn login_outcomes(store: &mut impl Store, requests: Vec<ToStore>) -> Vec<LoginOutcome> {
    let outcome = |envelope| {
        if let Envelope::Session(_, ToSession::Login(_, outcome)) = envelope { Some(outcome) } else { None }
    };
    store.execute(requests).unwrap().into_iter().filter_map(outcome).collect()
}

fn expect_grant(store: &mut impl Store, request: ToStore) -> CharacterGrant {
    match login_outcomes(store, vec![request]).remove(0) {
        LoginOutcome::Granted(grant) => *grant,
        other => panic!("{other:?}"),
    }
}

fn twins_that_sign_up_in_one_commit_get_one_character(storage: &impl TestStorage) {
    let mut store = storage.store();
    let outcomes =
        login_outcomes(&mut store, vec![login(1, "Bob", None), login(2, "BOB", None), login(3, "Воb", None)]);
    assert!(matches!(outcomes[0], LoginOutcome::Granted(_)));
    assert_eq!(outcomes[1..], vec![LoginOutcome::Refused(LoginRefusal::NameTaken); 2]);
}

fn of_two_claims_on_one_epoch_only_the_first_wins_and_writes(storage: &impl TestStorage) {
    let mut store = storage.store();
    let CharacterGrant { character: Character { id: character, .. }, epoch, .. } =
        expect_grant(&mut store, login(1, "Ada", None));
    let zone_incarnation = |column| ZoneIncarnation { zone: ZoneId { column, ..ZONE }, incarnation: 1 };
    let saved =
        |x| SaveEntry { character, epoch, saved_state: saved_state(x), party: None, inventory_version: 1 };
    let claim = |column| ToStore::Claim(zone_incarnation(column), saved(column as f32).into());
    let stale_save = ToStore::Save {
        zone: ZONE,
        entries: vec![saved(9.0)],
        versions: ZoneVersions { ground: 0, objects: 0, instance: 0, spawn_list: None },
    };

    let envelopes = store.execute(vec![claim(1), claim(2), stale_save]).unwrap();
    let owner = |envelope: &Envelope| {
        if let Envelope::Zone(_, ToZone::Ownership(told)) = envelope { Some(told.owner) } else { None }
    };
    let winner =
        Owner { epoch: epoch.next(), session: Some(session(1)), zone_incarnation: Some(zone_incarnation(1)) };
    assert_eq!(envelopes.iter().filter_map(owner).collect::<Vec<_>>(), [winner; 3]);
    assert_eq!(
        login_outcomes(&mut store, vec![login(2, "Ada", Some(SECRET))]),
        [LoginOutcome::Held(session(1))]
    );

    // Nobody is online after a restart.
    drop(store);
    let mut store = storage.store();
    assert_eq!(
        expect_grant(&mut store, login(3, "ada", Some(SECRET))).character.saved_state,
        saved_state(1.0)
    );
}

fn spawn(id: &str, npc: &str, count: u32) -> Spawn {
    Spawn { count, ..Spawn::new(id, npc, "field", Vec3::ZERO) }
}

/// A world that is all one zone.
#[derive(Default)]
struct OneZone {
    shared_state: SharedStateRules,
    instances: InstanceRules,
}

impl WorldRules for OneZone {
    fn shared_state(&self) -> &SharedStateRules {
        &self.shared_state
    }

    fn instances(&self) -> &InstanceRules {
        &self.instances
    }

    fn zones_of(&self, _: Space) -> Vec<ZoneId> {
        vec![ZONE]
    }

    fn locate(&self, _: &str, _: Vec3) -> Option<ZoneId> {
        Some(ZONE)
    }

    fn choose_start_point<'a>(
        &self,
        start_points: &'a [StartPoint],
        _: &dyn Fn(ZoneId) -> u32,
    ) -> Option<&'a StartPoint> {
        start_points.first()
    }
}

/// Starts a server on `storage` with these files, and lists the spawns that its zone is given.
fn start_with_spawns<D: TestStorage>(
    storage: &D,
    npcs: &[&str],
    spawns: &[Spawn],
) -> (KeyValueStore<D::Backend>, SyncReport, Vec<Spawn>) {
    let catalog = SpawnCatalog {
        renamed: Default::default(),
        npc_ids: npcs.iter().map(|id| id.to_string()).collect(),
        spawns: spawns.to_vec(),
    };
    let mut store = storage.store();
    let report = store.spawns.sync(&mut store.tables, catalog, &OneZone::default()).unwrap();
    let answers = store.execute(vec![ToStore::StartZone { zone: ZONE, created_ms: 0 }]).unwrap();
    let Some(Envelope::Zone(_, ToZone::SpawnList(spawn_list))) = answers.into_iter().next() else {
        panic!("a zone that starts gets a spawn list");
    };
    (store, report, spawn_list.spawn_entries.into_iter().map(|spawn_entry| spawn_entry.spawn).collect())
}

fn a_sync_follows_the_files_and_never_undoes_an_edit(storage: &impl TestStorage) {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| spawn(id, "rat", 1));
    let (mut store, report, _) =
        start_with_spawns(storage, &["rat", "bat"], &[a.clone(), b.clone(), c.clone(), d]);
    assert_eq!((report.written, report.removed), (4, 0));

    let more_b = spawn("b", "rat", 5);
    let bats = spawn("x", "bat", 2);
    let put = |spawn: &Spawn| AdminCommand::Spawn {
        id: spawn.id.clone(),
        spawn: Some((ZONE, spawn.clone())),
        overrides_files: true,
    };
    for edit in
        [AdminCommand::Spawn { id: "a".into(), spawn: None, overrides_files: true }, put(&more_b), put(&bats)]
    {
        store.admin_command(edit, "", 0).unwrap();
    }

    drop(store);
    let more_c = spawn("c", "rat", 3);
    let (store, report, spawns) =
        start_with_spawns(storage, &["rat"], &[a.clone(), b.clone(), more_c.clone()]);
    drop(store);
    assert_eq!(report, SyncReport { written: 1, removed: 1, orphaned_spawns: vec!["x".into()] });
    assert_eq!(spawns, [more_b.clone(), more_c]);

    assert_eq!(start_with_spawns(storage, &["rat", "bat"], &[a, b, c.clone()]).2, [more_b, c, bats]);
}

fn the_templates_that_an_older_version_stored_are_deleted(storage: &impl TestStorage) {
    let mut store = storage.store();
    store.tables.put(schema::LEGACY_NPC_TEMPLATES, "rat", &encoding::RawBytes(b"\n\x03rat".into()));
    store.tables.commit().unwrap();
    drop(store);

    let rats = [spawn("a", "rat", 1)];
    let (store, _, spawns) = start_with_spawns(storage, &["rat"], &rats);
    assert_eq!(spawns, rats);
    assert!(!collect_pages(store.snapshot().unwrap()).unwrap().contains_key(&b"trat"[..]));
}

fn format_3_keeps_its_cooldowns_and_effects(storage: &impl TestStorage) {
    let character = CharacterId(Uuid::nil());
    let old = records::CharacterState {
        legacy_cooldowns: vec![0, 7000, 0, 9000],
        legacy_effects: [("slow".into(), 8000)].into(),
        ..Default::default()
    };
    let mut store = storage.store();
    store.tables.put(schema::CHARACTER_STATES, &character, &old);
    counters::Counter::FormatVersion.set(&mut store.tables, 3);
    store.tables.commit().unwrap();
    drop(store);

    let new = records::CharacterState {
        cooldowns: [("secondary".into(), 7000), ("consumables".into(), 9000)].into(),
        effects: vec![records::Effect { id: "slow".into(), stacks: 1, until_ms: 8000 }],
        ..Default::default()
    };
    assert_eq!(storage.store().tables.get(schema::CHARACTER_STATES, &character).unwrap(), Some(new));
}

fn a_name_still_finds_its_character_when_unicode_comes_to_fold_it_differently(storage: &impl TestStorage) {
    let mut store = storage.store();
    login_outcomes(&mut store, vec![login(1, "Ada", None)]);
    store.tables.remove(schema::CHARACTERS_BY_NAME_KEY, Name::stored("Ada").key());
    assert_eq!(
        login_outcomes(&mut store, vec![login(2, "Ada", Some(SECRET))]),
        [LoginOutcome::Held(session(1))]
    );
}

fn the_audit_finds_a_stack_that_was_doubled_or_changed_behind_the_ledgers_back(storage: &impl TestStorage) {
    let owner = CharacterId(Uuid::from_u128(1));
    let mut store = storage.store();
    let stack = StackId::derive("test", 0);
    let ToStore::Login(mut request) = login(1, "Ada", None) else { unreachable!() };
    let to = Holder::bag(owner, stack);
    request.play.as_mut().unwrap().starting_items.push(Move {
        new_data: None,
        item: "coin".into(),
        count: 5,
        from: Holder::Nowhere,
        to,
    });
    expect_grant(&mut store, ToStore::Login(request));
    let audit_reader = audit::AuditReader::from_source(store.reader());
    let faults = || audit_reader.audit().unwrap().faults;
    assert_eq!(faults(), [""; 0]);

    let copy = records::Stack { item: "coin".into(), count: 5, worn: None, data: None };
    store.tables.put(schema::PILES, &stack, &records::Pile { stack: Some(copy), ..Default::default() });
    store.tables.commit().unwrap();
    let doubled = format!("the stack {} is in two places", stack.0);
    assert_eq!(faults(), [&doubled, "\"coin\": 5 were created and 0 destroyed, but there are 10"]);
}

fn a_session_ends_with_its_node_but_not_with_a_change_of_leader(storage: &impl TestStorage) {
    let open = |term, cluster_start_id, nodes: &[u32]| {
        KeyValueStore::open(
            storage.open(),
            u64::MAX,
            term,
            Some(&NodeList { cluster_start_id, nodes: nodes.into() }),
        )
        .unwrap()
    };
    let from_node_1 = |serial| {
        let ToStore::Login(mut login) = login(serial, "Ada", Some(SECRET)) else { unreachable!() };
        login.session.hub.node = NodeId(1);
        vec![ToStore::Login(login)]
    };
    expect_grant(&mut open(1, 7, &[0, 1]), login(1, "Ada", None));
    assert_eq!(login_outcomes(&mut open(2, 7, &[0, 1]), from_node_1(2)), [LoginOutcome::Held(session(1))]);
    assert!(matches!(login_outcomes(&mut open(3, 7, &[1]), from_node_1(3))[..], [LoginOutcome::Granted(_)]));
    assert_eq!(login_outcomes(&mut open(4, 7, &[1]), vec![login(4, "Ada", Some(SECRET))]), []);
    assert!(matches!(login_outcomes(&mut open(5, 8, &[1]), from_node_1(5))[..], [LoginOutcome::Granted(_)]));
}

fn a_scan_gives_exactly_its_keys_in_order_however_many_there_are(storage: &impl TestStorage) {
    let key = |number: u16| [&b"i"[..], &number.to_be_bytes()].concat();
    let keys = (55_000..=u16::MAX).map(key).chain([b"h\xff".into(), b"j".into()]);
    let records: Records = keys.map(|key| (key.clone(), key)).collect();
    let mut backend = storage.open();
    backend.commit(records.iter().map(|(key, value)| (key.clone(), Some(value.clone()))).collect()).unwrap();
    let tables = Tables::new(backend);
    for prefix in [&b""[..], b"i", b"i\xff", b"i\xff\xff", b"i\xe0", b"k"] {
        assert!(
            tables.entries(prefix).unwrap() == Tables::new(records.clone()).entries(prefix).unwrap(),
            "{prefix:?}"
        );
    }
}

fn a_scan_obeys_its_start_limit_and_direction(storage: &impl TestStorage) {
    // The numbered keys fill more than one of PostgreSQL's pages. The cache reads those of the ledger as a group.
    let group = b"l\0\0\0\0\0\0\0";
    let numbered = (0..6000_u16).map(|number| [&b"n"[..], &(number * 2).to_be_bytes()].concat());
    let grouped = [1, 3, 5].map(|last| [&group[..], &[last]].concat());
    let mut keys: Vec<_> = numbered.chain(grouped.clone()).chain([b"m\xff".into(), b"o".into()]).collect();
    keys.sort();
    let mut backend = storage.open();
    let mut memory = CachedBackend::new(MemoryBackend::default());
    let writes = || keys.iter().map(|key| (key.clone(), Some(vec![1]))).collect();
    backend.commit(writes()).unwrap();
    memory.commit(writes()).unwrap();

    let starts = [None, Some(&b"a"[..]), Some(b"n\0\x04"), Some(b"n\0\x05"), Some(&grouped[1]), Some(b"z")];
    for prefix in [&b""[..], b"n", group, b"q"] {
        for start in starts {
            for direction in [Direction::Ascending, Direction::Descending] {
                let mut expected: Vec<_> =
                    keys.iter().filter(|key| key.starts_with(prefix)).cloned().collect();
                if direction == Direction::Ascending {
                    expected.retain(|key| start.is_none_or(|start| &key[..] >= start));
                } else {
                    expected.retain(|key| start.is_none_or(|start| &key[..] <= start));
                    expected.reverse();
                }
                for limit in [0, 2, 5500, usize::MAX] {
                    let scan = KeyScan { prefix, start, limit, direction };
                    for source in [&backend as &dyn RecordSource, &memory] {
                        let mut seen = Vec::new();
                        source
                            .scan_keys(scan, &mut |key, _| {
                                seen.push(key.to_vec());
                                Ok(())
                            })
                            .unwrap();
                        assert!(seen == expected[..limit.min(expected.len())], "{scan:?}");
                    }
                }
            }
        }
    }
}

fn a_scan_of_a_table_sees_the_writes_that_await_a_commit(storage: &impl TestStorage) {
    let mut tables = Tables::new(storage.open());
    let sums = |created| records::LedgerTotals { created, destroyed: 0 };
    for item in ["b", "c", "d", "e"] {
        tables.put(schema::COMPACTED_TOTALS, item, &sums(1));
    }
    tables.commit().unwrap();
    tables.remove(schema::COMPACTED_TOTALS, "b");
    for item in ["a", "d", "f"] {
        tables.put(schema::COMPACTED_TOTALS, item, &sums(2));
    }

    let scan = |start, limit, direction| {
        let mut seen = Vec::new();
        let visit = |item: String, sums: records::LedgerTotals| {
            seen.push(format!("{item}{}", sums.created));
            Ok(())
        };
        tables.scan(schema::COMPACTED_TOTALS, Scan { start, limit, direction }, visit).unwrap();
        seen.join(" ")
    };
    assert_eq!(scan(None, 9, Direction::Ascending), "a2 c1 d2 e1 f2");
    assert_eq!(scan(None, 9, Direction::Descending), "f2 e1 d2 c1 a2");
    assert_eq!(scan(Some("b"), 1, Direction::Ascending), "c1");
    assert_eq!(scan(Some("d"), 2, Direction::Descending), "d2 c1");
}

fn a_simulated_day_gives_the_same_answers_and_records_as_in_memory(storage: &impl TestStorage) {
    let (content, requests) = crate::sim::recorded_requests();
    let world = Arc::new(content.world);
    let stores: [Box<dyn Store>; 2] = [
        Box::new(KeyValueStore::new(storage.open(), 50).unwrap()),
        Box::new(KeyValueStore::new(MemoryBackend::default(), 50).unwrap()),
    ];
    let [(answers, records), expected] = stores.map(|mut store| {
        store.sync_world(content.spawn_catalog.clone(), world.clone()).unwrap();
        let answers: Vec<_> =
            requests.chunks(5).map(|group| format!("{:?}", store.execute(group.into()).unwrap())).collect();
        (answers, collect_pages(store.snapshot().unwrap()).unwrap())
    });
    for (answer, expected) in answers.iter().zip(&expected.0) {
        assert_eq!(answer, expected);
    }
    assert!(records == expected.1);
    let audit = audit::AuditReader::from_source(records).audit().unwrap();
    assert!(audit.faults.is_empty() && audit.compacted_lines > 50, "{audit:?}");
}

#[test]
fn the_database_file_levels_off_while_loot_comes_and_goes() {
    let data = tempfile::tempdir().unwrap();
    let mut store = KeyValueStore::new(Sled::open(data.path()).unwrap(), 1000).unwrap();
    let run_round = |number| {
        let expiries = store.pile_index.pile_ids().into_iter().map(transactions::expiry).collect();
        let kills = (0..25).map(|index| ToStore::Transaction(transactions::kill(index, number).into()));
        store.execute(kills.chain([ToStore::Transactions(expiries)]).collect()).unwrap();
        std::fs::metadata(data.path().join("sled/db")).unwrap().len()
    };
    let sizes: Vec<_> = (0..900).map(run_round).collect();
    let [early, late] = [&sizes[..300], &sizes[600..]].map(|sizes| *sizes.iter().max().unwrap());
    assert!(late <= early * 3 / 2, "{early} bytes, and then {late}");
}
