//! Zones that move between threads because of their load. The limit is so low that any machine exceeds it.

use std::fs;

use marchland::wire::Hello;

use crate::support::{AdminApi, ServerProcess, busy_world, eventually, metric, metrics, walk};

const HEAVY_ZONE: &str = "zone_load{zone=\"strip:0,0\"}";

#[tokio::test]
async fn a_heavy_zone_gets_a_thread_of_its_own_once_placement_is_on_and_its_player_notices_nothing() {
    let world = busy_world::write(1, 10_000, "placement = { by_load = false, overloaded_at = 0.01 }");
    let data = world.path().join("data");
    let mut server = ServerProcess::serve(&world, &data);
    let admin = server.address("admin");
    let mut ada = server.join(Hello::new("Ada")).await;

    // With placement on, two samples like these would move the zone.
    let mut samples = Vec::new();
    eventually(async || {
        let load = metrics(admin)
            .get(HEAVY_ZONE)
            .copied()
            .filter(|load| *load > 0.01 && samples.last() != Some(load));
        samples.extend(load);
        (samples.len() == 4).then_some(())
    })
    .await;
    assert_eq!(metric(admin, "zone_moves_total{between=\"threads\"}"), 0.0);
    walk(&mut ada, [64.0, 64.0]).await;
    let sentry = ada.view().named("sentry").unwrap().id;

    let file = world.path().join("world.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("by_load = false", "by_load = true"))
        .unwrap();
    assert_eq!(AdminApi::new(admin, &data).post("actions", None, r#"{"action": "reload"}"#).unwrap().0, 200);
    let moved = server.wait_for_event(|event| event["message"] == "zone moved");
    assert_eq!([&moved["zone"], &moved["from"], &moved["to"]], ["strip:0,0", "worker 0", "spare 0"]);
    assert!(moved["reason"].as_str().unwrap().contains("too heavy"));
    assert_eq!(metric(admin, "zone_moves_total{between=\"threads\"}"), 1.0);

    walk(&mut ada, [60.0, 60.0]).await;
    assert!(ada.view().get(sentry).is_some(), "the zone has started afresh");
    assert!(!server.read_log().iter().any(|event| event["message"].as_str().unwrap().contains("rejoining")));
}
