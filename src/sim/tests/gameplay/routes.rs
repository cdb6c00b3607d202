//! NPCs that scripts send beyond their leash.

use super::scene::*;

const SCRIPT: &str = "
    on.command('go', function(player)
        player:npcs_near(9)[1]:follow_route({ { x = 100, z = 66 }, { x = 140, z = 66 } })
    end)
    on.arrive('escort', function(escort, has_arrived) escort:say(`arrived: {has_arrived}`) end)
    on.command('slay', function(player) player:damage(player:npcs_near(9)[1], 1000) end)";

fn scene() -> Scene<'static> {
    Scene { script: SCRIPT, spawns: &[("escort", SOUTH_WEST)], ..Scene::default() }
}

#[test]
fn an_npc_walks_its_route_through_other_zones_and_never_leaves_the_view() {
    scene().play(|sim| {
        let ada = sim.join("Ada", SOUTH_EAST);
        let [bob, cy] = [sim.join("Bob", [128.0, 70.0]), sim.join("Cy", [135.0, 70.0])];
        sim.find(ada, "escort");
        sim.command(ada, "/go");
        sim.until(|sim| !sim[cy].chat_lines().is_empty());
        assert_eq!(sim[cy].chat_lines(), ["arrived: true"]);
        assert!(sim[cy].position_of("escort").unwrap().distance([140.0, 66.0].into()) < 0.6);
        assert_eq!((sim[bob].despawn_count(), sim[ada].position_of("escort")), (0, None));
    });
}

#[test]
fn an_npc_that_dies_far_from_its_spawn_is_paid_for_once_and_respawns_at_home() {
    scene().play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_EAST), sim.join("Bob", [135.0, 70.0])];
        sim.find(ada, "escort");
        sim.command(ada, "/go");
        sim.until(|sim| !sim[bob].chat_lines().is_empty());
        sim.command(bob, "/slay");
        sim.until(|sim| sim[ada].position_of("escort") == Some(SOUTH_WEST.into()));
        assert_eq!(sim.disk.contents().deaths, 1);
    });
}
