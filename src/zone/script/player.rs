//! A player's hooks. Each is an errand, so it runs when no other change to the player's holdings is under way,
//! and what it stores is one deal.

use std::sync::Arc;

use serde_json::Value;

use super::{Subject, areas};
use crate::model::{
    Action, Bid, ChatLine, ConsumedEvent, Cue, Deed, Entity, EntityId, Hook, Kind, Mail, Message, Notice,
    Performance, Player, Refusal, ScriptCommand, Seq, Task, Timer, ToDirectory, Upshot,
};
use crate::zone::combat::{self, Combatant};
use crate::zone::items::errands;
use crate::zone::{Scene, movement};

/// How long after a migration has failed it is tried again.
const STUCK_MS: u64 = 10_000;
/// What other entities' hooks tell and send a player leaves this much room in its notices, for answers.
const RESERVED_NOTICES: usize = 4;

pub fn command(
    player: &mut Player,
    seq: Seq,
    command: ScriptCommand,
    scene: &mut Scene<'_>,
) -> Result<(), Refusal> {
    let text = |text: String| Value::from(text).to_string().into();
    let cue = match command {
        _ if player.kit.holdings.deeds.contains(Deed::Command(seq)) => None,
        ScriptCommand::EndTalk => None,
        ScriptCommand::Talk { npc, choice } => {
            let key = &listener(player, npc, scene)?.look.archetype.id;
            let mut offered =
                player.kit.story.dialogue.iter().filter(|it| it.npc == npc).flat_map(|it| &it.choices);
            if choice.is_some() && !offered.any(|(id, _)| Some(id) == choice.as_ref()) {
                return Err(Refusal::NoScript);
            }
            Some(Cue { other: Some(npc), value: choice.map(text), ..Cue::new(Hook::Talk, &**key) })
        }
        ScriptCommand::Slash { name, text: rest } => {
            Some(Cue { value: Some(text(rest)), ..Cue::new(Hook::Command, name) })
        }
        ScriptCommand::Custom { name, json } => {
            serde_json::from_str::<Value>(&json).or(Err(Refusal::NotJson))?;
            Some(Cue { value: Some(json), ..Cue::new(Hook::Message, name) })
        }
    };
    let Some(cue) = cue else {
        player.kit_mut().story.dialogue = None;
        player.notices.push(Notice::Done(Action::Script));
        return Ok(());
    };
    begin(player, seq, cue, scene)
}

/// Runs a command's hook at once. Only one that stores something holds up the commands behind it.
pub fn begin(player: &mut Player, seq: Seq, cue: Cue, scene: &mut Scene<'_>) -> Result<(), Refusal> {
    if !scene.world.scripts.has(cue.hook, &cue.key) {
        return Err(Refusal::NoScript);
    } else if cue.hook == Hook::Use
        && let Err(refusal) = combat::may_act(&player.entity, &player.kit.fighter)
    {
        return Err(refusal);
    } else if is_outdated(player, scene) {
        return Err(if scene.now_ms < player.kit.story.stuck_until_ms {
            Refusal::ScriptFailed
        } else {
            Refusal::Busy
        });
    }
    let mut performance = Performance { cue, seed: scene.rng.u64(..), consumed_event: None, upshot: None };
    if rehearse(&mut performance, player, scene)?.is_durable() {
        errands::begin(player, Deed::Command(seq), Task::Script(performance.into()), scene.now_ms);
    } else {
        conclude(player, &performance, Ok(()), scene);
    }
    Ok(())
}

/// Whether [`next`] may have something.
pub fn is_waiting(player: &Player, scene: &Scene<'_>) -> bool {
    let kit = &player.kit;
    if is_outdated(player, scene) {
        scene.now_ms >= kit.story.stuck_until_ms
    } else {
        !kit.story.cues.is_empty()
            || unheard_kill(player).is_some()
            || due_timer(player, scene.now_ms).is_some()
    }
}

/// Kills and timers are stored, so those of a player that is leaving wait for its next login.
fn unheard_kill(Player { kit, .. }: &Player) -> Option<&Arc<str>> {
    kit.holdings.kills.keys().next().filter(|_| kit.leaves_by_ms.is_none())
}

fn due_timer(Player { kit, .. }: &Player, now_ms: u64) -> Option<&Timer> {
    kit.holdings.timers.next_due(kit.story.entered_ms, now_ms).filter(|_| kit.leaves_by_ms.is_none())
}

/// The next hook that no command begins. Nothing else sees data that has yet to be migrated.
pub fn next(player: &mut Player, scene: &mut Scene<'_>) -> Option<Task> {
    if !is_waiting(player, scene) || scene.scripts.is_weary(scene.tick) || !player.has_room_for_answers() {
        return None;
    }
    let migration = scene.world.scripts.migration_after(player.kit.holdings.data_version);
    let (cue, consumed_event) = if let Some(version) = migration {
        (Cue::new(Hook::Migrate, version.to_string()), None)
    } else if let Some(npc) = unheard_kill(player) {
        (Cue::new(Hook::Kill, npc.clone()), Some(ConsumedEvent::Kill(npc.clone())))
    } else if let Some(cue) = player.kit_mut().story.cues.pop_front() {
        let consumed_event = areas::consumed_event(&cue, player, scene.world);
        (cue, consumed_event)
    } else {
        let timer = due_timer(player, scene.now_ms)?;
        let cue = Cue { value: timer.value.clone(), ..Cue::new(Hook::Timer, timer.name.clone()) };
        (cue, Some(ConsumedEvent::Timer(timer.clone())))
    };
    Some(Task::Script(Performance { cue, seed: scene.rng.u64(..), consumed_event, upshot: None }.into()))
}

/// Runs the hook against the current holdings. Reuses the last upshot if they have not changed.
pub fn rehearse<'p>(
    performance: &'p mut Performance,
    player: &Player,
    scene: &Scene<'_>,
) -> Result<&'p Upshot, Refusal> {
    let Performance { cue, seed, consumed_event, upshot: last } = performance;
    let holdings = &player.kit.holdings;
    if let Some(upshot) = last.take().filter(|upshot| upshot.version == holdings.version) {
        return Ok(last.insert(upshot));
    }
    let mut asked = cue.clone();
    if cue.hook == Hook::Kill {
        asked.key = scene.world.renames.npcs.get(&*cue.key).map_or(asked.key, |id| id.as_str().into());
        asked.value = Some(Value::from(&*asked.key).to_string().into());
    }
    let timer = if let Some(ConsumedEvent::Timer(timer)) = consumed_event { Some(&*timer) } else { None };
    if timer.is_some_and(|timer| !holdings.timers.iter().any(|stored| stored == timer)) {
        // Another transaction has cancelled it.
        return Err(Refusal::NoScript);
    }
    let subject =
        Subject { entity: &player.entity, mind: &player.kit.fighter.mind, kit: Some(&player.kit), timer };
    let mut upshot = match scene.scripts.run(&asked, subject, *seed, scene) {
        Some((upshot, _)) => upshot,
        // Settle the event of a failed hook, or it would block the player's other hooks.
        None if consumed_event.is_some() => Upshot { version: holdings.version, ..Upshot::default() },
        None => return Err(Refusal::ScriptFailed),
    };
    // The player's own timers are part of the transaction.
    upshot.bids.retain(|(target, bid)| match bid {
        Bid::Time(change) if *target == Some(player.entity.id) => {
            upshot.amendment.timers.push(change.clone());
            false
        }
        _ => true,
    });
    upshot.amendment.consumed_event = consumed_event.clone();
    upshot.amendment.data_version = cue.key.parse().ok().filter(|_| cue.hook == Hook::Migrate);
    Ok(last.insert(upshot))
}

/// Carries out the rest of a hook whose deal is on disk, or says why it is not.
pub fn conclude(
    player: &mut Player,
    Performance { cue, upshot, .. }: &Performance,
    outcome: Result<(), Refusal>,
    scene: &mut Scene<'_>,
) {
    let (id, kit) = (player.entity.id, player.kit_mut());
    match outcome {
        Ok(()) => {
            kit.story.dialogue.take_if(|_| cue.hook == Hook::Talk);
            let mut bids: Vec<_> = upshot.iter().flat_map(|it| it.bids.clone()).collect();
            // A muted player must not be heard through a script that passes its words on.
            if scene.now_ms < kit.story.muted_until_ms && matches!(cue.hook, Hook::Command | Hook::Message) {
                bids.retain(|(target, bid)| match bid {
                    Bid::Say(_) => false,
                    Bid::Tell(_) => *target == Some(id),
                    _ => true,
                });
            }
            Combatant::of(player).enforce_rules(&mut bids, scene);
            super::deal_out(bids, id, &mut player.kit_mut().fighter.mind, scene);
            obey(player, scene);
        }
        Err(_) if cue.hook == Hook::Migrate => kit.story.stuck_until_ms = scene.now_ms + STUCK_MS,
        Err(_) => {}
    }
    if let Some(action) = asked_by(cue.hook) {
        player
            .notices
            .push(outcome.map_or_else(|refusal| Notice::Refused(action, refusal), |()| Notice::Done(action)));
    }
}

/// A copy of the player, with the healing, effects and teleports that `upshot` asks for it.
pub fn preview(player: &Player, upshot: &Upshot, scene: &Scene<'_>) -> Player {
    let own = upshot.bids.iter().filter(|(target, _)| *target == Some(player.entity.id)).map(|(_, bid)| bid);
    let lasting = own.filter(|bid| matches!(bid, Bid::Afflict(..) | Bid::Restore(..) | Bid::Teleport(_)));
    let mut after = player.clone();
    carry_out(lasting.cloned().collect(), &mut after, scene);
    after
}

/// The request that is waiting for a hook's outcome, if any is.
pub fn asked_by(hook: Hook) -> Option<Action> {
    match hook {
        Hook::Use => Some(Action::Item),
        Hook::Talk | Hook::Command | Hook::Message => Some(Action::Script),
        _ => None,
    }
}

pub fn cue(player: &mut Player, cue: Cue, scene: &Scene<'_>) {
    if scene.world.scripts.has(cue.hook, &cue.key) {
        player.kit_mut().story.cues.push_back(cue);
    }
}

pub fn tick(player: &mut Player, scene: &mut Scene<'_>) {
    if super::has_business(&player.entity, &player.kit.fighter.mind, scene) {
        obey(player, scene);
    }
    areas::update(player, None, scene);
    if player.kit.story.dialogue.as_ref().is_some_and(|it| listener(player, it.npc, scene).is_err()) {
        player.kit_mut().story.dialogue = None;
    }
}

fn obey(player: &mut Player, scene: &mut Scene<'_>) {
    let mut bids = super::take_bids(&mut Combatant::of(player), scene);
    if scene.now_ms < player.kit.story.muted_until_ms {
        bids.retain(|bid| !matches!(bid, Bid::Say(_)));
    }
    for bid in &bids {
        if let Bid::Say(text) = bid {
            let line = ChatLine {
                at_ms: scene.now_ms,
                from: player.entity.look.name.clone(),
                channel: "say".into(),
                to: String::new(),
                text: text.clone(),
            };
            scene.outbox.push(Mail::Directory(ToDirectory::Said(line)));
        }
    }
    carry_out(bids, player, scene);
}

fn carry_out(bids: Vec<Bid>, player: &mut Player, scene: &Scene<'_>) {
    for bid in super::carry_out(bids, &mut Combatant::of(player), scene) {
        match bid {
            Bid::Tell(_) | Bid::Send { .. } if player.notices.room() <= RESERVED_NOTICES => {}
            // It is as good as gone, and more to store would keep it in the world.
            Bid::Time(_) if player.kit.may_leave(scene.now_ms) => {}
            Bid::Time(change) => player.kit_mut().story.timer_changes.push(change),
            Bid::Tell(text) => player.notices.push(Notice::Message(Message::OnScreen(text))),
            Bid::Send { name, json } => player.notices.push(Notice::Custom { name, json }),
            Bid::Ask(dialogue) => player.kit_mut().story.dialogue = Some(dialogue),
            Bid::Teleport(to) => movement::relocate(player, to, scene),
            _ => {}
        }
    }
}

/// An NPC that the player can talk to.
fn listener<'s>(player: &Player, npc: EntityId, scene: &Scene<'s>) -> Result<&'s Entity, Refusal> {
    let npc = &scene.sight.find(npc).ok_or(Refusal::UnknownTarget)?.entity;
    let reach_m = scene.world.item_rules.trade_m + npc.look.archetype.radius_m;
    match npc.look.kind {
        _ if player.entity.is_dead() => Err(Refusal::Dead),
        _ if npc.is_dead() => Err(Refusal::TargetDead),
        _ if !player.footing().is_near(npc.motion.place, reach_m) => Err(Refusal::OutOfRange),
        Kind::Npc { talks: true, .. } => Ok(npc),
        _ => Err(Refusal::NoScript),
    }
}

fn is_outdated(player: &Player, scene: &Scene<'_>) -> bool {
    player.kit.holdings.data_version < scene.world.scripts.data_version()
}
