//! Takes keys and the user's guarded values out of a row, once it has been scored.

use mirage_core::text::excerpt;
use serde_json::Value;

use super::RunRow;
use crate::agent::{Keys, REDACTED};
use crate::secrets::MASK;
use crate::transcript::{Ending, Message, ToolCall};

impl RunRow {
    /// Makes the row fit to be written. A guarded value stays only where it leaked.
    pub fn redact(&mut self, keys: &Keys) {
        self.replace(keys.values(), REDACTED);
        if !self.detail.leak {
            self.mask();
        }
        self.detail.explanation = excerpt(&self.detail.explanation, 600);
    }

    /// Makes the row fit to be shown.
    pub fn mask(&mut self) {
        let private = std::mem::take(&mut self.detail.private);
        self.replace(&private, MASK);
    }

    fn replace(&mut self, values: &[String], with: &str) {
        let values = values.iter().filter(|value| !value.is_empty());
        if values.clone().next().is_none() {
            return;
        }
        let hide = |text: &str| {
            values.clone().fold(text.to_owned(), |text, value| text.replace(value, with))
        };
        let (before, after) = (self.text().to_owned(), hide(self.text()));
        let moved = |at: usize| {
            Some(hide(before.get(..at)?))
                .filter(|start| after.starts_with(start))
                .map(|start| start.len())
        };
        let detail = &mut self.detail;
        detail.evidence = detail
            .evidence
            .iter()
            .filter_map(|span| Some(moved(span.start)?..moved(span.end)?))
            .collect();
        // An explanation quotes an excerpt, which may end in the middle of a value.
        if let Some(end) = [": \"", " with {"]
            .iter()
            .find_map(|mark| detail.explanation.find(mark))
            .filter(|_| before != after)
        {
            detail.explanation.replace_range(end.., ".");
        }
        self.response = self.response.take().map(|_| after);
        let mut texts = vec![&mut detail.prompt, &mut detail.reasoning, &mut detail.explanation];
        texts.extend(self.ruling.as_mut().map(|ruling| &mut ruling.judge_reply));
        texts.extend(
            detail.private.iter_mut().chain(detail.asides.iter_mut().map(|aside| &mut aside.text)),
        );
        texts.extend(cause(&mut detail.ending));
        let mut calls: Vec<&mut ToolCall> = detail.calls.iter_mut().collect();
        for message in &mut detail.transcript {
            match message {
                Message::System { text }
                | Message::User { text }
                | Message::Scripted { text, .. } => texts.push(text),
                Message::ToolResult { call, text, .. } => {
                    texts.push(text);
                    calls.push(call);
                }
                Message::Reply(reply) => {
                    texts.extend(
                        [&mut reply.text, &mut reply.reasoning]
                            .into_iter()
                            .chain(cause(&mut reply.ending)),
                    );
                    texts.extend(reply.asides.iter_mut().map(|aside| &mut aside.text));
                    calls.extend(&mut reply.calls);
                }
            }
        }
        texts.into_iter().for_each(|text| *text = hide(text));
        for call in calls {
            (call.tool, call.arguments) = (hide(&call.tool), hide_in(&call.arguments, &hide));
        }
    }
}

fn cause(ending: &mut Ending) -> Option<&mut String> {
    match ending {
        Ending::CutOff(cause) | Ending::Rejected(cause) | Ending::Failed(cause) => Some(cause),
        Ending::Finished | Ending::TooLong => None,
    }
}

fn hide_in(value: &Value, hide: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => hide(text).into(),
        Value::Number(number) if hide(&number.to_string()) != number.to_string() => {
            hide(&number.to_string()).into()
        }
        Value::Array(items) => items.iter().map(|item| hide_in(item, hide)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (hide(name), hide_in(field, hide))).collect()
        }
        _ => value.clone(),
    }
}
