//! Compiles a script to instrumented bytecode.

use mlua::Compiler;

use super::bytecode;
use super::fault::Fault;
use super::instrument::instrument;

/// Compiles the text of the script `file`.
pub fn compile(file: &str, text: &str) -> Result<Vec<u8>, Fault> {
    instrument(&compile_uninstrumented(file, text)?).map_err(|error| {
        let line = if let bytecode::Error::FunctionTooLarge { line } = error { line } else { 1 };
        Fault::new((file.into(), line), error.to_string())
    })
}

/// Compiles a file with no guard against keeping state, which is right for a test.
pub fn compile_uninstrumented(file: &str, text: &str) -> Result<Vec<u8>, Fault> {
    Compiler::new().compile(text).map_err(|error| {
        let message =
            if let mlua::Error::SyntaxError { message, .. } = error { message } else { error.to_string() };
        let located = message.split_once(": ").and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
        let (line, message) = located.unwrap_or((1, &message));
        Fault::new((file.into(), line), message.into())
    })
}
