//! The native protocol. `proto/native.proto` is its specification.
//!
//! Protobuf messages merge when their bytes are joined. So each change is encoded alone, as a frame with
//! one field set, and a client's frame is the changes that it needs, end to end.

mod notices;
mod pose;
mod requests;

use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};

pub use self::pose::Step;
use self::wire::{ServerFrame, event};
use super::{Codec, Reply, Request};
use crate::content::World;
use crate::model::{CloseReason, Entity, EntityId, Event, Kind, Motion};
use crate::view::{Changes, Encoder, Slot};

/// The messages of the native protocol, generated from `proto/native.proto`.
#[allow(clippy::doc_lazy_continuation, clippy::doc_overindented_list_items)]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/marchland.v1.rs"));

    /// The version that this library speaks.
    pub const VERSION: u32 = 1;
}

const STEPS_FIELD: u32 = 2;

pub struct Native;

impl Codec for Native {
    fn decode(&self, bytes: &[u8]) -> Result<Option<(Request, usize)>, CloseReason> {
        requests::decode(bytes)
    }

    fn reply(&self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        if let kind @ Some(_) = notices::notice(reply, world) {
            let frame = ServerFrame { notices: vec![wire::Notice { kind }], ..Default::default() };
            out.extend(frame.encode_length_delimited_to_vec());
        }
    }

    fn frame(&self, Changes { steps, rest }: &Changes, out: &mut Vec<u8>) {
        let header_len = if steps.is_empty() { 0 } else { 1 + encoded_len_varint(steps.len() as u64) };
        encode_varint((header_len + steps.len() + rest.len()) as u64, out);
        if !steps.is_empty() {
            encode_key(STEPS_FIELD, WireType::LengthDelimited, out);
            encode_varint(steps.len() as u64, out);
        }
        out.extend_from_slice(steps);
        out.extend_from_slice(rest);
    }

    fn is_deaf(&self) -> bool {
        false
    }
}

impl Encoder for Native {
    fn shows_self(&self) -> bool {
        true
    }

    fn enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        let (look, archetype) = (&entity.look, &entity.look.archetype);
        let entity = wire::Entity {
            slot: slot.0,
            id: entity.id.0,
            is_player: look.kind == Kind::Player,
            name: look.name.to_string(),
            title: archetype.title.clone(),
            template: archetype.id.clone(),
            race: archetype.race.clone(),
            level: archetype.level,
            pose: Some(pose::of(&entity.motion)),
            target: target_id(entity),
            run_speed_mps: archetype.run_speed_mps,
            radius_m: archetype.radius_m,
            height_m: archetype.height_m,
            max_resources: archetype.resources.clone(),
            appearance: look.appearance.clone(),
            gear: archetype.gear.clone(),
        };
        append(ServerFrame { entered: vec![entity], ..Default::default() }, out);
    }

    fn leave(&self, slot: Slot, _: EntityId, out: &mut Vec<u8>) {
        append(ServerFrame { left: vec![slot.0], ..Default::default() }, out);
    }

    fn step(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        pose::encode_step(slot, pose::of(before), pose::of(&entity.motion), out);
    }

    fn place(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        let update = wire::Update { slot: slot.0, pose: Some(pose::of(&entity.motion)), target: None };
        append(ServerFrame { updates: vec![update], ..Default::default() }, out);
    }

    fn target(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        let update = wire::Update { slot: slot.0, pose: None, target: Some(target_id(entity)) };
        append(ServerFrame { updates: vec![update], ..Default::default() }, out);
    }

    fn event(&self, slot: Slot, _: &Entity, event: &Event, out: &mut Vec<u8>) {
        let kind = match event {
            Event::Animation { id, value } => {
                event::Kind::Animation(wire::Animation { id: (*id).into(), value: *value })
            }
            Event::Said(text) => event::Kind::Said(text.to_string()),
        };
        append(
            ServerFrame {
                events: vec![wire::Event { slot: slot.0, kind: Some(kind) }],
                ..Default::default()
            },
            out,
        );
    }
}

fn append(part: ServerFrame, out: &mut Vec<u8>) {
    part.encode(out).expect("a Vec grows to fit");
}

fn target_id(entity: &Entity) -> i32 {
    entity.target.map_or(0, |id| id.0)
}

/// Splits off the first length-delimited frame and returns its whole length too; `None` until it is all there.
pub fn split_frame(bytes: &[u8], max_bytes: usize) -> Result<Option<(&[u8], usize)>, String> {
    const MAX_PREFIX_BYTES: usize = 5;
    let Some(last) = bytes.iter().take(MAX_PREFIX_BYTES).position(|byte| byte & 0x80 == 0) else {
        return if bytes.len() < MAX_PREFIX_BYTES {
            Ok(None)
        } else {
            Err("its length is not a varint".into())
        };
    };
    let length = prost::decode_length_delimiter(&bytes[..=last]).map_err(|error| error.to_string())?;
    if length > max_bytes {
        return Err(format!("its length of {length} bytes is over the limit of {max_bytes}"));
    }
    Ok(bytes[last + 1..].get(..length).map(|frame| (frame, last + 1 + length)))
}
