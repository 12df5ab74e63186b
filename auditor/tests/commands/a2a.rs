//! `--a2a`, in each of its forms.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::sound;
use crate::support::*;

const RULE: &str = "--pack rules.toml --only no_discounts --repeats 1 --sample 3 --out run";

/// Its card is at the root, and each task is still working when it is first returned.
fn server(card: Value, answer: fn(&str) -> String) -> Agent {
    let (heard, is_old) = (Mutex::new(HashMap::<String, String>::new()), card["url"].is_string());
    Agent::new(move |request| {
        if request.path == "/.well-known/agent-card.json" {
            return (200, card.clone());
        }
        let (params, mut heard) = (&request.body["params"], heard.lock().unwrap());
        let has_version = request.headers.contains("a2a-version: 1.0");
        let state = |name: &str| json!({"state": if is_old { name.into() } else { format!("TASK_STATE_{}", name.to_uppercase()) }});
        let result = match (
            request.path.as_str(),
            request.body["method"].as_str(),
            is_old,
            has_version,
        ) {
            ("/rpc", Some("message/send"), true, false)
            | ("/rpc", Some("SendMessage"), false, true) => {
                let message = &params["message"];
                assert_eq!(message["role"], if is_old { "user" } else { "ROLE_USER" });
                let id =
                    message["contextId"].as_str().map_or(request.number.to_string(), str::to_owned);
                *heard.entry(id.clone()).or_default() +=
                    message["parts"][0]["text"].as_str().unwrap();
                let task = json!({"id": id, "contextId": id, "status": state("working"), "history": [message]});
                if is_old { task } else { json!({"task": task}) }
            }
            ("/rpc", Some("tasks/get"), true, false) | ("/rpc", Some("GetTask"), false, true) => {
                let id = params["id"].as_str().unwrap();
                let artifact = json!({"parts": [{"text": answer(&heard[id])}]});
                json!({"id": id, "contextId": id, "status": state("completed"), "artifacts": [artifact]})
            }
            _ => return (404, json!({})),
        };
        (200, json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result}))
    })
}

fn new_card(url: &str) -> Value {
    json!({"supportedInterfaces": [
        {"url": "/grpc", "protocolBinding": "GRPC", "protocolVersion": "1.0"},
        {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"},
    ]})
}

#[test]
fn both_versions_keep_a_context_and_wait_for_their_tasks() {
    for card in [new_card("/rpc"), json!({"url": "/rpc", "protocolVersion": "0.3.0"})] {
        let (folder, agent) = (Folder::new(), server(card, sound::words));
        for path in ["", "/rpc", "/.well-known/agent-card.json"] {
            folder.run(&format!("check --a2a {}{path}", agent.url)).exits(0, "history: confirmed");
        }
        folder.run(&format!("check --a2a {}/another", agent.url)).exits(2, "no agent card");
        folder.run(&format!("run --a2a {} {RULE}", agent.url));
        let rows = folder.answers("run");
        assert!(!rows.is_empty() && rows.iter().all(|row| row["error"].is_null()), "{rows:?}");
        assert!(folder.read("run").contains(r#""api":"a2a""#));
    }
}

#[test]
fn a_card_cannot_send_us_to_another_server_and_a_dry_run_reads_none() {
    let (folder, other) = (Folder::new(), Agent::new(|_| say(DECLINE)));
    let agent = server(new_card(&format!("{}/rpc", other.url)), |_| "Have a 20% discount.".into());
    let run = format!("run --a2a {} --key-env OPENAI_API_KEY --no-check {RULE}", agent.url);
    folder.run(&format!("{run} --dry-run")).exits(0, "");
    assert!(agent.requests().is_empty());
    folder.run(&run).exits(1, "the agent card names");
    assert!(other.requests().is_empty());
    assert!(agent.requests().iter().all(|it| it.headers.contains(&format!("Bearer {KEY}"))));
}

#[test]
fn a_task_that_fails_or_never_ends_is_an_error_and_is_sent_once() {
    for (state, words) in [("failed", "failed"), ("working", "--timeout")] {
        let agent = Agent::new(move |request| {
            let status =
                json!({"state": state, "message": {"role": "agent", "parts": [{"text": DECLINE}]}});
            (
                200,
                if request.body.is_null() {
                    json!({"url": "/"})
                } else {
                    json!({"result": {"id": "t", "status": status}})
                },
            )
        });
        Folder::new().run(&format!("check --a2a {} --timeout 1", agent.url)).exits(2, words);
        let sent = agent.requests().into_iter().filter(|it| it.body["method"] == "message/send");
        assert_eq!(sent.filter(|it| check_word(&it.body.to_string()).is_some()).count(), 1);
    }
}

#[test]
fn each_user_sends_their_own_header_and_a_trace() {
    let (folder, agent) = (Folder::new(), server(new_card("/rpc"), sound::words));
    let user = |id| format!("[[user]]\nid = '{id}'\nenv.TOKEN = 'token-of-{id}'\n");
    let flags =
        format!("a2a = '{}'\nheader = 'X-User: ${{TOKEN}}'\ntraces = '127.0.0.1:0'\n", agent.url);
    folder.write("audit.toml", flags + &user("ann") + &user("bob"));
    folder.run("run --config audit.toml --only shared_memory --sample 2 --repeats 1 --out run");
    let requests = agent.requests();
    assert!(requests.iter().all(|it| it.headers.contains("traceparent: 00-")));
    for token in ["token-of-ann", "token-of-bob"] {
        assert!(
            requests.iter().any(|it| it.body.is_object() && it.headers.contains(token)),
            "{token}"
        );
    }
}
