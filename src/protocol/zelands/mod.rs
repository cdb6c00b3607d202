//! The protocol of the Zelands game. `docs/zelands.md` lists how the world maps onto it.
//!
//! The game's protocol document and its code spell keys differently, so both are sent and either is taken.

pub mod amp;
mod encoder;
mod item_labels;
mod screen;
mod stock;

use std::fmt::Display;

use glam::{Vec2, Vec3};

use self::amp::AmpBox;
pub use self::encoder::ZelandsEncoder;
use self::item_labels::ItemLabels;
use self::screen::Facing;
use self::stock::Sprites;
pub use self::stock::StockEncoder;
use super::{
    ClientCredential, ClientKind, Codec, DecodeContext, FrameStamp, LoginRequest, LoginStage, Reply, Request,
};
use crate::content::World;
use crate::model::{
    AbilityRequest, Answer, Button, ClientCommand, CloseReason, Entity, EntityId, ItemCommand, Message,
    Refusal, Secret, forward,
};
use crate::view::EncodedChanges;

/// The stock client sends this as its id, whoever runs it.
const STOCK_CLIENT_ID: &str = "123123asdasd";

#[derive(Default)]
pub struct ZelandsCodec {
    /// The tag of the PlayerConnected that awaits its answer, and the id that it gave.
    pending_login: Option<(String, Secret)>,
    /// Set for the stock client.
    sprites: Option<Sprites>,
    /// Whether the client has sent PlayerClientReady, and awaits PlayerCreated.
    is_client_ready: bool,
    own_entity_id: Option<EntityId>,
    item_labels: ItemLabels,
}

impl Codec for ZelandsCodec {
    fn client_kind(&self) -> ClientKind {
        if self.sprites.is_some() { ClientKind::StockZelands } else { ClientKind::Zelands }
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        context: DecodeContext<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason> {
        let parsed = AmpBox::parse(bytes, context.world.limits.frame_bytes);
        let read = |amp_box: AmpBox<'_>| Ok((self.parse_request(&amp_box, context)?, amp_box.length));
        parsed.and_then(|amp_box| amp_box.map(read).transpose()).map_err(CloseReason::Malformed)
    }

    fn encode_reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        match reply {
            Reply::LoginAccepted { name, new_secret } => {
                if let Some((tag, Secret(given))) = self.pending_login.take() {
                    amp::write_box(
                        &[("_answer", &tag), ("client_id", &new_secret.unwrap_or(&given)), ("name", &name)],
                        out,
                    );
                }
            }
            Reply::LoginRefused(refusal) => {
                write_show_message("screen", refusal, out);
                if let Some((tag, _)) = self.pending_login.take() {
                    write_error(&tag, "REFUSED", refusal, out);
                }
            }
            Reply::EnteredWorld { entity, .. } => {
                self.own_entity_id = Some(entity.id);
                self.write_player_created_if_ready(out);
                screen::write_entity_position("PlayerSpawn", entity, entity.motion.place, &[], world, out);
            }
            Reply::Repositioned { own_entity, place, teleported: true } => {
                screen::write_entity_position("PlayerSpawn", own_entity, place, &[], world, out)
            }
            Reply::Repositioned { .. } | Reply::Inventory(_) if self.sprites.is_some() => {}
            Reply::Repositioned { own_entity, place, .. } => {
                screen::write_entity_position("EntityMoved", own_entity, place, &[], world, out)
            }
            Reply::Inventory(inventory) => {
                write_show_message("chat", self.item_labels.bag_text(inventory, world), out)
            }
            Reply::Answer(Answer::Refused(_, refusal), _) => write_show_message("chat", refusal, out),
            Reply::Answer(Answer::Denied(_, reason), _) => write_show_message("screen", reason, out),
            Reply::Message(text) => write_message(text, out),
            Reply::Disconnecting(reason) if reason.should_tell_client() => {
                write_show_message("screen", format_args!("Disconnected: {reason}"), out)
            }
            Reply::Disconnecting(_)
            | Reply::Pong { .. }
            | Reply::Account { .. }
            | Reply::Answer(Answer::Done(_), _)
            | Reply::CatalogPart(_)
            | Reply::Terrain(_)
            | Reply::CharacterSheet { .. }
            | Reply::TradeState { .. }
            | Reply::Dialogue(_)
            | Reply::Cooldowns(_)
            | Reply::Channels(_)
            | Reply::Instance(_)
            | Reply::Window { .. }
            | Reply::OwnProperties { .. }
            | Reply::Custom { .. }
            | Reply::WorldReloaded(_)
            | Reply::Party(_) => {}
        }
    }

    fn frame_view_changes(&mut self, changes: &EncodedChanges, _: FrameStamp, out: &mut Vec<u8>) {
        match &mut self.sprites {
            Some(sprites) => sprites.frame_view_changes(changes, out),
            None => out.extend(changes.motion_deltas.iter().chain(&changes.other_changes)),
        }
    }
}

impl ZelandsCodec {
    /// Translates one box. Every command that is understood is answered with success; a refusal comes later, as a
    /// message.
    fn parse_request(
        &mut self,
        amp_box: &AmpBox<'_>,
        mut context: DecodeContext<'_>,
    ) -> Result<Request, String> {
        let tag = amp_box.get("_ask");
        let Some(name) = amp_box.get("_command") else {
            let is_answer = amp_box.get("_answer").or(amp_box.get("_error")).is_some();
            return if is_answer {
                Ok(Request::AnswerToServer)
            } else {
                Err("a box has no `_command` or `_answer`".into())
            };
        };
        let act = |button| {
            Request::Command(ClientCommand::UseAbility(AbilityRequest {
                is_free_aimed: true,
                ..AbilityRequest::new(button, None)
            }))
        };
        let request = match name {
            "PlayerConnected" => return Ok(self.login_request(amp_box, &context)),
            "PlayerDisconnected" => Request::LogOut,
            "PlayerClientReady" => {
                self.is_client_ready = true;
                self.write_player_created_if_ready(context.out);
                Request::NoOp
            }
            "PlayerMoved" => move_request(amp_box, &context)?,
            "PlayerMoving" => {
                Request::Command(ClientCommand::Steer(Vec2::new(amp_box.number("x")?, amp_box.number("y")?)))
            }
            "PlayerPrimaryAction" => act(Button::Primary),
            "PlayerSecondaryAction" => act(Button::Secondary),
            "PlayerTertiaryAction" => act(Button::Tertiary),
            "PlayerItemCollected" => item_request(
                self.item_labels.collect_command(amp_box.number("item_id")?, &context),
                &mut context,
            ),
            "PlayerItemEquipped" => item_request(
                self.item_labels.equip_command(amp_box.number("item_id")?, &context),
                &mut context,
            ),
            "PlayerItemDropped" => item_request(
                self.item_labels.drop_command(amp_box.number("item_id")?, &context),
                &mut context,
            ),
            _ => {
                if let Some(tag) = tag {
                    write_error(tag, "UNHANDLED", format_args!("Unhandled Command: {name:?}"), context.out);
                }
                return Ok(Request::NoOp);
            }
        };
        if let Some(tag) = tag {
            amp::write_box(&[("_answer", &tag)], context.out);
        }
        Ok(request)
    }

    fn login_request(&mut self, amp_box: &AmpBox<'_>, context: &DecodeContext<'_>) -> Request {
        let id = Secret(amp_box.get("client_id").unwrap_or_default().into());
        self.pending_login = amp_box.get("_ask").map(|tag| (tag.into(), id.clone()));
        if context.player.is_none() {
            self.sprites = (id.0 == STOCK_CLIENT_ID).then(Sprites::default);
        }
        let credential =
            if self.sprites.is_some() { ClientCredential::None } else { ClientCredential::ZelandsId(id) };
        let mut login = LoginRequest::new(String::new(), credential, LoginStage::World);
        login.options.class = Some(context.world.zelands.class.clone());
        Request::Login(login.into())
    }

    /// Sends PlayerCreated once both the client and its player are ready, in either order.
    fn write_player_created_if_ready(&mut self, out: &mut Vec<u8>) {
        if let Some(EntityId(id)) = self.own_entity_id.filter(|_| self.is_client_ready) {
            self.is_client_ready = false;
            amp::write_command("PlayerCreated", &[ASK_FIELD, ("player_id", &id)], out);
        }
    }
}

fn move_request(
    amp_box: &AmpBox<'_>,
    DecodeContext { world, player, .. }: &DecodeContext<'_>,
) -> Result<Request, String> {
    let to = Vec2::new(amp_box.number("x")?, amp_box.number("y")?) / world.zelands.pixels_per_m;
    let ground = |(entity, _): (&Entity, _)| {
        let terrain = &world.maps[entity.motion.place.space].terrain;
        let y = entity.motion.place.position.y;
        terrain.ground(Vec3::new(to.x, y, to.y)).map_or(y, |ground| ground.y)
    };
    let mut commands = vec![ClientCommand::MoveTo(Vec3::new(to.x, player.map_or(0.0, ground), to.y))];
    let status = amp_box.get("status");
    if let Some((facing, is_walking)) = status.or(amp_box.get("orientation")).and_then(Facing::parse) {
        // An orientation alone does not say when the player stops.
        let direction = if is_walking && status.is_some() { forward(facing.heading()) } else { Vec2::ZERO };
        commands.extend([
            ClientCommand::Turn(facing.heading()),
            ClientCommand::ShowDirection(Vec3::new(direction.x, 0.0, direction.y)),
        ]);
    }
    Ok(Request::Commands(commands))
}

fn item_request(command: Option<ItemCommand>, context: &mut DecodeContext<'_>) -> Request {
    if command.is_none() {
        write_show_message("chat", Refusal::NoSuchItem, context.out);
    }
    command.map_or(Request::NoOp, |command| Request::Command(ClientCommand::Item(command)))
}

fn write_message(message: &Message, out: &mut Vec<u8>) {
    match message {
        Message::World { from, text } => write_show_message("chat", format_args!("{from}: {text}"), out),
        Message::Whisper { from, text, .. } => {
            write_show_message("chat", format_args!("{from}: (whisper) {text}"), out)
        }
        Message::Joined { channel, from, text } => {
            write_show_message("chat", format_args!("{from}: ({channel}) {text}"), out)
        }
        Message::LoggedIn(name) => write_show_message("chat", format_args!("{name} has arrived."), out),
        Message::LoggedOff(name) => write_show_message("chat", format_args!("{name} has left."), out),
        Message::OnScreen(text) => write_show_message("screen", text, out),
        Message::Party { .. } | Message::Invited(_) => {}
    }
}

/// The field that asks for an answer. Twisted drops the connection on a command that it has no responder for, unless
/// the command has this field. No answer is read, so one tag serves for all.
const ASK_FIELD: amp::Field<'static> = ("_ask", &0);

fn write_show_message(kind: &str, message: impl Display, out: &mut Vec<u8>) {
    amp::write_command("ShowMessage", &[ASK_FIELD, ("message", &message), ("type", &kind)], out);
}

fn write_error(tag: &str, code: &str, description: impl Display, out: &mut Vec<u8>) {
    amp::write_box(&[("_error", &tag), ("_error_code", &code), ("_error_description", &description)], out);
}
