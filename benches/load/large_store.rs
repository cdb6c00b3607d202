//! Start-up and backups with many accounts. The accounts are copies of one real account, with other ids and names.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use marchland::wire::Hello;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::process_stats;
use crate::support::{AdminApi, ServerProcess, marchland, stdout_of, write_market_world};

/// The first account's name, which is its own folded form. The copies have names of the same length.
const NAME: &str = "zzzzzzzz";
/// The first letters of the keys of an account, a character and their indexes, from `proto/store.proto`.
const ACCOUNT_TABLES: &[u8] = b"amnecphid";
const SCRIPT: &str = "require('@marchland').call('commit', function() end)";

type Records = Vec<(Vec<u8>, Vec<u8>)>;

pub async fn run(accounts: u32) {
    let directory = tempfile::tempdir().unwrap();
    let world = write_market_world(directory.path());
    fs::create_dir(world.join("scripts")).unwrap();
    fs::write(world.join("scripts/commit.luau"), SCRIPT).unwrap();
    let [first, data, backup] = ["first", "data", "backup"].map(|name| directory.path().join(name));
    let mut server = ServerProcess::serve(&world, &first);
    drop(server.join(Hello::new(NAME)).await);
    server.stop();
    stdout_of(marchland().arg("backup").arg(&backup).arg("--data").arg(&first));
    multiply_account(&backup, accounts);
    stdout_of(marchland().arg("restore").arg(&backup).arg("--data").arg(&data));

    let serve = || ServerProcess::start(ServerProcess::command(&world, &data).args(["--backup-every", "0"]));
    serve().stop();
    serve().stop();
    let began = Instant::now();
    let mut server = serve();
    println!("{accounts} accounts: ready in {:.2?} after a clean stop", began.elapsed());
    measure_backup(&server, &data);
    server.stop();

    let began = Instant::now();
    let config = sled::Config::new().path(data.join("sled")).segment_size(512 << 10).cache_capacity(2 << 20);
    let _db = config.flush_every_ms(None).open().unwrap();
    println!("sled alone opens in {:.2?}", began.elapsed());
}

/// Makes one commit after another while a backup is written, and watches the server's memory.
fn measure_backup(server: &ServerProcess, data: &Path) {
    let api = AdminApi::new(server.address("admin"), data);
    api.call("commit", "warm-up", json!(null));
    let before_kib = process_stats::resident_kib(server.id());
    let mut peak_kib = before_kib;
    let mut slowest = Duration::ZERO;
    let mut commits = 0;
    let began = Instant::now();
    let backup_api = api.clone();
    let backup = thread::spawn(move || backup_api.post("actions", None, r#"{"action":"backup"}"#).unwrap());
    while !backup.is_finished() {
        let asked = Instant::now();
        api.call("commit", &commits.to_string(), json!(null));
        slowest = slowest.max(asked.elapsed());
        commits += 1;
        peak_kib = peak_kib.max(process_stats::resident_kib(server.id()));
        thread::sleep(Duration::from_millis(2));
    }
    let (_, answer) = backup.join().unwrap();
    let size_mib = fs::metadata(answer["result"].as_str().unwrap()).unwrap().len() >> 20;
    let added_mib = (peak_kib - before_kib) / 1024;
    println!(
        "a backup of {size_mib} MiB took {:.1?} and added {added_mib} MiB; the slowest of {commits} commits took {slowest:.1?}",
        began.elapsed()
    );
}

/// Rewrites a backup of one account as a backup of `count`.
fn multiply_account(backup: &Path, count: u32) {
    let bytes = fs::read(backup).unwrap();
    let header_bytes = bytes.iter().position(|byte| *byte == b'\n').unwrap() + 1;
    let records = parse_records(&bytes[header_bytes..]);
    let own: Records = records.iter().filter(|(key, _)| ACCOUNT_TABLES.contains(&key[0])).cloned().collect();
    let id_in = |letter| own.iter().find(|(key, _)| key[0] == letter).unwrap().0[1..].to_vec();
    let originals = [id_in(b'a'), id_in(b'c'), NAME.into()];

    let mut file = BufWriter::new(File::create(backup).unwrap());
    let mut checksum = Sha256::new();
    let mut write = |bytes: &[u8]| {
        checksum.update(bytes);
        file.write_all(bytes).unwrap();
    };
    write(&bytes[..header_bytes]);
    let mut write_field = |field: &[u8]| write(&[&(field.len() as u16).to_be_bytes(), field].concat());
    for field in records.iter().flat_map(|(key, value)| [key, value]) {
        write_field(field);
    }
    for number in 1..count {
        let digest = Sha256::digest(number.to_le_bytes());
        let name = format!("{number:08x}");
        let copies = [&digest[..16], &digest[16..], name.as_bytes()];
        for mut field in own.iter().flat_map(|(key, value)| [key.clone(), value.clone()]) {
            for (original, copy) in originals.iter().zip(copies) {
                if let Some(at) = field.windows(original.len()).position(|window| window == original) {
                    field[at..at + copy.len()].copy_from_slice(copy);
                }
            }
            write_field(&field);
        }
    }
    write_field(&[]);
    file.write_all(&checksum.finalize()).unwrap();
}

fn parse_records(mut rest: &[u8]) -> Records {
    let mut field = || {
        let length = u16::from_be_bytes(rest.split_off(..2).unwrap().try_into().unwrap());
        rest.split_off(..usize::from(length)).unwrap().to_vec()
    };
    let mut records = Records::new();
    while let key @ [_, ..] = &field()[..] {
        records.push((key.into(), field()));
    }
    records
}
