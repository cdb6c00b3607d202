//! The admin port, through `marchland admin` and plain HTTP.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Hello, login_refused, notice, refused};
use marchland::{Content, Vec3};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::{
    ServerProcess, json_of, marchland, position, stderr_of_failure, stdout_of, with_timeout,
};

pub struct AdminFixture {
    pub server: ServerProcess,
    pub data: TempDir,
}

impl AdminFixture {
    pub fn new(flags: &[&str]) -> Self {
        let data = tempdir().unwrap();
        Self {
            server: ServerProcess::start(ServerProcess::command("zones/demo", data.path()).args(flags)),
            data,
        }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = marchland();
        command.current_dir(&self.data).args(arguments.split(' '));
        command.args(["--data", ".", "--admin", &self.server.address("admin").to_string()]);
        command
    }

    pub fn admin(&self, arguments: &str) -> String {
        stdout_of(&mut self.command(&format!("admin {arguments}")))
    }

    fn http(&self, request: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(self.server.address("admin")).unwrap();
        let mut response = String::new();
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

#[test]
fn every_api_route_needs_a_token_that_has_not_been_revoked_and_its_own_origin() {
    let mut fixture = AdminFixture::new(&[]);
    let token = fixture.admin("create-token carol");
    let bearer = format!("Authorization: Bearer {}\r\n", token.trim());
    assert!(fixture.http("GET /api/tokens", &bearer).ends_with(r#"["carol","first"]"#));
    assert!(
        fixture
            .http("GET /api/tokens", &format!("{bearer}Origin: http://evil.example\r\n"))
            .starts_with("HTTP/1.0 403")
    );
    fixture.admin(&format!("revoke-token carol --token {}", token.trim()));

    assert!(
        stderr_of_failure(&mut fixture.command("admin revoke-token first")).contains("is the last token")
    );

    let topics =
        "overview players player history chat spawns spawns.toml tokens audit backup actions nothing a/b ";
    for (topic, method) in
        topics.split(' ').flat_map(|topic| [(topic, "GET"), (topic, "POST"), (topic, "OPTIONS")])
    {
        for headers in ["", &bearer] {
            let response = fixture.http(&format!("{method} /api/{topic}"), headers);
            assert!(response.starts_with("HTTP/1.0 401"), "{method} {topic}: {response}");
        }
    }
    let logged =
        fixture.server.wait_for_event(|event| event["message"] == "admin" && event["token"] == "carol");
    assert_eq!(logged["request"], r#"{"action":"revoke-token","name":"carol"}"#);
    assert!(!fixture.server.log.iter().any(|event| event.to_string().contains(token.trim())));
}

#[tokio::test]
async fn an_operator_gives_takes_teleports_mutes_and_bans_and_it_outlasts_a_restart() {
    let mut fixture = AdminFixture::new(&[]);
    let mut ada = fixture.server.join(Hello::new("Ada")).await;
    for it in ["give ada pelt 45", "take ADA pelt 3", "teleport Ada vale 145 89", "mute Ada"] {
        fixture.admin(it);
    }
    let is_there =
        |view: &marchland::client::View| view.me().unwrap().position() == Vec3::new(145.0, 0.0, 89.0);
    with_timeout(ada.until(|view| view.bag().count("pelt") == 42 && is_there(view))).await.unwrap();
    assert!(fixture.admin("history pelt").contains("operator first"));
    for (arguments, cause) in [
        ("give Ada pelt 9999", "the bag has room for"),
        ("give Ada moon", "no item with the id"),
        ("take Ada pelt 43", "has 42"),
        ("teleport Ada vale -5 0", "no ground"),
        ("ban Ada --minutes 0", "at least 1"),
        ("kick Bob", "no character is named"),
        ("remove-spawn nothing", "no spawn has the id"),
        ("reset-spawn nothing", "no spawn or edit has the id"),
    ] {
        assert!(
            stderr_of_failure(&mut fixture.command(&format!("admin {arguments}"))).contains(cause),
            "{arguments}"
        );
    }
    fixture.admin("ban Ada Cheating");
    assert!(
        matches!(with_timeout(ada.until(|_| false)).await, Err(ClientError::Goodbye(why)) if why.detail.ends_with("Cheating"))
    );
    fixture.server.stop();

    fixture.server = ServerProcess::serve("zones/demo", fixture.data.path());
    let hello = Hello::returning("Ada", ada.secret());
    let refused = Client::join(fixture.server.address("tcp"), hello.clone()).await;
    assert!(
        matches!(refused, Err(ClientError::Refused(why)) if why.reason() == login_refused::Reason::Banned)
    );
    for it in ["unban Ada", "teleport Ada vale 145 145"] {
        fixture.admin(it);
    }
    let mut ada = fixture.server.join(hello).await;
    assert_eq!(position(&ada), Vec3::new(145.0, 0.0, 145.0));
    ada.send(Request::say("Hello?")).await.unwrap();
    while !matches!(with_timeout(ada.next()).await.unwrap(), News::Notice(notice::Kind::Refused(it)) if it.reason() == refused::Reason::Muted)
    {
    }
}

#[tokio::test]
async fn chat_can_be_searched_and_stays_plain_text_in_the_terminal() {
    let fixture = AdminFixture::new(&[]);
    let mut ada = fixture.server.join(Hello::new("<b>Ada")).await;
    let text = "Up\u{1b}[2J\n\u{9b}31m\u{202e}";
    for line in ["Other", text] {
        ada.send(Request::shout(line)).await.unwrap();
    }
    while !matches!(with_timeout(ada.next()).await.unwrap(), News::Notice(notice::Kind::Chat(it)) if it.text == text)
    {
    }
    let shown = fixture.admin("chat up");
    assert!(shown.chars().all(|c| c == '\n' || c.is_ascii() && !c.is_control()), "{shown:?}");
    let lines: Vec<Value> = serde_json::from_str(&shown).unwrap();
    assert_eq!(
        (lines.len(), lines[0]["text"].as_str(), lines[0]["from"].as_str()),
        (1, Some(text), Some("<b>Ada"))
    );
}

#[test]
fn exported_spawns_are_a_world_file_with_the_edits_in_it_until_those_are_reset() {
    let fixture = AdminFixture::new(&[]);
    let world = tempdir().unwrap();
    let unedited = fixture.admin("spawns");
    for it in ["set-spawn stray wolf vale 145.1 150 --count 2", "remove-spawn hens"] {
        fixture.admin(it);
    }
    for file in fs::read_dir("zones/demo").unwrap().map(Result::unwrap).filter(|it| it.path().is_file()) {
        fs::copy(file.path(), world.path().join(file.file_name())).unwrap();
    }
    fs::write(world.path().join("spawns.toml"), fixture.admin("spawns")).unwrap();
    let content = Content::load(world.path()).unwrap();
    let demo = Content::demo();
    let is_new = |(spawn, _): &(_, _)| demo.spawns().all(|(old, _)| old != *spawn);
    let new: Vec<_> =
        content.spawns().filter(is_new).map(|(it, _)| (&*it.id, it.count, it.position.x)).collect();
    assert_eq!((new, content.spawns().count()), (vec![("stray", 2, 145.1)], demo.spawns().count()));
    for id in ["stray", "hens", "hens"] {
        fixture.admin(&format!("reset-spawn {id}"));
    }
    assert_eq!(fixture.admin("spawns"), unedited);
}

#[test]
fn backups_under_bots_restore_and_add_up_and_only_the_newest_are_kept_and_metrics_count_it_all() {
    let mut fixture = AdminFixture::new(&["--backup-every", "200ms", "--backup-keep", "2"]);
    let tcp = fixture.server.address("tcp").to_string();
    let backups = fixture.data.path().join("backups");
    fs::create_dir_all(&backups).unwrap();
    fs::write(backups.join("marchland-mine.bak"), "").unwrap();
    let by_hand = fixture.admin("backup");
    std::thread::scope(|scope| {
        let mut taking = fixture.command("backup taken");
        scope.spawn(|| {
            json_of(marchland().args(["bots", "--connect", &tcp, "--players", "30", "--seconds", "3"]))
        });
        fixture.server.wait_for_event(|event| event["message"] == "join");
        stdout_of(&mut taking);
    });
    stdout_of(marchland().current_dir(&fixture.data).args(["restore", "taken", "--data", "copy"]));
    let audit = json_of(marchland().current_dir(&fixture.data).args(["audit", "--data", "copy"]));
    let copy = AdminFixture {
        server: ServerProcess::serve("zones/demo", &fixture.data.path().join("copy")),
        data: tempdir().unwrap(),
    };
    let old_token = fs::read_to_string(fixture.data.path().join("admin-token")).unwrap();
    assert!(
        stderr_of_failure(&mut copy.command(&format!("admin tokens --token {}", old_token.trim())))
            .contains("valid")
    );
    assert!(audit["totals"]["potion"]["created"].as_u64() >= Some(3));
    assert!(stdout_of(&mut fixture.command("audit")).ends_with("The items add up.\n"));

    let metrics = fixture.http("GET /metrics", "");
    for name in [
        r#"zone_tick_seconds_count{zone="vale:1,1"}"#,
        "commit_seconds_count",
        "disk_free_bytes",
        "sent_bytes_total",
    ] {
        let value = metrics
            .lines()
            .find_map(|line| line.strip_prefix("marchland_")?.strip_prefix(name)?.trim().parse::<u64>().ok());
        assert!(value > Some(0), "{name} in {metrics}");
    }
    assert!(metrics.contains("\nmarchland_backup_age_seconds "));
    fixture.server.stop();
    assert!(fixture.server.log.iter().filter(|event| event["message"] == "backup").count() > 3);
    let names: Vec<_> =
        fs::read_dir(backups).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(names.iter().filter(|name| name.ends_with("-scheduled.bak")).count(), 2, "{names:?}");
    assert!(names.contains(&"marchland-mine.bak".into()) && Path::new(by_hand.trim()).exists());
}
