//! A player's state in a zone, which a handover passes on whole.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    AbilityRequest, Action, Answer, CharacterId, CombatState, Entity, EntityId, HookOutput, HookRun,
    IdempotencyKey, Inventory, ItemCommand, MovementState, Notice, Pet, Place, PlayerScriptState, Refusal,
    SavedPet, Seq, SequenceBuffer, SessionId, TimerChange, Trade,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub character: CharacterId,
    pub session: SessionId,
    pub entity: Entity,
    pub movement: MovementState,
    pub state: Arc<PrivateState>,
    /// The pet that `state.pet` describes, while it is in the world.
    pub pet: Option<Box<Pet>>,
    /// The number of the last command applied. Only the command after it is accepted.
    pub applied: Seq,
    /// The notices that the session has yet to acknowledge.
    pub notices: SequenceBuffer<Notice>,
}

impl Player {
    /// Returns the private state for changing. This copies the state if a snapshot shares it, so call it only to
    /// make a change.
    pub fn state_mut(&mut self) -> &mut PrivateState {
        Arc::make_mut(&mut self.state)
    }

    /// Tells the client how the command with this number has ended.
    pub fn answer(&mut self, command: impl Into<Option<Seq>>, answer: Answer) {
        self.notices.push(Notice::Answer(command.into(), answer));
    }

    /// Tells the client of a failure that no command is waiting for, such as an interrupted cast.
    pub fn refuse(&mut self, action: Action, refusal: Refusal) {
        self.answer(None, Answer::Refused(action, refusal));
    }

    /// Whether `notices` has room for all that one more command or hook can add. Neither begins while there is no
    /// room, so no answer is ever dropped.
    pub fn has_room_for_answers(&self) -> bool {
        const MOST_FROM_ONE_HOOK: usize = 40;
        self.notices.room() >= MOST_FROM_ONE_HOOK
    }

    /// The player's place on the ground, even while its client is in mid-jump.
    pub fn ground_place(&self) -> Place {
        let place = self.entity.motion.place;
        place.with_position(place.position.with_y(self.movement.ground_y))
    }
}

/// The private part of a player. The session keeps the last state published, along with the entity and the number
/// of the last command, so after a crash all three go back to the same tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrivateState {
    pub combat: CombatState,
    pub auto_attack: Option<AbilityRequest>,
    /// The ability to use next, when the current swing is over.
    pub queued: Option<AbilityRequest>,
    pub inventory: Arc<Inventory>,
    pub pending_transaction: Option<PendingTransaction>,
    pub trade: Option<Trade>,
    /// The players who have offered this player a trade.
    pub trade_requesters: Vec<EntityId>,
    pub player_script: PlayerScriptState,
    pub pet: Option<SavedPet>,
    /// No pet appears before this time. A new pet has the entity id of the last, which must first have left every view.
    pub pet_appears_ms: u64,
    /// When the player leaves the world even if it is still in a fight. Set once its session has gone.
    pub logout_deadline_ms: Option<u64>,
}

impl PrivateState {
    pub fn new(combat: CombatState, inventory: Arc<Inventory>) -> Self {
        Self {
            combat,
            auto_attack: None,
            queued: None,
            inventory,
            pending_transaction: None,
            trade: None,
            trade_requesters: Vec::new(),
            player_script: PlayerScriptState::default(),
            pet: None,
            pet_appears_ms: 0,
            logout_deadline_ms: None,
        }
    }

    /// The output of the last run of the pending hook.
    pub fn pending_hook_output(&self) -> Option<&HookOutput> {
        match &self.pending_transaction.as_ref()?.task {
            Task::Script(run) => run.output.as_ref(),
            _ => None,
        }
    }

    /// Whether the player's session has gone, and no fight keeps the player in the world.
    pub fn may_leave(&self, now_ms: u64) -> bool {
        self.logout_deadline_ms.is_some_and(|by_ms| now_ms >= by_ms.min(self.combat.combat_ends_ms))
    }
}

/// A change to a player's inventory that is under way. A player has at most one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingTransaction {
    pub idempotency_key: IdempotencyKey,
    pub task: Task,
    /// The id of the consumable that takes effect after the commit, when its stack may be gone.
    pub consumed: Option<Arc<str>>,
    pub since_ms: u64,
    /// How many times the transaction has been planned.
    pub attempts: u32,
}

/// What a pending transaction is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Item(ItemCommand),
    /// Uses up the ammunition of a shot.
    Ammo,
    Trade,
    /// Gives the player's items the ids that their templates now have.
    Rename,
    /// Stores the timers that other hooks have started or cancelled.
    Timers(Vec<TimerChange>),
    Script(Arc<HookRun>),
}
