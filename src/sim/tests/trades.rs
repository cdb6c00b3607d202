//! Trades, between players in different zones.

use crate::client::Request;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::sim::{ClientId, NetworkFaults, TestWorld, point};
use crate::store::memory::MemoryBackend;
use crate::wire::refused::Reason;

/// A world in which Ada has offered her mail armour for 40 of Bob's coins, and each has seen the other's offer.
pub fn offered_trade(seed: u64) -> (TestWorld, ClientId, ClientId) {
    let mut sim = TestWorld::with_disk(arena(DETERMINISTIC_COMBAT, &[]), MemoryBackend::default(), seed);
    let ada = sim.join("Ada", [62.0, 30.0]);
    let bob = sim.join("Bob", [65.0, 30.0]);
    sim.send_and_tick(ada, Request::offer(sim[bob].id(), [sim[ada].stack("mail").portion(1)]), 2);
    assert_eq!(sim[bob].view.trading().suitors, [sim[ada].id()]);
    sim.send_and_tick(bob, Request::offer(sim[ada].id(), [sim[bob].stack("coin").portion(40)]), 2);
    (sim, ada, bob)
}

pub fn accept_request(sim: &TestWorld, client: ClientId) -> Request {
    Request::Accept(sim[client].view.trading().theirs.as_ref().unwrap().number)
}

/// Whether the trade has gone through. Panics if only half of it has.
pub fn is_trade_done(sim: &TestWorld, ada: ClientId, bob: ClientId) -> bool {
    let counts = [ada, bob].map(|client| (sim[client].count("mail"), sim[client].count("coin")));
    assert!([[(1, 100), (1, 100)], [(0, 140), (2, 60)]].contains(&counts), "{counts:?}");
    counts[0].0 == 0
}

#[test]
fn a_trade_is_made_once_both_accept() {
    let (mut sim, ada, bob) = offered_trade(0);
    sim.send_and_tick(ada, accept_request(&sim, ada), 30);
    assert!(!is_trade_done(&sim, ada, bob) && sim[bob].view.trading().mine.as_ref().unwrap().is_accepted);
    sim.send_and_tick(bob, accept_request(&sim, bob), 5);
    assert!(is_trade_done(&sim, ada, bob));
    for client in [ada, bob] {
        assert_eq!((sim[client].answers(), sim[client].view.trading()), (vec![Ok(())], &Default::default()));
    }
}

#[test]
fn an_offer_cannot_be_swapped_under_an_acceptance() {
    let (mut sim, ada, bob) = offered_trade(0);
    let stale = accept_request(&sim, ada);
    sim.send_and_tick(ada, stale.clone(), 2);
    sim.send_and_tick(bob, Request::offer(sim[ada].id(), [sim[bob].stack("coin").portion(1)]), 0);
    sim.send_and_tick(bob, accept_request(&sim, bob), 30);
    assert_eq!(
        (sim.send_and_wait(ada, stale), is_trade_done(&sim, ada, bob)),
        (Err(Reason::OfferChanged), false)
    );
}

#[test]
fn a_trade_is_off_if_a_side_cancels_walks_away_loses_the_goods_or_has_no_room() {
    type TradeBreaker = fn(&TestWorld, ClientId) -> Vec<Request>;
    let cases: [(TradeBreaker, &[Reason]); 4] = [
        (|_, _| vec![Request::CancelTrade(true)], &[Reason::NoTrade]),
        (|_, _| vec![Request::GoTo(point(74.0, 30.0))], &[Reason::OutOfRange, Reason::NoTrade]),
        (
            |sim, bob| vec![Request::Split(sim[bob].stack("coin").portion(70))],
            &[Reason::NoSuchItem, Reason::NoTrade],
        ),
        (|sim, bob| vec![Request::Split(sim[bob].stack("arrow").portion(1)); 2], &[Reason::BagFull]),
    ];
    for (break_trade, reasons) in cases {
        let (mut sim, ada, bob) = offered_trade(0);
        let accept = accept_request(&sim, bob);
        sim.send_and_tick(ada, accept_request(&sim, ada), 2);
        for request in break_trade(&sim, bob) {
            sim.send_and_tick(bob, request, 30);
        }
        sim.send_and_tick(bob, accept, 30);
        assert_eq!((&sim[bob].refusals()[..], sim[ada].refusals().len()), (reasons, 1));
        assert!(!is_trade_done(&sim, ada, bob) && sim[ada].view.trading().with == 0);
    }
}

#[test]
fn an_offer_must_be_of_things_in_the_bag() {
    let (mut sim, ada, bob) = offered_trade(0);
    let coins = sim[ada].stack("coin");
    let id = sim[bob].id();
    for (request, reason) in [
        (Request::offer(id, [coins.portion(60), coins.portion(60)]), Reason::BadOffer),
        (Request::offer(id, [coins.portion(101)]), Reason::BadCount),
        (Request::offer(id, [sim[ada].stack("sword").portion(1)]), Reason::WrongItem),
        (Request::offer(id, [sim[bob].stack("coin").portion(1)]), Reason::NoSuchItem),
        (Request::offer(sim[ada].id(), []), Reason::NoTrade),
    ] {
        assert_eq!(sim.send_and_wait(ada, request), Err(reason));
    }
}

#[test]
fn a_trade_goes_through_while_both_sides_cross_the_border_on_a_faulty_network() {
    for seed in 0..20 {
        let (mut sim, ada, bob) = offered_trade(seed);
        sim.network.faults = NetworkFaults { delay_ms: 60, loss_rate: 0.05, ..NetworkFaults::default() };
        sim[ada].send(Request::GoTo(point(68.5, 30.0)));
        sim.send_and_tick(bob, Request::GoTo(point(59.5, 30.0)), seed as u32);
        sim.send_and_tick(ada, accept_request(&sim, ada), 0);
        sim.send_and_tick(bob, accept_request(&sim, bob), 80);
        assert!(is_trade_done(&sim, ada, bob), "seed {seed}");
        assert_eq!([ada, bob].map(|client| sim.handover_count(client)), [1, 1], "seed {seed}");
    }
}

#[test]
fn items_that_fit_in_a_stack_fit_in_a_full_bag() {
    // Each has 100 coins in a stack of 120, and no free place.
    for (ada_coins, bob_coins, is_trade_done) in
        [(20, 0, true), (21, 0, false), (50, 30, true), (100, 100, true), (100, 80, true)]
    {
        let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
        let players @ [ada, bob] = [("Ada", 62.0), ("Bob", 65.0)].map(|(name, x)| sim.join(name, [x, 30.0]));
        for client in players {
            for item in ["potion", "arrow"] {
                sim.send_and_wait(client, Request::Split(sim[client].stack(item).portion(1))).unwrap();
            }
        }
        for (client, with, count) in [(ada, bob, ada_coins), (bob, ada, bob_coins)] {
            assert_eq!(sim[client].view.bag().stacks.len(), 10);
            let coins = (count > 0).then(|| sim[client].stack("coin").portion(count));
            sim.send_and_tick(client, Request::offer(sim[with].id(), coins), 3);
        }
        for client in players {
            sim.send_and_tick(client, accept_request(&sim, client), 5);
        }
        let moved = if is_trade_done { u64::from(ada_coins - bob_coins) } else { 0 };
        assert_eq!(sim[bob].answers().last().unwrap().is_ok(), is_trade_done);
        assert_eq!(players.map(|client| sim[client].count("coin")), [100 - moved, 100 + moved]);
        assert_eq!(sim.audit_reader().audit().unwrap().faults, [""; 0]);
    }
}
