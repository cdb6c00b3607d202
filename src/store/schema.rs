//! Every table of the store: its key letter, its id type and its record type.
//!
//! To add a kind of record, add its message to `proto/store.proto` and its table here. Backups, the cache and both
//! databases need no change. A letter, and the bytes of an id, are part of the data format and never change.

use super::accounts::LoginKey;
use super::counters::Counter;
use super::encoding::{InstanceSlot, RawBytes, UUID_BYTES};
use super::records;
use super::shared::ids::{CallExpiry, ContainerId, QueuedJob};
use super::tables::{Table, TableLayout};
use crate::model::{AccountId, CallId, CharacterId, InstanceId, JobId, RecordKey, SpawnSlot, StackId};

/// Declares each table as a constant, and lists their layouts.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $id:ty => $record:ty = $layout:expr;)*) => {
        $($(#[$doc])* pub const $name: Table<$id, $record> = Table::new($layout);)*

        const LAYOUTS: &[TableLayout] = &[$($name.layout),*];
    };
}

tables! {
    COUNTERS: Counter => records::Counter = TableLayout::new(b'#', "Counters");
    /// The nodes of the cluster that is running, or last ran.
    NODE_LIST: () => records::NodeList = COUNTERS.layout.single_record("roll");
    /// The world that the data belongs to.
    WORLD: () => records::World = COUNTERS.layout.single_record("world");

    ACCOUNTS: AccountId => records::Account = TableLayout::new(b'a', "Accounts");
    /// The index of accounts by name, token subject and client id.
    ACCOUNTS_BY_LOGIN_KEY: LoginKey => AccountId = TableLayout::new(b'm', "Logins");
    IGNORE_LISTS: AccountId => records::IgnoreList = TableLayout::new(b'x', "Ignored");
    /// Reports, by the reporting account and the accused character.
    REPORTS: (AccountId, CharacterId) => records::Report = TableLayout::new(b'r', "Reports");
    /// The accounts that operators have erased.
    ERASED_ACCOUNTS: AccountId => () = TableLayout::new(b'z', "Erased");
    LOGIN_POLICY: () => records::LoginPolicy = TableLayout::new(b'w', "Gate");
    /// Invites, by the SHA-256 of their codes.
    INVITES: [u8] => records::Invite = TableLayout::new(b'v', "Invites");
    /// The SHA-256 of each admin token, by the token's name.
    ADMIN_TOKENS: str => RawBytes = TableLayout::new(b'k', "Tokens");

    CHARACTER_IDENTITIES: CharacterId => records::CharacterIdentity = TableLayout::new(b'c', "Identities");
    CHARACTER_STATES: CharacterId => records::CharacterState = TableLayout::new(b'p', "Presences");
    /// The index of characters by the folded key of their names.
    CHARACTERS_BY_NAME_KEY: str => CharacterId = TableLayout::new(b'n', "Names");
    /// The index of characters by their names exactly as spelled.
    CHARACTERS_BY_EXACT_NAME: str => CharacterId = TableLayout::new(b'e', "Spellings");
    /// The index of characters by the look-alike key of their names, where that is not the folded key.
    CHARACTERS_BY_LOOK_ALIKE_KEY: str => CharacterId = TableLayout::new(b'u', "LookAlikes");

    INVENTORIES: CharacterId => records::Inventory = TableLayout::new(b'h', "Inventory");
    /// The records of [`INVENTORIES`], decoded without their idempotency keys. Only for reading.
    INVENTORY_HEADERS: CharacterId => records::InventoryHeader = INVENTORIES.layout.same_records();
    STACKS: (CharacterId, StackId) => records::Stack = TableLayout::new(b'i', "Stacks").grouped_by(UUID_BYTES);
    /// What scripts keep with a character. The string is a letter for the kind of entry, then the entry's name.
    SCRIPT_DATA: (CharacterId, String) => records::ScriptData =
        TableLayout::new(b'd', "ScriptData").grouped_by(UUID_BYTES);
    PILES: StackId => records::Pile = TableLayout::new(b'g', "Piles");
    /// The ledger's lines, by number. A group is 256 lines, because lines are compacted in order.
    LEDGER: u64 => records::LedgerLine = TableLayout::new(b'l', "Ledger").grouped_by(7);
    /// The totals of the lines that the ledger no longer has, by item.
    COMPACTED_TOTALS: str => records::LedgerTotals = TableLayout::new(b'f', "Folded");

    /// The NPC templates that older versions copied from the world's files. They are only ever deleted.
    LEGACY_NPC_TEMPLATES: str => RawBytes = TableLayout::new(b't', "Templates");
    SPAWNS: str => records::Spawn = TableLayout::new(b's', "Spawns");
    SPAWN_EDITS: str => records::SpawnEdit = TableLayout::new(b'o', "SpawnEdits");
    /// The life that each spawn slot's NPC is on. Its number rises with each death.
    LIVES: SpawnSlot => records::Life = TableLayout::new(b'b', "Lives");
    OBJECTS: SpawnSlot => records::Object = TableLayout::new(b'j', "Objects");

    /// The SHA-256 of each token that can only make calls, by the token's name.
    CALL_TOKENS: str => RawBytes = TableLayout::new(b'K', "CallTokens");
    /// The records of all of the world's tables.
    TABLE_RECORDS: RecordKey => records::TableRecord = TableLayout::new(b'R', "Records");
    INDEXES: u64 => records::Index = TableLayout::new(b'X', "Indexes");
    /// The key of each row in an index, by the index's number and the row's position.
    INDEX_ENTRIES: (u64, Vec<u8>) => RawBytes = TableLayout::new(b'I', "IndexEntries");
    CONTAINERS: str => records::Container = TableLayout::new(b'C', "Containers");
    CONTAINER_STACKS: (ContainerId, StackId) => records::Stack =
        TableLayout::new(b'S', "ContainerStacks").grouped_by(UUID_BYTES);
    DELIVERY_QUEUES: CharacterId => records::DeliveryQueue = TableLayout::new(b'Q', "DeliveryQueues");
    DELIVERIES: (CharacterId, u64) => records::Delivery = TableLayout::new(b'D', "Deliveries");
    JOBS: JobId => records::Job = TableLayout::new(b'J', "Jobs");
    /// The index of the jobs that are not set aside, by queue and due time.
    JOBS_BY_DUE_TIME: QueuedJob => () = TableLayout::new(b'T', "JobsByDueTime");
    CALL_ANSWERS: CallId => records::CallAnswer = TableLayout::new(b'A', "CallAnswers");
    CALL_EXPIRIES: CallExpiry => () = TableLayout::new(b'E', "CallExpiries");
    /// The spawn groups that are on.
    SPAWN_GROUPS: str => () = TableLayout::new(b'G', "SpawnGroups");
    WEBHOOKS: str => records::Webhook = TableLayout::new(b'W', "Webhooks");

    INSTANCES: InstanceId => records::Instance = TableLayout::new(b'N', "Instances");
    /// What [`LIVES`] and [`OBJECTS`] hold for the open world.
    INSTANCE_LIVES: InstanceSlot => records::Life =
        TableLayout::new(b'B', "InstanceLives").grouped_by(size_of::<u32>());
    INSTANCE_OBJECTS: InstanceSlot => records::Object = TableLayout::new(b'O', "InstanceObjects");
}

/// The length of a group's key for each letter. Building it also checks that no two tables claim one letter.
static GROUP_KEY_BYTES: [Option<usize>; 256] = {
    let mut lengths = [None; 256];
    let mut is_claimed = [false; 256];
    let mut index = 0;
    while index < LAYOUTS.len() {
        let layout = LAYOUTS[index];
        let letter = layout.letter as usize;
        if !layout.shares_letter {
            assert!(!is_claimed[letter], "two tables have the same letter");
            is_claimed[letter] = true;
            lengths[letter] = layout.group_key_bytes;
        }
        index += 1;
    }
    lengths
};

/// Returns how many bytes of `key` name the group that the cache reads it with; `None` if it is read alone.
pub fn group_key_bytes(key: &[u8]) -> Option<usize> {
    GROUP_KEY_BYTES[usize::from(*key.first()?)]
}

/// Whether the value of `key` can be larger than one of sled's records.
pub fn may_be_large(key: &[u8]) -> bool {
    let layouts = [
        TABLE_RECORDS.layout,
        DELIVERIES.layout,
        JOBS.layout,
        CALL_ANSWERS.layout,
        WEBHOOKS.layout,
        INSTANCES.layout,
    ];
    layouts.iter().any(|layout| key.first() == Some(&layout.letter))
}
