use std::sync::Arc;

use super::tiled::small;
use super::*;

/// Two Tiled maps that show one image, and a grid.
fn content_version(wall: u32, spawn_x: u32, image: &str, running: Option<&World>) -> World {
    let layer = |name: &str, first: u32| {
        let tiles = format!("{first}{}", ",0".repeat(17));
        format!("<layer name='{name}' width='6' height='3'><data encoding='csv'>{tiles}</data></layer>")
    };
    let map = |wall: u32| {
        small(&format!(
            "<tileset firstgid='1'><image source='t.png'/></tileset>{}{}\
             <objectgroup><object name='rat' type='spawn' x='{spawn_x}' y='15'/></objectgroup>",
            layer("Ground", 1),
            layer("Walls", wall),
        ))
    };
    let world = format!("{WORLD}[[maps]]\nid = 'a'\ntiled = 'a.tmx'\n[[maps]]\nid = 'b'\ntiled = 'b.tmx'");
    let files = [
        ("world.toml", &*world),
        ("field.map", FIELD),
        ("classes.toml", CLASSES),
        ("npcs.csv", "id\nrat"),
        ("a.tmx", &map(1)),
        ("b.tmx", &map(wall)),
        ("t.png", image),
    ];
    Content::from_bytes(&files, running).unwrap().world
}

fn art(world: &World, map: usize) -> &Art {
    world.maps.all()[map].art.as_ref().unwrap()
}

fn shared_terrain(a: &World, b: &World) -> Vec<bool> {
    a.maps.all().iter().zip(b.maps.all()).map(|(a, b)| Arc::ptr_eq(&a.terrain, &b.terrain)).collect()
}

fn shared_layers(a: &Art, b: &Art) -> Vec<bool> {
    a.layers.iter().zip(&b.layers).map(|(a, b)| Arc::ptr_eq(a, b)).collect()
}

#[test]
fn a_reload_shares_the_terrain_layers_and_images_that_did_not_change() {
    let first = content_version(1, 15, "old", None);
    assert!(Arc::ptr_eq(&art(&first, 1).images[0], &art(&first, 2).images[0]));

    let moved_spawn = content_version(1, 25, "old", Some(&first));
    assert_eq!(shared_terrain(&first, &moved_spawn), [true; 3]);
    assert_eq!(shared_layers(art(&first, 2), art(&moved_spawn, 2)), [true; 2]);
    assert!(Arc::ptr_eq(&art(&first, 1).images[0], &art(&moved_spawn, 2).images[0]));

    let repainted = content_version(0, 25, "new", Some(&moved_spawn));
    assert_eq!(shared_terrain(&first, &repainted), [true, true, false]);
    assert_eq!(shared_layers(art(&first, 2), art(&repainted, 2)), [true, false]);
    assert_eq!(repainted.maps.all()[2].terrain.walkable_cells(), 18);
    assert_eq!(&*art(&repainted, 1).images[0], b"new");
}
