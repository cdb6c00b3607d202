//! A player's hooks. Each is an errand, so it runs when no other change to the player's holdings is under way,
//! and what it stores is one deal.

use std::sync::Arc;

use glam::Vec3Swizzles;
use serde_json::Value;

use super::Subject;
use crate::model::{
    Action, Bid, Cue, Deed, Entity, EntityId, Hook, Kind, Message, Notice, Performance, Player, Refusal,
    ScriptCommand, Seq, Task, Upshot,
};
use crate::zone::combat::Combatant;
use crate::zone::items::errands;
use crate::zone::{Scene, movement};

/// How long after a migration has failed it is tried again.
const STUCK_MS: u64 = 10_000;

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
    } else if cue.hook == Hook::Use && player.entity.is_dead() {
        return Err(Refusal::Dead);
    } else if is_outdated(player, scene) {
        return Err(if scene.now_ms < player.kit.story.stuck_until_ms {
            Refusal::ScriptFailed
        } else {
            Refusal::Busy
        });
    }
    let mut performance = Performance { cue, seed: scene.rng.u64(..), upshot: None };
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
        !kit.story.cues.is_empty() || !kit.holdings.kills.is_empty() && kit.leaves_by_ms.is_none()
    }
}

/// The next hook that no command begins. Nothing else sees data that has yet to be migrated.
pub fn next(player: &mut Player, scene: &mut Scene<'_>) -> Option<Task> {
    let kit = &player.kit;
    let cue = if !is_waiting(player, scene) || scene.scripts.is_weary(scene.tick) {
        return None;
    } else if let Some(version) = scene.world.scripts.migration_after(kit.holdings.data_version) {
        Cue::new(Hook::Migrate, version.to_string())
    } else if let Some(npc) = kit.holdings.kills.keys().next().filter(|_| kit.leaves_by_ms.is_none()) {
        Cue::new(Hook::Kill, npc.clone())
    } else {
        player.kit_mut().story.cues.pop_front()?
    };
    Some(Task::Script(Performance { cue, seed: scene.rng.u64(..), upshot: None }.into()))
}

/// What the hook comes to against the holdings as they now are.
pub fn rehearse<'p>(
    performance: &'p mut Performance,
    player: &Player,
    scene: &Scene<'_>,
) -> Result<&'p Upshot, Refusal> {
    let (Performance { cue, seed, upshot: last }, holdings) = (performance, &player.kit.holdings);
    if let Some(upshot) = last.take().filter(|upshot| upshot.version == holdings.version) {
        return Ok(last.insert(upshot));
    }
    let mut asked = cue.clone();
    if cue.hook == Hook::Kill {
        asked.key = scene.world.renames.npcs.get(&*cue.key).map_or(asked.key, |id| id.as_str().into());
        asked.value = Some(Value::from(&*asked.key).to_string().into());
    }
    let subject =
        Subject { entity: &player.entity, notes: &player.kit.fighter.mind.notes, holdings: Some(holdings) };
    let mut upshot = match scene.scripts.run(&asked, subject, *seed, scene) {
        Some((upshot, _)) => upshot,
        // It would otherwise stand in the way of every other hook.
        None if cue.hook == Hook::Kill => Upshot { version: holdings.version, ..Upshot::default() },
        None => return Err(Refusal::ScriptFailed),
    };
    upshot.amendment.settled_kill = (cue.hook == Hook::Kill).then(|| cue.key.clone());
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
            // A timer that keeps starting itself must not keep a player from leaving.
            let is_last = cue.hook == Hook::Timer && kit.leaves_by_ms.is_some();
            bids.retain(|(target, bid)| !(is_last && *target == Some(id) && matches!(bid, Bid::Time { .. })));
            super::deal_out(bids, id, &mut kit.fighter.mind, scene);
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
        player.kit_mut().story.cue(cue);
    }
}

pub fn tick(player: &mut Player, scene: &mut Scene<'_>) {
    if super::has_business(&player.entity, &player.kit.fighter.mind, scene) {
        obey(player, scene);
        super::due_timers(&mut player.kit_mut().fighter.mind, scene.now_ms)
            .into_iter()
            .for_each(|it| cue(player, it, scene));
    }
    cross_areas(player, scene);
    if player.kit.story.dialogue.as_ref().is_some_and(|it| listener(player, it.npc, scene).is_err()) {
        player.kit_mut().story.dialogue = None;
    }
}

fn obey(player: &mut Player, scene: &mut Scene<'_>) {
    for bid in super::obey(&mut Combatant::of(player), scene) {
        match bid {
            Bid::Tell(text) => player.notices.push(Notice::Message(Message::OnScreen(text))),
            Bid::Send { name, json } => player.notices.push(Notice::Custom { name, json }),
            Bid::Ask(dialogue) => player.kit_mut().story.dialogue = Some(dialogue),
            Bid::Teleport(to) => movement::relocate(player, to, scene),
            _ => {}
        }
    }
}

fn cross_areas(player: &mut Player, scene: &Scene<'_>) {
    let place = player.entity.motion.place;
    let around = scene.world.map(place.map).areas.iter().filter(|it| it.area.contains(place.position.xz()));
    let mut inside: Vec<Arc<str>> = around.map(|it| it.id.clone()).collect();
    inside.sort_unstable();
    inside.dedup();
    if inside != player.kit.story.areas {
        let before = std::mem::replace(&mut player.kit_mut().story.areas, inside.clone());
        for (hook, ids, others) in [(Hook::Leave, &before, &inside), (Hook::Enter, &inside, &before)] {
            ids.iter()
                .filter(|id| !others.contains(id))
                .for_each(|id| cue(player, Cue::new(hook, id.clone()), scene));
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
