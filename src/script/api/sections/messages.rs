//! Speech, dialogues, and messages to and from a player's client.

use mlua::{Table, Value};

use crate::model::{Dialogue, Entity, EntityId, Hook, Notice, PlayerEffect, ScriptEffect, Text};
use crate::script::api::checks::{checked_name, encode};
use crate::script::api::declaration::{
    Field, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::api::text;
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_CHOICES: usize = 16;

pub fn section() -> Section {
    Section {
        title: "Speech and messages",
        introduction: "A `Text` is a string, or a [message to translate](translations.md). \
            [Protocol](protocol.md#scripts) describes `custom`. The guide has the rules for \
            [muted players](scripts.md#entities).",
        types: vec![
            ("Text", "string | { [string]: any }"),
            ("Choice", "{ id: string, text: any }"),
            ("Channel", r#""say" | "world" | "party" | "whisper" | "name" | string"#),
        ],
        hooks: hooks(),
        fields: fields(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "talk",
            hook: Hook::Talk,
            key: KeyKind::Npc,
            signature: "(player: Entity, npc: Entity, choice: string?) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player talks to the NPC, within `trade_m`. `choice` is nil at first, \
                then the id of a choice that `ask` offered.",
        },
        HookDeclaration {
            name: "command",
            hook: Hook::Command,
            key: KeyKind::Name,
            signature: "(player: Entity, text: string) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player says `/name text`, dead or alive. Case matters, and a line that \
                names no command is ordinary chat.",
        },
        HookDeclaration {
            name: "message",
            hook: Hook::Message,
            key: KeyKind::Name,
            signature: "(player: Entity, value: any) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the client sends `custom`. Validate the value, which can be any JSON.",
        },
        HookDeclaration {
            name: "chat",
            hook: Hook::Chat,
            key: KeyKind::None,
            signature: "(player: Entity?, channel: Channel, text: string) -> ...any",
            mode: HookMode::ReadOnly,
            returns: Returns::AllowDenyOrRewrite,
            description: "Runs before a line of chat on any channel is sent, and before a new account or character \
                gets its name. Return a string to send that in its place, or \
                [refuse](scripts.md#refusing). For a name, `player` is nil. \
                A name cannot be rewritten, so any other string refuses \
                it.",
        },
    ]
}

fn fields() -> Vec<Field> {
    vec![Field {
        name: "is_muted",
        luau_type: "boolean",
        description: "Whether an operator has muted it.",
        implementation: Binding::field(is_muted),
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "say",
            signature: "(text: Text) -> ()",
            receiver: Receiver::Any,
            description: "Speaks to everyone in view, unless the speaker is muted.",
            implementation: Binding::method(say),
        },
        Method {
            name: "tell",
            signature: "(text: Text) -> ()",
            receiver: Receiver::Player,
            description: "Shows text on the player's screen.",
            implementation: Binding::method(tell),
        },
        Method {
            name: "ask",
            signature: "(text: Text, choices: { Choice }?) -> ()",
            receiver: Receiver::Player,
            description: "Opens a dialogue with up to 16 choices. Only in `on.talk` and `on.interact`.",
            implementation: Binding::method(ask),
        },
        Method {
            name: "send",
            signature: "(name: string, value: any) -> ()",
            receiver: Receiver::Player,
            description: "Sends `custom` to the player's client.",
            implementation: Binding::method(send),
        },
    ]
}

fn is_muted(context: &HookContext, entity: &Entity) -> ApiResult<bool> {
    let now_ms = context.host.now_ms();
    Ok(context.state_of(entity.id).is_some_and(|state| now_ms < state.player_script.muted_until_ms))
}

fn say(context: &mut HookContext, id: EntityId, text: Value) -> ApiResult<()> {
    context.request_effect(Some(id), ScriptEffect::Say(text::from_lua(context, &text)?))
}

fn tell(context: &mut HookContext, id: EntityId, text: Value) -> ApiResult<()> {
    context.require_player(id, "tell")?;
    context.request_effect(Some(id), PlayerEffect::Tell(text::from_lua(context, &text)?))
}

fn ask(context: &mut HookContext, id: EntityId, (text, choices): (Value, Option<Table>)) -> ApiResult<()> {
    let is_talking = matches!(context.hook_call.hook, Hook::Talk | Hook::Interact) && context.is_subject(id);
    let npc =
        context.hook_call.other().filter(|_| is_talking).ok_or("`ask` is for the player of `on.talk`")?;
    let tables = choices.iter().flat_map(Table::sequence_values).take(MAX_CHOICES + 1);
    let choices: Vec<_> = tables.map(|choice| checked_choice(context, choice)).collect::<ApiResult<_>>()?;
    if choices.len() > MAX_CHOICES {
        return Err(format!("a dialogue has at most {MAX_CHOICES} choices"));
    }
    let dialogue = Dialogue { npc, text: text::from_lua(context, &text)?, choices };
    context.request_effect(Some(id), PlayerEffect::Ask(dialogue.into()))
}

fn send(context: &mut HookContext, id: EntityId, (name, value): (String, Value)) -> ApiResult<()> {
    let json = encode(&value, Notice::MAX_CUSTOM_BYTES)?.unwrap_or_else(|| "null".into());
    context.require_player(id, "send")?;
    context.request_effect(Some(id), PlayerEffect::Send { name: checked_name(name)?.into(), json })
}

/// The id and the text of a choice.
fn checked_choice(context: &HookContext, choice: mlua::Result<Table>) -> ApiResult<(String, Text)> {
    let parts = choice.and_then(|choice| Ok((choice.raw_get("id")?, choice.raw_get("text")?)));
    let parts = parts.ok().filter(|(_, text): &(String, Value)| !text.is_nil());
    let (id, text) = parts.ok_or(r#"a choice is like { id = "buy", text = "Buy it" }"#)?;
    Ok((checked_name(id)?, text::from_lua(context, &text)?))
}
