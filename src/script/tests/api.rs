//! The API's table agrees with the sandbox, and with the files that are generated from it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use glam::Vec3;

use super::FakeHost;
use crate::model::{DerivedStats, Entity, EntityId, EntityInfo, Hook, HookCall, Kind, MapId, Place, Values};
use crate::script::api::{self, KeyKind, generate};
use crate::script::{Fault, HookRunner, Host, Sandbox, Subject};

/// Runs `body` as a hook of the player `ada`, and returns the text that it printed first.
fn run_for_player(body: &str) -> Result<String, Fault> {
    let info = EntityInfo {
        kind: Kind::Player,
        name: "Ada".into(),
        archetype: Arc::default(),
        appearance: Values::new(),
        derived_stats: DerivedStats::default(),
    };
    let mut entity = Entity::new(EntityId(1), info.into(), Place::on(MapId(0), Vec3::ZERO), 0.0);
    entity.target = Some(entity.id);
    entity.vitals_mut().faction = Some("red".into());
    let subject = Subject { entity: &entity, character: None, combat: None, state: None, timer: None };
    let host = FakeHost::new(&format!("on.login(function(ada) {body} end)"));
    let report = HookRunner::default().run(&HookCall::new(Hook::Login, ""), Some(subject), 1, host);
    report.result?;
    Ok(report.prints.into_iter().next().map(|(_, text)| text).unwrap_or_default())
}

#[test]
fn generated_files_are_current() {
    for (name, text) in [
        ("zones/starter/scripts/marchland.luau", generate::luau_types()),
        ("docs/script-api.md", generate::reference_page()),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|committed| committed == text),
            "{name} is stale; rewrite it with `UPDATE_GENERATED=1 cargo test --lib generated_files`"
        );
    }
}

#[test]
fn nothing_is_declared_twice() {
    fn assert_distinct<T: Ord + std::fmt::Debug + Copy>(all: impl Iterator<Item = T>) {
        let mut seen = BTreeSet::new();
        for one in all {
            assert!(seen.insert(one), "{one:?} is declared twice");
        }
    }
    assert_distinct(api::hooks().map(|hook| hook.name));
    assert_distinct(api::hooks().map(|hook| hook.hook));
    assert_distinct(api::fields().map(|field| field.name).chain(api::methods().map(|method| method.name)));
}

#[test]
fn on_has_exactly_the_declared_hooks() {
    let mut script = String::from("local unseen = {} for name in on do unseen[name] = true end\n");
    for hook in api::hooks() {
        let key = if hook.key == KeyKind::None { "" } else { "'1', " };
        script += &format!("on.{0}({key}print) unseen.{0} = nil\n", hook.name);
    }
    script += "assert(next(unseen) == nil, `{next(unseen)} is not declared`)";

    let (sandbox, faults) = Sandbox::open(FakeHost::new(&script).world().scripts, false);
    assert_eq!(faults, []);
    let registered: BTreeSet<_> = sandbox.registrations().into_iter().map(|(hook, ..)| hook).collect();
    assert_eq!(registered, api::hooks().map(|hook| hook.hook).collect());
}

/// Luau cannot list the members of an entity, so this tries every word of the reference page and of the guide.
#[test]
fn an_entity_has_exactly_the_declared_fields_and_methods() {
    let docs = generate::reference_page() + include_str!("../../../docs/scripts.md");
    let words: BTreeSet<_> =
        docs.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '_').collect();
    let mut body = String::from(
        "local function kind_of(name)
            local is_read, value = pcall(function() return ada[name] end)
            if is_read and value == nil then return 'nothing' end
            return if type(value) == 'function' then 'method' else 'field'
        end
        local function expect(name, kind) assert(kind_of(name) == kind, `'{name}' is {kind_of(name)}, not {kind}`) end\n",
    );
    for word in words {
        // These are nil without a zone. The scenes with pets and instances read them.
        let kind = if ["pet", "owner", "instance"].contains(&word) {
            "nothing"
        } else if api::fields().any(|field| field.name == word) {
            "field"
        } else if api::methods().any(|method| method.name == word) {
            "method"
        } else {
            "nothing"
        };
        body += &format!("expect('{word}', '{kind}')\n");
    }
    run_for_player(&body).unwrap();
}

#[test]
fn a_misused_entity_is_called_by_its_luau_type_and_gets_advice() {
    assert_eq!(run_for_player("print(typeof(ada), ada, ada.id)").unwrap(), "Entity Ada 1");
    for (mistake, advice) in [
        ("ada.say('Hello')", "call a method with a colon, like `player:give(…)`"),
        ("ada:sya('Hello')", "marchland.luau lists the methods"),
        ("ada.x = 1", "an entity's fields can only be read, and marchland.luau lists them"),
    ] {
        let message = run_for_player(mistake).unwrap_err().message;
        assert!(message.contains("Entity") && message.ends_with(advice), "{mistake}: {message}");
    }
}

#[test]
fn the_servers_own_luau_has_no_type_errors() {
    let sources = [("library.luau".into(), include_bytes!("../library.luau").into())].into();
    assert_eq!(crate::script::type_errors(&sources, ""), []);
}
