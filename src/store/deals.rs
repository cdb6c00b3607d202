//! The transactions that zones ask for, each carried out at most once: players' deals, and NPCs' deaths.

use super::ledger::Cause;
use super::records::Session;
use super::tables::Backend;
use super::transfer::Draft;
use super::{Done, KeyValueStore, StoreError};
use crate::model::{Berth, Deal, Deed, Fate, Kill, Mail, Pact, ToZone};

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn deal(&mut self, deal: Deal, mail: &mut Vec<Mail>) -> Done {
        let entry = self.entry(deal.character)?;
        if entry.owner.epoch != deal.epoch {
            mail.push(entry.tell_zone(deal.zone));
            return Ok(());
        } else if self.tables.header(deal.character)?.version != deal.version {
            return self.catch_up(deal.zone, deal.character, deal.version, mail);
        }
        let Some(halves) = self.pair(deal) else { return Ok(()) };
        let (mut draft, mut causes) = (Draft::default(), Vec::new());
        for half in &halves {
            self.touch(&mut draft, half.character)?;
            causes.push(self.cause_of(half)?);
        }
        let cause = Cause { id: causes.join(" and "), verb: &halves[0].verb, at_ms: halves[0].at_ms };
        let moves: Vec<_> = halves.iter().flat_map(|half| half.moves.clone()).collect();
        if self.carry_out(&mut draft, cause, &moves)? {
            for half in &halves {
                let holdings = self.touch(&mut draft, half.character)?;
                half.deed.into_iter().for_each(|deed| holdings.deeds.add(deed));
                holdings.amend(&half.amendment);
                if let (Some(Deed::Command(seq)), Some(item)) = (half.deed, &half.consumed) {
                    holdings.deeds.last_consumed = Some((seq, item.clone()));
                }
                if let Some(standing) = &half.standing {
                    self.store_standing(half.character, standing.clone(), holdings.version)?;
                }
            }
        }
        self.settle(draft, mail)
    }

    pub(super) fn kill(&mut self, kill: Kill, mail: &mut Vec<Mail>) -> Done {
        let Kill { zone, berth, next, at_ms, experience, credit, timers, loot } = kill;
        let life = self.tables.life(&berth)?;
        if next.number == life.number + 1 {
            let (mut draft, Berth { spawn, index }) = (Draft::default(), &berth);
            let id = format!("spawn {spawn:?} NPC {index} life {}", life.number);
            let is_laid = self.carry_out(&mut draft, Cause { id, verb: "loot", at_ms }, &loot)?;
            assert!(is_laid, "loot comes from nowhere");
            for (character, gain) in experience {
                if self.tables.identity(character)?.is_some() {
                    let holdings = self.touch(&mut draft, character)?;
                    holdings.experience += gain;
                    credit.iter().for_each(|npc| *holdings.kills.entry(npc.clone()).or_default() += 1);
                }
            }
            for (character, change) in timers {
                if self.tables.identity(character)?.is_some() {
                    self.touch(&mut draft, character)?.timers.apply(&change);
                }
            }
            self.tables.set_life(&berth, next);
            self.settle(draft, mail)?;
        }
        let fate = Fate { life: self.tables.life(&berth)?, berth, entity: self.tables.take_entity_ids(1)? };
        mail.push(Mail::Zone(zone, ToZone::Fate(fate)));
        Ok(())
    }

    /// The deals to carry out together; `None` if this one has to wait for the other half of its trade.
    ///
    /// A waiting half is dropped whenever its character's epoch or version rises, so it is still valid.
    fn pair(&mut self, deal: Deal) -> Option<Vec<Deal>> {
        let Some(Pact { with, mine, theirs }) = deal.pact else { return Some(vec![deal]) };
        let mirror = Some(Pact { with: deal.character, mine: theirs, theirs: mine });
        if let Some(other) = self.pledges.get(&with).filter(|other| other.pact == mirror) {
            return Some(vec![deal, other.clone()]);
        }
        self.pledges.insert(deal.character, deal);
        None
    }

    fn cause_of(&self, deal: &Deal) -> Result<String, StoreError> {
        let header = self.tables.header(deal.character)?;
        let login = match header.session.unwrap_or_default() {
            Session { node: 0, serial, .. } => format!("run {} connection {serial}", header.run),
            Session { node, serial, .. } => format!("run {} lease {node} connection {serial}", header.run),
        };
        Ok(match deal.deed {
            Some(Deed::Command(seq)) => format!("{login} command {}", seq.ordinal()),
            Some(Deed::Shot(seq)) => format!("{login} shot {}", seq.ordinal()),
            Some(Deed::Cue(seq)) => format!("{login} cue {}", seq.ordinal()),
            None => login,
        })
    }
}
