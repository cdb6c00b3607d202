//! Containers, and the data on stacks.

use super::*;
use crate::wire::Stack;

const SCRIPT: &str = "
    local box = world.container('box')
    on.command('forge', function(player, bound)
        player:give('mace', 1, { name = 'Keen', stats = { attack = 7 }, bound = bound == 'bound' })
    end)
    on.command('mint', function(player) player:give('coin', 2, { year = 1066 }) end)
    on.command('store', function(player)
        for _, stack in player:stacks() do
            if stack.data then player:move(stack, box) end
        end
    end)
    on.command('fetch', function(player)
        for _, stack in box:stacks() do box:move(stack.id, player) end
    end)
    on.command('blunt', function(player)
        for _, stack in player:stacks() do
            if stack.worn and stack.data then player:set_stack_data(stack, nil) end
        end
    end)
    on.command('spend', function(player) player:take('coin', player:count('coin') - 2) end)
    on.command('hoard', function(player) box:give('mace', 30) end)";

fn with_data(sim: &TestWorld, client: ClientId) -> Stack {
    sim[client].view.bag().stacks.iter().find(|stack| !stack.data.is_empty()).unwrap().clone()
}

#[test]
fn a_stack_keeps_its_id_and_data_through_a_pile_a_trade_a_container_and_a_crash() {
    let scene = Scene { script: &with_world(SCRIPT), ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    let bob = sim.join("Bob", SOUTH_EAST);
    sim.command(ada, "/forge");
    let mace = with_data(&sim, ada);
    assert_eq!(mace.data, r#"{"bound":false,"name":"Keen","stats":{"attack":7}}"#);

    sim.send_and_wait(ada, Request::Drop(mace.portion(1))).unwrap();
    let pile = sim.find(bob, "Keen");
    sim.ticks(2);
    sim.send_and_wait(bob, Request::PickUp(pile)).unwrap();
    let [ada_id, bob_id] = [ada, bob].map(|client| sim[client].id());
    sim.send_and_tick(bob, Request::offer(ada_id, [mace.portion(1)]), 3);
    sim.send_and_tick(ada, Request::offer(bob_id, []), 3);
    for client in [ada, bob] {
        let offer = sim[client].view.trading().theirs.as_ref().unwrap().number;
        sim.send_and_tick(client, Request::Accept(offer), 5);
    }
    sim.command(ada, "/store");
    let ada = scene.crash(&mut sim, ada);
    assert_eq!(sim.audit_reader().audit().unwrap().faults, [""; 0]);
    sim.command(ada, "/fetch");
    assert_eq!(with_data(&sim, ada), mace);
    let history = sim.audit_reader().history(&mace.id).unwrap();
    assert_eq!(history.last().unwrap().from.as_ref().unwrap().container.as_deref(), Some("box"));
}

#[test]
fn the_stats_of_a_stack_count_while_it_is_worn_and_a_bound_stack_stays_with_its_player() {
    let mut sim = Scene { script: &with_world(SCRIPT), ..Scene::default() }.start(Layout::OneZone);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.join("Bob", SOUTH_EAST);
    sim.command(ada, "/forge bound");
    let mace = with_data(&sim, ada);
    let bob = sim.find(ada, "Bob");
    assert_eq!(sim.send_and_wait(ada, Request::Drop(mace.portion(1))), Err(Reason::Bound));
    assert_eq!(sim.send_and_wait(ada, Request::offer(bob, [mace.portion(1)])), Err(Reason::Bound));

    sim.send_and_wait(ada, Request::Equip(mace.id)).unwrap();
    let attack = sim[ada].view.sheet().stats["attack"];
    sim.command(ada, "/blunt");
    assert_eq!(sim[ada].view.sheet().stats["attack"], attack - 7.0);
}

#[test]
fn stacks_with_different_data_do_not_merge_and_plain_ones_are_spent_first() {
    let mut sim = Scene { script: &with_world(SCRIPT), ..Scene::default() }.start(Layout::OneZone);
    let ada = sim.join("Ada", SOUTH_WEST);
    let plain = sim[ada].stack("coin");
    sim.command(ada, "/mint");
    sim.command(ada, "/mint");
    let minted = with_data(&sim, ada);
    assert_eq!(minted.count, 4);
    assert_eq!(sim.send_and_wait(ada, Request::combine(&minted, &plain)), Err(Reason::WrongItem));
    sim.command(ada, "/spend");
    assert_eq!((sim[ada].count("coin"), with_data(&sim, ada).count), (2, 2));
}

#[test]
fn what_does_not_fit_in_the_bag_stays_in_the_container() {
    let mut sim = Scene { script: &with_world(SCRIPT), ..Scene::default() }.start(Layout::OneZone);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/hoard");
    assert_eq!(sim.send_and_wait(ada, Request::say("/fetch")), Err(Reason::BagFull));
    assert_eq!(sim.shared_lookup().container_stacks("box").unwrap().len(), 30);
}
