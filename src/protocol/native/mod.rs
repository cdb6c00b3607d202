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

pub use self::pose::MotionDelta;
use self::wire::{ServerFrame, Update};
use super::{ClientKind, Codec, DecodeContext, Reply, Request};
use crate::content::World;
use crate::model::{CloseReason, Entity, Limit, Motion};
use crate::view::{EncodedChanges, EntityChange, Slot, ViewEncoder};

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

pub struct NativeCodec;

impl Codec for NativeCodec {
    fn client_kind(&self) -> ClientKind {
        ClientKind::Native
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        context: DecodeContext<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason> {
        requests::decode(bytes, context.world.limits.frame_bytes)
    }

    fn encode_reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        if let kind @ Some(_) = notices::notice(reply, world) {
            let frame = ServerFrame { notices: vec![wire::Notice { kind }], ..Default::default() };
            out.extend(frame.encode_length_delimited_to_vec());
        }
    }

    fn frame_view_changes(
        &mut self,
        changes @ EncodedChanges { motion_deltas, other_changes }: &EncodedChanges,
        out: &mut Vec<u8>,
    ) {
        if changes.is_empty() {
            return;
        }
        let header_len =
            if motion_deltas.is_empty() { 0 } else { 1 + encoded_len_varint(motion_deltas.len() as u64) };
        encode_varint((header_len + motion_deltas.len() + other_changes.len()) as u64, out);
        if !motion_deltas.is_empty() {
            encode_key(STEPS_FIELD, WireType::LengthDelimited, out);
            encode_varint(motion_deltas.len() as u64, out);
        }
        out.extend_from_slice(motion_deltas);
        out.extend_from_slice(other_changes);
    }
}

impl ViewEncoder for NativeCodec {
    fn shows_own_entity(&self) -> bool {
        true
    }

    fn sends_own_change(&self, _: &Entity, _: EntityChange<'_>) -> bool {
        true
    }

    fn needs_reannounce(&self) -> bool {
        false
    }

    fn encode_enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        append_frame(
            ServerFrame { entered: vec![entities::entity(slot, entity)], ..Default::default() },
            out,
        );
    }

    fn encode_leave(&self, slot: Slot, _: &Entity, out: &mut Vec<u8>) {
        append_frame(ServerFrame { left: vec![slot.0], ..Default::default() }, out);
    }

    fn encode_motion_delta(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        pose::encode_step(slot, pose::quantise(before), pose::quantise(&entity.motion), out);
    }

    fn encode_full_motion(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        append_update(slot, Update { pose: Some(pose::quantise(&entity.motion)), ..Update::default() }, out);
    }

    fn encode_change(&self, slot: Slot, entity: &Entity, change: EntityChange<'_>, out: &mut Vec<u8>) {
        let empty_update = Update::default();
        match change {
            EntityChange::Target => append_update(
                slot,
                Update { target: Some(entities::wire_id(entity.target)), ..empty_update },
                out,
            ),
            EntityChange::DerivedStats => append_update(
                slot,
                Update { build: Some(entities::build(&entity.info.derived_stats)), ..empty_update },
                out,
            ),
            EntityChange::Vitals => append_update(
                slot,
                Update { vitals: Some(entities::vitals(&entity.vitals)), ..empty_update },
                out,
            ),
            EntityChange::OwnerZone => {
                append_update(slot, Update { owner: Some(entities::owner(entity)), ..empty_update }, out)
            }
            // The build and the vitals already carry these changes.
            EntityChange::Gear(_) | EntityChange::DeathState | EntityChange::AttackState => {}
            EntityChange::Event(event) => {
                let events = vec![wire::Event { slot: slot.0, kind: Some(entities::event(event)) }];
                append_frame(ServerFrame { events, ..Default::default() }, out);
            }
        }
    }
}

fn append_update(slot: Slot, update: Update, out: &mut Vec<u8>) {
    append_frame(ServerFrame { updates: vec![Update { slot: slot.0, ..update }], ..Default::default() }, out);
}

fn append_frame(part: ServerFrame, out: &mut Vec<u8>) {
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
