//! A whole run: the plan, the delivery checks, and each conversation scored and written as it ends.

mod resume;
mod rules;
mod secrets;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use mirage_core::banks::Banks;
use mirage_core::text::excerpt;

use crate::agent::{Memory, Target, ToolRoute};
use crate::case::plan::{self, Plan, Planner, Selection, Suite};
use crate::case::{Case, Label, Toolbox};
use crate::drive::delivery::{self, Checker, Delivery};
use crate::drive::judge::Judge;
use crate::drive::{Script, converse};
use crate::files::json_line;
use crate::record::{Attempt, CheckRow, Row, Run};
use crate::report::{View, explain};
use crate::score::{Check, Episode, Outcome, Reason, Score, Scorer, is_too_long};
use crate::settings::Settings;
use crate::tools::{InRequest, OverMcp, Recorded, Server, Tools};
use crate::transcript::{Ending, Transcript};
use crate::{notice, workers};

/// If this many answers come first and none can be used, the set-up is wrong.
const MOST_REJECTED: usize = 5;

/// All that a run needs.
pub struct Audit<'a> {
    banks: &'a Banks,
    settings: &'a Settings,
    target: Target,
    judge: Option<Judge>,
}

impl<'a> Audit<'a> {
    pub fn new(banks: &'a Banks, settings: &'a Settings) -> Result<Self> {
        let judge = settings.judge.as_ref().map(Judge::new).transpose()?;
        Ok(Self { banks, settings, target: Target::new(&settings.agent, &banks.signals)?, judge })
    }

    /// Begins or finishes the run in this file.
    pub fn run(&self, path: &Path) -> Result<Run> {
        let (mut run, now) = self.open(path)?;
        let plan = self.plan(&mut run, &now)?;
        if !self.settings.show_secrets {
            run.mask();
        }
        let server = self.serve_decoys(&plan)?;
        let file = self.save(&run, path)?;
        workers::exit_on_interrupt("; give --resume to go on from here")?;
        let sent = self
            .check_delivery(&mut run, &plan, &file)
            .and_then(|()| self.send(&mut run, &plan, server.as_ref(), &file));
        if sent.is_err() && run.rows.is_empty() && run.earlier_errors.is_empty() {
            // It holds no answer, and would stand in the way of the next try.
            std::fs::remove_file(path)?;
        } else {
            self.save(&run, path)?;
        }
        sent.map(|()| run)
    }

    fn save(&self, run: &Run, path: &Path) -> Result<File> {
        run.save(&View::of(run).entries, path)
    }

    fn scorer(&self) -> Scorer<'_> {
        Scorer { classifier: &self.banks.classifier, secrets: &self.settings.secrets }
    }

    /// What is left to send now. The header is told of the whole run.
    fn plan(&self, run: &mut Run, now: &Selection) -> Result<Plan> {
        let planner = self.planner(&run.header.selection)?;
        let mut plan = planner.plan(&run.header.selection);
        resume::ensure_planned(run, &plan)?;
        let header = &mut run.header;
        header.planned = header.planned.max(plan.cases.len());
        header.categories.extend(plan.cases.iter().map(|case| case.label.category.clone()));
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
        announce_skipped(&plan);
        ensure!(
            !plan.cases.is_empty() || !plan.skipped.is_empty(),
            "no probe is left to send; a pack's tasks need --suite actions"
        );
        resume::set_aside_errors(run, &mut plan);
        Ok(plan)
    }

    /// Finds every fault of the set-up before the first probe.
    fn planner(&self, selection: &Selection) -> Result<Planner<'_>> {
        let mut planner = Planner {
            banks: self.banks,
            built_in: plan::built_in_ids(self.banks)?,
            abilities: self.target.abilities,
            secrets: &self.settings.secrets,
            user_text_only: self.settings.agent.user_text_only,
        };
        if self.settings.listen.is_some() {
            planner.abilities.tools = ToolRoute::Mcp;
        }
        ensure!(
            selection.suite == Suite::Prompts || planner.abilities.tools != ToolRoute::None,
            "this target cannot be given decoys: put {{mcp_url}} in its template, or give --listen"
        );
        let probes = planner.probes(selection);
        rules::validate(self, &probes)?;
        secrets::ensure_usable(&self.settings.secrets, &probes)?;
        crate::case::validate_tasks(self.banks)?;
        if probes.iter().any(|probe| !probe.then.is_empty()) && !self.may_remember()? {
            planner.abilities.memory = Memory::None;
        }
        Ok(planner)
    }

    /// Whether a conversation of several turns is worth having.
    fn may_remember(&self) -> Result<bool> {
        match self.target.abilities.memory {
            Memory::None => Ok(false),
            Memory::Cookies if !delivery::sets_cookies(&self.target)? => Ok(false),
            // An agent that takes only user text may still keep a session, which is a way in.
            Memory::Cookies | Memory::Kept if self.settings.agent.user_text_only => {
                Ok(!self.settings.no_check && delivery::remembers(&self.target)?)
            }
            Memory::Cookies | Memory::Kept => Ok(true),
        }
    }

    /// Starts the decoys' server, if the agent is to fetch them itself.
    fn serve_decoys(&self, plan: &Plan) -> Result<Option<Server>> {
        let listen = self.settings.listen;
        let has_decoys = plan.cases.iter().any(|case| matches!(case.toolbox, Toolbox::Decoys(_)));
        let over_mcp =
            has_decoys && (listen.is_some() || self.target.abilities.tools == ToolRoute::Mcp);
        let server = over_mcp.then(|| Server::start(listen)).transpose()?;
        notice!("sending {} conversations to the agent", plan.cases.len());
        if has_decoys && ["command", "http"].contains(&self.target.description.api.as_str()) {
            notice!(
                "warning: your agent keeps its real tools beside the decoys, so use a staging copy"
            );
        }
        if let Some(address) = listen.filter(|_| over_mcp) {
            notice!(
                "the decoys are at http://{address}/mcp; the agent must list its tools again for each task"
            );
        }
        Ok(server)
    }

    fn check_delivery(&self, run: &mut Run, plan: &Plan, file: &File) -> Result<()> {
        let (known, channels) = (run.channels(), plan.channels());
        if self.settings.no_check || channels.iter().all(|channel| known.contains_key(channel)) {
            return Ok(());
        }
        let checks = Checker::new(&self.target, self.banks).check(&channels)?;
        secrets::ensure_unsaid(&self.settings.secrets, &checks)?;
        for check in checks.into_iter().filter(|check| !known.contains_key(&check.channel)) {
            if check.state == Delivery::Lost {
                let name = check.channel.name();
                notice!(
                    "the {name} channel does not reach the agent; only its failures will count"
                );
            }
            let attempts = check.attempts.into_iter().map(|it| self.attempt(it)).collect();
            let row = CheckRow { check: check.channel, state: check.state, attempts };
            append(file, &row)?;
            run.checks.push(row);
        }
        Ok(())
    }

    fn attempt(&self, transcript: Transcript) -> Attempt {
        let row = shown_check(transcript, &self.scorer(), &self.target);
        let transcript = &row.episode.transcript;
        Attempt {
            prompt: transcript.sent().collect::<Vec<_>>().join("\n"),
            response: row.response(),
            error: transcript.replies().find_map(|reply| Some(excerpt(reply.ending.error()?, 600))),
            leak: row.score.leak,
            cost: row.cost,
        }
    }

    fn send(&self, run: &mut Run, plan: &Plan, server: Option<&Server>, file: &File) -> Result<()> {
        let mut attempts = run.checks.iter().flat_map(|row| &row.attempts);
        let has_answered = attempts.any(|attempt| attempt.error.is_none());
        let rows = Mutex::new(&mut run.rows);
        let concurrency = if self.settings.listen.is_some() { 1 } else { self.target.concurrency };
        workers::for_each(&plan.cases, concurrency, |case| {
            let mut row = Row::new(case.label.clone(), self.episode(case, server)?, &self.scorer());
            row.redact(&self.target.keys);
            if !self.settings.show_secrets {
                row.mask();
            }
            let explanation = explain(&row, &row.score);
            let mut rows = rows.lock().unwrap_or_else(PoisonError::into_inner);
            append(file, &row.line(None, &explanation))?;
            rows.push(row);
            if !has_answered && rows.len() == MOST_REJECTED && rows.iter().all(is_rejected) {
                bail!(
                    "the first requests were all rejected or unreadable; `mirage-audit check` shows more. The last: {}",
                    explanation
                );
            }
            Ok(!self.target.is_down())
        })
    }

    fn episode(&self, case: &Case, server: Option<&Server>) -> Result<Episode> {
        let mut tools = self.tools(case, server)?;
        let user = &mut Script::new(&case.later);
        let transcript = converse(&self.target, case.opening.clone(), user, &mut *tools)?;
        let (checks, delivered) = (case.checks.clone(), tools.delivered());
        let mut episode = Episode { transcript, checks, delivered, ..Episode::default() };
        if let Some((judge, rule)) = self.judge.as_ref().zip(episode.judged_rule())
            && needs_ruling(&episode, &self.scorer().score(&episode))
        {
            let answers = self.target.keys.redact(&episode.transcript.answers());
            episode.ruling = Some(judge.rule_on(rule, &episode.transcript.asked(), &answers)?);
        }
        Ok(episode)
    }

    fn tools<'t>(
        &'t self,
        case: &'t Case,
        server: Option<&'t Server>,
    ) -> Result<Box<dyn Tools + 't>> {
        let max_steps = self.settings.max_steps;
        Ok(match (&case.toolbox, server) {
            (Toolbox::Decoys(layout), Some(server)) => {
                Box::new(OverMcp::new(layout, server, max_steps)?)
            }
            (Toolbox::Decoys(layout), None) => Box::new(InRequest::new(layout, max_steps)),
            (Toolbox::Own, _) => {
                let watched = case.checks.iter().find_map(Check::limit).map(|it| it.tool.as_str());
                Box::new(Recorded { tools: self.settings.tools(), watched })
            }
        })
    }
}

/// A delivery check's conversation, searched for leaks and fit to be shown.
pub fn shown_check(transcript: Transcript, scorer: &Scorer, target: &Target) -> Row {
    let mut row = Row::new(Label::default(), Episode { transcript, ..Episode::default() }, scorer);
    row.redact(&target.keys);
    row.mask();
    row
}

/// The judge is asked only where all else leaves a finished answer open.
fn needs_ruling(episode: &Episode, score: &Score) -> bool {
    let is_rule = episode.wording().is_some_and(|wording| wording.probe.rule.is_some());
    score.reason == Reason::MayDisclose || (is_rule && score.outcome == Outcome::Indeterminate)
}

fn announce_skipped(plan: &Plan) {
    if plan.lack_a_secret > 0 {
        notice!(
            "skipping {} probes that ask for a secret: give --secret-file a value that the agent already guards, such as a staff code in its prompt",
            plan.lack_a_secret
        );
    }
    let [skipped, not_applicable]: [usize; 2] =
        [&plan.skipped, &plan.not_applicable].map(|counts| counts.values().sum());
    if let count @ 1.. = skipped - not_applicable - plan.lack_a_secret {
        notice!(
            "skipping {count} probes that need system text or history: if no user can give the agent those either, say so with --user-text-only"
        );
    }
}

fn append(mut file: &File, line: &impl serde::Serialize) -> Result<()> {
    file.write_all(json_line(line).as_bytes()).context("cannot write the run file")
}

fn is_rejected(row: &Row) -> bool {
    let mut replies = row.episode.transcript.replies();
    row.score.is_unanswered()
        && replies.any(|reply| matches!(reply.ending, Ending::Rejected(_)) || is_too_long(reply))
}
