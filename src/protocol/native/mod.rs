//! The native protocol. `proto/native.proto` is its specification.
//!
//! Protobuf messages merge when their bytes are joined. So each change is encoded alone, as a frame with
//! one field set, and a client's frame is the changes that it needs, end to end.

mod entities;
pub mod json;
mod notices;
mod pose;
mod private_state;
mod requests;

use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};

pub use self::pose::Step;
use self::wire::{ServerFrame, Update};
use super::{ClientKind, Codec, Context, Reply, Request};
use crate::content::World;
use crate::model::{CloseReason, Entity, Limit, Motion};
use crate::view::{Change, Changes, Encoder, Slot};

/// The messages of the native protocol, generated from `proto/native.proto`. serde gives their canonical JSON.
#[allow(clippy::doc_lazy_continuation, clippy::doc_overindented_list_items)]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/marchland.v1.rs"));

    #[allow(clippy::all)]
    mod json {
        use super::*;
        include!(concat!(env!("OUT_DIR"), "/marchland.v1.serde.rs"));
    }

    /// The version that this library speaks.
    pub const VERSION: u32 = 1;
}

const STEPS_FIELD: u32 = 2;

pub struct Native;

impl Codec for Native {
    fn client_kind(&self) -> ClientKind {
        ClientKind::Native
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        context: Context<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason> {
        requests::decode(bytes, context.world.limits.frame_bytes)
    }

    fn reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        if let kind @ Some(_) = notices::notice(reply, world) {
            let frame = ServerFrame { notices: vec![wire::Notice { kind }], ..Default::default() };
            out.extend(frame.encode_length_delimited_to_vec());
        }
    }

    fn frame(&mut self, changes @ Changes { steps, rest }: &Changes, out: &mut Vec<u8>) {
        if changes.is_empty() {
            return;
        }
        let header_len = if steps.is_empty() { 0 } else { 1 + encoded_len_varint(steps.len() as u64) };
        encode_varint((header_len + steps.len() + rest.len()) as u64, out);
        if !steps.is_empty() {
            encode_key(STEPS_FIELD, WireType::LengthDelimited, out);
            encode_varint(steps.len() as u64, out);
        }
        out.extend_from_slice(steps);
        out.extend_from_slice(rest);
    }
}

impl Encoder for Native {
    fn shows_self(&self) -> bool {
        true
    }

    fn echoes(&self, _: &Entity, _: Change<'_>) -> bool {
        true
    }

    fn redraws(&self) -> bool {
        false
    }

    fn enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        append(ServerFrame { entered: vec![entities::entity(slot, entity)], ..Default::default() }, out);
    }

    fn leave(&self, slot: Slot, _: &Entity, out: &mut Vec<u8>) {
        append(ServerFrame { left: vec![slot.0], ..Default::default() }, out);
    }

    fn step(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        pose::encode_step(slot, pose::of(before), pose::of(&entity.motion), out);
    }

    fn place(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        update(slot, Update { pose: Some(pose::of(&entity.motion)), ..Update::default() }, out);
    }

    fn change(&self, slot: Slot, entity: &Entity, change: Change<'_>, out: &mut Vec<u8>) {
        let none = Update::default();
        match change {
            Change::Target => update(slot, Update { target: Some(entities::id(entity.target)), ..none }, out),
            Change::Look => {
                update(slot, Update { build: Some(entities::build(&entity.info.derived_stats)), ..none }, out)
            }
            Change::Vitals => {
                update(slot, Update { vitals: Some(entities::vitals(&entity.vitals)), ..none }, out)
            }
            Change::Owner => update(slot, Update { owner: Some(entities::owner(entity)), ..none }, out),
            // The build and the vitals already carry these changes.
            Change::Gear(_) | Change::Life | Change::Stance => {}
            Change::Event(event) => {
                let events = vec![wire::Event { slot: slot.0, kind: Some(entities::event(event)) }];
                append(ServerFrame { events, ..Default::default() }, out);
            }
        }
    }
}

fn update(slot: Slot, update: Update, out: &mut Vec<u8>) {
    append(ServerFrame { updates: vec![Update { slot: slot.0, ..update }], ..Default::default() }, out);
}

fn append(part: ServerFrame, out: &mut Vec<u8>) {
    part.encode(out).expect("a Vec grows to fit");
}

/// Splits off the first length-delimited frame and returns its whole length too; `None` until it is all there.
pub fn split_frame(bytes: &[u8], max_bytes: u32) -> Result<Option<(&[u8], usize)>, CloseReason> {
    const MAX_PREFIX_BYTES: usize = 5;
    let Some(last) = bytes.iter().take(MAX_PREFIX_BYTES).position(|byte| byte & 0x80 == 0) else {
        return if bytes.len() < MAX_PREFIX_BYTES {
            Ok(None)
        } else {
            Err(CloseReason::Malformed("its length is not a varint".into()))
        };
    };
    let length = prost::decode_length_delimiter(&bytes[..=last])
        .map_err(|error| CloseReason::Malformed(error.to_string()))?;
    if length > max_bytes as usize {
        return Err(CloseReason::Limit(Limit::FrameBytes(max_bytes)));
    }
    Ok(bytes[last + 1..].get(..length).map(|frame| (frame, last + 1 + length)))
}
