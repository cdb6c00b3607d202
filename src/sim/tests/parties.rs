//! Parties.

use crate::client::Request;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::sim::{ClientId, TestWorld};
use crate::wire::Button::{Primary, Tertiary};
use crate::wire::refused::Reason;

pub fn add_to_party(sim: &mut TestWorld, host: ClientId, guest: ClientId) {
    sim.send_and_tick(host, Request::Invite(sim[guest].me().name.to_uppercase()), 1);
    sim.send_and_tick(guest, Request::JoinParty(sim[host].me().name.clone()), 3);
}

#[test]
fn a_party_has_a_leader_a_limit_and_its_own_chat() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let players: Vec<_> = (0..9).map(|n| sim.join(&format!("P{n}"), [20.0 * n as f32, 30.0])).collect();
    let leader = players[0];
    let second = players[1];
    let outsider = players[8];
    assert_eq!(sim.send_and_wait(second, Request::JoinParty("P0".into())), Err(Reason::NotInvited));
    for guest in &players[1..8] {
        add_to_party(&mut sim, leader, *guest);
    }
    for (client, request, reason) in [
        (leader, Request::Invite("P8".into()), Reason::PartyFull),
        (leader, Request::Invite("Nobody".into()), Reason::NotOnline),
        (outsider, Request::Invite("P1".into()), Reason::AlreadyInParty),
        (outsider, Request::tell_party("Hello?"), Reason::NotInParty),
        (outsider, Request::Kick("P1".into()), Reason::NotInParty),
        (second, Request::Kick("P2".into()), Reason::NotLeader),
    ] {
        assert_eq!(sim.send_and_wait(client, request), Err(reason));
    }
    sim.send_and_tick(leader, Request::Kick("P7".into()), 1);
    sim.send_and_tick(second, Request::tell_party("Onward"), 2);
    assert_eq!(
        Vec::from_iter(players.iter().map(|client| sim[*client].chat_lines().len())),
        [1, 1, 1, 1, 1, 1, 1, 0, 0]
    );

    sim.leave(leader);
    for client in &players[3..7] {
        sim.send_and_tick(*client, Request::LeaveParty(true), 2);
    }
    assert_eq!(sim[second].view.party().members, ["P1", "P2"]);
    sim.send_and_tick(players[2], Request::LeaveParty(true), 2);
    assert_eq!((sim[second].view.party().id, sim[second].me().vitals.as_ref().unwrap().party), (0, 0));
}

#[test]
fn those_of_a_party_who_are_near_share_experience_and_loot_and_cannot_fight_each_other() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("boss", [64.5, 30.0])]));
    let spots = [("Ada", 63.5), ("Bob", 65.0), ("Far", 150.0), ("Rival", 65.5)];
    let players @ [ada, bob, far, rival] = spots.map(|(name, x)| sim.join(name, [x, 30.0]));
    for guest in [bob, far] {
        add_to_party(&mut sim, ada, guest);
    }
    assert_eq!(sim.send_and_wait(ada, Request::act(Primary, sim[bob].id())), Err(Reason::NotAttackable));

    sim.send_and_tick(rival, Request::act(Primary, sim[ada].entity_named("boss").id), 10);
    sim.attack_until_dead(ada, "boss");
    assert_eq!(players.map(|client| sim[client].view.sheet().experience), [100, 100, 0, 100]);
    let crown = Request::PickUp(sim[ada].pile("crown").unwrap().id);
    assert_eq!(
        (sim.send_and_wait(rival, crown.clone()), sim.send_and_wait(bob, crown)),
        (Err(Reason::Claimed), Ok(()))
    );
}

#[test]
fn the_shares_of_a_party_add_up_to_what_the_npc_is_worth() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("rat", [64.5, 30.0])]));
    let players: Vec<_> = (0..7).map(|n| sim.join(&format!("P{n}"), [63.5 + n as f32, 30.0])).collect();
    for guest in &players[1..] {
        add_to_party(&mut sim, players[0], *guest);
    }
    let rat = sim[players[0]].position_of("rat").unwrap();
    sim.walk(players[0], rat.into());
    sim.attack_until_dead(players[0], "rat");
    let mut shares: Vec<_> = players.iter().map(|client| sim[*client].view.sheet().experience).collect();
    shares.sort_unstable();
    assert_eq!(shares, [8, 8, 8, 9, 9, 9, 9]);
}

#[test]
fn a_dead_member_has_a_share_only_of_a_fight_that_it_took_part_in() {
    for (has_fought, shares) in [(false, [300, 0]), (true, [150, 150])] {
        let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("boss", [64.5, 30.0])]));
        let [ada, bob, cy] =
            [("Ada", 63.5), ("Bob", 65.0), ("Cy", 70.0)].map(|(name, x)| sim.join(name, [x, 30.0]));
        add_to_party(&mut sim, ada, bob);
        let boss = sim[ada].entity_named("boss").id;
        sim.send_and_tick(ada, Request::act(Primary, boss), 10);
        if has_fought {
            sim.send_and_tick(bob, Request::act(Primary, boss), 10);
        }
        sim.equip_item(cy, "bow");
        sim.send_and_tick(cy, Request::act(Tertiary, sim[bob].id()), 10);
        assert!(sim[bob].me().is_dead());
        sim.attack_until_dead(ada, "boss");
        assert_eq!([ada, bob].map(|client| sim[client].view.sheet().experience), shares);
    }
}
