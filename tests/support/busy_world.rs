//! A world whose scripts are busy wherever players are.

use std::fs;

use tempfile::TempDir;

const SCRIPT: &str = "
local on = require('@marchland')
on.think('sentry', function(sentry)
    local work = 0
    for step = 1, math.min(#sentry:players_near(50), 8) * 5000 do
        work += math.sqrt(step)
    end
    sentry:set('work', work)
end)";

/// A strip of `columns` zones of 128 m, with `sentries` NPCs in each. A sentry's hook takes longer for each of up to eight
/// players near it. `extra` is more of `world.toml`.
pub fn write(columns: u32, sentries: u32, extra: &str) -> TempDir {
    let world = format!(
        "name = 'Strip'
        limits = {{ connections_per_address = 0 }}
        settings = {{ zone_size_m = 128, view_radius_m = 50, idle_timeout_s = 600, login_notices = false }}
        start = {{ map = 'strip', area = [[40, 40], [88, 88]] }}
        maps = [{{ id = 'strip', flat = [{}, 128] }}]
        {extra}",
        columns * 128
    );
    let spawn = |column: u32| {
        let x = column * 128 + 64;
        format!(
            "{{ id = 's{column}', npc = 'sentry', map = 'strip', at = [{x}, 64], count = {sentries}, spread_m = 30 }},"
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
        ("scripts/sentry.luau", SCRIPT),
    ] {
        fs::write(directory.path().join(name), text).unwrap();
    }
    directory
}
