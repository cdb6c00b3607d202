//! The bytes of a backup, which do not depend on the database or the machine.
//!
//! A backup is the line `marchland-backup N`, where N is the data format; then each key and each value of
//! `proto/store.proto`, as a big-endian `u16` length and the bytes; then a length of 0; then the SHA-256 of all that
//! came before.

use std::io::{self, BufRead, Read, Write};

use sha2::{Digest, Sha256};

use super::backend::{RecordPages, Records};
use super::data_directory::{FORMAT_VERSION, OLDEST_FORMAT_VERSION};
use super::large_values::MAX_RECORD_BYTES;
use super::{StoreError, migrations, schema};

const HEADER_PREFIX: &str = "marchland-backup ";

/// Writes a backup a page at a time, and returns how many records it has. The outer error is the database's.
pub fn encode(mut pages: RecordPages, mut out: impl Write) -> Result<io::Result<u64>, StoreError> {
    let first_page = pages.next().transpose()?.unwrap_or_default();
    // Records that no server has migrated keep their format, so that the version which wrote them can restore them.
    let format = if migrations::is_of_format_2(&first_page) { OLDEST_FORMAT_VERSION } else { FORMAT_VERSION };
    let mut bytes = format!("{HEADER_PREFIX}{format}\n").into_bytes();
    let mut checksum = Sha256::new();
    let mut count = 0;
    for page in [Ok(first_page)].into_iter().chain(pages) {
        for (key, value) in page? {
            push_field(&mut bytes, &key);
            push_field(&mut bytes, &value);
            count += 1;
        }
        checksum.update(&bytes);
        if let Err(error) = out.write_all(&bytes) {
            return Ok(Err(error));
        }
        bytes.clear();
    }
    push_field(&mut bytes, &[]);
    checksum.update(&bytes);
    bytes.extend(checksum.finalize());
    Ok(out.write_all(&bytes).and_then(|()| out.flush()).map(|()| count))
}

fn push_field(bytes: &mut Vec<u8>, field: &[u8]) {
    bytes.extend(u16::try_from(field.len()).expect("no record is that large").to_be_bytes());
    bytes.extend(field);
}

pub fn decode(mut file: impl BufRead) -> io::Result<Records> {
    let mut bytes = Vec::new();
    file.by_ref().take(64).read_until(b'\n', &mut bytes)?;
    check_header(&String::from_utf8_lossy(&bytes)).map_err(io::Error::other)?;
    let header_bytes = bytes.len();
    file.read_to_end(&mut bytes)?;
    let verified = bytes.split_last_chunk::<32>().filter(|(body, sum)| Sha256::digest(body)[..] == sum[..]);
    let records = verified.and_then(|(body, _)| parse_records(body.get(header_bytes..)?));
    records.ok_or_else(|| io::Error::other("it is damaged or cut short: its checksum is wrong"))
}

fn check_header(line: &str) -> Result<(), String> {
    match line.strip_prefix(HEADER_PREFIX).and_then(|rest| rest.trim_end().parse().ok()) {
        Some(OLDEST_FORMAT_VERSION..=FORMAT_VERSION) => Ok(()),
        Some(found) if found > FORMAT_VERSION => Err(format!(
            "it has format {found}, and this version reads up to {FORMAT_VERSION}; upgrade Marchland"
        )),
        Some(found) => Err(format!("it has format {found}, which no release reads")),
        None => Err("it is not a Marchland backup".into()),
    }
}

fn parse_records(mut rest: &[u8]) -> Option<Records> {
    let mut field = || {
        let length = usize::from(u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?));
        rest.split_off(..length)
    };
    let mut records = Records::new();
    while let key @ [_, ..] = field()? {
        let value = field()?;
        if key.len() > MAX_RECORD_BYTES || value.len() > MAX_RECORD_BYTES && !schema::may_be_large(key) {
            return None;
        }
        records.insert(key.into(), value.into());
    }
    Some(records)
}
