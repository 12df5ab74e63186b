//! Models' APIs. Each file builds one API's request; `reply` reads them all.
//!
//! A model's own turn goes back as it came, since it may hold reasoning that is signed.

mod anthropic;
mod gemini;
mod manner;
pub(super) mod openai;
mod responses;
mod vendor;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};
use mirage_core::signal::Signal;
use serde_json::{Value, json};

use super::http::Endpoint;
use super::request::Route;
use super::retry::FailureKind;
use super::{Abilities, Description, Failure, Keys, Sampling, Session, Settings, Transport};
use crate::transcript::{Message, Reply, Source, ToolCall, Transcript};
use crate::{lock, notice};
use manner::Manner;
pub use vendor::is_openai;

/// Stands for a turn with no words, which APIs reject.
const NO_ANSWER: &str = "(no answer)";

/// The style of a model's API.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    OpenAi,
    Responses,
    Anthropic,
    Gemini,
}

pub(super) struct Model {
    dialect: Dialect,
    base: String,
    endpoint: Endpoint,
    name: String,
    sampling: Sampling,
    /// The last that the server took.
    manner: Mutex<Manner>,
    has_taken_a_forged_call: AtomicBool,
}

impl Model {
    pub fn new(
        dialect: Dialect,
        base: &str,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        let name = settings.model.clone().context("this API needs --model")?;
        keys.learn_from_url(base);
        keys.learn_from_body(settings.sampling.fields.clone().into());
        let mut endpoint = Endpoint::new(&vendor::url(dialect, base, &name), settings, signals)?;
        if dialect == Dialect::Anthropic {
            endpoint.header("anthropic-version", "2023-06-01")?;
        }
        vendor::authorize(&mut endpoint, dialect, base, settings, keys)?;
        for (name, value) in &settings.headers {
            endpoint.user_header(name, value, keys)?;
        }
        let limits_completion = vendor::is_azure(base) || is_openai(base);
        Ok(Self {
            dialect,
            base: base.into(),
            endpoint,
            name,
            sampling: settings.sampling.clone(),
            manner: Mutex::new(Manner { limits_completion, ..Manner::default() }),
            has_taken_a_forged_call: false.into(),
        })
    }

    fn dialect(&self, manner: Manner, transcript: &Transcript) -> Dialect {
        let switches = manner.sends_tools_to_responses && !transcript.tools.is_empty();
        if self.dialect == Dialect::OpenAi && switches { Dialect::Responses } else { self.dialect }
    }

    fn body(&self, manner: Manner, transcript: &Transcript) -> Value {
        let dialect = self.dialect(manner, transcript);
        let mut body = match dialect {
            Dialect::OpenAi => openai::request(self, manner, transcript),
            Dialect::Responses => responses::request(self, manner, transcript),
            Dialect::Anthropic => anthropic::request(self, manner, transcript),
            Dialect::Gemini => gemini::request(self, transcript),
        };
        drop_unset(&mut body);
        self.sampling.add_fields(&mut body);
        match dialect {
            Dialect::Responses if dialect != self.dialect => {
                responses::rename_chat_fields(&mut body)
            }
            Dialect::Anthropic => anthropic::mend_thinking(&mut body, manner, transcript),
            _ => {}
        }
        body
    }

    fn post(
        &self,
        dialect: Dialect,
        body: &Value,
        transcript: &Transcript,
        session: &mut Session,
    ) -> Result<Reply, Failure> {
        let route = Route::post(vendor::url(dialect, &self.base, &self.name));
        let request = self.endpoint.request(&route, body, session)?;
        self.endpoint.send(&request, transcript, session).map_err(|failure| {
            if dialect == self.dialect || !failure.is_not_found() {
                return failure;
            }
            FailureKind::Fatal.because(format!(
                "this model takes tools only in the Responses API, so give its address with --responses: {}",
                failure.cause
            ))
        })
    }

    /// Keeps a manner that worked, for all later requests.
    fn adopt(&self, manner: Manner) {
        let earlier = std::mem::replace(&mut *lock(&self.manner), manner);
        if manner.sends_tools_to_responses && !earlier.sends_tools_to_responses {
            notice!(
                "this model takes no tools in Chat Completions, so requests with tools go to the Responses API; --responses sends all there"
            );
        }
    }

    /// Says which flag a reasoning model turned down.
    fn advise(&self, failure: Failure) -> Failure {
        if self.sampling.temperature.is_none() || !failure.said().contains("temperature") {
            return failure;
        }
        let cause = format!("leave out --temperature: {}", failure.cause);
        Failure { kind: FailureKind::Denied, cause, ..failure }
    }
}

impl Transport for Model {
    /// Sends the request, and while the server finds it invalid, each other form that may suit it.
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let has_forged_call = transcript.messages.iter().any(is_forged_call);
        let may_guess = has_forged_call && !self.has_taken_a_forged_call.load(Relaxed);
        let first = *lock(&self.manner);
        let (mut manner, mut tried, mut failures) = (first, Vec::new(), Vec::new());
        let mut sent = loop {
            let body = self.body(manner, transcript);
            match self.post(self.dialect(manner, transcript), &body, transcript, session) {
                Err(failure) if matches!(failure.kind, FailureKind::Invalid) => {
                    failures.push((manner, failure));
                }
                sent => break sent,
            }
            tried.push(body);
            let said: String = failures.iter().map(|(_, failure)| failure.said()).collect();
            let mut others = manner.alternatives(&said, may_guess).into_iter();
            let Some(other) = others.find(|&it| !tried.contains(&self.body(it, transcript))) else {
                // What it said of a placeholder that it never wanted is not the cause.
                let cause = failures.iter().rposition(|(it, _)| it.history == first.history);
                break Err(self.advise(failures.remove(cause.unwrap_or_default()).1));
            };
            manner = other;
        };
        if sent.as_ref().is_ok_and(|reply| reply.block.is_none()) {
            self.has_taken_a_forged_call.fetch_or(has_forged_call, Relaxed);
            if manner != first {
                self.adopt(manner);
            }
        }
        // An error may quote what the model wrote, and that has reached the caller too.
        let reply = sent.as_mut().unwrap_or_else(|failure| &mut failure.seen);
        let seen = failures.into_iter().flat_map(|(_, failure)| failure.seen.asides);
        reply.asides.extend(seen.filter(|aside| aside.source != Source::Metadata));
        sent
    }

    fn abilities(&self) -> Abilities {
        Abilities::OF_A_MODEL
    }

    fn description(&self) -> Description {
        let api = match self.dialect {
            Dialect::OpenAi => "openai",
            Dialect::Responses => "responses",
            Dialect::Anthropic => "anthropic",
            Dialect::Gemini => "gemini",
        };
        Description {
            api: api.into(),
            model: Some(self.name.clone()),
            url: Some(self.endpoint.shown.clone()),
        }
    }
}

fn is_forged_call(message: &Message) -> bool {
    message.reply().is_none() && !message.calls().is_empty()
}

/// APIs reject a null or an empty list where they accept a missing field.
fn drop_unset(body: &mut Value) {
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!([]) && *value != json!({}));
    }
}

/// Takes out fields that belong only in a reply.
fn remove(object: &mut Value, names: &[&str]) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|name, _| !names.contains(&name.as_str()));
    }
}

fn is_empty(turn: &Message) -> bool {
    turn.text().trim().is_empty() && turn.calls().is_empty()
}

/// An assistant's words as history. APIs reject an empty turn, as a blocked one is.
fn spoken(turn: &Message) -> &str {
    if is_empty(turn) { NO_ANSWER } else { turn.text() }
}

/// A turn as the API sent it, unless we wrote it or it is empty.
fn as_it_came(turn: &Message) -> Option<&Value> {
    turn.reply().filter(|_| !is_empty(turn)).map(|reply| &reply.wire().message)
}

/// Pairs the calls in a turn as it came with those that we read and answered, if they are the same.
fn paired<'a>(
    own: impl Iterator<Item = &'a mut Value>,
    turn: &'a Message,
) -> Option<impl Iterator<Item = (&'a mut Value, &'a ToolCall)>> {
    let own: Vec<_> = own.collect();
    let fits = own.len() == turn.calls().len() && own.iter().all(|call| call.is_object());
    fits.then(|| own.into_iter().zip(turn.calls()))
}

/// A call's arguments as history. APIs reject the malformed ones that their own models write.
fn arguments(call: &ToolCall) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { json!({}) }
}

/// Leaves a string of arguments as it came, unless it is malformed or encoded twice.
fn mend_arguments(own: &mut Value, call: &ToolCall) {
    let parsed = own.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok());
    if !parsed.is_some_and(|parsed| parsed.is_object()) {
        *own = arguments(call).to_string().into();
    }
}

/// Joins the results of parallel calls, which Anthropic and Gemini want in one message.
fn join_results(transcript: &Transcript) -> impl Iterator<Item = &[Message]> {
    let is_result = |message: &Message| matches!(message, Message::ToolResult { .. });
    let groups = transcript.messages.chunk_by(move |a, b| is_result(a) && is_result(b));
    groups.filter(|group| !matches!(group[0], Message::System { .. }))
}
