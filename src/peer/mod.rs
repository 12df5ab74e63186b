//! The only place where a caller's address exists. What leaves is a keyed hash and a country.

mod forwarded;
mod geo;

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::IpAddr;

use tokio::net::{TcpListener, TcpStream};

use crate::key::Key;
pub use forwarded::Proxies;
pub use geo::{Country, Geo};

/// A connection's far end: an IP address, or nothing for a Unix socket. It cannot be printed.
#[derive(Clone, Copy)]
pub struct Address(Option<IpAddr>);

impl Address {
    pub const LOCAL: Self = Self(None);

    pub async fn accept(listener: &TcpListener) -> io::Result<(TcpStream, Self)> {
        let (stream, address) = listener.accept().await?;
        Ok((stream, Self(Some(address.ip().to_canonical()))))
    }
}

/// The first eight bytes of HMAC-SHA256(salt, address).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IpHash([u8; 8]);

impl fmt::Display for IpHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

/// All that the rest of the daemon learns of where a call came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peer {
    pub ip_hash: Option<IpHash>,
    pub country: Option<Country>,
    /// Tells clients apart for rate limits. It is keyed afresh by each process, and never stored.
    pub bucket: Option<u64>,
}

/// Turns an address into a hash and a country.
pub struct Anonymiser {
    salt: Option<Key>,
    geo: Geo,
    proxies: Proxies,
    buckets: RandomState,
}

impl Anonymiser {
    pub fn new(salt: Option<Key>, geo: Geo, proxies: Proxies) -> Self {
        Self { salt, geo, proxies, buckets: RandomState::new() }
    }

    /// As [`Peer::bucket`], for a connection on which no header has named a client yet.
    pub fn bucket(&self, address: Address) -> Option<u64> {
        // One IPv6 customer holds a whole /64.
        address.0.map(|address| match address {
            IpAddr::V4(address) => self.buckets.hash_one(address),
            IpAddr::V6(address) => self.buckets.hash_one(address.to_bits() >> 64),
        })
    }

    pub fn identify(&self, address: Address, headers: &hyper::HeaderMap) -> Peer {
        let Some(client) = self.proxies.client(address.0, headers) else {
            return Peer::default();
        };
        let bucket = self.bucket(Address(Some(client)));
        let ip_hash =
            self.salt.as_ref().map(|salt| IpHash(salt.tag(client.to_string().as_bytes())));
        Peer { ip_hash, country: ip_hash.and_then(|_| self.geo.country(client)), bucket }
    }
}
