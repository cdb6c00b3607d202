//! Fuzz targets: every decoder of untrusted input, as a function of bytes that must never panic.
//! The property tests mutate each decoder's samples by seed, and `fuzz/run` gives the decoders to libFuzzer.

mod files;
mod protocols;

/// One decoder.
#[derive(Clone, Copy)]
pub struct Decoder {
    /// The target's name in `fuzz/run`.
    pub name: &'static str,
    /// Decodes the bytes, asserts that the result is valid, and returns whether the bytes were accepted.
    pub decode: fn(&[u8]) -> bool,
    /// Inputs that the decoder accepts.
    pub samples: fn() -> Vec<Vec<u8>>,
}

/// Every decoder.
pub const DECODERS: [Decoder; 6] = [
    Decoder { name: "native", decode: protocols::native, samples: protocols::native_samples },
    Decoder { name: "l2unity", decode: protocols::l2unity, samples: protocols::l2unity_samples },
    Decoder { name: "zelands", decode: protocols::zelands, samples: protocols::zelands_samples },
    Decoder { name: "geodata", decode: files::geodata, samples: files::geodata_samples },
    Decoder { name: "map", decode: files::map, samples: files::map_samples },
    Decoder { name: "backup", decode: files::backup, samples: files::backup_samples },
];

#[cfg(test)]
pub(crate) fn mutate(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    let start = rng.usize(..=bytes.len());
    let span = start..bytes.len().min(start + rng.usize(..8));
    let replacement = match rng.u8(..5) {
        0 => Vec::new(),
        1 => bytes[span.clone()].repeat(2),
        2 => vec![[0, 0x7f, 0x80, 0xff, b'9'][rng.usize(..5)]; span.len()],
        3 => return bytes.truncate(start),
        _ => span.clone().map(|_| rng.u8(..)).collect(),
    };
    bytes.splice(span, replacement);
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn every_decoder_takes_its_samples_and_survives_their_mutations() {
        for Decoder { name, decode, samples } in DECODERS {
            let samples = samples();
            assert!(samples.iter().all(|sample| decode(sample)), "{name}");
            let is_accepted = |seed: &u64| {
                let mut rng = Rng::with_seed(*seed);
                let mut bytes = samples[rng.usize(..samples.len())].clone();
                for _ in 0..rng.u8(1..4) {
                    mutate(&mut bytes, &mut rng);
                }
                std::panic::catch_unwind(|| decode(&bytes)).unwrap_or_else(|_| panic!("{name}, seed {seed}"))
            };
            let seeds = if name == "geodata" { 200 } else { 5000 };
            let accepted = (0..seeds).filter(is_accepted).count() as u64;
            assert!(0 < accepted && accepted < seeds, "{name} took {accepted} of {seeds}");
        }
    }
}
