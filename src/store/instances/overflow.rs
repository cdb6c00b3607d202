//! Picks the space for a player that enters a map which overflows.

use std::iter;

use super::{allocate_id, lifecycle};
use crate::model::{CharacterId, InstanceChange, InstanceName, PartyId, Space, TemplateKind, ZoneId};
use crate::store::StoreError;
use crate::store::backend::RecordSource;
use crate::store::context::CommitContext;

/// The map's own space counts as number 1, and the keys of its overflow instances go on from there.
const FIRST_KEY: u32 = 2;

/// Picks the space of the player's party, or else the first with room, beginning with that of `zone`. If all are full,
/// another instance opens. The player is counted there at once, or a rush of players would all be sent to one space.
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
    context.characters.population.set_zone(character, None);
    let CommitContext { instances, characters, .. } = &*context;
    let population = &characters.population;
    let overflow_instances = instances.of_map(map).filter(|open| open.instance.key.parse::<u32>().is_ok());
    let mut spaces: Vec<_> =
        iter::once(Space::of(map)).chain(overflow_instances.map(|open| open.space())).collect();
    spaces.sort_by_key(|space| (*space != zone.space, *space));

    let of_party = party.and_then(|party| population.spaces_of(party).find(|space| spaces.contains(space)));
    let with_room = spaces.iter().copied().find(|space| population.count_in(*space) < capacity);
    let emptiest =
        spaces.iter().copied().min_by_key(|space| population.count_in(*space)).unwrap_or(zone.space);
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
    context.characters.population.set_zone(character, Some(ZoneId { space, ..zone }));
    context.characters.population.set_party(character, party);
    Ok(space)
}
