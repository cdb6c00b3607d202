//! Applies script effects to a player.

use crate::model::{
    Action, Channel, ChatLine, CombatEffect, Envelope, HookOutput, Message, Notice, Player, PlayerEffect,
    Refusal, ScriptEffect, ToDirectory, Window,
};
use crate::zone::combat::Combatant;
use crate::zone::script::{UnhandledEffect, apply_common_effect, take_script_effects};
use crate::zone::stats::recalculate_stats;
use crate::zone::{TickContext, movement, npc, player_combat, travel};

/// The room in a player's notices that `tell` and `send` from other entities' hooks must leave for answers.
const RESERVED_NOTICES: usize = 4;

/// A copy of the player, with the changes that `output` asks for to what is saved of it.
pub fn preview(player: &Player, output: &HookOutput, context: &TickContext<'_>) -> Player {
    let mut after = player.clone();
    for effect in output.effects_on(player.entity.id).filter(|effect| changes_saved_state(effect)) {
        if let Some(effect) = apply_common_effect(effect.clone(), &mut Combatant::of(&mut after), context) {
            apply_unhandled_effect(effect, &mut after, context);
        }
    }
    after
}

fn changes_saved_state(effect: &ScriptEffect) -> bool {
    match effect {
        ScriptEffect::Combat(effect) => matches!(effect, CombatEffect::Vitals(_) | CombatEffect::Teleport(_)),
        ScriptEffect::Player(effect) => matches!(effect, PlayerEffect::Revive(_) | PlayerEffect::SetPet(_)),
        ScriptEffect::Say(_)
        | ScriptEffect::ChangeTimer(_)
        | ScriptEffect::SetData(..)
        | ScriptEffect::Npc(_)
        | ScriptEffect::Object(_)
        | ScriptEffect::SpawnNpc { .. }
        | ScriptEffect::Publish(_) => false,
    }
}

/// Applies the effects that wait for the player, from its own hooks and from other entities'.
pub(super) fn apply_effects(player: &mut Player, context: &mut TickContext<'_>) {
    let mut has_changed_data = false;
    let was_casting = player.state.combat.is_casting();
    for script_effect in take_script_effects(&mut Combatant::of(player), context) {
        if let ScriptEffect::Say(text) = &script_effect {
            if context.now_ms < player.state.player_script.muted_until_ms {
                continue;
            }
            let line = ChatLine {
                at_ms: context.now_ms,
                from: player.entity.info.name.clone(),
                channel: "say".into(),
                to: String::new(),
                text: text.default.clone(),
            };
            context.outbox.push(Envelope::Directory(ToDirectory::Said(line)));
        }
        has_changed_data |= matches!(script_effect, ScriptEffect::SetData(..));
        match apply_common_effect(script_effect, &mut Combatant::of(player), context) {
            Some(UnhandledEffect::Damage { by, from, amount }) => {
                let damage = Combatant::of(player).take_script_damage(by, from, amount, false, context);
                player_combat::react_to_damage(player, damage, context);
            }
            Some(effect) => apply_unhandled_effect(effect, player, context),
            None => {}
        }
    }
    if was_casting && !player.state.combat.is_casting() {
        player.refuse(Action::Attack, Refusal::Interrupted);
    }
    if Combatant::of(player).take_effects_changed() || has_changed_data {
        recalculate_stats(&mut player.entity, &player.state, context.world);
    }
}

fn apply_unhandled_effect(effect: UnhandledEffect, player: &mut Player, context: &TickContext<'_>) {
    match effect {
        // The player is about to leave, and more to store would keep it in the world.
        UnhandledEffect::PlayerTimer(_) if player.state.may_leave(context.now_ms) => {}
        UnhandledEffect::PlayerTimer(change) => player.state_mut().player_script.timer_changes.push(change),
        UnhandledEffect::Push(offset) => movement::push(player, offset, context),
        UnhandledEffect::Teleport(to) => movement::relocate(player, to, context),
        UnhandledEffect::Player(effect) => apply_player_effect(effect, player, context),
        // Damage runs hooks, so the caller has applied it. The rest is for NPCs.
        UnhandledEffect::Damage { .. } | UnhandledEffect::Npc(_) => {}
    }
}

fn apply_player_effect(effect: PlayerEffect, player: &mut Player, context: &TickContext<'_>) {
    match effect {
        PlayerEffect::Tell(_) | PlayerEffect::Send { .. } | PlayerEffect::Chat { .. }
            if player.notices.room() <= RESERVED_NOTICES => {}
        PlayerEffect::Tell(text) => player.notices.push(Notice::Message(Message::OnScreen(text))),
        PlayerEffect::Send { name, json } => player.notices.push(Notice::Custom { name, json }),
        PlayerEffect::Chat { channel, text } => player.notices.push(Notice::Chat { channel, text }),
        PlayerEffect::Ask(dialogue) => player.state_mut().player_script.dialogue = Some(dialogue),
        PlayerEffect::SetWindow(name, window) => {
            let windows = &mut player.state_mut().player_script.windows;
            windows.remove(&name);
            if let Some(window) = window {
                if windows.len() == Window::MAX_OPEN {
                    windows.pop_first();
                }
                windows.insert(name, window);
            }
        }
        PlayerEffect::JoinChannel { channel, may_chat } => {
            let channels = &mut player.state_mut().player_script.channels;
            if channels.len() < Channel::MAX_JOINED || channels.contains_key(&channel) {
                channels.insert(channel, may_chat);
            }
        }
        PlayerEffect::LeaveChannel(channel) => _ = player.state_mut().player_script.channels.remove(&channel),
        PlayerEffect::EnterInstance(entry) => travel::queue_instance_teleport(player, *entry),
        PlayerEffect::Revive(share) => player_combat::revive(player, share),
        PlayerEffect::SetPet(template) => npc::pet::replace(player, template, context.now_ms),
    }
}
