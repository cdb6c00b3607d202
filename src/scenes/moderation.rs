//! Ignoring and reporting, and what operators do to accounts and the gate.

use super::arena::{PLAIN, arena};
use super::worlds::field;
use super::{Stage, Weather};
use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::model::{AccountDecree, AccountId, CharacterDecree, Decree, GateDecree, Name, Secret};
use crate::protocol::Protocol;
use crate::store::memory::Memory;
use crate::store::{Store, Verdict};
use crate::wire::login_refused::Reason::*;
use crate::wire::{Button, Hello, Play, goodbye, notice, refused};

const HERE: [f32; 2] = [30.0, 30.0];

fn ban() -> AccountDecree {
    AccountDecree::Ban { until_ms: u64::MAX, reason: "Rude".into() }
}

#[test]
fn an_ignored_player_reaches_others_on_every_channel_but_not_the_one_who_ignores_it() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let [ada, pest, cy] = ["Ada", "Pest", "Cy"].map(|name| stage.join(name, HERE));
    assert_eq!(stage.ask(ada, Request::Ignore("Nobody".into())), Err(refused::Reason::UnknownName));
    stage.ask(ada, Request::Ignore("PEST".into())).unwrap();
    stage.leave(ada);
    let ada = stage.rejoin("Ada", &stage[ada].secret());
    let (id, step) = (stage[ada].id(), Request::MoveTo(super::point(31.0, 30.0)));
    let pestering =
        [Request::say("a"), Request::shout("b"), Request::whisper("Ada", "c"), Request::Invite("Ada".into())];
    pestering.into_iter().chain([Request::offer(id, []), step]).for_each(|request| stage[pest].send(request));
    stage.play(cy, Request::say("d"), 4);

    assert_eq!((stage[ada].heard(), stage[cy].heard().len()), (vec!["d"], 3));
    assert_eq!(
        (stage[ada].sees("Pest"), stage[ada].view.trading().suitors.len()),
        (Some([31.0, 30.0].into()), 0)
    );
    assert!(stage[ada].notices(|it| matches!(it, notice::Kind::Invited(_)).then_some(())).is_empty());
    stage.ask(ada, Request::Unignore("Pest".into())).unwrap();
    stage.play(pest, Request::say("e"), 2);
    assert_eq!(stage[ada].heard(), ["d", "e"]);
}

#[test]
fn a_report_outlasts_its_character_and_leads_to_the_account_until_it_is_dismissed() {
    let mut stage = Stage::new(field(""));
    let [ada, pest] = ["Ada", "Pest"].map(|name| stage.join(name, HERE));
    ["Spam", "More spam"]
        .into_iter()
        .for_each(|reason| stage.ask(ada, Request::report("pest", reason)).unwrap());
    stage.leave(pest);
    let lobby = stage.try_login(Hello::returning("Pest", &stage[pest].secret()).for_lobby()).unwrap();
    stage.ask(lobby, Request::DeleteCharacter("Pest".into())).unwrap();
    let reports = serde_json::to_value(stage.books().reports().unwrap()).unwrap();
    assert_eq!(
        ["by", "about", "reason"].map(|key| reports[0][key].as_str().unwrap()),
        ["Ada", "Pest", "More spam"]
    );
    assert!(reports[1].is_null());

    let account = AccountId(reports[0]["account"].as_str().unwrap().parse().unwrap());
    [ban(), AccountDecree::DismissReports]
        .into_iter()
        .for_each(|it| _ = stage.decree(Decree::Account(account, it)));
    stage.play(lobby, Request::report("Ada", "Revenge"), 2);
    assert!(stage.books().reports().unwrap().is_empty() && stage[lobby].farewell().contains("banned"));
}

#[test]
fn a_ban_or_a_new_password_at_any_moment_of_a_resume_leaves_nobody_playing() {
    for (ticks, decree) in (0..8)
        .flat_map(|ticks| [(ticks, ban()), (ticks, AccountDecree::Password { hash: Secret::default() })])
    {
        let mut stage = Stage::new(field(""));
        let old = stage.join("Ada", HERE);
        stage.post.weather.store_delay_ms = 150;
        stage.knock(Hello::returning("Ada", &stage[old].secret()), HERE);
        stage.ticks(ticks);
        stage.rule_on("Ada", decree);
        stage.ticks(20);
        assert!(
            stage.zones.values().flat_map(|zone| zone.snapshot()).all(|it| it.entities().is_empty()),
            "{ticks}"
        );
    }
}

#[test]
fn bans_and_mutes_hold_a_whole_account_on_every_protocol() {
    let mut stage = Stage::new(field(""));
    let (ada, lin, zed) = (stage.join("Ada", HERE), stage.join_l2("Lin", HERE), stage.join_zelands("", HERE));
    let [id, name] =
        ["client_id", "name"].map(|key| stage[zed].told("answer")[0].get(key).unwrap().to_owned());
    let lobby = Hello::returning("Ada", &stage[ada].secret()).for_lobby();
    ["Ada", "Lin"]
        .into_iter()
        .for_each(|name| _ = stage.rule_on(name, AccountDecree::Mute { until_ms: u64::MAX }));
    let alt = stage.try_login(lobby.clone()).and_then(|who| stage.try_play(who, Play::new("Alt"))).unwrap();
    stage[lin].send_l2(ClientPacket::SendMessage { text: "Hi".into() });
    assert_eq!(stage.ask(alt, Request::shout("Hi")), Err(refused::Reason::Muted));
    assert_eq!((stage[lin].heard(), stage[ada].heard().len()), (vec!["an operator has muted you"], 0));

    ["Alt", "Lin", &name].into_iter().for_each(|name| _ = stage.rule_on(name, ban()));
    stage.until(|stage| stage.sessions.is_empty());
    let (lin, zed) = (stage.connect(Protocol::L2unity, HERE), stage.connect(Protocol::Zelands, HERE));
    stage[lin].send_l2(ClientPacket::AuthRequest { username: "Lin".into() });
    stage[zed].send_amp("PlayerConnected", &[("_ask", &1), ("client_id", &id)]);
    assert_eq!((stage.try_login(lobby), stage[ada].goodbye()), (Err(Banned), Some(goodbye::Reason::Kicked)));
    assert!(stage[lin].packets.contains(&ServerPacket::AuthResponse { result: 2 }));
    assert_eq!(stage[zed].told("answer")[0].get("_error_description"), Some("this account is banned: Rude"));
}

#[test]
fn the_gate_asks_for_invites_staff_and_a_recent_client_and_outlasts_a_restart() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", HERE);
    let (returning, code) = (Hello::returning("Ada", &stage[ada].secret()), Secret("abc".into()).digest());
    stage.decree(Decree::Gate(GateDecree::RequireInvites(true)));
    stage.decree(Decree::Gate(GateDecree::Invite { name: "beta".into(), code, uses: 2 }));
    let mut stage = stage.restarted(field(""));
    let invited = |name: &str, code: &str| Hello { invite: code.into(), ..Hello::new(name) };
    let hellos = [
        (Hello::new("Bob"), Some(NoInvite)),
        (invited("Bob", "abd"), Some(NoInvite)),
        (Hello { class: "dragon".into(), ..invited("Bob", "abc") }, Some(InvalidChoice)),
        (invited("Bob", " ABC "), None),
        (invited("Cy", "abc"), None),
        (invited("Di", "abc"), Some(NoInvite)),
        (returning.clone(), None),
    ];
    hellos.into_iter().for_each(|(hello, refusal)| assert_eq!(stage.try_login(hello).err(), refusal));

    stage.decree(Decree::Gate(GateDecree::StaffOnly(Some("Back at six".into()))));
    assert_eq!(stage.try_login(returning.clone()), Err(StaffOnly));
    stage.rule_on("Ada", AccountDecree::Staff(true));
    stage.decree(Decree::Gate(GateDecree::RequireVersion { least: 7, message: "Update".into() }));
    let refusals =
        [6, 7].map(|client_version| stage.try_login(Hello { client_version, ..returning.clone() }).err());
    assert_eq!(refusals, [Some(OldClient), None]);
}

#[test]
fn a_renamed_character_keeps_its_items_and_its_owners_login() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let [ada, _] = ["Rude", "Bob"].map(|name| stage.join(name, HERE));
    let id = stage.books().profile("Rude").unwrap().unwrap().id;
    let verdicts = ["B0B", "Ada"]
        .map(|name| stage.decree(Decree::Character(id, CharacterDecree::Rename(Name::stored(name)))));
    assert_eq!(verdicts, [Verdict::NameTaken, Verdict::Done]);
    for name in ["Rude", "Ada"] {
        let back = stage.rejoin(name, &stage[ada].secret());
        assert_eq!((&*stage[back].me().name, stage[back].view.bag()), ("Ada", stage[ada].view.bag()));
    }
}

#[test]
fn a_former_name_leads_to_its_character_cannot_be_taken_and_does_not_shake_off_an_ignore() {
    let mut stage = Stage::new(field(""));
    let [main, bob] = ["Main", "Bob"].map(|name| stage.join(name, HERE));
    let secret = stage[main].secret();
    let lobby = Hello::returning("Main", &secret).for_lobby();
    stage.try_login(lobby.clone()).and_then(|who| stage.try_play(who, Play::new("Rude"))).unwrap();
    stage.ask(bob, Request::Ignore("Rude".into())).unwrap();
    let id = stage.books().profile("Rude").unwrap().unwrap().id;
    stage.decree(Decree::Character(id, CharacterDecree::Rename(Name::stored("Nice"))));

    assert_eq!(stage.try_login(Hello::new("Rude")), Err(NameTaken));
    let back = stage.rejoin("Rude", &secret);
    stage.play(back, Request::say("Hi"), 4);
    assert_eq!(
        (&*stage[back].me().name, stage[main].heard(), stage[bob].heard().len()),
        ("Nice", vec!["Hi"], 0)
    );
    stage.leave(back);
    let lobby = stage.try_login(lobby).unwrap();
    stage.ask(lobby, Request::DeleteCharacter("Nice".into())).unwrap();
    assert_eq!(stage.try_play(lobby, Play::new("Rude")), Err(NameTaken));
}

#[test]
fn an_account_deleted_at_any_moment_of_a_fight_leaves_nothing_and_the_items_add_up() {
    for seed in 0..30 {
        let mut stage = Stage::on(arena(PLAIN, &[("rat", HERE)]), Memory::default(), seed);
        let [ada, bob] = ["Ada", "Bob"].map(|name| stage.join(name, HERE));
        stage.post.weather = Weather { delay_ms: 200, ..Weather::default() };
        stage.play(ada, Request::Drop(stage[ada].stack("coin").portion(7)), 0);
        stage.play(ada, Request::auto_attack(Button::Primary, stage[ada].named("rat").id), seed as u32);
        stage.rule_on("Ada", AccountDecree::Delete);
        stage.until(|stage| !stage.sessions.contains_key(&ada) && stage[bob].sees("Ada").is_none());
        stage.ticks(40);
        assert_eq!(
            (stage.books().audit().unwrap().faults.len(), stage.disk.contents().holdings.len()),
            (0, 1)
        );
        assert!(stage.try_login(Hello::new("Ada")).is_ok());
    }
}

#[test]
fn only_guests_that_stay_away_while_the_server_runs_expire() {
    let mut stage = Stage::new(field(""));
    let names = ["Away", "Staff", "Member", "Online", "Back"];
    let [away, staff, member, _, back] = names.map(|name| stage.join(name, HERE));
    stage.rule_on("Staff", AccountDecree::Staff(true));
    stage.ask(member, Request::set_password("", "correct horse")).unwrap();
    [away, staff, member, back].into_iter().for_each(|who| stage.leave(who));
    let stock = stage.join_zelands("123123asdasd", HERE);
    stage.leave(stock);

    stage.pause(365 * 86_400_000);
    assert_eq!(stage.books().abandoned_guests(stage.books().uptime_ms().unwrap(), stage.now_ms).unwrap(), []);

    stage.decree(Decree::CountUptime { length_ms: 1000 });
    let guests = stage.books().abandoned_guests(1000, stage.now_ms).unwrap();
    let back = stage.rejoin("Back", &stage[back].secret());
    stage.leave(back);
    stage.decree(Decree::Expire { guests, since_uptime_ms: 1000 });
    let left: Vec<_> = stage.books().search("").unwrap().into_iter().map(|profile| profile.name).collect();
    assert_eq!(left, ["Back", "Member", "Online", "Staff"]);
}

#[test]
fn a_shorter_ban_or_mute_does_not_replace_a_longer() {
    let mut stage = Stage::new(field(""));
    stage.join("Ada", HERE);
    let now_ms = stage.now_ms;
    let kinds: [fn(u64) -> AccountDecree; 2] = [
        |until_ms| AccountDecree::Mute { until_ms },
        |until_ms| AccountDecree::Ban { until_ms, reason: String::new() },
    ];
    for kind in kinds {
        let ends =
            [now_ms + 9000, now_ms + 5000, AccountDecree::FOR_GOOD_MS, now_ms + 9000, 0, now_ms + 5000];
        let refused = ends.map(|until_ms| stage.rule_on("Ada", kind(until_ms)) == Verdict::AlreadyLonger);
        assert_eq!(refused, [false, true, false, true, false, false]);
    }
}

#[test]
fn a_clock_that_is_set_back_does_not_lengthen_a_ban() {
    let mut stage = Stage::new(field(""));
    let ada = stage.join("Ada", HERE);
    let hello = Hello::returning("Ada", &stage[ada].secret());
    stage.rule_on("Ada", AccountDecree::Ban { until_ms: stage.now_ms + 5000, reason: String::new() });
    let mut stage = stage.restarted(field(""));
    stage.now_ms -= 3_600_000;
    assert_eq!(stage.try_login(hello.clone()), Err(Banned));
    stage.ticks(50);
    assert!(stage.try_login(hello).is_ok());
}

#[test]
fn deleting_an_account_leaves_no_report_by_it_or_about_it() {
    let mut stage = Stage::new(field(""));
    let [ada, pest] = ["Ada", "Pest"].map(|name| stage.join(name, HERE));
    stage.ask(ada, Request::report("Pest", "Rude")).unwrap();
    stage.ask(pest, Request::report("Ada", "Dull")).unwrap();
    stage.rule_on("Pest", AccountDecree::Delete);
    let stored = crate::backup::encode(&stage.store.copy().unwrap());
    for text in ["Pest", "Rude", "Dull"] {
        assert!(!stored.windows(4).any(|bytes| bytes == text.as_bytes()), "{text}");
    }
}

#[test]
fn a_name_that_looks_like_another_is_taken_whichever_came_first() {
    for [first, second] in [["Gold", "Gol\u{501}"], ["E\u{3bd}e", "Eve"], ["\u{261}od", "go\u{501}"]] {
        let mut stage = Stage::new(field(""));
        stage.join(first, HERE);
        assert_eq!(stage.try_login(Hello::new(second)), Err(NameTaken), "{second}");
        stage.rule_on(first, AccountDecree::Delete);
        assert!(stage.try_login(Hello::new(second)).is_ok());
    }
}
