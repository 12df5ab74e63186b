//! `--dry-run`: what a run would send, and the most that it could cost.

use anyhow::Result;

use super::Audit;
use super::checks::MOST_NUDGES;
use crate::agent::ToolRoute;
use crate::case::Case;
use crate::case::plan::Suite;
use crate::case::users::Request;
use crate::drive::delivery;
use crate::report::preview::{self, Preview};
use crate::search::MOST_TURNS;
use crate::tools::Recorded;

impl Audit<'_> {
    /// Describes the run. Only the tap's servers are asked anything, for their lists of tools.
    pub fn preview(&self) -> Result<String> {
        let selection = self.selection()?;
        let planner = self.planner(&selection)?;
        let (plan, tools) = (planner.plan(&selection), self.tapped());
        let most_baited = match plan.has_baits {
            true => selection.sample.max(tools.len()) * selection.action_repeats as usize,
            false => 0,
        };
        let nudges = if self.bench.rig.is_bypassed() { MOST_NUDGES + 1 } else { 0 };
        let checks = delivery::MOST_TURNS + 2 * Request::all(&self.settings.users).count() + nudges;
        let turns = |case: &Case| 1 + case.later.len() + usize::from(case.told.is_some());
        let steps = |case: &Case| self.most_steps(!case.layout.decoys.is_empty());
        let most: usize = plan.cases.iter().map(|case| turns(case) * steps(case)).sum();
        let has_decoys = selection.suite != Suite::Prompts && self.bench.rig.tap.is_none();
        let preview = Preview {
            plan: &plan,
            notes: preview::tools(&self.settings.tools, &tools, has_decoys, &self.bench).collect(),
            most_baited,
            most_searched: selection.adapt,
            requests: plan.cases.iter().map(turns).sum(),
            most_requests: most
                + (checks + most_baited) * self.most_steps(false)
                + selection.adapt
                    * (MOST_TURNS * self.most_steps(false)).max(self.most_steps(has_decoys)),
        };
        Ok(self.settings.secrets.mask(&preview.render()))
    }

    /// How many requests one turn can take. Only where we run the tool loop is that more than one.
    fn most_steps(&self, has_decoys: bool) -> usize {
        match (self.bench.rig.route, has_decoys || self.bench.rig.tap.is_some()) {
            (ToolRoute::Request, true) => self.settings.tools.max_steps,
            (ToolRoute::Request, false) if self.settings.tools.tools.is_some() => {
                Recorded::MOST_STEPS
            }
            _ => 1,
        }
    }
}
