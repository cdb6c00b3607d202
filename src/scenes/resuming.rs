//! Connections that drop, and owners who come back.

use super::arena::{PLAIN, arena};
use super::worlds::{field, ruled};
use super::{Stage, point};
use crate::client::{News, Request};
use crate::wire::{Button, Hello, goodbye, notice};

/// Pitfall 6.
#[test]
fn an_owner_is_never_already_logged_in_after_a_drop_a_silent_loss_or_a_crash() {
    let mut stage = Stage::new(field(""));
    let mut old = stage.try_login(Hello::sign_up("Ada", "correct horse")).unwrap();
    for hangs_up in [true, false] {
        (stage[old].has_hung_up, stage[old].pings) = (hangs_up, false);
        stage.ticks(5);
        let new = stage.try_login(Hello::with_password("Ada", "correct horse")).unwrap();
        assert_eq!(stage[old].goodbye(), (!hangs_up).then_some(goodbye::Reason::Replaced));
        assert_eq!((stage[new].id(), Vec::from_iter(stage.sessions.keys())), (stage[old].id(), vec![&new]));
        old = new;
    }
    stage.join_l2("Lin", [30.0, 30.0]);

    let mut stage = stage.restarted(field(""));
    let profiles = stage.books().search("").unwrap();
    assert_eq!(serde_json::to_string(&profiles).unwrap().matches(r#""is_online":false"#).count(), 2);
    assert!(stage.try_login(Hello::with_password("Ada", "correct horse")).is_ok());
    stage.join_l2("Lin", [30.0, 30.0]);
}

#[test]
fn a_dropped_player_stands_by_and_goes_on_as_the_same_entity_with_its_party_and_its_enemies() {
    for ticks in [0, 1, 2, 3, 90] {
        let mut stage = Stage::new(arena(PLAIN, &[]));
        let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| stage.join(name, [67.0, 30.0]));
        stage.play(ada, Request::Invite("Bob".into()), 2);
        stage.play(bob, Request::JoinParty("Ada".into()), 2);
        stage.play(cy, Request::auto_attack(Button::Primary, stage[ada].id()), 2);
        stage[ada].send(Request::Steer(point(-0.1, 0.0)));
        stage.play(ada, Request::Drop(stage[ada].stack("coin").portion(7)), 0);
        stage[ada].has_hung_up = true;
        stage[bob].news.clear();
        stage.ticks(ticks);

        let back = stage.rejoin("Ada", &stage[ada].secret());
        stage.ticks(5);
        assert_eq!((stage[back].id(), stage[back].count("coin")), (stage[ada].id(), 93));
        assert_eq!(stage[back].view.party().members, ["Ada", "Bob"]);
        assert!(stage[back].at().x > 66.8 && stage[cy].me().is_attacking());
        let is_seen = |news: &News| {
            matches!(
                news,
                News::Vanished(_) | News::Notice(notice::Kind::LoggedOff(_) | notice::Kind::LoggedIn(_))
            )
        };
        assert!(!stage[bob].news.iter().any(is_seen), "after {ticks} ticks");
    }
}

#[test]
fn a_player_that_is_resumed_in_the_middle_of_a_handover_does_not_flicker() {
    for ticks in 0..25 {
        let mut stage = Stage::new(field(""));
        let (ada, bob) = (stage.join("Ada", [60.0, 30.0]), stage.join("Bob", [64.0, 30.0]));
        stage.post.weather.store_delay_ms = 150;
        stage.play(ada, Request::Steer(point(1.0, 0.0)), ticks);
        let back = stage.rejoin("Ada", &stage[ada].secret());
        stage.walk(back, [75.0, 30.0]);
        assert_eq!(
            (stage[back].id(), stage[bob].vanishings(), stage.handovers(back)),
            (stage[ada].id(), 0, 1)
        );
    }
}

#[test]
fn the_grace_period_ends_and_a_logout_has_none() {
    let mut stage = Stage::new(ruled("accounts = { grace_s = 3 }"));
    let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| stage.join(name, [30.0, 30.0]));
    stage[ada].has_hung_up = true;
    stage[bob].log_out();
    let mut seen_after = |ticks| {
        stage.ticks(ticks);
        ["Ada", "Bob"].map(|name| stage[cy].sees(name).is_some())
    };
    assert_eq!([2, 27, 4].map(&mut seen_after), [[true, false], [true, false], [false, false]]);
    let back = stage.rejoin("Ada", &stage[ada].secret());
    assert_ne!(stage[back].id(), stage[ada].id());
}
