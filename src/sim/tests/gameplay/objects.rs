//! Ore, doors and crops.

use super::scene::*;
use crate::client::Request;
use crate::sim::{ClientId, TestWorld, point};
use crate::store::memory::CommitFailure;
use crate::wire::refused::Reason;

const VEIN: &[(&str, [f32; 2])] = &[("vein", [64.1, 64.1])];
/// A door from z = 56 to 72, which lies across both borders.
const DOOR: &[(&str, [f32; 2])] = &[("door", [64.2, 64.2])];

fn fifty_players_use_the_vein(sim: &mut TestWorld) -> Vec<ClientId> {
    let spots = [SOUTH_WEST, SOUTH_EAST, NORTH_WEST, NORTH_EAST];
    let join = |number: usize| {
        sim.client_address[3] += 1;
        sim.join(&format!("P{number}"), spots[number % 4])
    };
    let players: Vec<_> = (0..50).map(join).collect();
    sim.ticks(10);
    for client in &players {
        let vein = sim[*client].entity_named("vein").id;
        sim[*client].send(Request::talk(vein, ""));
    }
    players
}

fn stored_ore(sim: &TestWorld) -> u32 {
    let disk = sim.disk.contents();
    let stacks = disk.inventory.values().flat_map(|inventory| &inventory.stacks);
    stacks.filter(|stack| &*stack.item == "ore").map(|stack| stack.count).sum()
}

#[test]
fn of_fifty_players_who_use_one_vein_in_one_tick_exactly_one_is_paid() {
    Scene { spawns: VEIN, ..Scene::default() }.play(|sim| {
        let players = fifty_players_use_the_vein(sim);
        sim.until(|sim| players.iter().all(|client| sim[*client].answers().len() == 1));
        let paid = players.iter().filter(|client| sim[**client].answers() == [Ok(())]);
        assert_eq!((paid.count(), stored_ore(sim)), (1, 1));
        sim.ticks(3);
        assert!(sim[players[0]].view.named("vein").is_none());
        sim.find(players[0], "vein");
    });
}

#[test]
fn a_crash_in_the_commit_leaves_either_the_ore_or_the_vein() {
    let scene = Scene { spawns: VEIN, ..Scene::default() };
    for (failure, ore) in [(CommitFailure::BeforeWriting, 0), (CommitFailure::AfterWriting, 1)] {
        let mut sim = scene.start(Layout::Corner);
        let players = fifty_players_use_the_vein(&mut sim);
        sim.disk.fail_next_commit(failure);
        sim.until(|sim| sim.store_has_failed);
        let client = scene.crash(&mut sim, players[0]);
        assert_eq!((stored_ore(&sim), sim[client].view.named("vein").is_some()), (ore, ore == 0));
    }
}

#[test]
fn players_who_use_one_lever_at_once_all_count() {
    Scene { spawns: &[("lever", [64.1, 64.1])], ..Scene::default() }.play(|sim| {
        let players = [("Ada", SOUTH_WEST), ("Bob", SOUTH_EAST), ("Cy", NORTH_WEST)]
            .map(|(name, at)| sim.join(name, at));
        for client in players {
            let lever = sim.find(client, "lever");
            sim[client].send(Request::talk(lever, ""));
        }
        sim.ticks(30);
        assert_eq!(players.map(|client| sim[client].answers()), [[Ok(())]; 3]);
        assert_eq!(&*sim.disk.contents().objects.into_values().next().unwrap().script_data["uses"], "3");
    });
}

#[test]
fn a_closed_door_blocks_walking_paths_and_sight_from_both_sides() {
    Scene { spawns: DOOR, ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", [66.0, 65.0])];
        sim.cast(ada, "fireball", "Bob");
        sim.cast(bob, "fireball", "Ada");
        assert_eq!([sim[ada].refusals(), sim[bob].refusals()], [[Reason::NoLineOfSight]; 2]);

        sim.send_and_tick(ada, Request::Steer(point(1.0, 0.0)), 10);
        sim.send_and_tick(bob, Request::Steer(point(-1.0, 0.0)), 10);
        let [west, east] = [ada, bob].map(|client| sim[client].position_xz());
        assert!(west.x <= 63.7 && east.x >= 64.7, "{west} {east}");

        sim[ada].send(Request::GoTo(point(66.0, 63.0)));
        sim.until(|sim| sim[ada].position_xz().y < 56.5);
        sim.until(|sim| sim[ada].position_xz().x > 65.9);
    });
}

#[test]
fn an_open_door_blocks_nothing_and_stays_open_through_a_crash() {
    let scene = Scene { spawns: DOOR, ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.interact(ada, "door").unwrap();
    let ada = scene.crash(&mut sim, ada);
    let bob = sim.join("Bob", [66.0, 65.0]);
    sim.cast(ada, "fireball", "Bob");
    assert_eq!(sim[bob].damage_to(sim[bob].id()), [20]);
    sim.send_and_tick(ada, Request::Steer(point(1.0, 0.0)), 10);
    assert!(sim[ada].position_xz().x > 66.0);
}

#[test]
fn a_placed_crop_ripens_by_its_timer_through_a_crash_and_a_reload() {
    let script = "
        on.command('sow', function(player) player:place('crop', 64.5, 64.5, { sower = player.name }) end)
        on.object_spawn('crop', function(crop) crop:after(10, 'ripen') end)
        on.timer('ripen', function(crop) crop:set('title', 'Ripe') end)
        on.interact('crop', function(player, crop)
            if crop:get('title') and crop:get('sower') == player.name then
                crop:deplete()
                player:give('ore')
            end
        end)";
    let scene = Scene { script, ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/sow");
    sim.interact(ada, "crop").unwrap();
    assert_eq!(sim[ada].count("ore"), 0);

    let ada = scene.crash(&mut sim, ada);
    sim.reload(scene.content(Layout::Corner));
    sim.until(|sim| sim[ada].view.named("crop").is_some_and(|crop| crop.property("title").is_some()));
    sim.interact(ada, "crop").unwrap();
    assert_eq!((sim[ada].count("ore"), sim[ada].position_of("crop")), (1, None));
    assert!(sim.disk.contents().objects.is_empty());
}

#[test]
fn an_object_out_of_reach_cannot_be_used() {
    Scene { spawns: VEIN, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", [54.0, 63.0]);
        assert_eq!(sim.interact(ada, "vein"), Err(Reason::OutOfRange));
    });
}

#[test]
fn nobody_uses_an_object_before_its_spawn_hook_is_stored() {
    let script = "
        on.object_spawn('crop', function(crop) crop:set('yield', 1) end)
        on.interact('crop', function(player, crop)
            player:give('ore', crop:get('yield') or 10)
            crop:deplete()
        end)";
    Scene { script, spawns: &[("crop", [64.1, 64.1])], ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let crop = sim.find(ada, "crop");
        sim.network.faults.store_delay_ms = 500;
        while sim[ada].count("ore") < 2 {
            sim.send_and_tick(ada, Request::talk(crop, ""), 2);
        }
        assert_eq!(sim[ada].count("ore"), 2);
    });
}

#[test]
fn an_objects_timer_waits_while_another_objects_fault_has_suspended_its_hook() {
    let script = "
        on.object_spawn('crop', function(crop) crop:after(1, 'ripen') end)
        on.timer('ripen', function(crop)
            while crop.x < 61 do end
            crop:set('title', 'Ripe')
        end)";
    Scene { script, spawns: &[("crop", [60.0, 60.0]), ("crop", [62.0, 60.0])], ..Scene::default() }.play(
        |sim| {
            let ada = sim.join("Ada", SOUTH_WEST);
            sim.until(|sim| sim[ada].view.entities().any(|entity| entity.property("title").is_some()));
            assert_eq!(
                sim[ada].view.entities().filter(|entity| entity.property("title").is_some()).count(),
                1
            );
        },
    );
}

#[test]
fn another_kind_of_object_at_a_spawn_starts_afresh() {
    let scene = |object| {
        let spawns = format!(
            "spawns = [{{ id = 'a', object = '{object}', map = 'field', at = [64.1, 64.1], respawn_s = 999 }}]"
        );
        Scene { files: &[("spawns.toml", &spawns)], ..Scene::default() }.content(Layout::Corner)
    };
    let mut sim = TestWorld::new(scene("vein"));
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.interact(ada, "vein").unwrap();
    sim.reload(scene("lever"));
    assert_eq!(sim.interact(ada, "lever"), Ok(()));
}

#[test]
fn a_placed_object_that_removes_itself_still_has_its_other_effects() {
    let script = "
        on.command('sow', function(player) player:place('crop', 64.5, 64.5) end)
        on.object_spawn('crop', function(crop) crop:after(1, 'burst') end)
        on.timer('burst', function(crop)
            crop:players_near(9)[1]:tell('Pop')
            crop:deplete()
        end)";
    Scene { script, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.command(ada, "/sow");
        sim.ticks(20);
        assert_eq!((sim[ada].screen_messages(), sim[ada].position_of("crop")), (vec!["Pop"], None));
    });
}
