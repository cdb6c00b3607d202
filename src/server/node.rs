//! What a server does as one node of a cluster: joining it, and following its cluster map.

use super::{Cluster, Config, Operator, OperatorError, ServeError};
use crate::actors::{Failure, PanicGuard};
use crate::cluster::{Change, ClusterMap, Host, JoinRequest, Layout, Membership};
use crate::content::Content;
use crate::model::{Envelope, NodeName, ToDirectory, ToHub};

/// Also returns the world, as the cluster numbers its maps and content versions.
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
        Membership::join(JoinRequest { name, nats, postgres, hubs, layout }).map_err(ServeError::Cluster)?;
    let manifest = membership.node.cluster_map().world.clone();
    match content.in_line_with(&manifest) {
        Ok(content) if content.world.manifest() == manifest => Ok((content, membership)),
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

    /// Returns once every node that answers has the new cluster map.
    pub(super) fn revise(&self, change: &Change) -> Result<(), OperatorError> {
        let alone = || OperatorError::Invalid("this server is not a node of a cluster".into());
        self.router.node().ok_or_else(alone)?.revise(change)?.map_err(OperatorError::Invalid)?;
        self.await_all();
        Ok(())
    }

    /// Whether this is the server that does what only one must.
    pub(super) fn is_in_charge(&self) -> bool {
        self.router.node().is_none_or(|node| node.is_leader())
    }
}

pub(super) fn node_name(text: &str) -> Result<NodeName, OperatorError> {
    text.parse().map_err(OperatorError::Invalid)
}

/// Keeps the trait off the public type.
pub(super) struct NodeHost {
    operator: Operator,
    /// The transport holds it.
    _panic_guard: PanicGuard,
}

impl NodeHost {
    pub fn new(operator: Operator) -> Self {
        Self { _panic_guard: operator.halt.on_panic_in("the link to other nodes"), operator }
    }
}

impl Host for NodeHost {
    fn deliver(&self, envelopes: Vec<Envelope>) {
        self.operator.router.send_all(envelopes);
    }

    fn prepare(&self, cluster_map: &ClusterMap) -> bool {
        let is_ready = cluster_map.world.content_version == self.operator.world().content_version
            || self.operator.take_up_content_version(&cluster_map.world);
        if !is_ready {
            self.operator.halt.fail(Failure::Cluster(
                "the cluster has reloaded to files that this node no longer has".into(),
            ));
        }
        is_ready
    }

    fn follow(&self, old: &ClusterMap, new: &ClusterMap) {
        let (router, me) = (&self.operator.router, self.operator.router.node_id());
        for (zone, assignment) in &new.zones {
            let before = old.zones.get(zone);
            if before.is_none_or(|it| it.since != assignment.since)
                && [assignment.node, assignment.from, before.map_or(me, |it| it.node)].contains(&me)
            {
                router.refresh(*zone);
            }
        }
        let hubs = if new.leader == me { new.hubs() } else { Vec::new() };
        router.tell_directory(ToDirectory::HubsChanged { term: new.leader_since, hubs });
        router.wake_store();
        self.request_presence();
    }

    fn request_presence(&self) {
        self.operator.router.tell_hubs(&ToHub::PresenceRequest);
    }

    fn oust(&self) {
        let why = "this node's lease lapsed, and the others have taken its zones; start it again to rejoin";
        self.operator.halt.fail(Failure::Cluster(why.into()));
    }

    fn answer(&self, question: &[u8]) -> Vec<u8> {
        crate::cluster::decode(question)
            .map(|node_request| self.operator.answer(node_request))
            .unwrap_or_default()
    }
}
