//! Which areas a player is in, and the hooks that entering and leaving them run.
//!
//! An area that has an `on.leave` is stored with the transaction of its `on.enter`. So every entry has its exit,
//! also after a logout or a crash.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use crate::content::World;
use crate::model::{ConsumedEvent, Cue, Hook, Player, Rect, Story, Task};
use crate::zone::Scene;
use crate::zone::items::errands;

/// Queues the hooks for a player that has just moved in a straight line from `from`, or else appeared where it is.
pub fn update(player: &mut Player, from: Option<Vec2>, scene: &Scene<'_>) {
    let place = player.entity.motion.place;
    let areas = &scene.world.map(place.map).areas;
    let before = &player.kit.story.areas;
    if areas.is_empty() && before.is_empty() {
        return;
    }
    let ids = |is_wanted: &dyn Fn(Rect) -> bool| -> BTreeSet<Arc<str>> {
        areas.iter().filter(|it| is_wanted(it.area)).map(|it| it.id.clone()).collect()
    };
    let to = place.position.xz();
    let inside = ids(&|area| area.contains(to));
    let crossed = ids(&|area| from.is_some_and(|from| area.is_crossed(from, to)));

    let mut cues: Vec<_> = before.difference(&inside).map(|id| Cue::new(Hook::Leave, id.clone())).collect();
    for id in crossed.iter().filter(|id| !before.contains(*id) && !inside.contains(*id)) {
        cues.extend([Hook::Enter, Hook::Leave].map(|hook| Cue::new(hook, id.clone())));
    }
    cues.extend(inside.difference(before).map(|id| Cue::new(Hook::Enter, id.clone())));
    // With the queue full nothing changes, so the difference is found again once there is room.
    if cues.is_empty() || player.kit.story.cues.len() >= Story::MAX_CUES {
        return;
    }
    cues.retain(|cue| {
        scene.world.scripts.has(cue.hook, &cue.key) || consumed_event(cue, player, scene.world).is_some()
    });
    let story = &mut player.kit_mut().story;
    story.areas = inside;
    story.cues.extend(cues);
}

/// What the hook's transaction must store about the area, if anything.
pub fn consumed_event(cue: &Cue, player: &Player, world: &World) -> Option<ConsumedEvent> {
    match cue.hook {
        Hook::Enter if world.scripts.has(Hook::Leave, &cue.key) => {
            Some(ConsumedEvent::Entered(cue.key.clone()))
        }
        Hook::Leave if player.kit.holdings.areas.contains(&cue.key) => {
            Some(ConsumedEvent::Left(cue.key.clone()))
        }
        _ => None,
    }
}

/// Whether the player's commands should wait for an area's hook, so that those which arrive in a bunch have the
/// outcome that they would have had on time. They do not wait long for a slow store.
pub fn holds_up_commands(player: &Player, scene: &Scene<'_>) -> bool {
    let is_about_area = |cue: &Cue| matches!(cue.hook, Hook::Enter | Hook::Leave);
    let is_queued = player.kit.story.cues.iter().any(is_about_area);
    match player.kit.errand.as_ref().map(|errand| &errand.task) {
        None => is_queued && super::player::is_waiting(player, scene),
        Some(Task::Script(run)) if is_about_area(&run.cue) => errands::must_wait(player, scene.now_ms),
        Some(_) => {
            is_queued && super::player::is_waiting(player, scene) && errands::must_wait(player, scene.now_ms)
        }
    }
}

/// For a player that has gone back to an earlier state: it is in the areas that are stored, whatever it remembers.
pub fn restore(player: &mut Player, world: &World) {
    let kit = player.kit_mut();
    kit.story.areas.retain(|id| !world.scripts.has(Hook::Leave, id));
    kit.story.areas.extend(kit.holdings.areas.iter().cloned());
}
