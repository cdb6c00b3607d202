//! What a node does with what the cluster sends it: envelopes, new cluster maps, and other nodes' requests.

use std::sync::Arc;

use super::node_request::NodeRequest;
use super::nodes::Answer;
use super::operator::Parts;
use crate::actors::{Failure, PanicGuard};
use crate::cluster::{ClusterMap, Host, decode, encode};
use crate::model::{Envelope, ToDirectory, ToHub};

pub struct NodeHost {
    parts: Arc<Parts>,
    /// The transport holds this host, so a panic in the transport stops the server.
    _panic_guard: PanicGuard,
}

impl NodeHost {
    pub fn new(parts: Arc<Parts>) -> Self {
        Self { _panic_guard: parts.shutdown.on_panic_in("the link to other nodes"), parts }
    }
}

impl Host for NodeHost {
    fn deliver(&self, envelopes: Vec<Envelope>) {
        self.parts.router.send_all(envelopes);
    }

    fn prepare(&self, cluster_map: &ClusterMap) -> bool {
        let is_ready = cluster_map.world.content_version
            == self.parts.router.running_world().world().content_version
            || self.parts.reloader.adopt_staged(&cluster_map.world);
        if !is_ready {
            self.parts.shutdown.fail(Failure::Cluster(
                "the cluster has reloaded to files that this node no longer has".into(),
            ));
        }
        is_ready
    }

    fn follow(&self, old: &ClusterMap, new: &ClusterMap) {
        let router = &self.parts.router;
        let me = router.node_id();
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
        self.parts.router.tell_hubs(&ToHub::PresenceRequest);
    }

    fn on_removed(&self) {
        let why = "this node's lease lapsed, and the others have taken its zones; start it again to rejoin";
        self.parts.shutdown.fail(Failure::Cluster(why.into()));
    }

    fn answer(&self, auth_check: &[u8]) -> Vec<u8> {
        let Some(request) = decode::<NodeRequest>(auth_check) else { return Vec::new() };
        let Parts { store, overview, reloader, countdown, tokens, .. } = &*self.parts;
        match request {
            NodeRequest::AdminCommand { command, by, at_ms } => encode(&store.run_here(command, by, at_ms)),
            NodeRequest::Report => encode(&Answer::Ok(overview.report_here())),
            NodeRequest::Chat(text) => encode(&Answer::Ok(overview.chat_here(&text))),
            NodeRequest::Stage => encode(&reloader.stage_here()),
            NodeRequest::CheckWorld => encode(&countdown.check_world_here()),
            NodeRequest::Countdown(restart) => encode(&Answer::Ok(countdown.set_here(restart))),
            NodeRequest::RefreshTokens => encode(&tokens.refresh()),
            NodeRequest::Ping => encode(&Answer::Ok(())),
        }
    }
}
