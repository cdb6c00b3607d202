//! Heals and scripts obey safe areas and stuns, as attacks do.

use super::fixture::{CombatFixture, DEFAULT_FIXTURE, active_effects, ogre, run_command, run_command_on};
use crate::client::Request;
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::Button::{Primary, Secondary};
use crate::wire::refused::Reason;

const IN_SAFE_AREA: [f32; 2] = [62.8, 65.0];
const OUTSIDE_SAFE_AREA: [f32; 2] = [65.0, 65.0];
const WITH_HEAL_AND_OGRE: CombatFixture<'static> = CombatFixture {
    player_weapon: "secondary = { kind = 'heal', range_m = 15 }",
    ogre_position: Some([66.0, 65.0]),
    ..DEFAULT_FIXTURE
};

/// Ada fights the ogre just outside the safe area, and Bob stands at `at`.
fn start_ogre_fight(at: [f32; 2]) -> (TestWorld, ClientId, ClientId) {
    let (mut sim, ada) = WITH_HEAL_AND_OGRE.with_ada(OUTSIDE_SAFE_AREA);
    let bob = sim.join("Bob", at);
    sim.send_and_tick(ada, Request::act(Primary, ogre(&sim, ada).id), 30);
    (sim, ada, bob)
}

/// How many whole seconds a player stays in the world after logging out.
fn logout_delay_s(sim: &mut TestWorld, client: ClientId, watcher: ClientId) -> u64 {
    let id = sim[client].id();
    let start_ms = sim.now_ms;
    sim[client].log_out();
    sim.until(|sim| sim[watcher].view.get(id).is_none());
    (sim.now_ms - start_ms) / 1000
}

#[test]
fn nobody_heals_a_fighter_from_a_safe_area_or_steps_into_one_while_casting() {
    let (mut sim, ada, bob) = start_ogre_fight(IN_SAFE_AREA);
    let heal = Request::act(Secondary, sim[ada].id());
    assert_eq!(sim.send_and_wait(bob, heal.clone()), Err(Reason::SafeArea));

    sim.walk(bob, [63.2, 65.0]);
    let before = sim[ada].hp();
    sim[bob].send(heal);
    sim.send_and_tick(bob, Request::MoveTo(point(62.8, 65.0)), 10);
    assert_eq!(sim[ada].hp(), before - 1);
}

#[test]
fn whoever_heals_a_fighter_is_in_the_fight() {
    let (mut sim, ada, bob) = start_ogre_fight([63.5, 65.0]);
    sim.send_and_tick(bob, Request::act(Secondary, sim[ada].id()), 8);
    assert_eq!(sim[ada].hp(), 100);
    assert_eq!(logout_delay_s(&mut sim, bob, ada), 9);
}

#[test]
fn a_heal_outside_any_fight_is_free_of_both_rules() {
    let (mut sim, ada) = WITH_HEAL_AND_OGRE.with_ada(OUTSIDE_SAFE_AREA);
    let bob = sim.join("Bob", IN_SAFE_AREA);
    sim.send_and_tick(bob, Request::act(Secondary, sim[ada].id()), 8);
    assert_eq!(sim[ada].damage_to(sim[ada].id()), [0]);
    assert_eq!((sim[bob].refusals(), logout_delay_s(&mut sim, bob, ada)), (vec![], 0));
}

#[test]
fn a_heal_carries_no_harm_into_a_safe_area() {
    let player_weapon = "secondary = { kind = 'heal', range_m = 15, effect = 'poison' }";
    let (mut sim, ada) = CombatFixture { player_weapon, ..DEFAULT_FIXTURE }.with_ada(OUTSIDE_SAFE_AREA);
    let bob = sim.join("Bob", IN_SAFE_AREA);
    sim.send_and_tick(ada, Request::act(Secondary, sim[bob].id()), 30);
    assert_eq!(sim[bob].hp(), 100);
}

#[test]
fn an_npc_ignores_a_scripts_order_to_attack_a_player_who_is_safe() {
    let script = "on.spawn('ogre', function(npc) npc:say('Home') end)
        on.think('ogre', function(npc) for _, it in npc:players_near(9) do npc:attack(it) end end)";
    let (mut sim, ada) = CombatFixture { script, ..WITH_HEAL_AND_OGRE }.with_ada(IN_SAFE_AREA);
    sim.ticks(10);
    sim[ada].view_events.clear();
    sim.ticks(50);
    assert_eq!((sim[ada].chat_lines(), sim[ada].hp()), (vec![], 100));
    sim.walk(ada, OUTSIDE_SAFE_AREA);
    sim.until(|sim| sim[ada].hp() < 100);
}

#[test]
fn a_stunned_npc_does_not_patrol() {
    let (mut sim, ada) = CombatFixture { ogre_toml: "patrol_m = 5\nrest_s = 0", ..WITH_HEAL_AND_OGRE }
        .with_ada(OUTSIDE_SAFE_AREA);
    sim.walk(ada, [68.0, 65.0]);
    sim.until(|sim| sim[ada].position_of("ogre").unwrap().x > 65.0);
    run_command_on(&mut sim, ada, "ogre", "/other stun");
    let spot = sim[ada].position_of("ogre");
    sim.ticks(25);
    assert_eq!(sim[ada].position_of("ogre"), spot);
    sim.ticks(15);
    assert_ne!(sim[ada].position_of("ogre"), spot);
}

#[test]
fn a_script_harms_only_whom_an_ability_could() {
    for (combat, from, to, effect, lands) in [
        ("pvp = true", [63.5, 65.0], OUTSIDE_SAFE_AREA, "poison", true),
        ("pvp = true", IN_SAFE_AREA, OUTSIDE_SAFE_AREA, "poison", false),
        ("pvp = true", OUTSIDE_SAFE_AREA, IN_SAFE_AREA, "root", false),
        ("pvp = false", [63.5, 65.0], OUTSIDE_SAFE_AREA, "stun", false),
        ("pvp = false", OUTSIDE_SAFE_AREA, IN_SAFE_AREA, "might", true),
    ] {
        let (mut sim, ada) = CombatFixture { combat, ..DEFAULT_FIXTURE }.with_ada(from);
        let bob = sim.join("Bob", to);
        run_command_on(&mut sim, ada, "Bob", &format!("/other {effect}"));
        assert_eq!(active_effects(sim[bob].me()) == [effect], lands, "{effect} from {from:?} with {combat}");
    }
}

#[test]
fn a_scripts_harm_puts_both_sides_in_a_fight() {
    for is_victim in [false, true] {
        let (mut sim, ada) = DEFAULT_FIXTURE.with_ada([63.5, 65.0]);
        let bob = sim.join("Bob", OUTSIDE_SAFE_AREA);
        run_command_on(&mut sim, ada, "Bob", "/other root");
        let [leaver, watcher] = if is_victim { [bob, ada] } else { [ada, bob] };
        assert_eq!(logout_delay_s(&mut sim, leaver, watcher), 9);
    }
}

#[test]
fn a_script_heals_no_fighter_from_a_safe_area() {
    for (at, is_healed) in [(IN_SAFE_AREA, false), ([63.5, 65.0], true)] {
        let (mut sim, ada, bob) = start_ogre_fight(at);
        run_command_on(&mut sim, bob, "Ada", "/mend");
        assert_eq!(sim[ada].hp() >= 99, is_healed);
    }
}

#[test]
fn an_npcs_script_afflicts_nobody_who_is_safe_and_nobody_while_it_is_stunned() {
    let script =
        "on.think('ogre', function(npc) for _, it in npc:players_near(9) do it:afflict('itch') end end)";
    let itch = "{ id = 'itch', duration_s = 1.2, speed = 0.9 }";
    let (mut sim, ada) =
        CombatFixture { script, effects: itch, ..WITH_HEAL_AND_OGRE }.with_ada(OUTSIDE_SAFE_AREA);
    let bob = sim.join("Bob", IN_SAFE_AREA);
    sim.ticks(20);
    assert_eq!([ada, bob].map(|client| active_effects(sim[client].me()).len()), [1, 0]);
    run_command_on(&mut sim, ada, "ogre", "/other stun");
    sim.ticks(20);
    assert_eq!(active_effects(sim[ada].me()).len(), 0);
}

#[test]
fn a_stunned_player_uses_no_item_that_a_script_answers() {
    let script = "on.use('scroll', function(player) player:take('scroll') end)";
    let (mut sim, ada) = CombatFixture { script, ..DEFAULT_FIXTURE }.with_ada(IN_SAFE_AREA);
    run_command(&mut sim, ada, "/self stun");
    let read = Request::Consume(sim[ada].stack("scroll").id);
    assert_eq!(sim.send_and_wait(ada, read.clone()), Err(Reason::Stunned));
    sim.ticks(30);
    assert_eq!(sim.send_and_wait(ada, read), Ok(()));
}
