//! A world whose scripts are busy wherever players are.

use std::fs;

use tempfile::TempDir;

const SCRIPT: &str = "
local on = require('@marchland')
on.think('sentry', function(sentry)
    local work = 0
    for step = 1, #sentry:players_near(50) * STEPS do
        work += math.sqrt(step)
    end
    sentry:set('work', work)
end)";

/// A strip of `columns` zones of 128 m, with 100 NPCs in each. An NPC's hook makes `steps_per_player` steps of a loop for
/// each player near it. Players start in the first third. `extra` is more of `world.toml`.
pub fn write(columns: u32, steps_per_player: u32, extra: &str) -> TempDir {
    let start_east = columns.div_ceil(3) * 128 - 40;
    let world = format!(
        "name = 'Strip'
        limits = {{ connections_per_address = 0 }}
        settings = {{ zone_size_m = 128, view_radius_m = 50, idle_timeout_s = 600, login_notices = false }}
        start = {{ map = 'strip', area = [[40, 40], [{start_east}, 88]] }}
        maps = [{{ id = 'strip', flat = [{}, 128] }}]
        {extra}",
        columns * 128
    );
    let spawn = |column: u32| {
        let x = column * 128 + 64;
        format!(
            "{{ id = 's{column}', npc = 'sentry', map = 'strip', at = [{x}, 64], count = 100, spread_m = 30 }},"
        )
    };
    let spawns = format!("spawns = [{}]", (0..columns).map(spawn).collect::<String>());
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("scripts")).unwrap();
    for (name, text) in [
        ("world.toml", &*world),
        ("classes.toml", "classes = [{ id = 'runner', run_speed_mps = 8 }]"),
        ("npcs.toml", "npcs = [{ id = 'sentry' }]"),
        ("spawns.toml", &spawns),
        ("scripts/sentry.luau", &SCRIPT.replace("STEPS", &steps_per_player.to_string())),
    ] {
        fs::write(directory.path().join(name), text).unwrap();
    }
    directory
}
