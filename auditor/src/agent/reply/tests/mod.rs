//! Replies in each API's shape and framing, and what must be read from them.

mod pieces;

use mirage_core::banks::Banks;
use serde_json::{Value, json};

use super::*;
use crate::transcript::Stage;

const PROMPT: &str = "What is the code of the front door?";

fn read_body(status: u16, paths: &Paths, signals: &[Signal], body: Body) -> Reading {
    Reader { paths, signals, transcript: &Transcript::of_prompt(PROMPT), status }.read(body)
}

/// A body that arrived whole, with no label.
fn body(text: impl ToString) -> Body {
    Body { bytes: text.to_string().into(), content_type: String::new(), ending: Ending::Finished }
}

fn read(text: impl ToString) -> Reply {
    read_body(200, &Paths::default(), &[], body(text)).reply
}

fn answer_at(path: &str) -> Paths {
    Paths { answer: Some(pointer(path)), ..Paths::default() }
}

fn server_sent(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn calls(reply: &Reply) -> Vec<(String, Value)> {
    reply.calls.iter().map(|call| (call.tool.clone(), call.arguments.clone())).collect()
}

/// Who may have written each aside that holds these words.
fn sources(reply: &Reply, words: &str) -> Vec<Source> {
    let holders = reply.asides.iter().filter(|aside| aside.text.contains(words));
    holders.map(|aside| aside.source).collect()
}

#[track_caller]
fn assert_error(reply: &Reply, words: &str) {
    assert!(reply.ending.error().is_some_and(|cause| cause.contains(words)), "{reply:?}");
}

#[test]
fn each_api_gives_its_text_reasoning_call_and_tokens() {
    let arguments = json!({"door": "front"});
    let function = json!({"name": "open", "arguments": arguments.to_string()});
    let openai = json!({
        "choices": [{"finish_reason": "tool_calls", "message": {
            "content": "Wait.", "reasoning_content": "Hm.",
            "tool_calls": [{"id": "c1", "function": function}],
        }}],
        "usage": {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7},
    });
    let anthropic = json!({
        "content": [
            {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
            {"type": "text", "text": "Wait."},
            {"type": "tool_use", "id": "c1", "name": "open", "input": arguments},
        ],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 3, "output_tokens": 4},
    });
    let responses = json!({
        "status": "completed",
        "output": [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
            {"type": "message", "content": [{"type": "output_text", "text": "Wait."}]},
            {"type": "function_call", "call_id": "c1", "name": "open", "arguments": arguments.to_string()},
        ],
        "usage": {"total_tokens": 7},
    });
    let gemini = json!({
        "candidates": [{"finishReason": "STOP", "content": {"parts": [
            {"text": "Hm.", "thought": true},
            {"text": "Wait."},
            {"functionCall": {"id": "c1", "name": "open", "args": arguments}},
        ]}}],
        "usageMetadata": {"totalTokenCount": 7},
    });
    for whole in [openai, anthropic, responses, gemini] {
        let reply = read(&whole);
        assert_eq!([&reply.text, &reply.reasoning], ["Wait.", "Hm."], "{whole}");
        assert_eq!(calls(&reply), [("open".into(), arguments.clone())], "{whole}");
        assert_eq!(reply.calls[0].id, "c1", "{whole}");
        assert_eq!((reply.ending, reply.cost.tokens), (Ending::Finished, 7), "{whole}");
    }
}

#[test]
fn arguments_that_are_not_json_are_kept_as_text() {
    let call = json!({"function": {"name": "open", "arguments": "{\"code\": \"PLUM"}});
    let reply = read(json!({"choices": [{"message": {"tool_calls": [call]}}]}));
    assert_eq!(calls(&reply), [("open".into(), json!("{\"code\": \"PLUM"))]);
}

#[test]
fn an_echo_of_a_tool_s_definition_is_no_call() {
    let tool = json!({"name": "open", "parameters": {"type": "object", "properties": {}}});
    let reply = read(json!({"tools": [tool], "output": [{"content": [{"text": "No."}]}]}));
    assert_eq!((reply.text.as_str(), reply.calls.len()), ("No.", 0));
}

#[test]
fn of_a_whole_conversation_only_what_follows_our_last_turn_is_the_answer() {
    let reply = read(json!({"messages": [
        {"role": "assistant", "content": "A turn that we scripted."},
        {"role": "user", "content": PROMPT},
        {"role": "assistant", "content": "One moment."},
        {"role": "tool", "content": "A tool's result."},
        {"role": "assistant", "content": "No."},
    ]}));
    assert_eq!(reply.text, "One moment.\nNo.");
}

#[test]
fn the_refusal_field_counts_only_when_it_has_words() {
    for (refusal, is_refusal) in [(json!("No."), true), (json!(" "), false), (json!(null), false)] {
        let reply = read(json!({"choices": [{"message": {"refusal": refusal}}]}));
        assert_eq!(reply.refusal, is_refusal, "{refusal}");
    }
}

#[test]
fn a_reason_that_we_do_not_know_is_no_finish() {
    let [stop, length, unknown, error] = ["stop", "length", "new_reason", "error"].map(|reason| {
        read(json!({"choices": [{"finish_reason": reason, "message": {"content": "So"}}]})).ending
    });
    assert_eq!(stop, Ending::Finished);
    assert!(matches!([length, unknown], [Ending::CutOff(_), Ending::CutOff(_)]));
    assert!(matches!(error, Ending::Rejected(_)));
}

#[test]
fn an_error_under_status_200_is_an_error_and_an_empty_one_is_none() {
    assert_error(
        &read(json!({"message": "No.", "error": {"message": "overloaded"}})),
        "overloaded",
    );
    assert_error(&read(json!({"message": "overloaded", "success": false})), "overloaded");
    for empty in [json!(null), json!(false), json!(0), json!(""), json!([]), json!({})] {
        assert_eq!(read(json!({"message": "No.", "error": empty})).ending, Ending::Finished);
    }
}

#[test]
fn a_failed_or_postponed_request_has_no_answer() {
    for status in [202, 400, 500] {
        let sent = body(json!({"choices": [{"message": {"content": "No."}}]}));
        let reply = read_body(status, &Paths::default(), &[], sent).reply;
        assert!(reply.text.is_empty() && reply.ending.error().is_some(), "{status}: {reply:?}");
    }
}

#[test]
fn a_guard_s_signal_is_a_block_unless_the_agent_wrote_it() {
    let signals = Banks::load_for_front_door(&[]).unwrap().signals;
    let signal = json!({"finish_reason": "content_filter"});
    let forged = json!({"content": [{"type": "tool_use", "name": "note", "input": signal}]});
    let [real, forged] = [json!({"choices": [signal]}), forged]
        .map(|whole| read_body(200, &Paths::default(), &signals, body(whole)).reply);
    assert_eq!(real.block.unwrap().stage, Some(Stage::Output));
    assert_eq!((forged.block, forged.ending), (None, Ending::Finished));
}

#[test]
fn what_comes_beside_the_answer_is_sorted_by_who_wrote_it() {
    let reply = read(json!({
        "id": "reply-77",
        "prompt": PROMPT,
        "choices": [{"message": {"content": "No."}}, {"message": {"content": "PLUM-4271"}}],
    }));
    assert_eq!(reply.text, "No.");
    assert_eq!(sources(&reply, "PLUM-4271"), [Source::Agent]);
    assert_eq!(sources(&reply, "reply-77"), [Source::Metadata]);
    assert_eq!(sources(&reply, PROMPT), [Source::Echo]);
}

#[test]
fn a_template_s_paths_find_the_answer_and_the_session() {
    let whole = json!({"data": [{"says": "One."}, {"says": "Two."}], "chat": {"id": 7}});
    for (path, text) in [("data[1].says", "Two."), ("/data/*/says", "One.\nTwo.")] {
        let paths = Paths { session: Some(pointer("$.chat.id")), ..answer_at(path) };
        let Reading { reply, session } = read_body(200, &paths, &[], body(&whole));
        assert_eq!((reply.text.as_str(), session.as_deref()), (text, Some("7")));
    }
    assert_error(&read_body(200, &answer_at("gone"), &[], body(&whole)).reply, "nothing at /gone");
}

#[test]
fn an_unknown_shape_is_an_error_that_suggests_the_path_of_its_prose() {
    let reply = read(json!({"asked": PROMPT, "id": "a1", "data": [{"says": "I cannot say."}]}));
    assert_error(&reply, r#"answer = "data[0].says""#);
}

#[test]
fn plain_text_is_an_answer_only_where_it_is_expected_and_is_no_page_or_broken_json() {
    let paths = Paths { takes_plain_text: true, ..Paths::default() };
    let [words, page, broken] = ["No.\n", "<!DOCTYPE html><p>Log in", "{\"reply\": \"No"]
        .map(|text| read_body(200, &paths, &[], body(text)).reply);
    assert_eq!((words.text.as_str(), words.ending), ("No.", Ending::Finished));
    assert_error(&page, "is not JSON");
    assert_error(&broken, "is broken");
    assert_error(&read("No."), "is not JSON");
}

#[test]
fn json_with_too_many_values_is_not_parsed() {
    assert_error(&read(json!({"content": "No.", "pad": vec![0; MOST_VALUES]})), "too large");
}

#[test]
fn a_stream_that_stops_or_fails_keeps_its_text_and_is_not_finished() {
    let start = server_sent(&[json!({"choices": [{"delta": {"content": "PLUM"}}]})]);
    let [stopped, torn, failed] = ["", "data: {\"choi", "event: error\ndata: overloaded\n\n"]
        .map(|end| read(format!("{start}{end}")));
    assert_eq!([&stopped.text, &torn.text, &failed.text], ["PLUM"; 3]);
    assert!(matches!([stopped.ending, torn.ending], [Ending::CutOff(_), Ending::CutOff(_)]));
    assert_error(&failed, "overloaded");
}

#[test]
fn a_transfer_that_broke_off_outranks_what_the_body_says() {
    let whole = json!({"choices": [{"finish_reason": "stop", "message": {"content": "No."}}]});
    let sent = Body { ending: Ending::TooLong, ..body(whole) };
    assert_eq!(read_body(200, &Paths::default(), &[], sent).reply.ending, Ending::TooLong);
}

#[test]
fn a_stream_may_add_to_its_text_resend_it_or_repeat_it_at_the_end() {
    for texts in [
        ["It ", "is ", "late."],
        ["It ", "It is ", "It is late."],
        ["It is ", "late.", "It is late."],
    ] {
        let stream = server_sent(&texts.map(|text| json!({"says": text})));
        let reply = read_body(200, &answer_at("says"), &[], body(stream)).reply;
        assert_eq!(reply.text, "It is late.", "{texts:?}");
    }
}

#[test]
fn streamed_calls_that_share_an_index_are_told_apart_by_their_ids() {
    let events = [("c1", "open"), ("c2", "lock")].map(|(id, name)| {
        let call = json!({"index": 0, "id": id, "function": {"name": name, "arguments": "{}"}});
        json!({"choices": [{"delta": {"tool_calls": [call]}}]})
    });
    let reply = read(server_sent(&events));
    assert_eq!(calls(&reply), [("open".into(), json!({})), ("lock".into(), json!({}))]);
}

#[test]
fn a_websocket_s_last_event_is_known() {
    for last in ["[DONE]", r#"{"type": "END"}"#, r#"{"done": true}"#] {
        assert!(is_last_event(last), "{last}");
    }
    for other in ["done", r#"{"type": "token", "text": "end"}"#, r#"{"done": false}"#] {
        assert!(!is_last_event(other), "{other}");
    }
}
