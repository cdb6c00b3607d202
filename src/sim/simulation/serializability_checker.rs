//! Checks that hooks on shared state are serializable, from nothing but what they saw.
//!
//! Each hook stores a log entry with the values that it read and wrote. The checker replays the entries on a model, one at
//! a time in the order of their commits. Every read must find in the model what the hook saw.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::RecordKey;
use crate::sim::TestWorld;

pub const SCRIPT: &str = r#"
local world = require("@marchland/world")
local cells = world.table("cells", {})
local log = world.table("log", {})
local runs = world.table("runs", {})
local vault = world.container("vault")

local function work(id, player)
    local entry = { reads = {}, writes = {}, begun = {}, token = math.random(1e9) }
    local function read(key)
        local value = cells:get(key)
        table.insert(entry.reads, { key = key, value = value })
        return value
    end
    local function write(key, value)
        cells:set(key, value)
        table.insert(entry.writes, { key = key, value = value })
    end

    local kind = math.random(6)
    if kind == 1 then
        -- A player's hook that only reads has no commit to check it, and must still see one moment.
        assert((read("left") or 0) + (read("right") or 0) == 0, "half of a transfer was seen")
        if string.match(id, "^p%d+$") then return end
    elseif kind == 2 then
        write("left", (read("left") or 0) + 1)
        write("right", (read("right") or 0) - 1)
    elseif kind == 3 then
        -- What is read is often absent, and is not what is written.
        read(`flag{math.random(2)}`)
        write(`flag{math.random(2)}`, if math.random(2) == 1 then id else nil)
    elseif kind == 4 then
        entry.vault_before = vault:count("coin")
        if player and math.random(2) == 1 and player:count("coin") > 0 then
            player:move("coin", vault)
        elseif player and entry.vault_before > 0 then
            vault:move("coin", player)
        end
        entry.vault_after = vault:count("coin")
    elseif kind == 5 and #id < 7 then
        table.insert(entry.begun, `{id}j`)
        world.schedule("work", `{id}j`, os.time() + math.random(0, 2))
    elseif #id < 7 then
        local uid = world.find_character(`P{math.random(0, 3)}`)
        if uid then
            table.insert(entry.begun, `{id}d`)
            world.deliver(uid, "work", `{id}d`)
        end
    end
    log:set(id, entry)
    runs:add(id, "count", 1)
    if player then player:send(id, entry.token) end
    return entry.token
end

on.message("work", function(player, id) work(id, player) end)
on.delivery("work", function(player, id) work(id, player) end)
on.job("work", function(_, id) work(id) end)
on.call("work", work)
"#;

#[derive(Deserialize)]
struct LogEntry {
    reads: Vec<Access>,
    writes: Vec<Access>,
    /// The operations that this one has scheduled or delivered.
    begun: Vec<String>,
    vault_before: Option<u64>,
    vault_after: Option<u64>,
}

#[derive(Deserialize)]
struct Access {
    key: String,
    value: Option<Value>,
}

#[derive(Default)]
pub struct SerializabilityChecker {
    cells: BTreeMap<String, Value>,
    vault: u64,
}

impl SerializabilityChecker {
    /// Checks that what a player or a caller has been told is the outcome of the run that is stored.
    pub fn check_confirmation(&self, sim: &TestWorld, operation: &str, token: &str) {
        let entry =
            sim.shared_lookup().record(&RecordKey { table: "log".into(), key: operation.into() }).unwrap();
        let entry = entry.unwrap_or_else(|| panic!("{operation} was confirmed, and is not stored"));
        assert_eq!(
            parse(&entry)["token"],
            parse(token),
            "{operation} was confirmed with another run's result"
        );
    }

    /// Checks a whole history, once every job and delivery has run. Returns how many operations it has.
    pub fn check_history(&mut self, sim: &TestWorld) -> usize {
        let log = sim.disk.records_in_commit_order("log");
        let mut outstanding = BTreeSet::new();
        for (operation, json) in &log {
            let entry: LogEntry = serde_json::from_str(json).unwrap();
            let was_begun = outstanding.remove(&**operation);
            assert_eq!(was_begun, operation.ends_with(['j', 'd']), "{operation} ran before it was begun");
            self.replay(operation, &entry);
            outstanding.extend(entry.begun);
        }
        assert_eq!(outstanding, BTreeSet::new(), "these never ran");
        for (operation, json) in sim.disk.records_in_commit_order("runs") {
            assert_eq!(parse(&json), json!({ "count": 1 }), "{operation} took effect more than once");
        }

        let cells = sim.disk.records_in_commit_order("cells").into_iter();
        assert_eq!(BTreeMap::from_iter(cells.map(|(key, json)| (key.to_string(), parse(&json)))), self.cells);
        let vault = sim.shared_lookup().container_stacks("vault").unwrap();
        assert_eq!(vault.iter().map(|stack| u64::from(stack.count)).sum::<u64>(), self.vault);
        assert_eq!(sim.audit_reader().audit().unwrap().faults, [""; 0]);
        log.len()
    }

    fn replay(&mut self, operation: &str, entry: &LogEntry) {
        for Access { key, value } in &entry.reads {
            assert_eq!(value.as_ref(), self.cells.get(key), "{operation} has read a stale {key}");
        }
        for Access { key, value } in &entry.writes {
            match value {
                Some(value) => self.cells.insert(key.clone(), value.clone()),
                None => self.cells.remove(key),
            };
        }
        if let Some((before, after)) = entry.vault_before.zip(entry.vault_after) {
            assert_eq!(before, self.vault, "{operation} has read a stale vault");
            self.vault = after;
        }
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}
