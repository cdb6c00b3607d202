//! Bags, gear and the ground.

use std::cell::Cell;

use glam::Vec3;

use super::arena::{PLAIN, arena, fenced};
use super::{Stage, Who};
use crate::audit::Books;
use crate::client::Request;
use crate::model::{CharacterDecree, CloseReason, Decree, StackId};
use crate::store::Verdict;
use crate::wire::Button::Primary;
use crate::wire::refused::Reason;

fn alone() -> (Stage, Who) {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let ada = stage.join("Ada", [63.0, 30.0]);
    (stage, ada)
}

fn counts(stage: &Stage, who: Who, item: &str) -> Vec<u32> {
    let stacks = stage[who].view.bag().stacks.iter().filter(|stack| stack.item == item);
    let mut counts: Vec<_> = stacks.map(|stack| stack.count).collect();
    counts.sort_unstable();
    counts
}

#[test]
fn starting_items_are_given_once_and_gear_changes_stats() {
    let (mut stage, ada) = alone();
    assert_eq!((stage[ada].view.bag().stacks.len(), stage[ada].view.sheet().stats["attack"]), (8, 10.0));
    stage.wield(ada, "bow");
    assert_eq!(["sword", "bow"].map(|item| stage[ada].stack(item).worn), ["", "right_hand"]);
    assert_eq!(stage[ada].view.sheet().stats["attack"], 20.0);
    stage.ask(ada, Request::Unequip(stage[ada].stack("bow").id)).unwrap();
    assert_eq!(stage[ada].view.sheet().stats["attack"], 5.0);

    stage.leave(ada);
    let back = stage.rejoin("Ada", &stage[ada].secret());
    assert_eq!(stage[back].view.bag(), stage[ada].view.bag());
}

/// Pitfall 2.
#[test]
fn splitting_and_merging_keep_the_count_at_every_limit() {
    let (mut stage, ada) = alone();
    let (coins, sword) = (stage[ada].stack("coin"), stage[ada].stack("sword"));
    for count in [0, 100, 101, u32::MAX] {
        assert_eq!(stage.ask(ada, Request::Split(coins.portion(count))), Err(Reason::BadCount));
    }
    // All at once, with room for two.
    (1..=4).for_each(|count| stage[ada].send(Request::Split(coins.portion(count))));
    stage.ticks(10);
    assert_eq!(stage[ada].answers()[4..], [Ok(()), Ok(()), Err(Reason::BagFull), Err(Reason::BagFull)]);
    assert_eq!(counts(&stage, ada, "coin"), [1, 2, 97]);

    let two =
        stage[ada].view.bag().stacks.iter().find(|it| it.item == "coin" && it.count == 2).unwrap().clone();
    for (request, answer) in [
        (Request::Unequip(sword.id.clone()), Err(Reason::BagFull)),
        (Request::combine(&coins, &coins), Err(Reason::WrongItem)),
        (Request::combine(&coins, &stage[ada].stack("arrow")), Err(Reason::WrongItem)),
        (Request::Equip(coins.id.clone()), Err(Reason::WrongItem)),
        (Request::combine(&two, &coins), Ok(())),
        (Request::combine(&two, &coins), Err(Reason::NoSuchItem)),
        (Request::Destroy(coins.portion(9)), Ok(())),
    ] {
        assert_eq!(stage.ask(ada, request), answer);
    }
    assert_eq!(counts(&stage, ada, "coin"), [1, 90]);
}

#[test]
fn a_potion_restores_and_strengthens_and_has_a_cooldown() {
    let (mut stage, ada) = alone();
    let bob = stage.join("Bob", [64.0, 30.0]);
    (0..5).for_each(|_| stage.play(bob, Request::act(Primary, stage[ada].id()), 10));
    let drink = Request::Consume(stage[ada].stack("potion").id);
    assert_eq!([(); 2].map(|()| stage.ask(ada, drink.clone())), [Ok(()), Err(Reason::NotReady)]);
    assert_eq!(
        (stage[ada].hp(), stage[ada].count("potion"), stage[ada].view.sheet().stats["attack"]),
        (95, 2, 20.0)
    );
    stage.until(|stage| stage[ada].view.sheet().stats["attack"] == 10.0);
}

#[test]
fn a_drop_lands_ahead_over_the_border_cools_off_and_expires() {
    let (mut stage, ada) = alone();
    stage[ada].send(Request::Turn(90.0));
    stage.ask(ada, Request::Drop(stage[ada].stack("coin").portion(30))).unwrap();
    let pile = stage[ada].pile("coin").unwrap().clone();
    assert_eq!(pile.position(), Vec3::new(64.5, 0.0, 30.0));
    assert_eq!(stage.ask(ada, Request::PickUp(pile.id)), Err(Reason::CoolingOff));
    stage.walk(ada, [50.0, 30.0]);
    assert_eq!(stage.ask(ada, Request::PickUp(pile.id)), Err(Reason::OutOfRange));
    stage.walk(ada, [62.0, 30.0]);
    stage.ask(ada, Request::PickUp(pile.id)).unwrap();
    assert_eq!((counts(&stage, ada, "coin"), stage[ada].pile("coin")), (vec![100], None));

    stage.ask(ada, Request::Drop(stage[ada].stack("mail").portion(1))).unwrap();
    stage.ticks(590);
    assert!(stage[ada].pile("mail").is_some());
    stage.ticks(20);
    let mail = Books::on(stage.disk.clone()).audit().unwrap().totals["mail"];
    assert_eq!((stage[ada].pile("mail"), mail.created, mail.destroyed), (None, 1, 1));
}

#[test]
fn a_drop_stops_short_of_a_wall_and_cannot_be_taken_through_it() {
    let mut stage = Stage::new(fenced(PLAIN, &[], &[[15, 16]]));
    let (ada, bob) = (stage.join("Ada", [31.0, 31.5]), stage.join("Bob", [31.0, 34.2]));
    stage.ask(ada, Request::Drop(stage[ada].stack("coin").portion(1))).unwrap();
    let pile = stage[bob].pile("coin").unwrap().clone();
    assert!((31.9..32.0).contains(&pile.position().z));
    assert_eq!(stage.ask(bob, Request::PickUp(pile.id)), Err(Reason::NoLineOfSight));
}

#[test]
fn of_four_players_in_four_zones_who_grab_at_once_one_gets_the_pile() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let giver = stage.join("Giver", [64.0, 62.5]);
    let spots = [("A", [63.0, 63.0]), ("B", [65.0, 63.0]), ("C", [63.0, 65.0]), ("D", [65.0, 65.0])];
    let rivals = spots.map(|(name, at)| stage.join(name, at));
    stage.ask(giver, Request::Drop(stage[giver].stack("coin").portion(50))).unwrap();
    let pile = stage[giver].pile("coin").unwrap().id;
    rivals.into_iter().for_each(|who| stage[who].send(Request::PickUp(pile)));
    stage.ticks(5);

    let mut outcomes = rivals.map(|who| (counts(&stage, who, "coin"), stage[who].answers()));
    outcomes.sort();
    assert_eq!(outcomes[0], (vec![30, 120], vec![Ok(())]));
    assert_eq!(outcomes[1..], [(); 3].map(|()| (vec![100], vec![Err(Reason::NoSuchItem)])));
}

#[test]
fn loot_is_the_killers_for_a_while() {
    let mut stage = Stage::new(arena(PLAIN, &[("boss", [64.5, 30.0])]));
    let (ada, thief) = (stage.join("Ada", [63.5, 30.0]), stage.join("Thief", [65.5, 30.0]));
    stage.slay(ada, "boss");
    let [crown, coins] = ["crown", "coin"].map(|item| Request::PickUp(stage[ada].pile(item).unwrap().id));
    assert_eq!((stage.ask(thief, crown.clone()), stage.ask(ada, coins)), (Err(Reason::Claimed), Ok(())));
    stage.ticks(100);
    assert_eq!(stage.ask(thief, crown), Ok(()));
}

/// Pitfall 3.
#[test]
fn one_query_gives_a_stacks_history_back_to_its_making() {
    let (mut stage, ada) = alone();
    let bob = stage.join("Bob", [64.0, 30.0]);
    stage.ask(ada, Request::Drop(stage[ada].stack("coin").portion(50))).unwrap();
    let pile = stage[bob].pile("coin").unwrap().clone();
    stage.ask(ada, Request::Destroy(stage[ada].stack("coin").portion(5))).unwrap();
    stage.ask(bob, Request::PickUp(pile.id)).unwrap();

    let books = Books::on(stage.disk.clone());
    let story = books.history(&pile.pile.unwrap().id).unwrap().into_iter().map(|line| {
        format!("{} {} to {:?}", line.verb, line.count, line.to.unwrap().holder.unwrap_or_default())
    });
    let expected =
        ["start 100 to \"Ada\"", "drop 50 to \"\"", "pick up 20 to \"Bob\"", "pick up 30 to \"Bob\""];
    assert_eq!(story.collect::<Vec<_>>(), expected);
    let coins = books.audit().unwrap().totals["coin"];
    assert_eq!((coins.created, coins.destroyed, coins.held, coins.on_ground), (200, 5, 195, 0));
}

/// Pitfall 5.
#[test]
fn the_stored_data_levels_off_and_what_the_ledger_forgets_stays_in_the_totals() {
    let (mut stage, ada) = alone();
    stage.ask(ada, Request::Destroy(stage[ada].stack("coin").portion(7))).unwrap();
    let mut size_after_play = || {
        (0..300).for_each(|turn| stage.wield(ada, ["bow", "mace"][turn % 2]));
        stage.disk.size()
    };
    assert_eq!(size_after_play(), size_after_play());

    let audit = Books::on(stage.disk.clone()).audit().unwrap();
    assert_eq!((audit.lines, audit.folded_lines, audit.faults.len()), (200, 1009, 0));
    assert_eq!((audit.totals["coin"].created, audit.totals["coin"].destroyed), (100, 7));
}

#[test]
fn a_player_cannot_litter_without_limit_or_hold_up_a_stop_with_requests() {
    let (mut stage, ada) = alone();
    let coin = stage[ada].stack("coin").portion(1);
    (0..300).for_each(|_| stage[ada].send(Request::Drop(coin.clone())));
    stage.ticks(40);
    assert_eq!((stage[ada].count("coin"), stage[ada].refusals()[0]), (67, Reason::Littered));

    stage.close(ada, CloseReason::Stopping);
    stage.ticks(2);
    assert!(stage.sessions.is_empty());
}

/// Pitfall 30.
#[test]
fn an_operators_gift_fills_the_stacks_that_there_are_before_it_starts_others() {
    let (stage, _) = alone();
    let id = stage.books().profile("Ada").unwrap().unwrap().id;
    let holdings = stage.books().holdings(id).unwrap();
    let serial = Cell::new(0);
    let new_id = || StackId::derive("gift", serial.replace(serial.get() + 1));
    let parts = |count| {
        let moves = stage.world.gift(id, &holdings, "coin", count, new_id);
        moves.map(|moves| moves.iter().map(|step| step.count).collect::<Vec<_>>())
    };
    assert_eq!(parts(20), Ok(vec![20]));
    assert_eq!(parts(260), Ok(vec![20, 120, 120]));
    assert_eq!(parts(261), Err("cannot give 261 of \"coin\": the bag has room for 260".into()));
}

#[test]
fn an_operators_gift_is_not_made_to_a_stack_that_has_left_the_bag_meanwhile() {
    let (mut stage, ada) = alone();
    let id = stage.books().profile("Ada").unwrap().unwrap().id;
    let plan = |stage: &Stage| {
        let holdings = stage.books().holdings(id).unwrap();
        let moves = stage.world.gift(id, &holdings, "coin", 5, || StackId::derive("gift", 0)).unwrap();
        let version = Some(holdings.version);
        Decree::Character(id, CharacterDecree::Items { verb: "give".into(), version, moves })
    };
    let stale = plan(&stage);
    stage.ask(ada, Request::Drop(stage[ada].stack("coin").portion(100))).unwrap();
    assert_eq!(stage.decree(stale), Verdict::Conflict);
    assert_eq!(stage.decree(plan(&stage)), Verdict::Done);
    assert_eq!(stage.books().audit().unwrap().faults, [""; 0]);
}
