//! Converts a session's replies to the protocol's notices.

use glam::{Vec2, Vec3};

use super::reasons::Reason as _;
use super::wire::notice::Kind;
use super::wire::{self, goodbye, login_refused, refused};
use super::{Localized, catalog, private_state, terrain};
use crate::content::World;
use crate::model::{Action, Answer, CloseReason, Entity, Limit, LoginRefusal, MapId, Message, Refusal};
use crate::protocol::Reply;
use crate::rules::Translator;

pub fn notice(reply: Reply<'_>, context: Localized<'_>) -> Option<Kind> {
    let Localized { world, translator } = context;
    Some(match reply {
        Reply::Pong { nonce, now_ms } => Kind::Pong(wire::Pong { nonce, clock_ms: now_ms }),
        Reply::Account { account, new_secret } => {
            Kind::Account(private_state::account(account, new_secret, world))
        }
        Reply::LoginAccepted { name, new_secret } => Kind::Accepted(wire::Accepted {
            name: name.into(),
            secret: new_secret.unwrap_or_default().into(),
        }),
        Reply::LoginRefused(refusal) => Kind::LoginRefused(login_refused(refusal, translator)),
        Reply::EnteredWorld { entity, now_ms } => Kind::Entered(entered(entity, now_ms, world)),
        Reply::Repositioned { place, teleported: false, .. } => Kind::Corrected(place.position.into()),
        Reply::Repositioned { place, teleported: true, .. } => Kind::Teleported(wire::Teleported {
            map: Some(map(place.space.map, world)),
            position: Some(place.position.into()),
        }),
        Reply::Answer(it, _) => answer(it, translator),
        Reply::Cooldowns(cooldowns) => Kind::Cooldowns(private_state::cooldowns(cooldowns)),
        Reply::Channels(channels) => Kind::Channels(private_state::channels(channels)),
        Reply::Instance(key) => Kind::Instance(key.unwrap_or_default().into()),
        Reply::Window { name, window } => Kind::Window(private_state::window(name, window, context)),
        // These are an update of the player's entity, and no notice.
        Reply::OwnProperties { .. } => return None,
        Reply::Inventory(inventory) => Kind::Bag(private_state::bag(inventory, context)),
        Reply::CharacterSheet { entity, experience } => {
            Kind::Sheet(private_state::sheet(entity, experience, context))
        }
        Reply::TradeState { trade, trade_requesters } => {
            Kind::Trading(private_state::trading(trade, trade_requesters, context))
        }
        Reply::Party(party) => Kind::Party(party.map(private_state::party).unwrap_or_default()),
        Reply::Dialogue(dialogue) => {
            Kind::Dialogue(dialogue.map(|it| private_state::dialogue(it, translator)).unwrap_or_default())
        }
        Reply::Custom { name, json } => Kind::Custom(wire::Custom { name: name.into(), json: json.into() }),
        Reply::WorldReloaded(place) => Kind::Reloaded(map(place.space.map, world)),
        Reply::CatalogPart(part) => Kind::Catalog(catalog::part(part, context)),
        Reply::Terrain(change) => Kind::Terrain(terrain::terrain(change, world)),
        Reply::Message(text) => message(text, translator),
        Reply::Disconnecting(reason) => Kind::Goodbye(goodbye(reason, translator)?),
    })
}

fn entered(entity: &Entity, now_ms: u64, world: &World) -> wire::Entered {
    let place = entity.motion.place;
    let settings = &world.settings;
    wire::Entered {
        id: entity.id.0,
        world: world.name.clone(),
        map: Some(map(place.space.map, world)),
        position: Some(place.position.into()),
        pvp: world.combat.pvp,
        tick_ms: settings.tick_ms,
        view_radius_m: settings.view_radius_m,
        idle_timeout_s: settings.idle_timeout_s,
        zone_size_m: settings.zone_size_m,
        health: world.combat.names.health.clone(),
        clock_ms: now_ms,
        day_length_ms: settings.day_length_ms(),
        full_rate_m: settings.full_rate_m.unwrap_or(0.0),
    }
}

fn map(id: MapId, world: &World) -> wire::Map {
    let map = &world.maps[id];
    let corner = |at: Vec2| Some(Vec3::new(at.x, 0.0, at.y).into());
    let bounds = map.terrain.bounds();
    wire::Map {
        id: map.id.clone(),
        min: corner(bounds.min),
        max: corner(bounds.max),
        cell_m: map.terrain.cell_m(),
    }
}

fn message(message: &Message, translator: Translator<'_>) -> Kind {
    let chat = |channel: wire::Channel, from: &str, to: &str, text: &str| {
        Kind::Chat(wire::Chat {
            channel: channel.into(),
            from: from.into(),
            to: to.into(),
            text: text.into(),
        })
    };
    match message {
        Message::World { from, text } => chat(wire::Channel::World, from, "", text),
        Message::Whisper { from, to, text } => chat(wire::Channel::Whisper, from, to, text),
        Message::Party { from, text } => chat(wire::Channel::Party, from, "", text),
        Message::Joined { channel, from, text } => chat(wire::Channel::Joined, from, channel, text),
        Message::Invited(name) => Kind::Invited(name.to_string()),
        Message::LoggedIn(name) => Kind::LoggedIn(name.to_string()),
        Message::LoggedOff(name) => Kind::LoggedOff(name.to_string()),
        Message::OnScreen(text) => Kind::OnScreen(translator.text(text)),
    }
}

fn login_refused(refusal: &LoginRefusal, translator: Translator<'_>) -> wire::LoginRefused {
    use login_refused::Reason;
    let reason = match refusal {
        LoginRefusal::InvalidName => Reason::InvalidName,
        LoginRefusal::NameDenied(_) => Reason::NameDenied,
        LoginRefusal::NameTaken => Reason::NameTaken,
        LoginRefusal::AlreadyOnline | LoginRefusal::AlreadyLoggedIn => Reason::AlreadyOnline,
        LoginRefusal::Replaced => Reason::Replaced,
        LoginRefusal::NotLoggedIn => Reason::NotLoggedIn,
        LoginRefusal::Banned { .. } => Reason::Banned,
        LoginRefusal::InvalidChoice(_) => Reason::InvalidChoice,
        LoginRefusal::WrongPassword => Reason::WrongPassword,
        LoginRefusal::WeakPassword => Reason::WeakPassword,
        LoginRefusal::InvalidToken(_) => Reason::InvalidToken,
        LoginRefusal::NoGuests => Reason::NoGuests,
        LoginRefusal::NoInvite => Reason::NoInvite,
        LoginRefusal::StaffOnly(_) => Reason::StaffOnly,
        LoginRefusal::OldClient { .. } => Reason::OldClient,
        LoginRefusal::TooManyCharacters(_) => Reason::TooManyCharacters,
        LoginRefusal::Limit(_) => Reason::Limit,
        LoginRefusal::Unavailable => Reason::Unavailable,
    };
    let detail = match refusal {
        LoginRefusal::NameDenied(Some(text)) => translator.text(text),
        _ => reason.translate(refusal.to_string(), translator),
    };
    wire::LoginRefused { reason: reason.into(), detail }
}

fn answer(answer: &Answer, translator: Translator<'_>) -> Kind {
    match answer {
        Answer::Done(done) => Kind::Done(action(*done).into()),
        Answer::Refused(action, refusal) => Kind::Refused(refused(*action, *refusal, translator)),
        Answer::Denied(action, reason) => Kind::Refused(wire::Refused {
            detail: translator.text(reason),
            ..refused(*action, Refusal::Denied, translator)
        }),
    }
}

fn action(action: Action) -> refused::Action {
    match action {
        Action::Move => refused::Action::Move,
        Action::Animate => refused::Action::Animate,
        Action::Chat => refused::Action::Chat,
        Action::Target => refused::Action::Target,
        Action::Attack => refused::Action::Attack,
        Action::Respawn => refused::Action::Respawn,
        Action::Item => refused::Action::Item,
        Action::Trade => refused::Action::Trade,
        Action::Script => refused::Action::Script,
        Action::Pet => refused::Action::Pet,
        Action::Party => refused::Action::Party,
        Action::Account => refused::Action::Account,
        Action::Leave | Action::Unknown => refused::Action::Unspecified,
    }
}

fn refused(refused_action: Action, refusal: Refusal, translator: Translator<'_>) -> wire::Refused {
    macro_rules! same_name {
        ($($name:ident)*) => { match refusal { $(Refusal::$name { .. } => refused::Reason::$name),* } };
    }
    let reason = same_name!(
        NotLoggedIn NotFinite Unreachable TooFar UnknownTarget NotOnline TooLong TooFast Unsupported
        Dead NotDead Stunned NoTarget NotAttackable TargetDead OutOfRange NoLineOfSight
        SafeArea NoSuchAction NotReady CannotPay NoAmmo NotLoaded
        NoSuchItem BagFull BadCount WrongItem Claimed CoolingOff Littered Muted Busy
        NoTrade OfferChanged BadOffer PartnerLeft NotInParty NotLeader AlreadyInParty PartyFull NotInvited
        UnknownName NotYours InPlay ListFull WrongPassword WeakPassword NoPassword NoScript ScriptFailed NotJson
        Denied Interrupted NoPet NotOffered Bound NotInChannel TooManyInstances OutcomeUnknown Superseded
    );
    wire::Refused {
        action: action(refused_action).into(),
        reason: reason.into(),
        detail: reason.translate(refusal.to_string(), translator),
    }
}

fn goodbye(cause: &CloseReason, translator: Translator<'_>) -> Option<wire::Goodbye> {
    let reason = match cause {
        CloseReason::Left | CloseReason::LoggedOut | CloseReason::Broken(_) => return None,
        CloseReason::Malformed(_) => goodbye::Reason::Malformed,
        CloseReason::Version { .. } => goodbye::Reason::Version,
        CloseReason::Idle(_) => goodbye::Reason::Idle,
        CloseReason::Limit(Limit::UnsentBytes(_) | Limit::Stall(_)) => goodbye::Reason::TooSlow,
        CloseReason::Limit(_) => goodbye::Reason::Limit,
        CloseReason::Replaced | CloseReason::Revoked => goodbye::Reason::Replaced,
        CloseReason::Kicked(_) => goodbye::Reason::Kicked,
        CloseReason::Stopping => goodbye::Reason::Stopping,
        CloseReason::Desynchronized | CloseReason::Teleported => goodbye::Reason::Unspecified,
    };
    Some(wire::Goodbye {
        reason: reason.into(),
        detail: reason.translate(cause.to_string(), translator),
        version: if let CloseReason::Version { supported, .. } = cause { *supported } else { 0 },
    })
}
