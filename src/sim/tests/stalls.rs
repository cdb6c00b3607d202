//! Stalls of a zone or the process. Nobody is dropped or rejoins, and every request gets one answer.

use crate::client::Request;
use crate::l2unity::ClientPacket;
use crate::model::{EntityId, Envelope, MapId, Space, ToZone, ZoneId};
use crate::protocol::Protocol;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_script};
use crate::sim::{ClientId, NetworkFaults, TestWorld, point};
use crate::wire::Button;
use crate::wire::refused::Reason;

const WEST_ZONE: ZoneId = ZoneId { space: Space::of(MapId(0)), column: 0, row: 0 };
const EAST_ZONE: ZoneId = ZoneId { space: Space::of(MapId(0)), column: 1, row: 0 };
const TIP_SCRIPT: &str = r#"
    on.command("tip", function(player) player:players_near(20)[1]:after(0, "tipped") end)
    on.timer("tipped", function(player) player:give("coin") end)"#;

fn destroy_a_coin(sim: &mut TestWorld, client: ClientId) {
    let request = Request::Destroy(sim[client].stack("coin").portion(1));
    sim[client].send(request);
}

#[track_caller]
fn assert_undisturbed(sim: &TestWorld, client: ClientId, coins_destroyed: usize) {
    assert_eq!(sim.rejoin_count, 0);
    assert_eq!(sim[client].disconnect_reason(), None);
    assert_eq!(sim[client].answers(), vec![Ok(()); coins_destroyed]);
    assert_eq!(sim[client].count("coin"), 100 - coins_destroyed as u64);
}

#[test]
fn pauses_of_the_whole_process_cost_nothing_but_time() {
    for pause_ms in [600, 3000, 45_000] {
        let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("statue", [66.0, 34.0])]));
        let ada = sim.join("Ada", [60.0, 30.0]);
        sim[ada].sends_pings = false;
        sim.network.faults = NetworkFaults { store_delay_ms: 150, ..NetworkFaults::default() };
        for round in 0..30 {
            sim[ada].send(Request::GoTo(point(if round % 10 < 5 { 72.0 } else { 56.0 }, 30.0)));
            destroy_a_coin(&mut sim, ada);
            sim.tick();
            sim.pause(pause_ms);
            sim.ticks(4);
        }
        sim.ticks(30);
        assert_undisturbed(&sim, ada, 30);
        assert!(sim.handover_count(ada) > 0 && sim[ada].despawn_count() == 0, "{pause_ms}");
    }
}

#[test]
fn a_zone_stays_awake_if_it_ticks_before_its_hub_after_a_pause() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("statue", [66.0, 30.0])]));
    let ada = sim.join("Ada", [60.0, 30.0]);
    sim.until(|sim| sim[ada].position_of("statue").is_some());
    sim.pause(12_000);
    sim.network.should_drop = |envelope| matches!(envelope, Envelope::Zone(EAST_ZONE, ToZone::Batch(_)));
    sim.ticks(3);
    assert!(sim.zones[&EAST_ZONE].snapshot().is_some());
    sim.ticks(20);
    assert!(sim.zones[&EAST_ZONE].snapshot().is_none());
}

#[test]
fn a_slow_zone_is_not_a_lost_one() {
    for slow_ticks in [5, 25, 150] {
        let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
        let ada = sim.join("Ada", [30.0, 30.0]);
        for _ in 0..20 {
            sim.stall_zone(WEST_ZONE);
            destroy_a_coin(&mut sim, ada);
            sim.ticks(slow_ticks);
            sim.resume_stalled_zones();
            sim.ticks(2);
        }
        sim.ticks(10);
        assert_undisturbed(&sim, ada, 20);
    }
}

#[test]
fn a_slow_store_or_a_slow_zone_makes_no_login_handover_or_logout_a_rejoin() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    sim.network.faults = NetworkFaults { store_delay_ms: 700, ..NetworkFaults::default() };
    let ada = sim.join("Ada", [66.0, 30.0]);
    sim[ada].send(Request::GoTo(point(50.0, 30.0)));
    sim.until(|sim| sim[ada].position_xz().x < 60.0);
    sim.stall_zone(WEST_ZONE);
    sim.ticks(200);
    sim.resume_stalled_zones();
    sim.until(|sim| {
        sim[ada].position_of("Ada").is_some_and(|at| at.x == 50.0) && sim.handover_count(ada) == 1
    });
    sim.leave(ada);
    assert_eq!(sim.rejoin_count, 0);
}

#[test]
fn what_a_client_sent_during_a_long_pause_is_not_a_flood() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim.pause(300_000);
    for _ in 0..20 * 300 {
        sim[ada].send(Request::MoveTo(point(30.0, 30.0)));
    }
    destroy_a_coin(&mut sim, ada);
    sim.until(|sim| sim[ada].disconnect_reason().is_some() || !sim[ada].answers().is_empty());
    assert_undisturbed(&sim, ada, 1);
}

#[test]
fn a_pause_does_not_use_up_the_grace_period() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim[ada].has_hung_up = true;
    sim.ticks(2);
    sim.pause(60_000);
    sim.ticks(5);
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    assert_eq!(sim[back].id(), sim[ada].id());
}

#[test]
fn every_request_of_a_burst_is_answered() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    for _ in 0..200 {
        sim[ada].send(Request::Respawn(true));
    }
    sim.ticks(30);
    assert_eq!(sim[ada].answers(), [Err(Reason::NotDead); 200]);
}

#[test]
fn a_request_that_is_given_up_after_three_crashes_is_answered() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim.crash_on_heading = Some(123.0);
    sim[ada].send(Request::Turn(123.0));
    destroy_a_coin(&mut sim, ada);
    sim.ticks(100);
    assert_eq!((sim[ada].answers(), sim[ada].count("coin")), (vec![Err(Reason::Busy)], 100));
}

#[test]
fn what_a_script_asks_of_a_player_outlasts_a_stall_of_its_zone() {
    let mut sim = TestWorld::new(arena_with_script(TIP_SCRIPT, &[]));
    let ada = sim.join("Ada", [58.0, 30.0]);
    let bob = sim.join("Bob", [70.0, 30.0]);
    sim.stall_zone(EAST_ZONE);
    sim.send_and_tick(ada, Request::say("/tip"), 200);
    sim.resume_stalled_zones();
    sim.ticks(100);
    assert_eq!(sim[bob].count("coin"), 101);
}

/// Walks a player from `WEST_ZONE` towards the empty `EAST_ZONE`, and stalls that zone once it has claimed the player.
fn stall_during_handover(sim: &mut TestWorld, client: ClientId) {
    let id = EntityId(sim[client].id());
    sim.network.faults = NetworkFaults { store_delay_ms: 300, ..NetworkFaults::default() };
    sim[client].send(Request::GoTo(point(70.0, 30.0)));
    sim.until(|sim| {
        let player = sim.zones[&WEST_ZONE].snapshot().unwrap().find(id).unwrap();
        player.private.as_ref().unwrap().input_zone == EAST_ZONE
    });
    sim.stall_zone(EAST_ZONE);
}

#[test]
fn a_hit_follows_a_player_into_an_empty_zone_that_stalls() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [58.0, 30.0]);
    let bob = sim.join("Bob", [62.0, 30.0]);
    sim.equip_item(ada, "bow");
    let health = |sim: &TestWorld| sim[bob].view.me().map(|me| me.resource("hp") + me.resource("cp"));
    let full_health = health(&sim).unwrap();
    stall_during_handover(&mut sim, bob);
    sim.send_and_tick(ada, Request::act(Button::Primary, sim[bob].id()), 200);
    assert_eq!(sim[ada].hits_on(sim[bob].id()), []);
    sim.resume_stalled_zones();
    sim.until(|sim| health(sim).is_some_and(|health| health < full_health));
}

#[test]
fn what_a_script_asks_follows_a_player_into_an_empty_zone_that_stalls() {
    let mut sim = TestWorld::new(arena_with_script(TIP_SCRIPT, &[]));
    let ada = sim.join("Ada", [58.0, 30.0]);
    let bob = sim.join("Bob", [62.0, 30.0]);
    stall_during_handover(&mut sim, bob);
    sim.send_and_tick(ada, Request::say("/tip"), 200);
    sim.resume_stalled_zones();
    sim.until(|sim| sim[bob].count("coin") == 101);
}

#[test]
fn commands_before_an_l2unity_client_has_entered_do_not_keep_its_name_in_use() {
    let mut sim =
        TestWorld::new(arena_with_script("on.command('hi', function(it) it:say('Hello') end)", &[]));
    let lin = sim.connect(Protocol::L2unity, [30.0, 30.0]);
    sim[lin].send_l2(ClientPacket::AuthRequest { username: "Lin".into() });
    for _ in 0..12 {
        sim[lin].send_l2(ClientPacket::SendMessage { text: "/hi".into() });
    }
    sim.ticks(5);
    sim[lin].has_hung_up = true;
    sim.until(|sim| sim.sessions.is_empty());
    sim.join_l2("Lin", [30.0, 30.0]);
}
