mod identity;
mod limits;
mod reload_reuse;
mod scripts;
mod sheets;
mod tiled;
mod tiled_layers;
mod tiled_objects;

use std::path::Path;

use glam::Vec3;

use super::*;
use crate::model::{CharacterId, LoginRefusal, MapId, Name, Place, SavedState};

const BASE_WORLD_TOML: &str = r#"name = "Test"
start = { map = "field", area = [[0, 0], [1, 1]] }
[[maps]]
id = "field"
grid = "field.map"
"#;
const FIELD_MAP: &str = "height 1\nwidth 4\nmap\n..@.\n";
const CLASSES_TOML: &str = r#"races = [{ id = "elf", appearance = { hair = [1, 2] } }]
classes = [{ id = "scout", race = "elf", appearance = { model = 7 } }]"#;

/// The base world, with `extra` added to `world.toml` and `files` added or replaced.
fn load_base_world(extra: &str, files: &[(&str, &str)]) -> Result<Content, WorldError> {
    let world = format!("{BASE_WORLD_TOML}{extra}");
    Content::from_files(
        &[&[("world.toml", &*world), ("field.map", FIELD_MAP), ("classes.toml", CLASSES_TOML)], files]
            .concat(),
    )
}

fn format_problems(problems: &[Problem]) -> Vec<String> {
    let without_path_and_quote = |problem: &Problem| Problem {
        file: problem.file.file_name().unwrap().into(),
        text: None,
        ..problem.clone()
    };
    problems.iter().map(|problem| without_path_and_quote(problem).to_string()).collect()
}

fn load_errors(extra: &str, files: &[(&str, &str)]) -> Vec<String> {
    format_problems(load_base_world(extra, files).unwrap_err().problems())
}

#[test]
fn the_shipped_worlds_load_without_a_warning() {
    let shipped =
        |name| Content::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("zones").join(name)).unwrap();
    for (content, zones) in
        [(Content::demo(), 12), (shipped("plain"), 36), (shipped("crowd"), 4), (shipped("starter"), 1)]
    {
        assert_eq!((content.world.zones.all().len(), content.warnings()), (zones, &[][..]));
    }
}

#[test]
fn all_problems_are_reported_with_their_lines() {
    let npcs = "[[npcs]]\nid = 'rat'\npatrol_m = 99\n[[npcs]]\nid = 'rat'\n";
    let spawns = "[[spawns]]\nid = 'a'\nnpc = 'cat'\nmap = 'field'\nat = [nan, 0]\n";
    assert_eq!(
        load_errors("", &[("npcs.toml", npcs), ("spawns.toml", spawns)]),
        [
            "npcs.toml:3: `patrol_m` is 99; it must be from 0 to 30",
            "npcs.toml:5: another NPC already has the id \"rat\"",
            "spawns.toml:2: the position [NaN, 0, 0] must be within 65536 m of 0",
            "spawns.toml:3: no NPC has the id \"cat\"; did you mean `rat`?",
        ]
    );
}

#[test]
fn each_fault_of_the_world_file_is_named() {
    let warp = |to| format!("[[warps]]\nmap = 'field'\narea = [[3, 0], [4, 1]]\nto_map = 'field'\nto = {to}");
    let thread = "[[zones]]\nmap = 'field'\nfrom = [0, 0]\nthread = 'own'\n";
    let cases = [
        ("[settings]\ntick = 1", "world.toml:7: unknown key `tick`; did you mean `tick_ms`?"),
        ("[settings]\ntick_ms = 0", "world.toml:7: `tick_ms` is 0; it must be from 10 to 250"),
        (
            "[settings]\nview_radius_m = 100",
            "world.toml:6: 1.1 × `view_radius_m` + `handover_margin_m` + `leash_m` is 144.0",
        ),
        ("flat = [1, 1]", "world.toml:3: a map has one of `flat`, `grid`"),
        ("[[maps]]\nid = 'b'\ngrid = '../b.map'", "b.map: cannot be read: a world's files must lie inside"),
        ("[[maps]]\nid = 'b'\nflat = [65000, 65000]", "world.toml:1: the maps need 258065 zones"),
        (&warp("[2.5, 0.5]"), "world.toml:6: this warp leads to [2.5, 0.5], where there is no ground"),
        (&warp("[3.5, 0.5]"), "world.toml:6: this warp leads to [3.5, 0.5], inside a warp"),
        (&thread.repeat(2), "world.toml:10: zone field:0,0 already has a `thread`"),
        ("[[zones]]\nmap = 'field'", "world.toml:6: these zones are given no `thread`, `node` or `soft_cap`"),
        (&thread.replace("[0, 0]", "0"), "world.toml:8: `from`: found integer `0`; it must be a list of two"),
        ("[[zones]]\nmap = 'field'\nsoft_cap = 0", "world.toml:8: `soft_cap` is 0"),
        ("[[zones]]\nmap = 'field'\nnode = 'a b'", "world.toml:6: the node's name \"a b\" must be"),
        (&thread.replace("[0, 0]", "[5, 5]"), "world.toml:6: no zone lies from [5, 5] to [5, 5]"),
        ("\"\\u001b[2J\" = 1", "world.toml:6: unknown key `\\u{1b}[2J`"),
    ];
    for (extra, start) in cases {
        let problems = load_errors(extra, &[]);
        assert!(problems.len() == 1 && problems[0].starts_with(start), "{extra}: {problems:?}");
    }
}

#[test]
fn a_faulty_key_is_not_also_reported_as_lacking_but_another_entrys_lack_is() {
    let world =
        "[[zones]]\nmap = 'field'\n[[zones]]\nmap = 'field'\nsoft_cap = 'many'\n[[maps]]\nid = 'b'\nflat = 9";
    let items = "items = [
        { id = 'axe', slot = 1, stats = { attack = 1 } },
        { id = 'bow', slot = 'right_hand', primary = { kind = 'shot', range_m = 'far' } },
        { id = 'cap', stats = { attack = 1 } },
    ]";
    let npcs = "npcs = [{ id = 'rat', temper = 'passive', weapon = 'axe', resources = { hp = 'some' } }]";
    assert_eq!(
        load_errors(world, &[("items.toml", items), ("npcs.toml", npcs)]),
        [
            "items.toml:2: `slot`: found integer `1`; it must be text in quotes",
            "items.toml:3: `range_m`: found string \"far\"; it must be a number",
            "items.toml:4: stats and actions count only while an item is worn, so it needs a `slot`",
            "npcs.toml:1: `hp`: found string \"some\"; it must be a whole number, 0 or more",
            "world.toml:6: these zones are given no `thread`, `node` or `soft_cap`",
            "world.toml:10: `soft_cap`: found string \"many\"; it must be a whole number, 0 or more",
            "world.toml:13: `flat`: found integer `9`; it must be a list of two numbers",
        ]
    );
}

#[test]
fn a_spawn_with_no_ground_is_a_warning_and_gets_a_zone() {
    let spawns = "spawns = [{ id = 'far', npc = 'rat', map = 'field', at = [-500, 0], y = 3 }]";
    let content =
        load_base_world("", &[("npcs.toml", "npcs = [{ id = 'rat' }]"), ("spawns.toml", spawns)]).unwrap();
    assert_eq!(
        format_problems(content.warnings()),
        ["spawns.toml:1: spawn \"far\" of \"rat\" has no ground at [-500, 3, 0], so it stays still there"]
    );
    let names: Vec<_> =
        content.world.zones.all().iter().map(|zone| content.world.zones.name(*zone)).collect();
    assert_eq!(names, ["field:-4,0", "field:0,0"]);
}

#[test]
fn a_new_character_gets_only_what_its_class_and_race_allow() {
    let world = load_base_world("", &[]).unwrap().world;
    let create = |class: &str, hair| {
        let options =
            CharacterOptions { class: Some(class.into()), appearance: [("hair".into(), hair)].into() };
        let name = Name::parse("Ada").unwrap();
        world.new_character(CharacterId(uuid::Uuid::nil()), name, options, &mut fastrand::Rng::with_seed(1))
    };
    let info = super::entity_info::player(&world, &create("scout", 2).unwrap(), &Default::default(), &[]);
    assert_eq!(info.appearance, [("hair".into(), 2), ("model".into(), 7)].into());
    assert!(matches!(create("scout", 3), Err(LoginRefusal::InvalidChoice(why)) if why.contains("[1, 2]")));
    assert!(matches!(create("king", 1), Err(LoginRefusal::InvalidChoice(why)) if why.contains("scout")));
}

#[test]
fn a_saved_character_always_comes_back_on_ground() {
    let world = load_base_world("", &[]).unwrap().world;
    let restored_place = |map: &str, x| {
        world.restored_place(&SavedState {
            map: map.into(),
            position: Vec3::new(x, 0.0, 0.5),
            ..SavedState::default()
        })
    };
    assert_eq!(restored_place("field", 2.9), Place::on(MapId(0), Vec3::new(3.5, 0.0, 0.5)));
    assert!(restored_place("gone", 3.5).position.x <= 1.0);
}

#[test]
fn stray_files_and_warps_that_cannot_be_meant_are_warned_of() {
    let world = r#"name = "Odd"
        start = { map = "m", area = [[0, 0], [5, 5]] }
        maps = [{ id = "m", flat = [100, 100] }]
        warps = [
            { map = "m", area = [[500, 500], [600, 600]], to_map = "m", to = [50, 50] },
            { map = "m", area = [[4, 4], [6, 6]], to_map = "m", to = [50, 50] },
        ]"#;
    let files = [("world.toml", world), ("classes.toml", "classes = [{ id = 'a' }]"), ("spawn.toml", "")];
    let content = Content::from_files(&files).unwrap();
    let warnings: Vec<_> = content.warnings().iter().map(|it| (it.line, &it.message[..22])).collect();
    assert_eq!(
        warnings,
        [
            (None, "this file is not read;"),
            (Some(5), "nobody can reach this "),
            (Some(6), "this warp overlaps the"),
        ]
    );
}

#[test]
fn a_number_out_of_range_is_reported_on_its_own_line() {
    let world = "name = 'A'\nstart = { map = 'm', area = [[0, 0], [5, 5]] }\nmaps = [{ id = 'm', flat = [9, 9] }]\n\
                 [settings]\nleash_m = 3\ntick_ms = 1\n";
    let error = Content::from_files(&[("world.toml", world), ("classes.toml", "classes = [{ id = 'a' }]")])
        .unwrap_err();
    assert_eq!(Vec::from_iter(error.problems().iter().map(|it| it.line)), [Some(6)]);
}

#[test]
fn each_fault_of_the_items_and_their_users_is_named() {
    let item = |rest: &str| format!("[[items]]\nid = 'axe'\n{rest}");
    let worn = |rest: &str| item(&format!("slot = 'head'\n{rest}"));
    let class = |items| format!("[[classes]]\nid = 'a'\nitems = [{items}]");
    let cases = [
        ("items.toml", item("slot = 'tail'"), "items.toml:3: the slot \"tail\" is not one of"),
        ("items.toml", item("stack = 0"), "items.toml:3: `stack` is 0"),
        ("items.toml", item("stats = { attack = 1 }"), "items.toml:2: stats and actions count only while"),
        ("items.toml", worn("stack = 2"), "items.toml:2: an item with a `slot` does not stack"),
        (
            "items.toml",
            worn("primary = { kind = 'shot' }"),
            "items.toml:4: an action of the kind \"shot\" needs `range_m`",
        ),
        (
            "items.toml",
            worn("primary = { kind = 'melee', clip = 2 }"),
            "items.toml:4: an action of the kind \"melee\" has no `clip`",
        ),
        (
            "items.toml",
            worn("primary = { kind = 'melee', effect = 'x' }"),
            "items.toml:4: no effect has the id \"x\"",
        ),
        ("items.toml", worn("primary = { kind = 'block', power = 2 }"), "items.toml:4: `power` is 2"),
        (
            "loot.toml",
            "[[loot]]\nid = 'a'\ndrops = [{ item = 'axe', count = 2 }]".into(),
            "loot.toml:3: `count` is 2",
        ),
        ("npcs.toml", "[[npcs]]\nid = 'a'\nloot = 'x'".into(), "npcs.toml:3: no loot table has the id \"x\""),
        (
            "npcs.toml",
            "[[npcs]]\nid = 'a'\ntemper = 'passive'".into(),
            "npcs.toml:2: an NPC that fights needs some \"hp\"",
        ),
        ("classes.toml", class("{ item = 'x' }"), "classes.toml:3: no item has the id \"x\""),
        ("classes.toml", class("{ item = 'axe', worn = true }"), "classes.toml:3: \"axe\" has no `slot`"),
    ];
    for (file, text, start) in cases {
        let problems = load_errors("", &[("items.toml", &item("")), (file, &text)]);
        assert!(problems.iter().any(|it| it.starts_with(start)), "{text}: {problems:?}");
    }
}

#[test]
fn names_that_mean_nothing_are_warned_of() {
    let items = "[[items]]\nid = 'axe'\nslot = 'head'\nstats = { atack = 1, attack = 1 }\n\
                 primary = { kind = 'melee', cost = { mana = 1 } }";
    assert_eq!(
        format_problems(load_base_world("", &[("items.toml", items)]).unwrap().warnings()),
        [
            "items.toml:2: no class or NPC has a stat named \"atack\"; did you mean `attack`?",
            "items.toml:5: no class or NPC has a resource named \"mana\""
        ]
    );
}

#[test]
fn one_run_reports_faults_of_every_kind_in_every_file_and_quotes_their_lines() {
    let settings = "[settings]\nleash_m = 100\ntik_ms = 5\n[[maps]]\nid = 'lost'\ngrid = 'lost.map'";
    let npcs =
        "[[npcs]]\nid = 'rat'\nlevl = 1\ntemper = 'agressive'\nradius_m = 'big'\n[[npcs]]\nname = 'Nobody'";
    let spawns = "id,npc,map,x,z\nin-wall,rat,field,2.5,0.5\nfine,rat,lost,0,0\nodd,rat,feild,0,0\n";
    let files = [("npcs.toml", npcs), ("spawns.csv", spawns)];
    let expected = [
        "lost.map: cannot be read",
        "npcs.toml:3: unknown key `levl`; did you mean `level`?",
        "npcs.toml:4: unknown temper `agressive`; did you mean `aggressive`?",
        "npcs.toml:5: `radius_m`: found string \"big\"; it must be a number",
        "npcs.toml:6: `id` is missing",
        "spawns.csv:2: spawn \"in-wall\" is inside a wall at [2.5, 0.5]; there is ground at [1.5, 0.5]",
        "spawns.csv:4: no map has the id \"feild\"; did you mean `field`?",
        "world.toml:6: 1.1 × `view_radius_m`",
        "world.toml:8: unknown key `tik_ms`; did you mean `tick_ms`?",
    ];
    let found = load_errors(settings, &files);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.starts_with(b)),
        "{found:#?}"
    );
    assert!(
        load_base_world(settings, &files).unwrap_err().to_string().contains("`level`?\n    | levl = 1\n")
    );
}

#[test]
fn a_file_that_cannot_be_parsed_hides_only_what_refers_to_it() {
    let files = [
        ("items.toml", "[[items]]\nid = axe\n"),
        ("npcs.toml", "npcs = [{ id = 'a', weapon = 'axe', rest_s = -1 }]"),
    ];
    let found = load_errors("", &files);
    assert!(
        matches!(&found[..], [a, b] if a.starts_with("items.toml:2") && b.contains("rest_s")),
        "{found:?}"
    );
}

#[test]
fn files_beyond_their_limits_are_refused() {
    let deep = format!("a = {}", "[".repeat(100_000));
    assert!(load_errors("", &[("npcs.toml", &deep)])[0].contains("recurs"));
    assert!(load_errors("", &[("scripts/a.luau", &" ".repeat((1 << 20) + 1))])[0].contains("limit of 1 MiB"));
    let found = load_errors("", &[("npcs.csv", &format!("id\n{}", "twin\n".repeat(1001)))]);
    assert_eq!((found.len(), found[200].ends_with("and 800 more")), (201, true));
}

#[test]
fn the_reference_has_every_key() {
    use super::csv_reader::field_names;
    use super::schema::*;
    let tables = [
        field_names::<WorldFile>(),
        field_names::<Settings>(),
        field_names::<Limits>(),
        field_names::<access::AccountRules>(),
        field_names::<ZelandsSettings>(),
        field_names::<crate::rules::CombatRules>(),
        field_names::<crate::rules::CombatNames>(),
        field_names::<crate::rules::ItemRules>(),
        field_names::<Start>(),
        field_names::<Map>(),
        field_names::<GeodataFile>(),
        field_names::<Warp>(),
        field_names::<Area>(),
        field_names::<ZoneRange>(),
        field_names::<Race>(),
        field_names::<ClassOrNpc>(),
        field_names::<StartingItem>(),
        field_names::<Spawn>(),
        field_names::<Item>(),
        field_names::<ItemAction>(),
        field_names::<ItemUse>(),
        field_names::<Effect>(),
        field_names::<LootTable>(),
        field_names::<LootDrop>(),
        super::tiled::ObjectRole::Spawn.known_properties(),
        super::tiled::ObjectRole::Warp.known_properties(),
    ];
    let page = include_str!("../../../docs/reference.md");
    let is_missing =
        |key: &&&str| ![format!("`{key}`"), format!("[{key}]")].iter().any(|it| page.contains(it));
    assert!(tables.iter().all(|keys| !keys.is_empty()));
    assert_eq!(Vec::from_iter(tables.iter().copied().flatten().filter(is_missing)), [&""; 0]);
}

#[test]
fn no_mutation_of_the_starting_world_panics() {
    let starter = Path::new(env!("CARGO_MANIFEST_DIR")).join("zones/starter");
    let names = [
        "world.toml",
        "npcs.csv",
        "maps/village.tmx",
        "scripts/village.luau",
        "classes.toml",
        "items.toml",
        "loot.toml",
    ];
    let mut files = Vec::from(names.map(|name| (name, std::fs::read(starter.join(name)).unwrap())));
    files[0].1.extend(b"[[maps]]\nid = 'twin'\ntiled = 'twin.tmj'");
    files.push(("twin.tmj", tiled::JSON_MAP.into()));
    let loads_after_mutation = |seed: &u64| {
        let mut rng = fastrand::Rng::with_seed(*seed);
        let mut files = files.clone();
        let bytes = &mut files[rng.usize(..8)].1;
        for _ in 0..rng.u8(1..4) {
            crate::fuzz::mutate(bytes, &mut rng);
        }
        Content::from_bytes(&files, None).is_ok()
    };
    assert!((1..1500).contains(&(0..1500).filter(loads_after_mutation).count()));
}

#[test]
fn a_bad_cell_hides_nothing_and_a_former_id_or_a_near_stat_is_pointed_out() {
    let files = [
        ("items.csv", "id,was,slot\naxe,hatchet,head"),
        ("npcs.csv", "id,level,weapon\nrat,2o,hatchet\nrat,,"),
    ];
    let found = load_errors("", &files);
    assert!(found.len() == 3 && found[1].ends_with("it has been renamed to `axe`"), "{found:?}");
    let warnings = format_problems(
        load_base_world("", &[("npcs.csv", "id,stats.atack,stats.wit\nrat,1,1\nhen,1,1")])
            .unwrap()
            .warnings(),
    );
    assert_eq!(warnings, ["npcs.csv:2: fights do not read the stat \"atack\"; did you mean `attack`?"]);
}
