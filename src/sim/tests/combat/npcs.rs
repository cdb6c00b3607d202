//! An NPC neither resets, nor heals, nor is helpless in an ordinary fight.

use glam::Vec2;

use super::fixture::{CombatFixture, DEFAULT_FIXTURE, active_effects, ogre, pause_server, run_command_on};
use crate::client::Request;
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::Button::Primary;

const OGRE_SPAWN: [f32; 2] = [65.0, 30.0];
const WITH_OGRE: CombatFixture<'static> =
    CombatFixture { ogre_position: Some(OGRE_SPAWN), ..DEFAULT_FIXTURE };
const BOW: &str = "primary = { kind = 'shot', range_m = 19 }";
const TALK_SCRIPT: &str = "on.talk('ogre', function(player, _, choice) player:ask(`{choice}?`, { { id = 'more', text = 'More' } }) end)";

fn attack_ogre(sim: &mut TestWorld, client: ClientId, ticks: u32) {
    sim.send_and_tick(client, Request::act(Primary, ogre(sim, client).id), ticks);
}

fn ogre_health(sim: &TestWorld, client: ClientId) -> u32 {
    ogre(sim, client).resource("hp")
}

#[test]
fn an_npc_does_not_rest_while_it_chases() {
    let combat = "miss_percent = 0, spread_percent = 0, fight_s = 1";
    let (mut sim, ada) =
        CombatFixture { combat, player_weapon: BOW, ogre_toml: "run_speed_mps = 1", ..WITH_OGRE }
            .with_ada([50.0, 30.0]);
    attack_ogre(&mut sim, ada, 80);
    assert_eq!(ogre_health(&sim, ada), 990);
}

#[test]
fn a_stun_or_a_root_does_not_end_its_fight() {
    for effect in ["stun", "root"] {
        let player_weapon = &format!("primary = {{ kind = 'shot', range_m = 19, effect = '{effect}' }}");
        let (mut sim, ada) = CombatFixture { player_weapon, ..WITH_OGRE }.with_ada([55.0, 30.0]);
        attack_ogre(&mut sim, ada, 30);
        assert_eq!(sim[ada].position_of("ogre"), Some(OGRE_SPAWN.into()));
        sim.until(|sim| sim[ada].hp() < 100);
        assert_eq!(ogre_health(&sim, ada), 990);
    }
}

#[test]
fn an_npc_is_not_knocked_to_where_it_could_not_fight() {
    let player_weapon = "primary = { kind = 'melee', knockback_m = 4 }";
    for (ogre_toml, [x, z]) in [("run_speed_mps = 0", OGRE_SPAWN), ("", [65.0, 65.0])] {
        let (mut sim, ada) =
            CombatFixture { player_weapon, ogre_toml, ogre_position: Some([x, z]), ..DEFAULT_FIXTURE }
                .with_ada([x + 1.0, z]);
        attack_ogre(&mut sim, ada, 40);
        assert_eq!(ogre_health(&sim, ada), 990);
        assert_eq!(sim[ada].position_of("ogre"), Some(Vec2::new(x, z)));
    }
}

#[test]
fn an_npc_waits_ten_seconds_for_a_target_that_it_has_knocked_out_of_reach() {
    let ogre_weapon = "primary = { kind = 'melee', knockback_m = 6 }";
    let (mut sim, ada) =
        CombatFixture { ogre_weapon, ogre_toml: "run_speed_mps = 0", ..WITH_OGRE }.with_ada([64.0, 30.0]);
    attack_ogre(&mut sim, ada, 40);
    assert_eq!((sim[ada].position_xz().x, ogre_health(&sim, ada)), (58.0, 990));

    sim[ada].send(Request::GoTo(point(64.0, 30.0)));
    sim.until(|sim| sim[ada].hp() == 98);
    sim.ticks(95);
    assert_eq!(ogre_health(&sim, ada), 990);
    sim.ticks(15);
    assert_eq!(ogre_health(&sim, ada), 1000);
}

#[test]
fn an_npc_chases_across_a_safe_area() {
    let (mut sim, ada) =
        CombatFixture { player_weapon: BOW, ogre_position: Some([66.0, 65.0]), ..DEFAULT_FIXTURE }
            .with_ada([59.5, 65.0]);
    attack_ogre(&mut sim, ada, 50);
    assert_eq!(ogre_health(&sim, ada), 990);
    assert!(sim[ada].hp() < 100);
}

#[test]
fn an_npc_reaches_a_target_just_beyond_its_leash_from_any_side() {
    let (mut sim, ada) = CombatFixture { player_weapon: BOW, ..WITH_OGRE }.with_ada([65.0, 45.0]);
    attack_ogre(&mut sim, ada, 40);
    for degrees in [10.0, 30.0, 50.0, 70.0_f32] {
        let spot = Vec2::from(OGRE_SPAWN) + crate::model::forward(degrees) * 17.9;
        sim.walk(ada, spot.into());
        let before = sim[ada].hp();
        sim.ticks(30);
        assert!(sim[ada].hp() < before);
        assert_eq!(ogre_health(&sim, ada), 990);
    }
}

#[test]
fn an_npc_hits_a_fleeing_target_that_it_has_caught() {
    for ogre_weapon in ["", "primary = { kind = 'area', radius_m = 2 }"] {
        let fixture =
            CombatFixture { ogre_weapon, ogre_toml: "run_speed_mps = 7\ntemper = 'aggressive'", ..WITH_OGRE };
        let (mut sim, ada) = fixture.with_ada([64.0, 30.0]);
        sim.send_and_tick(ada, Request::GoTo(point(50.0, 30.0)), 26);
        assert!(sim[ada].position_xz().x > 50.0 && sim[ada].hp() <= 98, "{ogre_weapon}: {}", sim[ada].hp());
    }
}

#[test]
fn an_npc_comes_near_enough_for_an_attack_that_it_can_make() {
    for ogre_weapon in [
        "primary = { kind = 'area', radius_m = 0.3 }",
        "primary = { kind = 'shot', range_m = 12, cost = { mp = 10 } }",
        "primary = { kind = 'shot', range_m = 12 }\nsecondary = { kind = 'area', radius_m = 2 }",
        "primary = { kind = 'heal' }",
    ] {
        let (mut sim, ada) =
            CombatFixture { player_weapon: BOW, ogre_weapon, ..WITH_OGRE }.with_ada([55.0, 30.0]);
        attack_ogre(&mut sim, ada, 90);
        assert!(sim[ada].hp() <= 95, "{ogre_weapon}: {}", sim[ada].hp());
    }
}

#[test]
fn an_npc_that_cannot_move_fights_as_far_as_its_longest_attack_and_reloads_it() {
    let ogre_weapon = "secondary = { kind = 'shot', range_m = 12, clip = 1 }\ntertiary = { kind = 'reload' }";
    let (mut sim, ada) =
        CombatFixture { player_weapon: BOW, ogre_weapon, ogre_toml: "run_speed_mps = 0", ..WITH_OGRE }
            .with_ada([55.0, 30.0]);
    attack_ogre(&mut sim, ada, 60);
    assert_eq!((ogre_health(&sim, ada), sim[ada].hp()), (990, 97));
}

#[test]
fn an_effect_that_shortens_its_range_does_not_end_its_fight() {
    let fixture = CombatFixture {
        player_weapon: "primary = { kind = 'melee', effect = 'blind' }",
        effects: "{ id = 'blind', duration_s = 2, stats = { attack_range_m = -1 } }",
        ogre_toml: "run_speed_mps = 0",
        ..WITH_OGRE
    };
    let (mut sim, ada) = fixture.with_ada([63.3, 30.0]);
    attack_ogre(&mut sim, ada, 50);
    assert_eq!(ogre_health(&sim, ada), 990);
    assert!(sim[ada].hp() < 100);
}

#[test]
fn poison_that_no_player_gave_runs_its_course_and_then_it_rests() {
    let script = "on.spawn('ogre', function(npc) npc:afflict('poison') end)";
    let (mut sim, ada) =
        CombatFixture { combat: "regen_percent = 0.5", script, ..WITH_OGRE }.with_ada([55.0, 30.0]);
    sim.until(|sim| ogre_health(sim, ada) == 985);
    sim.until(|sim| ogre_health(sim, ada) == 1000);
    assert_eq!(sim[ada].damage_to(ogre(&sim, ada).id), [3; 5]);
}

#[test]
fn an_npc_evades_a_scripts_poison_on_its_way_home() {
    let (mut sim, ada) = CombatFixture { player_weapon: BOW, ogre_toml: "run_speed_mps = 2", ..WITH_OGRE }
        .with_ada([52.0, 30.0]);
    attack_ogre(&mut sim, ada, 60);
    sim.walk(ada, [46.0, 30.0]);
    assert_eq!(ogre_health(&sim, ada), 1000);
    run_command_on(&mut sim, ada, "ogre", "/other doom");
    sim.ticks(15);
    assert_eq!((ogre_health(&sim, ada), active_effects(ogre(&sim, ada))), (1000, &[][..]));
}

#[test]
fn a_pause_of_the_server_does_not_end_its_fight() {
    let (mut sim, ada) = WITH_OGRE.with_ada([63.5, 30.0]);
    attack_ogre(&mut sim, ada, 20);
    pause_server(&mut sim, 15);
    sim.ticks(30);
    assert_eq!(ogre_health(&sim, ada), 990);
}

#[test]
fn an_npc_stands_still_for_a_minute_after_each_text_of_a_dialogue() {
    let fixture = CombatFixture { ogre_toml: "patrol_m = 2\nrest_s = 0", script: TALK_SCRIPT, ..WITH_OGRE };
    let (mut sim, ada) = fixture.with_ada([62.0, 30.0]);
    let id = ogre(&sim, ada).id;
    sim.send_and_wait(ada, Request::talk(id, "")).unwrap();
    sim.ticks(2);
    let spot = sim[ada].position_of("ogre");
    sim.ticks(500);
    sim.send_and_wait(ada, Request::talk(id, "more")).unwrap();
    sim.ticks(590);
    assert_eq!(sim[ada].position_of("ogre"), spot);
    sim.ticks(30);
    assert_ne!(sim[ada].position_of("ogre"), spot);

    sim.send_and_wait(ada, Request::talk(id, "")).unwrap();
    sim.walk(ada, [50.0, 30.0]);
    let spot = sim[ada].position_of("ogre");
    sim.ticks(10);
    assert_ne!(sim[ada].position_of("ogre"), spot);
}

#[test]
fn an_npc_that_a_script_spawned_stays_to_talk() {
    let script =
        &format!("{TALK_SCRIPT} on.command('call', function(player) player:spawn('ogre', nil, nil, 2) end)");
    let (mut sim, ada) = CombatFixture { script, ..DEFAULT_FIXTURE }.with_ada([62.0, 30.0]);
    sim[ada].send(Request::say("/call"));
    sim.until(|sim| sim[ada].position_of("ogre").is_some());
    sim.send_and_tick(ada, Request::talk(ogre(&sim, ada).id, ""), 100);
    assert!(sim[ada].position_of("ogre").is_some());
    sim.walk(ada, [50.0, 30.0]);
    assert_eq!(sim[ada].position_of("ogre"), None);
}
