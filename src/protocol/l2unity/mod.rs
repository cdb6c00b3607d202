//! The protocol of the l2-unity client. `docs/l2unity.md` lists how the world maps onto it.

mod info;
pub mod packets;

use glam::Vec3;

use self::packets::{ClientPacket, MAX_FRAME_BYTES, ServerPacket};
use super::{ClientCredential, ClientKind, Codec, Context, LoginRequest, LoginStage, Reply, Request};
use crate::content::{Settings, World};
use crate::model::{
    AbilityRequest, Action, Button, Channel, ClientCommand, CloseReason, Entity, EntityId, Event, Goal, Hit,
    Kind, LoginRefusal, Message, Motion, Outcome,
};
use crate::view::{Change, Changes, Encoder, Slot};

const NO_TARGET: i32 = -1;
/// The sender of the server's own messages. No name can be empty, so no player can pass for it.
const SERVER: &str = "";

pub struct L2unity;

impl Codec for L2unity {
    fn client_kind(&self) -> ClientKind {
        ClientKind::L2unity
    }

    fn decode(&mut self, bytes: &[u8], _: Context<'_>) -> Result<Option<(Request, usize)>, CloseReason> {
        let frame = ClientPacket::decode(bytes).map_err(|error| CloseReason::Malformed(error.to_string()))?;
        Ok(frame.map(|(packet, length)| (request(packet), length)))
    }

    fn reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        match reply {
            Reply::Pong { .. } => put(ServerPacket::Ping {}, out),
            Reply::Accepted { .. } => put(ServerPacket::AuthResponse { result: 0 }, out),
            Reply::LoginRefused(LoginRefusal::AlreadyOnline | LoginRefusal::AlreadyLoggedIn) => {
                put(ServerPacket::AuthResponse { result: 1 }, out)
            }
            Reply::LoginRefused(refusal) => {
                put(ServerPacket::AuthResponse { result: 2 }, out);
                if !matches!(refusal, LoginRefusal::InvalidName | LoginRefusal::NameTaken) {
                    chat(SERVER, &refusal.to_string(), out);
                }
            }
            Reply::Entered { entity, now_ms } => {
                put(info::player_info(entity), out);
                put(game_time(&world.settings, now_ms), out);
            }
            Reply::Placed { own, place, .. } => position(own.id, place.position, out),
            Reply::Refused(Action::Target, _) => put(ServerPacket::ActionFailed { action: 0 }, out),
            Reply::Refused(Action::Attack, _) => put(ServerPacket::ActionFailed { action: 1 }, out),
            Reply::Refused(Action::Chat | Action::Script, refusal) => chat(SERVER, &refusal.to_string(), out),
            Reply::Message(text) => message(text, out),
            Reply::Closing(reason) if reason.should_tell_client() => {
                chat(SERVER, &format!("Disconnected: {reason}"), out)
            }
            Reply::Closing(_)
            | Reply::Refused(..)
            | Reply::Account { .. }
            | Reply::Done(_)
            | Reply::Bag(_)
            | Reply::Sheet { .. }
            | Reply::Trading { .. }
            | Reply::Dialogue(_)
            | Reply::Custom { .. }
            | Reply::Reloaded(_)
            | Reply::Party(_) => {}
        }
    }

    fn frame(&mut self, changes: &Changes, out: &mut Vec<u8>) {
        out.extend_from_slice(&changes.steps);
        out.extend_from_slice(&changes.rest);
    }
}

impl Encoder for L2unity {
    fn shows_self(&self) -> bool {
        false
    }

    fn echoes(&self, _: &Entity, change: Change<'_>) -> bool {
        matches!(change, Change::Life | Change::Stance | Change::Event(Event::Hit(_)))
    }

    fn redraws(&self) -> bool {
        true
    }

    fn enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        if is_unshowable(entity) {
            return;
        }
        put(info::entity_info(entity), out);
        let standing_there = Motion { direction: Vec3::ZERO, goal: None, ..entity.motion };
        self.step(slot, &standing_there, entity, out);
        if entity.target.is_some() {
            self.change(slot, entity, Change::Target, out);
        }
        if entity.vitals.is_attacking {
            self.change(slot, entity, Change::Stance, out);
        }
    }

    fn leave(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        if !is_unshowable(entity) {
            put(ServerPacket::RemoveObject { id: entity.id.0 }, out);
        }
    }

    /// The client walks an entity to its goal by itself, so an entity on a route is only sent at its turns.
    fn step(&self, _: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        let now = &entity.motion;
        if now.goal.is_some() && now.goal == before.goal {
            return;
        }
        let drawn_at = before.goal.map_or(before.place.position, |goal| goal.position);
        let has_arrived = before.goal.is_some() && now.goal.is_none();
        if now.place.position != drawn_at || has_arrived {
            position(entity.id, now.place.position, out);
        }
        if now.heading != before.heading && now.goal.is_none() {
            put(ServerPacket::ObjectRotation { id: entity.id.0, angle: now.heading }, out);
        }
        if free_direction(now) != free_direction(before) {
            direction(entity, out);
        }
        if let Some(goal) = now.goal {
            move_to(entity, goal, out);
        }
    }

    fn place(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        position(entity.id, entity.motion.place.position, out);
        put(ServerPacket::ObjectRotation { id: entity.id.0, angle: entity.motion.heading }, out);
        direction(entity, out);
        if let Some(goal) = entity.motion.goal {
            move_to(entity, goal, out);
        }
    }

    fn change(&self, _: Slot, entity: &Entity, change: Change<'_>, out: &mut Vec<u8>) {
        let id = entity.id.0;
        match change {
            Change::Target => put(
                ServerPacket::EntitySetTarget { id, target: entity.target.map_or(NO_TARGET, |id| id.0) },
                out,
            ),
            Change::Stance if entity.vitals.is_attacking => put(ServerPacket::AutoAttackStart { id }, out),
            Change::Stance => put(ServerPacket::AutoAttackStop { id }, out),
            // A client can miss an event but not a state, so the killing blow is sent with the death, not as a hit.
            Change::Life => {
                if let Some(death) = &entity.vitals.death {
                    damage(id, death.blow, out);
                }
            }
            Change::Event(Event::Hit(hit)) if hit.health > 0 && hit.outcome != Outcome::Healed => {
                damage(id, *hit, out)
            }
            Change::Event(Event::Animation { id: anim, value }) => {
                put(ServerPacket::ObjectAnimation { id, anim: *anim, value: *value }, out);
            }
            Change::Event(Event::Said(text)) => chat(&entity.info.name, text, out),
            Change::Owner
            | Change::Look
            | Change::Gear(_)
            | Change::Vitals
            | Change::Event(Event::Hit(_) | Event::Swing { .. }) => {}
        }
    }
}

/// Whether the entity is an item, which the protocol cannot show.
fn is_unshowable(entity: &Entity) -> bool {
    matches!(entity.info.kind, Kind::Item(_))
}

fn damage(target: i32, hit: Hit, out: &mut Vec<u8>) {
    let damage = info::saturating_i32(hit.amount);
    let new_hp = info::saturating_i32(hit.health);
    let critical = (hit.outcome == Outcome::Critical).into();
    put(ServerPacket::ApplyDamage { sender: hit.attacker.0, target, damage, new_hp, critical }, out);
}

fn request(packet: ClientPacket) -> Request {
    let command = match packet {
        ClientPacket::Ping {} => return Request::Ping(0),
        ClientPacket::AuthRequest { username: name } => {
            return Request::Login(
                LoginRequest::new(name, ClientCredential::L2unityName, LoginStage::Character).into(),
            );
        }
        ClientPacket::SendMessage { text } => return Request::Chat(Channel::World, text),
        ClientPacket::LoadWorld {} => return Request::Enter,
        ClientPacket::RequestMove { x, y, z } => ClientCommand::MoveTo(Vec3::new(x, y, z)),
        ClientPacket::RequestRotate { angle } => ClientCommand::Turn(angle),
        ClientPacket::RequestAnim { anim, value } => ClientCommand::Animate { id: anim, value },
        ClientPacket::RequestMoveDirection { x, y, z } => ClientCommand::ShowDirection(Vec3::new(x, y, z)),
        ClientPacket::RequestSetTarget { target } => {
            ClientCommand::Target((target != NO_TARGET).then_some(EntityId(target)))
        }
        ClientPacket::RequestAttack { target, attack_type } => {
            let button = Button::ALL.get(usize::from(attack_type)).copied().unwrap_or(Button::Primary);
            ClientCommand::Act(AbilityRequest::new(button, (target != NO_TARGET).then_some(EntityId(target))))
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
    let days_kept = (settings.start_of(1 << 24) / settings.day_length_ms()).max(1);
    ServerPacket::GameTime {
        ticks: settings.tick_at(now_ms % (days_kept * settings.day_length_ms())).cast_signed(),
        tick_ms: settings.tick_ms.cast_signed(),
        day_minutes: settings.day_length_min.cast_signed(),
    }
}

fn message(message: &Message, out: &mut Vec<u8>) {
    match message {
        Message::World { from, text } => chat(from, text, out),
        Message::Whisper { from, text, .. } => chat(from, &format!("(whisper) {text}"), out),
        Message::Party { from, text } => chat(from, &format!("(party) {text}"), out),
        Message::Invited(_) => {}
        Message::LoggedIn(name) => {
            put(ServerPacket::SystemMessage { r#type: 0, text: name.to_string() }, out)
        }
        Message::LoggedOff(name) => {
            put(ServerPacket::SystemMessage { r#type: 1, text: name.to_string() }, out)
        }
        Message::OnScreen(text) => chat(SERVER, text, out),
    }
}

/// Appends a line of chat. Text that overflows a frame continues in the next, split between characters.
fn chat(sender: &str, mut text: &str, out: &mut Vec<u8>) {
    let sender = truncate(sender, 64);
    loop {
        let part = truncate(text, MAX_FRAME_BYTES - 4 - sender.len());
        put(ServerPacket::Message { sender: sender.into(), text: part.into() }, out);
        text = &text[part.len()..];
        if text.is_empty() {
            return;
        }
    }
}

fn truncate(text: &str, max_bytes: usize) -> &str {
    (0..=max_bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

fn position(id: EntityId, Vec3 { x, y, z }: Vec3, out: &mut Vec<u8>) {
    put(ServerPacket::ObjectPosition { id: id.0, x, y, z }, out);
}

/// The direction that the client should extrapolate along: none while it has a goal to walk to.
fn free_direction(motion: &Motion) -> Vec3 {
    if motion.goal.is_some() { Vec3::ZERO } else { motion.direction }
}

fn direction(entity: &Entity, out: &mut Vec<u8>) {
    let Vec3 { x, y, z } = free_direction(&entity.motion);
    let speed = info::speed(entity.info.derived_stats.run_speed_mps);
    put(ServerPacket::ObjectMoveDirection { id: entity.id.0, speed, x, y, z }, out);
}

fn move_to(entity: &Entity, Goal { position: Vec3 { x, y, z }, speed_mps }: Goal, out: &mut Vec<u8>) {
    let walking = u8::from(speed_mps < entity.info.derived_stats.run_speed_mps);
    put(ServerPacket::ObjectMoveTo { id: entity.id.0, x, y, z, speed: info::speed(speed_mps), walking }, out);
}

fn put(packet: ServerPacket, out: &mut Vec<u8>) {
    packet.encode(out).expect("a name is at most 64 bytes, and other text is split to fit");
}
