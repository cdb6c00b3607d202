//! Converts the geodata and exported tables of unity-mmo-server.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use toml::Value;

use super::Converted;
use super::l2items::{self, SlotsByItem};
use super::table::{CsvTable, Row};
use super::toml_writer::{KeyValues, convert_stats, inline_table, table_to_toml};
use crate::content::source::FileSource;
use crate::content::{Problem, WorldError, identity};

/// The tables count speed in this many units to a metre per second.
const SPEED_UNITS_PER_MPS: f64 = 52.5;
/// The default view radius, which nothing that an NPC notices or calls may exceed.
const VIEW_RADIUS_M: f64 = 50.0;
const MAP_ID: &str = "island";
const RACES: [&str; 5] = ["human", "elf", "dark_elf", "orc", "dwarf"];
/// The client has models for female dark elves and dwarves only. These are their first classes.
const START_CLASSES: [i32; 3] = [31, 38, 53];
/// Each stat, and its column.
const CLASS_STAT_COLUMNS: [(&str, &str); 8] = [
    ("int", "_int"),
    ("attack", "p_atk"),
    ("defence", "p_def"),
    ("magic_attack", "m_atk"),
    ("magic_defence", "m_def"),
    ("attack_speed", "p_spd"),
    ("cast_speed", "m_spd"),
    ("accuracy", "acc"),
];
const NPC_STAT_COLUMNS: [(&str, &str); 9] = [
    ("attack", "patk"),
    ("defence", "pdef"),
    ("magic_attack", "matk"),
    ("magic_defence", "mdef"),
    ("attack_speed", "atkspd"),
    ("cast_speed", "matkspd"),
    ("attack_range_m", "attackrange"),
    ("hp_regen", "hpreg"),
    ("mp_regen", "mpreg"),
];

/// Converts a folder of `.geodata` files and CSV tables.
pub fn l2unity(source: &Path) -> Result<Converted, WorldError> {
    let files = FileSource::new(Some(source));
    let table = |name, key| CsvTable::read(&files, name, key);
    let npcs = table("npc.csv", "id")?;
    let classes = table("char_template.csv", "classid")?;
    let zones = table("zonelist.csv", "id")?;
    let mut copies = Vec::new();
    for row in zones.rows() {
        let name = geodata_file(row)?;
        let path = source.join(&name);
        if path.file_name() != Some(name.as_ref()) || !path.is_file() {
            return Err(row.problem(format!("there is no file {name:?} beside this one")).into());
        }
        copies.push((name.into(), path));
    }
    let (items, slots) = l2items::convert(
        &table("weapon.csv", "item_id")?,
        &table("armor.csv", "item_id")?,
        &table("etcitem.csv", "item_id")?,
    )?;
    let gains = table("lvlupgain.csv", "classid")?;
    let mut growth = BTreeMap::new();
    for row in gains.rows() {
        growth.entry(row.non_negative_int("classid")?).or_insert(row);
    }
    let npc_ids: BTreeSet<i32> =
        npcs.rows().map(|row| row.non_negative_int("id")).collect::<Result<_, _>>()?;
    let texts = vec![
        ("world.toml", world_toml(&zones, &classes, source)?),
        (
            "classes.toml",
            races_toml() + &table_to_toml("classes", &classes, |row| convert_class(row, &growth, &slots))?,
        ),
        ("items.toml", items),
        ("npcs.toml", table_to_toml("npcs", &npcs, convert_npc)?),
        (
            "spawns.toml",
            table_to_toml("spawns", &table("spawnlist.csv", "id")?, |row| convert_spawn(row, &npc_ids))?,
        ),
    ];
    Ok(Converted {
        files: texts.into_iter().map(|(name, text)| (name.into(), text.into())).collect(),
        copies,
    })
}

fn geodata_file(row: Row<'_>) -> Result<String, Problem> {
    Ok(format!("{}.geodata", row.text("id")?))
}

fn world_toml(zones: &CsvTable, classes: &CsvTable, source: &Path) -> Result<String, Problem> {
    let mut files = String::new();
    for row in zones.rows() {
        let origin = vec![row.number("orig_x")?, row.number("orig_y")?, row.number("orig_z")?];
        files += &format!(
            "    {},\n",
            inline_table(vec![("file", geodata_file(row)?.into()), ("origin", origin.into())])
        );
    }
    let ids: Vec<i32> =
        classes.rows().map(|row| row.non_negative_int("classid")).collect::<Result<_, _>>()?;
    let start: Vec<String> = START_CLASSES.iter().filter(|id| ids.contains(id)).map(i32::to_string).collect();
    if start.is_empty() {
        let problem = format!("none of the starting classes {START_CLASSES:?} is listed");
        return Err(Problem::new(source.join("char_template.csv"), problem));
    }
    let id_lines = identity::new_id_toml();
    // The start area, day length, timeout and step height are the original's, and are in none of its tables.
    Ok(format!(
        r#"{id_lines}name = "Talking Island"

[settings]
day_length_min = 10
idle_timeout_s = 10

[combat]
half_damage_defence = 1

[start]
map = "{MAP_ID}"
area = [[4725.05, -1731.87], [4727.17, -1729.76]]
classes = {start:?}

[[maps]]
id = "{MAP_ID}"
max_step_m = 5.5
geodata = [
{files}]
"#
    ))
}

fn races_toml() -> String {
    let race = |(number, id)| {
        let choices = "sex = [1], face = [0, 1, 2], hair_style = [0, 1], hair_color = [0, 1]";
        format!("[[races]]\nid = \"{id}\"\nappearance = {{ race = [{number}], {choices} }}\n\n")
    };
    RACES.into_iter().enumerate().map(race).collect()
}

fn convert_class(
    row: Row<'_>,
    growth: &BTreeMap<i32, Row<'_>>,
    slots: &SlotsByItem,
) -> Result<KeyValues, Problem> {
    let id = row.non_negative_int("classid")?;
    let race_id = row.non_negative_int("raceid")?;
    let race = RACES.get(race_id as usize);
    let race = race.ok_or_else(|| row.problem(format!("`raceid` is {race_id}; it must be from 0 to 4")))?;
    let growth =
        growth.get(&id).ok_or_else(|| row.problem(format!("class {id} has no row in lvlupgain.csv")))?;
    // A new character has the base and one level's gain.
    let resources = rounded_resources(["hp", "mp", "cp"], |name| {
        Ok(growth.number(&format!("default{name}base"))? + growth.number(&format!("default{name}add"))?)
    })?;
    let gains =
        ["hp", "mp", "cp"].map(|name| Ok((name, growth.number(&format!("default{name}add"))?.into())));
    let same_name_columns =
        ["str", "con", "dex", "wit", "men", "critical", "evasion"].map(|name| (name, name));
    let mut stats = convert_stats(row, &[&CLASS_STAT_COLUMNS[..], &same_name_columns].concat())?;
    stats.push(("attack_range_m", 0.733.into()));
    let is_mage =
        matches!(id, 10..=17 | 25..=30 | 38..=43 | 49..=52 | 94..=98 | 103..=105 | 110..=112 | 115 | 116);
    Ok(vec![
        ("id", id.to_string().into()),
        ("name", row.text("classname")?.into()),
        ("race", (*race).into()),
        ("level", growth.non_negative_int("class_lvl")?.into()),
        ("run_speed_mps", speed_mps(row, "move_spd")?),
        ("radius_m", row.number("f_col_r")?.into()),
        ("height_m", row.number("f_col_h")?.into()),
        ("resources", resources),
        ("stats", inline_table(stats)),
        ("appearance", inline_table(vec![("class", id.into()), ("mage", i32::from(is_mage).into())])),
        ("growth", inline_table(gains.into_iter().collect::<Result<_, Problem>>()?)),
        ("items", l2items::starting_items(row, slots)?),
    ])
}

fn convert_npc(row: Row<'_>) -> Result<KeyValues, Problem> {
    let mut stats = convert_stats(row, &NPC_STAT_COLUMNS)?;
    // The table has no accuracy or evasion. This formula gives the classes' values for the same dexterity and level.
    let agility = (row.number("dex")?.max(0.0).sqrt() * 6.0 + row.number("level")?).floor();
    stats.extend([("accuracy", agility.into()), ("evasion", agility.into())]);
    let mut pairs = vec![
        ("id", row.non_negative_int("id")?.to_string().into()),
        ("name", row.text("name")?.into()),
        ("level", row.non_negative_int("level")?.into()),
        ("walk_speed_mps", speed_mps(row, "walkspd")?),
        ("run_speed_mps", speed_mps(row, "runspd")?),
        ("radius_m", row.number("collision_radius")?.into()),
        ("height_m", row.number("collision_height")?.into()),
        ("resources", rounded_resources(["hp", "mp"], |name| row.number(name))?),
        ("stats", inline_table(stats)),
        ("appearance", inline_table(vec![("model", row.non_negative_int("idtemplate")?.into())])),
    ];
    if !row.text("title")?.is_empty() {
        pairs.insert(2, ("title", row.text("title")?.into()));
    }
    if row.text("type")?.eq_ignore_ascii_case("L2Monster") {
        pairs.extend(monster_keys(row)?);
    } else {
        pairs.push(("temper", "unattackable".into()));
    }
    Ok(pairs)
}

fn monster_keys(row: Row<'_>) -> Result<KeyValues, Problem> {
    let mut pairs = vec![
        ("patrol_m", 6.into()),
        ("rest_s", 15.into()),
        ("experience", row.non_negative_int("exp")?.into()),
    ];
    let notice_m = row.number("aggro")?.min(VIEW_RADIUS_M);
    let faction = row.text("faction_id")?;
    if notice_m > 0.0 {
        pairs.extend([("temper", "aggressive".into()), ("notice_m", notice_m.into())]);
    }
    if !faction.is_empty() {
        pairs.extend([
            ("faction", faction.into()),
            ("call_m", row.number("faction_range")?.min(VIEW_RADIUS_M).into()),
        ]);
    }
    Ok(pairs)
}

fn convert_spawn(row: Row<'_>, npc_ids: &BTreeSet<i32>) -> Result<KeyValues, Problem> {
    let npc = row.non_negative_int("npc_templateid")?;
    if !npc_ids.contains(&npc) {
        return Err(row.problem(format!("`npc_templateid` is {npc}, which is not an `id` in npc.csv")));
    }
    let mut pairs = vec![
        ("id", row.non_negative_int("id")?.to_string().into()),
        ("npc", npc.to_string().into()),
        ("map", MAP_ID.into()),
        ("at", vec![row.number("locx")?, row.number("locz")?].into()),
        ("y", row.number("locy")?.into()),
        ("heading", row.number("heading")?.into()),
        ("count", row.non_negative_int("count")?.into()),
        ("respawn_s", (row.number("respawn_delay")? / 1000.0).into()),
    ];
    let spread_m = row.number("randomx")?.max(row.number("randomy")?);
    if spread_m > 0.0 {
        pairs.push(("spread_m", spread_m.into()));
    }
    Ok(pairs)
}

fn speed_mps(row: Row<'_>, column: &str) -> Result<Value, Problem> {
    Ok(((row.number(column)? / SPEED_UNITS_PER_MPS * 1000.0).round() / 1000.0).into())
}

fn rounded_resources<const N: usize>(
    names: [&'static str; N],
    amount: impl Fn(&str) -> Result<f64, Problem>,
) -> Result<Value, Problem> {
    let rounded_pair = |name| Ok((name, (amount(name)?.round() as i64).into()));
    names.into_iter().map(rounded_pair).collect::<Result<_, _>>().map(inline_table)
}
