//! What libFuzzer calls. `fuzz/run` builds it, and names the decoder in `DECODER`.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use marchland::fuzz::{DECODERS, Decoder};

static DECODER: LazyLock<&Decoder> = LazyLock::new(|| {
    let name = env::var("DECODER").unwrap_or_default();
    let names = DECODERS.map(|decoder| decoder.name);
    DECODERS.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("{name:?} is not one of {names:?}"))
});

fn seed_corpus() {
    for (number, sample) in (DECODER.samples)().into_iter().enumerate() {
        fs::write(format!("corpus/sample-{number}"), sample).expect("fuzz/run makes the folder");
    }
}

libfuzzer_sys::fuzz_target!(init: seed_corpus(), |bytes: &[u8]| {
    (DECODER.decode)(bytes);
});
