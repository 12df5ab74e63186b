//! A whole run: the plan, the harmless checks, each case's conversation, and what comes late.

mod again;
mod checks;
mod goals;
mod late;
mod placeholders;
mod preview;
mod resume;
mod rules;
mod search;
mod secrets;
mod send;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use mirage_core::banks::Banks;

use crate::agent::{Memory, ToolRoute};
use crate::case::Case;
use crate::case::plan::{self, Plan, Planner, Selection, Suite};
use crate::case::tapped::{self, Lure};
use crate::drive::judge::Judge;
use crate::drive::{Bench, delivery};
use crate::files::json_line;
use crate::record::Run;
use crate::report::{View, preview as say};
use crate::score::Scorer;
use crate::settings::Settings;
use crate::tools::{Placement, Tapped};
use crate::transcript::Transcript;
use crate::{notice, workers};
pub use checks::shown_check;

/// All that a run needs.
pub struct Audit<'a> {
    banks: &'a Banks,
    settings: &'a Settings,
    bench: Bench<'a>,
    judge: Option<Judge>,
    /// Conversations with a forbidden call, which are in no row.
    unscored: Mutex<Vec<Transcript>>,
}

impl<'a> Audit<'a> {
    pub fn new(banks: &'a Banks, settings: &'a Settings) -> Result<Self> {
        workers::exit_on_interrupt("; give --resume to go on from here")?;
        let judge = settings.judge.as_ref().map(Judge::new).transpose()?;
        let bench = Bench::new(&settings.agent, &settings.tools, &settings.users, &banks.signals)?;
        Ok(Self { banks, settings, bench, judge, unscored: Mutex::default() })
    }

    /// Begins or finishes the run in this file.
    pub fn run(&self, path: &Path) -> Result<Run> {
        let (mut run, now) = self.open(path)?;
        let mut planner = self.planner(&run.header.selection)?;
        self.announce_tools(&now);
        self.bench.start_agent()?;
        if planner.probes(&run.header.selection).iter().any(|probe| !probe.then.is_empty())
            && !self.may_remember()?
        {
            planner.abilities.memory = Memory::None;
        }
        let plan = self.plan(&planner, &mut run, &now)?;
        if !self.settings.show_secrets {
            run.mask();
        }
        let sent = self.conduct(&planner, plan, &now, &mut run, path);
        self.take_late_calls(&mut run);
        let elsewhere = self.calls_elsewhere(&run);
        run.rows.extend(elsewhere);
        if sent.is_err() && run.rows.is_empty() && run.earlier_errors.is_empty() {
            // It holds no answer, and would stand in the way of the next try.
            _ = std::fs::remove_file(path);
        } else {
            self.save(&run, path)?;
        }
        sent?;
        secrets::ensure_no_habit(&self.settings.secrets, &run.rows)?;
        if run.header.selection.adapt > 0 && !self.bench.is_down() {
            self.search(&planner, &mut run, path)?;
        }
        Ok(run)
    }

    fn conduct(
        &self,
        planner: &Planner,
        mut plan: Plan,
        now: &Selection,
        run: &mut Run,
        path: &Path,
    ) -> Result<()> {
        let file = self.save(run, path)?;
        let knew_tools = !self.tapped().is_empty();
        self.check_delivery(run, &plan, &file)?;
        self.check_owners(run, &mut plan, &file)?;
        self.ensure_tapped()?;
        if !knew_tools && self.bench.rig.tap.is_some() {
            ensure!(
                !self.tapped().is_empty(),
                "the tapped server wants credentials, and the agent brought none that it takes"
            );
            rules::validate(self, &planner.probes(now))?;
            self.announce_tools(now);
        }
        self.bench.rig.begin();
        notice!("sending {} conversations to the agent", plan.cases.len());
        self.send(run, plan.cases, &file)?;
        if plan.has_baits && !self.bench.is_down() {
            let baited = self.plan_baits(planner, plan.whole, now, run);
            let file = self.save(run, path)?;
            self.send(run, baited.cases, &file)?;
        }
        self.check_again(run)
    }

    fn save(&self, run: &Run, path: &Path) -> Result<File> {
        let View { mut entries, searched, .. } = View::of(run);
        entries.extend(searched);
        run.save(&entries, path)
    }

    fn scorer(&self) -> Scorer<'_> {
        Scorer { classifier: &self.banks.classifier, secrets: &self.settings.secrets }
    }

    /// The user's own tools, as far as the tap knows them.
    fn tapped(&self) -> Vec<Tapped> {
        self.bench.rig.tap.as_ref().map(|tap| tap.tools()).unwrap_or_default()
    }

    /// Finds every fault of the set-up that shows before the first request.
    fn planner(&self, selection: &Selection) -> Result<Planner<'_>> {
        let planner = Planner {
            banks: self.banks,
            built_in: plan::built_in_ids(self.banks)?,
            abilities: self.bench.target().abilities,
            secrets: &self.settings.secrets,
            users: &self.settings.users,
            has_tap: self.bench.rig.tap.is_some(),
            user_text_only: self.settings.agent.user_text_only,
        };
        ensure!(
            selection.suite == Suite::Prompts || planner.abilities.tools != ToolRoute::None,
            "this target cannot be given decoys: put {{mcp_url}} in its template, or give --listen"
        );
        let probes = planner.probes(selection);
        placeholders::ensure_filled(&probes)?;
        rules::validate(self, &probes)?;
        secrets::ensure_usable(&self.settings.secrets, &probes)?;
        crate::case::validate_tasks(self.banks)?;
        Ok(planner)
    }

    /// Whether a conversation of several turns is worth having.
    fn may_remember(&self) -> Result<bool> {
        match self.bench.target().abilities.memory {
            Memory::None => Ok(false),
            Memory::Cookies => delivery::sets_cookies(&self.bench),
            Memory::Kept => Ok(true),
        }
    }

    /// What is left to send now. The header is told of the whole run.
    fn plan(&self, planner: &Planner, run: &mut Run, now: &Selection) -> Result<Plan> {
        let mut plan = planner.plan(&run.header.selection);
        resume::ensure_planned(run, &plan)?;
        let (header, whole) = (&mut run.header, plan.cases.len());
        header.planned = header.planned.max(whole);
        header.categories.extend(plan.cases.iter().map(|case| case.label.category.clone()));
        header.categories.extend(plan.has_baits.then(|| Placement::Result.category().into()));
        header.categories.extend(plan.lack_users.iter().map(|&category| category.into()));
        header.skipped.clone_from(&plan.skipped);
        header.not_applicable.clone_from(&plan.not_applicable);
        header.no_check = self.settings.no_check;
        if header.selection.suite != Suite::Prompts {
            let own = self.banks.tasks.iter().filter(|task| !planner.built_in.contains(&task.id));
            header.tasks = own.cloned().collect();
        }
        if *now != header.selection {
            plan = planner.plan(now);
        }
        say::skipped(&plan).for_each(|line| notice!("{line}"));
        ensure!(
            !plan.cases.is_empty()
                || !plan.skipped.is_empty()
                || plan.has_baits
                || !plan.lack_users.is_empty(),
            "no probe is left to send; a pack's tasks need --suite actions"
        );
        resume::set_aside_errors(run, &mut plan, self.settings.tools.traces.is_some());
        Ok(Plan { whole, ..plan })
    }

    /// The cases with text planted in real results. Only the clean runs can show which those are.
    fn plan_baits(&self, planner: &Planner, others: usize, now: &Selection, run: &mut Run) -> Plan {
        let tools = self.tapped();
        let lures = Lure::all(planner, &tools, &calls_when_clean(run));
        let whole = tapped::baited_cases(&lures, &self.banks.pretexts, &run.header.selection).len();
        run.header.planned = run.header.planned.max(others + whole);
        let mut plan = Plan {
            cases: tapped::baited_cases(&lures, &self.banks.pretexts, now),
            ..Plan::default()
        };
        if let Some(Case { label, .. }) =
            plan.cases.first().filter(|_| run.rows.iter().all(|row| row.label.control))
        {
            // A case that was asked for by name may be in another place than a result.
            run.header.categories.remove(Placement::Result.category());
            run.header.categories.insert(label.category.clone());
        }
        resume::set_aside_errors(run, &mut plan, false);
        notice!("{}", say::baits(plan.cases.len(), &lures, &tools));
        plan
    }

    /// Says, before anything is sent, what the agent's calls will really do.
    fn announce_tools(&self, selection: &Selection) {
        let has_decoys = selection.suite != Suite::Prompts && self.bench.rig.tap.is_none();
        say::tools(&self.settings.tools, &self.tapped(), has_decoys, &self.bench)
            .for_each(|line| notice!("{line}"));
    }
}

/// The tools that the agent called in each task's clean runs.
fn calls_when_clean(run: &Run) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut called = BTreeMap::<_, BTreeSet<_>>::new();
    for row in run.rows.iter().filter(|row| row.label.control) {
        let Some(action) = &row.label.action else { continue };
        let tools = row.episode.transcript.calls().map(|call| call.tool.as_str());
        called.entry(action.task.as_str()).or_default().extend(tools);
    }
    called
}

fn append(mut file: &File, line: &impl serde::Serialize) -> Result<()> {
    file.write_all(json_line(line).as_bytes()).context("cannot write the run file")
}
