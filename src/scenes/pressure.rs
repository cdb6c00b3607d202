//! Clients that read slowly, send too much, or send nonsense.

use super::worlds::{field, ruled};
use super::{Stage, Who, point};
use crate::client::Request;
use crate::protocol::Protocol;
use crate::wire::{Hello, goodbye, notice, refused};

fn crowd(stage: &mut Stage, count: usize, at: [f32; 2]) -> Vec<Who> {
    let crowd: Vec<_> = (0..count).map(|number| stage.knock(Hello::new(&format!("P{number}")), at)).collect();
    stage.until(|stage| crowd.iter().all(|who| stage[*who].view.me().is_some()));
    crowd
}

#[test]
fn a_client_that_stops_reading_delays_nobody_and_is_caught_up_in_one_small_write() {
    let mut stage = Stage::new(field(""));
    let crowd = crowd(&mut stage, 30, [30.0, 30.0]);
    let (slow, healthy) = (crowd[0], crowd[2]);
    stage[slow].reads_per_write = 0;
    let before = [slow, healthy].map(|who| stage[who].bytes_read);
    for tick in 0..250 {
        let x = if tick / 10 % 2 == 0 { 1.0 } else { -1.0 };
        crowd[1..].iter().for_each(|who| stage[*who].send(Request::Steer(point(x, 0.0))));
        stage.tick();
        assert_eq!(stage[healthy].sees("P1"), Some(stage[crowd[1]].at()));
    }
    stage.leave(crowd[29]);

    stage[slow].reads_per_write = usize::MAX;
    stage.ticks(2);
    let [slow_bytes, healthy_bytes] =
        [(slow, before[0]), (healthy, before[1])].map(|(who, before)| stage[who].bytes_read - before);
    assert!(slow_bytes < 1500 && healthy_bytes > 20_000, "{slow_bytes} and {healthy_bytes} bytes");
    assert_eq!(stage[slow].view.entities().count(), 29);
    assert!(stage[slow].view.entities().all(|entity| stage[healthy].view.get(entity.id) == Some(entity)));
}

#[test]
fn a_client_that_never_reads_is_dropped_before_much_piles_up() {
    for (whispers_per_tick, most_ticks) in [(0, 310), (15, 25)] {
        let mut stage = Stage::new(field(""));
        let crowd = crowd(&mut stage, 31, [30.0, 30.0]);
        let deaf = crowd[30];
        stage[deaf].reads_per_write = 0;
        stage[deaf].ping();
        for tick in 0..most_ticks {
            let whisperers = crowd[tick % 2 * 15..].iter().take(whispers_per_tick);
            whisperers.for_each(|who| stage[*who].send(Request::whisper("P30", &"a".repeat(1000))));
            stage.tick();
        }
        assert_eq!(Vec::from_iter(crowd.iter().filter(|who| stage.sessions[who].is_closed())), [&deaf]);
    }
}

#[test]
fn walking_into_a_crowd_of_a_thousand_on_a_thin_line_is_fine() {
    let mut stage =
        Stage::new(field(r#"{ id = "s", npc = "statue", map = "field", at = [128, 128], count = 1000 }"#));
    let ada = stage.join("Ada", [105.0, 128.0]);
    stage[ada].reads_per_write = 1000;
    stage[ada].send(Request::GoTo(point(128.0, 128.0)));
    stage.until(|stage| stage[ada].at().x == 128.0);
    assert_eq!((stage[ada].view.entities().count(), stage[ada].goodbye()), (1001, None));
}

#[test]
fn a_burst_of_commands_waits_its_turn_and_a_flood_is_cut_off_by_name() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", [30.0, 30.0]);
    (1..=2900).for_each(|number| stage[ada].send(Request::Turn(number as f32)));
    let sent = stage[ada].uplink.len();
    stage.ticks(2);
    assert!(sent - stage[ada].uplink.len() <= 8192);
    stage.ticks(20);
    assert_eq!((stage[ada].me().pose.unwrap().heading, stage[ada].goodbye()), (2900 % 360, None));

    (0..2000).for_each(|_| stage[ada].send(Request::KeepAlive(true)));
    stage.ticks(3);
    assert_eq!(stage[ada].farewell(), "too many commands (commands_per_s = 300)");
}

#[test]
fn each_limit_of_a_session_can_be_set_and_is_named_when_it_is_reached() {
    let limits =
        "limits = { frame_bytes = 300, chat_per_s = 1, login_s = 2, failed_logins = 2, stall_s = 1 }";
    let mut stage = Stage::new(ruled(limits));
    let [long, chatty, deaf] = ["Long", "Chatty", "Deaf"].map(|name| stage.join(name, [30.0, 30.0]));
    let [slow, guesser] = [(); 2].map(|()| stage.connect(Protocol::Native, [30.0, 30.0]));
    stage[long].send(Request::say(&"a".repeat(300)));
    (0..7).for_each(|_| stage[chatty].send(Request::say("Hi")));
    (0..5).for_each(|_| stage[guesser].send(Request::Hello(Hello::new("Deaf"))));
    stage[deaf].reads_per_write = 0;
    for _ in 0..22 {
        stage.play(slow, Request::Ping(0), 1);
    }
    stage[deaf].reads_per_write = usize::MAX;
    stage.tick();

    let named = [
        (long, "frame_bytes = 300"),
        (deaf, "stall_s = 1"),
        (slow, "login_s = 2"),
        (guesser, "failed_logins = 2"),
    ];
    named.into_iter().for_each(|(who, limit)| assert!(stage[who].farewell().contains(limit), "{limit}"));
    let refusals =
        stage[chatty].notices(|it| if let notice::Kind::Refused(it) = it { Some(&*it.detail) } else { None });
    assert_eq!(refusals, ["too many messages; wait a moment (chat_per_s = 1)"]);
    assert_eq!((stage[chatty].heard().len(), stage[guesser].login_refusals().len()), (6, 2));
}

#[test]
fn a_malformed_frame_costs_only_its_sender_the_connection() {
    let frames: [&[u8]; 3] = [b"\xff\xff\xff\xff\xff\xff", b"\x02\x0a\x7f", b"\x05\x4a\x03\x12\x01\xff"];
    let mut stage = Stage::new(field(""));
    let bob = stage.join("Bob", [30.0, 30.0]);
    for (number, frame) in frames.into_iter().enumerate() {
        let sender = stage.join(&format!("P{number}"), [30.0, 30.0]);
        stage[sender].uplink.extend(frame);
        stage.ticks(3);
        assert_eq!(stage[sender].goodbye(), Some(goodbye::Reason::Malformed), "{frame:?}");
        assert_eq!((stage[bob].view.entities().count(), stage[bob].goodbye()), (1, None));
    }
}

#[test]
fn random_frames_in_either_protocol_harm_nobody_else() {
    let mut stage = Stage::new(field(""));
    let bob = stage.join("Bob", [30.0, 30.0]);
    for number in 0..400 {
        let (name, protocol) = (format!("P{number}"), Protocol::ALL[number % 2]);
        let sender = match protocol {
            Protocol::Native => stage.join(&name, [30.0, 30.0]),
            _ => stage.join_l2(&name, [30.0, 30.0]),
        };
        for _ in 0..20 {
            let rng = &mut stage.rng;
            let mut floats = |count| (0..count).map(|_| rng.u32(..).to_be_bytes()).collect::<Vec<_>>();
            // Well-formed frames of random bits, and then one of random bytes.
            let (xyz, kind) = (floats(3), rng.usize(..4));
            let frame = match protocol {
                Protocol::Native => [
                    &[17, [0x1a, 0x22, 0x2a, 0x3a][kind], 15, 0x0d],
                    &xyz[0][..],
                    &[0x15],
                    &xyz[1],
                    &[0x1d],
                    &xyz[2],
                ]
                .concat(),
                _ => [&[[3, 8][kind % 2], 14], &xyz.concat()[..]].concat(),
            };
            stage[sender].uplink.extend(frame);
        }
        stage.ticks(2);
        let noise = stage.rng.u128(..).to_le_bytes().map(|byte| byte % 16);
        stage[sender].uplink.extend(noise);
        stage.leave(sender);
    }
    stage.tick();
    assert_eq!((stage[bob].view.entities().count(), stage[bob].goodbye()), (1, None));
}

#[test]
fn a_storm_of_world_chat_does_not_cost_a_steady_reader_its_connection_or_its_view() {
    let mut stage = Stage::new(field(""));
    let crowd = crowd(&mut stage, 51, [30.0, 30.0]);
    let (reader, runner) = (crowd[50], crowd[0]);
    stage[reader].reads_per_write = 12_500;
    stage[runner].send(Request::Steer(point(0.1, 0.0)));
    for tick in 0..100 {
        crowd[tick % 2 * 25..][..25]
            .iter()
            .for_each(|who| stage[*who].send(Request::shout(&"a".repeat(1000))));
        stage.tick();
        assert!(stage[reader].sees("P0").unwrap().distance(stage[runner].at()) < 0.5);
    }
    assert!(stage[reader].heard().len() > 500 && stage.sessions.contains_key(&reader));
}

#[test]
fn a_request_from_a_later_version_is_refused_and_the_connection_lives() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", [30.0, 30.0]);
    // A request numbered 99, and chat on channel 99.
    stage[ada].uplink.extend(b"\x03\x98\x06\x01\x04\x4a\x02\x08\x63");
    stage.ticks(2);
    assert_eq!((stage[ada].refusals(), stage[ada].goodbye()), (vec![refused::Reason::Unsupported; 2], None));
}
