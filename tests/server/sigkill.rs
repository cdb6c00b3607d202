//! `kill -9` under players who move items round a corner or through shared state, judged from nothing but what they were told.
//!
//! `ROUNDS=200` runs more rounds.

use std::cell::Cell;
use std::collections::BTreeMap;

use fastrand::Rng;
use futures_util::future::join_all;
use marchland::client::{Client, View};
use marchland::wire::{Hello, Stack};
use tempfile::tempdir;

use crate::support::economy::{self, Economy};
use crate::support::item_trader::{ItemTrader, count_items, subtract_counts};
use crate::support::{AdminApi, ServerProcess, marchland, stdout_of, walk, with_timeout, write_market_world};

const PLAYERS: usize = 12;

fn rounds() -> u32 {
    std::env::var("ROUNDS").map_or(4, |text| text.parse().unwrap())
}

/// Every stack that these players can see or have, by id. None may be in two places.
fn stacks_by_id<'a>(views: &[&'a View]) -> BTreeMap<&'a str, &'a Stack> {
    let held = views.iter().flat_map(|view| &view.bag().stacks);
    let mut stacks_by_id = BTreeMap::new();
    for stack in held.chain(views[0].entities().filter_map(|it| it.pile.as_ref())) {
        assert!(stacks_by_id.insert(&*stack.id, stack).is_none(), "{stack:?} is there twice");
    }
    stacks_by_id
}

async fn log_in_all(server: &ServerProcess) -> Vec<Client> {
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
    let rounds = rounds();
    let directory = tempdir().unwrap();
    let world = write_market_world(directory.path());
    let data = directory.path().join("data");
    let mut rng = Rng::with_seed(1);
    let mut expected = vec![([1000, 2], [0; 2]); PLAYERS];
    let mut confirmed = 0;
    let mut in_doubt = 0;
    let mut in_doubt_stored = 0;
    for round in 0..=rounds {
        let mut server = ServerProcess::serve(&world, &data);
        let clients = log_in_all(&server).await;
        for (client, (confirmed_counts, pending_change)) in clients.iter().zip(&expected) {
            let change = subtract_counts(count_items(&client.view().bag().stacks), *confirmed_counts);
            assert!(
                change == [0; 2] || change == *pending_change,
                "round {round}: {confirmed_counts:?} changed by {change:?}, not {pending_change:?}"
            );
            (in_doubt, in_doubt_stored) = (
                in_doubt + u32::from(*pending_change != [0; 2]),
                in_doubt_stored + u32::from(change != [0; 2]),
            );
        }
        let views: Vec<_> = clients.iter().map(Client::view).collect();
        assert_eq!(
            count_items(stacks_by_id(&views).into_values()),
            [1000, 2].map(|each| each * PLAYERS as i64),
            "round {round}"
        );

        let trader = |client| ItemTrader::new(client, rng.fork());
        let (mut traders, done): (Vec<_>, _) = (clients.into_iter().map(trader).collect(), Cell::new(0));
        let requests_before_kill = rng.u32(20..200);
        let lag = rng.u32(..20_000);
        let kill = async {
            while done.get() < requests_before_kill {
                tokio::task::yield_now().await;
            }
            // So that the kill does not always come at the same moment of a tick.
            for _ in 0..lag {
                tokio::task::yield_now().await;
            }
            server.kill();
        };
        with_timeout(async {
            tokio::join!(join_all(traders.iter_mut().map(|trader| trader.play(&done))), kill)
        })
        .await;
        server.wait();
        (expected, confirmed) =
            (traders.iter().map(ItemTrader::confirmed_and_pending).collect(), confirmed + done.get());
    }
    assert!(stdout_of(marchland().arg("audit").arg("--data").arg(&data)).ends_with("The items add up.\n"));
    println!(
        "{rounds} rounds: {confirmed} confirmed; {in_doubt} cut off, of which {in_doubt_stored} had been stored"
    );
}

#[tokio::test]
async fn kill_9_spoils_no_auction_letter_guild_bank_job_delivery_or_call() {
    let directory = tempdir().unwrap();
    let data = directory.path();
    let economy = Economy::default();
    let serve = || {
        let server = ServerProcess::serve(economy::WORLD, data);
        economy.add_server("only", server.address("tcp"), AdminApi::new(server.address("admin"), data));
        server
    };
    let mut server = serve();
    let mut rng = Rng::with_seed(1);
    let faults = async {
        for _ in 0..rounds() {
            economy.until_all_progress().await;
            // So that the kill does not always come at the same moment of a tick.
            for _ in 0..rng.u32(..20_000) {
                tokio::task::yield_now().await;
            }
            economy.remove_server("only");
            server.kill();
            server.wait();
            server = serve();
        }
    };
    economy.play_through(faults).await;
    server.stop();
    assert!(stdout_of(marchland().arg("audit").arg("--data").arg(data)).ends_with("The items add up.\n"));
}
