//! What a session tells its client each tick.

use std::mem;
use std::sync::Arc;

use super::{Session, Stage};
use crate::content::World;
use crate::edge::Hub;
use crate::edge::member::Member;
use crate::edge::output::Output;
use crate::model::{CloseReason, Message, Notice};
use crate::protocol::{Codec, Dialect, Protocol, Reply};
use crate::view::{Gaze, Slot};

/// The way to the client.
pub struct Line {
    pub codec: Box<dyn Codec>,
    pub output: Output,
    /// Set once nothing more will be read or shown. The session lives on until its character is let go.
    pub closed: Option<CloseReason>,
}

impl Line {
    pub fn new(protocol: Protocol) -> Self {
        Self { codec: protocol.codec(), output: Output::default(), closed: None }
    }

    pub fn reply(&mut self, reply: Reply<'_>, world: &World) {
        if self.closed.is_none() {
            self.codec.reply(reply, world, &mut self.output.unsent);
        }
    }
}

impl Session {
    /// The second half of a tick: appends what the client should now be shown to `out`, which is for
    /// [`Session::send`].
    pub fn present(&mut self, hub: &mut Hub, now_ms: u64, out: &mut Vec<u8>) {
        if let Err(limit) = self.line.output.check(&hub.world.limits, hub.active_ms) {
            self.close(CloseReason::Limit(limit), hub);
        }
        let own = self.follow_player(hub, now_ms);
        // A stalled client is shown nothing, and misses the bulletins. When it reads again, one comparison
        // catches its view up.
        if let Stage::Playing(avatar) = &self.stage
            && !self.is_closed()
            && !self.line.output.is_stalled()
        {
            let ignored = ignored(&self.member);
            if self.has_entered {
                let (centre, settings) = (avatar.entity.motion.place, &hub.world.settings);
                let (enter_m, leave_m) = (settings.view_radius_m, settings.leave_radius_m());
                hub.write_view(
                    &mut self.viewer,
                    &mut *self.line.codec,
                    Gaze { centre, enter_m, leave_m, own, pacing: hub.pacing, ignored },
                    out,
                );
            }
            // The stock Zelands client shows no chat, and its error for each line would hold up its moves.
            let shows_chat = self.line.codec.dialect() != Dialect::StockZelands;
            hub.write_bulletins(
                self.id,
                |sender| shows_chat && !ignored.contains(sender),
                self.protocol,
                out,
            );
        }
    }

    /// Offers any replies and then `presented` to `write`, in one call, and keeps what it does not take.
    pub fn send(&mut self, presented: &[u8], write: impl FnOnce(&[u8]) -> usize) {
        self.line.output.send(presented, write);
    }

    pub fn has_unsent(&self) -> bool {
        !self.line.output.unsent.is_empty()
    }

    pub(super) fn pass_on(&mut self, notice: Notice, hub: &mut Hub) {
        let Stage::Playing(avatar) = &self.stage else { return };
        let (own, world) = (&avatar.entity, &hub.world);
        match notice {
            Notice::Corrected(place) => {
                self.line.reply(Reply::Placed { own, place, teleported: false }, world)
            }
            Notice::Teleported(place) => {
                self.line.reply(Reply::Placed { own, place, teleported: true }, world);
                if self.line.codec.dialect().is_deaf() {
                    self.close(CloseReason::Teleported, hub);
                }
            }
            Notice::Refused(action, refusal) => self.line.reply(Reply::Refused(action, refusal), world),
            Notice::Done(action) => self.line.reply(Reply::Done(action), world),
            Notice::Message(message)
                if message.sender().is_some_and(|name| ignored(&self.member).contains(name)) => {}
            Notice::Message(message) => self.line.reply(Reply::Message(&message), world),
            Notice::Custom { name, json } => {
                self.line.reply(Reply::Custom { name: &name, json: &json }, world)
            }
            Notice::OutOfStep => self.close(CloseReason::OutOfStep, hub),
        }
    }

    /// Catches up with the player's own entry in the table, and returns its slot.
    fn follow_player(&mut self, hub: &mut Hub, now_ms: u64) -> Option<Slot> {
        let (Stage::Playing(avatar), world) = (&mut self.stage, &*hub.world) else { return None };
        let (slot, notices) = avatar.observe(&hub.table, now_ms)?;
        if !mem::replace(&mut self.has_entered, true) {
            self.line.reply(Reply::Entered { entity: &avatar.entity, now_ms }, world);
            if let Some(welcome) = world.welcome.clone() {
                self.line.reply(Reply::Message(&Message::OnScreen(welcome)), world);
            }
        }
        if mem::replace(&mut self.edition, world.edition) != world.edition
            && self.protocol == Protocol::Native
        {
            let (entity, holdings) = (&avatar.entity, &avatar.kit.holdings);
            let sheet = Reply::Sheet { entity, experience: holdings.experience };
            [Reply::Reloaded(entity.motion.place), Reply::Bag(holdings), sheet]
                .into_iter()
                .for_each(|it| self.line.reply(it, world));
        }
        // A notice may speak of what is in the bag, so that goes first even to a client that has stalled.
        if !notices.is_empty() || !self.line.output.is_stalled() {
            let is_heard = |id| {
                hub.table
                    .find(id)
                    .is_none_or(|(_, other)| !ignored(&self.member).contains(&other.entity.look.name))
            };
            self.told.update(&avatar.entity, &avatar.kit, is_heard, |reply| self.line.reply(reply, world));
        }
        notices.into_iter().for_each(|notice| self.pass_on(notice, hub));
        Some(slot)
    }
}

fn ignored(member: &Option<Member>) -> &[Arc<str>] {
    member.as_ref().map_or(&[], |member| &member.ignored)
}
