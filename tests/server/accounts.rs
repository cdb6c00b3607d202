//! Accounts with the real hasher, a login service's keys, and operators' commands.

use std::fs;
use std::time::SystemTime;

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Hello, Play, goodbye, notice};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::admin::AdminFixture;
use crate::support::{
    ServerProcess, login_refusal, stderr_of_failure, with_timeout, write_market_world,
    write_market_world_with,
};

const PASSWORD: &str = "correct horse";

async fn wait_for_notice<T>(client: &mut Client, pick: impl Fn(notice::Kind) -> Option<T>) -> T {
    loop {
        if let News::Notice(notice) = with_timeout(client.next()).await.unwrap()
            && let Some(found) = pick(notice)
        {
            return found;
        }
    }
}

#[tokio::test]
async fn operators_tend_accounts_and_the_gate_and_no_secret_reaches_the_log_or_the_disk() {
    let mut fixture = AdminFixture::new(&["--log", "trace"]);
    fixture.admin("require-invites on");
    let invite = fixture.admin("create-invite beta --uses 2").trim().to_owned();
    assert!(login_refusal(fixture.server.try_join(Hello::sign_up("Ada", PASSWORD)).await).contains("invite"));
    let invited = |mut hello: Hello| {
        hello.invite.clone_from(&invite);
        hello
    };
    let mut ada = fixture.server.join(invited(Hello::sign_up("Ada", PASSWORD)).for_lobby()).await;
    ada.play(Play::new("Rude")).await.unwrap();
    let mut bob = fixture.server.join(invited(Hello::new("Bob"))).await;

    bob.send(Request::report("Rude", "That name")).await.unwrap();
    wait_for_notice(&mut bob, |it| matches!(it, notice::Kind::Done(_)).then_some(())).await;
    fixture.admin("rename Rude Nice");
    assert!(ada.until(|_| false).await.unwrap_err().to_string().ends_with("now named Nice"));
    assert_eq!(serde_json::from_str::<Value>(&fixture.admin("reports")).unwrap()[0]["about"], "Rude");

    let reset = fixture.admin("reset-password Nice").trim().to_owned();
    assert!(
        login_refusal(fixture.server.try_join(Hello::with_password("Ada", PASSWORD)).await).contains("wrong")
    );
    fixture.admin("staff-only on Soon");
    assert!(
        login_refusal(fixture.server.try_join(Hello::with_password("Ada", &reset)).await).ends_with("Soon")
    );
    fixture.admin("staff Ada on");
    let back = fixture.server.join(Hello::with_password("Ada", &reset)).await;
    fixture.admin("require-version 3 Update");
    assert!(
        login_refusal(fixture.server.try_join(Hello::returning("Ada", back.secret())).await)
            .ends_with("Update")
    );

    fixture.admin("delete-account Bob");
    assert!(
        stderr_of_failure(&mut fixture.command("admin delete-account Bob"))
            .contains("no account or character")
    );
    let gate: Value = serde_json::from_str(&fixture.admin("gate")).unwrap();
    assert_eq!(
        gate,
        json!({ "staff_only": "Soon", "requires_invites": true, "least_version": 3, "invites": {} })
    );
    assert!(fixture.command("audit").output().unwrap().status.success());

    fixture.server.stop();
    let stored =
        String::from_utf8_lossy(&fs::read(fixture.data.path().join("sled/db")).unwrap()).into_owned();
    let logged = Value::from(fixture.server.log.clone()).to_string();
    assert!(stored.contains("$argon2id$v=19$m=19456,t=2,p=1$") && !logged.contains("argon2"));
    for secret in [PASSWORD, &invite, &reset, ada.secret(), bob.secret(), back.secret()] {
        assert!(!stored.contains(secret) && !logged.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn a_countdown_can_be_called_off_or_ends_with_everyone_saved() {
    let mut fixture = AdminFixture::new(&[]);
    let mut ada = fixture.server.join(Hello::new("Ada")).await;
    for (command, text) in [
        ("restart 5400 Patch", "The server restarts in 1h 30m. Patch"),
        ("cancel-restart", "The restart is called off."),
        ("restart 1", "The server restarts in 1s."),
    ] {
        fixture.admin(command);
        wait_for_notice(&mut ada, |it| (it == notice::Kind::OnScreen(text.into())).then_some(())).await;
    }
    let ending = ada.until(|_| false).await;
    assert!(matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping));
    assert!(fixture.server.wait().success());
}

#[tokio::test]
async fn a_token_needs_one_of_the_public_keys_the_issuer_and_the_audience() {
    let directory = tempdir().unwrap();
    let keys = [&rcgen::PKCS_ECDSA_P256_SHA256, &rcgen::PKCS_ED25519]
        .map(|kind| rcgen::KeyPair::generate_for(kind).unwrap());
    let mut command =
        ServerProcess::command(write_market_world(directory.path()), &directory.path().join("data"));
    command
        .current_dir(&directory)
        .args("--jwt-public-key a,b --jwt-issuer us --jwt-audience game".split(' '));
    for (text, cause) in
        [(keys[0].serialize_pem(), "public key"), (keys[0].public_key_pem().repeat(2), "its own file")]
    {
        fs::write(directory.path().join("a"), text).unwrap();
        assert!(stderr_of_failure(&mut command).contains(cause));
    }
    for (name, key) in ["a", "b"].iter().zip(&keys) {
        fs::write(directory.path().join(name), key.public_key_pem()).unwrap();
    }
    let server = ServerProcess::start(&mut command);

    let exp = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3600;
    let join = async |algorithm, key: &EncodingKey, iss: Option<&str>, aud: &str| {
        let claims = json!({ "sub": "7", "exp": exp, "iss": iss, "aud": aud });
        server
            .try_join(Hello::with_token(
                "Ada",
                &jsonwebtoken::encode(&Header::new(algorithm), &claims, key).unwrap(),
            ))
            .await
    };
    let ec = EncodingKey::from_ec_der(&keys[0].serialize_der());
    let ed = EncodingKey::from_ed_der(&keys[1].serialize_der());
    let public_as_secret = EncodingKey::from_secret(keys[0].public_key_pem().as_bytes());
    assert!(join(Algorithm::ES256, &ec, Some("us"), "game").await.is_ok());
    assert!(join(Algorithm::EdDSA, &ed, Some("us"), "game").await.is_ok());
    assert!(login_refusal(join(Algorithm::ES256, &ec, Some("them"), "game").await).contains("`iss`"));
    assert!(login_refusal(join(Algorithm::ES256, &ec, None, "game").await).contains("`iss`"));
    assert!(login_refusal(join(Algorithm::ES256, &ec, Some("us"), "shop").await).contains("`aud`"));
    assert!(
        login_refusal(join(Algorithm::HS256, &public_as_secret, Some("us"), "game").await).contains("keys")
    );
}

#[tokio::test]
async fn an_abandoned_guests_name_comes_free() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "accounts = { guest_days = 0.00001, grace_s = 0 }");
    let mut server = ServerProcess::serve(world, &directory.path().join("data"));
    server.join(Hello::new("Ada")).await.hang_up();
    assert_eq!(server.wait_for_event(|event| event["message"] == "guests expired")["accounts"], 1);
    server.join(Hello::new("Ada")).await;
}
