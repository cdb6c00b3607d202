//! Checks that each commit changes an object together with the player who used it, or neither.

use super::{EventCounts, RESPAWN_S};
use crate::content::seconds_to_ms;
use crate::model::ScriptData;
use crate::store::memory::StoredContents;

/// Checks one commit. `new_ore` is how much more ore there is in bags and on the ground after it.
pub fn check_commit(before: &StoredContents, after: &StoredContents, new_ore: i64, counts: &mut EventCounts) {
    let mut depletions = 0;
    for (slot, state) in after.objects.iter().filter(|(slot, _)| slot.spawn.starts_with("vein")) {
        let last_ms = before.objects.get(slot).and_then(|state| state.depleted_ms);
        if state.depleted_ms != last_ms {
            let back_ms = last_ms.map(|last_ms| last_ms + seconds_to_ms(RESPAWN_S));
            assert!(state.depleted_ms >= back_ms, "a vein was mined while it was gone");
            depletions += 1;
        }
    }
    assert_eq!(new_ore.max(0), depletions, "ore and its vein did not change together");

    let by_players = |disk: &StoredContents| total_uses(disk.inventory.values().map(|it| &*it.script_data));
    let by_objects = total_uses(after.objects.values().map(|it| &it.script_data));
    assert_eq!(by_players(after), by_objects, "players and objects have counted different uses");
    counts.object_uses += depletions as usize + by_objects - by_players(before);
}

fn total_uses<'a>(all: impl Iterator<Item = &'a ScriptData>) -> usize {
    all.filter_map(|data| data.get("uses")).map(|json| json.parse::<usize>().unwrap()).sum()
}
