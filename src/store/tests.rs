use std::sync::Arc;

use glam::Vec3;
use uuid::Uuid;

use super::memory::Memory;
use super::*;
use crate::model::*;

const ZONE: ZoneId = ZoneId { map: MapId(0), column: 0, row: 0 };
const SECRET: Credential = Credential::Secret([7; 32]);

fn session(serial: u64) -> SessionId {
    SessionId { hub: HubId(0), serial }
}

fn standing(x: f32) -> Standing {
    Standing { map: "field".into(), position: Vec3::X * x, ..Standing::default() }
}

fn login(serial: u64, name: &str, shown: Option<Credential>) -> ToStore {
    let (id, name) = (CharacterId(Uuid::from_u128(serial.into())), Name::parse(name).unwrap());
    let draft =
        Character { id, name, class: "scout".into(), appearance: Values::new(), standing: standing(0.0) };
    let play = Play {
        data_version: 0,
        havens: Vec::new(),
        draft,
        takes_any: true,
        objection: None,
        most_characters: 1,
        starting_items: Vec::new(),
        force: false,
    };
    ToStore::Login(Box::new(Login {
        ticket: Ticket(id.0),
        session: session(serial),
        at_ms: 0,
        name: Some(play.draft.name.clone()),
        shown,
        sign_up: Ok(Some(SECRET)),
        invite: None,
        remember: None,
        client_version: None,
        play: Some(play),
    }))
}

fn outcomes(store: &mut impl Store, requests: Vec<ToStore>) -> Vec<LoginOutcome> {
    let outcome =
        |mail| if let Mail::Session(_, ToSession::Login(_, outcome)) = mail { Some(outcome) } else { None };
    store.execute(requests).unwrap().into_iter().filter_map(outcome).collect()
}

fn granted(store: &mut impl Store, request: ToStore) -> Grant {
    match outcomes(store, vec![request]).remove(0) {
        LoginOutcome::Granted(grant) => *grant,
        other => panic!("{other:?}"),
    }
}

/// Pitfall 8.
#[test]
fn twins_that_sign_up_in_one_commit_get_one_character() {
    let mut store = KeyValueStore::new(Memory::default(), u64::MAX).unwrap();
    let outcomes =
        outcomes(&mut store, vec![login(1, "Bob", None), login(2, "BOB", None), login(3, "Воb", None)]);
    assert!(matches!(outcomes[0], LoginOutcome::Granted(_)));
    assert_eq!(outcomes[1..], vec![LoginOutcome::Refused(LoginRefusal::NameTaken); 2]);
}

#[test]
fn of_two_claims_on_one_epoch_only_the_first_wins_and_writes() {
    let disk = Memory::default();
    let mut store = KeyValueStore::new(disk.clone(), u64::MAX).unwrap();
    let Grant { character: Character { id: character, .. }, epoch, .. } =
        granted(&mut store, login(1, "Ada", None));
    let tenure = |column| Tenure { zone: ZoneId { column, ..ZONE }, incarnation: 1 };
    let saved = |x| Saved { character, epoch, standing: standing(x), holdings: 1 };
    let claim = |column| ToStore::Claim(tenure(column), saved(column as f32));
    let stale_save = ToStore::Save { zone: ZONE, entries: vec![saved(9.0)], ground: 0 };

    let mail = store.execute(vec![claim(1), claim(2), stale_save]).unwrap();
    let owner =
        |mail: &Mail| if let Mail::Zone(_, ToZone::Ownership(told)) = mail { Some(told.owner) } else { None };
    let winner = Owner { epoch: epoch.next(), session: Some(session(1)), tenure: Some(tenure(1)) };
    assert_eq!(mail.iter().filter_map(owner).collect::<Vec<_>>(), [winner; 3]);
    assert_eq!(outcomes(&mut store, vec![login(2, "Ada", Some(SECRET))]), [LoginOutcome::Held(session(1))]);

    // Nobody is online after a restart.
    let mut store = KeyValueStore::new(disk, u64::MAX).unwrap();
    assert_eq!(granted(&mut store, login(3, "ada", Some(SECRET))).character.standing, standing(1.0));
}

fn spawn(id: &str, npc: &str, count: u32) -> Spawn {
    Spawn { count, ..Spawn::new(id, npc, "field", Vec3::ZERO) }
}

/// Starts a server on `disk` with these files, and lists the spawns that its zone is given.
fn start(disk: &Memory, npcs: &[&str], spawns: &[Spawn]) -> (KeyValueStore<Memory>, Synced, Vec<Spawn>) {
    let template = |id: &&str| {
        let archetype = Arc::new(Archetype { id: (*id).into(), ..Archetype::default() });
        NpcTemplate { archetype, ..NpcTemplate::default() }
    };
    let files = Catalog {
        renamed: Default::default(),
        templates: npcs.iter().map(template).collect(),
        spawns: spawns.to_vec(),
    };
    let mut store = KeyValueStore::new(disk.clone(), u64::MAX).unwrap();
    let (synced, _) = store.sync(files, &|_, _| Some(ZONE)).unwrap();
    let Some(Mail::Zone(_, ToZone::Roster(roster))) =
        store.execute(vec![ToStore::StartZone { zone: ZONE, made_ms: 0 }]).unwrap().pop()
    else {
        panic!("a zone that starts gets a roster");
    };
    (store, synced, roster.postings.into_iter().map(|posting| posting.spawn).collect())
}

#[test]
fn a_sync_follows_the_files_and_never_undoes_an_edit() {
    let disk = Memory::default();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| spawn(id, "rat", 1));
    let (mut store, synced, _) = start(&disk, &["rat", "bat"], &[a.clone(), b.clone(), c.clone(), d]);
    assert_eq!((synced.written, synced.removed), (6, 0));

    let (more_b, bats) = (spawn("b", "rat", 5), spawn("x", "bat", 2));
    let put = |spawn: &Spawn| ToStore::EditSpawn {
        id: spawn.id.clone(),
        spawn: Some((ZONE, spawn.clone())),
        overrides_files: true,
    };
    store
        .execute(vec![
            ToStore::EditSpawn { id: "a".into(), spawn: None, overrides_files: true },
            put(&more_b),
            put(&bats),
        ])
        .unwrap();

    let more_c = spawn("c", "rat", 3);
    let (_, synced, spawns) = start(&disk, &["rat"], &[a.clone(), b.clone(), more_c.clone()]);
    assert_eq!(synced, Synced { written: 1, removed: 2, dormant: vec!["x".into()] });
    assert_eq!(spawns, [more_b.clone(), more_c]);

    assert_eq!(start(&disk, &["rat", "bat"], &[a, b, c.clone()]).2, [more_b, c, bats]);
}

#[test]
fn a_name_still_finds_its_character_when_unicode_comes_to_fold_it_differently() {
    let mut store = KeyValueStore::new(Memory::default(), u64::MAX).unwrap();
    outcomes(&mut store, vec![login(1, "Ada", None)]);
    store.tables.set(tables::Table::Names, Name::stored("Ada").key().as_bytes(), None);
    assert_eq!(outcomes(&mut store, vec![login(2, "Ada", Some(SECRET))]), [LoginOutcome::Held(session(1))]);
}

#[test]
fn the_audit_finds_a_stack_that_was_doubled_or_changed_behind_the_ledgers_back() {
    let (disk, owner) = (Memory::default(), CharacterId(Uuid::from_u128(1)));
    let (mut store, stack) =
        (KeyValueStore::new(disk.clone(), u64::MAX).unwrap(), StackId::derive("test", 0));
    let ToStore::Login(mut request) = login(1, "Ada", None) else { unreachable!() };
    let to = Destination::Held { character: owner, stack, worn: None };
    request.play.as_mut().unwrap().starting_items.push(Move {
        item: "coin".into(),
        count: 5,
        from: Origin::Nowhere,
        to,
    });
    granted(&mut store, ToStore::Login(request));
    let faults = || audit::Books::on(disk.clone()).audit().unwrap().faults;
    assert_eq!(faults(), [""; 0]);

    let copy = records::Stack { item: "coin".into(), count: 5, worn: None };
    store.tables.put(
        tables::Table::Piles,
        stack.0.as_bytes(),
        &records::Pile { stack: Some(copy), ..Default::default() },
    );
    store.tables.commit().unwrap();
    let doubled = format!("the stack {} is in two places", stack.0);
    assert_eq!(faults(), [&doubled, "\"coin\": 5 were created and 0 destroyed, but there are 10"]);
}

/// Pitfall 5.
#[test]
fn the_database_file_levels_off_while_loot_comes_and_goes() {
    let data = tempfile::tempdir().unwrap();
    let mut store = KeyValueStore::new(Sled::open(data.path()).unwrap(), 1000).unwrap();
    let kill = |index, number| {
        let (stack, berth) = (StackId::derive(number, index as usize), Berth { spawn: "rats".into(), index });
        let to = Destination::Ground { zone: ZONE, stack, site: Site::default() };
        let loot = vec![Move { item: "coin".into(), count: 1, from: Origin::Nowhere, to }];
        let next = Life { number, starts_ms: 0 };
        ToStore::Kill(Box::new(Kill {
            credit: None,
            zone: ZONE,
            berth,
            next,
            at_ms: 0,
            experience: Vec::new(),
            loot,
        }))
    };
    let play = |number| {
        let piles = store.grounds.values().flat_map(|ground| ground.piles.keys().copied()).collect();
        let expire = ToStore::Expire { zone: ZONE, piles, at_ms: 0 };
        store.execute((0..25).map(|index| kill(index, number)).chain([expire]).collect()).unwrap();
        std::fs::metadata(data.path().join("sled/db")).unwrap().len()
    };
    let sizes: Vec<_> = (1..=900).map(play).collect();
    let [early, late] = [&sizes[..300], &sizes[600..]].map(|sizes| *sizes.iter().max().unwrap());
    assert!(late <= early * 3 / 2, "{early} bytes, and then {late}");
}
