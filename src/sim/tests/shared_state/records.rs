//! Records, queries and `peek`.

use serde_json::json;

use super::*;
use crate::wire::Hello;

#[test]
fn of_players_in_four_zones_who_claim_an_absent_record_in_one_tick_one_is_paid() {
    let script = &with_world(
        "on.command('claim', function(player)
            if things:get('first') == nil then things:set('first', player.name) player:give('potion', 3) end
        end)",
    );
    Scene { script, ..Scene::default() }.play(|sim| {
        let corners = [SOUTH_WEST, SOUTH_EAST, NORTH_WEST, NORTH_EAST];
        let players: Vec<_> =
            (0..8).map(|number| sim.join(&format!("P{number}"), corners[number % 4])).collect();
        let potions = sim[players[0]].count("potion");
        for player in &players {
            sim[*player].send(Request::say("/claim"));
        }
        sim.until(|sim| players.iter().all(|player| sim[*player].answers() == [Ok(())]));
        let paid: Vec<_> = players.iter().filter(|player| sim[**player].count("potion") > potions).collect();
        assert_eq!(paid.len(), 1);
        assert_eq!(sim.thing("first"), json!(sim[*paid[0]].me().name));
    });
}

#[test]
fn a_hundred_players_on_one_record_all_get_their_turn_within_a_tick() {
    let script = &with_world("on.command('up', function() things:set('n', (things:get('n') or 0) + 1) end)");
    let mut sim = Scene { script, ..Scene::default() }.start(Layout::Corner);
    let mut players = Vec::new();
    for number in 0..100 {
        sim.client_address[3] = number;
        players.push(
            sim.send_hello(Hello::new(&format!("P{number}")), [SOUTH_WEST, NORTH_EAST][number as usize % 2]),
        );
    }
    sim.until(|sim| players.iter().all(|player| sim[*player].view.me().is_some()));
    for player in &players {
        sim[*player].send(Request::say("/up"));
    }
    sim.ticks(2);
    assert_eq!(sim.thing("n"), json!(100));
    assert!(players.iter().all(|player| sim[*player].answers() == [Ok(())]));
}

#[test]
fn pcall_cannot_catch_the_dropping_of_a_run_and_each_run_rolls_the_same() {
    let script = &with_world(
        "on.command('go', function(player)
            local key = `key{math.random(1e9)}`
            local is_read = pcall(function() return things:get(key) end)
            local is_also_read = xpcall(function() return things:get('other') end, function() end)
            player:tell(`{is_read} {is_also_read}`)
        end)",
    );
    let mut sim = Scene { script, ..Scene::default() }.start(Layout::OneZone);
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.command(ada, "/go");
    assert_eq!(sim[ada].screen_messages(), ["true true"]);
}

const QUERIES: &str = "
    local rows = world.table('rows', { indexes = { by_price = { 'item', 'price' } } })
    on.call('fill', function(all) for key, value in all do rows:set(key, value) end end)
    local function keys(query)
        local found = ''
        for _, row in rows:query(query) do found ..= row.key end
        return found
    end
    on.call('query', keys)
    on.call('change-and-query', function(query)
        rows:set('b', nil)
        rows:set('z', { item = 'axe', price = 5 })
        rows:add('c', 'price', -100)
        return keys(query)
    end)";

#[test]
fn a_query_pages_through_an_index_or_the_keys_and_sees_the_hooks_own_changes() {
    let mut sim = Scene { script: &with_world(QUERIES), ..Scene::default() }.start(Layout::OneZone);
    let row = |item, price| json!({ "item": item, "price": price });
    let rows = json!({
        "a": row("axe", 10), "b": row("axe", 9), "c": row("axe", 100), "d": row("axes", 1), "e": row("axe", 10), "f": 7,
    });
    sim.ask("fill", rows).unwrap();
    for (query, expected) in [
        (json!({}), "abcdef"),
        (json!({ "descending": true, "after": "e", "limit": 2 }), "dc"),
        (json!({ "prefix": "c" }), "c"),
        (json!({ "index": "by_price" }), "baecd"),
        (json!({ "index": "by_price", "prefix": "axe" }), "baec"),
        (json!({ "index": "by_price", "prefix": ["axe", 10], "descending": true }), "ea"),
        (json!({ "index": "by_price", "prefix": ["axe"], "after": "a" }), "ec"),
        (json!({ "index": "by_price", "after": { "key": "gone", "value": row("axe", 50) } }), "cd"),
        (json!({ "index": "by_price", "prefix": ["axes"], "after": "a" }), "d"),
        (json!({ "index": "by_price", "prefix": ["axe"], "after": "d" }), ""),
    ] {
        assert_eq!(sim.ask("query", query.clone()), Ok(json!(expected)), "{query}");
    }
    assert_eq!(sim.ask("change-and-query", json!({ "index": "by_price", "limit": 3 })), Ok(json!("cza")));
    assert_eq!(sim.ask("query", json!({ "index": "by_price" })), Ok(json!("czaed")));
}

#[test]
fn a_mistake_or_a_limit_fails_the_hook_with_its_cause() {
    for (body, cause) in [
        ("things:get('')", "the key has 0 bytes"),
        ("things:set('a', string.rep('x', 16384))", "over 16384 bytes"),
        ("things:add('text', 'n', 1)", "not a table of named fields"),
        ("things:add('a', 'n', 0 / 0)", "NaN is not within"),
        ("things:query({ index = 'by_age' })", "has no index \"by_age\""),
        ("things:query({ limit = 101 })", "from 1 to 100"),
        ("things:query({ order = 'up' })", "unknown field `order`"),
        ("world.table('thinks')", "did you mean `things`"),
        ("for n = 1, 129 do things:get(`{n}`) end", "reads at most 128"),
        ("for n = 1, 257 do things:set(`{n}`, n) end", "at most 256 changes"),
        ("world.deliver('Ada', 'gift')", "there is no `on.delivery(\"gift\""),
        ("world.container('box'):give('sword', 257)", "holds at most 256 stacks"),
        (
            "world.container('box'):give('sword', 1, { stats = { attack = 'high' } })",
            "`stats` is a table of numbers",
        ),
        (
            "local box = world.container('box') for _ = 1, 2049 do pcall(box.give, box, 'sword') pcall(box.take, box, 'sword') end",
            "at most 4096 moves",
        ),
        ("for n = 1, 9 do things:query({ limit = 100 - n }) end", "reads at most 4 MiB"),
        ("world.set_spawn_group('raid')", "needs true or false"),
        ("require('@marchland/ui')", "must be required as a file loads"),
    ] {
        let script = &with_world(&format!(
            "on.call('fill', function() for n = 1, 40 do things:set(if n == 1 then 'text' else `row{{n}}`, string.rep('x', 16000)) end end)
            on.call('try', function() things:set('changed', true) {body} end)"
        ));
        let mut sim = Scene { script, ..Scene::default() }.start(Layout::OneZone);
        sim.ask("fill", Value::Null).unwrap();
        let error = sim.ask("try", Value::Null).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("scripts/scene.luau:2"), "{error}");
        assert_eq!(sim.thing("changed"), Value::Null);
    }
}

#[test]
fn an_index_that_a_reload_adds_answers_with_every_row() {
    let script = |indexes| {
        with_world(&format!(
            "world.table('things', {{ indexes = {indexes} }})
            on.call('fill', function(from) for n = from, from + 249 do things:set(`{{n}}`, {{ rank = -n }}) end end)
            on.call('best', function() return things:query({{ index = 'by_rank', limit = 1 }})[1].key end)"
        ))
    };
    let mut sim = Scene { script: &script("{}"), ..Scene::default() }.start(Layout::Corner);
    for from in (1000..2500).step_by(250) {
        sim.ask("fill", json!(from)).unwrap();
    }
    let indexed = script("{ by_rank = { 'rank' } }");
    let size_before = sim.disk.size_bytes();
    sim.reload(Scene { script: &indexed, ..Scene::default() }.content(Layout::Corner));
    assert_eq!(sim.ask("best", Value::Null), Ok(json!("2499")));

    sim.reload(Scene { script: &script("{}"), ..Scene::default() }.content(Layout::Corner));
    sim.until(|sim| sim.disk.size_bytes() < size_before + 1000);
}

#[test]
fn hooks_that_are_no_transaction_peek_at_a_value_less_than_a_second_old() {
    let script = &with_world(
        "on.call('set', function(value) things:set('word', value) end)
        on.chat(function(player) return if player then things:peek('word') else nil end)
        on.spawn('rat', function(rat) rat:set('title', things:peek('word')) end)",
    );
    Scene { script, spawns: &[("rat", NORTH_EAST)], ..Scene::default() }.play(|sim| {
        sim.ask("set", json!("first")).unwrap();
        let ada = sim.join("Ada", SOUTH_WEST);
        sim.find(ada, "rat");
        sim.ticks(2);
        assert_eq!(sim[ada].entity_named("rat").property("title"), Some(r#""first""#));
        sim.ask("set", json!("second")).unwrap();
        sim.ticks(8);
        sim.send_and_tick(ada, Request::shout("anything"), 3);
        assert_eq!(sim[ada].chat_lines(), ["second"]);
    });
}

#[test]
fn a_table_can_be_peeked_at_whenever_it_is_small_enough() {
    let script = &with_world(
        "on.call('fill', function(bytes) for n = 1, 80 do things:set(`{n}`, string.rep('x', bytes)) end end)
        on.chat(function(player) return if player then `{#things:peek('80')}` else nil end)",
    );
    let mut sim = Scene { script, ..Scene::default() }.start(Layout::OneZone);
    let ada = sim.join("Ada", SOUTH_WEST);
    for (bytes, is_small) in [(1, true), (4000, false), (2, true), (9000, false), (3, true)] {
        sim.ask("fill", json!(bytes)).unwrap();
        sim.ticks(30);
        sim.send_and_tick(ada, Request::say("anything"), 3);
        assert_eq!(sim[ada].chat_lines().iter().any(|line| **line == bytes.to_string()), is_small, "{bytes}");
    }
}

#[test]
fn a_hook_that_waits_for_an_index_goes_on_when_a_reload_changes_the_index() {
    let content = |field| {
        let script = &with_world(&format!(
            "world.table('things', {{ indexes = {{ sorted = {{ '{field}' }} }} }})
            on.command('count', function(player) player:tell(`{{#things:query({{ index = 'sorted' }})}}`) end)"
        ));
        Scene { script, ..Scene::default() }.content(Layout::OneZone)
    };
    let mut sim = TestWorld::new(content("size"));
    let ada = sim.join("Ada", SOUTH_WEST);
    sim.network.should_drop = is_query;
    sim.send_and_tick(ada, Request::say("/count"), 3);
    sim.reload(content("age"));
    sim.network.should_drop = |_| false;
    sim.until(|sim| sim[ada].screen_messages() == ["0"]);
}
