//! `luau-check TYPES SCRIPT...` runs Luau's type checker, which neither Debian nor conda-forge packages.
//!
//! This build of it follows no `require`, so the types become definitions, and each script is given them by name.

use std::error::Error;
use std::{env, fs};

use luau_analyze::Checker;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut files, mut checker, mut faults) = (env::args().skip(1), Checker::new()?, 0);
    let types = fs::read_to_string(files.next().ok_or("name the file of types, and then the scripts")?)?;
    checker.add_definitions(&types.replace("return (nil :: any) :: Hooks", "declare marchland: Hooks"))?;
    for file in files.filter(|file| !file.ends_with("marchland.luau")) {
        let script = fs::read_to_string(&file)?.replace(r#"require("./marchland")"#, "marchland");
        for fault in
            checker.check(&script.replace("on.Entity", "Entity").replace("on.Choice", "Choice"))?.diagnostics
        {
            eprintln!("{file}:{}: {}", fault.line + 1, fault.message);
            faults += 1;
        }
    }
    if faults == 0 { Ok(()) } else { Err(format!("{faults} faults").into()) }
}
