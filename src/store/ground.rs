//! The piles on the ground. They are stored by position and indexed by zone, so the grid can change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ledger::Cause;
use super::tables::{Backend, Table};
use super::{Done, KeyValueStore, Locate, records};
use crate::model::{Destination, EntityId, Envelope, GroundUpdate, Move, Origin, Pile, ToZone, ZoneId};

pub struct Ground {
    /// Counts its changes, from the store's first version.
    version: u64,
    pub piles: BTreeMap<EntityId, Arc<Pile>>,
}

impl Ground {
    fn bare(version: u64) -> Self {
        Self { version, piles: BTreeMap::new() }
    }
}

impl<B: Backend> KeyValueStore<B> {
    /// A pile where the world no longer has a zone stays stored, and is back if the place returns.
    pub(super) fn load_grounds(&mut self, locate: &Locate) -> Done {
        for ground in self.grounds.values_mut() {
            *ground = Ground::bare(ground.version + 1);
        }
        self.tables.each(Table::Piles, |id, record: records::Pile| {
            let (entity, pile) = (EntityId(record.entity), record.with_id(id)?);
            if let Some(zone) = locate(&pile.site.map, pile.site.position) {
                let ground = self.grounds.entry(zone).or_insert(Ground::bare(self.first_version));
                ground.version += 1;
                ground.piles.insert(entity, pile.into());
            }
            Ok(())
        })
    }

    /// All of a zone's ground, unless it has this version.
    pub(super) fn ground_since(&self, zone: ZoneId, known: u64) -> Option<Envelope> {
        let bare = Ground::bare(self.first_version);
        let Ground { version, piles } = self.grounds.get(&zone).unwrap_or(&bare);
        (*version != known).then(|| {
            let (version, laid) = (*version, piles.clone().into_iter().collect());
            Envelope::Zone(
                zone,
                ToZone::Ground(GroundUpdate { version, is_whole: true, laid, taken: Vec::new() }),
            )
        })
    }

    pub(super) fn change_ground(
        &mut self,
        zone: ZoneId,
        taken: Vec<EntityId>,
        piles: Vec<Pile>,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let (ground, mut laid) =
            (self.grounds.entry(zone).or_insert(Ground::bare(self.first_version)), Vec::new());
        for pile in taken.iter().filter_map(|id| ground.piles.remove(id)) {
            self.tables.set(Table::Piles, pile.stack.id.0.as_bytes(), None);
        }
        for pile in piles {
            let entity = self.tables.take_entity_ids(1)?;
            self.tables.put(Table::Piles, pile.stack.id.0.as_bytes(), &records::Pile::new(entity, &pile));
            laid.push((entity, Arc::new(pile)));
        }
        ground.piles.extend(laid.clone());
        ground.version += 1;
        let news = GroundUpdate { version: ground.version, is_whole: false, laid, taken };
        envelopes.push(Envelope::Zone(zone, ToZone::Ground(news)));
        Ok(())
    }

    pub(super) fn expire(
        &mut self,
        zone: ZoneId,
        piles: &[EntityId],
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        for id in piles {
            let Some(pile) = self.grounds.get(&zone).and_then(|ground| ground.piles.get(id)) else {
                continue;
            };
            let (item, count, from) = (pile.stack.item.clone(), pile.stack.count, Origin::Ground(zone, *id));
            let cause = Cause { id: format!("pile {}", id.0), verb: "expire", at_ms };
            self.transact(cause, &[Move { item, count, from, to: Destination::Nowhere }], envelopes)?;
        }
        Ok(())
    }
}
