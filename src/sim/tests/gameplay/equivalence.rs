//! Random casts, pets, guards and a door go tick for tick the same in every layout.

use fastrand::Rng;
use glam::Vec2;

use super::scene::*;
use crate::client::Request;
use crate::sim::gameplay_arena::ABILITIES;
use crate::sim::{MockClient, point};
use crate::wire::hit::Outcome;
use crate::wire::pet_order::Kind;
use crate::wire::{Entity, Hit};

const PLAYERS: [(&str, [f32; 2]); 4] =
    [("Ada", SOUTH_WEST), ("Bob", SOUTH_EAST), ("Cy", NORTH_WEST), ("Di", NORTH_EAST)];
const SPAWNS: &[(&str, [f32; 2])] =
    &[("guard", [60.3, 66.1]), ("wolf", [66.7, 60.2]), ("witch", [61.4, 60.9]), ("door", [64.2, 67.5])];

/// What one player knows at one tick, less the ids of entities.
fn describe_view(mock_client: &MockClient) -> String {
    let describe = |entity: &Entity| {
        let vitals = entity.vitals.as_ref().unwrap();
        let stacks: Vec<_> = vitals.effect_details.iter().map(|effect| effect.stacks).collect();
        format!("{} {:?} {:?} {stacks:?} {}", entity.name, entity.pose, vitals.resources, vitals.is_blocking)
    };
    let mut entities: Vec<_> = mock_client.view.entities().map(describe).collect();
    entities.sort();
    format!("{}\n{} {:?}", entities.join("\n"), mock_client.view.sheet().experience, mock_client.answers())
}

fn random_request(mock_client: &MockClient, rng: &mut Rng) -> Option<Request> {
    let spot = Vec2::splat(64.0) + Vec2::from_angle(rng.f32() * 7.0) * rng.f32() * 7.0;
    let other = mock_client.view.named(rng.choice(["Ada", "Bob", "Cy", "Di", "guard", "wolf", "witch"])?);
    let ability = rng.choice(ABILITIES)?;
    Some(match rng.u8(..10) {
        0..2 => Request::GoTo(point(spot.x, spot.y)),
        2..6 => Request::cast(ability, other?.id),
        6 => Request::cast_at("meteor", point(spot.x, spot.y).into()),
        7 => Request::talk(mock_client.view.named("door")?.id, ""),
        _ if mock_client.view.pet().is_none() => Request::say("/pet"),
        _ => Request::order_pet(Kind::Attack, other?.id),
    })
}

/// Returns each player's view at each tick, and how many handovers and hits there were.
fn play(seed: u64, layout: Layout) -> (Vec<String>, [usize; 2]) {
    let mut rng = Rng::with_seed(seed);
    let mut sim = Scene { spawns: SPAWNS, ..Scene::default() }.start(layout);
    if layout == Layout::Cluster {
        // The players join through two hubs in every layout, since a hub's first player takes a tick longer.
        let third = sim.nodes().node_named("c");
        sim.remove_node(third);
    }
    let players = PLAYERS.map(|(name, at)| sim.join(name, at));
    // A commit takes longer than neighbours take to tick.
    sim.network.faults.store_delay_ms = 5;
    let mut views = Vec::new();
    for tick in 0..400 {
        let client = players[tick / 3 % 4];
        if let Some(request) = random_request(&sim[client], &mut rng).filter(|_| tick % 3 == 0) {
            sim[client].send(request);
        }
        sim.tick();
        views.extend(players.map(|client| describe_view(&sim[client])));
    }
    let handovers = players.iter().map(|client| sim.handover_count(*client)).sum();
    let hits = players.iter().map(|client| sim[*client].hits_on(sim[*client].id()).len()).sum();
    (views, [handovers, hits])
}

#[test]
fn casts_pets_guards_and_a_door_go_the_same_in_one_zone_on_a_corner_and_on_two_nodes() {
    let mut totals = [0; 2];
    for seed in 0..12 {
        let (inside, _) = play(seed, Layout::OneZone);
        for layout in [Layout::Corner, Layout::Cluster] {
            let (split, counts) = play(seed, layout);
            for (index, (inside, split)) in inside.iter().zip(&split).enumerate() {
                assert!(inside == split, "seed {seed}, {layout:?}, tick {}:\n{inside}\n\n{split}", index / 4);
            }
            totals = std::array::from_fn(|at| totals[at] + counts[at]);
        }
    }
    assert!(totals[0] > 40 && totals[1] > 400, "{totals:?}");
}

#[test]
fn a_strike_follows_a_player_who_teleports_out_of_the_attackers_reach() {
    let script = "on.command('away', function(player) player:teleport('field', 180, 180) end)";
    let outcomes = |layout| {
        let outcome_after = |delay_ticks| {
            let mut sim = Scene { script, ..Scene::default() }.start(layout);
            let ada = sim.join("Ada", SOUTH_WEST);
            let bob = sim.join("Bob", [60.0, 60.0]);
            let target = sim.find(ada, "Bob");
            sim.send_and_tick(ada, Request::cast("fireball", target), delay_ticks);
            sim.send_and_tick(bob, Request::say("/away"), 40);
            Vec::from_iter(sim[bob].hits_on(target).iter().map(Hit::outcome))
        };
        Vec::from_iter((7..13).map(outcome_after))
    };
    let inside = outcomes(Layout::OneZone);
    assert!(inside.contains(&vec![Outcome::Evaded]), "{inside:?}");
    assert_eq!(outcomes(Layout::Corner), inside);
    assert_eq!(outcomes(Layout::Cluster), inside);
}
