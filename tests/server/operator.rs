//! The server as a library, and an operator's overlay on the world's files.

use std::fs;
use std::path::Path;

use marchland::client::{Client, News, View};
use marchland::wire::{Hello, notice};
use marchland::{Addresses, Config, Content, OperatorError, Server, Spawn, Vec3};
use tempfile::tempdir;

use crate::support::with_timeout;

/// Serves a yard whose files have the given spawns, each an id and a count of that NPC.
fn serve(directory: &Path, spawns: &[(&str, u32)]) -> Server {
    let spawn = |(id, count): &(&str, u32)| {
        format!("{{ id = '{id}', npc = '{id}', map = 'yard', at = [5, 5], count = {count} }}")
    };
    let world = "name = 'Yard'
        start = { map = 'yard', area = [[0, 0], [9, 9]] }
        maps = [{ id = 'yard', flat = [20, 20] }]";
    let files = [
        ("world.toml", world.into()),
        ("classes.toml", "classes = [{ id = 'farmer' }]".into()),
        (
            "npcs.toml",
            "npcs = [{ id = 'cow' }, { id = 'duck' }, { id = 'goat' }, { id = 'hen' }, { id = 'pig' }]"
                .into(),
        ),
        ("spawns.toml", format!("spawns = [{}]", spawns.iter().map(spawn).collect::<Vec<_>>().join(", "))),
    ];
    for (name, text) in &files {
        fs::write(directory.join(name), text).unwrap();
    }
    let mut config = Config::new(directory.join("data"));
    config.addresses = Addresses::ephemeral();
    Server::start(Content::load(directory).unwrap(), config).unwrap()
}

fn npc_names(view: &View) -> String {
    let mut names: Vec<_> =
        view.entities().filter(|entity| !entity.is_player).map(|entity| &*entity.name).collect();
    names.sort_unstable();
    names.join(" ")
}

fn spawn(npc: &str, count: u32) -> Spawn {
    let mut spawn = Spawn::new(npc, npc, "yard", Vec3::new(6.0, 0.0, 6.0));
    spawn.count = count;
    spawn
}

#[tokio::test]
async fn an_operators_edits_show_at_once_and_no_later_sync_of_the_files_undoes_them() {
    let directory = tempdir().unwrap();
    let server = serve(directory.path(), &[("cow", 1), ("goat", 1), ("hen", 1)]);
    let mut ada = Client::join(server.addresses().tcp, Hello::new("Ada")).await.unwrap();
    assert_eq!(npc_names(ada.view()), "cow goat hen");

    server.operator().remove_spawn("cow").unwrap();
    server.operator().remove_spawn("duck").unwrap();
    server.operator().set_spawn(spawn("goat", 2)).unwrap();
    server.operator().set_spawn(spawn("pig", 1)).unwrap();
    with_timeout(ada.until(|view| npc_names(view) == "goat goat hen pig")).await.unwrap();
    drop(ada);
    let operator = server.operator().clone();
    server.stop().unwrap();
    assert_eq!(operator.remove_spawn("hen"), Err(OperatorError::Stopped));
    assert_eq!(operator.announce("Anyone?"), Err(OperatorError::Stopped));

    let server = serve(directory.path(), &[("cow", 2), ("duck", 1), ("goat", 5), ("hen", 3)]);
    let mut bob = Client::join(server.addresses().tcp, Hello::new("Bob")).await.unwrap();
    assert_eq!(npc_names(bob.view()), "duck goat goat hen hen hen pig");
    for id in ["cow", "pig"] {
        server.operator().reset_spawn(id).unwrap();
    }
    with_timeout(bob.until(|view| npc_names(view) == "cow cow duck goat goat hen hen hen")).await.unwrap();
    drop((bob, server));
    let server = serve(directory.path(), &[("cow", 1)]);
    let cy = Client::join(server.addresses().tcp, Hello::new("Cy")).await.unwrap();
    assert_eq!(npc_names(cy.view()), "cow goat goat");
}

#[tokio::test]
async fn a_bad_edit_is_refused_with_its_cause_and_an_announcement_is_shown() {
    let directory = tempdir().unwrap();
    let server = serve(directory.path(), &[]);
    let mut ada = Client::join(server.addresses().tcp, Hello::new("Ada")).await.unwrap();
    let at = |x| Vec3::new(x, 0.0, 1.0);
    for (bad, cause) in [
        (spawn("dragon", 1), r#"no NPC with the id "dragon""#),
        (spawn("hen", 5000), "`count` is 5000"),
        (Spawn::new("", "hen", "yard", at(1.0)), "id has 0 bytes"),
        (Spawn::new("a", "hen", "moon", at(1.0)), r#"no map with the id "moon""#),
        (Spawn::new("a", "hen", "yard", at(900.0)), "is outside the map"),
        (Spawn::new("a", "hen", "yard", at(f32::NAN)), "must be within"),
    ] {
        let error = server.operator().set_spawn(bad).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }

    server.operator().announce("Supper").unwrap();
    while with_timeout(ada.next()).await.unwrap() != News::Notice(notice::Kind::OnScreen("Supper".into())) {}
    assert_eq!(npc_names(ada.view()), "");
}
