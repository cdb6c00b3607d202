//! Jobs, cron, calls, deliveries and spawn groups.

use serde_json::json;

use super::*;
use crate::model::{AccountAdminCommand, AdminCommand, Job, JobKind, SharedChanges, SharedWrite};

const JOBS: &str = "
    on.call('plan', function(job) world.schedule(job.name, job.key, os.time() + job.in_s, job.value) end)
    on.call('cancel', function(key) world.cancel('count', key) end)
    on.job('count', function(amount, key) things:add(key, 'n', amount) end)
    on.job('fail', function() things:set('failed', true) error('no luck') end)";

fn plan(sim: &mut TestWorld, name: &str, key: &str, in_s: u32, value: u32) {
    sim.ask("plan", json!({ "name": name, "key": key, "in_s": in_s, "value": value })).unwrap();
}

#[test]
fn a_job_runs_once_after_a_crash_unless_it_is_replaced_or_cancelled() {
    let scene = Scene { script: &with_world(JOBS), ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    plan(&mut sim, "count", "replaced", 10, 1);
    plan(&mut sim, "count", "replaced", 60, 5);
    plan(&mut sim, "count", "cancelled", 10, 1);
    sim.ask("cancel", json!("cancelled")).unwrap();
    let mut sim = sim.restarted(scene.content(Layout::Corner));
    sim.skip_s(55);
    assert_eq!(sim.thing("replaced"), Value::Null);
    sim.skip_s(1000);
    assert_eq!([sim.thing("replaced"), sim.thing("cancelled")], [json!({ "n": 5 }), Value::Null]);
    assert!(sim.stored_jobs().is_empty());
}

#[test]
fn a_job_that_keeps_failing_is_set_aside_and_blocks_no_other() {
    let mut sim = Scene { script: &with_world(JOBS), ..Scene::default() }.start(Layout::Corner);
    plan(&mut sim, "fail", "bad", 0, 1);
    plan(&mut sim, "count", "good", 1, 1);
    for _ in 0..6 {
        sim.skip_s(120);
    }
    assert_eq!([sim.thing("good"), sim.thing("failed")], [json!({ "n": 1 }), Value::Null]);
    let [StoredJob { job, .. }] = &sim.stored_jobs()[..] else { panic!("one job is left") };
    assert_eq!((job.is_set_aside, job.failures), (true, 5));
    assert_eq!(job.error.as_deref(), Some("scripts/scene.luau:5: no luck"));
}

#[test]
fn cron_runs_once_for_the_times_that_were_missed_and_goes_on_after_a_run_is_set_aside() {
    let script = &with_world(
        "on.cron('0 * * * *', function() things:add('hours', 'n', 1) end)
        on.cron('30 4 * * * Europe/Berlin', function() error('no luck') end)",
    );
    let mut sim = Scene { script, ..Scene::default() }.start(Layout::Corner);
    sim.ticks(1);
    sim.skip_s(86_400);
    assert_eq!(sim.thing("hours"), json!({ "n": 1 }));
    for _ in 0..30 {
        sim.skip_s(120);
    }
    assert_eq!(sim.thing("hours"), json!({ "n": 2 }));
    let jobs = sim.stored_jobs();
    let states: Vec<_> = jobs.iter().map(|it| (it.id.is_schedule(), it.job.is_set_aside)).collect();
    assert_eq!(states, [(true, false), (true, false), (false, true)]);

    sim.reload(Scene { script: &with_world(""), ..Scene::default() }.content(Layout::Corner));
    sim.until(|sim| sim.stored_jobs().len() == 1);
}

#[test]
fn a_repeated_call_gets_the_stored_answer_for_thirty_days() {
    let script = &with_world(
        "on.call('next', function() things:add('calls', 'n', 1) return things:get('calls').n end)",
    );
    let scene = Scene { script, ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    assert_eq!(sim.call("next", "a", None), Ok(Some("1".into())));
    assert_eq!(sim.call("next", "b", None), Ok(Some("2".into())));
    let mut sim = sim.restarted(scene.content(Layout::Corner));
    sim.skip_s(29 * 86_400);
    assert_eq!(sim.call("next", "a", None), Ok(Some("1".into())));
    assert_eq!(sim.call("next", "a", Some("5".into())), Err(CallError::KeyReused));
    assert_eq!(sim.call("last", "a", None), Err(CallError::Unknown));
    sim.skip_s(86_400);
    assert_eq!(sim.call("next", "a", None), Ok(Some("3".into())));
}

const DELIVERIES: &str = "
    on.call('send', function(word) world.deliver(world.find_character('ADA'), 'word', word) end)
    on.call('mend', function() things:set('mended', true) end)
    on.delivery('word', function(player, word)
        assert(word ~= 'bad' or things:get('mended'))
        player:tell(word)
    end)
    on.character_deleted(function(uid) things:set('deleted', world.characters({ uid })[uid] == nil) end)";

#[test]
fn deliveries_arrive_once_and_in_order_and_one_that_fails_waits_for_an_operator() {
    Scene { script: &with_world(DELIVERIES), ..Scene::default() }.play(|sim| {
        let ada = sim.join("Ada", SOUTH_EAST);
        sim.ask("send", json!("now")).unwrap();
        sim.until(|sim| sim[ada].screen_messages() == ["now"]);
        sim.leave(ada);
        for word in ["one", "bad", "two"] {
            sim.ask("send", json!(word)).unwrap();
        }
        let secret = sim[ada].secret();
        let ada = sim.log_in_again("Ada", &secret);
        sim.until(|sim| sim[ada].screen_messages() == ["one", "two"]);

        let StoredJob { id, job, .. } = sim.stored_jobs().remove(0);
        assert_eq!((id.kind, job.is_set_aside), (JobKind::Delivery, true));
        sim.ask("mend", Value::Null).unwrap();
        let writes = vec![SharedWrite::Job(id, Some(Job::new(sim.now_ms, job.value)))];
        sim.admin_command(AdminCommand::Shared(SharedChanges { writes, ..SharedChanges::default() }));
        sim.until(|sim| sim[ada].screen_messages() == ["one", "two", "bad"]);
        sim.leave(ada);
        let ada = sim.log_in_again("Ada", &secret);
        sim.ticks(5);
        assert_eq!(sim[ada].screen_messages(), [""; 0]);
    });
}

#[test]
fn deleting_a_character_drops_its_deliveries_and_tells_scripts() {
    let mut sim = Scene { script: &with_world(DELIVERIES), ..Scene::default() }.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_EAST);
    sim.leave(ada);
    sim.ask("send", json!("late")).unwrap();
    sim.account_admin_command("Ada", AccountAdminCommand::Delete);
    sim.until(|sim| sim.thing("deleted") == json!(true));
    assert!(sim.shared_lookup().delivery_counts(None).unwrap().is_empty());
}

#[test]
fn a_spawn_group_is_empty_until_it_is_turned_on_and_stays_on_through_a_crash() {
    let script = &with_world("on.call('set', function(is_on) world.set_spawn_group('plague', is_on) end)");
    let spawns = "spawns = [{ id = 'swarm', npc = 'rat', map = 'field', at = [66, 66], group = 'plague' }]";
    let scene = Scene { script, files: &[("spawns.toml", spawns)], ..Scene::default() };
    let mut sim = scene.start(Layout::Corner);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.ticks(5);
    assert!(sim[ada].view.named("rat").is_none());
    sim.ask("set", json!(true)).unwrap();
    sim.find(ada, "rat");
    let ada = scene.crash(&mut sim, ada);
    sim.find(ada, "rat");
    sim.ask("set", json!(false)).unwrap();
    sim.until(|sim| sim[ada].view.named("rat").is_none());
}

#[test]
fn a_cron_run_that_an_operator_has_skipped_stays_skipped_after_a_restart() {
    let script = &with_world("on.cron('0 * * * *', function() things:add('hours', 'n', 1) end)");
    let scene = Scene { script, ..Scene::default() };
    let mut sim = scene.start(Layout::OneZone);
    sim.ticks(2);
    let StoredJob { id, job, .. } = sim.stored_jobs().remove(0);
    let writes = vec![SharedWrite::Job(id, Some(Job::new(job.due_ms + 3_600_000, None)))];
    sim.admin_command(AdminCommand::Shared(SharedChanges { writes, ..SharedChanges::default() }));
    let mut sim = sim.restarted(scene.content(Layout::OneZone));
    sim.ticks(2);
    assert_eq!(sim.stored_jobs()[0].job.due_ms, job.due_ms + 3_600_000);
}

#[test]
fn jobs_that_wait_for_an_index_block_no_other() {
    let script = &with_world(&format!("{JOBS} on.job('query', function() things:query({{}}) end)"));
    let mut sim = Scene { script, ..Scene::default() }.start(Layout::OneZone);
    sim.network.should_drop = is_query;
    for number in 0..100 {
        plan(&mut sim, "query", &number.to_string(), 0, 1);
    }
    plan(&mut sim, "count", "good", 1, 1);
    sim.until(|sim| sim.thing("good") == json!({ "n": 1 }));
}
