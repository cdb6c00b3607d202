//! A world's own tests: Luau files in its `tests/` folder, which play on a [`TestWorld`](super::TestWorld).

mod abilities;
mod actions;
mod error;
mod player;
mod player_api;
mod server;
mod shared_state;
#[cfg(test)]
mod tests;
mod vm;
mod world_api;

use std::path::Path;
use std::sync::Arc;

use self::server::TestServer;
use self::vm::TestVm;
use crate::content::{Content, World, WorldError, load_tests};
use crate::model::SpawnCatalog;
use crate::script::{Bytecode, Fault};

/// A world, and the tests that come with it.
///
/// ```
/// use marchland::sim::WorldTests;
///
/// let tests = WorldTests::load("zones/starter".as_ref())?;
/// for case in tests.cases() {
///     assert_eq!(tests.run(case, 1).failure, None, "{}", case.name);
/// }
/// # Ok::<(), marchland::WorldError>(())
/// ```
pub struct WorldTests {
    world: Arc<World>,
    spawn_catalog: SpawnCatalog,
    /// The bytecode of the test files, by name.
    modules: Arc<Bytecode>,
    cases: Vec<TestCase>,
}

/// One call of `test.case`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestCase {
    /// The name that the file gives it, which is unique in that file.
    pub name: String,
    /// The file, as a path from the world's directory.
    pub file: String,
    /// The line of the call.
    pub line: usize,
}

/// The result of running one test with one seed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestReport {
    /// `None` if the test passed.
    pub failure: Option<TestFailure>,
    /// The last lines that the test and the world's scripts printed.
    pub output: Vec<String>,
}

/// Why a test failed, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestFailure {
    /// What went wrong.
    pub message: String,
    /// The file and line of each call that was under way, the innermost first; never empty.
    pub stack: Vec<(String, usize)>,
}

impl WorldTests {
    /// Reads a world directory and its tests. The error lists the problems of the world, or else those of the tests.
    pub fn load(directory: &Path) -> Result<Self, WorldError> {
        let Content { world, spawn_catalog, .. } = Content::load(directory)?;
        let mut cases = Vec::new();
        let modules = load_tests(directory, |modules, file| {
            cases.extend(TestVm::open(modules, file)?.cases());
            Ok(())
        })?;
        Ok(Self { world: world.into(), spawn_catalog, modules, cases })
    }

    /// Every test, by file and then in the order in which they are written.
    pub fn cases(&self) -> &[TestCase] {
        &self.cases
    }

    /// Runs a test on a new server with an empty disk. The same seed always gives the same result.
    pub fn run(&self, case: &TestCase, seed: u64) -> TestReport {
        match TestVm::open(&self.modules, &case.file) {
            Ok(vm) => {
                vm.run(case, TestServer::new(self.world.clone(), self.spawn_catalog.clone(), seed), seed)
            }
            Err(Fault { file, line, message, .. }) => TestReport {
                failure: Some(TestFailure { message, stack: vec![(file, line)] }),
                output: Vec::new(),
            },
        }
    }
}
