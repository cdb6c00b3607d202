//! `kill -9` under players who move items round a corner, judged from nothing but what they were told.
//!
//! `ROUNDS=200` runs more rounds.

use std::cell::Cell;
use std::collections::BTreeMap;

use fastrand::Rng;
use futures_util::future::join_all;
use marchland::client::{Client, View};
use marchland::wire::{Hello, Stack};
use tempfile::tempdir;

use crate::support::pedlar::{Pedlar, goods, less};
use crate::support::{Process, marchland, market, soon, stdout, walk};

const PLAYERS: usize = 12;

/// Every stack that these players can see or have, by id. None may be in two places.
fn stock<'a>(views: &[&'a View]) -> BTreeMap<&'a str, &'a Stack> {
    let held = views.iter().flat_map(|view| &view.bag().stacks);
    let mut stock = BTreeMap::new();
    for stack in held.chain(views[0].entities().filter_map(|it| it.pile.as_ref())) {
        assert!(stock.insert(&*stack.id, stack).is_none(), "{stack:?} is there twice");
    }
    stock
}

async fn come_back(server: &Process) -> Vec<Client> {
    let names: Vec<_> = (0..PLAYERS).map(|number| format!("P{number}")).collect();
    let mut clients =
        join_all(names.iter().map(|name| server.join(Hello::returning(name, &name.repeat(16))))).await;
    // Each zone is sent its ground as it starts, and none takes a player before it has started. So a walk
    // through all four ends with every pile in view.
    for corner in [[31.0, 31.0], [33.0, 31.0], [33.0, 33.0], [31.0, 33.0], [31.0, 31.0]] {
        walk(&mut clients[0], corner).await;
    }
    clients
}

#[tokio::test]
async fn kill_9_loses_and_doubles_nothing() {
    let rounds = std::env::var("ROUNDS").map_or(4, |text| text.parse().unwrap());
    let directory = tempdir().unwrap();
    let world = market(directory.path());
    let data = directory.path().join("data");
    let mut rng = Rng::with_seed(1);
    let mut expected = vec![([1000, 2], [0; 2]); PLAYERS];
    let mut confirmed = 0;
    let mut in_doubt = 0;
    let mut stood = 0;
    for round in 0..=rounds {
        let mut server = Process::serve(&world, &data);
        let clients = come_back(&server).await;
        for (client, (had, doubt)) in clients.iter().zip(&expected) {
            let change = less(goods(&client.view().bag().stacks), *had);
            assert!(
                change == [0; 2] || change == *doubt,
                "round {round}: {had:?} changed by {change:?}, not {doubt:?}"
            );
            (in_doubt, stood) = (in_doubt + u32::from(*doubt != [0; 2]), stood + u32::from(change != [0; 2]));
        }
        let views: Vec<_> = clients.iter().map(Client::view).collect();
        assert_eq!(
            goods(stock(&views).into_values()),
            [1000, 2].map(|each| each * PLAYERS as i64),
            "round {round}"
        );

        let pedlar = |client| Pedlar::new(client, rng.fork());
        let (mut pedlars, done): (Vec<_>, _) = (clients.into_iter().map(pedlar).collect(), Cell::new(0));
        let enough = rng.u32(20..200);
        let lag = rng.u32(..20_000);
        let kill = async {
            while done.get() < enough {
                tokio::task::yield_now().await;
            }
            // So that the kill does not always come at the same moment of a tick.
            for _ in 0..lag {
                tokio::task::yield_now().await;
            }
            server.kill();
        };
        soon(async { tokio::join!(join_all(pedlars.iter_mut().map(|pedlar| pedlar.play(&done))), kill) })
            .await;
        server.wait();
        (expected, confirmed) = (pedlars.iter().map(Pedlar::last_told).collect(), confirmed + done.get());
    }
    assert!(stdout(marchland().arg("audit").arg("--data").arg(&data)).ends_with("The items add up.\n"));
    println!("{rounds} rounds: {confirmed} confirmed; {in_doubt} cut off, of which {stood} had been stored");
}
