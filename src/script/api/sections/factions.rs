//! Factions, parties and threat: who is on whose side.

use mlua::UserDataRef;

use crate::model::{EntityId, NpcEffect, SnapshotEntity, ThreatEntry, VitalsEffect};
use crate::script::api::checks::{check_id, whole_number};
use crate::script::api::declaration::{Field, Function, Method, Receiver, Section};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::references::{self, ReferenceKind};

pub fn section() -> Section {
    Section {
        title: "Factions and threat",
        introduction: "[Combat](combat.md#factions) says who can fight whom.",
        fields: fields(),
        methods: methods(),
        world_functions: vec![Function {
            name: "check_faction",
            signature: "(id: string, hostile_to: string?) -> ()",
            description: "Called as a file loads, stops the world from loading unless it has this faction, and that can \
                          fight the faction `hostile_to`.",
            implementation: Binding::constructor(|lua, (id, hostile_to): (String, Option<String>)| {
                references::record(lua, ReferenceKind::Faction { hostile_to }, id.into())
            }),
        }],
        ..Section::default()
    }
}

fn fields() -> Vec<Field> {
    vec![Field {
        name: "faction",
        luau_type: "string?",
        description: "The id of its faction.",
        implementation: Binding::field(|_, entity| Ok(entity.vitals.faction.as_deref().map(String::from))),
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "set_faction",
            signature: "(faction: string?) -> ()",
            receiver: Receiver::Any,
            description: "Puts the entity in a faction. Nil goes back to that of its class or template. A player's \
                faction is saved, and an NPC's lasts until it dies. A pet always has its owner's.",
            implementation: Binding::method(set_faction),
        },
        Method {
            name: "can_harm",
            signature: "(other: Entity) -> boolean",
            receiver: Receiver::Any,
            description: "Tells whether the combat rules let the entity harm another, where they both stand.",
            implementation: Binding::method(can_harm),
        },
        Method {
            name: "party_members",
            signature: "() -> { Entity }",
            receiver: Receiver::Player,
            description: "Returns the player, and then the members of its party that are within view, dead or \
                alive.",
            implementation: Binding::method(party_members),
        },
        Method {
            name: "attack",
            signature: "(enemy: Entity) -> ()",
            receiver: Receiver::Npc,
            description: "Attacks a player or a hostile NPC, within the NPC's leash.",
            implementation: Binding::method(attack),
        },
        Method {
            name: "add_threat",
            signature: "(enemy: Entity, amount: number) -> ()",
            receiver: Receiver::Npc,
            description: "Changes an enemy's threat, as a taunt does. A point of damage is a point of threat. A \
                negative amount lowers the threat, to no less than 1.",
            implementation: Binding::method(add_threat),
        },
        Method {
            name: "threat",
            signature: "(enemy: Entity) -> number",
            receiver: Receiver::Npc,
            description: "Returns an enemy's threat. Only in the NPC's own hooks.",
            implementation: Binding::method(threat),
        },
        Method {
            name: "enemies",
            signature: "() -> { Entity }",
            receiver: Receiver::Npc,
            description: "Returns those that the NPC is fighting, with the most threat first. Only in the NPC's \
                own hooks.",
            implementation: Binding::method(enemies),
        },
    ]
}

fn set_faction(context: &mut HookContext, id: EntityId, faction: Option<String>) -> ApiResult<()> {
    context.require_player_or_npc(id, "set_faction")?;
    let factions = &context.host.world().factions.0;
    let resolve = |id: String| {
        check_id("faction", &id, factions.get_key_value(&*id).map(|(id, _)| id.clone()), factions.keys())
    };
    let faction = faction.map(resolve).transpose()?;
    context.request_effect(Some(id), VitalsEffect::SetFaction(faction))
}

fn can_harm(context: &mut HookContext, id: EntityId, other: UserDataRef<handle::Entity>) -> ApiResult<bool> {
    Ok(context.surroundings()?.may_harm(context.entity(id)?, context.entity(other.0)?))
}

fn party_members(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<Vec<handle::Entity>> {
    context.require_player(id, "party_members")?;
    let player = context.entity(id)?;
    let is_member = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        entity.is_player()
            && entity.id != id
            && entity.vitals.party.is_some_and(|it| Some(it) == player.vitals.party)
    };
    let surroundings = context.surroundings()?;
    let others = surroundings.near(player.motion.place, surroundings.view_radius_m(), &is_member);
    Ok([id].into_iter().chain(others.iter().map(|near| near.entity.id)).map(handle::Entity).collect())
}

fn attack(context: &mut HookContext, id: EntityId, enemy: UserDataRef<handle::Entity>) -> ApiResult<()> {
    add_threat(context, id, (enemy, 1.0))
}

fn add_threat(
    context: &mut HookContext,
    id: EntityId,
    (enemy, amount): (UserDataRef<handle::Entity>, f64),
) -> ApiResult<()> {
    if !context.entity(id)?.is_npc() {
        return Err("`attack` and `add_threat` are only for NPCs".into());
    } else if context.entity(enemy.0)?.as_object().is_some() {
        return Err("only a player or an NPC can be attacked".into());
    }
    let change = i64::from(whole_number(amount.round().abs())?) * amount.signum() as i64;
    context.request_effect(Some(id), NpcEffect::AddThreat(context.attacker(enemy.0)?, change))
}

fn threat(context: &mut HookContext, id: EntityId, enemy: UserDataRef<handle::Entity>) -> ApiResult<u64> {
    Ok(threats(context, id)?
        .iter()
        .find(|entry| entry.attacker.id == enemy.0)
        .map_or(0, |entry| entry.threat))
}

fn enemies(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<Vec<handle::Entity>> {
    Ok(threats(context, id)?.iter().map(|entry| handle::Entity(entry.attacker.id)).collect())
}

/// The entries of an NPC's threat table that are in sight, with the most threat first.
fn threats(context: &HookContext, id: EntityId) -> ApiResult<Vec<&ThreatEntry>> {
    let subject = context.as_subject(id).filter(|subject| subject.entity.is_npc());
    let table = &subject.ok_or("an NPC's threat is only for its own hooks")?.threats;
    let mut entries: Vec<_> =
        table.values().filter(|it| it.threat > 0 && context.entity(it.attacker.id).is_ok()).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.threat));
    Ok(entries)
}
