//! Effects that stack, tick and last, and the formulas that scripts replace.

use super::scene::*;
use crate::client::Request;
use crate::sim::{ClientId, TestWorld};
use crate::wire::Button;

fn stacks(sim: &TestWorld, client: ClientId, name: &str) -> Vec<(String, u32)> {
    let vitals = sim[client].entity_named(name).vitals.as_ref().unwrap();
    vitals.effect_details.iter().map(|effect| (effect.id.clone(), effect.stacks)).collect()
}

#[test]
fn an_effect_stacks_up_to_its_limit_and_its_ticks_are_its_sources_doing() {
    Scene { spawns: &[("boss", [68.0, 68.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        for expected in [1, 2, 3, 3] {
            sim.cast(ada, "curse", "boss");
            assert_eq!(stacks(sim, ada, "boss"), [("cursed".into(), expected)]);
        }
        while !sim[ada].entity_named("boss").is_dead() {
            sim.cast(ada, "curse", "boss");
        }
        assert_eq!(sim[ada].view.sheet().experience, 300);
    });
}

#[test]
fn a_removed_effect_stops_ticking() {
    let script = "on.command('cleanse', function(player) player:remove_effect('cursed') end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.cast(ada, "curse", "Bob");
        sim.command(bob, "/cleanse");
        let ticks = sim[bob].damage_to(sim[bob].id());
        sim.ticks(30);
        assert_eq!(stacks(sim, ada, "Bob"), []);
        assert_eq!((ticks.is_empty(), sim[bob].damage_to(sim[bob].id())), (false, ticks));
    });
}

#[test]
fn an_effect_that_says_so_outlasts_a_logout() {
    let script = "on.command('bless', function(player) player:afflict('blessed') end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.command(ada, "/bless");
        let ada = sim.relog(ada);
        assert_eq!(stacks(sim, ada, "Ada"), [("blessed".into(), 1)]);
    });
}

#[test]
fn a_base_stat_and_a_new_resource_survive_a_crash() {
    let script = "on.command('train', function(player)
        player:set_base_stat('attack', player:base_stat('attack') + 10)
        player:set_base_stat('luck', 3)
    end)";
    let scene = Scene { script, ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/train");
    let ada = scene.crash(&mut sim, ada);
    let stats = &sim[ada].view.sheet().stats;
    assert_eq!((stats["attack"], stats["luck"]), (20.0, 3.0));
}

#[test]
fn scripts_replace_the_four_formulas() {
    let script = "
        on.hit_formula(function(_, _, attack) return attack.ability ~= 'fireball' end)
        on.damage_formula(function(_, attacker, _, amount) return if attacker.is_player then amount * 100 else 0 end)
        on.experience_formula('*', function(npc, player, amount) return amount + player.level end)
        on.loot_formula('rat', function() return { { item = 'crown', count = 1 } } end)";
    Scene { script, spawns: &[("rat", NORTH_EAST)], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.cast(ada, "fireball", "rat");
        assert_eq!(sim.health_of(ada, "rat"), 20);
        let rat = sim.find(ada, "rat");
        sim.send_and_tick(ada, Request::auto_attack(Button::Primary, rat), 25);
        assert_eq!(sim[ada].hits_on(rat).len(), 2);
        assert_eq!(sim[ada].view.sheet().experience, 61);
        assert!(sim[ada].pile("crown").is_some() && sim[ada].pile("coin").is_none());
    });
}
