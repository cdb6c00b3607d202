//! Converts entities and their events to the messages that everyone in view is sent.

use super::wire::{self, ability, event, hit};
use super::{Localized, pose};
use crate::model::{
    AbilityKind, Archetype, Button, Cast, DerivedStats, EffectSummary, Entity, EntityId, Event, Hit, Kind,
    Outcome, Stack, Vitals,
};
use crate::rules::Translator;
use crate::view::Slot;

pub fn entity(slot: Slot, entity: &Entity, context: Localized<'_>) -> wire::Entity {
    let info = &entity.info;
    let archetype = &entity.info.archetype;
    let translator = context.translator;
    let (name, title) = match &info.kind {
        Kind::Player => {
            (info.name.to_string(), translator.attribute("class", &archetype.id, "title", &archetype.title))
        }
        Kind::Npc { .. } => name_and_title("npc", archetype, translator),
        Kind::Object(_) => name_and_title("object", archetype, translator),
        Kind::Item(pile) if pile.stack.data.built_in_fields().name.is_some() => {
            (info.name.to_string(), String::new())
        }
        Kind::Item(_) => (translator.name("item", &archetype.id, &info.name), String::new()),
    };
    let size = entity.as_object().map(|object| object.footprint.max - object.footprint.min);
    let properties = entity.properties.iter().flat_map(|properties| properties.iter());
    wire::Entity {
        slot: slot.0,
        id: entity.id.0,
        is_player: entity.is_player(),
        name,
        title,
        template: archetype.id.clone(),
        race: archetype.race.clone(),
        build: Some(build(&info.derived_stats)),
        pose: Some(pose::quantise(&entity.motion)),
        target: wire_id(entity.target),
        vitals: Some(vitals(&entity.vitals, context)),
        radius_m: archetype.radius_m,
        height_m: archetype.height_m,
        owner: Some(owner(entity)),
        is_attackable: matches!(info.kind, Kind::Npc { is_attackable: true, .. }),
        talks: matches!(info.kind, Kind::Npc { talks: true, .. })
            || entity.as_object().is_some_and(|object| object.is_usable),
        properties: properties.map(|(id, json)| (id.clone(), json.to_string())).collect(),
        is_object: size.is_some(),
        size: size.map(|size| wire::Point { x: size.x, y: 0.0, z: size.y }),
        appearance: info.appearance.clone(),
        pile: if let Kind::Item(pile) = &info.kind { Some(stack(&pile.stack)) } else { None },
    }
}

fn name_and_title(
    kind: &str,
    Archetype { id, name, title, .. }: &Archetype,
    translator: Translator<'_>,
) -> (String, String) {
    (translator.name(kind, id, name), translator.attribute(kind, id, "title", title))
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

pub fn vitals(vitals: &Vitals, context @ Localized { world, translator }: Localized<'_>) -> wire::Vitals {
    let cast = |Cast { ability, duration_ms, ends_ms }: &Cast| wire::Cast {
        ability: ability.to_string(),
        name: ability_name(ability, context),
        duration_ms: *duration_ms,
        ends_ms: *ends_ms,
    };
    let details = |EffectSummary { id, stacks, until_ms }: &EffectSummary| {
        let effect = world.item_catalog.effects.get(id);
        wire::ActiveEffect {
            id: id.to_string(),
            name: translator.name("effect", id, effect.map_or(id, |effect| &effect.name)),
            stacks: *stacks,
            ends_ms: *until_ms,
            is_harmful: effect.is_some_and(|effect| effect.is_harmful),
        }
    };
    wire::Vitals {
        resources: vitals.resources.clone(),
        is_dead: vitals.death.is_some(),
        killer: wire_id(vitals.death.as_ref().map(|death| death.blow.attacker)),
        effects: vitals.effects.iter().map(|effect| effect.id.to_string()).collect(),
        effect_details: vitals.effects.iter().map(details).collect(),
        cast: vitals.cast.as_ref().map(cast),
        faction: vitals.faction.as_deref().unwrap_or_default().into(),
        pet_owner: wire_id(vitals.pet_owner.map(|owner| owner.entity)),
        is_blocking: vitals.is_blocking,
        is_attacking: vitals.is_attacking,
        party: vitals.party.map_or(0, |party| party.0),
    }
}

pub fn stack(Stack { id, item, count, worn, data }: &Stack) -> wire::Stack {
    let worn = worn.as_deref().unwrap_or_default().into();
    wire::Stack {
        id: id.0.to_string(),
        item: item.to_string(),
        count: *count,
        worn,
        data: data.json().unwrap_or_default().into(),
    }
}

pub fn event(event: &Event, context: Localized<'_>) -> event::Kind {
    match event {
        Event::Animation { id, value } => {
            event::Kind::Animation(wire::Animation { id: (*id).into(), value: *value })
        }
        Event::Said(text) => event::Kind::Said(context.translator.text(text)),
        Event::Interrupted => event::Kind::Interrupted(true),
        Event::Swing { button: which, ability, target, point, duration_ms } => {
            event::Kind::Swing(wire::Swing {
                button: which.map(button).unwrap_or_default().into(),
                kind: ability_kind(ability.kind).into(),
                target: wire_id(*target),
                duration_ms: *duration_ms,
                ability: ability.id.to_string(),
                name: ability_name(&ability.id, context),
                is_cast: ability.is_cast(),
                point: point.map(Into::into),
                radius_m: ability.radius_m,
                angle_deg: ability.angle_deg.unwrap_or(0.0),
            })
        }
        Event::Hit(blow) => event::Kind::Hit(hit(*blow)),
    }
}

/// The name of an ability. One that an item's entry defines has none.
pub fn ability_name(id: &str, Localized { world, translator }: Localized<'_>) -> String {
    let template = world.abilities.0.get(id);
    template.map(|template| translator.name("ability", id, &template.name)).unwrap_or_default()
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
        AbilityKind::Script => ability::Kind::Script,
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
