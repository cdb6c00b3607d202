//! Converts unity-mmo-server's tables of weapons, armour and other items.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::table::{CsvTable, Row};
use super::toml_writer::{KeyValues, convert_stats, inline_table, table_to_toml};
use crate::content::Problem;

const STACKABLE_LIMIT: i32 = 1_000_000_000;

/// Every item's id, with the slot that it is worn in.
pub type SlotsByItem = BTreeMap<i32, Option<&'static str>>;

/// Returns the text of `items.toml`.
pub fn convert(
    weapons: &CsvTable,
    armour: &CsvTable,
    others: &CsvTable,
) -> Result<(String, SlotsByItem), Problem> {
    let mut slots = SlotsByItem::new();
    let mut item = |row: Row<'_>, columns: &[(&'static str, &str)]| {
        let id = row.non_negative_int("item_id")?;
        let slot = if columns.is_empty() { None } else { slot_of_body_part(row.text("bodypart")?) };
        slots.insert(id, slot);
        let mut pairs: KeyValues =
            vec![("id", id.to_string().into()), ("name", row.text("name")?.into()), ("model", id.into())];
        if let Some(slot) = slot {
            let mut stats = convert_stats(row, columns)?;
            stats.retain(|(_, amount)| amount.as_float() != Some(0.0));
            pairs.extend([("slot", slot.into()), ("stats", inline_table(stats))]);
        } else if columns.is_empty() && matches!(row.text("consume_type")?, "stackable" | "asset") {
            pairs.push(("stack", STACKABLE_LIMIT.into()));
        }
        Ok(pairs)
    };
    let weapon_stat_columns = [
        ("attack", "p_dam"),
        ("magic_attack", "m_dam"),
        ("accuracy", "hit_modify"),
        ("defence", "shield_def"),
    ];
    let text = table_to_toml("items", weapons, |row| item(row, &weapon_stat_columns))?
        + &table_to_toml("items", armour, |row| {
            item(row, &[("defence", "p_def"), ("magic_defence", "m_def")])
        })?
        + &table_to_toml("items", others, |row| item(row, &[]))?;
    Ok((text, slots))
}

/// A class's starting items. The last item for each slot is worn, and items that no table has are left out.
pub fn starting_items(class: Row<'_>, slots: &SlotsByItem) -> Result<Value, Problem> {
    let mut items = Vec::new();
    let mut filled_slots = BTreeSet::new();
    for column in ["items5", "items4", "items3", "items2", "items1"] {
        let id = class.non_negative_int(column)?;
        let Some(slot) = slots.get(&id) else { continue };
        let is_worn = slot.is_some_and(|slot| filled_slots.insert(slot));
        items.push(inline_table(vec![("item", id.to_string().into()), ("worn", is_worn.into())]));
    }
    Ok(items.into())
}

fn slot_of_body_part(body_part: &str) -> Option<&'static str> {
    Some(match body_part {
        "rhand" | "lrhand" => "right_hand",
        "lhand" => "left_hand",
        "chest" | "fullarmor" => "chest",
        "head" => "head",
        "legs" => "legs",
        "gloves" => "gloves",
        "feet" => "feet",
        _ => return None,
    })
}
