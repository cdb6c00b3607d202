//! A world with something of every kind to fight with and over.

use std::collections::BTreeMap;

use crate::content::Content;

/// Combat rules with no randomness and no regeneration.
pub const DETERMINISTIC_COMBAT: &str = "pvp = true, miss_percent = 0, spread_percent = 0, regen_percent = 0";

const CLASSES: &str = r#"
[[classes]]
id = "fighter"
resources = { hp = 100, mp = 50, cp = 15 }
stats = { attack = 5, magic_attack = 20, attack_speed = 60, cast_speed = 30 }
growth = { hp = 10, attack = 1 }
items = [
    { item = "sword", worn = true }, { item = "bow" }, { item = "staff" }, { item = "mace" }, { item = "mail" },
    { item = "arrow", count = 5 }, { item = "potion", count = 3 }, { item = "coin", count = 100 },
]
"#;

const ITEMS: &str = r#"
effects = [
    { id = "poison", duration_s = 5, damage = 3 },
    { id = "slow", duration_s = 5, speed = 0.5 },
    { id = "stun", duration_s = 2, stuns = true },
    { id = "might", duration_s = 10, stats = { attack = 10 } },
]

[[items]]
id = "sword"
slot = "right_hand"
model = 1
stats = { attack = 5 }
secondary = { kind = "block", power = 0.8, swings = 2 }
tertiary = { kind = "area", radius_m = 4, cooldown_s = 5, cost = { mp = 30 } }

[[items]]
id = "bow"
slot = "right_hand"
model = 2
stats = { attack = 15 }
primary = { kind = "shot", range_m = 15, ammo = "arrow", clip = 3 }
secondary = { kind = "reload" }
tertiary = { kind = "shot", range_m = 15, power = 100 }

[[items]]
id = "staff"
slot = "right_hand"
primary = { kind = "shot", magical = true, range_m = 10, effect = "slow" }
secondary = { kind = "heal", magical = true, range_m = 10 }

[[items]]
id = "mace"
slot = "right_hand"
primary = { kind = "melee", effect = "poison" }
secondary = { kind = "melee", effect = "stun" }
tertiary = { kind = "melee", knockback_m = 6 }

[[items]]
id = "mail"
slot = "chest"
model = 3
stats = { defence = 100, hp = 20 }

[[items]]
id = "potion"
stack = 5
use = { restores = { hp = 30 }, effect = "might", cooldown_s = 2 }

[[items]]
id = "arrow"
stack = 50

[[items]]
id = "coin"
stack = 120

[[items]]
id = "crown"
slot = "head"
"#;

const NPCS: &str = r#"
npcs = [
    { id = "statue" },
    { id = "dummy", resources = { hp = 1000 }, stats = { attack_speed = 1 } },
    { id = "rat", resources = { hp = 20 }, stats = { attack = 4 }, experience = 60, loot = "rat", patrol_m = 2 },
    { id = "wolf", resources = { hp = 60 }, stats = { attack = 7 }, temper = "aggressive", notice_m = 6, experience = 50 },
    { id = "ant", resources = { hp = 40 }, stats = { attack = 2 }, faction = "ants", call_m = 8, weapon = "mace" },
    { id = "boss", resources = { hp = 30 }, stats = { attack = 1 }, experience = 300, loot = "boss" },
]
"#;

const LOOT: &str = r#"
loot = [
    { id = "rat", drops = [{ item = "coin", max_count = 30 }, { item = "arrow", percent = 50, count = 9 }] },
    { id = "boss", drops = [{ item = "crown" }, { item = "coin", count = 50 }] },
]
"#;

/// A flat field of 3 × 3 zones of 64 m, safe from (100, 100) to (110, 110). Each spawn is an NPC and a point.
pub fn arena(combat: &str, spawns: &[(&str, [f32; 2])]) -> Content {
    arena_with_walls(combat, spawns, &[])
}

/// The arena, with a wall in each of these cells of 2 m.
pub fn arena_with_walls(combat: &str, spawns: &[(&str, [f32; 2])], walls: &[[usize; 2]]) -> Content {
    arena_with_zone_size(64, combat, spawns, walls)
}

/// The arena with a script, which has `on` to hand, and the area "ford" from (60, 40) to (70, 44).
pub fn arena_with_script(script: &str, spawns: &[(&str, [f32; 2])]) -> Content {
    let ford = "\nareas = [{ id = 'ford', map = 'field', area = [[60, 40], [70, 44]] }]";
    build_arena(&(world_toml(64, DETERMINISTIC_COMBAT) + ford), 96, &[], spawns, 20.0, script)
}

/// The arena, in zones of another size.
pub fn arena_with_zone_size(
    zone_m: u32,
    combat: &str,
    spawns: &[(&str, [f32; 2])],
    walls: &[[usize; 2]],
) -> Content {
    build_arena(&world_toml(zone_m, combat), 96, walls, spawns, 20.0, "")
}

pub fn world_toml(zone_m: u32, combat: &str) -> String {
    format!(
        r#"settings = {{ zone_size_m = {zone_m}, view_radius_m = 20, leash_m = 16 }}
        combat = {{ {combat} }}
        items = {{ bag_size = 9, ground_s = 60, claim_s = 10, ledger_lines = 200 }}
        start = {{ map = "field", area = [[104, 104], [106, 106]] }}
        safe_areas = [{{ map = "field", area = [[100, 100], [110, 110]] }}]"#
    )
}

pub fn build_arena(
    world: &str,
    cells: usize,
    walls: &[[usize; 2]],
    spawns: &[(&str, [f32; 2])],
    respawn_s: f32,
    script: &str,
) -> Content {
    load(&arena_files(world, cells, walls, spawns, respawn_s, script))
}

/// The text of each file of a world, by its path.
pub type Files = BTreeMap<&'static str, String>;

pub fn load(files: &Files) -> Content {
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    Content::from_files(&files).unwrap_or_else(|error| panic!("{error}"))
}

pub fn arena_files(
    world: &str,
    cells: usize,
    walls: &[[usize; 2]],
    spawns: &[(&str, [f32; 2])],
    respawn_s: f32,
    script: &str,
) -> Files {
    let row = |z| {
        (0..cells).map(|x| if walls.contains(&[x, z]) { '@' } else { '.' }).chain(['\n']).collect::<String>()
    };
    let (terrain, map) = match walls {
        [] => (format!("flat = [{0}, {0}]", cells * 2), String::new()),
        _ => (
            "grid = 'field.map', cell_m = 2".into(),
            format!("height {cells}\nwidth {cells}\nmap\n{}", (0..cells).map(row).collect::<String>()),
        ),
    };
    let spawn = |(index, (npc, at)): (usize, &(&str, [f32; 2]))| {
        format!(
            "{{ id = '{npc}{index}', npc = '{npc}', map = 'field', at = {at:?}, respawn_s = {respawn_s} }},"
        )
    };
    let files = [
        ("world.toml", &*format!("name = 'Arena'\nmaps = [{{ id = 'field', {terrain} }}]\n{world}")),
        ("spawns.toml", &format!("spawns = [{}]", spawns.iter().enumerate().map(spawn).collect::<String>())),
        ("classes.toml", CLASSES),
        ("items.toml", ITEMS),
        ("npcs.toml", NPCS),
        ("loot.toml", LOOT),
        ("field.map", &map),
        ("scripts/scene.luau", &format!("local on = require('./marchland') {script}")),
    ];
    files.into_iter().map(|(path, text)| (path, text.to_owned())).collect()
}
