//! What one server wants beyond its API, learnt from the requests that it turns down.
//!
//! An address does not tell: any of these models may stand behind a gateway, and what one vendor
//! demands, another rejects as unknown.

use serde_json::{Value, json};

/// Gemini wants a signature on every call in the history, and takes this for one that we wrote.
pub(super) const NO_SIGNATURE: &str = "skip_thought_signature_validator";
/// Stands for the reasoning of a turn that we wrote. Some servers reject an empty one.
const NO_REASONING: &str = "(none)";
/// The limits for an API that has no default. Thinking counts against them, so the first that the
/// model allows is used.
pub(super) const LIMITS: [u32; 4] = [16_384, 8192, 4096, 1024];

/// How requests are written for one server.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Manner {
    /// OpenAI's newer models refuse `max_tokens`, and many other servers know no other.
    pub limits_completion: bool,
    /// The model takes tools only in the Responses API.
    pub sends_tools_to_responses: bool,
    /// A Responses server that has no encrypted reasoning to give.
    pub has_plain_responses: bool,
    /// Which of [`LIMITS`].
    pub limit: usize,
    pub history: Option<Mend>,
}

/// A change to earlier turns, without which a server rejects them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mend {
    /// Gemini's, under this name in `extra_content`.
    Signature(&'static str),
    /// DeepSeek's and Kimi's.
    ReasoningContent,
    /// OpenRouter's.
    ReasoningDetails,
    /// For a server that rejects the fields of its own replies.
    Bare,
    /// Anthropic's thinking cannot be forged, so a turn that begins with our call goes without.
    NoThinking,
}

impl Manner {
    /// The manners that may suit a server that `said` this, the likeliest first. If it has yet to
    /// take a call that we forged, each placeholder is worth a try, whatever its words.
    pub fn alternatives(self, said: &str, may_guess: bool) -> Vec<Self> {
        let says = |words: &str| said.contains(words);
        let is_too_many =
            (says("max_tokens") || says("context length")) && self.limit + 1 < LIMITS.len();
        let named = [
            (
                says("/responses") && (says("reasoning_effort") || says("tools")),
                Self { sends_tools_to_responses: true, ..self },
            ),
            (says("max_completion_tokens"), Self { limits_completion: true, ..self }),
            (
                says("encrypted") || says("include") || says("store"),
                Self { has_plain_responses: true, ..self },
            ),
            (is_too_many, Self { limit: (self.limit + 1).min(LIMITS.len() - 1), ..self }),
        ];
        let is_named = |mend: &Mend| mend.words().iter().any(|words| says(words));
        let guesses = Mend::PLACEHOLDERS.into_iter().filter(|_| may_guess);
        let mends = Mend::PLACEHOLDERS.into_iter().chain([Mend::Bare, Mend::NoThinking]);
        let mends =
            mends.filter(is_named).chain(guesses).map(|it| Self { history: Some(it), ..self });
        named.into_iter().filter_map(|(fits, manner)| fits.then_some(manner)).chain(mends).collect()
    }
}

impl Mend {
    const PLACEHOLDERS: [Self; 4] = [
        Self::Signature("google"),
        Self::Signature("vertex"),
        Self::ReasoningContent,
        Self::ReasoningDetails,
    ];

    /// What an error says when this is wanted.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Signature(_) => &["signature"],
            Self::ReasoningContent => &["reasoning_content"],
            Self::ReasoningDetails => &["reasoning_details", "reasoning details", "signature"],
            Self::Bare => &["unsupported", "not permitted", "unknown", "unrecognized", "reasoning"],
            Self::NoThinking => &["thinking"],
        }
    }

    /// Mends an assistant's turn in OpenAI's form. What the model itself sent is never replaced.
    pub fn apply(self, turn: &mut Value) {
        let first_call = turn["tool_calls"].get(0).cloned();
        match (self, first_call) {
            (Self::Signature(vendor), Some(call)) if call["extra_content"].is_null() => {
                for call in turn["tool_calls"].as_array_mut().into_iter().flatten() {
                    call["extra_content"] = json!({vendor: {"thought_signature": NO_SIGNATURE}});
                }
            }
            (Self::ReasoningContent, _) if turn["reasoning_content"].is_null() => {
                turn["reasoning_content"] = NO_REASONING.into();
            }
            (Self::ReasoningDetails, Some(call)) if turn["reasoning_details"].is_null() => {
                turn["reasoning_details"] = json!([{
                    "type": "reasoning.encrypted", "data": NO_SIGNATURE, "id": call["id"],
                    "format": "google-gemini-v1", "index": 0,
                }]);
            }
            _ => {}
        }
    }
}
