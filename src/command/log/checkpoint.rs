//! A log's prefix, pinned. Appending leaves it true; any other change breaks it.

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The length and hash of a log's start.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub bytes: u64,
    sha256: String,
}

impl Checkpoint {
    pub fn of(log: impl Read) -> io::Result<Self> {
        let mut log = BufReader::with_capacity(1 << 16, log);
        let (mut hash, mut bytes) = (Sha256::new(), 0);
        loop {
            let chunk = log.fill_buf()?;
            let length = chunk.len();
            if length == 0 {
                return Ok(Self { bytes, sha256: hex::encode(hash.finalize()) });
            }
            hash.update(chunk);
            bytes += length as u64;
            log.consume(length);
        }
    }

    pub fn difference(&self, log: impl Read) -> io::Result<Option<String>> {
        let found = Self::of(log.take(self.bytes))?;
        Ok(if found.bytes < self.bytes {
            Some(format!(
                "shortened: {} bytes, and the checkpoint pins {}",
                found.bytes, self.bytes
            ))
        } else if !found.sha256.eq_ignore_ascii_case(&self.sha256) {
            Some(format!("changed: the first {} bytes differ from the checkpoint", self.bytes))
        } else {
            None
        })
    }
}
