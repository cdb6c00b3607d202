//! Channels, which carry chat and scripts' messages to groups of players wherever they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use mlua::Value;

use crate::model::{Channel, EntityId, Message, Notice, PlayerEffect, Publication, ScriptEffect};
use crate::script::api::checks::{checked_name, encode, shared_key};
use crate::script::api::declaration::{Function, Method, Receiver, Section};
use crate::script::api::handle::{Binding, World};
use crate::script::api::text;
use crate::script::hook_context::{ApiResult, HookContext};

pub fn section() -> Section {
    Section {
        title: "Channels",
        introduction: "Channels are not stored, so join them in `on.login`. What a transaction sends goes out after its \
            commit, to whoever is online then. [Shared state](shared-state.md#channels) is the guide.",
        methods: methods(),
        world_functions: world_functions(),
        ..Section::default()
    }
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "join",
            signature: "(channel: string, can_chat: boolean?) -> ()",
            receiver: Receiver::Player,
            description: "Puts the player in a channel until it logs out. It can chat there unless `can_chat` is false.",
            implementation: Binding::method(join),
        },
        Method {
            name: "leave",
            signature: "(channel: string) -> ()",
            receiver: Receiver::Player,
            description: "Takes the player out of a channel.",
            implementation: Binding::method(leave),
        },
        Method {
            name: "chat",
            signature: "(channel: string, text: string) -> ()",
            receiver: Receiver::Player,
            description: "Speaks for the player on a joined channel, as if it had typed the line. Mutes, `on.chat` and \
                ignore lists apply.",
            implementation: Binding::method(chat),
        },
    ]
}

fn world_functions() -> Vec<Function<World>> {
    vec![
        Function {
            name: "publish",
            signature: "(channel: string, name: string, value: any) -> ()",
            description: "Sends `custom` to the client of every player in the channel.",
            implementation: Binding::function(publish),
        },
        Function {
            name: "announce",
            signature: "(text: Text, channel: string?) -> ()",
            description: "Shows text on the screen of everyone online, or of everyone in the channel.",
            implementation: Binding::function(announce),
        },
    ]
}

fn join(
    context: &mut HookContext,
    id: EntityId,
    (channel, may_chat): (String, Option<bool>),
) -> ApiResult<()> {
    context.require_player(id, "join")?;
    let channel = channel_name(channel)?;
    let mut joined =
        BTreeSet::from_iter(context.state_of(id).into_iter().flat_map(|it| it.player_script.channels.keys()));
    for effect in context.output.effects_on(id) {
        match effect {
            ScriptEffect::Player(PlayerEffect::JoinChannel { channel, .. }) => _ = joined.insert(channel),
            ScriptEffect::Player(PlayerEffect::LeaveChannel(channel)) => _ = joined.remove(channel),
            _ => {}
        }
    }
    if joined.len() >= Channel::MAX_JOINED && !joined.contains(&channel) {
        return Err(format!("a player is in at most {} channels", Channel::MAX_JOINED));
    }
    context
        .request_effect(Some(id), PlayerEffect::JoinChannel { channel, may_chat: may_chat.unwrap_or(true) })
}

fn leave(context: &mut HookContext, id: EntityId, channel: String) -> ApiResult<()> {
    context.require_player(id, "leave")?;
    context.request_effect(Some(id), PlayerEffect::LeaveChannel(channel_name(channel)?))
}

fn chat(context: &mut HookContext, id: EntityId, (channel, text): (String, String)) -> ApiResult<()> {
    context.require_transaction_of(id, "chat")?;
    if text.len() > Message::MAX_BYTES {
        return Err(format!("a text has at most {} bytes", Message::MAX_BYTES));
    }
    context
        .request_effect(Some(id), PlayerEffect::Chat { channel: channel_name(channel)?, text: text.into() })
}

fn publish(context: &mut HookContext, (channel, name, value): (String, String, Value)) -> ApiResult<()> {
    let json = encode(&value, Notice::MAX_CUSTOM_BYTES)?.unwrap_or_else(|| "null".into());
    send(context, Some(channel), Notice::Custom { name: checked_name(name)?.into(), json })
}

fn announce(context: &mut HookContext, (text, channel): (Value, Option<String>)) -> ApiResult<()> {
    send(context, channel, Notice::Message(Message::OnScreen(text::from_lua(context, &text)?)))
}

fn send(context: &mut HookContext, channel: Option<String>, notice: Notice) -> ApiResult<()> {
    let publication = Publication { channel: channel.map(channel_name).transpose()?, notice };
    context.request_effect(None, ScriptEffect::Publish(publication.into()))
}

fn channel_name(name: String) -> ApiResult<Arc<str>> {
    if Channel::RESERVED_NAMES.contains(&&*name) {
        return Err(format!("{name:?} is one of the server's own channels; choose another name"));
    }
    shared_key(name)
}
