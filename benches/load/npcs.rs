//! 10,000 NPCs on Talking Island's geodata, all awake, of which 1,000 are after players who run from them.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use marchland::client::{Client, Request};
use marchland::wire::Hello;
use marchland::{Content, Terrain, Vec2, Vec3};
use tokio::time::{Instant, sleep, timeout_at};

use crate::process_stats;
use crate::support::{ServerProcess, marchland, metrics, position, reference_data_path, stdout_of};

const ROUTES: usize = 100;
const ROUTE_RADIUS_M: f32 = 14.0;
const WINDOW: Duration = Duration::from_secs(20);
/// A wolf is slower than its prey, so that it is nearly always on its way.
const NPCS: &str = "npcs = [
    { id = 'deer', patrol_m = 10, resources = { hp = 10 } },
    { id = 'wolf', temper = 'aggressive', notice_m = 30, run_speed_mps = 2, resources = { hp = 10 } },
]";
const CLASSES: &str = "classes = [{ id = 'prey', resources = { hp = 1_000_000 } }]";

pub async fn run() {
    let directory = tempfile::tempdir().unwrap();
    let world = directory.path().join("world");
    let data = directory.path().join("data");
    stdout_of(
        marchland()
            .args(["import", "l2unity"])
            .arg(reference_data_path("data/talking-island"))
            .arg("--out")
            .arg(&world),
    );
    let island = Content::load(&world).unwrap();
    let (map, terrain) = island.maps().next().unwrap();
    let routes = choose_routes(&island, terrain);
    write_world(&world, map, &routes);

    let mut server = ServerProcess::start(&mut ServerProcess::command_with_default_threads(&world, &data));
    let admin = server.address("admin");
    let mut players = Vec::new();
    for (number, FleeRoute { centre, .. }) in routes.iter().enumerate() {
        players.push(server.join(Hello::new(&format!("p{number}"))).await);
        let words =
            format!("admin teleport p{number} {map} {} {} --admin {admin} --data", centre.x, centre.z);
        stdout_of(marchland().args(words.split(' ')).arg(&data));
    }
    let chasers = vec![Cell::new(0); ROUTES];
    let crowd =
        players.into_iter().zip(&routes).zip(&chasers).map(|((it, route), count)| flee(it, route, count));
    let measure = async {
        sleep(WINDOW).await;
        let overruns = |server: &mut ServerProcess| {
            server.read_log().iter().filter(|it| it["message"] == "overrun").count()
        };
        let before = metrics(admin);
        let overruns_before = overruns(&mut server);
        let cores = process_stats::cores(server.id(), WINDOW).await;
        let after = metrics(admin);
        let sum = |prefix: &str| -> f64 {
            after.iter().filter(|(name, _)| name.starts_with(prefix)).map(|it| it.1).sum()
        };
        let (npcs, chasing) =
            (sum("zone_entities") - sum("zone_players"), chasers.iter().map(Cell::get).sum::<usize>());
        println!(
            "{npcs} NPCs awake, {chasing} chasing: {cores:.3} cores, {} MiB",
            process_stats::resident_kib(server.id()) / 1024
        );
        process_stats::print_zone_ticks(&before, &after);
        println!("{} overruns of a zone or a hub", overruns(&mut server) - overruns_before);
    };
    tokio::select! {
        () = measure => {}
        _ = join_all(crowd) => unreachable!("they never stop"),
    }
}

struct FleeRoute {
    centre: Vec3,
    corners: [Vec3; 4],
}

/// Where the island has spawns of its own, with room to run.
fn choose_routes(island: &Content, terrain: &Terrain) -> Vec<FleeRoute> {
    let mut routes = Vec::<FleeRoute>::new();
    for (_, centre) in island.spawns() {
        let walks = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|way| terrain.walk(centre, Vec2::new(centre.x, centre.z) + way * ROUTE_RADIUS_M));
        let corners = walks.map(|walk| walk.end);
        if corners.iter().all(|corner| corner.distance(centre) > ROUTE_RADIUS_M / 2.0)
            && routes.iter().all(|route| route.centre.distance(centre) > 2.0 * ROUTE_RADIUS_M)
        {
            routes.push(FleeRoute { centre, corners });
        }
    }
    assert!(routes.len() >= ROUTES, "only {} places have room", routes.len());
    routes.truncate(ROUTES);
    routes
}

/// Keeps the island's maps, and replaces the rest.
fn write_world(world: &Path, map: &str, routes: &[FleeRoute]) {
    let mut old: toml::Table = fs::read_to_string(world.join("world.toml")).unwrap().parse().unwrap();
    old.retain(|key, _| ["name", "maps", "start"].contains(&key));
    old["start"].as_table_mut().unwrap().remove("classes");
    let settings =
        format!("limits = {{ connections_per_address = 0 }}\nsettings = {{ idle_timeout_s = 600 }}\n{old}");
    let spawns = routes.iter().enumerate().flat_map(|(number, FleeRoute { centre: Vec3 { x, z, .. }, .. })| {
        [("deer", 90, 20), ("wolf", 10, 5)].map(|(npc, count, spread_m)| {
            format!("{{ id = '{npc}{number}', npc = '{npc}', map = '{map}', at = [{x}, {z}], count = {count}, spread_m = {spread_m} }},\n")
        })
    });
    let spawns = format!("spawns = [{}]", String::from_iter(spawns));
    for (name, text) in
        [("world", &*settings), ("classes", CLASSES), ("npcs", NPCS), ("spawns", &spawns), ("items", "")]
    {
        fs::write(world.join(name).with_extension("toml"), text).unwrap();
    }
}

/// Runs round and round, and counts those that have it as their target.
async fn flee(mut client: Client, route: &FleeRoute, chasers: &Cell<usize>) {
    for corner in route.corners.iter().cycle() {
        let until = Instant::now()
            + Duration::from_secs_f32((position(&client).distance(*corner) / 5.0).clamp(0.5, 5.0));
        client.send(Request::GoTo((*corner).into())).await.unwrap();
        while let Ok(news) = timeout_at(until, client.next()).await {
            news.expect("nobody is disconnected");
        }
        let me = client.view().me().expect("it has entered").id;
        chasers.set(client.view().entities().filter(|it| it.target == me).count());
    }
}
