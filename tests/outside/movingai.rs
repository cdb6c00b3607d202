//! Sturtevant's Moving AI pathfinding benchmarks.

use std::fs;

use marchland::{Budget, Vec3, import};

use crate::reference_data_path;
use crate::support::{json_of, marchland};

#[test]
fn every_query_gets_its_published_length_and_a_clear_route_no_longer_than_that() {
    let scenarios =
        fs::read_dir(reference_data_path("data/movingai")).unwrap().map(|entry| entry.unwrap().path());
    let mut queries = 0;
    for scenario in scenarios.filter(|path| path.extension().is_some_and(|it| it == "scen")) {
        let map = scenario.with_extension("");
        let text = fs::read_to_string(&scenario).unwrap();
        let terrain = import::map_file(&map).unwrap();
        let mut last = None;
        for line in text.lines().skip(1).filter(|line| !line.is_empty()) {
            let numbers: Vec<f32> =
                line.split_whitespace().skip(4).map(|field| field.parse().unwrap()).collect();
            let [x, z, to_x, to_z, published] = numbers[..] else { panic!("{line}") };
            let [from, to] = [(x, z), (to_x, to_z)].map(|(x, z)| Vec3::new(x + 0.5, 0.0, z + 0.5));
            let path = terrain.path(from, to, &mut Budget::unlimited()).unwrap();

            assert!(
                (path.grid_length_m - f64::from(published)).abs() < 0.01,
                "{line}: {}",
                path.grid_length_m
            );
            let legs = || path.waypoints.windows(2);
            assert!(legs().all(|leg| !terrain.walk(leg[0], [leg[1].x, leg[1].z].into()).blocked), "{line}");
            assert!(legs().map(|leg| leg[0].distance(leg[1])).sum::<f32>() < published + 0.01, "{line}");
            (queries, last) =
                (queries + 1, Some((format!("{x},{z}"), format!("{to_x},{to_z}"), path.grid_length_m)));
        }
        let (from, to, length) = last.unwrap();
        let shown = json_of(marchland().arg("path").arg(&map).args(["--from", &from, "--to", &to]));
        assert!((shown["grid_length"].as_f64().unwrap() - length).abs() < 1e-6);
    }
    assert!(queries > 5000, "{queries} queries");
}
