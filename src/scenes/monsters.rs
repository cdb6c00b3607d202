//! What NPCs do about players.

use glam::Vec3;

use super::arena::{PLAIN, arena, fenced};
use super::{Stage, point};
use crate::client::Request;
use crate::wire::Button::{Primary, Tertiary};
use crate::wire::hit::Outcome;

const DEN: [f32; 2] = [61.0, 31.0];

#[test]
fn an_aggressive_npc_notices_and_chases_over_a_border_and_goes_home_whole_at_the_end_of_its_leash() {
    let mut stage = Stage::new(arena(PLAIN, &[("wolf", DEN), ("dummy", [66.0, 32.0])]));
    let ada = stage.join("Ada", [70.0, 31.0]);
    stage.ticks(20);
    assert_eq!(stage[ada].sees("wolf"), Some(DEN.into()));

    stage.walk(ada, [66.5, 31.0]);
    stage.until(|stage| stage[ada].hp() == 93);
    stage.play(ada, Request::act(Primary, stage[ada].named("wolf").id), 8);
    assert!(stage[ada].sees("wolf").unwrap().x > 64.0);
    assert_eq!((stage[ada].named("wolf").resource("hp"), stage[ada].named("dummy").target), (50, 0));

    stage[ada].send(Request::GoTo(point(80.0, 31.0)));
    for _ in 0..80 {
        stage.tick();
        assert!(stage[ada].sees("wolf").unwrap().x <= 77.0);
    }
    let wolf = stage[ada].named("wolf");
    assert_eq!((stage[ada].sees("wolf"), wolf.resource("hp"), wolf.target), (Some(DEN.into()), 60, 0));
}

#[test]
fn threat_decides_the_target() {
    let mut stage = Stage::new(arena(PLAIN, &[("dummy", DEN)]));
    let (ada, bob) = (stage.join("Ada", [62.0, 31.0]), stage.join("Bob", [66.0, 31.0]));
    let dummy = stage[ada].named("dummy").id;
    stage.play(ada, Request::act(Primary, dummy), 10);
    assert_eq!(stage[ada].named("dummy").target, stage[ada].id());
    stage.wield(bob, "bow");
    stage.play(bob, Request::act(Primary, dummy), 10);
    assert_eq!(stage[ada].named("dummy").target, stage[bob].id());
}

#[test]
fn a_wounded_npc_calls_those_of_its_faction_that_are_near_whichever_zone_owns_them() {
    let mut stage = Stage::new(arena(
        PLAIN,
        &[("ant", DEN), ("ant", [67.0, 31.0]), ("ant", [61.0, 45.0]), ("dummy", [62.0, 33.0])],
    ));
    let ada = stage.join("Ada", [60.0, 31.0]);
    let first =
        stage[ada].view.entities().find(|it| it.position().x == 61.0 && it.position().z == 31.0).unwrap().id;
    stage.play(ada, Request::act(Primary, first), 15);
    assert_eq!(stage[ada].view.entities().filter(|npc| npc.target == stage[ada].id()).count(), 2);
}

/// Pitfall 14.
#[test]
fn an_npc_reaches_a_player_in_any_corner_of_a_pen() {
    // A pen from (30, 30) to (34, 34), which is open to the north-east.
    let walls = [[14, 14], [15, 14], [16, 14], [17, 14], [14, 15], [14, 16], [14, 17], [15, 17], [17, 15]];
    for spot in [[30.01, 30.01], [33.99, 30.01], [30.01, 33.99], [30.0, 32.0], [27.99, 27.99], [27.99, 33.0]]
    {
        let mut stage = Stage::new(fenced(PLAIN, &[("wolf", [39.0, 37.0])], &walls));
        let ada = stage.join("Ada", [37.0, 35.0]);
        stage.until(|stage| stage[ada].named("wolf").target != 0);
        stage.walk(ada, spot);
        stage.ticks(30);
        let health = stage[ada].hp();
        stage.ticks(45);
        assert_eq!(stage[ada].hp(), health - 21, "at {spot:?}");
    }
}

/// Pitfall 14.
#[test]
fn an_npc_evades_an_attacker_that_it_could_not_reach_and_drops_nothing() {
    let mut stage = Stage::new(arena(PLAIN, &[("boss", DEN)]));
    let (bait, sniper) = (stage.join("Bait", [62.0, 31.0]), stage.join("Sniper", [80.0, 31.0]));
    let boss = stage[bait].named("boss").id;
    stage.wield(sniper, "bow");
    stage.play(bait, Request::act(Primary, boss), 10);
    stage.walk(bait, [74.0, 31.0]);
    stage.ticks(30);
    stage.play(sniper, Request::act(Tertiary, boss), 10);

    assert_eq!(stage[sniper].hits_on(boss).last().unwrap().outcome(), Outcome::Evaded);
    assert_eq!((stage[sniper].named("boss").resource("hp"), stage.disk.contents().deaths), (20, 0));
}

/// Pitfall 16.
#[test]
fn an_npc_whose_foe_has_vanished_calms_down_and_lets_its_zone_sleep() {
    let mut stage = Stage::new(arena(&format!("{PLAIN}, linger_s = 0"), &[("dummy", DEN)]));
    let ada = stage.join("Ada", [62.0, 31.0]);
    stage.play(ada, Request::act(Primary, stage[ada].named("dummy").id), 10);
    stage.leave(ada);
    stage.until(|stage| stage.zones.values().all(|zone| zone.poll_due_ms().is_none()));
    let back = stage.rejoin("Ada", &stage[ada].secret());
    assert_eq!((stage[back].named("dummy").resource("hp"), stage[back].named("dummy").target), (1000, 0));
}

#[test]
fn a_kill_gives_experience_levels_and_loot_and_the_npc_comes_back_under_a_new_id() {
    let mut stage = Stage::new(arena(PLAIN, &[("boss", [64.5, 31.0])]));
    let ada = stage.join("Ada", [63.5, 31.0]);
    let boss = stage[ada].named("boss").id;
    stage.slay(ada, "boss");
    let (sheet, build) = (stage[ada].view.sheet(), stage[ada].me().build.as_ref().unwrap());
    assert_eq!((sheet.experience, sheet.next_level_experience, sheet.stats["attack"]), (300, 600, 12.0));
    assert_eq!((build.level, stage[ada].hp()), (3, 120));
    assert!(stage[ada].pile("crown").unwrap().position().distance(Vec3::new(64.5, 0.0, 31.0)) < 1.0);

    stage.ticks(48);
    assert!(stage[ada].named("boss").is_dead());
    stage.ticks(200);
    assert_eq!(stage[ada].sees("boss"), None);
    stage.ticks(1);
    assert!(stage[ada].named("boss").id != boss && stage[ada].named("boss").resource("hp") == 30);
}
