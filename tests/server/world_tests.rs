//! `marchland test`, as its guide shows it.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use serde_json::json;
use tempfile::tempdir;

use crate::support::{json_of, marchland, stderr_of_failure, stdout_of};

#[test]
fn a_new_world_has_tests_that_pass_with_any_map() {
    for (arguments, passed) in [
        (&[][..], "Passed: 2, each with 3 seeds.\n"),
        (&["--map", "zones/demo/cave.map"], "Passed: 1, each with 3 seeds.\n"),
    ] {
        let world = tempdir().unwrap();
        stdout_of(marchland().arg("new").arg(world.path()).args(arguments));
        let report = stdout_of(marchland().arg("test").arg(world.path()).args(["--repeat", "3"]));
        assert!(report.ends_with(passed), "{report}");
    }
}

#[test]
fn the_guides_test_passes_and_then_fails_as_the_guide_says() {
    let guide = fs::read_to_string("docs/world-tests.md").unwrap();
    let block = |start: &str| guide.split_once(start).unwrap().1.split_once("```").unwrap().0;
    let home = tempdir().unwrap();
    fs::create_dir(home.path().join("zones")).unwrap();
    stdout_of(Command::new("cp").args(["-R", "zones/demo"]).arg(home.path().join("zones")));
    let file = home.path().join("zones/demo/tests/shop.luau");
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains(block("```lua\n")));
    let test = || {
        let mut command = marchland();
        command.current_dir(&home).args(["test", "zones/demo", "afford"]);
        command
    };
    assert!(stdout_of(&mut test()).ends_with("Passed: 1.\n"));

    fs::write(&file, text.replace(r#""coin", 20"#, r#""coin", 25"#)).unwrap();
    let output = test().output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(printed, block("$ marchland test zones/demo afford\n"));
}

#[test]
fn a_run_with_no_test_fails() {
    assert!(stderr_of_failure(marchland().args(["test", "zones/plain"])).contains("calls `test.case`"));
    assert!(
        stderr_of_failure(marchland().args(["test", "zones/demo", "dragon"]))
            .contains("no test has \"dragon\"")
    );
}

/// A block in a guide is appended to the file that the line above it names.
#[test]
fn the_examples_of_each_guide_make_a_world_whose_tests_pass() {
    for guide in ["spells", "bosses", "first-test", "housing"] {
        let world = tempdir().unwrap();
        stdout_of(marchland().arg("new").arg(world.path()));
        let page = fs::read_to_string(format!("docs/{guide}.md")).unwrap();
        let parts: Vec<_> = page.split("```").collect();
        for [prose, block] in parts.as_chunks().0 {
            let Some((_, file)) = prose.trim_end().strip_suffix("`:").and_then(|it| it.rsplit_once('`'))
            else {
                continue;
            };
            let mut file = File::options().append(true).create(true).open(world.path().join(file)).unwrap();
            write!(file, "{}", block.split_once('\n').unwrap().1).unwrap();
        }
        stdout_of(marchland().args(["check", "--strict"]).arg(world.path()));
        let report = stdout_of(marchland().arg("test").arg(world.path()));
        assert!(!report.ends_with("Passed: 2.\n"), "{guide} has added no test: {report}");
    }
}

#[test]
fn check_reports_type_errors_and_fails_for_them_only_if_strict() {
    let world = tempdir().unwrap();
    stdout_of(marchland().arg("new").arg(world.path()));
    let script = "--!strict
        local on = require('./marchland')
        local prices = require('./prices')
        on.login(function(player: on.Entity)
            player:gve('potion')
            player:give('potion', prices.potion)
        end)";
    fs::write(world.path().join("scripts/gift.luau"), script).unwrap();
    fs::write(world.path().join("scripts/prices.luau"), "--!strict\nreturn { potion = 'three' }").unwrap();

    let report = json_of(marchland().args(["check"]).arg(world.path()));
    let errors = report["type_errors"].as_array().unwrap();
    assert_eq!(errors.iter().map(|error| &error["line"]).collect::<Vec<_>>(), [5, 6], "{errors:?}");
    let printed = stderr_of_failure(marchland().args(["check", "--strict"]).arg(world.path()));
    assert!(printed.contains("gift.luau:5: Key 'gve' not found"), "{printed}");
}

#[test]
fn the_shipped_worlds_have_no_type_errors() {
    for world in ["zones/demo", "zones/starter"] {
        let report = json_of(marchland().args(["check", world]));
        assert_eq!(report["type_errors"], json!([]));
    }
}

#[test]
fn the_standard_modules_pass_their_tests() {
    for world in ["adventure", "economy", "instances", "social"] {
        stdout_of(marchland().args(["test", &format!("tests/worlds/{world}")]));
    }
}

#[test]
fn every_standard_module_can_be_copied_out_and_changed_and_has_no_type_error() {
    let world = tempdir().unwrap();
    stdout_of(marchland().arg("new").arg(world.path()));
    for name in stdout_of(marchland().arg("module")).lines() {
        stdout_of(marchland().args(["module", name]).arg(world.path()));
    }
    stdout_of(marchland().args(["check", "--strict"]).arg(world.path()));

    fs::write(
        world.path().join("scripts/marchland/bank.luau"),
        "return { setup = function() error('my own') end }",
    )
    .unwrap();
    fs::write(world.path().join("scripts/use.luau"), "require('@marchland/bank').setup()").unwrap();
    assert!(stderr_of_failure(marchland().arg("check").arg(world.path())).contains("my own"));
    assert!(stderr_of_failure(marchland().args(["module", "bank"]).arg(world.path())).contains("exists"));
}
