//! Applies a player's commands, each exactly once and in order.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::items::{errands, trading};
use super::{Resident, Scene, fighting, movement, script};
use crate::content::millis;
use crate::model::{
    Action, Command, Cue, Deed, Drive, EntityId, Event, Hook, Input, ItemCommand, Notice, Player, Refusal,
    Seq,
};

/// How often a player's target is checked to be still in view.
const TARGET_CHECK_TICKS: u64 = 10;
/// A claimed position closer than this to the last is not a move.
const STILL_M: f32 = 0.05;
const SCRIPTS_PER_TICK: u8 = 3;

/// A repeat, a command beyond a gap, and one that must wait are all ignored: the session sends them again.
pub fn receive(resident: &mut Resident, input: Input, scene: &mut Scene<'_>) {
    let (is_due, player) = (resident.is_due(scene.tick), &mut resident.player);
    if is_due {
        errands::finish_script_if_done(player, scene);
    }
    let must_wait = |seq: Seq, command: &Command| match command {
        _ if !player.has_room_for_answers() || script::areas::holds_up_commands(player, scene) => true,
        Command::Script(_)
            if resident.script_commands == SCRIPTS_PER_TICK || scene.scripts.is_weary(scene.tick) =>
        {
            true
        }
        _ if player.kit.errand.is_none() => command.is_slow() && resident.is_owed_a_hook,
        // A replay of one that has been carried out must not be refused as busy.
        _ if player.kit.holdings.deeds.contains(Deed::Command(seq)) => true,
        _ => command.is_slow() && errands::must_wait(player, scene.now_ms),
    };
    match input {
        Input::Heard(seq) => player.notices.acknowledge(seq),
        Input::Command(seq, command) if must_wait(seq, &command) => {}
        Input::Command(seq, command) if is_due && seq == player.applied.next() => {
            player.applied = seq;
            resident.script_commands += u8::from(matches!(command, Command::Script(_)));
            let action = command.action();
            if let Err(refusal) = apply(player, seq, command, scene) {
                player.refuse(action, refusal);
            }
        }
        Input::Command(..) => {}
    }
}

fn apply(player: &mut Player, seq: Seq, command: Command, scene: &mut Scene<'_>) -> Result<(), Refusal> {
    if !command.is_finite() {
        return Err(Refusal::NotFinite);
    }
    if player.entity.vitals.is_attacking && breaks_off(&command, player) {
        fighting::stand_down(player);
    }
    match command {
        Command::Steer(_) | Command::GoTo(_) if player.entity.is_dead() => return Err(Refusal::Dead),
        Command::MoveTo(claim) => movement::claim(player, claim, scene),
        Command::Steer(direction) => movement::steer(player, direction),
        Command::GoTo(destination) => player.body.drive = Drive::Seek(destination),
        Command::Turn(heading) => player.entity.motion.heading = heading.rem_euclid(360.0),
        Command::ShowDirection(direction) => player.entity.motion.direction = direction,
        Command::Animate { id, value } => {
            player.entity.events.push((scene.now_ms, Event::Animation { id, value }))
        }
        Command::Say(text) => player.entity.events.push((scene.now_ms, Event::Said(text))),
        Command::Target(Some(id)) if !is_in_view(player, id, scene) => return Err(Refusal::UnknownTarget),
        Command::Target(target) => player.entity.target = target,
        Command::Act(order) => fighting::act(player, order, scene)?,
        Command::AutoAttack(order) => fighting::auto_attack(player, order, scene)?,
        Command::StopAttack => player.kit_mut().queued = None,
        Command::Respawn => fighting::respawn(player, scene)?,
        _ if command.is_slow() && is_busy(player, seq, scene) => return Err(Refusal::Busy),
        Command::Script(command) => script::player::command(player, seq, command, scene)?,
        Command::Item(command) if let Some(cue) = scripted_use(command, seq, player, scene) => {
            script::player::begin(player, seq, cue, scene)?
        }
        Command::Item(command) => errands::ask(player, seq, command, scene.world, scene.now_ms),
        Command::Trade(command) => trading::apply(player, seq, command, scene)?,
        Command::Enlist(party) => player.entity.vitals_mut().party = party,
        Command::Teleport(to) => movement::relocate(player, to, scene),
        Command::Follow => player.body.is_followed = true,
        Command::Mute { until_ms } => player.kit_mut().story.muted_until_ms = until_ms,
        Command::Pass(Action::Move | Action::Animate | Action::Unknown) => {}
        Command::Pass(action) if player.kit.holdings.deeds.contains(Deed::Command(seq)) => {
            player.notices.push(Notice::Done(action))
        }
        Command::Pass(_) => return Err(Refusal::Busy),
        Command::StandBy(session) => {
            movement::stop(player);
            (player.session, player.entity.motion.direction, player.kit_mut().queued) =
                (session, Vec3::ZERO, None);
        }
        Command::Leave => leave(player, scene.now_ms + millis(scene.world.combat.linger_s)),
        Command::LeaveAtOnce => leave(player, scene.now_ms),
    }
    Ok(())
}

/// A replay of one that is on disk is answered like any other command about items.
fn scripted_use(
    command: ItemCommand,
    seq: Seq,
    Player { kit, .. }: &Player,
    scene: &Scene<'_>,
) -> Option<Cue> {
    let ItemCommand::Use(id) = command else { return None };
    let stack = kit.holdings.stack(id).filter(|_| !kit.holdings.deeds.contains(Deed::Command(seq)))?;
    scene.world.scripts.has(Hook::Use, &stack.item).then(|| Cue::new(Hook::Use, stack.item.clone()))
}

/// Whether a command ends an auto-attack.
fn breaks_off(command: &Command, Player { entity, kit, .. }: &Player) -> bool {
    match command {
        Command::MoveTo(claim) => claim.xz().distance(entity.motion.place.position.xz()) > STILL_M,
        Command::Steer(direction) => *direction != Vec2::ZERO,
        Command::Target(target) => kit.auto_attack.is_some_and(|order| order.target != *target),
        Command::GoTo(_)
        | Command::StopAttack
        | Command::StandBy(_)
        | Command::Leave
        | Command::LeaveAtOnce => true,
        _ => false,
    }
}

fn leave(player: &mut Player, by_ms: u64) {
    movement::stop(player);
    player.kit_mut().leaves_by_ms = Some(by_ms);
}

pub fn drop_lost_target(player: &mut Player, scene: &Scene<'_>) {
    if let Some(target) = player.entity.target
        && (scene.tick + u64::from(player.entity.id.0.cast_unsigned())).is_multiple_of(TARGET_CHECK_TICKS)
        && !is_in_view(player, target, scene)
    {
        player.entity.target = None;
    }
}

fn is_in_view(player: &Player, id: EntityId, scene: &Scene<'_>) -> bool {
    let (place, radius_m) = (player.entity.motion.place, scene.world.settings.leave_radius_m());
    scene.sight.find(id).is_some_and(|found| found.entity.motion.place.is_near(place, radius_m))
}

/// While the store is down nothing is begun, but the replay of a command that it has carried out is still recognised.
fn is_busy(player: &Player, seq: Seq, scene: &Scene<'_>) -> bool {
    player.kit.errand.is_some()
        || scene.is_store_down && !player.kit.holdings.deeds.contains(Deed::Command(seq))
}
