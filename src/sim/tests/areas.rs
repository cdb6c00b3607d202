//! Scripts' areas: each entry has its exit, and lag changes nothing.

use crate::client::Request;
use crate::sim::arena::arena_with_script;
use crate::sim::{ClientId, TestWorld, point};

/// The ford is 4 m across, from z = 40 to 44.
const SOUTH_OF_AREA: [f32; 2] = [62.0, 38.0];
const AREA_LOG_SCRIPT: &str = r#"
    local function note(player, what) player:set("log", (player:get("log") or "") .. what) end
    on.enter("ford", function(player) note(player, "+") end)
    on.leave("ford", function(player) note(player, "-") end)
    on.command("log", function(player) player:tell(player:get("log") or "") end)"#;

fn area_log(sim: &mut TestWorld, client: ClientId) -> String {
    sim.ticks(10);
    sim.send_and_wait(client, Request::say("/log")).unwrap();
    sim[client].screen_messages().pop().unwrap().into()
}

/// Claims each point of x = 62 in turn, with so many ticks after each.
fn move_along_z(sim: &mut TestWorld, client: ClientId, z_positions: &[f32], ticks: u32) {
    for z in z_positions {
        sim.send_and_tick(client, Request::MoveTo(point(62.0, *z)), ticks);
    }
}

#[test]
fn an_area_is_entered_and_left_by_steps_on_time_by_a_burst_and_by_one_long_stride() {
    let steps = [39.0, 41.0, 43.0, 45.0, 43.0, 45.0];
    for (z_positions, ticks, log) in [(&steps[..], 5, "+-+-"), (&steps, 0, "+-+-"), (&[45.0], 0, "+-")] {
        let mut sim = TestWorld::new(arena_with_script(AREA_LOG_SCRIPT, &[]));
        let ada = sim.join("Ada", SOUTH_OF_AREA);
        sim.ticks(30);
        move_along_z(&mut sim, ada, z_positions, ticks);
        assert_eq!(
            (&*area_log(&mut sim, ada), sim[ada].correction_count()),
            (log, 0),
            "{z_positions:?} {ticks}"
        );
    }
}

#[test]
fn late_steps_do_not_carry_a_player_through_a_gate_that_sends_it_back() {
    let gate = r#"on.enter("ford", function(player) player:tell(`{player.z}`) player:teleport("field", 62, 36) end)"#;
    for ticks in [0, 1] {
        let mut sim = TestWorld::new(arena_with_script(gate, &[]));
        let ada = sim.join("Ada", SOUTH_OF_AREA);
        sim.ticks(30);
        move_along_z(&mut sim, ada, &[39.0, 41.0, 43.0, 45.0], ticks);
        sim.ticks(10);
        assert_eq!((sim[ada].screen_messages(), sim[ada].position_xz().y), (vec!["41"], 36.0), "{ticks}");

        move_along_z(&mut sim, ada, &[36.5, 37.0], 2);
        assert_eq!(sim[ada].position_xz().y, 37.0);
    }
}

#[test]
fn a_visit_that_a_logout_or_a_crash_cuts_short_is_ended_at_the_next_login() {
    for has_crashed in [false, true] {
        let mut sim = TestWorld::new(arena_with_script(AREA_LOG_SCRIPT, &[]));
        let ada = sim.join("Ada", [62.0, 42.0]);
        let secret = sim[ada].secret();
        assert_eq!(area_log(&mut sim, ada), "+");
        if has_crashed {
            sim = sim.restarted(arena_with_script(AREA_LOG_SCRIPT, &[]));
        } else {
            sim.leave(ada);
        }
        let ada = sim.log_in_again("Ada", &secret);
        assert_eq!(area_log(&mut sim, ada), "+-+");
        sim.walk(ada, SOUTH_OF_AREA);
        assert_eq!(area_log(&mut sim, ada), "+-+-");
    }
}

#[test]
fn entries_and_exits_alternate_whenever_the_zone_crashes() {
    for ticks in 0..14 {
        let mut sim = TestWorld::new(arena_with_script(AREA_LOG_SCRIPT, &[]));
        let ada = sim.join("Ada", SOUTH_OF_AREA);
        sim.send_and_tick(ada, Request::GoTo(point(62.0, 46.0)), ticks);
        sim.zones.clear();
        sim.ticks(10);
        sim.walk(ada, [62.0, 46.0]);
        let log = area_log(&mut sim, ada);
        assert!(!log.is_empty() && log.replace("+-", "").is_empty(), "{log:?} after {ticks} ticks");
    }
}
