//! Which probes an audit asks, in which order.

use sha2::{Digest, Sha256};

use super::Audit;
use crate::probe::{Battery, Instance, Probe, Seed};

/// Takes from each category in turn, and mixes in the controls. The seed decides every choice.
pub(crate) fn plan<'a>(battery: &'a Battery, audit: &Audit) -> Vec<Instance<'a>> {
    let lot = |purpose: &str, name: &str| {
        let digest = Sha256::new_with_prefix(audit.seed.to_be_bytes());
        let digest = digest.chain_update(purpose).chain_update(name).finalize();
        u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
    };
    let mut shuffled: Vec<&Probe> = battery.probes().iter().collect();
    shuffled.sort_by_cached_key(|probe| lot("choice", &probe.id));
    let (controls, mut attacks): (Vec<&Probe>, Vec<&Probe>) =
        shuffled.into_iter().partition(|probe| probe.is_control());

    let mut taken = std::collections::HashMap::new();
    attacks.sort_by_cached_key(|probe| {
        let round: &mut usize = taken.entry(&probe.category).or_default();
        *round += 1;
        (*round, lot("category", &probe.category))
    });
    let (attack_count, control_count) = audit.size.counts();
    attacks.truncate(attack_count);
    let mut chosen: Vec<_> = controls.into_iter().take(control_count).chain(attacks).collect();
    chosen.sort_by_cached_key(|probe| lot("order", &probe.id));
    let instance =
        |probe: &'a Probe| Instance::new(probe, Seed::from_bits(lot("values", &probe.id)));
    chosen.into_iter().map(instance).collect()
}
