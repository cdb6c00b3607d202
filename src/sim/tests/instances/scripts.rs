//! What scripts can do with instances.

use serde_json::{Value, json};

use super::*;
use crate::cluster::ClusterChange;
use crate::model::{CallError, Envelope, ToStore};

const SCRIPT: &str = r#"
local world = require("@marchland/world")
on.call("prepare", function(key)
    local crypt = world.instance("crypt", key)
    crypt:open()
    crypt:set("level", 3)
    crypt:set_spawn_group("elites", true)
end)
on.call("describe", function(key)
    local crypt = world.instance("crypt", key)
    local names = {}
    for _, player in crypt:players() do table.insert(names, player.name) end
    table.sort(names)
    return { is_open = crypt:is_open(), level = crypt:get("level"), players = table.concat(names, " ") }
end)
on.call("set", function(length) world.instance("crypt", "one"):set("text", string.rep("x", length)) end)
on.call("reopen", function()
    world.instance("crypt", "one"):close()
    world.instance("crypt", "one"):open()
end)
on.call("field", function() world.instance("field", "one") end)
on.command("elites", function(player, text)
    world.instance(player.map, player.instance):set_spawn_group("elites", text == "on")
end)
on.command("exit", function(player) player:leave_instance() end)
on.command("step", function(player) player:teleport("crypt", 45, 45) end)
on.command("bring", function(player)
    for _, other in player:players_near(10) do other:teleport("crypt", 39.5, 39.5, "group") end
    player:teleport("crypt", 39.5, 39.5, "group")
end)
on.command("leave_crop", function(player)
    player:place("crop")
    world.instance(player.map, player.instance):close()
end)
on.death("boss", function(boss)
    for _, player in boss:players_near(10) do player:teleport("home", 5, 5, boss.instance) end
end)
"#;

fn call(sim: &mut TestWorld, name: &str, value: Value) -> Result<Value, CallError> {
    let result = sim.call(name, &sim.now_ms.to_string(), Some(value.to_string().into()))?;
    Ok(result.map_or(Value::Null, |json| serde_json::from_str(&json).unwrap()))
}

#[test]
fn a_call_prepares_an_instance_and_lists_its_players() {
    play(SCRIPT, |sim| {
        assert_eq!(call(sim, "describe", json!("one")), Ok(json!({ "is_open": false, "players": "" })));
        call(sim, "prepare", json!("one")).unwrap();
        let [ada, _, cy] =
            [("Ada", "one"), ("Bob", "one"), ("Cy", "two")].map(|(name, key)| sim.join_in_crypt(name, key));
        assert_eq!(
            call(sim, "describe", json!("one")),
            Ok(json!({ "is_open": true, "level": 3, "players": "Ada Bob" }))
        );
        assert_eq!([sim.sees(ada, "dummy"), sim.sees(cy, "dummy")], [true, false]);

        sim.command(ada, "/elites off");
        sim.command(cy, "/elites on");
        assert_eq!([sim.sees(ada, "dummy"), sim.sees(cy, "dummy")], [false, true]);
    });
}

#[test]
fn npcs_spawn_after_the_opening_hook_and_read_its_data() {
    let mut sim = TestWorld::new(content(""));
    sim.network.should_drop = |envelope| matches!(envelope, Envelope::Jobs(_));
    let ada = sim.join("Ada", START);
    sim.command(ada, "/enter one");
    sim.ticks(20);
    assert!(!sim.sees(ada, "boss"));

    sim.network.should_drop = |_| false;
    sim.find(ada, "boss");
    sim.ticks(3);
    assert_eq!(sim[ada].entity_named("boss").property("title"), Some("\"Crypt one\""));
}

#[test]
fn npcs_spawn_even_if_the_opening_hook_fails() {
    play("on.instance_open('crypt', function() error('oops') end)", |sim| {
        _ = sim.join_in_crypt("Ada", "one")
    });
}

#[test]
fn any_hook_can_send_any_player_into_an_instance() {
    play(SCRIPT, |sim| {
        let [ada, bob] = ["Ada", "Bob"].map(|name| sim.join(name, START));
        sim.ticks(3);
        sim.command(ada, "/bring");
        sim.until(|sim| [ada, bob].iter().all(|client| sim.location(*client) == "crypt/group"));

        sim.command(bob, "/step");
        assert_eq!((sim.location(bob), sim[bob].position_xz()), ("crypt/group".into(), Vec2::splat(45.0)));

        let boss = sim.find(ada, "boss");
        sim[ada].send(Request::auto_attack(crate::wire::Button::Primary, boss));
        sim.until(|sim| [ada, bob].iter().all(|client| sim.location(*client) == "home/group"));
        sim.command(bob, "/exit");
        assert_eq!((sim.location(bob), sim[bob].position_xz()), ("field".into(), Vec2::splat(20.0)));
    });
}

#[test]
fn players_who_enter_in_one_tick_open_one_instance() {
    play("", |sim| {
        let players = ["Ada", "Bob", "Cy", "Di", "Ed"].map(|name| sim.join(name, START));
        for client in players {
            sim[client].send(Request::say("/enter one"));
        }
        sim.until(|sim| players.iter().all(|client| sim.location(*client) == "crypt/one"));
        sim.ticks(5);
        assert_eq!(sim.open_keys("crypt"), ["one"]);
        assert!(players.iter().all(|client| sim[*client].count("coin") == 99 && sim.sees(*client, "Ed")));
    });
}

#[test]
fn a_hook_that_places_an_object_and_closes_the_instance_leaves_nothing() {
    let mut sim = TestWorld::new(content(SCRIPT));
    let ada = sim.join_in_crypt("Ada", "one");
    sim.command(ada, "/leave_crop");
    assert_eq!(sim.disk.instance_record_count(), 0);
}

#[test]
fn misuse_fails_the_hook_with_the_cause() {
    let mut sim = TestWorld::new(content(SCRIPT));
    let assert_fails = |sim: &mut TestWorld, name, value, cause: &str| {
        let error = call(sim, name, value).unwrap_err();
        assert!(matches!(&error, CallError::Failed(message) if message.contains(cause)), "{error:?}");
    };
    assert_fails(&mut sim, "set", json!(1), "is not open");
    assert_fails(&mut sim, "field", json!(1), "no map with `instanced` or `overflow_at`");
    assert_fails(&mut sim, "prepare", json!(""), "must have 1 to 128");
    call(&mut sim, "prepare", json!("one")).unwrap();
    call(&mut sim, "set", json!(8000)).unwrap();
    assert_fails(&mut sim, "set", json!(8188), "at most 8192 bytes");
    assert_fails(&mut sim, "reopen", json!(1), "cannot open the instance that it has closed");
    let ada = sim.join("Ada", START);
    assert_eq!(sim.send_and_wait(ada, Request::say("/step")), Err(Reason::ScriptFailed));
}

#[test]
fn going_to_the_same_area_of_another_instance_leaves_it_and_enters_it() {
    let mut files =
        edited("warps =", "areas = [{ id = 'hall', map = 'crypt', area = [[0, 0], [80, 80]] }]\nwarps =");
    let script = "on.enter('hall', function(player) player:tell(`enter {player.instance}`) end)
        on.leave('hall', function(player) player:tell('leave') end)";
    files.entry("scripts/scene.luau").and_modify(|text| *text += script);
    let mut sim = TestWorld::new(arena::load(&files));
    let ada = sim.join_in_crypt("Ada", "one");
    sim.command(ada, "/enter two");
    sim.ticks(5);
    assert_eq!(sim[ada].screen_messages(), ["enter one", "leave", "enter two"]);
}

#[test]
fn an_instances_players_are_listed_whole_just_after_the_nodes_change() {
    for node in ["a", "b"] {
        let mut sim = TestWorld::cluster(content(SCRIPT), 0);
        sim.ticks(60);
        sim.join_in_crypt("Ada", "one");
        sim.change_cluster_map(&ClusterChange::Drain(node.parse().unwrap())).unwrap();
        assert_eq!(call(&mut sim, "describe", json!("one")).unwrap()["players"], "Ada");
    }
}

#[test]
fn a_failed_teleport_to_a_map_that_overflows_leaves_the_player_counted_where_it_is() {
    let script = format!(
        "{SCRIPT} on.command('fail', function(player) player:teleport('town', 5, 5) error('no') end)"
    );
    let mut sim = TestWorld::new(content(&script));
    let ada = sim.join_in_crypt("Ada", "one");
    sim.network.should_drop = |envelope| matches!(envelope, Envelope::Store(ToStore::Save { .. }));
    assert_eq!(sim.send_and_wait(ada, Request::say("/fail")), Err(Reason::ScriptFailed));
    assert_eq!(call(&mut sim, "describe", json!("one")).unwrap()["players"], "Ada");
}
