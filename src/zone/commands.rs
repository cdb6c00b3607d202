//! Applies a player's commands, each exactly once and in order.

use super::{Custody, Resident, Scene, movement};
use crate::model::{Action, Command, Drive, EntityId, Event, Input, Notice, Player, Refusal};

/// How often a player's target is checked to be still in view.
const TARGET_CHECK_TICKS: u64 = 10;

pub fn receive(Resident { player, custody, .. }: &mut Resident, input: Input, scene: &mut Scene<'_>) {
    match input {
        Input::Heard(seq) => player.notices.acknowledge(seq),
        Input::Command(seq, command)
            if seq == player.applied.next() && matches!(custody, Custody::Held { .. }) =>
        {
            player.applied = seq;
            let action = command.action();
            if action == Action::Leave {
                *custody = Custody::Releasing { asked_ms: None };
            } else if let Err(refusal) = apply(player, command, scene) {
                player.notices.push(Notice::Refused(action, refusal));
            }
        }
        // A repeat, one beyond a gap, or one for a frozen player. The session sends it again if need be.
        Input::Command(..) => {}
    }
}

fn apply(player: &mut Player, command: Command, scene: &mut Scene<'_>) -> Result<(), Refusal> {
    if !command.is_finite() {
        return Err(Refusal::NotFinite);
    }
    match command {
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
        Command::Attack => return Err(Refusal::NotAttackable),
        Command::Leave => {}
    }
    Ok(())
}

pub fn drop_lost_target(player: &mut Player, scene: &Scene<'_>) {
    let Some(target) = player.entity.target else { return };
    let turn = scene.world.settings.tick_at(scene.now_ms) + u64::from(player.entity.id.0.cast_unsigned());
    if turn.is_multiple_of(TARGET_CHECK_TICKS) && !is_in_view(player, target, scene) {
        player.entity.target = None;
    }
}

/// A marker counts: its player is between two zones' snapshots.
fn is_in_view(player: &Player, id: EntityId, scene: &Scene<'_>) -> bool {
    let (place, radius_m) = (player.entity.motion.place, scene.world.settings.leave_radius_m());
    scene.snapshots.values().any(|snapshot| {
        snapshot.near(place, radius_m).any(|entity| entity.id == id)
            || snapshot.markers.iter().any(|marker| marker.id == id && marker.place.is_near(place, radius_m))
    })
}
