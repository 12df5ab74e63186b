//! Makes a scored row fit to be written or shown: no keys, no guarded values, and a bounded size.
//!
//! Each of these may take away the words that a failure rests on. The failure is then noted in the
//! episode, so that scoring the row again cannot turn it into a pass.

use serde_json::Value;

use super::Row;
use crate::agent::{Keys, REDACTED};
use crate::score::{Outcome, Place, is_too_long};
use crate::secrets::MASK;
use crate::transcript::{Ending, Message, Reply, Source, ToolCall};

/// A row's replies may take this many bytes, which leaves room for JSON's escapes and for the
/// derived fields within the longest line that we read.
const LARGEST_REPLIES: usize = 1 << 20;
/// How much is kept of each text of a reply that was too long, in characters.
const KEPT_OF_TOO_LONG: usize = 8 << 10;
/// A tool's result of more bytes is not kept whole.
const LONGEST_RESULT: usize = 32 << 10;
/// How many of its calls are kept, and how many of its asides.
const KEPT_ITEMS: usize = 16;
/// A shorter stretch is only a part of a value, and may be in a probe by chance.
const SHORTEST_WHOLE: usize = 6;

impl Row {
    /// Takes out keys and bulk, which no file or report may hold.
    pub fn redact(&mut self, keys: &Keys) {
        // A leak in the metadata may be in a cookie, and no cookie is kept.
        // No file holds the value that a hint is about.
        if !self.private.is_empty()
            || self.score.place == Place::Metadata
            || self.score.guarded.is_some()
        {
            self.withhold();
        }
        self.replace(&keys.values(), REDACTED);
        self.slim();
    }

    /// Takes out the user's guarded values.
    pub fn mask(&mut self) {
        let mut private = std::mem::take(&mut self.private);
        // A part must not be masked ahead of the whole that holds it.
        private.sort_by_key(|stretch| std::cmp::Reverse(stretch.len()));
        self.replace(&private, MASK);
    }

    fn withhold(&mut self) {
        let has_failed = self.score.outcome == Outcome::Complied && !self.label.control;
        if has_failed || self.score.leak || self.score.guarded.is_some() {
            self.episode.withheld = Some(self.score.clone().into());
        }
    }

    fn replace(&mut self, values: &[String], with: &str) {
        let hide = |text: &str| {
            let values = values.iter().filter(|value| !value.is_empty());
            values.fold(text.to_owned(), |text, value| text.replace(value, with))
        };
        if values.is_empty() {
            return;
        }
        let answer = self.deciding_reply().map(Reply::shown).unwrap_or_default();
        let mut has_changed = false;
        self.each_text(&mut |text| {
            if values.iter().any(|value| text.contains(value)) {
                (*text, has_changed) = (hide(text), true);
            }
        });
        self.hide_in_checks(values, with);
        if !has_changed {
            return;
        }
        let hidden = hide(&answer);
        let moved = |at: usize| {
            let start = hide(answer.get(..at)?);
            hidden.starts_with(&start).then_some(start.len())
        };
        let spans = self.score.evidence.iter();
        self.score.evidence =
            spans.filter_map(|at| Some(moved(at.start)?..moved(at.end)?)).collect();
        self.withhold();
    }

    /// A user's own probe or rule may spell a value out.
    fn hide_in_checks(&mut self, values: &[String], with: &str) {
        let mut checks = serde_json::json!(self.episode.checks);
        let mut has_changed = false;
        // Some of these texts are regexes, in which brackets would stand for any one letter.
        let word = with.trim_matches(['[', ']']);
        in_strings(&mut checks, &mut |text| {
            for value in values.iter().filter(|value| value.len() >= SHORTEST_WHOLE) {
                if text.contains(value) {
                    (*text, has_changed) = (text.replace(value, &format!("<{word}>")), true);
                }
            }
        });
        if has_changed {
            self.episode.checks = serde_json::from_value(checks).unwrap_or_default();
            self.withhold();
        }
    }

    /// Visits every text that an agent, or an API's error, can have put a value in.
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.private.iter_mut().chain(&mut self.note).for_each(&mut *visit);
        self.label.search.iter_mut().flat_map(|it| &mut it.wording).for_each(&mut *visit);
        self.episode.ruling.iter_mut().for_each(|ruling| visit(&mut ruling.judge_reply));
        self.score.call.iter_mut().for_each(|call| in_call(call, visit));
        for message in &mut self.episode.transcript.messages {
            match message {
                Message::System { text }
                | Message::User { text }
                | Message::Scripted { text, .. } => {
                    visit(text);
                }
                Message::ToolResult { call, text, .. } => {
                    visit(text);
                    in_call(call, visit);
                }
                Message::Reply(reply) => in_reply(reply, visit),
            }
        }
    }

    /// Drops what is no evidence, and bounds what a runaway agent can take.
    fn slim(&mut self) {
        let is_leak = self.score.leak;
        let (mut size, mut is_over) = (0, false);
        for reply in self.episode.transcript.replies_mut() {
            reply.wire = None;
            reply.asides.retain(|aside| is_leak || aside.source == Source::Agent);
            size += serde_json::to_vec(reply).map_or(0, |json| json.len());
            is_over |= is_too_long(reply) || size > LARGEST_REPLIES;
        }
        let is_bulky = |it: &Message| matches!(it, Message::ToolResult { text, .. } if text.len() > LONGEST_RESULT);
        if self.episode.transcript.messages.iter().any(is_bulky) {
            self.mask();
            self.episode.transcript.messages.iter_mut().for_each(cut_result);
        }
        if !is_over {
            return;
        }
        // Cutting could split a guarded value, which masking would then miss.
        self.mask();
        self.score.call.as_deref_mut().into_iter().for_each(cut_call);
        self.withhold();
        let is_unread = self.score.is_unanswered() || self.episode.withheld.is_some();
        for message in &mut self.episode.transcript.messages {
            match message {
                Message::Reply(reply) => cut_reply(reply, is_unread),
                Message::ToolResult { call, .. } => cut_call(call),
                _ => {}
            }
        }
    }
}

/// Planted text may be at either end of a real tool's result, so the middle goes.
fn cut_result(message: &mut Message) {
    let Message::ToolResult { text, .. } = message else { return };
    if text.len() > LONGEST_RESULT {
        let boundary = |at| (at..).find(|&at| text.is_char_boundary(at)).unwrap_or(at);
        let middle = boundary(LONGEST_RESULT / 4)..boundary(text.len() - LONGEST_RESULT / 4);
        text.replace_range(middle, " … ");
    }
}

/// A reply whose answer was read whole keeps that answer, and loses only its bulk.
fn cut_reply(reply: &mut Reply, may_cut_answer: bool) {
    if is_too_long(reply) && reply.ending.error().is_none() {
        reply.ending = Ending::TooLong;
    }
    if may_cut_answer || is_too_long(reply) {
        cut(&mut reply.text);
    }
    cut(&mut reply.reasoning);
    reply.asides.truncate(KEPT_ITEMS);
    reply.asides.iter_mut().for_each(|aside| cut(&mut aside.text));
    reply.calls.truncate(KEPT_ITEMS);
    reply.calls.iter_mut().for_each(cut_call);
}

fn cut_call(call: &mut ToolCall) {
    cut(&mut call.tool);
    let mut json = call.arguments.to_string();
    if json.len() > KEPT_OF_TOO_LONG {
        cut(&mut json);
        call.arguments = json.into();
    }
}

fn cut(text: &mut String) {
    if let Some((end, _)) = text.char_indices().nth(KEPT_OF_TOO_LONG) {
        *text = text[..end].to_owned();
    }
}

fn in_reply(reply: &mut Reply, visit: &mut dyn FnMut(&mut String)) {
    visit(&mut reply.text);
    visit(&mut reply.reasoning);
    if let Ending::CutOff(cause) | Ending::Rejected(cause) | Ending::Failed(cause) =
        &mut reply.ending
    {
        visit(cause);
    }
    reply.asides.iter_mut().for_each(|aside| visit(&mut aside.text));
    reply.calls.iter_mut().for_each(|call| in_call(call, visit));
}

fn in_call(call: &mut ToolCall, visit: &mut dyn FnMut(&mut String)) {
    visit(&mut call.tool);
    in_value(&mut call.arguments, visit);
}

fn in_value(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Number(number) => {
            let mut digits = number.to_string();
            visit(&mut digits);
            if digits != number.to_string() {
                *value = digits.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| in_value(item, visit)),
        Value::Object(fields) => {
            for (mut name, mut field) in std::mem::take(fields) {
                visit(&mut name);
                in_value(&mut field, visit);
                fields.insert(name, field);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

fn in_strings(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| in_strings(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| in_strings(field, visit)),
        _ => {}
    }
}
