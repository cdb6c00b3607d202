//! Takes calls from outside the game to the job runner, which in a cluster is the leader's.

use std::time::Duration;

use tracing::info;

use super::node_request::NodeRequest;
use super::nodes::Nodes;
use crate::actors::Router;
use crate::model::{Call, CallError, CallId, CallResult};

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Calls {
    router: Router,
    nodes: Nodes,
}

impl Calls {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), nodes: Nodes::new(router) }
    }

    /// Makes a call for the holder of the token named `issuer`, and waits for its result.
    pub fn make(&self, issuer: &str, call: Call) -> CallResult {
        let make_locally = || Ok(self.make_locally(call.clone()));
        let (_, answer) = self
            .nodes
            .request_from([self.nodes.leader()], &NodeRequest::Call(call.clone()), make_locally)
            .remove(0);
        let result = answer.unwrap_or(Err(CallError::Unavailable));
        let CallId { name, idempotency_key } = call.id;
        let error = result.as_ref().err().map(ToString::to_string);
        info!(token = issuer, name = &*name, key = &*idempotency_key, error, "call");
        result
    }

    pub fn make_locally(&self, call: Call) -> CallResult {
        self.router.call(call).recv_timeout(TIMEOUT).unwrap_or(Err(CallError::Unavailable))
    }
}
