//! The demo's quest, shop and boss, played through.

use glam::Vec3Swizzles;

use crate::client::Request;
use crate::content::Content;
use crate::model::{AdminCommand, CharacterAdminCommand, Place};
use crate::sim::{ClientId, TestWorld};
use crate::wire::{Button, Hello};

fn teleport_ada(sim: &mut TestWorld, map: &str, [x, z]: [f32; 2]) {
    let id = sim.lookup().profile("Ada").unwrap().unwrap().id;
    let map = sim.world.maps.find_following_renames(map).unwrap();
    let position = glam::Vec3::new(x, 0.0, z);
    sim.admin_command(AdminCommand::Character(
        id,
        CharacterAdminCommand::Teleport(
            Place::on(map, position),
            sim.world.maps.saved_state(Place::on(map, position), 0.0).into(),
        ),
    ));
    sim.ticks(8);
}

fn talk(sim: &mut TestWorld, client: ClientId, name: &str, choice: &str) -> String {
    sim.send_and_wait(client, Request::talk(sim[client].entity_named(name).id, choice)).unwrap();
    sim[client].view.dialogue().text.clone()
}

#[test]
fn the_quest_pays_for_the_shop() {
    let mut sim = TestWorld::new(Content::demo());
    let ada = sim.enter_world(Hello { class: "ranger".into(), ..Hello::new("Ada") }, [143.0, 139.0]);
    talk(&mut sim, ada, "Pedlar", "");
    assert!(talk(&mut sim, ada, "Pedlar", "hearthstone").starts_with("You cannot afford"));
    for choice in ["", "accept"] {
        drop(talk(&mut sim, ada, "Reeve", choice));
    }
    while sim[ada].screen_messages().last() != Some(&"Return to the reeve.") {
        teleport_ada(&mut sim, "vale", [105.0, 89.0]);
        let hare = sim[ada]
            .view
            .entities()
            .filter(|it| it.name == "Hare" && !it.is_dead())
            .min_by_key(|it| it.id)
            .map(|it| (it.id, it.position()));
        let (id, at) = hare.expect("three live there");
        teleport_ada(&mut sim, "vale", [at.x, at.z]);
        sim.send_and_tick(ada, Request::auto_attack(Button::Primary, id), 60);
    }
    teleport_ada(&mut sim, "vale", [143.0, 139.0]);
    assert!(talk(&mut sim, ada, "Reeve", "").starts_with("Well hunted"));
    assert!(talk(&mut sim, ada, "Reeve", "").starts_with("The gardens are safe"));
    for choice in ["", "hearthstone"] {
        drop(talk(&mut sim, ada, "Pedlar", choice));
    }
    sim.send_and_wait(ada, Request::Consume(sim[ada].stack("hearthstone").id)).unwrap();
    assert_eq!(
        (sim[ada].count("coin"), sim[ada].count("hearthstone"), sim[ada].position_xz()),
        (35, 0, [145.0; 2].into())
    );
}

#[test]
fn the_troll_goes_through_its_phases() {
    let mut content = Content::demo();
    // A hero who can do alone what is meant for a party.
    let sword = content.world.item_catalog.items.get_mut("sword").unwrap();
    sword.stats.extend([("attack".into(), 90.0), ("defence".into(), 5000.0)]);
    let mut sim = TestWorld::new(content);
    let ada = sim.enter_world(Hello { class: "warden".into(), ..Hello::new("Ada") }, [145.0; 2]);
    teleport_ada(&mut sim, "cave", [71.0, 27.0]);
    let troll = sim[ada].entity_named("Stone Troll").id;
    let bats = |sim: &TestWorld| {
        sim[ada]
            .view
            .entities()
            .filter(|it| it.name == "Cave Bat" && it.position().xz().distance(sim[ada].position_xz()) < 9.0)
            .count()
    };
    let mut most_bats = 0;
    for _ in 0..200 {
        sim.send_and_tick(ada, Request::auto_attack(Button::Primary, troll), 5);
        most_bats = most_bats.max(bats(&sim));
    }
    assert_eq!(
        (sim[ada].chat_lines(), most_bats),
        (vec!["Little wings, to me!", "Enough!", "Back... to stone..."], 2)
    );
    assert_eq!(
        sim[ada].screen_messages()[1..3],
        ["Something large is breathing in the dark.", "The ground heaves."]
    );
}
