//! Passwords, tokens, and several characters to an account.

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::client::Request;
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::sim::test_world::JWT_SECRET;
use crate::sim::worlds::{flat_world, flat_world_with_rules};
use crate::sim::{ClientId, NetworkFaults, TestWorld};
use crate::store::RecordSource;
use crate::store::memory::MemoryBackend;
use crate::wire::login_refused::Reason::*;
use crate::wire::{Hello, Play, account, goodbye, refused};

const PASSWORD: &str = "correct horse é";

fn character_names(sim: &TestWorld, client: ClientId) -> Vec<&str> {
    sim[client].view.account().unwrap().characters.iter().map(|it| &*it.name).collect()
}

#[test]
fn a_password_gets_an_account_back_and_so_for_a_month_does_the_secret_that_it_gave() {
    let mut sim = TestWorld::new(flat_world(""));
    assert_eq!(sim.try_login(Hello::sign_up("Ada", "short")), Err(WeakPassword));
    assert_eq!(sim.try_login(Hello::with_password("Ada", PASSWORD)), Err(WrongPassword));
    let ada = sim.try_login(Hello::sign_up("Ada", PASSWORD)).unwrap();
    sim.leave(ada);

    assert_eq!(sim.try_login(Hello::sign_up("ADA", "another password")), Err(NameTaken));
    assert_eq!(sim.try_login(Hello::with_password("Ada", "another password")), Err(WrongPassword));
    assert_eq!(sim.try_login(Hello::returning("Ada", PASSWORD)), Err(NameTaken));
    let back = sim.try_login(Hello::with_password("ada", "correct horse e\u{301}")).unwrap();
    assert_eq!(sim[back].view.account().unwrap().kind(), account::Kind::Password);

    let secrets = [ada, back].map(|client| sim[client].secret());
    let mut sim = sim.restarted(flat_world(""));
    assert!(secrets.iter().all(|secret| sim.try_login(Hello::returning("Ada", secret)).is_ok()));
    let mut sim = sim.restarted(flat_world(""));
    sim.now_ms += 30 * 86_400_000;
    assert_eq!(sim.try_login(Hello::returning("Ada", &secrets[1])), Err(NameTaken));

    let mut stored = Vec::new();
    let mut gather = |key: &[u8], value: &[u8]| {
        stored.extend([key, value].concat());
        Ok(())
    };
    sim.disk.scan(&[], &mut gather).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(
        stored.contains("$argon2id$")
            && ![PASSWORD, &secrets[0], &secrets[1]].iter().any(|it| stored.contains(it))
    );
}

#[test]
fn a_guest_takes_a_password_and_a_change_of_it_ends_every_other_way_in() {
    for seed in 0..10 {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), seed);
        let ada = sim.join("Ada", [30.0, 30.0]);
        let as_guest = sim[ada].secret();
        sim.network.faults = NetworkFaults { delay_ms: 100, loss_rate: 0.2, ..NetworkFaults::default() };
        assert_eq!(
            sim.send_and_wait(ada, Request::set_password("", "short")),
            Err(refused::Reason::WeakPassword)
        );
        sim.send_and_wait(ada, Request::set_password("", PASSWORD)).unwrap();
        sim.network.faults = NetworkFaults::default();
        assert_eq!(sim.try_login(Hello::returning("Ada", &as_guest)), Err(NameTaken));

        let [thief, lurker] =
            [(); 2].map(|()| sim.try_login(Hello::with_password("Ada", PASSWORD).for_lobby()).unwrap());
        sim.try_play(thief, Play::new("Alt")).unwrap();
        assert_eq!(
            sim.send_and_wait(ada, Request::set_password("", "a new password")),
            Err(refused::Reason::WrongPassword)
        );
        sim.send_and_wait(ada, Request::set_password(PASSWORD, "a new password")).unwrap();

        let request =
            [Request::Play(Play::new("Ada")), Request::Ignore("Ada".into())][seed as usize % 2].clone();
        sim.send_and_tick(lurker, request, 2);
        assert!(sim[lurker].disconnect_detail().starts_with("this login has ended"));
        assert_eq!(sim.try_login(Hello::returning("Ada", &sim[thief].secret())), Err(NameTaken));
        assert_eq!(
            (sim[thief].disconnect_reason(), sim[ada].disconnect_reason()),
            (Some(goodbye::Reason::Replaced), None)
        );
        assert!(sim.try_login(Hello::returning("Ada", &sim[ada].secret())).is_ok());
    }
}

#[test]
fn an_account_makes_chooses_and_deletes_its_characters() {
    let mut sim = TestWorld::new(flat_world_with_rules("accounts = { characters = 2 }"));
    sim.join("Bob", [30.0, 30.0]);
    let first = sim.try_login(Hello::sign_up("Login", PASSWORD).for_lobby()).unwrap();
    let lobby = Hello::returning("Login", &sim[first].secret()).for_lobby();
    let scout =
        |hair| Play { class: "scout".into(), appearance: [("hair".into(), hair)].into(), ..Play::new("Ada") };
    assert_eq!(sim.try_play(first, Play::new("BOB")), Err(NameTaken));
    assert_eq!(sim.try_play(first, scout(9)), Err(InvalidChoice));
    sim.try_play(first, scout(3)).unwrap();
    assert_eq!(sim.try_login(Hello::new("login")), Err(NameTaken));

    let second = sim.try_login(lobby.clone()).unwrap();
    let listed = &sim[second].view.account().unwrap().characters[0];
    assert_eq!(
        (&*listed.name, &*listed.class, listed.level, listed.appearance["hair"]),
        ("Ada", "scout", 3, 3)
    );
    sim.try_play(second, Play::new("Cy")).unwrap();
    let third = sim.try_login(lobby.clone()).unwrap();
    assert_eq!(sim.try_play(third, Play::new("Di")), Err(TooManyCharacters));

    let delete =
        |sim: &mut TestWorld, name: &str| sim.send_and_wait(third, Request::DeleteCharacter(name.into()));
    assert_eq!(delete(&mut sim, "Bob"), Err(refused::Reason::NotYours));
    assert_eq!(delete(&mut sim, "Ada"), Err(refused::Reason::InPlay));
    sim.leave(first);
    assert_eq!(delete(&mut sim, "Ada"), Ok(()));
    assert_eq!(character_names(&sim, third), ["Cy"]);
    assert!(sim.try_login(Hello::new("Ada")).is_ok());
    let last = sim.try_login(Hello::with_password("Login", PASSWORD)).unwrap();
    assert_eq!(sim[last].me().name, "Cy");
}

#[test]
fn a_deleted_characters_items_are_destroyed_in_the_ledger() {
    let mut sim = TestWorld::new(arena(DETERMINISTIC_COMBAT, &[]));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim.leave(ada);
    let lobby = sim.try_login(Hello::returning("Ada", &sim[ada].secret()).for_lobby()).unwrap();
    sim.send_and_wait(lobby, Request::DeleteCharacter("Ada".into())).unwrap();

    let audit = sim.audit_reader().audit().unwrap();
    let history = sim.audit_reader().history("coin").unwrap();
    assert_eq!((audit.faults.len(), audit.totals["coin"].destroyed, audit.totals["coin"].held), (0, 100, 0));
    assert_eq!(history.iter().map(|line| &*line.verb).collect::<Vec<_>>(), ["start", "delete"]);
}

#[test]
fn only_a_current_token_of_the_login_service_names_an_account() {
    let mut sim = TestWorld::new(flat_world_with_rules("accounts = { guests = false }"));
    let now_s = sim.now_ms / 1000;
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
        assert_eq!(sim.try_login(Hello::with_token("Ada", &bad)), Err(InvalidToken), "{bad}");
    }

    let ada = sim.try_login(Hello::with_token("Ada", &token("7"))).unwrap();
    assert_eq!(sim.send_and_wait(ada, Request::set_password("", PASSWORD)), Err(refused::Reason::NoPassword));
    assert_eq!(sim.try_login(Hello::with_token("Ada", &token("8"))), Err(NameTaken));
    assert_eq!(sim.try_login(Hello::new("Guest")), Err(NoGuests));
    sim.try_login(Hello::with_token("Bob", &token("7"))).unwrap();
    let lobby = sim.try_login(Hello::with_token("", &token("7")).for_lobby()).unwrap();
    assert_eq!((character_names(&sim, lobby), sim[lobby].secret()), (vec!["Bob", "Ada"], String::new()));
}

#[test]
fn guessing_is_slowed_by_account_and_by_address_and_does_not_lock_the_owner_out() {
    let mut sim = TestWorld::new(flat_world_with_rules(
        "limits = { failed_logins = 3, failed_logins_per_address = 5 }",
    ));
    sim.try_login(Hello::sign_up("Ada", PASSWORD)).unwrap();
    sim.try_login(Hello::with_password("Ada", PASSWORD)).unwrap();
    let mut login = |host, name: &str, password: &str| {
        sim.client_address = [192, 0, 2, host];
        sim.try_login(Hello::with_password(name, password)).err()
    };
    let wrong = Some(WrongPassword);
    let limit = Some(Limit);
    assert_eq!([2, 3, 4, 5].map(|host| login(host, "Ada", "a guess")), [wrong, wrong, wrong, limit]);
    assert_eq!([6, 1].map(|host| login(host, "Ada", PASSWORD)), [limit, None]);
    assert_eq!(["a", "b", "c", "d", "e", "f"].map(|name| login(7, name, "a guess"))[4..], [wrong, limit]);

    sim.ticks(200);
    assert!(sim.try_login(Hello::with_password("Ada", PASSWORD)).is_ok());
}
