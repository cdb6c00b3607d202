//! Trades, between players in different zones.

use super::arena::{PLAIN, arena};
use super::{Stage, Weather, Who, point};
use crate::client::Request;
use crate::store::memory::Memory;
use crate::wire::refused::Reason;

/// Ada has offered her mail for 40 of Bob's coins, and each has seen the other's offer.
pub fn bargain(seed: u64) -> (Stage, Who, Who) {
    let mut stage = Stage::on(arena(PLAIN, &[]), Memory::default(), seed);
    let (ada, bob) = (stage.join("Ada", [62.0, 30.0]), stage.join("Bob", [65.0, 30.0]));
    stage.play(ada, Request::offer(stage[bob].id(), [stage[ada].stack("mail").portion(1)]), 2);
    assert_eq!(stage[bob].view.trading().suitors, [stage[ada].id()]);
    stage.play(bob, Request::offer(stage[ada].id(), [stage[bob].stack("coin").portion(40)]), 2);
    (stage, ada, bob)
}

pub fn acceptance(stage: &Stage, who: Who) -> Request {
    Request::Accept(stage[who].view.trading().theirs.as_ref().unwrap().number)
}

/// Whether the bargain has been made. Half of it never is.
pub fn is_made(stage: &Stage, ada: Who, bob: Who) -> bool {
    let goods = [ada, bob].map(|who| (stage[who].count("mail"), stage[who].count("coin")));
    assert!([[(1, 100), (1, 100)], [(0, 140), (2, 60)]].contains(&goods), "{goods:?}");
    goods[0].0 == 0
}

#[test]
fn a_trade_is_made_once_both_accept() {
    let (mut stage, ada, bob) = bargain(0);
    stage.play(ada, acceptance(&stage, ada), 30);
    assert!(!is_made(&stage, ada, bob) && stage[bob].view.trading().mine.as_ref().unwrap().is_accepted);
    stage.play(bob, acceptance(&stage, bob), 5);
    assert!(is_made(&stage, ada, bob));
    for who in [ada, bob] {
        assert_eq!((stage[who].answers(), stage[who].view.trading()), (vec![Ok(())], &Default::default()));
    }
}

#[test]
fn an_offer_cannot_be_swapped_under_an_acceptance() {
    let (mut stage, ada, bob) = bargain(0);
    let stale = acceptance(&stage, ada);
    stage.play(ada, stale.clone(), 2);
    stage.play(bob, Request::offer(stage[ada].id(), [stage[bob].stack("coin").portion(1)]), 0);
    stage.play(bob, acceptance(&stage, bob), 30);
    assert_eq!((stage.ask(ada, stale), is_made(&stage, ada, bob)), (Err(Reason::OfferChanged), false));
}

#[test]
fn a_trade_is_off_if_a_side_cancels_walks_away_loses_the_goods_or_has_no_room() {
    type Spoiler = fn(&Stage, Who) -> Vec<Request>;
    let spoilers: [(Spoiler, &[Reason]); 4] = [
        (|_, _| vec![Request::CancelTrade(true)], &[Reason::NoTrade]),
        (|_, _| vec![Request::GoTo(point(74.0, 30.0))], &[Reason::OutOfRange, Reason::NoTrade]),
        (
            |stage, bob| vec![Request::Split(stage[bob].stack("coin").portion(70))],
            &[Reason::NoSuchItem, Reason::NoTrade],
        ),
        (|stage, bob| vec![Request::Split(stage[bob].stack("arrow").portion(1)); 2], &[Reason::BagFull]),
    ];
    for (spoil, reasons) in spoilers {
        let (mut stage, ada, bob) = bargain(0);
        let accept = acceptance(&stage, bob);
        stage.play(ada, acceptance(&stage, ada), 2);
        spoil(&stage, bob).into_iter().for_each(|request| stage.play(bob, request, 30));
        stage.play(bob, accept, 30);
        assert_eq!((&stage[bob].refusals()[..], stage[ada].refusals().len()), (reasons, 1));
        assert!(!is_made(&stage, ada, bob) && stage[ada].view.trading().with == 0);
    }
}

#[test]
fn an_offer_must_be_of_things_in_the_bag() {
    let (mut stage, ada, bob) = bargain(0);
    let (coins, id) = (stage[ada].stack("coin"), stage[bob].id());
    for (request, reason) in [
        (Request::offer(id, [coins.portion(60), coins.portion(60)]), Reason::BadOffer),
        (Request::offer(id, [coins.portion(101)]), Reason::BadCount),
        (Request::offer(id, [stage[ada].stack("sword").portion(1)]), Reason::WrongItem),
        (Request::offer(id, [stage[bob].stack("coin").portion(1)]), Reason::NoSuchItem),
        (Request::offer(stage[ada].id(), []), Reason::NoTrade),
    ] {
        assert_eq!(stage.ask(ada, request), Err(reason));
    }
}

#[test]
fn a_trade_goes_through_while_both_sides_cross_the_border_in_bad_weather() {
    for seed in 0..20 {
        let (mut stage, ada, bob) = bargain(seed);
        stage.post.weather = Weather { delay_ms: 60, mishap: 0.05, ..Weather::default() };
        stage[ada].send(Request::GoTo(point(68.5, 30.0)));
        stage.play(bob, Request::GoTo(point(59.5, 30.0)), seed as u32);
        stage.play(ada, acceptance(&stage, ada), 0);
        stage.play(bob, acceptance(&stage, bob), 80);
        assert!(is_made(&stage, ada, bob), "seed {seed}");
        assert_eq!([ada, bob].map(|who| stage.handovers(who)), [1, 1], "seed {seed}");
    }
}

/// Pitfall 30.
#[test]
fn goods_that_fit_in_a_stack_fit_in_a_full_bag() {
    // Each has 100 coins in a stack of 120, and no free place.
    for (adas, bobs, is_made) in
        [(20, 0, true), (21, 0, false), (50, 30, true), (100, 100, true), (100, 80, true)]
    {
        let mut stage = Stage::new(arena(PLAIN, &[]));
        let players @ [ada, bob] =
            [("Ada", 62.0), ("Bob", 65.0)].map(|(name, x)| stage.join(name, [x, 30.0]));
        for who in players {
            for item in ["potion", "arrow"] {
                stage.ask(who, Request::Split(stage[who].stack(item).portion(1))).unwrap();
            }
        }
        for (who, with, count) in [(ada, bob, adas), (bob, ada, bobs)] {
            assert_eq!(stage[who].view.bag().stacks.len(), 10);
            let coins = (count > 0).then(|| stage[who].stack("coin").portion(count));
            stage.play(who, Request::offer(stage[with].id(), coins), 3);
        }
        for who in players {
            stage.play(who, acceptance(&stage, who), 5);
        }
        let moved = if is_made { u64::from(adas - bobs) } else { 0 };
        assert_eq!(stage[bob].answers().last().unwrap().is_ok(), is_made);
        assert_eq!(players.map(|who| stage[who].count("coin")), [100 - moved, 100 + moved]);
        assert_eq!(stage.books().audit().unwrap().faults, [""; 0]);
    }
}
