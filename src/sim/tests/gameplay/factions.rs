//! NPCs that fight NPCs, teams, and areas for PvP.

use super::scene::*;
use crate::client::Request;
use crate::sim::{TestWorld, point};
use crate::wire::refused::Reason;

#[test]
fn a_guard_kills_a_wolf_and_leaves_players_alone() {
    Scene { spawns: &[("guard", [62.0, 62.0]), ("wolf", [66.0, 66.0])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", [57.0, 60.0]);
        sim.find(ada, "wolf");
        sim.until(|sim| sim[ada].entity_named("wolf").is_dead());
        assert_eq!(sim[ada].damage_to(sim[ada].entity_named("guard").id)[0], 7);
        sim.ticks(50);
        assert_eq!((sim[ada].hp(), sim[ada].view.sheet().experience), (100, 0));
        assert_eq!(sim.disk.contents().deaths, 1);
    });
}

#[test]
fn players_of_hostile_teams_can_fight_and_teams_outlast_a_logout() {
    let script = "on.command('team', function(player, team) player:set_faction(team) end)";
    Scene { script, is_peaceful: true, ..Scene::default() }.play(|sim| {
        let [ada, bob, cy] =
            [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST), sim.join("Cy", NORTH_WEST)];
        sim.cast(ada, "fireball", "Bob");
        for (client, line) in [(ada, "/team red"), (bob, "/team blue"), (cy, "/team red")] {
            sim.command(client, line);
        }
        let bob = sim.relog(bob);
        sim.cast(ada, "fireball", "Cy");
        sim.cast(ada, "fireball", "Bob");
        assert_eq!(sim[ada].refusals(), [Reason::NotAttackable; 2]);
        assert_eq!([bob, cy].map(|it| sim[it].damage_to(sim[it].id())), [vec![20], vec![]]);
    });
}

#[test]
fn an_area_allows_pvp_between_those_inside_it() {
    let world = "areas = [{ id = 'pit', map = 'field', area = [[62, 62], [66, 66]], pvp = true }]";
    Scene { world, is_peaceful: true, ..Scene::default() }.play(|sim| {
        let [ada, bob, cy] =
            [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST), sim.join("Cy", [60.0, 63.0])];
        sim.cast(ada, "fireball", "Cy");
        sim.cast(cy, "fireball", "Ada");
        sim.cast(ada, "fireball", "Bob");
        assert_eq!([ada, bob, cy].map(|it| sim[it].damage_to(sim[it].id())), [vec![], vec![20], vec![]]);

        sim.ticks(30);
        sim.send_and_tick(ada, Request::cast("fireball", sim[bob].id()), 1);
        sim.send_and_tick(bob, Request::GoTo(point(67.0, 67.0)), 20);
        assert_eq!(sim[bob].damage_to(sim[bob].id()), [20], "Bob left the pit during the cast");
    });
}

#[test]
fn a_taunt_turns_an_npc() {
    let script = "on.command('taunt', function(player) player:npcs_near(9)[1]:add_threat(player, 500) end)";
    Scene { script, spawns: &[("ant", NORTH_WEST)], ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.cast(ada, "fireball", "ant");
        let target = |sim: &TestWorld| sim[ada].entity_named("ant").target;
        assert_eq!(target(sim), sim[ada].id());
        sim.send_and_tick(bob, Request::say("/taunt"), 15);
        assert_eq!(target(sim), sim[bob].id());
    });
}
