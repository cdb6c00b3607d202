//! Abilities, properties, factions, pets and objects to add to the [arena](super::arena).

use super::arena::Files;

/// The abilities that every player has.
pub const ABILITIES: [&str; 8] = ["fireball", "snipe", "meteor", "breath", "curse", "mend", "raise", "shove"];

const ABILITY_TABLE: &str = r#"
effects = [
    { id = "cursed", name = "Cursed", duration_s = 3, tick_s = 1, max_stacks = 3, harmful = true },
    { id = "blessed", duration_s = 600, persistent = true, stats = { attack = 1 } },
]
abilities = [
    { id = "fireball", name = "Fireball", kind = "shot", magical = true, range_m = 10, cast_s = 1, cooldown_s = 3, cooldown_group = "fire", cost = { mp = 10 } },
    { id = "meteor", kind = "area", magical = true, range_m = 10, radius_m = 3, cast_s = 0.5, cooldown_s = 3, cooldown_group = "fire" },
    { id = "breath", kind = "script", radius_m = 6, angle_deg = 90 },
    { id = "curse", kind = "script", range_m = 10 },
    { id = "mend", kind = "script", range_m = 10, affects = "friends" },
    { id = "raise", kind = "script", range_m = 10, affects = "dead" },
    { id = "shove", kind = "script", range_m = 5 },
    { id = "snipe", kind = "shot", range_m = 10, cast_s = 1, ammo = "arrow" },
    { id = "recall", kind = "script", cooldown_s = 3600 },
    { id = "nova", kind = "area", radius_m = 4, level = 2 },
]
"#;

const WORLD: &str = r#"
properties = [
    { id = "title", audience = "everyone" },
    { id = "secret", audience = "owner" },
    { id = "mood", audience = "everyone", stored = false },
]
"#;

const FACTIONS_AND_NPCS: &str = r#"
factions = [
    { id = "ants" },
    { id = "guards", hostile_to = ["wolves"] },
    { id = "wolves", hostile_to = ["guards", "players"] },
    { id = "red", hostile_to = ["blue"] },
    { id = "blue", hostile_to = ["red"] },
]
npcs = [
    { id = "guard", resources = { hp = 200 }, stats = { attack = 10 }, faction = "guards", notice_m = 8 },
    { id = "hound", resources = { hp = 50 }, stats = { attack = 6 } },
    { id = "escort", resources = { hp = 40 }, properties = { title = "Lost" } },
    { id = "witch", resources = { hp = 500, mp = 20 }, stats = { magic_attack = 10 }, abilities = ["fireball"] },
"#;

const OBJECT_IDS: [&str; 4] = ["vein", "lever", "door", "crop"];
const OBJECTS: &str = r#"
objects = [{ id = "vein" }, { id = "lever" }, { id = "door", size_m = [1, 16], blocking = true }, { id = "crop" }]
"#;

/// A script that gives the abilities and the objects their effects.
pub const RULES: &str = r#"
local function count_use(player, object)
    player:set("uses", (player:get("uses") or 0) + 1)
    object:set("uses", (object:get("uses") or 0) + 1)
end
on.interact("vein", function(player, vein)
    vein:deplete()
    player:give("ore")
end)
on.interact("lever", count_use)
on.interact("door", function(player, door)
    count_use(player, door)
    door:set_blocking(not door.is_blocking)
end)

on.ability("breath", function(caster, targets)
    for _, target in targets do caster:damage(target, 7) end
end)
on.ability("curse", function(_, targets) targets[1]:afflict("cursed") end)
on.effect_tick("cursed", function(entity, source, stacks)
    if source then source:damage(entity, stacks) end
end)
on.ability("mend", function(caster, targets) caster:heal(targets[1], 15) end)
on.ability("raise", function(_, targets)
    if targets[1].is_player then targets[1]:revive(50) end
end)
on.ability("shove", function(caster, targets) targets[1]:push(targets[1].x - caster.x, targets[1].z - caster.z) end)
on.ability("recall", function(caster) caster:afflict("blessed") end)

-- The simulation expects every command that is done to have stored something.
local function count_command(player) player:set("commands", (player:get("commands") or 0) + 1) end

on.command("pet", function(player) player:summon("hound") end)
on.talk("escort", function(player, escort)
    count_command(player)
    local x, z = escort.x, escort.z
    escort:follow_route({ { x = x + 7, z = z }, { x = x - 7, z = z + 7 }, { x = x, z = z - 7 } })
end)

on.command("shop", function(player)
    count_command(player)
    player:open("shop", { widgets = {
        { type = "button", text = "Buy", action = "buy" },
        { type = "button", text = "Title", action = "title" },
        { type = "button", text = "Steal", action = "steal", enabled = false },
    } })
end)
on.window("shop", function(player, action)
    assert(action ~= "steal")
    count_command(player)
    if action == "title" then
        player:set("title", math.random(100))
        player:set("secret", math.random(100))
    elseif player:count("coin") > 0 then
        player:take("coin")
        player:give("arrow")
    end
end)
"#;

/// Adds the tables to the arena's files, and a script. Each spawn is an NPC or an object, and a point.
pub fn extend(files: &mut Files, spawns: &[(&str, [f32; 2])], respawn_s: f32, script: &str) {
    let mut replace = |path, old: &str, new: &str| {
        let text: &mut String = files.get_mut(path).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        *text = text.replacen(old, new, 1);
    };
    let spawn = |(index, (id, at)): (usize, &(&str, [f32; 2]))| {
        let key = if OBJECT_IDS.contains(id) { "object" } else { "npc" };
        format!(
            "{{ id = '{id}-{index}', {key} = '{id}', map = 'field', at = {at:?}, respawn_s = {respawn_s} }},"
        )
    };
    replace("spawns.toml", "[", &format!("[{}", spawns.iter().enumerate().map(spawn).collect::<String>()));
    replace("world.toml", "\n", WORLD);
    replace(
        "classes.toml",
        "growth",
        &format!("abilities = {:?}\ngrowth", [&ABILITIES[..], &["nova"]].concat()),
    );
    replace("items.toml", "[[items]]", "[[items]]\nid = 'ore'\nstack = 50\n[[items]]");
    replace("npcs.toml", "npcs = [", FACTIONS_AND_NPCS);
    replace("npcs.toml", "id = \"wolf\",", "id = \"wolf\", faction = \"wolves\",");
    files.insert("abilities.toml", ABILITY_TABLE.into());
    files.insert("objects.toml", OBJECTS.into());
    files.insert("scripts/gameplay.luau", format!("local on = require('./marchland') {script}"));
}
