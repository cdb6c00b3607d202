//! An NPC neither resets, nor heals, nor is helpless in an ordinary fight.

use glam::Vec2;

use super::yard::{YARD, Yard, command_on, effects, ogre, pause};
use crate::client::Request;
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::Button::Primary;

const DEN: [f32; 2] = [65.0, 30.0];
const FIELD: Yard<'static> = Yard { ogre_at: Some(DEN), ..YARD };
const BOW: &str = "primary = { kind = 'shot', range_m = 19 }";
const TALK: &str = "on.talk('ogre', function(player, _, choice) player:ask(`{choice}?`, { { id = 'more', text = 'More' } }) end)";

fn strike(sim: &mut TestWorld, client: ClientId, ticks: u32) {
    sim.play(client, Request::act(Primary, ogre(sim, client).id), ticks);
}

fn health(sim: &TestWorld, client: ClientId) -> u32 {
    ogre(sim, client).resource("hp")
}

#[test]
fn an_npc_does_not_rest_while_it_chases() {
    let combat = "miss_percent = 0, spread_percent = 0, fight_s = 1";
    let (mut sim, ada) =
        Yard { combat, weapon: BOW, ogre: "run_speed_mps = 1", ..FIELD }.with_ada([50.0, 30.0]);
    strike(&mut sim, ada, 80);
    assert_eq!(health(&sim, ada), 990);
}

#[test]
fn a_stun_or_a_root_does_not_end_its_fight() {
    for effect in ["stun", "root"] {
        let weapon = &format!("primary = {{ kind = 'shot', range_m = 19, effect = '{effect}' }}");
        let (mut sim, ada) = Yard { weapon, ..FIELD }.with_ada([55.0, 30.0]);
        strike(&mut sim, ada, 30);
        assert_eq!(sim[ada].sees("ogre"), Some(DEN.into()));
        sim.until(|sim| sim[ada].hp() < 100);
        assert_eq!(health(&sim, ada), 990);
    }
}

#[test]
fn an_npc_is_not_knocked_to_where_it_could_not_fight() {
    let weapon = "primary = { kind = 'melee', knockback_m = 4 }";
    for (ogre, [x, z]) in [("run_speed_mps = 0", DEN), ("", [65.0, 65.0])] {
        let (mut sim, ada) = Yard { weapon, ogre, ogre_at: Some([x, z]), ..YARD }.with_ada([x + 1.0, z]);
        strike(&mut sim, ada, 40);
        assert_eq!(health(&sim, ada), 990);
        assert_eq!(sim[ada].sees("ogre"), Some(Vec2::new(x, z)));
    }
}

#[test]
fn an_npc_waits_ten_seconds_for_a_target_that_it_has_knocked_out_of_reach() {
    let club = "primary = { kind = 'melee', knockback_m = 6 }";
    let (mut sim, ada) = Yard { club, ogre: "run_speed_mps = 0", ..FIELD }.with_ada([64.0, 30.0]);
    strike(&mut sim, ada, 40);
    assert_eq!((sim[ada].at().x, health(&sim, ada)), (58.0, 990));

    sim[ada].send(Request::GoTo(point(64.0, 30.0)));
    sim.until(|sim| sim[ada].hp() == 98);
    sim.ticks(95);
    assert_eq!(health(&sim, ada), 990);
    sim.ticks(15);
    assert_eq!(health(&sim, ada), 1000);
}

#[test]
fn an_npc_chases_across_a_safe_area() {
    let (mut sim, ada) = Yard { weapon: BOW, ogre_at: Some([66.0, 65.0]), ..YARD }.with_ada([59.5, 65.0]);
    strike(&mut sim, ada, 50);
    assert_eq!(health(&sim, ada), 990);
    assert!(sim[ada].hp() < 100);
}

#[test]
fn an_npc_reaches_a_target_just_beyond_its_leash_from_any_side() {
    let (mut sim, ada) = Yard { weapon: BOW, ..FIELD }.with_ada([65.0, 45.0]);
    strike(&mut sim, ada, 40);
    for degrees in [10.0, 30.0, 50.0, 70.0_f32] {
        let spot = Vec2::from(DEN) + crate::model::forward(degrees) * 17.9;
        sim.walk(ada, spot.into());
        let before = sim[ada].hp();
        sim.ticks(30);
        assert!(sim[ada].hp() < before);
        assert_eq!(health(&sim, ada), 990);
    }
}

#[test]
fn an_npc_hits_a_fleeing_target_that_it_has_caught() {
    for club in ["", "primary = { kind = 'area', radius_m = 2 }"] {
        let yard = Yard { club, ogre: "run_speed_mps = 7\ntemper = 'aggressive'", ..FIELD };
        let (mut sim, ada) = yard.with_ada([64.0, 30.0]);
        sim.play(ada, Request::GoTo(point(50.0, 30.0)), 26);
        assert!(sim[ada].at().x > 50.0 && sim[ada].hp() <= 98, "{club}: {}", sim[ada].hp());
    }
}

#[test]
fn an_npc_comes_near_enough_for_an_attack_that_it_can_make() {
    for club in [
        "primary = { kind = 'area', radius_m = 0.3 }",
        "primary = { kind = 'shot', range_m = 12, cost = { mp = 10 } }",
        "primary = { kind = 'shot', range_m = 12 }\nsecondary = { kind = 'area', radius_m = 2 }",
        "primary = { kind = 'heal' }",
    ] {
        let (mut sim, ada) = Yard { weapon: BOW, club, ..FIELD }.with_ada([55.0, 30.0]);
        strike(&mut sim, ada, 90);
        assert!(sim[ada].hp() <= 95, "{club}: {}", sim[ada].hp());
    }
}

#[test]
fn an_npc_that_cannot_move_fights_as_far_as_its_longest_attack_and_reloads_it() {
    let club = "secondary = { kind = 'shot', range_m = 12, clip = 1 }\ntertiary = { kind = 'reload' }";
    let (mut sim, ada) =
        Yard { weapon: BOW, club, ogre: "run_speed_mps = 0", ..FIELD }.with_ada([55.0, 30.0]);
    strike(&mut sim, ada, 60);
    assert_eq!((health(&sim, ada), sim[ada].hp()), (990, 97));
}

#[test]
fn an_effect_that_shortens_its_range_does_not_end_its_fight() {
    let yard = Yard {
        weapon: "primary = { kind = 'melee', effect = 'blind' }",
        effects: "{ id = 'blind', duration_s = 2, stats = { attack_range_m = -1 } }",
        ogre: "run_speed_mps = 0",
        ..FIELD
    };
    let (mut sim, ada) = yard.with_ada([63.3, 30.0]);
    strike(&mut sim, ada, 50);
    assert_eq!(health(&sim, ada), 990);
    assert!(sim[ada].hp() < 100);
}

#[test]
fn poison_that_no_player_gave_runs_its_course_and_then_it_rests() {
    let script = "on.spawn('ogre', function(npc) npc:afflict('poison') end)";
    let (mut sim, ada) = Yard { combat: "regen_percent = 0.5", script, ..FIELD }.with_ada([55.0, 30.0]);
    sim.until(|sim| health(sim, ada) == 985);
    sim.until(|sim| health(sim, ada) == 1000);
    assert_eq!(sim[ada].damage_to(ogre(&sim, ada).id), [3; 5]);
}

#[test]
fn an_npc_evades_a_scripts_poison_on_its_way_home() {
    let (mut sim, ada) = Yard { weapon: BOW, ogre: "run_speed_mps = 2", ..FIELD }.with_ada([52.0, 30.0]);
    strike(&mut sim, ada, 60);
    sim.walk(ada, [46.0, 30.0]);
    assert_eq!(health(&sim, ada), 1000);
    command_on(&mut sim, ada, "ogre", "/other doom");
    sim.ticks(15);
    assert_eq!((health(&sim, ada), effects(ogre(&sim, ada))), (1000, &[][..]));
}

#[test]
fn a_pause_of_the_server_does_not_end_its_fight() {
    let (mut sim, ada) = FIELD.with_ada([63.5, 30.0]);
    strike(&mut sim, ada, 20);
    pause(&mut sim, 15);
    sim.ticks(30);
    assert_eq!(health(&sim, ada), 990);
}

#[test]
fn an_npc_stands_still_for_a_minute_after_each_text_of_a_dialogue() {
    let yard = Yard { ogre: "patrol_m = 2\nrest_s = 0", script: TALK, ..FIELD };
    let (mut sim, ada) = yard.with_ada([62.0, 30.0]);
    let id = ogre(&sim, ada).id;
    sim.ask(ada, Request::talk(id, "")).unwrap();
    sim.ticks(2);
    let spot = sim[ada].sees("ogre");
    sim.ticks(500);
    sim.ask(ada, Request::talk(id, "more")).unwrap();
    sim.ticks(590);
    assert_eq!(sim[ada].sees("ogre"), spot);
    sim.ticks(30);
    assert_ne!(sim[ada].sees("ogre"), spot);

    sim.ask(ada, Request::talk(id, "")).unwrap();
    sim.walk(ada, [50.0, 30.0]);
    let spot = sim[ada].sees("ogre");
    sim.ticks(10);
    assert_ne!(sim[ada].sees("ogre"), spot);
}

#[test]
fn an_npc_that_a_script_spawned_stays_to_talk() {
    let script =
        &format!("{TALK} on.command('call', function(player) player:spawn('ogre', nil, nil, 2) end)");
    let (mut sim, ada) = Yard { script, ..YARD }.with_ada([62.0, 30.0]);
    sim[ada].send(Request::say("/call"));
    sim.until(|sim| sim[ada].sees("ogre").is_some());
    sim.play(ada, Request::talk(ogre(&sim, ada).id, ""), 100);
    assert!(sim[ada].sees("ogre").is_some());
    sim.walk(ada, [50.0, 30.0]);
    assert_eq!(sim[ada].sees("ogre"), None);
}
