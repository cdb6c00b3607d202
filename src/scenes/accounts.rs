//! Passwords, tokens, and several characters to an account.

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use super::arena::{PLAIN, arena};
use super::stage::JWT_SECRET;
use super::worlds::{field, ruled};
use super::{Stage, Weather, Who};
use crate::client::Request;
use crate::store::Source;
use crate::store::memory::Memory;
use crate::wire::login_refused::Reason::*;
use crate::wire::{Hello, Play, account, goodbye, refused};

const PASSWORD: &str = "correct horse é";

fn names(stage: &Stage, who: Who) -> Vec<&str> {
    stage[who].view.account().unwrap().characters.iter().map(|it| &*it.name).collect()
}

#[test]
fn a_password_gets_an_account_back_and_so_for_a_month_does_the_secret_that_it_gave() {
    let mut stage = Stage::new(field(""));
    assert_eq!(stage.try_login(Hello::sign_up("Ada", "short")), Err(WeakPassword));
    assert_eq!(stage.try_login(Hello::with_password("Ada", PASSWORD)), Err(WrongPassword));
    let ada = stage.try_login(Hello::sign_up("Ada", PASSWORD)).unwrap();
    stage.leave(ada);

    assert_eq!(stage.try_login(Hello::sign_up("ADA", "another password")), Err(NameTaken));
    assert_eq!(stage.try_login(Hello::with_password("Ada", "another password")), Err(WrongPassword));
    assert_eq!(stage.try_login(Hello::returning("Ada", PASSWORD)), Err(NameTaken));
    let back = stage.try_login(Hello::with_password("ada", "correct horse e\u{301}")).unwrap();
    assert_eq!(stage[back].view.account().unwrap().kind(), account::Kind::Password);

    let secrets = [ada, back].map(|who| stage[who].secret());
    let mut stage = stage.restarted(field(""));
    assert!(secrets.iter().all(|secret| stage.try_login(Hello::returning("Ada", secret)).is_ok()));
    let mut stage = stage.restarted(field(""));
    stage.now_ms += 30 * 86_400_000;
    assert_eq!(stage.try_login(Hello::returning("Ada", &secrets[1])), Err(NameTaken));

    let mut stored = Vec::new();
    let mut gather = |key: &[u8], value: &[u8]| {
        stored.extend([key, value].concat());
        Ok(())
    };
    stage.disk.scan(&[], &mut gather).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(
        stored.contains("$argon2id$")
            && ![PASSWORD, &secrets[0], &secrets[1]].iter().any(|it| stored.contains(it))
    );
}

#[test]
fn a_guest_takes_a_password_and_a_change_of_it_ends_every_other_way_in() {
    for seed in 0..10 {
        let mut stage = Stage::on(field(""), Memory::default(), seed);
        let ada = stage.join("Ada", [30.0, 30.0]);
        let as_guest = stage[ada].secret();
        stage.post.weather = Weather { delay_ms: 100, mishap: 0.2, ..Weather::default() };
        assert_eq!(stage.ask(ada, Request::set_password("", "short")), Err(refused::Reason::WeakPassword));
        stage.ask(ada, Request::set_password("", PASSWORD)).unwrap();
        stage.post.weather = Weather::default();
        assert_eq!(stage.try_login(Hello::returning("Ada", &as_guest)), Err(NameTaken));

        let [thief, lurker] =
            [(); 2].map(|()| stage.try_login(Hello::with_password("Ada", PASSWORD).for_lobby()).unwrap());
        stage.try_play(thief, Play::new("Alt")).unwrap();
        assert_eq!(
            stage.ask(ada, Request::set_password("", "a new password")),
            Err(refused::Reason::WrongPassword)
        );
        stage.ask(ada, Request::set_password(PASSWORD, "a new password")).unwrap();

        let request =
            [Request::Play(Play::new("Ada")), Request::Ignore("Ada".into())][seed as usize % 2].clone();
        stage.play(lurker, request, 2);
        assert!(stage[lurker].farewell().starts_with("this login has ended"));
        assert_eq!(stage.try_login(Hello::returning("Ada", &stage[thief].secret())), Err(NameTaken));
        assert_eq!((stage[thief].goodbye(), stage[ada].goodbye()), (Some(goodbye::Reason::Replaced), None));
        assert!(stage.try_login(Hello::returning("Ada", &stage[ada].secret())).is_ok());
    }
}

#[test]
fn an_account_makes_chooses_and_deletes_its_characters() {
    let mut stage = Stage::new(ruled("accounts = { characters = 2 }"));
    stage.join("Bob", [30.0, 30.0]);
    let first = stage.try_login(Hello::sign_up("Login", PASSWORD).for_lobby()).unwrap();
    let lobby = Hello::returning("Login", &stage[first].secret()).for_lobby();
    let scout =
        |hair| Play { class: "scout".into(), appearance: [("hair".into(), hair)].into(), ..Play::new("Ada") };
    assert_eq!(stage.try_play(first, Play::new("BOB")), Err(NameTaken));
    assert_eq!(stage.try_play(first, scout(9)), Err(InvalidChoice));
    stage.try_play(first, scout(3)).unwrap();
    assert_eq!(stage.try_login(Hello::new("login")), Err(NameTaken));

    let second = stage.try_login(lobby.clone()).unwrap();
    let listed = &stage[second].view.account().unwrap().characters[0];
    assert_eq!(
        (&*listed.name, &*listed.class, listed.level, listed.appearance["hair"]),
        ("Ada", "scout", 3, 3)
    );
    stage.try_play(second, Play::new("Cy")).unwrap();
    let third = stage.try_login(lobby.clone()).unwrap();
    assert_eq!(stage.try_play(third, Play::new("Di")), Err(TooManyCharacters));

    let delete = |stage: &mut Stage, name: &str| stage.ask(third, Request::DeleteCharacter(name.into()));
    assert_eq!(delete(&mut stage, "Bob"), Err(refused::Reason::NotYours));
    assert_eq!(delete(&mut stage, "Ada"), Err(refused::Reason::InPlay));
    stage.leave(first);
    assert_eq!(delete(&mut stage, "Ada"), Ok(()));
    assert_eq!(names(&stage, third), ["Cy"]);
    assert!(stage.try_login(Hello::new("Ada")).is_ok());
    let last = stage.try_login(Hello::with_password("Login", PASSWORD)).unwrap();
    assert_eq!(stage[last].me().name, "Cy");
}

#[test]
fn a_deleted_characters_items_are_destroyed_in_the_ledger() {
    let mut stage = Stage::new(arena(PLAIN, &[]));
    let ada = stage.join("Ada", [30.0, 30.0]);
    stage.leave(ada);
    let lobby = stage.try_login(Hello::returning("Ada", &stage[ada].secret()).for_lobby()).unwrap();
    stage.ask(lobby, Request::DeleteCharacter("Ada".into())).unwrap();

    let (audit, history) = (stage.books().audit().unwrap(), stage.books().history("coin").unwrap());
    assert_eq!((audit.faults.len(), audit.totals["coin"].destroyed, audit.totals["coin"].held), (0, 100, 0));
    assert_eq!(history.iter().map(|line| &*line.verb).collect::<Vec<_>>(), ["start", "delete"]);
}

#[test]
fn only_a_current_token_of_the_login_service_names_an_account() {
    let mut stage = Stage::new(ruled("accounts = { guests = false }"));
    let now_s = stage.now_ms / 1000;
    let signed = |secret: &str, claims: Value| {
        jsonwebtoken::encode(
            &Header::new(Algorithm::HS256),
            &claims,
            &EncodingKey::from_secret(secret.as_bytes()),
        )
        .unwrap()
    };
    let token = |subject: &str| signed(JWT_SECRET, json!({ "sub": subject, "exp": now_s + 60 }));
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", token("7").split('.').nth(1).unwrap());
    for bad in [
        signed("some other secret", json!({ "sub": "7", "exp": now_s + 60 })),
        signed(JWT_SECRET, json!({ "sub": "7", "exp": now_s - 60 })),
        signed(JWT_SECRET, json!({ "sub": "7", "exp": now_s + 600, "nbf": now_s + 300 })),
        signed(JWT_SECRET, json!({ "sub": "7", "exp": now_s + 600, "nbf": "later" })),
        signed(JWT_SECRET, json!({ "sub": "7", "exp": now_s + 60, "aud": "the shop" })),
        signed(JWT_SECRET, json!({ "sub": "7" })),
        token(""),
        unsigned,
        "nonsense".into(),
    ] {
        assert_eq!(stage.try_login(Hello::with_token("Ada", &bad)), Err(InvalidToken), "{bad}");
    }

    let ada = stage.try_login(Hello::with_token("Ada", &token("7"))).unwrap();
    assert_eq!(stage.ask(ada, Request::set_password("", PASSWORD)), Err(refused::Reason::NoPassword));
    assert_eq!(stage.try_login(Hello::with_token("Ada", &token("8"))), Err(NameTaken));
    assert_eq!(stage.try_login(Hello::new("Guest")), Err(NoGuests));
    stage.try_login(Hello::with_token("Bob", &token("7"))).unwrap();
    let lobby = stage.try_login(Hello::with_token("", &token("7")).for_lobby()).unwrap();
    assert_eq!((names(&stage, lobby), stage[lobby].secret()), (vec!["Bob", "Ada"], String::new()));
}

#[test]
fn guessing_is_slowed_by_account_and_by_address_and_does_not_lock_the_owner_out() {
    let mut stage = Stage::new(ruled("limits = { failed_logins = 3, failed_logins_per_address = 5 }"));
    stage.try_login(Hello::sign_up("Ada", PASSWORD)).unwrap();
    stage.try_login(Hello::with_password("Ada", PASSWORD)).unwrap();
    let mut login = |host, name: &str, password: &str| {
        stage.address = [192, 0, 2, host];
        stage.try_login(Hello::with_password(name, password)).err()
    };
    let (wrong, limit) = (Some(WrongPassword), Some(Limit));
    assert_eq!([2, 3, 4, 5].map(|host| login(host, "Ada", "a guess")), [wrong, wrong, wrong, limit]);
    assert_eq!([6, 1].map(|host| login(host, "Ada", PASSWORD)), [limit, None]);
    assert_eq!(["a", "b", "c", "d", "e", "f"].map(|name| login(7, name, "a guess"))[4..], [wrong, limit]);

    stage.ticks(200);
    assert!(stage.try_login(Hello::with_password("Ada", PASSWORD)).is_ok());
}
