//! Plays `tests/worlds/delve`, a camp with an instanced crypt.

use marchland::client::{Client, Request, View};
use serde_json::json;

use super::{attack_until_dead, with_timeout};

pub const WORLD: &str = "tests/worlds/delve";

/// Enters the crypt with this key, and waits until its NPCs are in view.
pub async fn enter(client: &mut Client, key: &str) {
    let seen_before: Vec<_> = client.view().entities().map(|it| it.id).collect();
    client.send(Request::custom("enter", &json!(key).to_string())).await.unwrap();
    let sees_new_bat =
        |view: &View| view.entities().any(|it| it.name == "bat" && !seen_before.contains(&it.id));
    with_timeout(client.until(|view| view.instance() == Some(key) && sees_new_bat(view))).await.unwrap();
}

/// Kills the crypt's boss, and waits for its loot.
pub async fn kill_lord(client: &mut Client) {
    let lord = client.view().named("lord").unwrap().id;
    attack_until_dead(client, lord).await;
    with_timeout(client.until(|view| view.entities().any(|it| it.pile.is_some()))).await.unwrap();
}

pub fn is_lord_alive(client: &Client) -> bool {
    client.view().named("lord").is_some_and(|lord| !lord.is_dead())
}
