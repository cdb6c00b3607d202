//! The demo's quest, shop and boss, played through.

use glam::Vec3Swizzles;

use super::{Stage, Who};
use crate::client::Request;
use crate::content::Content;
use crate::model::{CharacterDecree, Decree, Place};
use crate::wire::{Button, Hello};

fn travel(stage: &mut Stage, map: &str, [x, z]: [f32; 2]) {
    let (id, map) = (stage.books().profile("Ada").unwrap().unwrap().id, stage.world.map_named(map).unwrap());
    let position = glam::Vec3::new(x, 0.0, z);
    stage.decree(Decree::Character(
        id,
        CharacterDecree::Teleport(Place { map, position }, stage.world.standing(map, position, 0.0)),
    ));
    stage.ticks(8);
}

fn talk(stage: &mut Stage, who: Who, name: &str, choice: &str) -> String {
    stage.ask(who, Request::talk(stage[who].named(name).id, choice)).unwrap();
    stage[who].view.dialogue().text.clone()
}

#[test]
fn the_quest_pays_for_the_shop() {
    let mut stage = Stage::new(Content::demo());
    let ada = stage.enter(Hello { class: "ranger".into(), ..Hello::new("Ada") }, [143.0, 139.0]);
    talk(&mut stage, ada, "Pedlar", "");
    assert!(talk(&mut stage, ada, "Pedlar", "hearthstone").starts_with("You cannot afford"));
    ["", "accept"].iter().for_each(|choice| drop(talk(&mut stage, ada, "Reeve", choice)));
    while stage[ada].shown().last() != Some(&"Return to the reeve.") {
        travel(&mut stage, "vale", [105.0, 89.0]);
        let hare = stage[ada]
            .view
            .entities()
            .filter(|it| it.name == "Hare" && !it.is_dead())
            .min_by_key(|it| it.id)
            .map(|it| (it.id, it.position()));
        let (id, at) = hare.expect("three live there");
        travel(&mut stage, "vale", [at.x, at.z]);
        stage.play(ada, Request::auto_attack(Button::Primary, id), 60);
    }
    travel(&mut stage, "vale", [143.0, 139.0]);
    assert!(talk(&mut stage, ada, "Reeve", "").starts_with("Well hunted"));
    assert!(talk(&mut stage, ada, "Reeve", "").starts_with("The gardens are safe"));
    ["", "hearthstone"].iter().for_each(|choice| drop(talk(&mut stage, ada, "Pedlar", choice)));
    stage.ask(ada, Request::Consume(stage[ada].stack("hearthstone").id)).unwrap();
    assert_eq!(
        (stage[ada].count("coin"), stage[ada].count("hearthstone"), stage[ada].at()),
        (35, 0, [145.0; 2].into())
    );
}

#[test]
fn the_troll_goes_through_its_phases() {
    let mut content = Content::demo();
    // A hero who can do alone what is meant for a party.
    let sword = content.world.goods.items.get_mut("sword").unwrap();
    sword.stats.extend([("attack".into(), 90.0), ("defence".into(), 5000.0)]);
    let mut stage = Stage::new(content);
    let ada = stage.enter(Hello { class: "warden".into(), ..Hello::new("Ada") }, [145.0; 2]);
    travel(&mut stage, "cave", [71.0, 27.0]);
    let troll = stage[ada].named("Stone Troll").id;
    let bats = |stage: &Stage| {
        stage[ada]
            .view
            .entities()
            .filter(|it| it.name == "Cave Bat" && it.position().xz().distance(stage[ada].at()) < 9.0)
            .count()
    };
    let mut most_bats = 0;
    for _ in 0..200 {
        stage.play(ada, Request::auto_attack(Button::Primary, troll), 5);
        most_bats = most_bats.max(bats(&stage));
    }
    assert_eq!(
        (stage[ada].heard(), most_bats),
        (vec!["Little wings, to me!", "Enough!", "Back... to stone..."], 2)
    );
    assert_eq!(stage[ada].shown()[1..3], ["Something large is breathing in the dark.", "The ground heaves."]);
}
