//! The test runner itself: what passes, what fails, and what a failure says.

use std::fs;

use tempfile::TempDir;

use super::{TestCase, TestFailure, TestReport, WorldTests};
use crate::content::import;

const SCRIPT: &str = r#"local on = require("./marchland")
on.command("wage", function(player) player:after(60, "wage") end)
on.timer("wage", function(player) player:give("coin") player:after(60, "wage") end)
on.command("broken", function(player) print("about to fail") error("No.") end)
on.command("later", function(player) player:after(30, "broken") end)
on.timer("broken", function() error("Too late.") end)
on.message("echo", function(player, value) player:send("echo", { value, os.time(), math.random(1e9) }) end)
on.talk("elder", function(player) player:ask("Well?", { { id = "yes", text = "Yes." } }) end)"#;

/// The starter world, with `SCRIPT` and with these files in place of its tests.
fn world_with(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    import::starter(None).unwrap().write(directory.path()).unwrap();
    fs::write(directory.path().join("scripts/more.luau"), SCRIPT).unwrap();
    let tests = directory.path().join("tests");
    fs::remove_dir_all(&tests).unwrap();
    fs::create_dir(&tests).unwrap();
    for (name, text) in files {
        fs::write(tests.join(name), text).unwrap();
    }
    directory
}

/// Loads one test, whose body starts on line 2 and has `world` and `ada`.
fn load(body: &str) -> WorldTests {
    let head =
        "local test = require('./marchland') test.case('it', function(world) local ada = world:join('Ada')";
    WorldTests::load(world_with(&[("a.luau", &format!("{head}\n{body}\nend)"))]).path()).unwrap()
}

fn run(body: &str) -> TestReport {
    let tests = load(body);
    tests.run(&tests.cases()[0], 1)
}

#[track_caller]
fn assert_passes(body: &str) {
    assert_eq!(run(body).failure, None);
}

#[test]
fn the_tests_of_the_demo_and_the_starter_world_pass_with_any_seed() {
    for (world, count) in [("zones/demo", 54), ("zones/starter", 2)] {
        let tests = WorldTests::load(world.as_ref()).unwrap();
        assert_eq!(tests.cases().len(), count);
        for case in tests.cases() {
            for seed in 1..=3 {
                assert_eq!(tests.run(case, seed).failure, None, "{case:?} with the seed {seed}");
            }
        }
    }
}

#[test]
fn a_failure_names_its_line_and_its_cause() {
    for (body, expected) in [
        ("test.equal({ a = 1 }, { a = 2 })", r#"expected {"a":2}, but got {"a":1}"#),
        ("assert(ada.level == 2, 'too low')", "too low"),
        ("ada:count('con')", r#"no item has the id "con"; did you mean `coin`?"#),
        ("ada:stat('atack')", r#"the player has no stat "atack"; did you mean `attack`?"#),
        ("ada:use('sword')", r#"the server refused Ada's request as "wrong_item""#),
        ("ada:use('coin')", r#"Ada has no "coin""#),
        ("ada:give('coin', 1.5)", "1.5 is not a whole number"),
        ("ada:talk('elder') ada:choose('no')", r#""no" is not among Ada's choices, ["yes"]"#),
        ("ada:kill('dragon')", r#"no NPC, object or player has the id or name "dragon""#),
        ("assert(not ada.is_ded)", "a Player has no `is_ded`"),
        ("world:wait_until(function() return ada:sees('rat') end)", "must return true or false, not a table"),
        ("ada:say('/later') test.refused('script_failed', function() world:wait(60) end)", "Too late."),
        ("ada:teleport('village', -5, -5)", "there is no ground at"),
        ("ada:request({ dance = true })", r#"{"dance":true} names no field"#),
        ("ada.say('Hello')", "call a method with a colon"),
        ("ada.health = 3", "a Player's fields can only be read"),
        ("ada:kill('elder')", "the server refused Ada's request"),
        ("ada:log_out() ada:say('Hello')", "Ada is logged out"),
        ("world:join('ada')", "the server turned ada away"),
        ("world:join('Bob', 'jester')", "the server turned Bob away"),
        ("ada:say('/broken')", "a script failed at scripts/more.luau:4: No."),
        ("ada:say('/later') world:skip(3600)", "a script failed at scripts/more.luau:6: Too late."),
        ("test.refused('dead', function() ada:say('Hello') end)", "but nothing was refused"),
        ("test.refused('dead', function() ada:use('sword') end)", r#"as "wrong_item""#),
        ("world:wait_until(function() return false end, 2)", "the condition was still false after 2 s"),
        ("world:wait(-1)", "-1 is not from 0 to"),
        ("while true do end", "it was stopped after 10000000 steps"),
        ("test.case('inner', function() end)", "not inside another test"),
    ] {
        let TestFailure { message, stack } = run(body).failure.expect(body);
        assert!(message.contains(expected), "{body}: {message}");
        assert_eq!(stack[0], ("tests/a.luau".into(), 2), "{body}");
    }
}

#[test]
fn a_failure_in_a_helper_shows_its_callers_and_what_was_printed() {
    let helper = "return function(player)\n print('saying', 1)\n player:say('/broken')\n end";
    let test = "local fail = require('./helper')
        require('./marchland').case('it', function(world)
            fail(world:join('Ada'))
        end)";
    let tests = WorldTests::load(world_with(&[("a.luau", test), ("helper.luau", helper)]).path()).unwrap();
    let report = tests.run(&tests.cases()[0], 1);
    assert_eq!(report.failure.unwrap().stack, [("tests/helper.luau".into(), 3), ("tests/a.luau".into(), 3)]);
    assert_eq!(report.output, ["tests/helper.luau:2: saying 1", "scripts/more.luau:4: about to fail"]);
}

#[test]
fn a_hooks_failure_cannot_be_caught() {
    let failure = run("ada:say('/later') pcall(function() world:wait(60) end)").failure.unwrap();
    assert_eq!(failure.message, "a script failed at scripts/more.luau:6: Too late.");
}

#[test]
fn a_test_that_a_helper_registers_belongs_to_the_file_that_calls_the_helper() {
    let helper = "return function(name) require('./marchland').case(name, function() error(name, 0) end) end";
    let files = [("a.luau", "\nrequire('./helper')('made')"), ("helper.luau", helper)];
    let tests = WorldTests::load(world_with(&files).path()).unwrap();
    assert_eq!(tests.cases(), [TestCase { name: "made".into(), file: "tests/a.luau".into(), line: 2 }]);
    assert_eq!(tests.run(&tests.cases()[0], 1).failure.unwrap().message, "made");

    let renamed = TestCase { name: "other".into(), ..tests.cases()[0].clone() };
    assert!(tests.run(&renamed, 1).failure.unwrap().message.contains("the same tests each time"));
}

#[test]
fn a_file_that_cannot_run_is_refused_with_its_line() {
    let case = "require('./marchland').case('it', function() end)\n";
    for (name, text, expected) in [
        ("a.luau", "\nlocal = 1", "a.luau:2: Expected identifier"),
        ("a.luau", "\nrequire('./helpers')", "a.luau:2: there is no file tests/helpers.luau"),
        ("a.luau", &case.repeat(2), "a.luau:2: this file has another test named \"it\""),
        ("a.lua", case, "a.lua: this file is not read"),
    ] {
        let error = WorldTests::load(world_with(&[(name, text)]).path()).err().expect(text).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_expected_refusal_passes_and_is_not_taken_for_the_next_answer() {
    assert_passes(
        "test.refused('wrong_item', function() ada:use('sword') end)
        test.refused('script_failed', function() ada:say('/broken') end)
        ada:use('potion')",
    );
}

#[test]
fn a_skipped_day_runs_every_timer_in_fewer_ticks_than_the_limit() {
    assert_passes(
        "ada:say('/wage')
        local start = world.time
        world:skip(86400)
        test.equal(math.floor(world.time - start), 86400)
        test.equal(ada:count('coin'), 1440)",
    );
}

#[test]
fn a_skip_lets_a_fight_and_the_rest_after_it_play_out() {
    assert_passes(
        "ada:teleport('village', 26, 8)
        ada:attack('rat')
        world:skip(3600)
        assert(ada.experience > 0)
        test.equal(ada.health, 100)",
    );
}

#[test]
fn players_hand_over_items_and_keep_what_a_test_sets_through_a_logout_and_a_crash() {
    assert_passes(
        "local bob = world:join('Bob')
        ada:drop('potion', 2)
        bob:pick_up('potion')
        bob:offer('Ada', 'potion', 3)
        ada:offer('Bob')
        ada:accept()
        bob:accept()
        ada:say('Yours.')
        bob:set('quest', { step = 2 })
        bob:give_experience(5)
        bob:log_out()
        world:crash()
        test.equal(#ada:sees('Bob'), 0)
        bob:log_in()
        test.equal({ bob:count('potion'), bob:get('quest'), bob.experience }, { 1, { step = 2 }, 5 })
        test.equal(bob.heard, { 'Yours.' })
        ada:request({ target = bob.id })",
    );
}

#[test]
fn a_seed_decides_everything() {
    let tests = load(
        "ada:send('echo', { 1 }) print(math.random(1e9), ada.x, table.unpack(ada:received('echo')[1], 2))",
    );
    let [first, repeated, other] = [7, 7, 8].map(|seed| tests.run(&tests.cases()[0], seed));
    assert_eq!((&first.failure, first.output.len()), (&None, 1));
    assert_eq!(first, repeated);
    assert_ne!(first, other);
}

#[test]
fn every_name_in_the_file_of_types_exists() {
    let types = fs::read_to_string("zones/starter/tests/marchland.luau").unwrap();
    assert_eq!(types, fs::read_to_string("zones/demo/tests/marchland.luau").unwrap());
    let mut body = String::from("ada:talk('elder')\n");
    for (name, value) in [("Player", "ada"), ("World", "world"), ("Test", "test")] {
        let (_, members) = types.split_once(&format!("export type {name} = {{\n")).unwrap();
        let lines = members.lines().take_while(|line| *line != "}");
        for (member, _) in lines.filter_map(|line| line.trim().split_once(": ")) {
            // The starter world has no pet and no instance. The demo's tests read those fields.
            let comparison = if ["pet", "instance"].contains(&member) { "==" } else { "~=" };
            body += &format!("assert({value}.{member} {comparison} nil, '{name}.{member}')\n");
        }
    }
    assert_eq!(body.lines().count(), 77);
    assert_passes(&body);
}
