//! How a node comes into a cluster, and goes.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::Receiver;

use super::carrier::{Carrier, Errand};
use super::lease::{BEAT, LEASE, Vigil};
use super::registry::{RELEASE, Sighting};
use super::{Change, Chart, Host, Layout, Member, Node, PROTOCOL, State, nats};
use crate::model::NodeName;
use crate::net::Endpoint;
use crate::store::postgres::Database;

/// Whatever stands in a new node's way may be a dead one, and has this long to lose its lease.
const JOIN_PATIENCE: Duration = LEASE.saturating_add(Duration::from_millis(1500));
/// For a leaving node's last zones to be packed and sent.
const LINGER: Duration = Duration::from_millis(300);

pub struct Application<'a> {
    pub name: NodeName,
    pub nats: &'a Endpoint,
    pub postgres: &'a Endpoint,
    pub hubs: u16,
    pub layout: Layout,
}

/// A node's stay in its cluster. Dropping it ends that.
pub struct Membership {
    pub node: Node,
    carrier: Option<JoinHandle<()>>,
    /// The lease is renewed until this is dropped.
    lease: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Membership {
    /// The node comes in drained, and so has zones only if there is no other. The error says what is in the way.
    pub fn join(Application { name, nats, postgres, hubs, layout }: Application<'_>) -> Result<Self, String> {
        let connect = || {
            let database = Database::new(postgres)?.for_node();
            database.prepare().and_then(|cluster| Ok((cluster, Node::new(database)?)))
        };
        let (cluster, (node, errands)) = connect().map_err(|error| format!("{error}{}", postgres.hint()))?;
        let carrier =
            start_carrier(node.clone(), errands, nats.clone(), cluster, format!("marchland {name}"));
        let mut membership = Self {
            node: node.clone(),
            carrier: Some(carrier.map_err(|error| format!("NATS: {error}{}", nats.hint()))?),
            lease: None,
        };

        node.apply(&Change::Join(node.id, Member { name, hubs, state: State::Drained }, layout))?;
        let (stop, stopped) = mpsc::channel();
        let keeper = thread::Builder::new().name("lease".into()).spawn(move || node.keep_lease(&stopped));
        membership.lease = Some((stop, keeper.map_err(|error| error.to_string())?));
        Ok(membership)
    }

    /// From here on, mail and charts go to `host`.
    pub fn attach(&self, host: Arc<dyn Host>) {
        self.node.errands.try_send(Errand::Attach(host)).ok();
    }

    /// A node that is out of touch is left to lose its lease instead.
    pub fn step_back(&self, state: State) {
        if self.node.is_in_touch()
            && self.node.revise(&Change::Become(self.node.id, state)).is_ok_and(|it| it.is_ok())
            && state == State::Leaving
        {
            thread::sleep(LINGER);
        }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        if let Some((stop, keeper)) = self.lease.take() {
            drop(stop);
            if self.node.is_in_touch() {
                keeper.join().ok();
                self.node.revise(&Change::Remove([self.node.id].into())).ok();
            }
        }
        if self.node.errands.try_send(Errand::Finish).is_ok() {
            self.carrier.take().map(JoinHandle::join);
        }
    }
}

impl Node {
    /// Keeps trying to join, and meanwhile removes any nodes that turn out to be dead.
    fn apply(&self, join: &Change) -> Result<(), String> {
        let (began, mut vigil) = (Instant::now(), Vigil::default());
        loop {
            let seen = self.look().map_err(|error| error.to_string())?;
            let may_judge = vigil.beat(self.hears_nats().then_some(seen.connection), Instant::now());
            match self.consider(join, &seen, may_judge) {
                Ok(chart) => {
                    let entered = self
                        .registry
                        .renew(self.id)
                        .and_then(|()| self.put_in_force(&seen.chart, chart.clone()));
                    if entered.map_err(|error| error.to_string())? {
                        self.set_chart(chart.into());
                        return Ok(());
                    }
                }
                Err(_) if may_judge && !seen.lapsed().is_empty() => {
                    self.remove_lapsed(&seen).map_err(|error| error.to_string())?
                }
                Err(objection) if began.elapsed() > JOIN_PATIENCE => return Err(objection),
                Err(_) => thread::sleep(if self.hears_nats() { BEAT } else { BEAT / 25 }),
            }
        }
    }

    fn consider(&self, join: &Change, seen: &Sighting, may_judge: bool) -> Result<Chart, String> {
        if !self.hears_nats() {
            return Err(
                "NATS does not carry this node's messages; its user must be allowed the subjects marchland.>"
                    .into(),
            );
        }
        if let Some((protocol, release)) = &seen.foreign
            && (!may_judge || seen.leased.iter().any(|node| *node != self.id))
        {
            return Err(format!(
                "the cluster runs Marchland {release}, whose nodes speak protocol {protocol}, and this is {RELEASE}, which speaks \
                 {PROTOCOL}; stop all of them before you start this one"
            ));
        }
        let chart = seen.chart.revised(join)?;
        let (outcome, is_reached) = mpsc::channel();
        if chart.steward != self.id
            && self.errands.try_send(Errand::Probe(chart.steward, outcome)).is_ok()
            && is_reached.recv() != Ok(true)
        {
            let steward = chart.name_of(chart.steward);
            return Err(format!(
                "the node {steward} does not answer on this NATS; give every node the same --nats"
            ));
        }
        Ok(chart)
    }
}

fn start_carrier(
    node: Node,
    errands: Receiver<Errand>,
    nats: Endpoint,
    cluster: String,
    name: String,
) -> Result<JoinHandle<()>, String> {
    let (report, connected) = mpsc::channel();
    let runtime = move || tokio::runtime::Builder::new_current_thread().enable_all().build();
    let serve = async move || {
        let (client, news, id) = (nats::connect(&nats, name).await?, node.news.subscribe(), node.id);
        let carrier = Carrier::new(node, client.clone(), &cluster);
        let inbox = client.subscribe(carrier.subject(id)).await.map_err(|error| error.to_string())?;
        report.send(()).ok();
        carrier.run(inbox, errands, news).await;
        Ok::<_, String>(())
    };
    let (fail, failure) = mpsc::channel();
    let run = move || match runtime() {
        Ok(runtime) => {
            runtime.block_on(serve()).map_err(|error| fail.send(error)).ok();
            runtime.shutdown_background();
        }
        Err(error) => drop(fail.send(error.to_string())),
    };
    let thread =
        thread::Builder::new().name("carrier".into()).spawn(run).map_err(|error| error.to_string())?;
    connected.recv().map(|()| thread).map_err(|_| failure.recv().unwrap_or_default())
}
