//! The Protobuf messages in which the model's types are stored, and the conversions to and from them.

use std::sync::Arc;

use glam::Vec3;
use uuid::Uuid;

use super::StoreError;
use super::server_run::ServerRun;
use crate::model;

include!(concat!(env!("OUT_DIR"), "/marchland.store.rs"));

fn point(position: Vec3) -> Option<Point> {
    Some(Point { x: position.x, y: position.y, z: position.z })
}

fn position(point: Option<Point>) -> Vec3 {
    point.map_or(Vec3::ZERO, |Point { x, y, z }| Vec3::new(x, y, z))
}

pub fn missing_stack_error() -> StoreError {
    StoreError::Damaged("a pile has no stack".into())
}

pub fn uuid(bytes: &[u8]) -> Result<Uuid, StoreError> {
    Uuid::from_slice(bytes).map_err(|_| StoreError::Damaged(format!("{} is not an id", bytes.escape_ascii())))
}

impl From<model::SessionId> for Session {
    fn from(session: model::SessionId) -> Self {
        Self { node: session.hub.node.0, hub: session.hub.index.into(), serial: session.serial }
    }
}

impl CharacterState {
    pub fn saved_state(&self) -> model::SavedState {
        let combat = model::SavedCombatState {
            resources: self.resources.clone(),
            effects: self.effects.iter().cloned().map(Into::into).collect(),
            cooldowns: self.cooldowns.clone(),
            swing_ends_ms: self.swing_ends_ms,
            faction: self.faction.as_deref().map(Arc::from),
            pet: self.pet.clone().map(Into::into),
            combat_ends_ms: self.combat_ends_ms,
            shots_fired: self.shots_fired,
            saved_ms: self.saved_ms,
        };
        model::SavedState {
            map: self.map.clone(),
            instance: model::InstanceId::from_number(self.instance),
            position: position(self.position),
            heading: self.heading,
            combat,
        }
    }

    pub fn set_saved_state(
        &mut self,
        model::SavedState { map, instance, position, heading, combat }: model::SavedState,
    ) {
        self.map = map;
        self.instance = model::InstanceId::to_number(instance);
        self.position = point(position);
        self.heading = heading;
        self.resources = combat.resources;
        self.effects = combat.effects.into_iter().map(Into::into).collect();
        self.cooldowns = combat.cooldowns;
        self.swing_ends_ms = combat.swing_ends_ms;
        self.combat_ends_ms = combat.combat_ends_ms;
        self.shots_fired = combat.shots_fired;
        self.saved_ms = combat.saved_ms;
        self.faction = combat.faction.as_deref().map(String::from);
        self.pet = combat.pet.map(Into::into);
    }

    /// Returns the stored owner, without any session or zone that is no longer valid in `server_run`.
    pub fn owner(&self, server_run: &ServerRun) -> model::Owner {
        let session = |Session { node, hub, serial }| model::SessionId {
            hub: model::HubId { node: model::NodeId(node), index: hub as u16 },
            serial,
        };
        let zone_incarnation =
            |ZoneIncarnation { map, instance, column, row, incarnation }| model::ZoneIncarnation {
                zone: model::ZoneId {
                    space: model::Space {
                        map: model::MapId(map as u16),
                        instance: model::InstanceId::from_number(instance),
                    },
                    column,
                    row,
                },
                incarnation,
            };
        model::Owner {
            epoch: model::Epoch(self.epoch),
            session: self.session.map(session).filter(|session| {
                self.server_run == server_run.number && server_run.includes_node_of(*session)
            }),
            zone_incarnation: self
                .zone_incarnation
                .filter(|_| self.server_run == server_run.number)
                .map(zone_incarnation),
        }
    }

    pub fn set_owner(&mut self, owner: model::Owner, server_run: u64) {
        self.epoch = owner.epoch.0;
        self.server_run = server_run;
        self.session = owner.session.map(Session::from);
        self.zone_incarnation =
            owner.zone_incarnation.map(|model::ZoneIncarnation { zone, incarnation }| ZoneIncarnation {
                map: zone.space.map.0.into(),
                instance: model::InstanceId::to_number(zone.space.instance),
                column: zone.column,
                row: zone.row,
                incarnation,
            });
    }
}

impl From<model::EffectSummary> for Effect {
    fn from(model::EffectSummary { id, stacks, until_ms }: model::EffectSummary) -> Self {
        Self { id: id.to_string(), stacks, until_ms }
    }
}

impl From<Effect> for model::EffectSummary {
    fn from(Effect { id, stacks, until_ms }: Effect) -> Self {
        Self { id: id.into(), stacks, until_ms }
    }
}

impl From<model::SavedPet> for Pet {
    fn from(model::SavedPet { template, health, is_staying }: model::SavedPet) -> Self {
        Self { template: template.to_string(), health, is_staying }
    }
}

impl From<Pet> for model::SavedPet {
    fn from(Pet { template, health, is_staying }: Pet) -> Self {
        Self { template: template.into(), health, is_staying }
    }
}

impl From<&model::ObjectState> for Object {
    fn from(state: &model::ObjectState) -> Self {
        let placement = |model::ObjectPlacement { template, map, position, entity }| ObjectPlacement {
            template,
            map,
            position: point(position),
            entity: entity.map(|entity| entity.0),
        };
        Self {
            version: state.version,
            template: state.template.clone(),
            last_own_version: state.last_own_version,
            depleted_ms: state.depleted_ms,
            has_spawned: state.has_spawned,
            is_blocking: state.is_blocking,
            script_data: state
                .script_data
                .iter()
                .map(|(key, json)| (key.clone(), json.to_string()))
                .collect(),
            timers: state.timers.iter().map(Into::into).collect(),
            placement: state.placement.clone().map(placement),
        }
    }
}

impl From<Object> for model::ObjectState {
    fn from(record: Object) -> Self {
        let placement = |ObjectPlacement { template, map, position: point, entity }| model::ObjectPlacement {
            template,
            map,
            position: position(point),
            entity: entity.map(model::EntityId),
        };
        Self {
            version: record.version,
            template: record.template,
            last_own_version: record.last_own_version,
            depleted_ms: record.depleted_ms,
            has_spawned: record.has_spawned,
            is_blocking: record.is_blocking,
            script_data: record.script_data.into_iter().map(|(key, json)| (key, json.into())).collect(),
            timers: record.timers.into_iter().map(Into::into).collect(),
            placement: record.placement.map(placement),
        }
    }
}

impl From<model::Spawn> for Spawn {
    fn from(
        model::Spawn { id, npc, map, position, heading, count, spread_m, respawn_s, group }: model::Spawn,
    ) -> Self {
        Self { id, npc, map, position: point(position), heading, count, spread_m, respawn_s, group }
    }
}

impl From<Spawn> for model::Spawn {
    fn from(
        Spawn { id, npc, map, position: point, heading, count, spread_m, respawn_s, group }: Spawn,
    ) -> Self {
        Self { id, npc, map, position: position(point), heading, count, spread_m, respawn_s, group }
    }
}

impl From<&model::Timer> for Timer {
    fn from(model::Timer { number, name, value, started_ms, delay_ms }: &model::Timer) -> Self {
        Self {
            number: *number,
            name: name.to_string(),
            json: value.as_deref().map(String::from),
            started_ms: *started_ms,
            delay_ms: *delay_ms,
        }
    }
}

impl From<Timer> for model::Timer {
    fn from(Timer { number, name, json, started_ms, delay_ms }: Timer) -> Self {
        Self { number, name: name.into(), value: json.map(Arc::from), started_ms, delay_ms }
    }
}

impl From<&model::Stack> for Stack {
    fn from(model::Stack { item, count, worn, data, .. }: &model::Stack) -> Self {
        Self {
            item: item.to_string(),
            count: *count,
            worn: worn.as_deref().map(String::from),
            data: data.json().map(String::from),
        }
    }
}

impl Stack {
    pub fn with_id(self, id: model::StackId) -> model::Stack {
        let Self { item, count, worn, data } = self;
        model::Stack {
            id,
            item: item.into(),
            count,
            worn: worn.map(Arc::from),
            data: model::StackData::stored(data),
        }
    }
}

impl Pile {
    pub fn new(
        entity: model::EntityId,
        instance: Option<model::InstanceId>,
        model::Pile { stack, placement }: &model::Pile,
    ) -> Self {
        Self {
            instance: model::InstanceId::to_number(instance),
            stack: Some(stack.into()),
            entity: entity.0,
            map: placement.map.clone(),
            position: point(placement.position),
            expires_ms: placement.expires_ms,
            claimants: placement.claimants.iter().map(|claimant| claimant.0.into()).collect(),
            dropper: placement.dropper.map(|dropper| dropper.0.into()),
            reserved_until_ms: placement.reserved_until_ms,
        }
    }

    pub fn with_id(self, id: model::StackId) -> Result<model::Pile, StoreError> {
        let character = |bytes: &Vec<u8>| uuid(bytes).map(model::CharacterId);
        let placement = model::PilePlacement {
            map: self.map,
            position: position(self.position),
            expires_ms: self.expires_ms,
            claimants: self.claimants.iter().map(character).collect::<Result<_, _>>()?,
            dropper: self.dropper.as_ref().map(character).transpose()?,
            reserved_until_ms: self.reserved_until_ms,
        };
        Ok(model::Pile { stack: self.stack.ok_or_else(missing_stack_error)?.with_id(id), placement })
    }
}

impl Job {
    pub fn new(
        version: u64,
        model::Job { due_ms, value, failures, error, is_set_aside }: model::Job,
    ) -> Self {
        Self { version, due_ms, json: value.as_deref().map(String::from), failures, error, is_set_aside }
    }
}

impl From<Job> for model::Job {
    fn from(Job { due_ms, json, failures, error, is_set_aside, .. }: Job) -> Self {
        Self { due_ms, value: json.map(Arc::from), failures, error, is_set_aside }
    }
}
