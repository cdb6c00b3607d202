//! The `marchland` command. It uses nothing of the library but its public items.

mod cli;

/// sled copies a page for each write, which glibc's allocator is slow at. `docs/performance.md` has the figures.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Freed blocks of this size go back to the system at once. Otherwise a buffer that is mostly never written can be
/// given their pages, and keep them in memory.
const PURGE_AT_ONCE_KIB: std::ffi::c_long = 256;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, PURGE_AT_ONCE_KIB);
    cli::run()
}
