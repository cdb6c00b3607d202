//! What only the actors do: placing zones on threads, and surviving or reporting failures.

use std::collections::BTreeSet;

use actix::Handler;
use tokio::net::TcpListener;

use super::threads::default_thread;
use super::zone::ZoneActor;
use super::*;
use crate::client::{Client, ClientError, News, Request, View};
use crate::content::{Content, Limits};
use crate::model::{MapId, Space, ZoneId};
use crate::net::{Acceptor, NewConnection, Quotas, Socket, TrustedProxies};
use crate::protocol::Protocol;
use crate::protocol::native::wire::{Hello, event, goodbye};
use crate::store::memory::{self, MemoryBackend};
use crate::store::{KeyValueStore, StoreError};

const DEDICATED_THREAD_ZONE: &str = r#"{ map = "plain", from = [0, 0], thread = "own" }"#;

fn world(threads: &str) -> Arc<World> {
    let world = format!(
        r#"name = "Test"
        settings = {{ tick_ms = 20 }}
        start = {{ map = "plain", area = [[5, 5], [6, 6]] }}
        maps = [{{ id = "plain", flat = [512, 512] }}]
        zones = [{threads}]"#
    );
    let content = Content::from_files(&[
        ("world.toml", &world),
        ("classes.toml", r#"classes = [{ id = "runner", items = [{ item = "coin", count = 50 }] }]"#),
        ("items.toml", r#"items = [{ id = "coin", stack = 50 }]"#),
    ]);
    Arc::new(content.unwrap().world)
}

fn zone(column: i32, row: i32) -> ZoneId {
    ZoneId { space: Space::of(MapId(0)), column, row }
}

/// Starts the actors and lets one player in.
async fn start_with_player(store: impl Store + 'static, shutdown: &Shutdown) -> (Actors, Client) {
    let actors = Actors::start(
        world(DEDICATED_THREAD_ZONE),
        Box::new(store),
        JwtVerifier::default(),
        false,
        NonZeroU16::MIN,
        None,
        shutdown.clone(),
    )
    .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let router = actors.router().clone();
    let address = listener.local_addr().unwrap();
    let quotas = Quotas::new(&Limits::default(), &TrustedProxies::default(), 1024, 1);
    let acceptor = Acceptor {
        listener: "tcp",
        quota: quotas.players,
        refusal_quota: quotas.refusals,
        proxies: TrustedProxies::default(),
        tls: None,
        simulated_network: None,
        timeout: Duration::from_secs(60),
        encode_refusal: Box::new(|_| Vec::new()),
    };
    actix_rt::spawn(acceptor.serve(listener, move |incoming| {
        router.accept_connection(NewConnection {
            peer: incoming.peer,
            socket: Socket::new(incoming).unwrap(),
            protocol: Protocol::Native,
        })
    }));
    (actors, Client::join(address, Hello::new("Ada")).await.unwrap())
}

#[test]
fn zones_are_spread_over_the_workers_except_those_with_a_thread_of_their_own() {
    let world = world(
        r#"{ map = "plain", from = [3, 3], thread = "a" }, { map = "plain", from = [0, 2], to = [1, 3], thread = "b" }"#,
    );
    let thread_of = |column, row, workers| default_thread(zone(column, row), &world, workers);
    let rows: Vec<_> = (0..4).map(|row| [0, 1, 2, 3].map(|column| thread_of(column, row, 2))).collect();
    let [w0, w1, a, b] = [Thread::Worker(0), Thread::Worker(1), Thread::Dedicated(0), Thread::Dedicated(1)];
    assert_eq!(rows, [[w0, w1, w0, w1], [w1, w0, w1, w0], [b, b, w0, w1], [b, b, w1, a]]);

    let round_a_corner = [(1, 0), (2, 0), (1, 1), (2, 1)].map(|(column, row)| thread_of(column, row, 4));
    assert_eq!(BTreeSet::from(round_a_corner).len(), 4);
}

struct Crash;

impl Handler<ActorMessage<Crash>> for ZoneActor {
    type Result = ();

    fn handle(&mut self, _: ActorMessage<Crash>, context: &mut Context<Self>) {
        self.run_and_schedule(context, |_, _| panic!("a test's crash"));
    }
}

#[test]
fn a_zone_that_panics_restarts_and_its_player_plays_on_with_its_items_whole() {
    actix_rt::System::new().block_on(async {
        let shutdown = Shutdown::default();
        let (actors, mut ada) =
            start_with_player(KeyValueStore::new(MemoryBackend::default(), u64::MAX).unwrap(), &shutdown)
                .await;
        let me = ada.view().me().unwrap().clone();
        let coins = ada.view().bag().stacks[0].clone();
        ada.send(Request::Drop(coins.portion(5))).await.unwrap();
        ada.until(|view| view.bag().count("coin") == 45).await.unwrap();

        ada.send(Request::Drop(coins.portion(7))).await.unwrap();
        actors
            .router()
            .running_world()
            .with_zone(zone(0, 0), Clone::clone)
            .unwrap()
            .send(ActorMessage(Crash))
            .await
            .unwrap();
        ada.send(Request::say("Still here")).await.unwrap();
        while ada.next().await.unwrap() != News::Event(me.id, event::Kind::Said("Still here".into())) {}

        let piles = |view: &View| view.entities().filter_map(|it| Some(it.pile.as_ref()?.count)).sum::<u32>();
        ada.until(|view| (view.bag().count("coin"), piles(view)) == (38, 12)).await.unwrap();
        assert_eq!(ada.view().me().unwrap().pose, me.pose);
        assert!(!shutdown.is_requested() && actors.disconnect_players(Duration::from_secs(60)).await);
        assert!(actors.join(Duration::from_secs(60)));
    });
}

#[test]
fn a_store_that_fails_halts_the_server_and_players_are_still_told() {
    actix_rt::System::new().block_on(async {
        let shutdown = Shutdown::default();
        let disk = MemoryBackend::default();
        let (actors, mut ada) =
            start_with_player(KeyValueStore::new(disk.clone(), u64::MAX).unwrap(), &shutdown).await;
        disk.fail_next_commit(memory::CommitFailure::BeforeWriting);
        ada.send(Request::Turn(90.0)).await.unwrap();
        shutdown.requested().await;

        assert!(matches!(shutdown.take_failure(), Some(FatalError::Store(StoreError::Io(..)))));
        assert!(!actors.disconnect_players(Duration::ZERO).await);
        let ending = ada.until(|_| false).await;
        assert!(
            matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping)
        );
        assert!(actors.join(Duration::from_secs(60)));
    });
}

#[test]
fn zones_that_sleep_and_hubs_that_are_empty_let_go_of_an_old_content_version() {
    actix_rt::System::new().block_on(async {
        let (actors, ada) = start_with_player(
            KeyValueStore::new(MemoryBackend::default(), 100).unwrap(),
            &Shutdown::default(),
        )
        .await;
        let router = actors.router();
        let wait_until = async |is_reached: &dyn Fn() -> bool| {
            let mut timer = tokio::time::interval(Duration::from_millis(20));
            let reached = async {
                while !is_reached() {
                    timer.tick().await;
                }
            };
            tokio::time::timeout(Duration::from_secs(120), reached).await.unwrap();
        };
        drop(ada);
        wait_until(&|| router.gauges().zones().values().all(|zone| zone.snapshot.is_none())).await;

        let old = Arc::downgrade(&router.running_world().world());
        let mut new = Arc::into_inner(world(DEDICATED_THREAD_ZONE)).unwrap();
        new.content_version += 1;
        router.running_world().publish(new.into(), router);
        wait_until(&|| old.strong_count() == 0).await;
    });
}
