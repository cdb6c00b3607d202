//! The native protocol. `proto/native.proto` is its specification.
//!
//! Protobuf messages merge when their bytes are joined. So each change is encoded alone, as a frame with
//! one field set, and a client's frame is the changes that it needs, end to end.

mod catalog;
mod entities;
pub mod json;
mod notices;
mod pose;
mod private_state;
mod reasons;
mod requests;
mod terrain;

use std::sync::Arc;

use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint, uint32, uint64};
use unic_langid::LanguageIdentifier;

pub use self::catalog::catalog_part_count;
pub use self::pose::MotionDelta;
pub use self::reasons::reason_message_ids;
use self::wire::{ServerFrame, Update};
use super::{ClientKind, Codec, DecodeContext, FrameStamp, Reply, Request};
use crate::content::World;
use crate::model::{CloseReason, Entity, Json, Limit, Motion};
use crate::rules::{LanguageIndex, Translator};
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

    /// The revision of that version, which rises with additions that a client may depend on.
    pub const REVISION: u32 = 1;
}

const STEPS_FIELD: u32 = 2;
const TICK_FIELD: u32 = 7;
const ACKNOWLEDGED_INPUT_FIELD: u32 = 8;

/// The codec of one connection.
#[derive(Default)]
pub struct NativeCodec {
    /// The language that the client's latest `Hello` asked for.
    language: Option<LanguageIdentifier>,
    wants_ticks: bool,
}

/// Encodes view changes for all the clients of one language.
pub struct NativeEncoder {
    world: Arc<World>,
    language: LanguageIndex,
}

impl NativeEncoder {
    pub fn new(world: &Arc<World>, language: LanguageIndex) -> Self {
        Self { world: world.clone(), language }
    }
}

/// A world, and the translator for the language in which it is described.
#[derive(Clone, Copy)]
pub struct Localized<'a> {
    world: &'a World,
    translator: Translator<'a>,
}

impl<'a> Localized<'a> {
    fn new(world: &'a World, language: LanguageIndex) -> Self {
        Self { world, translator: world.translations.translator(language) }
    }
}

impl Codec for NativeCodec {
    fn client_kind(&self) -> ClientKind {
        ClientKind::Native
    }

    fn language(&self, world: &World) -> LanguageIndex {
        self.language.as_ref().map(|wanted| world.translations.negotiate(wanted)).unwrap_or_default()
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        context: DecodeContext<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason> {
        let decoded = requests::decode(bytes, context.world.limits.frame_bytes)?;
        if let Some((Request::Login(login), _)) = &decoded {
            self.language.clone_from(&login.language);
            self.wants_ticks = login.wants_ticks;
        }
        Ok(decoded)
    }

    fn encode_reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        if let Reply::OwnProperties { slot, changes } = reply {
            let properties = changes.iter().map(|(id, json)| property(id, *json)).collect();
            let updates = vec![Update { slot: slot.0, properties, ..Update::default() }];
            out.extend(ServerFrame { updates, ..Default::default() }.encode_length_delimited_to_vec());
        } else if let kind @ Some(_) = notices::notice(reply, Localized::new(world, self.language(world))) {
            let request_id = if let Reply::Answer(_, Some(id)) = reply { id.0.get() } else { 0 };
            let frame =
                ServerFrame { notices: vec![wire::Notice { kind, request_id }], ..Default::default() };
            out.extend(frame.encode_length_delimited_to_vec());
        }
    }

    fn frame_view_changes(
        &mut self,
        changes @ EncodedChanges { motion_deltas, other_changes }: &EncodedChanges,
        FrameStamp { tick, acknowledged_input }: FrameStamp,
        out: &mut Vec<u8>,
    ) {
        if changes.is_empty() && acknowledged_input.is_none() {
            return;
        }
        let header_len =
            if motion_deltas.is_empty() { 0 } else { 1 + encoded_len_varint(motion_deltas.len() as u64) };
        let tick = (self.wants_ticks || acknowledged_input.is_some()).then_some(tick);
        let stamp_len = tick.map_or(0, |tick| uint64::encoded_len(TICK_FIELD, &tick))
            + acknowledged_input.map_or(0, |number| uint32::encoded_len(ACKNOWLEDGED_INPUT_FIELD, &number));
        encode_varint((stamp_len + header_len + changes.len()) as u64, out);
        if let Some(tick) = tick {
            uint64::encode(TICK_FIELD, &tick, out);
        }
        if let Some(number) = acknowledged_input {
            uint32::encode(ACKNOWLEDGED_INPUT_FIELD, &number, out);
        }
        if !motion_deltas.is_empty() {
            encode_key(STEPS_FIELD, WireType::LengthDelimited, out);
            encode_varint(motion_deltas.len() as u64, out);
        }
        out.extend_from_slice(motion_deltas);
        out.extend_from_slice(other_changes);
    }
}

impl ViewEncoder for NativeEncoder {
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
            ServerFrame {
                entered: vec![entities::entity(slot, entity, Localized::new(&self.world, self.language))],
                ..Default::default()
            },
            out,
        );
    }

    fn encode_leave(&self, slot: Slot, _: &Entity, out: &mut Vec<u8>) {
        append_frame(ServerFrame { left: vec![slot.0], ..Default::default() }, out);
    }

    fn encode_motion_delta(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        pose::encode_motion_delta(slot, pose::quantise(before), pose::quantise(&entity.motion), out);
    }

    fn encode_full_motion(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        append_update(slot, Update { pose: Some(pose::quantise(&entity.motion)), ..Update::default() }, out);
    }

    fn encode_change(&self, slot: Slot, entity: &Entity, change: EntityChange<'_>, out: &mut Vec<u8>) {
        let context = Localized::new(&self.world, self.language);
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
                Update { vitals: Some(entities::vitals(&entity.vitals, context)), ..empty_update },
                out,
            ),
            EntityChange::Template => append_update(
                slot,
                Update { template: Some(entity.info.archetype.id.clone()), ..empty_update },
                out,
            ),
            EntityChange::Property(id) => append_update(
                slot,
                Update { properties: [property(id, entity.property(id))].into(), ..empty_update },
                out,
            ),
            EntityChange::OwnerZone => {
                append_update(slot, Update { owner: Some(entities::owner(entity)), ..empty_update }, out)
            }
            // The build and the vitals already carry these changes.
            EntityChange::Gear(_) | EntityChange::DeathState | EntityChange::AttackState => {}
            EntityChange::Event(event) => {
                let events = vec![wire::Event { slot: slot.0, kind: Some(entities::event(event, context)) }];
                append_frame(ServerFrame { events, ..Default::default() }, out);
            }
        }
    }
}

/// A property as an update has it, in which `null` removes it.
fn property(id: &str, json: Option<&Json>) -> (String, String) {
    (id.into(), json.map_or("null", |json| json).into())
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
