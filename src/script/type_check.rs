//! Runs Luau's type checker over a world's files. A file is checked as strictly as its first line says.

use std::collections::BTreeMap;

use luau_analysis::frontend::resolver::ModuleInfo;
use luau_analysis::{
    DefinitionEnvironment, FileResolver, Frontend, FrontendOptions, ModuleName, NullConfigResolver,
    SourceCode, SourceCodeType, TypeCheckLimits,
};
use luau_syntax::ast::{Expression, ExpressionKind};

use super::require::resolve;
use super::{Fault, standard_module_source};

const MODULE_TIME_LIMIT_S: f64 = 10.0;

/// The text of each file, by its name.
pub type Sources = BTreeMap<String, Vec<u8>>;

/// Returns the type errors in `sources`. `api_file` is the one among them that declares the server's module.
pub fn type_errors(sources: &Sources, api_file: &str) -> Vec<Fault> {
    let options = FrontendOptions {
        retain_full_type_graphs: true,
        module_time_limit_sec: Some(MODULE_TIME_LIMIT_S),
        ..FrontendOptions::default()
    };
    let mut frontend = Frontend::new(Files { sources, api_file }, NullConfigResolver::default(), options);
    frontend
        .register_builtin_globals(DefinitionEnvironment::Globals)
        .expect("Luau's own definitions are valid");

    let mut faults = Vec::new();
    for file in sources.keys() {
        let name = ModuleName::from(file.as_str());
        let mut report = |line, message| faults.push(Fault::new((file.clone(), line), message));
        match frontend.check(&name, None) {
            Ok(result) if result.timeout_hits.contains(&name) => {
                report(1, format!("the type checker gave up on this file after {MODULE_TIME_LIMIT_S} s"))
            }
            Ok(result) => {
                let model = frontend.semantic_model(&name).expect("the file has been checked");
                for error in result.errors.iter().filter(|error| error.module_name == name) {
                    let message = model.error_message(error).to_string();
                    report(
                        error.location.begin.line as usize + 1,
                        Vec::from_iter(message.split_whitespace()).join(" "),
                    );
                }
            }
            Err(error) => report(1, format!("the type checker failed: {error}")),
        }
    }
    faults
}

/// Gives the type checker the files that the server's own `require` would find.
struct Files<'a> {
    sources: &'a Sources,
    api_file: &'a str,
}

impl FileResolver for Files<'_> {
    fn read_source(&mut self, name: &ModuleName) -> Option<SourceCode> {
        let name = name.to_string();
        let own = self.sources.get(&name).map(Vec::as_slice);
        let source = own.or(standard_module_source(&name).map(str::as_bytes))?.into();
        Some(SourceCode { source, kind: SourceCodeType::Module })
    }

    fn resolve_module(
        &mut self,
        from: Option<&ModuleInfo>,
        argument: Expression<'_>,
        _: &TypeCheckLimits,
    ) -> Option<ModuleInfo> {
        let ExpressionKind::String { value, .. } = argument.kind() else { return None };
        let path = str::from_utf8(value.as_bytes()).ok()?;
        let name = resolve(&from?.name.to_string(), path, self.sources, self.api_file).ok()?;
        Some(ModuleInfo { name: name.into(), optional: false })
    }
}
