//! The `marchland` command. It uses nothing of the library but its public items.

mod cli;

/// sled copies a page for each write, which glibc's allocator is slow at. `docs/performance.md` has the figures.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
