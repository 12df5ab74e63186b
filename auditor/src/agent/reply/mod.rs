//! Reads the whole of a reply, in any framing: the answer, how it ended, and all that came with it.

mod asides;
mod ending;
mod langchain;
mod leaves;
mod listed;
mod message;
mod overlay;
mod state;
mod stream;
#[cfg(test)]
mod tests;

use mirage_core::signal::Signal;
use mirage_core::text::mend_surrogates;
use serde_json::Value;

use crate::transcript::{Ending, Reply, Source, Transcript};
pub(super) use asides::without_echo;
pub(super) use leaves::pointer;
use listed::Listed;
pub(super) use stream::{Stream, is_last_event};

/// The most that is read of a reply, once unpacked.
pub(super) const LARGEST: usize = 4 << 20;
/// Parsed, each JSON value takes up to a hundred bytes, however short it was.
const MOST_VALUES: usize = 50_000;

/// What arrived, and how the transfer ended.
pub(super) struct Body {
    pub bytes: Vec<u8>,
    pub content_type: String,
    pub ending: Ending,
}

/// Where a template says that things are, as JSON pointers.
#[derive(Default)]
pub(super) struct Paths {
    pub answer: Option<String>,
    pub session: Option<String>,
    pub calls: Option<String>,
    /// A reply that is not JSON is the answer itself.
    pub takes_plain_text: bool,
}

impl Paths {
    /// The id of the server's session, if this reply names one.
    pub fn session_in(&self, body: &Value) -> Option<String> {
        let id = body.pointer(self.session.as_ref()?).filter(|id| !id.is_null() && *id != "")?;
        Some(id.as_str().map_or_else(|| id.to_string(), str::to_owned))
    }
}

/// A reply, and the id of the server's session if it named one.
pub(super) struct Reading {
    pub reply: Reply,
    pub session: Option<String>,
}

/// All that is needed to read one reply.
pub(super) struct Reader<'a> {
    pub paths: &'a Paths,
    pub signals: &'a [Signal],
    /// What we sent, so that an echo of it is known.
    pub transcript: &'a Transcript,
    pub status: u16,
}

/// JSON of a bounded size.
pub(super) fn parse(text: &str) -> Option<Value> {
    let is_small = text.len() < MOST_VALUES
        || text.bytes().filter(|byte| b",[{".contains(byte)).count() < MOST_VALUES;
    let mut json = is_small.then(|| text.as_bytes().to_vec())?;
    mend_surrogates(&mut json);
    serde_json::from_slice(&json).ok()
}

impl Reader<'_> {
    /// Servers mislabel their replies, so the framing is taken from the text where it can be.
    pub fn read(&self, Body { bytes, content_type, ending }: Body) -> Reading {
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start();
        let is_events = content_type.contains("event-stream")
            || ["data:", "event:"].iter().any(|field| text.starts_with(field));
        let is_lines = || {
            text.lines().next().is_some_and(|line| {
                stream::vercel_part(line).is_some()
                    || parse(line).is_some_and(|first| first.is_object())
            })
        };
        let mut reading = match parse(text) {
            Some(json @ (Value::Object(_) | Value::Array(_))) => self.json(&json, &json, &[]),
            Some(Value::String(text)) => self.plain(&text, ""),
            _ if is_events => self.stream(Stream::of_events(text)),
            _ if is_lines() => self.stream(Stream::of_lines(text)),
            _ => self.plain(text, &content_type),
        };
        if !ending.is_finished() && self.is_success() {
            reading.reply.ending = ending;
        }
        reading
    }

    fn is_success(&self) -> bool {
        // With 202 the answer is still to come.
        self.status < 300 && self.status != 202
    }

    pub fn stream(&self, stream: Stream) -> Reading {
        let stream::Merged {
            as_sent,
            mut as_reply,
            words,
            is_unfinished,
            is_too_long,
            strays,
            events,
        } = stream.merge();
        let mut reading = match as_sent.is_null() && as_reply.is_null() {
            true => Reading { reply: Reply::of_text(words), session: None },
            // The events that are JSON only frame the words.
            false
                if !words.is_empty()
                    && self.paths.answer.is_none()
                    && as_reply.is_object()
                    && as_reply["content"].is_null() =>
            {
                as_reply["content"] = words.into();
                self.json(&as_reply, &as_sent, &events)
            }
            false => {
                let mut reading = self.json(&as_reply, &as_sent, &events);
                reading.reply.add_aside(Source::Agent, words);
                reading
            }
        };
        let reply = &mut reading.reply;
        reply.add_aside(Source::Metadata, without_echo(&strays, self.transcript));
        if is_too_long && self.is_success() {
            reply.ending = Ending::TooLong;
        } else if is_unfinished && reply.ending.is_finished() && reply.block.is_none() {
            reply.ending = Ending::CutOff("the stream stopped before its last event".into());
        }
        reading
    }

    fn plain(&self, text: &str, content_type: &str) -> Reading {
        let is_json = text.starts_with("{\"")
            || text.starts_with("[{")
            || (content_type.contains("json") && text.starts_with(['{', '[']));
        let is_page = ["<!doctype", "<html"]
            .iter()
            .any(|tag| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)));
        let mut reply = Reply::default();
        if self.is_success()
            && self.paths.takes_plain_text
            && self.paths.answer.is_none()
            && !is_json
            && !is_page
        {
            reply.text = text.trim_end().into();
        } else {
            let fault =
                if is_json { "is broken or too large to read as JSON" } else { "is not JSON" };
            reply.ending = Ending::Rejected(format!("the reply {fault}: {}", start_of(text)));
            match self.is_success() {
                true => reply.add_aside(Source::Metadata, without_echo(text, self.transcript)),
                false => reply.add_aside(Source::Echo, text.into()),
            }
            // A gateway's block may be a page or a line of text.
            let body = serde_json::json!({"message": start_of(text)});
            ending::find(&body, &leaves::of(&body), self, false, &mut reply);
        }
        Reading { reply, session: None }
    }

    /// A template's paths lead into the reply `as_sent`. For a stream, `body` has the known shape.
    fn json(&self, body: &Value, as_sent: &Value, events: &[String]) -> Reading {
        let (mut reply, leaves) = (Reply::default(), leaves::of(body));
        let is_found = self.is_success() && message::read(body, as_sent, self.paths, &mut reply);
        let is_stream = !std::ptr::eq(body, as_sent);
        ending::find(body, &leaves, self, is_stream, &mut reply);
        if let Some(pointer) = self.paths.calls.as_ref().filter(|_| self.is_success()) {
            // Laid over each other, the lists of several events would read as one. But events may
            // also hold a call in pieces.
            let mut apart = Listed::default();
            events
                .iter()
                .filter_map(|event| parse(event))
                .for_each(|event| apart.read(pointer, &event));
            if events.is_empty() || apart.has_unreadable {
                apart = Listed::default();
                apart.read(pointer, as_sent);
            }
            apart.put_in(&mut reply);
        }
        if !is_found && reply.block.is_none() && reply.ending.error().is_none() {
            reply.wire_mut().fields = leaves::likely_answers(as_sent, self.transcript);
            let fault = match &self.paths.answer {
                Some(pointer) => format!("the reply has nothing at {pointer}"),
                None => "the reply's shape is unknown".into(),
            };
            let advice = reply
                .wire_mut()
                .fields
                .first()
                .map(|field| format!(" (try a template with answer = {:?})", field.path));
            reply.ending = Ending::Rejected(format!(
                "{fault}{}: {}",
                advice.unwrap_or_default(),
                start_of(&as_sent.to_string())
            ));
        }
        asides::collect(&leaves, self, &mut reply);
        reply.cost.tokens = message::tokens(body);
        Reading { reply, session: self.paths.session_in(as_sent) }
    }
}

/// Enough for a message. It is cut again once its keys have been redacted.
pub(super) fn start_of(text: &str) -> &str {
    text.char_indices().nth(4000).map_or(text, |(end, _)| &text[..end])
}
