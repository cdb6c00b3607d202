//! Clients that read slowly, send too much, or send nonsense.

use crate::client::Request;
use crate::protocol::Protocol;
use crate::sim::worlds::{flat_world, flat_world_with_rules};
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::{Hello, goodbye, notice, refused};

fn join_crowd(sim: &mut TestWorld, count: usize, at: [f32; 2]) -> Vec<ClientId> {
    let crowd: Vec<_> =
        (0..count).map(|number| sim.send_hello(Hello::new(&format!("P{number}")), at)).collect();
    sim.until(|sim| crowd.iter().all(|client| sim[*client].view.me().is_some()));
    crowd
}

#[test]
fn a_client_that_stops_reading_delays_nobody_and_is_caught_up_in_one_small_write() {
    let mut sim = TestWorld::new(flat_world(""));
    let crowd = join_crowd(&mut sim, 30, [30.0, 30.0]);
    let slow = crowd[0];
    let healthy = crowd[2];
    sim[slow].read_bytes_per_write = 0;
    let before = [slow, healthy].map(|client| sim[client].bytes_read);
    for tick in 0..250 {
        let x = if tick / 10 % 2 == 0 { 1.0 } else { -1.0 };
        for client in &crowd[1..] {
            sim[*client].send(Request::Steer(point(x, 0.0)));
        }
        sim.tick();
        assert_eq!(sim[healthy].position_of("P1"), Some(sim[crowd[1]].position_xz()));
    }
    sim.leave(crowd[29]);

    sim[slow].read_bytes_per_write = usize::MAX;
    sim.ticks(2);
    let [slow_bytes, healthy_bytes] =
        [(slow, before[0]), (healthy, before[1])].map(|(client, before)| sim[client].bytes_read - before);
    assert!(slow_bytes < 1500 && healthy_bytes > 20_000, "{slow_bytes} and {healthy_bytes} bytes");
    assert_eq!(sim[slow].view.entities().count(), 29);
    assert!(sim[slow].view.entities().all(|entity| sim[healthy].view.get(entity.id) == Some(entity)));
}

#[test]
fn a_client_that_never_reads_is_dropped_before_much_piles_up() {
    for (whispers_per_tick, most_ticks) in [(0, 310), (15, 25)] {
        let mut sim = TestWorld::new(flat_world(""));
        let crowd = join_crowd(&mut sim, 31, [30.0, 30.0]);
        let non_reader = crowd[30];
        sim[non_reader].read_bytes_per_write = 0;
        sim[non_reader].ping();
        for tick in 0..most_ticks {
            let whisperers = crowd[tick % 2 * 15..].iter().take(whispers_per_tick);
            for client in whisperers {
                sim[*client].send(Request::whisper("P30", &"a".repeat(1000)));
            }
            sim.tick();
        }
        assert_eq!(
            Vec::from_iter(crowd.iter().filter(|client| sim.sessions[client].is_closed())),
            [&non_reader]
        );
    }
}

#[test]
fn walking_into_a_crowd_of_a_thousand_on_a_thin_line_is_fine() {
    let mut sim = TestWorld::new(flat_world(
        r#"{ id = "s", npc = "statue", map = "field", at = [128, 128], count = 1000 }"#,
    ));
    let ada = sim.join("Ada", [105.0, 128.0]);
    sim[ada].read_bytes_per_write = 1000;
    sim[ada].send(Request::GoTo(point(128.0, 128.0)));
    sim.until(|sim| sim[ada].position_xz().x == 128.0);
    assert_eq!((sim[ada].view.entities().count(), sim[ada].disconnect_reason()), (1001, None));
}

#[test]
fn a_burst_of_commands_waits_its_turn_and_a_flood_is_cut_off_by_name() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    for number in 1..=2900 {
        sim[ada].send(Request::Turn(number as f32));
    }
    let sent = sim[ada].uplink.len();
    sim.ticks(2);
    assert!(sent - sim[ada].uplink.len() <= 8192);
    sim.ticks(20);
    assert_eq!((sim[ada].me().pose.unwrap().heading, sim[ada].disconnect_reason()), (2900 % 360, None));

    for _ in 0..2000 {
        sim[ada].send(Request::KeepAlive(true));
    }
    sim.ticks(3);
    assert_eq!(sim[ada].disconnect_detail(), "too many commands (commands_per_s = 300)");
}

#[test]
fn each_limit_of_a_session_can_be_set_and_is_named_when_it_is_reached() {
    let limits =
        "limits = { frame_bytes = 300, chat_per_s = 1, login_s = 2, failed_logins = 2, stall_s = 1 }";
    let mut sim = TestWorld::new(flat_world_with_rules(limits));
    let [long, chatty, non_reader] = ["Long", "Chatty", "Deaf"].map(|name| sim.join(name, [30.0, 30.0]));
    let [slow, guesser] = [(); 2].map(|()| sim.connect(Protocol::Native, [30.0, 30.0]));
    sim[long].send(Request::say(&"a".repeat(300)));
    for _ in 0..7 {
        sim[chatty].send(Request::say("Hi"));
    }
    for _ in 0..5 {
        sim[guesser].send(Request::Hello(Hello::new("Deaf")));
    }
    sim[non_reader].read_bytes_per_write = 0;
    for _ in 0..22 {
        sim.send_and_tick(slow, Request::Ping(0), 1);
    }
    sim[non_reader].read_bytes_per_write = usize::MAX;
    sim.tick();

    let named = [
        (long, "frame_bytes = 300"),
        (non_reader, "stall_s = 1"),
        (slow, "login_s = 2"),
        (guesser, "failed_logins = 2"),
    ];
    for (client, limit) in named {
        assert!(sim[client].disconnect_detail().contains(limit), "{limit}");
    }
    let refusals =
        sim[chatty].notices(|it| if let notice::Kind::Refused(it) = it { Some(&*it.detail) } else { None });
    assert_eq!(refusals, ["too many messages; wait a moment (chat_per_s = 1)"]);
    assert_eq!((sim[chatty].chat_lines().len(), sim[guesser].login_refusals().len()), (6, 2));
}

#[test]
fn a_malformed_frame_costs_only_its_sender_the_connection() {
    let frames: [&[u8]; 3] = [b"\xff\xff\xff\xff\xff\xff", b"\x02\x0a\x7f", b"\x05\x4a\x03\x12\x01\xff"];
    let mut sim = TestWorld::new(flat_world(""));
    let bob = sim.join("Bob", [30.0, 30.0]);
    for (number, frame) in frames.into_iter().enumerate() {
        let sender = sim.join(&format!("P{number}"), [30.0, 30.0]);
        sim[sender].uplink.extend(frame);
        sim.ticks(3);
        assert_eq!(sim[sender].disconnect_reason(), Some(goodbye::Reason::Malformed), "{frame:?}");
        assert_eq!((sim[bob].view.entities().count(), sim[bob].disconnect_reason()), (1, None));
    }
}

#[test]
fn random_frames_in_either_protocol_harm_nobody_else() {
    let mut sim = TestWorld::new(flat_world(""));
    let bob = sim.join("Bob", [30.0, 30.0]);
    for number in 0..400 {
        let name = format!("P{number}");
        let protocol = Protocol::ALL[number % 2];
        let sender = match protocol {
            Protocol::Native => sim.join(&name, [30.0, 30.0]),
            _ => sim.join_l2(&name, [30.0, 30.0]),
        };
        for _ in 0..20 {
            let rng = &mut sim.rng;
            let mut floats = |count| (0..count).map(|_| rng.u32(..).to_be_bytes()).collect::<Vec<_>>();
            // Well-formed frames of random bits, and then one of random bytes.
            let xyz = floats(3);
            let kind = rng.usize(..4);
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
            sim[sender].uplink.extend(frame);
        }
        sim.ticks(2);
        let noise = sim.rng.u128(..).to_le_bytes().map(|byte| byte % 16);
        sim[sender].uplink.extend(noise);
        sim.leave(sender);
    }
    sim.tick();
    assert_eq!((sim[bob].view.entities().count(), sim[bob].disconnect_reason()), (1, None));
}

#[test]
fn a_storm_of_world_chat_does_not_cost_a_steady_reader_its_connection_or_its_view() {
    let mut sim = TestWorld::new(flat_world(""));
    let crowd = join_crowd(&mut sim, 51, [30.0, 30.0]);
    let reader = crowd[50];
    let runner = crowd[0];
    sim[reader].read_bytes_per_write = 12_500;
    sim[runner].send(Request::Steer(point(0.1, 0.0)));
    for tick in 0..100 {
        for client in &crowd[tick % 2 * 25..][..25] {
            sim[*client].send(Request::shout(&"a".repeat(1000)));
        }
        sim.tick();
        assert!(sim[reader].position_of("P0").unwrap().distance(sim[runner].position_xz()) < 0.5);
    }
    assert!(sim[reader].chat_lines().len() > 500 && sim.sessions.contains_key(&reader));
}

#[test]
fn a_request_from_a_later_version_is_refused_and_the_connection_lives() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    // A request numbered 99, and chat on channel 99.
    sim[ada].uplink.extend(b"\x03\x98\x06\x01\x04\x4a\x02\x08\x63");
    sim.ticks(2);
    assert_eq!(
        (sim[ada].refusals(), sim[ada].disconnect_reason()),
        (vec![refused::Reason::Unsupported; 2], None)
    );
}
