//! Reading and writing what one character has.

use std::collections::BTreeMap;

use super::backend::RecordSource;
use super::records::{
    self, CharacterIdentity, ConsumableUse, Cooldown, InventoryHeader, ScriptData, Session,
};
use super::shared::deliveries;
use super::tables::Tables;
use super::{StoreError, StoreResult, schema};
use crate::model::{
    AppliedKeys, CharacterId, Envelope, Inventory, LongCooldown, Progression, Seq, SessionId, Stack, ToZone,
    ZoneId,
};

/// The letters that say which kind of entry a record of script data is.
const VALUE_PREFIX: &str = "n";
const KILLS_PREFIX: &str = "k";
const TIMER_PREFIX: &str = "t";
const AREA_PREFIX: &str = "a";
const ABILITY_PREFIX: &str = "l";
const BASE_STAT_PREFIX: &str = "b";
const CLASS_PREFIX: &str = "c";
const LEVEL_PREFIX: &str = "v";
const COOLDOWN_PREFIX: &str = "w";

/// Reads a character's inventory, with the stacks in the order of their ids.
pub fn read(tables: &Tables<impl RecordSource>, character: CharacterId) -> Result<Inventory, StoreError> {
    let records::Inventory {
        version,
        experience,
        commands,
        last_shot,
        last_hook_call,
        script_data_version,
        last_consumed,
        ..
    } = tables.get(schema::INVENTORIES, &character)?.unwrap_or_default();
    let stacks = tables.owned_by(schema::STACKS, &character)?;
    let stacks = stacks.into_iter().map(|(id, stack)| stack.with_id(id)).collect();
    let applied_keys = AppliedKeys {
        commands: commands.into_iter().map(Seq).collect(),
        last_shot: last_shot.map(Seq),
        last_hook_call: last_hook_call.map(Seq),
        last_consumed: last_consumed.map(|ConsumableUse { command, item }| (Seq(command), item.into())),
    };
    let mut inventory =
        Inventory { version, experience, stacks, applied_keys, script_data_version, ..Inventory::default() };
    let mut values = BTreeMap::new();
    let mut timers = Vec::new();
    let mut progression = Progression::default();
    for (id, ScriptData { json, kills, timer, base_stat, cooldown, level }) in
        tables.owned_by(schema::SCRIPT_DATA, &character)?
    {
        match id.split_at_checked(1) {
            Some((VALUE_PREFIX, key)) => drop(values.insert(key.into(), json.into())),
            Some((KILLS_PREFIX, npc)) => drop(inventory.pending_kill_hooks.insert(npc.into(), kills)),
            Some((TIMER_PREFIX, _)) => timers.extend(timer.map(Into::into)),
            Some((AREA_PREFIX, area)) => _ = inventory.areas.insert(area.into()),
            Some((ABILITY_PREFIX, ability)) => _ = progression.abilities.insert(ability.into()),
            Some((BASE_STAT_PREFIX, stat)) => _ = progression.base_stats.insert(stat.into(), base_stat),
            Some((CLASS_PREFIX, class)) => progression.class = Some(class.into()),
            Some((LEVEL_PREFIX, _)) => progression.handled_level = level,
            Some((COOLDOWN_PREFIX, group)) if let Some(Cooldown { started_ms, length_ms }) = cooldown => {
                progression.cooldowns.insert(group.into(), LongCooldown { started_ms, length_ms });
            }
            _ => {
                return Err(StoreError::Damaged(format!(
                    "the script data record {} is of no known kind",
                    id.as_bytes().escape_ascii()
                )));
            }
        }
    }
    inventory.script_data = values.into();
    inventory.progression = progression.into();
    inventory.timers = timers.into_iter().collect();
    inventory.next_delivery = deliveries::next(tables, character)?;
    Ok(inventory)
}

/// Writes an inventory. Of the stacks and the script data, only what differs from `before` is written.
pub fn write(
    tables: &mut Tables<impl RecordSource>,
    character: CharacterId,
    before: &Inventory,
    inventory: &Inventory,
) -> StoreResult {
    write_script_data(tables, character, before, inventory);
    if let Some(class) = &inventory.progression.class
        && before.progression.class.as_ref() != Some(class)
    {
        // The lobby and the console read the class from the character's identity.
        let identity = tables.require(schema::CHARACTER_IDENTITIES, &character)?;
        tables.put(
            schema::CHARACTER_IDENTITIES,
            &character,
            &CharacterIdentity { class: class.to_string(), ..identity },
        );
    }
    let before = &before.stacks;
    let key = |stack: &Stack| (character, stack.id);
    for gone in before.iter().filter(|stack| inventory.stack(stack.id).is_none()) {
        tables.remove(schema::STACKS, &key(gone));
    }
    for changed in inventory.stacks.iter().filter(|stack| !before.contains(stack)) {
        tables.put(schema::STACKS, &key(changed), &records::Stack::from(changed));
    }
    let InventoryHeader { server_run, session, .. } = read_header(tables, character)?;
    let consumed = inventory.applied_keys.last_consumed.as_ref();
    let record = records::Inventory {
        version: inventory.version,
        experience: inventory.experience,
        commands: inventory.applied_keys.commands.iter().map(|seq| seq.0).collect(),
        last_shot: inventory.applied_keys.last_shot.map(|seq| seq.0),
        last_hook_call: inventory.applied_keys.last_hook_call.map(|seq| seq.0),
        last_consumed: consumed.map(|(seq, item)| ConsumableUse { command: seq.0, item: item.to_string() }),
        script_data_version: inventory.script_data_version,
        server_run,
        session,
    };
    tables.put(schema::INVENTORIES, &character, &record);
    Ok(())
}

pub fn write_script_data(
    tables: &mut Tables<impl RecordSource>,
    character: CharacterId,
    before: &Inventory,
    inventory: &Inventory,
) {
    if before.script_data == inventory.script_data
        && before.pending_kill_hooks == inventory.pending_kill_hooks
        && before.timers == inventory.timers
        && before.areas == inventory.areas
        && before.progression == inventory.progression
    {
        return;
    }
    let old = script_data_records(character, before);
    let new = script_data_records(character, inventory);
    for id in old.keys().filter(|id| !new.contains_key(*id)) {
        tables.remove(schema::SCRIPT_DATA, id);
    }
    for (id, record) in new.iter().filter(|(id, record)| old.get(*id) != Some(record)) {
        tables.put(schema::SCRIPT_DATA, id, record);
    }
}

/// Starts a new login. It numbers its commands afresh, so the idempotency keys of the last login are dropped.
pub fn begin_login(
    tables: &mut Tables<impl RecordSource>,
    character: CharacterId,
    server_run: u64,
    session: SessionId,
) -> StoreResult {
    let old = read_header(tables, character)?;
    let session = Some(Session::from(session));
    if (old.server_run, old.session) != (server_run, session) {
        let InventoryHeader { experience, script_data_version, .. } = old;
        let version = old.version + 1;
        let record = records::Inventory {
            version,
            experience,
            script_data_version,
            server_run,
            session,
            ..Default::default()
        };
        tables.put(schema::INVENTORIES, &character, &record);
    }
    Ok(())
}

/// Passes the current login to another session, which keeps the idempotency keys.
pub fn transfer_login(
    tables: &mut Tables<impl RecordSource>,
    character: CharacterId,
    takeover: SessionId,
) -> StoreResult {
    let old = tables.get(schema::INVENTORIES, &character)?.unwrap_or_default();
    tables.put(
        schema::INVENTORIES,
        &character,
        &records::Inventory { session: Some(takeover.into()), ..old },
    );
    Ok(())
}

/// Reads an inventory's version and login, which is cheaper than reading the inventory.
pub fn read_header(
    tables: &Tables<impl RecordSource>,
    character: CharacterId,
) -> Result<InventoryHeader, StoreError> {
    Ok(tables.get(schema::INVENTORY_HEADERS, &character)?.unwrap_or_default())
}

/// Returns everything that scripts keep with a character, by the ids of its records.
fn script_data_records(
    character: CharacterId,
    inventory: &Inventory,
) -> BTreeMap<(CharacterId, String), ScriptData> {
    let id = |kind: &str, name: &str| (character, [kind, name].concat());
    let mut entries = BTreeMap::new();
    for (key, json) in inventory.script_data.iter() {
        entries.insert(id(VALUE_PREFIX, key), ScriptData { json: json.to_string(), ..ScriptData::default() });
    }
    for (npc, kills) in &inventory.pending_kill_hooks {
        entries.insert(id(KILLS_PREFIX, npc), ScriptData { kills: *kills, ..ScriptData::default() });
    }
    for timer in inventory.timers.iter() {
        entries.insert(
            id(TIMER_PREFIX, &timer.number.to_string()),
            ScriptData { timer: Some(timer.into()), ..ScriptData::default() },
        );
    }
    for area in &inventory.areas {
        entries.insert(id(AREA_PREFIX, area), ScriptData::default());
    }
    let Progression { abilities, base_stats, class, handled_level, cooldowns } = &*inventory.progression;
    for ability in abilities {
        entries.insert(id(ABILITY_PREFIX, ability), ScriptData::default());
    }
    for (stat, base_stat) in base_stats {
        entries.insert(
            id(BASE_STAT_PREFIX, stat),
            ScriptData { base_stat: *base_stat, ..ScriptData::default() },
        );
    }
    if let Some(class) = class {
        entries.insert(id(CLASS_PREFIX, class), ScriptData::default());
    }
    if *handled_level > 0 {
        entries.insert(id(LEVEL_PREFIX, ""), ScriptData { level: *handled_level, ..ScriptData::default() });
    }
    for (group, &LongCooldown { started_ms, length_ms }) in cooldowns {
        let cooldown = Some(Cooldown { started_ms, length_ms });
        entries.insert(id(COOLDOWN_PREFIX, group), ScriptData { cooldown, ..ScriptData::default() });
    }
    entries
}

/// Sends a zone a character's inventory, unless `version` is the current version.
pub fn send_if_stale(
    tables: &Tables<impl RecordSource>,
    zone: ZoneId,
    character: CharacterId,
    version: u64,
    envelopes: &mut Vec<Envelope>,
) -> StoreResult {
    if read_header(tables, character)?.version != version {
        envelopes.push(Envelope::Zone(zone, ToZone::Inventory(character, read(tables, character)?.into())));
    }
    Ok(())
}
