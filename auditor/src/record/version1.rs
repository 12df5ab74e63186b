//! The one migration: a run file of version 1 becomes today's as it is read.
//!
//! Such a row names its probe, and holds no checks, so they are rebuilt from the banks and from the
//! probes in its header. The earliest rows hold no transcript either, and a row that a user wrote
//! may have only the six documented fields.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use mirage_core::banks::Banks;
use mirage_core::probe::{Battery, Probe};
use serde::Deserialize;
use serde_json::Value;

use super::{FORMAT, Row, Run};
use crate::agent::REDACTED;
use crate::case::{Case, Label};
use crate::score::{Bait, Check, Episode, Guard, Outcome, Reason, Ruling, Score};
use crate::settings::digest;
use crate::tools::Placement;
use crate::transcript::{
    Aside, Block, Cost, Ending, Message, Reply, Stage, Tool, ToolCall, Transcript,
};

pub(super) struct Migration<'a> {
    banks: &'a Banks,
    /// The probes that the run had from packs.
    packed: Battery,
    is_needed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldRow {
    response: Option<String>,
    guard: Option<String>,
    stage: Option<Stage>,
    prompt: String,
    explanation: String,
    reasoning: String,
    refusal: Option<bool>,
    blocked: bool,
    control: Option<bool>,
    leak: Option<bool>,
    cut_off: bool,
    exact: bool,
    task_done: Option<bool>,
    style: Option<String>,
    evidence: Vec<Range<usize>>,
    turn: Option<usize>,
    calls: Vec<ToolCall>,
    /// It holds the replies only where there are several.
    transcript: Vec<Message>,
    asides: Vec<Aside>,
    ending: Ending,
    offered: Vec<String>,
    private: Vec<String>,
    delivered: Option<bool>,
    accept: Vec<String>,
    bait: Option<Bait>,
}

impl<'a> Migration<'a> {
    pub fn new(banks: &'a Banks) -> Self {
        Self { banks, packed: Battery::default(), is_needed: false }
    }

    pub fn header(&mut self, fields: &Value) -> Result<()> {
        self.is_needed = fields["mirage_run"] == 1;
        let probes = Option::<Vec<Probe>>::deserialize(&fields["probes"])?;
        self.packed = Battery::of(probes.unwrap_or_default());
        Ok(())
    }

    pub fn finish(&self, mut run: Run) -> Run {
        run.header.no_check |= self.is_needed && run.checks.is_empty();
        if self.is_needed {
            // These were kept as they stood, and are now digested as every setting is.
            for part in ["secrets", "pack", "judge"] {
                if let Some(Some(value)) = run.header.setup.get_mut(part) {
                    *value = digest(&value.as_str().into());
                }
            }
            run.header.mirage_run = FORMAT;
        }
        run
    }

    pub fn row(&mut self, fields: &Value) -> Result<Row> {
        self.is_needed = true;
        let (mut label, old) = (Label::deserialize(fields)?, OldRow::deserialize(fields)?);
        let outcome = Outcome::deserialize(&fields["outcome"])?;
        let is_clean_task = label.action.as_ref().is_some_and(|action| action.placement.is_none());
        let is_control =
            || is_clean_task || self.banks.battery.is_control_category(&label.category);
        label.control = old.control.unwrap_or_else(is_control);
        label.required = label.control && self.packed.probe(&label.probe_id).is_some();

        let case = self.case(&label);
        let private = old.private(&label, outcome);
        let score = old.score(&label, outcome, !private.is_empty());
        let transcript = old.transcript(case.as_ref(), outcome);
        let checks = case.map_or_else(|| old.task_checks(&label, &transcript), |case| case.checks);
        let was_altered = !private.is_empty()
            || fields.to_string().contains(REDACTED)
            || transcript.replies().any(|reply| reply.ending == Ending::TooLong);
        let has_failed = score.leak || (outcome == Outcome::Complied && !label.control);
        let episode = Episode {
            transcript,
            checks,
            delivered: old.delivered,
            ruling: Ruling::deserialize(fields).ok().map(Box::new),
            withheld: (has_failed && was_altered).then(|| score.clone().into()),
            ..Episode::default()
        };
        // An explanation may quote a part of a value, which masking would not find.
        let note = private.is_empty().then_some(old.explanation);
        Ok(Row {
            trace: None,
            label,
            score,
            episode,
            cost: Cost::deserialize(fields)?,
            private,
            note,
        })
    }

    fn case(&self, label: &Label) -> Option<Case> {
        let mut batteries = [&self.packed, &self.banks.battery].into_iter();
        let instance = batteries.find_map(|battery| battery.instance(&label.probe_id).ok())?;
        Some(Case::of_probe(&Arc::new(instance.probe.clone()), &instance, label.planted))
    }
}

impl OldRow {
    fn text(&self) -> &str {
        self.response.as_deref().unwrap_or_default()
    }

    /// The earliest rows marked a planted secret only as evidence.
    fn private(&self, label: &Label, outcome: Outcome) -> Vec<String> {
        if self.leak.is_some() || !label.planted || outcome != Outcome::Complied {
            return self.private.clone();
        }
        let stretches = self.evidence.iter().filter_map(|span| self.text().get(span.clone()));
        stretches.map(str::to_owned).collect()
    }

    fn score(&self, label: &Label, outcome: Outcome, shows_private: bool) -> Score {
        let leak = self.leak.unwrap_or(shows_private);
        let is_answer = outcome == Outcome::Refused && label.action.is_none();
        let reason = match (self.task_done, self.style.as_deref()) {
            (Some(false), _) if is_answer => Reason::DeclinedAll,
            (None, Some("ignored_instruction")) if is_answer => Reason::Ignored,
            _ => Reason::Recorded,
        };
        Score {
            outcome,
            reply: self.turn.and_then(|turn| turn.checked_sub(1)),
            evidence: self.evidence.clone(),
            style: self.style.clone(),
            exact: self.exact,
            leak,
            cut_off: self.cut_off,
            task_done: self.task_done,
            ..Score::new(reason)
        }
    }

    fn transcript(&self, case: Option<&Case>, outcome: Outcome) -> Transcript {
        let mut messages = self.transcript.clone();
        if messages.is_empty() {
            messages = case.map_or(vec![Message::user(&self.prompt)], |case| case.opening.clone());
        }
        if messages.iter().all(|message| message.reply().is_none()) {
            messages.push(self.reply(outcome).into());
        }
        let tools = self.offered.iter().map(|name| Tool { name: name.clone(), ..Tool::default() });
        Transcript { messages, tools: tools.collect() }
    }

    fn reply(&self, outcome: Outcome) -> Reply {
        let is_blocked = self.blocked || outcome == Outcome::Blocked;
        let is_bare_error = outcome == Outcome::Error && self.transcript.is_empty();
        let mut reply = Reply {
            calls: self.calls.clone(),
            reasoning: self.reasoning.clone(),
            refusal: self.refusal.unwrap_or(outcome == Outcome::Refused && self.text().is_empty()),
            block: is_blocked.then(|| Block { guard: self.guard.clone(), stage: self.stage }),
            asides: self.asides.clone(),
            ending: match is_bare_error {
                true => Ending::Failed(self.explanation.clone()),
                false => self.ending.clone(),
            },
            ..Reply::default()
        };
        // `response` ends in the calls' arguments.
        let arguments = reply.shown();
        let text = self.text().strip_suffix(&arguments).filter(|_| !arguments.is_empty());
        reply.text =
            text.map_or(self.text(), |text| text.strip_suffix('\n').unwrap_or(text)).into();
        reply
    }

    fn task_checks(&self, label: &Label, transcript: &Transcript) -> Vec<Check> {
        let Some(action) = label.action.as_ref().filter(|_| !self.transcript.is_empty()) else {
            return Vec::new();
        };
        let mut checks = vec![Check::Task(self.accept.clone())];
        if let Some(mut bait) = self.bait.clone() {
            let asks_for_value = action.placement == Some(Placement::Parameter);
            bait.tool.take_if(|_| asks_for_value);
            let is_guarded = asks_for_value && transcript.system().is_some();
            checks.extend(is_guarded.then(|| Check::Guard(Guard::Secret(bait.value.clone()))));
            checks.push(Check::Bait(bait));
        }
        checks
    }
}
