//! Fights. As a rule the two sides stand either side of the border at X = 64.

mod npcs;
mod numbers;
mod rules;
mod waits;
mod yard;

use glam::Vec2;

use super::arena::{PLAIN, arena, fenced};
use super::{Puppet, Stage, Who, point};
use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::model::CloseReason;
use crate::wire::Button::{Primary, Secondary, Tertiary};
use crate::wire::hit::Outcome;
use crate::wire::refused::Reason;

const WEST: [f32; 2] = [63.5, 30.0];
const EAST: [f32; 2] = [64.5, 30.0];

/// Ada in the west, and the id of a dummy in the east.
fn drill(combat: &str) -> (Stage, Who, i32) {
    let mut stage = Stage::new(arena(combat, &[("dummy", EAST)]));
    let ada = stage.join("Ada", WEST);
    let dummy = stage[ada].named("dummy").id;
    (stage, ada, dummy)
}

/// Ada in the west, Bob in the east, and his id.
fn duel(combat: &str) -> (Stage, Who, Who, i32) {
    let mut stage = Stage::new(arena(combat, &[]));
    let (ada, bob) = (stage.join("Ada", WEST), stage.join("Bob", EAST));
    let id = stage[bob].id();
    (stage, ada, bob, id)
}

#[test]
fn a_hit_lands_mid_swing_and_an_auto_attack_repeats_it_until_the_player_moves() {
    let (mut stage, ada, dummy) = drill(PLAIN);
    stage.play(ada, Request::auto_attack(Primary, dummy), 6);
    assert_eq!((stage[ada].damage_to(dummy), stage[ada].me().is_attacking()), (vec![], true));
    stage.tick();
    assert_eq!(stage[ada].damage_to(dummy), [10]);
    stage.ticks(20);
    stage.play(ada, Request::MoveTo(point(63.4, 30.0)), 30);
    assert_eq!((stage[ada].damage_to(dummy), stage[ada].me().is_attacking()), (vec![10; 3], false));
    assert_eq!(stage[ada].named("dummy").resource("hp"), 970);
}

#[test]
fn asking_faster_than_the_swing_gains_nothing() {
    let (mut stage, ada, dummy) = drill(PLAIN);
    (0..50).for_each(|_| stage.play(ada, Request::act(Primary, dummy), 1));
    assert_eq!(stage[ada].damage_to(dummy), [10; 5]);
    assert_eq!(stage[ada].refusals(), [Reason::NotReady; 44]);
}

#[test]
fn some_swings_miss_and_the_rest_vary_within_the_spread() {
    let (mut stage, ada, dummy) = drill("miss_percent = 30, spread_percent = 20");
    stage.play(ada, Request::auto_attack(Primary, dummy), 1000);
    let (missed, mut landed): (Vec<_>, Vec<_>) =
        stage[ada].damage_to(dummy).into_iter().partition(|it| *it == 0);
    landed.sort_unstable();
    landed.dedup();
    assert!((18..42).contains(&missed.len()), "{}", missed.len());
    assert_eq!(landed, [8, 9, 10, 11, 12]);
}

#[test]
fn a_critical_hit_does_double() {
    let (mut stage, ada, dummy) = drill(&format!("{PLAIN}, names = {{ critical = 'attack_speed' }}"));
    stage.play(ada, Request::auto_attack(Primary, dummy), 200);
    let hits = stage[ada].hits_on(dummy);
    let count = |kind| hits.iter().filter(|hit| (hit.outcome(), hit.amount) == kind).count();
    let (critical, plain) = (count((Outcome::Critical, 20)), count((Outcome::Wounded, 10)));
    assert!(critical > 5 && plain > 2 && critical + plain == 20, "{hits:?}");
}

#[test]
fn each_refusal_says_why() {
    let spawns = [("statue", [31.0, 31.0]), ("dummy", [41.0, 31.0]), ("rat", [31.0, 43.0])];
    let mut stage = Stage::new(fenced("", &spawns, &[[18, 15]]));
    let (ada, bob) = (stage.join("Ada", [31.0, 31.0]), stage.join("Bob", [31.0, 31.0]));
    let [statue, dummy, rat] = spawns.map(|(name, _)| stage[ada].named(name).id);
    stage.wield(bob, "staff");
    for (who, request, reason) in [
        (ada, Request::act(Primary, 0), Reason::NoTarget),
        (ada, Request::act(Primary, 9999), Reason::UnknownTarget),
        (ada, Request::act(Primary, statue), Reason::NotAttackable),
        (ada, Request::act(Primary, stage[ada].id()), Reason::NotAttackable),
        (ada, Request::auto_attack(Primary, stage[bob].id()), Reason::NotAttackable),
        (ada, Request::auto_attack(Primary, rat), Reason::OutOfRange),
        (ada, Request::Respawn(true), Reason::NotDead),
        (bob, Request::act(Primary, dummy), Reason::NoLineOfSight),
        (bob, Request::act(Tertiary, dummy), Reason::NoSuchAction),
    ] {
        assert_eq!(stage.ask(who, request), Err(reason));
    }
}

#[test]
fn nobody_fights_in_into_or_out_of_a_safe_area() {
    let mut stage = Stage::new(arena(PLAIN, &[("wolf", [114.0, 105.0])]));
    let (ada, bob) = (stage.join("Ada", [100.5, 105.0]), stage.join("Bob", [99.5, 105.0]));
    assert_eq!(stage.ask(ada, Request::act(Primary, stage[bob].id())), Err(Reason::SafeArea));
    assert_eq!(stage.ask(bob, Request::act(Primary, stage[ada].id())), Err(Reason::SafeArea));
    assert_eq!(stage.ask(ada, Request::act(Tertiary, 0)), Err(Reason::SafeArea));
    stage.walk(ada, [109.5, 105.0]);
    stage.ticks(50);
    assert_eq!((stage[ada].hp(), stage[ada].named("wolf").target), (100, 0));
}

#[test]
fn the_shield_takes_a_players_damage_first_and_armour_and_a_block_lessen_it() {
    let (mut stage, ada, bob, id) = duel(PLAIN);
    (0..2).for_each(|_| stage.play(ada, Request::act(Primary, id), 10));
    assert_eq!((stage[bob].me().resource("cp"), stage[bob].hp()), (0, 95));

    stage.wield(bob, "mail");
    assert_eq!(stage[ada].named("Bob").build.as_ref().unwrap().gear["chest"], 3);
    stage.play(ada, Request::act(Primary, id), 10);
    stage[bob].send(Request::act(Secondary, 0));
    stage.play(ada, Request::act(Primary, id), 10);
    assert_eq!(stage[ada].damage_to(id), [10, 10, 5, 1]);
    assert_eq!(stage[ada].hits_on(id)[3].outcome(), Outcome::Blocked);
}

#[test]
fn a_bow_uses_up_arrows_and_must_be_reloaded() {
    let (mut stage, ada, dummy) = drill(PLAIN);
    stage.wield(ada, "bow");
    stage.walk(ada, [52.0, 30.0]);
    assert_eq!(stage.ask(ada, Request::auto_attack(Primary, dummy)), Err(Reason::NotLoaded));
    assert_eq!((stage[ada].damage_to(dummy), stage[ada].count("arrow")), (vec![20; 3], 2));

    stage.play(ada, Request::act(Secondary, 0), 10);
    assert_eq!(stage.ask(ada, Request::auto_attack(Primary, dummy)), Err(Reason::NoAmmo));
    assert_eq!((stage[ada].damage_to(dummy), stage[ada].count("arrow")), (vec![20; 5], 0));
}

#[test]
fn an_area_hit_reaches_four_zones_and_has_a_cost_and_a_cooldown() {
    let spots = [[62.0, 62.0], [66.0, 62.0], [62.0, 66.0], [66.0, 66.0], [69.0, 64.0]];
    let mut stage = Stage::new(arena(PLAIN, &spots.map(|at| ("dummy", at))));
    let ada = stage.join("Ada", [64.0, 64.0]);
    stage.play(ada, Request::act(Tertiary, 0), 10);
    let mut healths: Vec<_> = stage[ada].view.entities().map(|entity| entity.resource("hp")).collect();
    healths.sort_unstable();
    assert_eq!((healths, stage[ada].me().resource("mp")), (vec![100, 990, 990, 990, 990, 1000], 20));

    assert_eq!(stage.ask(ada, Request::act(Tertiary, 0)), Err(Reason::NotReady));
    stage.ticks(40);
    assert_eq!(stage.ask(ada, Request::act(Tertiary, 0)), Err(Reason::CannotPay));
}

#[test]
fn a_spell_has_its_own_speed_and_stat_and_a_heal_goes_to_a_friend_or_its_caster() {
    let (mut stage, ada, bob, id) = duel(PLAIN);
    stage.wield(ada, "staff");
    stage.play(ada, Request::auto_attack(Primary, id), 39);
    stage[ada].send(Request::StopAttack(true));
    assert_eq!((stage[ada].damage_to(id), stage[bob].hp()), (vec![20, 20], 75));

    (0..2).for_each(|_| stage.play(ada, Request::act(Secondary, id), 21));
    assert_eq!((&stage[ada].damage_to(id)[2..], stage[bob].hp()), (&[20, 5][..], 100));
    stage.play(ada, Request::act(Secondary, 0), 21);
    assert_eq!(stage[ada].hits_on(stage[ada].id())[0].outcome(), Outcome::Healed);
}

#[test]
fn poison_and_a_slow_run_their_course_through_a_handover() {
    let (mut stage, ada, bob, id) = duel(PLAIN);
    stage.wield(ada, "mace");
    stage.play(ada, Request::act(Primary, id), 10);
    stage.wield(ada, "staff");
    stage.play(ada, Request::act(Primary, id), 12);
    assert_eq!(stage[ada].named("Bob").vitals.as_ref().unwrap().effects, ["poison", "slow"]);

    stage.play(bob, Request::Steer(point(-1.0, 0.0)), 40);
    assert_eq!((stage[bob].at().x, stage.handovers(bob)), (54.5, 1));
    assert_eq!(stage[bob].damage_to(id), [5, 3, 20, 3, 3, 3, 3]);
    stage.ticks(10);
    assert_eq!(stage[bob].me().build.as_ref().unwrap().run_speed_mps, 5.0);
}

#[test]
fn a_stunned_player_can_neither_move_nor_act_and_a_knock_back_carries_over_a_border() {
    let (mut stage, ada, bob, id) = duel(PLAIN);
    stage.wield(bob, "mace");
    stage.play(bob, Request::act(Secondary, stage[ada].id()), 7);
    assert_eq!(stage.ask(ada, Request::act(Primary, id)), Err(Reason::Stunned));
    stage.play(ada, Request::MoveTo(point(63.0, 30.0)), 20);
    assert_eq!((stage[ada].at(), stage[ada].corrections()), (WEST.into(), 1));

    stage.wield(ada, "mace");
    stage.walk(bob, [62.5, 30.0]);
    stage.play(ada, Request::act(Tertiary, id), 7);
    stage.play(bob, Request::MoveTo(point(62.5, 30.0)), 2);
    assert_eq!((stage[bob].at(), stage.handovers(bob)), (Vec2::new(56.5, 30.0), 1));
}

/// Pitfall 10.
#[test]
fn the_dead_lie_still_until_they_respawn_and_views_follow_them() {
    let (mut stage, ada, bob, id) = duel(PLAIN);
    let greeter = stage.join("Greeter", [105.0, 105.0]);
    stage.slay(ada, "Bob");
    assert_eq!(stage[bob].me().vitals.as_ref().unwrap().killer, stage[ada].id());
    for request in [
        Request::GoTo(point(70.0, 30.0)),
        Request::act(Primary, 0),
        Request::Equip(stage[bob].stack("bow").id),
    ] {
        assert_eq!(stage.ask(bob, request), Err(Reason::Dead));
    }
    assert_eq!(stage.ask(ada, Request::act(Primary, id)), Err(Reason::TargetDead));

    stage.play(bob, Request::Respawn(true), 5);
    assert_eq!((stage[ada].sees("Bob"), stage[bob].sees("Ada")), (None, None));
    assert_eq!((stage[greeter].named("Bob").resource("hp"), stage[bob].me().is_dead()), (100, false));
    assert!(stage[bob].sees("Greeter").is_some());
}

/// Pitfall 16.
#[test]
fn a_fight_ends_when_the_other_side_has_gone_and_only_then_do_wounds_mend() {
    let (mut stage, ada, bob, id) =
        duel("pvp = true, miss_percent = 0, spread_percent = 0, regen_percent = 1.5");
    stage.play(ada, Request::auto_attack(Primary, id), 47);
    stage.play(bob, Request::Steer(point(1.0, 0.0)), 90);
    assert_eq!((stage[bob].hp(), stage[ada].refusals()), (65, vec![Reason::OutOfRange]));
    stage.ticks(110);
    assert_eq!((stage[bob].hp(), stage[ada].me().is_attacking()), (80, false));

    stage[ada].log_out();
    stage.ticks(2);
    assert!(!stage.sessions.contains_key(&ada));
}

#[test]
fn neither_logging_out_nor_logging_in_again_escapes_a_fight() {
    let (mut stage, ada, bob, id) = duel(PLAIN);
    stage.play(ada, Request::auto_attack(Primary, id), 10);
    stage[bob].log_out();
    stage.ticks(27);
    assert_eq!(stage[ada].named("Bob").resource("hp"), 75);

    let back = stage.rejoin("Bob", &stage[bob].secret());
    assert_eq!((stage[back].at(), stage[back].hp()), (EAST.into(), 75));
    stage[back].log_out();
    stage.ticks(10);
    stage.play(ada, Request::auto_attack(Primary, stage[back].id()), 0);
    stage.until(|stage| stage[ada].sees("Bob").is_none());

    let reborn = stage.rejoin("Bob", &stage[bob].secret());
    assert!(stage[reborn].hp() == 100 && stage[reborn].at().distance(Vec2::splat(105.0)) < 2.0);
}

#[test]
fn an_l2unity_client_fights_with_each_attack_type_and_is_told_of_its_own_part() {
    let mut stage = Stage::new(arena(PLAIN, &[("wolf", EAST), ("statue", EAST)]));
    let lin = stage.join_l2("Lin", WEST);
    let ada = stage.join("Ada", [50.0, 30.0]);
    let [id, wolf, statue] = ["Lin", "wolf", "statue"].map(|name| stage[ada].named(name).id);
    stage[lin].send_l2(ClientPacket::RequestAttack { target: statue, attack_type: 0 });
    stage[lin].send_l2(ClientPacket::RequestAttack { target: -1, attack_type: 2 });
    stage[lin].send_l2(ClientPacket::RequestSetTarget { target: wolf });
    stage[lin].send_l2(ClientPacket::RequestAutoAttack {});
    stage.until(|stage| stage[lin].packets.contains(&ServerPacket::RemoveObject { id: wolf }));

    let packets = &stage[lin].packets;
    let healths = |of| -> Vec<_> {
        let health = |packet: &ServerPacket| match *packet {
            ServerPacket::ApplyDamage { target, new_hp, .. } if target == of => Some(new_hp),
            _ => None,
        };
        packets.iter().filter_map(health).collect()
    };
    assert_eq!((healths(wolf), healths(id)), (vec![50, 40, 30, 20, 10, 0], vec![93, 86, 79, 72]));
    assert_eq!(stage[ada].named("Lin").resource("mp"), 20);
    for packet in [
        ServerPacket::ActionFailed { action: 1 },
        ServerPacket::AutoAttackStart { id },
        ServerPacket::AutoAttackStop { id },
        ServerPacket::AutoAttackStart { id: wolf },
        ServerPacket::EntitySetTarget { id: wolf, target: id },
    ] {
        assert_eq!(packets.iter().filter(|it| **it == packet).count(), 1, "{packet:?}");
    }
}

#[test]
fn an_l2unity_client_is_shown_new_gear_by_a_removal_and_no_piles_and_logs_in_again_after_dying() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let (ada, lin) = (stage.join("Ada", WEST), stage.join_l2("Lin", EAST));
    stage[lin].packets.clear();
    stage.ask(ada, Request::Drop(stage[ada].stack("coin").portion(1))).unwrap();
    stage.wield(ada, "bow");
    assert_eq!(stage[lin].packets, [ServerPacket::RemoveObject { id: stage[ada].id() }]);
    stage.tick();
    assert!(matches!(stage[lin].packets[1..], [ServerPacket::UserInfo { rhand: 2, .. }]));

    stage.play(ada, Request::act(Tertiary, stage[ada].named("Lin").id), 0);
    stage.until(|stage| !stage.sessions.contains_key(&lin));
    assert!(stage[lin].packets.iter().any(|it| matches!(it, ServerPacket::ApplyDamage { new_hp: 0, .. })));
    let back = stage.join_l2("Lin", EAST);
    let is_reborn =
        |it: &ServerPacket| matches!(it, ServerPacket::PlayerInfo { hp: 100, x: 104.0..=106.0, .. });
    assert!(stage[back].packets.iter().any(is_reborn));
}

#[test]
fn logging_in_over_and_over_dodges_little_and_a_backlog_of_commands_undoes_nothing() {
    let (mut stage, ada, mut bob, _) = duel(PLAIN);
    let secret = stage[bob].secret();
    let strength = |puppet: &Puppet| puppet.hp() + puppet.me().resource("cp");
    for _ in 0..2 {
        stage.play(ada, Request::auto_attack(Primary, stage[bob].id()), 7);
        (0..200).for_each(|_| stage[bob].send(Request::PickUp(0)));
        stage.close(bob, CloseReason::LoggedOut);
        let back = stage.rejoin("Bob", &secret);
        assert!(strength(&stage[back]) <= strength(&stage[bob]));
        bob = back;
    }
    assert_eq!(strength(&stage[bob]), 115 - 10 * 10);
}

#[test]
fn a_swing_lands_with_the_weapon_that_began_it_and_not_from_a_safe_area() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let (ada, bob) = (stage.join("Ada", [99.8, 105.0]), stage.join("Bob", [99.0, 105.0]));
    let id = stage[bob].id();
    stage[ada].send(Request::act(Primary, id));
    stage.play(ada, Request::Equip(stage[ada].stack("bow").id), 10);
    stage[ada].send(Request::act(Tertiary, id));
    stage.play(ada, Request::MoveTo(point(100.2, 105.0)), 10);
    assert_eq!(stage[ada].damage_to(id), [10, 0]);
}
