//! Picks the space for a player that enters a map which overflows.

use std::iter;

use super::{allocate_id, lifecycle};
use crate::model::{CharacterId, InstanceChange, InstanceName, PartyId, Space, TemplateKind, ZoneId};
use crate::store::StoreError;
use crate::store::backend::RecordSource;
use crate::store::context::CommitContext;
use crate::store::population::Reservation;

/// The map's own space counts as number 1, and the keys of its overflow instances go on from there.
const FIRST_KEY: u32 = 2;

/// Picks the space of the player's party, or else the first with room, beginning with that of `zone`. If all are full,
/// another instance opens. A place is reserved for the player, or a rush of players would all be sent to one space.
pub fn admit(
    context: &mut CommitContext<'_, impl RecordSource>,
    zone: ZoneId,
    character: CharacterId,
    party: Option<PartyId>,
    at_ms: u64,
) -> Result<Space, StoreError> {
    let map = zone.space.map;
    let Some(TemplateKind::Overflow { capacity }) = context.instance_rules().kind_of(map) else {
        return Ok(Space::of(map));
    };

    let CommitContext { instances, characters, .. } = &*context;
    let population = &characters.population;
    let overflow_instances = instances.of_map(map).filter(|open| open.instance.key.parse::<u32>().is_ok());
    let mut spaces: Vec<_> =
        iter::once(Space::of(map)).chain(overflow_instances.map(|open| open.space())).collect();
    spaces.sort_by_key(|space| (*space != zone.space, *space));

    let reservations = || population.reservations(character, at_ms);
    let count = |space: &Space| {
        let reserved = reservations().filter(|it| it.space == *space).count() as u32;
        population.count_in(*space) + reserved - u32::from(population.space_of(character) == Some(*space))
    };
    let of_party = party.and_then(|party| {
        let reserved = reservations().filter(|it| it.party == Some(party)).map(|it| it.space);
        population.spaces_of(party).chain(reserved).find(|space| spaces.contains(space))
    });
    let with_room = spaces.iter().copied().find(|space| count(space) < capacity);
    let emptiest = spaces.iter().copied().min_by_key(count).unwrap_or(zone.space);
    let space = match of_party.or(with_room) {
        Some(space) => space,
        None if instances.exceeded_limit(None, 1, context.instance_rules()).is_some() => emptiest,
        None => {
            let mut names = (FIRST_KEY..).map(|number| InstanceName { map, key: number.to_string().into() });
            let name = names.find(|name| instances.named(name).is_none()).expect("instances have a limit");
            let id = allocate_id(context.tables)?;
            lifecycle::apply_change(context, &name, &InstanceChange::Open { id, opener: None }, at_ms)?;
            Space { map, instance: Some(id) }
        }
    };
    context.characters.population.reserve(character, Reservation { space, party, at_ms });
    if let Some(id) = space.instance {
        context.instances.expect_player(id, at_ms);
    }
    Ok(space)
}
