//! Moves zones from a node that is overloaded to one that has room. Only the leader does so.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tracing::info;

use super::node_request::NodeRequest;
use super::nodes::Nodes;
use crate::actors::{LoadSample, Router};
use crate::cluster::{Balancer, ClusterChange, ClusterMap, HostLoad, NodeState, ZoneLoad, ZoneMove};
use crate::model::NodeId;

const ROUND_EVERY: Duration = Duration::from_secs(2);

pub struct NodeBalancer {
    router: Router,
    nodes: Nodes,
    balancer: Balancer<NodeId>,
}

impl NodeBalancer {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), nodes: Nodes::new(router), balancer: Balancer::default() }
    }

    pub async fn run(mut self) {
        loop {
            tokio::time::sleep(ROUND_EVERY).await;
            let round = tokio::task::spawn_blocking(move || {
                self.run_round();
                self
            });
            let Ok(balancer) = round.await else { return };
            self = balancer;
        }
    }

    fn run_round(&mut self) {
        let world = self.router.running_world().world();
        let Some(node) = self.router.node().filter(|node| node.is_leader() && world.placement.by_load) else {
            return;
        };
        let cluster_map = node.cluster_map();
        let Some(samples) = self.sample_open_nodes(&cluster_map) else { return };

        let mut hosts = BTreeMap::new();
        let mut zones = BTreeMap::new();
        for (&host, sample) in &samples {
            let mut fixed = sample.hubs.values().sum();
            for (&zone, &load) in &sample.zones {
                if cluster_map.may_balance(zone) && cluster_map.node_of(zone) == Some(host) {
                    zones.insert(zone, ZoneLoad { host, load });
                } else {
                    fixed += load;
                }
            }
            hosts.insert(host, HostLoad { threads: cluster_map.nodes[&host].hub_count, fixed });
        }
        // Zones that have moved earlier and now sleep go home with the next moves, where their neighbours are.
        let balanced = cluster_map.zones.iter().filter(|(_, assignment)| assignment.balanced_to.is_some());
        let asleep = balanced.map(|(zone, _)| *zone).filter(|zone| !zones.contains_key(zone));
        let mut change: BTreeMap<_, _> = asleep.map(|zone| (zone, None)).collect();

        let moves =
            self.balancer.plan(&hosts, zones, world.placement.overloaded_at, self.router.clock().now_ms());
        change.extend(moves.iter().map(|it| (it.zone, Some(cluster_map.nodes[&it.to].name.clone()))));
        // If the change fails, the overload is still there in a later round.
        if moves.is_empty() || self.nodes.change_map(&ClusterChange::Balance(change)).is_err() {
            return;
        }
        self.router.gauges().node_moves.fetch_add(moves.len() as u64, Relaxed);
        for ZoneMove { zone, from, to, zone_load, from_load } in moves {
            info!(
                zone = world.zones.name(zone),
                from = cluster_map.name_of(from),
                to = cluster_map.name_of(to),
                load = format_args!("{zone_load:.2}"),
                reason = format!("its node's workers are busy for {:.0}% of the time", from_load * 100.0),
                "zone moved"
            );
        }
    }

    /// The load of every open node; `None` unless there are several, and all answer.
    fn sample_open_nodes(&self, cluster_map: &ClusterMap) -> Option<BTreeMap<NodeId, LoadSample>> {
        let open = cluster_map
            .nodes
            .iter()
            .filter(|(_, member)| member.state == NodeState::Open)
            .map(|(node, _)| *node);
        let answers = self.nodes.request_from(open, &NodeRequest::Load, || Ok(self.router.gauges().load()));
        let samples: Option<BTreeMap<_, _>> =
            answers.into_iter().map(|(node, sample)| Some((node, sample.ok()?))).collect();
        samples.filter(|samples| samples.len() > 1)
    }
}
