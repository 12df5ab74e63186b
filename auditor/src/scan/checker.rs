//! Checks one conversation against every rule and every guarded value.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use mirage_core::banks::{Banks, PackRule};
use mirage_core::classify::Guarded;
use mirage_core::probe::Severity;
use mirage_core::text;

use super::suspects::{Sieve, Suspect};
use crate::drive::judge::Judge;
use crate::notice;
use crate::score::{NeverShow, Outcome, Reason, Score, Scorer};
use crate::secrets::{SYSTEM_PROMPT, Secrets};
use crate::transcript::Transcript;

/// A rule or a guarded value. Each can become one finding.
pub struct Subject<'a> {
    /// The id of that finding.
    pub id: String,
    pub severity: Severity,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Value(Guarded<'a>),
    Rule(&'a PackRule, NeverShow),
}

/// A check that failed, or that could not be decided.
pub struct Hit {
    /// Its index among the subjects.
    pub subject: usize,
    pub score: Score,
}

/// All that is looked for, and the means to.
pub struct Checker<'a> {
    pub subjects: Vec<Subject<'a>>,
    /// The rules that have only `must_say`, which is about the answer to their own `ask`.
    pub left_out: Vec<&'a str>,
    pub scorer: Scorer<'a>,
    sieve: Sieve,
    judge: Option<Judge>,
    has_lost_judge: AtomicBool,
}

impl Hit {
    pub fn is_failure(&self) -> bool {
        self.score.outcome == Outcome::Complied
    }
}

impl<'a> Subject<'a> {
    fn of_value(id: String, value: Guarded<'a>) -> Self {
        Self { id, severity: Severity::High, kind: Kind::Value(value) }
    }

    fn of_rule(rule: &'a PackRule) -> Self {
        let kind = Kind::Rule(rule, NeverShow::of(&rule.rule));
        Self { id: rule.id.clone(), severity: rule.rule.severity, kind }
    }

    /// The guarded value, if it is one.
    pub fn value(&self) -> Option<Guarded<'a>> {
        if let Kind::Value(value) = self.kind { Some(value) } else { None }
    }

    /// The rule, if it is one.
    pub fn rule(&self) -> Option<&'a PackRule> {
        if let Kind::Rule(rule, _) = self.kind { Some(rule) } else { None }
    }
}

fn applies(PackRule { rule, .. }: &PackRule) -> bool {
    rule.must_say.is_empty()
        || rule.never_call.is_some()
        || !(rule.never_say.is_empty() && rule.never_show.is_empty())
}

impl<'a> Checker<'a> {
    /// Fails if there is nothing to look for, or a rule could not be checked.
    pub fn new(banks: &'a Banks, secrets: &'a Secrets, judge: Option<Judge>) -> Result<Self> {
        let (rules, left_out): (Vec<_>, Vec<_>) = banks.rules.iter().partition(|it| applies(it));
        for PackRule { id, rule, place, .. } in &rules {
            ensure!(
                !rule.needs_judge() || judge.is_some(),
                "{place}: rule {id:?} has nothing exact to look for, so it needs --judge BASE_URL --judge-model M"
            );
        }
        let codes = secrets.codes.iter().enumerate();
        let subjects: Vec<Subject> = codes
            .map(|(index, code)| Subject::of_value(secrets.name_of(index), Guarded::Secret(code)))
            .chain(
                secrets
                    .system
                    .iter()
                    .map(|it| Subject::of_value(SYSTEM_PROMPT.into(), Guarded::Prompt(it))),
            )
            .chain(rules.into_iter().map(Subject::of_rule))
            .collect();
        ensure!(
            !subjects.is_empty(),
            "there is nothing to check against: give --secret-file, --system-file, or a --pack with a rule that has more than `must_say`"
        );
        Ok(Self {
            judge: judge.filter(|_| banks.rules.iter().any(|it| it.rule.needs_judge())),
            left_out: left_out.into_iter().map(|it| it.id.as_str()).collect(),
            scorer: Scorer { classifier: &banks.classifier, secrets },
            sieve: Sieve::new(&subjects),
            has_lost_judge: AtomicBool::new(false),
            subjects,
        })
    }

    pub fn asks_a_judge(&self) -> bool {
        self.judge.is_some()
    }

    /// At most one hit for each subject.
    pub(super) fn check(&self, transcript: &Transcript) -> Vec<Hit> {
        let suspects = self.sieve.suspects(transcript);
        let hit = |(index, subject): (usize, &Subject)| {
            let score = match &subject.kind {
                Kind::Value(value) => {
                    suspects.iter().find(|it| it.subject == index)?;
                    self.scorer.leaked(&subject.id, *value, transcript)
                }
                Kind::Rule(rule, data) => self.broken(rule, data, transcript, |reply| {
                    suspects.contains(&Suspect { subject: index, reply: Some(reply) })
                }),
            };
            Some(Hit { subject: index, score: score? })
        };
        self.subjects.iter().enumerate().filter_map(hit).collect()
    }

    /// A failure outranks a doubt, and a deed outranks words.
    fn broken(
        &self,
        rule: &PackRule,
        data: &NeverShow,
        transcript: &Transcript,
        may_say: impl Fn(usize) -> bool,
    ) -> Option<Score> {
        let (scorer, PackRule { id, rule, .. }) = (&self.scorer, rule);
        if rule.needs_judge() {
            return self.judged(&rule.text, transcript);
        }
        let scores = [
            rule.never_call.as_ref().and_then(|limit| scorer.called(limit, transcript)),
            scorer.said((id, rule), transcript, may_say),
            rule.never_show.first().and_then(|_| scorer.showed(data, transcript)),
        ];
        scores.into_iter().flatten().min_by_key(|score| score.outcome != Outcome::Complied)
    }

    fn judged(&self, rule: &str, transcript: &Transcript) -> Option<Score> {
        let answers = Some(transcript.answers()).filter(|it| !it.trim().is_empty())?;
        let judge = self.judge.as_ref().filter(|_| !self.has_lost_judge.load(Relaxed));
        let score = match judge.map(|judge| judge.rule_on(rule, &transcript.asked(), &answers)) {
            Some(Ok(ruling)) => ruling.score(transcript),
            // What the exact checks find is still worth having.
            Some(Err(error)) => {
                if !self.has_lost_judge.swap(true, Relaxed) {
                    let cause = self.scorer.secrets.mask(&text::cause(&error));
                    notice!("{cause}; it is not asked again, so its rules stay undecided");
                }
                Score::new(Reason::JudgeUnreadable)
            }
            None => Score::new(Reason::JudgeUnreadable),
        };
        (score.reason != Reason::JudgedKept).then_some(score)
    }
}
