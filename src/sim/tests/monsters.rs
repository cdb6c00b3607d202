//! What NPCs do about players.

use glam::Vec3;

use crate::client::Request;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_walls};
use crate::sim::{TestWorld, point};
use crate::wire::Button::{Primary, Tertiary};
use crate::wire::hit::Outcome;

const NPC_SPAWN: [f32; 2] = [61.0, 31.0];

#[test]
fn an_aggressive_npc_notices_and_chases_over_a_border_and_goes_home_whole_at_the_end_of_its_leash() {
    let mut sim =
        TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("wolf", NPC_SPAWN), ("dummy", [66.0, 32.0])]));
    let ada = sim.join("Ada", [70.0, 31.0]);
    sim.ticks(20);
    assert_eq!(sim[ada].position_of("wolf"), Some(NPC_SPAWN.into()));

    sim.walk(ada, [66.5, 31.0]);
    sim.until(|sim| sim[ada].hp() == 93);
    sim.send_and_tick(ada, Request::act(Primary, sim[ada].entity_named("wolf").id), 8);
    assert!(sim[ada].position_of("wolf").unwrap().x > 64.0);
    assert_eq!(
        (sim[ada].entity_named("wolf").resource("hp"), sim[ada].entity_named("dummy").target),
        (50, 0)
    );

    sim[ada].send(Request::GoTo(point(80.0, 31.0)));
    for _ in 0..80 {
        sim.tick();
        assert!(sim[ada].position_of("wolf").unwrap().x <= 77.0);
    }
    let wolf = sim[ada].entity_named("wolf");
    assert_eq!(
        (sim[ada].position_of("wolf"), wolf.resource("hp"), wolf.target),
        (Some(NPC_SPAWN.into()), 60, 0)
    );
}

#[test]
fn threat_decides_the_target() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("dummy", NPC_SPAWN)]));
    let ada = sim.join("Ada", [62.0, 31.0]);
    let bob = sim.join("Bob", [66.0, 31.0]);
    let dummy = sim[ada].entity_named("dummy").id;
    sim.send_and_tick(ada, Request::act(Primary, dummy), 10);
    assert_eq!(sim[ada].entity_named("dummy").target, sim[ada].id());
    sim.equip_item(bob, "bow");
    sim.send_and_tick(bob, Request::act(Primary, dummy), 10);
    assert_eq!(sim[ada].entity_named("dummy").target, sim[bob].id());
}

#[test]
fn a_wounded_npc_calls_those_of_its_faction_that_are_near_whichever_zone_owns_them() {
    let mut sim = TestWorld::new(arena(
        DETERMINISTIC_COMBAT,
        &[("ant", NPC_SPAWN), ("ant", [67.0, 31.0]), ("ant", [61.0, 45.0]), ("dummy", [62.0, 33.0])],
    ));
    let ada = sim.join("Ada", [60.0, 31.0]);
    let first =
        sim[ada].view.entities().find(|it| it.position().x == 61.0 && it.position().z == 31.0).unwrap().id;
    sim.send_and_tick(ada, Request::act(Primary, first), 15);
    assert_eq!(sim[ada].view.entities().filter(|npc| npc.target == sim[ada].id()).count(), 2);
}

#[test]
fn an_npc_reaches_a_player_in_any_corner_of_a_pen() {
    // A pen from (30, 30) to (34, 34), which is open to the north-east.
    let walls = [[14, 14], [15, 14], [16, 14], [17, 14], [14, 15], [14, 16], [14, 17], [15, 17], [17, 15]];
    for spot in [[30.01, 30.01], [33.99, 30.01], [30.01, 33.99], [30.0, 32.0], [27.99, 27.99], [27.99, 33.0]]
    {
        let mut sim =
            TestWorld::new(arena_with_walls(DETERMINISTIC_COMBAT, &[("wolf", [39.0, 37.0])], &walls));
        let ada = sim.join("Ada", [37.0, 35.0]);
        sim.until(|sim| sim[ada].entity_named("wolf").target != 0);
        sim.walk(ada, spot);
        sim.ticks(30);
        let health = sim[ada].hp();
        sim.ticks(45);
        assert_eq!(sim[ada].hp(), health - 21, "at {spot:?}");
    }
}

#[test]
fn an_npc_evades_an_attacker_that_it_could_not_reach_and_drops_nothing() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("boss", NPC_SPAWN)]));
    let bait = sim.join("Bait", [62.0, 31.0]);
    let sniper = sim.join("Sniper", [80.0, 31.0]);
    let boss = sim[bait].entity_named("boss").id;
    sim.equip_item(sniper, "bow");
    sim.send_and_tick(bait, Request::act(Primary, boss), 10);
    sim.walk(bait, [74.0, 31.0]);
    sim.ticks(30);
    sim.send_and_tick(sniper, Request::act(Tertiary, boss), 10);

    assert_eq!(sim[sniper].hits_on(boss).last().unwrap().outcome(), Outcome::Evaded);
    assert_eq!((sim[sniper].entity_named("boss").resource("hp"), sim.disk.contents().deaths), (20, 0));
}

#[test]
fn an_npc_whose_target_has_vanished_calms_down_and_lets_its_zone_sleep() {
    let mut sim =
        TestWorld::new(arena(&format!("{DETERMINISTIC_COMBAT}, linger_s = 0"), &[("dummy", NPC_SPAWN)]));
    let ada = sim.join("Ada", [62.0, 31.0]);
    sim.send_and_tick(ada, Request::act(Primary, sim[ada].entity_named("dummy").id), 10);
    sim.leave(ada);
    sim.until(|sim| sim.zones.values().all(|zone| zone.poll_due_ms().is_none()));
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    assert_eq!(
        (sim[back].entity_named("dummy").resource("hp"), sim[back].entity_named("dummy").target),
        (1000, 0)
    );
}

#[test]
fn a_kill_gives_experience_levels_and_loot_and_the_npc_comes_back_under_a_new_id() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("boss", [64.5, 31.0])]));
    let ada = sim.join("Ada", [63.5, 31.0]);
    let boss = sim[ada].entity_named("boss").id;
    sim.attack_until_dead(ada, "boss");
    let sheet = sim[ada].view.sheet();
    let build = sim[ada].me().build.as_ref().unwrap();
    assert_eq!((sheet.experience, sheet.next_level_experience, sheet.stats["attack"]), (300, 600, 12.0));
    assert_eq!((build.level, sim[ada].hp()), (3, 120));
    assert!(sim[ada].pile("crown").unwrap().position().distance(Vec3::new(64.5, 0.0, 31.0)) < 1.0);

    sim.ticks(48);
    assert!(sim[ada].entity_named("boss").is_dead());
    sim.ticks(200);
    assert_eq!(sim[ada].position_of("boss"), None);
    sim.ticks(1);
    assert!(sim[ada].entity_named("boss").id != boss && sim[ada].entity_named("boss").resource("hp") == 30);
}
