//! Reads the disk after every request, and checks it against what was asked and what clients are told.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{EventCounts, object_checker};
use crate::audit::AuditReader;
use crate::client::News;
use crate::model::{
    CharacterId, CharacterSelection, EntityId, Holder, IdempotencyKey, Inventory, Move, Seq, SessionHandoff,
    SessionId, Snapshot, ToStore, Transaction, TransactionKey, Write,
};
use crate::store::memory::{MemoryBackend, StoredContents};
use crate::wire::{Bag, notice};

/// How many of each item each character has; `None` is the ground. Experience counts as an item.
type ItemTotals = BTreeMap<(Option<CharacterId>, Arc<str>), i64>;
/// Each stack's id, item, count and slot.
type StackList = Vec<(String, String, u32, String)>;

#[derive(Default)]
pub struct ItemChecker {
    disk: StoredContents,
    /// The character of each random player, by the player's number.
    characters: BTreeMap<usize, CharacterId>,
    /// Every bag that the disk has held for each character, from the last that its client was told of.
    bag_history: BTreeMap<CharacterId, Vec<StackList>>,
    /// The halves of trades that each character has sent.
    trade_halves: BTreeMap<CharacterId, Vec<Transaction>>,
    logins: BTreeMap<CharacterId, Login>,
    dead_npcs: BTreeSet<EntityId>,
    /// How many kills of each character must reach the scripts' kill hook.
    kill_credits: BTreeMap<CharacterId, u32>,
}

/// What a character's latest login has done.
#[derive(Default)]
struct Login {
    session: Option<SessionId>,
    /// The entity that the last connection left to this one.
    handed_off: Option<EntityId>,
    /// The idempotency keys whose transactions have changed the character's stacks.
    used_keys: Vec<IdempotencyKey>,
    /// The commands that the disk has listed as applied.
    commands: BTreeSet<u32>,
    /// How many commands the client has been told were applied.
    confirmed_count: usize,
}

impl ItemChecker {
    /// Checks that a request changed nothing, or exactly what it says.
    pub fn check_request(&mut self, request: ToStore, disk: StoredContents, counts: &mut EventCounts) {
        let mut change = item_totals(&disk);
        for (key, count) in item_totals(&self.disk) {
            *change.entry(key).or_default() -= count;
        }
        change.retain(|_, count| *count != 0);
        let has_killed = disk.deaths > self.disk.deaths;
        let allowed = match &request {
            ToStore::Login(login) if disk.inventory.len() > self.disk.inventory.len() => {
                let CharacterSelection { draft, starting_items, .. } = login.play.as_ref().unwrap();
                self.characters.insert(draft.name.text()[1..].parse().unwrap(), draft.id);
                vec![net_change(starting_items, &[])]
            }
            ToStore::Transaction(kill) if matches!(kill.key, TransactionKey::Kill(..)) => {
                vec![if has_killed { net_change(&kill.moves, &kill.writes) } else { ItemTotals::new() }]
            }
            ToStore::Transaction(transaction) => self.allowed_changes(transaction),
            ToStore::Transactions(expiries) => {
                let due_pile = |expiry: &Transaction| {
                    let TransactionKey::Expiry(id) = expiry.key else { panic!("{expiry:?} is no expiry") };
                    self.disk.piles.get(&id).filter(|it| it.placement.expires_ms <= expiry.at_ms)
                };
                let mut gone = ItemTotals::new();
                for pile in expiries.iter().filter_map(due_pile) {
                    *gone.entry((None, pile.stack.item.clone())).or_default() -= i64::from(pile.stack.count);
                }
                vec![ItemTotals::new(), gone]
            }
            _ => vec![ItemTotals::new()],
        };
        assert!(allowed.contains(&change), "{request:?} made the change {change:?}");

        let stacks =
            disk.inventory.values().flat_map(|it| &it.stacks).chain(disk.piles.values().map(|it| &it.stack));
        let mut ids = BTreeSet::new();
        for stack in stacks {
            assert!(stack.count > 0 && ids.insert(stack.id), "{stack:?} is empty, or there twice");
        }
        for (character, inventory) in &disk.inventory {
            assert!(inventory.bag().count() <= 9, "a bag is overfull after {request:?}");
            let bag_history = self.bag_history.entry(*character).or_default();
            let bag = stored_stacks(inventory);
            if bag_history.last() != Some(&bag) {
                bag_history.push(bag);
            }
        }
        if let ToStore::Transaction(transaction) = &request
            && transaction.character().is_some()
            && !change.is_empty()
        {
            if transaction.trade_half.is_some() {
                counts.trades += 1;
            } else {
                counts.transactions += 1;
            }
        }
        if let ToStore::SessionHandoff(handoff) = &request {
            self.record_handoff(handoff);
        }
        let new_ore = change.iter().filter(|((_, item), _)| &**item == "ore").map(|(_, count)| count).sum();
        object_checker::check_commit(&self.disk, &disk, new_ore, counts);
        self.check_applied_keys(&request, &disk);
        self.check_kill_credits(&request, has_killed, &disk);
        counts.script_data_writes += disk
            .inventory
            .iter()
            .filter(|(character, it)| {
                self.disk.inventory.get(character).is_some_and(|old| old.script_data != it.script_data)
            })
            .count();
        counts.kills += usize::from(has_killed);
        self.disk = disk;
    }

    pub fn check_deaths(&mut self, snapshot: &Snapshot) {
        let npcs = snapshot
            .entities()
            .iter()
            .filter(|it| it.private.is_none() && it.entity.vitals.pet_owner.is_none());
        let (escorts, others): (Vec<_>, Vec<_>) =
            npcs.filter(|it| it.entity.is_dead()).partition(|it| it.entity.info.archetype.id == "escort");
        // After a crash an NPC on a route can exist twice. Its copies have two ids, and share one stored death.
        let escort_slots =
            self.disk.deaths_by_slot.iter().filter(|(slot, _)| slot.spawn.starts_with("escort"));
        let escort_deaths: u64 = escort_slots.map(|(_, deaths)| deaths).sum();
        assert!(escorts.is_empty() || escort_deaths > 0, "the escort's death is shown and not stored");
        self.dead_npcs.extend(others.iter().map(|it| it.entity.id));
        assert!(
            self.dead_npcs.len() as u64 <= self.disk.deaths - escort_deaths,
            "a death is shown that is not stored"
        );
    }

    /// Checks that a client is told only what is on the disk, and never anything older than it was told before.
    pub fn check_client_event(&mut self, player: usize, news: &News) {
        match news {
            News::Notice(notice::Kind::Bag(bag)) => {
                let bag_history = self.bag_history.get_mut(&self.characters[&player]).unwrap();
                let bag = sent_stacks(bag);
                let at = bag_history.iter().position(|stored| *stored == bag);
                bag_history.drain(
                    ..at.unwrap_or_else(|| panic!("P{player} is told of a bag that is not stored: {bag:?}")),
                );
            }
            News::Notice(notice::Kind::Done(_)) => self.check_confirmation(player),
            News::Notice(notice::Kind::Entered(entered)) => {
                let login = self.logins.get_mut(&self.characters[&player]).unwrap();
                // The handoff was lost, and what it had under way with it.
                if login.handed_off.is_some_and(|id| id.0 != entered.id) {
                    login.confirmed_count = login.commands.len();
                }
            }
            News::Notice(notice::Kind::Sheet(sheet)) => {
                assert!(sheet.experience <= self.disk.inventory[&self.characters[&player]].experience);
            }
            _ => {}
        }
    }

    /// Checks that a command that the player is told has succeeded is on disk.
    pub fn check_confirmation(&mut self, player: usize) {
        let login = self.logins.get_mut(&self.characters[&player]).unwrap();
        login.confirmed_count += 1;
        assert!(
            login.confirmed_count <= login.commands.len(),
            "P{player} is told of a command that is not stored"
        );
    }

    pub fn check_bag(&self, player: usize, bag: &Bag) {
        assert_eq!(
            sent_stacks(bag),
            stored_stacks(&self.disk.inventory[&self.characters[&player]]),
            "P{player} has a stale bag"
        );
    }

    pub fn check_confirmations(&self, player: usize) {
        let Login { commands, confirmed_count, .. } = &self.logins[&self.characters[&player]];
        assert_eq!(*confirmed_count, commands.len(), "P{player} was not told of an applied command");
    }

    /// Checks that the audit passes, and that no transaction was applied twice.
    pub fn check_audit(&self, disk: &MemoryBackend) {
        let audit_reader = AuditReader::from_source(disk.clone());
        let mut transactions = BTreeMap::new();
        let audit = audit_reader.audit().unwrap();
        assert_eq!(audit.faults, [""; 0]);
        for line in audit.totals.keys().flat_map(|item| audit_reader.history(item).unwrap()) {
            for cause in line.cause.split(" and ") {
                let first = transactions.entry(cause.to_owned()).or_insert(line.transaction);
                assert_eq!(*first, line.transaction, "{cause} was carried out twice");
            }
        }
    }

    /// Records a handoff. The new session must confirm exactly the commands that the old session had not finished.
    fn record_handoff(
        &mut self,
        SessionHandoff { from, takeover, character, entity, state, acknowledged, .. }: &SessionHandoff,
    ) {
        let Some(login) = self.logins.get_mut(character).filter(|login| login.session == Some(*from)) else {
            return;
        };
        let acceptance = state
            .trade
            .as_ref()
            .and_then(|trade| trade.mine.acceptance)
            .map(|it| IdempotencyKey::Command(it.command));
        let open = [state.pending_transaction.as_ref().map(|pending| pending.idempotency_key), acceptance];
        let is_over =
            |seq: &Seq| !seq.is_after(*acknowledged) && !open.contains(&Some(IdempotencyKey::Command(*seq)));
        login.confirmed_count = login.commands.iter().copied().map(Seq).filter(is_over).count();
        login.session = Some(takeover.session);
        login.handed_off = Some(entity.id);
    }

    /// Checks that each kill has been counted by the script, or is waiting to be.
    fn check_kill_credits(&mut self, request: &ToStore, has_killed: bool, disk: &StoredContents) {
        if let ToStore::Transaction(kill) = request
            && has_killed
        {
            for write in &kill.writes {
                if let Write::KillCredit(character, _) = write {
                    *self.kill_credits.entry(*character).or_default() += 1;
                }
            }
        }
        for (character, inventory) in &disk.inventory {
            let counted: u32 = inventory.script_data.get("kills").map_or(0, |json| json.parse().unwrap());
            assert_eq!(
                counted + inventory.pending_kill_hooks.values().sum::<u32>(),
                self.kill_credits.get(character).copied().unwrap_or(0)
            );
        }
    }

    fn check_applied_keys(&mut self, request: &ToStore, disk: &StoredContents) {
        for (character, inventory) in
            disk.inventory.iter().filter(|(character, it)| self.disk.inventory.get(character) != Some(it))
        {
            let login = self.logins.entry(*character).or_default();
            match request {
                ToStore::Login(asked) => *login = Login { session: Some(asked.session), ..Login::default() },
                ToStore::Transaction(transaction)
                    if transaction.character() == Some(*character)
                        && inventory.stacks != self.disk.inventory[character].stacks =>
                {
                    let idempotency_key = transaction.player_key().expect("a withdrawal moves nothing");
                    assert!(
                        !login.used_keys.contains(&idempotency_key),
                        "{transaction:?} was carried out twice"
                    );
                    login.used_keys.push(idempotency_key);
                }
                _ => {}
            }
            login.commands.extend(inventory.applied_keys.commands.iter().map(|seq| seq.0));
        }
    }

    /// The changes that a transaction may make: none, or its moves, with the other side's half if it is a trade.
    fn allowed_changes(&mut self, transaction: &Transaction) -> Vec<ItemTotals> {
        assert!(
            transaction.verb == "script" || transaction.moves.iter().all(|it| it.from != Holder::Nowhere),
            "a player creates items"
        );
        let Some(trade_half) = transaction.trade_half else {
            return vec![ItemTotals::new(), net_change(&transaction.moves, &[])];
        };
        let character = transaction.character().expect("only players trade");
        self.trade_halves.entry(character).or_default().push(transaction.clone());
        let is_mirror = |it: &&Transaction| {
            it.trade_half.is_some_and(|it| {
                (it.with, it.mine, it.theirs) == (character, trade_half.theirs, trade_half.mine)
            })
        };
        let others = self.trade_halves.get(&trade_half.with).into_iter().flatten().filter(is_mirror);
        others
            .map(|other| net_change(&[&transaction.moves[..], &other.moves].concat(), &[]))
            .chain([ItemTotals::new()])
            .collect()
    }
}

fn item_totals(disk: &StoredContents) -> ItemTotals {
    let mut item_totals = ItemTotals::new();
    let held = disk
        .inventory
        .iter()
        .flat_map(|(character, inventory)| inventory.stacks.iter().map(|stack| (Some(*character), stack)));
    for (holder, stack) in held.chain(disk.piles.values().map(|pile| (None, &pile.stack))) {
        *item_totals.entry((holder, stack.item.clone())).or_default() += i64::from(stack.count);
    }
    item_totals.extend(
        disk.inventory
            .iter()
            .map(|(character, it)| ((Some(*character), "experience".into()), it.experience as i64)),
    );
    item_totals
}

fn net_change(moves: &[Move], writes: &[Write]) -> ItemTotals {
    let mut net_change = ItemTotals::new();
    for write in writes {
        if let Write::Update(character, update) = write {
            *net_change.entry((Some(*character), "experience".into())).or_default() +=
                update.experience as i64;
        }
    }
    for Move { item, count, from, to, .. } in moves {
        let mut add = |holder, sign: i64| {
            *net_change.entry((holder, item.clone())).or_default() += sign * i64::from(*count)
        };
        for (holder, sign) in [(from, -1), (to, 1)] {
            match holder {
                Holder::Character { character, .. } => add(Some(*character), sign),
                Holder::Pile(..) | Holder::NewPile { .. } => add(None, sign),
                Holder::Container { .. } => unreachable!("these worlds have no containers"),
                Holder::Nowhere => {}
            }
        }
    }
    net_change.retain(|_, count| *count != 0);
    net_change
}

fn stored_stacks(inventory: &Inventory) -> StackList {
    let stacks = inventory.stacks.iter();
    stacks
        .map(|it| {
            (it.id.0.to_string(), it.item.to_string(), it.count, it.worn.as_deref().unwrap_or("").into())
        })
        .collect()
}

fn sent_stacks(bag: &Bag) -> StackList {
    bag.stacks.iter().map(|it| (it.id.clone(), it.item.clone(), it.count, it.worn.clone())).collect()
}
