//! Where the objects of a Tiled map lie, and what they inherit.

use std::fs;

use glam::{Vec2, Vec3Swizzles};

use super::tiled::{ascii_terrain, load_tiled_map, map_6x3};
use super::*;

const TILED_PROJECT: &str = r#"{ "folders": ["."], "propertyTypes": [
 { "type": "enum", "name": "Kind", "values": ["a"] },
 { "type": "class", "name": "Crate", "useAs": ["object", "tile", "layer"],
   "members": [{ "name": "solid", "type": "bool", "value": true }] },
 { "type": "class", "name": "Bush", "useAs": ["property"], "members": [{ "name": "solid", "value": true }] },
 { "type": "class", "name": "Spawn", "useAs": ["object"], "members": [
   { "name": "count", "type": "int", "value": 4 }, { "name": "npc", "type": "string", "value": "" }] }] }"#;

fn properties_xml(pairs: &[(&str, &str)]) -> String {
    let list: String =
        pairs.iter().map(|(name, value)| format!("<property name='{name}' value='{value}'/>")).collect();
    format!("<properties>{list}</properties>")
}

fn map_with_objects(tilesets: &str, objects: &str) -> String {
    map_6x3(&format!("{tilesets}<objectgroup>{objects}</objectgroup>"))
}

fn spawn_ids_and_counts(content: &Content) -> Vec<(&str, u32)> {
    content.spawn_catalog.spawns.iter().map(|spawn| (spawn.id.as_str(), spawn.count)).collect()
}

/// A map `m` with these objects, and a flat map `cellar`.
fn load_with_cellar_map(objects: &str) -> Result<Content, WorldError> {
    let world = "name = 'A'\nmaps = [{ id = 'm', tiled = 'maps/m.tmx' }, { id = 'cellar', flat = [9, 9] }]";
    load_tiled_map(&map_with_objects("", objects), &[("world.toml", world)])
}

fn warp_xml(inside: &str) -> String {
    format!("<object type='warp' width='10' height='10'>{inside}</object>")
}

#[test]
fn a_tile_objects_wall_and_its_drawing_follow_its_tilesets_alignment_and_offset() {
    let offset = "<tileoffset x='10' y='-10'/>";
    let wide = "width='20' height='10'";
    // Each with the lower left corner of the image, and the rows that it blocks.
    for (attributes, inside, object, corner, rows) in [
        ("", "", wide, [30.0, 10.0], ["...@@.", "......", "......"]),
        ("", "", "", [30.0, 10.0], ["...@..", "......", "......"]),
        ("objectalignment='topleft'", "", wide, [30.0, 20.0], ["......", "...@@.", "......"]),
        ("objectalignment='bottomright'", "", wide, [10.0, 10.0], [".@@...", "......", "......"]),
        ("objectalignment='top'", "", wide, [20.0, 20.0], ["......", "..@@..", "......"]),
        (
            "objectalignment='center'",
            "",
            "width='20' height='20'",
            [20.0, 20.0],
            ["..@@..", "..@@..", "......"],
        ),
        (
            "objectalignment='topleft'",
            "",
            "width='20' height='10' rotation='90'",
            [20.0, 10.0],
            ["......", "..@...", "..@..."],
        ),
        ("objectalignment='topright'", offset, wide, [30.0, 10.0], ["...@@.", "......", "......"]),
        ("", offset, "rotation='90'", [40.0, 20.0], ["......", "......", "....@."]),
        (
            "fillmode='preserve-aspect-fit'",
            "",
            "width='30' height='10'",
            [40.0, 10.0],
            ["....@.", "......", "......"],
        ),
    ] {
        let tileset = format!("<tileset firstgid='1' {attributes}>{inside}<image source='t.png'/></tileset>");
        let map =
            map_with_objects(&tileset, &format!("<object type='wall' gid='1' x='30' y='10' {object}/>"));
        let content = load_tiled_map(&map, &[("maps/t.png", "an image")]).unwrap();
        assert_eq!(ascii_terrain(&content), rows, "{map}");
        let sheet_offset = if inside.is_empty() { Vec2::ZERO } else { Vec2::new(10.0, -10.0) };
        let drawn_at = content.world.maps.all()[0].art.as_ref().unwrap().sprites[0].at + sheet_offset;
        assert!(drawn_at.abs_diff_eq(corner.into(), 0.001), "{drawn_at}: {map}");
    }
}

#[test]
fn a_tile_object_blocks_with_its_tiles_shapes_scaled_and_flipped() {
    let tileset = "<tileset firstgid='1'><tile><objectgroup><object y='5' width='2.5' height='5'/></objectgroup></tile></tileset>";
    for (gid, size, row) in [
        (1_u32, "width='40' height='20'", "@....."),
        (1 | 1 << 31, "width='40' height='20'", "...@.."),
        (1, "width='4' height='4'", "@....."),
    ] {
        let map = map_with_objects(tileset, &format!("<object gid='{gid}' y='20' {size}/>"));
        assert_eq!(ascii_terrain(&load_tiled_map(&map, &[]).unwrap()), ["......", row, "......"], "{map}");
    }
}

#[test]
fn capsules_thin_walls_and_labels_block_only_what_they_should() {
    for (object, rows) in [
        (
            "<object x='-20' y='-30' width='80' height='60'><capsule/></object>",
            ["@@@@@@", "@@@@@@", "@@@@@."],
        ),
        ("<object x='10' y='19' width='20' height='1'/>", ["......", ".@@...", "......"]),
        ("<object width='60' height='30'><text>Walls go here</text></object>", ["......"; 3]),
    ] {
        let map = map_6x3(&format!("<objectgroup name='Collision'>{object}</objectgroup>"));
        assert_eq!(ascii_terrain(&load_tiled_map(&map, &[]).unwrap()), rows, "{object}");
    }
}

#[test]
fn an_object_inherits_from_its_template_then_its_tile_and_then_its_class() {
    let rats = properties_xml(&[("npc", "rat"), ("count", "3")]);
    let tileset =
        format!("<tileset><tile id='0' type='Spawn'>{rats}</tile><tile id='1' type='Spawn'/></tileset>");
    let template = format!(
        "<template><tileset firstgid='1' source='t.tsx'/><object gid='1'>{}</object></template>",
        properties_xml(&[("count", "2")])
    );
    let five = properties_xml(&[("Count", "5")]);
    let objects = format!(
        "<object id='1' gid='1' y='10'/><object id='2' gid='1' y='10'>{five}</object>\
         <object id='3' template='s.tx' y='10' type='' name=''/><object id='4' template='s.tx' y='10'>{five}</object>\
         <object id='5' gid='2' y='10' name='rat'/><object id='6' gid='1' y='10' type='statue'/>"
    );
    let files = [("maps/t.tsx", &*tileset), ("maps/s.tx", &template), ("game.tiled-project", TILED_PROJECT)];
    let content =
        load_tiled_map(&map_with_objects("<tileset firstgid='1' source='t.tsx'/>", &objects), &files)
            .unwrap();
    assert_eq!(spawn_ids_and_counts(&content), [("m/1", 3), ("m/2", 5), ("m/3", 2), ("m/4", 5), ("m/5", 4)]);
    assert_eq!(content.warnings(), []);
}

#[test]
fn a_class_of_the_project_makes_walls_of_what_it_can_be_used_for() {
    let not_solid = properties_xml(&[("solid", "false")]);
    let map = map_6x3(&format!(
        "<tileset firstgid='1'><tile id='0' type='Crate'/></tileset>\
         <layer width='2' height='1'><data encoding='csv'>1,2</data></layer>\
         <layer class='Crate' width='1' height='3'><data encoding='csv'>0,0,2</data></layer>\
         <objectgroup><object type='Crate' x='25' y='5'/><object type='Crate' x='35' y='5'>{not_solid}</object>\
         <object type='Bush' x='45' y='5'/><object gid='1' x='20' y='20'/><object gid='1' x='30' y='20'>{not_solid}</object>\
         </objectgroup>"
    ));
    let content = load_tiled_map(&map, &[("maps/game.tiled-project", TILED_PROJECT)]).unwrap();
    assert_eq!(ascii_terrain(&content), ["@.@...", "..@...", "@....."]);
}

#[test]
fn a_new_world_takes_its_maps_project_and_unused_images_along() {
    let home = tempfile::tempdir().unwrap();
    let tileset = "<tileset><image source='unused.png'/></tileset>";
    let map = map_with_objects(tileset, "<object id='1' type='Spawn' name='rat'/>");
    fs::create_dir(home.path().join("levels")).unwrap();
    for (name, text) in
        [("levels/m.tmx", &*map), ("levels/unused.png", ""), ("game.tiled-project", TILED_PROJECT)]
    {
        fs::write(home.path().join(name), text).unwrap();
    }
    let world = home.path().join("world");
    let content = import::starter(Some(&home.path().join("levels/m.tmx"))).unwrap().write(&world).unwrap();
    assert_eq!(spawn_ids_and_counts(&content), [("m/1", 4)]);
    assert!(world.join("tiled/levels/unused.png").exists());
}

#[test]
fn an_instance_overrides_its_templates_shape() {
    let template = "<template><object type='wall'><polygon points='0,0 60,0 60,30'/></object></template>";
    let map = map_with_objects("", "<object template='w.tx' x='15' y='15'><point/></object>");
    assert_eq!(
        ascii_terrain(&load_tiled_map(&map, &[("maps/w.tx", template)]).unwrap()),
        ["......", ".@....", "......"]
    );
}

#[test]
fn spawns_that_have_one_object_id_all_load() {
    let map = map_with_objects("", &"<object id='7' type='spawn' name='rat'/>".repeat(3));
    assert_eq!(
        spawn_ids_and_counts(&load_tiled_map(&map, &[]).unwrap()),
        [("m/7", 1), ("m/7-2", 1), ("m/7-3", 1)]
    );
}

#[test]
fn a_property_of_several_lines_keeps_its_escaped_characters() {
    let message =
        "<property name='message'>Fish &amp; &lt;chips&gt;\r\n&quot;th&#233;&#x21;&quot;</property>";
    let inside =
        properties_xml(&[("to_x", "3"), ("to_y", "1")]).replace("</prop", &format!("{message}</prop"));
    let content = load_with_cellar_map(&warp_xml(&inside)).unwrap();
    assert_eq!(content.world.maps.all()[0].warps[0].message.as_deref(), Some("Fish & <chips>\n\"thé!\""));
}

#[test]
fn a_warp_leads_to_the_map_that_it_names_or_warns_that_it_does_not() {
    let load_warp_with_property = |name, value| {
        load_with_cellar_map(&warp_xml(&properties_xml(&[("destX", "3"), ("dest-y", "1"), (name, value)])))
    };
    for name in ["map", "toMap", "DEST_MAP"] {
        let content = load_warp_with_property(name, "cellar").unwrap();
        assert_eq!(content.world.maps.all()[0].warps[0].to, Place::on(MapId(1), Vec3::new(7.0, 0.0, 3.0)));
        assert_eq!(content.warnings(), []);
    }
    for (name, value) in [("target_map", "attic"), ("level", "../maps/cellar.tmx")] {
        let found = format_problems(load_warp_with_property(name, value).unwrap().warnings());
        assert!(found.len() == 1 && found[0].contains(name) && found[0].ends_with("`to_map`?"), "{found:?}");
    }
    assert_eq!(load_warp_with_property("sound", "creak").unwrap().warnings(), []);
}

#[test]
fn a_warp_prefers_a_name_to_an_id_and_warns_of_two_destinations() {
    let objects = warp_xml(&properties_xml(&[("to", "5")]))
        + "<object id='5' x='25' y='25'/><object id='6' name='5' x='45' y='25'/>";
    let content = load_with_cellar_map(&objects).unwrap();
    assert_eq!(content.world.maps.all()[0].warps[0].to.position.xz(), Vec2::new(4.5, 2.5));
    assert_eq!(content.warnings(), []);
    let found =
        format_problems(load_with_cellar_map(&(objects + "<object id='7' name='5'/>")).unwrap().warnings());
    assert!(found.len() == 1 && found[0].contains("has several objects \"5\""), "{found:?}");
}

#[test]
fn a_property_that_is_a_class_or_a_list_is_refused_where_a_value_is_read() {
    let xml = "<object type='spawn' name='rat'><properties><property name='count' type='list'>\
               <item value='2'/></property></properties></object>";
    let json =
        super::tiled::JSON_MAP.replace("\"value\": 3", "\"type\": \"class\", \"value\": { \"most\": 3 }");
    for map in [map_with_objects("", xml), json] {
        let found = format_problems(load_tiled_map(&map, &[]).unwrap_err().problems());
        assert!(found.len() == 1 && found[0].contains("`count` is a class or a list"), "{found:?}");
    }
}
