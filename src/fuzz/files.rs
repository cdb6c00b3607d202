//! The decoders of files. A checksum would reject nearly every mutation at once, so an input that is not a whole file
//! is wrapped as the contents of a valid file.

use std::io::{Cursor, Write};

use glam::Vec3;
use sha2::{Digest, Sha256};
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::nav::{Budget, GeodataBuilder, Terrain};
use crate::store::Records;
use crate::store::audit::AuditReader;

pub fn geodata(bytes: &[u8]) -> bool {
    let file = if bytes.starts_with(b"PK") { bytes.into() } else { zipped(bytes, Stored) };
    let mut builder = GeodataBuilder::new(&[Vec3::ZERO]).expect("one file fits");
    let is_accepted = builder.add(Vec3::ZERO, Cursor::new(file)).is_ok();
    // Finding a whole file's regions takes too long to do for every input.
    if is_accepted && bytes.len() == 8 * 6 {
        let terrain = builder.finish(1.0).expect("one file is within the limit");
        assert!((1..=8).contains(&terrain.walkable_cells()) || bytes.starts_with(b"PK"));
    }
    is_accepted
}

pub fn geodata_samples() -> Vec<Vec<u8>> {
    let nodes: Vec<_> =
        (0..8i16).flat_map(|at| [at / 2, at % 2 * 9, 1249]).flat_map(i16::to_le_bytes).collect();
    vec![zipped(&nodes, Deflated), zipped(&nodes, Stored), nodes]
}

fn zipped(nodes: &[u8], method: CompressionMethod) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("geodata", SimpleFileOptions::default().compression_method(method))
        .expect("it is in memory");
    zip.write_all(nodes).expect("it is in memory");
    zip.finish().expect("it is in memory").into_inner()
}

pub fn map(bytes: &[u8]) -> bool {
    let Ok(terrain) = Terrain::from_map(&String::from_utf8_lossy(bytes), 1.0) else { return false };
    assert!(terrain.walkable_cells() <= bytes.len() as u64);
    let [from, to] =
        [terrain.bounds().min + 0.5, terrain.bounds().max - 0.5].map(|corner| terrain.highest_ground(corner));
    if let Some((from, to)) = from.zip(to)
        && let Ok(path) = terrain.path(from, to, &mut Budget::new(1000))
    {
        assert!(path.length_m() + 0.01 >= from.distance(to));
    }
    true
}

pub fn map_samples() -> Vec<Vec<u8>> {
    let samples =
        ["type octile\nheight 3\nwidth 4\nmap\n.@T.\n.GS.\nOW@.\n", "Width 1\r\nHeight 1\r\nmap\r\n."];
    samples.map(Vec::from).into()
}

pub fn backup(bytes: &[u8]) -> bool {
    let mut file = bytes.to_vec();
    if AuditReader::from_backup(&file).is_err() {
        file.extend(Sha256::digest(bytes));
    }
    let Ok(audit_reader) = AuditReader::from_backup(&file) else { return false };
    let audit = audit_reader.audit();
    let history = audit_reader.history("coin");
    let belongings = audit_reader.character_items("Ada");
    audit.is_ok() && history.is_ok() && belongings.is_ok()
}

pub fn backup_samples() -> Vec<Vec<u8>> {
    let key = |table: &[u8], ids: usize| [table, &vec![7; 16 * ids]].concat();
    let records = Records::from([
        (b"#line".into(), b"\x08\x01".into()),
        (b"eAda".into(), vec![7; 16]),
        (b"fcoin".into(), b"\x08\x09\x10\x04".into()),
        (key(b"g", 1), b"\x0a\x08\x0a\x04coin\x10\x02".into()),
        (key(b"h", 1), b"\x08\x02\x10\x05".into()),
        (key(b"i", 2), b"\x0a\x04coin\x10\x03".into()),
        (b"l\0\0\0\0\0\0\0\x01".into(), b"\x08\x01\x2a\x04coin\x30\x05".into()),
    ]);
    let whole = crate::store::backup::to_bytes(records);
    vec![whole[..whole.len() - Sha256::output_size()].into(), whole]
}
