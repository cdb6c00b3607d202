//! Items. A zone never changes who holds one: it plans a transaction, and waits for the store's word.

mod grants;
mod ground;
pub mod pending_transactions;
mod plans;
pub mod trading;

pub use self::ground::{Ground, lay};
