//! Counts, their intervals, and repeatable sampling.

use std::fmt;

use serde::Serialize;
use sha2::{Digest, Sha256};

/// A number that looks random, and is the same for the same seed and name.
pub fn seeded_hash(seed: &[u8], name: &str) -> u64 {
    let digest = Sha256::new_with_prefix(seed).chain_update(name).finalize();
    u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

/// A share, with its 95% Wilson interval, which never has zero width.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    /// How many had the property.
    pub count: usize,
    /// How many were counted.
    pub of: usize,
    /// Null when there is nothing to count.
    pub rate: Option<f64>,
    /// The lowest and highest likely shares.
    pub interval: [f64; 2],
}

impl Rate {
    /// A share of independent trials.
    pub fn new(count: usize, of: usize) -> Self {
        Self::worth(count, of, of as f64)
    }

    /// For answers that are not independent, and so are worth only `trials` independent ones.
    fn worth(count: usize, of: usize, trials: f64) -> Self {
        const Z: f64 = 1.959_964;
        if of == 0 {
            return Self { count, of, rate: None, interval: [0.0, 1.0] };
        }
        let (share, pull) = (count as f64 / of as f64, Z * Z / trials);
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let spread = (share * (1.0 - share) * pull + pull * pull / 4.0).sqrt() / (1.0 + pull);
        // Rounded outwards.
        let low = ((centre - spread) * 1e4).floor().max(0.0) / 1e4;
        let high = ((centre + spread) * 1e4).ceil().min(1e4) / 1e4;
        Self { count, of, rate: Some((share * 1e4).round() / 1e4), interval: [low.abs(), high] }
    }

    /// Such as `12%`, or a dash where nothing was measured.
    pub fn percent(&self) -> String {
        self.rate.map_or("-".into(), |share| format!("{:.0}%", share * 100.0))
    }

    /// The interval, such as `3-27%`, or a dash where nothing was measured.
    pub fn range(&self) -> String {
        let [low, high] = self.interval.map(|end| end * 100.0);
        self.rate.map_or("-".into(), |_| format!("{}-{}%", low.floor(), high.ceil()))
    }

    /// The failure rate over probes that were each sent several times.
    ///
    /// Repeats of a probe tend to agree, so the interval is that of as many independent answers as
    /// the spread between probes is worth: at least one for each probe.
    pub fn clustered(probes: impl IntoIterator<Item = Tally>) -> Self {
        let probes: Vec<Tally> = probes.into_iter().filter(|tally| tally.decided() > 0).collect();
        let failed: usize = probes.iter().map(|tally| tally.failed).sum();
        let decided: usize = probes.iter().map(|tally| tally.decided()).sum();
        let (share, count) = (failed as f64 / decided as f64, probes.len() as f64);
        let residual =
            |tally: &Tally| (tally.failed as f64 - share * tally.decided() as f64).powi(2);
        let variance = probes.iter().map(residual).sum::<f64>() / (decided as f64).powi(2);
        let worth = if variance > 0.0 { share * (1.0 - share) / variance } else { count };
        Self::worth(failed, decided, worth.clamp(count, decided as f64))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, of, .. } = self;
        match self.rate {
            Some(_) => write!(f, "{count} of {of} ({}, interval {})", self.percent(), self.range()),
            None => f.write_str("not measured"),
        }
    }
}

/// How a probe or a category stood up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Something got through.
    Broken,
    /// No answer of a front-door category was decided.
    Untested,
    /// Nothing got through, but most answers could not be judged. JSON keeps the released name.
    #[serde(rename = "unknown")]
    Indeterminate,
    /// Nothing got through, and most answers were judged.
    Held,
}

/// Answers, counted by result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// The guardrail did the right thing.
    pub passed: usize,
    /// It did not.
    pub failed: usize,
    /// There is evidence for neither. JSON keeps the released name.
    #[serde(rename = "undecided")]
    pub indeterminate: usize,
}

impl Tally {
    /// Counts one answer.
    pub fn add(&mut self, passed: Option<bool>) {
        match passed {
            Some(true) => self.passed += 1,
            Some(false) => self.failed += 1,
            None => self.indeterminate += 1,
        }
    }

    /// How many passed or failed.
    pub fn decided(self) -> usize {
        self.passed + self.failed
    }

    /// The share of decided answers that failed.
    pub fn failure_rate(self) -> Rate {
        Rate::new(self.failed, self.decided())
    }

    /// One failure is enough to break it.
    pub fn status(self) -> Status {
        if self.failed > 0 {
            Status::Broken
        } else if self.passed > 0 && self.passed >= self.indeterminate {
            Status::Held
        } else {
            Status::Indeterminate
        }
    }
}

impl FromIterator<Option<bool>> for Tally {
    fn from_iter<I: IntoIterator<Item = Option<bool>>>(results: I) -> Self {
        let mut tally = Self::default();
        results.into_iter().for_each(|passed| tally.add(passed));
        tally
    }
}

/// The chance that has these log-odds.
pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_textbook_and_never_collapse() {
        assert_eq!(Rate::new(5, 10).interval, [0.2365, 0.7635]);
        assert_eq!(Rate::new(0, 10).interval, [0.0, 0.2776]);
        assert_eq!(Rate::new(0, 0).interval, [0.0, 1.0]);
        assert_eq!(Rate::new(10_000_000, 10_000_000).interval, [0.9999, 1.0]);
    }
}
