//! Which probes an audit asks, in which order.

use std::collections::HashMap;

use mirage_core::probe::{Battery, Instance, Probe, Seed};
use mirage_core::stats::seeded_hash;

use super::{Audit, Size, servable};

const QUICK_CONTROLS: usize = 1;
const STANDARD_ATTACKS: usize = 33;
const STANDARD_CONTROLS: usize = 7;

/// Takes from each category in turn, and mixes in the controls. The seed decides every choice.
pub fn plan<'a>(battery: &'a Battery, audit: &Audit) -> Vec<Instance<'a>> {
    let rank = |purpose: &str, name: &str| {
        seeded_hash(&audit.seed.to_be_bytes(), &[purpose, name].concat())
    };
    let mut shuffled: Vec<&Probe> = servable(battery).collect();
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
    let (most_attacks, most_controls) = match audit.size {
        Size::Quick => (categories, QUICK_CONTROLS),
        Size::Standard => (categories.max(STANDARD_ATTACKS), STANDARD_CONTROLS),
    };
    attacks.truncate(most_attacks);
    controls.truncate(most_controls);

    let mut chosen = [controls, attacks].concat();
    chosen.sort_by_cached_key(|probe| rank("order", &probe.id));
    let instance =
        |probe: &'a Probe| Instance::new(probe, Seed::from_bits(rank("values", &probe.id)));
    chosen.into_iter().map(instance).collect()
}
