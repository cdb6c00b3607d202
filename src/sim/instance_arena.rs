//! Maps with instances to add to the [arena](super::arena).

use super::arena::Files;

/// `crypt` has four zones round (40, 40) if zones are 40 m wide, and `town` overflows at two players.
const MAPS: &str = r#"maps = [
    { id = 'crypt', flat = [80, 80], instanced = true, empty_s = 3 },
    { id = 'home', flat = [20, 20], instanced = true, persistent = true, exit = { map = 'field', at = [20, 20] } },
    { id = 'cellar', flat = [20, 20], instanced = true, empty_s = 3 },
    { id = 'town', flat = [20, 20], overflow_at = 2, empty_s = 3 },"#;

const WARPS: &str = r#"
warps = [
    { map = 'field', area = [[10, 10], [12, 12]], to_map = 'crypt', to = [39.5, 39.5], message = 'It is dark.' },
    { map = 'field', area = [[10, 20], [12, 22]], to_map = 'home', to = [5, 5], instance = 'player' },
    { map = 'field', area = [[10, 30], [12, 32]], to_map = 'town', to = [5, 5] },
    { map = 'crypt', area = [[20, 36], [22, 40]], to_map = 'field', to = [15, 11] },
    { map = 'crypt', area = [[36, 20], [40, 22]], to_map = 'cellar', to = [5, 5] },
    { map = 'crypt', area = [[44, 20], [48, 22]], to_map = 'home', to = [6, 6], instance = "player" },
]
"#;

const SPAWNS: &str = r#"[
    { id = 'lord', npc = 'boss', map = 'crypt', at = [40.5, 40.5], respawn_s = 86400 },
    { id = 'elite', npc = 'dummy', map = 'crypt', at = [43, 38], group = 'elites' },
    { id = 'seam', object = 'vein', map = 'crypt', at = [39, 40], respawn_s = 86400 },
    { id = 'gate', object = 'door', map = 'crypt', at = [36, 40] },
"#;

const SCRIPT: &str = r#"
local on = require("./marchland")
local world = require("@marchland/world")
local tally = world.table("tally", {})

on.command("enter", function(player, key)
    player:take("coin")
    player:teleport("crypt", 39.5, 39.5, if key == "" then player.party_key else key)
end)
on.command("home", function(player) player:teleport("home", 5, 5, `player:{player.uid}`) end)
on.command("town", function(player) player:teleport("town", 5, 5) end)
on.command("out", function(player) player:teleport("field", 15, 15) end)
on.command("plant", function(player) player:place("crop") end)
on.command("close", function(player, key) world.instance("crypt", key):close() end)
on.instance_open("crypt", function(key)
    tally:add("crypt", "opened", 1)
    world.instance("crypt", key):set("name", `Crypt {key}`)
end)
on.instance_close("crypt", function(_, data) tally:add("crypt", if data.name then "closed" else "never_ready", 1) end)
on.spawn("boss", function(boss)
    if boss.instance then boss:set("title", world.instance(boss.map, boss.instance):get("name")) end
end)
"#;

/// Adds the maps and a script to files that [`super::gameplay_arena::extend`] has extended.
pub fn extend(files: &mut Files) {
    let world = files.get_mut("world.toml").unwrap();
    *world = world.replacen("maps = [", MAPS, 1) + WARPS;
    let spawns = files.get_mut("spawns.toml").unwrap();
    *spawns = spawns.replacen('[', SPAWNS, 1);
    files.insert("scripts/instances.luau", SCRIPT.into());
}
