//! The stored form of the model's types.

use std::sync::Arc;

use glam::Vec3;

use crate::model;

include!(concat!(env!("OUT_DIR"), "/marchland.store.rs"));

fn point(position: Vec3) -> Option<Point> {
    Some(Point { x: position.x, y: position.y, z: position.z })
}

fn position(point: Option<Point>) -> Vec3 {
    point.map_or(Vec3::ZERO, |Point { x, y, z }| Vec3::new(x, y, z))
}

impl From<&model::Credential> for identity::Credential {
    fn from(credential: &model::Credential) -> Self {
        match credential {
            model::Credential::Secret(hash) => Self::SecretSha256(hash.to_vec()),
            model::Credential::L2unityName => Self::L2unityName(true),
        }
    }
}

impl Presence {
    pub fn standing(&self) -> model::Standing {
        model::Standing { map: self.map.clone(), position: position(self.position), heading: self.heading }
    }

    pub fn set_standing(&mut self, standing: model::Standing) {
        (self.map, self.position, self.heading) = (standing.map, point(standing.position), standing.heading);
    }

    pub fn owner(&self, run: u64) -> model::Owner {
        let session = |Session { hub, serial }| model::SessionId { hub: model::HubId(hub as u16), serial };
        let tenure = |Tenure { map, column, row, incarnation }| model::Tenure {
            zone: model::ZoneId { map: model::MapId(map as u16), column, row },
            incarnation,
        };
        model::Owner {
            epoch: model::Epoch(self.epoch),
            session: self.session.filter(|_| self.run == run).map(session),
            tenure: self.tenure.filter(|_| self.run == run).map(tenure),
        }
    }

    pub fn set_owner(&mut self, owner: model::Owner, run: u64) {
        (self.epoch, self.run) = (owner.epoch.0, run);
        self.session =
            owner.session.map(|session| Session { hub: session.hub.0.into(), serial: session.serial });
        self.tenure = owner.tenure.map(|model::Tenure { zone, incarnation }| Tenure {
            map: zone.map.0.into(),
            column: zone.column,
            row: zone.row,
            incarnation,
        });
    }
}

impl From<model::NpcTemplate> for NpcTemplate {
    fn from(template: model::NpcTemplate) -> Self {
        let archetype = Arc::unwrap_or_clone(template.archetype);
        Self {
            id: archetype.id,
            name: archetype.name,
            title: archetype.title,
            race: archetype.race,
            level: archetype.level,
            run_speed_mps: archetype.run_speed_mps,
            radius_m: archetype.radius_m,
            height_m: archetype.height_m,
            resources: archetype.resources,
            stats: archetype.stats,
            appearance: archetype.appearance,
            gear: archetype.gear,
            walk_speed_mps: template.walk_speed_mps,
            patrol_m: template.patrol_m,
            rest_s: template.rest_s,
        }
    }
}

impl From<NpcTemplate> for model::NpcTemplate {
    fn from(record: NpcTemplate) -> Self {
        let NpcTemplate { id, name, title, race, level, run_speed_mps, radius_m, height_m, .. } = record;
        let NpcTemplate { resources, stats, appearance, gear, walk_speed_mps, patrol_m, rest_s, .. } = record;
        let archetype = model::Archetype {
            id,
            name,
            title,
            race,
            level,
            run_speed_mps,
            radius_m,
            height_m,
            resources,
            stats,
            appearance,
            gear,
        };
        Self { archetype: Arc::new(archetype), walk_speed_mps, patrol_m, rest_s }
    }
}

impl From<model::Spawn> for Spawn {
    fn from(model::Spawn { id, npc, map, position, heading, count, spread_m }: model::Spawn) -> Self {
        Self { id, npc, map, position: point(position), heading, count, spread_m }
    }
}

impl From<Spawn> for model::Spawn {
    fn from(Spawn { id, npc, map, position: point, heading, count, spread_m }: Spawn) -> Self {
        Self { id, npc, map, position: position(point), heading, count, spread_m }
    }
}
