//! The live state of zones, nodes and chat, gathered from every node.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::node_request::NodeRequest;
use super::nodes::Nodes;
use crate::actors::Router;
use crate::cluster::Member;
use crate::model::{ChatLine, EntityId, InstanceId, NodeId, SnapshotEntity, ZoneId};

const MAX_INSTANCE_ENTITIES: usize = 1000;

/// One node's zones and load.
#[derive(Serialize, Deserialize)]
pub struct NodeReport {
    /// The zones that are awake.
    zones: Vec<ZoneReport>,
    connections: i64,
    handovers: u64,
    commits: u64,
    commit_ms: f64,
    sent_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ZoneReport {
    pub id: ZoneId,
    pub players: Vec<PlayerPosition>,
    entities: usize,
    tick_ms: f64,
}

#[derive(Serialize, Deserialize)]
pub struct PlayerPosition {
    pub name: Arc<str>,
    x: f32,
    z: f32,
}

#[derive(Serialize, Deserialize)]
pub struct EntitySummary {
    id: EntityId,
    name: Arc<str>,
    template: String,
    is_player: bool,
    is_dead: bool,
    x: f32,
    z: f32,
}

pub struct Overview {
    router: Router,
    nodes: Nodes,
}

impl Overview {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), nodes: Nodes::new(router) }
    }

    /// The open world's maps, its zones that are awake, and the totals of all nodes.
    pub fn zones(&self) -> Value {
        let reports = self.reports();
        // Read the world after the reports, so that it has every map that they have.
        let world = self.router.running_world().world();
        let cluster_map = self.router.node().map(|node| node.cluster_map());
        let zones =
            reports.iter().flat_map(|(node, report)| report.zones.iter().map(move |zone| (*node, zone)));
        let (in_instances, zones): (Vec<_>, Vec<_>) =
            zones.partition(|(_, zone)| zone.id.space.instance.is_some());
        let zones = zones.into_iter().map(|(node, ZoneReport { id, players, entities, tick_ms })| {
            json!({
                "map": world.maps[id.space].id,
                "column": id.column,
                "row": id.row,
                "players": players,
                "entities": entities,
                "tick_ms": tick_ms,
                "soft_cap": world.zone_settings.soft_caps.get(id),
                "node": cluster_map.as_ref().map(|it| it.name_of(node)),
            })
        });
        let maps = world.maps.active().filter(|(_, map)| !map.is_instanced).map(
            |(_, map)| json!({ "id": map.id, "min": map.terrain.bounds().min, "max": map.terrain.bounds().max }),
        );
        let sum =
            |count: fn(&NodeReport) -> u64| reports.iter().map(|(_, report)| count(report)).sum::<u64>();
        json!({
            "name": world.name,
            "tick_ms": world.settings.tick_ms,
            "zone_size_m": world.settings.zone_size_m,
            "maps": maps.collect::<Vec<_>>(),
            "zones": zones.collect::<Vec<_>>(),
            "instance_zones": in_instances.len(),
            "instance_players": in_instances.iter().map(|(_, zone)| zone.players.len()).sum::<usize>(),
            "instance_tick_ms": in_instances.iter().map(|(_, zone)| zone.tick_ms).fold(0.0, f64::max),
            "clock_ms": self.router.clock().now_ms(),
            "handovers": sum(|it| it.handovers),
            "commits": sum(|it| it.commits),
            "sent_bytes": sum(|it| it.sent_bytes),
            "commit_ms": reports.iter().map(|(_, report)| report.commit_ms).sum::<f64>(),
        })
    }

    /// The cluster's nodes; none outside a cluster. A node that does not answer has no `connections`.
    pub fn nodes(&self) -> Value {
        let Some(node) = self.router.node() else { return json!([]) };
        let reports = self.reports();
        let cluster_map = node.cluster_map();
        let world = self.router.running_world().world();
        let mut members: Vec<_> = cluster_map.nodes.iter().collect();
        members.sort_by_key(|(_, member)| &member.name);
        let describe = |(id, member): (&NodeId, &Member)| {
            let zones: Vec<_> =
                cluster_map.zones_of(*id).filter(|zone| world.zones.all().contains(zone)).collect();
            let assignments = || zones.iter().map(|zone| (world.zones.name(*zone), &cluster_map.zones[zone]));
            let moved_here =
                assignments().filter(|(_, assignment)| assignment.moved_to.as_ref() == Some(&member.name));
            let balanced_here =
                assignments().filter(|(_, assignment)| assignment.balanced_to.as_ref() == Some(&member.name));
            let wanted_elsewhere = assignments().filter_map(|(zone, assignment)| {
                let wanted = assignment.moved_to.as_ref().or(assignment.pinned_to.as_ref())?;
                (*wanted != member.name).then_some((zone, wanted))
            });
            json!({
                "moved_here": moved_here.map(|(zone, _)| zone).collect::<Vec<_>>(),
                "balanced_here": balanced_here.map(|(zone, _)| zone).collect::<Vec<_>>(),
                "standing_in_for": wanted_elsewhere.collect::<BTreeMap<_, _>>(),
                "name": member.name,
                "state": member.state,
                "is_steward": cluster_map.leader == *id,
                "lease": id,
                "connections": reports.iter().find(|(node, _)| node == id).map(|(_, report)| report.connections),
                "zones": assignments().map(|(zone, _)| zone).collect::<Vec<_>>(),
            })
        };
        members.into_iter().map(describe).collect()
    }

    /// The chat lines that contain `text`, oldest first. Each node has what was said while it was the leader.
    pub fn chat(&self, text: &str) -> Vec<ChatLine> {
        let text = text.to_lowercase();
        let answers =
            self.nodes.request_from_all(&NodeRequest::Chat(text.clone()), || Ok(self.local_chat(&text)));
        let mut lines: Vec<_> =
            answers.into_iter().flat_map(|(_, lines)| lines.unwrap_or_default()).collect();
        lines.sort_by_key(|line| line.at_ms);
        lines
    }

    /// This node's chat lines that contain `text`, which must be in lower case.
    pub fn local_chat(&self, text: &str) -> Vec<ChatLine> {
        let is_wanted = |line: &ChatLine| {
            [&*line.from, &line.to, &line.text].iter().any(|it| it.to_lowercase().contains(text))
        };
        self.router.gauges().chat().into_iter().filter(is_wanted).collect()
    }

    /// Every zone that is awake, with its node.
    pub fn awake_zones(&self) -> impl Iterator<Item = (NodeId, ZoneReport)> {
        self.reports()
            .into_iter()
            .flat_map(|(node, report)| report.zones.into_iter().map(move |zone| (node, zone)))
    }

    /// The entities in the awake zones of an instance, up to a limit for each node.
    pub fn entities_in(&self, instance: InstanceId) -> Vec<EntitySummary> {
        let request = NodeRequest::InstanceEntities(instance);
        let answers = self.nodes.request_from_all(&request, || Ok(self.local_entities_in(instance)));
        answers.into_iter().flat_map(|(_, entities)| entities.unwrap_or_default()).collect()
    }

    pub fn local_entities_in(&self, instance: InstanceId) -> Vec<EntitySummary> {
        let zones = self.router.gauges().zones();
        let of_instance = zones.iter().filter(|(zone, _)| zone.space.instance == Some(instance));
        let snapshots = of_instance.filter_map(|(_, stats)| stats.snapshot.as_ref());
        let entities = snapshots.flat_map(|snapshot| snapshot.entities()).take(MAX_INSTANCE_ENTITIES);
        let summarize = |SnapshotEntity { entity, .. }: &SnapshotEntity| EntitySummary {
            id: entity.id,
            name: entity.info.name.clone(),
            template: entity.info.archetype.id.clone(),
            is_player: entity.is_player(),
            is_dead: entity.is_dead(),
            x: entity.motion.place.position.x,
            z: entity.motion.place.position.z,
        };
        entities.map(summarize).collect()
    }

    pub fn local_report(&self) -> NodeReport {
        let gauges = self.router.gauges();
        let [zone_stats, removed_zones] = gauges.zones_and_removed();
        let commits = *gauges.commits();
        let zones = zone_stats.iter().filter_map(|(id, gauge)| {
            let entities = gauge.snapshot.as_ref()?.entities();
            let players = entities.iter().map(|it| &it.entity).filter(|entity| entity.is_player());
            let players = players.map(|it| PlayerPosition {
                name: it.info.name.clone(),
                x: it.motion.place.position.x,
                z: it.motion.place.position.z,
            });
            Some(ZoneReport {
                id: *id,
                players: players.collect(),
                entities: entities.len(),
                tick_ms: gauge.ticks.last.as_secs_f64() * 1000.0,
            })
        });
        NodeReport {
            zones: zones.collect(),
            connections: gauges.connections.load(Relaxed),
            handovers: zone_stats.values().chain(removed_zones.values()).map(|gauge| gauge.handovers).sum(),
            commits: commits.count,
            commit_ms: commits.total.as_secs_f64() * 1000.0,
            sent_bytes: gauges.sent_bytes.load(Relaxed),
        }
    }

    fn reports(&self) -> Vec<(NodeId, NodeReport)> {
        self.nodes
            .request_from_all(&NodeRequest::Report, || Ok(self.local_report()))
            .into_iter()
            .filter_map(|(node, report)| Some((node, report.ok()?)))
            .collect()
    }
}
