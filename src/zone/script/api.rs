//! What scripts can read of a player or an NPC, and ask it to do. `zones/starter/scripts/marchland.luau` has the
//! types, and `docs/scripts.md` the meanings.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use mlua::{
    Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, MetaMethod, Table, UserData, UserDataFields,
    UserDataMethods, UserDataRef, Value,
};

use super::hook_context::{ApiResult, HookContext};
use super::json;
use crate::content::millis;
use crate::model::{
    Dialogue, Entity, EntityId, Hook, Kind, Message, Place, Published, ScriptEffect, Spawn, TimerChange,
};
use crate::spelling::hint;

const MAX_DATA_BYTES: usize = 1024;
const MAX_MESSAGE_BYTES: usize = 4096;
const MAX_CHOICES: usize = 16;
const MAX_NEAR: usize = 64;
const MAX_COUNT: f64 = 1e9;
const MAX_SECONDS: f32 = 86_400.0;
const DEFAULT_STAY_S: f32 = 60.0;

/// The handle to a player or an NPC that scripts get.
#[derive(Clone, Copy)]
pub struct EntityRef(pub EntityId);

impl UserData for EntityRef {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("id", |_, me| Ok(me.0.0));
        field(fields, "name", |_, entity| entity.look.name.to_string());
        field(fields, "template", |_, entity| entity.look.archetype.id.clone());
        field(fields, "is_player", |_, entity| entity.is_player());
        field(fields, "is_dead", |_, entity| entity.is_dead());
        field(fields, "is_muted", |call, entity| {
            call.state_of(entity.id).is_some_and(|state| call.now_ms < state.player_script.muted_until_ms)
        });
        field(fields, "level", |_, entity| entity.look.build.level);
        field(fields, "map", |call, entity| call.world.maps[entity.motion.place.space].id.clone());
        field(fields, "x", |_, entity| entity.motion.place.position.x);
        field(fields, "z", |_, entity| entity.motion.place.position.z);
        field(fields, "health", |call, entity| entity.resource(&call.world.combat.names.health));
        field(fields, "max_health", |call, entity| {
            entity.look.build.resources.get(&call.world.combat.names.health).copied().unwrap_or(0)
        });
        field(fields, "target", |call, entity| entity.target.filter(|id| call.entity(*id).is_ok()).map(Self));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Eq, |_, me, other: UserDataRef<Self>| Ok(me.0 == other.0));
        methods.add_meta_method(MetaMethod::ToString, |lua, me, ()| {
            with_hook_context(lua, |call| Ok(call.entity(me.0)?.look.name.to_string()))
        });
        add_queries(methods);
        add_data_and_items(methods);
        add_speech(methods);
        add_actions(methods);
    }
}

fn add_queries(methods: &mut impl UserDataMethods<EntityRef>) {
    method(methods, "resource", |call, id, name: String| Ok(call.entity(id)?.resource(&name)));
    method(methods, "stat", |call, id, name: String| Ok(call.entity(id)?.look.build.stat(&name)));
    method(methods, "has_effect", |call, id, name: String| {
        Ok(call.entity(id)?.vitals.effects.iter().any(|it| **it == name))
    });
    method(methods, "distance", |call, id, other: UserDataRef<EntityRef>| {
        let from = call.entity(id)?.motion.place;
        let to = call.entity(other.0)?.motion.place;
        Ok(if from.space == to.space { from.position.xz().distance(to.position.xz()) } else { f32::INFINITY })
    });
    method(methods, "players_near", |call, id, radius_m| {
        near(call, id, radius_m, |kind| *kind == Kind::Player)
    });
    method(methods, "npcs_near", |call, id, radius_m| {
        near(call, id, radius_m, |kind| matches!(kind, Kind::Npc { .. }))
    });
}

fn add_data_and_items(methods: &mut impl UserDataMethods<EntityRef>) {
    methods.add_method("get", |lua, me, key: String| {
        json::to_lua(with_hook_context(lua, |call| call.get(me.0, &key))?.as_ref(), lua)
    });
    method(methods, "set", |call, id, (key, value): (String, Value)| {
        call.set(id, key, encode(&value, MAX_DATA_BYTES)?)
    });
    method(methods, "count", |call, id, item: String| call.count(id, &item));
    method(methods, "worn", |call, id, slot: String| {
        Ok(call.inventory_of(id)?.worn(&slot).map(|it| it.item.to_string()))
    });
    method(methods, "give", |call, id, (item, count): (String, Option<f64>)| {
        call.change_items(id, &item, whole_number(count.unwrap_or(1.0))?.into(), "give")
    });
    method(methods, "take", |call, id, (item, count): (String, Option<f64>)| {
        call.change_items(id, &item, -i64::from(whole_number(count.unwrap_or(1.0))?), "take")
    });
    method(methods, "give_experience", |call, id, amount: f64| {
        call.check_transaction(id, "give_experience")?;
        whole_number(amount).map(|amount| call.output.update.experience += u64::from(amount))
    });
}

fn add_speech(methods: &mut impl UserDataMethods<EntityRef>) {
    method(methods, "say", |call, id, text: String| {
        call.request_effect(Some(id), ScriptEffect::Say(checked_text(text)?.into()))
    });
    method(methods, "tell", |call, id, text: String| {
        call.request_effect(
            Some(call.require_kind(id, true, "tell")?),
            ScriptEffect::Tell(checked_text(text)?.into()),
        )
    });
    method(methods, "send", |call, id, (name, value): (String, Value)| {
        let json = encode(&value, MAX_MESSAGE_BYTES)?.unwrap_or("null".into());
        call.request_effect(
            Some(call.require_kind(id, true, "send")?),
            ScriptEffect::Send { name: checked_name(name)?.into(), json },
        )
    });
    method(methods, "ask", |call, id, (text, choices): (String, Option<Table>)| {
        let npc =
            call.speaker().filter(|_| id == call.me.id).ok_or("`ask` is for the player of `on.talk`")?;
        let choice = |choice: mlua::Result<Table>| {
            let parts = choice.and_then(|it| Ok((it.raw_get("id")?, it.raw_get("text")?)));
            let (id, text) = parts.or(Err(r#"a choice is like { id = "buy", text = "Buy it" }"#))?;
            Ok((checked_name(id)?, checked_text(text)?))
        };
        let choices = choices.iter().flat_map(Table::sequence_values).take(MAX_CHOICES + 1).map(choice);
        let choices: Vec<_> = choices.collect::<ApiResult<_>>()?;
        if choices.len() > MAX_CHOICES {
            return Err(format!("a dialogue has at most {MAX_CHOICES} choices"));
        }
        call.request_effect(
            Some(id),
            ScriptEffect::Ask(Dialogue { npc, text: checked_text(text)?, choices }.into()),
        )
    });
}

fn add_actions(methods: &mut impl UserDataMethods<EntityRef>) {
    method(methods, "afflict", |call, id, effect: String| {
        let effects = &call.world.item_catalog.effects;
        let unknown = || format!("no effect has the id {effect:?}{}", hint(&effect, effects.keys()));
        call.request_effect(
            Some(id),
            ScriptEffect::Afflict(
                effects.get(&*effect).ok_or_else(unknown)?.clone(),
                call.attacker(call.me.id)?,
            ),
        )
    });
    method(methods, "restore", |call, id, (name, amount): (String, f64)| {
        let resources = &call.entity(id)?.look.build.resources;
        resources
            .get(&name)
            .ok_or_else(|| format!("it has no resource {name:?}{}", hint(&name, resources.keys())))?;
        call.request_effect(Some(id), ScriptEffect::Restore(name, whole_number(amount.round())?))
    });
    method(methods, "after", |call, id, (seconds, name, value): (f32, String, Value)| {
        call.start_timer(id, timer_name(call, name)?, duration_ms(seconds)?, encode(&value, MAX_DATA_BYTES)?)
    });
    method(methods, "has_timer", |call, id, name: String| call.has_timer(id, &timer_name(call, name)?));
    method(methods, "cancel", |call, id, name: String| {
        call.request_effect(Some(id), ScriptEffect::Time(TimerChange::Cancel(timer_name(call, name)?)))
    });
    method(methods, "teleport", |call, id, (name, x, z): (String, f32, f32)| {
        let ids = call.world.maps.present().map(|(_, map)| &map.id);
        let map = call
            .world
            .maps
            .named(&name)
            .ok_or_else(|| format!("no map has the id {name:?}{}", hint(&name, ids)))?;
        let summit = call.world.maps[map].terrain.summit(Vec2::new(x, z));
        let to = call.ground(Place::on(map, summit.unwrap_or(Vec3::ZERO)), Vec2::new(x, z))?;
        call.request_effect(Some(call.require_kind(id, true, "teleport")?), ScriptEffect::Teleport(to))
    });
    method(methods, "walk_to", |call, id, (x, z): (f32, f32)| {
        let to = call.ground(call.entity(id)?.motion.place, Vec2::new(x, z))?;
        call.request_effect(Some(call.require_kind(id, false, "walk_to")?), ScriptEffect::WalkTo(to.position))
    });
    method(methods, "attack", |call, id, enemy: UserDataRef<EntityRef>| {
        let enemy = call
            .attacker(enemy.0)
            .ok()
            .filter(|enemy| enemy.character.is_some())
            .ok_or("only a player can be attacked")?;
        call.request_effect(Some(call.require_kind(id, false, "attack")?), ScriptEffect::Attack(enemy))
    });
    method(
        methods,
        "spawn",
        |call, id, (npc, x, z, seconds): (String, Option<f32>, Option<f32>, Option<f32>)| {
            let from = call.entity(id)?.motion.place;
            let ids = &call.world.npc_ids;
            let view_m = call.world.settings.view_radius_m;
            ids.get(&npc).ok_or_else(|| format!("no NPC has the id {npc:?}{}", hint(&npc, ids)))?;
            let place = call.ground(from, x.zip(z).map_or(from.position.xz(), Vec2::from))?;
            if !place.is_near(call.me.motion.place, view_m) {
                return Err(format!(
                    "an NPC is spawned within `view_radius_m`, {view_m}, of the hook's own entity"
                ));
            }
            call.request_effect(
                None,
                ScriptEffect::Summon { npc, place, stay_ms: duration_ms(seconds.unwrap_or(DEFAULT_STAY_S))? },
            )
        },
    );
}

fn with_hook_context<R>(lua: &Lua, act: impl FnOnce(&mut HookContext) -> ApiResult<R>) -> mlua::Result<R> {
    act(&mut lua.app_data_mut().expect("an entity is given only to a hook")).map_err(Error::runtime)
}

fn field<R: IntoLua + 'static>(
    fields: &mut impl UserDataFields<EntityRef>,
    name: &str,
    read: fn(&HookContext, &Entity) -> R,
) {
    fields.add_field_method_get(name, move |lua, me| {
        with_hook_context(lua, |call| Ok(read(call, call.entity(me.0)?)))
    });
}

/// Adds a method to the API. `act` must run no script, because the hook's context is borrowed meanwhile, so it must
/// read tables raw.
fn method<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
    methods: &mut impl UserDataMethods<EntityRef>,
    name: &str,
    act: fn(&mut HookContext, EntityId, A) -> ApiResult<R>,
) {
    methods.add_method(name, move |lua, me, arguments| {
        with_hook_context(lua, |call| act(call, me.0, arguments))
    });
}

/// The living entities near `id`, other than that entity, the nearest first.
fn near(
    call: &HookContext,
    id: EntityId,
    radius_m: f32,
    is_wanted: fn(&Kind) -> bool,
) -> ApiResult<Vec<EntityRef>> {
    let is_wanted = |Published { entity, .. }: &Published| {
        entity.id != id && !entity.is_dead() && is_wanted(&entity.look.kind)
    };
    let found = call.ghosts.near(
        call.entity(id)?.motion.place,
        radius_m.max(0.0).min(call.world.settings.view_radius_m),
        is_wanted,
    );
    Ok(found.into_iter().take(MAX_NEAR).map(|near| EntityRef(near.entity.id)).collect())
}

fn timer_name(call: &HookContext, name: String) -> ApiResult<Arc<str>> {
    let scripts = &call.world.scripts;
    if !scripts.has(Hook::Timer, &name) {
        return Err(format!("there is no `on.timer({name:?}, …)`{}", hint(&name, scripts.keys(Hook::Timer))));
    }
    Ok(name.into())
}

fn encode(value: &Value, most_bytes: usize) -> ApiResult<Option<Arc<str>>> {
    json::from_lua(value, most_bytes)
        .map_err(|error| if let Error::RuntimeError(why) = error { why } else { error.to_string() })
}

fn whole_number(number: f64) -> ApiResult<u32> {
    let is_whole = number.fract() == 0.0 && (0.0..=MAX_COUNT).contains(&number);
    is_whole
        .then_some(number as u32)
        .ok_or_else(|| format!("{number} is not a whole number from 0 to {MAX_COUNT}"))
}

fn duration_ms(seconds: f32) -> ApiResult<u64> {
    let is_valid = (0.0..=MAX_SECONDS).contains(&seconds);
    is_valid
        .then(|| millis(seconds))
        .ok_or_else(|| format!("{seconds} is not from 0 to {MAX_SECONDS} seconds"))
}

fn checked_text(text: String) -> ApiResult<String> {
    Some(text)
        .filter(|it| it.len() <= Message::MAX_BYTES)
        .ok_or_else(|| format!("a text has at most {} bytes", Message::MAX_BYTES))
}

fn checked_name(name: String) -> ApiResult<String> {
    let is_valid = (1..=Spawn::MAX_ID_BYTES).contains(&name.len());
    is_valid.then_some(name).ok_or_else(|| format!("a name or an id has 1 to {} bytes", Spawn::MAX_ID_BYTES))
}
