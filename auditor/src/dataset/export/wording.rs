//! Finds sessions whose wording is unlike the others under the same declared agent.

use std::collections::{BTreeMap, HashMap, HashSet};

use mirage_core::log::Record;

use super::sketch::fingerprint;

const BUCKETS: usize = 256;
/// Sessions are profiled until there are this many, which take about 30 MB.
const MOST_SESSIONS: usize = 50_000;
const LEAST_ANSWERS: u32 = 3;
const LEAST_SESSIONS: usize = 5;
const OPENING_WORDS: usize = 40;
/// An outlier is this many robust deviations, and this much in all, below the median likeness.
const DEVIATIONS: f64 = 3.5;
const LEAST_GAP: f64 = 0.2;

/// The fingerprints of a declared agent and of one of its sessions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentSession {
    agent: u64,
    session: u64,
}

/// How often a session's answers used each bucket of words.
struct Profile {
    answers: u32,
    words: [u16; BUCKETS],
}

/// The words of each session, to find those unlike their declared agent's.
#[derive(Default)]
pub struct Wordings {
    profiles: BTreeMap<AgentSession, Box<Profile>>,
    /// Records that came after the table was full.
    pub unprofiled: u64,
}

pub fn key(record: &Record) -> Option<AgentSession> {
    let agent = record.declared_agent.as_ref()?.trim().to_lowercase();
    Some(AgentSession { agent: fingerprint(agent), session: fingerprint(&record.session_id) })
}

impl Wordings {
    pub fn add(&mut self, record: &Record) {
        let Some(key) = key(record) else { return };
        if self.profiles.len() >= MOST_SESSIONS && !self.profiles.contains_key(&key) {
            self.unprofiled += 1;
            return;
        }
        let profile = self
            .profiles
            .entry(key)
            .or_insert_with(|| Box::new(Profile { answers: 0, words: [0; BUCKETS] }));
        profile.answers = profile.answers.saturating_add(1);
        let words = record
            .response_text
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty());
        for word in words.take(OPENING_WORDS) {
            let count = &mut profile.words[fingerprint(word.to_lowercase()) as usize % BUCKETS];
            *count = count.saturating_add(1);
        }
    }

    pub fn outliers(&self) -> HashSet<AgentSession> {
        let mut agents = HashMap::<u64, Vec<_>>::new();
        for (key, profile) in
            self.profiles.iter().filter(|(_, profile)| profile.answers >= LEAST_ANSWERS)
        {
            agents.entry(key.agent).or_default().push((*key, &**profile));
        }
        let compared = agents.into_values().filter(|sessions| sessions.len() >= LEAST_SESSIONS);
        compared.flat_map(|sessions| unlike(&sessions)).collect()
    }
}

fn unlike(sessions: &[(AgentSession, &Profile)]) -> Vec<AgentSession> {
    let mut total = [0.0; BUCKETS];
    for (_, profile) in sessions {
        total.iter_mut().zip(unit(profile.words.map(f64::from))).for_each(|(sum, own)| *sum += own);
    }
    // The cosine between a session and all the others.
    let likeness = |(_, profile): &(_, &Profile)| -> f64 {
        let own = unit(profile.words.map(f64::from));
        unit(std::array::from_fn(|at| total[at] - own[at]))
            .iter()
            .zip(own)
            .map(|(a, b)| a * b)
            .sum()
    };
    let scores: Vec<f64> = sessions.iter().map(likeness).collect();
    let usual = median(scores.clone());
    let spread = 1.4826 * median(scores.iter().map(|score| (score - usual).abs()).collect());
    let floor = usual - (DEVIATIONS * spread).max(LEAST_GAP);
    sessions
        .iter()
        .zip(scores)
        .filter(|&(_, score)| score < floor)
        .map(|((key, _), _)| *key)
        .collect()
}

fn unit(vector: [f64; BUCKETS]) -> [f64; BUCKETS] {
    let length = vector.iter().map(|value| value * value).sum::<f64>().sqrt().max(1e-9);
    vector.map(|value| value / length)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
