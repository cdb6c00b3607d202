//! A stall is only a stall: nobody is dropped or rejoins, and every request gets one answer.

use super::arena::{PLAIN, arena, scripted};
use super::{Stage, Weather, Who, point};
use crate::client::Request;
use crate::l2unity::ClientPacket;
use crate::model::{MapId, ZoneId};
use crate::protocol::Protocol;
use crate::wire::refused::Reason;

const WEST: ZoneId = ZoneId { map: MapId(0), column: 0, row: 0 };
const EAST: ZoneId = ZoneId { map: MapId(0), column: 1, row: 0 };

fn destroy_a_coin(stage: &mut Stage, who: Who) {
    let request = Request::Destroy(stage[who].stack("coin").portion(1));
    stage[who].send(request);
}

#[track_caller]
fn assert_undisturbed(stage: &Stage, who: Who, coins_destroyed: usize) {
    assert_eq!(stage.rejoins, 0);
    assert_eq!(stage[who].goodbye(), None);
    assert_eq!(stage[who].answers(), vec![Ok(()); coins_destroyed]);
    assert_eq!(stage[who].count("coin"), 100 - coins_destroyed as u64);
}

#[test]
fn pauses_of_the_whole_process_cost_nothing_but_time() {
    for pause_ms in [600, 3000, 45_000] {
        let mut stage = Stage::new(arena(PLAIN, &[("statue", [66.0, 34.0])]));
        let ada = stage.join("Ada", [60.0, 30.0]);
        stage[ada].pings = false;
        stage.post.weather = Weather { store_delay_ms: 150, ..Weather::default() };
        for round in 0..30 {
            stage[ada].send(Request::GoTo(point(if round % 10 < 5 { 72.0 } else { 56.0 }, 30.0)));
            destroy_a_coin(&mut stage, ada);
            stage.tick();
            stage.pause(pause_ms);
            stage.ticks(4);
        }
        stage.ticks(30);
        assert_undisturbed(&stage, ada, 30);
        assert!(stage.handovers(ada) > 0 && stage[ada].vanishings() == 0, "{pause_ms}");
    }
}

#[test]
fn a_slow_zone_is_not_a_lost_one() {
    for slow_ticks in [5, 25, 150] {
        let mut stage = Stage::new(arena(PLAIN, &[]));
        let ada = stage.join("Ada", [30.0, 30.0]);
        for _ in 0..20 {
            stage.stall_zone(WEST);
            destroy_a_coin(&mut stage, ada);
            stage.ticks(slow_ticks);
            stage.release_zones();
            stage.ticks(2);
        }
        stage.ticks(10);
        assert_undisturbed(&stage, ada, 20);
    }
}

#[test]
fn a_slow_store_or_a_slow_zone_makes_no_login_handover_or_logout_a_rejoin() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    stage.post.weather = Weather { store_delay_ms: 700, ..Weather::default() };
    let ada = stage.join("Ada", [66.0, 30.0]);
    stage[ada].send(Request::GoTo(point(50.0, 30.0)));
    stage.until(|stage| stage[ada].at().x < 60.0);
    stage.stall_zone(WEST);
    stage.ticks(200);
    stage.release_zones();
    stage.until(|stage| stage[ada].sees("Ada").is_some_and(|at| at.x == 50.0) && stage.handovers(ada) == 1);
    stage.leave(ada);
    assert_eq!(stage.rejoins, 0);
}

#[test]
fn what_a_client_sent_during_a_long_pause_is_not_a_flood() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let ada = stage.join("Ada", [30.0, 30.0]);
    stage.pause(300_000);
    for _ in 0..20 * 300 {
        stage[ada].send(Request::MoveTo(point(30.0, 30.0)));
    }
    destroy_a_coin(&mut stage, ada);
    stage.until(|stage| stage[ada].goodbye().is_some() || !stage[ada].answers().is_empty());
    assert_undisturbed(&stage, ada, 1);
}

#[test]
fn a_pause_does_not_use_up_the_grace_period() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let ada = stage.join("Ada", [30.0, 30.0]);
    stage[ada].has_hung_up = true;
    stage.ticks(2);
    stage.pause(60_000);
    stage.ticks(5);
    let back = stage.rejoin("Ada", &stage[ada].secret());
    assert_eq!(stage[back].id(), stage[ada].id());
}

#[test]
fn every_request_of_a_burst_is_answered() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let ada = stage.join("Ada", [30.0, 30.0]);
    for _ in 0..200 {
        stage[ada].send(Request::Respawn(true));
    }
    stage.ticks(30);
    assert_eq!(stage[ada].answers(), [Err(Reason::NotDead); 200]);
}

#[test]
fn a_request_that_is_given_up_after_three_crashes_is_answered() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let ada = stage.join("Ada", [30.0, 30.0]);
    stage.fatal_heading = Some(123.0);
    stage[ada].send(Request::Turn(123.0));
    destroy_a_coin(&mut stage, ada);
    stage.ticks(100);
    assert_eq!((stage[ada].answers(), stage[ada].count("coin")), (vec![Err(Reason::Busy)], 100));
}

#[test]
fn what_a_script_asks_of_a_player_outlasts_a_stall_of_its_zone() {
    let script = r#"
        on.command("tip", function(player) player:players_near(20)[1]:after(0, "tipped") end)
        on.timer("tipped", function(player) player:give("coin") end)"#;
    let mut stage = Stage::new(scripted(script, &[]));
    let ada = stage.join("Ada", [58.0, 30.0]);
    let bob = stage.join("Bob", [70.0, 30.0]);
    stage.stall_zone(EAST);
    stage.play(ada, Request::say("/tip"), 200);
    stage.release_zones();
    stage.ticks(100);
    assert_eq!(stage[bob].count("coin"), 101);
}

#[test]
fn commands_before_an_l2unity_client_has_entered_do_not_keep_its_name_in_use() {
    let mut stage = Stage::new(scripted("on.command('hi', function(it) it:say('Hello') end)", &[]));
    let lin = stage.connect(Protocol::L2unity, [30.0, 30.0]);
    stage[lin].send_l2(ClientPacket::AuthRequest { username: "Lin".into() });
    for _ in 0..12 {
        stage[lin].send_l2(ClientPacket::SendMessage { text: "/hi".into() });
    }
    stage.ticks(5);
    stage[lin].has_hung_up = true;
    stage.until(|stage| stage.sessions.is_empty());
    stage.join_l2("Lin", [30.0, 30.0]);
}
