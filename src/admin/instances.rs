//! Shows an operator the open instances, sends players into them, and closes them.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3Swizzles};
use serde_json::{Value, json};

use super::OperatorError::{self, Invalid};
use super::characters::Characters;
use super::overview::{Overview, ZoneReport};
use super::store_client::StoreClient;
use crate::actors::Router;
use crate::content::World;
use crate::model::{
    AdminCommand, CharacterAdminCommand, InstanceChange, InstanceId, InstanceName, MapId, NodeId,
    SharedChanges, SharedWrite, Space,
};
use crate::store::StoredInstance;

const PAGE_SIZE: usize = 50;

/// The awake zones of each instance, with their nodes.
type AwakeZones = BTreeMap<InstanceId, Vec<(NodeId, ZoneReport)>>;

pub struct Instances {
    router: Router,
    store: StoreClient,
    characters: Characters,
    overview: Overview,
}

impl Instances {
    pub fn new(router: &Router) -> Self {
        Self {
            router: router.clone(),
            store: StoreClient::new(router),
            characters: Characters::new(router),
            overview: Overview::new(router),
        }
    }

    /// A page of the instances whose map or key contains `text`, the oldest first.
    pub fn list(&self, text: &str, after: Option<&str>) -> Result<Value, OperatorError> {
        let after = after.map(parse_id).transpose()?;
        let is_wanted = |it: &StoredInstance| it.map.contains(text) || it.key.contains(text);
        let page = self.store.instance_lookup()?.page(after, PAGE_SIZE, is_wanted)?;
        let next = page.last().filter(|_| page.len() == PAGE_SIZE).map(|last| last.id.0.to_string());
        let awake = self.awake_zones();
        let entries: Vec<_> = page.iter().map(|instance| self.describe(instance, &awake)).collect();
        Ok(json!({ "entries": entries, "next": next }))
    }

    /// One instance by its id, with its data and the entities of its awake zones.
    pub fn details(&self, id: &str) -> Result<Value, OperatorError> {
        let id = parse_id(id)?;
        let instance = self.store.instance_lookup()?.get(id)?;
        let instance = instance.ok_or_else(|| Invalid(format!("no open instance has the id {}", id.0)))?;
        let mut details = self.describe(&instance, &self.awake_zones());
        let parse = |json: &str| serde_json::from_str(json).unwrap_or(Value::Null);
        details["data"] = instance.data.iter().map(|(key, json)| (key.clone(), parse(json))).collect();
        details["spawn_groups"] = json!(instance.spawn_groups);
        details["entities"] = json!(self.overview.entities_in(id));
        Ok(details)
    }

    /// Moves a character into an open instance: to `point`, or else to where warps lead in, or else to any ground.
    pub fn send_player(
        &self,
        player: &str,
        issuer: &str,
        (map, key): (&str, &str),
        point: Option<Vec2>,
    ) -> Result<(), OperatorError> {
        let world = self.router.running_world().world();
        let (name, id) = self.find_open(&world, map, key)?;
        let point = point.or_else(|| entrance(&world, name.map)).unwrap_or_default();
        let place = world.maps.highest_ground(map, point).map_err(Invalid)?.in_instance(Some(id));
        let saved_state = world.maps.saved_state(place, 0.0);
        self.characters.command(player, issuer, CharacterAdminCommand::Teleport(place, saved_state.into()))
    }

    pub fn close(&self, map: &str, key: &str, issuer: &str) -> Result<(), OperatorError> {
        let (name, _) = self.find_open(&self.router.running_world().world(), map, key)?;
        let writes = vec![SharedWrite::Instance(name, InstanceChange::Close)];
        self.store.command(
            key,
            issuer,
            AdminCommand::Shared(SharedChanges { writes, ..SharedChanges::default() }),
        )
    }

    fn find_open(
        &self,
        world: &World,
        map: &str,
        key: &str,
    ) -> Result<(InstanceName, InstanceId), OperatorError> {
        let name = world.instances.name(map, key).map_err(Invalid)?;
        let is_named = |it: &StoredInstance| {
            it.key == key && world.instances.map_numbers.get(&it.map) == Some(&name.map)
        };
        match self.store.instance_lookup()?.page(None, 1, is_named)?.first() {
            Some(found) => Ok((name, found.id)),
            None => Err(Invalid(format!(
                "{map:?} has no open instance with the key {key:?}; `instances` lists them"
            ))),
        }
    }

    fn awake_zones(&self) -> AwakeZones {
        let mut by_instance = AwakeZones::new();
        for (node, zone) in self.overview.awake_zones() {
            if let Some(instance) = zone.id.space.instance {
                by_instance.entry(instance).or_default().push((node, zone));
            }
        }
        by_instance
    }

    fn describe(&self, instance: &StoredInstance, awake: &AwakeZones) -> Value {
        let world = self.router.running_world().world();
        let zones = awake.get(&instance.id).map_or(&[][..], Vec::as_slice);
        let map = world.instances.map_numbers.get(&instance.map).copied();
        let template = map.map(|map| &world.instances.templates[&map]);
        let first_zone =
            map.and_then(|map| world.zones.of_space(Space { map, instance: Some(instance.id) }).next());
        let cluster_map = self.router.node().map(|node| node.cluster_map());
        let node = cluster_map.zip(first_zone).and_then(|(it, zone)| Some(it.name_of(it.node_of(zone)?)));
        json!({
            "id": instance.id.0,
            "map": template.map_or(&*instance.map, |template| &template.map_id),
            "key": instance.key,
            "opened_ms": instance.opened_ms,
            "persistent": instance.is_persistent || template.is_some_and(|template| template.empty_ms.is_none()),
            "node": node,
            "awake_zones": zones.len(),
            "players": Value::from_iter(zones.iter().flat_map(|(_, zone)| &zone.players).map(|it| &*it.name)),
        })
    }
}

fn entrance(world: &World, map: MapId) -> Option<Vec2> {
    let warps = world.maps.active().filter(|(from, _)| *from != map).flat_map(|(_, from)| &from.warps);
    let by_warp = warps.map(|warp| warp.to).find(|to| to.space.map == map).map(|to| to.position);
    by_warp.or_else(|| world.maps[map].terrain.largest_region_points().into_iter().next()).map(|it| it.xz())
}

fn parse_id(text: &str) -> Result<InstanceId, OperatorError> {
    text.parse()
        .map(InstanceId)
        .map_err(|_| Invalid(format!("{text:?} is not an instance's id, which is a number")))
}
