//! Converts entities and their events to the messages that everyone in view is sent.

use super::pose;
use super::wire::{self, ability, event, hit};
use crate::model::{
    AbilityKind, Button, DerivedStats, Entity, EntityId, Event, Hit, Kind, Outcome, Stack, Vitals,
};
use crate::view::Slot;

pub fn entity(slot: Slot, entity: &Entity) -> wire::Entity {
    let info = &entity.info;
    let archetype = &entity.info.archetype;
    wire::Entity {
        slot: slot.0,
        id: entity.id.0,
        is_player: entity.is_player(),
        name: info.name.to_string(),
        title: archetype.title.clone(),
        template: archetype.id.clone(),
        race: archetype.race.clone(),
        build: Some(build(&info.derived_stats)),
        pose: Some(pose::quantise(&entity.motion)),
        target: wire_id(entity.target),
        vitals: Some(vitals(&entity.vitals)),
        radius_m: archetype.radius_m,
        height_m: archetype.height_m,
        owner: Some(owner(entity)),
        is_attackable: matches!(info.kind, Kind::Npc { is_attackable: true, .. }),
        talks: matches!(info.kind, Kind::Npc { talks: true, .. }),
        appearance: info.appearance.clone(),
        pile: if let Kind::Item(pile) = &info.kind { Some(stack(&pile.stack)) } else { None },
    }
}

pub fn owner(entity: &Entity) -> wire::Zone {
    wire::Zone { column: entity.owner.column, row: entity.owner.row }
}

pub fn wire_id(id: Option<EntityId>) -> i32 {
    id.map_or(0, |id| id.0)
}

pub fn build(DerivedStats { level, run_speed_mps, resources, gear, .. }: &DerivedStats) -> wire::Build {
    wire::Build {
        level: *level,
        run_speed_mps: *run_speed_mps,
        max_resources: resources.clone(),
        gear: gear.clone(),
    }
}

pub fn vitals(vitals: &Vitals) -> wire::Vitals {
    wire::Vitals {
        resources: vitals.resources.clone(),
        is_dead: vitals.death.is_some(),
        killer: wire_id(vitals.death.as_ref().map(|death| death.blow.attacker)),
        effects: vitals.effects.iter().map(|id| id.to_string()).collect(),
        is_attacking: vitals.is_attacking,
        party: vitals.party.map_or(0, |party| party.0),
    }
}

pub fn stack(Stack { id, item, count, worn }: &Stack) -> wire::Stack {
    let worn = worn.as_deref().unwrap_or_default().into();
    wire::Stack { id: id.0.to_string(), item: item.to_string(), count: *count, worn }
}

pub fn event(event: &Event) -> event::Kind {
    match event {
        Event::Animation { id, value } => {
            event::Kind::Animation(wire::Animation { id: (*id).into(), value: *value })
        }
        Event::Said(text) => event::Kind::Said(text.to_string()),
        Event::Swing { button: which, ability, target, duration_ms } => event::Kind::Swing(wire::Swing {
            button: button(*which).into(),
            kind: ability_kind(ability.kind).into(),
            target: wire_id(*target),
            duration_ms: *duration_ms,
        }),
        Event::Hit(blow) => event::Kind::Hit(hit(*blow)),
    }
}

pub fn button(button: Button) -> wire::Button {
    match button {
        Button::Primary => wire::Button::Primary,
        Button::Secondary => wire::Button::Secondary,
        Button::Tertiary => wire::Button::Tertiary,
    }
}

pub fn ability_kind(kind: AbilityKind) -> ability::Kind {
    match kind {
        AbilityKind::Melee => ability::Kind::Melee,
        AbilityKind::Shot => ability::Kind::Shot,
        AbilityKind::Reload => ability::Kind::Reload,
        AbilityKind::Block => ability::Kind::Block,
        AbilityKind::Heal => ability::Kind::Heal,
        AbilityKind::Area => ability::Kind::Area,
    }
}

fn hit(Hit { attacker, outcome, amount, absorbed, health, .. }: Hit) -> wire::Hit {
    let outcome = match outcome {
        Outcome::Wounded => hit::Outcome::Wounded,
        Outcome::Critical => hit::Outcome::Critical,
        Outcome::Blocked => hit::Outcome::Blocked,
        Outcome::Missed => hit::Outcome::Missed,
        Outcome::Evaded => hit::Outcome::Evaded,
        Outcome::Healed => hit::Outcome::Healed,
    };
    wire::Hit { attacker: attacker.0, outcome: outcome.into(), amount, absorbed, health }
}
