//! Shared state from outside: calls, webhooks, operators' tools, and backups.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::{
    AdminApi, ServerProcess, eventually, json_of, marchland, stderr_of_failure, stdout_of,
    write_market_world_with,
};

const TABLES: &str = "tables = [{ id = 'notes', indexes = { by_size = ['size'] } }]";
const SCRIPT: &str = "
    local on = require('@marchland')
    local world = require('@marchland/world')
    local notes = world.table('notes')
    on.call('count', function() notes:add('calls', 'size', 1) return notes:get('calls').size end)
    on.call('fail', function() error('no luck') end)
    on.call('post', function(value) world.post('news', value) end)
    on.call('stock', function()
        notes:set('long', string.rep('x', 16000))
        world.container('chest'):give('hat', 1, { name = 'Top Hat' })
        world.schedule('remind', 'later', os.time() + 3600, 'tea')
    end)
    on.job('remind', function(value) notes:set('reminded', value) end)";

struct Fixture {
    server: ServerProcess,
    api: AdminApi,
    world: PathBuf,
    data: PathBuf,
    directory: TempDir,
}

impl Fixture {
    fn start() -> Self {
        let directory = tempdir().unwrap();
        let world = write_market_world_with(directory.path(), TABLES);
        fs::create_dir(world.join("scripts")).unwrap();
        fs::write(world.join("scripts/notes.luau"), SCRIPT).unwrap();
        let data = directory.path().join("data");
        let server = ServerProcess::serve(&world, &data);
        Self { api: AdminApi::new(server.address("admin"), &data), server, world, data, directory }
    }

    fn kill_and_serve(&mut self, data: PathBuf) {
        self.server.kill();
        self.server.wait();
        self.server = ServerProcess::serve(&self.world, &data);
        self.api = AdminApi::new(self.server.address("admin"), &data);
        self.data = data;
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = marchland();
        command
            .args(words)
            .arg("--admin")
            .arg(self.server.address("admin").to_string())
            .arg("--data")
            .arg(&self.data);
        command
    }

    fn admin(&self, words: &str) -> String {
        let words: Vec<_> = ["admin"].into_iter().chain(words.split(' ')).collect();
        stdout_of(&mut self.command(&words)).trim().into()
    }

    fn admin_json(&self, words: &str) -> Value {
        serde_json::from_str(&self.admin(words)).unwrap()
    }
}

#[test]
fn a_call_runs_once_for_each_key_through_a_kill_and_its_token_can_do_nothing_else() {
    let mut fixture = Fixture::start();
    let token = fixture.admin("create-call-token shop");
    fixture.api.token = token.clone();
    assert_eq!(
        [1, 2, 1].map(|key| fixture.api.call("count", &key.to_string(), Value::Null)),
        [1, 2, 1].map(Value::from)
    );
    fixture.kill_and_serve(fixture.data.clone());
    fixture.api.token = token;
    let api = &fixture.api;
    assert_eq!(api.call("count", "2", Value::Null), json!(2));

    let too_long = json!("x".repeat(16_384)).to_string();
    for (route, key, body, status) in [
        ("calls/count", Some("2"), "5", 422),
        ("calls/count", None, "", 400),
        ("calls/count", Some("3"), "{", 400),
        ("calls/count", Some("3"), &too_long, 400),
        ("calls/other", Some("3"), "", 404),
        ("calls/fail", Some("3"), "", 500),
        ("actions", None, r#"{"action":"backup"}"#, 403),
    ] {
        assert_eq!(api.post(route, key, body).unwrap().0, status, "{route} {key:?}");
    }
    assert_eq!(["backup", "tokens", "records?table=notes"].map(|route| api.get(route).0), [403; 3]);
    assert!(
        stderr_of_failure(&mut fixture.command(&["admin", "revoke-token", "first"]))
            .contains("the last token")
    );
    fixture.admin("revoke-token shop");
    assert_eq!(api.post("calls/count", Some("2"), "").unwrap().0, 401);
}

/// Takes one request, and answers it with `status`. Returns its headers and its body.
fn receive(listener: &TcpListener, status: u16) -> (BTreeMap<String, String>, String) {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let header =
        |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    write!(stream.get_mut(), "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
        .unwrap();
    (headers, String::from_utf8(body).unwrap())
}

#[tokio::test]
async fn a_webhooks_message_is_signed_and_is_sent_again_until_it_is_taken() {
    let mut fixture = Fixture::start();
    fixture.api.call("post", "1", json!({ "content": "Hail" }));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let secret =
        fixture.admin(&format!("set-webhook news http://{}/hidden-path", listener.local_addr().unwrap()));
    let (refused, _) = receive(&listener, 500);
    eventually(async || (fixture.admin_json("jobs")[0]["failures"] == 1).then_some(())).await;
    let shown = format!("{:?} {}", fixture.server.read_log().to_vec(), fixture.admin("webhooks"));
    assert!(shown.contains("set-webhook") && !shown.contains("hidden-path"), "{shown}");

    let (headers, body) = receive(&listener, 204);
    assert_eq!((&headers["webhook-id"], &*body), (&refused["webhook-id"], r#"{"content":"Hail"}"#));
    let key = hmac::Key::new(
        hmac::HMAC_SHA256,
        &BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap(),
    );
    let signed = format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
    let signature =
        BASE64_STANDARD.decode(headers["webhook-signature"].strip_prefix("v1,").unwrap()).unwrap();
    hmac::verify(&key, signed.as_bytes(), &signature).unwrap();
    eventually(async || (fixture.admin_json("jobs") == json!([])).then_some(())).await;
}

#[tokio::test]
async fn an_operator_edits_records_and_jobs_and_a_backup_has_all_shared_state() {
    let mut fixture = Fixture::start();
    fixture.api.call("stock", "1", Value::Null);
    fixture.admin(r#"set-record notes calls {"size":40}"#);
    assert_eq!(fixture.api.call("count", "1", Value::Null), json!(41));
    fixture
        .server
        .wait_for_event(|event| event["request"].as_str().is_some_and(|it| it.contains("set-record")));
    assert!(
        stderr_of_failure(&mut fixture.command(&["admin", "set-record", "nodes", "a", "1"]))
            .contains("`notes`")
    );

    fixture.admin("set-webhook news http://127.0.0.1:1/");
    let backup = fixture.directory.path().join("backup");
    stdout_of(fixture.command(&["backup"]).arg(&backup));
    let restored = fixture.directory.path().join("restored");
    stdout_of(marchland().arg("restore").arg(&backup).arg("--data").arg(&restored));
    fixture.kill_and_serve(restored);
    assert!(!fixture.admin("webhooks").contains("news"));
    assert_eq!(fixture.api.call("count", "1", Value::Null), json!(41));
    assert_eq!(fixture.admin_json("records notes --after calls")[0]["value"], json!("x".repeat(16_000)));
    assert_eq!(fixture.admin_json("containers"), json!(["chest"]));
    assert_eq!(fixture.admin_json("container chest")[0]["data"], json!(r#"{"name":"Top Hat"}"#));
    assert_eq!(json_of(&mut fixture.command(&["audit"]))["totals"]["hat"]["held"], json!(1));
    assert_eq!(fixture.admin_json("jobs")[0]["key"], json!("later"));
    fixture.admin("run-job remind later");
    eventually(async || (fixture.admin_json("records notes rem") != json!([])).then_some(())).await;
    fixture.admin("delete-record notes reminded");
    fixture.api.call("stock", "2", Value::Null);
    fixture.admin("cancel-job remind later");
    assert_eq!([fixture.admin_json("jobs"), fixture.admin_json("records notes rem")], [json!([]), json!([])]);

    fs::remove_dir_all(fixture.world.join("scripts")).unwrap();
    for (file, old, new) in [
        ("world.toml", TABLES, ""),
        ("items.toml", "id = 'hat'", "id = 'cap'"),
        ("classes.toml", "hat", "cap"),
    ] {
        let text = fs::read_to_string(fixture.world.join(file)).unwrap();
        fs::write(fixture.world.join(file), text.replace(old, new)).unwrap();
    }
    let report = json_of(marchland().arg("check").arg(&fixture.world).arg("--against").arg(&backup));
    let touched: Vec<_> =
        report["touched"].as_array().unwrap().iter().map(|it| [&it["kind"], &it["name"]]).collect();
    assert_eq!(json!(touched), json!([["container", "chest"], ["job", "remind"], ["table", "notes"]]));
}
