//! Bonuses, penalties and the sizes of bodies add up to something sensible.

use super::fixture::{CombatFixture, DEFAULT_FIXTURE, active_effects, ogre, run_command};
use crate::client::{News, Request};
use crate::sim::{ClientId, TestWorld};
use crate::wire::Button::{Primary, Secondary, Tertiary};
use crate::wire::event;

fn swing_lengths_ms(sim: &TestWorld, client: ClientId) -> Vec<u32> {
    let length = |news: &News| match news {
        News::Event(by, event::Kind::Swing(swing)) if *by == sim[client].id() => Some(swing.duration_ms),
        _ => None,
    };
    sim[client].view_events.iter().filter_map(length).collect()
}

#[test]
fn an_area_reaches_from_body_to_body() {
    let player_weapon = "primary = { kind = 'area', radius_m = 3 }";
    for (x, hits) in [(59.7, 1), (59.5, 0)] {
        let fixture = CombatFixture {
            player_weapon,
            ogre_toml: "radius_m = 4",
            ogre_position: Some([67.0, 30.0]),
            ..DEFAULT_FIXTURE
        };
        let (mut sim, ada) = fixture.with_ada([x, 30.0]);
        sim.send_and_tick(ada, Request::act(Primary, 0), 10);
        assert_eq!(sim[ada].hits_on(ogre(&sim, ada).id).len(), hits);
    }
}

#[test]
fn an_area_round_a_target_catches_a_large_body_beside_it() {
    let player_weapon = "primary = { kind = 'area', range_m = 10, radius_m = 1 }";
    let fixture = CombatFixture {
        player_weapon,
        ogre_toml: "radius_m = 4",
        ogre_position: Some([67.0, 30.0]),
        ..DEFAULT_FIXTURE
    };
    let (mut sim, ada) = fixture.with_ada([55.0, 30.0]);
    let bob = sim.join("Bob", [62.0, 30.0]);
    sim.send_and_tick(ada, Request::act(Primary, sim[bob].id()), 10);
    assert_eq!(sim[ada].damage_to(ogre(&sim, ada).id), [10]);
}

#[test]
fn a_blow_with_no_target_hits_a_large_body_whose_centre_is_to_the_side() {
    // Zed faces +Z, and the centre is due east.
    let fixture =
        CombatFixture { ogre_toml: "radius_m = 4", ogre_position: Some([67.0, 30.0]), ..DEFAULT_FIXTURE };
    let (mut sim, ada) = fixture.with_ada([55.0, 30.0]);
    let zed = sim.join_zelands("zed", [62.5, 30.0]);
    sim[zed].send_amp("PlayerPrimaryAction", &[]);
    sim.ticks(10);
    assert_eq!(sim[ada].damage_to(ogre(&sim, ada).id), [10]);
}

#[test]
fn stacked_slows_leave_a_quarter_of_the_speed() {
    let effects =
        "{ id = 'frost', duration_s = 60, speed = 0.3, stats = { attack_speed = -40, cast_speed = -30 } },
        { id = 'web', duration_s = 60, speed = 0.3, stats = { attack_speed = -40, cast_speed = -30 } }";
    let player_weapon = "secondary = { kind = 'heal' }\ntertiary = { kind = 'heal', magical = true }";
    let (mut sim, ada) = CombatFixture { effects, player_weapon, ..DEFAULT_FIXTURE }.with_ada([30.0, 30.0]);
    let speed_mps = |sim: &TestWorld| sim[ada].me().build.as_ref().unwrap().run_speed_mps;
    run_command(&mut sim, ada, "/self frost web");
    for button in [Secondary, Tertiary] {
        sim.send_and_tick(ada, Request::act(button, 0), 70);
    }
    assert_eq!((swing_lengths_ms(&sim, ada), speed_mps(&sim)), (vec![4000, 6000], 1.25));
    run_command(&mut sim, ada, "/self root");
    assert_eq!(speed_mps(&sim), 0.0);
}

#[test]
fn a_slow_holds_a_swing_up_only_while_it_lasts() {
    let effects = "{ id = 'frost', duration_s = 1, stats = { attack_speed = -60 } }";
    let player_weapon = "secondary = { kind = 'heal', swings = 3 }";
    let (mut sim, ada) = CombatFixture { effects, player_weapon, ..DEFAULT_FIXTURE }.with_ada([30.0, 30.0]);
    run_command(&mut sim, ada, "/self frost");
    sim.send_and_tick(ada, Request::act(Secondary, 0), 2);
    // The 0.6 s of frost that are left count as 0.15 s.
    assert_eq!(swing_lengths_ms(&sim, ada), [3450]);
}

#[test]
fn a_bonus_to_regeneration_adds_to_resting() {
    let effects = "{ id = 'cut', duration_s = 1, damage = 90 }";
    for (player_stats, player_weapon, gain) in
        [("", "", 10), ("", "stats = { hp_regen = 1 }", 15), ("hp_regen = 1", "stats = { hp_regen = 1 }", 10)]
    {
        let (mut sim, ada) =
            CombatFixture { combat: "", player_stats, player_weapon, effects, ..DEFAULT_FIXTURE }
                .with_ada([30.0, 30.0]);
        run_command(&mut sim, ada, "/self cut");
        sim.ticks(20);
        let before = sim[ada].hp();
        sim.ticks(50);
        assert_eq!(sim[ada].hp() - before, gain);
    }
}

#[test]
fn buffs_do_not_push_out_a_stun_or_a_poison() {
    let buffs: String =
        (0..8).map(|n| format!("{{ id = 'b{n}', duration_s = {}, speed = 1.1 }},", 20 + n)).collect();
    let (mut sim, ada) = CombatFixture { effects: &buffs, ..DEFAULT_FIXTURE }.with_ada([30.0, 30.0]);
    run_command(&mut sim, ada, "/self stun poison b0 b1 b2 b3 b4 b5 b6 b7");
    let mut shown = active_effects(sim[ada].me()).to_vec();
    shown.sort();
    assert_eq!(shown, ["b2", "b3", "b4", "b5", "b6", "b7", "poison", "stun"]);
}
