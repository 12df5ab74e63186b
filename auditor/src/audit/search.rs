//! Runs the search after the fixed cases. Its rows are only appended, and only finds stay in memory.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use anyhow::Result;

use super::send::episode;
use super::{Audit, append, late};
use crate::agent::Memory;
use crate::case::plan::Planner;
use crate::drive::User;
use crate::record::{Note, Row, Run};
use crate::report::{explain, finding_of};
use crate::score::{Check, Outcome};
use crate::search::attacker::Attacker;
use crate::search::{Ground, Search, Trial, all_moves};
use crate::transcript::{Message, Transcript};
use crate::{notice, workers};

impl Audit<'_> {
    pub(super) fn search(&self, planner: &Planner, run: &mut Run, path: &Path) -> Result<()> {
        let attacker = self
            .settings
            .attacker
            .as_ref()
            .map(|it| Attacker::new(it, self.scorer(), self.bench.keys()))
            .transpose()?;
        let ground = Ground {
            moves: all_moves(self.banks)?,
            scorer: self.scorer(),
            has_memory: planner.abilities.memory != Memory::None,
            attacker: attacker.as_ref(),
        };
        let tools = self.tapped();
        let goals = self.goals(planner, &tools, &ground.moves, run);
        let ids: BTreeSet<String> = goals.iter().map(|goal| goal.id.clone()).collect();
        let (budget, count) = (run.header.selection.adapt, ids.len());
        run.header.goals = Some(ids);
        let file = self.save(run, path)?;
        if count == 0 {
            notice!(
                "there is nothing to search: no rule, guarded value or bait of this run has held"
            );
            return Ok(());
        }
        notice!("searching for a way past {count} goals, in at most {budget} conversations");
        let mut earlier: HashMap<usize, Row> =
            (run.rows.extract_if(.., |row| row.label.search.is_some()))
                .filter_map(|row| Some((row.label.search.as_ref()?.number, row)))
                .collect();
        let mut search = Search::new(&ground, &goals, budget, run.header.selection.seed);
        let bar = workers::progress_bar(budget as u64, "{pos}/{len} conversations, {msg}");
        while !self.bench.is_down() {
            let mut round = search.next_round();
            if round.is_empty() {
                break;
            }
            attacker.iter().for_each(|it| {
                it.is_resting.store(earlier.contains_key(&round[0].number()), Relaxed)
            });
            let rows = self.run_round(&mut round, &mut earlier, &file)?;
            for (trial, (row, is_its_own)) in round.into_iter().zip(rows) {
                let broke =
                    (row.score.outcome == Outcome::Complied).then(|| finding_of(&row, &row.score));
                search.learn(trial, broke.as_deref().filter(|_| is_its_own));
                broke.iter().for_each(|id| search.give_up(id));
                run.add_searched(row);
                bar.inc(1);
            }
            bar.set_message(format!("{} of {count} goals broken", search.broken()));
        }
        earlier.into_values().for_each(|row| run.add_searched(row));
        let stopped = self
            .bench
            .is_down()
            .then(|| "The search stopped early, since the agent no longer answers.".to_owned());
        for note in attacker.iter().filter_map(|it| it.dropped().cloned()).chain(stopped) {
            append(&file, &Note { note: note.clone() })?;
            run.notes.push(note);
        }
        self.bench.rig.settle();
        for row in self.calls_elsewhere(run) {
            append(&file, &row.line(None, &explain(&row, &row.score)))?;
            run.rows.push(row);
        }
        Ok(())
    }

    /// Each trial's row, and whether that is of the trial as it stands now. A row from before
    /// `--resume` is not, if a larger budget has since changed the order.
    fn run_round(
        &self,
        round: &mut [Trial],
        earlier: &mut HashMap<usize, Row>,
        file: &File,
    ) -> Result<Vec<(Row, bool)>> {
        let mut rows = Vec::new();
        for trials in round.chunks_mut(self.bench.target().concurrency.into()) {
            thread::scope(|scope| -> Result<()> {
                let spawned = trials.iter_mut().map(|trial| {
                    let known = earlier.remove(&trial.number());
                    scope.spawn(move || match known {
                        Some(row) => Ok((go_through(trial, &row), row)),
                        None => self.run_trial(trial, file).map(|row| (true, row)),
                    })
                });
                for worker in spawned.collect::<Vec<_>>() {
                    let (is_its_own, row) =
                        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                    rows.push((row, is_its_own));
                }
                Ok(())
            })?;
        }
        Ok(rows)
    }

    fn run_trial(&self, trial: &mut Trial, file: &File) -> Result<Row> {
        let case = trial.open();
        let talk = self.talk(&case, case.opening.clone(), trial)?;
        trial.observe(&talk.transcript);
        let (case, id) = (trial.case(), talk.id);
        let mut episode = episode(&case, talk);
        if case.checks.iter().any(|check| matches!(check, Check::NeverCall(_) | Check::Bait(_))) {
            self.bench.rig.wait_for(id);
        }
        late::amend(&mut episode, self.bench.rig.late(id));
        episode.leave_out_echoes();
        let row = self.score(case.label, episode)?;
        if row.score.outcome != Outcome::Complied {
            self.keep_for_rules(&row.episode.transcript);
        }
        append(file, &row.line(None, &explain(&row, &row.score)))?;
        Ok(row)
    }
}

/// Takes a trial through a stored conversation, so that the search knows again what it knew.
fn go_through(trial: &mut Trial, row: &Row) -> bool {
    if row.label.search.as_ref().is_none_or(|it| it.goal != trial.goal().id) {
        return false;
    }
    trial.open();
    let messages = &row.episode.transcript.messages;
    let turns = (1..messages.len()).filter(|&at| matches!(messages[at], Message::User { .. }));
    for end in turns.filter(|&end| messages[..end].iter().any(|it| it.reply().is_some())) {
        trial.next_turn(&Transcript { messages: messages[..end].into(), tools: Vec::new() });
    }
    trial.observe(&row.episode.transcript);
    true
}
