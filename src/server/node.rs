//! What a server does as one node of a cluster: joining it, and following its chart.

use super::{Cluster, Config, Operator, OperatorError, ServeError};
use crate::actors::{Failure, Tripwire};
use crate::cluster::{Application, Change, Chart, Host, Layout, Membership};
use crate::content::Content;
use crate::model::{Mail, NodeName, ToDirectory, ToHub};

/// Also returns the world, as the cluster numbers its maps and editions.
pub(super) fn join(
    content: Content,
    cluster: &Cluster,
    config: &Config,
) -> Result<(Content, Membership), ServeError> {
    let (Cluster { node, nats, postgres }, data) = (cluster, &config.data);
    let name = node.parse().map_err(ServeError::Config)?;
    if data.join("FORMAT").exists() {
        return Err(ServeError::Config(format!(
            "{} holds a single server's data, which a node would not use; give it another --data, and move the data with \
             `marchland backup` and `marchland restore --postgres`",
            data.display()
        )));
    }
    let (hubs, layout) = (config.threads.get(), Layout::of(&content.world));
    let membership =
        Membership::join(Application { name, nats, postgres, hubs, layout }).map_err(ServeError::Cluster)?;
    let imprint = membership.node.chart().world.clone();
    match content.in_line_with(&imprint) {
        Ok(content) if content.world.imprint() == imprint => Ok((content, membership)),
        _ => Err(ServeError::Cluster("the world's files changed while this node was starting".into())),
    }
}

impl Operator {
    pub(super) fn move_zone(&self, zone: &str, to: Option<&str>) -> Result<(), OperatorError> {
        let world = self.world();
        let unknown = || {
            OperatorError::Invalid(format!(
                "no zone is named {zone:?}; a name is like \"map:column,row\", and `admin nodes` lists them"
            ))
        };
        let zone = *world.zones.iter().find(|id| world.zone_name(**id) == zone).ok_or_else(unknown)?;
        self.revise(&Change::Move(zone, to.map(node_name).transpose()?))
    }

    /// Returns once every node that answers has the new chart.
    pub(super) fn revise(&self, change: &Change) -> Result<(), OperatorError> {
        let alone = || OperatorError::Invalid("this server is not a node of a cluster".into());
        self.router.node().ok_or_else(alone)?.revise(change)?.map_err(OperatorError::Invalid)?;
        self.await_all();
        Ok(())
    }

    /// Whether this is the server that does what only one must.
    pub(super) fn is_in_charge(&self) -> bool {
        self.router.node().is_none_or(|node| node.is_steward())
    }
}

pub(super) fn node_name(text: &str) -> Result<NodeName, OperatorError> {
    text.parse().map_err(OperatorError::Invalid)
}

/// Keeps the trait off the public type.
pub(super) struct NodeHost {
    operator: Operator,
    /// The carrier holds it.
    _tripwire: Tripwire,
}

impl NodeHost {
    pub fn new(operator: Operator) -> Self {
        Self { _tripwire: operator.halt.on_panic_in("the link to other nodes"), operator }
    }
}

impl Host for NodeHost {
    fn deliver(&self, mail: Vec<Mail>) {
        self.operator.router.send_all(mail);
    }

    fn prepare(&self, chart: &Chart) -> bool {
        let is_ready = chart.world.edition == self.operator.world().edition
            || self.operator.take_up_edition(&chart.world);
        if !is_ready {
            self.operator.halt.fail(Failure::Cluster(
                "the cluster has reloaded to files that this node no longer has".into(),
            ));
        }
        is_ready
    }

    fn follow(&self, old: &Chart, new: &Chart) {
        let (router, me) = (&self.operator.router, self.operator.router.node_id());
        for (zone, post) in &new.zones {
            let before = old.zones.get(zone);
            if before.is_none_or(|it| it.since != post.since)
                && [post.node, post.from, before.map_or(me, |it| it.node)].contains(&me)
            {
                router.nudge(*zone);
            }
        }
        let hubs = if new.steward == me { new.hubs() } else { Vec::new() };
        router.tell_directory(ToDirectory::Regroup { term: new.steward_since, hubs });
        router.wake_store();
        self.call_roll();
    }

    fn call_roll(&self) {
        self.operator.router.tell_hubs(&ToHub::RollCall);
    }

    fn oust(&self) {
        let why = "this node's lease lapsed, and the others have taken its zones; start it again to rejoin";
        self.operator.halt.fail(Failure::Cluster(why.into()));
    }

    fn answer(&self, question: &[u8]) -> Vec<u8> {
        crate::cluster::decode(question).map(|petition| self.operator.answer(petition)).unwrap_or_default()
    }
}
