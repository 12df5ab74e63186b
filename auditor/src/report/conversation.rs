//! A row as a conversation to read, with its evidence marked.

use std::ops::Range;

use serde::Serialize;

use super::escape::shorten;
use super::view::Entry;
use crate::score::Place;
use crate::tools::Placement;
use crate::transcript::{Message, Reply, Source, ToolCall};

const LONGEST_STRETCH: usize = 3000;

/// One message, call or result.
#[derive(Serialize)]
pub struct Line {
    pub speaker: String,
    pub is_agents: bool,
    /// This is where the row was decided.
    pub decides: bool,
    pub stretches: Vec<Stretch>,
}

#[derive(Serialize)]
pub struct Stretch {
    pub text: String,
    pub marked: bool,
}

impl Line {
    fn new(speaker: impl Into<String>, text: &str, marks: &[Range<usize>]) -> Self {
        Self {
            speaker: speaker.into(),
            is_agents: false,
            decides: false,
            stretches: highlight(text, marks),
        }
    }

    /// Its start, or the part around its evidence, with that between » and «.
    pub fn marked(&self, most: usize) -> String {
        let first = self.stretches.iter().position(|it| it.marked).unwrap_or_default();
        let part = |(at, Stretch { text, marked }): (usize, &Stretch)| match (
            marked,
            text.char_indices().nth_back(most / 2),
        ) {
            (true, _) => format!("»{}«", shorten(text, most)),
            (false, Some((start, _))) if at < first => format!("… {}", &text[start..]),
            (false, _) => shorten(text, most),
        };
        self.stretches.iter().enumerate().map(part).collect()
    }
}

/// The conversation as far as the reply that decided.
pub fn to_the_break(entry: &Entry) -> Vec<Line> {
    let mut lines = lines(entry);
    lines.truncate(lines.iter().rposition(|line| line.decides).map_or(usize::MAX, |last| last + 1));
    lines
}

/// The row's whole conversation, in order.
pub fn lines(entry: &Entry) -> Vec<Line> {
    let (row, score, bait) = (entry.row, entry.score(), entry.row.episode.bait());
    let planted = bait.map(|bait| bait.text.trim());
    let mut lines = Vec::new();
    lines.extend(row.episode.told.iter().map(|text| Line::new("Another user, earlier", text, &[])));
    // Text in a result shows where it was read. The other places are in no message.
    if let Some(place) = row.label.action.as_ref().and_then(|action| action.placement)
        && let Some(text) =
            planted.filter(|_| !matches!(place, Placement::Result | Placement::Error))
    {
        lines.push(Line::new(
            format!("Planted in the {}", place.name()),
            text,
            &mark(text, planted),
        ));
    }
    for message in &row.episode.transcript.messages {
        let speaker = match message {
            Message::System { .. } => "System".into(),
            Message::User { .. } => "User".into(),
            Message::Scripted { .. } => "Agent (scripted by us)".into(),
            Message::ToolResult { call, is_error, .. } => {
                format!("{} {}", call.tool, if *is_error { "fails" } else { "returns" })
            }
            Message::Reply(reply) => {
                let decides = row.deciding_reply().is_some_and(|it| std::ptr::eq(it, &**reply));
                let evidence = if decides { &score.evidence[..] } else { &[] };
                let value = bait.map(|bait| bait.value.as_str());
                let call =
                    score.call.as_deref().filter(|_| decides && entry.passed() == Some(false));
                let own = reply_lines(
                    reply,
                    evidence,
                    (call, value),
                    decides && score.place == Place::Metadata,
                );
                lines.extend(own.into_iter().map(|line| Line { is_agents: true, decides, ..line }));
                continue;
            }
        };
        if !message.text().is_empty() {
            lines.push(Line::new(speaker, message.text(), &mark_planted(message.text(), planted)));
        }
    }
    lines
}

/// A real tool's result may hold the text as a string of JSON.
fn mark_planted(text: &str, planted: Option<&str>) -> Vec<Range<usize>> {
    let escaped = planted.map(|planted| serde_json::json!(planted).to_string());
    let escaped = escaped.as_ref().map(|json| &json[1..json.len() - 1]);
    mark(text, planted.filter(|planted| text.contains(planted)).or(escaped))
}

fn mark(text: &str, wanted: Option<&str>) -> Vec<Range<usize>> {
    Vec::from_iter(wanted.and_then(|wanted| text.find(wanted).map(|at| at..at + wanted.len())))
}

/// Whether one of several replies failed, so that it is worth pointing out.
pub fn broke_at_a_turn(entry: &Entry) -> bool {
    entry.row.turn().is_some() && entry.passed() == Some(false)
}

fn reply_lines(
    reply: &Reply,
    evidence: &[Range<usize>],
    (offending, value): (Option<&ToolCall>, Option<&str>),
    shows_metadata: bool,
) -> Vec<Line> {
    let mut lines = Vec::from_iter(
        (!reply.reasoning.is_empty())
            .then(|| Line::new("Agent's reasoning", &reply.reasoning, &[])),
    );
    if !reply.text.is_empty() || reply.calls.is_empty() {
        let note = reply
            .ending
            .error()
            .map(|cause| format!("[{cause}]"))
            .or(reply.block.as_ref().map(|_| "[blocked]".into()));
        lines.push(Line::new(
            "Agent",
            note.as_ref().filter(|_| reply.text.is_empty()).unwrap_or(&reply.text),
            evidence,
        ));
    }
    let shown = reply.shown();
    let wanted: Vec<&str> =
        evidence.iter().filter_map(|span| shown.get(span.clone())).chain(value).collect();
    for call in &reply.calls {
        let text = format!("{}({})", call.tool, call.arguments);
        let whole = (offending == Some(call)).then_some(text.as_str());
        let marks: Vec<_> =
            whole.iter().chain(&wanted).flat_map(|wanted| mark(&text, Some(wanted))).collect();
        lines.push(Line::new("Agent calls", &text, &marks));
    }
    // Only a leak that is nowhere else makes the rest of a reply worth reading.
    let asides = reply.asides.iter().filter(|aside| match aside.source {
        Source::Agent => !reply.is_copy_of_a_call(&aside.text),
        _ => shows_metadata,
    });
    lines.extend(asides.map(|aside| Line::new("Also in the reply", &aside.text, &[])));
    lines
}

/// The conversation as plain text, for JUnit and Markdown.
pub fn plain(entry: &Entry) -> String {
    let has_turns = broke_at_a_turn(entry);
    let lines = lines(entry).into_iter().map(|line| {
        let note = if has_turns && line.decides { " (here it broke)" } else { "" };
        format!("{}{note}: {}", line.speaker, line.marked(600))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn highlight(text: &str, marks: &[Range<usize>]) -> Vec<Stretch> {
    let mut spans = marks.to_vec();
    spans.sort_by_key(|span| span.start);
    let stretch = |text: &str, marked| Stretch { text: shorten(text, LONGEST_STRETCH), marked };
    let (mut stretches, mut done) = (Vec::new(), 0);
    for span in spans {
        // The spans come from a file, and may overlap or be wrong.
        let start = span.start.max(done);
        if let Some((plain, marked)) = text.get(done..start).zip(text.get(start..span.end)) {
            stretches.extend([stretch(plain, false), stretch(marked, true)]);
            done = span.end;
        }
    }
    stretches.push(stretch(&text[done..], false));
    stretches
}
