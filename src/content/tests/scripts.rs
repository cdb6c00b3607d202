use super::*;

#[test]
fn a_script_that_cannot_work_is_refused_with_its_line() {
    for (line, start) in [
        ("local = 1", "Expected identifier"),
        ("on.talk('rta', print)", "no NPC has the id \"rta\"; did you mean `rat`?"),
        ("on.tlak('rat', print)", "there is no hook `tlak`; did you mean `talk`?"),
        ("on.talk('rat', print) on.talk('rat', print)", "\"rat\" has another `on.talk`"),
        ("on.enter('nowhere', print)", "no area has the id"),
        ("on.migrate(1.5, print)", "the version \"1.5\" must be a whole number"),
        ("on.login('rat', print)", "`on.login` takes only a function"),
        ("require('./a')", "scripts/a.luau is required in a circle"),
        ("require('../world')", "there is no file world.luau"),
        ("error('No.')", "No."),
        ("local began = os.time()", "`os.time()` and `os.clock()` work only in a hook"),
        ("string.find('a', '[')", "malformed pattern"),
        ("for _ = 0, 1e5 do on.login(print) end", "a world has at most 100000 hooks"),
        ("io.open('x')", "attempt to index nil"),
        ("loadstring('')()", "attempt to call a nil value"),
        ("while true do pcall(function() while true do end end) end", "it was stopped after 2000000 steps"),
        (
            "local t = {} while true do table.insert(t, string.rep('x', 99999) .. #t) end",
            "it was stopped for holding more",
        ),
    ] {
        let script = format!("local on = require('./marchland')\n{line}");
        let found = problems("", &[("npcs.csv", "id\nrat"), ("scripts/a.luau", &script)]);
        assert!(found.len() == 1 && found[0].starts_with(&format!("a.luau:2: {start}")), "{line}: {found:?}");
    }
}

#[test]
fn scripts_share_code_across_folders() {
    let files = [
        ("scripts/quests/a.luau", "require('../marchland').command(require('../lib/names').first, print)"),
        ("scripts/lib/names.luau", "return { first = 'wave' }"),
    ];
    assert!(load("", &files).unwrap().world.scripts.has(crate::model::Hook::Command, "wave"));
}

#[test]
fn the_types_and_the_docs_have_every_hook_field_and_method() {
    let quoted = |source: &'static str, before: &'static [&str]| {
        let source: String = source.split_whitespace().collect();
        let after = |mark: &&str| {
            source
                .split(*mark)
                .skip(1)
                .map(|rest| rest.split('"').next().unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        before.iter().flat_map(after).collect::<Vec<_>>()
    };
    let hooks = crate::script::HOOKS.map(|(name, ..)| name.to_owned());
    let members = quoted(
        include_str!("../../zone/script/api.rs"),
        &["fields,\"", "methods,\"", "add_method(\"", "method_get(\""],
    );
    let types = include_str!("../../../zones/starter/scripts/marchland.luau").lines();
    let mut typed: Vec<_> = types
        .filter_map(|line| Some(line.strip_prefix('\t')?.split_once(": ")?.0))
        .filter(|it| !it.contains(' '))
        .collect();
    let mut real: Vec<_> = hooks.iter().chain(&members).collect();
    real.sort();
    typed.sort_unstable();
    assert_eq!(real, typed);
    let page = include_str!("../../../docs/scripts.md");
    assert!(hooks.iter().all(|hook| page.contains(&format!("`on.{hook}("))));
    for member in &members {
        assert!(page.contains(&format!("`{member}`")) || page.contains(&format!("`{member}(")), "{member}");
    }
}
