//! The client's side of the framing.

use bytes::{Buf, BytesMut};
use prost::Message;
use tokio_util::codec::{Decoder, Encoder};

use super::ClientError;
use crate::protocol::native::split_frame;
use crate::wire::{ClientMessage, ServerFrame};

/// The largest frame accepted, far more than a crowd's announcements take. It only stops another protocol's bytes
/// from being taken as a length.
const MAX_FRAME_BYTES: u32 = 64 << 20;

#[derive(Default)]
pub struct Codec {
    pub bytes_read: u64,
}

impl Decoder for Codec {
    type Item = ServerFrame;
    type Error = ClientError;

    fn decode(&mut self, bytes: &mut BytesMut) -> Result<Option<ServerFrame>, ClientError> {
        let Some((frame, length)) =
            split_frame(bytes, MAX_FRAME_BYTES).map_err(|cause| ClientError::Protocol(cause.to_string()))?
        else {
            return Ok(None);
        };
        let frame = ServerFrame::decode(frame).map_err(|error| ClientError::Protocol(error.to_string()))?;
        bytes.advance(length);
        self.bytes_read += length as u64;
        Ok(Some(frame))
    }
}

impl Encoder<ClientMessage> for Codec {
    type Error = ClientError;

    fn encode(&mut self, message: ClientMessage, out: &mut BytesMut) -> Result<(), ClientError> {
        message.encode_length_delimited(out).expect("a BytesMut grows to fit");
        Ok(())
    }
}
