//! The world that `marchland new` writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};
use toml::Value;

use super::{Converted, map_file};
use crate::content::checker::Checker;
use crate::content::source::FileSource;
use crate::content::tiled::{self, ImageCache, ObjectRole};
use crate::content::{Problem, WorldError, identity};

static STARTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/zones/starter");

/// Makes a small world that runs. Given a Tiled or `.map` file, the world uses that map, with a plain monster for
/// each NPC that the map names.
pub fn starter(map: Option<&Path>) -> Result<Converted, WorldError> {
    let built_in_files = STARTER.files().chain(STARTER.dirs().flat_map(Dir::files));
    let mut files: BTreeMap<PathBuf, Vec<u8>> =
        built_in_files.map(|file| (file.path().into(), file.contents().into())).collect();
    let world = STARTER.get_file("world.toml").and_then(File::contents_utf8).expect("it is built in");
    let world = world.replacen("\nname =", &format!("\n{}name =", identity::new_id_toml()), 1);
    let Some(map) = map else {
        files.insert("world.toml".into(), world.into());
        return Ok(Converted { files: files.into_iter().collect(), copies: Vec::new() });
    };

    let map =
        map.canonicalize().map_err(|error| Problem::new(map.into(), format!("cannot be read: {error}")))?;
    let (key, needed_files, npcs) = if map.extension().is_some_and(|it| it.eq_ignore_ascii_case("map")) {
        map_file(&map).map(|_| ("grid", vec![map.clone()], BTreeSet::new()))?
    } else {
        scan_tiled_map(&map).map(|(needed_files, npcs)| ("tiled", needed_files, npcs))?
    };
    // The files refer to each other by relative paths, so they keep their layout.
    let root = map.ancestors().skip(1).find(|root| needed_files.iter().all(|path| path.starts_with(root)));
    let root = root.unwrap_or(Path::new(""));
    let folder = if map.parent() == Some(root) { "maps" } else { "tiled" };
    let name = |path: &Path| Path::new(folder).join(path.strip_prefix(root).unwrap_or(path));

    let id = Value::from(map.file_stem().unwrap_or_default().to_string_lossy().as_ref());
    let file = Value::from(name(&map).to_string_lossy().replace('\\', "/"));
    let world = world
        .replace(r#"id = "village""#, &format!("id = {id}"))
        .replace(r#"tiled = "maps/village.tmx""#, &format!("{key} = {file}"));
    files.retain(|path, _| path.file_stem() != Some("village".as_ref()));
    files.extend([
        ("world.toml".into(), world.into()),
        ("npcs.csv".into(), placeholder_npcs_csv(&npcs).into()),
    ]);
    let copies = needed_files.into_iter().map(|path| (name(&path), path)).collect();
    Ok(Converted { files: files.into_iter().collect(), copies })
}

/// The files that a Tiled map needs, and the NPCs that it names.
fn scan_tiled_map(map: &Path) -> Result<(Vec<PathBuf>, BTreeSet<String>), WorldError> {
    let root = map.ancestors().last().unwrap_or(map);
    let source = FileSource::new(Some(root));
    let name = map.strip_prefix(root).unwrap_or(map).to_string_lossy();
    let mut checker = Checker::new(&source);
    let loaded = tiled::load(&name.replace('\\', "/"), None, 1.0, &mut ImageCache::new(None), &mut checker);
    checker.finish()?;
    let spawns =
        loaded.iter().flat_map(|it| &it.objects).filter(|object| object.role == Some(ObjectRole::Spawn));
    let npcs = spawns.map(|object| object.npc().to_owned()).filter(|npc| !npc.is_empty()).collect();
    let file_timestamps = source.file_timestamps();
    let files: BTreeSet<_> = file_timestamps.existing_files().filter(|path| path.is_file()).collect();
    Ok((files.into_iter().map(Into::into).collect(), npcs))
}

fn placeholder_npcs_csv(npcs: &BTreeSet<String>) -> String {
    let row = |id: &String| format!("\"{}\",20,3,10,4,scraps\n", id.replace('"', "\"\""));
    npcs.iter()
        .map(row)
        .fold("id,resources.hp,stats.attack,experience,patrol_m,loot\n".into(), |all, row| all + &row)
}
