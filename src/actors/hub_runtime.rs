//! What a hub's actor shares with its sessions' actors, and the tick that it leads them through.

use std::cell::{Cell, RefCell};
use std::mem;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::{task, time};
use tracing::{trace, warn};

use super::router::Router;
use super::session::Connection;
use super::shutdown::Shutdown;
use crate::clock::Clock;
use crate::model::{HubId, Rate, RateLimiter};
use crate::net::{IdlePoller, ReadBuffer};
use crate::session::Hub;

/// Sessions are served a few at a time: first all their system calls, then all their own work, or the other
/// way round. Each kind would otherwise evict the other from the cache.
const SESSIONS_PER_GROUP: usize = 16;
/// The thread's zones get a turn after this many sessions.
const SESSIONS_PER_YIELD: usize = 8 * SESSIONS_PER_GROUP;

/// The longest that the hub keeps the thread from its zones. A turn that seems longer was a pause of the process.
const MAX_YIELD_INTERVAL_MS: u64 = 500;

type ConnectionList = Vec<Rc<RefCell<Connection>>>;

/// A hub's connections, split by when in a tick they are served.
#[derive(Default)]
pub struct Connections {
    /// Players who send a usual amount. They are served first.
    high_priority: ConnectionList,
    /// Clients that are not in the world, or that send a lot. They are served last, in the idle end of the tick.
    low_priority: ConnectionList,
}

pub struct HubRuntime {
    pub id: HubId,
    pub hub: RefCell<Hub>,
    pub idle_poller: RefCell<IdlePoller>,
    pub snapshot_arrived: Notify,
    /// The connections that have arrived since the tick began.
    pub new_connections: RefCell<ConnectionList>,
    pub overrun_warnings: RefCell<RateLimiter>,
    /// The thread's zones get no turn before this time.
    pub next_yield_ms: Cell<u64>,
    /// How long the hub has been busy in this tick, without its waits and the turns of its thread's zones.
    pub busy: Cell<Duration>,
    pub router: Router,
    pub clock: Clock,
    pub shutdown: Shutdown,
}

impl HubRuntime {
    /// Calls `act` with the hub and the time, and then sends the hub's outgoing envelopes.
    pub fn with_hub<T>(&self, act: impl FnOnce(&mut Hub, u64) -> T) -> T {
        let began = Instant::now();
        let mut hub = self.hub.borrow_mut();
        if let Some(world) = self.router.running_world().newer_than(hub.world()) {
            hub.apply_reload(world);
        }
        let outcome = act(&mut hub, self.clock.now_ms());
        self.router.send_all(hub.poll_outgoing());
        self.router.gauges().record_script_log(hub.poll_script_log(), String::new, self.clock.now_ms());
        self.busy.set(self.busy.get() + began.elapsed());
        outcome
    }

    /// Waits for the next tick, and runs it. Returns the connections that remain, and the serials of those that ended.
    pub async fn tick(self: Rc<Self>, mut connections: Connections) -> (Connections, Vec<u64>) {
        let due_ms = self.hub.borrow().next_tick_ms();
        time::sleep(self.clock.until(due_ms)).await;
        let tick_start_ms = self.clock.now_ms();
        connections.low_priority.append(&mut self.new_connections.borrow_mut());
        self.idle_poller.borrow_mut().poll();
        self.with_hub(Hub::begin_tick);
        self.with_hub(|hub, now_ms| {
            for connection in &connections.low_priority {
                connection.borrow_mut().tick(hub, now_ms);
            }
        });
        let process_and_tick = |connection: &mut Connection, hub: &mut Hub, now_ms| {
            connection.process_input(hub, now_ms);
            connection.tick(hub, now_ms);
        };
        self.read(&connections.high_priority, process_and_tick).await;

        let until_ms = self.with_hub(Hub::send_batches);
        let read_end_ms = self.clock.now_ms();
        let has_all_snapshots =
            time::timeout(self.clock.until(until_ms), self.wait_for_snapshots()).await.is_ok();
        let wait_end_ms = self.clock.now_ms();

        let late_zones = if has_all_snapshots { Vec::new() } else { self.hub.borrow().late_zones() };
        self.with_hub(|hub, _| hub.finish_tick());
        let mut ended = Vec::new();
        let has_low_priority = self.write(&connections.high_priority, &mut ended).await;
        self.read(&connections.low_priority, Connection::process_input).await;
        self.write(&connections.low_priority, &mut ended).await;
        self.router.gauges().add_hub_busy(self.id.index, self.busy.take());
        let reading_ms = read_end_ms - tick_start_ms;
        let waiting_ms = wait_end_ms - read_end_ms;
        let writing_ms = self.clock.now_ms() - wait_end_ms;
        trace!(
            hub = self.id.index,
            sessions = connections.high_priority.len() + connections.low_priority.len(),
            reading_ms,
            waiting_ms,
            writing_ms,
            is_whole = has_all_snapshots,
            "tick"
        );
        self.warn_of_overrun(
            [(reading_ms, "reading"), (waiting_ms, "waiting"), (writing_ms, "writing")],
            &late_zones,
        );

        let Connections { high_priority, low_priority } = &mut connections;
        let now_ms = self.clock.now_ms();
        if has_low_priority {
            low_priority.extend(
                high_priority.extract_if(.., |connection| !connection.borrow().is_high_priority(now_ms)),
            );
        }
        ended.sort_unstable();
        low_priority.retain(|connection| ended.binary_search(&connection.borrow().serial).is_err());
        high_priority
            .extend(low_priority.extract_if(.., |connection| connection.borrow().is_high_priority(now_ms)));
        (connections, ended)
    }

    fn warn_of_overrun(&self, phases: [(u64, &str); 3], late_zones: &[String]) {
        let took_ms: u64 = phases.iter().map(|(ms, _)| ms).sum();
        let (phase_ms, phase) = phases.into_iter().max().unwrap_or_default();
        if self.hub.borrow().tick_ms() < took_ms
            && self.overrun_warnings.borrow_mut().take(Rate::WARNINGS, self.clock.now_ms())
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

    async fn read(&self, connections: &ConnectionList, then: impl Fn(&mut Connection, &mut Hub, u64)) {
        let mut buffer = ReadBuffer::default();
        for chunk in connections.chunks(SESSIONS_PER_YIELD) {
            self.with_hub(|hub, now_ms| {
                let idle_poller = &mut self.idle_poller.borrow_mut();
                for group in chunk.chunks(SESSIONS_PER_GROUP) {
                    for connection in group {
                        connection.borrow_mut().read(idle_poller, &mut buffer, now_ms);
                    }
                    for connection in group {
                        then(&mut connection.borrow_mut(), hub, now_ms);
                    }
                }
            });
            self.yield_to_zones().await;
        }
    }

    /// Lets the thread's zones run. The hub then keeps the thread for as long as they had it, because overloaded
    /// zones are always due and would otherwise tick after every few sessions.
    async fn yield_to_zones(&self) {
        let began_ms = self.clock.now_ms();
        if began_ms >= self.next_yield_ms.get() {
            task::yield_now().await;
            let ended_ms = self.clock.now_ms();
            self.next_yield_ms.set(ended_ms + (ended_ms - began_ms).min(MAX_YIELD_INTERVAL_MS));
        }
    }

    async fn wait_for_snapshots(&self) {
        while !self.hub.borrow().has_all_snapshots() {
            self.snapshot_arrived.notified().await;
        }
    }

    /// Writes this tick's output to each connection, and adds the serials of finished sessions to `ended`.
    /// Returns whether any connection is of low priority.
    async fn write(&self, connections: &ConnectionList, ended: &mut Vec<u64>) -> bool {
        let gauges = self.router.gauges();
        let mut output = Vec::new();
        let mut has_low_priority = false;
        let mut sent_bytes = 0;
        for chunk in connections.chunks(SESSIONS_PER_YIELD) {
            self.with_hub(|hub, now_ms| {
                for group in chunk.chunks(SESSIONS_PER_GROUP) {
                    output.clear();
                    let mut start = 0;
                    let mut ends = [0; SESSIONS_PER_GROUP];
                    for (connection, end) in group.iter().zip(&mut ends) {
                        connection.borrow_mut().encode_output(hub, now_ms, &mut output);
                        *end = output.len();
                    }
                    for (mut connection, end) in
                        group.iter().map(|connection| connection.borrow_mut()).zip(ends)
                    {
                        if connection.write(&output[mem::replace(&mut start, end)..end], now_ms) {
                            ended.push(connection.serial);
                            gauges.connections.fetch_sub(1, Ordering::Relaxed);
                            *gauges.disconnects().entry(connection.close_reason()).or_default() += 1;
                        }
                        has_low_priority |= !connection.is_high_priority(now_ms);
                        sent_bytes += mem::take(&mut connection.sent_bytes);
                    }
                }
            });
            self.yield_to_zones().await;
        }
        gauges.sent_bytes.fetch_add(sent_bytes as u64, Ordering::Relaxed);
        has_low_priority
    }
}
