//! Putting a world's edited files in force while the world runs.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::{task, time};
use tracing::{info, warn};

use super::node_request::NodeRequest;
use super::nodes::Nodes;
use super::store_client::StoreClient;
use super::{OperatorError, lock};
use crate::actors::Router;
use crate::cluster::{ClusterChange, WorldSummary};
use crate::content::{Content, FileTimestamps, Fingerprints, Problem, World, WorldManifest};
use crate::model::Spawn;

/// The most candidates that are kept. Several nodes may be reloading, and the files may change between their readings.
const MAX_STAGED: usize = 4;
const POLL_EVERY: Duration = Duration::from_millis(250);

/// What is remembered of the world's files from when they were last read.
pub struct LoadedFiles {
    spawns: BTreeMap<String, Spawn>,
    file_timestamps: FileTimestamps,
}

impl LoadedFiles {
    pub fn of(Content { spawn_catalog, file_timestamps, .. }: &Content) -> Self {
        Self {
            spawns: spawn_catalog.spawns.iter().map(|spawn| (spawn.id.clone(), spawn.clone())).collect(),
            file_timestamps: file_timestamps.clone(),
        }
    }
}

/// A summary of a content version that has been read, and is not yet in force.
struct StagedReload {
    files: Fingerprints,
    summary: WorldSummary,
    warnings: Vec<Problem>,
}

pub struct Reloader {
    router: Router,
    nodes: Nodes,
    store: StoreClient,
    /// Held through a reload or a spawn edit, so that neither is checked against a world that the other replaces.
    edit_lock: Mutex<()>,
    files: Mutex<LoadedFiles>,
    /// Candidates for the next content version, kept while the other nodes read theirs. The newest is last.
    staged: Mutex<Vec<Content>>,
}

impl Reloader {
    pub fn new(router: &Router, files: LoadedFiles) -> Self {
        Self {
            router: router.clone(),
            nodes: Nodes::new(router),
            store: StoreClient::new(router),
            edit_lock: Mutex::default(),
            files: Mutex::new(files),
            staged: Mutex::default(),
        }
    }

    /// Keeps reloads and other edits waiting until the guard is dropped.
    pub fn lock_edits(&self) -> MutexGuard<'_, ()> {
        lock(&self.edit_lock)
    }

    pub fn spawn_in_files(&self, id: &str) -> Option<Spawn> {
        lock(&self.files).spawns.get(id).cloned()
    }

    /// Reloads on every node or on none, and returns the world's warnings.
    pub fn reload(self: &Arc<Self>) -> Result<Vec<Problem>, OperatorError> {
        let _edit_guard = self.lock_edits();
        let staged = self.stage()?;
        match self.router.node() {
            Some(_) => self.reload_cluster(&staged)?,
            None => self.reload_single_server()?,
        }
        for warning in &staged.warnings {
            log_problem(warning);
        }
        Ok(staged.warnings)
    }

    /// Reads this node's files as a candidate for the next content version, and returns their fingerprints.
    pub fn stage_locally(&self) -> Result<Fingerprints, OperatorError> {
        self.stage().map(|staged| staged.files)
    }

    /// Puts the cluster's new content version in force here. Returns false if this node has not staged it.
    pub fn apply_staged(&self, manifest: &WorldManifest) -> bool {
        let staged = std::mem::take(&mut *lock(&self.staged));
        let Some(content) = staged.into_iter().find(|content| WorldManifest::of(&content.world) == *manifest)
        else {
            return false;
        };
        let files = LoadedFiles::of(&content);
        let world = Arc::new(content.world);
        self.publish(files, world.clone());
        // This task is queued ahead of any request that another node makes from the new content version.
        self.router
            .with_store(move |store| Ok((store.sync_world(content.spawn_catalog, world)?, Vec::new())));
        true
    }

    /// Reloads once the files have changed and then stopped changing, since an editor may save several files, or
    /// one file in parts.
    pub async fn watch_files(self: Arc<Self>) {
        let mut previous = None;
        loop {
            time::sleep(POLL_EVERY).await;
            let reloader = self.clone();
            let poll = move || {
                let loaded = lock(&reloader.files).file_timestamps.clone();
                let current = loaded.refreshed();
                if current != loaded && previous.as_ref() == Some(&current) {
                    // A reload logs its own failure.
                    reloader.reload().ok();
                }
                current
            };
            previous = task::spawn_blocking(poll).await.ok();
        }
    }

    fn stage(&self) -> Result<StagedReload, OperatorError> {
        let running = self.router.running_world().world();
        let no_files =
            || OperatorError::Invalid("the built-in demo has no files; serve a world directory".into());
        let (loaded, file_timestamps) =
            Content::reload(running.directory.as_ref().ok_or_else(no_files)?, &running);
        lock(&self.files).file_timestamps = file_timestamps;
        let content = loaded.map_err(|error| {
            for problem in error.problems() {
                log_problem(problem);
            }
            warn!(problems = error.problems().len(), "the reload is refused, and the world stays as it was");
            OperatorError::Invalid(format!("nothing has been reloaded:\n{error}"))
        })?;
        let summary = StagedReload {
            files: content.world.file_fingerprints.clone(),
            summary: WorldSummary::of(&content.world),
            warnings: content.warnings().to_vec(),
        };
        let mut staged = lock(&self.staged);
        staged.retain(|other| {
            other.world.content_version > running.content_version
                && other.world.file_fingerprints != summary.files
        });
        staged.push(content);
        if staged.len() > MAX_STAGED {
            staged.remove(0);
        }
        Ok(summary)
    }

    fn reload_single_server(self: &Arc<Self>) -> Result<(), OperatorError> {
        let content = lock(&self.staged).pop().expect("the lock keeps it there");
        let reloader = self.clone();
        // Publish on the store's thread, so that no zone is given the new spawns before the world that they are for.
        self.store.with_store(move |store| {
            let files = LoadedFiles::of(&content);
            let world = Arc::new(content.world);
            store.sync_world(content.spawn_catalog, world.clone())?;
            reloader.publish(files, world);
            Ok(((), Vec::new()))
        })
    }

    fn reload_cluster(
        &self,
        StagedReload { files, summary, .. }: &StagedReload,
    ) -> Result<(), OperatorError> {
        self.nodes.require_all_reachable().inspect_err(
            |error| warn!(cause = %error, "the reload is refused, and the world stays as it was"),
        )?;
        let nodes = self.nodes.ids();
        let others = nodes.iter().copied().filter(|node| *node != self.router.node_id());
        for (node, answer) in
            self.nodes.request_from(others, &NodeRequest::StageReload, || self.stage_locally())
        {
            let name = self.nodes.name_of(node);
            let refusal = "nothing has been reloaded";
            let why = match answer.map(|theirs| files.differences(&theirs)) {
                Ok(None) => continue,
                Ok(Some(names)) => {
                    format!("{refusal}: the node {name} has another {names}; give every node the same files")
                }
                Err(OperatorError::Invalid(problems)) => format!("on the node {name}, {problems}"),
                Err(error) => format!("{refusal}: {error}"),
            };
            warn!(cause = why, "the reload is refused, and the world stays as it was");
            return Err(OperatorError::Invalid(why));
        }
        match self.nodes.change_map(&ClusterChange::Reload(summary.clone(), nodes.into_iter().collect())) {
            // Another node has just reloaded the same files.
            Err(OperatorError::Invalid(_))
                if self.router.running_world().world().file_fingerprints == *files =>
            {
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn publish(&self, files: LoadedFiles, world: Arc<World>) {
        self.router.running_world().publish(world.clone(), &self.router);
        *lock(&self.files) = files;
        info!(edition = world.content_version, "reloaded");
    }
}

pub fn log_problem(Problem { file, line, message, text }: &Problem) {
    warn!(file = &*file.to_string_lossy(), line, text, "{message}");
}
