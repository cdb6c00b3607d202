//! A request with an id gets exactly one answer, which repeats the id.

use glam::Vec3;

use crate::client::{News, Request};
use crate::model::{Envelope, ToDirectory};
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_script};
use crate::sim::worlds::world_from_ascii;
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::refused::Reason;
use crate::wire::{Button, Hello};

/// Ada and Bob stand on the two sides of a border, near a dummy.
fn two_players() -> (TestWorld, ClientId, ClientId) {
    let mut sim = TestWorld::cluster(arena(DETERMINISTIC_COMBAT, &[("dummy", [63.0, 31.0])]), 0);
    let ada = sim.join("Ada", [63.0, 30.0]);
    let bob = sim.join("Bob", [65.0, 30.0]);
    sim.ticks(5);
    (sim, ada, bob)
}

fn answer_count(sim: &TestWorld, client: ClientId) -> usize {
    sim[client].view_events.iter().filter(|news| matches!(news, News::Answer(..))).count()
}

#[test]
fn requests_of_every_kind_that_are_sent_together_each_get_their_own_answer() {
    let (mut sim, ada, _) = two_players();
    let coins = sim[ada].stack("coin");
    let dummy = sim[ada].entity_named("dummy").id;
    let cases = [
        (Request::Drop(coins.portion(1)), Ok(())),
        (Request::Target(999_999), Err(Reason::UnknownTarget)),
        (Request::Drop(coins.portion(1000)), Err(Reason::BadCount)),
        (Request::Turn(90.0), Ok(())),
        (Request::Turn(f32::NAN), Err(Reason::NotFinite)),
        (Request::act(Button::Primary, dummy), Ok(())),
        (Request::Respawn(true), Err(Reason::NotDead)),
        (Request::say("Hello"), Ok(())),
        (Request::shout("Hello"), Ok(())),
        (Request::whisper("Bob", "Hello"), Ok(())),
        (Request::whisper("Nobody", "Hello"), Err(Reason::NotOnline)),
        (Request::tell_party("Hello"), Err(Reason::NotInParty)),
        (Request::Invite("Bob".into()), Ok(())),
        (Request::Ignore("Bob".into()), Ok(())),
        (Request::set_password("", "short"), Err(Reason::WeakPassword)),
        (Request::custom("missing", "1"), Err(Reason::NoScript)),
        (Request::talk(0, ""), Ok(())),
        (Request::CancelTrade(true), Err(Reason::NoTrade)),
    ];
    let ids = cases.clone().map(|(request, _)| sim[ada].send_with_id(request));
    sim.ticks(30);
    for (id, (request, expected)) in ids.into_iter().zip(&cases) {
        assert_eq!(sim[ada].answer_to(id), Some(*expected), "{request:?}");
    }
    assert_eq!((answer_count(&sim, ada), sim[ada].answers()), (cases.len(), vec![]));
}

#[test]
fn an_answer_comes_after_the_view_that_shows_its_effect() {
    let (mut sim, ada, _) = two_players();
    let dummy = sim[ada].entity_named("dummy").id;
    sim[ada].view_events.clear();
    sim.request(ada, Request::Target(dummy)).unwrap();
    let position = |wanted: News| sim[ada].view_events.iter().position(|news| *news == wanted).unwrap();
    assert!(position(News::Retargeted(sim[ada].id())) < position(News::Answer(1, Ok(()))));
}

#[test]
fn a_stored_request_waits_for_the_disk_while_a_later_one_is_answered() {
    let mut sim =
        TestWorld::new(arena_with_script("on.command('pay', function(player) player:give('coin') end)", &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim.network.faults.store_delay_ms = 600;
    let paying = sim[ada].send_with_id(Request::say("/pay"));
    sim.request(ada, Request::Turn(10.0)).unwrap();
    assert_eq!(sim[ada].answer_to(paying), None);
    assert_eq!((sim.wait_for_answer(ada, paying), sim[ada].count("coin")), (Ok(()), 101));
}

#[test]
fn a_route_is_answered_when_its_search_has_run_however_late() {
    let mut rows = vec![format!("{0}@{0}", ".".repeat(60)); 120];
    rows.push(".".repeat(121));
    rows[0].replace_range(117.., "@.@.");
    rows[1].replace_range(117.., "@@@.");
    let rows: Vec<_> = rows.iter().map(String::as_str).collect();
    let mut sim = TestWorld::new(world_from_ascii(1.0, &rows, ""));
    let ada = sim.join("Ada", [59.5, 0.5]);
    assert_eq!(sim.request(ada, Request::GoTo(point(61.5, 0.5))), Ok(()));

    // The first search was costly, so the next has to wait.
    let walled_in = sim[ada].send_with_id(Request::GoTo(point(118.5, 0.5)));
    sim.tick();
    assert_eq!(sim[ada].answer_to(walled_in), None);
    assert_eq!(sim.wait_for_answer(ada, walled_in), Err(Reason::Unreachable));
}

#[test]
fn a_route_that_is_replaced_before_its_search_is_superseded_and_silently_so_without_an_id() {
    let (mut sim, ada, _) = two_players();
    let nowhere = || Request::GoTo(point(-50.0, 30.0));
    for later in [
        Request::GoTo(point(60.0, 30.0)),
        Request::Steer(point(0.0, 0.0)),
        Request::move_by(1, Vec3::Z / 8.0, 0),
    ] {
        sim[ada].send(nowhere());
        let replaced = sim[ada].send_with_id(nowhere());
        sim[ada].send(later);
        assert_eq!(sim.wait_for_answer(ada, replaced), Err(Reason::Superseded));
    }
    assert_eq!(sim[ada].refusals(), []);
}

#[test]
fn an_acceptance_is_answered_when_the_trade_is_made_changed_or_left() {
    let (mut sim, ada, bob) = two_players();
    let accept = |sim: &mut TestWorld, client: ClientId| {
        sim.ticks(5);
        let number = sim[client].view.trading().theirs.as_ref().unwrap().number;
        let id = sim[client].send_with_id(Request::Accept(number));
        sim.ticks(5);
        id
    };
    let offer = |sim: &mut TestWorld, from: ClientId, to: ClientId, coins: u32| {
        let request = Request::offer(sim[to].id(), [sim[from].stack("coin").portion(coins)]);
        sim.request(from, request).unwrap();
    };
    offer(&mut sim, ada, bob, 1);
    offer(&mut sim, bob, ada, 5);
    let accepted = accept(&mut sim, ada);
    assert_eq!(sim[ada].answer_to(accepted), None);
    offer(&mut sim, bob, ada, 4);
    assert_eq!(sim.wait_for_answer(ada, accepted), Err(Reason::OfferChanged));

    let repeated = accept(&mut sim, ada);
    let accepted = accept(&mut sim, ada);
    assert_eq!(sim[ada].answer_to(repeated), Some(Err(Reason::Superseded)));
    let accepted_too = accept(&mut sim, bob);
    assert_eq!(
        (sim.wait_for_answer(ada, accepted), sim.wait_for_answer(bob, accepted_too)),
        (Ok(()), Ok(()))
    );
    assert_eq!(sim[ada].count("coin"), 103);

    for (leaver, expected) in [(ada, Reason::NoTrade), (bob, Reason::PartnerLeft)] {
        sim.ticks(5);
        offer(&mut sim, ada, bob, 1);
        offer(&mut sim, bob, ada, 1);
        let accepted = accept(&mut sim, ada);
        sim.request(leaver, Request::CancelTrade(true)).unwrap();
        assert_eq!(sim.wait_for_answer(ada, accepted), Err(expected));
    }
}

#[test]
fn a_whisper_that_is_lost_on_the_way_has_an_unknown_outcome() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim.network.should_drop = |envelope| matches!(envelope, Envelope::Directory(ToDirectory::Whisper { .. }));
    assert_eq!(sim.request(ada, Request::whisper("Ada", "Hello")), Err(Reason::OutcomeUnknown));
}

#[test]
fn the_lobby_answers_too_and_a_ping_keeps_its_own_answer() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.try_login(Hello::new("Ada").for_lobby()).unwrap();
    sim[ada].send_with_id(Request::Ping(7));
    assert_eq!(sim.request(ada, Request::say("Hello")), Err(Reason::NotLoggedIn));
    assert_eq!(sim.request(ada, Request::set_password("", "correct horse")), Ok(()));
    assert_eq!(sim.request(ada, Request::set_password("wrong", "other horse")), Err(Reason::WrongPassword));
    assert_eq!(answer_count(&sim, ada), 3);
}
