use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::write::ZlibEncoder;
use glam::Vec2;

use super::*;

/// Two chunks either side of the origin, on a hidden layer in a group, with flipped walls.
const XML_MAP: &str = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8" infinite="1">
 <group><layer name="collision" visible="0"><data encoding="csv">
  <chunk x="-2" y="0" width="2" height="2">2147483649,0,0,0</chunk>
  <chunk x="0" y="0" width="2" height="2">0,0,0,1610612737</chunk>
 </data></layer></group>
 <objectgroup offsetx="8">
  <object id="1" name="rat" class="Spawn" x="-12" y="4"><properties><property name="count" value="3"/></properties></object>
  <object id="2" name="gate" type="start" x="-4" y="4"><point/></object>
  <object id="3" type="warp" x="0" y="0" width="8" height="8"><properties><property name="to" value="gate"/></properties></object>
 </objectgroup>
</map>"#;
pub const JSON_MAP: &str = r#"{ "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8,
 "infinite": true, "layers": [
  { "type": "group", "layers": [{ "type": "tilelayer", "name": "Collision", "visible": false, "chunks": [
    { "x": -2, "y": 0, "width": 2, "height": 2, "data": [2147483649, 0, 0, 0] },
    { "x": 0, "y": 0, "width": 2, "height": 2, "data": [0, 0, 0, 1610612737] }] }] },
  { "type": "objectgroup", "offsetx": 8, "objects": [
    { "id": 1, "name": "rat", "type": "spawn", "x": -12, "y": 4, "properties": [{ "name": "count", "value": 3 }] },
    { "id": 2, "name": "gate", "class": "start", "x": -4, "y": 4, "point": true },
    { "id": 3, "type": "warp", "x": 0, "y": 0, "width": 8, "height": 8, "properties": [{ "name": "to", "value": "gate" }] }] }] }"#;

pub fn load_tiled_map(map: &str, files: &[(&str, &str)]) -> Result<Content, WorldError> {
    let world = "name = 'A'\nmaps = [{ id = 'm', tiled = 'maps/m.tmx' }]";
    load_base_world(
        "",
        &[&[("world.toml", world), ("maps/m.tmx", map), ("npcs.csv", "id\nrat")], files].concat(),
    )
}

/// A map of 6 × 3 tiles of 10 pixels.
pub fn map_6x3(inside: &str) -> String {
    format!(
        "<map orientation='orthogonal' width='6' height='3' tilewidth='10' tileheight='10'>\n{inside}</map>"
    )
}

pub fn ascii_terrain(content: &Content) -> Vec<String> {
    let terrain = content.maps().next().unwrap().1;
    let [min, max] = [terrain.bounds().min, terrain.bounds().max].map(|corner| corner.as_ivec2());
    let cell = |x: i32, z: i32| {
        if terrain.highest_ground(Vec2::new(x as f32, z as f32) + 0.5).is_some() { '.' } else { '@' }
    };
    (min.y..max.y).map(|z| (min.x..max.x).map(|x| cell(x, z)).collect()).collect()
}

#[test]
fn every_chunk_and_every_flipped_or_hidden_wall_loads_and_the_json_twin_agrees() {
    let with_points = JSON_MAP.replace(": 2,", ": 2.0,").replace(": 3 ", ": 3.0 ").replace(" 0,", " 0.0,");
    for map in [XML_MAP, JSON_MAP, &with_points] {
        let content = load_tiled_map(map, &[]).unwrap();
        assert_eq!(ascii_terrain(&content), ["@...", "...@"]);
        let spawn = Spawn { count: 3, ..Spawn::new("m/1", "rat", "m", Vec3::new(-0.5, 0.0, 0.5)) };
        let warp = &content.world.maps.all()[0].warps[0];
        let start = content.world.start_areas.fallback_place().position;
        assert_eq!((&content.spawn_catalog.spawns[..], content.warnings()), (&[spawn][..], &[][..]));
        assert_eq!(
            (warp.area.min, warp.to.position, start),
            (Vec2::X, Vec3::new(0.5, 0.0, 0.5), warp.to.position)
        );
    }
}

#[test]
fn walls_come_from_tiles_properties_and_shapes() {
    let tileset = "<tileset><tile id='0'><properties><property name='Collides' value='true'/></properties></tile>\
                   <tile id='1'><objectgroup><object width='3' height='3'/></objectgroup></tile></tileset>";
    let tiles = "<tileset firstgid='5' source='../t.tsx'/>\
                 <layer width='6' height='3'><data encoding='csv'>5,7,1073741830,0,0,0, 0,0,0,0,0,0, 0,0,0,0,0,0</data></layer>";
    let shapes = |objects: &str| format!("<objectgroup name='Collision'>{objects}</objectgroup>");
    let template = "<template><object type='wall' width='20' height='10'/></template>";
    for (inside, expected) in [
        (String::new(), ["......", "......", "......"]),
        (tiles.into(), ["@.@...", "......", "......"]),
        (shapes("<object x='9.5' y='10' width='31' height='10'/>"), ["......", ".@@@..", "......"]),
        (
            shapes("<object x='20' y='0' width='20' height='10' rotation='90'/>"),
            [".@....", ".@....", "......"],
        ),
        (shapes("<object x='29.5' y='0' width='0.4' height='29'/>"), ["..@...", "..@...", "..@..."]),
        (shapes("<object><polygon points='0,0 30,0 0,30'/></object>"), ["@@@...", "@@....", "@....."]),
        (
            shapes("<object x='5' y='5'><polyline points='0,0 40,0 40,20'/></object>"),
            ["@@@@@.", "....@.", "....@."],
        ),
        (
            "<objectgroup><object template='../w.tx' x='40' y='20'/></objectgroup>".into(),
            ["......", "......", "....@@"],
        ),
    ] {
        assert_eq!(
            ascii_terrain(
                &load_tiled_map(&map_6x3(&inside), &[("t.tsx", tileset), ("w.tx", template)]).unwrap()
            ),
            expected,
            "{inside}"
        );
    }
}

#[test]
fn a_map_that_cannot_be_used_is_refused_for_its_reason() {
    let mut bomb = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![0; 1 << 24]).unwrap();
    let bomb = STANDARD.encode(bomb.finish().unwrap());
    let layer = |side: u32, data: &str| {
        map_6x3(&format!("<layer width='{side}' height='{side}'><data {data}</data></layer>"))
    };
    let object = |rest: &str| map_6x3(&format!("<objectgroup><object {rest}/></objectgroup>"));
    for (map, start) in [
        (XML_MAP.replace("orthogonal", "isometric"), "m.tmx:1: this map is isometric"),
        (JSON_MAP.replace("orthogonal", "hexagonal"), "m.tmx:1: this map is hexagonal"),
        (JSON_MAP.replace("\"rat\"", "\"rats\""), "m.tmx:7: no NPC has the id \"rats\"; did you mean `rat`?"),
        (JSON_MAP.replace("-12", "null"), "m.tmx:7: `x` is \"null\""),
        (JSON_MAP.replace("8,\n", "8\n"), "m.tmx:2: this is not valid JSON"),
        (
            XML_MAP.replace("value=\"gate", "value=\"gates"),
            "m.tmx:9: the map \"m\" has no object named \"gates\"",
        ),
        (XML_MAP[..300].into(), "m.tmx:5: this is not valid XML"),
        (layer(2, "encoding='csv'>1,2,3"), "m.tmx:2: this layer has 3 tiles, and its size needs 4"),
        (
            layer(2, &format!("encoding='base64' compression='zlib'>{bomb}")),
            "m.tmx:2: this layer has more than the 4",
        ),
        (layer(99_999, "encoding='csv'>"), "m.tmx:2: the map's layers hold more than the limit"),
        (map_6x3("").replace("'6'", "'99999999'"), "m.tmx:1: 99999999 × 3 tiles are over the limit"),
        (map_6x3(&"<group>".repeat(100_000)), "m.tmx:2: it is nested more than 64 deep"),
        (
            format!("{}{}", "{\"layers\":[".repeat(9999), "]}".repeat(9999)),
            "m.tmx:1: it is nested more than 64 deep",
        ),
        (
            object("type='wall' width='1e7' height='1e7'"),
            "m.tmx:2: this map's collision shapes are too large",
        ),
        (
            object("template='../../x.tx'"),
            "m.tmx:2: the template \"../../x.tx\" cannot be read: a world's files must lie",
        ),
        (map_6x3("<tileset source='m.tmx'/>"), "m.tmx:1: this is a map, not a Tiled tileset"),
    ] {
        let found = format_problems(load_tiled_map(&map, &[]).unwrap_err().problems());
        assert!(found.len() == 1 && found[0].starts_with(start), "{start}: {found:?}");
    }
}

#[test]
fn a_templates_tile_is_a_wall_whether_or_not_the_map_lists_its_tileset() {
    let tileset = "<tileset><tile id='1'><objectgroup><object/></objectgroup></tile></tileset>";
    let template =
        "<template><tileset firstgid='1' source='t.tsx'/><object gid='2' width='10' height='10'/></template>";
    let files = [("t.tsx", tileset), ("w.tx", template)];
    let object = "<objectgroup><object template='../w.tx' y='10'/></objectgroup>";

    for listed in ["<tileset firstgid='5' source='../t.tsx'/>", ""] {
        let map = map_6x3(&format!("{listed}{object}"));
        assert_eq!(ascii_terrain(&load_tiled_map(&map, &files).unwrap()), ["@.....", "......", "......"]);
    }
    let problems = format_problems(load_tiled_map(&map_6x3(object), &files[1..]).unwrap_err().problems());
    assert!(problems[0].starts_with("m.tmx:2: the tileset \"t.tsx\" cannot be read"), "{problems:?}");
}

#[test]
fn a_template_counts_each_time_that_it_is_used() {
    let template = format!("<template><object name='{}'/></template>", "x".repeat(1 << 20));
    let map = map_6x3(&format!("<objectgroup>{}</objectgroup>", "<object template='t.tx'/>".repeat(9999)));
    let found = format_problems(load_tiled_map(&map, &[("maps/t.tx", &template)]).unwrap_err().problems());
    assert!(found.len() == 1 && found[0].contains("over the limit of 64 MiB"), "{found:?}");
}

#[test]
fn a_warp_to_a_missing_map_and_a_spawn_in_a_wall_are_warnings() {
    let map = XML_MAP.replace("name=\"to\"", "name=\"dest_map\"").replace("x=\"-12\"", "x=\"-20\"");
    let content = load_tiled_map(&map, &[]).unwrap();
    let expected = [
        "m.tmx:7: this spawn is inside a wall or off the map, so it is moved to [-0.5, 0.5]",
        "m.tmx:9: this warp does nothing, because no map has the id \"gate\"",
    ];
    assert_eq!(
        (format_problems(content.warnings()), content.totals().warps),
        (expected.map(String::from).into(), 1)
    );
}
