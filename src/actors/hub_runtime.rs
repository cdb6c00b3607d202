//! What a hub's actor shares with its sessions' actors, and the tick that it leads them through.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use tokio::sync::Notify;
use tokio::{task, time};
use tracing::{trace, warn};

use super::halt::Shutdown;
use super::router::Router;
use super::session::Connection;
use crate::clock::Clock;
use crate::model::{HubId, Rate, RateLimiter};
use crate::net::{IdlePoller, ReadBuffer};
use crate::session::Hub;

/// Sessions are served a few at a time: first all their system calls, then all their own work, or the other
/// way round. Each kind would otherwise evict the other from the cache.
const GROUP: usize = 16;
/// The thread's zones get a turn after this many sessions.
const TURN: usize = 8 * GROUP;

type Row = Vec<Rc<RefCell<Connection>>>;

/// Those who are not in the world, or who send a lot, are read and written once the players have had their tick. So
/// whatever they cost comes out of its idle end.
#[derive(Default)]
pub struct Connections {
    quiet: Row,
    others: Row,
}

pub struct HubRuntime {
    pub id: HubId,
    pub hub: RefCell<Hub>,
    pub idle_poller: RefCell<IdlePoller>,
    pub snapshot_came: Notify,
    /// Those that have come since the tick began.
    pub newcomers: RefCell<Row>,
    pub overruns: RefCell<RateLimiter>,
    pub router: Router,
    pub clock: Clock,
    pub halt: Shutdown,
}

impl HubRuntime {
    /// Lets `act` at the hub, and then sends whatever mail that gave rise to.
    pub fn with_hub<T>(&self, act: impl FnOnce(&mut Hub, u64) -> T) -> T {
        let mut hub = self.hub.borrow_mut();
        if let Some(world) = self.router.live().newer_than(hub.world()) {
            hub.adopt(world);
        }
        let outcome = act(&mut hub, self.clock.now_ms());
        self.router.send_all(hub.poll_outgoing());
        outcome
    }

    /// Waits for the next tick, and runs it. Returns the seats that remain, and the serials of the others.
    pub async fn tick(self: Rc<Self>, mut connections: Connections) -> (Connections, Vec<u64>) {
        let due_ms = self.hub.borrow().next_tick_ms();
        time::sleep(self.clock.until(due_ms)).await;
        let opened_ms = self.clock.now_ms();
        connections.others.append(&mut self.newcomers.borrow_mut());
        self.idle_poller.borrow_mut().listen();
        self.with_hub(Hub::open);
        self.with_hub(|hub, now_ms| {
            connections.others.iter().for_each(|connection| connection.borrow_mut().forward(hub, now_ms))
        });
        let take_in = |connection: &mut Connection, hub: &mut Hub, now_ms| {
            connection.listen(hub, now_ms);
            connection.forward(hub, now_ms);
        };
        self.read(&connections.quiet, take_in).await;

        let (until_ms, read_ms) = (self.with_hub(Hub::dispatch), self.clock.now_ms());
        let is_whole = time::timeout(self.clock.until(until_ms), self.all_snapshots()).await.is_ok();
        let gathered_ms = self.clock.now_ms();

        let late_zones = if is_whole { Vec::new() } else { self.hub.borrow().late_zones() };
        self.hub.borrow_mut().seal();
        let mut over = Vec::new();
        let has_loud = self.write(&connections.quiet, &mut over).await;
        self.read(&connections.others, Connection::listen).await;
        self.write(&connections.others, &mut over).await;
        let [reading_ms, waiting_ms, writing_ms] =
            [read_ms - opened_ms, gathered_ms - read_ms, self.clock.now_ms() - gathered_ms];
        trace!(
            hub = self.id.index,
            sessions = connections.quiet.len() + connections.others.len(),
            reading_ms,
            waiting_ms,
            writing_ms,
            is_whole,
            "tick"
        );
        self.warn_of_overrun(
            [(reading_ms, "reading"), (waiting_ms, "waiting"), (writing_ms, "writing")],
            &late_zones,
        );

        let (Connections { quiet, others }, now_ms) = (&mut connections, self.clock.now_ms());
        if has_loud {
            others.extend(quiet.extract_if(.., |connection| !connection.borrow().is_quiet(now_ms)));
        }
        over.sort_unstable();
        others.retain(|connection| over.binary_search(&connection.borrow().serial).is_err());
        quiet.extend(others.extract_if(.., |connection| connection.borrow().is_quiet(now_ms)));
        (connections, over)
    }

    fn warn_of_overrun(&self, phases: [(u64, &str); 3], late_zones: &[String]) {
        let (took_ms, (phase_ms, phase)) =
            (phases.iter().map(|(ms, _)| ms).sum(), phases.into_iter().max().unwrap_or_default());
        if self.hub.borrow().tick_ms() < took_ms
            && self.overruns.borrow_mut().take(Rate::WARNINGS, self.clock.now_ms())
        {
            warn!(
                hub = self.id.index,
                took_ms,
                phase,
                phase_ms,
                late_zones = late_zones.join(" "),
                "overrun"
            );
        }
    }

    async fn read(&self, connections: &Row, then: impl Fn(&mut Connection, &mut Hub, u64)) {
        let mut buffer = ReadBuffer::default();
        for turn in connections.chunks(TURN) {
            self.with_hub(|hub, now_ms| {
                let idle_poller = &mut self.idle_poller.borrow_mut();
                for group in turn.chunks(GROUP) {
                    group.iter().for_each(|connection| {
                        connection.borrow_mut().read(idle_poller, &mut buffer, now_ms)
                    });
                    group.iter().for_each(|connection| then(&mut connection.borrow_mut(), hub, now_ms));
                }
            });
            task::yield_now().await;
        }
    }

    async fn all_snapshots(&self) {
        while !self.hub.borrow().has_all_snapshots() {
            self.snapshot_came.notified().await;
        }
    }

    /// Adds the serials of the sessions that are over, and returns whether any is not quiet.
    async fn write(&self, connections: &Row, over: &mut Vec<u64>) -> bool {
        let (mut composed, mut has_loud) = (Vec::new(), false);
        let (gauges, mut sent_bytes) = (self.router.gauges(), 0);
        for turn in connections.chunks(TURN) {
            self.with_hub(|hub, now_ms| {
                for group in turn.chunks(GROUP) {
                    composed.clear();
                    let (mut start, mut ends) = (0, [0; GROUP]);
                    for (connection, end) in group.iter().zip(&mut ends) {
                        connection.borrow_mut().compose(hub, now_ms, &mut composed);
                        *end = composed.len();
                    }
                    for (mut connection, end) in
                        group.iter().map(|connection| connection.borrow_mut()).zip(ends)
                    {
                        if connection.write(&composed[mem::replace(&mut start, end)..end], now_ms) {
                            over.push(connection.serial);
                            gauges.connections.fetch_sub(1, Ordering::Relaxed);
                            *gauges.disconnects().entry(connection.close_reason()).or_default() += 1;
                        }
                        has_loud |= !connection.is_quiet(now_ms);
                        sent_bytes += mem::take(&mut connection.sent_bytes);
                    }
                }
            });
            task::yield_now().await;
        }
        gauges.sent_bytes.fetch_add(sent_bytes as u64, Ordering::Relaxed);
        has_loud
    }
}
