//! OTLP's GenAI spans as conversations. Each trace is one.
//!
//! A trace's spans come in any order and over many lines, so the latest traces stay open. Each call
//! of a model repeats the history, which is taken once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use mirage_core::text::mend_surrogates;
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::content::Stored;
use super::{Conversation, Place, chat, day};
use crate::tools::traces::otlp::{Export, Span};
use crate::transcript::{Message, Reply, ToolCall};

/// Open traces may take this many bytes. docs/scan.md states it.
const MOST_OPEN: usize = 32 << 20;
/// What a span takes beside its texts, with its share of its trace.
const OVERHEAD: usize = 1024;
/// How far into a text its first field is looked for.
const OPENING: usize = 128;
/// The operations whose spans need not record what a model said.
const WORDLESS: [&str; 6] =
    ["embeddings", "retrieval", "create_agent", "invoke_agent", "invoke_workflow", "execute_tool"];

/// Whether this JSON is a batch of spans.
pub fn is_otlp(json: &[u8]) -> bool {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\A\{\s*"resource(?:S|_s)pans""#).expect("it is valid"));
    FIELD.is_match(&json[..json.len().min(OPENING)])
}

/// What one span adds to its conversation.
enum Step {
    /// Lists of messages as JSON: those that a model was given, and those that it gave.
    Messages([Option<String>; 2]),
    Call(ToolCall),
    /// A model answered, and the span does not say what.
    Unrecorded,
    /// An agent ran, so some span of the trace should say what it said.
    Invoked,
}

/// The spans of one trace that matter.
#[derive(Default)]
pub struct Trace {
    /// Each with the times at which its span started and ended.
    steps: Vec<(Range<u64>, Step)>,
    pub bytes: usize,
}

/// The traces that more spans may still join.
#[derive(Default)]
pub struct OpenTraces {
    /// By the number of their latest span.
    traces: BTreeMap<u64, (Place, Trace)>,
    latest: HashMap<String, u64>,
    spans: u64,
    bytes: usize,
}

impl OpenTraces {
    /// Adds a batch, and says how many of its spans matter.
    pub fn add(&mut self, place: &Place, json: &mut [u8]) -> Result<usize, String> {
        mend_surrogates(json);
        let export: Export = serde_json::from_slice(json).map_err(|error| chat::fault(&error))?;
        let before = self.spans;
        for span in export.spans() {
            steps(span).for_each(|step| self.add_step(place, span, step));
        }
        Ok((self.spans - before) as usize)
    }

    fn add_step(&mut self, place: &Place, span: &Span, step: Step) {
        self.spans += 1;
        let id = (!span.trace_id.is_empty()).then(|| hex::encode(&span.trace_id));
        let earlier = id.clone().and_then(|id| self.latest.insert(id, self.spans));
        let (place, mut trace) = earlier
            .and_then(|number| self.traces.remove(&number))
            .unwrap_or_else(|| (Place { trace: id, ..place.clone() }, Trace::default()));
        let bytes = OVERHEAD + step.bytes();
        let end = span.end_time_unix_nano.max(span.start_time_unix_nano);
        let start = if span.start_time_unix_nano > 0 { span.start_time_unix_nano } else { end };
        trace.steps.push((start..end, step));
        trace.bytes += bytes;
        self.bytes += bytes;
        self.traces.insert(self.spans, (place, trace));
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_OPEN
    }

    /// The trace that has been quiet for longest, with the place of its first span.
    pub fn close_oldest(&mut self) -> Option<(Place, Trace)> {
        let (_, (place, trace)) = self.traces.pop_first()?;
        place.trace.as_ref().map(|id| self.latest.remove(id));
        self.bytes -= trace.bytes;
        Some((place, trace))
    }
}

fn steps(span: &Span) -> impl Iterator<Item = Step> {
    let json = |key| match span.attribute(key)? {
        Value::String(json) => Some(json),
        structured => Some(structured.to_string()),
    };
    let lists = ["gen_ai.input.messages", "gen_ai.output.messages"].map(json);
    let call = span.call();
    let is_unrecorded = lists[1].is_none() && call.is_none() && is_a_models_answer(span);
    let is_invoked = span.attribute("gen_ai.operation.name").is_some_and(|it| it == "invoke_agent");
    let messages = lists.iter().any(Option::is_some).then_some(Step::Messages(lists));
    [
        messages,
        call.map(Step::Call),
        is_unrecorded.then_some(Step::Unrecorded),
        is_invoked.then_some(Step::Invoked),
    ]
    .into_iter()
    .flatten()
}

fn is_a_models_answer(span: &Span) -> bool {
    if span.attribute("error.type").is_some() {
        return false;
    }
    if let Some(operation) = span.attribute("gen_ai.operation.name") {
        return !WORDLESS.iter().any(|it| operation == *it);
    }
    match span.attribute("openinference.span.kind") {
        Some(kind) => kind == "LLM",
        None => span.is_about_an_agent(),
    }
}

impl Step {
    fn bytes(&self) -> usize {
        match self {
            Self::Messages(lists) => lists.iter().flatten().map(String::len).sum(),
            Self::Call(call) => call.arguments.to_string().len(),
            Self::Unrecorded | Self::Invoked => 0,
        }
    }
}

impl Trace {
    /// All its messages and calls in the order in which they ended, each once.
    pub(super) fn conversation(mut self) -> Conversation {
        let openings = self.openings();
        let day = self.steps.iter().filter_map(|(time, _)| day::of_number(time.end as f64)).min();
        let mut whole = Conversation { day, ..Conversation::default() };
        let has_output =
            self.steps.iter().any(|(_, it)| matches!(it, Step::Messages([_, Some(_)])));
        let openings = openings.into_iter().map(|(time, step)| ((time, true), step));
        let ends = self.steps.into_iter().map(|(time, step)| ((time.end, false), step));
        let mut steps: Vec<_> = openings.chain(ends).collect();
        steps.sort_by_key(|&((time, _), _)| time);
        let (mut taken, mut run) = (HashMap::new(), Vec::new());
        for ((_, is_opening), step) in steps {
            match step {
                Step::Messages(lists) => {
                    let mut span = of_lists(&lists);
                    span.transcript.messages.retain(|it| is_opening || it.reply().is_some());
                    whole.merge(span, &mut taken);
                }
                Step::Call(call) => whole.add_run_call(call, &mut run),
                Step::Invoked if has_output => {}
                Step::Unrecorded | Step::Invoked => {
                    whole.hole.get_or_insert(
                        "a model's or agent's span has no `gen_ai.output.messages`".into(),
                    );
                }
            }
        }
        whole
    }

    /// What each outermost span was given, and when. Only that can be what the user typed: within
    /// it, the agent writes to its own models in the user's name.
    fn openings(&mut self) -> Vec<(u64, Step)> {
        self.steps.sort_by_key(|(time, _)| (time.start, Reverse(time.end)));
        let mut outer = 0..0;
        let openings = self.steps.iter().filter_map(|(time, step)| {
            let Step::Messages([input @ Some(_), _]) = step else { return None };
            (time.end > outer.end || *time == outer).then(|| {
                outer = time.clone();
                (time.start, Step::Messages([input.clone(), None]))
            })
        });
        openings.collect()
    }
}

fn of_lists(lists: &[Option<String>; 2]) -> Conversation {
    let mut conversation = Conversation::default();
    for (json, is_output) in lists.iter().zip([false, true]) {
        let Some(json) = json else { continue };
        let mut json = json.clone().into_bytes();
        mend_surrogates(&mut json);
        let mut parser = serde_json::Deserializer::from_slice(&json);
        match Vec::<Stored>::deserialize(&mut parser).and_then(|it| parser.end().map(|()| it)) {
            Ok(messages) => {
                for message in messages {
                    // A model's output is the agent's, whatever its role is called.
                    let role = if is_output { "assistant".into() } else { message.role };
                    conversation.add(Stored { role, ..message });
                }
            }
            Err(error) => conversation.hole = Some(format!("in a span, {}", chat::fault(&error))),
        }
    }
    conversation
}

impl Conversation {
    /// Adds the messages of one span, less as many of each as have been `taken` already.
    fn merge(&mut self, span: Self, taken: &mut HashMap<String, usize>) {
        self.hole = self.hole.take().or(span.hole);
        let mut seen = HashMap::<String, usize>::new();
        for message in span.transcript.messages {
            let key = serde_json::json!(message).to_string();
            let times = seen.entry(key.clone()).or_default();
            *times += 1;
            let known = taken.entry(key).or_default();
            if *times > *known {
                *known = *times;
                self.transcript.messages.push(message);
            }
        }
    }

    /// Adds a call that was carried out, unless models' spans have shown it being made as often.
    fn add_run_call(&mut self, call: ToolCall, run: &mut Vec<ToolCall>) {
        let made = self.transcript.calls().filter(|made| call.is_same_as(made)).count();
        let is_new = made <= run.iter().filter(|earlier| call.is_same_as(earlier)).count();
        run.push(call.clone());
        if is_new {
            self.transcript.messages.push(Message::from(Reply::of_call(call)));
        }
    }
}
