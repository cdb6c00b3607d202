//! The authenticator's thread. It has a low priority, so a stream of passwords takes little but spare time.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use super::halt::{Failure, Shutdown};
use super::router::Router;
use crate::auth::Authenticator;
use crate::model::{AuthRequest, Envelope, LoginRefusal, ToSession};
use crate::store::StoreError;

/// `None` ends the thread. A session has one inquiry open at most, which bounds them.
pub type Call = Option<Box<AuthRequest>>;

pub fn start(
    authenticator: Authenticator,
    calls: Receiver<Call>,
    router: Router,
    halt: Shutdown,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("porter".into()).spawn(move || {
        let _panic_guard = halt.on_panic_in("the porter");
        // Elsewhere a priority is the whole process's.
        #[cfg(target_os = "linux")]
        rustix::process::nice(10).ok();
        if let Err(error) = serve(authenticator, &calls, &router) {
            halt.fail(Failure::Store(error));
        }
    })
}

fn serve(
    mut authenticator: Authenticator,
    calls: &Receiver<Call>,
    router: &Router,
) -> Result<(), StoreError> {
    let (clock, tick_ms) = (router.clock(), u64::from(router.live().world().settings.tick_ms));
    let mut may_work_ms = 0;
    loop {
        let call = if authenticator.is_idle() {
            calls.recv().map_err(Into::into)
        } else {
            calls.recv_timeout(clock.until(may_work_ms))
        };
        match call {
            Ok(Some(auth_request)) => router.send_all(authenticator.handle(*auth_request, clock.now_ms())),
            Err(RecvTimeoutError::Timeout) => {
                let answer = authenticator.work(clock.now_ms())?;
                if let Some(Envelope::Session(_, ToSession::AuthResult(_, Err(_)))) = answer {
                    may_work_ms = next_lull_ms(clock.now_ms(), tick_ms);
                }
                let is_store_down = matches!(
                    answer,
                    Some(Envelope::Session(_, ToSession::AuthResult(_, Err(LoginRefusal::Unavailable))))
                );
                router.send_all(answer);
                // Each of the others would wait as long again to find out the same.
                if is_store_down {
                    for call in calls.try_iter() {
                        let Some(auth_request) = call else { return Ok(()) };
                        router.send_all(authenticator.handle(*auth_request, clock.now_ms()));
                    }
                    router.send_all(authenticator.refuse_waiting());
                }
            }
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

/// Even at a low priority, a busy core is one that the kernel does not wake other threads on. So after a wrong
/// password the next is hashed in the middle of a tick, when the workers are usually idle.
fn next_lull_ms(now_ms: u64, tick_ms: u64) -> u64 {
    let (into_ms, lull) = (now_ms % tick_ms, tick_ms * 4 / 10..tick_ms * 7 / 10);
    if lull.contains(&into_ms) { now_ms } else { now_ms + (tick_ms + lull.start - into_ms) % tick_ms }
}
