//! Pitfalls 25 and 28: waits run their length, and no longer, whatever becomes of the player or the clock.

use super::yard::{YARD, Yard, command, effects, ogre, pause};
use crate::client::Request;
use crate::scenes::{Stage, Who};
use crate::wire::Button::Primary;
use crate::wire::refused::Reason;

const HERE: [f32; 2] = [63.5, 30.0];
const HOUR_MS: u64 = 3_600_000;

/// Restarts the server with its clock an hour earlier, and logs Ada in again.
fn set_back(old: &Stage, ada: Who, yard: Yard<'_>) -> (Stage, Who) {
    let mut stage = old.restarted(yard.content());
    stage.now_ms -= HOUR_MS;
    let ada = stage.rejoin("Ada", &old[ada].secret());
    (stage, ada)
}

#[test]
fn a_poisoned_player_neither_rests_nor_escapes_by_logging_out() {
    let yard = Yard { combat: "fight_s = 0", ..YARD };
    let (mut stage, ada) = yard.with_ada(HERE);
    let bob = stage.join("Bob", [65.0, 30.0]);
    let id = stage[ada].id();
    command(&mut stage, ada, "/self poison");
    stage[ada].log_out();
    stage.until(|stage| stage[bob].sees("Ada").is_none());
    let healths: Vec<_> = stage[bob].hits_on(id).iter().map(|hit| hit.health).collect();
    assert_eq!(healths[..4], [97, 94, 91, 88]);
    let back = stage.rejoin("Ada", &stage[ada].secret());
    assert!(stage[back].hp() <= 87);
}

#[test]
fn an_effect_that_is_renewed_after_a_reload_takes_its_new_definition() {
    let yard = Yard { effects: "{ id = 'charm', duration_s = 60, stats = { attack = 1 } }", ..YARD };
    let (mut stage, ada) = yard.with_ada(HERE);
    command(&mut stage, ada, "/self charm");
    stage.ticks(100);
    let effects = "{ id = 'charm', duration_s = 2, damage = 1, stats = { attack = 7 } }";
    stage.reload(Yard { effects, ..YARD }.content());
    command(&mut stage, ada, "/self charm");
    assert_eq!(stage[ada].view.sheet().stats["attack"], 17.0);
    stage.ticks(30);
    assert_eq!((stage[ada].view.sheet().stats["attack"], stage[ada].hp()), (10.0, 98));
}

#[test]
fn a_pause_of_the_server_loses_no_swing_and_does_not_bunch_a_poison() {
    let (mut stage, ada) =
        Yard { ogre_at: Some([65.0, 30.0]), club: "stats = { attack_speed = -59 }", ..YARD }.with_ada(HERE);
    command(&mut stage, ada, "/self poison");
    stage.play(ada, Request::act(Primary, ogre(&stage, ada).id), 2);
    pause(&mut stage, 4);
    stage.ticks(5);
    assert_eq!((ogre(&stage, ada).resource("hp"), stage[ada].hp()), (990, 97));
}

#[test]
fn a_clock_that_is_set_back_prolongs_no_pile_and_no_respawn() {
    let yard = Yard { stats: "attack = 9999", ogre_at: Some([65.0, 30.0]), ..YARD };
    let (mut stage, ada) = yard.with_ada(HERE);
    stage.slay(ada, "ogre");
    for item in ["potion", "elixir"] {
        stage.ask(ada, Request::Drop(stage[ada].stack(item).portion(1))).unwrap();
    }
    let (mut stage, ada) = set_back(&stage, ada, yard);
    stage.ticks(35);
    assert_eq!(stage.ask(ada, Request::PickUp(stage[ada].pile("potion").unwrap().id)), Ok(()));
    assert!(stage[ada].pile("elixir").is_some() && stage[ada].sees("ogre").is_none());
    stage.ticks(320);
    assert!(stage[ada].pile("elixir").is_none() && stage[ada].sees("ogre").is_some());
    assert_eq!(stage.books().audit().unwrap().totals["elixir"].destroyed, 1);
}

#[test]
fn a_pause_of_the_server_does_not_count_towards_a_piles_time() {
    let (mut stage, ada) = YARD.with_ada(HERE);
    stage.ask(ada, Request::Drop(stage[ada].stack("elixir").portion(1))).unwrap();
    stage.ticks(100);
    pause(&mut stage, 15);
    stage.ticks(90);
    assert!(stage[ada].pile("elixir").is_some());
    stage.ticks(20);
    assert!(stage[ada].pile("elixir").is_none());
}

#[test]
fn a_clock_that_is_set_back_prolongs_no_effect_no_cooldown_and_no_fight() {
    let yard = Yard { weapon: "primary = { kind = 'area', radius_m = 1, cooldown_s = 4 }", ..YARD };
    let (mut stage, ada) = yard.with_ada(HERE);
    let drink = Request::Consume(stage[ada].stack("potion").id);
    stage[ada].send(Request::act(Primary, 0));
    stage.ask(ada, drink.clone()).unwrap();
    stage.close(ada, crate::model::CloseReason::Stopping);
    stage.ticks(5);

    let (mut stage, ada) = set_back(&stage, ada, yard);
    assert_eq!(effects(stage[ada].me()), ["might"]);
    for request in [drink.clone(), Request::act(Primary, 0)] {
        assert_eq!(stage.ask(ada, request), Err(Reason::NotReady));
    }
    stage.ticks(100);
    assert_eq!(effects(stage[ada].me()).len(), 0);
    assert_eq!(stage.ask(ada, drink), Ok(()));
    let start_ms = stage.now_ms;
    stage.leave(ada);
    assert!(stage.now_ms < start_ms + 1000);
}

#[test]
fn logging_out_dead_ends_no_cooldown() {
    let (mut stage, ada) = YARD.with_ada(HERE);
    stage.ask(ada, Request::Consume(stage[ada].stack("elixir").id)).unwrap();
    command(&mut stage, ada, "/self doom");
    stage.until(|stage| stage[ada].me().is_dead());
    stage.leave(ada);
    let back = stage.rejoin("Ada", &stage[ada].secret());
    assert_eq!(stage[back].hp(), 100);
    assert_eq!(stage.ask(back, Request::Consume(stage[back].stack("potion").id)), Err(Reason::NotReady));
}
