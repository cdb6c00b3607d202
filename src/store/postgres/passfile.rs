//! libpq's password file, `~/.pgpass`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

/// Lines of `host:port:database:user:password`.
#[derive(Default)]
pub struct PasswordFile(String);

impl PasswordFile {
    /// As in libpq, a file that is missing is empty, and one that others can read is not used.
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = match fs::read_to_string(path) {
            Ok(text) => text,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                return Ok(Self::default());
            }
            Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
        };
        #[cfg(unix)]
        if fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
            tracing::warn!(file = %path.display(), "a password file that others can read is ignored; chmod 600 it");
            return Ok(Self::default());
        }
        Ok(Self(text))
    }

    /// The password of the first line that matches a host, a port, a database and a user.
    pub fn find(&self, wanted: [&str; 4]) -> Option<String> {
        let mut lines = self.0.lines().filter(|line| !line.starts_with('#')).map(fields);
        let matches = |fields: &Vec<String>| {
            fields.len() > 4
                && fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted)
        };
        lines.find(matches).map(|mut fields| fields.swap_remove(4))
    }
}

fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(letters.next().unwrap_or('\\')),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}
