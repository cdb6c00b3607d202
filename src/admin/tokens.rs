//! Admin tokens. Only their hashes are stored, except that the first token is also left in a file for the owner.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tempfile::NamedTempFile;
use tracing::info;

use super::OperatorError::{self, Invalid};
use super::error::check_token_or_invite_name;
use super::lock;
use super::node_request::NodeRequest;
use super::nodes::Nodes;
use super::store_client::StoreClient;
use crate::actors::{Router, random_bytes};
use crate::model::{AdminCommand, Digest, Secret};
use crate::store::{StoreError, TOKEN_FILE};

const REFRESH_EVERY: Duration = Duration::from_secs(2);

/// What a token may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenScope {
    Admin,
    /// Only `POST /api/calls/NAME`.
    Calls,
}

pub struct Tokens {
    nodes: Nodes,
    store: StoreClient,
    data_directory: PathBuf,
    node_name: Option<String>,
    /// Each token's hash and scope by its name, as last read. Checking a token therefore never waits for the database.
    hashes: Mutex<BTreeMap<String, (Vec<u8>, TokenScope)>>,
    /// Held through a refresh, so that an older reading never replaces a newer one.
    refresh_lock: Mutex<()>,
}

impl Tokens {
    pub fn new(router: &Router, data_directory: PathBuf, node_name: Option<String>) -> Self {
        Self {
            nodes: Nodes::new(router),
            store: StoreClient::new(router),
            data_directory,
            node_name,
            hashes: Mutex::default(),
            refresh_lock: Mutex::default(),
        }
    }

    /// Makes a new first token if its file is missing, which is how an owner who is locked out gets back in.
    ///
    /// Each node has its own first token. A restore cannot reach a node's file, so a node also replaces a token
    /// that no longer works.
    pub fn ensure_initial_token(&self) -> Result<(), OperatorError> {
        self.refresh()?;
        let path = self.data_directory.join(TOKEN_FILE);
        let is_file_token_valid =
            || fs::read_to_string(&path).is_ok_and(|token| self.find(token.trim()).is_some());
        if path.exists() && (self.node_name.is_none() || is_file_token_valid()) {
            return Ok(());
        }
        let name = self.node_name.as_ref().map_or("first".into(), |node| format!("node-{node}"));
        let token = self.issue(&name, TokenScope::Admin)?;
        let write = || {
            let mut file = NamedTempFile::new_in(&self.data_directory)?;
            writeln!(file, "{token}")?;
            file.as_file().sync_all()?;
            Ok(file.persist(&path).map(drop)?)
        };
        write().map_err(|error| StoreError::Io(self.data_directory.clone(), error))?;
        info!(file = %path.display(), "made the first admin token");
        Ok(())
    }

    /// Reads the hashes from the store again.
    pub fn refresh(&self) -> Result<(), OperatorError> {
        let _guard = lock(&self.refresh_lock);
        let lookup = self.store.lookup()?;
        let mut stored = BTreeMap::new();
        for (hashes, scope) in [
            (lookup.call_token_hashes()?, TokenScope::Calls),
            (lookup.admin_token_hashes()?, TokenScope::Admin),
        ] {
            stored.extend(hashes.into_iter().map(|(name, hash)| (name, (hash, scope))));
        }
        *lock(&self.hashes) = stored;
        Ok(())
    }

    /// Refreshes the hashes regularly, in case another node's notice of a change is lost.
    pub async fn keep_refreshing(self: Arc<Self>) {
        loop {
            tokio::time::sleep(REFRESH_EVERY).await;
            let tokens = self.clone();
            tokio::task::spawn_blocking(move || tokens.refresh()).await.ok();
        }
    }

    pub fn names(&self) -> Vec<String> {
        lock(&self.hashes).keys().cloned().collect()
    }

    /// Finds a token's name and scope. Hashes are compared, so the time that this takes tells nothing about a token.
    pub fn find(&self, token: &str) -> Option<(String, TokenScope)> {
        let given = Secret(token.into()).digest();
        lock(&self.hashes)
            .iter()
            .find(|(_, (hash, _))| *hash == given)
            .map(|(name, (_, scope))| (name.clone(), *scope))
    }

    pub fn create(&self, name: &str, scope: TokenScope) -> Result<String, OperatorError> {
        check_token_or_invite_name(name)?;
        if lock(&self.hashes).contains_key(name) {
            return Err(Invalid(format!("a token is already named {name:?}")));
        }
        self.issue(name, scope)
    }

    pub fn revoke(&self, name: &str) -> Result<(), OperatorError> {
        let scopes: BTreeMap<_, _> =
            lock(&self.hashes).iter().map(|(name, (_, scope))| (name.clone(), *scope)).collect();
        let scope = *scopes.get(name).ok_or_else(|| Invalid(format!("no token is named {name:?}")))?;
        if !scopes.iter().any(|(other, scope)| other != name && *scope == TokenScope::Admin) {
            return Err(Invalid(format!("{name:?} is the last token; create another first")));
        }
        self.set_hash(name, scope, None)
    }

    fn issue(&self, name: &str, scope: TokenScope) -> Result<String, OperatorError> {
        let token = Secret::random(random_bytes());
        self.set_hash(name, scope, Some(token.digest()))?;
        Ok(token.0)
    }

    fn set_hash(&self, name: &str, scope: TokenScope, hash: Option<Digest>) -> Result<(), OperatorError> {
        let command = match scope {
            TokenScope::Admin => AdminCommand::Token { name: name.into(), hash },
            TokenScope::Calls => AdminCommand::CallToken { name: name.into(), hash },
        };
        self.store.command(name, "", command)?;
        self.nodes.request_from_all(&NodeRequest::RefreshTokens, || self.refresh());
        Ok(())
    }
}
