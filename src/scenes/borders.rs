//! Handover, and zones' sleep and restart.

use glam::Vec2;

use super::worlds::field;
use super::{Stage, Weather, point};
use crate::client::Request;
use crate::model::{MapId, ZoneId};
use crate::store::memory::Memory;

fn zone(column: i32, row: i32) -> ZoneId {
    ZoneId { map: MapId(0), column, row }
}

#[test]
fn two_neighbours_zigzag_over_a_border_a_thousand_times_and_neither_flickers_or_stutters() {
    let mut stage = Stage::new(field(""));
    let (ada, bob) = (stage.join("Ada", [59.0, 30.0]), stage.join("Bob", [69.0, 32.0]));
    let (mut x, mut stride) = (59.0, 0.5);
    for _ in 0..1000 {
        for _ in 0..20 {
            x += stride;
            stage[ada].send(Request::MoveTo(point(x, 30.0)));
            stage[bob].send(Request::MoveTo(point(128.0 - x, 32.0)));
            stage.tick();
            assert_eq!(stage[bob].sees("Ada"), Some(Vec2::new(x, 30.0)));
            assert_eq!(stage[ada].sees("Bob"), Some(Vec2::new(128.0 - x, 32.0)));
        }
        stride = -stride;
    }
    for who in [ada, bob] {
        assert_eq!((stage.handovers(who), stage[who].vanishings(), stage[who].corrections()), (1000, 0, 0));
    }
}

#[test]
fn nobody_flickers_at_a_corner_while_mail_is_late_lost_and_doubled() {
    for seed in 0..8 {
        let mut stage = Stage::on(field(""), Memory::default(), seed);
        let players = ["Ada", "Bob", "Cy"].map(|name| stage.join(name, [128.0, 128.0]));
        stage.ticks(2);
        stage.post.weather = Weather { delay_ms: 70, mishap: 0.02, ..Weather::default() };
        for _ in 0..40 {
            for who in players {
                let [x, z] = [(); 2].map(|()| if stage.rng.bool() { 122.0 } else { 134.0 });
                stage[who].send(Request::GoTo(point(x, z)));
            }
            stage.ticks(30);
        }
        for who in players {
            assert_eq!((stage[who].vanishings(), stage[who].view.entities().count()), (0, 3), "seed {seed}");
            assert!(stage.handovers(who) > 15, "seed {seed}");
        }
    }
}

#[test]
fn weaving_along_a_border_causes_no_handover() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", [63.0, 5.0]);
    for leg in 1..=10 {
        let to = Vec2::new(if leg % 2 == 0 { 61.0 } else { 67.0 }, 5.0 + leg as f32 * 4.0);
        stage[ada].send(Request::GoTo(point(to.x, to.y)));
        stage.until(|stage| stage[ada].at() == to);
    }
    assert_eq!(stage.handovers(ada), 0);
}

/// The stage itself checks that no two zones ever own the player.
#[test]
fn crossing_teleporting_and_disconnecting_within_a_few_ticks_applies_each_input_once() {
    for seed in 0..150 {
        let mut stage = Stage::on(field(""), Memory::default(), seed);
        let (ada, greeter) = (stage.join("Ada", [63.0, 63.0]), stage.join("Greeter", [165.0, 165.0]));
        stage.ticks(30);
        let mishap = if seed % 2 == 0 { 0.0 } else { 0.05 };
        stage.post.weather = Weather { delay_ms: seed % 5 * 30, mishap, ..Weather::default() };

        // Over a border, over another, into the pit, and four steps on from where it leads.
        let route = [
            (68.5, 63.0),
            (67.0, 68.5),
            (70.5, 70.5),
            (170.1, 170.0),
            (170.2, 170.0),
            (170.3, 170.0),
            (170.5, 170.0),
        ];
        for (number, (x, z)) in (0..).zip(route) {
            stage[ada].send(Request::MoveTo(point(x, z)));
            stage[ada].send(Request::animate(0, number as f32));
            let pause = stage.rng.u32(..2);
            stage.ticks(pause);
        }
        stage.leave(ada);
        stage.post.weather = Weather::default();
        stage.ticks(30);

        let seen = stage[greeter].animations_of(stage[ada].id());
        assert!(seen.is_sorted_by(|a, b| a < b), "seed {seed}: {seen:?}");
        assert_eq!(stage[greeter].sees("Ada"), None, "seed {seed}");
        let secret = stage[ada].secret();
        let back = stage.rejoin("Ada", &secret);
        assert_eq!(stage[back].at(), Vec2::new(170.5, 170.0), "seed {seed}");
    }
}

#[test]
fn every_command_is_applied_once_and_in_order_through_handovers_and_bad_mail() {
    for seed in 0..10 {
        let mut stage = Stage::on(field(""), Memory::default(), seed);
        let ada = stage.join("Ada", [128.0, 128.0]);
        stage.post.weather = Weather { delay_ms: 40, mishap: 0.02, ..Weather::default() };
        for number in 0..600 {
            let Vec2 { x, y } = Vec2::from_angle(number as f32 * 0.05);
            stage[ada].send(Request::Steer(point(x, y)));
            stage[ada].send(Request::animate(0, number as f32));
            stage.tick();
        }
        stage.ticks(30);
        assert!(stage.handovers(ada) >= 8, "seed {seed}");
        assert_eq!(stage[ada].animations_of(stage[ada].id()), Vec::from_iter(0..600), "seed {seed}");
    }
}

#[test]
fn zones_wake_when_a_player_is_near_and_sleep_when_none_is() {
    let mut stage = Stage::new(field(""));
    let awake = |stage: &Stage| -> Vec<_> {
        stage.zones.iter().filter(|(_, zone)| zone.poll_due_ms().is_some()).map(|(id, _)| *id).collect()
    };
    let ada = stage.join("Ada", [5.0, 5.0]);
    assert_eq!(awake(&stage), [zone(0, 0)]);

    stage[ada].send(Request::GoTo(point(190.0, 5.0)));
    stage.until(|stage| stage[ada].at().x >= 60.0);
    assert_eq!(awake(&stage), [zone(0, 0), zone(1, 0)]);
    stage.until(|stage| awake(stage) == [zone(2, 0)]);

    stage.leave(ada);
    stage.until(|stage| awake(stage).is_empty());
}

#[test]
fn after_a_zone_is_lost_its_players_carry_on_from_their_last_accepted_position() {
    let mut stage = Stage::new(field(r#"{ id = "s", npc = "statue", map = "field", at = [50, 30] }"#));
    let (ada, neighbour) = (stage.join("Ada", [55.0, 30.0]), stage.join("Neighbour", [66.0, 30.0]));
    stage[ada].send(Request::GoTo(point(58.0, 30.0)));
    stage.until(|stage| stage[ada].at().x == 58.0);

    stage.zones.remove(&zone(0, 0));
    stage[ada].send(Request::say("Still here"));
    stage.ticks(10);

    assert_eq!(stage[neighbour].sees("Ada"), Some(Vec2::new(58.0, 30.0)));
    assert_eq!(stage[neighbour].heard(), ["Still here"]);
    assert_eq!((stage[ada].view.entities().count(), stage[ada].goodbye()), (3, None));
}

#[test]
fn while_the_store_is_down_players_keep_running_and_are_handed_over_once_it_is_back() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", [30.0, 30.0]);
    stage.post.weather.store_is_down = true;
    stage[ada].send(Request::GoTo(point(75.0, 30.0)));
    stage.ticks(95);
    assert_eq!((stage[ada].at().x, stage.handovers(ada)), (75.0, 0));

    stage.post.weather.store_is_down = false;
    stage.until(|stage| stage.handovers(ada) == 1);
    assert_eq!(stage[ada].vanishings(), 0);
}

#[test]
fn the_same_seed_gives_the_same_world() {
    let play = |seed| {
        let wolves = r#"{ id = "w", npc = "wolf", map = "field", at = [60, 30], count = 5 }"#;
        let mut stage = Stage::on(field(wolves), Memory::default(), seed);
        let ada = stage.join("Ada", [50.0, 30.0]);
        stage.post.weather = Weather { delay_ms: 80, mishap: 0.05, ..Weather::default() };
        stage[ada].send(Request::GoTo(point(75.0, 30.0)));
        stage.ticks(100);
        std::mem::take(&mut stage[ada].news)
    };
    assert_eq!(play(1), play(1));
    assert_ne!(play(1), play(2));
}

#[test]
fn a_command_that_keeps_killing_its_zone_is_given_up() {
    for hangs_up in [false, true] {
        let mut stage = Stage::new(field(""));
        let (ada, bob) = (stage.join("Ada", [30.0, 30.0]), stage.join("Bob", [30.0, 30.0]));
        stage.fatal_heading = Some(13.0);
        stage[ada].send(Request::Turn(13.0));
        stage[ada].has_hung_up = hangs_up;
        stage.ticks(150);

        stage[bob].send(Request::say("Back"));
        stage.ticks(2);
        assert_eq!(stage[bob].heard(), ["Back"]);
        assert_eq!(
            (stage[bob].sees("Ada").is_none(), !stage.sessions.contains_key(&ada)),
            (hangs_up, hangs_up)
        );
    }
}
