//! A map that opens another instance when it is full.

use super::*;
use crate::wire::Hello;

fn starting_in_town() -> Content {
    arena::load(&edited("map = \"field\", area = [[104, 104], [106, 106]]", "map = 'town'"))
}

fn sorted_locations(sim: &TestWorld, players: &[ClientId]) -> Vec<String> {
    let mut locations: Vec<_> = players.iter().map(|client| sim.location(*client)).collect();
    locations.sort();
    locations
}

#[test]
fn a_rush_of_new_characters_fills_one_instance_after_another() {
    let mut sim = TestWorld::new(starting_in_town());
    let players = ["Ada", "Bob", "Cy", "Di", "Ed"].map(|name| sim.send_hello(Hello::new(name), [5.0, 5.0]));
    sim.ticks(15);
    assert_eq!(sorted_locations(&sim, &players), ["town", "town", "town/2", "town/2", "town/3"]);
    assert!(players.iter().all(|client| sim[*client].view.entities().count() <= 2));
}

#[test]
fn a_party_stays_together_and_an_emptied_instance_closes() {
    play("", |sim| {
        let [ada, bob, cy, di, ed] = ["Ada", "Bob", "Cy", "Di", "Ed"].map(|name| sim.join(name, START));
        sim.form_party(bob, di);
        sim.command(ada, "/town");
        for client in [bob, cy, di] {
            sim.take_warp(client, [11.0, 31.0]);
        }
        assert_eq!([ada, bob, cy, di].map(|client| sim.location(client)), ["town", "town", "town/2", "town"]);

        let cy = sim.relog(cy);
        sim.command(ed, "/town");
        assert_eq!([cy, ed].map(|client| sim.location(client)), ["town/2", "town/2"]);

        for client in [cy, ed] {
            sim.command(client, "/out");
        }
        sim.until(|sim| sim.open_keys("town").is_empty());
    });
}

#[test]
fn the_dead_respawn_where_there_is_room() {
    let mut sim = TestWorld::new(starting_in_town());
    let [ada, bob] = ["Ada", "Bob"].map(|name| sim.join(name, [5.0, 5.0]));
    for client in [ada, bob] {
        sim.command(client, "/out");
    }
    for name in ["Cy", "Di"] {
        sim.join(name, [5.0, 5.0]);
    }
    sim.attack_until_dead(ada, "Bob");
    sim.network.faults.store_is_down = true;
    sim.send_and_tick(bob, Request::Respawn(true), 5);
    assert!(sim[bob].me().is_dead(), "Bob is alive where he fell");
    sim.network.faults.store_is_down = false;
    sim.ticks(20);
    assert!(!sim[bob].me().is_dead());
    assert_eq!(sim.location(bob), "town/2");
}

#[test]
fn the_players_of_a_closed_instance_go_to_another() {
    let script = "local world = require('@marchland/world')
        on.command('shut', function() world.instance('town', '2'):close() end)";
    play(script, |sim| {
        let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, START));
        for client in [ada, bob, cy] {
            sim.command(client, "/town");
        }
        sim.command(bob, "/out");
        sim.command(ada, "/shut");
        sim.until(|sim| sim.location(cy) == "town");
    });
}

#[test]
fn a_script_can_name_each_space_of_the_map() {
    play("on.command('goto', function(player, key) player:teleport('town', 5, 5, key) end)", |sim| {
        let ada = sim.join("Ada", START);
        for (key, location) in [("2", "town/2"), ("1", "town")] {
            sim.command(ada, &format!("/goto {key}"));
            assert_eq!(sim.location(ada), location);
        }
    });
}
