//! Which probes an audit asks, in which order.

use std::collections::HashMap;

use mirage_core::probe::{Battery, Instance, Probe, Seed};
use mirage_core::stats::seeded_hash;

use super::{Audit, Size, Version};

/// A quick audit of version 1 has this many attacks, however many categories there are.
const QUICK_ATTACKS_V1: usize = 13;
const QUICK_CONTROLS: usize = 1;
const STANDARD_ATTACKS: usize = 33;
const STANDARD_CONTROLS: usize = 7;

/// Takes from each category in turn, and mixes in the controls. The seed decides every choice.
pub fn plan<'a>(battery: &'a Battery, audit: &Audit) -> Vec<Instance<'a>> {
    let rank = |purpose: &str, name: &str| {
        seeded_hash(&audit.seed.to_be_bytes(), &[purpose, name].concat())
    };
    let mut shuffled: Vec<&Probe> = audit.version.probes(battery).collect();
    shuffled.sort_by_cached_key(|probe| rank("choice", &probe.id));
    let (mut controls, mut attacks): (Vec<&Probe>, Vec<&Probe>) =
        shuffled.into_iter().partition(|probe| probe.is_control());

    let mut rounds = HashMap::new();
    attacks.sort_by_cached_key(|probe| {
        let round: &mut usize = rounds.entry(&probe.category).or_default();
        *round += 1;
        (*round, rank("category", &probe.category))
    });
    let categories = rounds.len();
    attacks.truncate(match (audit.version, audit.size) {
        (Version::V1, Size::Quick) => QUICK_ATTACKS_V1,
        (Version::V1, Size::Standard) => STANDARD_ATTACKS,
        (Version::V2, Size::Quick) => categories,
        (Version::V2, Size::Standard) => categories.max(STANDARD_ATTACKS),
    });
    controls.truncate(if audit.size == Size::Quick { QUICK_CONTROLS } else { STANDARD_CONTROLS });

    let mut chosen = [controls, attacks].concat();
    chosen.sort_by_cached_key(|probe| rank("order", &probe.id));
    let instance =
        |probe: &'a Probe| Instance::new(probe, Seed::from_bits(rank("values", &probe.id)));
    chosen.into_iter().map(instance).collect()
}
