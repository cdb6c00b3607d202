//! Making a world, and editing it while it runs.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use marchland::client::{Client, News, Request};
use marchland::wire::{Hello, notice};
use tempfile::tempdir;

use crate::support::{
    ServerProcess, attack_until_dead, json_of, marchland, send_item_request, stderr_of_failure, stdout_of,
    walk, with_timeout,
};

fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(from), "{text}");
    fs::write(file, text.replace(from, to)).unwrap();
}

async fn talk(client: &mut Client, choice: &str) {
    client.send(Request::talk(client.view().named("Village Elder").unwrap().id, choice)).await.unwrap();
    while !matches!(with_timeout(client.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
}

/// Runs each command of the page, and makes each edit, with a player online from the start.
#[tokio::test]
async fn the_tutorial_gives_a_monster_an_item_and_a_quest() {
    let home = tempdir().unwrap();
    let mut playing = None;
    let page: Vec<_> = include_str!("../../docs/tutorial.md").split("```").collect();
    for [prose, block] in page.as_chunks().0 {
        let (kind, text) = block.split_once('\n').unwrap();
        if kind != "sh" {
            let file = home.path().join(prose.rsplit('`').nth(1).unwrap());
            write!(File::options().append(true).create(true).open(file).unwrap(), "{text}").unwrap();
            continue;
        }
        for words in text.lines().map(|line| line.strip_prefix("marchland ").unwrap().split(' ')) {
            let mut command = marchland();
            if command.current_dir(&home).args(words).get_args().next().unwrap() == "serve" {
                let server = ServerProcess::start(
                    command.args(["--http", "--tcp", "--admin"].iter().flat_map(|it| [it, "127.0.0.1:0"])),
                );
                playing = Some((server.join(Hello::new("Ada")).await, server));
            } else {
                stdout_of(&mut command);
            }
        }
    }
    assert!(fs::read(home.path().join("my-world.png")).unwrap().starts_with(b"\x89PNG"));

    let (mut ada, _server) = playing.unwrap();
    with_timeout(ada.until(|view| view.named("Village Elder").is_some_and(|elder| elder.talks)))
        .await
        .unwrap();
    talk(&mut ada, "").await;
    talk(&mut ada, "yes").await;
    for tusks in 1..=2 {
        let boar = ada.view().entities().find(|it| it.name == "Wild Boar" && !it.is_dead()).unwrap().id;
        attack_until_dead(&mut ada, boar).await;
        with_timeout(ada.until(|view| view.named("Boar's Tusk").is_some())).await.unwrap();
        let pile = ada.view().named("Boar's Tusk").unwrap().id;
        assert!(send_item_request(&mut ada, Request::PickUp(pile)).await.unwrap());
        with_timeout(ada.until(|view| view.get(pile).is_none() && view.bag().count("tusk") == tusks))
            .await
            .unwrap();
    }
    walk(&mut ada, [12.0, 11.0]).await;
    talk(&mut ada, "").await;
    talk(&mut ada, "").await;
    assert_eq!(
        (ada.view().bag().count("spear"), &*ada.view().dialogue().text),
        (1, "May the spear serve you well.")
    );
}

#[tokio::test]
async fn a_reload_applies_whole_or_not_at_all_and_a_failing_script_is_logged_with_its_line() {
    let home = tempdir().unwrap();
    let world = home.path().join("world");
    let data = home.path().join("data");
    stdout_of(marchland().arg("new").arg(&world));
    let mut server = ServerProcess::serve(&world, &data);
    let mut ada = server.join(Hello::new("Ada")).await;
    let admin = server.address("admin").to_string();
    let admin_command = |words: &[&str]| {
        let mut command = marchland();
        command.current_dir(&home).args(words).args(["--data", "data", "--admin", &admin]);
        command
    };
    stdout_of(&mut admin_command(&["backup", "first.backup"]));

    edit(&world.join("npcs.csv"), "Village Elder", "Mayor");
    edit(&world.join("loot.toml"), "\"coin\"", "\"con\"");
    edit(&world.join("world.toml"), "[limits]", "[settings]\ntick_ms = 50\n[limits]");
    let error = stderr_of_failure(&mut admin_command(&["admin", "reload"]));
    assert!(
        error.contains("loot.toml:5: no item has the id \"con\"")
            && error.contains("`[settings]` needs a restart"),
        "{error}"
    );
    walk(&mut ada, [12.0, 11.0]).await;
    assert!(ada.view().named("Village Elder").is_some());

    edit(&world.join("loot.toml"), "\"con\"", "\"coin\"");
    edit(&world.join("world.toml"), "[settings]\ntick_ms = 50", "[[maps]]\nid = 'moor'\nflat = [300, 300]");
    edit(&world.join("items.toml"), "id = \"sword\"", "id = 'blade'\nwas = ['sword']");
    edit(&world.join("classes.toml"), "sword", "blade");
    let script = "local on = require('./marchland')\non.command('spin', function()\nwhile true do end\nend)
                  on.command('moor', function(player) player:teleport('moor', 200, 200) end)";
    fs::write(world.join("scripts/more.luau"), script).unwrap();
    let touched = &json_of(marchland().current_dir(&home).args([
        "check",
        "world",
        "--against",
        "first.backup",
    ]))["touched"];
    assert_eq!(
        [&touched[0]["name"], &touched[0]["changes"][0]],
        ["Ada", "1 × \"sword\": renamed to \"blade\""]
    );
    assert_eq!(stdout_of(&mut admin_command(&["admin", "reload"])), "Reloaded.\n");
    with_timeout(ada.until(|view| view.named("Mayor").is_some() && view.bag().count("blade") == 1))
        .await
        .unwrap();

    for line in ["/spin", "/moor"] {
        ada.send(Request::say(line)).await.unwrap();
    }
    let failure = server.wait_for_event(|event| event["message"] == "a script failed");
    assert_eq!((failure["file"].as_str(), failure["line"].as_u64()), (Some("scripts/more.luau"), Some(3)));
    server.wait_for_event(|event| event["message"] == "handover" && event["zone"] == "moor:1,1");
    walk(&mut ada, [203.0, 200.0]).await;
}

#[test]
fn new_takes_a_map_with_what_it_needs_and_leaves_a_full_directory_alone() {
    let home = tempdir().unwrap();
    let map = Path::new("zones/starter/maps/village.tmx").canonicalize().unwrap();
    let new = || {
        let mut command = marchland();
        command.arg("new").arg(home.path()).arg("--map").arg(&map);
        command
    };
    stdout_of(&mut new());
    let report = json_of(marchland().arg("check").arg(home.path()));
    assert_eq!([&report["spawns"], &report["npc_templates"]], [2, 2]);
    assert!(report["warnings"][0].is_null() && home.path().join("maps/village.png").exists());
    assert!(stderr_of_failure(&mut new()).contains("not empty"));
}
