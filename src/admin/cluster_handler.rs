//! What a node does with what the cluster sends it: envelopes, new cluster maps, and other nodes' requests.

use std::sync::Arc;

use super::node_request::NodeRequest;
use super::nodes::NodeResult;
use super::operator::AdminServices;
use crate::actors::{FatalError, PanicGuard};
use crate::cluster::{ClusterMap, NodeCallbacks, decode, encode};
use crate::model::{Envelope, ToDirectory, ToHub};

pub struct ClusterHandler {
    services: Arc<AdminServices>,
    /// The transport holds this handler, so a panic in the transport stops the server.
    _panic_guard: PanicGuard,
}

impl ClusterHandler {
    pub fn new(services: Arc<AdminServices>) -> Self {
        Self { _panic_guard: services.shutdown.panic_guard("the link to other nodes"), services }
    }
}

impl NodeCallbacks for ClusterHandler {
    fn deliver(&self, envelopes: Vec<Envelope>) {
        self.services.router.send_all(envelopes);
    }

    fn prepare_for_map(&self, cluster_map: &ClusterMap) -> bool {
        let is_ready = cluster_map.world.content_version
            == self.services.router.running_world().world().content_version
            || self.services.reloader.apply_staged(&cluster_map.world);
        if !is_ready {
            self.services.shutdown.fail(FatalError::Cluster(
                "the cluster has reloaded to files that this node no longer has".into(),
            ));
        }
        is_ready
    }

    fn on_map_changed(&self, old: &ClusterMap, new: &ClusterMap) {
        let router = &self.services.router;
        let me = router.node_id();
        for (zone, assignment) in &new.zones {
            let before = old.zones.get(zone);
            if before.is_none_or(|it| it.since_version != assignment.since_version)
                && [assignment.node, assignment.previous_node, before.map_or(me, |it| it.node)].contains(&me)
            {
                router.refresh_zone(*zone);
            }
        }
        for zone in router.running_world().instance_zones() {
            if old.node_of(zone) != new.node_of(zone) {
                router.refresh_zone(zone);
            }
        }
        let hubs = if new.leader == me { new.hubs() } else { Vec::new() };
        router.send_to_local_directory(ToDirectory::HubsChanged { term: new.leader_since_version, hubs });
        router.wake_store();
        self.request_presence();
    }

    fn request_presence(&self) {
        self.services.router.send_to_local_hubs(&ToHub::PresenceRequest);
    }

    fn on_removed(&self) {
        let why = "this node's lease lapsed, and the others have taken its zones; start it again to rejoin";
        self.services.shutdown.fail(FatalError::Cluster(why.into()));
    }

    fn handle_request(&self, request: &[u8]) -> Vec<u8> {
        let Some(request) = decode::<NodeRequest>(request) else { return Vec::new() };
        let AdminServices { store, overview, inspector, reloader, countdown, tokens, calls, .. } =
            &*self.services;
        match request {
            NodeRequest::AdminCommand { command, issuer, at_ms } => {
                encode(&store.run_locally(command, issuer, at_ms))
            }
            NodeRequest::Call(call) => encode(&NodeResult::Ok(calls.make_locally(call))),
            NodeRequest::Report => encode(&NodeResult::Ok(overview.local_report())),
            NodeRequest::ScriptErrors => encode(&NodeResult::Ok(inspector.local_script_errors())),
            NodeRequest::Entities(text) => encode(&NodeResult::Ok(inspector.local_entities(&text))),
            NodeRequest::Chat(text) => encode(&NodeResult::Ok(overview.local_chat(&text))),
            NodeRequest::StageReload => encode(&reloader.stage_locally()),
            NodeRequest::CheckWorld => encode(&countdown.check_world_locally()),
            NodeRequest::Countdown(restart) => encode(&NodeResult::Ok(countdown.set_locally(restart))),
            NodeRequest::RefreshTokens => encode(&tokens.refresh()),
            NodeRequest::Load => encode(&NodeResult::Ok(self.services.router.gauges().load())),
            NodeRequest::InstanceEntities(id) => encode(&NodeResult::Ok(overview.local_entities_in(id))),
            NodeRequest::Ping => encode(&NodeResult::Ok(())),
        }
    }
}
