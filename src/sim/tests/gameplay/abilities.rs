//! Casts, cooldowns, shapes, and where abilities come from.

use glam::Vec3;

use super::scene::*;
use crate::client::Request;
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::Button;
use crate::wire::refused::Reason;

fn knows(sim: &TestWorld, client: ClientId, ability: &str) -> bool {
    sim[client].view.sheet().abilities.iter().any(|it| it.id == ability)
}

#[test]
fn a_cast_lands_and_is_paid_for_at_the_end_of_its_cast_time() {
    Scene { spawns: &[("dummy", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let dummy = sim.find(ada, "dummy");
        sim.send_and_tick(ada, Request::cast("fireball", dummy), 9);
        assert_eq!((sim.health_of(ada, "dummy"), sim[ada].me().resource("mp")), (1000, 50));
        sim.ticks(5);
        assert_eq!((sim.health_of(ada, "dummy"), sim[ada].me().resource("mp")), (980, 40));
    });
}

#[test]
fn moving_interrupts_a_cast_which_then_costs_nothing() {
    Scene { spawns: &[("dummy", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let dummy = sim.find(ada, "dummy");
        sim.send_and_tick(ada, Request::cast("fireball", dummy), 4);
        sim.send_and_tick(ada, Request::GoTo(point(62.0, 63.0)), 12);
        assert_eq!(sim[ada].refusals(), [Reason::Interrupted]);
        assert_eq!((sim.health_of(ada, "dummy"), sim[ada].me().resource("mp")), (1000, 50));

        sim.cast(ada, "fireball", "dummy");
        assert_eq!(sim.health_of(ada, "dummy"), 980);
    });
}

#[test]
fn a_cast_takes_its_ammunition_only_if_it_lands() {
    Scene { spawns: &[("dummy", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let dummy = sim.find(ada, "dummy");
        sim.send_and_tick(ada, Request::cast("snipe", dummy), 5);
        sim.send_and_tick(ada, Request::GoTo(point(62.0, 63.0)), 12);
        assert_eq!((sim.health_of(ada, "dummy"), sim[ada].count("arrow")), (1000, 5));
        sim.cast(ada, "snipe", "dummy");
        assert_eq!((sim.health_of(ada, "dummy"), sim[ada].count("arrow")), (990, 4));
    });
}

#[test]
fn a_cast_that_has_waited_for_a_swing_stops_a_running_player() {
    Scene { spawns: &[("dummy", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let dummy = sim.find(ada, "dummy");
        sim[ada].send(Request::cast("breath", 0));
        sim[ada].send(Request::Steer(point(0.1, 0.0)));
        sim.send_and_tick(ada, Request::cast("fireball", dummy), 40);
        assert_eq!((sim[ada].refusals(), sim[ada].damage_to(dummy)), (vec![], vec![20]));
    });
}

#[test]
fn a_stun_interrupts_a_cast() {
    let script = "on.command('stun', function(player) player:players_near(9)[1]:afflict('stun') end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        let target = sim.find(ada, "Bob");
        sim.send_and_tick(ada, Request::cast("fireball", target), 2);
        sim.send_and_tick(bob, Request::say("/stun"), 20);
        assert_eq!(sim[ada].refusals(), [Reason::Interrupted]);
        assert_eq!(sim[bob].damage_to(target), [0; 0]);
    });
}

#[test]
fn abilities_of_one_group_share_a_cooldown() {
    Scene { spawns: &[("dummy", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.cast(ada, "fireball", "dummy");
        assert!(sim[ada].view.cooldowns().ready_ms["fire"] > sim.now_ms);
        sim.cast(ada, "meteor", "dummy");
        assert_eq!(sim[ada].refusals(), [Reason::NotReady]);
        sim.cast(ada, "meteor", "dummy");
        assert_eq!(sim.health_of(ada, "dummy"), 960);
    });
}

#[test]
fn a_circle_reaches_those_round_its_point_and_a_cone_those_ahead() {
    Scene::default().play(|sim| {
        let ada = sim.join("Ada", [61.0, 64.0]);
        let spots = [("Bob", SOUTH_EAST), ("Cy", NORTH_EAST), ("Di", [59.0, 64.0]), ("Ed", [69.0, 64.0])];
        let others = spots.map(|(name, at)| sim.join(name, at));
        sim.ticks(3);
        let damage = |sim: &TestWorld| others.map(|it| sim[it].damage_to(sim[it].id()));

        sim.send_and_tick(ada, Request::cast_at("meteor", Vec3::new(64.0, 0.0, 64.0)), 15);
        assert_eq!(damage(sim), [vec![20], vec![20], vec![], vec![]]);
        sim.send_and_tick(ada, Request::cast_at("breath", Vec3::new(50.0, 0.0, 64.0)), 15);
        assert_eq!(damage(sim), [vec![20], vec![20], vec![7], vec![]]);
    });
}

#[test]
fn a_point_out_of_range_and_an_unknown_ability_are_refused() {
    Scene::default().play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let far = Request::cast_at("meteor", Vec3::new(80.0, 0.0, 64.0));
        assert_eq!(sim.send_and_wait(ada, far), Err(Reason::OutOfRange));
        for ability in ["recall", "nova", "no such thing"] {
            assert_eq!(sim.send_and_wait(ada, Request::cast(ability, 0)), Err(Reason::NoSuchAction));
        }
    });
}

#[test]
fn a_level_brings_the_abilities_of_that_level() {
    let script = "on.command('grow', function(player) player:give_experience(150) end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        assert!(!knows(sim, ada, "nova"));
        sim.command(ada, "/grow");
        assert!(knows(sim, ada, "nova"));
    });
}

#[test]
fn a_learned_ability_and_its_long_cooldown_survive_a_crash() {
    let script = "
        on.command('learn', function(player) player:learn('recall') end)
        on.command('forget', function(player) player:forget('recall') end)";
    let scene = Scene { script, ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/learn");
    sim.cast(ada, "recall", "Ada");
    assert_eq!(sim[ada].me().vitals.as_ref().unwrap().effects, ["blessed"]);

    let ada = scene.crash(&mut sim, ada);
    assert!(knows(&sim, ada, "recall"));
    assert_eq!(sim.send_and_wait(ada, Request::cast("recall", 0)), Err(Reason::NotReady));
    sim.command(ada, "/forget");
    assert!(!knows(&sim, ada, "recall"));
}

#[test]
fn a_button_and_the_id_of_its_ability_are_one_ability() {
    Scene { spawns: &[("dummy", NORTH_EAST)], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.cast(ada, "sword.tertiary", "dummy");
        assert_eq!(sim.health_of(ada, "dummy"), 990);
        assert_eq!(sim.send_and_wait(ada, Request::act(Button::Tertiary, 0)), Err(Reason::NotReady));
    });
}

#[test]
fn an_npc_casts_its_abilities_while_it_can_pay() {
    Scene { spawns: &[("witch", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.cast(ada, "fireball", "witch");
        sim.ticks(120);
        let fireballs = sim[ada].damage_to(sim[ada].id()).into_iter().filter(|amount| *amount == 10);
        assert_eq!((fireballs.count(), sim[ada].entity_named("witch").resource("mp")), (2, 0));
    });
}

#[test]
fn scripts_heal_revive_and_push() {
    let script = "on.command('slay', function(player) player:damage(player:players_near(9)[1], 1000) end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.cast(ada, "shove", "Bob");
        assert_eq!(sim[bob].position_xz().to_array(), [67.0, 67.0]);
        sim.command(ada, "/slay");
        assert!(sim[bob].me().is_dead());
        sim.cast(ada, "raise", "Bob");
        assert_eq!((sim[bob].hp(), sim[bob].position_xz().to_array()), (50, [67.0, 67.0]));
        sim.cast(bob, "mend", "Bob");
        assert_eq!(sim[bob].hp(), 65);
    });
}

#[test]
fn a_scripts_damage_earns_the_kill_and_stops_at_a_safe_area() {
    let script = "on.command('smite', function(player)
        for _, other in player:in_circle(player.x, player.z, 9) do player:damage(other, 20) end
    end)";
    Scene { script, spawns: &[("rat", NORTH_EAST)], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.find(ada, "rat");
        sim.command(ada, "/smite");
        sim.until(|sim| sim[ada].view.sheet().experience == 60);

        let [bob, cy] = [sim.join("Bob", [98.0, 101.0]), sim.join("Cy", [101.0, 101.0])];
        sim.ticks(3);
        sim.command(bob, "/smite");
        assert_eq!(sim[cy].damage_to(sim[cy].id()), [0; 0]);
    });
}

#[test]
fn the_same_mana_does_not_pay_for_both_a_hook_and_an_ability() {
    let script =
        "on.command('conjure', function(player) if player:spend('mp', 50) then player:give('ore') end end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.network.faults.store_delay_ms = 300;
        sim[ada].send(Request::say("/conjure"));
        sim.send_and_tick(ada, Request::act(Button::Tertiary, 0), 20);
        assert_eq!((sim[ada].count("ore"), sim[ada].refusals()), (1, vec![Reason::CannotPay]));
    });
}
