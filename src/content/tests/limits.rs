use std::fmt::Write;

use super::tiled::map_6x3;
use super::*;

fn only_load_error(extra: &str, files: &[(&str, &str)]) -> String {
    let found = load_errors(extra, files);
    assert_eq!(found.len(), 1, "{found:?}");
    found[0].clone()
}

/// Loads the base world and `files`, as if all but `room_bytes` of its memory were spent already.
fn load_with_memory_left(
    room_bytes: usize,
    extra: &str,
    files: &[(&str, &str)],
) -> Result<Content, WorldError> {
    let directory = tempfile::tempdir().unwrap();
    let world = format!("{BASE_WORLD_TOML}{extra}");
    let base = [("world.toml", &*world), ("field.map", FIELD_MAP), ("classes.toml", CLASSES_TOML)];
    for (name, text) in base.iter().chain(files) {
        std::fs::write(directory.path().join(name), text).unwrap();
    }
    let source = FileSource::new(Some(directory.path()));
    source.memory.spend((memory::MAX_WORLD_MIB << 20) - room_bytes);
    Content::read(&source, None)
}

#[test]
fn a_file_of_a_shape_that_would_take_too_much_memory_to_parse_is_refused() {
    let tiled = "[[maps]]\nid = 'b'\ntiled = 'b.tmx'";
    let wide = format!("id,name\n{}", ",".repeat(16_000_001));
    let attributes = map_6x3(&format!("<group {}/>", "a=''".repeat(4_000_001)));
    for (extra, name, text, expected) in [
        (
            "",
            "npcs.csv",
            format!("id\n{}", "a\n".repeat(250_001)),
            "250002: this table is over the limit of 250000 rows",
        ),
        ("", "npcs.csv", wide, "1: this table is over the limit of 16000000 cells"),
        ("", "npcs.csv", format!("id,was\na,{}", "b|".repeat(1000)), "2: `was` is"),
        (
            "",
            "npcs.toml",
            format!("npcs = [{}]", "{},".repeat(250_000)),
            "1: the TOML from here on is over the limit",
        ),
        ("", "npcs.toml", "a.b.c.d.e.f = 1\n".repeat(50_001), "1: the TOML from here on is over the limit"),
        (
            "",
            "npcs.toml",
            format!("npcs = [{}]", "1,".repeat(1 << 21)),
            "1: the TOML from here on is over the limit",
        ),
        (tiled, "b.tmx", attributes, "1: it has more than 4000000 attributes"),
        (
            tiled,
            "b.tmx",
            format!("{{\"layers\":[{}1]}}", "1,".repeat(500_000)),
            "1: it has more than 500000 layers",
        ),
    ] {
        let found = only_load_error(extra, &[(name, &text)]);
        assert!(found.starts_with(&format!("{name}:{expected}")), "{expected}: {found}");
    }
}

#[test]
fn tables_that_are_each_within_their_limit_are_refused_together() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.csv", "b.toml"] {
        std::fs::File::create(directory.path().join(name)).unwrap().set_len(33 << 20).unwrap();
    }
    let source = FileSource::new(Some(directory.path()));
    source.bytes("a.csv", source::FileKind::Table).unwrap();
    let error = source.bytes("b.toml", source::FileKind::Table).unwrap_err();
    assert_eq!(error.to_string(), "the TOML and CSV files together are over the limit of 64 MiB");
}

#[test]
fn whatever_takes_a_world_over_its_memory_is_named_once() {
    let rows: String = (0..600).map(|id| format!("{id},1\n")).collect();
    let entries: String = (0..600).map(|id| format!("[[items]]\nid = '{id}'\n")).collect();
    let long_column = format!("id,stats.{}\n{}", "x".repeat(100_000), &rows[..60]);
    let tiled = "[[maps]]\nid = 'b'\ntiled = 'b.tmx'";
    let open = map_6x3("").replace("'6'", "'1000'").replace("'3'", "'1000'");
    let objects = map_6x3(&format!("<objectgroup>{}</objectgroup>", "<object type='safe'/>".repeat(600)));
    let sprite =
        map_6x3("<tileset><image source='t.png'/></tileset><objectgroup><object gid='1'/></objectgroup>");
    let choices = format!("races = [{{ id = 'elf', appearance = {{ hair = [{}] }} }}]\n", "1,".repeat(4000));
    let classes: String = (0..60).map(|id| format!("[[classes]]\nid = '{id}'\nrace = 'elf'\n")).collect();
    let image = "x".repeat(1 << 20);
    for (extra, name, text, blamed) in [
        ("", "npcs.csv", format!("id,level\n{rows}"), "npcs.csv"),
        ("", "npcs.csv", long_column, "npcs.csv"),
        ("", "items.toml", entries, "items.toml"),
        ("", "classes.toml", choices + &classes, "classes.toml"),
        (tiled, "b.tmx", open, "world.toml"),
        (tiled, "b.tmx", objects, "b.tmx"),
        (tiled, "b.tmx", sprite, "b.tmx"),
    ] {
        let error = load_with_memory_left(1 << 20, extra, &[(name, &text), ("t.png", &image)]).unwrap_err();
        let found = format_problems(error.problems());
        assert!(found.len() == 1 && found[0].starts_with(blamed), "{found:?}");
        assert!(found[0].contains("more than the limit of 1024 MiB of memory"), "{found:?}");
    }
    load_with_memory_left(1 << 20, "", &[("npcs.csv", &format!("id,level\n{}", &rows[..40]))]).unwrap();
}

#[test]
fn a_long_toml_file_is_read_whole_and_its_faults_keep_their_lines() {
    let mut text = String::new();
    for id in 0..3000 {
        writeln!(text, "[[npcs]]\nid = '{id}'\n# {}\n[npcs.stats]\nluck = {id}", "x".repeat(300)).unwrap();
    }
    let templates = load_base_world("", &[("npcs.toml", &text)]).unwrap().world.npc_templates;
    assert_eq!(templates.len(), 3000);
    assert!(templates.values().all(|it| it.archetype.stats["luck"].to_string() == it.archetype.id));

    let found = only_load_error("", &[("npcs.toml", &(text + "[[npcs]]\nid = 'z'\nlevl = 1"))]);
    assert_eq!(found, "npcs.toml:15003: unknown key `levl`; did you mean `level`?");
}

#[test]
fn an_npcs_stats_have_a_limit_apart_from_what_clients_are_sent() {
    // Each value counts as 20 bytes.
    let npc = |table: &str, count: u32| {
        let values: String = (0..count).map(|index| format!("x{index:03x} = 1\n")).collect();
        format!("[[npcs]]\nid = 'rat'\n[npcs.{table}]\n{values}")
    };
    let world = load_base_world("", &[("npcs.toml", &npc("stats", 3276))]).unwrap().world;
    assert_eq!(world.npc_templates["rat"].archetype.stats.len(), 3276);
    for (text, expected) in [
        (npc("stats", 3277), "these stats take 65540 bytes, over the limit of 65536"),
        (npc("appearance", 75), "this entry takes 1506 bytes, over the limit of 1500"),
    ] {
        let found = only_load_error("", &[("npcs.toml", &text)]);
        assert!(found.contains(expected), "{found}");
    }
}
