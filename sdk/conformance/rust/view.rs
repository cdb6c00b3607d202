//! Describes the client's view and its events to the scenario.

use std::collections::{BTreeMap, BTreeSet};

use marchland::client::{Client, News, View};
use marchland::wire::{Entity, Widget, event, notice, widget};
use serde_json::{Map, Value, json};

pub const RESUMING: &str = "resuming";

#[derive(Default)]
pub struct Observer {
    pub events: Vec<Value>,
    /// The name of the character that is being played.
    pub character: String,
    /// The names of all the windows that have been opened.
    windows: BTreeSet<String>,
    /// Each entity's properties as they were last reported, by its id.
    properties: BTreeMap<i32, BTreeMap<String, String>>,
}

/// The name of an enum's value as the libraries give it, such as `name_taken` for `REASON_NAME_TAKEN`.
pub fn short_name(wire_name: &str) -> String {
    wire_name.split_once('_').unwrap_or_default().1.to_lowercase()
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).expect("the server sends JSON")
}

impl Observer {
    pub fn observe(&mut self, news: &News, view: &View) {
        let name = |id: &i32| view.get(*id).map(|entity| &entity.name);
        let event = match news {
            News::Appeared(id) => json!(["entity_entered", name(id)]),
            News::Vanished(entity) => json!(["entity_left", entity.name]),
            News::Changed(id) => return self.observe_properties(view.get(*id)),
            News::Event(id, event::Kind::Hit(hit)) => json!(["entity_hit", name(id), hit.amount]),
            News::Event(id, event::Kind::Said(text)) => json!(["chat_received", "say", name(id), text]),
            News::Notice(notice::Kind::Chat(chat)) => {
                json!(["chat_received", short_name(chat.channel().as_str_name()), chat.from, chat.text])
            }
            News::Notice(notice::Kind::Custom(custom)) => {
                json!(["custom_received", custom.name, parse(&custom.json)])
            }
            News::Notice(notice::Kind::Window(window)) => {
                self.windows.insert(window.name.clone());
                json!([if window.is_open { "window_changed" } else { "window_closed" }, window.name])
            }
            News::Notice(notice::Kind::Refused(why)) => {
                json!(["refused", short_name(why.reason().as_str_name())])
            }
            News::Notice(notice::Kind::Invited(name)) => json!(["invited", name]),
            News::Notice(notice::Kind::Bag(_)) => json!(["bag_changed"]),
            News::Notice(notice::Kind::Teleported(_)) => json!(["teleported"]),
            _ => return,
        };
        self.events.push(event);
    }

    fn observe_properties(&mut self, entity: Option<&Entity>) {
        let Some(entity) = entity else { return };
        let before = self.properties.insert(entity.id, entity.properties.clone()).unwrap_or_default();
        for (name, json) in entity.properties.iter().filter(|(name, json)| before.get(*name) != Some(json)) {
            self.events.push(json!(["property_changed", entity.name, name, parse(json)]));
        }
    }

    pub fn describe(&self, client: Option<&Client>, is_resuming: bool) -> Value {
        let empty = View::default();
        let view = client.map_or(&empty, Client::view);
        let state = match client {
            None if is_resuming => RESUMING,
            None => "disconnected",
            Some(_) if view.world().is_none() => "lobby",
            Some(_) => "playing",
        };
        let clock_ms = view.tick() * view.world().map_or(0, |world| u64::from(world.tick_ms));
        let catalog = view.catalog().cloned().unwrap_or_default();
        let characters = view.account().into_iter().flat_map(|account| &account.characters);
        let trade = view.trading();
        let windows = self.windows.iter().filter_map(|name| view.window(name));
        json!({
            "state": state,
            "secret": client.map(Client::secret),
            "me": view.me().map_or(0, |me| me.id),
            "characters": list(characters, |character| json!(character.name)),
            "entities": list(view.entities(), |entity| describe_entity(entity, clock_ms)),
            "bag": list(&view.bag().stacks, |stack| json!({ "id": stack.id, "item": stack.item, "count": stack.count })),
            "abilities": list(&view.sheet().abilities, |ability| json!(ability.id)),
            "cooldowns_left_ms": object(&view.cooldowns().ready_ms, |ms| json!(ms.saturating_sub(clock_ms))),
            "party": view.party().members,
            "trade": {
                "with": trade.with,
                "theirs": trade.theirs.as_ref().map(|offer| list(&offer.stacks, |it| json!({ "item": it.item, "count": it.count }))),
                "requests": trade.suitors,
            },
            "dialogue": {
                "text": view.dialogue().text,
                "choices": list(&view.dialogue().choices, |choice| json!(choice.id)),
            },
            "windows": object(windows.map(|window| (&window.name, window)), |window| describe_window(&window.title, &window.widgets)),
            "catalog": {
                "items": object(&catalog.items, |item| json!(item.name)),
                "abilities": object(&catalog.abilities, |ability| json!(ability.name)),
                "effects": object(&catalog.effects, |effect| json!(effect.name)),
            },
            "events": self.events,
        })
    }
}

fn describe_entity(entity: &Entity, clock_ms: u64) -> Value {
    let vitals = entity.vitals.clone().unwrap_or_default();
    let zone = entity.owner.unwrap_or_default();
    let effects = vitals.effect_details.iter().map(|effect| (&effect.id, effect.ends_ms));
    json!({
        "id": entity.id,
        "name": entity.name,
        "template": entity.template,
        "position": entity.position().to_array(),
        "server_position": entity.position().to_array(),
        "zone": [zone.column, zone.row],
        "resources": vitals.resources,
        "is_dead": vitals.is_dead,
        "properties": object(&entity.properties, |json| parse(json)),
        "cast_left_ms": vitals.cast.as_ref().map_or(0, |cast| cast.ends_ms.saturating_sub(clock_ms)),
        "effects_left_ms": object(effects, |ends_ms| json!(ends_ms.saturating_sub(clock_ms))),
    })
}

fn describe_window(title: &str, widgets: &[Widget]) -> Value {
    let mut texts = Vec::new();
    let mut actions = Vec::new();
    let mut pending: Vec<_> = widgets.iter().rev().collect();
    while let Some(widget) = pending.pop() {
        match &widget.kind {
            Some(widget::Kind::Text(text)) => texts.push(text),
            Some(widget::Kind::Button(button)) => actions.push(&button.action),
            Some(widget::Kind::List(list)) => pending.extend(list.widgets.iter().rev()),
            _ => {}
        }
    }
    json!({ "title": title, "texts": texts, "actions": actions })
}

fn list<T>(items: impl IntoIterator<Item = T>, describe: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(describe).collect()
}

fn object<'a, T>(entries: impl IntoIterator<Item = (&'a String, T)>, describe: impl Fn(T) -> Value) -> Value {
    entries.into_iter().map(|(key, value)| (key.clone(), describe(value))).collect::<Map<_, _>>().into()
}
