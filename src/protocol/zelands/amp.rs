//! Twisted's AMP: a box is keys and values, each behind a big-endian `u16` length, and then a length of 0.

use std::fmt::Display;
use std::str::FromStr;

use crate::model::Limit;

const MAX_KEY_BYTES: usize = 255;

pub type Field<'a> = (&'a str, &'a dyn Display);

#[derive(Debug)]
pub struct AmpBox<'a> {
    fields: Vec<(&'a [u8], &'a [u8])>,
    /// The size of the box in bytes, with its framing.
    pub length: usize,
}

impl<'a> AmpBox<'a> {
    /// Reads the first box of `bytes`; `None` until all of it is there.
    pub fn parse(bytes: &'a [u8], max_bytes: u32) -> Result<Option<Self>, String> {
        let mut fields = Vec::new();
        let mut length = 0;
        let mut next_string = |max_size: usize| {
            let Some(prefix) = bytes.get(length..).and_then(<[u8]>::first_chunk) else { return Ok(None) };
            let size = usize::from(u16::from_be_bytes(*prefix));
            length += prefix.len() + size;
            if size > max_size {
                Err(format!("a key has {size} bytes, and AMP allows {max_size}"))
            } else if length > max_bytes as usize {
                Err(Limit::FrameBytes(max_bytes).to_string())
            } else {
                Ok(bytes.get(length - size..length))
            }
        };
        loop {
            match next_string(MAX_KEY_BYTES)? {
                None => return Ok(None),
                Some([]) => return Ok(Some(Self { fields, length })),
                Some(key) => match next_string(usize::MAX)? {
                    None => return Ok(None),
                    Some(value) => fields.push((key, value)),
                },
            }
        }
    }

    /// The value of a key. If the key occurs twice, the later value wins, as in Twisted.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.fields.iter().rfind(|(name, _)| *name == key.as_bytes())?;
        Some(str::from_utf8(value).unwrap_or("\u{fffd}"))
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<T, String> {
        let text = self.get(key).ok_or_else(|| format!("the key `{key}` is missing"))?;
        text.trim().parse().map_err(|_| format!("`{key}` is not a number of the right kind"))
    }
}

/// Appends a box. A value that is too long for AMP is cut short.
pub fn write_box(fields: &[Field<'_>], out: &mut Vec<u8>) {
    for (key, value) in fields {
        for text in [*key, &value.to_string()] {
            let length = text.floor_char_boundary(u16::MAX.into());
            out.extend((length as u16).to_be_bytes());
            out.extend(&text.as_bytes()[..length]);
        }
    }
    out.extend([0, 0]);
}

/// Appends a command that wants no answer.
pub fn write_command(name: &str, fields: &[Field<'_>], out: &mut Vec<u8>) {
    write_box(&[&[("_command", &name as &dyn Display)], fields].concat(), out);
}
