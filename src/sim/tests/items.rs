//! Bags, gear and the ground.

use std::cell::Cell;

use glam::Vec3;

use crate::audit::AuditReader;
use crate::client::Request;
use crate::model::{AdminCommand, CharacterAdminCommand, CloseReason, StackId};
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_walls};
use crate::sim::{ClientId, TestWorld};
use crate::store::AdminOutcome;
use crate::wire::Button::Primary;
use crate::wire::refused::Reason;

fn one_player() -> (TestWorld, ClientId) {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [63.0, 30.0]);
    (sim, ada)
}

fn stack_sizes(sim: &TestWorld, client: ClientId, item: &str) -> Vec<u32> {
    let stacks = sim[client].view.bag().stacks.iter().filter(|stack| stack.item == item);
    let mut stack_sizes: Vec<_> = stacks.map(|stack| stack.count).collect();
    stack_sizes.sort_unstable();
    stack_sizes
}

#[test]
fn starting_items_are_given_once_and_gear_changes_stats() {
    let (mut sim, ada) = one_player();
    assert_eq!((sim[ada].view.bag().stacks.len(), sim[ada].view.sheet().stats["attack"]), (8, 10.0));
    sim.equip_item(ada, "bow");
    assert_eq!(["sword", "bow"].map(|item| sim[ada].stack(item).worn), ["", "right_hand"]);
    assert_eq!(sim[ada].view.sheet().stats["attack"], 20.0);
    sim.send_and_wait(ada, Request::Unequip(sim[ada].stack("bow").id)).unwrap();
    assert_eq!(sim[ada].view.sheet().stats["attack"], 5.0);

    sim.leave(ada);
    let back = sim.log_in_again("Ada", &sim[ada].secret());
    assert_eq!(sim[back].view.bag(), sim[ada].view.bag());
}

#[test]
fn splitting_and_merging_keep_the_count_at_every_limit() {
    let (mut sim, ada) = one_player();
    let coins = sim[ada].stack("coin");
    let sword = sim[ada].stack("sword");
    for count in [0, 100, 101, u32::MAX] {
        assert_eq!(sim.send_and_wait(ada, Request::Split(coins.portion(count))), Err(Reason::BadCount));
    }
    // All at once, with room for two.
    for count in 1..=4 {
        sim[ada].send(Request::Split(coins.portion(count)));
    }
    sim.ticks(10);
    assert_eq!(sim[ada].answers()[4..], [Ok(()), Ok(()), Err(Reason::BagFull), Err(Reason::BagFull)]);
    assert_eq!(stack_sizes(&sim, ada, "coin"), [1, 2, 97]);

    let two =
        sim[ada].view.bag().stacks.iter().find(|it| it.item == "coin" && it.count == 2).unwrap().clone();
    for (request, answer) in [
        (Request::Unequip(sword.id.clone()), Err(Reason::BagFull)),
        (Request::combine(&coins, &coins), Err(Reason::WrongItem)),
        (Request::combine(&coins, &sim[ada].stack("arrow")), Err(Reason::WrongItem)),
        (Request::Equip(coins.id.clone()), Err(Reason::WrongItem)),
        (Request::combine(&two, &coins), Ok(())),
        (Request::combine(&two, &coins), Err(Reason::NoSuchItem)),
        (Request::Destroy(coins.portion(9)), Ok(())),
    ] {
        assert_eq!(sim.send_and_wait(ada, request), answer);
    }
    assert_eq!(stack_sizes(&sim, ada, "coin"), [1, 90]);
}

#[test]
fn a_potion_restores_and_strengthens_and_has_a_cooldown() {
    let (mut sim, ada) = one_player();
    let bob = sim.join("Bob", [64.0, 30.0]);
    for _ in 0..5 {
        sim.send_and_tick(bob, Request::act(Primary, sim[ada].id()), 10);
    }
    let drink = Request::Consume(sim[ada].stack("potion").id);
    assert_eq!([(); 2].map(|()| sim.send_and_wait(ada, drink.clone())), [Ok(()), Err(Reason::NotReady)]);
    assert_eq!(
        (sim[ada].hp(), sim[ada].count("potion"), sim[ada].view.sheet().stats["attack"]),
        (95, 2, 20.0)
    );
    sim.until(|sim| sim[ada].view.sheet().stats["attack"] == 10.0);
}

#[test]
fn a_drop_lands_ahead_over_the_border_cools_off_and_expires() {
    let (mut sim, ada) = one_player();
    sim[ada].send(Request::Turn(90.0));
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(30))).unwrap();
    let pile = sim[ada].pile("coin").unwrap().clone();
    assert_eq!(pile.position(), Vec3::new(64.5, 0.0, 30.0));
    assert_eq!(sim.send_and_wait(ada, Request::PickUp(pile.id)), Err(Reason::CoolingOff));
    sim.walk(ada, [50.0, 30.0]);
    assert_eq!(sim.send_and_wait(ada, Request::PickUp(pile.id)), Err(Reason::OutOfRange));
    sim.walk(ada, [62.0, 30.0]);
    sim.send_and_wait(ada, Request::PickUp(pile.id)).unwrap();
    assert_eq!((stack_sizes(&sim, ada, "coin"), sim[ada].pile("coin")), (vec![100], None));

    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("mail").portion(1))).unwrap();
    sim.ticks(590);
    assert!(sim[ada].pile("mail").is_some());
    sim.ticks(20);
    let mail = AuditReader::from_source(sim.disk.clone()).audit().unwrap().totals["mail"];
    assert_eq!((sim[ada].pile("mail"), mail.created, mail.destroyed), (None, 1, 1));
}

#[test]
fn a_drop_stops_short_of_a_wall_and_cannot_be_taken_through_it() {
    let mut sim = TestWorld::new(arena_with_walls(DETERMINISTIC_COMBAT, &[], &[[15, 16]]));
    let ada = sim.join("Ada", [31.0, 31.5]);
    let bob = sim.join("Bob", [31.0, 34.2]);
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(1))).unwrap();
    let pile = sim[bob].pile("coin").unwrap().clone();
    assert!((31.9..32.0).contains(&pile.position().z));
    assert_eq!(sim.send_and_wait(bob, Request::PickUp(pile.id)), Err(Reason::NoLineOfSight));
}

#[test]
fn of_four_players_in_four_zones_who_grab_at_once_one_gets_the_pile() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let giver = sim.join("Giver", [64.0, 62.5]);
    let spots = [("A", [63.0, 63.0]), ("B", [65.0, 63.0]), ("C", [63.0, 65.0]), ("D", [65.0, 65.0])];
    let rivals = spots.map(|(name, at)| sim.join(name, at));
    sim.send_and_wait(giver, Request::Drop(sim[giver].stack("coin").portion(50))).unwrap();
    let pile = sim[giver].pile("coin").unwrap().id;
    for client in rivals {
        sim[client].send(Request::PickUp(pile));
    }
    sim.ticks(5);

    let mut outcomes = rivals.map(|client| (stack_sizes(&sim, client, "coin"), sim[client].answers()));
    outcomes.sort();
    assert_eq!(outcomes[0], (vec![30, 120], vec![Ok(())]));
    assert_eq!(outcomes[1..], [(); 3].map(|()| (vec![100], vec![Err(Reason::NoSuchItem)])));
}

#[test]
fn loot_is_the_killers_for_a_while() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("boss", [64.5, 30.0])]));
    let ada = sim.join("Ada", [63.5, 30.0]);
    let thief = sim.join("Thief", [65.5, 30.0]);
    sim.attack_until_dead(ada, "boss");
    let [crown, coins] = ["crown", "coin"].map(|item| Request::PickUp(sim[ada].pile(item).unwrap().id));
    assert_eq!(
        (sim.send_and_wait(thief, crown.clone()), sim.send_and_wait(ada, coins)),
        (Err(Reason::Claimed), Ok(()))
    );
    sim.ticks(100);
    assert_eq!(sim.send_and_wait(thief, crown), Ok(()));
}

#[test]
fn one_query_gives_a_stacks_history_back_to_its_making() {
    let (mut sim, ada) = one_player();
    let bob = sim.join("Bob", [64.0, 30.0]);
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(50))).unwrap();
    let pile = sim[bob].pile("coin").unwrap().clone();
    sim.send_and_wait(ada, Request::Destroy(sim[ada].stack("coin").portion(5))).unwrap();
    sim.send_and_wait(bob, Request::PickUp(pile.id)).unwrap();

    let audit_reader = AuditReader::from_source(sim.disk.clone());
    let history = audit_reader.history(&pile.pile.unwrap().id).unwrap().into_iter().map(|line| {
        format!("{} {} to {:?}", line.verb, line.count, line.to.unwrap().holder.unwrap_or_default())
    });
    let expected =
        ["start 100 to \"Ada\"", "drop 50 to \"\"", "pick up 20 to \"Bob\"", "pick up 30 to \"Bob\""];
    assert_eq!(history.collect::<Vec<_>>(), expected);
    let coins = audit_reader.audit().unwrap().totals["coin"];
    assert_eq!((coins.created, coins.destroyed, coins.held, coins.on_ground), (200, 5, 195, 0));
}

#[test]
fn the_stored_data_levels_off_and_what_the_ledger_forgets_stays_in_the_totals() {
    let (mut sim, ada) = one_player();
    sim.send_and_wait(ada, Request::Destroy(sim[ada].stack("coin").portion(7))).unwrap();
    let mut size_after_play = || {
        for turn in 0..300 {
            sim.equip_item(ada, ["bow", "mace"][turn % 2]);
        }
        sim.disk.size_bytes()
    };
    assert_eq!(size_after_play(), size_after_play());

    let audit = AuditReader::from_source(sim.disk.clone()).audit().unwrap();
    assert_eq!((audit.lines, audit.compacted_lines, audit.faults.len()), (200, 1009, 0));
    assert_eq!((audit.totals["coin"].created, audit.totals["coin"].destroyed), (100, 7));
}

#[test]
fn a_player_cannot_litter_without_limit_or_hold_up_a_stop_with_requests() {
    let (mut sim, ada) = one_player();
    let coin = sim[ada].stack("coin").portion(1);
    for _ in 0..300 {
        sim[ada].send(Request::Drop(coin.clone()));
    }
    sim.ticks(40);
    assert_eq!((sim[ada].count("coin"), sim[ada].refusals()[0]), (67, Reason::Littered));

    sim.close(ada, CloseReason::Stopping);
    sim.ticks(2);
    assert!(sim.sessions.is_empty());
}

#[test]
fn an_operators_gift_fills_the_stacks_that_there_are_before_it_starts_others() {
    let (sim, _) = one_player();
    let id = sim.lookup().profile("Ada").unwrap().unwrap().id;
    let inventory = sim.lookup().inventory(id).unwrap();
    let serial = Cell::new(0);
    let new_id = || StackId::derive("gift", serial.replace(serial.get() + 1));
    let parts = |count| {
        let moves = sim.world.plan_gift(id, &inventory, "coin", &Default::default(), count, new_id);
        moves.map(|moves| moves.iter().map(|step| step.count).collect::<Vec<_>>())
    };
    assert_eq!(parts(20), Ok(vec![20]));
    assert_eq!(parts(260), Ok(vec![20, 120, 120]));
    assert_eq!(parts(261), Err("cannot give 261 of \"coin\": the bag has room for 260".into()));
}

#[test]
fn an_operators_gift_is_not_made_to_a_stack_that_has_left_the_bag_meanwhile() {
    let (mut sim, ada) = one_player();
    let id = sim.lookup().profile("Ada").unwrap().unwrap().id;
    let plan = |sim: &TestWorld| {
        let inventory = sim.lookup().inventory(id).unwrap();
        let moves = sim
            .world
            .plan_gift(id, &inventory, "coin", &Default::default(), 5, || StackId::derive("gift", 0))
            .unwrap();
        let version = Some(inventory.version);
        AdminCommand::Character(id, CharacterAdminCommand::Items { verb: "give".into(), version, moves })
    };
    let stale = plan(&sim);
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(100))).unwrap();
    assert_eq!(sim.admin_command(stale), AdminOutcome::Conflict);
    assert_eq!(sim.admin_command(plan(&sim)), AdminOutcome::Done);
    assert_eq!(sim.audit_reader().audit().unwrap().faults, [""; 0]);
}
