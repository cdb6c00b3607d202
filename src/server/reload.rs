//! Putting a world's edited files in force while it runs.

use std::sync::Arc;
use std::time::Duration;

use tokio::{task, time};
use tracing::{info, warn};

use super::operator::Files;
use super::{Operator, OperatorError, sync};
use crate::content::{Content, Problem};

const LOOK_EVERY: Duration = Duration::from_millis(250);

impl Operator {
    /// Reads the world's directory again, and puts all of it in force or none. Nobody is disconnected. Returns its
    /// warnings. The error lists every problem, and each change that needs a restart.
    pub fn reload(&self) -> Result<Vec<Problem>, OperatorError> {
        let (mut files, running) = (self.files(), self.world());
        let fixed =
            || OperatorError::Invalid("the built-in demo has no files; serve a world directory".into());
        let (loaded, stamps) = Content::reload(running.directory.as_ref().ok_or_else(fixed)?, &running);
        files.stamps = stamps;
        let content = loaded.map_err(|error| {
            error.problems().iter().for_each(log_problem);
            warn!(problems = error.problems().len(), "the reload is refused, and the world stays as it was");
            OperatorError::Invalid(format!("nothing has been reloaded:\n{error}"))
        })?;
        let (fresh, warnings, router) =
            (Files::of(&content), content.warnings().to_vec(), self.router.clone());
        // On the store's thread, so that no zone is given the new spawns before the world that they are for.
        self.with_store(move |store| {
            let mail = sync(store, content.catalog, &content.world)?;
            router.live().publish(Arc::new(content.world), &router);
            Ok(((), mail))
        })?;
        *files = fresh;
        warnings.iter().for_each(log_problem);
        info!(edition = running.edition + 1, "reloaded");
        Ok(warnings)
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
