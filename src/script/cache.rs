//! Keeps one sandbox for each thread, which all of the thread's hosts share.
//!
//! Loading a large game takes megabytes and many milliseconds, which is too much for each zone. No state passes
//! between zones: all that the files make is frozen, and each run brings its own seed and time.

use std::cell::RefCell;
use std::rc::Rc;

use super::Scripts;
use super::fault::Fault;
use super::sandbox::Sandbox;

thread_local! {
    /// The sandbox of the scripts that this thread last ran. A reload replaces it.
    static SANDBOX: RefCell<Option<Rc<Sandbox>>> = const { RefCell::new(None) };
}

/// Returns this thread's sandbox for `scripts`, and loads them first if necessary.
pub fn sandbox_for(scripts: &Scripts) -> Result<Rc<Sandbox>, Fault> {
    SANDBOX.with_borrow_mut(|cached| {
        if let Some(sandbox) = cached.as_ref().filter(|sandbox| sandbox.was_loaded_from(scripts)) {
            return Ok(sandbox.clone());
        }
        // Free the old version before the new one takes its memory.
        *cached = None;
        let (sandbox, mut faults) = Sandbox::open(scripts, false);
        match faults.pop() {
            Some(fault) => Err(fault),
            None => Ok(cached.insert(sandbox.into()).clone()),
        }
    })
}

/// Loads `scripts` on this thread now, so that no tick has to. The first hook to run reports any fault.
pub fn preload(scripts: &Scripts) {
    if scripts.is_empty() {
        SANDBOX.take();
    } else {
        sandbox_for(scripts).ok();
    }
}
