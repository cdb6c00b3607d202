//! The `Player` that test files use. `tests/marchland.luau` has its types.

use std::collections::BTreeMap;

use glam::Vec2;
use mlua::{FromLuaMulti, IntoLua, MetaMethod, UserData, UserDataFields, UserDataMethods};
use serde::Serialize;
use serde_json::{Value, json};

use super::abilities::CastTarget;
use super::actions::PlayerDriver;
use super::error::{StepError, StepResult};
use super::player::PlayerId;
use super::vm::{refuse_unknown_fields, server, step, to_json, to_lua};
use crate::client::Request;
use crate::model::{CharacterUpdate, Stack, StackData};
use crate::protocol::native::json;
use crate::script::whole_number;
use crate::spelling::did_you_mean;
use crate::wire::{Entity, Window, WindowAction, pet_order, widget};

impl UserData for PlayerId {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Player");
        field(fields, "name", |player| Ok(player.name().to_owned()));
        field(fields, "id", |player| Ok(player.me()?.id));
        field(fields, "uid", |player| Ok(player.character().0));
        field(fields, "channels", |player| {
            Ok(Vec::from_iter(player.view()?.channels().can_chat.keys().cloned()))
        });
        field(fields, "map", |player| {
            Ok(player.view()?.world().and_then(|world| Some(world.map.as_ref()?.id.clone())))
        });
        field(fields, "instance", |player| Ok(player.view()?.instance().map(str::to_owned)));
        field(fields, "x", |player| Ok(f64::from(player.me()?.position().x)));
        field(fields, "z", |player| Ok(f64::from(player.me()?.position().z)));
        field(fields, "class", |player| Ok(player.me()?.template.clone()));
        field(fields, "abilities", |player| {
            Ok(Vec::from_iter(player.view()?.sheet().abilities.iter().map(|it| it.id.clone())))
        });
        field(fields, "pet", |player| Ok(player.view()?.pet().map(|pet| describe(player, pet))));
        field(fields, "level", |player| Ok(player.me()?.build.as_ref().map(|build| build.level)));
        field(fields, "experience", |player| Ok(player.view()?.sheet().experience));
        field(fields, "health", |player| Ok(health(player, player.me()?)));
        field(fields, "is_dead", |player| Ok(player.me()?.is_dead()));
        field(fields, "effects", |player| Ok(player.me()?.vitals.as_ref().map(|it| it.effects.clone())));
        field(fields, "shown", |player| Ok(player.server.players[player.id.0].screen_messages.clone()));
        field(fields, "heard", |player| Ok(player.server.players[player.id.0].chat_lines.clone()));
        field(fields, "dialogue", |player| {
            let dialogue = player.view()?.dialogue();
            let choices: Vec<_> = dialogue.choices.iter().map(|choice| &choice.id).collect();
            Ok((dialogue.npc != 0).then(|| json!({ "text": dialogue.text, "choices": choices })))
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_queries(methods);
        add_actions(methods);
        add_setup_methods(methods);
        refuse_unknown_fields(methods, "Player");
    }
}

fn add_queries(methods: &mut impl UserDataMethods<PlayerId>) {
    method(methods, "count", |player, item: String| {
        player.check_item(&item)?;
        Ok(player.view()?.bag().count(&item))
    });
    method(methods, "stacks", |player, item: Option<String>| {
        let stacks = player.stored_inventory().stacks;
        let wanted = stacks.iter().filter(|stack| item.as_ref().is_none_or(|item| **item == *stack.item));
        Ok(Vec::from_iter(wanted.map(Stack::to_value)))
    });
    method(methods, "resource", |player, name: String| {
        let resources = player.me()?.vitals.clone().unwrap_or_default().resources;
        lookup_or_hint("resource", &name, resources.into_iter().collect())
    });
    method(methods, "stat", |player, name: String| {
        lookup_or_hint("stat", &name, player.view()?.sheet().stats.clone().into_iter().collect())
    });
    method(methods, "get", |player, key: String| {
        let stored = player.stored_inventory().script_data.get(&key).cloned();
        Ok(stored.map(|json| parse(&json)))
    });
    method(methods, "property", |player, id: String| {
        lookup_or_hint("property", &id, player.server.sim.world.properties.0.clone())?;
        Ok(player.me()?.property(&id).map(parse))
    });
    method(methods, "window", |player, name: String| Ok(player.view()?.window(&name).map(describe_window)));
    method(methods, "received", |player, name: String| {
        let messages = player.server.players[player.id.0].custom_messages.iter();
        Ok(messages.filter(|(kind, _)| *kind == name).map(|(_, value)| value.clone()).collect::<Vec<_>>())
    });
    method(methods, "sees", |player, wanted: String| {
        Ok(player
            .visible_entities(&wanted)?
            .into_iter()
            .map(|entity| describe(player, entity))
            .collect::<Vec<_>>())
    });
}

fn add_actions(methods: &mut impl UserDataMethods<PlayerId>) {
    method(methods, "say", |player, text: String| player.request(Request::say(&text)));
    method(methods, "chat", |player, (channel, text): (String, String)| {
        player.request(Request::tell_channel(&channel, &text))
    });
    method(methods, "walk_to", |player, (x, z)| player.walk_to(Vec2::new(x, z)));
    method(methods, "talk", |player, npc: String| player.talk(&npc));
    method(methods, "choose", |player, choice: String| player.choose(&choice));
    method(methods, "send", |player, (name, value): (String, mlua::Value)| {
        player.request(Request::custom(&name, &to_json(&value)?.to_string()))
    });
    method(methods, "use", |player, item: String| player.request(Request::Consume(player.stack(&item)?.id)));
    method(methods, "equip", |player, item: String| player.request(Request::Equip(player.stack(&item)?.id)));
    method(methods, "drop", |player, (item, count): (String, Option<f64>)| {
        player.request(Request::Drop(player.stack(&item)?.portion(whole_number(count.unwrap_or(1.0))?)))
    });
    method(methods, "pick_up", |player, item: String| player.pick_up(&item));
    method(methods, "offer", |player, (partner, item, count): (String, Option<String>, Option<f64>)| {
        player.offer(&partner, item.as_deref(), whole_number(count.unwrap_or(1.0))?)
    });
    method(methods, "accept", |player, ()| player.accept());
    method(methods, "attack", |player, enemy: String| player.attack(&enemy).map(drop));
    method(methods, "kill", |player, enemy: String| player.kill(&enemy));
    method(methods, "cast", |player, (ability, target, z): (String, mlua::Value, Option<f32>)| {
        let target = match (to_json(&target)?, z) {
            (Value::Null, None) => CastTarget::Selected,
            (Value::String(name), None) => CastTarget::Named(name),
            (x, Some(z)) if let Some(x) = x.as_f64() => CastTarget::Point(Vec2::new(x as f32, z)),
            _ => {
                return Err("`cast` takes an ability, and then a name, or `x` and `z`, or nothing"
                    .to_owned()
                    .into());
            }
        };
        player.cast(&ability, target)
    });
    method(methods, "order_pet", |player, (order, enemy): (String, Option<String>)| {
        let kind = pet_order::Kind::from_str_name(&format!("KIND_{}", order.to_uppercase()));
        let kind = kind.ok_or_else(|| format!("{order:?} is not one of follow, stay, attack and dismiss"))?;
        let target = enemy.map(|enemy| player.find(&enemy)).transpose()?;
        player.request(Request::order_pet(kind, target.unwrap_or(0)))
    });
    method(
        methods,
        "press",
        |player, (window, action, values): (String, String, Option<BTreeMap<String, String>>)| {
            player.request(Request::WindowAction(WindowAction {
                window,
                action,
                values: values.unwrap_or_default(),
            }))
        },
    );
    method(methods, "unequip", |player, item: String| {
        player.request(Request::Unequip(player.stack(&item)?.id))
    });
    method(methods, "invite", |player, name: String| player.request(Request::Invite(name)));
    method(methods, "join_party", |player, name: String| player.request(Request::JoinParty(name)));
    method(methods, "leave_party", |player, ()| player.request(Request::LeaveParty(true)));
    method(methods, "respawn", |player, ()| player.request(Request::Respawn(true)));
    method(methods, "log_out", |player, ()| player.server.log_out(player.id));
    method(methods, "log_in", |player, ()| player.server.log_in(player.id));
    method(methods, "request", |player, message: mlua::Value| {
        let text = to_json(&message)?.to_string();
        let request = json::decode(&text)?.kind;
        player.request(
            request.ok_or_else(|| format!("{text} names no field of the protocol's `ClientMessage`"))?,
        )
    });
}

fn add_setup_methods(methods: &mut impl UserDataMethods<PlayerId>) {
    method(methods, "teleport", |player, (map, x, z, key): (String, f32, f32, Option<String>)| {
        player.teleport(&map, Vec2::new(x, z), key.as_deref())
    });
    method(methods, "give", |player, (item, count, data): (String, Option<f64>, mlua::Value)| {
        player.give(&item, whole_number(count.unwrap_or(1.0))?, &StackData::parse(to_json(&data)?)?)
    });
    method(methods, "mute", |player, ()| player.mute());
    method(methods, "delete", |player, ()| player.delete());
    method(methods, "give_experience", |player, amount: f64| {
        player.update(CharacterUpdate {
            experience: whole_number(amount)?.into(),
            ..CharacterUpdate::default()
        })
    });
    method(methods, "set", |player, (key, value): (String, mlua::Value)| {
        let json = Some(to_json(&value)?).filter(|value| !value.is_null()).map(|it| it.to_string().into());
        player.update(CharacterUpdate { script_data: [(key, json)].into(), ..CharacterUpdate::default() })
    });
}

fn field<R: Serialize + 'static>(
    fields: &mut impl UserDataFields<PlayerId>,
    name: &'static str,
    read: fn(&PlayerDriver<'_>) -> StepResult<R>,
) {
    fields.add_field_method_get(name, move |lua, &id| {
        let value = read(&PlayerDriver { server: &mut server(lua), id })?;
        to_lua(&value).into_lua(lua)
    });
}

fn method<A: FromLuaMulti + 'static, R: Serialize + 'static>(
    methods: &mut impl UserDataMethods<PlayerId>,
    name: &'static str,
    act: fn(&mut PlayerDriver<'_>, A) -> StepResult<R>,
) {
    methods.add_method(name, move |lua, &id, arguments| {
        let value = step(lua, |server| act(&mut PlayerDriver { server, id }, arguments))?;
        Ok(to_lua(&value))
    });
}

/// An entity as a test sees it.
fn describe(player: &PlayerDriver<'_>, entity: &Entity) -> Value {
    let vitals = entity.vitals.clone().unwrap_or_default();
    json!({
        "id": entity.id,
        "name": entity.name,
        "template": entity.template,
        "x": entity.position().x,
        "z": entity.position().z,
        "health": health(player, entity),
        "effects": vitals.effects,
        "stacks": Value::from_iter(vitals.effect_details.iter().map(|effect| (effect.id.clone(), effect.stacks))),
    "faction": vitals.faction,
    "is_blocking": vitals.is_blocking,
        "properties": Value::from_iter(entity.properties.iter().map(|(id, json)| (id.clone(), parse(json)))),
    })
}

/// A window as a test sees it: its title, its texts and its items in order, and the actions on offer.
fn describe_window(window: &Window) -> Value {
    let mut texts = Vec::new();
    let mut items = Vec::new();
    let mut actions = Vec::new();
    let mut waiting: Vec<_> = window.widgets.iter().rev().collect();
    while let Some(widget) = waiting.pop() {
        match &widget.kind {
            Some(widget::Kind::Text(text)) => texts.push(text),
            Some(widget::Kind::Item(item)) => items.push(&item.item),
            Some(widget::Kind::Button(button)) if button.is_enabled => actions.push(&button.action),
            Some(widget::Kind::List(list)) => waiting.extend(list.widgets.iter().rev()),
            Some(widget::Kind::Button(_) | widget::Kind::Input(_)) | None => {}
        }
    }
    json!({ "title": window.title, "texts": texts, "items": items, "actions": actions })
}

pub(super) fn parse(json: &str) -> Value {
    serde_json::from_str(json).expect("script data is JSON")
}

fn health(player: &PlayerDriver<'_>, entity: &Entity) -> u32 {
    entity.resource(&player.server.sim.world.combat.names.health)
}

/// Looks up a stat or a resource. A name that the player lacks is an error, so that a misspelt one cannot pass as 0.
fn lookup_or_hint<T: Copy>(kind: &str, name: &str, values: BTreeMap<String, T>) -> StepResult<T> {
    let missing = || format!("the player has no {kind} {name:?}{}", did_you_mean(name, values.keys()));
    values.get(name).copied().ok_or_else(|| StepError::Other(missing()))
}
