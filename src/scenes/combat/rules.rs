//! Pitfall 23: heals and scripts obey safe areas and stuns, as attacks do.

use super::yard::{YARD, Yard, command, command_on, effects, ogre};
use crate::client::Request;
use crate::scenes::{Stage, Who, point};
use crate::wire::Button::{Primary, Secondary};
use crate::wire::refused::Reason;

const SAFE: [f32; 2] = [62.8, 65.0];
const OPEN: [f32; 2] = [65.0, 65.0];
const HEALERS: Yard<'static> =
    Yard { weapon: "secondary = { kind = 'heal', range_m = 15 }", ogre_at: Some([66.0, 65.0]), ..YARD };

/// Ada fights the ogre just outside the safe area, and Bob stands at `at`.
fn fight(at: [f32; 2]) -> (Stage, Who, Who) {
    let (mut stage, ada) = HEALERS.with_ada(OPEN);
    let bob = stage.join("Bob", at);
    stage.play(ada, Request::act(Primary, ogre(&stage, ada).id), 30);
    (stage, ada, bob)
}

/// How many whole seconds a player stays in the world after logging out.
fn lingers_s(stage: &mut Stage, who: Who, watcher: Who) -> u64 {
    let id = stage[who].id();
    let start_ms = stage.now_ms;
    stage[who].log_out();
    stage.until(|stage| stage[watcher].view.get(id).is_none());
    (stage.now_ms - start_ms) / 1000
}

#[test]
fn nobody_heals_a_fighter_from_a_safe_area_or_steps_into_one_while_casting() {
    let (mut stage, ada, bob) = fight(SAFE);
    let heal = Request::act(Secondary, stage[ada].id());
    assert_eq!(stage.ask(bob, heal.clone()), Err(Reason::SafeArea));

    stage.walk(bob, [63.2, 65.0]);
    let before = stage[ada].hp();
    stage[bob].send(heal);
    stage.play(bob, Request::MoveTo(point(62.8, 65.0)), 10);
    assert_eq!(stage[ada].hp(), before - 1);
}

#[test]
fn whoever_heals_a_fighter_is_in_the_fight() {
    let (mut stage, ada, bob) = fight([63.5, 65.0]);
    stage.play(bob, Request::act(Secondary, stage[ada].id()), 8);
    assert_eq!(stage[ada].hp(), 100);
    assert_eq!(lingers_s(&mut stage, bob, ada), 9);
}

#[test]
fn a_heal_outside_any_fight_is_free_of_both_rules() {
    let (mut stage, ada) = HEALERS.with_ada(OPEN);
    let bob = stage.join("Bob", SAFE);
    stage.play(bob, Request::act(Secondary, stage[ada].id()), 8);
    assert_eq!(stage[ada].damage_to(stage[ada].id()), [0]);
    assert_eq!((stage[bob].refusals(), lingers_s(&mut stage, bob, ada)), (vec![], 0));
}

#[test]
fn a_heal_carries_no_harm_into_a_safe_area() {
    let weapon = "secondary = { kind = 'heal', range_m = 15, effect = 'poison' }";
    let (mut stage, ada) = Yard { weapon, ..YARD }.with_ada(OPEN);
    let bob = stage.join("Bob", SAFE);
    stage.play(ada, Request::act(Secondary, stage[bob].id()), 30);
    assert_eq!(stage[bob].hp(), 100);
}

#[test]
fn an_npc_ignores_a_scripts_order_to_attack_a_player_who_is_safe() {
    let script = "on.spawn('ogre', function(npc) npc:say('Home') end)
        on.think('ogre', function(npc) for _, it in npc:players_near(9) do npc:attack(it) end end)";
    let (mut stage, ada) = Yard { script, ..HEALERS }.with_ada(SAFE);
    stage.ticks(10);
    stage[ada].news.clear();
    stage.ticks(50);
    assert_eq!((stage[ada].heard(), stage[ada].hp()), (vec![], 100));
    stage.walk(ada, OPEN);
    stage.until(|stage| stage[ada].hp() < 100);
}

#[test]
fn a_stunned_npc_does_not_stroll() {
    let (mut stage, ada) = Yard { ogre: "patrol_m = 5\nrest_s = 0", ..HEALERS }.with_ada(OPEN);
    stage.walk(ada, [68.0, 65.0]);
    stage.until(|stage| stage[ada].sees("ogre").unwrap().x > 65.0);
    command_on(&mut stage, ada, "ogre", "/other stun");
    let spot = stage[ada].sees("ogre");
    stage.ticks(25);
    assert_eq!(stage[ada].sees("ogre"), spot);
    stage.ticks(15);
    assert_ne!(stage[ada].sees("ogre"), spot);
}

#[test]
fn a_script_harms_only_whom_an_ability_could() {
    for (combat, from, to, effect, lands) in [
        ("pvp = true", [63.5, 65.0], OPEN, "poison", true),
        ("pvp = true", SAFE, OPEN, "poison", false),
        ("pvp = true", OPEN, SAFE, "root", false),
        ("pvp = false", [63.5, 65.0], OPEN, "stun", false),
        ("pvp = false", OPEN, SAFE, "might", true),
    ] {
        let (mut stage, ada) = Yard { combat, ..YARD }.with_ada(from);
        let bob = stage.join("Bob", to);
        command_on(&mut stage, ada, "Bob", &format!("/other {effect}"));
        assert_eq!(effects(stage[bob].me()) == [effect], lands, "{effect} from {from:?} with {combat}");
    }
}

#[test]
fn a_scripts_harm_puts_both_sides_in_a_fight() {
    for is_victim in [false, true] {
        let (mut stage, ada) = YARD.with_ada([63.5, 65.0]);
        let bob = stage.join("Bob", OPEN);
        command_on(&mut stage, ada, "Bob", "/other root");
        let [leaver, watcher] = if is_victim { [bob, ada] } else { [ada, bob] };
        assert_eq!(lingers_s(&mut stage, leaver, watcher), 9);
    }
}

#[test]
fn a_script_mends_no_fighter_from_a_safe_area() {
    for (at, is_mended) in [(SAFE, false), ([63.5, 65.0], true)] {
        let (mut stage, ada, bob) = fight(at);
        command_on(&mut stage, bob, "Ada", "/mend");
        assert_eq!(stage[ada].hp() >= 99, is_mended);
    }
}

#[test]
fn an_npcs_script_afflicts_nobody_who_is_safe_and_nobody_while_it_is_stunned() {
    let script =
        "on.think('ogre', function(npc) for _, it in npc:players_near(9) do it:afflict('itch') end end)";
    let itch = "{ id = 'itch', duration_s = 1.2, speed = 0.9 }";
    let (mut stage, ada) = Yard { script, effects: itch, ..HEALERS }.with_ada(OPEN);
    let bob = stage.join("Bob", SAFE);
    stage.ticks(20);
    assert_eq!([ada, bob].map(|who| effects(stage[who].me()).len()), [1, 0]);
    command_on(&mut stage, ada, "ogre", "/other stun");
    stage.ticks(20);
    assert_eq!(effects(stage[ada].me()).len(), 0);
}

#[test]
fn a_stunned_player_uses_no_item_that_a_script_answers() {
    let script = "on.use('scroll', function(player) player:take('scroll') end)";
    let (mut stage, ada) = Yard { script, ..YARD }.with_ada(SAFE);
    command(&mut stage, ada, "/self stun");
    let read = Request::Consume(stage[ada].stack("scroll").id);
    assert_eq!(stage.ask(ada, read.clone()), Err(Reason::Stunned));
    stage.ticks(30);
    assert_eq!(stage.ask(ada, read), Ok(()));
}
