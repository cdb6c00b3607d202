//! Converts unity-mmo-server's tables of weapons, armour and other items.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::table::{Row, Table};
use super::text::{Pairs, entries, inline, stats};
use crate::content::Problem;

const STACK: i32 = 1_000_000_000;

/// Every item's id, with the slot that it is worn in.
pub type Slots = BTreeMap<i32, Option<&'static str>>;

/// Returns the text of `items.toml`.
pub fn convert(weapons: &Table, armour: &Table, others: &Table) -> Result<(String, Slots), Problem> {
    let mut slots = Slots::new();
    let mut item = |row: Row<'_>, columns: &[(&'static str, &str)]| {
        let id = row.whole("item_id")?;
        let slot = if columns.is_empty() { None } else { slot(row.text("bodypart")?) };
        slots.insert(id, slot);
        let mut pairs: Pairs =
            vec![("id", id.to_string().into()), ("name", row.text("name")?.into()), ("model", id.into())];
        if let Some(slot) = slot {
            let mut stats = stats(row, columns)?;
            stats.retain(|(_, amount)| amount.as_float() != Some(0.0));
            pairs.extend([("slot", slot.into()), ("stats", inline(stats))]);
        } else if columns.is_empty() && matches!(row.text("consume_type")?, "stackable" | "asset") {
            pairs.push(("stack", STACK.into()));
        }
        Ok(pairs)
    };
    let weapon = [
        ("attack", "p_dam"),
        ("magic_attack", "m_dam"),
        ("accuracy", "hit_modify"),
        ("defence", "shield_def"),
    ];
    let text = entries("items", weapons, |row| item(row, &weapon))?
        + &entries("items", armour, |row| item(row, &[("defence", "p_def"), ("magic_defence", "m_def")]))?
        + &entries("items", others, |row| item(row, &[]))?;
    Ok((text, slots))
}

/// A class's starting items. The last item for each slot is worn, and items that no table has are left out.
pub fn starting(class: Row<'_>, slots: &Slots) -> Result<Value, Problem> {
    let mut items = Vec::new();
    let mut filled = BTreeSet::new();
    for column in ["items5", "items4", "items3", "items2", "items1"] {
        let id = class.whole(column)?;
        let Some(slot) = slots.get(&id) else { continue };
        let is_worn = slot.is_some_and(|slot| filled.insert(slot));
        items.push(inline(vec![("item", id.to_string().into()), ("worn", is_worn.into())]));
    }
    Ok(items.into())
}

fn slot(body_part: &str) -> Option<&'static str> {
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
