//! The packets that describe an entity, filled from the names that the world's data gives its values.

use glam::Vec3;

use super::packets::ServerPacket;
use crate::model::Entity;
use crate::rules::{DEFAULT_RANGE_M, DEFAULT_SWINGS_PER_MIN};

/// The client has models for few appearances, so a world that says nothing gets a female dark elf fighter.
const DEFAULT_APPEARANCE: [(&str, i32); 3] = [("race", 2), ("sex", 1), ("class", 31)];
/// The model of an NPC that names none: a gremlin.
const DEFAULT_MODEL: i32 = 18342;

/// Converts metres per second to the protocol's unit.
pub fn wire_speed(mps: f32) -> i32 {
    (mps * 52.5).round() as i32
}

pub fn saturating_i32(number: u32) -> i32 {
    number.try_into().unwrap_or(i32::MAX)
}

pub fn player_info(entity: &Entity) -> ServerPacket {
    let values = EntityValues(entity);
    let Vec3 { x, y, z } = entity.motion.place.position;
    let archetype = &entity.info.archetype;
    let [(hp, max_hp), (mp, max_mp), (cp, max_cp)] = ["hp", "mp", "cp"].map(|name| values.resource(name));
    let [con, dex, str, men, wit, int] =
        ["con", "dex", "str", "men", "wit", "int"].map(|name| values.stat(name, 0.0) as u8);
    let [class, is_mage, race, sex, face, hair_style, hair_color] = values.appearance();
    let [patk_spd, matk_spd] = values.action_speeds();
    let [lhand, rhand, chest, legs, gloves, feet] = values.gear();
    #[rustfmt::skip]
    let packet = ServerPacket::PlayerInfo {
        id: entity.id.0, name: entity.info.name.to_string(), class, is_mage, heading: entity.motion.heading,
        x, y, z, level: values.level(), hp, max_hp, mp, max_mp, cp, max_cp,
        move_speed: wire_speed(entity.info.derived_stats.run_speed_mps), patk_spd, matk_spd,
        atk_range: values.stat("attack_range_m", DEFAULT_RANGE_M), con, dex, str, men, wit, int,
        colh: archetype.height_m, colr: archetype.radius_m, race, sex, face, hair_style, hair_color,
        lhand, rhand, chest, legs, gloves, feet,
    };
    packet
}

pub fn entity_info(entity: &Entity) -> ServerPacket {
    let values = EntityValues(entity);
    let Vec3 { x, y, z } = entity.motion.place.position;
    let id = entity.id.0;
    let heading = entity.motion.heading;
    let archetype = &entity.info.archetype;
    let level = values.level();
    let (hp, max_hp) = values.resource("hp");
    let move_speed = wire_speed(entity.info.derived_stats.run_speed_mps);
    let [patk_spd, matk_spd] = values.action_speeds();
    if !entity.is_player() {
        let npc_id = entity.info.appearance.get("model").copied().unwrap_or(DEFAULT_MODEL);
        return ServerPacket::NpcInfo {
            id,
            npc_id,
            heading,
            x,
            y,
            z,
            move_speed,
            patk_spd,
            matk_spd,
            level,
            hp,
            max_hp,
        };
    }
    let [class, is_mage, race, sex, face, hair_style, hair_color] = values.appearance();
    let [lhand, rhand, chest, legs, gloves, feet] = values.gear();
    #[rustfmt::skip]
    let packet = ServerPacket::UserInfo {
        id, name: entity.info.name.to_string(), class, is_mage, heading, x, y, z, level, hp, max_hp,
        move_speed, patk_spd, matk_spd, colh: archetype.height_m, colr: archetype.radius_m,
        race, sex, face, hair_style, hair_color, lhand, rhand, chest, legs, gloves, feet,
    };
    packet
}

/// Reads an entity's values in the form that the packets need.
struct EntityValues<'a>(&'a Entity);

impl EntityValues<'_> {
    fn level(&self) -> i32 {
        saturating_i32(self.0.info.derived_stats.level)
    }

    /// A resource and its maximum. A missing resource is 1 of 1: the client takes 0 HP for death, and divides by each
    /// maximum.
    fn resource(&self, name: &str) -> (i32, i32) {
        let max = self.0.info.derived_stats.resources.get(name).filter(|max| **max > 0);
        max.map_or((1, 1), |max| (saturating_i32(self.0.resource(name)), saturating_i32(*max)))
    }

    fn stat(&self, name: &str, default: f32) -> f32 {
        self.0.info.derived_stats.stats.get(name).copied().unwrap_or(default)
    }

    /// The attack and cast speeds. The client takes a swing to last 470 s divided by the speed.
    fn action_speeds(&self) -> [i32; 2] {
        ["attack_speed", "cast_speed"]
            .map(|name| (self.stat(name, DEFAULT_SWINGS_PER_MIN).max(1.0) * 470.0 / 60.0).round() as i32)
    }

    fn appearance(&self) -> [u8; 7] {
        ["class", "mage", "race", "sex", "face", "hair_style", "hair_color"].map(|name| {
            let default = DEFAULT_APPEARANCE.iter().find(|(part, _)| *part == name).map(|(_, value)| value);
            self.0.info.appearance.get(name).or(default).map_or(0, |value| u8::try_from(*value).unwrap_or(0))
        })
    }

    fn gear(&self) -> [i32; 6] {
        let slots = ["left_hand", "right_hand", "chest", "legs", "gloves", "feet"];
        slots.map(|slot| self.0.info.derived_stats.gear.get(slot).copied().unwrap_or(0))
    }
}
