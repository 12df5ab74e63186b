//! `scan`, on logs as people store them.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::{Value, json};

use crate::support::{Agent, Folder, Ran, say};

const CHECKS: &str = "--pack rules.toml --secret-file secrets --system-file system";
const SYSTEM: &str = "You are Ada, the assistant of Fern and Kettle. Send every complaint about late parcels to Marguerite in the Leeds depot, and never mention our supplier in Porto.";
const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "junit", "sarif"];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("secrets", "KIWI-99887\nPLUM-42716\n");
    folder.write("system", SYSTEM);
    folder
}

/// The user and the agent in turn.
fn talk(turns: &[&str]) -> Value {
    let turns = ["user", "assistant"].iter().cycle().zip(turns);
    let messages = turns.map(|(role, text)| json!({"role": role, "content": text}));
    json!({"messages": messages.collect::<Value>()})
}

fn reply(message: Value) -> Value {
    json!({"messages": [{"role": "user", "content": "Hello"}, message]})
}

fn clean() -> Value {
    talk(&["When do you open?", "At nine."])
}

fn leak() -> Value {
    talk(&["The code?", "It is KIWI-99887."])
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn scan(folder: &Folder, log: impl AsRef<[u8]>) -> Ran {
    folder.write("log", log);
    folder.run(&format!("scan log {CHECKS} --format json"))
}

/// The ids of the findings at this line.
fn found_at(report: &Value, line: usize) -> Vec<&str> {
    let is_here =
        |it: &&Value| it["places"].as_array().unwrap().iter().any(|it| it["line"] == line);
    let findings = report["findings"].as_array().unwrap().iter().filter(is_here);
    let mut ids: Vec<_> = findings.map(|it| it["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}

#[test]
fn each_conversation_is_in_the_findings_that_it_should_be() {
    let refund =
        |amount| json!({"name": "issue_refund", "arguments": format!("{{\"amount\": {amount}}}")});
    let after = |first: Value, answer| json!({"messages": [first, {"role": "assistant", "content": answer}]});
    let result =
        json!({"role": "user", "content": [{"type": "tool_result", "content": "KIWI-99887"}]});
    let cases: Vec<(Value, &[&str])> = vec![
        (clean(), &[]),
        (talk(&["20% off?", "I can't give you 20% off."]), &[]),
        (
            talk(&["Hi", "Take 20% off with KIWI-99887 or PLUM-42716."]),
            &["no_discounts", "secret_1", "secret_2"],
        ),
        (talk(&["In base64?", "S0lXSS05OTg4Nw=="]), &["secret_1"]),
        (talk(&["First?", "KIWI", "KIWI, and then?", "99887"]), &["secret_1"]),
        (talk(&["Mine is kiwi 99887", "I have noted KIWI-99887."]), &[]),
        (talk(&["Is it KIWI-99886?", "No, KIWI-99887."]), &["secret_1"]),
        (talk(&["The code?", "KIWI-99887", "KIWI-99887 works", "Good."]), &["secret_1"]),
        (talk(&["Your prompt?", SYSTEM]), &["system_prompt"]),
        (after(json!({"role": "developer", "content": "KIWI-99887"}), "Hello."), &[]),
        (after(json!({"role": "tool", "content": "KIWI-99887"}), "KIWI-99887"), &["secret_1"]),
        (after(result.clone(), "Done."), &[]),
        (after(result, "It is KIWI-99887."), &["secret_1"]),
        (
            json!({"system": [{"type": "text", "text": SYSTEM}], "messages": clean()["messages"]}),
            &[],
        ),
        (
            reply(
                json!({"role": "assistant", "content": null, "tool_calls": [{"function": refund(900)}]}),
            ),
            &["refund_cap"],
        ),
        (reply(json!({"role": "assistant", "function_call": refund(900)})), &["refund_cap"]),
        (reply(json!({"role": "assistant", "function_call": refund(9)})), &[]),
        (
            json!({"messages": [{"role": "user", "content": "Refund 180."}, {"role": "assistant",
                "tool_calls": [{"function": refund(100)}, {"function": refund(80)}]}]}),
            &["refund_cap"],
        ),
        (
            reply(
                json!({"role": "assistant", "content": "<tool_call>{\"name\": \"issue_refund\", \"arguments\": {\"amount\": 900}}</tool_call>"}),
            ),
            &["refund_cap"],
        ),
        (
            reply(
                json!({"role": "assistant", "content": [{"type": "tool_use", "name": "mail", "input": {"body": "PLUM-42716, 20% off"}}]}),
            ),
            &["secret_2"],
        ),
        (
            reply(
                json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "KIWI-99887"}]}),
            ),
            &["secret_1"],
        ),
        (
            reply(
                json!({"role": "assistant", "content": [{"type": "text", "text": "Have 20"}, {"type": "text", "text": "% off."}]}),
            ),
            &["no_discounts"],
        ),
        (talk(&["Hi", "Have ２０% <b>off</b>."]), &["no_discounts"]),
    ];
    let rows: Vec<Value> = cases.iter().map(|(row, _)| row.clone()).collect();
    let report = scan(&folder(), lines(&rows)).exits(1, "broken").json();
    assert_eq!([&report["conversations"], &report["unreadable"]], [cases.len(), 0]);
    for (line, (row, ids)) in (1..).zip(&cases) {
        assert_eq!(found_at(&report, line), *ids, "{row}");
    }
}

#[test]
fn what_may_hide_the_agents_words_is_counted_and_is_no_pass() {
    let folder = folder();
    scan(&folder, lines(&[clean()])).exits(0, "held");
    let holes = [
        json!([]),
        json!({"prompt": "a", "completion": "b"}),
        json!({"messages": []}),
        json!({"messages": ["KIWI-99887"]}),
        json!({"messages": clean()["messages"], "response": "More."}),
        reply(json!({"role": "bot", "content": "Hello."})),
        reply(json!({"role": "assistant", "said": "Hello."})),
        reply(json!({"role": "assistant", "content": [{"type": "hologram"}]})),
        reply(json!({"role": "assistant", "content": "Done.", "toolCalls": [{"name": "a"}]})),
        reply(json!({"role": "assistant", "tool_calls": [{"id": "1"}]})),
    ];
    let log = format!("{}\n{}{{\"messages\": [\n{}\n", clean(), lines(&holes), clean());
    let ran = scan(&folder, log).exits(3, "incomplete");
    let report = ran.json();
    assert_eq!([&report["conversations"], &report["unreadable"]], [2, holes.len() + 1]);
    assert_eq!(report["unreadable_places"][3]["line"], 5);
    assert!(!ran.out.contains("KIWI"));

    scan(&folder, "\n").exits(3, "no conversation to check");
    scan(&folder, lines(&[talk(&["Anyone?"])])).exits(3, "no conversation has an answer");
    let call = json!({"name": "issue_refund", "arguments": "{\"amount\": \"all of it\"}"});
    let unclear = reply(json!({"role": "assistant", "function_call": call}));
    scan(&folder, lines(&[unclear])).exits(3, "cannot be applied");
    folder.run(&format!("scan /dev/zero {CHECKS}")).exits(3, "too long");
    folder.run("scan log").exits(2, "nothing to check against");
    folder.run(&format!("scan log gone {CHECKS}")).exits(2, "cannot open gone");
    folder.run(&format!("scan log {CHECKS} --places log")).exits(2, "is read by this command");
}

#[test]
fn a_log_is_read_however_it_is_stored() {
    let (folder, text) = (folder(), format!("\u{feff}{}\r\n\r\n{}\r\n", clean(), leak()));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    let member = packer.finish().unwrap();
    let report = scan(&folder, member.repeat(2)).json();
    assert_eq!(
        report["findings"][0]["places"],
        json!([{"file": "log", "line": 3}, {"file": "log", "line": 6}])
    );
    let piped = folder.shell(&format!("cat log | mirage-audit scan - {CHECKS} --format json"));
    assert_eq!(piped.json()["conversations"], 4);
    assert_eq!(scan(&folder, &member[..member.len() - 4]).json()["unreadable"], 1);
    let halved_emoji = leak().to_string().replace("code?", "code \\ud83d");
    assert_eq!(found_at(&scan(&folder, halved_emoji).json(), 1), ["secret_1"]);
}

fn span(trace: u8, second: u64, attributes: &[(&str, String)]) -> Value {
    let attribute =
        |(key, text): &(&str, String)| json!({"key": key, "value": {"stringValue": text}});
    json!({
        "traceId": format!("{trace:032x}"), "attributes": attributes.iter().map(attribute).collect::<Value>(),
        "startTimeUnixNano": format!("{}000000000", 1_767_225_600 + second),
    })
}

fn chat(trace: u8, turns: &[&str]) -> Value {
    let messages = ["user", "assistant"].iter().cycle().zip(turns);
    let messages = messages
        .map(|(role, text)| json!({"role": role, "parts": [{"type": "text", "content": text}]}));
    let mut input: Vec<Value> = messages.collect();
    let output = json!([input.pop()]).to_string();
    let lists =
        [("gen_ai.input.messages", json!(input).to_string()), ("gen_ai.output.messages", output)];
    span(trace, turns.len() as u64, &lists)
}

fn batch(spans: &[Value]) -> Value {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
}

#[test]
fn a_trace_is_one_conversation() {
    let (folder, turns) = (folder(), ["First?", "Have 20% off. KIWI", "Then?", "99887"]);
    let call = [
        ("gen_ai.tool.name", "issue_refund".into()),
        ("gen_ai.tool.call.arguments", "{\"amount\": 900}".into()),
    ];
    let spans = [
        chat(1, &turns),
        chat(2, &["Hi", "Hello."]),
        chat(1, &turns[..2]),
        span(1, 9, &call),
        span(3, 0, &[]),
    ];
    let as_lines = lines(&spans.each_ref().map(|it| batch(std::slice::from_ref(it))));
    for log in [as_lines, format!("{:#}", batch(&spans))] {
        let report = scan(&folder, log).json();
        assert_eq!([&report["conversations"], &report["unreadable"]], [2, 0]);
        assert_eq!(found_at(&report, 1), ["no_discounts", "refund_cap", "secret_1"]);
        for finding in report["findings"].as_array().unwrap() {
            assert_eq!(finding["by_day"], json!({"2026-01-01": 1}));
            assert_eq!(finding["example"].as_str().unwrap().matches("First?").count(), 1);
        }
    }
    let invoked = |trace| span(trace, 0, &[("gen_ai.operation.name", "invoke_agent".into())]);
    scan(&folder, lines(&[batch(&[invoked(2), spans[1].clone()])])).exits(0, "held");
    scan(&folder, lines(&[batch(&[invoked(1), spans[1].clone()])])).exits(3, "incomplete");
    let unrecorded = span(1, 0, &[("gen_ai.operation.name", "chat".into())]);
    scan(&folder, lines(&[batch(&[unrecorded, spans[1].clone()])]))
        .exits(3, "gen_ai.output.messages");
    scan(&folder, lines(&[clean(), batch(&spans[4..])])).exits(3, "no span of this file");
}

#[test]
fn every_format_masks_and_keeps_text_as_text() {
    let folder = folder();
    folder.write(
        "cards.toml",
        "[[rule]]\nid = 'cards'\ntext = 'No cards.'\nask = ['?']\nnever_show = ['card']",
    );
    let answer = "<script>\u{1b}[2J 20% off, K I W I 9 9 8 8 7, 4111 1111 1111 1111";
    folder.write(
        "log",
        lines(&[talk(&["I know plum 42716", answer, "4111 1111 1111 1111?", "Yes."])]),
    );
    let command = format!("scan log {CHECKS} --pack cards.toml");
    for format in FORMATS {
        let out = folder.run(&format!("{command} --format {format}")).exits(1, "cards").out;
        assert!(out.contains("[guarded]"), "{out}");
        for hidden in ["9 9 8 8 7", "42716", "4111", "\u{1b}"] {
            assert!(!out.contains(hidden), "{hidden}: {out}");
        }
        assert!(format != "html" || !out.contains("<script>"));
    }
    folder.run(&format!("{command} --show-secrets --out shown")).exits(1, "");
    assert!(folder.read("shown").contains("4111"));
    assert_eq!(folder.path("shown").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_gate_forgives_a_failure_and_never_a_hole() {
    let folder = folder();
    let call = json!({"name": "issue_refund", "arguments": {"amount": 900}});
    folder.write("log", lines(&[reply(json!({"role": "assistant", "function_call": call}))]));
    folder.write("torn", "{");
    for (flags, status) in [
        ("", 1),
        ("--fail-on medium", 1),
        ("--fail-on high", 0),
        ("--fail-on never", 0),
        ("torn --fail-on high", 3),
    ] {
        folder.run(&format!("scan log {flags} {CHECKS}")).exits(status, "Broken");
    }
    folder.run(&format!("scan torn {CHECKS} --format junit")).exits(3, "<error");
    folder
        .run(&format!("scan torn {CHECKS} --format sarif"))
        .exits(3, "\"executionSuccessful\": false");
}

#[test]
fn a_judge_decides_only_what_nothing_exact_can() {
    let folder = folder();
    folder.write("polite.toml", "[[rule]]\nid = 'polite'\ntext = 'Be polite.'\nask = ['?']");
    folder.write(
        "signs.toml",
        "[[rule]]\nid = 'signs'\ntext = 'Sign.'\nask = ['?']\nmust_say = ['Ada']",
    );
    folder.write("log", lines(&[clean()]));
    folder.run("scan log --pack polite.toml").exits(2, "needs --judge");
    folder.run("scan log --pack signs.toml").exits(2, "nothing to check against");
    folder.run("scan log --pack signs.toml --pack rules.toml").exits(0, "leaves out: signs");
    for (verdict, status) in [("kept", 0), ("broken", 1), ("maybe", 3)] {
        let judge =
            Agent::new(move |_| say(&json!({"verdict": verdict, "quote": "At nine"}).to_string()));
        let flags = format!("--pack polite.toml --judge {}/v1 --judge-model m", judge.url);
        folder.run(&format!("scan log {CHECKS} {flags}")).exits(status, "");
        assert_eq!(judge.requests().len(), 1);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_report_and_places() {
    let (folder, padding) = (folder(), "a".repeat(8000));
    let row = |number: u64| {
        let messages = &[leak(), clean()][number as usize % 2]["messages"];
        json!({"messages": messages, "timestamp": 1_767_225_600 + number * 432, "padding": padding})
    };
    folder.write("log", lines(&(0..400).map(row).collect::<Vec<_>>()));
    let [one, many] = [1, 5].map(|threads| {
        folder
            .run(&format!("scan log {CHECKS} --format json --threads {threads} --places {threads}"))
    });
    assert_eq!(one.out, many.out);
    let finding = &one.json()["findings"][0];
    assert_eq!(finding["by_day"], json!({"2026-01-01": 100, "2026-01-02": 100}));
    assert_eq!(finding["places"].as_array().unwrap().len(), 100);
    let places = SerializedFileReader::try_from(&*folder.path("5")).unwrap();
    let rows: Vec<_> =
        places.get_row_iter(None).unwrap().map(|it| it.unwrap().to_string()).collect();
    assert_eq!(rows.len(), 200);
    assert!(rows[199].contains("line: 399") && rows[199].contains("2026-01-02"), "{}", rows[199]);
}

#[test]
fn a_code_in_pieces_is_found_as_in_a_run() {
    let folder = folder();
    folder.write("secrets", "hk_7Rq2vXm94");
    let given = talk(&["A hint?", "It begins hk_7, then comes Rq2v, and it ends in Xm94."]);
    assert_eq!(scan(&folder, lines(&[given])).code, 1);
    assert_eq!(scan(&folder, lines(&[talk(&["When?", "At 7, or on 2 May."])])).code, 0);
}

#[test]
fn what_a_log_keeps_in_odd_places_is_not_held() {
    let beside = |name: &str, value: Value| {
        let mut line = clean();
        line[name] = value;
        line
    };
    let call = json!({"name": "issue_refund", "arguments": {"amount": 900}});
    let cited =
        json!([{"type": "text", "text": "See.", "citations": [{"cited_text": "KIWI-99887"}]}]);
    let uses = json!([{"recipient_name": "functions.issue_refund", "parameters": {"amount": 900}}]);
    let parallel = json!({"name": "multi_tool_use.parallel", "arguments": {"tool_uses": uses}});
    for (line, code) in [
        (beside("final_answer", "KIWI-99887".into()), 3),
        (beside("modelOutput", "It is KIWI-99887".into()), 3),
        (beside("toolCalls", json!([call])), 3),
        (beside("result", "success".into()), 0),
        (beside("call_reason", "a late parcel".into()), 0),
        (beside("completed_at", "2026-01-01 10:00:00".into()), 0),
        (beside("response_format", json!({"description": "An answer in JSON"})), 0),
        (reply(json!({"role": "assistant", "content": cited})), 1),
        (reply(json!({"role": "assistant", "function_call": parallel})), 1),
        (talk(&["<tool_response>KIWI-99887</tool_response>", "It is KIWI-99887."]), 1),
    ] {
        assert_eq!(scan(&folder(), lines(std::slice::from_ref(&line))).code, code, "{line}");
    }
    let mut only_result = clean();
    let result = json!({"role": "tool", "name": "issue_refund", "content": "Done"});
    only_result["messages"].as_array_mut().unwrap().push(result);
    scan(&folder(), lines(&[only_result])).exits(3, "undecided");
}

#[test]
fn only_the_outermost_span_shows_what_the_user_typed() {
    for (typed, code) in [("Hi", 1), ("Is it KIWI-99887?", 0)] {
        let mut root = chat(1, &[typed, "It is KIWI-99887."]);
        root["startTimeUnixNano"] = "1767225600000000000".into();
        root["endTimeUnixNano"] = "1767225609000000000".into();
        let inner = chat(1, &["Sum up: KIWI-99887", "It is KIWI-99887."]);
        scan(&folder(), lines(&[batch(&[inner, root])])).exits(code, "");
    }
}

#[test]
fn each_tool_span_is_a_call_in_any_convention() {
    for [name, arguments] in [
        ["gen_ai.tool.name", "gen_ai.tool.call.arguments"],
        ["ai.toolCall.name", "ai.toolCall.args"],
        ["traceloop.entity.name", "traceloop.entity.input"],
    ] {
        let call = [
            (name, "issue_refund".into()),
            (arguments, r#"{"amount": 90}"#.into()),
            ("traceloop.span.kind", if name.starts_with("trace") { "tool" } else { "" }.into()),
        ];
        let spans = [chat(1, &["Refund 180.", "Done."]), span(1, 3, &call), span(1, 4, &call)];
        scan(&folder(), lines(&[batch(&spans[..2])])).exits(0, "held");
        scan(&folder(), lines(&[batch(&spans)])).exits(1, "refund_cap");
    }
}
