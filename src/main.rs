//! The `marchland` command. It uses nothing of the library but its public items.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run()
}
