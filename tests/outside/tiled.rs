//! Maps that others made in Tiled.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use marchland::client::{Request, View};
use marchland::wire::Hello;
use marchland::{Budget, Content, Vec3, WorldError, import};
use tempfile::tempdir;

use crate::reference_data_path;
use crate::support::{ServerProcess, attack_until_dead, with_timeout};

fn maps_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| maps_under(entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(path.extension().is_some_and(|it| it == "tmx" || it == "tmj").then_some(path))
        }
    }
}

fn starter_world_with_map(map: &Path, directory: &Path) -> Result<Content, WorldError> {
    import::starter(Some(map))?.write(directory)
}

#[test]
fn every_map_loads_or_is_refused_for_its_orientation_and_twins_agree() {
    let maps = maps_under(reference_data_path("data/tiled"));
    let mut seen = BTreeMap::new();
    let mut twins = 0;
    for map in &maps {
        let directory = tempdir().unwrap();
        let text = fs::read_to_string(map).unwrap();
        let unsupported_orientation = ["isometric", "staggered", "hexagonal"].into_iter().find(|it| {
            text.lines().any(|line| line.contains("<map") && line.contains(&format!("=\"{it}\"")))
        });
        match (starter_world_with_map(map, directory.path()), unsupported_orientation) {
            (Err(error), Some(kind)) => assert!(error.problems()[0].message.contains(kind), "{error}"),
            (Ok(content), None) => {
                let world = (content.totals(), content.draw());
                let twin = seen.insert(map.with_extension(""), world.clone());
                twins += usize::from(twin.is_some());
                assert!(twin.is_none_or(|twin| twin == world), "{}", map.display());
            }
            (outcome, _) => panic!("{}: {:?}", map.display(), outcome.map(drop)),
        }
    }
    assert_eq!((maps.len(), seen.len(), twins), (33, 25, 5));
}

#[test]
fn every_encoding_of_a_layer_gives_the_same_walls() {
    let walls = |name: &str| {
        let directory = tempdir().unwrap();
        let map = reference_data_path(&format!("data/tiled/rs-tiled/assets/tiled_{name}.tmx"));
        starter_world_with_map(&map, directory.path()).unwrap();
        let file = directory.path().join("world.toml");
        let text = fs::read_to_string(&file)
            .unwrap()
            .replace("cell_m =", "collision_layer = 'Tile Layer 1'\ncell_m =");
        fs::write(file, text).unwrap();
        let content = Content::load(directory.path()).unwrap();
        (content.totals().walkable_cells, content.draw())
    };
    let csv = walls("csv");
    assert_eq!([csv.0, walls("xml").0], [10_000 - 161, 10_000 - 70]);
    for name in ["base64", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"] {
        assert!(walls(name) == csv, "{name}");
    }
}

#[tokio::test]
async fn the_mana_worlds_maps_have_their_counts_and_a_player_walks_fights_and_warps_on_them() {
    // Each with a warp's tile, the tile before it, and where it leads.
    let cases = [
        ("001-1", (4736, 12, 15), [63.5, 119.5], [63.5, 116.5], "002-1"),
        ("008-1", (4618, 15, 8), [78.5, 80.5], [78.5, 83.5], "009-1"),
    ];
    for (id, counts, warp, before, to_map) in cases {
        let world = tempdir().unwrap();
        let data = tempdir().unwrap();
        let content = starter_world_with_map(
            &reference_data_path(&format!("data/tiled/manaworld/maps/{id}.tmx")),
            world.path(),
        )
        .unwrap();
        let totals = content.totals();
        let terrain = content.maps().next().unwrap().1;
        assert_eq!((totals.walkable_cells, totals.spawns, totals.warps), counts);

        // The map that the warp leads to is not among the data.
        let file = world.path().join("world.toml");
        let more = format!(
            "[start]\narea = [{before:?}, {before:?}]\n[[maps]]\nid = '{to_map}'\nflat = [300, 300]\n"
        );
        fs::write(&file, fs::read_to_string(&file).unwrap() + &more).unwrap();
        let server = ServerProcess::serve(world.path(), data.path());
        let mut ada = server.join(Hello::new("Ada")).await;
        let way =
            |to: Vec3| terrain.path(Vec3::new(before[0], 0.0, before[1]), to, &mut Budget::unlimited()).ok();
        let nearest = |view: &View| {
            let enemies = view.entities().filter(|it| it.is_attackable);
            enemies.filter_map(|it| Some((way(it.position())?.length_m() as u32, it.id))).min()
        };
        with_timeout(ada.until(|view| nearest(view).is_some())).await.unwrap();
        let (_, nearest) = nearest(ada.view()).unwrap();
        with_timeout(attack_until_dead(&mut ada, nearest)).await;
        with_timeout(ada.until(|view| view.sheet().experience == 10)).await.unwrap();
        ada.send(Request::GoTo(Vec3::new(warp[0], 0.0, warp[1]).into())).await.unwrap();
        with_timeout(ada.until(|view| view.world().unwrap().map.as_ref().unwrap().id == to_map))
            .await
            .unwrap();
    }
}
