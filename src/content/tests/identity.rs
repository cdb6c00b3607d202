use std::fs;

use super::*;

fn load_with_header(header: &str, running: Option<&World>) -> Result<Content, WorldError> {
    let world = format!("{header}\nmaps = [{{ id = 'm', flat = [9, 9] }}]");
    Content::from_bytes(&[("world.toml", &*world), ("classes.toml", CLASSES_TOML)], running)
}

#[test]
fn an_identity_that_is_blank_too_long_or_has_control_characters_is_refused() {
    for value in ["", " ", "a\\nb", &"x".repeat(257)] {
        let found = format_problems(
            load_with_header(&format!("name = 'A'\nid = \"{value}\""), None).unwrap_err().problems(),
        );
        assert!(found[0].starts_with("world.toml:2: `id` must not be blank"), "{found:?}");
        let found =
            format_problems(load_with_header(&format!("name = \"{value}\""), None).unwrap_err().problems());
        assert!(
            found[0].starts_with("world.toml:1: a world with no `id` is known by its `name`"),
            "{found:?}"
        );
    }
}

#[test]
fn a_reload_may_rename_a_world_but_not_make_it_another() {
    let running = load_with_header("name = 'Old vale'", None).unwrap().world;
    let error = load_with_header("name = 'New vale'", Some(&running)).unwrap_err().to_string();
    assert!(error.ends_with("set `id` to the old name: `id = \"Old vale\"`"), "{error}");

    let renamed = load_with_header("name = 'New vale'\nid = 'Old vale'", Some(&running)).unwrap().world;
    assert_eq!([&renamed.name, renamed.identity()], ["New vale", "Old vale"]);
    let error = load_with_header("name = 'New vale'\nid = 'other'", Some(&renamed)).unwrap_err().to_string();
    assert!(error.ends_with("keep `id = \"Old vale\"`"), "{error}");
}

#[test]
fn each_new_world_has_an_id_of_its_own() {
    let home = tempfile::tempdir().unwrap();
    let map = home.path().join("field.map");
    fs::write(&map, FIELD_MAP).unwrap();
    let mut ids = std::collections::BTreeSet::new();
    for (name, map) in [("a", None), ("b", None), ("c", Some(&*map)), ("d", Some(&*map))] {
        let content = import::starter(map).unwrap().write(&home.path().join(name)).unwrap();
        ids.insert(content.world.id.unwrap());
    }
    assert_eq!(ids.len(), 4);
}
