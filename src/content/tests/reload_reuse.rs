use std::sync::Arc;

use super::tiled::map_6x3;
use super::*;

/// Two Tiled maps that show one image, and a grid.
fn load_world_version(wall: u32, spawn_x: u32, image: &str, running: Option<&World>) -> World {
    let layer = |name: &str, first: u32| {
        let tiles = format!("{first}{}", ",0".repeat(17));
        format!("<layer name='{name}' width='6' height='3'><data encoding='csv'>{tiles}</data></layer>")
    };
    let map = |wall: u32| {
        map_6x3(&format!(
            "<tileset firstgid='1'><image source='t.png'/></tileset>{}{}\
             <objectgroup><object name='rat' type='spawn' x='{spawn_x}' y='15'/></objectgroup>",
            layer("Ground", 1),
            layer("Walls", wall),
        ))
    };
    let world =
        format!("{BASE_WORLD_TOML}[[maps]]\nid = 'a'\ntiled = 'a.tmx'\n[[maps]]\nid = 'b'\ntiled = 'b.tmx'");
    let files = [
        ("world.toml", &*world),
        ("field.map", FIELD_MAP),
        ("classes.toml", CLASSES_TOML),
        ("npcs.csv", "id\nrat"),
        ("a.tmx", &map(1)),
        ("b.tmx", &map(wall)),
        ("t.png", image),
    ];
    Content::from_bytes(&files, running).unwrap().world
}

fn map_art(world: &World, map: usize) -> &MapArt {
    world.maps.all()[map].art.as_ref().unwrap()
}

fn shared_terrain(a: &World, b: &World) -> Vec<bool> {
    a.maps.all().iter().zip(b.maps.all()).map(|(a, b)| Arc::ptr_eq(&a.terrain, &b.terrain)).collect()
}

fn shared_layers(a: &MapArt, b: &MapArt) -> Vec<bool> {
    a.layers.iter().zip(&b.layers).map(|(a, b)| Arc::ptr_eq(a, b)).collect()
}

#[test]
fn a_reload_shares_the_terrain_layers_and_images_that_did_not_change() {
    let first = load_world_version(1, 15, "old", None);
    assert!(Arc::ptr_eq(&map_art(&first, 1).images[0], &map_art(&first, 2).images[0]));

    let moved_spawn = load_world_version(1, 25, "old", Some(&first));
    assert_eq!(shared_terrain(&first, &moved_spawn), [true; 3]);
    assert_eq!(shared_layers(map_art(&first, 2), map_art(&moved_spawn, 2)), [true; 2]);
    assert!(Arc::ptr_eq(&map_art(&first, 1).images[0], &map_art(&moved_spawn, 2).images[0]));

    let repainted = load_world_version(0, 25, "new", Some(&moved_spawn));
    assert_eq!(shared_terrain(&first, &repainted), [true, true, false]);
    assert_eq!(shared_layers(map_art(&first, 2), map_art(&repainted, 2)), [true, false]);
    assert_eq!(repainted.maps.all()[2].terrain.walkable_cells(), 18);
    assert_eq!(&*map_art(&repainted, 1).images[0], b"new");
}
