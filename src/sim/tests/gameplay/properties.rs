//! Who is sent a property, when, and what lasts.

use super::scene::*;
use crate::client::Request;

const SCRIPT: &str = "on.command('set', function(player, text)
    local key, value = text:match('(%a+) ?(.*)')
    player:set(key, if value == '' then nil else value)
end)";

#[test]
fn everyone_sees_a_public_property_change_and_go() {
    Scene { script: SCRIPT, spawns: &[("escort", SOUTH_EAST)], ..Scene::default() }.play(|sim| {
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.command(ada, "/set title <b>\"Bold\"</b>");
        let cy = sim.join("Cy", NORTH_WEST);
        sim.ticks(3);
        for client in [ada, bob, cy] {
            assert_eq!(sim[client].entity_named("Ada").property("title"), Some(r#""<b>\"Bold\"</b>""#));
            assert_eq!(sim[client].entity_named("escort").property("title"), Some("\"Lost\""));
        }
        sim.command(ada, "/set title");
        assert_eq!(sim[bob].entity_named("Ada").property("title"), None);
    });
}

#[test]
fn an_owners_property_is_in_no_other_clients_bytes() {
    Scene { script: SCRIPT, ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_WEST);
        let mut others = vec![sim.join("Bob", NORTH_EAST), sim.join_l2("Cy", NORTH_WEST)];
        sim.command(ada, "/set secret swordfish");
        others.extend([sim.join("Di", SOUTH_EAST), sim.join_zelands("ed", SOUTH_EAST)]);
        sim.walk(ada, [70.0, 70.0]);
        let ada = sim.relog(ada);
        assert_eq!(sim[ada].me().property("secret"), Some("\"swordfish\""));
        assert!(sim[ada].has_received("swordfish"));
        for other in others {
            assert!(sim[other].has_received("Ada"));
            assert!(!sim[other].has_received("swordfish") && !sim[other].has_received("secret"));
        }
    });
}

#[test]
fn a_property_that_does_not_change_is_not_sent_again() {
    let bytes_while_walking = |title: &str| {
        let mut sim = Scene { script: SCRIPT, ..Scene::default() }.start(Layout::Corner);
        let [ada, bob] = [sim.join("Ada", SOUTH_WEST), sim.join("Bob", NORTH_EAST)];
        sim.command(ada, &format!("/set title {title}"));
        let before = sim[bob].bytes_read;
        sim.command(ada, &format!("/set title {title}"));
        sim.walk(ada, [70.0, 70.0]);
        sim[bob].bytes_read - before
    };
    assert_eq!(bytes_while_walking(&"x".repeat(100)), bytes_while_walking(""));
}

#[test]
fn only_a_stored_property_survives_a_crash_or_costs_a_write() {
    let scene = Scene { script: SCRIPT, ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/set title Brave");
    let stored = format!("{:?}", sim.disk.contents());
    sim.send_and_tick(ada, Request::say("/set mood glad"), 5);
    sim.walk(ada, [70.0, 70.0]);
    assert_eq!(sim[ada].me().property("mood"), Some("\"glad\""));
    assert_eq!(format!("{:?}", sim.disk.contents()), stored);

    let ada = scene.crash(&mut sim, ada);
    assert_eq!([sim[ada].me().property("title"), sim[ada].me().property("mood")], [Some("\"Brave\""), None]);
}
