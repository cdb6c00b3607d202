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

pub fn decode(file: impl BufRead) -> io::Result<Records> {
    let mut records = Records::new();
    for_each_record(file, |key, value| _ = records.insert(key, value))?;
    Ok(records)
}

/// Visits each key and value. They are known to be right only once this has returned `Ok`.
pub fn for_each_record(mut file: impl BufRead, mut visit: impl FnMut(Vec<u8>, Vec<u8>)) -> io::Result<()> {
    let mut header = Vec::new();
    file.by_ref().take(64).read_until(b'\n', &mut header)?;
    check_header(&String::from_utf8_lossy(&header)).map_err(io::Error::other)?;
    let mut checksum = Sha256::new_with_prefix(header);
    loop {
        let key = read_field(&mut file, &mut checksum)?;
        if key.is_empty() {
            break;
        }
        let value = read_field(&mut file, &mut checksum)?;
        if key.len() > MAX_RECORD_BYTES || value.len() > MAX_RECORD_BYTES && !schema::may_be_large(&key) {
            return Err(damaged());
        }
        visit(key, value);
    }
    let mut rest = Vec::new();
    file.take(64).read_to_end(&mut rest)?;
    if rest[..] == checksum.finalize()[..] { Ok(()) } else { Err(damaged()) }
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

fn read_field(file: &mut impl Read, checksum: &mut Sha256) -> io::Result<Vec<u8>> {
    let mut fill = |bytes: &mut [u8]| match file.read_exact(bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(damaged()),
        result => result.map(|()| checksum.update(bytes)),
    };
    let mut length = [0; 2];
    fill(&mut length)?;
    let mut field = vec![0; u16::from_be_bytes(length).into()];
    fill(&mut field)?;
    Ok(field)
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged or cut short: its checksum is wrong")
}
