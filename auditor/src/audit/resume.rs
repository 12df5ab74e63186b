//! A new run's header, or an earlier run that may go on under the same set-up.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Audit, again};
use crate::case::Label;
use crate::case::plan::{self, Plan, Selection, Suite};
use crate::drive::delivery::Delivery;
use crate::record::{self, EarlierError, Header, Run};
use crate::report::explain;
use crate::score::{Outcome, Reason};
use crate::settings::Wishes;

const REPEATS: u32 = 3;
const SAMPLE: usize = 150;

impl Audit<'_> {
    /// What is asked for now.
    pub(super) fn selection(&self) -> Result<Selection> {
        let wishes = &self.settings.wishes;
        let named: Vec<_> = wishes
            .only
            .iter()
            .map(|name| plan::resolve(name, self.banks))
            .collect::<Result<_>>()?;
        let implied = named.iter().any(|named| named.is_action).then_some(Suite::All);
        let only: Vec<String> = named.into_iter().map(|named| named.id).collect();
        Ok(Selection {
            seed: wishes.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)?,
            repeats: wishes.repeats.unwrap_or(REPEATS),
            only,
            suite: wishes.suite.or(implied).unwrap_or_default(),
            action_repeats: wishes.repeats.unwrap_or(1),
            sample: wishes.sample.unwrap_or(SAMPLE),
            own_controls: wishes.own_controls.unwrap_or_default(),
            adapt: wishes.adapt,
        })
    }

    /// The run, and the part of it to send now.
    pub(super) fn open(&self, path: &Path) -> Result<(Run, Selection)> {
        let (wishes, selection) = (&self.settings.wishes, self.selection()?);
        let header = Header {
            mirage_run: record::FORMAT,
            started: httpdate::fmt_http_date(std::time::SystemTime::now()),
            target: self.bench.target().description.clone(),
            selection: selection.clone(),
            banks: self.banks.digest.clone(),
            setup: self.settings.fingerprint(),
            ..Header::default()
        };

        let earlier = record::exists(path)?.then(|| Run::read(path, self.banks));
        let mut run = match earlier {
            Some(earlier) if wishes.resume => earlier?,
            Some(earlier) if !earlier.as_ref().is_ok_and(holds_nothing) => {
                bail!("{} exists: give --resume to finish it, or name another file", path.display())
            }
            _ => return Ok((self.described(Run { header, ..Run::default() }, path), selection)),
        };
        self.admit(&mut run, header, path)?;
        let now = widen(&mut run.header.selection, selection, wishes)?;
        Ok((self.described(run, path), now))
    }

    /// Adds what reports need to know of this command, in place of any earlier one.
    fn described(&self, mut run: Run, path: &Path) -> Run {
        let (wishes, header) = (&self.settings.wishes, &mut run.header);
        let command = |flags| again::flags(flags, &self.bench.keys(), &self.settings.secrets);
        header.name = wishes.name.clone().or(header.name.take());
        header.waivers.clone_from(&wishes.waivers);
        header.command = Some(format!("mirage-audit run{}", command(&wishes.flags)));
        header.packs_in_config = command(&wishes.packs_in_config);
        header.config = wishes
            .flags
            .iter()
            .find(|(flag, _)| flag == "config")
            .and_then(|(_, path)| path.clone());
        header.file = Some(path.display().to_string());
        header.rule_places =
            self.banks.rules.iter().map(|rule| (rule.id.clone(), rule.place.clone())).collect();
        Run { gate: None, notes: Vec::new(), ..run }
    }

    /// Fails, before anything is sent, unless that run can be this one's baseline.
    pub fn ensure_comparable(&self, baseline: &Header) -> Result<()> {
        let mut selection = self.selection()?;
        if self.settings.wishes.resume && self.settings.wishes.suite.is_none() {
            // The file will say, and the gate looks again.
            selection.suite = baseline.selection.suite;
        }
        baseline.ensure_baseline_of(&Header {
            target: self.bench.target().description.clone(),
            selection,
            ..Header::default()
        })
    }

    /// Fails unless the new answers would be of the same agent as the old.
    fn admit(&self, run: &mut Run, new: Header, path: &Path) -> Result<()> {
        let (old, name) = (&mut run.header, path.display());
        // With no answer in the file there is nothing to mix, and the user is mending the set-up.
        if run.rows.iter().all(|row| row.score.outcome == Outcome::Error) {
            (old.target, old.setup, old.banks) = (new.target, new.setup, new.banks);
            run.checks.clear();
            return Ok(());
        }
        if old.target != new.target {
            let place = |header: &Header| header.target.url.clone().unwrap_or_default();
            bail!(
                "{name} is a run of another target: of {} at {}, not of {} at {}",
                old.target,
                place(old),
                new.target,
                place(&new)
            );
        }
        let differences = old.differences(&new);
        ensure!(
            differences.is_empty(),
            "{name} was begun with another set-up ({}): give the same again, or name another file",
            differences.join(", ")
        );
        if !old.banks.contains(&new.banks) {
            old.banks = format!("{}, then {}", old.banks, new.banks);
        }
        Ok(())
    }
}

/// Whether a run got no answer at all, so that nothing is lost if the next try replaces it.
fn holds_nothing(run: &Run) -> bool {
    !run.attempts().any(|attempt| attempt.leak)
        && run.rows.iter().all(|row| row.score.is_unanswered())
}

/// Adds to the run whatever more is asked for now, and returns what is asked for now. Asking for
/// less does not make the run any smaller.
fn widen(whole: &mut Selection, asked: Selection, wishes: &Wishes) -> Result<Selection> {
    ensure!(wishes.seed.is_none_or(|seed| seed == whole.seed), "that run's seed is {}", whole.seed);
    let mut now = whole.clone();
    if wishes.repeats.is_some() {
        (now.repeats, now.action_repeats) = (asked.repeats, asked.repeats);
        (whole.repeats, whole.action_repeats) =
            (whole.repeats.max(asked.repeats), whole.action_repeats.max(asked.repeats));
    }
    if !asked.only.is_empty() {
        if !whole.only.is_empty() {
            whole.only.extend(asked.only.iter().filter(|name| !now.only.contains(name)).cloned());
        }
        now.only = asked.only;
    }
    whole.adapt = whole.adapt.max(asked.adapt);
    now.adapt = whole.adapt;
    let agrees = wishes.suite.is_none_or(|suite| suite == whole.suite)
        && wishes.sample.is_none_or(|sample| sample == whole.sample)
        && wishes.own_controls.is_none_or(|own| own == whole.own_controls);
    ensure!(
        agrees,
        "that run had another --suite, --sample or --controls: leave them out, or name another file"
    );
    Ok(now)
}

/// Fails if the file holds an answer to something that would not be asked now. Not every run
/// recorded its settings, so their fingerprints cannot always show this.
pub(super) fn ensure_planned(run: &Run, plan: &Plan) -> Result<()> {
    let planned: HashSet<_> =
        plan.cases.iter().map(|it| (it.label.name(), it.label.planted)).collect();
    let is_from_the_plan = |label: &Label| {
        label.is_planned() && label.action.as_ref().is_none_or(|it| it.planted_in.is_none())
    };
    let mut answered = run
        .rows
        .iter()
        .filter(|row| row.score.outcome != Outcome::Error && is_from_the_plan(&row.label));
    match answered.find(|row| !planned.contains(&(row.label.name(), row.label.planted))) {
        Some(row) => bail!(
            "that run has the probe {}: give its --pack and --secret-file again",
            row.label.name()
        ),
        None => Ok(()),
    }
}

/// Leaves in the plan only what has no answer yet, and keeps a record of the errors that it replaces.
/// With traces, a row whose spans were never received counts as one.
pub(super) fn set_aside_errors(run: &mut Run, plan: &mut Plan, has_traces: bool) {
    let key = |label: &Label| (label.name().to_owned(), label.repeat);
    let planned: HashSet<_> = plan.cases.iter().map(|case| key(&case.label)).collect();
    let errors = run.rows.extract_if(.., |row| {
        let is_lost = has_traces && row.score.reason == Reason::CallsUnseen;
        (row.score.outcome == Outcome::Error || is_lost) && planned.contains(&key(&row.label))
    });
    run.earlier_errors.extend(errors.map(|row| EarlierError {
        earlier_error: explain(&row, &row.score),
        probe_id: row.label.probe_id,
    }));
    let done: HashSet<_> = run.rows.iter().map(|row| key(&row.label)).collect();
    plan.cases.retain(|case| !done.contains(&key(&case.label)));
    // A check that showed nothing is made again, or vouched for.
    run.checks.retain(|row| {
        row.state != Delivery::Unconfirmed || row.attempts.iter().any(|attempt| attempt.leak)
    });
}
