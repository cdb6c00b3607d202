//! Scripts' areas: each entry has its exit, and lag changes nothing.

use crate::client::Request;
use crate::sim::arena::scripted;
use crate::sim::{ClientId, TestWorld, point};

/// The ford is 4 m across, from z = 40 to 44.
const SOUTH_BANK: [f32; 2] = [62.0, 38.0];
const TALLY: &str = r#"
    local function note(player, what) player:set("log", (player:get("log") or "") .. what) end
    on.enter("ford", function(player) note(player, "+") end)
    on.leave("ford", function(player) note(player, "-") end)
    on.command("log", function(player) player:tell(player:get("log") or "") end)"#;

fn log_of(sim: &mut TestWorld, client: ClientId) -> String {
    sim.ticks(10);
    sim.ask(client, Request::say("/log")).unwrap();
    sim[client].shown().pop().unwrap().into()
}

/// Claims each point of x = 62 in turn, with so many ticks after each.
fn step(sim: &mut TestWorld, client: ClientId, way: &[f32], ticks: u32) {
    for z in way {
        sim.play(client, Request::MoveTo(point(62.0, *z)), ticks);
    }
}

#[test]
fn an_area_is_entered_and_left_by_steps_on_time_by_a_burst_and_by_one_long_stride() {
    let steps = [39.0, 41.0, 43.0, 45.0, 43.0, 45.0];
    for (way, ticks, log) in [(&steps[..], 5, "+-+-"), (&steps, 0, "+-+-"), (&[45.0], 0, "+-")] {
        let mut sim = TestWorld::new(scripted(TALLY, &[]));
        let ada = sim.join("Ada", SOUTH_BANK);
        sim.ticks(30);
        step(&mut sim, ada, way, ticks);
        assert_eq!((&*log_of(&mut sim, ada), sim[ada].corrections()), (log, 0), "{way:?} {ticks}");
    }
}

#[test]
fn late_steps_do_not_carry_a_player_through_a_gate_that_sends_it_back() {
    let gate = r#"on.enter("ford", function(player) player:tell(`{player.z}`) player:teleport("field", 62, 36) end)"#;
    for ticks in [0, 1] {
        let mut sim = TestWorld::new(scripted(gate, &[]));
        let ada = sim.join("Ada", SOUTH_BANK);
        sim.ticks(30);
        step(&mut sim, ada, &[39.0, 41.0, 43.0, 45.0], ticks);
        sim.ticks(10);
        assert_eq!((sim[ada].shown(), sim[ada].at().y), (vec!["41"], 36.0), "{ticks}");

        step(&mut sim, ada, &[36.5, 37.0], 2);
        assert_eq!(sim[ada].at().y, 37.0);
    }
}

#[test]
fn a_visit_that_a_logout_or_a_crash_cuts_short_is_ended_at_the_next_login() {
    for has_crashed in [false, true] {
        let mut sim = TestWorld::new(scripted(TALLY, &[]));
        let ada = sim.join("Ada", [62.0, 42.0]);
        let secret = sim[ada].secret();
        assert_eq!(log_of(&mut sim, ada), "+");
        if has_crashed {
            sim = sim.restarted(scripted(TALLY, &[]));
        } else {
            sim.leave(ada);
        }
        let ada = sim.rejoin("Ada", &secret);
        assert_eq!(log_of(&mut sim, ada), "+-+");
        sim.walk(ada, SOUTH_BANK);
        assert_eq!(log_of(&mut sim, ada), "+-+-");
    }
}

#[test]
fn entries_and_exits_alternate_whenever_the_zone_crashes() {
    for ticks in 0..14 {
        let mut sim = TestWorld::new(scripted(TALLY, &[]));
        let ada = sim.join("Ada", SOUTH_BANK);
        sim.play(ada, Request::GoTo(point(62.0, 46.0)), ticks);
        sim.zones.clear();
        sim.ticks(10);
        sim.walk(ada, [62.0, 46.0]);
        let log = log_of(&mut sim, ada);
        assert!(!log.is_empty() && log.replace("+-", "").is_empty(), "{log:?} after {ticks} ticks");
    }
}
