//! Counting down to a restart. The server only stops; whatever runs it starts it again.

use std::time::Duration;

use tokio::sync::watch;
use tokio::task;
use tokio::time::{Instant, sleep_until};
use tracing::error;

use super::node_request::NodeRequest;
use super::{Operator, OperatorError, ServeError, preflight};
use crate::content::Content;
use crate::model::{Broadcast, Message, ToHub};

/// The seconds before the end at which players are reminded.
const REMINDERS_S: [u32; 10] = [3600, 1800, 900, 600, 300, 120, 60, 30, 10, 5];

/// The seconds that it starts from, and the operator's message.
#[derive(Clone, Default)]
pub struct Countdown(pub watch::Sender<Option<(u32, String)>>);

impl Operator {
    /// Starts or calls off a countdown on every node. Returns whether any had one.
    pub(super) fn set_countdown(&self, order: Option<(u32, String)>) -> Result<bool, OperatorError> {
        if order.is_some() {
            self.require_all()?;
            self.check_worlds()?;
        }
        let answers = self.ask::<bool>(self.nodes(), &NodeRequest::Countdown(order));
        answers.into_iter().try_fold(false, |any, (_, had_one)| Ok(had_one? || any))
    }

    /// Fails unless this node would start again with its world's files as they now are.
    pub(super) fn check_world(&self) -> Result<(), OperatorError> {
        let Some(directory) = self.world().directory.clone() else { return Ok(()) };
        let content = Content::load(&directory).map_err(|error| OperatorError::Invalid(error.to_string()))?;
        let data = self.with_store(|store| Ok((store.share(), Vec::new())))?;
        match preflight::check(&content.world, &self.config, data) {
            // A database that is down says nothing about the world.
            Err(ServeError::Store(error)) if error.is_passing() => Ok(()),
            outcome => outcome.map_err(|error| OperatorError::Invalid(error.to_string())),
        }
    }

    fn check_worlds(&self) -> Result<(), OperatorError> {
        for (node, outcome) in self.ask::<()>(self.nodes(), &NodeRequest::CheckWorld) {
            let who = self
                .router
                .node()
                .map_or("the server".into(), |_| format!("the node {}", self.name_of(node)));
            outcome
                .map_err(|error| OperatorError::Invalid(format!("{who} would not start again:\n{error}")))?;
        }
        Ok(())
    }

    pub(super) async fn keep_counting_down(self) {
        let mut orders = self.countdown.0.subscribe();
        loop {
            let order = orders.borrow_and_update().clone();
            let run = async {
                if let Some((seconds, message)) = order {
                    self.count_down(seconds, &message).await;
                }
                std::future::pending().await
            };
            tokio::select! {
                () = run => {}
                _ = orders.changed() => {}
            }
        }
    }

    async fn count_down(&self, seconds: u32, message: &str) {
        let (end, told) = (Instant::now() + Duration::from_secs(seconds.into()), self.nodes());
        for left_s in [seconds].into_iter().chain(REMINDERS_S.into_iter().filter(|left_s| *left_s < seconds))
        {
            sleep_until(end - Duration::from_secs(left_s.into())).await;
            let left = humantime::format_duration(Duration::from_secs(left_s.into()));
            let message =
                Message::OnScreen(format!("The server restarts in {left}. {message}").trim_end().into());
            self.router.tell_hubs(&ToHub::Broadcast(Broadcast { message, except: None }));
        }
        sleep_until(end).await;
        // The files may have been edited during the countdown.
        let operator = self.clone();
        if let Ok(Err(error @ OperatorError::Invalid(_))) =
            task::spawn_blocking(move || operator.check_world()).await
        {
            error!(%error, "the restart is called off, because the server would not start again");
            self.countdown.0.send_replace(None);
            let message = Message::OnScreen("The restart is called off.".into());
            return self.router.tell_hubs(&ToHub::Broadcast(Broadcast { message, except: None }));
        }
        // One that has joined meanwhile would keep the old cluster alive.
        let (operator, order) = (self.clone(), NodeRequest::Countdown(Some((1, message.into()))));
        let newcomers: Vec<_> = self.nodes().into_iter().filter(|node| !told.contains(node)).collect();
        task::spawn_blocking(move || operator.ask::<bool>(newcomers, &order)).await.ok();
        self.halt.ask();
    }
}
