//! A client and its connection, driven by a test.

use std::collections::VecDeque;

use glam::{Vec2, Vec3Swizzles};
use prost::Message;

use crate::client::{News, Request, View};
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::protocol::Protocol;
use crate::protocol::native::split_frame;
use crate::protocol::zelands::amp::{self, AmpBox, Field};
use crate::wire::{
    ClientMessage, Entity, Hit, ServerFrame, Stack, event, goodbye, login_refused, notice, refused,
};

/// A client of a [`TestWorld`](super::TestWorld), and all that it has been told.
pub struct MockClient {
    protocol: Protocol,
    /// Bytes on their way to the server.
    pub(crate) uplink: VecDeque<u8>,
    /// How many bytes of `uplink` arrive each tick.
    pub(crate) upload_bytes_per_tick: usize,
    pub(crate) has_hung_up: bool,
    /// How many bytes the client takes from each of the server's writes.
    pub(crate) read_bytes_per_write: usize,
    pub(crate) bytes_read: usize,
    undecoded: Vec<u8>,
    /// Every byte received.
    #[cfg(test)]
    transcript: Vec<u8>,
    /// What the client has been told over the native protocol. The view refuses anything inconsistent.
    pub view: View,
    /// Everything that has happened to the view, in order.
    pub view_events: Vec<News>,
    /// The l2unity packets received.
    pub(crate) l2_packets: Vec<ServerPacket>,
    /// The Zelands boxes received.
    pub(crate) amp_boxes: Vec<Vec<u8>>,
    pub(crate) sends_pings: bool,
    last_request_id: u32,
}

impl MockClient {
    pub(crate) fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            uplink: VecDeque::new(),
            upload_bytes_per_tick: 4096,
            has_hung_up: false,
            read_bytes_per_write: usize::MAX,
            bytes_read: 0,
            undecoded: Vec::new(),
            #[cfg(test)]
            transcript: Vec::new(),
            view: View::default(),
            view_events: Vec::new(),
            l2_packets: Vec::new(),
            amp_boxes: Vec::new(),
            sends_pings: true,
            last_request_id: 0,
        }
    }

    /// Queues a request, which the server reads in its next tick.
    pub fn send(&mut self, request: Request) {
        self.uplink.extend(ClientMessage::from(request).encode_length_delimited_to_vec());
    }

    /// Queues a request with a new id, and returns the id.
    pub fn send_with_id(&mut self, request: Request) -> u32 {
        self.last_request_id += 1;
        let message = ClientMessage { kind: Some(request), request_id: self.last_request_id };
        self.uplink.extend(message.encode_length_delimited_to_vec());
        self.last_request_id
    }

    /// The outcome of the request with this id, once it has been answered.
    pub fn answer_to(&self, request_id: u32) -> Option<Result<(), refused::Reason>> {
        self.view_events.iter().find_map(|news| match news {
            News::Answer(id, outcome) if *id == request_id => {
                Some(outcome.clone().map_err(|why| why.reason()))
            }
            _ => None,
        })
    }

    pub(crate) fn send_l2(&mut self, packet: ClientPacket) {
        let mut bytes = Vec::new();
        packet.encode(&mut bytes).unwrap();
        self.uplink.extend(bytes);
    }

    pub(crate) fn log_out(&mut self) {
        if self.protocol == Protocol::Native {
            self.send(Request::LogOut(true));
        }
        self.has_hung_up = true;
    }

    pub(crate) fn send_amp(&mut self, command: &str, fields: &[Field<'_>]) {
        let mut bytes = Vec::new();
        amp::write_command(command, fields, &mut bytes);
        self.uplink.extend(bytes);
    }

    /// The Zelands commands of this name that the client has received.
    pub(crate) fn amp_commands(&self, command: &str) -> Vec<AmpBox<'_>> {
        let amp_boxes = self.amp_boxes.iter().map(|bytes| AmpBox::parse(bytes, u32::MAX).unwrap().unwrap());
        amp_boxes.filter(|amp_box| amp_box.get("_command").unwrap_or("answer") == command).collect()
    }

    pub(crate) fn ping(&mut self) {
        match self.protocol {
            Protocol::Native => self.send(Request::Ping(0)),
            Protocol::L2unity => self.send_l2(ClientPacket::Ping {}),
            Protocol::Zelands => {}
        }
    }

    /// Takes bytes as a socket's `write` would, and returns how many it took.
    pub(crate) fn read(&mut self, bytes: &[u8]) -> usize {
        let taken = bytes.len().min(self.read_bytes_per_write);
        self.undecoded.extend(&bytes[..taken]);
        self.bytes_read += taken;
        #[cfg(test)]
        self.transcript.extend(&bytes[..taken]);
        let mut used = 0;
        while let Some(length) = self.decode(used) {
            used += length;
        }
        self.undecoded.drain(..used);
        taken
    }

    /// Whether the text is anywhere in the bytes that the client has received.
    #[cfg(test)]
    pub(crate) fn has_received(&self, text: &str) -> bool {
        self.transcript.windows(text.len()).any(|window| window == text.as_bytes())
    }

    fn decode(&mut self, from: usize) -> Option<usize> {
        let bytes = &self.undecoded[from..];
        match self.protocol {
            Protocol::Native => split_frame(bytes, u32::MAX).unwrap().map(|(frame, length)| {
                self.view
                    .apply(ServerFrame::decode(frame).unwrap(), |news| self.view_events.push(news))
                    .unwrap();
                length
            }),
            Protocol::L2unity => ServerPacket::decode(bytes).unwrap().map(|(packet, length)| {
                self.l2_packets.push(packet);
                length
            }),
            Protocol::Zelands => AmpBox::parse(bytes, u32::MAX).unwrap().map(|amp_box| {
                self.amp_boxes.push(bytes[..amp_box.length].into());
                amp_box.length
            }),
        }
    }

    pub(crate) fn id(&self) -> i32 {
        self.view.world().expect("it has entered").id
    }

    pub(crate) fn position_xz(&self) -> Vec2 {
        self.me().position().xz()
    }

    pub(crate) fn me(&self) -> &Entity {
        self.view.me().expect("it sees itself")
    }

    #[track_caller]
    pub(crate) fn entity_named(&self, name: &str) -> &Entity {
        self.view.named(name).expect("it is in view")
    }

    pub(crate) fn hp(&self) -> u32 {
        self.me().resource("hp")
    }

    #[track_caller]
    pub(crate) fn stack(&self, item: &str) -> Stack {
        self.view.bag().find(item).expect("it is in the bag").clone()
    }

    pub(crate) fn count(&self, item: &str) -> u64 {
        self.view.bag().count(item)
    }

    /// The entity of a pile of this item.
    pub(crate) fn pile(&self, item: &str) -> Option<&Entity> {
        self.view.entities().find(|entity| entity.pile.as_ref().is_some_and(|pile| pile.item == item))
    }

    /// The hits that the client has seen `id` take.
    pub(crate) fn hits_on(&self, id: i32) -> Vec<Hit> {
        let hit = |news: &News| match news {
            News::Event(on, event::Kind::Hit(hit)) if *on == id => Some(*hit),
            _ => None,
        };
        self.view_events.iter().filter_map(hit).collect()
    }

    pub(crate) fn damage_to(&self, id: i32) -> Vec<u32> {
        self.hits_on(id).iter().map(|hit| hit.amount).collect()
    }

    /// The outcome of each request with no id that has been answered, in order.
    pub fn answers(&self) -> Vec<Result<(), refused::Reason>> {
        self.notices(|notice| match notice {
            notice::Kind::Done(_) => Some(Ok(())),
            notice::Kind::Refused(it) => Some(Err(it.reason())),
            _ => None,
        })
    }

    /// Where the client sees the named entity.
    pub(crate) fn position_of(&self, name: &str) -> Option<Vec2> {
        self.view.named(name).map(|entity| entity.position().xz())
    }

    pub(crate) fn notices<'a, T>(&'a self, pick: impl Fn(&'a notice::Kind) -> Option<T>) -> Vec<T> {
        self.view_events
            .iter()
            .filter_map(|news| if let News::Notice(notice) = news { pick(notice) } else { None })
            .collect()
    }

    /// The secret with which this guest logs in again.
    pub fn secret(&self) -> String {
        let secrets = self
            .notices(|notice| if let notice::Kind::Account(it) = notice { Some(&it.secret) } else { None });
        secrets.into_iter().rfind(|secret| !secret.is_empty()).cloned().unwrap_or_default()
    }

    /// The texts that scripts, warps and operators have shown on the client's screen.
    pub fn screen_messages(&self) -> Vec<&str> {
        self.notices(|it| if let notice::Kind::OnScreen(text) = it { Some(text.as_str()) } else { None })
    }

    pub(crate) fn correction_count(&self) -> usize {
        self.notices(|notice| matches!(notice, notice::Kind::Corrected(_)).then_some(())).len()
    }

    pub(crate) fn refusals(&self) -> Vec<refused::Reason> {
        self.notices(|notice| if let notice::Kind::Refused(it) = notice { Some(it.reason()) } else { None })
    }

    pub(crate) fn login_refusals(&self) -> Vec<login_refused::Reason> {
        self.notices(
            |notice| if let notice::Kind::LoginRefused(it) = notice { Some(it.reason()) } else { None },
        )
    }

    pub(crate) fn disconnect_reason(&self) -> Option<goodbye::Reason> {
        self.notices(|notice| if let notice::Kind::Goodbye(it) = notice { Some(it.reason()) } else { None })
            .pop()
    }

    /// The text that the server gave with its reason for disconnecting.
    pub(crate) fn disconnect_detail(&self) -> String {
        self.notices(|notice| if let notice::Kind::Goodbye(it) = notice { Some(&*it.detail) } else { None })
            .concat()
    }

    /// The text of every line of chat, on any channel, native or l2unity.
    pub fn chat_lines(&self) -> Vec<&str> {
        let native = self.view_events.iter().filter_map(|news| match news {
            News::Event(_, event::Kind::Said(text)) => Some(text),
            News::Notice(notice::Kind::Chat(chat)) => Some(&chat.text),
            _ => None,
        });
        let l2unity = self.l2_packets.iter().filter_map(|packet| match packet {
            ServerPacket::Message { text, .. } => Some(text),
            _ => None,
        });
        native.chain(l2unity).map(String::as_str).collect()
    }

    /// The values of the animations that the client has seen `id` play. Tests number their commands with these
    /// values.
    pub(crate) fn animations_of(&self, id: i32) -> Vec<u32> {
        let value = |news: &News| match news {
            News::Event(by, event::Kind::Animation(animation)) if *by == id => Some(animation.value as u32),
            _ => None,
        };
        self.view_events.iter().filter_map(value).collect()
    }

    pub(crate) fn despawn_count(&self) -> usize {
        self.view_events.iter().filter(|news| matches!(news, News::Vanished(_))).count()
    }
}
