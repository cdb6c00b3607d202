//! Items. A zone never changes who holds an item: it plans a transaction, and waits for the store to commit it.

mod ground;
pub mod pending_transactions;
pub mod plans;
pub mod trading;

pub use self::ground::{Ground, new_pile};
