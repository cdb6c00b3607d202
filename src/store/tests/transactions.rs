//! Transactions, as the store alone sees them.

use super::{ZONE, expect_grant, login};
use crate::model::*;
use crate::store::memory::MemoryBackend;
use crate::store::{KeyValueStore, Store, audit};

fn open() -> (MemoryBackend, KeyValueStore<MemoryBackend>) {
    let disk = MemoryBackend::default();
    (disk.clone(), KeyValueStore::new(disk, u64::MAX).unwrap())
}

fn coin_move(from: Holder, to: Holder) -> Move {
    Move::new("coin".into(), 1, from, to)
}

fn experience_write(character: CharacterId, experience: u64) -> Write {
    Write::Update(character, CharacterUpdate { experience, ..CharacterUpdate::default() })
}

/// The death of a rat, which drops one coin.
pub fn kill(index: u32, life: u64) -> Transaction {
    let slot = SpawnSlot { instance: None, spawn: "rats".into(), index };
    let stack = StackId::derive(life, index as usize);
    let loot = coin_move(Holder::Nowhere, Holder::NewPile { zone: ZONE, stack, placement: Box::default() });
    Transaction {
        reply_to: Some(ZONE),
        preconditions: vec![Precondition::Life(slot.clone(), life)],
        writes: vec![Write::Life(slot.clone(), Life { number: life + 1, starts_ms: 0 })],
        ..Transaction::new(TransactionKey::Kill(slot, life), "loot", 0, vec![loot])
    }
}

/// The expiry of a pile of one coin.
pub fn expiry(pile: EntityId) -> Transaction {
    let destroy = coin_move(Holder::Pile(ZONE, pile), Holder::Nowhere);
    Transaction {
        preconditions: vec![Precondition::PileExists(ZONE, pile)],
        ..Transaction::new(TransactionKey::Expiry(pile), "expire", 0, vec![destroy])
    }
}

/// A player's first command, which earns 5 experience and makes one move.
fn command(grant: &CharacterGrant, item_move: Move) -> Transaction {
    let character = grant.character.id;
    let key = TransactionKey::Player(character, Some(IdempotencyKey::Command(Seq::default())));
    Transaction {
        reply_to: Some(ZONE),
        preconditions: vec![
            Precondition::Epoch(character, grant.epoch),
            Precondition::InventoryVersion(character, grant.inventory.version),
        ],
        writes: vec![experience_write(character, 5)],
        ..Transaction::new(key, "script", 0, vec![item_move])
    }
}

fn commit(store: &mut impl Store, transactions: Vec<Transaction>) -> Vec<Envelope> {
    store.execute(vec![ToStore::Transactions(transactions)]).unwrap()
}

fn coin_ledger_causes(disk: &MemoryBackend) -> Vec<String> {
    let audit_reader = audit::AuditReader::from_source(disk.clone());
    assert_eq!(audit_reader.audit().unwrap().faults, [""; 0]);
    audit_reader.history("coin").unwrap().into_iter().map(|line| line.cause).collect()
}

#[test]
fn a_transaction_with_no_character_counts_once_and_every_copy_is_answered() {
    let (disk, mut store) = open();
    let answers = commit(&mut store, vec![kill(0, 0), kill(0, 0)]);
    let life = |envelope: &Envelope| match envelope {
        Envelope::Zone(_, ToZone::KillResult(result)) => Some(result.life.number),
        _ => None,
    };
    assert_eq!(answers.iter().filter_map(life).collect::<Vec<_>>(), [1, 1]);
    let [pile] = store.pile_index.pile_ids()[..] else { panic!("one kill drops one pile") };

    commit(&mut store, vec![expiry(pile), expiry(pile)]);
    assert!(disk.contents().piles.is_empty());
    assert_eq!(coin_ledger_causes(&disk), ["spawn \"rats\" NPC 0 life 0".into(), format!("pile {}", pile.0)]);
}

#[test]
fn a_failed_precondition_leaves_the_other_transactions_of_its_commit_alone() {
    let (disk, mut store) = open();
    let ada = expect_grant(&mut store, login(1, "Ada", None));
    let id = ada.character.id;
    let gift = command(&ada, coin_move(Holder::Nowhere, Holder::bag(id, StackId::derive("gift", 0))));
    let failing = [
        Precondition::Epoch(id, ada.epoch.next()),
        Precondition::InventoryVersion(id, ada.inventory.version + 1),
        Precondition::Life(SpawnSlot { instance: None, spawn: "rats".into(), index: 9 }, 1),
        Precondition::PileExists(ZONE, EntityId(999)),
    ];
    for (life, precondition) in (0..).zip(failing) {
        let mut stale = gift.clone();
        stale.preconditions.push(precondition);
        commit(&mut store, vec![kill(0, life), stale, kill(1, life)]);
        let contents = disk.contents();
        assert_eq!(contents.deaths, 2 * (life + 1));
        assert_eq!(contents.inventory[&id], *ada.inventory);
    }
    assert_eq!(coin_ledger_causes(&disk).len(), 8);

    commit(&mut store, vec![gift]);
    let inventory = &disk.contents().inventory[&id];
    assert_eq!((inventory.stacks.len(), inventory.experience), (1, 5));
}

#[test]
fn an_impossible_move_only_raises_the_players_version() {
    let (disk, mut store) = open();
    commit(&mut store, vec![kill(0, 0)]);
    let pile = Holder::Pile(ZONE, store.pile_index.pile_ids()[0]);
    let new_pile = kill(1, 0).moves.remove(0).to;
    let impossible = [
        coin_move(Holder::Pile(ZONE, EntityId(999)), Holder::Nowhere),
        coin_move(Holder::Nowhere, pile),
        coin_move(new_pile, Holder::Nowhere),
    ];
    for (serial, item_move) in (1..).zip(impossible) {
        let player = expect_grant(&mut store, login(serial, &format!("Player{serial}"), None));
        let id = player.character.id;
        let mut transaction =
            command(&player, coin_move(Holder::Nowhere, Holder::bag(id, StackId::derive(id.0, 0))));
        transaction.moves.push(item_move);
        commit(&mut store, vec![transaction]);
        let expected = Inventory { version: player.inventory.version + 1, ..(*player.inventory).clone() };
        assert_eq!(disk.contents().inventory[&id], expected);
    }
    assert_eq!(coin_ledger_causes(&disk).len(), 1);
}

#[test]
fn a_kill_rewards_the_characters_that_still_exist() {
    let (disk, mut store) = open();
    let ada = expect_grant(&mut store, login(1, "Ada", None)).character.id;
    let deleted = CharacterId(uuid::Uuid::from_u128(2));
    let mut kill = kill(0, 0);
    kill.writes.extend([
        experience_write(deleted, 3),
        Write::KillCredit(deleted, "rat".into()),
        experience_write(ada, 4),
    ]);
    commit(&mut store, vec![kill]);
    let earned = disk.contents().inventory.into_iter().map(|(id, inventory)| (id, inventory.experience));
    assert_eq!(earned.collect::<Vec<_>>(), [(ada, 4)]);
}
