//! Decodes a client's bytes into requests.

use std::num::NonZeroU32;

use glam::Vec2;
use prost::Message;
use uuid::Uuid;

use super::split_frame;
use super::wire::client_message::Kind;
use super::wire::{self, ClientMessage, VERSION, pet_order};
use crate::content::CharacterOptions;
use crate::model::{
    AbilityChoice, AbilityRequest, Button, Channel, ClientCommand, ClientRequestId, CloseReason, EntityId,
    ItemCommand, MoveInput, PartyRequest, PetOrder, ScriptCommand, Secret, Seq, StackId, TradeCommand,
};
use crate::protocol::{AccountRequest, ClientCredential, LoginRequest, LoginStage, Request};

pub fn decode(bytes: &[u8], max_bytes: u32) -> Result<Option<(Request, usize)>, CloseReason> {
    let Some((frame, length)) = split_frame(bytes, max_bytes)? else {
        return Ok(None);
    };
    let ClientMessage { kind, request_id } = ClientMessage::decode(frame).map_err(malformed)?;
    let request_id =
        NonZeroU32::new(request_id).filter(|_| !kind.as_ref().is_some_and(Kind::ignores_request_id));
    let request = kind.map_or(Ok(Request::Unknown), to_request)?;
    let request = match request_id {
        Some(id) => Request::WithId(ClientRequestId(id), request.into()),
        None => request,
    };
    Ok(Some((request, length)))
}

impl Kind {
    /// Whether the request has an answer of its own or none, and so gets no `done` or `Refused` for its id.
    pub(crate) fn ignores_request_id(&self) -> bool {
        matches!(
            self,
            Self::Hello(_)
                | Self::Play(_)
                | Self::Ping(_)
                | Self::KeepAlive(_)
                | Self::LogOut(_)
                | Self::MoveInput(_)
        )
    }
}

fn to_request(kind: Kind) -> Result<Request, CloseReason> {
    let item = |command| Request::Command(ClientCommand::Item(command));
    let trade = |command| Request::Command(ClientCommand::Trade(command));
    let script = |command| Request::Command(ClientCommand::Script(command));
    Ok(match kind {
        Kind::Hello(hello) => Request::Login(login_request(hello)?.into()),
        Kind::Ping(nonce) => Request::Ping(nonce),
        Kind::MoveTo(point) => Request::Command(ClientCommand::MoveTo(point.into())),
        Kind::MoveInput(wire::MoveInput { number, offset, heading, stops, last_received_tick }) => {
            let offset = offset.map_or(Vec2::ZERO, |point| Vec2::new(point.x, point.z));
            Request::MoveInput(number, MoveInput { offset, heading, stops, last_received_tick })
        }
        Kind::Steer(point) => Request::Command(ClientCommand::Steer(Vec2::new(point.x, point.z))),
        Kind::GoTo(point) => Request::Command(ClientCommand::GoTo(point.into())),
        Kind::Turn(heading) => Request::Command(ClientCommand::Turn(heading)),
        Kind::ShowDirection(point) => Request::Command(ClientCommand::ShowDirection(point.into())),
        Kind::Animate(wire::Animation { id, value }) => {
            let id = id.try_into().map_err(|_| malformed(format!("the animation id {id} is over 255")))?;
            Request::Command(ClientCommand::Animate { id, value })
        }
        Kind::Chat(chat) => {
            let channel = match wire::Channel::try_from(chat.channel) {
                Ok(wire::Channel::Say) => Channel::Say,
                Ok(wire::Channel::World) => Channel::World,
                Ok(wire::Channel::Whisper) => Channel::Whisper { to: chat.to },
                Ok(wire::Channel::Party) => Channel::Party,
                Ok(wire::Channel::Joined) => Channel::Joined(chat.to),
                Err(_) => return Ok(Request::Unknown),
            };
            Request::Chat(channel, chat.text)
        }
        Kind::Target(id) => Request::Command(ClientCommand::Target(optional_entity_id(id))),
        Kind::Act(message) => {
            ability_request(message).map(ClientCommand::UseAbility).map_or(Request::Unknown, Request::Command)
        }
        Kind::AutoAttack(message) => {
            ability_request(message).map(ClientCommand::AutoAttack).map_or(Request::Unknown, Request::Command)
        }
        Kind::StopAttack(_) => Request::Command(ClientCommand::StopAttack),
        Kind::Respawn(_) => Request::Command(ClientCommand::Respawn),
        Kind::Equip(id) => item(ItemCommand::Equip(parse_stack_id(&id)?)),
        Kind::Unequip(id) => item(ItemCommand::Unequip(parse_stack_id(&id)?)),
        Kind::Consume(id) => item(ItemCommand::Use(parse_stack_id(&id)?)),
        Kind::PickUp(id) => item(ItemCommand::PickUp(EntityId(id))),
        Kind::Drop(message) => item(ItemCommand::Drop(parse_stack_id(&message.stack)?, message.count)),
        Kind::Destroy(message) => item(ItemCommand::Destroy(parse_stack_id(&message.stack)?, message.count)),
        Kind::Split(message) => item(ItemCommand::Split(parse_stack_id(&message.stack)?, message.count)),
        Kind::Merge(message) => item(ItemCommand::Merge {
            from: parse_stack_id(&message.from)?,
            into: parse_stack_id(&message.into)?,
        }),
        Kind::Offer(message) => {
            let stacks = message
                .portions
                .iter()
                .map(|portion| parse_stack_id(&portion.stack).map(|id| (id, portion.count)));
            trade(TradeCommand::Offer {
                with: EntityId(message.with),
                stacks: stacks.collect::<Result<_, _>>()?,
            })
        }
        Kind::Accept(number) => trade(TradeCommand::Accept(Seq(number))),
        Kind::CancelTrade(_) => trade(TradeCommand::Cancel),
        Kind::Invite(name) => Request::Party(PartyRequest::Invite(name)),
        Kind::JoinParty(name) => Request::Party(PartyRequest::Join(name)),
        Kind::Kick(name) => Request::Party(PartyRequest::Kick(name)),
        Kind::LeaveParty(_) => Request::Party(PartyRequest::Leave),
        Kind::Talk(wire::Talk { npc, choice }) => script(
            optional_entity_id(npc)
                .map_or(ScriptCommand::EndTalk, |npc| ScriptCommand::Talk { npc, choice: non_empty(choice) }),
        ),
        Kind::Custom(wire::Custom { name, json }) => script(ScriptCommand::Custom {
            name: name.into(),
            json: non_empty(json).map_or("null".into(), Into::into),
        }),
        Kind::WindowAction(wire::WindowAction { window, action, values }) => {
            Request::Command(ClientCommand::Script(ScriptCommand::WindowAction {
                window: window.into(),
                action,
                values,
            }))
        }
        Kind::CloseWindow(name) => {
            Request::Command(ClientCommand::Script(ScriptCommand::CloseWindow(name.into())))
        }
        Kind::PetOrder(message) => {
            pet_order(message).map(ClientCommand::Pet).map_or(Request::Unknown, Request::Command)
        }
        Kind::KeepAlive(_) => Request::NoOp,
        Kind::LogOut(_) => Request::LogOut,
        Kind::Play(message) => Request::SelectCharacter {
            name: message.name,
            options: CharacterOptions { class: non_empty(message.class), appearance: message.appearance },
        },
        Kind::SetPassword(message) => Request::Account(AccountRequest::SetPassword {
            old: Secret(message.old),
            new: Secret(message.new),
        }),
        Kind::DeleteCharacter(name) => Request::Account(AccountRequest::DeleteCharacter(name)),
        Kind::Ignore(name) => Request::Account(AccountRequest::Ignore(name)),
        Kind::Unignore(name) => Request::Account(AccountRequest::Unignore(name)),
        Kind::Report(message) => {
            Request::Account(AccountRequest::Report { reported_name: message.name, reason: message.reason })
        }
    })
}

fn optional_entity_id(id: i32) -> Option<EntityId> {
    (id != 0).then_some(EntityId(id))
}

fn ability_request(wire::Order { button, target, ability, point }: wire::Order) -> Option<AbilityRequest> {
    let ability = match non_empty(ability) {
        Some(id) => AbilityChoice::Id(id.into()),
        None => AbilityChoice::Button(*Button::ALL.get(usize::try_from(button).ok()?)?),
    };
    Some(AbilityRequest {
        point: point.map(Into::into),
        ..AbilityRequest::new(ability, (target != 0).then_some(EntityId(target)))
    })
}

fn pet_order(wire::PetOrder { kind, target }: wire::PetOrder) -> Option<PetOrder> {
    Some(match pet_order::Kind::try_from(kind).ok()? {
        pet_order::Kind::Follow => PetOrder::Follow,
        pet_order::Kind::Stay => PetOrder::Stay,
        pet_order::Kind::Attack => PetOrder::Attack(EntityId(target)),
        pet_order::Kind::Dismiss => PetOrder::Dismiss,
    })
}

fn parse_stack_id(id: &str) -> Result<StackId, CloseReason> {
    Uuid::try_parse(id).map(StackId).map_err(|_| malformed("the id of a stack is not a UUID"))
}

fn login_request(hello: wire::Hello) -> Result<LoginRequest, CloseReason> {
    if hello.version != VERSION {
        return Err(CloseReason::Version { asked: hello.version, supported: VERSION });
    }
    let credential = match non_empty(hello.token) {
        Some(token) => ClientCredential::Token(Secret(token)),
        None if hello.password.is_empty() && !hello.sign_up => {
            ClientCredential::Secret(non_empty(hello.secret).map(Secret))
        }
        None => ClientCredential::Password { password: Secret(hello.password), signs_up: hello.sign_up },
    };
    Ok(LoginRequest {
        options: CharacterOptions { class: non_empty(hello.class), appearance: hello.appearance },
        invite: non_empty(hello.invite.trim().to_lowercase()).map(Secret),
        client_version: Some(hello.client_version),
        language: hello.language.replace('_', "-").parse().ok(),
        wants_catalog: hello.wants_catalog,
        wants_terrain: hello.wants_terrain,
        wants_ticks: hello.wants_ticks,
        client_id: hello.client_id,
        is_resuming: hello.is_resuming,
        ..LoginRequest::new(
            hello.name,
            credential,
            if hello.lobby { LoginStage::Lobby } else { LoginStage::World },
        )
    })
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

fn malformed(cause: impl ToString) -> CloseReason {
    CloseReason::Malformed(cause.to_string())
}
