//! The URLs and secrets of webhooks, which only operators set.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use url::Url;

use super::OperatorError::{self, Invalid};
use super::error::check_length;
use super::store_client::StoreClient;
use crate::actors::{Router, random_bytes};
use crate::model::{AdminCommand, Secret, WebhookEndpoint, check_plain_name};

const MAX_URL_BYTES: usize = 2048;

pub struct Webhooks {
    store: StoreClient,
}

impl Webhooks {
    pub fn new(router: &Router) -> Self {
        Self { store: StoreClient::new(router) }
    }

    /// Sets a webhook's URL, and returns its secret in the form of Standard Webhooks. A new URL keeps the secret.
    pub fn set(&self, name: &str, url: &str, issuer: &str) -> Result<String, OperatorError> {
        check_plain_name("webhook", name).map_err(Invalid)?;
        check_length("a URL", url, MAX_URL_BYTES)?;
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Invalid("the URL must be like https://example.com/hook".into()))?;
        let existing = self.store.shared_lookup()?.webhooks()?.remove(name);
        let signing_key = existing.map_or_else(random_bytes, |endpoint| endpoint.signing_key);
        let endpoint = Some(WebhookEndpoint { url: Secret(url.into()), signing_key });
        self.store.command(name, issuer, AdminCommand::Webhook { name: name.into(), endpoint })?;
        Ok(format!("whsec_{}", BASE64_STANDARD.encode(signing_key)))
    }

    pub fn remove(&self, name: &str, issuer: &str) -> Result<(), OperatorError> {
        if !self.store.shared_lookup()?.webhooks()?.contains_key(name) {
            return Err(Invalid(format!("no webhook is named {name:?}")));
        }
        self.store.command(name, issuer, AdminCommand::Webhook { name: name.into(), endpoint: None })
    }

    pub fn list(&self) -> Result<Value, OperatorError> {
        let lookup = self.store.shared_lookup()?;
        let endpoints = lookup.webhooks()?;
        let waiting: BTreeSet<_> = lookup.webhooks_with_messages()?.iter().map(ToString::to_string).collect();
        let names: BTreeSet<_> = endpoints.keys().chain(&waiting).collect();
        let describe = |name: &String| {
            let origin = endpoints.get(name).map(|endpoint| origin_of(&endpoint.url.0));
            json!({ "name": name, "origin": origin, "has_messages": waiting.contains(name) })
        };
        Ok(names.into_iter().map(describe).collect())
    }
}

/// The scheme, host and port of a URL, which are the parts that may be shown.
pub fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}
