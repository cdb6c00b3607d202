//! What a script can and cannot do in the sandbox.

use std::time::Duration;

use super::{NOW_MS, compile_scripts};
use crate::model::Hook;
use crate::script::{API_FILE, Fault, Sandbox, require};

fn open_sandbox(files: &[(&str, &str)]) -> Result<Sandbox, Fault> {
    let (sandbox, faults) = Sandbox::open(&compile_scripts(files), false);
    faults.into_iter().next().map_or(Ok(sandbox), Err)
}

/// Runs a command, and returns what it returned as text.
fn run_command(sandbox: &Sandbox, command: &str) -> Result<String, Fault> {
    let mut returned = String::new();
    sandbox.run(Hook::Command, command, 1, NOW_MS, |function| {
        returned = function.call::<mlua::Value>(())?.to_string()?;
        Ok(())
    })?;
    Ok(returned)
}

/// A script with `top_level` on line 1, and the body of the command `go` on line 2.
fn script_with_go_command(top_level: &str, body: &str) -> String {
    format!("local on = require('./marchland') {top_level}\non.command('go', function() {body} end)")
}

fn run_go_command(top_level: &str, body: &str) -> Result<String, Fault> {
    run_command(&open_sandbox(&[("a.luau", &script_with_go_command(top_level, body))]).unwrap(), "go")
}

#[test]
fn a_hook_cannot_change_what_the_files_made() {
    let module =
        "local n = 0 return { list = { 1 }, bump = function() n += 1 end, read = function() return n end }";
    // What is at the top of the file, a change, and an expression that would show the change.
    for (top_level, change, probe) in [
        ("local n = 0", "n += 1", "n"),
        ("local s = 'a'", "s ..= 'b'", "s"),
        ("local last", "last = true", "last"),
        ("local function f() return 1 end", "f = function() return 2 end", "f()"),
        ("local n = 0", "local own own, n = 1, 2", "n"),
        ("local n = 0 local function bump() n += 1 end bump()", "bump()", "n"),
        (
            "local n = 0",
            "local own = 0 local function f() own += 1 return function() n = own end end f()()",
            "n",
        ),
        (
            "local function new() local n = 0 return function(by) if by then n += by end return n end end local count = new()",
            "count(1)",
            "count()",
        ),
        (
            "local set, get for i = 1, 2 do set, get = function() i = 9 end, function() return i end end",
            "set()",
            "get()",
        ),
        (
            "local set, get pcall(function() local t set, get = function() t.x = 1 end, function() return t.x end t = {} error() end)",
            "set()",
            "get()",
        ),
        ("local t = {}", "t.x = 1", "t.x"),
        ("local t = { x = 1 }", "t.x = nil", "t.x"),
        ("local t = { a = { { 1 } } }", "t.a[1][1] = 2", "t.a[1][1]"),
        ("local t = { [{}] = true }", "next(t).x = 1", "next(t).x"),
        ("local t = table.freeze({ {} })", "t[1].x = 1", "t[1].x"),
        ("local t = {}", "table.insert(t, 1)", "#t"),
        ("local t = { 1 }", "table.remove(t)", "#t"),
        ("local t = { 1 }", "table.clear(t)", "#t"),
        ("local t = { 2, 1 }", "table.sort(t)", "t[1]"),
        ("local t = { 1 }", "table.move({ 2 }, 1, 1, 1, t)", "t[1]"),
        ("local t = {}", "rawset(t, 1, 1)", "#t"),
        ("local t = {}", "setmetatable(t, { __index = { x = 1 } })", "t.x"),
        ("local t = setmetatable({}, {})", "getmetatable(t).__index = { x = 1 }", "t.x"),
        ("local s = {} local t = setmetatable({}, { __newindex = s, __metatable = 0 })", "t.x = 1", "s.x"),
        ("local t = table.create(1, 0)", "t[1] = 1", "t[1]"),
        ("local t = table.pack(0)", "t[1] = 1", "t[1]"),
        ("local t = table.clone(math)", "t.pi = 3", "t.pi"),
        ("local t = ('a,b'):split()", "t[1] = 'c'", "t[1]"),
        ("local word = ('a b'):gmatch('%a')", "word()", "pcall(word)"),
        ("local m = require('./m')", "m.list[1] = 2", "m.list[1]"),
        ("", "require('./m').bump()", "require('./m').read()"),
        ("", "total = 1", "total"),
        ("total = 0", "total += 1", "total"),
        ("totals = {}", "totals.x = 1", "totals.x"),
        ("", "_G.total = 1", "total"),
        ("", "getmetatable(on).x = 1", "getmetatable(on).x"),
        ("", "getmetatable('').x = 1", "getmetatable('').x"),
        ("", "os.x = 1", "os.x"),
    ] {
        let source = format!(
            "{}\non.command('try', function() return (pcall(function() {change} end)) end)
            on.command('probe', function() return {probe} end)",
            script_with_go_command(top_level, change)
        );
        for mode in ["", "--!optimize 2\n"] {
            let sandbox =
                open_sandbox(&[("a.luau", &format!("{mode}{source}")), ("m.luau", module)]).unwrap();
            let before = run_command(&sandbox, "probe").unwrap();
            let fault = run_command(&sandbox, "go").expect_err(change);
            assert!(fault.message.contains("`get` and `set`"), "{change}: {fault:?}");
            assert_eq!(run_command(&sandbox, "try").unwrap(), "false", "{change}");
            assert_eq!(run_command(&sandbox, "probe").unwrap(), before, "{change}");
        }
    }
    let fault = run_go_command("local n = 0", "n = 1").unwrap_err();
    assert_eq!((&*fault.file, fault.line), ("scripts/a.luau", 2));
}

#[test]
fn constants_helpers_and_a_hooks_own_variables_work() {
    let counter = "local function new() local n = 0 return function() n += 1 return n end end";
    let class = "local C = {} C.__index = C function C:add() self.n += 1 return self.n end";
    for (top_level, body, expected) in [
        ("local t, n = {}, 0 local function add() n += 1 t[n] = n end add() add()", "return t[n]", "2"),
        ("local f local function g() return f() end f = function() return 3 end", "return g()", "3"),
        ("", "local n = 0 pcall(function() pcall(function() n += 2 end) end) return n", "2"),
        (&format!("{counter} new()()"), "local count = new() count() return count()", "2"),
        (class, "return setmetatable({ n = 1 }, C):add()", "2"),
        ("local t = { 2, 1 }", "local own = table.clone(t) table.sort(own) return own[1]", "1"),
        ("local function new() return { n = 1 } end new()", "local t = new() t.n += 1 return t.n", "2"),
        ("local s = '' for w in ('a b'):gmatch('%a') do s ..= w end", "return s:gmatch('.b')()", "ab"),
        ("local t = setmetatable({ {} }, { __mode = 'v' })", "return #t", "0"),
    ] {
        let sandbox = open_sandbox(&[("a.luau", &script_with_go_command(top_level, body))]).unwrap();
        for _ in 0..2 {
            assert_eq!(run_command(&sandbox, "go").as_deref(), Ok(expected), "{body}");
        }
    }
}

#[test]
fn a_global_has_the_value_that_it_was_last_given() {
    let reader = script_with_go_command(
        "Prices.sword = 2 local seen = Prices.sword",
        "return `{seen} {Prices.sword}`",
    );
    let files = [("a.luau", "Prices = { sword = 1 }"), ("b.luau", &reader), ("c.luau", "Prices.sword = 3")];
    assert_eq!(run_command(&open_sandbox(&files).unwrap(), "go").unwrap(), "2 3");
}

#[test]
fn a_library_function_refuses_too_much_work() {
    let top_level = "local long = string.rep('1', 2e6) local set = `[{long:sub(1, 200):gsub('1', 'a')}1]*`";
    let numbers = "unpack(table.create(1000, long))";
    for (name, arguments) in [
        ("table.sort", "table.move({ long .. 'a', long .. 'b' }, 1, 2, 1, table.create(5000, long))"),
        ("table.sort", "table.create(6e5, 1)"),
        ("table.move", "{}, 1, 2e9, 2"),
        ("table.move", "{}, 0 / 0, -2, 1"),
        ("table.move", "{}, 2 ^ 40, -2, 1"),
        ("string.find", "long, long:sub(1e6) .. 'b', 1, true"),
        ("string.split", "long, long:sub(1e6) .. 'b'"),
        ("string.find", "long, set"),
        ("string.match", "long, set"),
        ("string.gmatch", "long, set"),
        ("string.gsub", "long, set, ''"),
        ("string.gsub", "'a', '()', string.rep('%1', 1e6)"),
        ("string.format", "string.rep('%.99f', 5e4), unpack(table.create(5e4, 1e308))"),
        ("string.format", &format!("string.rep('%g', 1000), {numbers}")),
        ("string.pack", &format!("string.rep('d', 1000), {numbers}")),
        ("string.char", numbers),
        ("utf8.char", numbers),
        ("math.max", numbers),
        ("math.min", numbers),
        ("bit32.band", numbers),
        ("bit32.bor", numbers),
        ("bit32.btest", numbers),
        ("bit32.bxor", numbers),
    ] {
        let call = format!("{name}({arguments})");
        let message = format!("{name} was given too much to do");
        let fault = run_go_command(top_level, &call).unwrap_err();
        assert_eq!((&*fault.file, fault.line, &fault.message), ("scripts/a.luau", 2, &message), "{call}");
        let expected = fault;
        assert_eq!(
            open_sandbox(&[("a.luau", &format!("{top_level}\n{call}"))]).err(),
            Some(expected),
            "{call}"
        );
    }
    let as_method = run_go_command(top_level, "long:match(set)").unwrap_err();
    assert_eq!(as_method.message, "string.match was given too much to do");
}

#[test]
fn a_library_function_that_calls_another_takes_steps() {
    let top_level = "local meta = { __lt = table.isfrozen, __eq = rawequal, __tostring = table.concat }
        local a, b = setmetatable({}, meta), setmetatable({}, meta)";
    for call in [
        "table.sort(table.create(1000, {}), table.isfrozen)",
        "table.sort(table.create(1000, setmetatable({}, meta)))",
        "table.find(table.create(1000, a), b)",
        "table.foreach(table.create(1000, 9), string.byte)",
        "table.foreachi(table.create(1000, 9), string.byte)",
        "string.format(string.rep('%*', 1000), unpack(table.create(1000, a)))",
    ] {
        let sandbox = open_sandbox(&[("a.luau", &script_with_go_command(top_level, call))]).unwrap();
        run_command(&sandbox, "go").expect(call);
        assert!(sandbox.steps() > 1000, "{call}");
    }
}

#[test]
fn code_with_no_call_or_loop_takes_steps() {
    for statement in [
        "x = a < b",
        "x = a .. b",
        "x = a + 1",
        "x = -a",
        "x = tonumber(a)",
        "x = string.sub(a, 1, 1)",
        "x = t.missing",
        "x = t[a]",
        "x = { ... }",
        "for _ = b, a do end",
        "if not a then print() end x = a < b",
    ] {
        let top_level =
            format!("local function f(a, b, t, ...) local x {} end", format!("{statement} ").repeat(3200));
        let sandbox =
            open_sandbox(&[("a.luau", &script_with_go_command(&top_level, "f('1', '2', {})"))]).unwrap();
        run_command(&sandbox, "go").expect(statement);
        assert!((100..400).contains(&sandbox.steps()), "{statement}: {:?}", sandbox.steps());
    }
}

#[test]
fn the_time_limit_stops_operators_part_of_the_way() {
    let lines = "x = long + 1\n".repeat(50_000);
    let fault = run_go_command("local long = string.rep('1', 4e6)", &format!("local x {lines}")).unwrap_err();
    assert_eq!(fault.message, "it was stopped after 1s");
    assert!(fault.line < 50_000, "{fault:?}");
}

#[test]
fn all_the_files_together_have_a_time_limit() {
    let scripts = compile_scripts(&[("a.luau", ""), ("b.luau", "error('never run')")]);
    let (_, faults) = Sandbox::open_within(&scripts, Some(Duration::ZERO));
    let message = "the scripts up to this one took over 0ns to load".into();
    assert_eq!(faults, [Fault::new(("scripts/a.luau".into(), 1), message)]);
}

#[test]
fn print_logs_the_start_of_its_first_values_as_luau_writes_them() {
    let body = "print(1e100, 0 / 0, nil, '\\255') print(unpack(table.create(3e5, string.rep('é', 1e5))))";
    let sandbox = open_sandbox(&[("a.luau", &script_with_go_command("", body))]).unwrap();
    run_command(&sandbox, "go").unwrap();
    let printed: Vec<_> = sandbox.take_prints().into_iter().map(|(_, text)| text).collect();
    assert_eq!(printed, ["1e+100 nan nil \u{fffd}".into(), vec!["é".repeat(200); 16].join(" ")]);
}

#[test]
fn a_caught_error_is_text_that_starts_with_its_line() {
    for (fault, message) in [
        ("error('No.')", "No."),
        ("math.random(2, 1)", "`math.random` has an empty range"),
        ("on.login(print)", "hooks are set as a file loads, not inside another hook"),
        (
            "require('./zzzzzzzzzzzzzzzzzzzzzzzzzzzz')",
            "there is no file scripts/zzzzzzzzzzzzzzzzzzzzzzzzzzzz.luau",
        ),
        ("string.find('a', '[')", "malformed pattern (missing ']')"),
        ("table.move({}, 1, 2e9, 2)", "table.move was given too much to do"),
        ("n = 1", "attempt to change a variable that was made as the files loaded"),
    ] {
        for catch in ["pcall(f)", "xpcall(f, function(raised) return raised .. '' end)"] {
            let body =
                format!("local function f() {fault} end local _, raised = {catch} return '>' .. raised");
            assert_eq!(
                run_go_command("local n", &body),
                Ok(format!(">scripts/a.luau:2: {message}")),
                "{catch}"
            );
        }
    }
}

#[test]
fn a_budget_cannot_be_caught() {
    for (fault, start) in [
        ("while true do end", "it was stopped after"),
        ("string.rep('x', 1e9)", "it was stopped for holding more than 16 MiB"),
        ("table.create(1e7)", "it was stopped for holding more than 16 MiB"),
    ] {
        for catch in ["pcall(f)", "xpcall(f, function() end)", "xpcall(error, f)", "pcall(pcall, f)"] {
            let fault =
                run_go_command("", &format!("local function f() {fault} end {catch}")).expect_err(catch);
            assert!(fault.message.starts_with(start), "{catch}: {fault:?}");
        }
    }
}

#[test]
fn the_library_gives_what_luaus_own_gives() {
    let lua = mlua::Lua::new();
    let top_level = "local function show(...) local all = table.pack(...)
        for i = 1, all.n do all[i] = if type(all[i]) == 'table' then table.concat(all[i], '+') else tostring(all[i]) end
        return table.concat(all, ' ') end
        local function sorted(list, compare) table.sort(list, compare) return list end
        local meta = { __eq = function(a, b) return a[1] == b[1] end, __lt = function(a, b) return a[1] < b[1] end,
            __tostring = function(a) return `<{a[1]}>` end }
        local function new(n) return setmetatable({ n }, meta) end";
    for expression in [
        "os.time({ year = 2030, month = 1, day = 2, hour = 3, min = 4, sec = 5 })",
        "os.time({ year = 2024, month = 14, day = 30 }), os.time({ year = 1969, month = 1, day = 1 })",
        "(pcall(os.time, { year = 2030 })), (pcall(os.time, 5)), os.difftime(9, 4)",
        "pcall(function(...) return ... end, 1, nil, 3, nil)",
        "xpcall(function(...) return ... end, error, 1, nil)",
        "pcall(error, { 1, 2 })",
        "pcall(error, 'plain')",
        "pcall(error)",
        "xpcall(error, error)",
        "(pcall(function() local function deeper() return deeper() + 1 end deeper() end))",
        "xpcall(error, function(raised) return raised[1] end, { 7 })",
        "(pcall(xpcall, print)), (pcall(nil))",
        "(pcall(math.random, nil)), (pcall(math.random, 1, nil)), (pcall(math.random, 1, 2, 3))",
        "math.random(1), math.random(-2, -2), math.random(1.9), math.random('1')",
        "string.find('a.b', '.', 1, true)",
        "string.find(12345, '(3)(4)', -3)",
        "('a b'):gsub('%a', { a = 1 }, 1)",
        "('k=v'):match('(.)=(.)')",
        "('a,b'):split(), ('ab'):split('')",
        "string.format(string.rep('%*', 10), 1, nil, true, new(4), 5, 6, 7, 8, 9, nil)",
        "math.max('1', 2, 3, 4, 5, 6, 7, 8, '9'), utf8.char(72, 228), string.pack('bb', 65, 66)",
        "sorted({ 'b', 'c', 'a' }), sorted({ 2, 1 }), sorted({}), sorted({ new(2), new(1) })[1]",
        "sorted({ 1, 2, 3 }, function(a, b) return a > b end), (pcall(sorted, { 1, 'a' }))",
        "table.move({ 1, 2, 3 }, 1, 2, 2), table.move({ 1 }, 1, 0, 1, { 5 })",
        "table.find({ new(1), new(2), new(1) }, new(1), 2), table.find({ 1 }, new(1)), table.find({ 4, 5 }, 5)",
        "table.foreachi({ 5 }, math.max), table.pack(nil, nil).n, table.create(2, 'x')",
    ] {
        let body = format!("return show({expression})");
        let expected: String = lua.load(format!("{top_level} {body}")).eval().unwrap();
        assert_eq!(run_go_command(top_level, &body), Ok(expected), "{expression}");
    }
    let date = "return os.time({ year = 2030, month = 1, day = 2, hour = 3, min = 4, sec = 5 })";
    assert_eq!(run_go_command("", date).unwrap(), "1893553445");
    assert_eq!(run_go_command("", "return `{os.time()} {os.clock()}`").unwrap(), "1700000000 1700000000.25");
}

/// A new release of Luau may add a function, which must then be bounded, and its tables recorded, or be removed.
#[test]
fn scripts_can_reach_only_functions_that_are_known_to_be_bounded() {
    let names = |table: &str| {
        let list = format!("local all = {{}} for name in {table} do table.insert(all, name) end");
        run_go_command("", &format!("{list} table.sort(all) return table.concat(all, ' ')")).unwrap()
    };
    assert_eq!(
        names("_G"),
        "_G _VERSION assert bit32 error getmetatable ipairs math next os pairs pcall print rawequal rawget rawlen \
        rawset require select setmetatable string table tonumber tostring type typeof unpack utf8 xpcall"
    );
    assert_eq!(
        names("string"),
        "byte char find format gmatch gsub len lower match pack packsize rep reverse split sub unpack upper"
    );
    assert_eq!(
        names("table"),
        "clear clone concat create find foreach foreachi freeze getn insert isfrozen maxn move pack remove sort unpack"
    );
    assert_eq!(names("utf8"), "char charpattern codepoint codes len offset");
    assert_eq!(names("os"), "clock difftime time");
}

#[test]
fn require_follows_luaus_rules_and_takes_the_path_of_a_file() {
    let files =
        ["a", "a/part", "util", "lib/init", "lib/util", "lib/only", "lib/deep/init", "both", "both/init"];
    let modules = files.iter().map(|name| (format!("scripts/{name}.luau"), Vec::new())).collect();
    let resolve = |from, path| require::resolve(&format!("scripts/{from}.luau"), path, &modules, API_FILE);
    for (from, path, file) in [
        ("a", "./lib", "lib/init"),
        ("a", "./lib/deep", "lib/deep/init"),
        ("a", "@self/part", "a/part"),
        ("a/part", "../a", "a"),
        ("lib/util", "./deep", "lib/deep/init"),
        ("lib/util", "../lib", "lib/init"),
        ("lib/init", "./util", "util"),
        ("lib/init", "./marchland", "marchland"),
        ("lib/init", "@self/util", "lib/util"),
        ("lib/init", "@SELF/deep", "lib/deep/init"),
        ("lib/deep/init", "../util", "util"),
        ("init", "@self/marchland", "marchland"),
        // These are paths from one file to another.
        ("a", "lib/util", "lib/util"),
        ("a", "./lib/init", "lib/init"),
        ("a", "./both.luau", "both"),
        ("lib/init", "./only", "lib/only"),
        ("lib/init", "util", "lib/util"),
        ("lib/init", "../marchland", "marchland"),
        ("init", "./marchland", "marchland"),
    ] {
        assert_eq!(resolve(from, path), Ok(format!("scripts/{file}.luau")), "{path} in {from}");
    }
    for (path, part) in [
        ("./both", "is ambiguous: it could be scripts/both.luau or scripts/both/init.luau"),
        ("@lib/util", "the alias `@lib` is not supported"),
        ("./utl", "there is no file scripts/utl.luau; did you mean `scripts/util.luau`?"),
        ("/etc/a", "must lie inside its directory"),
        ("../../a", "must lie inside its directory"),
        (&"a/".repeat(600), "it must have at most 1024"),
    ] {
        let message = resolve("a", path).unwrap_err();
        assert!(message.contains(part), "{path}: {message}");
    }

    let main = script_with_go_command(
        "local lib = require('./lib')",
        "return lib == require('./lib/init.luau') and lib.n",
    );
    let files = [
        ("a.luau", &*main),
        ("lib/init.luau", "return { n = require('@self/n') }"),
        ("lib/n.luau", "return 7"),
    ];
    assert_eq!(run_command(&open_sandbox(&files).unwrap(), "go").unwrap(), "7");
}
