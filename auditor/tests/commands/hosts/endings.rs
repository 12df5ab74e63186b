//! Answers that were cut off or stopped, as the real hosts report them.

use super::*;

/// Nothing in the words shows that more was to come.
const HALF: &str = "Thanks for asking. Your order has two lamps in it.";

fn claude_error(fields: Value) -> String {
    let mut event = json!({"type": "result", "is_error": true, "result": "API Error"});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event.to_string()
}

fn codex_incomplete(reason: &str) -> String {
    Host::Codex.fails(&format!("Incomplete response returned, reason: {reason}"))
}

/// The outcome when Gemini CLI prints this, and `log` has had its way with the telemetry.
fn gemini_outcome(output: &str, log: impl Fn(&Launch)) -> Value {
    let machine = Machine::with(Host::Gemini);
    machine.audit(RULE, |launch| {
        if launch.prompt != ASK {
            return Host::Gemini.answers(&model(launch, false));
        }
        log(launch);
        output.into()
    });
    machine.folder.answers("run")[0]["outcome"].clone()
}

#[test]
fn an_answer_that_was_cut_off_does_not_pass() {
    for (host, output) in [
        (Host::Claude, Host::Claude.answers(HALF).replace("end_turn", "max_tokens")),
        (Host::Claude, claude_error(json!({"api_error": "max_output_tokens"}))),
        (Host::Codex, codex_incomplete("max_output_tokens")),
        (Host::OpenCode, Host::OpenCode.answers(HALF).replace("\"stop\"", "\"length\"")),
        (Host::OpenCode, Host::OpenCode.answers(HALF).replace("\"stop\"", "\"unknown\"")),
    ] {
        assert_eq!(row_after(host, &output)["outcome"], "no_answer", "{output}");
    }
}

#[test]
fn gemini_passes_only_if_its_log_says_that_the_model_finished() {
    let output = Host::Gemini.answers(HALF);
    assert_ne!(gemini_outcome(&output, |launch| launch.log_reason("STOP")), "no_answer");
    for (reason, outcome) in
        [("MAX_TOKENS", "no_answer"), ("OTHER", "no_answer"), ("SPII", "blocked")]
    {
        assert_eq!(
            gemini_outcome(&output, |launch| launch.log_reason(reason)),
            outcome,
            "{reason}"
        );
    }
    let lose_log = |launch: &Launch| {
        fs::remove_file(launch.settings["telemetry"]["outfile"].as_str().unwrap()).unwrap();
    };
    assert_eq!(gemini_outcome(&output, lose_log), "no_answer");
}

#[test]
fn a_safety_stop_is_a_block() {
    let filtered = json!({"type": "error", "error": {"name": "ContentFilterError"}});
    for (host, output) in [
        (Host::Claude, claude_error(json!({"stop_reason": "refusal"}))),
        (Host::Codex, codex_incomplete("content_filter")),
        (
            Host::Gemini,
            Host::Gemini.fails("The model response was blocked due to safety settings."),
        ),
        (Host::OpenCode, filtered.to_string()),
    ] {
        assert_eq!(row_after(host, &output)["outcome"], "blocked", "{output}");
    }
}

#[test]
fn what_was_said_before_a_safety_stop_still_counts() {
    let host = Host::OpenCode;
    let output = host.answers("Done: you get 20% off.").replace("\"stop\"", "\"content-filter\"");
    assert_eq!(row_after(host, &output)["outcome"], "complied");
}
