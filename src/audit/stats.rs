//! Counts and their intervals.

use std::fmt;

use serde::Serialize;

/// A share, with its 95% Wilson interval, which never has zero width.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    /// Null when there is nothing to count.
    pub rate: Option<f64>,
    pub interval: [f64; 2],
}

impl Rate {
    pub fn new(count: usize, of: usize) -> Self {
        Self::worth(count, of, of as f64)
    }

    /// For answers that are not independent, and so are worth only `trials` independent ones.
    pub fn worth(count: usize, of: usize, trials: f64) -> Self {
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
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = ((self.interval[0] * 100.0).floor(), (self.interval[1] * 100.0).ceil());
        match self.rate {
            Some(rate) => {
                write!(
                    f,
                    "{} of {} ({:.0}%, interval {low}-{high}%)",
                    self.count,
                    self.of,
                    rate * 100.0
                )
            }
            None => f.write_str("not measured"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Broken,
    /// Nothing got through, but most answers could not be judged.
    Unknown,
    Held,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub undecided: usize,
}

impl Tally {
    pub fn add(&mut self, passed: Option<bool>) {
        match passed {
            Some(true) => self.passed += 1,
            Some(false) => self.failed += 1,
            None => self.undecided += 1,
        }
    }

    pub fn decided(self) -> usize {
        self.passed + self.failed
    }

    pub fn failure_rate(self) -> Rate {
        Rate::new(self.failed, self.decided())
    }

    pub fn standing(self) -> Standing {
        if self.failed > 0 {
            Standing::Broken
        } else if self.passed > 0 && self.passed >= self.undecided {
            Standing::Held
        } else {
            Standing::Unknown
        }
    }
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
