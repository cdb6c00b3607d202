//! A player as its zone holds it, and hands it over whole.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Action, CharacterId, ConsumedEvent, Entity, EntityId, Fighter, HookCall, HookOutput, IdempotencyKey,
    Inventory, ItemCommand, Log, Notice, Order, Place, PlayerScriptState, Refusal, Seq, SessionId,
    TimerChange, Trade,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub character: CharacterId,
    pub session: SessionId,
    pub entity: Entity,
    pub body: Body,
    pub state: Arc<PrivateState>,
    /// The last command applied. Only the one after it is accepted.
    pub applied: Seq,
    /// Kept until the session acknowledges them.
    pub notices: Log<Notice>,
}

impl Player {
    /// Snapshots share the private state, so this copies it. Call it only to change it.
    pub fn state_mut(&mut self) -> &mut PrivateState {
        Arc::make_mut(&mut self.state)
    }

    pub fn refuse(&mut self, action: Action, refusal: Refusal) {
        self.notices.push(Notice::Refused(action, refusal));
    }

    /// Whether its notices have room for all that one more command or hook can add. While they do not, neither is
    /// begun, so no answer is ever dropped.
    pub fn has_room_for_answers(&self) -> bool {
        const MOST_FROM_ONE_HOOK: usize = 40;
        self.notices.room() >= MOST_FROM_ONE_HOOK
    }

    /// Where its feet are, whatever its client was doing.
    pub fn footing(&self) -> Place {
        let Place { map, position } = self.entity.motion.place;
        Place { map, position: position.with_y(self.body.ground_y) }
    }
}

/// The private part of a player. Its session keeps the last one published, along with the entity and the
/// number of the last command, so after a crash all three go back to the same tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrivateState {
    pub fighter: Fighter,
    pub auto_attack: Option<Order>,
    /// Goes next, when the present swing is over.
    pub queued: Option<Order>,
    pub inventory: Arc<Inventory>,
    pub pending_transaction: Option<PendingTransaction>,
    pub trade: Option<Trade>,
    /// The players who have made this one an offer.
    pub suitors: Vec<EntityId>,
    pub player_script: PlayerScriptState,
    /// Set once its session has gone: when it leaves even if it is still in a fight.
    pub leaves_by_ms: Option<u64>,
}

impl PrivateState {
    pub fn new(fighter: Fighter, inventory: Arc<Inventory>) -> Self {
        let (auto_attack, queued, pending_transaction, trade, suitors, player_script, leaves_by_ms) =
            Default::default();
        Self {
            fighter,
            auto_attack,
            queued,
            inventory,
            pending_transaction,
            trade,
            suitors,
            player_script,
            leaves_by_ms,
        }
    }

    /// Whether its session has gone, and no fight keeps it in the world.
    pub fn may_leave(&self, now_ms: u64) -> bool {
        self.leaves_by_ms.is_some_and(|by_ms| now_ms >= by_ms.min(self.fighter.calm_ms))
    }
}

/// The one change to its items that a player has under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingTransaction {
    pub idempotency_key: IdempotencyKey,
    pub task: Task,
    /// The id of the consumable that takes effect once it is done, and its stack may be gone.
    pub consumed: Option<Arc<str>>,
    pub since_ms: u64,
    /// How many transactions have been planned for it.
    pub attempts: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Item(ItemCommand),
    Ammo,
    Trade,
    /// Gives its items the ids that their templates now have.
    Rename,
    /// Stores the timers that other hooks have started or cancelled.
    Timers(Vec<TimerChange>),
    Script(Arc<HookRun>),
}

/// A hook that is being seen through. If the inventory change first it runs again, with the same dice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookRun {
    pub hook_call: HookCall,
    pub seed: u64,
    /// What its transaction must store even if the hook fails.
    pub consumed_event: Option<ConsumedEvent>,
    /// Of the last run.
    pub output: Option<HookOutput>,
}

/// What the server needs to move a player and to judge the moves that it claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The height of the ground underfoot. The entity's own Y is the client's, and may be mid-jump.
    pub ground_y: f32,
    /// The distance that the player has earned and not yet covered.
    pub allowance_m: f32,
    /// When the allowance was last topped up; 0 before the first tick.
    pub earned_ms: u64,
    /// Until then the allowance may be more than the bank holds.
    pub uncapped_until_ms: u64,
    pub drive: Drive,
    /// The client cannot be corrected, so the server follows its claims as best it legally can.
    pub deaf: bool,
    /// The client has no way to ask to respawn.
    pub respawns_unasked: bool,
    /// When a claimed position was last refused.
    pub refused_ms: u64,
    /// Until then, illegal claims are taken to predate a teleport and are dropped without a word.
    pub settles_ms: u64,
    /// Set from when the server moves the player until its client shows that it knows.
    pub displacement: Option<Displacement>,
    /// No path search starts before this. The wait grows with the cost of the last one.
    pub may_search_ms: u64,
    /// An operator wants all its handovers in the log.
    pub is_followed: bool,
    /// Of the world that it was last fitted to.
    pub content_version: u32,
    /// The last tick that it was given. It can change zones between one zone's tick and the other's.
    pub tick: u64,
}

impl Body {
    /// How much unused running time a player keeps.
    pub const BANK_MS: u64 = 3000;
}

/// A teleport or a knock-back that a client may not have heard of yet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Displacement {
    pub at_ms: u64,
    /// Where the client last believed itself to be.
    pub believed: Vec2,
}

/// What moves a player.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Drive {
    /// The client's own claims, or nothing.
    #[default]
    Client,
    Steer(Vec2),
    /// Waiting for a search to this destination.
    Seek(Vec3),
    Route(Route),
    Pursue(Pursuit),
}

/// The waypoints still ahead.
pub type Route = VecDeque<Vec3>;

/// The server's attempt to catch up with a deaf client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pursuit {
    pub claim: Vec3,
    /// `None` until the way to the latest claim has been worked out.
    pub route: Option<Route>,
    /// When the two positions were last close.
    pub close_ms: u64,
}
