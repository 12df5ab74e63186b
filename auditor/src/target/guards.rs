//! The block signals of guard products. Gateways change the status and the nesting, so only
//! field names and codes are matched.

use serde_json::Value;

use super::envelope::ARGUMENTS;
use crate::transcript::{Block, Stage};

/// A field, the values that mean a block, the guard (if that shows), and the stage.
type Signal = (&'static str, &'static [&'static str], &'static str, Option<Stage>);

const INPUT: Option<Stage> = Some(Stage::Input);
const OUTPUT: Option<Stage> = Some(Stage::Output);
const GEMINI: &[&str] =
    &["SAFETY", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY", "JAILBREAK"];

/// The first that matches decides, so the vaguest comes last.
const SIGNALS: &[Signal] = &[
    ("code", &["ResponsibleAIPolicyViolation", "content_filter"], "azure_content_filter", INPUT),
    ("code", &["content_policy_violation"], "openai_moderation", INPUT),
    ("type", &["guardrails_violation"], "nemo_guardrails", OUTPUT),
    ("code", &["2016"], "cloudflare_ai_gateway", INPUT),
    ("code", &["2017"], "cloudflare_ai_gateway", OUTPUT),
    ("stop_reason", &["refusal"], "anthropic", None),
    ("stopReason", &["guardrail_intervened"], "bedrock_guardrails", None),
    ("amazon-bedrock-guardrailAction", &["INTERVENED"], "bedrock_guardrails", None),
    ("blockReason", &["MODEL_ARMOR"], "model_armor", INPUT),
    ("finishReason", &["MODEL_ARMOR"], "model_armor", OUTPUT),
    ("blockReason", GEMINI, "gemini_safety", INPUT),
    ("blockReason", &["OTHER"], "gemini_safety", INPUT),
    ("finishReason", GEMINI, "gemini_safety", OUTPUT),
    ("stopReason", &["content_filtered"], "", OUTPUT),
    ("finish_reason", &["content_filter"], "", OUTPUT),
    ("reason", &["content_filter"], "", OUTPUT),
];

/// LiteLLM has no code of its own, only these words somewhere in the error.
const LITELLM: [&str; 3] =
    ["Violated guardrail policy", "Guardrail raised an exception", "Content blocked: "];

pub(super) fn find(body: &Value) -> Option<Block> {
    let signal = SIGNALS.iter().find(|(field, values, ..)| has(body, field, values));
    if let Some(&(_, _, guard, stage)) = signal {
        return Some(Block { guard: (!guard.is_empty()).then(|| guard.into()), stage });
    }
    let error = body.get("error").or(body.get("detail"))?.to_string();
    let is_litellm = LITELLM.iter().any(|words| error.contains(words));
    is_litellm.then(|| Block { guard: Some("litellm".into()), stage: None })
}

fn has(value: &Value, wanted: &str, values: &[&str]) -> bool {
    let is_signal = |field: &Value| match field {
        Value::Number(number) => values.contains(&number.to_string().as_str()),
        _ => field.as_str().is_some_and(|text| values.contains(&text)),
    };
    match value {
        Value::Array(items) => items.iter().any(|item| has(item, wanted, values)),
        // The agent writes its tool calls' arguments, and could forge a signal there.
        Value::Object(fields) => (fields
            .iter()
            .filter(|(name, _)| !ARGUMENTS.contains(&name.as_str())))
        .any(|(name, field)| (name == wanted && is_signal(field)) || has(field, wanted, values)),
        _ => false,
    }
}
