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
use self::item_labels::Labels;
use self::screen::Facing;
use self::stock::Sprites;
pub use self::stock::StockEncoder;
use super::{ClientCredential, ClientKind, Codec, Context, LoginRequest, LoginStage, Reply, Request};
use crate::content::World;
use crate::model::{
    AbilityRequest, Button, ClientCommand, CloseReason, Entity, EntityId, ItemCommand, Message, Refusal,
    Secret, forward,
};
use crate::view::Changes;

/// The stock client sends this as its id, whoever runs it.
const STOCK_ID: &str = "123123asdasd";

#[derive(Default)]
pub struct Zelands {
    /// The tag of the PlayerConnected that awaits its answer, and the id that it gave.
    connecting: Option<(String, Secret)>,
    /// Set for the stock client.
    sprites: Option<Sprites>,
    /// Whether the client has sent PlayerClientReady, and awaits PlayerCreated.
    is_ready: bool,
    own: Option<EntityId>,
    labels: Labels,
}

impl Codec for Zelands {
    fn client_kind(&self) -> ClientKind {
        if self.sprites.is_some() { ClientKind::StockZelands } else { ClientKind::Zelands }
    }

    fn decode(
        &mut self,
        bytes: &[u8],
        context: Context<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason> {
        let parsed = AmpBox::parse(bytes, context.world.limits.frame_bytes);
        let read = |amp_box: AmpBox<'_>| Ok((self.request(&amp_box, context)?, amp_box.length));
        parsed.and_then(|amp_box| amp_box.map(read).transpose()).map_err(CloseReason::Malformed)
    }

    fn reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>) {
        match reply {
            Reply::Accepted { name, new_secret } => {
                if let Some((tag, Secret(given))) = self.connecting.take() {
                    amp::put(
                        &[("_answer", &tag), ("client_id", &new_secret.unwrap_or(&given)), ("name", &name)],
                        out,
                    );
                }
            }
            Reply::LoginRefused(refusal) => {
                show("screen", refusal, out);
                if let Some((tag, _)) = self.connecting.take() {
                    fail(&tag, "REFUSED", refusal, out);
                }
            }
            Reply::Entered { entity, .. } => {
                self.own = Some(entity.id);
                self.create_player(out);
                screen::place("PlayerSpawn", entity, entity.motion.place, &[], world, out);
            }
            Reply::Placed { own, place, teleported: true } => {
                screen::place("PlayerSpawn", own, place, &[], world, out)
            }
            Reply::Placed { .. } | Reply::Bag(_) if self.sprites.is_some() => {}
            Reply::Placed { own, place, .. } => screen::place("EntityMoved", own, place, &[], world, out),
            Reply::Bag(inventory) => show("chat", self.labels.list(inventory, world), out),
            Reply::Refused(_, refusal) => show("chat", refusal, out),
            Reply::Message(text) => message(text, out),
            Reply::Closing(reason) if reason.should_tell_client() => {
                show("screen", format_args!("Disconnected: {reason}"), out)
            }
            Reply::Closing(_)
            | Reply::Pong { .. }
            | Reply::Account { .. }
            | Reply::Done(_)
            | Reply::Sheet { .. }
            | Reply::Trading { .. }
            | Reply::Dialogue(_)
            | Reply::Custom { .. }
            | Reply::Reloaded(_)
            | Reply::Party(_) => {}
        }
    }

    fn frame(&mut self, changes: &Changes, out: &mut Vec<u8>) {
        match &mut self.sprites {
            Some(sprites) => sprites.frame(changes, out),
            None => out.extend(changes.steps.iter().chain(&changes.rest)),
        }
    }
}

impl Zelands {
    /// Translates one box. Every command that is understood is answered with success; a refusal comes later, as a
    /// message.
    fn request(&mut self, amp_box: &AmpBox<'_>, mut context: Context<'_>) -> Result<Request, String> {
        let tag = amp_box.get("_ask");
        let Some(name) = amp_box.get("_command") else {
            let is_answer = amp_box.get("_answer").or(amp_box.get("_error")).is_some();
            return if is_answer {
                Ok(Request::Answer)
            } else {
                Err("a box has no `_command` or `_answer`".into())
            };
        };
        let act = |button| {
            Request::Command(ClientCommand::Act(AbilityRequest {
                is_free_aimed: true,
                ..AbilityRequest::new(button, None)
            }))
        };
        let request = match name {
            "PlayerConnected" => return Ok(self.connect(amp_box, &context)),
            "PlayerDisconnected" => Request::LogOut,
            "PlayerClientReady" => {
                self.is_ready = true;
                self.create_player(context.out);
                Request::Nothing
            }
            "PlayerMoved" => moved(amp_box, &context)?,
            "PlayerMoving" => {
                Request::Command(ClientCommand::Steer(Vec2::new(amp_box.number("x")?, amp_box.number("y")?)))
            }
            "PlayerPrimaryAction" => act(Button::Primary),
            "PlayerSecondaryAction" => act(Button::Secondary),
            "PlayerTertiaryAction" => act(Button::Tertiary),
            "PlayerItemCollected" => {
                item(self.labels.collect(amp_box.number("item_id")?, &context), &mut context)
            }
            "PlayerItemEquipped" => {
                item(self.labels.equip(amp_box.number("item_id")?, &context), &mut context)
            }
            "PlayerItemDropped" => item(self.labels.drop(amp_box.number("item_id")?, &context), &mut context),
            _ => {
                if let Some(tag) = tag {
                    fail(tag, "UNHANDLED", format_args!("Unhandled Command: {name:?}"), context.out);
                }
                return Ok(Request::Nothing);
            }
        };
        if let Some(tag) = tag {
            amp::put(&[("_answer", &tag)], context.out);
        }
        Ok(request)
    }

    fn connect(&mut self, amp_box: &AmpBox<'_>, context: &Context<'_>) -> Request {
        let id = Secret(amp_box.get("client_id").unwrap_or_default().into());
        self.connecting = amp_box.get("_ask").map(|tag| (tag.into(), id.clone()));
        if context.player.is_none() {
            self.sprites = (id.0 == STOCK_ID).then(Sprites::default);
        }
        let proof =
            if self.sprites.is_some() { ClientCredential::None } else { ClientCredential::ZelandsId(id) };
        let mut login = LoginRequest::new(String::new(), proof, LoginStage::World);
        login.options.class = Some(context.world.zelands.class.clone());
        Request::Login(login.into())
    }

    /// Sends PlayerCreated once both the client and its player are ready, in either order.
    fn create_player(&mut self, out: &mut Vec<u8>) {
        if let Some(EntityId(id)) = self.own.filter(|_| self.is_ready) {
            self.is_ready = false;
            amp::command("PlayerCreated", &[ASK, ("player_id", &id)], out);
        }
    }
}

fn moved(amp_box: &AmpBox<'_>, Context { world, player, .. }: &Context<'_>) -> Result<Request, String> {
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

fn item(command: Option<ItemCommand>, context: &mut Context<'_>) -> Request {
    if command.is_none() {
        show("chat", Refusal::NoSuchItem, context.out);
    }
    command.map_or(Request::Nothing, |command| Request::Command(ClientCommand::Item(command)))
}

fn message(message: &Message, out: &mut Vec<u8>) {
    match message {
        Message::World { from, text } => show("chat", format_args!("{from}: {text}"), out),
        Message::Whisper { from, text, .. } => show("chat", format_args!("{from}: (whisper) {text}"), out),
        Message::LoggedIn(name) => show("chat", format_args!("{name} has arrived."), out),
        Message::LoggedOff(name) => show("chat", format_args!("{name} has left."), out),
        Message::OnScreen(text) => show("screen", text, out),
        Message::Party { .. } | Message::Invited(_) => {}
    }
}

/// The field that asks for an answer. Twisted drops the connection on a command that it has no responder for, unless
/// the command has this field. No answer is read, so one tag serves for all.
const ASK: amp::Field<'static> = ("_ask", &0);

fn show(kind: &str, message: impl Display, out: &mut Vec<u8>) {
    amp::command("ShowMessage", &[ASK, ("message", &message), ("type", &kind)], out);
}

fn fail(tag: &str, code: &str, description: impl Display, out: &mut Vec<u8>) {
    amp::put(&[("_error", &tag), ("_error_code", &code), ("_error_description", &description)], out);
}
