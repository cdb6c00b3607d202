//! What players notice when nodes come and go. Connections are dealt to `a`, `b` and `c` in turn.

use super::arena::{PLAIN, arena};
use super::nodes::Mishap;
use super::parties::enlist;
use super::{Stage, Who, worlds};
use crate::client::Request;
use crate::cluster::Change;
use crate::model::{Decree, Mail, Spawn, ToDirectory};
use crate::wire::Hello;
use crate::wire::refused::Reason;

/// They stand round a corner, in a zone of `a` and two others.
fn trio() -> (Stage, [Who; 3]) {
    let mut stage = Stage::cluster(arena(PLAIN, &[("rat", [60.0, 66.0])]), 0);
    let players = [("Ada", [66.0, 62.0]), ("Bob", [62.0, 62.0]), ("Cy", [66.0, 66.0])]
        .map(|(name, at)| stage.join(name, at));
    stage.ticks(5);
    (stage, players)
}

fn kill(stage: &mut Stage, name: &str) {
    let node = stage.nodes().named(name);
    stage.nodes().mishaps.insert(node, Mishap::Frozen);
    stage.ticks(25);
    stage.remove_node(node);
}

#[test]
fn when_the_steward_dies_the_others_play_on_and_its_player_comes_back_elsewhere() {
    let (mut stage, [ada, bob, cy]) = trio();
    [bob, cy].into_iter().for_each(|guest| enlist(&mut stage, ada, guest));
    stage.ask(ada, Request::Drop(stage[ada].stack("coin").portion(1))).unwrap();
    let (secret, coins, bobs_id) = (stage[ada].secret(), stage[ada].count("coin"), stage[bob].id());

    kill(&mut stage, "a");
    stage.until(|stage| stage[cy].sees("Ada").is_none() && stage[cy].view.party().members == ["Bob", "Cy"]);
    assert!(
        !stage.books().profile("Ada").unwrap().is_some_and(|it| serde_json::json!(it)["is_online"] == true)
    );
    stage.walk(bob, [61.0, 61.0]);
    stage.ask(bob, Request::Drop(stage[bob].stack("coin").portion(2))).unwrap();
    stage.play(bob, Request::whisper("Cy", "Still there?"), 3);
    assert_eq!((stage[bob].id(), stage[cy].heard()), (bobs_id, vec!["Still there?"]));
    assert!(stage.wake_zombies() > 0);

    let ada = stage.rejoin("Ada", &secret);
    stage.ticks(2);
    let piles = stage[ada].view.entities().filter_map(|it| Some(it.pile.as_ref()?.count));
    assert_eq!(
        (piles.sum::<u32>(), stage[ada].count("coin"), stage[ada].at()),
        (3, coins, [66.0, 62.0].into())
    );
}

#[test]
fn draining_every_node_in_turn_disconnects_nobody_and_nothing_flickers() {
    let (mut stage, players @ [ada, bob, _]) = trio();
    enlist(&mut stage, ada, bob);
    for name in ["a", "b", "c"] {
        stage.revise(&Change::Drain(name.parse().unwrap())).unwrap();
        let (node, chart) = (stage.nodes().named(name), stage.nodes().chart.clone());
        assert!(chart.zones_of(node).next().is_none() && chart.steward != node);
        stage.walk(ada, [58.0, 58.0]);
        stage.revise(&Change::Undrain(name.parse().unwrap())).unwrap();
        stage.walk(ada, [70.0, 62.0]);
    }
    assert_eq!(players.map(|who| (stage[who].vanishings(), stage[who].corrections())), [(0, 0); 3]);
    stage.play(bob, Request::tell_party("Together"), 2);
    assert_eq!((stage[ada].heard(), stage.handovers(ada)), (vec!["Together"], 6));
}

#[test]
fn a_roll_call_finds_a_logout_that_the_directory_never_heard_of() {
    let (mut stage, [ada, bob, _]) = trio();
    stage.nodes().frame_loss = 1.0;
    stage.sessions.remove(&bob);
    stage.ticks(3);
    stage.nodes().frame_loss = 0.0;
    stage.call_roll();
    stage.ticks(2);
    assert_eq!(stage.ask(ada, Request::whisper("Bob", "Hello?")), Err(Reason::NotOnline));
}

#[test]
fn a_login_in_the_middle_of_a_roll_call_is_on_the_roll() {
    let (mut stage, _) = trio();
    stage.post.weather.store_delay_ms = 150;
    let di = stage.knock(Hello::new("Di"), [60.0; 2]);
    stage.tick();
    stage.call_roll();
    stage.hubs.get_mut(&di.hub).unwrap().open(stage.now_ms);
    stage.run_until(stage.now_ms + 100);
    let hub = stage.hubs.get_mut(&di.hub).unwrap();
    hub.dispatch(stage.now_ms);
    let lists_her = |mail| matches!(mail, Mail::Directory(ToDirectory::Roll(_, all)) if all.iter().any(|it| it.session == di));
    assert!(hub.poll_mail().any(lists_her));
}

#[test]
fn item_changes_are_refused_while_the_store_is_down_and_work_again_after() {
    let (mut stage, [ada, ..]) = trio();
    let (coins, drop_one) = (stage[ada].count("coin"), Request::Drop(stage[ada].stack("coin").portion(1)));
    stage.post.weather.store_is_down = true;
    stage.ticks(50);
    assert_eq!(stage.ask(ada, drop_one.clone()), Err(Reason::Busy));
    stage.walk(ada, [68.0, 60.0]);
    stage.post.weather.store_is_down = false;
    stage.ticks(15);
    assert_eq!((stage.ask(ada, drop_one), stage[ada].count("coin")), (Ok(()), coins - 1));
}

#[test]
fn a_zone_that_missed_its_new_spawns_gets_them_with_its_next_save() {
    let mut stage = Stage::cluster(worlds::field(""), 0);
    let (ada, spawn) =
        (stage.join("Ada", [150.0; 2]), Spawn::new("new", "statue", "field", [152.0, 0.0, 150.0].into()));
    let spawn = stage.world.spawn_zone(&spawn).zip(Some(spawn));
    stage.nodes().frame_loss = 1.0;
    stage.decree(Decree::Spawn { id: "new".into(), spawn, overrides_files: true });
    stage.nodes().frame_loss = 0.0;
    stage.until(|stage| stage[ada].sees("statue").is_some());
}

#[test]
fn a_player_that_stands_still_costs_other_nodes_a_few_bytes_a_tick() {
    let bytes_with = |players: usize| {
        let mut stage = Stage::cluster(worlds::field(""), 0);
        (0..players).for_each(|number| _ = stage.join(&format!("P{number}"), [30.0; 2]));
        stage.ticks(20);
        let before = stage.nodes().sent_bytes;
        stage.ticks(30);
        stage.nodes().sent_bytes - before
    };
    let each = (bytes_with(33) - bytes_with(3)) / 30 / 30 / 2;
    assert!((1..=8).contains(&each), "{each} bytes for each player, tick and node");
}

#[test]
fn a_hub_stops_waiting_for_a_zone_that_is_always_late_until_it_is_punctual_again() {
    let (mut stage, [ada, ..]) = trio();
    let is_patient = |stage: &mut Stage| {
        stage.tick();
        !stage.hubs[&ada.hub].has_all_snapshots()
    };
    let b = stage.nodes().named("b");
    for _ in 0..2 {
        stage.nodes().mishaps.insert(b, Mishap::Frozen);
        assert_eq!([(); 5].map(|()| is_patient(&mut stage)), [true, true, true, false, false]);
        stage.nodes().mishaps.clear();
        stage.ticks(10);
    }
}
