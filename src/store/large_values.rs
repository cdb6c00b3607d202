//! Splits large values into chunks, because sled spills large pages into blob files that it never syncs.
//!
//! A large value's own key holds its head: the first chunk, and then a trailer that names the others. A head is the only
//! kind of value that is longer than [`MAX_RECORD_BYTES`].

use sled::{Batch, IVec, Tree};

use super::schema::may_be_large;

/// The size of the largest value that is stored in one piece.
pub const MAX_RECORD_BYTES: usize = 2048;
/// What the keys of chunks begin with. It sorts after every table.
pub const CHUNK_PREFIX: u8 = b'~';

/// Names the chunks of one value. No id is used twice, so a reader cannot join the chunks of two values.
#[derive(Clone, Copy)]
pub struct ValueId {
    pub commit: u64,
    /// The position of the value among the commit's writes.
    pub index: u32,
}

/// Adds one write to a batch, and removes the chunks of the value that it replaces.
pub fn write(
    tree: &Tree,
    batch: &mut Batch,
    key: Vec<u8>,
    value: Option<Vec<u8>>,
    id: ValueId,
) -> sled::Result<()> {
    if may_be_large(&key)
        && let Some(old) = tree.get(&key)?
    {
        for chunk_key in chunk_keys(&old) {
            batch.remove(chunk_key);
        }
    }
    match value {
        None => batch.remove(key),
        Some(value) if value.len() <= MAX_RECORD_BYTES => batch.insert(key, value),
        Some(value) => {
            assert!(
                may_be_large(&key),
                "world files and scripts are checked to keep this kind of record small"
            );
            let (first, rest) = value.split_at(MAX_RECORD_BYTES);
            let chunks = rest.chunks(MAX_RECORD_BYTES);
            let head =
                [first, &id.commit.to_be_bytes(), &id.index.to_be_bytes(), &[chunks.len() as u8]].concat();
            for (chunk_key, chunk) in chunk_keys(&head).zip(chunks) {
                batch.insert(chunk_key, chunk);
            }
            batch.insert(key, head);
        }
    }
    Ok(())
}

/// Completes a value from what is stored under its key. Returns `None` if a commit has removed the key meanwhile.
pub fn join(tree: &Tree, key: &[u8], stored: IVec) -> sled::Result<Option<IVec>> {
    if stored.len() <= MAX_RECORD_BYTES {
        return Ok(Some(stored));
    }
    let mut value = stored[..MAX_RECORD_BYTES].to_vec();
    for chunk_key in chunk_keys(&stored) {
        if let Some(chunk) = tree.get(chunk_key)? {
            value.extend_from_slice(&chunk);
            continue;
        }
        return match tree.get(key)? {
            None => Ok(None),
            Some(newer) if newer != stored => join(tree, key, newer),
            Some(_) => Err(sled::Error::Unsupported("a large record lacks a chunk".into())),
        };
    }
    Ok(Some(value.into()))
}

/// The keys of the chunks that follow a head. A value that is no head has none.
fn chunk_keys(stored: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let trailer = stored.get(MAX_RECORD_BYTES..).unwrap_or_default();
    let (count, id) = trailer.split_last().unwrap_or((&0, &[]));
    (0..*count).map(move |number| [&[CHUNK_PREFIX], id, &[number]].concat())
}
