//! A world's identity: what its stored data and browsers know it by.

use super::checker::Checker;
use super::schema::WorldFile;
use super::world::World;

const MAX_ID_BYTES: usize = 256;

/// Checks the world's `id`, or the `name` that stands in for it.
pub fn check(file: &WorldFile, checker: &mut Checker<'_>) {
    let (value, subject) = match &file.id {
        Some(id) => (id, "`id`"),
        None => (&file.name, "a world with no `id` is known by its `name`, which"),
    };
    let text = value.get_ref();
    if text.trim().is_empty() || text.len() > MAX_ID_BYTES || text.contains(char::is_control) {
        let rule =
            format!("must not be blank, and has at most {MAX_ID_BYTES} bytes and no control characters");
        checker.error(&value.span(), format!("{subject} {rule}"));
    }
}

/// Refuses a reload that would make the running world another one.
pub fn check_unchanged(new: &World, old: &World, checker: &mut Checker<'_>) {
    let old_identity = old.identity();
    if new.identity() == old_identity {
        return;
    }
    let advice = match old.id {
        Some(_) => format!("keep `id = {old_identity:?}`"),
        None => {
            format!("to rename a world that has no `id`, set `id` to the old name: `id = {old_identity:?}`")
        }
    };
    let problem = format!("stored data knows this world as {old_identity:?}, not {:?}", new.identity());
    checker.error_in_file("world.toml", format!("{problem}; {advice}"));
}

/// The lines of `world.toml` that give a new world an id of its own.
pub fn new_id_toml() -> String {
    let id = getrandom::u64().expect("the operating system provides randomness");
    format!(
        "# Stored data and browsers know the world by this. Keep it when you rename the world.\nid = \"{id:016x}\"\n"
    )
}
