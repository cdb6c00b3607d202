//! Wakes every session of a thread, and tells when all have answered.
//!
//! A message to each would do the same. But twice a tick for thousands of sessions, allocating those messages
//! and missing the cache on them took about 8% of the server's time. A bell only wakes tasks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::Waker;

use tokio::sync::Notify;

#[derive(Default)]
pub struct Bell<T> {
    rings: Cell<u64>,
    meaning: Cell<T>,
    wakers: RefCell<Vec<Waker>>,
    /// The tickets that wait for the next ring, and those that have yet to answer the last.
    waiting: Cell<usize>,
    unanswered: Cell<usize>,
    all_answered: Notify,
}

/// A place in the next ring. Dropping it is the answer.
pub struct Ticket<T> {
    bell: Rc<Bell<T>>,
    rings: u64,
}

impl<T: Copy> Bell<T> {
    pub fn ticket(self: &Rc<Self>, waker: &Waker) -> Ticket<T> {
        self.wakers.borrow_mut().push(waker.clone());
        self.waiting.update(|count| count + 1);
        Ticket { bell: self.clone(), rings: self.rings.get() }
    }

    pub async fn ring(&self, meaning: T) {
        self.meaning.set(meaning);
        self.rings.update(|rings| rings + 1);
        self.unanswered.set(self.waiting.take());
        self.wakers.borrow_mut().drain(..).for_each(Waker::wake);
        while self.unanswered.get() > 0 {
            self.all_answered.notified().await;
        }
    }
}

impl<T: Copy> Ticket<T> {
    /// What the ring meant, once it has come.
    pub fn rung(&self) -> Option<T> {
        (self.rings != self.bell.rings.get()).then(|| self.bell.meaning.get())
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        let Bell { rings, waiting, unanswered, all_answered, .. } = &*self.bell;
        if self.rings == rings.get() {
            waiting.update(|count| count - 1);
        } else if unanswered.replace(unanswered.get() - 1) == 1 {
            all_answered.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_ring_waits_for_exactly_the_tickets_that_were_held_when_it_began() {
        let bell = Rc::new(Bell::default());
        let [first, second, given_up] = [(); 3].map(|()| bell.ticket(Waker::noop()));
        drop(given_up);
        assert_eq!(first.rung(), None);

        let mut ring = pin!(bell.ring('a'));
        assert_eq!(ring.as_mut().now_or_never(), None);
        let latecomer = bell.ticket(Waker::noop());
        assert_eq!([first.rung(), latecomer.rung()], [Some('a'), None]);
        drop(first);
        assert_eq!(ring.as_mut().now_or_never(), None);
        drop(second);
        assert_eq!(ring.now_or_never(), Some(()));
    }
}
