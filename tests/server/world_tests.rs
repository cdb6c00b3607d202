//! `marchland test`, as its guide shows it.

use std::fs;
use std::process::Command;

use tempfile::tempdir;

use crate::support::{marchland, stderr_of_failure, stdout_of};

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
