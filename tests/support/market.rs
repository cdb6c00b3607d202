//! A small world for moving items about, where four zones meet at (32, 32).

use std::fs;
use std::path::{Path, PathBuf};

use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{notice, refused};

use super::with_timeout;

/// Writes the world into `directory`, and returns its path.
pub fn write_market_world(directory: &Path) -> PathBuf {
    let world = "name = 'Market'
        settings = { tick_ms = 20, zone_size_m = 32, view_radius_m = 20, leash_m = 0, handover_margin_m = 0.5 }
        items = { ground_s = 1e6, cool_off_s = 0, bag_size = 8, reach_m = 6, ledger_lines = 2000 }
        start = { map = 'square', area = [[30, 30], [34, 34]] }
        maps = [{ id = 'square', flat = [64, 64] }]";
    let classes = "[[classes]]
        id = 'pedlar'
        run_speed_mps = 20
        items = [{ item = 'coin', count = 1000 }, { item = 'hat', worn = true }, { item = 'hat' }]";
    let items = "items = [{ id = 'coin', stack = 1_000_000 }, { id = 'hat', slot = 'head' }]";
    let path = directory.join("market");
    fs::create_dir(&path).unwrap();
    for (name, text) in [("world.toml", world), ("classes.toml", classes), ("items.toml", items)] {
        fs::write(path.join(name), text).unwrap();
    }
    path
}

/// The same, with more lines for `world.toml`.
pub fn write_market_world_with(directory: &Path, lines: &str) -> PathBuf {
    let world = write_market_world(directory);
    let text = fs::read_to_string(world.join("world.toml")).unwrap();
    fs::write(world.join("world.toml"), format!("{lines}\n{text}")).unwrap();
    world
}

/// Sends a request about an item, and returns whether it was done rather than refused.
pub async fn send_item_request(client: &mut Client, request: Request) -> Result<bool, ClientError> {
    client.send(request).await?;
    loop {
        match with_timeout(client.next()).await? {
            News::Notice(notice::Kind::Done(action)) if action == refused::Action::Item as i32 => {
                return Ok(true);
            }
            News::Notice(notice::Kind::Refused(it)) if it.action() == refused::Action::Item => {
                return Ok(false);
            }
            _ => {}
        }
    }
}
