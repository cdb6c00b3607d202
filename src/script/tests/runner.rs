//! Hooks that have no subject, on a host that is not a zone.

use super::{FakeHost, NOW_MS};
use crate::model::{Hook, HookCall, HookOutput};
use crate::script::{Fault, HookRunner};

#[test]
fn a_hook_with_no_subject_gets_its_value_the_hosts_time_and_seeded_numbers() {
    let host = FakeHost::new(
        "on.message('order', function(order) print(order.item, os.time()) print(math.random()) end)",
    );
    let call =
        HookCall { value: Some(r#"{"item":"sword"}"#.into()), ..HookCall::new(Hook::Message, "order") };
    let mut runner = HookRunner::default();
    let [first, repeated, other] = [1, 1, 2].map(|seed| runner.run(&call, None, seed, host.clone()));

    assert_eq!(first.result, Ok((HookOutput::default(), None)));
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
    assert_eq!(fault, Fault { file: "scripts/a.luau".into(), line: 1, message: "No.".into() });
    let fault = runner.run(&looping, None, 1, host).result.unwrap_err();
    assert!(fault.message.starts_with("it was stopped after 100000 steps"), "{fault:?}");

    assert!(!runner.is_suspended(&failing, None, NOW_MS));
    assert!(runner.is_suspended(&looping, None, NOW_MS + 4999));
    assert!(!runner.is_suspended(&looping, None, NOW_MS + 5000));
}
