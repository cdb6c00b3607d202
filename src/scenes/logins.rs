//! Names, secrets, and connections that come and go.

use glam::Vec2;

use super::worlds::field;
use super::{Stage, Weather, point};
use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::model::CloseReason;
use crate::protocol::Protocol;
use crate::store::memory::Memory;
use crate::wire::login_refused::Reason::{InvalidChoice, InvalidName, NameTaken};
use crate::wire::{Hello, goodbye, notice, refused};

const HERE: [f32; 2] = [30.0, 30.0];

#[test]
fn only_its_secret_brings_a_character_back_as_it_was() {
    let mut stage = Stage::new(field(""));
    let wish = Hello { class: "scout".into(), appearance: [("hair".into(), 2)].into(), ..Hello::new("Ada") };
    let ada = stage.enter(wish, HERE);
    stage[ada].send(Request::MoveTo(point(31.0, 30.0)));
    stage[ada].send(Request::Turn(45.0));
    stage.leave(ada);

    let strangers =
        [Hello::new("Ada"), Hello::returning("Ada", "guess")].map(|hello| stage.knock(hello, HERE));
    let back = stage.rejoin("ADA", &stage[ada].secret());

    assert_eq!(strangers.map(|who| stage[who].login_refusals()), [[NameTaken], [NameTaken]]);
    let (me, sheet) = (stage[back].view.me().unwrap(), stage[back].view.sheet());
    let build = me.build.as_ref().unwrap();
    assert_eq!((&*me.name, &*me.template, &*me.race, build.level), ("Ada", "scout", "elf", 3));
    assert_eq!((me.appearance["hair"], build.max_resources["hp"], sheet.stats["wit"]), (2, 80, 14.0));
    assert_eq!((stage[back].at(), me.pose.unwrap().heading), (Vec2::new(31.0, 30.0), 45));
    assert_eq!(stage[back].secret(), "");
}

#[test]
fn a_refused_login_can_be_tried_again_on_the_same_connection() {
    let mut stage = Stage::new(field(""));
    let ada = stage.knock(Hello::new("A\u{200b}da"), HERE);
    stage[ada].send(Request::say("Hello?"));
    stage[ada].send(Request::Hello(Hello { class: "dragon".into(), ..Hello::new("Ada") }));
    stage[ada].send(Request::Hello(Hello::new("Ada")));
    stage.until(|stage| stage[ada].view.me().is_some());
    assert_eq!(stage[ada].login_refusals(), [InvalidName, InvalidChoice]);
    assert_eq!(stage[ada].refusals(), [refused::Reason::NotLoggedIn]);
}

#[test]
fn of_twins_who_sign_up_at_once_one_gets_the_name_and_the_whispers() {
    let mut stage = Stage::new(field(""));
    stage.post.weather.delay_ms = 30;
    let twins = ["Bob", "BOB", "bob", "Ｂｏｂ", "B\u{43e}b"].map(|name| stage.knock(Hello::new(name), HERE));
    let ada = stage.join("Ada", [150.0, 150.0]);
    stage.ticks(5);
    stage[ada].send(Request::whisper("b\u{39f}B", "psst"));
    stage.ticks(3);

    let (winners, losers): (Vec<_>, Vec<_>) =
        twins.iter().map(|who| &stage[*who]).partition(|twin| twin.view.me().is_some());
    assert_eq!(winners.iter().map(|twin| twin.heard()).collect::<Vec<_>>(), [["psst"]]);
    assert!(losers.iter().all(|twin| twin.login_refusals() == [NameTaken] && twin.heard().is_empty()));
}

#[test]
fn an_l2unity_name_never_reaches_a_guest_and_a_guest_never_reaches_an_l2unity_character() {
    let mut stage = Stage::new(field(""));
    let (ada, lin) = (stage.join("Ada", HERE), stage.join_l2("Lin", HERE));
    let auth_result = |stage: &mut Stage, name: &str| {
        let who = stage.connect(Protocol::L2unity, HERE);
        stage[who].pings = false;
        stage[who].send_l2(ClientPacket::AuthRequest { username: name.into() });
        stage.until(|stage| !stage[who].packets.is_empty());
        let ServerPacket::AuthResponse { result } = stage[who].packets[0] else { panic!("not an answer") };
        result
    };
    assert_eq!(["Ada", "lin", ""].map(|name| auth_result(&mut stage, name)), [2, 1, 2]);

    stage.leave(ada);
    stage.leave(lin);
    let guest = stage.knock(Hello::new("Lin"), HERE);
    assert_eq!(["ada", "lin"].map(|name| auth_result(&mut stage, name)), [2, 0]);
    assert_eq!(stage[guest].login_refusals(), [NameTaken]);
}

#[test]
fn the_owner_replaces_an_old_connection_whose_end_then_harms_nothing() {
    for seed in 0..40 {
        let mut stage = Stage::on(field(""), Memory::default(), seed);
        let (old, bob) = (stage.join("Ada", HERE), stage.join("Bob", HERE));
        stage.post.weather = Weather { delay_ms: seed % 4 * 60, ..Weather::default() };
        let new = stage.knock(Hello::returning("Ada", &stage[old].secret()), HERE);
        stage.ticks(seed as u32 / 4);
        stage.leave(old);
        stage.ticks(50);
        stage.post.weather = Weather::default();
        stage.ticks(5);

        stage[bob].send(Request::whisper("Ada", "psst"));
        stage[new].send(Request::MoveTo(point(31.0, 30.0)));
        stage.ticks(3);
        assert_eq!((stage[new].goodbye(), stage[new].heard()), (None, vec!["psst"]), "seed {seed}");
        assert_eq!(
            (stage[bob].sees("Ada"), stage[bob].view.entities().count()),
            (Some(Vec2::new(31.0, 30.0)), 2)
        );
    }
}

#[test]
fn a_connection_that_is_replaced_idle_or_too_new_is_told_why() {
    let mut stage = Stage::new(field(""));
    let (old, idle) = (stage.join("Ada", HERE), stage.join("Idle", HERE));
    let pinging = stage.rejoin("Ada", &stage[old].secret());
    let future = stage.knock(Hello { version: 2, ..Hello::new("Zed") }, HERE);
    stage[idle].pings = false;
    stage.ticks(280);
    assert_eq!(stage[idle].goodbye(), None);
    stage.ticks(30);

    let reasons = [old, idle, future, pinging].map(|who| stage[who].goodbye());
    assert_eq!(
        reasons,
        [Some(goodbye::Reason::Replaced), Some(goodbye::Reason::Idle), Some(goodbye::Reason::Version), None]
    );
    stage.ticks(100);
    assert_eq!(Vec::from_iter(stage.sessions.keys()), [&pinging]);
}

#[test]
fn a_connection_closed_at_any_moment_of_its_login_lets_the_character_go() {
    for ticks in 0..12 {
        let mut stage = Stage::on(field(""), Memory::default(), ticks.into());
        stage.post.weather.delay_ms = 150;
        let lin = stage.connect(Protocol::L2unity, HERE);
        stage[lin].send_l2(ClientPacket::AuthRequest { username: "Lin".into() });
        stage[lin].send_l2(ClientPacket::LoadWorld {});
        stage.ticks(ticks);
        stage.close(lin, CloseReason::Stopping);
        stage.until(|stage| stage.sessions.is_empty());

        let (ada, _) = (stage.join("Ada", HERE), stage.join_l2("Lin", HERE));
        stage.ticks(20);
        assert_eq!(stage[ada].view.entities().count(), 2);
    }
}

#[test]
fn a_crash_at_any_moment_costs_a_runner_at_most_five_seconds_and_leaves_nobody_online() {
    for ticks in (60..130).step_by(7) {
        let mut stage = Stage::on(field(""), Memory::default(), ticks.into());
        let ada = stage.join("Ada", [20.0, 30.0]);
        stage[ada].send(Request::Steer(point(1.0, 0.0)));
        stage.ticks(ticks);

        let mut restarted = Stage::on(field(""), stage.disk.clone(), 0);
        let back = restarted.rejoin("Ada", &stage[ada].secret());
        let lost_s = (stage[ada].at().x - restarted[back].at().x) / 5.0;
        assert!((0.0..=3.2).contains(&lost_s), "{lost_s} s");
    }
}

#[test]
fn others_are_told_who_logs_in_and_off_and_everyone_shares_the_clock() {
    let mut stage = Stage::new(field(""));
    let (ada, bob) = (stage.join("Ada", HERE), stage.join("Bob", [150.0, 150.0]));
    stage.leave(bob);
    stage[ada].send(Request::Ping(77));
    let asked_ms = stage.now_ms;
    stage.ticks(2);

    let mut told = stage[ada].notices(|notice| match notice {
        notice::Kind::LoggedIn(name) => Some(format!("{name} came")),
        notice::Kind::LoggedOff(name) => Some(format!("{name} went")),
        notice::Kind::Pong(pong) if pong.nonce == 77 => Some(format!("clock {}", pong.clock_ms)),
        _ => None,
    });
    told.sort();
    assert_eq!(told, ["Bob came", "Bob went", &format!("clock {asked_ms}")]);
    assert_eq!(stage[ada].view.world().unwrap().day_length_ms, 3_600_000);
}

#[test]
fn a_stop_at_any_moment_of_a_sign_up_gives_the_client_its_secret_or_leaves_the_name_free() {
    for ticks in 0..8 {
        let mut stage = Stage::new(field(""));
        stage.post.weather.store_delay_ms = 250;
        let ada = stage.knock(Hello::new("Ada"), HERE);
        stage.ticks(ticks);
        stage.close(ada, CloseReason::Stopping);
        stage.until(|stage| stage.sessions.is_empty());

        assert_eq!(stage[ada].goodbye(), Some(goodbye::Reason::Stopping));
        let back = stage.rejoin("Ada", &stage[ada].secret());
        assert_eq!(stage[back].secret().is_empty(), ticks > 0);
    }
}

#[test]
fn a_client_that_chose_its_secret_comes_back_without_having_heard_anything() {
    let (mut stage, secret) = (Stage::new(field("")), "s".repeat(32));
    let ada = stage.knock(Hello::returning("Ada", &secret), HERE);
    stage[ada].reads_per_write = 0;
    stage.leave(ada);
    let back = stage.rejoin("Ada", &secret);
    assert_eq!(stage[back].at(), HERE.into());

    let weak = stage.rejoin("Bob", "hunter2");
    assert_eq!(stage[weak].secret().len(), 32);
}

#[test]
fn a_slow_stores_second_answer_is_not_taken_for_that_of_the_next_attempt() {
    let mut stage = Stage::new(field(""));
    let taken = stage.join("Taken", HERE);
    stage.post.weather.store_delay_ms = 1500;
    let ada = stage.knock(Hello::new("Taken"), HERE);
    stage[ada].send(Request::Hello(Hello::new("Ada")));
    stage.ticks(60);
    stage.post.weather = Weather::default();
    stage.until(|stage| stage[taken].sees("Ada").is_some());
    assert_eq!((stage[ada].login_refusals(), stage[ada].secret().len()), (vec![NameTaken], 32));
}

#[test]
fn a_class_that_is_not_on_offer_does_not_keep_out_a_character_that_exists() {
    let mut stage = Stage::new(field(""));
    let ada = stage.enter(Hello { class: "monk".into(), ..Hello::new("Ada") }, HERE);
    let back =
        stage.enter(Hello { class: "closed".into(), ..Hello::returning("Ada", &stage[ada].secret()) }, HERE);
    assert_eq!(stage[back].view.me().unwrap().template, "monk");
}
