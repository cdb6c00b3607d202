//! The authenticator's thread. It has a low priority, so a stream of passwords takes little but spare time.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use super::router::Router;
use super::shutdown::{FatalError, Shutdown};
use crate::auth::Authenticator;
use crate::model::{AuthRequest, Envelope, LoginRefusal, ToSession};
use crate::store::StoreError;

/// A request for the thread; `None` ends the thread. A session has at most one request open, which bounds the queue.
pub type AuthJob = Option<Box<AuthRequest>>;

pub fn start(
    authenticator: Authenticator,
    jobs: Receiver<AuthJob>,
    router: Router,
    shutdown: Shutdown,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("authenticator".into()).spawn(move || {
        let _panic_guard = shutdown.panic_guard("the authenticator");
        // On other systems this would lower the priority of the whole process.
        #[cfg(target_os = "linux")]
        rustix::process::nice(10).ok();
        if let Err(error) = serve(authenticator, &jobs, &router) {
            shutdown.fail(FatalError::Store(error));
        }
    })
}

fn serve(
    mut authenticator: Authenticator,
    jobs: &Receiver<AuthJob>,
    router: &Router,
) -> Result<(), StoreError> {
    let clock = router.clock();
    let tick_ms = u64::from(router.running_world().world().settings.tick_ms);
    let mut next_hash_ms = 0;
    loop {
        let job = if authenticator.is_idle() {
            jobs.recv().map_err(Into::into)
        } else {
            jobs.recv_timeout(clock.until(next_hash_ms))
        };
        match job {
            Ok(Some(auth_request)) => router.send_all(authenticator.handle(*auth_request, clock.now_ms())),
            Err(RecvTimeoutError::Timeout) => {
                let answer = authenticator.process_next(clock.now_ms())?;
                if let Some(Envelope::Session(_, ToSession::AuthResult(_, Err(_)))) = answer {
                    next_hash_ms = next_idle_time_ms(clock.now_ms(), tick_ms);
                }
                let is_store_down = matches!(
                    answer,
                    Some(Envelope::Session(_, ToSession::AuthResult(_, Err(LoginRefusal::Unavailable))))
                );
                router.send_all(answer);
                // Refuse the waiting requests too, or each would wait as long again to find that the store is down.
                if is_store_down {
                    for job in jobs.try_iter() {
                        let Some(auth_request) = job else { return Ok(()) };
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
fn next_idle_time_ms(now_ms: u64, tick_ms: u64) -> u64 {
    let tick_offset_ms = now_ms % tick_ms;
    let idle_window = tick_ms * 4 / 10..tick_ms * 7 / 10;
    if idle_window.contains(&tick_offset_ms) {
        now_ms
    } else {
        now_ms + (tick_ms + idle_window.start - tick_offset_ms) % tick_ms
    }
}
