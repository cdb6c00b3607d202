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
        let found = load_errors("", &[("npcs.csv", "id\nrat"), ("scripts/a.luau", &script)]);
        assert!(found.len() == 1 && found[0].starts_with(&format!("a.luau:2: {start}")), "{line}: {found:?}");
    }
}

#[test]
fn scripts_share_code_across_folders() {
    let files = [
        ("scripts/quests/a.luau", "require('../marchland').command(require('../lib/names').first, print)"),
        ("scripts/lib/names.luau", "return { first = 'wave' }"),
    ];
    assert!(load_base_world("", &files).unwrap().world.scripts.has(crate::model::Hook::Command, "wave"));
}
