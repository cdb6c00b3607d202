//! Sees each change to a player's items through, one at a time.
//!
//! The outcome of a deal is read from the holdings: once their version has passed the deal's, either they
//! list its deed or it can never take effect. That holds however often it was sent, and after a crash.

use std::mem;
use std::sync::Arc;

use super::{plans, trading};
use crate::content::World;
use crate::model::{
    Action, Deal, Deed, Errand, Fighter, Holdings, ItemCommand, Mail, Notice, Player, Refusal, Seq, Task,
    ToStore,
};
use crate::zone::combat::Combatant;
use crate::zone::{Resident, Scene};

const RESEND_MS: u64 = 300;
/// How long a command waits for the errand before it, holding up those behind.
const PATIENCE_MS: u64 = 1000;
/// How long one half of a trade waits for the other before it is withdrawn, to let a handover through.
const PLEDGE_MS: u64 = 2000;
/// A deal fails if the holdings or the ground changed first. It is then planned again, this often.
const MAX_ATTEMPTS: u32 = 3;

/// A deal that is with the store. Until it is answered the player cannot leave the zone.
pub struct Pending {
    deal: Deal,
    resend_ms: u64,
}

/// Whether a command about items should be left for a later tick.
pub fn must_wait(player: &Player, now_ms: u64) -> bool {
    player.kit.errand.as_ref().is_some_and(|errand| now_ms < errand.since_ms + PATIENCE_MS)
}

/// After a crash it may be the replay of a command that was carried out.
pub fn ask(player: &mut Player, seq: Seq, command: ItemCommand, world: &World, now_ms: u64) {
    let used = if let ItemCommand::Use(id) = command { player.kit.holdings.stack(id) } else { None };
    let consumed = used.map(|stack| stack.item.clone());
    player.kit_mut().errand =
        Some(Errand { consumed, ..errand(Deed::Command(seq), Task::Item(command), now_ms) });
    finish_if_done(player, world, now_ms);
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
    let is_only_experience =
        holdings.version == before.version + 1 && holdings.experience != before.experience;
    let deal = overtaken
        .map(|it| it.deal)
        .filter(|deal| is_only_experience && deal.deed.is_some() && deal.pact.is_none())?;
    let deal = Deal { version: holdings.version, ..deal };
    *pending = Some(Pending { deal: deal.clone(), resend_ms: now_ms + RESEND_MS });
    Some(Mail::Store(ToStore::Deal(deal.into())))
}

/// Brings the rest of a player in line with its holdings. One that rejoins can have any that are newer.
pub fn reconcile(player: &mut Player, world: &World, now_ms: u64) {
    world.refit(&mut player.entity, &player.kit);
    finish_if_done(player, world, now_ms);
    trading::finish_if_made(player);
}

/// A player that is waiting to be handed over starts no deal, and takes its errand along.
pub fn tick(Resident { player, pending, is_astray, .. }: &mut Resident, scene: &mut Scene<'_>) {
    if player.kit.errand.is_none() {
        let Some(errand) = next_errand(player, scene.now_ms) else { return };
        player.kit_mut().errand = Some(errand);
    }
    finish_if_done(player, scene.world, scene.now_ms);
    if pending.is_none() && !*is_astray {
        *pending = attempt(player, scene).map(|deal| Pending { deal, resend_ms: 0 });
    }
    let Some(Pending { deal, resend_ms }) = pending else { return };
    if deal.pact.is_some()
        && (scene.now_ms >= deal.at_ms + PLEDGE_MS || !trading::stands(player, deal, scene))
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
fn next_errand(Player { kit, .. }: &Player, now_ms: u64) -> Option<Errand> {
    if let Some(swing) = kit.fighter.swing.as_ref().filter(|swing| swing.owes_ammo) {
        return Some(errand(Deed::Shot(swing.number), Task::Ammo, now_ms));
    }
    let consent = kit.trade.as_ref().filter(|trade| trade.agreed().is_some())?.mine.consent?;
    Some(errand(Deed::Command(consent.command), Task::Trade, now_ms))
}

/// Plans the errand's next deal, or ends the errand.
fn attempt(player: &mut Player, scene: &Scene<'_>) -> Option<Deal> {
    let errand = player.kit_mut().errand.take()?;
    let plan = match errand.task {
        Task::Item(command) => plans::command(command, player, scene),
        Task::Ammo => {
            let swing =
                player.kit.fighter.swing.as_ref().filter(|it| Deed::Shot(it.number) == errand.deed)?;
            plans::shot(swing, player)
        }
        Task::Trade => trading::plan(player, scene)?,
    };
    match plan.and_then(|plan| if errand.attempts < MAX_ATTEMPTS { Ok(plan) } else { Err(Refusal::Busy) }) {
        Ok(plans::Plan { verb, moves, pact }) => {
            let (character, epoch, version) =
                (player.character, player.entity.epoch, player.kit.holdings.version);
            let (zone, deed, at_ms) = (scene.zone, Some(errand.deed), scene.now_ms);
            player.kit_mut().errand = Some(Errand { attempts: errand.attempts + 1, ..errand });
            return Some(Deal { character, epoch, version, zone, deed, verb, at_ms, moves, pact });
        }
        Err(refusal) => match errand.task {
            Task::Item(_) => player.refuse(Action::Item, refusal),
            Task::Ammo => {
                player.kit_mut().fighter.swing = None;
                player.refuse(Action::Attack, refusal);
            }
            Task::Trade => trading::end(player, Err(refusal)),
        },
    }
    None
}

fn finish_if_done(player: &mut Player, world: &World, now_ms: u64) {
    let kit = &player.kit;
    let Some(errand) = kit.errand.clone().filter(|errand| kit.holdings.deeds.contains(errand.deed)) else {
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
    }
}

fn consume(player: &mut Player, item: &str, world: &World, now_ms: u64) {
    let consumable = world.goods.items.get(item).and_then(|item| item.consumable.as_ref());
    let Some(consumable) = consumable.filter(|_| !player.entity.is_dead()) else { return };
    let mut combatant = Combatant::of(player);
    combatant.fighter.ready_ms[Fighter::CONSUMABLES] = now_ms + consumable.cooldown_ms;
    consumable.effect.iter().for_each(|effect| combatant.afflict(effect, combatant.attacker(), now_ms));
    world.refit(&mut player.entity, &player.kit);
    for (name, amount) in &consumable.restores {
        player.entity.set_resource(name, player.entity.resource(name).saturating_add(*amount));
    }
}
