//! Worlds like `zones/plain` in other sizes, and crowds to fill them.

use std::fs;

use futures_util::{StreamExt, stream};
use marchland::client::Client;
use marchland::wire::Hello;
use tempfile::TempDir;

use crate::support::ServerProcess;

/// The side of a plain on which this many players each see about 55.
pub fn side_m(players: usize) -> f32 {
    (768.0 * (players as f32 / 4000.0).sqrt()).round()
}

/// `zones/plain` with another side, and with `edit` made to its `world.toml`.
pub fn world(side_m: f32, edit: impl FnOnce(String) -> String) -> TempDir {
    copy("zones/plain", |text| edit(text.replace("768", &side_m.to_string())))
}

/// One of the two benchmark worlds, with `edit` made to its `world.toml`.
pub fn copy(world: &str, edit: impl FnOnce(String) -> String) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let text = fs::read_to_string(format!("{world}/world.toml")).unwrap();
    fs::write(directory.path().join("world.toml"), edit(text)).unwrap();
    fs::copy(format!("{world}/classes.toml"), directory.path().join("classes.toml")).unwrap();
    directory
}

/// For `edit`: adds lines to `[settings]`.
pub fn with_settings(lines: &str) -> impl FnOnce(String) -> String {
    move |text| text.replace("[settings]", &format!("[settings]\n{lines}"))
}

pub fn serve(world: &TempDir) -> ServerProcess {
    ServerProcess::start(&mut ServerProcess::command_with_default_threads(world, &world.path().join("data")))
}

/// They are dealt to the servers in turn.
pub async fn join(servers: &[ServerProcess], players: usize) -> Vec<Client> {
    let join = |number: usize| servers[number % servers.len()].join(Hello::new(&format!("p{number}")));
    stream::iter(0..players).map(join).buffered(1000).collect().await
}
