//! How a node joins a cluster and leaves it.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::joiner::Joiner;
use super::lease::LeaseRenewer;
use super::registry::{self, Registry};
use super::transport::{Transport, TransportCommand};
use super::{ClusterChange, Member, Node, NodeCallbacks, NodeState, WorldSummary, nats};
use crate::endpoint::Endpoint;
use crate::model::NodeName;
use crate::store::postgres::Database;

/// How long a leaving node waits for its last zones to be packed and sent.
const ZONE_TRANSFER_GRACE: Duration = Duration::from_millis(300);
/// How long a stopping node waits for the cluster map to change, before it goes on with its stop.
const STATE_CHANGE_TIMEOUT: Duration = Duration::from_millis(700);
/// How long after the start of a stop PostgreSQL is given up on. Docker kills a container after 10 s.
const STOP_TIMEOUT: Duration = Duration::from_millis(8500);

pub struct JoinRequest<'a> {
    pub name: NodeName,
    pub nats: &'a Endpoint,
    pub postgres: &'a Endpoint,
    pub hub_count: u16,
    pub summary: WorldSummary,
}

/// A node's membership of its cluster. Dropping it leaves the cluster.
pub struct Membership {
    pub node: Node,
    transport: Option<JoinHandle<()>>,
    /// The thread that renews the lease, and the sender that stops it when dropped.
    lease: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Membership {
    /// Joins a cluster. The node starts drained, and so has zones only if it is the only node. The error says what is
    /// in the way.
    pub fn join(
        JoinRequest { name, nats, postgres, hub_count, summary }: JoinRequest<'_>,
    ) -> Result<Self, String> {
        let database = Database::new(postgres).map_err(|error| error.to_string())?;
        database.ensure_schema().map_err(|error| error.to_string())?;
        let member = Member { name, hub_count, state: NodeState::Drained };
        let (node, transport) = start_transport(database.for_node(), nats.clone(), member, summary)?;
        let mut membership = Self { node: node.clone(), transport: Some(transport), lease: None };

        let (stop, stopped) = mpsc::channel();
        let renewer =
            thread::Builder::new().name("lease".into()).spawn(move || LeaseRenewer::new(node).run(&stopped));
        membership.lease = Some((stop, renewer.map_err(|error| error.to_string())?));
        Ok(membership)
    }

    /// Passes all later messages and cluster maps to `callbacks`.
    pub fn attach(&self, callbacks: Arc<dyn NodeCallbacks>) {
        self.node.commands.try_send(TransportCommand::Attach(callbacks)).ok();
    }

    /// Moves this node to a later state of its stop. A node that is out of touch is left to lose its lease instead.
    pub fn set_stop_state(&self, state: NodeState) {
        if state == NodeState::Stopping {
            self.node.database.set_deadline(Instant::now() + STOP_TIMEOUT);
        }
        if !self.node.can_renew_lease() {
            return;
        }
        let node = self.node.clone();
        let (report, outcome) = mpsc::channel();
        let change_cluster_map = move || {
            report
                .send(matches!(node.change_cluster_map(&ClusterChange::SetState(node.id, state)), Ok(Ok(()))))
        };
        thread::Builder::new().spawn(change_cluster_map).ok();
        if outcome.recv_timeout(STATE_CHANGE_TIMEOUT) == Ok(true) && state == NodeState::Leaving {
            thread::sleep(ZONE_TRANSFER_GRACE);
        }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        if let Some((stop, renewer)) = self.lease.take() {
            drop(stop);
            if self.node.can_renew_lease() {
                renewer.join().ok();
                self.node.change_cluster_map(&ClusterChange::Remove([self.node.id].into())).ok();
            }
        }
        if self.node.commands.try_send(TransportCommand::Stop).is_ok() {
            self.transport.take().map(JoinHandle::join);
        }
    }
}

/// Starts the transport's thread, and returns once the node is on the cluster map.
fn start_transport(
    database: Database,
    nats: Endpoint,
    member: Member,
    summary: WorldSummary,
) -> Result<(Node, JoinHandle<()>), String> {
    let (report, joined) = mpsc::channel();
    let report_failure = report.clone();
    let serve = async move {
        let client = nats::connect(&nats, format!("marchland {}", member.name)).await;
        let client = client.map_err(|error| format!("NATS: {error}"))?;
        let registry = Registry::new(&database, registry::MAP_CHANGE_TIMEOUT);
        let joiner = Joiner { registry: &registry, client: &client, member, summary };
        let (join_result, subscription) = joiner.join().await?;
        let (node, commands) = Node::new(database, registry, join_result);
        let latest_map = node.latest_map.subscribe();
        report.send(Ok(node.clone())).ok();
        Transport::new(node, client).run(subscription, commands, latest_map).await;
        Ok::<_, String>(())
    };
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let outcome = runtime.map_err(|error| error.to_string()).and_then(|runtime| {
            let outcome = runtime.block_on(serve);
            runtime.shutdown_background();
            outcome
        });
        if let Err(error) = outcome {
            report_failure.send(Err(error)).ok();
        }
    };
    let thread =
        thread::Builder::new().name("transport".into()).spawn(run).map_err(|error| error.to_string())?;
    let node = joined.recv().map_err(|_| "the link to other nodes has panicked")??;
    Ok((node, thread))
}
