use std::io::{Cursor, Write};

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::geodata::GeodataError;
use super::*;

fn terrain_from_rows(rows: &str) -> Terrain {
    let rows: Vec<_> = rows.split_whitespace().collect();
    let header = format!("type octile\nheight {}\nwidth {}\nmap\n", rows.len(), rows[0].len());
    Terrain::from_map(&(header + &rows.join("\n")), 1.0).unwrap()
}

fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

fn zipped(bytes: &[u8]) -> Cursor<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("geodata", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(bytes).unwrap();
    zip.finish().unwrap()
}

fn geodata_terrain(files: &[(Vec3, Vec<[i16; 3]>)]) -> Terrain {
    let origins: Vec<_> = files.iter().map(|(origin, _)| *origin).collect();
    let mut builder = GeodataBuilder::new(&origins).unwrap();
    for (origin, nodes) in files {
        let bytes: Vec<u8> = nodes.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        builder.add(*origin, zipped(&bytes)).unwrap();
    }
    builder.finish(0.5).unwrap()
}

#[test]
fn a_walk_stops_short_of_a_wall_however_far_it_aims() {
    let terrain = terrain_from_rows("..@.");
    for x in [2.5, 3.5, 1e30] {
        let walk = terrain.walk(at(0.5, 0.5), Vec2::new(x, 0.5));
        assert_eq!(walk, Walk { end: at(1.975, 0.5), blocked: true });
    }
}

#[test]
fn nobody_squeezes_between_two_corners() {
    let terrain = terrain_from_rows(".@ @.");
    assert!(terrain.walk(at(0.5, 0.5), Vec2::new(1.5, 1.5)).blocked);
    let path = terrain.path(at(0.5, 0.5), at(1.5, 1.5), &mut Budget::new(0));
    assert_eq!(path, Err(NoPath::Disconnected));
}

#[test]
fn a_search_stops_at_its_budget() {
    let terrain = terrain_from_rows(".@... .@.@. ...@.");
    let from = at(0.5, 0.5);
    let to = at(4.5, 2.5);
    assert_eq!(terrain.path(from, to, &mut Budget::new(5)), Err(NoPath::OverBudget));

    let mut budget = Budget::new(50);
    let path = terrain.path(from, to, &mut budget).unwrap();
    assert_eq!((path.grid_length_m, path.waypoints.len(), budget.nodes_left()), (10.0, 6, 40));
}

/// Checked by sampling each segment, rather than by the line walk that made it.
#[test]
fn every_segment_of_a_route_is_clear_on_random_maps() {
    let mut rng = fastrand::Rng::with_seed(15);
    let mut routes = 0;
    for _ in 0..40 {
        let mut row = || (0..24).map(|_| if rng.u8(..4) == 0 { '@' } else { '.' }).collect::<String>();
        let terrain = terrain_from_rows(&(0..24).map(|_| row()).collect::<Vec<_>>().join(" "));
        for _ in 0..20 {
            let [from, to] = [(); 2].map(|()| at(rng.f32() * 24.0, rng.f32() * 24.0));
            let route = match (ObstructedTerrain { terrain: &terrain, obstacles: &[] }).route(
                from,
                to,
                &mut Budget::unlimited(),
            ) {
                Ok(route) => route,
                Err(error) => {
                    assert_ne!(error, NoPath::OverBudget, "regions called a walled-off goal reachable");
                    continue;
                }
            };
            routes += 1;
            assert_eq!(route.last(), Some(&to));
            for (a, b) in [from].iter().chain(&route).zip(&route) {
                assert!(!terrain.walk(*a, b.xz()).blocked);
                assert!(
                    (0..=500).all(|n| terrain.ground(a.lerp(*b, n as f32 / 500.0)).is_some()),
                    "{a} to {b}"
                );
            }
        }
    }
    assert!(routes > 300, "only {routes} routes were checked");
}

#[test]
fn a_bridge_and_the_road_under_it_do_not_meet() {
    let bridge = (0..5).map(|x| [x, 8, 2]);
    let road = (0..5).map(|z| [2, 0, z]);
    let terrain = geodata_terrain(&[(Vec3::ZERO, bridge.chain(road).collect())]);
    let on_bridge = Vec3::new(0.25, 4.0, 1.25);
    let on_road = Vec3::new(1.25, 0.0, 0.25);

    assert_eq!(terrain.walkable_cells(), 10);
    assert_eq!(terrain.highest_ground(Vec2::new(1.1, 1.4)), Some(Vec3::new(1.25, 4.0, 1.25)));
    assert_eq!(terrain.walk(on_bridge, Vec2::new(2.25, 1.25)).end, Vec3::new(2.25, 4.0, 1.25));
    assert_eq!(
        ObstructedTerrain { terrain: &terrain, obstacles: &[] }.route(
            on_road,
            at(1.25, 2.25),
            &mut Budget::new(0)
        ),
        Ok(vec![at(1.25, 2.25)])
    );
    assert_eq!(terrain.path(on_road, at(1.25, 2.25), &mut Budget::new(9)).unwrap().grid_length_m, 2.0);
    assert_eq!(terrain.path(on_road, on_bridge, &mut Budget::new(0)), Err(NoPath::Disconnected));
}

#[test]
fn paths_cross_files_and_the_earlier_file_wins_their_overlap() {
    let west = (Vec3::new(0.2, 0.3, 0.0), vec![[1248, 0, 0], [1249, 0, 0]]);
    let east = (Vec3::new(624.6, -1.0, 0.0), vec![[0, 50, 0], [1, 3, 0], [2, 9, 0]]);
    let terrain = geodata_terrain(&[west, east]);

    assert_eq!(terrain.highest_ground(Vec2::new(624.75, 0.25)), Some(at(624.75, 0.25)));
    let path = terrain.path(at(624.25, 0.25), at(625.25, 0.25), &mut Budget::unlimited()).unwrap();
    assert_eq!(path.waypoints, [at(624.25, 0.25), Vec3::new(625.25, 0.5, 0.25)]);
    assert!(terrain.walk(path.waypoints[1], Vec2::new(625.75, 0.25)).blocked, "3 m is a cliff");
}

#[test]
fn bad_geodata_is_refused_by_cause() {
    let add =
        |file| GeodataBuilder::new(&[Vec3::ZERO]).unwrap().add(Vec3::ZERO, file).unwrap_err().to_string();
    assert!(add(Cursor::new(b"plain text".to_vec())).starts_with("not a ZIP file"));
    assert!(add(zipped(&[0; 7])).starts_with("its nodes cannot be read"));
    assert!(add(zipped(&[0xFF; 6])).starts_with("node (-1, -1, -1) lies outside"));
    assert!(matches!(GeodataBuilder::new(&[Vec3::MIN, Vec3::MAX]), Err(GeodataError::TooWide)));
}

#[test]
fn a_bad_map_names_its_line() {
    let cases = [
        ("", "line 1: the file ends before its `map` line"),
        ("height 1\nmap\n.", "line 2: `height` and `width` must come before `map`"),
        ("height -1", "line 1: found \"-1\"; a side is a whole number of cells above 0"),
        ("height 1\nwidth 2\nmap\n.", "line 4: found 1 cells in this row, but the width is 2"),
        ("height 2\nwidth 1\nmap\n.", "line 4: the map ends after 1 rows, but its height is 2"),
        ("height 1\nwidth 1\nmap\n.\n.", "line 5: found more rows than the height of 1"),
        (
            "height 1\nwidth 1\nmap\n#",
            "line 4: found '#'; a cell is one of . G S (open) or @ O T W (blocked)",
        ),
        ("height 99999\nwidth 99999\nmap", "line 3: 99999 × 99999 is over the limit of 67108864 cells"),
    ];
    for (text, message) in cases {
        assert_eq!(Terrain::from_map(text, 1.0).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_tile_has_every_layer_and_is_counted_from_the_origin() {
    let terrain = geodata_terrain(&[(Vec3::new(-1.0, 0.0, 0.0), vec![[0, 2, 0], [0, 9, 0], [1, 3, 0]])]);
    let ground = terrain.ground(Vec3::new(-0.9, 0.0, 0.1)).unwrap();
    let cell = (ground.xz() / terrain.cell_m()).floor().as_ivec2();
    let index = cell.x.rem_euclid(32) + 32 * cell.y;
    let tile = terrain.tile(IVec2::new(-1, 0));
    let metres = |height: i16| f32::from(height) * terrain.cell_m();
    assert_eq!(
        tile.lower_layers.iter().map(|(at, height)| (i32::from(*at), metres(*height))).collect::<Vec<_>>(),
        [(index, ground.y)]
    );
    assert_eq!(metres(tile.heights[index as usize]), terrain.highest_ground(ground.xz()).unwrap().y);
    assert_eq!(tile.letters.matches('G').count(), 2);
}
