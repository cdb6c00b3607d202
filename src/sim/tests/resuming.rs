//! Connections that drop, and owners who come back.

use crate::client::{News, Request};
use crate::model::{Envelope, HubId, ToHub};
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_script};
use crate::sim::worlds::{flat_world, flat_world_with_rules};
use crate::sim::{TestWorld, point};
use crate::wire::{Button, Hello, goodbye, login_refused, notice};

#[test]
fn an_owner_is_never_already_logged_in_after_a_drop_a_silent_loss_or_a_crash() {
    let mut sim = TestWorld::new(flat_world(""));
    let mut old = sim.try_login(Hello::sign_up("Ada", "correct horse")).unwrap();
    for hangs_up in [true, false] {
        sim[old].has_hung_up = hangs_up;
        sim[old].sends_pings = false;
        sim.ticks(5);
        let new = sim.try_login(Hello::with_password("Ada", "correct horse")).unwrap();
        assert_eq!(sim[old].disconnect_reason(), (!hangs_up).then_some(goodbye::Reason::Replaced));
        assert_eq!((sim[new].id(), Vec::from_iter(sim.sessions.keys())), (sim[old].id(), vec![&new]));
        old = new;
    }
    sim.join_l2("Lin", [30.0, 30.0]);

    let mut sim = sim.restarted(flat_world(""));
    let profiles = sim.lookup().search_characters("").unwrap();
    assert_eq!(serde_json::to_string(&profiles).unwrap().matches(r#""is_online":false"#).count(), 2);
    assert!(sim.try_login(Hello::with_password("Ada", "correct horse")).is_ok());
    sim.join_l2("Lin", [30.0, 30.0]);
}

#[test]
fn a_dropped_player_stands_by_and_goes_on_as_the_same_entity_with_its_party_and_its_enemies() {
    for ticks in [0, 1, 2, 3, 90] {
        let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
        let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, [67.0, 30.0]));
        sim.send_and_tick(ada, Request::Invite("Bob".into()), 2);
        sim.send_and_tick(bob, Request::JoinParty("Ada".into()), 2);
        sim.send_and_tick(cy, Request::auto_attack(Button::Primary, sim[ada].id()), 2);
        sim[ada].send(Request::Steer(point(-0.1, 0.0)));
        sim.send_and_tick(ada, Request::Drop(sim[ada].stack("coin").portion(7)), 0);
        sim[ada].has_hung_up = true;
        sim[bob].view_events.clear();
        sim.ticks(ticks);

        let back = sim.log_in_again("Ada", &sim[ada].secret());
        sim.ticks(5);
        assert_eq!((sim[back].id(), sim[back].count("coin")), (sim[ada].id(), 93));
        assert_eq!(sim[back].view.party().members, ["Ada", "Bob"]);
        assert!(sim[back].position_xz().x > 66.8 && sim[cy].me().is_attacking());
        let is_seen = |news: &News| {
            matches!(
                news,
                News::Vanished(_) | News::Notice(notice::Kind::LoggedOff(_) | notice::Kind::LoggedIn(_))
            )
        };
        assert!(!sim[bob].view_events.iter().any(is_seen), "after {ticks} ticks");
    }
}

#[test]
fn a_player_that_is_resumed_in_the_middle_of_a_handover_does_not_flicker() {
    for ticks in 0..25 {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [60.0, 30.0]);
        let bob = sim.join("Bob", [64.0, 30.0]);
        sim.network.faults.store_delay_ms = 150;
        sim.send_and_tick(ada, Request::Steer(point(1.0, 0.0)), ticks);
        let back = sim.log_in_again("Ada", &sim[ada].secret());
        sim.walk(back, [75.0, 30.0]);
        assert_eq!(
            (sim[back].id(), sim[bob].despawn_count(), sim.handover_count(back)),
            (sim[ada].id(), 0, 1)
        );
    }
}

#[test]
fn the_grace_period_ends_and_a_logout_has_none() {
    let mut sim = TestWorld::new(flat_world_with_rules("accounts = { grace_s = 3 }"));
    let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, [30.0, 30.0]));
    sim[ada].has_hung_up = true;
    sim[bob].log_out();
    let mut seen_after = |ticks| {
        sim.ticks(ticks);
        ["Ada", "Bob"].map(|name| sim[cy].position_of(name).is_some())
    };
    assert_eq!([2, 27, 4].map(&mut seen_after), [[true, false], [true, false], [false, false]]);
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    assert_ne!(sim[back].id(), sim[ada].id());
}

#[test]
fn a_hub_that_is_behind_shows_a_resumed_player_no_older_bag_and_no_notice_twice() {
    let script = r#"
        on.command("later", function(player) player:after(2, "pay") end)
        on.timer("pay", function(player) player:give("coin") player:tell("Paid.") end)"#;
    let mut sim = TestWorld::new(arena_with_script(script, &[]));
    // Connections go to the two hubs in turn, so Ada comes back on Bob's.
    sim.join("Bob", [30.0, 30.0]);
    let ada = sim.join("Ada", [32.0, 30.0]);
    sim.send_and_tick(ada, Request::say("/later"), 10);
    sim.network.should_drop =
        |envelope| matches!(envelope, Envelope::Hub(HubId { index: 0, .. }, ToHub::Snapshot(_)));
    sim.until(|sim| sim[ada].count("coin") == 101 && sim[ada].screen_messages().contains(&"Paid."));

    let resumed = sim.send_hello(Hello::returning("Ada", &sim[ada].secret()), [0.0; 2]);
    sim.ticks(10);
    sim.network.should_drop = |_| false;
    sim.ticks(10);
    let coins = sim[resumed]
        .notices(|it| if let notice::Kind::Bag(bag) = it { Some(bag.count("coin")) } else { None });
    assert_eq!(coins, [101]);
    assert!(!sim[resumed].screen_messages().contains(&"Paid."));
}

#[test]
fn a_resume_replaces_its_own_half_open_connection_and_never_another_clients() {
    let mut sim = TestWorld::cluster(flat_world(""), 0);
    let hello =
        |client_id, is_resuming| Hello::returning("Ada", &"s".repeat(32)).as_client(client_id, is_resuming);
    let laptop = sim.try_login(hello(1, false)).unwrap();
    let resumed = sim.try_login(hello(1, true)).unwrap();
    assert_eq!(sim[resumed].id(), sim[laptop].id());

    let phone = sim.try_login(hello(2, false)).unwrap();
    assert_eq!(sim.try_login(hello(1, true)), Err(login_refused::Reason::Replaced));
    sim.ticks(20);
    assert_eq!(sim[phone].disconnect_reason(), None);

    sim[phone].has_hung_up = true;
    sim.ticks(2);
    assert!(sim.try_login(hello(1, true)).is_ok());
}
