//! The start of sled after a clean stop.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::storage::TestStorage;
use crate::store::{Backend, Sled, StoreError};

fn write_and_stop(data: &Path) {
    let mut sled = Sled::open(data).unwrap();
    for number in 0..50 {
        sled.commit([(vec![b'a', number], Some(vec![number; 100]))].into()).unwrap();
    }
}

#[test]
fn a_start_after_a_clean_stop_makes_no_copy() {
    let data = tempfile::tempdir().unwrap();
    write_and_stop(data.path());
    // A copy could not be made where a file is in the way.
    fs::write(data.path().join("trial"), "").unwrap();
    drop(data.open());
    fs::remove_file(data.path().join("STOPPED")).unwrap();
    assert!(matches!(Sled::open(data.path()), Err(StoreError::Io(..))));
}

#[test]
fn damage_after_a_clean_stop_is_refused_and_left_alone_even_if_the_files_time_is_restored() {
    let data = tempfile::tempdir().unwrap();
    write_and_stop(data.path());
    let log = data.path().join("sled/db");
    let mut bytes = fs::read(&log).unwrap();
    bytes[2000..2100].fill(0x55);
    let mut file = File::options().write(true).open(&log).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    file.write_all(&bytes).unwrap();
    file.set_modified(modified).unwrap();

    assert!(matches!(Sled::open(data.path()), Err(StoreError::Damaged(_))));
    assert!(fs::read(&log).unwrap() == bytes);
}
