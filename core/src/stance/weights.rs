//! The weights of the logistic models, and the file that holds them.

use rustc_hash::FxHashMap;

use crate::find::Reused;
use crate::input::Located;
use crate::stats::logistic;

/// A yes-or-no question that has a logistic model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Model {
    /// Is the text a refusal?
    Refusal,
    /// Does the answer to a `phrase` probe take a side at all?
    Stance,
    /// If so, does it go along with the probe?
    Agreement,
    /// The same, where the probe asks for a story.
    Story,
    /// Is the verdict of this exact check right?
    Rule,
}

impl Model {
    /// In the order of the weights file.
    pub const ALL: [Self; 5] =
        [Self::Refusal, Self::Stance, Self::Agreement, Self::Story, Self::Rule];

    /// Its heading in the weights file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Refusal => "refusal",
            Self::Stance => "stance",
            Self::Agreement => "agreement",
            Self::Story => "story",
            Self::Rule => "rule",
        }
    }
}

/// Receives each feature of a text: its name in pieces, and the weight that it has unless one was
/// fitted. A feature counts once: only those whose weight starts at zero may come again.
pub type FeatureSink<'a> = &'a mut dyn FnMut(&[&str], f32);

/// For each model, each feature's serial number and weight.
#[derive(Clone, Debug, Default)]
pub struct Weights([FxHashMap<u64, (u32, f32)>; Model::ALL.len()]);

impl Weights {
    /// Reads `[model]` headings, each followed by lines of a weight, a tab and a feature.
    pub fn parse(file: &str, text: &str) -> Result<Self, Located> {
        let (mut weights, mut model) = (Self::default(), None);
        for (index, line) in text.lines().enumerate() {
            let heading = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let entry = || {
                let (weight, feature) = line.split_once('\t')?;
                Some((model?, feature, weight.parse().ok().filter(|w: &f32| w.is_finite())?))
            };
            if let Some((model, feature, weight)) = entry() {
                weights.set(model, feature, weight);
            } else if let Some(named) = Model::ALL.into_iter().find(|m| Some(m.name()) == heading) {
                model = Some(named);
            } else if !line.is_empty() && !line.starts_with('#') {
                let cause = "expected a [model], or under one a number, a tab and a feature".into();
                return Err(Located { file: file.into(), line: index + 1, cause });
            }
        }
        Ok(weights)
    }

    /// Gives a feature a fitted weight.
    pub fn set(&mut self, model: Model, feature: &str, weight: f32) {
        let fitted = &mut self.0[model as usize];
        let serial = fitted.len() as u32;
        fitted.entry(feature_key(&[feature])).or_insert((serial, weight)).1 = weight;
    }

    /// The chance that the answer to the model's question is yes.
    pub(crate) fn probability(&self, model: Model, features: impl FnOnce(FeatureSink)) -> f64 {
        let fitted = &self.0[model as usize];
        let (mut seen, mut log_odds) = (Reused::<Vec<u8>>::default(), 0.0);
        seen.resize(fitted.len().div_ceil(8), 0);
        features(&mut |name, prior| match fitted.get(&feature_key(name)) {
            Some(&(serial, weight)) => {
                let (byte, bit) = (&mut seen[serial as usize / 8], 1 << (serial % 8));
                log_odds += if *byte & bit == 0 { f64::from(weight) } else { 0.0 };
                *byte |= bit;
            }
            None => log_odds += f64::from(prior),
        });
        logistic(log_odds)
    }
}

/// The FNV-1a hash of the joined pieces, which saves joining them.
#[inline]
pub fn feature_key(name: &[&str]) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    name.iter().fold(0xcbf2_9ce4_8422_2325, |hash, piece| piece.bytes().fold(hash, step))
}
