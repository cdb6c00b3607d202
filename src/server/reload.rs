//! Putting a world's edited files in force while it runs.

use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::{task, time};
use tracing::{info, warn};

use super::node_request::NodeRequest;
use super::operator::Files;
use super::{Operator, OperatorError};
use crate::cluster::{Change, Layout};
use crate::content::{Content, Fingerprints, Problem, World, WorldManifest};

/// Several nodes may each be reloading, and the files may change between their readings.
const MAX_STAGED: usize = 4;
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// What is known of a content version that has been read, and is not yet in force.
pub(super) struct Staged {
    pub files: Fingerprints,
    layout: Layout,
    warnings: Vec<Problem>,
}

impl Operator {
    /// Reads the world's directory again, and puts all of it in force or none. Nobody is disconnected. Returns its
    /// warnings. The error lists every problem, and each change that needs a restart.
    ///
    /// In a cluster every node reads its own directory, and they must all find the same.
    pub fn reload(&self) -> Result<Vec<Problem>, OperatorError> {
        let _editing = self.begin_editing();
        let staged = self.stage()?;
        match self.router.node() {
            Some(_) => self.reload_everywhere(&staged)?,
            None => self.reload_alone()?,
        }
        staged.warnings.iter().for_each(log_problem);
        Ok(staged.warnings)
    }

    pub(super) fn stage(&self) -> Result<Staged, OperatorError> {
        let running = self.world();
        let fixed =
            || OperatorError::Invalid("the built-in demo has no files; serve a world directory".into());
        let (loaded, stamps) = Content::reload(running.directory.as_ref().ok_or_else(fixed)?, &running);
        self.files().stamps = stamps;
        let content = loaded.map_err(|error| {
            error.problems().iter().for_each(log_problem);
            warn!(problems = error.problems().len(), "the reload is refused, and the world stays as it was");
            OperatorError::Invalid(format!("nothing has been reloaded:\n{error}"))
        })?;
        let (files, layout, warnings) =
            (content.world.files.clone(), Layout::of(&content.world), content.warnings().to_vec());
        let mut staged = self.staged();
        staged.retain(|other| {
            other.world.content_version > running.content_version && other.world.files != files
        });
        staged.push(content);
        if staged.len() > MAX_STAGED {
            staged.remove(0);
        }
        Ok(Staged { files, layout, warnings })
    }

    fn reload_alone(&self) -> Result<(), OperatorError> {
        let (content, operator) = (self.staged().pop().expect("the lock keeps it there"), self.clone());
        // On the store's thread, so that no zone is given the new spawns before the world that they are for.
        self.with_store(move |store| {
            let (files, world) = (Files::of(&content), Arc::new(content.world));
            store.sync(content.catalog, world.locator())?;
            operator.publish(files, world);
            Ok(((), Vec::new()))
        })
    }

    fn reload_everywhere(&self, Staged { files, layout, .. }: &Staged) -> Result<(), OperatorError> {
        self.require_all().inspect_err(
            |error| warn!(cause = %error, "the reload is refused, and the world stays as it was"),
        )?;
        let (nodes, me) = (self.nodes(), self.router.node_id());
        for (node, answer) in self.ask(nodes.iter().copied().filter(|node| *node != me), &NodeRequest::Stage)
        {
            let (name, refusal) = (self.name_of(node), "nothing has been reloaded");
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
        match self.revise(&Change::Reload(layout.clone(), nodes.into_iter().collect())) {
            // Another node has just done the same.
            Err(OperatorError::Invalid(_)) if self.world().files == *files => Ok(()),
            outcome => outcome,
        }
    }

    /// Puts the cluster's new content version in force here. Returns false if this node has not read it.
    pub(super) fn take_up_content_version(&self, manifest: &WorldManifest) -> bool {
        let staged = std::mem::take(&mut *self.staged());
        let Some(content) = staged.into_iter().find(|content| content.world.manifest() == *manifest) else {
            return false;
        };
        let (files, world) = (Files::of(&content), Arc::new(content.world));
        self.publish(files, world.clone());
        // It goes ahead of any request that another node makes from the new content version.
        self.router.with_store(move |store| Ok((store.sync(content.catalog, world.locator())?, Vec::new())));
        true
    }

    fn staged(&self) -> MutexGuard<'_, Vec<Content>> {
        self.staged.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, files: Files, world: Arc<World>) {
        self.router.live().publish(world.clone(), &self.router);
        *self.files() = files;
        info!(edition = world.content_version, "reloaded");
    }

    /// Reloads once the files have changed and then stood still, since an editor may save several, or one in parts.
    pub(super) async fn keep_watching(self) {
        let mut last = None;
        loop {
            time::sleep(LOOK_EVERY).await;
            let operator = self.clone();
            let look = move || {
                let read = operator.files().stamps.clone();
                let now = read.renewed();
                if now != read && last.as_ref() == Some(&now) {
                    // It has logged its own failure.
                    operator.reload().ok();
                }
                now
            };
            last = task::spawn_blocking(look).await.ok();
        }
    }
}

pub(super) fn log_problem(Problem { file, line, message, text }: &Problem) {
    warn!(file = &*file.to_string_lossy(), line, text, "{message}");
}
