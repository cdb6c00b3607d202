//! Which layers of a Tiled map block, and how they are drawn.

use glam::{IVec2, Vec2};
use serde_json::json;

use super::tiled::{ascii_terrain, load_tiled_map, map_6x3};
use super::*;

const TILESET: &str =
    "<tileset firstgid='1' tilewidth='10' tileheight='10'><image source='t.png'/></tileset>";
const IMAGE_FILES: [(&str, &str); 1] = [("maps/t.png", "an image")];
const NO_COLLISION_PROPERTY: &str =
    "<properties><property name='collision' type='bool' value='false'/></properties>";

/// A layer with one tile, in the third column of the middle row.
fn one_tile_layer(attributes: &str, gid: u32, inside: &str) -> String {
    let tiles = format!("{}{gid}{}", "0,".repeat(8), ",0".repeat(9));
    format!("<layer {attributes} width='6' height='3'>{inside}<data encoding='csv'>{tiles}</data></layer>")
}

/// How many cells are blocked, and the warnings.
fn blocked_cells_and_warnings(inside: &str) -> (u64, Vec<String>) {
    let content = load_tiled_map(&map_6x3(inside), &[]).unwrap();
    (18 - content.totals().walkable_cells, format_problems(content.warnings()))
}

#[test]
fn a_layer_or_group_whose_name_says_so_blocks() {
    for name in [
        "Walls",
        "wall",
        "WALLS 2",
        "Castle walls",
        "OuterWalls",
        "Wall layer",
        "Collisions",
        "fence-collisions",
        "Collision_1",
        "collisionmap",
        "Colision",
        "Colliders",
        "Obstacles",
        "solid",
        "Blocked",
    ] {
        let named = format!("name='{name}'");
        let group = format!("<group {named}>{}</group>", one_tile_layer("name='a'", 1, ""));
        let objects = format!("<objectgroup {named}><object width='10' height='10'/></objectgroup>");
        for inside in [one_tile_layer(&named, 1, ""), group, objects] {
            assert_eq!(blocked_cells_and_warnings(&inside), (1, vec![]), "{inside}");
        }
    }
}

#[test]
fn a_layer_whose_name_is_unclear_is_warned_of_until_it_is_marked_or_blocks_something() {
    for name in ["Ground", "Wallpaper", "Collection", "No collision", "non-solid"] {
        assert_eq!(
            blocked_cells_and_warnings(&one_tile_layer(&format!("name='{name}'"), 1, "")),
            (0, vec![]),
            "{name}"
        );
    }
    for name in ["Wall shadows", "Above walls", "walls_top"] {
        let named = format!("name='{name}'");
        let warning = format!(
            "m.tmx:2: the layer {name:?} blocks nothing; give it the property `collision`, true or false"
        );
        assert_eq!(blocked_cells_and_warnings(&one_tile_layer(&named, 1, "")), (0, vec![warning]));
        assert_eq!(
            blocked_cells_and_warnings(&one_tile_layer(&named, 1, NO_COLLISION_PROPERTY)),
            (0, vec![])
        );
        assert_eq!(
            blocked_cells_and_warnings(&one_tile_layer(
                &named,
                1,
                &NO_COLLISION_PROPERTY.replace("false", "true")
            )),
            (1, vec![])
        );
        let marked =
            format!("<objectgroup {named}><object type='wall' width='10' height='10'/></objectgroup>");
        assert_eq!(blocked_cells_and_warnings(&marked), (1, vec![]));
    }
}

#[test]
fn a_property_or_the_collision_layer_overrules_a_name() {
    assert_eq!(
        blocked_cells_and_warnings(&one_tile_layer("name='Walls'", 1, NO_COLLISION_PROPERTY)),
        (0, vec![])
    );
    assert_eq!(
        blocked_cells_and_warnings(&format!(
            "<group name='Walls'>{}</group>",
            one_tile_layer("", 1, NO_COLLISION_PROPERTY)
        )),
        (0, vec![])
    );

    let world = "name = 'A'\nmaps = [{ id = 'm', tiled = 'maps/m.tmx', collision_layer = 'стены' }]";
    let map = map_6x3(
        &(one_tile_layer("name='Walls'", 1, "") + &one_tile_layer("name='Стены' offsetx='10'", 1, "")),
    );
    assert_eq!(ascii_terrain(&load_tiled_map(&map, &[("world.toml", world)]).unwrap())[1], "...@..");
}

#[test]
fn a_tile_that_is_larger_than_its_cell_or_offset_blocks_where_it_is_drawn() {
    let marked = "<tile id='0' type='wall'/>";
    let trunk =
        "<tile id='0'><objectgroup><object x='20' y='10' width='10' height='10'/></objectgroup></tile>";
    let large = "tilewidth='30' tileheight='20'";
    for (attributes, inside, gid, expected) in [
        (large, marked, 1, ["..@@@.", "..@@@.", "......"]),
        (large, trunk, 1, ["......", "....@.", "......"]),
        (large, trunk, 1 | 1 << 31, ["......", "..@...", "......"]),
        (large, trunk, 1 | 1 << 30, ["....@.", "......", "......"]),
        (large, trunk, 1 | 1 << 29, ["......", "...@..", "......"]),
        (&format!("{large} tilerendersize='grid'"), trunk, 1, ["......", "..@...", "......"]),
        ("", &format!("<tileoffset x='-20' y='10'/>{marked}"), 1, ["......", "......", "@....."]),
        ("", &format!("<tileoffset y='3'/>{marked}"), 1, ["......", "..@...", "......"]),
    ] {
        let map = map_6x3(&format!(
            "<tileset firstgid='1' {attributes}>{inside}</tileset>{}",
            one_tile_layer("", gid, "")
        ));
        assert_eq!(ascii_terrain(&load_tiled_map(&map, &[]).unwrap()), expected, "{map}");
    }
}

#[test]
fn an_infinite_maps_layer_needs_no_chunks() {
    let map = map_6x3(&one_tile_layer("name='Collision'", 1, "")).replace("<map", "<map infinite='1'");
    assert_eq!(ascii_terrain(&load_tiled_map(&map, &[]).unwrap())[1], "..@...");
}

#[test]
fn what_is_not_read_or_not_drawn_is_warned_of() {
    let embedded = "<tileset><image format='png'><data encoding='base64'>AAAA</data></image></tileset>";
    for (inside, expected) in [
        ("<imagelayer name='Sky'/>".into(), "the image layer \"Sky\" blocks nothing"),
        ("<imagelayer name='Walls' visible='0'/>".into(), "the image layer \"Walls\" blocks nothing"),
        (embedded.to_owned() + &one_tile_layer("", 1, ""), "an image is embedded in its tileset"),
        (
            format!("<tileset><tile type='Spawn'/></tileset>{}", one_tile_layer("", 1, "")),
            "means nothing on a tile layer",
        ),
    ] {
        let (_, warnings) = blocked_cells_and_warnings(&inside);
        assert!(warnings.len() == 1 && warnings[0].contains(expected), "{warnings:?}");
    }
}

#[test]
fn layers_and_sprites_are_drawn_in_tileds_order_with_their_offsets_and_opacity() {
    let two =
        "<layer name='Walls' offsetx='13' width='2' height='2'><data encoding='csv'>1,0,0,2</data></layer>";
    let objects = "<objectgroup opacity='0.5'><object gid='1' y='30' opacity='0.5'/><object gid='2' y='20'/>\
                   <object gid='3' visible='0'/></objectgroup>";
    let inside = format!(
        "{TILESET}{}{two}{objects}{}",
        one_tile_layer("name='Collision'", 1, ""),
        one_tile_layer("", 3, "")
    );
    let content =
        load_tiled_map(&map_6x3(&inside).replace("<map", "<map renderorder='left-up'"), &IMAGE_FILES)
            .unwrap();
    let art = content.world.maps.all()[0].art.as_ref().unwrap();
    assert_eq!(
        json!(art.tiles(IVec2::ZERO, IVec2::splat(9))),
        json!([[1.0, [[2, 1, 2], [1, 0, 1]], Vec2::new(3.0, 0.0)], [1.0, [[2, 1, 3]], Vec2::ZERO]])
    );
    let sprites: Vec<_> = art.sprites.iter().map(|it| (it.gid, it.opacity, it.layers_below)).collect();
    assert_eq!(sprites, [(2, 0.5, 1), (1, 0.25, 1)]);
}

#[test]
fn a_sheet_says_how_its_tiles_are_cut_and_fitted() {
    let tileset = "<tileset firstgid='1' tilerendersize='grid' fillmode='preserve-aspect-fit'>\
                   <tile id='4' x='1' y='2' width='3' height='4'><image source='t.png' trans='ff00fe'/></tile></tileset>";
    let content =
        load_tiled_map(&map_6x3(&(tileset.to_owned() + &one_tile_layer("", 5, ""))), &IMAGE_FILES).unwrap();
    let sheet = &json!(content.world.maps.all()[0].art)["sheets"][0];
    assert_eq!(
        json!(["firstGid", "cut", "transparent", "fitsGrid", "keepsAspect"].map(|key| &sheet[key])),
        json!([5, [1.0, 2.0, 3.0, 4.0], [255, 0, 254], true, true])
    );
}
