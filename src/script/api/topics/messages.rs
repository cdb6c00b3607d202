//! Speech, dialogues, and messages to and from a player's client.

use mlua::{Table, Value};

use crate::model::{Dialogue, Entity, EntityId, Hook, Message, ScriptEffect, Spawn};
use crate::script::api::checks::encode;
use crate::script::api::declaration::{Arguments, Field, HookDeclaration, KeyKind, Method, Receiver, Topic};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_MESSAGE_BYTES: usize = 4096;
const MAX_CHOICES: usize = 16;

pub fn topic() -> Topic {
    Topic {
        title: "Speech and messages",
        introduction: "[Protocol](protocol.md#scripts) describes `custom`. The guide has the rules for \
            [muted players](scripts.md#entities).",
        types: vec![("Choice", "{ id: string, text: string }")],
        hooks: hooks(),
        fields: fields(),
        methods: methods(),
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "talk",
            hook: Hook::Talk,
            key: KeyKind::Npc,
            signature: "(player: Entity, npc: Entity, choice: string?) -> ()",
            arguments: Arguments::OtherAndValue,
            is_transaction: true,
            description: "Runs when the player talks to the NPC, within `trade_m`. `choice` is nil at first, \
                then the id of a choice that `ask` offered.",
        },
        HookDeclaration {
            name: "command",
            hook: Hook::Command,
            key: KeyKind::Name,
            signature: "(player: Entity, text: string) -> ()",
            arguments: Arguments::Value,
            is_transaction: true,
            description: "Runs when the player says `/name text`, dead or alive. Case matters, and a line that \
                names no command is ordinary chat.",
        },
        HookDeclaration {
            name: "message",
            hook: Hook::Message,
            key: KeyKind::Name,
            signature: "(player: Entity, value: any) -> ()",
            arguments: Arguments::Value,
            is_transaction: true,
            description: "Runs when the client sends `custom`. Validate the value, which can be any JSON.",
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
            signature: "(text: string) -> ()",
            receiver: Receiver::Any,
            description: "Speaks to everyone in view, unless the speaker is muted.",
            implementation: Binding::method(say),
        },
        Method {
            name: "tell",
            signature: "(text: string) -> ()",
            receiver: Receiver::Player,
            description: "Shows text on the player's screen.",
            implementation: Binding::method(tell),
        },
        Method {
            name: "ask",
            signature: "(text: string, choices: { Choice }?) -> ()",
            receiver: Receiver::Player,
            description: "Opens a dialogue with up to 16 choices. Only in `on.talk`.",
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

fn say(context: &mut HookContext, id: EntityId, text: String) -> ApiResult<()> {
    context.request_effect(Some(id), ScriptEffect::Say(checked_text(text)?.into()))
}

fn tell(context: &mut HookContext, id: EntityId, text: String) -> ApiResult<()> {
    context.require_player(id, "tell")?;
    context.request_effect(Some(id), ScriptEffect::Tell(checked_text(text)?.into()))
}

fn ask(context: &mut HookContext, id: EntityId, (text, choices): (String, Option<Table>)) -> ApiResult<()> {
    let is_talking = context.hook_call.hook == Hook::Talk && context.is_subject(id);
    let npc = context.hook_call.other.filter(|_| is_talking).ok_or("`ask` is for the player of `on.talk`")?;
    let tables = choices.iter().flat_map(Table::sequence_values).take(MAX_CHOICES + 1);
    let choices: Vec<_> = tables.map(checked_choice).collect::<ApiResult<_>>()?;
    if choices.len() > MAX_CHOICES {
        return Err(format!("a dialogue has at most {MAX_CHOICES} choices"));
    }
    let dialogue = Dialogue { npc, text: checked_text(text)?, choices };
    context.request_effect(Some(id), ScriptEffect::Ask(dialogue.into()))
}

fn send(context: &mut HookContext, id: EntityId, (name, value): (String, Value)) -> ApiResult<()> {
    let json = encode(&value, MAX_MESSAGE_BYTES)?.unwrap_or_else(|| "null".into());
    context.require_player(id, "send")?;
    context.request_effect(Some(id), ScriptEffect::Send { name: checked_name(name)?.into(), json })
}

/// The id and the text of a choice.
fn checked_choice(choice: mlua::Result<Table>) -> ApiResult<(String, String)> {
    let parts = choice.and_then(|choice| Ok((choice.raw_get("id")?, choice.raw_get("text")?)));
    let (id, text) = parts.or(Err(r#"a choice is like { id = "buy", text = "Buy it" }"#))?;
    Ok((checked_name(id)?, checked_text(text)?))
}

fn checked_text(text: String) -> ApiResult<String> {
    if text.len() > Message::MAX_BYTES {
        return Err(format!("a text has at most {} bytes", Message::MAX_BYTES));
    }
    Ok(text)
}

fn checked_name(name: String) -> ApiResult<String> {
    if !(1..=Spawn::MAX_ID_BYTES).contains(&name.len()) {
        return Err(format!("a name or an id has 1 to {} bytes", Spawn::MAX_ID_BYTES));
    }
    Ok(name)
}
