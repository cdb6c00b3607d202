//! The requests whose ids a client is waiting to hear, and the movement inputs that it is waiting to have acknowledged.
//!
//! Zones know nothing of these ids. A zone names the command that it answers by its number, and says nothing of a
//! command that simply takes effect. So the session infers success from the commands that the zone has applied.

use std::collections::VecDeque;
use std::mem;

use crate::model::{
    Action, Answer, ClientCommand, ClientRequestId, IdempotencyKey, Notice, OwnerOnlyState, PrivateState,
    Refusal, Seq, TradeCommand,
};

/// How long the directory has to answer. Between nodes, a message to it or from it can be lost.
const DIRECTORY_TIMEOUT_MS: u64 = 10_000;

#[derive(Default)]
pub struct PendingRequests {
    /// In the order of their numbers.
    commands: Vec<PendingCommand>,
    /// Oldest first.
    directory_requests: VecDeque<DirectoryRequest>,
    /// The command number and the client's own number of each input that has yet to be applied.
    inputs: VecDeque<(Seq, u32)>,
    /// The client's number of the last input applied, until the client is told.
    acknowledged_input: Option<u32>,
    /// The answers that go out after this tick's view, so that the client sees a request's effects first.
    answers: Vec<(ClientRequestId, Answer)>,
}

/// Who will answer a request.
pub enum Responder {
    /// The request has been carried out already.
    Session,
    /// The zone that applies the command with this number.
    Zone(Seq, CommandKind),
    Directory,
    /// The account's session, which keeps the id with its update.
    Account,
}

/// How the end of a command is recognised.
#[derive(Clone, Copy)]
pub enum CommandKind {
    /// It has succeeded if it is applied and not refused.
    Immediate,
    /// The zone answers it whichever way it ends.
    AnsweredByZone,
    /// The zone answers it when the trade ends, but not if the acceptance is undone first.
    TradeAcceptance,
}

impl CommandKind {
    pub fn of(command: &ClientCommand) -> Self {
        match command {
            ClientCommand::Item(_) | ClientCommand::Script(_) => Self::AnsweredByZone,
            ClientCommand::Trade(TradeCommand::Accept(_)) => Self::TradeAcceptance,
            _ => Self::Immediate,
        }
    }
}

struct PendingCommand {
    id: ClientRequestId,
    action: Action,
    seq: Seq,
    kind: CommandKind,
}

struct DirectoryRequest {
    id: ClientRequestId,
    action: Action,
    deadline_ms: u64,
}

impl PendingRequests {
    pub fn add(&mut self, id: ClientRequestId, action: Action, responder: Responder, now_ms: u64) {
        match responder {
            Responder::Session => self.answer(id, Answer::Done(action)),
            Responder::Zone(seq, kind) => self.commands.push(PendingCommand { id, action, seq, kind }),
            Responder::Directory => {
                let deadline_ms = now_ms + DIRECTORY_TIMEOUT_MS;
                self.directory_requests.push_back(DirectoryRequest { id, action, deadline_ms });
            }
            Responder::Account => {}
        }
    }

    pub fn add_input(&mut self, seq: Seq, number: u32) {
        self.inputs.push_back((seq, number));
    }

    pub fn answer(&mut self, id: ClientRequestId, answer: Answer) {
        self.answers.push((id, answer));
    }

    /// Removes the request that became the command with this number, and returns its id if it had one.
    pub fn take_command(&mut self, seq: Seq) -> Option<ClientRequestId> {
        let index = self.commands.iter().position(|command| command.seq == seq)?;
        Some(self.commands.remove(index).id)
    }

    /// Refuses a command that the zone has dropped, if the client gave it an id.
    pub fn handle_dropped_command(&mut self, seq: Seq, refusal: Refusal) {
        for command in self.commands.extract_if(.., |command| command.seq == seq) {
            self.answers.push((command.id, Answer::Refused(command.action, refusal)));
        }
    }

    /// Takes an answer from the directory. One that is repeated, or comes after the timeout, is dropped.
    pub fn handle_directory_answer(&mut self, id: ClientRequestId, answer: Answer) {
        if let Some(index) = self.directory_requests.iter().position(|request| request.id == id) {
            self.directory_requests.remove(index);
            self.answer(id, answer);
        }
    }

    /// Settles what the zone has applied, apart from the commands that it answers itself in `new_notices`.
    pub fn complete_applied_commands(&mut self, zone_state: &OwnerOnlyState, new_notices: &[Notice]) {
        while let Some((_, number)) = self.inputs.pop_front_if(|(seq, _)| !seq.is_after(zone_state.applied)) {
            self.acknowledged_input = Some(number);
        }
        let is_answered = |seq| new_notices.iter().any(|notice| notice.command() == Some(seq));
        for command in self.commands.extract_if(.., |it| it.has_ended(zone_state) && !is_answered(it.seq)) {
            self.answers
                .push((command.id, Answer::new(command.action, command.inferred_outcome(zone_state))));
        }
    }

    pub fn poll_acknowledged_input(&mut self) -> Option<u32> {
        self.acknowledged_input.take()
    }

    pub fn poll_answers(&mut self, now_ms: u64) -> Vec<(ClientRequestId, Answer)> {
        while let Some(late) = self.directory_requests.pop_front_if(|request| request.deadline_ms <= now_ms) {
            self.answer(late.id, Answer::Refused(late.action, Refusal::OutcomeUnknown));
        }
        mem::take(&mut self.answers)
    }
}

impl PendingCommand {
    fn has_ended(&self, OwnerOnlyState { applied, pending_route, state, .. }: &OwnerOnlyState) -> bool {
        let own = Some(self.seq);
        let transaction =
            state.pending_transaction.as_ref().and_then(|pending| pending.idempotency_key.command());
        let is_under_way = *pending_route == own || transaction == own || standing_acceptance(state) == own;
        !self.seq.is_after(*applied) && !is_under_way
    }

    /// The outcome of a command that has ended with no answer from the zone.
    fn inferred_outcome(&self, OwnerOnlyState { state, .. }: &OwnerOnlyState) -> Result<(), Refusal> {
        match self.kind {
            CommandKind::Immediate => Ok(()),
            _ if state.inventory.applied_keys.contains(IdempotencyKey::Command(self.seq)) => Ok(()),
            CommandKind::AnsweredByZone => Err(Refusal::OutcomeUnknown),
            CommandKind::TradeAcceptance if standing_acceptance(state).is_some() => Err(Refusal::Superseded),
            CommandKind::TradeAcceptance if state.trade.is_some() => Err(Refusal::OfferChanged),
            CommandKind::TradeAcceptance => Err(Refusal::NoTrade),
        }
    }
}

/// The number of the command with which the player has accepted the other side's present offer.
fn standing_acceptance(state: &PrivateState) -> Option<Seq> {
    let trade = state.trade.as_ref()?;
    let acceptance = trade.mine.acceptance?;
    trade.mine.accepts(trade.theirs.as_ref()?).then_some(acceptance.command)
}
