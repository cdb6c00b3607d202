//! Each player reads its own language.

use super::scene::*;
use crate::client::Request;
use crate::wire::{Hello, notice};

const ENGLISH: &str = "
found = { $name } found { $count ->
    [one] a coin
   *[other] { $count } coins
}
";

const GERMAN: &str = "
found = { $name } fand { $count ->
    [one] eine Münze
   *[other] { $count } Münzen
}
npc-dummy = Puppe
ability-fireball = Feuerball
refusal-not-dead = Du lebst noch.
";

#[test]
fn each_player_reads_speech_names_and_refusals_in_its_language() {
    let script = "on.command('find', function(player, count)
        player:say({ message = 'found', name = player.name, count = tonumber(count) })
    end)";
    let files = &[("locales/en.ftl", ENGLISH), ("locales/de.ftl", GERMAN)];
    Scene { script, files, spawns: &[("dummy", NORTH_WEST)], ..Scene::default() }.play(|sim| {
        let ada = sim.enter_world(Hello::new("Ada").in_language("fr"), SOUTH_WEST);
        let bob = sim.enter_world(Hello::new("Bob").in_language("de-AT"), NORTH_EAST);
        sim.command(ada, "/find 1");
        sim.command(ada, "/find 3");
        assert_eq!(sim[ada].chat_lines(), ["Ada found a coin", "Ada found 3 coins"]);
        assert_eq!(sim[bob].chat_lines(), ["Ada fand eine Münze", "Ada fand 3 Münzen"]);
        assert_eq!(sim[ada].entity_named("dummy").id, sim[bob].entity_named("Puppe").id);
        assert!(sim[bob].view.sheet().abilities.iter().any(|ability| ability.name == "Feuerball"));

        sim.send_and_tick(bob, Request::Respawn(true), 3);
        let details =
            sim[bob].notices(|it| if let notice::Kind::Refused(it) = it { Some(&it.detail) } else { None });
        assert_eq!(details, ["Du lebst noch."]);
    });
}

#[test]
fn a_translation_that_would_show_the_wrong_text_gets_a_warning() {
    for (old, new, expected) in [
        ("Puppe", "Strohpuppe", None),
        ("$name }", "$name } { $gender ->\n [female] ...\n *[male] ..\n }", None),
        ("$name", "$nmae", Some((2, "this uses `$nmae`, where the default language uses `$name`"))),
        ("[one]", "[eins]", Some((2, "`[eins]` is not in the default language"))),
        ("npc-dummy", "npc-dumy", Some((6, "did you mean `npc-dummy`?"))),
    ] {
        let german = GERMAN.replace(old, new);
        let files = &[("locales/en.ftl", ENGLISH), ("locales/de.ftl", &german)];
        let content = Scene { files, ..Scene::default() }.content(Layout::OneZone);
        let warning = content.warnings().iter().find(|warning| warning.file.ends_with("de.ftl"));
        assert_eq!(warning.and_then(|warning| warning.line), expected.map(|(line, _)| line), "{warning:?}");
        assert!(
            warning.zip(expected).is_none_or(|(warning, (_, text))| warning.message.contains(text)),
            "{warning:?}"
        );
    }
}
