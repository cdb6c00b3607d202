//! Saves from one version of a world in the next, by a restart and by a reload.

use crate::client::Request;
use crate::content::{Content, World, WorldError, describe_character_changes};
use crate::sim::{ClientId, TestWorld};
use crate::wire::refused::Reason;

const ZONE_SETTINGS: &str = "settings = { zone_size_m = 32, view_radius_m = 12, leash_m = 8 }";
const OLD_WORLD_FILES: [(&str, &str); 7] = [
    (
        "world.toml",
        "maps = [{ id = 'cellar', flat = [16, 16] }, { id = 'yard', grid = 'yard.map', cell_m = 8 }, { id = 'loft', flat = [16, 16] }]
         start = { map = 'yard', area = [[4, 4], [4, 4]] }",
    ),
    ("yard.map", "height 1\nwidth 6\nmap\n......"),
    ("classes.toml", "classes = [{ id = 'cook', items = [{ item = 'hat', worn = true }, { item = 'pie', count = 3 }, { item = 'jam' }] }]"),
    ("items.csv", "id,stack,slot,stats.defence\nhat,,head,1\npie,9,,\njam,9,,"),
    ("npcs.csv", "id,name\nhen,Hen"),
    ("spawns.csv", "id,npc,map,x,z\nhen,hen,yard,28,4"),
    (
        "scripts/a.luau",
        "local on = require('./marchland')
         on.command('go', function(it, map) it:teleport(map, 8, 8) end)
         on.login(function(it) it:set('gold', 3) end)",
    ),
];
/// A wall is built, the cellar goes, a map is added, and the rest is renamed, except the jam, which is gone.
const NEW_WORLD_FILES: [(&str, &str); 7] = [
    (
        "world.toml",
        "maps = [{ id = 'garden', flat = [80, 16] }, { id = 'attic', was = ['loft'], flat = [16, 16] }, { id = 'yard', grid = 'yard.map', cell_m = 8 }]
         start = { map = 'yard', area = [[4, 4], [4, 4]] }",
    ),
    ("yard.map", "height 1\nwidth 6\nmap\n.....@"),
    ("classes.toml", "classes = [{ id = 'baker' }, { id = 'chef', was = ['cook'], run_speed_mps = 9 }]"),
    ("items.csv", "id,was,stack,slot,stats.defence\ntoque,hat,,head,7\ntart,pie,9,,"),
    ("npcs.csv", "id,was,name\ngoose,hen,Goose"),
    ("spawns.csv", "id,npc,map,x,z\nhen,goose,yard,28,4"),
    (
        "scripts/a.luau",
        "local on = require('./marchland')
         on.command('go', function(it, map) it:teleport(map, 70, 8) end)
         on.command('purse', function(it) it:tell(`{it:get('gold')} {it:get('purse')}`) end)
         on.migrate(2, function(it) it:set('purse', it:get('purse') + 1) end)
         on.migrate(1, function(it) it:set('purse', it:get('gold') * 100) it:set('gold', nil) end)",
    ),
];

fn load_world(files: [(&str, &str); 7], zones: &str, running: Option<&World>) -> Result<Content, WorldError> {
    let world = format!("name = 'A'\n{zones}\n{}", files[0].1);
    Content::from_bytes(&[&files[..], &[("world.toml", &world)]].concat(), running)
}

/// Ada stands where the wall will be, Bob is in the cellar and Cy in the loft.
fn old_world_with_players() -> (TestWorld, [ClientId; 3]) {
    let mut sim = TestWorld::new(load_world(OLD_WORLD_FILES, ZONE_SETTINGS, None).unwrap());
    let players @ [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, [42.0, 4.0]));
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("pie").portion(1))).unwrap();
    for (client, line) in [(bob, "/go cellar"), (cy, "/go loft")] {
        sim.send_and_wait(client, Request::say(line)).unwrap();
    }
    sim.ticks(40);
    (sim, players)
}

fn assert_updated(sim: &mut TestWorld, [ada, bob, cy]: [ClientId; 3]) {
    sim.ticks(20);
    let place = |client: ClientId| {
        (&*sim[client].view.world().unwrap().map.as_ref().unwrap().id, sim[client].position_xz().to_array())
    };
    assert_eq!(
        [ada, bob, cy].map(place),
        [("yard", [36.0, 4.0]), ("yard", [4.0, 4.0]), ("attic", [8.0, 8.0])]
    );
    let view = &sim[bob].view;
    let speed = sim[bob].me().build.as_ref().unwrap().run_speed_mps;
    assert_eq!(
        (
            ["toque", "tart", "jam", "pie"].map(|it| view.bag().count(it)),
            view.sheet().stats["defence"],
            speed
        ),
        ([1, 3, 1, 0], 7.0, 9.0)
    );
    assert_eq!((sim[ada].position_of("Goose").is_some(), sim[ada].position_of("Hen")), (true, None));

    let new = sim.join("New", [4.0, 4.0]);
    for (client, purse) in [(bob, "nil 301"), (new, "nil nil")] {
        sim.send_and_wait(client, Request::say("/purse")).unwrap();
        assert_eq!(sim[client].screen_messages(), [purse]);
    }
    sim.send_and_tick(bob, Request::say("/go garden"), 5);
    sim.walk(bob, [50.0, 8.0]);
    assert_eq!(sim.audit_reader().audit().unwrap().faults, [""; 0]);
}

#[test]
fn saves_play_on_after_a_restart_with_other_zones_and_the_check_foresees_each_change() {
    let (old, players) = old_world_with_players();
    let second = || {
        load_world(NEW_WORLD_FILES, "settings = { zone_size_m = 50, view_radius_m = 12, leash_m = 8 }", None)
            .unwrap()
    };
    let world = second().world;
    let mut changes = std::collections::BTreeMap::new();
    old.lookup()
        .for_each_character(|it, inventory| {
            drop(
                changes
                    .insert(it.name.text().to_string(), describe_character_changes(&world, &it, &inventory)),
            )
        })
        .unwrap();
    let for_ada = [
        r#"there is no ground at [42.0, 4.0], so it moves to [36.0, 4.0] on "yard""#,
        r#"its class "cook" is now "chef""#,
        r#"1 × "hat": renamed to "toque""#,
        r#"1 × "jam": the item is gone, so it is kept but does nothing"#,
        r#"2 × "pie": renamed to "tart""#,
        "scripts migrate its data from version 0 to 2",
    ];
    assert_eq!(changes["Ada"], for_ada);
    assert!(changes["Bob"][0].contains("\"cellar\" is gone") && changes["Cy"][0].contains("now \"attic\""));

    let mut sim = old.restarted(second());
    let players = players.map(|client| sim.log_in_again(&old[client].me().name, &old[client].secret()));
    assert_updated(&mut sim, players);
}

#[test]
fn the_same_update_goes_live_with_nobody_disconnected() {
    let (mut sim, players) = old_world_with_players();
    let ids = players.map(|client| sim[client].id());
    sim.reload(load_world(NEW_WORLD_FILES, ZONE_SETTINGS, Some(&sim.world)).unwrap());
    assert_updated(&mut sim, players);
    assert_eq!(
        players.map(|client| (sim[client].id(), sim[client].disconnect_reason())),
        ids.map(|id| (id, None))
    );
}

#[test]
fn a_migration_reaches_what_is_worn_and_takes_nothing_if_its_gifts_do_not_fit() {
    let (mut sim, [_, bob, _]) = old_world_with_players();
    for (count, hats, jams) in [(9999, 1, 1), (2, 0, 3)] {
        let script = format!(
            "require('./marchland').migrate(1, function(it) it:take('hat') it:give('jam', {count}) end)"
        );
        let mut files = OLD_WORLD_FILES;
        files[6].1 = &script;
        sim.reload(load_world(files, ZONE_SETTINGS, Some(&sim.world)).unwrap());
        sim.ticks(10);
        assert_eq!((sim[bob].count("hat"), sim[bob].count("jam")), (hats, jams));
    }
}

#[test]
fn a_change_to_the_grid_needs_a_restart() {
    let running = load_world(OLD_WORLD_FILES, ZONE_SETTINGS, None).unwrap().world;
    let error = load_world(NEW_WORLD_FILES, &ZONE_SETTINGS.replace("32", "64"), Some(&running)).unwrap_err();
    assert!(error.to_string().ends_with("world.toml: the change to `[settings]` needs a restart"), "{error}");
}

#[test]
fn a_migration_that_fails_keeps_the_data_from_other_hooks_until_it_is_fixed() {
    let (mut sim, [ada, ..]) = old_world_with_players();
    let mut broken = NEW_WORLD_FILES;
    let script = NEW_WORLD_FILES[6].1.replace("* 100", "* nil");
    broken[6].1 = &script;
    sim.reload(load_world(broken, ZONE_SETTINGS, Some(&sim.world)).unwrap());
    sim.ticks(20);
    assert_eq!(sim.send_and_wait(ada, Request::say("/purse")), Err(Reason::ScriptFailed));
    sim.reload(load_world(NEW_WORLD_FILES, ZONE_SETTINGS, Some(&sim.world)).unwrap());
    sim.ticks(10);
    sim.send_and_wait(ada, Request::say("/purse")).unwrap();
    assert_eq!(sim[ada].screen_messages(), ["nil 301"]);
}
