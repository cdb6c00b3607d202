//! Parties.

use super::arena::{PLAIN, arena};
use super::{Stage, Who};
use crate::client::Request;
use crate::wire::Button::{Primary, Tertiary};
use crate::wire::refused::Reason;

pub fn enlist(stage: &mut Stage, host: Who, guest: Who) {
    stage.play(host, Request::Invite(stage[guest].me().name.to_uppercase()), 1);
    stage.play(guest, Request::JoinParty(stage[host].me().name.clone()), 3);
}

#[test]
fn a_party_has_a_leader_a_limit_and_its_own_chat() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let players: Vec<_> = (0..9).map(|n| stage.join(&format!("P{n}"), [20.0 * n as f32, 30.0])).collect();
    let (leader, second, outsider) = (players[0], players[1], players[8]);
    assert_eq!(stage.ask(second, Request::JoinParty("P0".into())), Err(Reason::NotInvited));
    players[1..8].iter().for_each(|guest| enlist(&mut stage, leader, *guest));
    for (who, request, reason) in [
        (leader, Request::Invite("P8".into()), Reason::PartyFull),
        (leader, Request::Invite("Nobody".into()), Reason::NotOnline),
        (outsider, Request::Invite("P1".into()), Reason::AlreadyInParty),
        (outsider, Request::tell_party("Hello?"), Reason::NotInParty),
        (outsider, Request::Kick("P1".into()), Reason::NotInParty),
        (second, Request::Kick("P2".into()), Reason::NotLeader),
    ] {
        assert_eq!(stage.ask(who, request), Err(reason));
    }
    stage.play(leader, Request::Kick("P7".into()), 1);
    stage.play(second, Request::tell_party("Onward"), 2);
    assert_eq!(
        Vec::from_iter(players.iter().map(|who| stage[*who].heard().len())),
        [1, 1, 1, 1, 1, 1, 1, 0, 0]
    );

    stage.leave(leader);
    players[3..7].iter().for_each(|who| stage.play(*who, Request::LeaveParty(true), 2));
    assert_eq!(stage[second].view.party().members, ["P1", "P2"]);
    stage.play(players[2], Request::LeaveParty(true), 2);
    assert_eq!((stage[second].view.party().id, stage[second].me().vitals.as_ref().unwrap().party), (0, 0));
}

#[test]
fn those_of_a_party_who_are_near_share_experience_and_loot_and_cannot_fight_each_other() {
    let mut stage = Stage::new(arena(PLAIN, &[("boss", [64.5, 30.0])]));
    let spots = [("Ada", 63.5), ("Bob", 65.0), ("Far", 150.0), ("Rival", 65.5)];
    let players @ [ada, bob, far, rival] = spots.map(|(name, x)| stage.join(name, [x, 30.0]));
    [bob, far].into_iter().for_each(|guest| enlist(&mut stage, ada, guest));
    assert_eq!(stage.ask(ada, Request::act(Primary, stage[bob].id())), Err(Reason::NotAttackable));

    stage.play(rival, Request::act(Primary, stage[ada].named("boss").id), 10);
    stage.slay(ada, "boss");
    assert_eq!(players.map(|who| stage[who].view.sheet().experience), [100, 100, 0, 100]);
    let crown = Request::PickUp(stage[ada].pile("crown").unwrap().id);
    assert_eq!((stage.ask(rival, crown.clone()), stage.ask(bob, crown)), (Err(Reason::Claimed), Ok(())));
}

/// Pitfall 24.
#[test]
fn the_shares_of_a_party_add_up_to_what_the_npc_is_worth() {
    let mut stage = Stage::new(arena(PLAIN, &[("rat", [64.5, 30.0])]));
    let players: Vec<_> = (0..7).map(|n| stage.join(&format!("P{n}"), [63.5 + n as f32, 30.0])).collect();
    for guest in &players[1..] {
        enlist(&mut stage, players[0], *guest);
    }
    let rat = stage[players[0]].sees("rat").unwrap();
    stage.walk(players[0], rat.into());
    stage.slay(players[0], "rat");
    let mut shares: Vec<_> = players.iter().map(|who| stage[*who].view.sheet().experience).collect();
    shares.sort_unstable();
    assert_eq!(shares, [8, 8, 8, 9, 9, 9, 9]);
}

#[test]
fn a_dead_member_has_a_share_only_of_a_fight_that_it_took_part_in() {
    for (has_fought, shares) in [(false, [300, 0]), (true, [150, 150])] {
        let mut stage = Stage::new(arena(PLAIN, &[("boss", [64.5, 30.0])]));
        let [ada, bob, cy] =
            [("Ada", 63.5), ("Bob", 65.0), ("Cy", 70.0)].map(|(name, x)| stage.join(name, [x, 30.0]));
        enlist(&mut stage, ada, bob);
        let boss = stage[ada].named("boss").id;
        stage.play(ada, Request::act(Primary, boss), 10);
        if has_fought {
            stage.play(bob, Request::act(Primary, boss), 10);
        }
        stage.wield(cy, "bow");
        stage.play(cy, Request::act(Tertiary, stage[bob].id()), 10);
        assert!(stage[bob].me().is_dead());
        stage.slay(ada, "boss");
        assert_eq!([ada, bob].map(|who| stage[who].view.sheet().experience), shares);
    }
}
