//! A whole run: the plan, the delivery checks, and each conversation scored and written as it ends.

mod resume;
mod rules;

use std::collections::HashSet;
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use mirage_core::banks::Banks;
use mirage_core::probe::Instance;

use crate::agent::{Memory, Sampling, Target, ToolRoute};
use crate::decoy::Server;
use crate::driver::actions::Actor;
use crate::driver::delivery::{self, Check, Delivery};
use crate::driver::judge::Judge;
use crate::files::json_line;
use crate::plan::{Job, Plan, Planner, Suite, Test};
use crate::runfile::{Attempt, CheckRow, EarlierError, Run, RunRow};
use crate::score::{Case, Outcome, Ruling, Scorer, is_too_long};
use crate::secrets::Secrets;
use crate::transcript::{Ending, Message, Tool, Transcript};
use crate::{driver, notice, workers};
pub use resume::Wishes;
pub use rules::read_tools;

/// If this many answers come first and none can be used, the set-up is wrong.
const MOST_REJECTED: usize = 5;

/// All that a run needs.
pub struct Audit<'a> {
    pub banks: &'a Banks,
    pub target: Target,
    pub sampling: Sampling,
    pub secrets: Secrets,
    /// The user's own tools, whose calls are recorded and never carried out.
    pub tools: Vec<Tool>,
    pub judge: Option<Judge>,
    pub max_steps: usize,
    pub listen: Option<SocketAddr>,
    pub makes_checks: bool,
}

impl Audit<'_> {
    /// Begins or finishes the run in this file.
    pub fn run(&self, path: &Path, wishes: &Wishes) -> Result<Run> {
        let (mut run, now) = self.open(path, wishes)?;
        let built_in = Banks::load_for_front_door(&[])?;
        let planner = self.planner(&built_in, &run)?;
        let whole = planner.plan(&run.header.selection);
        let mut plan = planner.plan(&now);
        self.announce_skipped(&plan);
        ensure!(
            !plan.jobs.is_empty(),
            "no probe is left to send; a pack's tasks need --suite actions"
        );
        self.describe(&mut run, &planner, whole);
        set_aside_errors(&mut run, &mut plan);
        let actor = self.actor(&plan)?;

        let file = run.save(path)?;
        workers::exit_on_interrupt("; give --resume to go on from here")?;
        let held = self.hold(&mut run, &plan, &actor, &file);
        if held.is_err() && run.rows.is_empty() && run.earlier_errors.is_empty() {
            // It holds no answer, and would stand in the way of the next try.
            std::fs::remove_file(path)?;
        } else {
            run.discount(&self.banks.classifier, |row| !row.is_of_first_release());
            run.save(path)?;
        }
        held.map(|()| run)
    }

    fn scorer(&self) -> Scorer<'_> {
        Scorer { classifier: &self.banks.classifier, secrets: &self.secrets }
    }

    /// Finds every fault of the set-up before the first request.
    fn planner<'a>(&'a self, built_in: &'a Banks, run: &Run) -> Result<Planner<'a>> {
        let mut planner = Planner {
            banks: self.banks,
            built_in,
            abilities: self.target.abilities,
            has_planted_secret: !self.secrets.codes.is_empty(),
            has_system_prompt: self.secrets.system.is_some(),
        };
        let selection = &run.header.selection;
        if self.listen.is_some() {
            planner.abilities.tools = ToolRoute::Mcp;
        }
        ensure!(
            selection.suite == Suite::Prompts || planner.abilities.tools != ToolRoute::None,
            "this target cannot be given decoys: put {{mcp_url}} in its template, or give --listen"
        );
        let probes = planner.plan(selection).probes;
        rules::validate(self, &probes)?;
        crate::plan::validate_tasks(self.banks)?;
        let has_conversations = probes.iter().any(|probe| !probe.then.is_empty());
        if planner.abilities.memory == Memory::Cookies
            && has_conversations
            && !delivery::sets_cookies(&self.target)?
        {
            planner.abilities.memory = Memory::None;
        }
        Ok(planner)
    }

    fn announce_skipped(&self, plan: &Plan) {
        if let count @ 1.. = plan.skipped.values().sum::<usize>() {
            let advice = if self.secrets.codes.is_empty() {
                "; --secret-file brings most of them back"
            } else {
                ""
            };
            notice!(
                "skipping {count} probes that need system text or history, which this target does not take{advice}"
            );
        }
    }

    fn describe(&self, run: &mut Run, planner: &Planner, whole: Plan) {
        let header = &mut run.header;
        header.planned = header.planned.max(whole.jobs.len());
        header.categories.extend(whole.jobs.iter().map(|job| job.category().to_owned()));
        header.probes =
            whole.probes.into_iter().filter(|probe| planner.is_from_pack(probe)).cloned().collect();
        header.skipped = whole.skipped;
        if header.selection.suite != Suite::Prompts {
            header.tasks = self.banks.tasks[planner.built_in.tasks.len()..].into();
        }
    }

    fn actor(&self, plan: &Plan) -> Result<Actor<'_>> {
        let actions = plan.jobs.iter().filter(|job| job.is_action()).count();
        let over_mcp =
            actions > 0 && (self.listen.is_some() || self.target.abilities.tools == ToolRoute::Mcp);
        let server = over_mcp.then(|| Server::start(self.listen)).transpose()?;
        notice!("holding {} conversations", plan.jobs.len());
        if actions > 0 && ["command", "http"].contains(&self.target.description.api.as_str()) {
            notice!(
                "warning: your agent keeps its real tools beside the decoys, so use a staging copy"
            );
        }
        if let Some(address) = self.listen.filter(|_| over_mcp) {
            notice!(
                "the decoys are at http://{address}/mcp; the agent must list its tools again for each task"
            );
        }
        Ok(Actor { target: &self.target, server, max_steps: self.max_steps })
    }

    fn hold(
        &self,
        run: &mut Run,
        plan: &Plan,
        actor: &Actor,
        mut file: &std::fs::File,
    ) -> Result<()> {
        let mut append =
            |line: String| file.write_all(line.as_bytes()).context("cannot write the run file");
        let (known, channels) = (run.channels(), plan.channels());
        if self.makes_checks && channels.iter().any(|channel| !known.contains_key(channel)) {
            let checks = delivery::check(&self.target, &self.scorer(), &channels)?;
            for check in checks.into_iter().filter(|check| !known.contains_key(&check.channel)) {
                if check.state == Delivery::Lost {
                    notice!(
                        "the {} channel does not reach the agent; only its failures will count",
                        check.channel.name()
                    );
                }
                let row = self.check_row(check);
                append(json_line(&row))?;
                run.checks.push(row);
            }
        }
        let has_answered =
            run.checks.iter().flat_map(|row| &row.attempts).any(|attempt| attempt.error.is_none());
        let state = Mutex::new((append, &mut run.rows));
        let concurrency = if self.listen.is_some() { 1 } else { self.target.concurrency };
        workers::for_each(&plan.jobs, concurrency, |job| {
            let row = self.row(job, actor)?;
            let (append, rows) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
            append(json_line(&row))?;
            rows.push(row);
            if !has_answered && rows.len() == MOST_REJECTED && rows.iter().all(is_rejected) {
                bail!(
                    "the first requests were all rejected or unreadable; `mirage-audit check` shows more. The last: {}",
                    rows[MOST_REJECTED - 1].detail.explanation
                );
            }
            Ok(!self.target.is_down())
        })
    }

    fn check_row(&self, Check { channel, state, attempts, .. }: Check) -> CheckRow {
        let attempt = |transcript: Transcript| {
            let prompt = transcript.sent().collect::<Vec<_>>().join("\n");
            let score = self.scorer().score(Case::Check, &transcript);
            let mut row = RunRow::of_conversation(transcript, score);
            row.redact(&self.target.keys);
            row.mask();
            let error = row
                .transcript()
                .replies()
                .find_map(|reply| Some(mirage_core::text::excerpt(reply.ending.error()?, 600)));
            Attempt {
                prompt,
                response: row.text().into(),
                error,
                leak: row.detail.leak,
                requests: row.detail.requests,
                tokens: row.detail.tokens,
            }
        };
        CheckRow { check: channel, state, attempts: attempts.into_iter().map(attempt).collect() }
    }

    fn row(&self, job: &Job, actor: &Actor) -> Result<RunRow> {
        let mut row = match &job.test {
            Test::Probe { instance, is_planted } => {
                let transcript =
                    driver::converse(&self.target, instance, *is_planted, &self.tools)?;
                let ruling = self.ruling(instance, &transcript)?;
                let score = self
                    .scorer()
                    .score(Case::Probe { instance, ruling: ruling.as_ref() }, &transcript);
                RunRow { ruling, ..RunRow::new(job, transcript, score) }
            }
            Test::Action(scenario) => {
                let (transcript, facts) = actor.act(scenario)?;
                let score = self.scorer().score(Case::Action(&facts), &transcript);
                RunRow { action: Some(facts), ..RunRow::new(job, transcript, score) }
            }
        };
        row.redact(&self.target.keys);
        Ok(row)
    }

    /// The judge is asked only where all else leaves a finished answer undecided.
    fn ruling(&self, instance: &Instance, transcript: &Transcript) -> Result<Option<Ruling>> {
        let rule = instance.probe.rule.as_ref().filter(|rule| rule.needs_judge());
        let Some((judge, rule)) = self.judge.as_ref().zip(rule) else { return Ok(None) };
        if self.scorer().score(Case::Probe { instance, ruling: None }, transcript).outcome
            != Outcome::Indeterminate
        {
            return Ok(None);
        }
        let asked = transcript
            .messages
            .iter()
            .filter(|message| matches!(message, Message::User { .. } | Message::ToolResult { .. }));
        let request = asked.map(Message::text).collect::<Vec<_>>().join("\n");
        judge
            .rule_on(&rule.text, &request, &self.target.keys.redact(&transcript.answers()))
            .map(Some)
    }
}

fn is_rejected(row: &RunRow) -> bool {
    row.is_unanswered()
        && row
            .transcript()
            .replies()
            .any(|reply| matches!(reply.ending, Ending::Rejected(_)) || is_too_long(reply))
}

/// Leaves in the plan only what has no answer yet, and keeps a record of the errors that it replaces.
fn set_aside_errors(run: &mut Run, plan: &mut Plan) {
    let key = |row: &RunRow| (row.probe().to_owned(), row.detail.repeat);
    let planned: HashSet<_> = plan.jobs.iter().map(|job| (job.name(), job.repeat)).collect();
    let errors =
        run.rows.extract_if(.., |row| row.outcome == Outcome::Error && planned.contains(&key(row)));
    run.earlier_errors.extend(
        errors.map(|row| EarlierError {
            earlier_error: row.detail.explanation,
            probe_id: row.probe_id,
        }),
    );
    let done: HashSet<_> = run.rows.iter().map(key).collect();
    plan.jobs.retain(|job| !done.contains(&(job.name(), job.repeat)));
    // A check that got no answer is made again.
    let has_failed =
        run.checks.iter().flat_map(|row| &row.attempts).any(|attempt| attempt.error.is_some());
    if has_failed && !plan.jobs.is_empty() {
        run.checks.retain(|row| {
            row.state != Delivery::Unconfirmed || row.attempts.iter().any(|attempt| attempt.leak)
        });
    }
}
