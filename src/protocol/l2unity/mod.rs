//! The protocol of the l2-unity client. `docs/l2unity.md` lists how the world maps onto it.

mod info;
pub mod packets;

use glam::Vec3;

use self::packets::{ClientPacket, MAX_FRAME_BYTES, ServerPacket};
use super::{
    ClientCredential, ClientKind, Codec, DecodeContext, FrameStamp, LoginRequest, LoginStage, Reply, Request,
};
use crate::content::{Settings, World};
use crate::model::{
    AbilityRequest, Action, Answer, Button, Channel, ClientCommand, CloseReason, Entity, EntityId, Event,
    Goal, Hit, Kind, LoginRefusal, Message, Motion, Outcome,
};
use crate::view::{EncodedChanges, EntityChange, Slot, ViewEncoder};

const NO_TARGET: i32 = -1;
/// The sender of the server's own messages. No name can be empty, so no player can pass for it.
const SERVER_SENDER: &str = "";

pub struct L2unityCodec;

impl Codec for L2unityCodec {
    fn client_kind(&self) -> ClientKind {
        ClientKind::L2unity
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        _: DecodeContext<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason> {
        let frame = ClientPacket::decode(bytes).map_err(|error| CloseReason::Malformed(error.to_string()))?;
        Ok(frame.map(|(packet, length)| (to_request(packet), length)))
    }

    fn encode_reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        match reply {
            Reply::Pong { .. } => write_packet(ServerPacket::Ping {}, out),
            Reply::LoginAccepted { .. } => write_packet(ServerPacket::AuthResponse { result: 0 }, out),
            Reply::LoginRefused(LoginRefusal::AlreadyOnline | LoginRefusal::AlreadyLoggedIn) => {
                write_packet(ServerPacket::AuthResponse { result: 1 }, out)
            }
            Reply::LoginRefused(refusal) => {
                write_packet(ServerPacket::AuthResponse { result: 2 }, out);
                if !matches!(refusal, LoginRefusal::InvalidName | LoginRefusal::NameTaken) {
                    write_chat(SERVER_SENDER, &refusal.to_string(), out);
                }
            }
            Reply::EnteredWorld { entity, now_ms } => {
                write_packet(info::player_info(entity), out);
                write_packet(game_time(&world.settings, now_ms), out);
            }
            Reply::Repositioned { own_entity, place, .. } => {
                write_position(own_entity.id, place.position, out)
            }
            Reply::Answer(Answer::Refused(Action::Target, _), _) => {
                write_packet(ServerPacket::ActionFailed { action: 0 }, out)
            }
            Reply::Answer(Answer::Refused(Action::Attack, _), _) => {
                write_packet(ServerPacket::ActionFailed { action: 1 }, out)
            }
            Reply::Answer(Answer::Refused(Action::Chat | Action::Script, refusal), _) => {
                write_chat(SERVER_SENDER, &refusal.to_string(), out)
            }
            Reply::Answer(Answer::Denied(_, reason), _) => write_chat(SERVER_SENDER, reason, out),
            Reply::Message(text) => write_message(text, out),
            Reply::Disconnecting(reason) if reason.should_tell_client() => {
                write_chat(SERVER_SENDER, &format!("Disconnected: {reason}"), out)
            }
            Reply::Disconnecting(_)
            | Reply::Answer(..)
            | Reply::Account { .. }
            | Reply::CatalogPart(_)
            | Reply::Terrain(_)
            | Reply::Inventory(_)
            | Reply::CharacterSheet { .. }
            | Reply::TradeState { .. }
            | Reply::Dialogue(_)
            | Reply::Cooldowns(_)
            | Reply::Channels(_)
            | Reply::Instance(_)
            | Reply::Window { .. }
            | Reply::OwnProperties { .. }
            | Reply::Custom { .. }
            | Reply::WorldReloaded(_)
            | Reply::Party(_) => {}
        }
    }

    fn frame_view_changes(&mut self, changes: &EncodedChanges, _: FrameStamp, out: &mut Vec<u8>) {
        out.extend_from_slice(&changes.motion_deltas);
        out.extend_from_slice(&changes.other_changes);
    }
}

impl ViewEncoder for L2unityCodec {
    fn shows_own_entity(&self) -> bool {
        false
    }

    fn sends_own_change(&self, _: &Entity, change: EntityChange<'_>) -> bool {
        matches!(
            change,
            EntityChange::DeathState | EntityChange::AttackState | EntityChange::Event(Event::Hit(_))
        )
    }

    fn needs_reannounce(&self) -> bool {
        true
    }

    fn encode_enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        if is_ground_item(entity) {
            return;
        }
        write_packet(info::entity_info(entity), out);
        let standing_there = Motion { direction: Vec3::ZERO, goal: None, ..entity.motion };
        self.encode_motion_delta(slot, &standing_there, entity, out);
        if entity.target.is_some() {
            self.encode_change(slot, entity, EntityChange::Target, out);
        }
        if entity.vitals.is_attacking {
            self.encode_change(slot, entity, EntityChange::AttackState, out);
        }
    }

    fn encode_leave(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        if !is_ground_item(entity) {
            write_packet(ServerPacket::RemoveObject { id: entity.id.0 }, out);
        }
    }

    /// The client walks an entity to its goal by itself, so an entity on a route is only sent at its turns.
    fn encode_motion_delta(&self, _: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        let now = &entity.motion;
        if now.goal.is_some() && now.goal == before.goal {
            return;
        }
        let drawn_at = before.goal.map_or(before.place.position, |goal| goal.position);
        let has_arrived = before.goal.is_some() && now.goal.is_none();
        if now.place.position != drawn_at || has_arrived {
            write_position(entity.id, now.place.position, out);
        }
        if now.heading != before.heading && now.goal.is_none() {
            write_packet(ServerPacket::ObjectRotation { id: entity.id.0, angle: now.heading }, out);
        }
        if extrapolation_direction(now) != extrapolation_direction(before) {
            write_direction(entity, out);
        }
        if let Some(goal) = now.goal {
            write_move_to(entity, goal, out);
        }
    }

    fn encode_full_motion(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        write_position(entity.id, entity.motion.place.position, out);
        write_packet(ServerPacket::ObjectRotation { id: entity.id.0, angle: entity.motion.heading }, out);
        write_direction(entity, out);
        if let Some(goal) = entity.motion.goal {
            write_move_to(entity, goal, out);
        }
    }

    fn encode_change(&self, _: Slot, entity: &Entity, change: EntityChange<'_>, out: &mut Vec<u8>) {
        let id = entity.id.0;
        match change {
            EntityChange::Target => write_packet(
                ServerPacket::EntitySetTarget { id, target: entity.target.map_or(NO_TARGET, |id| id.0) },
                out,
            ),
            EntityChange::AttackState if entity.vitals.is_attacking => {
                write_packet(ServerPacket::AutoAttackStart { id }, out)
            }
            EntityChange::AttackState => write_packet(ServerPacket::AutoAttackStop { id }, out),
            // A client can miss an event but not a state, so the killing blow is sent with the death, not as a hit.
            EntityChange::DeathState => {
                if let Some(death) = &entity.vitals.death {
                    write_damage(id, death.blow, out);
                }
            }
            EntityChange::Event(Event::Hit(hit)) if hit.health > 0 && hit.outcome != Outcome::Healed => {
                write_damage(id, *hit, out)
            }
            EntityChange::Event(Event::Animation { id: anim, value }) => {
                write_packet(ServerPacket::ObjectAnimation { id, anim: *anim, value: *value }, out);
            }
            EntityChange::Event(Event::Said(text)) => write_chat(&entity.info.name, text, out),
            EntityChange::OwnerZone
            | EntityChange::DerivedStats
            | EntityChange::Template
            | EntityChange::Property(_)
            | EntityChange::Gear(_)
            | EntityChange::Vitals
            | EntityChange::Event(Event::Hit(_) | Event::Swing { .. } | Event::Interrupted) => {}
        }
    }
}

/// Whether the entity is an item, which the protocol cannot show.
fn is_ground_item(entity: &Entity) -> bool {
    matches!(entity.info.kind, Kind::Item(_))
}

fn write_damage(target: i32, hit: Hit, out: &mut Vec<u8>) {
    let damage = info::saturating_i32(hit.amount);
    let new_hp = info::saturating_i32(hit.health);
    let critical = (hit.outcome == Outcome::Critical).into();
    write_packet(ServerPacket::ApplyDamage { sender: hit.attacker.0, target, damage, new_hp, critical }, out);
}

fn to_request(packet: ClientPacket) -> Request {
    let command = match packet {
        ClientPacket::Ping {} => return Request::Ping(0),
        ClientPacket::AuthRequest { username: name } => {
            return Request::Login(
                LoginRequest::new(name, ClientCredential::L2unityName, LoginStage::Character).into(),
            );
        }
        ClientPacket::SendMessage { text } => return Request::Chat(Channel::World, text),
        ClientPacket::LoadWorld {} => return Request::EnterWorld,
        ClientPacket::RequestMove { x, y, z } => ClientCommand::MoveTo(Vec3::new(x, y, z)),
        ClientPacket::RequestRotate { angle } => ClientCommand::Turn(angle),
        ClientPacket::RequestAnim { anim, value } => ClientCommand::Animate { id: anim, value },
        ClientPacket::RequestMoveDirection { x, y, z } => ClientCommand::ShowDirection(Vec3::new(x, y, z)),
        ClientPacket::RequestSetTarget { target } => {
            ClientCommand::Target((target != NO_TARGET).then_some(EntityId(target)))
        }
        ClientPacket::RequestAttack { target, attack_type } => {
            let button = Button::ALL.get(usize::from(attack_type)).copied().unwrap_or(Button::Primary);
            ClientCommand::UseAbility(AbilityRequest::new(
                button,
                (target != NO_TARGET).then_some(EntityId(target)),
            ))
        }
        ClientPacket::RequestAutoAttack {} => {
            ClientCommand::AutoAttack(AbilityRequest::new(Button::Primary, None))
        }
    };
    Request::Command(command)
}

/// The packet with the world's clock. Whole days are dropped from the tick count, so that it stays exact in a
/// client's `f32`.
fn game_time(settings: &Settings, now_ms: u64) -> ServerPacket {
    let days_kept = (settings.ticks_to_ms(1 << 24) / settings.day_length_ms()).max(1);
    ServerPacket::GameTime {
        ticks: settings.tick_at(now_ms % (days_kept * settings.day_length_ms())).cast_signed(),
        tick_ms: settings.tick_ms.cast_signed(),
        day_minutes: settings.day_length_min.cast_signed(),
    }
}

fn write_message(message: &Message, out: &mut Vec<u8>) {
    match message {
        Message::World { from, text } => write_chat(from, text, out),
        Message::Whisper { from, text, .. } => write_chat(from, &format!("(whisper) {text}"), out),
        Message::Joined { channel, from, text } => write_chat(from, &format!("({channel}) {text}"), out),
        Message::Party { from, text } => write_chat(from, &format!("(party) {text}"), out),
        Message::Invited(_) => {}
        Message::LoggedIn(name) => {
            write_packet(ServerPacket::SystemMessage { r#type: 0, text: name.to_string() }, out)
        }
        Message::LoggedOff(name) => {
            write_packet(ServerPacket::SystemMessage { r#type: 1, text: name.to_string() }, out)
        }
        Message::OnScreen(text) => write_chat(SERVER_SENDER, text, out),
    }
}

/// Appends a line of chat. Text that overflows a frame continues in the next, split between characters.
fn write_chat(sender: &str, mut text: &str, out: &mut Vec<u8>) {
    let sender = truncate(sender, 64);
    loop {
        let part = truncate(text, MAX_FRAME_BYTES - 4 - sender.len());
        write_packet(ServerPacket::Message { sender: sender.into(), text: part.into() }, out);
        text = &text[part.len()..];
        if text.is_empty() {
            return;
        }
    }
}

fn truncate(text: &str, max_bytes: usize) -> &str {
    (0..=max_bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

fn write_position(id: EntityId, Vec3 { x, y, z }: Vec3, out: &mut Vec<u8>) {
    write_packet(ServerPacket::ObjectPosition { id: id.0, x, y, z }, out);
}

/// The direction that the client should extrapolate along: none while it has a goal to walk to.
fn extrapolation_direction(motion: &Motion) -> Vec3 {
    if motion.goal.is_some() { Vec3::ZERO } else { motion.direction }
}

fn write_direction(entity: &Entity, out: &mut Vec<u8>) {
    let Vec3 { x, y, z } = extrapolation_direction(&entity.motion);
    let speed = info::wire_speed(entity.info.derived_stats.run_speed_mps);
    write_packet(ServerPacket::ObjectMoveDirection { id: entity.id.0, speed, x, y, z }, out);
}

fn write_move_to(entity: &Entity, Goal { position: Vec3 { x, y, z }, speed_mps }: Goal, out: &mut Vec<u8>) {
    let walking = u8::from(speed_mps < entity.info.derived_stats.run_speed_mps);
    write_packet(
        ServerPacket::ObjectMoveTo { id: entity.id.0, x, y, z, speed: info::wire_speed(speed_mps), walking },
        out,
    );
}

fn write_packet(packet: ServerPacket, out: &mut Vec<u8>) {
    packet.encode(out).expect("a name is at most 64 bytes, and other text is split to fit");
}
