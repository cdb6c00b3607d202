//! Checks that each request with an id is answered exactly once, and that movement inputs are acknowledged.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::client::Request;
use crate::sim::MockClient;
use crate::wire::Refused;
use crate::wire::refused::{Action, Reason};

/// What one connection is waiting for.
#[derive(Default)]
pub struct RequestChecker {
    /// The ids of the unanswered requests, each with whether its success means a commit.
    unanswered: BTreeMap<u32, bool>,
    last_input: Option<u32>,
}

impl RequestChecker {
    pub fn send(&mut self, client: &mut MockClient, request: Request) {
        let is_stored =
            request.is_always_answered(client.view.sheet()) || matches!(request, Request::Accept(_));
        self.unanswered.insert(client.send_with_id(request), is_stored);
    }

    pub fn send_input(&mut self, client: &mut MockClient, offset: Vec3) {
        let number = self.last_input.map_or(u32::MAX - 2, |last| last.wrapping_add(1));
        self.last_input = Some(number);
        client.send(Request::move_by(number, offset, client.view.tick()));
    }

    /// Returns whether the answer confirms a commit.
    pub fn check_answer(&mut self, id: u32, outcome: &Result<(), Refused>) -> bool {
        let is_stored = self.unanswered.remove(&id).expect("a request is answered once");
        if let Err(why) = outcome {
            let may_be_lost = matches!(why.action(), Action::Party | Action::Chat) && !is_stored;
            assert!(
                why.reason() != Reason::OutcomeUnknown || may_be_lost,
                "the zone did not answer: {why:?}"
            );
        }
        is_stored && outcome.is_ok()
    }

    pub fn is_settled(&self, client: &MockClient) -> bool {
        self.unanswered.is_empty() && client.view.acknowledged_input() == self.last_input
    }
}
