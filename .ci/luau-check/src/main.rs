//! `luau-check TYPES SCRIPT...` runs Luau's type checker, which neither Debian nor conda-forge packages.
//!
//! This build of it follows no `require`, so the types become definitions, and each script is given them by name.

use std::error::Error;
use std::{env, fs};

use luau_analyze::Checker;

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = env::args().skip(1);
    let types = fs::read_to_string(files.next().ok_or("name the file of types, and then the scripts")?)?;
    let mut checker = Checker::new()?;
    checker.add_definitions(&types.replace("return (nil :: any) ::", "declare marchland:"))?;
    let mut faults = 0;
    for file in files.filter(|file| !file.ends_with("marchland.luau")) {
        for fault in checker.check(&without_module(&fs::read_to_string(&file)?, &types))?.diagnostics {
            eprintln!("{file}:{}: {}", fault.line + 1, fault.message);
            faults += 1;
        }
    }
    if faults == 0 { Ok(()) } else { Err(format!("{faults} faults").into()) }
}

/// Rewrites a script to use the definitions. Scripts call the module `on`, and tests call it `test`.
fn without_module(script: &str, types: &str) -> String {
    let mut script = script.replace(r#"require("./marchland")"#, "marchland");
    for name in types.lines().filter_map(|line| line.strip_prefix("export type ")?.split(' ').next()) {
        script = script.replace(&format!("on.{name}"), name).replace(&format!("test.{name}"), name);
    }
    script
}
