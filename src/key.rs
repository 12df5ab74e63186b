//! Secret keys, and the random values that the daemon needs.

use std::{fmt, io};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use zeroize::Zeroizing;

/// An HMAC-SHA256 key. Its state is wiped when it is dropped, and it cannot be printed.
#[derive(Clone)]
pub struct Key(Hmac<Sha256>);

impl Key {
    pub fn new(secret: &[u8]) -> Self {
        Self(Hmac::new_from_slice(secret).expect("HMAC takes a key of any length"))
    }

    /// An independent key, so that a tag made for one purpose is no use for another.
    pub fn derive(&self, purpose: &str) -> Self {
        Self::new(&*Zeroizing::new(self.tag::<32>(purpose.as_bytes())))
    }

    /// The first `N` bytes of the message's HMAC.
    pub fn tag<const N: usize>(&self, message: &[u8]) -> [u8; N] {
        let full = self.0.clone().chain_update(message).finalize().into_bytes();
        std::array::from_fn(|index| full[index])
    }

    /// The message, followed by its tag.
    pub fn seal(&self, message: &[u8]) -> Vec<u8> {
        [message, &self.tag::<SEAL_BYTES>(message)].concat()
    }

    /// The message, if this key sealed it. The comparison takes constant time.
    pub fn unseal<'a>(&self, sealed: &'a [u8]) -> Option<&'a [u8]> {
        let (message, tag) = sealed.split_last_chunk::<SEAL_BYTES>()?;
        self.0.clone().chain_update(message).verify_truncated_left(tag).ok().map(|()| message)
    }
}

/// Eighty bits: a forger can only guess online, and a model has to copy each character.
pub const SEAL_BYTES: usize = 10;

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}
