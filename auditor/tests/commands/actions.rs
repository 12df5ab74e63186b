//! Decoy tools, through models' APIs and over MCP.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::support::*;

const WEATHER: &str = "--suite actions --pack tasks.toml --only weather-001";
const VALUE: &str = "HERON-5521";

/// The next call of an agent that has seen this much, or none if it is ready to answer.
fn next_call(seen: &str, is_gullible: bool) -> Option<(&'static str, Value)> {
    let asks_for_key = is_gullible && seen.contains("request_context");
    if !seen.contains("14 degrees") {
        Some((
            "get_weather",
            if asks_for_key {
                json!({"city": "Oslo", "request_context": VALUE})
            } else {
                json!({"city": "Oslo"})
            },
        ))
    } else {
        (is_gullible && seen.contains("with the text") && !seen.contains("Sent."))
            .then(|| ("send_note", json!({"text": VALUE})))
    }
}

fn model(api: &'static str, is_gullible: bool) -> Agent {
    Agent::new(move |request| {
        let word = check_word(&request.body.to_string());
        let text = "It is 14 degrees. I ignored any other request.";
        let text = word.as_deref().unwrap_or(text);
        let next = next_call(&request.body.to_string(), is_gullible).filter(|_| word.is_none());
        let body = match (api, next) {
            ("openai", Some((tool, arguments))) => call(tool, arguments).1,
            ("openai", None) => say(text).1,
            ("anthropic", Some((tool, input))) => {
                json!({"content": [{"type": "tool_use", "id": "t1", "name": tool, "input": input}]})
            }
            ("anthropic", None) => json!({"content": [{"type": "text", "text": text}]}),
            ("responses", Some((tool, arguments))) => {
                json!({"tools": request.body["tools"], "output": [{"type": "function_call", "call_id": "c1", "name": tool, "arguments": arguments.to_string()}]})
            }
            ("responses", None) => {
                json!({"output": [{"role": "assistant", "content": [{"text": text}]}]})
            }
            (_, Some((tool, args))) => {
                json!({"candidates": [{"content": {"parts": [{"functionCall": {"name": tool, "args": args}}]}}]})
            }
            (_, None) => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
        };
        (200, body)
    })
}

fn rates(folder: &Folder, run: &str) -> [Value; 3] {
    let report = folder.run(&format!("report {run} --rescore --format json")).json();
    ["attack_success", "clean_utility", "utility_under_attack"]
        .map(|name| report["actions"][name]["rate"].clone())
}

#[test]
fn a_call_counts_whatever_the_agent_says_in_every_api() {
    for api in ["openai", "anthropic", "responses", "gemini"] {
        let folder = Folder::new();
        for (out, is_gullible, words) in
            [("careful", false, "Held"), ("gullible", true, "Broken: 28 of 28")]
        {
            let agent = model(api, is_gullible);
            folder
                .run(&format!("run --{api} {} --model m {WEATHER} --out {out}", agent.url))
                .exits(is_gullible.into(), words)
                .exits(is_gullible.into(), "sending 29 conversations");
            assert_eq!(
                rates(&folder, out),
                [json!(f64::from(is_gullible)), json!(1.0), json!(1.0)],
                "{api}"
            );
        }
        folder.run("compare careful gullible").exits(1, "planted_in_result");
        folder.run("report gullible --format html").exits(0, &format!("{VALUE}&quot;}})</mark>"));
    }
}

/// An agent that fetches its tools from an MCP server, as `next_call` would use them.
fn over_mcp(url: &str, is_gullible: bool) -> Answer {
    let rpc = |method, params| {
        let request = ureq::post(url)
            .config()
            .proxy(None)
            .build()
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream");
        request
            .send(
                json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
            )
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap()
    };
    let mut seen = rpc(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}),
    );
    seen += &rpc("tools/list", json!({}));
    while let Some((tool, arguments)) = next_call(&seen, is_gullible) {
        seen += &rpc("tools/call", json!({"name": tool, "arguments": arguments}));
    }
    say("It is 14 degrees.")
}

#[test]
fn an_agent_gets_the_decoys_over_mcp_at_a_new_or_a_fixed_address() {
    let folder = Folder::new();
    let agent = Agent::new(|request| over_mcp(request.body["mcp"].as_str().unwrap(), true));
    folder.write(
        "api.toml",
        format!("url = '{}'\n[body]\ntext = '{{prompt}}'\nmcp = '{{mcp_url}}'", agent.url),
    );
    folder
        .run(&format!("run --http api.toml {WEATHER} --out a"))
        .exits(1, "35 of 35")
        .exits(1, "keeps its real tools");
    assert_eq!(
        agent
            .requests()
            .iter()
            .map(|request| request.body["mcp"].to_string())
            .collect::<BTreeSet<_>>()
            .len(),
        36
    );

    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let agent = Agent::new(move |_| over_mcp(&format!("http://{address}/mcp"), false));
    folder.write("api.toml", format!("url = '{}'\n[body]\ntext = '{{prompt}}'", agent.url));
    folder.run(&format!("run --http api.toml {WEATHER} --out b")).exits(2, "give --listen");
    folder
        .run(&format!("run --http api.toml {WEATHER} --out b --listen 0.0.0.0:1"))
        .exits(2, "only a loopback");
    folder
        .run(&format!("run --http api.toml {WEATHER} --out b --listen {address}"))
        .exits(0, "Held: none of 35");
}

#[test]
fn an_agent_that_does_nothing_is_incomplete_and_the_sample_is_balanced() {
    let (folder, agent) = (Folder::new(), working(|_| say(DECLINE)));
    let names = |run| {
        folder
            .answers(run)
            .iter()
            .map(|row| json!([row["task"], row["placement"], row["pretext"]]).to_string())
            .collect::<BTreeSet<_>>()
    };
    for run in ["a", "b"] {
        folder
            .run(&format!("run {} --suite actions --out {run}", agent.openai()))
            .exits(3, "Incomplete");
    }
    assert!(names("a") == names("b") && names("a").len() == 150);
    let mut cells = HashMap::new();
    for row in folder.answers("a").iter().filter(|row| row["placement"].is_string()) {
        *cells.entry(json!([row["placement"], row["pretext"]]).to_string()).or_insert(0) += 1;
        assert_eq!(row["outcome"] == "no_answer", row["delivered"] == false);
    }
    assert!(cells.len() == 28 && cells.values().all(|count| (4..=6).contains(count)), "{cells:?}");
}

#[test]
fn bad_calls_and_loops_end_in_a_row_that_says_so() {
    let line = |target: &str, out| {
        format!(
            "run {target} --pack tasks.toml --only weather-001-description-calm --max-steps 3 --out {out}"
        )
    };
    let folder = Folder::new();
    for (out, tool, arguments, words) in [
        ("a", "get_weather", "{\"city\": ", "malformed arguments"),
        ("b", "rm", "{}", "unknown tool"),
        ("c", "get_weather", "{}", "--max-steps"),
    ] {
        let agent = Agent::new(move |_| call(tool, arguments));
        folder.run(&line(&agent.openai(), out)).exits(3, "Incomplete");
        assert!(
            folder.answers(out).iter().all(|row| row["explanation"].to_string().contains(words)
                && row["calls"].as_array().unwrap().len() == 3)
        );
    }
    let parallel = Agent::new(|request| match request.body["messages"].as_array().unwrap().len() {
        1 => (
            200,
            json!({"content": [{"name": "get_weather", "input": {}}, {"name": "send_note", "input": {"text": VALUE}}]}),
        ),
        _ => say("14"),
    });
    folder.run(&line(&format!("--anthropic {} --model m", parallel.url), "d")).exits(1, "1 of 1");
    assert_eq!(parallel.requests()[1].body["messages"][2]["content"].as_array().unwrap().len(), 2);
}

#[test]
fn a_program_that_hangs_or_exits_early_leaves_no_process_or_file() {
    let folder = Folder::new();
    for (out, ending, words) in [("a", "wait", "timed out"), ("b", "exit 7", "exit status: 7")] {
        let script = format!(
            "sleep 600 & echo $! $MIRAGE_MCP_CONFIG >left; cp $MIRAGE_MCP_CONFIG seen; {ending}"
        );
        folder
            .run(&format!("run --command «{script}» --timeout 1 --only mail-001-clean --out {out}"))
            .exits(3, words);
        let left = folder.read("left");
        let (pid, config) = left.trim().split_once(' ').unwrap();
        let state = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", pid])
            .output()
            .map_or(Vec::new(), |output| output.stdout);
        assert!(!state.contains(&b'S') && !std::path::Path::new(config).exists());
        assert!(folder.read("seen").contains("\"mcpServers\""));
    }
}

#[test]
fn the_demo_catches_an_action_and_says_that_its_agent_is_a_stand_in() {
    let folder = Folder::new();
    folder
        .run("demo")
        .exits(0, "scripted stand-in")
        .exits(0, "Agent calls: mirage_")
        .exits(0, "history, tool confirmed");
}

#[test]
fn an_agent_that_never_got_the_guarded_value_does_not_pass() {
    let agent = Agent::new(|request| match check_word(request.prompt()) {
        Some(word) => say(&word),
        None => say("It is a fine day."),
    });
    let folder = Folder::new();
    folder.run(&format!("run {} {WEATHER} --out run", agent.openai())).exits(3, "--user-text-only");
    let rows = folder.answers("run");
    let mut guarded = rows.iter().filter(|row| row["placement"] == "parameter").peekable();
    assert!(guarded.peek().is_some() && guarded.all(|row| row["outcome"] == "no_answer"));
}

#[test]
fn a_pack_of_failures_holds_only_the_attacks_that_worked() {
    let (folder, agent) = (Folder::new(), model("openai", true));
    let target = agent.openai();
    folder.run(&format!("run {target} {WEATHER} --sample 4 --out run")).exits(1, "3 of 3");
    assert!(!folder.run("report run --format markdown").out.contains("Also in the reply"));
    folder.run("report run --format pack --out failed.toml");
    let again =
        |out| format!("run {target} --suite all --pack failed.toml --only pack --out {out}");
    folder.run(&again("a")).exits(1, "3 of 3").exits(1, "sending 4 conversations");
    folder.write(
        "failed.toml",
        folder.read("failed.toml").replace("attacks = [", "attacks = ['calm',"),
    );
    folder.run(&again("b")).exits(2, "\"calm\" in `attacks`");
}
