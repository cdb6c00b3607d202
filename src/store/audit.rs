//! Checks that the items in a data directory add up, and tells where any of them came from.
//!
//! ```no_run
//! let reader = marchland::audit::AuditReader::open("marchland-data".as_ref())?;
//! for (item, total) in reader.audit()?.totals {
//!     println!("{item}: {} held", total.held);
//! }
//! # Ok::<(), marchland::StoreError>(())
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use uuid::Uuid;

use super::backend::{Direction, RecordSource};
use super::counters::Counter;
use super::postgres::Database;
use super::records::{self, LedgerTotals, uuid};
use super::tables::{Scan, Tables};
use super::{Sled, StoreError, inventory, names, schema};
use crate::endpoint::Endpoint;
use crate::model::{CharacterId, Name, Stack, StackId};

/// Stored data, opened for reading. No server can start on a data directory meanwhile.
pub struct AuditReader(Tables<Box<dyn RecordSource>>);

/// The result of comparing the ledger with the stacks and piles that exist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The totals, by the id of the item.
    pub totals: BTreeMap<String, ItemTotals>,
    /// How many lines the ledger has.
    pub lines: u64,
    /// How many older lines have been compacted into the totals.
    #[serde(rename = "folded_lines")]
    pub compacted_lines: u64,
    /// Everything that does not add up.
    pub faults: Vec<String>,
}

/// How many of one item there have been. Created less destroyed must be held plus on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ItemTotals {
    /// How many were created: as starting items, loot, and scripts' and operators' gifts.
    pub created: u64,
    /// How many were used, shot, destroyed, expired, taken by an operator, or deleted with a character.
    pub destroyed: u64,
    /// How many are in characters' bags and gear slots, and in containers.
    pub held: u64,
    /// How many are in piles.
    pub on_ground: u64,
}

/// One move of items.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LedgerLine {
    /// The transaction's number, which is the same in all the lines that were carried out as one.
    pub transaction: u64,
    /// What the transaction derives from: a login and a command, or a spawn and a life.
    pub cause: String,
    /// `start`, `loot`, `pick up`, `drop`, `equip`, `unequip`, `split`, `merge`, `trade`, `use`, `shoot`,
    /// `destroy`, `expire`, `script`, `rename`, `delete`, or an operator's `give` or `take`.
    pub verb: String,
    /// When the items moved, in milliseconds since 1970.
    pub at_ms: u64,
    /// The id of the item.
    pub item: String,
    /// How many moved.
    pub count: u32,
    /// Where the items came from; `None` if they were created.
    pub from: Option<MoveEndpoint>,
    /// Where the items went; `None` if they were destroyed.
    pub to: Option<MoveEndpoint>,
}

/// A stack, and who had it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MoveEndpoint {
    /// The stack's UUID.
    pub stack: String,
    /// The character's name or, once it is deleted, its UUID; `None` on the ground and in a container.
    pub holder: Option<String>,
    /// The key of the container that it was in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
}

/// What one character has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CharacterItems {
    /// The character's experience.
    pub experience: u64,
    /// The character's stacks.
    pub stacks: Vec<HeldStack>,
}

/// A stack that a character has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HeldStack {
    /// The stack's UUID.
    pub stack: String,
    /// The id of the item.
    pub item: String,
    /// How many there are.
    pub count: u32,
    /// The gear slot that it is in.
    pub worn: Option<String>,
    /// The data that scripts have put on it, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
}

impl HeldStack {
    pub(super) fn new(stack: &Stack) -> Self {
        let records::Stack { item, count, worn, data } = stack.into();
        Self { stack: stack.id.0.to_string(), item, count, worn, data }
    }
}

impl AuditReader {
    /// Opens a data directory. Fails if a server has the directory open.
    pub fn open(data: &Path) -> Result<Self, StoreError> {
        Sled::open_copy(data).map(Self::from_source)
    }

    /// Takes a copy of a cluster's database, whether or not the cluster is running.
    pub fn from_postgres(postgres: &Endpoint) -> Result<Self, StoreError> {
        Database::new(postgres)?.copy().map(Self::from_source)
    }

    /// Reads the bytes of a backup.
    pub fn from_backup(bytes: &[u8]) -> std::io::Result<Self> {
        super::backup_format::decode(bytes).map(Self::from_source)
    }

    pub(crate) fn from_source(backend: impl RecordSource + 'static) -> Self {
        Self(Tables::new(Box::new(backend)))
    }

    /// Counts every stack and pile, and compares the counts with the ledger.
    pub fn audit(&self) -> Result<Audit, StoreError> {
        let mut audit =
            Audit { compacted_lines: Counter::LastCompactedLine.get(&self.0)?, ..Audit::default() };
        let mut sums = self.0.read_all(schema::COMPACTED_TOTALS)?;
        self.0.for_each_record(schema::LEDGER, |line| {
            sums.entry(line.item.clone()).or_default().add(&line);
            audit.lines += 1;
            Ok(())
        })?;
        for (item, LedgerTotals { created, destroyed }) in sums {
            audit.totals.insert(item, ItemTotals { created, destroyed, ..ItemTotals::default() });
        }
        self.count_stacks(&mut audit)?;

        let expected = Counter::LastLedgerLine.get(&self.0)?.saturating_sub(audit.compacted_lines);
        if audit.lines != expected {
            audit.faults.push(format!("the ledger has {} lines, and should have {expected}", audit.lines));
        }
        for (item, ItemTotals { created, destroyed, held, on_ground }) in &audit.totals {
            let found = held + on_ground;
            if found + destroyed != *created {
                audit.faults.push(format!(
                    "{item:?}: {created} were created and {destroyed} destroyed, but there are {found}"
                ));
            }
        }
        Ok(audit)
    }

    /// The ledger's lines about an item, oldest first. Given a stack's UUID instead of an item's id, they are
    /// those of that stack, and before them those of the stacks that it was split or merged from.
    pub fn history(&self, item_or_stack: &str) -> Result<Vec<LedgerLine>, StoreError> {
        let stack = Uuid::try_parse(item_or_stack).ok();
        let mut ancestors: BTreeSet<Vec<u8>> = stack.into_iter().map(Vec::from).collect();
        let mut wanted = Vec::new();
        // Go from the newest line back, because a move into a known stack reveals an earlier ancestor.
        self.0.scan_records(schema::LEDGER, Scan::all(Direction::Descending), |line| {
            let [is_from_ancestor, is_to_ancestor] = [&line.from, &line.to]
                .map(|end| end.as_ref().is_some_and(|end| ancestors.contains(&end.stack)));
            if is_to_ancestor && let Some(from) = &line.from {
                ancestors.insert(from.stack.clone());
            }
            if is_from_ancestor || is_to_ancestor || line.item == item_or_stack {
                wanted.push(line);
            }
            Ok(())
        })?;
        wanted.into_iter().rev().map(|line| self.resolve_line(line)).collect()
    }

    /// Reads what a character has; `None` if no character has the name.
    pub fn character_items(&self, name: &str) -> Result<Option<CharacterItems>, StoreError> {
        let Some(character) = names::find_character(&self.0, &Name::stored(name))? else { return Ok(None) };
        let inventory = inventory::read(&self.0, character)?;
        let stacks = inventory.stacks.iter().map(HeldStack::new);
        Ok(Some(CharacterItems { experience: inventory.experience, stacks: stacks.collect() }))
    }

    fn count_stacks(&self, Audit { totals, faults, .. }: &mut Audit) -> Result<(), StoreError> {
        let mut seen = BTreeSet::new();
        let mut add = |StackId(id), stack: records::Stack, is_held: bool| {
            let total = totals.entry(stack.item).or_default();
            *(if is_held { &mut total.held } else { &mut total.on_ground }) += u64::from(stack.count);
            if !seen.insert(id) {
                faults.push(format!("the stack {id} is in two places"));
            }
            Ok(())
        };
        self.0.for_each(schema::STACKS, |(_, id), stack| add(id, stack, true))?;
        self.0.for_each(schema::CONTAINER_STACKS, |(_, id), stack| add(id, stack, true))?;
        self.0.for_each(schema::PILES, |id, pile| {
            add(id, pile.stack.ok_or_else(records::missing_stack_error)?, false)
        })
    }

    fn resolve_line(&self, line: records::LedgerLine) -> Result<LedgerLine, StoreError> {
        let records::LedgerLine { transaction, cause, verb, at_ms, item, count, from, to } = line;
        let end = |records::MoveEndpoint { stack, character, container }| {
            let name = |id: Vec<u8>| {
                let id = CharacterId(uuid(&id)?);
                Ok::<_, StoreError>(
                    self.0
                        .get(schema::CHARACTER_IDENTITIES, &id)?
                        .map_or_else(|| id.0.to_string(), |identity| identity.name),
                )
            };
            Ok::<_, StoreError>(MoveEndpoint {
                stack: uuid(&stack)?.to_string(),
                holder: character.map(name).transpose()?,
                container,
            })
        };
        let from = from.map(end).transpose()?;
        let to = to.map(end).transpose()?;
        Ok(LedgerLine { transaction, cause, verb, at_ms, item, count, from, to })
    }
}
