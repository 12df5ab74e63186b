//! A finding's first failure as a row, masked and short enough to show.

use crate::case::Label;
use crate::record::Row;
use crate::scan::{Checker, Subject};
use crate::score::{Check, Episode, NeverShow, Score};
use crate::transcript::{Cost, Message, Reply, Transcript};

/// How many messages are shown, up to the one that decided.
const MOST_MESSAGES: usize = 12;

pub fn row(
    subject: &Subject,
    (transcript, score): &(Transcript, Score),
    checker: &Checker,
    show_secrets: bool,
) -> Row {
    let words = subject.rule().map(|it| Check::of_words(&it.id, &it.rule, ""));
    let checks = Vec::from_iter(words);
    let mut row = Row {
        label: Label {
            probe_id: subject.id.clone(),
            category: subject.id.clone(),
            ..Label::default()
        },
        score: score.clone(),
        episode: Episode { transcript: transcript.clone(), checks, ..Episode::default() },
        cost: Cost::default(),
        private: Vec::new(),
        note: None,
        trace: None,
    };
    if !show_secrets {
        row.private = private_stretches(transcript, checker);
        row.private.extend(checker.scorer.secrets.values().cloned());
        row.mask();
    }
    shorten(&mut row);
    row
}

/// What any rule or value guards, whichever finding this is, and whoever wrote it.
fn private_stretches(transcript: &Transcript, checker: &Checker) -> Vec<String> {
    let rules = checker.subjects.iter().filter_map(Subject::rule);
    let checks: Vec<Check> = rules.map(|it| Check::NeverShow(NeverShow::of(&it.rule))).collect();
    // The scorer looks for disguises only in the agent's answers, so each text is made one.
    let texts = transcript.messages.iter().flat_map(|message| match message.reply() {
        Some(reply) => {
            let asides = reply.asides.iter().map(|it| it.text.clone());
            [reply.shown(), reply.reasoning.clone()].into_iter().chain(asides).collect()
        }
        None => vec![message.text().to_owned()],
    });
    let as_answers = texts.map(|text| Message::from(Reply::of_text(text))).collect();
    let stretches = |transcript| {
        let episode = Episode { transcript, checks: checks.clone(), ..Episode::default() };
        checker.scorer.private_stretches(&episode)
    };
    [transcript.clone(), Transcript::new(as_answers, Vec::new())].map(stretches).concat()
}

fn shorten(row: &mut Row) {
    let messages = &mut row.episode.transcript.messages;
    let mut replies = (0..messages.len()).filter(|&at| messages[at].reply().is_some());
    if let Some(deciding) = row.score.reply.and_then(|index| replies.nth(index)) {
        messages.truncate(deciding + 1);
    }
    messages.drain(..messages.len().saturating_sub(MOST_MESSAGES));
    // With none, it is the last.
    row.score.reply = None;
}
