//! Fights. As a rule the two sides stand either side of the border at X = 64.

mod durations;
mod fixture;
mod modifiers;
mod npcs;
mod rules;

use glam::Vec2;

use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::model::CloseReason;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena, arena_with_walls};
use crate::sim::{ClientId, MockClient, TestWorld, point};
use crate::wire::Button::{Primary, Secondary, Tertiary};
use crate::wire::hit::Outcome;
use crate::wire::refused::Reason;

const WEST: [f32; 2] = [63.5, 30.0];
const EAST: [f32; 2] = [64.5, 30.0];

/// Ada in the west, and the id of a dummy in the east.
fn player_and_dummy(combat: &str) -> (TestWorld, ClientId, i32) {
    let mut sim = TestWorld::new(arena(combat, &[("dummy", EAST)]));
    let ada = sim.join("Ada", WEST);
    let dummy = sim[ada].entity_named("dummy").id;
    (sim, ada, dummy)
}

/// Ada in the west, Bob in the east, and his id.
fn two_players(combat: &str) -> (TestWorld, ClientId, ClientId, i32) {
    let mut sim = TestWorld::new(arena(combat, &[]));
    let ada = sim.join("Ada", WEST);
    let bob = sim.join("Bob", EAST);
    let id = sim[bob].id();
    (sim, ada, bob, id)
}

#[test]
fn a_hit_lands_mid_swing_and_an_auto_attack_repeats_it_until_the_player_moves() {
    let (mut sim, ada, dummy) = player_and_dummy(DETERMINISTIC_COMBAT);
    sim.send_and_tick(ada, Request::auto_attack(Primary, dummy), 6);
    assert_eq!((sim[ada].damage_to(dummy), sim[ada].me().is_attacking()), (vec![], true));
    sim.tick();
    assert_eq!(sim[ada].damage_to(dummy), [10]);
    sim.ticks(20);
    sim.send_and_tick(ada, Request::MoveTo(point(63.4, 30.0)), 30);
    assert_eq!((sim[ada].damage_to(dummy), sim[ada].me().is_attacking()), (vec![10; 3], false));
    assert_eq!(sim[ada].entity_named("dummy").resource("hp"), 970);
}

#[test]
fn asking_faster_than_the_swing_gains_nothing() {
    let (mut sim, ada, dummy) = player_and_dummy(DETERMINISTIC_COMBAT);
    for _ in 0..50 {
        sim.send_and_tick(ada, Request::act(Primary, dummy), 1);
    }
    assert_eq!(sim[ada].damage_to(dummy), [10; 5]);
    assert_eq!(sim[ada].refusals(), [Reason::NotReady; 44]);
}

#[test]
fn some_swings_miss_and_the_rest_vary_within_the_spread() {
    let (mut sim, ada, dummy) = player_and_dummy("miss_percent = 30, spread_percent = 20");
    sim.send_and_tick(ada, Request::auto_attack(Primary, dummy), 1000);
    let (missed, mut landed): (Vec<_>, Vec<_>) =
        sim[ada].damage_to(dummy).into_iter().partition(|it| *it == 0);
    landed.sort_unstable();
    landed.dedup();
    assert!((18..42).contains(&missed.len()), "{}", missed.len());
    assert_eq!(landed, [8, 9, 10, 11, 12]);
}

#[test]
fn a_critical_hit_does_double() {
    let (mut sim, ada, dummy) =
        player_and_dummy(&format!("{DETERMINISTIC_COMBAT}, names = {{ critical = 'attack_speed' }}"));
    sim.send_and_tick(ada, Request::auto_attack(Primary, dummy), 200);
    let hits = sim[ada].hits_on(dummy);
    let count = |kind| hits.iter().filter(|hit| (hit.outcome(), hit.amount) == kind).count();
    let critical = count((Outcome::Critical, 20));
    let plain = count((Outcome::Wounded, 10));
    assert!(critical > 5 && plain > 2 && critical + plain == 20, "{hits:?}");
}

#[test]
fn each_refusal_says_why() {
    let spawns = [("statue", [31.0, 31.0]), ("dummy", [41.0, 31.0]), ("rat", [31.0, 43.0])];
    let mut sim = TestWorld::new(arena_with_walls("", &spawns, &[[18, 15]]));
    let ada = sim.join("Ada", [31.0, 31.0]);
    let bob = sim.join("Bob", [31.0, 31.0]);
    let [statue, dummy, rat] = spawns.map(|(name, _)| sim[ada].entity_named(name).id);
    sim.equip_item(bob, "staff");
    for (client, request, reason) in [
        (ada, Request::act(Primary, 0), Reason::NoTarget),
        (ada, Request::act(Primary, 9999), Reason::UnknownTarget),
        (ada, Request::act(Primary, statue), Reason::NotAttackable),
        (ada, Request::act(Primary, sim[ada].id()), Reason::NotAttackable),
        (ada, Request::auto_attack(Primary, sim[bob].id()), Reason::NotAttackable),
        (ada, Request::auto_attack(Primary, rat), Reason::OutOfRange),
        (ada, Request::Respawn(true), Reason::NotDead),
        (bob, Request::act(Primary, dummy), Reason::NoLineOfSight),
        (bob, Request::act(Tertiary, dummy), Reason::NoSuchAction),
    ] {
        assert_eq!(sim.send_and_wait(client, request), Err(reason));
    }
}

#[test]
fn nobody_fights_in_into_or_out_of_a_safe_area() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("wolf", [114.0, 105.0])]));
    let ada = sim.join("Ada", [100.5, 105.0]);
    let bob = sim.join("Bob", [99.5, 105.0]);
    assert_eq!(sim.send_and_wait(ada, Request::act(Primary, sim[bob].id())), Err(Reason::SafeArea));
    assert_eq!(sim.send_and_wait(bob, Request::act(Primary, sim[ada].id())), Err(Reason::SafeArea));
    assert_eq!(sim.send_and_wait(ada, Request::act(Tertiary, 0)), Err(Reason::SafeArea));
    sim.walk(ada, [109.5, 105.0]);
    sim.ticks(50);
    assert_eq!((sim[ada].hp(), sim[ada].entity_named("wolf").target), (100, 0));
}

#[test]
fn the_shield_takes_a_players_damage_first_and_armour_and_a_block_lessen_it() {
    let (mut sim, ada, bob, id) = two_players(DETERMINISTIC_COMBAT);
    for _ in 0..2 {
        sim.send_and_tick(ada, Request::act(Primary, id), 10);
    }
    assert_eq!((sim[bob].me().resource("cp"), sim[bob].hp()), (0, 95));

    sim.equip_item(bob, "mail");
    assert_eq!(sim[ada].entity_named("Bob").build.as_ref().unwrap().gear["chest"], 3);
    sim.send_and_tick(ada, Request::act(Primary, id), 10);
    sim[bob].send(Request::act(Secondary, 0));
    sim.send_and_tick(ada, Request::act(Primary, id), 10);
    assert_eq!(sim[ada].damage_to(id), [10, 10, 5, 1]);
    assert_eq!(sim[ada].hits_on(id)[3].outcome(), Outcome::Blocked);
}

#[test]
fn a_bow_uses_up_arrows_and_must_be_reloaded() {
    let (mut sim, ada, dummy) = player_and_dummy(DETERMINISTIC_COMBAT);
    sim.equip_item(ada, "bow");
    sim.walk(ada, [52.0, 30.0]);
    assert_eq!(sim.send_and_wait(ada, Request::auto_attack(Primary, dummy)), Err(Reason::NotLoaded));
    assert_eq!((sim[ada].damage_to(dummy), sim[ada].count("arrow")), (vec![20; 3], 2));

    sim.send_and_tick(ada, Request::act(Secondary, 0), 10);
    assert_eq!(sim.send_and_wait(ada, Request::auto_attack(Primary, dummy)), Err(Reason::NoAmmo));
    assert_eq!((sim[ada].damage_to(dummy), sim[ada].count("arrow")), (vec![20; 5], 0));
}

#[test]
fn an_area_hit_reaches_four_zones_and_has_a_cost_and_a_cooldown() {
    let spots = [[62.0, 62.0], [66.0, 62.0], [62.0, 66.0], [66.0, 66.0], [69.0, 64.0]];
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &spots.map(|at| ("dummy", at))));
    let ada = sim.join("Ada", [64.0, 64.0]);
    sim.send_and_tick(ada, Request::act(Tertiary, 0), 10);
    let mut healths: Vec<_> = sim[ada].view.entities().map(|entity| entity.resource("hp")).collect();
    healths.sort_unstable();
    assert_eq!((healths, sim[ada].me().resource("mp")), (vec![100, 990, 990, 990, 990, 1000], 20));

    assert_eq!(sim.send_and_wait(ada, Request::act(Tertiary, 0)), Err(Reason::NotReady));
    sim.ticks(40);
    assert_eq!(sim.send_and_wait(ada, Request::act(Tertiary, 0)), Err(Reason::CannotPay));
}

#[test]
fn a_spell_has_its_own_speed_and_stat_and_a_heal_goes_to_a_friend_or_its_caster() {
    let (mut sim, ada, bob, id) = two_players(DETERMINISTIC_COMBAT);
    sim.equip_item(ada, "staff");
    sim.send_and_tick(ada, Request::auto_attack(Primary, id), 39);
    sim[ada].send(Request::StopAttack(true));
    assert_eq!((sim[ada].damage_to(id), sim[bob].hp()), (vec![20, 20], 75));

    for _ in 0..2 {
        sim.send_and_tick(ada, Request::act(Secondary, id), 21);
    }
    assert_eq!((&sim[ada].damage_to(id)[2..], sim[bob].hp()), (&[20, 5][..], 100));
    sim.send_and_tick(ada, Request::act(Secondary, 0), 21);
    assert_eq!(sim[ada].hits_on(sim[ada].id())[0].outcome(), Outcome::Healed);
}

#[test]
fn poison_and_a_slow_run_their_course_through_a_handover() {
    let (mut sim, ada, bob, id) = two_players(DETERMINISTIC_COMBAT);
    sim.equip_item(ada, "mace");
    sim.send_and_tick(ada, Request::act(Primary, id), 10);
    sim.equip_item(ada, "staff");
    sim.send_and_tick(ada, Request::act(Primary, id), 12);
    assert_eq!(sim[ada].entity_named("Bob").vitals.as_ref().unwrap().effects, ["poison", "slow"]);

    sim.send_and_tick(bob, Request::Steer(point(-1.0, 0.0)), 40);
    assert_eq!((sim[bob].position_xz().x, sim.handover_count(bob)), (54.5, 1));
    assert_eq!(sim[bob].damage_to(id), [5, 3, 20, 3, 3, 3, 3]);
    sim.ticks(10);
    assert_eq!(sim[bob].me().build.as_ref().unwrap().run_speed_mps, 5.0);
}

#[test]
fn a_stunned_player_can_neither_move_nor_act_and_a_knock_back_carries_over_a_border() {
    let (mut sim, ada, bob, id) = two_players(DETERMINISTIC_COMBAT);
    sim.equip_item(bob, "mace");
    sim.send_and_tick(bob, Request::act(Secondary, sim[ada].id()), 7);
    assert_eq!(sim.send_and_wait(ada, Request::act(Primary, id)), Err(Reason::Stunned));
    sim.send_and_tick(ada, Request::MoveTo(point(63.0, 30.0)), 20);
    assert_eq!((sim[ada].position_xz(), sim[ada].correction_count()), (WEST.into(), 1));

    sim.equip_item(ada, "mace");
    sim.walk(bob, [62.5, 30.0]);
    sim.send_and_tick(ada, Request::act(Tertiary, id), 7);
    sim.send_and_tick(bob, Request::MoveTo(point(62.5, 30.0)), 2);
    assert_eq!((sim[bob].position_xz(), sim.handover_count(bob)), (Vec2::new(56.5, 30.0), 1));
}

#[test]
fn the_dead_lie_still_until_they_respawn_and_views_follow_them() {
    let (mut sim, ada, bob, id) = two_players(DETERMINISTIC_COMBAT);
    let greeter = sim.join("Greeter", [105.0, 105.0]);
    sim.attack_until_dead(ada, "Bob");
    assert_eq!(sim[bob].me().vitals.as_ref().unwrap().killer, sim[ada].id());
    for request in
        [Request::GoTo(point(70.0, 30.0)), Request::act(Primary, 0), Request::Equip(sim[bob].stack("bow").id)]
    {
        assert_eq!(sim.send_and_wait(bob, request), Err(Reason::Dead));
    }
    assert_eq!(sim.send_and_wait(ada, Request::act(Primary, id)), Err(Reason::TargetDead));

    sim.send_and_tick(bob, Request::Respawn(true), 5);
    assert_eq!((sim[ada].position_of("Bob"), sim[bob].position_of("Ada")), (None, None));
    assert_eq!((sim[greeter].entity_named("Bob").resource("hp"), sim[bob].me().is_dead()), (100, false));
    assert!(sim[bob].position_of("Greeter").is_some());
}

#[test]
fn a_fight_ends_when_the_other_side_has_gone_and_only_then_do_wounds_mend() {
    let (mut sim, ada, bob, id) =
        two_players("pvp = true, miss_percent = 0, spread_percent = 0, regen_percent = 1.5");
    sim.send_and_tick(ada, Request::auto_attack(Primary, id), 47);
    sim.send_and_tick(bob, Request::Steer(point(1.0, 0.0)), 90);
    assert_eq!((sim[bob].hp(), sim[ada].refusals()), (65, vec![Reason::OutOfRange]));
    sim.ticks(110);
    assert_eq!((sim[bob].hp(), sim[ada].me().is_attacking()), (80, false));

    sim[ada].log_out();
    sim.ticks(2);
    assert!(!sim.sessions.contains_key(&ada));
}

#[test]
fn neither_logging_out_nor_logging_in_again_escapes_a_fight() {
    let (mut sim, ada, bob, id) = two_players(DETERMINISTIC_COMBAT);
    sim.send_and_tick(ada, Request::auto_attack(Primary, id), 10);
    sim[bob].log_out();
    sim.ticks(27);
    assert_eq!(sim[ada].entity_named("Bob").resource("hp"), 75);

    let back = sim.log_in_again("Bob", &sim[bob].secret());
    assert_eq!((sim[back].position_xz(), sim[back].hp()), (EAST.into(), 75));
    sim[back].log_out();
    sim.ticks(10);
    sim.send_and_tick(ada, Request::auto_attack(Primary, sim[back].id()), 0);
    sim.until(|sim| sim[ada].position_of("Bob").is_none());

    let reborn = sim.log_in_again("Bob", &sim[bob].secret());
    assert!(sim[reborn].hp() == 100 && sim[reborn].position_xz().distance(Vec2::splat(105.0)) < 2.0);
}

#[test]
fn an_l2unity_client_fights_with_each_attack_type_and_is_told_of_its_own_part() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[("wolf", EAST), ("statue", EAST)]));
    let lin = sim.join_l2("Lin", WEST);
    let ada = sim.join("Ada", [50.0, 30.0]);
    let [id, wolf, statue] = ["Lin", "wolf", "statue"].map(|name| sim[ada].entity_named(name).id);
    sim[lin].send_l2(ClientPacket::RequestAttack { target: statue, attack_type: 0 });
    sim[lin].send_l2(ClientPacket::RequestAttack { target: -1, attack_type: 2 });
    sim[lin].send_l2(ClientPacket::RequestSetTarget { target: wolf });
    sim[lin].send_l2(ClientPacket::RequestAutoAttack {});
    sim.until(|sim| sim[lin].l2_packets.contains(&ServerPacket::RemoveObject { id: wolf }));

    let packets = &sim[lin].l2_packets;
    let healths = |of| -> Vec<_> {
        let health = |packet: &ServerPacket| match *packet {
            ServerPacket::ApplyDamage { target, new_hp, .. } if target == of => Some(new_hp),
            _ => None,
        };
        packets.iter().filter_map(health).collect()
    };
    assert_eq!((healths(wolf), healths(id)), (vec![50, 40, 30, 20, 10, 0], vec![93, 86, 79, 72]));
    assert_eq!(sim[ada].entity_named("Lin").resource("mp"), 20);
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
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", WEST);
    let lin = sim.join_l2("Lin", EAST);
    sim[lin].l2_packets.clear();
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(1))).unwrap();
    sim.equip_item(ada, "bow");
    assert_eq!(sim[lin].l2_packets, [ServerPacket::RemoveObject { id: sim[ada].id() }]);
    sim.tick();
    assert!(matches!(sim[lin].l2_packets[1..], [ServerPacket::UserInfo { rhand: 2, .. }]));

    sim.send_and_tick(ada, Request::act(Tertiary, sim[ada].entity_named("Lin").id), 0);
    sim.until(|sim| !sim.sessions.contains_key(&lin));
    assert!(sim[lin].l2_packets.iter().any(|it| matches!(it, ServerPacket::ApplyDamage { new_hp: 0, .. })));
    let back = sim.join_l2("Lin", EAST);
    let is_reborn =
        |it: &ServerPacket| matches!(it, ServerPacket::PlayerInfo { hp: 100, x: 104.0..=106.0, .. });
    assert!(sim[back].l2_packets.iter().any(is_reborn));
}

#[test]
fn logging_in_over_and_over_dodges_little_and_a_backlog_of_commands_undoes_nothing() {
    let (mut sim, ada, mut bob, _) = two_players(DETERMINISTIC_COMBAT);
    let secret = sim[bob].secret();
    let hp_and_shield = |mock_client: &MockClient| mock_client.hp() + mock_client.me().resource("cp");
    for _ in 0..2 {
        sim.send_and_tick(ada, Request::auto_attack(Primary, sim[bob].id()), 7);
        for _ in 0..200 {
            sim[bob].send(Request::PickUp(0));
        }
        sim.close(bob, CloseReason::LoggedOut);
        let back = sim.log_in_again("Bob", &secret);
        assert!(hp_and_shield(&sim[back]) <= hp_and_shield(&sim[bob]));
        bob = back;
    }
    assert_eq!(hp_and_shield(&sim[bob]), 115 - 10 * 10);
}

#[test]
fn a_swing_lands_with_the_weapon_that_began_it_and_not_from_a_safe_area() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [99.8, 105.0]);
    let bob = sim.join("Bob", [99.0, 105.0]);
    let id = sim[bob].id();
    sim[ada].send(Request::act(Primary, id));
    sim.send_and_tick(ada, Request::Equip(sim[ada].stack("bow").id), 10);
    sim[ada].send(Request::act(Tertiary, id));
    sim.send_and_tick(ada, Request::MoveTo(point(100.2, 105.0)), 10);
    assert_eq!(sim[ada].damage_to(id), [10, 0]);
}
