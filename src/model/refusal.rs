//! Why a request had no effect.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{InstanceLimit, Limit, LoginRefusal, Message, Party, Pile, Trade};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum Refusal {
    #[error("log in and enter the world first")]
    NotLoggedIn,
    #[error("a number was NaN or infinite")]
    NotFinite,
    #[error("there is no way to that place")]
    Unreachable,
    #[error("that place is too far to find a way in one go")]
    TooFar,
    #[error("no such entity is in view")]
    UnknownTarget,
    #[error("no player of that name is online")]
    NotOnline,
    #[error("a message holds at most {} bytes", Message::MAX_BYTES)]
    TooLong,
    #[error(transparent)]
    TooFast(Limit),
    #[error("an operator has muted you")]
    Muted,
    #[error("this server does not know that request")]
    Unsupported,
    #[error("no answer came, so the request may or may not have been carried out")]
    OutcomeUnknown,
    #[error("something later took the request's place")]
    Superseded,

    #[error("you are dead")]
    Dead,
    #[error("only the dead respawn")]
    NotDead,
    #[error("you are stunned")]
    Stunned,
    #[error("choose a target first")]
    NoTarget,
    #[error("that cannot be attacked")]
    NotAttackable,
    #[error("the target is dead")]
    TargetDead,
    #[error("that is out of reach")]
    OutOfRange,
    #[error("something is in the way")]
    NoLineOfSight,
    #[error("nobody fights in a safe area")]
    SafeArea,
    #[error("you have no such ability")]
    NoSuchAction,
    #[error("that is not ready yet")]
    NotReady,
    #[error("you cannot pay that action's cost")]
    CannotPay,
    #[error("you have no ammunition")]
    NoAmmo,
    #[error("reload first")]
    NotLoaded,

    #[error("that item is not there")]
    NoSuchItem,
    #[error("the bag is full")]
    BagFull,
    #[error("the stack does not allow that count")]
    BadCount,
    #[error("that item cannot be used that way")]
    WrongItem,
    #[error("that is its killer's for now")]
    Claimed,
    #[error("you have only just dropped that")]
    CoolingOff,
    #[error("{} of your drops lie near here already", Pile::MAX_DROPPED)]
    Littered,
    #[error("an earlier change is still being stored")]
    Busy,

    #[error("nothing answers to that")]
    NoScript,
    #[error("the game's script has failed, so nothing has changed")]
    ScriptFailed,
    #[error("the message is not JSON")]
    NotJson,

    #[error("there is no trade with that player")]
    NoTrade,
    #[error("the other side's offer has changed")]
    OfferChanged,
    #[error("an offer holds at most {} stacks, each once", Trade::MAX_STACKS)]
    BadOffer,
    #[error("the other side has left the trade, or could not make it")]
    PartnerLeft,

    #[error("you and that player are not in one party")]
    NotInParty,
    #[error("only the party's leader can do that")]
    NotLeader,
    #[error("a player can be in only one party")]
    AlreadyInParty,
    #[error("a party has at most {} members", Party::MAX_MEMBERS)]
    PartyFull,
    #[error("that player has not invited you")]
    NotInvited,

    #[error("no other player's character has that name")]
    UnknownName,
    #[error("you have no character of that name")]
    NotYours,
    #[error("that character is in the world")]
    InPlay,
    #[error("the list is full")]
    ListFull,
    #[error("the old password is wrong")]
    WrongPassword,
    #[error("{}", LoginRefusal::WeakPassword)]
    WeakPassword,
    #[error("this account belongs to the game's login service, and has no password here")]
    NoPassword,
    #[error("the game does not allow that")]
    Denied,
    #[error("the cast was interrupted")]
    Interrupted,
    #[error("you have no pet")]
    NoPet,
    #[error("the window does not offer that")]
    NotOffered,
    #[error("that item is bound to you")]
    Bound,
    #[error("you cannot chat on that channel")]
    NotInChannel,
    #[error(transparent)]
    TooManyInstances(InstanceLimit),
}
