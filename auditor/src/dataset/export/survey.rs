//! The first pass: what can be known of a record only from the whole corpus.

use std::collections::{BTreeMap, BTreeSet};

use hmac::{Hmac, KeyInit};
use mirage_core::log::Record;
use sha2::{Digest, Sha256};

use super::sketch::{CountMinSketch, fingerprint};
use super::wording::Wordings;

/// More answers than this from one source in one hour are a flood: five standard audits.
const FLOOD: u8 = 200;
const COUNTER_CELLS: usize = 8 << 20;

/// What a first pass learns of the whole corpus.
pub struct Survey {
    least_sources: usize,
    digest: Sha256,
    /// For each country, some of its sources: no more than it takes to be published.
    countries: BTreeMap<String, BTreeSet<u64>>,
    hourly: CountMinSketch,
    pub wordings: Wordings,
}

/// The address hash, or where there is none, the session.
fn source(record: &Record) -> &str {
    record.ip_hash.as_ref().unwrap_or(&record.session_id)
}

fn hour(record: &Record) -> u64 {
    fingerprint((source(record), (record.ts / 3600.0) as i64))
}

pub fn is_country(code: &str) -> bool {
    code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_uppercase())
}

impl Survey {
    pub fn new(least_sources: usize) -> Self {
        let (countries, hourly) = (BTreeMap::new(), CountMinSketch::new(COUNTER_CELLS));
        Self {
            least_sources,
            digest: Sha256::new(),
            countries,
            hourly,
            wordings: Wordings::default(),
        }
    }

    pub fn add(&mut self, record: &Record) {
        self.digest.update(record.ts.to_le_bytes());
        self.digest.update(&record.session_id);
        self.digest.update(source(record));
        self.hourly.add(hour(record));
        self.wordings.add(record);
        if let Some(country) = record.country.as_ref().filter(|code| is_country(code)) {
            let sources = self.countries.entry(country.clone()).or_default();
            if sources.len() < self.least_sources {
                sources.insert(fingerprint(source(record)));
            }
        }
    }

    /// Made from the exact times and ids, which the export withholds. So the same logs give the
    /// same pseudonyms, any other logs give unrelated ones, and readers can recompute neither.
    pub fn pseudonym_key(&self) -> Hmac<Sha256> {
        Hmac::new_from_slice(&self.digest.clone().finalize())
            .expect("HMAC takes a key of any length")
    }

    pub fn is_common(&self, country: &str) -> bool {
        self.countries.get(country).is_some_and(|sources| sources.len() >= self.least_sources)
    }

    pub fn is_flood(&self, record: &Record) -> bool {
        self.hourly.get(hour(record)) > FLOOD
    }
}
