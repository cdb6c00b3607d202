//! Hooks that have no subject, on a host that is not a zone.

use super::{FakeHost, NOW_MS};
use crate::model::{Hook, HookCall, HookOutput};
use crate::script::{Fault, HookRunner, Host, cache};

#[test]
fn a_hook_with_no_subject_gets_its_value_the_hosts_time_and_seeded_numbers() {
    let host = FakeHost::new(
        "on.message('order', function(order) print(order.item, os.time()) print(math.random()) end)",
    );
    let call = HookCall::new(Hook::Message, "order").with_value(serde_json::json!({ "item": "sword" }));
    let mut runner = HookRunner::default();
    let [first, repeated, other] = [1, 1, 2].map(|seed| runner.run(&call, None, seed, host.clone()));

    assert_eq!(first.result, Ok(HookOutput::default()));
    assert_eq!(first.prints[0], (("scripts/a.luau".into(), 1), "sword 1700000000".into()));
    assert!(first.steps > 0);
    assert_eq!(first.prints, repeated.prints);
    assert_ne!(first.prints, other.prints);
}

#[test]
fn a_hook_with_no_subject_reports_its_failure_and_is_suspended_only_over_a_budget() {
    let host = FakeHost::new(
        "on.message('fail', function() error('No.') end)
        on.message('loop', function() while true do end end)",
    );
    let failing = HookCall::new(Hook::Message, "fail");
    let looping = HookCall::new(Hook::Message, "loop");
    let mut runner = HookRunner::default();

    let fault = runner.run(&failing, None, 1, host.clone()).result.unwrap_err();
    let at = ("scripts/a.luau".to_owned(), 1);
    assert_eq!(fault, Fault { stack: vec![at.clone()], ..Fault::new(at, "No.".into()) });
    let fault = runner.run(&looping, None, 1, host).result.unwrap_err();
    assert!(fault.message.starts_with("it was stopped after 100000 steps"), "{fault:?}");

    assert!(!runner.is_suspended(&failing, None, NOW_MS));
    assert!(runner.is_suspended(&looping, None, NOW_MS + 4999));
    assert!(!runner.is_suspended(&looping, None, NOW_MS + 5000));
}

#[test]
fn the_runners_of_a_thread_share_a_sandbox_until_the_scripts_change() {
    // The text of a table has its address, which differs between two sandboxes that exist at once.
    let script = "local constant = {} on.message('where', function() print(constant) end)
        on.message('hoard', function() local all = {} while true do table.insert(all, string.rep('x', 1e6) .. #all) end end)";
    let host = FakeHost::new(script);
    let sandbox = cache::sandbox_for(host.world().scripts).unwrap();
    let run = |name: &str, host: &FakeHost| {
        HookRunner::default().run(&HookCall::new(Hook::Message, name), None, 1, host.clone())
    };

    let first = run("where", &host).prints;
    assert!(run("hoard", &host).result.unwrap_err().message.contains("more than 16 MiB"));
    assert!(sandbox.lua.used_memory() < 2 << 20);
    assert_eq!((first.len(), &first), (1, &run("where", &host).prints));
    assert_ne!(first, run("where", &FakeHost::new(script)).prints);
}
