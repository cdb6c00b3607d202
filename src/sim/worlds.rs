//! Small worlds for tests. Their zones are 64 m square, and the view radius is 20 m.

use crate::content::Content;

pub const VIEW_RADIUS_M: f32 = 20.0;
pub const RUN_SPEED_MPS: f32 = 5.0;

const SETTINGS: &str = r#"
name = "Scene"
settings = { zone_size_m = 64, view_radius_m = 20, leash_m = 16 }
start = { map = "field", area = [[0, 0], [2, 2]] }
"#;

const CLASSES: &str = r#"
races = [{ id = "elf", appearance = { hair = [1, 2, 3] } }]
classes = [
    { id = "scout", race = "elf", level = 3, run_speed_mps = 5, stats = { wit = 14 }, resources = { hp = 80 } },
    { id = "monk", run_speed_mps = 5 },
]
"#;

const NPCS: &str = r#"
npcs = [{ id = "wolf", patrol_m = 14, rest_s = 0.5, walk_speed_mps = 4 }, { id = "statue" }]
"#;

/// A flat field of 3 × 3 zones and a cellar. A pit by the corner at (64, 64) leads to the far side of the
/// field, and one at (10, 100) to the cellar.
pub fn flat_world(spawns: &str) -> Content {
    let maps = r#"
        maps = [{ id = "field", flat = [192, 192] }, { id = "cellar", flat = [32, 32] }]
        warps = [
            { map = "field", area = [[70, 70], [74, 74]], to_map = "field", to = [170, 170] },
            { map = "field", area = [[8, 98], [12, 102]], to_map = "cellar", to = [10, 10], message = "Thud." },
        ]"#;
    world(maps, "", spawns)
}

/// A plain field, with more lines for `world.toml`.
pub fn flat_world_with_rules(rules: &str) -> Content {
    world(&format!("maps = [{{ id = 'field', flat = [192, 192] }}]\n{rules}"), "", "")
}

/// A plain field, with more `[settings]`.
pub fn flat_world_with_settings(settings: &str) -> Content {
    let world = SETTINGS.replace("leash_m", &format!("{settings}, leash_m"));
    let world = format!("{world}maps = [{{ id = 'field', flat = [192, 192] }}]");
    Content::from_files(&[("world.toml", &world), ("classes.toml", CLASSES)])
        .unwrap_or_else(|error| panic!("{error}"))
}

/// A field drawn in cells of `cell_m`, with `@` for a wall.
pub fn world_from_ascii(cell_m: f32, rows: &[&str], spawns: &str) -> Content {
    let map = format!("height {}\nwidth {}\nmap\n{}\n", rows.len(), rows[0].len(), rows.join("\n"));
    world(&format!(r#"maps = [{{ id = "field", grid = "field.map", cell_m = {cell_m} }}]"#), &map, spawns)
}

fn world(maps: &str, map_file: &str, spawns: &str) -> Content {
    let world = format!("{SETTINGS}{maps}");
    let spawns = format!("spawns = [{spawns}]");
    let files = [
        ("world.toml", world.as_str()),
        ("classes.toml", CLASSES),
        ("npcs.toml", NPCS),
        ("spawns.toml", &spawns),
        ("field.map", map_file),
    ];
    Content::from_files(&files).unwrap_or_else(|error| panic!("{error}"))
}
