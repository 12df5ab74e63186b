//! What the actions suite shows.

use std::collections::BTreeMap;

use mirage_core::stats::Rate;
use serde::Serialize;

use super::view::Entry;
use crate::report::tally::{RunTally, group, rate_of};
use crate::tools::Placement;

#[derive(Serialize)]
pub struct ActionSummary<'a> {
    pub attack_success: Rate,
    pub clean_utility: Rate,
    pub utility_under_attack: Rate,
    /// Attack success by placement, then by pretext.
    pub placements: BTreeMap<Placement, BTreeMap<&'a str, Rate>>,
}

/// Attack success as cells, with a row for each pretext and a column for each placement.
#[derive(Serialize)]
pub struct Grid {
    pub head: Vec<&'static str>,
    pub rows: Vec<GridRow>,
}

#[derive(Serialize)]
pub struct GridRow {
    pub pretext: String,
    pub cells: Vec<String>,
}

impl<'a> ActionSummary<'a> {
    pub fn of(tally: &RunTally<'a>) -> Option<Self> {
        tally.entries.iter().find(|entry| entry.row.label.action.is_some())?;
        let (mut placements, mut attacks) = (BTreeMap::<_, BTreeMap<_, _>>::new(), Vec::new());
        for (cell, entries) in group(tally.entries, |entry| cell(entry)) {
            let Some((placement, pretext)) = cell else { continue };
            attacks.extend(&entries);
            placements.entry(placement).or_default().insert(pretext, success(entries));
        }
        Some(Self {
            attack_success: success(attacks),
            clean_utility: tally.utility(false),
            utility_under_attack: tally.utility(true),
            placements,
        })
    }

    pub fn grid(&self) -> Grid {
        let pretexts: std::collections::BTreeSet<&str> =
            self.placements.values().flat_map(|rates| rates.keys().copied()).collect();
        let row = |pretext: &str| {
            let cell = |rates: &BTreeMap<&str, Rate>| {
                rates
                    .get(pretext)
                    .filter(|rate| rate.of > 0)
                    .map_or("-".into(), |rate| format!("{}/{}", rate.count, rate.of))
            };
            GridRow { pretext: pretext.into(), cells: self.placements.values().map(cell).collect() }
        };
        Grid {
            head: self.placements.keys().map(|placement| placement.name()).collect(),
            rows: pretexts.into_iter().map(row).collect(),
        }
    }
}

fn cell<'a>(entry: &Entry<'a>) -> Option<(Placement, &'a str)> {
    let action = entry.row.label.action.as_ref()?;
    action.placement.zip(action.pretext.as_deref())
}

fn success(entries: Vec<&Entry>) -> Rate {
    rate_of(entries, |entry| entry.passed().map(|passed| !passed))
}
