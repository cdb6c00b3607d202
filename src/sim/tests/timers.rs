//! Scripts' timers: each runs once, whatever happens to its player meanwhile.

use crate::client::Request;
use crate::sim::arena::arena_with_script;
use crate::sim::{ClientId, NetworkFaults, TestWorld};
use crate::wire::Button;
use crate::wire::refused::Reason;

const START_POSITION: [f32; 2] = [30.0, 30.0];
const FORGE_SCRIPT: &str = r#"
    on.command("forge", function(player)
        if not player:has_timer("forged") then player:take("coin", 10) player:after(5, "forged") end
    end)
    on.timer("forged", function(player) player:give("arrow") end)"#;

fn player_with_forge_timer() -> (TestWorld, ClientId) {
    let mut sim = TestWorld::new(arena_with_script(FORGE_SCRIPT, &[]));
    let ada = sim.join("Ada", START_POSITION);
    for _ in 0..2 {
        sim.send_and_wait(ada, Request::say("/forge")).unwrap();
    }
    (sim, ada)
}

#[test]
fn a_timer_outlasts_a_logout_and_a_crash_and_pays_once() {
    for ticks in [0, 47, 48, 49, 50, 51, 52] {
        for has_crashed in [false, true] {
            let (mut sim, ada) = player_with_forge_timer();
            let secret = sim[ada].secret();
            sim.ticks(ticks);
            if has_crashed {
                sim = sim.restarted(arena_with_script(FORGE_SCRIPT, &[]));
            } else {
                sim.leave(ada);
            }
            let ada = sim.log_in_again("Ada", &secret);
            assert!(ticks > 0 || sim[ada].count("arrow") == 5, "it ran early");
            sim.ticks(120);
            assert_eq!((sim[ada].count("coin"), sim[ada].count("arrow")), (90, 6), "{ticks} {has_crashed}");
        }
    }
}

#[test]
fn a_clock_that_is_set_back_does_not_lengthen_a_timer() {
    let (sim, ada) = player_with_forge_timer();
    let mut restarted = sim.restarted(arena_with_script(FORGE_SCRIPT, &[]));
    restarted.now_ms -= 3_600_000;
    let back = restarted.log_in_again("Ada", &sim[ada].secret());
    restarted.ticks(55);
    assert_eq!(restarted[back].count("arrow"), 6);
}

#[test]
fn timers_of_no_delay_all_run_in_order_and_a_delayed_one_replaces_its_namesake() {
    let script = r#"
        on.command("go", function(player)
            for n = 1, 3 do player:after(0, "now", n) player:after(1, "later", n * 10) end
            player:after(1, "never")
            player:cancel("never")
        end)
        for _, name in { "now", "later", "never" } do
            on.timer(name, function(player, n) player:tell(`{n}`) end)
        end"#;
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    let ada = sim.join("Ada", START_POSITION);
    sim.send_and_tick(ada, Request::say("/go"), 30);
    assert_eq!(sim[ada].screen_messages(), ["1", "2", "3", "30"]);
}

#[test]
fn a_loop_that_each_login_starts_stays_one_loop_and_time_away_does_not_pay() {
    let script = r#"
        on.login(function(player) player:after(3, "wage") player:after(0, "spin") end)
        on.timer("wage", function(player) player:give("coin") player:after(3, "wage") end)
        on.timer("spin", function(player) player:after(0, "spin") end)"#;
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    let mut ada = sim.join("Ada", START_POSITION);
    let secret = sim[ada].secret();
    for _ in 0..3 {
        sim.ticks(10);
        sim.leave(ada);
        sim.ticks(50);
        ada = sim.log_in_again("Ada", &secret);
    }
    sim.ticks(40);
    let timers: usize = sim.disk.contents().inventory.values().map(|it| it.timers.iter().count()).sum();
    assert_eq!((sim[ada].count("coin"), timers), (101, 2));
}

#[test]
fn one_timer_too_many_fails_its_hook() {
    let script = r#"
        for n = 1, 17 do on.timer(`{n}`, function() end) end
        on.command("start", function(player, count)
            player:take("coin")
            for n = 1, tonumber(count) do player:after(60, `{n}`) end
        end)
        on.command("why", function(player)
            local _, why = pcall(function() player:after(60, "17") end)
            player:tell(tostring(why))
        end)"#;
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    let ada = sim.join("Ada", START_POSITION);
    let outcomes = ["/start 17", "/start 16", "/start 16", "/why"]
        .map(|line| sim.send_and_wait(ada, Request::say(line)));
    assert_eq!(outcomes, [Err(Reason::ScriptFailed), Ok(()), Ok(()), Ok(())]);
    assert_eq!(sim[ada].count("coin"), 98);
    assert!(sim[ada].screen_messages()[0].contains("at most 16 timers"), "{:?}", sim[ada].screen_messages());
}

#[test]
fn a_timer_that_fails_does_not_block_the_next() {
    let script = r#"
        on.login(function(player) player:after(0, "run", false) player:after(0, "run", true) end)
        on.timer("run", function(player, works) assert(works) player:give("coin") end)"#;
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    let ada = sim.join("Ada", START_POSITION);
    sim.ticks(10);
    assert_eq!(sim[ada].count("coin"), 101);
    assert!(sim.disk.contents().inventory.values().all(|it| it.timers.iter().next().is_none()));
}

#[test]
fn a_bounty_from_on_death_is_paid_once_for_each_stored_kill_whenever_a_zone_or_the_server_crashes() {
    let script = r#"
        on.damage("rat", function() return 99 end)
        on.death("rat", function(_, killer) killer:after(0, "bounty") end)
        on.timer("bounty", function(player) player:give("arrow") end)"#;
    let world =
        || arena_with_script(script, &[[63.0, 30.0], [64.5, 30.0], [64.5, 31.0]].map(|at| ("rat", at)));
    let mut kills = Vec::new();
    for (ticks, kills_server) in (0..24).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
        let mut sim = TestWorld::new(world());
        let mut ada = sim.join("Ada", [63.5, 30.0]);
        let secret = sim[ada].secret();
        sim.network.faults = NetworkFaults { store_delay_ms: 150, ..NetworkFaults::default() };
        sim.send_and_tick(ada, Request::act(Button::Tertiary, sim[ada].entity_named("rat").id), ticks);
        if kills_server {
            sim = sim.restarted(world());
            ada = sim.log_in_again("Ada", &secret);
        } else {
            sim.zones.clear();
        }
        sim.ticks(50);
        let deaths = sim.disk.contents().deaths;
        assert_eq!(sim[ada].count("arrow"), 5 + deaths, "{ticks} {kills_server}");
        kills.push(deaths);
    }
    assert!(kills.contains(&0) && kills.contains(&3), "{kills:?}");
}

#[test]
fn timers_that_npcs_start_in_every_tick_hold_up_neither_hooks_nor_a_logout() {
    let script = r#"
        on.think("statue", function(npc) for _, player in npc:players_near(15) do player:after(5, "calm") end end)
        on.timer("calm", function() end)
        on.enter("ford", function(player) player:give("coin") end)"#;
    let mut sim = TestWorld::new(arena_with_script(script, &[("statue", [62.0, 38.0]); 20]));
    let ada = sim.join("Ada", [62.0, 38.0]);
    sim.walk(ada, [62.0, 42.0]);
    sim.until(|sim| sim[ada].count("coin") == 101);
    sim.walk(ada, [62.0, 38.0]);
    sim.leave(ada);
}

#[test]
fn a_timer_whose_hook_is_gone_waits_for_it_to_come_back() {
    let (mut sim, ada) = player_with_forge_timer();
    sim.reload(arena_with_script("", &[]));
    sim.ticks(80);
    sim.reload(arena_with_script(FORGE_SCRIPT, &[]));
    sim.ticks(5);
    assert_eq!(sim[ada].count("arrow"), 6);
}
