//! Waits run their length, and no longer, whatever becomes of the player or the clock.

use super::fixture::{CombatFixture, DEFAULT_FIXTURE, active_effects, ogre, pause_server, run_command};
use crate::client::Request;
use crate::sim::{ClientId, TestWorld};
use crate::wire::Button::Primary;
use crate::wire::refused::Reason;

const START_POSITION: [f32; 2] = [63.5, 30.0];
const HOUR_MS: u64 = 3_600_000;

/// Restarts the server with its clock an hour earlier, and logs Ada in again.
fn restart_with_clock_set_back(
    old: &TestWorld,
    ada: ClientId,
    fixture: CombatFixture<'_>,
) -> (TestWorld, ClientId) {
    let mut sim = old.restarted(fixture.content());
    sim.now_ms -= HOUR_MS;
    let ada = sim.log_in_again("Ada", &old[ada].secret());
    (sim, ada)
}

#[test]
fn a_poisoned_player_neither_rests_nor_escapes_by_logging_out() {
    let fixture = CombatFixture { combat: "fight_s = 0", ..DEFAULT_FIXTURE };
    let (mut sim, ada) = fixture.with_ada(START_POSITION);
    let bob = sim.join("Bob", [65.0, 30.0]);
    let id = sim[ada].id();
    run_command(&mut sim, ada, "/self poison");
    sim[ada].log_out();
    sim.until(|sim| sim[bob].position_of("Ada").is_none());
    let healths: Vec<_> = sim[bob].hits_on(id).iter().map(|hit| hit.health).collect();
    assert_eq!(healths[..4], [97, 94, 91, 88]);
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    assert!(sim[back].hp() <= 87);
}

#[test]
fn an_effect_that_is_renewed_after_a_reload_takes_its_new_definition() {
    let fixture = CombatFixture {
        effects: "{ id = 'charm', duration_s = 60, stats = { attack = 1 } }",
        ..DEFAULT_FIXTURE
    };
    let (mut sim, ada) = fixture.with_ada(START_POSITION);
    run_command(&mut sim, ada, "/self charm");
    sim.ticks(100);
    let effects = "{ id = 'charm', duration_s = 2, damage = 1, stats = { attack = 7 } }";
    sim.reload(CombatFixture { effects, ..DEFAULT_FIXTURE }.content());
    run_command(&mut sim, ada, "/self charm");
    assert_eq!(sim[ada].view.sheet().stats["attack"], 17.0);
    sim.ticks(30);
    assert_eq!((sim[ada].view.sheet().stats["attack"], sim[ada].hp()), (10.0, 98));
}

#[test]
fn a_pause_of_the_server_loses_no_swing_and_does_not_bunch_a_poison() {
    let (mut sim, ada) = CombatFixture {
        ogre_position: Some([65.0, 30.0]),
        ogre_weapon: "stats = { attack_speed = -59 }",
        ..DEFAULT_FIXTURE
    }
    .with_ada(START_POSITION);
    run_command(&mut sim, ada, "/self poison");
    sim.send_and_tick(ada, Request::act(Primary, ogre(&sim, ada).id), 2);
    pause_server(&mut sim, 4);
    sim.ticks(5);
    assert_eq!((ogre(&sim, ada).resource("hp"), sim[ada].hp()), (990, 97));
}

#[test]
fn a_clock_that_is_set_back_prolongs_no_pile_and_no_respawn() {
    let fixture =
        CombatFixture { player_stats: "attack = 9999", ogre_position: Some([65.0, 30.0]), ..DEFAULT_FIXTURE };
    let (mut sim, ada) = fixture.with_ada(START_POSITION);
    sim.attack_until_dead(ada, "ogre");
    for item in ["potion", "elixir"] {
        sim.send_and_wait(ada, Request::Drop(sim[ada].stack(item).portion(1))).unwrap();
    }
    let (mut sim, ada) = restart_with_clock_set_back(&sim, ada, fixture);
    sim.ticks(35);
    assert_eq!(sim.send_and_wait(ada, Request::PickUp(sim[ada].pile("potion").unwrap().id)), Ok(()));
    assert!(sim[ada].pile("elixir").is_some() && sim[ada].position_of("ogre").is_none());
    sim.ticks(320);
    assert!(sim[ada].pile("elixir").is_none() && sim[ada].position_of("ogre").is_some());
    assert_eq!(sim.audit_reader().audit().unwrap().totals["elixir"].destroyed, 1);
}

#[test]
fn a_pause_of_the_server_does_not_count_towards_a_piles_time() {
    let (mut sim, ada) = DEFAULT_FIXTURE.with_ada(START_POSITION);
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("elixir").portion(1))).unwrap();
    sim.ticks(100);
    pause_server(&mut sim, 15);
    sim.ticks(90);
    assert!(sim[ada].pile("elixir").is_some());
    sim.ticks(20);
    assert!(sim[ada].pile("elixir").is_none());
}

#[test]
fn a_clock_that_is_set_back_prolongs_no_effect_no_cooldown_and_no_fight() {
    let fixture = CombatFixture {
        player_weapon: "primary = { kind = 'area', radius_m = 1, cooldown_s = 4 }",
        ..DEFAULT_FIXTURE
    };
    let (mut sim, ada) = fixture.with_ada(START_POSITION);
    let drink = Request::Consume(sim[ada].stack("potion").id);
    sim[ada].send(Request::act(Primary, 0));
    sim.send_and_wait(ada, drink.clone()).unwrap();
    sim.close(ada, crate::model::CloseReason::Stopping);
    sim.ticks(5);

    let (mut sim, ada) = restart_with_clock_set_back(&sim, ada, fixture);
    assert_eq!(active_effects(sim[ada].me()), ["might"]);
    for request in [drink.clone(), Request::act(Primary, 0)] {
        assert_eq!(sim.send_and_wait(ada, request), Err(Reason::NotReady));
    }
    sim.ticks(100);
    assert_eq!(active_effects(sim[ada].me()).len(), 0);
    assert_eq!(sim.send_and_wait(ada, drink), Ok(()));
    let start_ms = sim.now_ms;
    sim.leave(ada);
    assert!(sim.now_ms < start_ms + 1000);
}

#[test]
fn logging_out_dead_ends_no_cooldown() {
    let (mut sim, ada) = DEFAULT_FIXTURE.with_ada(START_POSITION);
    sim.send_and_wait(ada, Request::Consume(sim[ada].stack("elixir").id)).unwrap();
    run_command(&mut sim, ada, "/self doom");
    sim.until(|sim| sim[ada].me().is_dead());
    sim.leave(ada);
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    assert_eq!(sim[back].hp(), 100);
    assert_eq!(
        sim.send_and_wait(back, Request::Consume(sim[back].stack("potion").id)),
        Err(Reason::NotReady)
    );
}
