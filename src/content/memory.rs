//! The memory that a world may take. The loader estimates it from what it reads, so that a world is accepted or
//! refused alike on every machine. Each kind of file also has limits that bound the memory needed to parse it.

use std::cell::Cell;

pub const MAX_WORLD_MIB: usize = 1024;
/// The estimated size of a table's entry or a map's object, without its values.
pub const ENTRY_BYTES: usize = 2048;
/// The estimated size of a value, without its text and its name.
pub const VALUE_BYTES: usize = 96;

/// The bytes that a load has counted so far.
#[derive(Default)]
pub struct MemoryBudget {
    spent_bytes: Cell<usize>,
}

impl MemoryBudget {
    pub fn spend(&self, bytes: usize) {
        self.spent_bytes.set(self.spent_bytes.get().saturating_add(bytes));
    }

    pub fn is_exceeded(&self) -> bool {
        !self.has_room_for(0)
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.spent_bytes.get().saturating_add(bytes) <= MAX_WORLD_MIB << 20
    }
}

/// The message for the file that takes a world over its budget.
pub fn over_budget_message() -> String {
    format!(
        "with this file the world would take more than the limit of {MAX_WORLD_MIB} MiB of memory; \
         use fewer entries, or fewer or smaller maps"
    )
}
