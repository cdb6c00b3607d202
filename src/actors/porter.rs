//! The porter's thread. It has a low priority, so a stream of passwords takes little but spare time.

use std::io;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

use super::halt::{Failure, Halt};
use super::router::Router;
use crate::model::Inquiry;
use crate::porter::Porter;
use crate::store::StoreError;

/// `None` ends the thread. A session has one inquiry open at most, which bounds them.
pub type Call = Option<Box<Inquiry>>;

pub fn start(
    porter: Porter,
    calls: Receiver<Call>,
    router: Router,
    halt: Halt,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("porter".into()).spawn(move || {
        let _tripwire = halt.on_panic_in("the porter");
        // Elsewhere a priority is the whole process's.
        #[cfg(target_os = "linux")]
        rustix::process::nice(10).ok();
        if let Err(error) = serve(porter, &calls, &router) {
            halt.fail(Failure::Store(error));
        }
    })
}

fn serve(mut porter: Porter, calls: &Receiver<Call>, router: &Router) -> Result<(), StoreError> {
    loop {
        match if porter.is_idle() { calls.recv().map_err(TryRecvError::from) } else { calls.try_recv() } {
            Ok(Some(inquiry)) => router.send_all(porter.handle(*inquiry, router.clock().now_ms())),
            Err(TryRecvError::Empty) => router.send_all(porter.work(router.clock().now_ms())?),
            Ok(None) | Err(TryRecvError::Disconnected) => return Ok(()),
        }
    }
}
