//! Shows an operator what scripts are doing: their errors, and the data of live entities on any node.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::node_request::NodeRequest;
use super::nodes::Nodes;
use crate::actors::{Router, ScriptError};
use crate::model::{Json, Kind, ScriptData, ScriptState, SnapshotEntity, Timers};

const MAX_ENTITIES: usize = 20;
/// How long the zones have to answer for their NPCs.
const ZONE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Inspector {
    router: Router,
    nodes: Nodes,
}

impl Inspector {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), nodes: Nodes::new(router) }
    }

    /// The latest failures of hooks on every node, newest first.
    pub fn script_errors(&self) -> Vec<ScriptError> {
        let answers =
            self.nodes.request_from_all(&NodeRequest::ScriptErrors, || Ok(self.local_script_errors()));
        let mut errors: Vec<_> =
            answers.into_iter().flat_map(|(_, errors)| errors.unwrap_or_default()).collect();
        errors.sort_by_key(|error| std::cmp::Reverse(error.at_ms));
        errors
    }

    pub fn local_script_errors(&self) -> Vec<ScriptError> {
        self.router.gauges().script_errors()
    }

    /// The players, NPCs and objects in awake zones whose id is `text`, or whose name or template contains it.
    pub fn entities(&self, text: &str) -> Vec<Value> {
        let text = text.to_lowercase();
        let answers = self
            .nodes
            .request_from_all(&NodeRequest::Entities(text.clone()), || Ok(self.local_entities(&text)));
        let entities = answers.into_iter().flat_map(|(_, entities)| entities.unwrap_or_default());
        entities.take(MAX_ENTITIES).filter_map(|json| serde_json::from_str(&json).ok()).collect()
    }

    /// This node's part of [`Inspector::entities`], each as JSON. `text` must be in lower case.
    pub fn local_entities(&self, text: &str) -> Vec<String> {
        let snapshots: Vec<_> =
            self.router.gauges().zones().values().filter_map(|zone| zone.snapshot.clone()).collect();
        let is_wanted = |SnapshotEntity { entity, .. }: &&SnapshotEntity| {
            let names = [&*entity.info.name, &entity.info.archetype.id];
            !matches!(entity.info.kind, Kind::Item(_))
                && (entity.id.0.to_string() == text
                    || names.iter().any(|name| name.to_lowercase().contains(text)))
        };
        let deadline = Instant::now() + ZONE_TIMEOUT;
        let found = snapshots.iter().flat_map(|snapshot| snapshot.entities()).filter(is_wanted);
        found.take(MAX_ENTITIES).map(|published| self.describe(published, deadline).to_string()).collect()
    }

    fn describe(&self, published: &SnapshotEntity, deadline: Instant) -> Value {
        let entity = &published.entity;
        let world = self.router.running_world().world();
        let (kind, data, timers) = self.script_state(published, deadline);
        let parse = |json: &Json| serde_json::from_str(json).unwrap_or(Value::Null);
        let timers = timers.iter().map(|timer| json!({ "name": timer.name, "due_ms": timer.due_ms(), "value": timer.value.as_ref().map(parse) }));
        let data = entity.info.archetype.properties.iter().chain(&data);
        let stats = &entity.info.derived_stats;
        json!({
            "id": entity.id,
            "kind": kind,
            "name": entity.info.name,
            "template": entity.info.archetype.id,
            "zone": world.zones.name(entity.owner),
            "x": entity.motion.place.position.x,
            "z": entity.motion.place.position.z,
            "level": stats.level,
            "faction": entity.vitals.faction,
            "resources": entity.vitals.resources,
            "stats": stats.stats,
            "abilities": stats.abilities,
            "effects": entity.vitals.effects,
            "data": Value::from_iter(data.map(|(key, json)| (key.clone(), parse(json)))),
            "timers": Value::from_iter(timers),
        })
    }

    /// The kind of an entity, with its script data and timers.
    fn script_state(
        &self,
        published: &SnapshotEntity,
        deadline: Instant,
    ) -> (&'static str, ScriptData, Timers) {
        let entity = &published.entity;
        if let Some(private) = &published.private {
            let inventory = &private.state.inventory;
            let mut data = ScriptData::clone(&inventory.script_data);
            data.extend(private.state.combat.script_state.script_data.clone());
            ("player", data, inventory.timers.clone())
        } else if let Some(object) = entity.as_object() {
            ("object", object.state.script_data.clone(), object.state.timers.clone())
        } else {
            let answer = self.router.inspect_npc(entity.owner, entity.id);
            let wait = deadline.saturating_duration_since(Instant::now());
            let ScriptState { script_data, timers, .. } = answer.recv_timeout(wait).unwrap_or_default();
            ("npc", script_data, timers)
        }
    }
}
