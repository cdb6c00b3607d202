//! Sees each change to a player's items through, one at a time.
//!
//! The outcome of a deal is read from the holdings: once their version has passed the deal's, either they
//! list its deed or it can never take effect. That holds however often it was sent, and after a crash.

use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tracing::warn;

use super::{grants, plans, trading};
use crate::content::World;
use crate::model::{
    Action, Amendment, Cue, Deal, Deed, Errand, Fighter, Holdings, ItemCommand, Mail, Notice, Performance,
    Player, Refusal, Seq, Standing, Task, ToStore, Upshot,
};
use crate::zone::combat::Combatant;
use crate::zone::fitting::refit;
use crate::zone::saving::standing_of;
use crate::zone::script::{areas, player as scripts};
use crate::zone::{Resident, Scene};

const RESEND_MS: u64 = 300;
/// How long a command waits for the errand before it, holding up those behind.
const PATIENCE_MS: u64 = 1000;
/// How long one half of a trade waits for the other before it is withdrawn, to let a handover through.
const PLEDGE_MS: u64 = 2000;
/// A deal fails if the holdings or the ground changed first. It is then planned again, this often.
const MAX_ATTEMPTS: u32 = 3;

/// A deal that is with the store. Until it is answered the player cannot leave the zone.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    deal: Deal,
    pub since_ms: u64,
    resend_ms: u64,
}

/// Whether a command about items should be left for a later tick.
pub fn must_wait(player: &Player, now_ms: u64) -> bool {
    player.kit.errand.as_ref().is_some_and(|errand| now_ms < errand.since_ms + PATIENCE_MS)
}

/// After a crash it may be the replay of a command that was carried out.
pub fn ask(player: &mut Player, seq: Seq, command: ItemCommand, world: &World, now_ms: u64) {
    let holdings = &player.kit.holdings;
    let consumed = match (command, &holdings.deeds.last_consumed) {
        (ItemCommand::Use(_), Some((stored, item))) if *stored == seq => Some(item.clone()),
        (ItemCommand::Use(id), _) => holdings.stack(id).map(|stack| stack.item.clone()),
        _ => None,
    };
    player.kit_mut().errand =
        Some(Errand { consumed, ..errand(Deed::Command(seq), Task::Item(command), now_ms) });
    finish_if_done(player, world, now_ms);
}

pub fn begin(player: &mut Player, deed: Deed, task: Task, now_ms: u64) {
    player.kit_mut().errand = Some(errand(deed, task, now_ms));
}

/// Returns any deal to send again at once.
pub fn receive(resident: &mut Resident, holdings: Arc<Holdings>, world: &World, now_ms: u64) -> Option<Mail> {
    let Resident { player, pending, .. } = resident;
    if holdings.version <= player.kit.holdings.version {
        return None;
    }
    let before = mem::replace(&mut player.kit_mut().holdings, holdings.clone());
    let overtaken = pending.take_if(|pending| holdings.version > pending.deal.version);
    reconcile(player, world, now_ms);

    // Whether a kill's experience gets to the store first depends on which zone has the NPC. It must cost no tick.
    let is_only_a_kill = holdings.version == before.version + 1
        && holdings.deeds == before.deeds
        && (holdings.experience != before.experience
            || holdings.kills != before.kills
            || holdings.timers != before.timers);
    let deal = overtaken
        .map(|it| it.deal)
        .filter(|deal| is_only_a_kill && deal.deed.is_some() && deal.pact.is_none())?;
    let deal = Deal { version: holdings.version, ..deal };
    *pending = Some(Pending { deal: deal.clone(), since_ms: now_ms, resend_ms: now_ms + RESEND_MS });
    Some(Mail::Store(ToStore::Deal(deal.into())))
}

/// Brings the rest of a player in line with its holdings. One that rejoins can have any that are newer.
pub fn reconcile(player: &mut Player, world: &World, now_ms: u64) {
    refit(&mut player.entity, &player.kit, world);
    finish_if_done(player, world, now_ms);
    trading::finish_if_made(player);
    // It has gone back to before hooks that are on disk. Those that it has waiting may be the very same.
    if let Some(last) =
        player.kit.holdings.deeds.last_cue.filter(|last| last.is_after(player.kit.story.number))
    {
        let story = &mut player.kit_mut().story;
        story.number = last;
        story.cues.clear();
        story.timer_changes.clear();
        areas::restore(player, world);
    }
}

/// A player that is waiting to be handed over starts no deal, and takes its errand along.
pub fn tick(
    Resident { player, pending, is_astray, renamed_version, is_owed_a_hook, has_just_stored_timers, .. }: &mut Resident,
    scene: &mut Scene<'_>,
) {
    finish_script_if_done(player, scene);
    let is_commanded =
        matches!(player.kit.errand, Some(Errand { deed: Deed::Command(_) | Deed::Shot(_), .. }));
    *is_owed_a_hook = is_commanded && scripts::is_waiting(player, scene);
    if player.kit.errand.is_none() {
        let Some(errand) = next_errand(player, renamed_version, *has_just_stored_timers, scene) else {
            return;
        };
        *has_just_stored_timers = matches!(errand.task, Task::Timers(_));
        player.kit_mut().errand = Some(errand);
    }
    finish_if_done(player, scene.world, scene.now_ms);
    if pending.is_none() && !*is_astray {
        *pending = attempt(player, scene).map(|deal| Pending { deal, since_ms: scene.now_ms, resend_ms: 0 });
    }
    let Some(Pending { deal, since_ms, resend_ms }) = pending else { return };
    if deal.pact.is_some() && (scene.now_ms >= *since_ms + PLEDGE_MS || !trading::stands(player, deal, scene))
    {
        deal.withdraw();
        *resend_ms = 0;
    }
    if scene.now_ms >= *resend_ms {
        *resend_ms = scene.now_ms + RESEND_MS;
        scene.outbox.push(Mail::Store(ToStore::Deal(Box::new(deal.clone()))));
    }
}

fn errand(deed: Deed, task: Task, since_ms: u64) -> Errand {
    Errand { deed, task, consumed: None, since_ms, attempts: 0 }
}

/// The errands that no command starts.
fn next_errand(
    player: &mut Player,
    renamed_version: &mut Option<u64>,
    has_just_stored_timers: bool,
    scene: &mut Scene<'_>,
) -> Option<Errand> {
    let (kit, now_ms, renames) = (&player.kit, scene.now_ms, &scene.world.renames.items);
    if let Some(swing) = kit.fighter.swing.as_ref().filter(|swing| swing.owes_ammo) {
        return Some(errand(Deed::Shot(swing.number), Task::Ammo, now_ms));
    } else if let Some(consent) =
        kit.trade.as_ref().filter(|it| it.agreed().is_some()).and_then(|it| it.mine.consent)
    {
        return Some(errand(Deed::Command(consent.command), Task::Trade, now_ms));
    }
    let is_unchecked = renamed_version.replace(kit.holdings.version) != Some(kit.holdings.version);
    let is_misnamed =
        is_unchecked && kit.holdings.stacks.iter().any(|stack| renames.contains_key(&*stack.item));
    let task = if is_misnamed {
        Task::Rename
    } else if kit.story.timer_changes.is_empty()
        || has_just_stored_timers && scripts::is_waiting(player, scene)
    {
        scripts::next(player, scene)?
    } else {
        Task::Timers(mem::take(&mut player.kit_mut().story.timer_changes))
    };
    let number = &mut player.kit_mut().story.number;
    *number = number.next();
    Some(errand(Deed::Cue(*number), task, now_ms))
}

/// Plans the errand's next deal, or ends the errand.
fn attempt(player: &mut Player, scene: &mut Scene<'_>) -> Option<Deal> {
    let mut errand = player.kit_mut().errand.take()?;
    let plan = match &mut errand.task {
        Task::Item(command) => plans::command(*command, player, scene),
        Task::Ammo => {
            let swing =
                player.kit.fighter.swing.as_ref().filter(|it| Deed::Shot(it.number) == errand.deed)?;
            plans::shot(swing, player)
        }
        Task::Trade => trading::plan(player, scene)?,
        Task::Rename => Ok(grants::rename(player, scene.world)),
        Task::Timers(_) => Ok(plans::Plan { verb: "script", moves: Vec::new(), pact: None }),
        Task::Script(performance) => perform(Arc::make_mut(performance), player, scene)?,
    };
    match plan.and_then(|plan| if errand.attempts < MAX_ATTEMPTS { Ok(plan) } else { Err(Refusal::Busy) }) {
        Ok(plans::Plan { verb, moves, pact }) => {
            let deal = Deal {
                character: player.character,
                epoch: player.entity.epoch,
                version: player.kit.holdings.version,
                zone: scene.zone,
                deed: Some(errand.deed),
                verb: verb.into(),
                at_ms: scene.now_ms,
                moves,
                amendment: amendment(&errand.task),
                consumed: errand.consumed.clone(),
                standing: standing_after(&errand, player, scene),
                pact,
            };
            // Nobody is there to ask again for what no command began.
            let attempts = errand.attempts + u32::from(!matches!(errand.deed, Deed::Cue(_)));
            player.kit_mut().errand = Some(Errand { attempts, ..errand });
            return Some(deal);
        }
        Err(refusal) => match errand.task {
            Task::Item(_) => player.refuse(Action::Item, refusal),
            Task::Ammo => {
                player.kit_mut().fighter.swing = None;
                player.refuse(Action::Attack, refusal);
            }
            Task::Trade => trading::end(player, Err(refusal)),
            Task::Rename | Task::Timers(_) => {}
            Task::Script(performance) => scripts::conclude(player, &performance, Err(refusal), scene),
        },
    }
    None
}

/// `None` if it stores nothing, and so is over.
fn perform(
    performance: &mut Performance,
    player: &mut Player,
    scene: &mut Scene<'_>,
) -> Option<Result<plans::Plan, Refusal>> {
    let can_refuse = scripts::asked_by(performance.cue.hook).is_some();
    match scripts::rehearse(performance, player, scene) {
        Ok(upshot) if !upshot.is_durable() => {
            scripts::conclude(player, performance, Ok(()), scene);
            None
        }
        Ok(upshot) => {
            let plan = grants::script(&upshot.items, can_refuse, player, scene.world);
            if plan.is_err() && !can_refuse {
                let (name, Cue { hook, key, .. }) = (&*player.entity.look.name, &performance.cue);
                warn!(
                    player = name,
                    ?hook,
                    key = &**key,
                    "a script's gifts do not fit, so it has changed nothing"
                );
                // The event is settled all the same, or it would block the player's other hooks.
                if let Some(upshot) =
                    performance.upshot.as_mut().filter(|_| performance.consumed_event.is_some())
                {
                    let amendment = Amendment {
                        consumed_event: performance.consumed_event.clone(),
                        ..Amendment::default()
                    };
                    *upshot = Upshot { version: upshot.version, amendment, ..Upshot::default() };
                    return Some(grants::script(&upshot.items, can_refuse, player, scene.world));
                }
            }
            Some(plan)
        }
        Err(refusal) => Some(Err(refusal)),
    }
}

fn amendment(task: &Task) -> Amendment {
    match task {
        Task::Script(run) => run.upshot.as_ref().map(|upshot| upshot.amendment.clone()).unwrap_or_default(),
        Task::Timers(changes) => Amendment { timers: changes.clone(), ..Amendment::default() },
        Task::Item(_) | Task::Ammo | Task::Trade | Task::Rename => Amendment::default(),
    }
}

/// The player as it will be once a consumable or a hook has had its effect. `None` for any other errand.
fn standing_after(errand: &Errand, player: &Player, scene: &Scene<'_>) -> Option<Standing> {
    let after = match (&errand.task, &errand.consumed) {
        (Task::Script(run), _) => scripts::preview(player, run.upshot.as_ref()?, scene),
        (_, Some(item)) => {
            let mut after = player.clone();
            consume(&mut after, item, scene.world, scene.now_ms);
            after
        }
        (_, None) => return None,
    };
    Some(standing_of(&after, scene.world))
}

/// What follows a script's deal needs a scene, so it waits for the player's turn.
pub fn finish_script_if_done(player: &mut Player, scene: &mut Scene<'_>) {
    if let Some(Errand { deed, task: Task::Script(performance), .. }) = &player.kit.errand
        && player.kit.holdings.deeds.contains(*deed)
    {
        let performance = performance.clone();
        player.kit_mut().errand = None;
        scripts::conclude(player, &performance, Ok(()), scene);
    }
}

fn finish_if_done(player: &mut Player, world: &World, now_ms: u64) {
    let kit = &player.kit;
    let Some(errand) = kit
        .errand
        .clone()
        .filter(|errand| kit.holdings.deeds.contains(errand.deed) && !matches!(errand.task, Task::Script(_)))
    else {
        return;
    };
    let kit = player.kit_mut();
    kit.errand = None;
    match errand.task {
        Task::Item(_) => {
            errand.consumed.iter().for_each(|item| consume(player, item, world, now_ms));
            player.notices.push(Notice::Done(Action::Item));
        }
        Task::Ammo => {
            let paid = kit.fighter.swing.iter_mut().filter(|swing| Deed::Shot(swing.number) == errand.deed);
            paid.for_each(|swing| swing.owes_ammo = false);
        }
        Task::Trade => trading::end(player, Ok(())),
        Task::Rename | Task::Timers(_) | Task::Script(_) => {}
    }
}

fn consume(player: &mut Player, item: &str, world: &World, now_ms: u64) {
    let consumable = world.goods.items.get(item).and_then(|item| item.consumable.as_ref());
    let Some(consumable) = consumable.filter(|_| !player.entity.is_dead()) else { return };
    let mut combatant = Combatant::of(player);
    combatant.fighter.ready_ms[Fighter::CONSUMABLES] = now_ms + consumable.cooldown_ms;
    consumable.effect.iter().for_each(|effect| combatant.afflict(effect, combatant.attacker(), now_ms));
    refit(&mut player.entity, &player.kit, world);
    for (name, amount) in &consumable.restores {
        player.entity.set_resource(name, player.entity.resource(name).saturating_add(*amount));
    }
}
