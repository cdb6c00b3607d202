//! Items. A zone never changes who holds one: it plans a deal, and waits for the store's word.

pub mod errands;
mod grants;
mod ground;
mod plans;
pub mod trading;

pub use self::ground::{Ground, lay};
