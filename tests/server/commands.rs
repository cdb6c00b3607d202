//! The commands that need no server.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::support::{json_of, marchland, stderr_of_failure, stdout_of};

#[test]
fn check_counts_the_shipped_worlds() {
    for (world, expected) in [("plain", [36, 768 * 768, 0, 0]), ("crowd", [4, 256 * 256, 0, 0])] {
        let totals = json_of(marchland().arg("check").arg(format!("zones/{world}")));
        assert_eq!(
            ["zones", "walkable_cells", "spawns", "warps"].map(|name| totals[name].as_u64().unwrap()),
            expected
        );
    }
    let demo = json_of(marchland().args(["check", "zones/demo"]));
    assert_eq!((&demo["zones"], &demo["warps"], &demo["warnings"]), (&json!(12), &json!(3), &json!([])));
    let spawns = stdout_of(marchland().args(["check", "zones/demo", "--spawns"]));
    assert!(spawns.starts_with("id,npc,count,map,x,y,z\nreeve,reeve,1,vale,145.0,0.0,135.0\n"), "{spawns}");
}

#[test]
fn check_names_the_file_and_line_of_a_fault() {
    let world = tempdir().unwrap();
    fs::copy("zones/plain/classes.toml", world.path().join("classes.toml")).unwrap();
    let text = fs::read_to_string("zones/plain/world.toml").unwrap().replace("tick_ms", "tik_ms");
    fs::write(world.path().join("world.toml"), text).unwrap();

    let error = stderr_of_failure(marchland().arg("check").arg(world.path()));
    assert!(
        error.contains("world.toml:5: ") && error.contains("`tik_ms`") && error.contains("`tick_ms`"),
        "{error}"
    );
    let output = marchland().arg("check").arg(world.path()).arg("--json").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["errors"][0]["line"]), (Some(1), &json!(5)));
}

#[test]
fn path_goes_round_walls_and_says_why_when_it_cannot() {
    let directory = tempdir().unwrap();
    let map = directory.path().join("yard.map");
    fs::write(&map, "type octile\nheight 3\nwidth 6\nmap\n.@..@.\n.@..@.\n....@.\n").unwrap();
    let path = |from: &str, to: &str| {
        let mut command = marchland();
        command.arg("path").arg(&map).args(["--from", from, "--to", to]);
        command
    };

    let route = json_of(&mut path("0,0", "2,0"));
    assert_eq!(route["grid_length"], 6.0);
    assert_eq!(
        route["waypoints"],
        json!([[0.5, 0.0, 0.5], [0.5, 0.0, 2.5], [2.5, 0.0, 2.5], [2.5, 0.0, 0.5]])
    );
    for (to, cause) in [
        ("1,0", "--to 1,0 is not on walkable ground"),
        ("-1,0", "outside the map"),
        ("5,0", "walled off"),
        ("NaN,0", "two numbers"),
    ] {
        let error = stderr_of_failure(&mut path("0,0", to));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn path_crosses_a_worlds_zones() {
    let route = json_of(marchland().args(["path", "zones/demo", "--from", "145,145", "--to", "253,63"]));
    assert_eq!(route["waypoints"].as_array().unwrap().last(), Some(&json!([253.0, 0.0, 63.0])));
    assert!((136.0..route["grid_length"].as_f64().unwrap()).contains(&route["length"].as_f64().unwrap()));
}

#[test]
fn a_wrong_argument_is_named() {
    let directory = tempdir().unwrap();
    for (arguments, cause) in [
        (&["sreve"][..], "sreve"),
        (&["serve", "nowhere"], "nowhere"),
        (&["serve", "--threads", "0"], "--threads"),
        (&["serve", "--tcp", "7777"], "--tcp"),
        (&["serve", "--log", "infoo"], "--log"),
        (&["import", "l2unity", "nowhere", "--out", "out"], "nowhere"),
    ] {
        let error = stderr_of_failure(marchland().current_dir(&directory).args(arguments));
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
}
