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

pub struct Tokens {
    nodes: Nodes,
    store: StoreClient,
    data_directory: PathBuf,
    node_name: Option<String>,
    /// Each token's hash by its name, as last read. Checking a token therefore never waits for the database.
    hashes: Mutex<BTreeMap<String, Vec<u8>>>,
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
            || fs::read_to_string(&path).is_ok_and(|token| self.name_of(token.trim()).is_some());
        if path.exists() && (self.node_name.is_none() || is_file_token_valid()) {
            return Ok(());
        }
        let name = self.node_name.as_ref().map_or("first".into(), |node| format!("node-{node}"));
        let token = self.issue(&name)?;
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
        let stored = self.store.lookup()?.admin_token_hashes()?;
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

    /// Finds a token's name. Hashes are compared, so the time that this takes tells nothing about a token.
    pub fn name_of(&self, token: &str) -> Option<String> {
        let given = Secret(token.into()).digest();
        lock(&self.hashes).iter().find(|(_, hash)| **hash == given).map(|(name, _)| name.clone())
    }

    pub fn create(&self, name: &str) -> Result<String, OperatorError> {
        check_token_or_invite_name(name)?;
        if lock(&self.hashes).contains_key(name) {
            return Err(Invalid(format!("a token is already named {name:?}")));
        }
        self.issue(name)
    }

    pub fn revoke(&self, name: &str) -> Result<(), OperatorError> {
        let names = self.names();
        if !names.iter().any(|known| known == name) {
            return Err(Invalid(format!("no token is named {name:?}")));
        }
        if names.len() == 1 {
            return Err(Invalid(format!("{name:?} is the last token; create another first")));
        }
        self.set_hash(name, None)
    }

    fn issue(&self, name: &str) -> Result<String, OperatorError> {
        let token = Secret::random(random_bytes());
        self.set_hash(name, Some(token.digest()))?;
        Ok(token.0)
    }

    fn set_hash(&self, name: &str, hash: Option<Digest>) -> Result<(), OperatorError> {
        self.store.command(name, "", AdminCommand::Token { name: name.into(), hash })?;
        self.nodes.request_from_all(&NodeRequest::RefreshTokens, || self.refresh());
        Ok(())
    }
}
