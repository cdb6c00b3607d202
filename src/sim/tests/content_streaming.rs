//! The catalog and the terrain that a client can ask for, and the casts that it finds under way.

use std::collections::BTreeMap;

use crate::client::Request;
use crate::content::Content;
use crate::sim::worlds::{flat_world, world_from_ascii};
use crate::sim::{ClientId, MockClient, TestWorld, point};
use crate::wire::{Hello, TerrainTile, notice};

fn world_with_items(count: usize, name: &str) -> Content {
    let items: String =
        (0..count).map(|index| format!("{{ id = 'item{index}', name = '{name}' }},")).collect();
    let abilities = "abilities = [{ id = 'hex', name = 'Hex', kind = 'area', radius_m = 2, cast_s = 3 }]
        effects = [{ id = 'slow', name = 'Slow', duration_s = 4, speed = 0.5 }]";
    let files = [
        (
            "world.toml",
            "name = 'Coven'\nmaps = [{ id = 'field', flat = [64, 64] }]\nstart = { map = 'field', area = [[1, 1], [2, 2]] }",
        ),
        ("classes.toml", "classes = [{ id = 'witch', resources = { hp = 10 }, abilities = ['hex'] }]"),
        ("abilities.toml", abilities),
        ("items.toml", &format!("items = [{items}]")),
    ];
    Content::from_files(&files).unwrap_or_else(|error| panic!("{error}"))
}

fn join_with_terrain(sim: &mut TestWorld, at: [f32; 2]) -> ClientId {
    sim.enter_world(Hello { wants_terrain: true, ..Hello::new("Ada") }, at)
}

/// The tiles that a client holds. Each is added once, and only one that is held is removed.
fn tiles(client: &MockClient) -> BTreeMap<[i32; 2], &TerrainTile> {
    let mut tiles = BTreeMap::new();
    for change in
        client.notices(|it| if let notice::Kind::Terrain(change) = it { Some(change) } else { None })
    {
        if change.is_reset {
            tiles.clear();
        }
        for tile in &change.removed {
            assert!(tiles.remove(&[tile.column, tile.row]).is_some());
        }
        for tile in &change.added {
            assert!(tiles.insert([tile.column, tile.row], tile).is_none());
        }
    }
    tiles
}

#[test]
fn a_large_catalog_comes_in_parts_and_again_after_a_reload() {
    let mut sim = TestWorld::new(world_with_items(700, "Old"));
    let ada = sim.enter_world(Hello::new("Ada").with_catalog(), [1.0, 1.0]);
    let bob = sim.join("Bob", [1.0, 1.0]);
    sim.until(|sim| sim[ada].view.catalog().is_some());
    let catalog = sim[ada].view.catalog().unwrap();
    assert_eq!((catalog.items.len(), &*catalog.items["item699"].name), (700, "Old"));
    assert_eq!((&*catalog.abilities["hex"].name, catalog.abilities["hex"].cast_ms), ("Hex", 3000));
    assert_eq!((catalog.effects["slow"].duration_ms, catalog.effects["slow"].speed), (4000, 0.5));

    sim.reload(world_with_items(256, "New"));
    sim.ticks(10);
    let catalog = sim[ada].view.catalog().unwrap();
    assert_eq!((catalog.items.len(), &*catalog.items["item0"].name), (256, "New"));
    let parts = sim[ada].notices(|it| if let notice::Kind::Catalog(it) = it { Some(it.part) } else { None });
    assert_eq!(parts, [0, 1, 2, 0]);
    assert!(sim[bob].view.catalog().is_none() && tiles(&sim[ada]).is_empty());
}

#[test]
fn a_cast_is_shown_to_a_latecomer_until_it_lands_or_is_interrupted() {
    let mut sim = TestWorld::new(world_with_items(0, ""));
    let ada = sim.enter_world(Hello::new("Ada").with_ticks(), [1.0, 1.0]);
    sim.request(ada, Request::cast("hex", 0)).unwrap();
    let began_ms = sim[ada].view.tick() * 100;
    sim.ticks(15);
    let bob = sim.enter_world(Hello::new("Bob").with_ticks(), [2.0, 1.0]);
    let cast = |sim: &TestWorld| sim[bob].entity_named("Ada").vitals.clone().unwrap().cast;
    let shown = cast(&sim).unwrap();
    assert_eq!((&*shown.name, shown.duration_ms, shown.ends_ms), ("Hex", 3000, began_ms + 3000));
    sim.until(|sim| cast(sim).is_none());
    assert_eq!(sim[bob].view.tick() * 100, shown.ends_ms);

    sim.send_and_tick(ada, Request::cast("hex", 0), 3);
    assert!(cast(&sim).is_some());
    sim.send_and_tick(ada, Request::GoTo(point(5.0, 1.0)), 5);
    assert_eq!(cast(&sim), None);
}

#[test]
fn tiles_follow_the_player_and_a_reload_replaces_them() {
    let world =
        |wall: &str| world_from_ascii(1.0, &[&format!("..{wall}{}", ".".repeat(197)), &".".repeat(200)], "");
    let mut sim = TestWorld::new(world("T"));
    let ada = join_with_terrain(&mut sim, [0.5, 1.5]);
    let columns = |sim: &TestWorld| tiles(&sim[ada]).keys().map(|[column, _]| *column).collect::<Vec<_>>();
    assert_eq!(columns(&sim), [0, 1]);
    let first = tiles(&sim[ada])[&[0, 0]];
    assert_eq!((&first.heights[..4], &first.letters[..4]), (&[0, 0, -32768, 0][..], "..T."));
    assert_eq!((first.heights.len(), first.heights[64], &first.letters[64..65]), (1024, -32768, "O"));

    sim.reload(world("."));
    sim.tick();
    assert_eq!(tiles(&sim[ada])[&[0, 0]].heights[2], 0);
    sim.walk(ada, [130.0, 1.5]);
    assert_eq!(columns(&sim), [2, 3, 4, 5]);
}

#[test]
fn another_map_replaces_the_tiles() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = join_with_terrain(&mut sim, [14.0, 100.0]);
    assert_eq!(tiles(&sim[ada]).len(), 6);
    sim[ada].send(Request::GoTo(point(10.0, 100.0)));
    sim.until(|sim| sim[ada].view.world().unwrap().map.as_ref().unwrap().id == "cellar");
    let tiles = tiles(&sim[ada]);
    let ground = tiles[&[0, 0]].heights.iter().filter(|height| **height == 0);
    assert_eq!((tiles.len(), ground.count()), (1, 16 * 16));
}
