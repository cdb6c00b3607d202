//! Posts the messages in the webhooks' outboxes, signed as Standard Webhooks prescribes.
//!
//! A message is removed only after its receiver has answered with success, so a crash can repeat a message but not lose
//! it. Each webhook is served by a thread of its own while it has messages, so one that hangs delays no other.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use tracing::warn;
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::nodes::Nodes;
use super::store_client::StoreClient;
use super::{OperatorError, lock};
use crate::actors::Router;
use crate::endpoint::crypto_provider;
use crate::model::{AdminCommand, Job, SharedChanges, SharedKey, SharedWrite, WebhookEndpoint};
use crate::store::StoredJob;

const POLL_EVERY: Duration = Duration::from_millis(250);
const TIMEOUT: Duration = Duration::from_secs(15);
/// The waits between the attempts at one message, about three days in all. After the last, the message is set aside.
const RETRY_DELAYS_S: [u64; 11] = [1, 5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];
/// How long a message waits for an operator to give its webhook a URL.
const WAIT_FOR_URL_MS: u64 = 7 * 86_400_000;

/// An HTTP client that follows no redirect and uses no proxy, so that a message goes only where the operator has said.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(crypto_provider().into())
        .root_certs(RootCerts::new_with_certs(&roots));
    let config = Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
    config.tls_config(tls.build()).timeout_global(Some(TIMEOUT)).user_agent("Marchland").build().into()
});

#[derive(Clone)]
pub struct WebhookSender {
    router: Router,
    nodes: Nodes,
    store: StoreClient,
    /// The webhooks that have a thread.
    busy: Arc<Mutex<BTreeSet<Arc<str>>>>,
}

impl WebhookSender {
    pub fn new(router: &Router) -> Self {
        Self {
            router: router.clone(),
            nodes: Nodes::new(router),
            store: StoreClient::new(router),
            busy: Arc::default(),
        }
    }

    pub async fn run(self) {
        loop {
            tokio::time::sleep(POLL_EVERY).await;
            if self.nodes.is_leader() && self.router.running_world().world().shared_state.is_used_by_scripts {
                let sender = self.clone();
                // If the store is down, the next poll tries again.
                tokio::task::spawn_blocking(move || sender.start_threads()).await.ok();
            }
        }
    }

    fn start_threads(&self) -> Result<(), OperatorError> {
        for webhook in self.store.shared_lookup()?.webhooks_with_messages()? {
            let (_, messages) = self.next_batch(&webhook)?;
            if messages.is_empty() || !lock(&self.busy).insert(webhook.clone()) {
                continue;
            }
            let sender = self.clone();
            thread::spawn(move || {
                sender.send_due(&webhook).ok();
                lock(&sender.busy).remove(&webhook);
            });
        }
        Ok(())
    }

    /// A webhook's endpoint and its due messages. With no endpoint, those are the messages that have waited too long.
    fn next_batch(&self, webhook: &str) -> Result<(Option<WebhookEndpoint>, Vec<StoredJob>), OperatorError> {
        let lookup = self.store.shared_lookup()?;
        let endpoint = lookup.webhooks()?.remove(webhook);
        let wait_ms = if endpoint.is_some() { 0 } else { WAIT_FOR_URL_MS };
        Ok((endpoint, lookup.due_messages(webhook, self.router.clock().now_ms().saturating_sub(wait_ms))?))
    }

    fn send_due(&self, webhook: &str) -> Result<(), OperatorError> {
        while self.nodes.is_leader() {
            let (endpoint, messages) = self.next_batch(webhook)?;
            if messages.is_empty() {
                break;
            }
            for message in messages {
                let retry = match &endpoint {
                    Some(endpoint) => self.attempt(endpoint, &message).err(),
                    None => {
                        warn!(
                            webhook,
                            id = &*message.id.key,
                            "a webhook has no URL, so its message is dropped"
                        );
                        None
                    }
                };
                let has_failed = retry.is_some();
                let versions = [(SharedKey::Job(message.id.clone()), message.version)].into();
                let changes = SharedChanges { versions, writes: vec![SharedWrite::Job(message.id, retry)] };
                self.store.send(AdminCommand::Shared(changes), "webhook sender")?;
                // The operator may have corrected the URL meanwhile.
                if has_failed {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Posts one message. The error is the job that it then becomes.
    fn attempt(&self, endpoint: &WebhookEndpoint, StoredJob { id, job, .. }: &StoredJob) -> Result<(), Job> {
        let clock = self.router.clock();
        let body = job.value.as_deref().unwrap_or("null");
        let Err(error) = post(endpoint, &id.key, clock.now_ms() / 1000, body) else { return Ok(()) };
        self.router.gauges().failed_webhook_posts.fetch_add(1, Relaxed);
        let retry = job.after_failure(&error, &RETRY_DELAYS_S, clock.now_ms());
        if retry.is_set_aside {
            warn!(
                webhook = &*id.name,
                id = &*id.key,
                error,
                "a webhook's message keeps failing, and is set aside"
            );
        }
        Err(retry)
    }
}

fn post(endpoint: &WebhookEndpoint, id: &str, now_s: u64, body: &str) -> Result<(), String> {
    let request = AGENT
        .post(&endpoint.url.0)
        .header("webhook-id", id)
        .header("webhook-timestamp", now_s)
        .header("webhook-signature", signature(&endpoint.signing_key, id, now_s, body))
        .content_type("application/json");
    match request.send(body).map_err(|error| error.to_string())?.status() {
        status if status.is_success() => Ok(()),
        status => Err(format!("the receiver answered {status}")),
    }
}

fn signature(key: &[u8], id: &str, timestamp_s: u64, body: &str) -> String {
    let tag =
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), format!("{id}.{timestamp_s}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(tag))
}
