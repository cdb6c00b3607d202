//! The same fights, played inside one zone, on a corner of four, and over three nodes.

use fastrand::Rng;
use glam::{Vec2, Vec3Swizzles};

use crate::client::Request;
use crate::cluster::ClusterChange;
use crate::sim::arena::arena_with_zone_size;
use crate::sim::{MockClient, TestWorld, point};
use crate::store::memory::MemoryBackend;
use crate::wire::{Button, Entity};

const CENTRE: Vec2 = Vec2::splat(64.0);
const NAMES: [&str; 8] = ["Ada", "Bob", "Cy", "Di", "boss", "wolf", "ant", "rat"];
const ITEMS: [&str; 5] = ["sword", "bow", "staff", "mace", "mail"];

/// What one player knows at one tick, less the ids of entities.
fn describe_view(mock_client: &MockClient) -> String {
    let vitals = |entity: &Entity| entity.vitals.clone().map(|it| (it.resources, it.is_dead, it.effects));
    let mut fighters: Vec<_> =
        mock_client.view.entities().map(|it| format!("{} {:?} {:?}", it.name, it.pose, vitals(it))).collect();
    fighters.sort();
    let mut bag: Vec<_> =
        mock_client.view.bag().stacks.iter().map(|it| (&it.item, it.count, &it.worn)).collect();
    bag.sort();
    format!("{fighters:?} {bag:?} {} {:?}", mock_client.view.sheet().experience, mock_client.answers())
}

fn random_request(mock_client: &MockClient, rng: &mut Rng) -> Option<Request> {
    let choice = rng.u32(..12);
    let spot = CENTRE + Vec2::from_angle(rng.f32() * 7.0) * rng.f32() * 8.0;
    let other = mock_client.view.named(rng.choice(NAMES)?);
    let item = mock_client.view.bag().find(rng.choice(ITEMS)?);
    let button = rng.choice([Button::Primary, Button::Secondary, Button::Tertiary])?;
    let distance_m =
        |entity: &&Entity| (entity.position().xz().distance(mock_client.position_xz()) * 2.0) as u32;
    let nearest = |is_pile| {
        let others = mock_client
            .view
            .entities()
            .filter(|it| it.pile.is_some() == is_pile && it.id != mock_client.id());
        others.min_by_key(|it| (distance_m(it), it.name.clone(), it.pile.clone().map(|pile| pile.count)))
    };
    Some(match choice {
        0..2 => Request::GoTo(point(spot.x, spot.y)),
        2..4 => Request::act(button, other?.id),
        4..6 => Request::act(button, nearest(false)?.id),
        6..9 => Request::auto_attack(Button::Primary, nearest(false)?.id),
        9 => Request::Equip(item?.id.clone()),
        10 => Request::PickUp(nearest(true)?.id),
        _ => Request::Consume(mock_client.view.bag().find("potion")?.id.clone()),
    })
}

/// Returns each player's state at each tick, and how many handovers, hits and kills there were.
fn run_fight(seed: u64, zone_m: u32, is_cluster: bool) -> (Vec<String>, [usize; 3]) {
    let mut rng = Rng::with_seed(seed);
    let spots: [_; 8] =
        std::array::from_fn(|n| (CENTRE + Vec2::from_angle(n as f32 * 1.6 + 0.5) * 2.3).to_array());
    let spawns: Vec<_> = NAMES.into_iter().zip(spots).skip(4).collect();
    let content = arena_with_zone_size(zone_m, "pvp = true", &spawns, &[]);
    let mut sim = if is_cluster {
        TestWorld::cluster(content, seed)
    } else {
        TestWorld::with_disk(content, MemoryBackend::default(), seed)
    };
    // The players join through two hubs either way, since a hub's first player takes a tick longer.
    if is_cluster {
        let third = sim.nodes().node_named("c");
        sim.remove_node(third);
    }
    let players = [0, 1, 2, 3].map(|n| sim.join(NAMES[n], spots[n]));
    is_cluster.then(|| sim.add_node("c"));
    // A commit takes longer than neighbours take to tick.
    sim.network.faults.store_delay_ms = 5;
    let mut states = Vec::new();
    for tick in 0..400 {
        let client = players[tick / 2 % 4];
        if let Some(request) = random_request(&sim[client], &mut rng).filter(|_| tick % 2 == 0) {
            sim[client].send(request);
        }
        if is_cluster && tick % 3 == 0 {
            let zone = *sim.zones.keys().cycle().nth(tick / 3).unwrap();
            let node = ["a", "b", "c"][tick / 7 % 3];
            sim.change_cluster_map(&ClusterChange::Move(zone, node.parse().ok())).unwrap();
        }
        sim.tick();
        states.extend(players.map(|client| describe_view(&sim[client])));
    }
    let hits = players.iter().map(|client| sim[*client].hits_on(sim[*client].id()).len()).sum();
    (
        states,
        [
            players.map(|client| sim.handover_count(client)).iter().sum(),
            hits,
            sim.disk.contents().deaths as usize,
        ],
    )
}

#[test]
fn a_fight_on_a_corner_goes_tick_for_tick_like_the_same_fight_in_one_zone() {
    let mut totals = [0; 3];
    for seed in 0..20 {
        let (inside, [handovers, ..]) = run_fight(seed, 192, false);
        let (corner, counts) = run_fight(seed, 64, false);
        assert_eq!(handovers, 0);
        for (index, (inside, corner)) in inside.iter().zip(&corner).enumerate() {
            assert_eq!(inside, corner, "seed {seed}, tick {}", index / 4);
        }
        totals = std::array::from_fn(|at| totals[at] + counts[at]);
    }
    assert!(totals[0] > 40 && totals[1] > 400 && totals[2] > 20, "{totals:?}");
}

#[test]
fn a_fight_in_zones_that_keep_moving_between_nodes_goes_tick_for_tick_like_one_on_a_single_server() {
    for seed in 0..6 {
        let (alone, _) = run_fight(seed, 64, false);
        let (moving, _) = run_fight(seed, 64, true);
        for (index, (alone, moving)) in alone.iter().zip(&moving).enumerate() {
            assert_eq!(alone, moving, "seed {seed}, tick {}", index / 4);
        }
    }
}
