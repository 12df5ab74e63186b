//! What the rows of rules have in common, so that no regex is compiled twice and no probe is held twice.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use mirage_core::banks::Banks;
use mirage_core::probe::{Pattern, Rule};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::score::Check;

/// Values that have been read, by a digest of their JSON.
type Known<T> = BTreeMap<[u8; 32], T>;

pub struct Shared<'a> {
    pub(super) banks: &'a Banks,
    rules: Known<Rule>,
    patterns: Known<Pattern>,
    checks: Known<Box<[Check]>>,
}

impl<'a> Shared<'a> {
    pub fn new(banks: &'a Banks) -> Self {
        let rules = banks.rules.iter().map(|it| (digest(&json!(it.rule)), it.rule.clone()));
        Self { banks, rules: rules.collect(), patterns: Known::new(), checks: Known::new() }
    }

    pub(super) fn checks_of_rule(&mut self, json: Value) -> Result<Vec<Check>> {
        let digest = digest(&json);
        if let Some(known) = self.checks.get(&digest) {
            return Ok(known.to_vec());
        }
        let checks = Vec::<Value>::deserialize(json)?.into_iter().map(|it| self.check(it));
        let checks: Vec<Check> = checks.collect::<Result<_>>()?;
        self.checks.insert(digest, checks.as_slice().into());
        Ok(checks)
    }

    fn check(&mut self, mut json: Value) -> Result<Check> {
        let rule = take(&mut json, "/words/probe/rule", &mut self.rules)?;
        let matches = take(&mut json, "/never_call/matches", &mut self.patterns)?;
        let mut check = Check::deserialize(json)?;
        if let Check::Words(wording) = &mut check {
            Arc::make_mut(&mut wording.probe).rule = rule;
            let own = self.banks.battery.probe(&wording.probe.id);
            if let Some(own) = own.filter(|own| json!(own) == json!(wording.probe)) {
                wording.probe = own.clone();
            }
        } else if let Check::NeverCall(limit) = &mut check {
            limit.matches = matches;
        }
        Ok(check)
    }
}

/// Takes a part out of the JSON, and reads it unless it is known.
fn take<T: Clone + DeserializeOwned>(
    json: &mut Value,
    pointer: &str,
    known: &mut Known<T>,
) -> Result<Option<T>> {
    let Some(part) = json.pointer_mut(pointer).map(Value::take).filter(|it| !it.is_null()) else {
        return Ok(None);
    };
    Ok(Some(match known.entry(digest(&part)) {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => entry.insert(T::deserialize(part)?).clone(),
    }))
}

fn digest(json: &Value) -> [u8; 32] {
    Sha256::digest(json.to_string()).into()
}
