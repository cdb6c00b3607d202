//! Pets follow, fight and take orders.

use super::scene::*;
use crate::client::Request;
use crate::sim::{ClientId, TestWorld};
use crate::wire::pet_order::Kind;
use crate::wire::refused::Reason;

fn join_with_pet(sim: &mut TestWorld) -> ClientId {
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/pet");
    sim.until(|sim| sim[ada].view.pet().is_some());
    ada
}

fn distance_to_pet_m(sim: &TestWorld, client: ClientId) -> f32 {
    sim[client].view.pet().unwrap().position().distance(sim[client].me().position())
}

#[test]
fn a_pet_follows_over_borders_and_through_a_teleport_without_leaving_the_view() {
    let script = "on.command('far', function(player) player:teleport('field', 150, 20) end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = join_with_pet(sim);
        sim.walk(ada, [85.0, 85.0]);
        sim.ticks(30);
        assert!(distance_to_pet_m(sim, ada) < 2.1);
        assert_eq!(sim[ada].despawn_count(), 0);
        sim.command(ada, "/far");
        sim.ticks(5);
        assert!(sim[ada].position_xz().x == 150.0 && distance_to_pet_m(sim, ada) < 2.1);
    });
}

#[test]
fn a_pets_kill_is_its_owners() {
    Scene { spawns: &[("boss", [67.0, 67.0])], ..Scene::default() }.play(|sim| {
        let ada = join_with_pet(sim);
        let boss = sim.find(ada, "boss");
        sim[ada].send(Request::order_pet(Kind::Attack, boss));
        sim.until(|sim| sim[ada].pile("crown").is_some());
        assert_eq!(sim[ada].view.sheet().experience, 300);
        assert_eq!(sim[ada].damage_to(boss), [6; 5]);
        assert!(sim.health_of(ada, "hound") < 50 && sim[ada].hp() >= 100);
    });
}

#[test]
fn a_script_finds_a_players_pet_and_a_pets_owner() {
    let script =
        "on.command('who', function(player) player:tell(`{player.pet.name} of {player.pet.owner.name}`) end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = join_with_pet(sim);
        sim.command(ada, "/who");
        assert_eq!(sim[ada].screen_messages(), ["hound of Ada"]);
    });
}

#[test]
fn a_pet_stays_and_is_dismissed() {
    Scene::default().play(|sim| {
        let ada = join_with_pet(sim);
        sim.send_and_tick(ada, Request::order_pet(Kind::Stay, 0), 3);
        let before = sim[ada].position_of("hound");
        sim.walk(ada, [70.0, 66.0]);
        assert_eq!(sim[ada].position_of("hound"), before);
        sim.send_and_tick(ada, Request::order_pet(Kind::Dismiss, 0), 3);
        assert!(sim[ada].view.pet().is_none());
        assert_eq!(sim.send_and_wait(ada, Request::order_pet(Kind::Follow, 0)), Err(Reason::NoPet));
    });
}

#[test]
fn a_pet_cannot_attack_whom_its_owner_cannot() {
    Scene { is_peaceful: true, ..Scene::default() }.play(|sim| {
        let ada = join_with_pet(sim);
        let bob = sim.join("Bob", NORTH_EAST);
        let order = Request::order_pet(Kind::Attack, sim.find(ada, "Bob"));
        assert_eq!(sim.send_and_wait(ada, order), Err(Reason::NotAttackable));
        sim.cast(bob, "fireball", "hound");
        assert_eq!(sim[bob].refusals(), [Reason::NotAttackable]);
    });
}

#[test]
fn a_pet_outlasts_a_logout_and_a_crash_right_after_its_summoning() {
    let scene = Scene::default();
    for is_crash in [false, true] {
        let mut sim = scene.start(Layout::Corner);
        let ada = join_with_pet(&mut sim);
        let ada = if is_crash { scene.crash(&mut sim, ada) } else { sim.relog(ada) };
        assert!(sim[ada].view.pet().is_some());
    }
}

#[test]
fn a_new_pet_gets_nothing_that_was_meant_for_the_last() {
    let script = "on.command('smite', function(player) player:damage(player:npcs_near(9)[1], 20) end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = join_with_pet(sim);
        let bob = sim.join("Bob", NORTH_EAST);
        sim.find(bob, "hound");
        sim.command(bob, "/smite");
        assert_eq!(sim.health_of(ada, "hound"), 30);
        sim.command(ada, "/pet");
        sim.ticks(15);
        assert_eq!(sim.health_of(ada, "hound"), 50);
    });
}
