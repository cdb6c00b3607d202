//! Commands that were stored while their session could not hear of it.

use super::trades::{accept_request, is_trade_done, offered_trade};
use crate::client::Request;
use crate::model::{Envelope, LoginOutcome, ToHub, ToSession};
use crate::sim::TestWorld;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::wire::refused::Reason;

#[test]
fn a_login_after_a_lost_handoff_does_not_reuse_the_number_of_a_stored_command() {
    // The trade is stored last, but under the number of Ada's acceptance, which came before her other command.
    let (mut sim, ada, bob) = offered_trade(0);
    sim.send_and_tick(ada, accept_request(&sim, ada), 3);
    sim.send_and_wait(ada, Request::Destroy(sim[ada].stack("arrow").portion(1))).unwrap();
    sim.send_and_tick(bob, accept_request(&sim, bob), 5);
    assert!(is_trade_done(&sim, ada, bob));

    sim.network.should_drop =
        |envelope| matches!(envelope, Envelope::Session(_, ToSession::Login(_, LoginOutcome::TakenOver(..))));
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    for left in [3, 2, 1] {
        sim.send_and_wait(back, Request::Destroy(sim[back].stack("arrow").portion(1))).unwrap();
        assert_eq!(sim[back].count("arrow"), left);
    }
}

#[test]
fn the_replay_of_a_stored_command_is_not_refused_because_an_earlier_one_seems_to_be_pending() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let [ada, bob] = ["Ada", "Bob"].map(|name| sim.join(name, [30.0, 30.0]));
    sim.send_and_wait(bob, Request::Drop(sim[bob].stack("coin").portion(10))).unwrap();
    sim.ticks(50);

    // The last that Ada's session sees is her pick-up, pending. Bob's reaches the store first.
    let pile = sim[ada].pile("coin").unwrap().id;
    sim.network.faults.store_delay_ms = 500;
    sim.send_and_tick(bob, Request::PickUp(pile), 1);
    sim.send_and_tick(ada, Request::PickUp(pile), 2);
    sim.network.should_drop = |envelope| matches!(envelope, Envelope::Hub(_, ToHub::Snapshot(_)));
    sim.send_and_tick(ada, Request::Destroy(sim[ada].stack("arrow").portion(1)), 30);

    sim.network.faults.store_delay_ms = 0;
    sim.network.should_drop = |_| false;
    sim.zones.clear();
    sim.until(|sim| sim[ada].answers().len() == 2);
    assert_eq!(sim[ada].answers(), [Err(Reason::NoSuchItem), Ok(())]);
    assert_eq!([sim[ada].count("coin"), sim[ada].count("arrow"), sim[bob].count("coin")], [100, 4, 100]);
}
