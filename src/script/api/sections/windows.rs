//! Windows, which a script shows with no client code.

use std::sync::Arc;

use mlua::Value;
use serde::Deserialize;
use serde_json::Value as Tree;

use crate::model::{EntityId, Hook, PlayerEffect, ScriptEffect, StackData, Widget, Window};
use crate::script::WorldData;
use crate::script::api::checks::{check_id, checked_name};
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::api::text;
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_WINDOW_BYTES: usize = 32_768;

/// A window as a script writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WindowTable {
    title: Option<Tree>,
    #[serde(default)]
    widgets: Vec<WidgetTable>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum WidgetTable {
    Text { text: Tree },
    Item { item: String, count: Option<u32>, data: Option<Tree> },
    Button { text: Tree, action: String, enabled: Option<bool> },
    Input { id: String, label: Option<Tree>, value: Option<String> },
    List { horizontal: Option<bool>, widgets: Vec<WidgetTable> },
}

pub fn section() -> Section {
    Section {
        title: "Windows",
        introduction: "[Windows](windows.md) is the guide, and lists the widgets.",
        types: vec![("Window", "{ title: Text?, widgets: { any } }")],
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "window",
        hook: Hook::Window,
        key: KeyKind::Name,
        signature: "(player: Entity, action: string, values: { [string]: string }, source: Entity?) -> ()",
        mode: HookMode::Transaction,
        returns: Returns::Nothing,
        description: "Runs when the player presses an enabled button of the open window. `values` has what the \
                player has typed, by the ids of the window's inputs. `source` is the NPC or the object \
            that opened the window, if one did.",
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "open",
            signature: "(name: string, window: Window) -> ()",
            receiver: Receiver::Player,
            description: "Shows a window, in place of any of that name. A ninth window closes one of the others.",
            implementation: Binding::method(open),
        },
        Method {
            name: "close",
            signature: "(name: string) -> ()",
            receiver: Receiver::Player,
            description: "Closes a window.",
            implementation: Binding::method(close),
        },
        Method {
            name: "is_open",
            signature: "(name: string) -> boolean",
            receiver: Receiver::Player,
            description: "Tells whether the player has a window open.",
            implementation: Binding::method(is_open),
        },
    ]
}

fn open(context: &mut HookContext, id: EntityId, (name, window): (String, Value)) -> ApiResult<()> {
    context.require_player(id, "open")?;
    let name: Arc<str> = checked_name(name)?.into();
    let WindowTable { title, widgets } = serde_json::from_value(text::tree_of(&window, MAX_WINDOW_BYTES)?)
        .map_err(|error| format!("this is not a window: {error}"))?;
    let world = context.host.world();
    let window = Window {
        title: text::from_tree(world.translations, title.unwrap_or("".into()))?,
        widgets: build_widgets(world, widgets)?,
        anchor: anchor(context, id, &name),
    };
    context.request_effect(Some(id), PlayerEffect::SetWindow(name, Some(window.into())))
}

fn close(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<()> {
    context.require_player(id, "close")?;
    context.request_effect(Some(id), PlayerEffect::SetWindow(checked_name(name)?.into(), None))
}

fn is_open(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<bool> {
    let latest = context.output.effects_on(id).rev().find_map(|effect| match effect {
        ScriptEffect::Player(PlayerEffect::SetWindow(other, window)) if **other == name => {
            Some(window.is_some())
        }
        _ => None,
    });
    let windows = &context.state_of(id).ok_or("`is_open` is only for players")?.player_script.windows;
    Ok(latest.unwrap_or(windows.contains_key(name.as_str())))
}

/// The NPC or the object that a window belongs to. A window that is open keeps its own. A new one takes that of the
/// conversation, or of the window, whose hook opens it.
fn anchor(context: &HookContext, player: EntityId, name: &str) -> Option<EntityId> {
    let windows = &context.state_of(player)?.player_script.windows;
    let call = &context.hook_call;
    match (windows.get(name), call.hook) {
        (Some(open), _) if open.anchor.is_none() => None,
        (_, Hook::Talk | Hook::Interact) if context.is_subject(player) => call.other(),
        (Some(open), _) => open.anchor,
        (None, Hook::Window) => windows.get(&call.key)?.anchor,
        (None, _) => None,
    }
}

fn build_widgets(world: WorldData<'_>, tables: Vec<WidgetTable>) -> ApiResult<Vec<Widget>> {
    tables.into_iter().map(|table| build_widget(world, table)).collect()
}

fn build_widget(world: WorldData<'_>, table: WidgetTable) -> ApiResult<Widget> {
    let text_of = |tree| text::from_tree(world.translations, tree);
    Ok(match table {
        WidgetTable::Text { text } => Widget::Text(text_of(text)?),
        WidgetTable::Item { item, count, data } => {
            let items = &world.item_catalog.items;
            let item = world.item_renames.get(&item).unwrap_or(&item);
            // A stack in a container may be of an item that the world no longer has. Such a widget has the stack's data.
            let known = items
                .get(item.as_str())
                .map(|it| it.id.clone())
                .or(data.is_some().then(|| item.as_str().into()));
            let item = check_id("item", item, known, items.keys())?;
            Widget::Item {
                item,
                count: count.unwrap_or(1),
                data: StackData::parse(data.unwrap_or_default())?,
            }
        }
        WidgetTable::Button { text, action, enabled } => Widget::Button {
            text: text_of(text)?,
            action: checked_name(action)?,
            is_enabled: enabled.unwrap_or(true),
        },
        WidgetTable::Input { id, label, value } => Widget::Input {
            id: checked_name(id)?,
            label: text_of(label.unwrap_or("".into()))?,
            value: value.unwrap_or_default(),
        },
        WidgetTable::List { horizontal, widgets } => Widget::List {
            is_horizontal: horizontal.unwrap_or(false),
            widgets: build_widgets(world, widgets)?,
        },
    })
}
