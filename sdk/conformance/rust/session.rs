//! One client, which joins again when its connection is lost, as the docs tell a Rust program to.

use std::collections::BTreeMap;
use std::future;
use std::mem;
use std::process;
use std::time::Duration;

use marchland::client::{Client, ClientError, News};
use marchland::wire::{Hello, Play, goodbye, notice};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use crate::calls::{self, text};
use crate::view::{self, Observer, short_name};

const RETRY_WAIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Session {
    /// The lines for the scenario.
    pub answers: Vec<Value>,
    address: String,
    client: Option<Client>,
    /// The login to try again with and when, while the connection is lost.
    resume: Option<(Hello, Instant)>,
    /// The calls that await an answer, by request id.
    pending_calls: BTreeMap<u32, Value>,
    observer: Observer,
}

impl Session {
    /// Waits for the next piece of news, or gives `None` when it is time to join again. It is cancel safe.
    pub async fn next(&mut self) -> Option<Result<News, ClientError>> {
        match (&mut self.client, &self.resume) {
            (Some(client), _) => return Some(client.next().await),
            (None, Some((_, due))) => sleep_until(*due).await,
            (None, None) => future::pending().await,
        }
        None
    }

    pub async fn handle_call(&mut self, call: &Value) {
        let args = &call["args"];
        let outcome = match (text(&call["call"]), &mut self.client) {
            ("view", client) => {
                let view = self.observer.describe(client.as_ref(), self.resume.is_some());
                return self.answers.push(json!({ "id": call["id"], "view": view }));
            }
            ("join", _) => {
                self.address = text(&args[0]).trim_start_matches("tcp://").into();
                self.join(calls::hello(&args[1]).as_client(process::id().into(), false)).await
            }
            ("leave", client) => {
                *client = None;
                Ok(())
            }
            (_, None) => return self.refuse(call, "not_connected", "there is no connection"),
            ("play", Some(client)) => client.play(Play::new(text(&args[0]))).await,
            (name, Some(client)) => {
                let request = calls::request(name, args, client.view());
                match client.send_with_id(request).await {
                    Ok(request_id) => return drop(self.pending_calls.insert(request_id, call.clone())),
                    Err(error) => Err(error),
                }
            }
        };
        match outcome {
            Ok(()) => self.answers.push(json!({ "id": call["id"], "ok": true })),
            Err(error) => self.refuse(call, &reason(&error), &error.to_string()),
        }
    }

    pub async fn handle_news(&mut self, news: Option<Result<News, ClientError>>) {
        match news {
            None => {
                let (hello, _) = self.resume.take().expect("only a lost connection is tried again");
                match self.join(hello.clone()).await {
                    Ok(()) => {}
                    Err(error @ ClientError::Refused(_)) => {
                        self.observer.events.push(json!(["disconnected", reason(&error)]))
                    }
                    Err(_) => self.resume = Some((hello, Instant::now() + RETRY_WAIT)),
                }
            }
            Some(Ok(News::Answer(request_id, outcome))) => {
                let call = self.pending_calls.remove(&request_id).expect("each request is answered once");
                match outcome {
                    Ok(()) => {
                        if call["call"] == "accept_trade" {
                            self.observer.events.push(json!(["trade_completed"]));
                        }
                        self.answers.push(json!({ "id": call["id"], "ok": true }));
                    }
                    Err(why) => self.refuse(&call, &short_name(why.reason().as_str_name()), &why.detail),
                }
            }
            Some(Ok(news)) => {
                let client = self.client.as_ref().expect("news comes from a client");
                if let News::Notice(notice::Kind::Accepted(accepted)) = &news {
                    self.observer.character.clone_from(&accepted.name);
                }
                self.observer.observe(&news, client.view());
            }
            Some(Err(error)) => self.handle_lost_connection(&error),
        }
    }

    async fn join(&mut self, hello: Hello) -> Result<(), ClientError> {
        let client = Client::join(&self.address, hello).await?;
        self.client = Some(client);
        Ok(())
    }

    fn handle_lost_connection(&mut self, error: &ClientError) {
        let client = self.client.take().expect("errors come from a client");
        for call in mem::take(&mut self.pending_calls).values() {
            self.refuse(call, "outcome_unknown", &error.to_string());
        }
        match error {
            ClientError::Goodbye(why)
                if [goodbye::Reason::Replaced, goodbye::Reason::Kicked].contains(&why.reason()) =>
            {
                self.observer.events.push(json!(["disconnected", reason(error)]))
            }
            _ => {
                let hello =
                    Hello::returning(&self.observer.character, client.secret()).with_catalog().with_ticks();
                self.resume = Some((hello.as_client(process::id().into(), true), Instant::now()));
                self.observer.events.push(json!(["state_changed", view::RESUMING]));
            }
        }
        client.hang_up();
    }

    fn refuse(&mut self, call: &Value, reason: &str, detail: &str) {
        self.answers.push(json!({ "id": call["id"], "ok": false, "reason": reason, "detail": detail }));
    }
}

fn reason(error: &ClientError) -> String {
    match error {
        ClientError::Refused(why) => short_name(why.reason().as_str_name()),
        ClientError::Goodbye(why) => short_name(why.reason().as_str_name()),
        _ => "connection_failed".into(),
    }
}
