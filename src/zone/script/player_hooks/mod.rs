//! A player's hooks. Each is a pending transaction: it runs when no other change to the player's inventory is under
//! way, and all that it stores commits together.

mod commands;
mod effects;
mod plan;
mod queue;
mod reads;
mod transaction;

pub use self::commands::{begin, command};
pub use self::effects::preview;
pub use self::plan::{HookProgress, plan_hook};
pub use self::queue::{is_waiting, next, queue_hook};
pub use self::reads::HookReads;
pub use self::transaction::{apply_hook, awaiting_request, is_spending, run_hook};
use super::{areas, has_pending_work};
use crate::model::{Player, Window};
use crate::zone::TickContext;

/// Applies the player's waiting effects, updates its areas, and closes the dialogue and the windows of an NPC or an
/// object that is out of reach.
pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    if has_pending_work(&player.entity, &player.state.combat.script_state, context) {
        effects::apply_effects(player, context);
    }
    areas::update(player, None, context);
    if let Some(dialogue) = &player.state.player_script.dialogue
        && commands::find_interactable(player, dialogue.npc, context).is_err()
    {
        player.state_mut().player_script.dialogue = None;
    }
    let is_out_of_reach = |window: &Window| {
        window.anchor.is_some_and(|id| commands::find_interactable(player, id, context).is_err())
    };
    let windows = player.state.player_script.windows.iter();
    let closing: Vec<_> =
        windows.filter(|(_, window)| is_out_of_reach(window)).map(|(name, _)| name.clone()).collect();
    for name in closing {
        player.state_mut().player_script.windows.remove(&name);
    }
}
