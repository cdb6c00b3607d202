//! The authenticator's thread. It has a low priority, so a stream of passwords takes little but spare time.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use super::router::Router;
use super::shutdown::{Failure, Shutdown};
use crate::auth::Authenticator;
use crate::model::{AuthRequest, Envelope, LoginRefusal, ToSession};
use crate::store::StoreError;

/// A request for the thread; `None` ends the thread. A session has at most one request open, which bounds the queue.
pub type Call = Option<Box<AuthRequest>>;

pub fn start(
    authenticator: Authenticator,
    calls: Receiver<Call>,
    router: Router,
    shutdown: Shutdown,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("porter".into()).spawn(move || {
        let _panic_guard = shutdown.on_panic_in("the porter");
        // On other systems this would lower the priority of the whole process.
        #[cfg(target_os = "linux")]
        rustix::process::nice(10).ok();
        if let Err(error) = serve(authenticator, &calls, &router) {
            shutdown.fail(Failure::Store(error));
        }
    })
}

fn serve(
    mut authenticator: Authenticator,
    calls: &Receiver<Call>,
    router: &Router,
) -> Result<(), StoreError> {
    let clock = router.clock();
    let tick_ms = u64::from(router.running_world().world().settings.tick_ms);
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
                // Refuse the waiting requests too, or each would wait as long again to find that the store is down.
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

/// The next time at which the workers are usually idle.
///
/// Even at a low priority, a busy core is one that the kernel does not wake other threads on. So after a wrong
/// password the next is hashed in the middle of a tick.
fn next_lull_ms(now_ms: u64, tick_ms: u64) -> u64 {
    let into_ms = now_ms % tick_ms;
    let lull = tick_ms * 4 / 10..tick_ms * 7 / 10;
    if lull.contains(&into_ms) { now_ms } else { now_ms + (tick_ms + lull.start - into_ms) % tick_ms }
}
