//! Every packet of the l2unity protocol, in both directions.
//!
//! A frame is `[opcode u8][size u8][fields]`, where the size counts the whole frame. Numbers are
//! big-endian, and a string is a `u8` byte count and UTF-8.
//!
//! ```
//! use marchland::l2unity::ClientPacket;
//!
//! let packet = ClientPacket::AuthRequest { username: "bob".into() };
//! let mut bytes = Vec::new();
//! packet.encode(&mut bytes)?;
//! assert_eq!(bytes, b"\x01\x06\x03bob");
//! assert_eq!(ClientPacket::decode(&bytes)?, Some((packet, 6)));
//! # Ok::<(), marchland::l2unity::FrameError>(())
//! ```

use serde::{Deserialize, Serialize};
use thiserror::Error;

pub(super) const MAX_FRAME_BYTES: usize = 255;

/// Why bytes are not a frame, or a packet does not fit in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The size byte is smaller than the header.
    #[error("its size is {0}, but the header alone is 2 bytes")]
    Size(u8),
    /// No packet has this opcode.
    #[error("no packet has the opcode {0:#04x}")]
    Opcode(u8),
    /// The fields of the packet with this opcode do not fill the frame exactly, or a string is not UTF-8.
    #[error("its bytes are not the fields of packet {0:#04x}")]
    Fields(u8),
    /// The packet's text makes it longer than a frame.
    #[error("the packet is over {MAX_FRAME_BYTES} bytes")]
    TooLong,
}

trait PacketField: Sized {
    fn write_to(&self, out: &mut Vec<u8>);

    fn read_from(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! big_endian_fields {
    ($($number:ty),*) => {$(
        impl PacketField for $number {
            fn write_to(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_be_bytes());
            }

            fn read_from(bytes: &mut &[u8]) -> Option<Self> {
                let (field, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_be_bytes(*field))
            }
        }
    )*};
}

big_endian_fields!(u8, i32, i64, f32);

impl PacketField for String {
    /// A length that does not fit its byte makes the frame too long as well, which `encode` refuses.
    fn write_to(&self, out: &mut Vec<u8>) {
        out.push(self.len() as u8);
        out.extend_from_slice(self.as_bytes());
    }

    fn read_from(bytes: &mut &[u8]) -> Option<Self> {
        let length = usize::from(u8::read_from(bytes)?);
        str::from_utf8(bytes.split_off(..length)?).ok().map(Self::from)
    }
}

/// Declares each packet once, so that its encoding and its decoding cannot disagree.
macro_rules! packets {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$packet_doc:meta])* $opcode:literal $packet:ident { $($field:ident: $type:ty),* $(,)? })*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[allow(missing_docs, reason = "the fields are the protocol's, in its order")]
        pub enum $name {
            $($(#[$packet_doc])* $packet { $($field: $type),* }),*
        }

        impl $name {
            /// Appends the packet's frame. On an error nothing is appended.
            pub fn encode(&self, out: &mut Vec<u8>) -> Result<(), FrameError> {
                let start = out.len();
                match self {$(
                    Self::$packet { $($field),* } => {
                        out.extend_from_slice(&[$opcode, 0]);
                        $($field.write_to(out);)*
                    }
                )*}
                let size = u8::try_from(out.len() - start).inspect_err(|_| out.truncate(start));
                out[start + 1] = size.map_err(|_| FrameError::TooLong)?;
                Ok(())
            }

            /// Reads the first frame of `bytes`, and returns its length too; `None` until all of it is there.
            pub fn decode(bytes: &[u8]) -> Result<Option<(Self, usize)>, FrameError> {
                let [opcode, size, ref rest @ ..] = *bytes else { return Ok(None) };
                let length = usize::from(size.checked_sub(2).ok_or(FrameError::Size(size))?);
                let Some(mut fields) = rest.get(..length) else { return Ok(None) };
                let packet = match opcode {
                    $($opcode => Self::$packet {
                        $($field: PacketField::read_from(&mut fields).ok_or(FrameError::Fields(opcode))?),*
                    },)*
                    _ => return Err(FrameError::Opcode(opcode)),
                };
                if fields.is_empty() { Ok(Some((packet, length + 2))) } else { Err(FrameError::Fields(opcode)) }
            }
        }
    };
}

packets! {
    /// What a client sends.
    ClientPacket {
        /// Asks for one Ping back.
        0x00 Ping {}
        /// Logs in by name alone.
        0x01 AuthRequest { username: String }
        /// World chat.
        0x02 SendMessage { text: String }
        /// Where the client has moved its player to.
        0x03 RequestMove { x: f32, y: f32, z: f32 }
        /// Enters the world, after login.
        0x04 LoadWorld {}
        /// Faces a heading.
        0x05 RequestRotate { angle: f32 }
        /// Relayed to observers.
        0x06 RequestAnim { anim: u8, value: f32 }
        /// One attack.
        0x07 RequestAttack { target: i32, attack_type: u8 }
        /// Which way the player is moving, for observers to draw.
        0x08 RequestMoveDirection { x: f32, y: f32, z: f32 }
        /// Selects an entity; -1 clears the selection.
        0x09 RequestSetTarget { target: i32 }
        /// Keeps attacking the selected entity.
        0x0A RequestAutoAttack {}
    }
}

packets! {
    /// What the server sends. Speeds are in 52.5ths of a metre per second.
    ServerPacket {
        /// Answers a Ping.
        0x00 Ping {}
        /// 0 allowed, 1 already connected, 2 invalid name.
        0x01 AuthResponse { result: u8 }
        /// A line of chat.
        0x02 Message { sender: String, text: String }
        /// The named player logged in (0) or off (1).
        0x03 SystemMessage { r#type: u8, text: String }
        /// The client's own player.
        0x04 PlayerInfo {
            id: i32, name: String, class: u8, is_mage: u8, heading: f32, x: f32, y: f32, z: f32,
            level: i32, hp: i32, max_hp: i32, mp: i32, max_mp: i32, cp: i32, max_cp: i32,
            move_speed: i32, patk_spd: i32, matk_spd: i32, atk_range: f32,
            con: u8, dex: u8, str: u8, men: u8, wit: u8, int: u8, colh: f32, colr: f32,
            race: u8, sex: u8, face: u8, hair_style: u8, hair_color: u8,
            lhand: i32, rhand: i32, chest: i32, legs: i32, gloves: i32, feet: i32,
        }
        /// An entity is here.
        0x05 ObjectPosition { id: i32, x: f32, y: f32, z: f32 }
        /// An entity has left the view.
        0x06 RemoveObject { id: i32 }
        /// An entity faces this heading.
        0x07 ObjectRotation { id: i32, angle: f32 }
        /// Another player's RequestAnim.
        0x08 ObjectAnimation { id: i32, anim: u8, value: f32 }
        /// A hit. A new HP of 0 is death.
        0x09 ApplyDamage { sender: i32, target: i32, damage: i32, new_hp: i32, critical: u8 }
        /// An NPC has come into view.
        0x0A NpcInfo {
            id: i32, npc_id: i32, heading: f32, x: f32, y: f32, z: f32,
            move_speed: i32, patk_spd: i32, matk_spd: i32, level: i32, hp: i32, max_hp: i32,
        }
        /// An entity is on its way straight to here.
        0x0B ObjectMoveTo { id: i32, x: f32, y: f32, z: f32, speed: i32, walking: u8 }
        /// Another player has come into view.
        0x0C UserInfo {
            id: i32, name: String, class: u8, is_mage: u8, heading: f32, x: f32, y: f32, z: f32,
            level: i32, hp: i32, max_hp: i32, move_speed: i32, patk_spd: i32, matk_spd: i32,
            colh: f32, colr: f32, race: u8, sex: u8, face: u8, hair_style: u8, hair_color: u8,
            lhand: i32, rhand: i32, chest: i32, legs: i32, gloves: i32, feet: i32,
        }
        /// Which way another player is moving.
        0x0D ObjectMoveDirection { id: i32, speed: i32, x: f32, y: f32, z: f32 }
        /// The world's clock.
        0x0E GameTime { ticks: i64, tick_ms: i32, day_minutes: i32 }
        /// What an entity has selected; -1 is nothing.
        0x0F EntitySetTarget { id: i32, target: i32 }
        /// An entity has started attacking.
        0x10 AutoAttackStart { id: i32 }
        /// An entity has stopped attacking.
        0x11 AutoAttackStop { id: i32 }
        /// A RequestSetTarget (0) or an attack (1) was refused.
        0x12 ActionFailed { action: u8 }
    }
}
