//! Applies script effects to a player.

use crate::model::{
    ChatLine, EntityId, Envelope, HookOutput, Message, Notice, Player, ScriptEffect, ToDirectory,
};
use crate::zone::combat::Combatant;
use crate::zone::script::effects::{apply_common_effects, take_script_effects};
use crate::zone::{TickContext, movement};

/// The room in a player's notices that `tell` and `send` from other entities' hooks must leave for answers.
const RESERVED_NOTICES: usize = 4;

/// A copy of the player, with the healing, effects and teleports that `output` asks for it.
pub fn preview(player: &Player, output: &HookOutput, context: &TickContext<'_>) -> Player {
    let is_own = |target: Option<EntityId>| target == Some(player.entity.id);
    let saved = output
        .script_effects
        .iter()
        .filter(|(target, effect)| is_own(*target) && changes_saved_state(effect));
    let mut after = player.clone();
    apply_to_player(saved.map(|(_, effect)| effect.clone()).collect(), &mut after, context);
    after
}

fn changes_saved_state(effect: &ScriptEffect) -> bool {
    match effect {
        ScriptEffect::ApplyEffect(..) | ScriptEffect::Restore(..) | ScriptEffect::Teleport(_) => true,
        ScriptEffect::Say(_)
        | ScriptEffect::ChangeTimer(_)
        | ScriptEffect::Tell(_)
        | ScriptEffect::Ask(_)
        | ScriptEffect::Send { .. }
        | ScriptEffect::WalkTo(_)
        | ScriptEffect::Attack(_)
        | ScriptEffect::Summon { .. } => false,
    }
}

/// Applies the effects that wait for the player, from its own hooks and from other entities'.
pub(super) fn apply_effects(player: &mut Player, context: &mut TickContext<'_>) {
    let mut script_effects = take_script_effects(&mut Combatant::of(player), context);
    if context.now_ms < player.state.player_script.muted_until_ms {
        script_effects.retain(|script_effect| script_effect.speech().is_none());
    }
    for text in script_effects.iter().filter_map(ScriptEffect::speech) {
        let line = ChatLine {
            at_ms: context.now_ms,
            from: player.entity.info.name.clone(),
            channel: "say".into(),
            to: String::new(),
            text: text.clone(),
        };
        context.outbox.push(Envelope::Directory(ToDirectory::Said(line)));
    }
    apply_to_player(script_effects, player, context);
}

fn apply_to_player(script_effects: Vec<ScriptEffect>, player: &mut Player, context: &TickContext<'_>) {
    for script_effect in apply_common_effects(script_effects, &mut Combatant::of(player), context) {
        match script_effect {
            ScriptEffect::Tell(_) | ScriptEffect::Send { .. }
                if player.notices.room() <= RESERVED_NOTICES => {}
            // The player is about to leave, and more to store would keep it in the world.
            ScriptEffect::ChangeTimer(_) if player.state.may_leave(context.now_ms) => {}
            ScriptEffect::ChangeTimer(change) => player.state_mut().player_script.timer_changes.push(change),
            ScriptEffect::Tell(text) => player.notices.push(Notice::Message(Message::OnScreen(text))),
            ScriptEffect::Send { name, json } => player.notices.push(Notice::Custom { name, json }),
            ScriptEffect::Ask(dialogue) => player.state_mut().player_script.dialogue = Some(dialogue),
            ScriptEffect::Teleport(to) => movement::relocate(player, to, context),
            // These have been applied already.
            ScriptEffect::Say(_) | ScriptEffect::ApplyEffect(..) | ScriptEffect::Restore(..) => {}
            // These are for NPCs and zones.
            ScriptEffect::WalkTo(_) | ScriptEffect::Attack(_) | ScriptEffect::Summon { .. } => {}
        }
    }
}
