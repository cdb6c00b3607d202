//! The status code with which a WebSocket is closed (RFC 6455, section 7.4).

use axum::extract::ws::{CloseCode, close_code};
use prost::Message;

use crate::protocol::native::wire::goodbye::Reason;
use crate::protocol::native::wire::{Goodbye, ServerFrame, notice};

/// Chooses the close code from the Goodbye among the frames of the session's last write.
///
/// `hint` is the code for what only the WebSocket's own task has seen: a logout, a refused connection, or the
/// first message that it could not take.
pub fn choose(last_write: &[u8], hint: Option<CloseCode>) -> CloseCode {
    let Some(goodbye) = find_goodbye(last_write) else {
        return hint.unwrap_or(close_code::AWAY);
    };
    let fault = hint.filter(|code| *code != close_code::NORMAL);
    match goodbye.reason() {
        Reason::Malformed => fault.unwrap_or(close_code::INVALID),
        Reason::Limit => fault.unwrap_or(close_code::POLICY),
        Reason::Replaced => close_code::NORMAL,
        Reason::Stopping => close_code::AWAY,
        Reason::Version | Reason::Idle | Reason::TooSlow | Reason::Kicked | Reason::Unspecified => {
            close_code::POLICY
        }
    }
}

fn find_goodbye(mut frames: &[u8]) -> Option<Goodbye> {
    loop {
        for notice in ServerFrame::decode_length_delimited(&mut frames).ok()?.notices {
            if let Some(notice::Kind::Goodbye(goodbye)) = notice.kind {
                return Some(goodbye);
            }
        }
    }
}
