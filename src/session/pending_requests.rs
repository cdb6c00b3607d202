//! The requests whose ids a client is waiting to hear, and the movement inputs that it is waiting to have acknowledged.
//!
//! Zones know nothing of these ids. A zone names the command that it answers by its number, and says nothing of a
//! command that simply takes effect. So the session infers success from the commands that the zone has applied.

use std::collections::VecDeque;
use std::mem;

use crate::model::{
    Action, Answer, ClientCommand, ClientRequestId, IdempotencyKey, Notice, OwnerOnlyState, Refusal, Seq,
    TradeCommand,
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
    Stored,
    /// The zone answers it when the trade ends, but not if the acceptance is undone first.
    TradeAcceptance,
}

impl CommandKind {
    pub fn of(command: &ClientCommand) -> Self {
        match command {
            ClientCommand::Item(_) | ClientCommand::Script(_) => Self::Stored,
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

    /// Takes an answer from the directory. One that is repeated, or comes after the timeout, is dropped.
    pub fn handle_directory_answer(&mut self, id: ClientRequestId, answer: Answer) {
        if let Some(index) = self.directory_requests.iter().position(|request| request.id == id) {
            self.directory_requests.remove(index);
            self.answer(id, answer);
        }
    }

    /// Settles what the zone has applied, apart from the commands that it answers itself in `new_notices`.
    pub fn handle_progress(&mut self, zone_state: &OwnerOnlyState, new_notices: &[Notice]) {
        while let Some((_, number)) = self.inputs.pop_front_if(|(seq, _)| !seq.is_after(zone_state.applied)) {
            self.acknowledged_input = Some(number);
        }
        let is_answered =
            |seq| new_notices.iter().any(|it| matches!(it, Notice::Answer(Some(to), _) if *to == seq));
        for command in self.commands.extract_if(.., |it| it.has_ended(zone_state) && !is_answered(it.seq)) {
            self.answers.push((command.id, Answer::new(command.action, command.silent_outcome(zone_state))));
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
        let transaction =
            state.pending_transaction.as_ref().and_then(|pending| pending.idempotency_key.command());
        let acceptance = state.trade.as_ref().and_then(|trade| {
            let is_current = trade.theirs.as_ref().is_some_and(|theirs| trade.mine.accepts(theirs));
            Some(trade.mine.acceptance.filter(|_| is_current)?.command)
        });
        !self.seq.is_after(*applied) && ![*pending_route, transaction, acceptance].contains(&Some(self.seq))
    }

    /// The outcome of a command that has ended with no answer from the zone.
    fn silent_outcome(&self, OwnerOnlyState { state, .. }: &OwnerOnlyState) -> Result<(), Refusal> {
        match self.kind {
            CommandKind::Immediate => Ok(()),
            _ if state.inventory.applied_keys.contains(IdempotencyKey::Command(self.seq)) => Ok(()),
            CommandKind::Stored => Err(Refusal::OutcomeUnknown),
            CommandKind::TradeAcceptance if state.trade.is_some() => Err(Refusal::OfferChanged),
            CommandKind::TradeAcceptance => Err(Refusal::NoTrade),
        }
    }
}
