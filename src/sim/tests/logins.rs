//! Names, secrets, and connections that come and go.

use glam::Vec2;

use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::model::CloseReason;
use crate::protocol::Protocol;
use crate::sim::worlds::flat_world;
use crate::sim::{NetworkFaults, TestWorld, point};
use crate::store::memory::MemoryBackend;
use crate::wire::login_refused::Reason::{InvalidChoice, InvalidName, NameTaken};
use crate::wire::{Hello, goodbye, notice, refused};

const START_POSITION: [f32; 2] = [30.0, 30.0];

#[test]
fn only_its_secret_brings_a_character_back_as_it_was() {
    let mut sim = TestWorld::new(flat_world(""));
    let options =
        Hello { class: "scout".into(), appearance: [("hair".into(), 2)].into(), ..Hello::new("Ada") };
    let ada = sim.enter_world(options, START_POSITION);
    sim[ada].send(Request::MoveTo(point(31.0, 30.0)));
    sim[ada].send(Request::Turn(45.0));
    sim.leave(ada);

    let strangers = [Hello::new("Ada"), Hello::returning("Ada", "guess")]
        .map(|hello| sim.send_hello(hello, START_POSITION));
    let back = sim.log_in_again("ADA", &sim[ada].secret());

    assert_eq!(strangers.map(|client| sim[client].login_refusals()), [[NameTaken], [NameTaken]]);
    let me = sim[back].view.me().unwrap();
    let sheet = sim[back].view.sheet();
    let build = me.build.as_ref().unwrap();
    assert_eq!((&*me.name, &*me.template, &*me.race, build.level), ("Ada", "scout", "elf", 3));
    assert_eq!((me.appearance["hair"], build.max_resources["hp"], sheet.stats["wit"]), (2, 80, 14.0));
    assert_eq!((sim[back].position_xz(), me.pose.unwrap().heading), (Vec2::new(31.0, 30.0), 45));
    assert_eq!(sim[back].secret(), "");
}

#[test]
fn a_refused_login_can_be_tried_again_on_the_same_connection() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.send_hello(Hello::new("A\u{200b}da"), START_POSITION);
    sim[ada].send(Request::say("Hello?"));
    sim[ada].send(Request::Hello(Hello { class: "dragon".into(), ..Hello::new("Ada") }));
    sim[ada].send(Request::Hello(Hello::new("Ada")));
    sim.until(|sim| sim[ada].view.me().is_some());
    assert_eq!(sim[ada].login_refusals(), [InvalidName, InvalidChoice]);
    assert_eq!(sim[ada].refusals(), [refused::Reason::NotLoggedIn]);
}

#[test]
fn of_twins_who_sign_up_at_once_one_gets_the_name_and_the_whispers() {
    let mut sim = TestWorld::new(flat_world(""));
    sim.network.faults.delay_ms = 30;
    let twins = ["Bob", "BOB", "bob", "Ｂｏｂ", "B\u{43e}b"]
        .map(|name| sim.send_hello(Hello::new(name), START_POSITION));
    let ada = sim.join("Ada", [150.0, 150.0]);
    sim.ticks(5);
    sim[ada].send(Request::whisper("b\u{39f}B", "psst"));
    sim.ticks(3);

    let (winners, losers): (Vec<_>, Vec<_>) =
        twins.iter().map(|client| &sim[*client]).partition(|twin| twin.view.me().is_some());
    assert_eq!(winners.iter().map(|twin| twin.chat_lines()).collect::<Vec<_>>(), [["psst"]]);
    assert!(losers.iter().all(|twin| twin.login_refusals() == [NameTaken] && twin.chat_lines().is_empty()));
}

#[test]
fn an_l2unity_name_never_reaches_a_guest_and_a_guest_never_reaches_an_l2unity_character() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", START_POSITION);
    let lin = sim.join_l2("Lin", START_POSITION);
    let auth_result = |sim: &mut TestWorld, name: &str| {
        let client = sim.connect(Protocol::L2unity, START_POSITION);
        sim[client].sends_pings = false;
        sim[client].send_l2(ClientPacket::AuthRequest { username: name.into() });
        sim.until(|sim| !sim[client].l2_packets.is_empty());
        let ServerPacket::AuthResponse { result } = sim[client].l2_packets[0] else {
            panic!("not an answer")
        };
        result
    };
    assert_eq!(["Ada", "lin", ""].map(|name| auth_result(&mut sim, name)), [2, 1, 2]);

    sim.leave(ada);
    sim.leave(lin);
    let guest = sim.send_hello(Hello::new("Lin"), START_POSITION);
    assert_eq!(["ada", "lin"].map(|name| auth_result(&mut sim, name)), [2, 0]);
    assert_eq!(sim[guest].login_refusals(), [NameTaken]);
}

#[test]
fn the_owner_replaces_an_old_connection_whose_end_then_harms_nothing() {
    for seed in 0..40 {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), seed);
        let old = sim.join("Ada", START_POSITION);
        let bob = sim.join("Bob", START_POSITION);
        sim.network.faults = NetworkFaults { delay_ms: seed % 4 * 60, ..NetworkFaults::default() };
        let new = sim.send_hello(Hello::returning("Ada", &sim[old].secret()), START_POSITION);
        sim.ticks(seed as u32 / 4);
        sim.leave(old);
        sim.ticks(50);
        sim.network.faults = NetworkFaults::default();
        sim.ticks(5);

        sim[bob].send(Request::whisper("Ada", "psst"));
        sim[new].send(Request::MoveTo(point(31.0, 30.0)));
        sim.ticks(3);
        assert_eq!(
            (sim[new].disconnect_reason(), sim[new].chat_lines()),
            (None, vec!["psst"]),
            "seed {seed}"
        );
        assert_eq!(
            (sim[bob].position_of("Ada"), sim[bob].view.entities().count()),
            (Some(Vec2::new(31.0, 30.0)), 2)
        );
    }
}

#[test]
fn a_connection_that_is_replaced_idle_or_too_new_is_told_why() {
    let mut sim = TestWorld::new(flat_world(""));
    let old = sim.join("Ada", START_POSITION);
    let idle = sim.join("Idle", START_POSITION);
    let pinging = sim.log_in_again("Ada", &sim[old].secret());
    let future = sim.send_hello(Hello { version: 2, ..Hello::new("Zed") }, START_POSITION);
    sim[idle].sends_pings = false;
    sim.ticks(280);
    assert_eq!(sim[idle].disconnect_reason(), None);
    sim.ticks(30);

    let reasons = [old, idle, future, pinging].map(|client| sim[client].disconnect_reason());
    assert_eq!(
        reasons,
        [Some(goodbye::Reason::Replaced), Some(goodbye::Reason::Idle), Some(goodbye::Reason::Version), None]
    );
    sim.ticks(100);
    assert_eq!(Vec::from_iter(sim.sessions.keys()), [&pinging]);
}

#[test]
fn a_connection_closed_at_any_moment_of_its_login_lets_the_character_go() {
    for ticks in 0..12 {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), ticks.into());
        sim.network.faults.delay_ms = 150;
        let lin = sim.connect(Protocol::L2unity, START_POSITION);
        sim[lin].send_l2(ClientPacket::AuthRequest { username: "Lin".into() });
        sim[lin].send_l2(ClientPacket::LoadWorld {});
        sim.ticks(ticks);
        sim.close(lin, CloseReason::Stopping);
        sim.until(|sim| sim.sessions.is_empty());

        let ada = sim.join("Ada", START_POSITION);
        sim.join_l2("Lin", START_POSITION);
        sim.ticks(20);
        assert_eq!(sim[ada].view.entities().count(), 2);
    }
}

#[test]
fn a_crash_at_any_moment_costs_a_runner_at_most_five_seconds_and_leaves_nobody_online() {
    for ticks in (60..130).step_by(7) {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), ticks.into());
        let ada = sim.join("Ada", [20.0, 30.0]);
        sim[ada].send(Request::Steer(point(1.0, 0.0)));
        sim.ticks(ticks);

        let mut restarted = TestWorld::with_disk(flat_world(""), sim.disk.clone(), 0);
        let back = restarted.log_in_again("Ada", &sim[ada].secret());
        let lost_s = (sim[ada].position_xz().x - restarted[back].position_xz().x) / 5.0;
        assert!((0.0..=3.2).contains(&lost_s), "{lost_s} s");
    }
}

#[test]
fn others_are_told_who_logs_in_and_off_and_everyone_shares_the_clock() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", START_POSITION);
    let bob = sim.join("Bob", [150.0, 150.0]);
    sim.leave(bob);
    sim[ada].send(Request::Ping(77));
    let asked_ms = sim.now_ms;
    sim.ticks(2);

    let mut notices = sim[ada].notices(|notice| match notice {
        notice::Kind::LoggedIn(name) => Some(format!("{name} came")),
        notice::Kind::LoggedOff(name) => Some(format!("{name} went")),
        notice::Kind::Pong(pong) if pong.nonce == 77 => Some(format!("clock {}", pong.clock_ms)),
        _ => None,
    });
    notices.sort();
    assert_eq!(notices, ["Bob came", "Bob went", &format!("clock {asked_ms}")]);
    assert_eq!(sim[ada].view.world().unwrap().day_length_ms, 3_600_000);
}

#[test]
fn a_stop_at_any_moment_of_a_sign_up_gives_the_client_its_secret_or_leaves_the_name_free() {
    for ticks in 0..8 {
        let mut sim = TestWorld::new(flat_world(""));
        sim.network.faults.store_delay_ms = 250;
        let ada = sim.send_hello(Hello::new("Ada"), START_POSITION);
        sim.ticks(ticks);
        sim.close(ada, CloseReason::Stopping);
        sim.until(|sim| sim.sessions.is_empty());

        assert_eq!(sim[ada].disconnect_reason(), Some(goodbye::Reason::Stopping));
        let back = sim.log_in_again("Ada", &sim[ada].secret());
        assert_eq!(sim[back].secret().is_empty(), ticks > 0);
    }
}

#[test]
fn a_client_that_chose_its_secret_comes_back_without_having_heard_anything() {
    let mut sim = TestWorld::new(flat_world(""));
    let secret = "s".repeat(32);
    let ada = sim.send_hello(Hello::returning("Ada", &secret), START_POSITION);
    sim[ada].read_bytes_per_write = 0;
    sim.leave(ada);
    let back = sim.log_in_again("Ada", &secret);
    assert_eq!(sim[back].position_xz(), START_POSITION.into());

    let weak = sim.log_in_again("Bob", "hunter2");
    assert_eq!(sim[weak].secret().len(), 32);
}

#[test]
fn a_slow_stores_second_answer_is_not_taken_for_that_of_the_next_attempt() {
    let mut sim = TestWorld::new(flat_world(""));
    let taken = sim.join("Taken", START_POSITION);
    sim.network.faults.store_delay_ms = 1500;
    let ada = sim.send_hello(Hello::new("Taken"), START_POSITION);
    sim[ada].send(Request::Hello(Hello::new("Ada")));
    sim.ticks(60);
    sim.network.faults = NetworkFaults::default();
    sim.until(|sim| sim[taken].position_of("Ada").is_some());
    assert_eq!((sim[ada].login_refusals(), sim[ada].secret().len()), (vec![NameTaken], 32));
}

#[test]
fn a_class_that_is_not_on_offer_does_not_keep_out_a_character_that_exists() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.enter_world(Hello { class: "monk".into(), ..Hello::new("Ada") }, START_POSITION);
    let back = sim.enter_world(
        Hello { class: "closed".into(), ..Hello::returning("Ada", &sim[ada].secret()) },
        START_POSITION,
    );
    assert_eq!(sim[back].view.me().unwrap().template, "monk");
}
