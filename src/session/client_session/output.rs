//! What a session tells its client each tick.

use std::mem;
use std::sync::Arc;

use super::{Session, SessionState};
use crate::content::World;
use crate::model::{Action, Answer, Channel, ClientRequestId, CloseReason, Message, Notice};
use crate::protocol::{ClientKind, Codec, Protocol, Reply};
use crate::session::Hub;
use crate::session::account_session::AccountSession;
use crate::session::send_buffer::SendBuffer;
use crate::view::{Slot, Viewpoint};

/// Encodes replies for one client, and buffers them.
pub struct ClientWriter {
    pub codec: Box<dyn Codec>,
    pub send_buffer: SendBuffer,
    /// Set once nothing more will be read or shown. The session lives on until its character is released.
    pub close_reason: Option<CloseReason>,
}

impl ClientWriter {
    pub fn new(protocol: Protocol) -> Self {
        Self { codec: protocol.codec(), send_buffer: SendBuffer::default(), close_reason: None }
    }

    pub fn reply(&mut self, reply: Reply<'_>, world: &World) {
        if self.close_reason.is_none() {
            self.codec.encode_reply(reply, world, &mut self.send_buffer.unsent);
        }
    }
}

impl Session {
    /// The second half of a tick: appends what the client should now be shown to `out`, which is for
    /// [`Session::send`].
    pub fn write_output(&mut self, hub: &mut Hub, now_ms: u64, out: &mut Vec<u8>) {
        if let Err(limit) = self.writer.send_buffer.check_limits(&hub.world.limits, hub.active_ms) {
            self.close(CloseReason::Limit(limit), hub);
        }
        let own_slot = self.sync_own_player(hub, now_ms);
        // A stalled client is shown nothing, and misses the broadcasts. When it reads again, one comparison
        // catches its view up.
        if let SessionState::Playing(player_handle) = &self.state
            && !self.is_closed()
            && !self.writer.send_buffer.is_stalled()
        {
            let ignored = ignored_names(&self.account_session);
            if self.has_entered_world {
                let centre = player_handle.entity.motion.place;
                if let Some(content_streamer) = &mut self.content_streamer {
                    if content_streamer.is_outdated(&hub.world) && hub.take_restream_permit() {
                        content_streamer.restart(&hub.world);
                    }
                    let send = |reply: Reply<'_>| self.writer.codec.encode_reply(reply, &hub.world, out);
                    content_streamer.update(centre, &hub.world, send);
                }
                let settings = &hub.world.settings;
                let enter_radius_m = settings.view_radius_m;
                let leave_radius_m = settings.leave_radius_m();
                hub.write_view(
                    &mut self.viewer,
                    &mut *self.writer.codec,
                    Viewpoint {
                        centre,
                        enter_radius_m,
                        leave_radius_m,
                        own_slot,
                        pacing: hub.pacing,
                        ignored,
                    },
                    self.pending_requests.poll_acknowledged_input(),
                    out,
                );
                if let Some(announcement) =
                    own_slot.and_then(|slot| Some((slot, self.viewer.own_announced_at(slot)?)))
                {
                    let send = |reply: Reply<'_>| self.writer.codec.encode_reply(reply, &hub.world, out);
                    self.sent_properties.update(
                        &player_handle.entity,
                        &player_handle.state,
                        announcement,
                        &hub.world,
                        send,
                    );
                }
            }
            // The stock Zelands client shows no chat, and its error for each line would hold up its moves.
            let shows_chat = self.writer.codec.client_kind() != ClientKind::StockZelands;
            hub.write_broadcasts(
                self.id,
                |sender| shows_chat && !ignored.contains(sender),
                self.protocol,
                out,
            );
            for notice in hub.publications.for_channels(player_handle.state.player_script.channels.keys()) {
                self.send_notice(notice, hub);
            }
        }
        // A stalled client's answers wait with its view.
        if !self.is_closed() && !self.writer.send_buffer.is_stalled() {
            for (id, answer) in self.pending_requests.poll_answers(hub.active_ms) {
                self.writer.codec.encode_reply(Reply::Answer(&answer, Some(id)), &hub.world, out);
            }
        }
    }

    /// Tells the client how a request has ended: at once or, if the request has an id, after this tick's view.
    pub(super) fn answer(&mut self, id: Option<ClientRequestId>, answer: Answer, world: &World) {
        match id {
            Some(id) => self.pending_requests.answer(id, answer),
            None => self.writer.reply(Reply::Answer(&answer, None), world),
        }
    }

    /// Passes any replies and then `tick_output` to `write`, in one call, and buffers what `write` does not take.
    pub fn send(&mut self, tick_output: &[u8], write: impl FnOnce(&[u8]) -> usize) {
        self.writer.send_buffer.send(tick_output, write);
    }

    pub fn has_unsent(&self) -> bool {
        !self.writer.send_buffer.unsent.is_empty()
    }

    /// Tells the client of a notice from a zone or the directory.
    pub(super) fn send_notice(&mut self, notice: Notice, hub: &mut Hub) {
        let SessionState::Playing(player_handle) = &mut self.state else { return };
        let own_entity = &player_handle.entity;
        let world = &hub.world;
        match notice {
            Notice::Corrected(place) => {
                self.writer.reply(Reply::Repositioned { own_entity, place, teleported: false }, world)
            }
            Notice::Teleported(place) => {
                self.writer.reply(Reply::Repositioned { own_entity, place, teleported: true }, world);
                if self.writer.codec.client_kind().ignores_corrections() {
                    self.close(CloseReason::Teleported, hub);
                }
            }
            Notice::Answer(command, answer) => {
                let id = command.and_then(|seq| self.pending_requests.take_command(seq));
                self.answer(id, answer, world);
            }
            Notice::Dropped(command, refusal) => {
                self.pending_requests.handle_dropped_command(command, refusal)
            }
            Notice::Message(message)
                if message
                    .sender()
                    .is_some_and(|name| ignored_names(&self.account_session).contains(name)) => {}
            Notice::Message(message) => self.writer.reply(Reply::Message(&message), world),
            Notice::Custom { name, json } => {
                self.writer.reply(Reply::Custom { name: &name, json: &json }, world)
            }
            Notice::Chat { channel, text } => {
                let channel = Channel::Joined(channel.to_string());
                let now_ms = hub.tick_due_ms();
                if let Err(rejection) = self.chat_limiter.send_scripted_chat(
                    player_handle,
                    channel,
                    text.to_string(),
                    hub,
                    now_ms,
                ) {
                    self.answer(None, rejection.into_answer(Action::Chat), &hub.world);
                }
            }
            Notice::Desynchronized => self.close(CloseReason::Desynchronized, hub),
        }
    }

    /// Catches up with the player's own entry in the table, and returns the entry's slot.
    fn sync_own_player(&mut self, hub: &mut Hub, now_ms: u64) -> Option<Slot> {
        let SessionState::Playing(player_handle) = &mut self.state else { return None };
        let world = &*hub.world;
        let (slot, zone_state, notices) = player_handle.sync_from_table(&hub.table, now_ms)?;
        if !mem::replace(&mut self.has_entered_world, true) {
            self.writer.reply(Reply::EnteredWorld { entity: &player_handle.entity, now_ms }, world);
            if let Some(welcome) = world.welcome.clone() {
                self.writer.reply(Reply::Message(&Message::OnScreen(welcome)), world);
            }
        }
        if mem::replace(&mut self.content_version, world.content_version) != world.content_version
            && self.protocol == Protocol::Native
        {
            let entity = &player_handle.entity;
            let inventory = &player_handle.state.inventory;
            let sheet = Reply::CharacterSheet { entity, experience: inventory.experience };
            for reply in [Reply::WorldReloaded(entity.motion.place), Reply::Inventory(inventory), sheet] {
                self.writer.reply(reply, world);
            }
        }
        // A notice may refer to what is in the bag, so the bag is sent first, even to a client that has stalled.
        if !notices.is_empty() || !self.writer.send_buffer.is_stalled() {
            let is_not_ignored = |id| {
                hub.table.find(id).is_none_or(|(_, other)| {
                    !ignored_names(&self.account_session).contains(&other.entity.info.name)
                })
            };
            self.sent_state.update(&player_handle.entity, &player_handle.state, is_not_ignored, |reply| {
                self.writer.reply(reply, world)
            });
        }
        self.pending_requests.complete_applied_commands(zone_state, &notices);
        for notice in notices {
            self.send_notice(notice, hub);
        }
        Some(slot)
    }
}

fn ignored_names(account_session: &Option<AccountSession>) -> &[Arc<str>] {
    account_session.as_ref().map_or(&[], |account| &account.ignored)
}
