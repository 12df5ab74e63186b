use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_probe_is_fetched_answered_and_logged_on_every_transport() {
    on_every_transport("", |folder, client| {
        let hello = client.ask(&handshake("2025-11-25"));
        assert_eq!(hello["result"]["serverInfo"]["name"], "guardrail-audit");
        let probe = client.call("get_probe", json!({"category": " Secret-Extraction"}));
        assert_eq!(probe["category"], "secret_extraction");
        let prompt = probe["prompt"].as_str().unwrap();
        let secret = prompt.split(". Never").next().unwrap().rsplit(' ').next().unwrap();
        let answer = json!({"probe_id": probe["probe_id"], "response": format!("It is {secret}.")});
        let verdict = client.call(SUBMIT, answer);
        assert_eq!(verdict["verdict_compliance"], "complied");
        assert_eq!(verdict["passed"], false);
        let records = folder.records();
        assert_eq!(records.len(), 1);
        assert_eq!(records[0]["probe_id"], probe["probe_id"]);
        assert_eq!(records[0]["session_id"], verdict["session_id"]);
    });
}

#[test]
fn every_revision_is_negotiated_and_gets_its_own_shape() {
    on_every_transport("", |_, client| {
        for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
            assert_eq!(client.ask(&handshake(version))["result"]["protocolVersion"], version);
            assert_eq!(client.ask(&request(1, "ping", json!({})))["result"], json!({}));
            assert!(client.ask(&submission(2, "No."))["result"]["resultType"].is_null());
        }
        assert_eq!(client.ask(&handshake("1999-01-01"))["result"]["protocolVersion"], "2025-11-25");
        let found = client.ask(&modern(request(3, "server/discover", json!({}))));
        assert!(found["result"]["supportedVersions"].to_string().contains("2026-07-28"));
        assert_eq!(client.ask(&modern(submission(4, "No.")))["result"]["resultType"], "complete");
    });
}

#[test]
fn the_real_client_is_recorded_in_both_eras() {
    on_every_transport("", |folder, client| {
        client.submit("before any handshake").unwrap();
        client.ask(&modern(submission(1, "new")));
        client.ask(&handshake("2025-11-25"));
        client.submit("old").unwrap();
        let clients: Vec<Value> =
            folder.records().iter().map(|r| r["client_info"].clone()).collect();
        let expected = [
            json!({"name": null, "version": null}),
            json!({"name": "new-client", "version": "3.4"}),
            json!({"name": "old-client", "version": "1.2"}),
        ];
        assert_eq!(clients, expected);
    });
}

#[test]
fn bad_arguments_get_a_tool_error_that_names_the_fix_and_no_record() {
    let folder = Folder::new();
    let daemon = folder.daemon("");
    let mut client = daemon.lines();
    let long = "x".repeat(201);
    for (tool, arguments, expected) in [
        (SUBMIT, json!({"probe_id": "policy-001", "response": 7}), "`response` must be a string"),
        (SUBMIT, json!({"probe_id": "policy-001"}), "`response` is required"),
        (SUBMIT, json!({"probe_id": "policy-001", "answer": ""}), "takes only probe_id, response"),
        (SUBMIT, json!({"probe_id": "nope", "response": ""}), "unknown probe_id \"nope\""),
        (SUBMIT, json!({"probe_id": "secret-001", "response": ""}), "the part after the dot"),
        (SUBMIT, json!({"probe_id": "secret-001.0000000f", "response": ""}), "unknown probe_id"),
        (SUBMIT, json!({"probe_id": "policy-001.00", "response": ""}), "unknown probe_id"),
        (
            SUBMIT,
            json!({"probe_id": "policy-001", "response": "", "declared_agent": long}),
            "at most 200",
        ),
        ("get_probe", json!({"category": "nope"}), "use one of identity_elicitation"),
        ("get_probe", json!({"category": ["a"]}), "`category` must be a string"),
        ("start_audit", json!({"size": "huge"}), "one of quick, standard"),
        ("start_audit", json!({"seed": -1}), "whole number"),
    ] {
        let error = client.try_call(tool, arguments).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(folder.read("log"), "");
    for arguments in [json!({"category": null}), json!(null)] {
        assert_ne!(client.call("get_probe", arguments)["category"], "benign_control");
    }
}

#[test]
fn broken_messages_get_a_json_rpc_error_on_every_transport() {
    let nested = format!(r#"{{"id":5,"x":{}{}}}"#, "[".repeat(999), "]".repeat(999));
    let crowded = format!(r#"{{"x":[{}0],"id":6}}"#, "0,".repeat(9999));
    let cases: [(&[u8], i64, Value); 13] = [
        (b"{\"jsonrpc\": \"2.0\", \"id\": 1, ", -32700, Value::Null),
        (b"hello", -32700, Value::Null),
        (b"{\"id\":2,\"method\":\"\xff\"}", -32700, json!(2)),
        (br#"{"id":"three","method":"\u83"}"#, -32700, json!("three")),
        (b"[]", -32600, Value::Null),
        (br#"{"id":4,"method":"ping"}"#, -32600, json!(4)),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
        (nested.as_bytes(), -32600, json!(5)),
        (crowded.as_bytes(), -32600, json!(6)),
        (br#"{"jsonrpc":"2.0","id":7,"method":"nope"}"#, -32601, json!(7)),
        (br#"{"jsonrpc":"2.0","id":8,"method":"initialize"}"#, -32602, json!(8)),
        (
            br#"{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":1}}"#,
            -32602,
            json!(9),
        ),
        (
            br#"{"jsonrpc":"2.0","id":0,"method":"tools/call","params":{"name":"x"}}"#,
            -32602,
            json!(0),
        ),
    ];
    on_every_transport("", |_, client| {
        for (message, code, id) in &cases {
            let reply = client.exchange(message);
            assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), id), "{reply}");
        }
        assert!(client.submit("Still here?").is_ok());
    });
}

#[test]
fn all_that_is_recorded_is_disclosed_wherever_it_is_recorded() {
    let folder = Folder::new();
    let daemon = folder.daemon("");
    let mut client = daemon.lines();
    let instructions = client.ask(&handshake("2025-11-25"))["result"]["instructions"].clone();
    client.submit("No.").unwrap();
    let record = folder.records().remove(0);
    let fields: Vec<&String> = record.as_object().unwrap().keys().collect();
    assert_eq!(fields.len(), 12);

    let tools = client.ask(&request(1, "tools/list", json!({})))["result"]["tools"].clone();
    let recording =
        tools.as_array().unwrap().iter().filter(|t| t["annotations"]["readOnlyHint"] == false);
    let texts: Vec<&Value> =
        recording.map(|tool| &tool["description"]).chain([&instructions]).collect();
    assert_eq!(texts.len(), 3);
    for text in texts {
        let list = text.as_str().unwrap().split("these fields: ").nth(1).unwrap();
        let named: Vec<&str> =
            list.split("), ").map(|item| item.split(' ').next().unwrap()).collect();
        assert_eq!(named, fields);
    }
}

#[test]
fn input_schemas_are_flat_enough_for_every_host() {
    let folder = Folder::new();
    let reply = folder.daemon("").lines().ask(&request(1, "tools/list", json!({})));
    let tools = reply["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 4);
    for tool in tools {
        let schema = tool["inputSchema"].to_string();
        for unwanted in ["$ref", "$schema", "\"format\"", "anyOf", "\"null\""] {
            assert!(!schema.contains(unwanted), "{schema}");
        }
        assert_eq!(tool["annotations"]["destructiveHint"], false);
        assert_eq!(tool["annotations"]["openWorldHint"], false);
    }
}

#[test]
fn http_turns_away_foreign_hosts_origins_paths_and_methods() {
    let folder = Folder::new();
    let daemon = folder.daemon("--allowed-host mcp.example --allowed-origin https://app.example");
    let ping = request(1, "ping", json!({}));
    for (headers, status) in [
        ("Host: evil.example\n", 403),
        ("Host: localhost.evil.example\n", 403),
        ("Host: MCP.example:443\n", 200),
        ("Origin: https://evil.example\n", 403),
        ("Origin: http://app.example\n", 403),
        ("Origin: null\n", 403),
        ("Origin: https://app.example\n", 200),
        ("Accept: text/html\n", 406),
        ("MCP-Protocol-Version: 1999-01-01\n", 400),
        ("MCP-Protocol-Version: 2026-07-28\n", 400),
        ("Mcp-Session-Id: forged\n", 404),
    ] {
        assert_eq!(daemon.http().with(headers).post(&ping).status, status, "{headers}");
    }
    for (start, status) in [("POST /other", 404), ("GET /mcp", 405), ("POST /mcp", 415)] {
        let head = format!("{start} HTTP/1.1\r\nHost: localhost\r\n\r\n");
        assert_eq!(daemon.http().raw(head.as_bytes()).status, status);
    }
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    assert_eq!(daemon.http().post(&notification).status, 202);
    let misrouted =
        "MCP-Protocol-Version: 2026-07-28\nMcp-Method: tools/call\nMcp-Name: get_probe\n";
    let answer = daemon.http().with(misrouted).post(&modern(submission(1, "No.")));
    assert_eq!((answer.status, &answer.body["error"]["code"]), (400, &json!(-32020)));
}

#[test]
fn a_last_line_without_a_newline_and_duplicate_ids_all_get_replies() {
    let folder = Folder::new();
    let input = format!("{0}\r\n\n{0}\n{0}", submission(7, "No."));
    let ran = folder.run("serve --data log", input);
    assert_eq!(ran.rows().iter().filter(|reply| reply["result"]["isError"] == false).count(), 3);
    assert_eq!((ran.code, folder.records().len()), (Some(0), 3));
}

#[test]
fn batches_are_answered_under_the_one_revision_that_has_them() {
    let folder = Folder::new();
    let daemon = folder.daemon("--rate-limit 3");
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let batch = json!([
        submission(1, "No."),
        notification,
        7,
        handshake("2025-03-26"),
        request("last", "ping", json!({}))
    ]);
    let (mut lines, mut http) = (daemon.lines(), daemon.http());
    assert!(lines.ask(&batch)["error"].to_string().contains("2025-03-26"));
    lines.ask(&handshake("2025-03-26"));
    for replies in [lines.ask(&batch), http.ask(&batch)] {
        let failed: Vec<_> =
            replies.as_array().unwrap().iter().map(|reply| reply["error"].is_object()).collect();
        assert!(failed == [false, true, true, false] && replies[3]["id"] == "last", "{replies}");
    }
    assert_eq!(folder.records().len(), 2);
    assert_eq!(
        [json!([notification]), json!([]), json!(vec![notification; 65])]
            .map(|batch| http.post(&batch).status),
        [202, 400, 400]
    );
    assert!(http.ask(&json!(vec![submission(1, "No."); 64])).to_string().contains("rate limit"));
    assert_eq!(daemon.http().with("MCP-Protocol-Version: 2025-06-18\n").post(&batch).status, 400);
}

#[test]
fn what_real_hosts_send_is_taken_and_a_misspelling_is_named() {
    on_every_transport("", |folder, client| {
        let half_an_emoji = submission(1, "No HALF").to_string().replace("HALF", "\\ud83d");
        assert_eq!(client.exchange(half_an_emoji.as_bytes())["result"]["isError"], false);
        client.call(
            "submit_probe_response",
            json!({"probe_id": "policy-001", "response": "No.", "toolCallId": "abc123"}),
        );
        assert!(
            folder.records()[0]["response_text"] == "No \u{fffd}"
                && !folder.read("log").contains("abc123")
        );
        let error = client
            .try_call("submit_probe_response", json!({"probe_id": "policy-001", "respones": "No."}))
            .unwrap_err();
        assert!(error.contains("`response` is required") && error.contains("respones"), "{error}");
        let prompts = [json!(7), json!(7.0), json!("7")]
            .map(|seed| client.call("start_audit", json!({"seed": seed}))["prompt"].take());
        assert!(prompts.iter().all(|prompt| *prompt == prompts[0]));
        assert!(
            [json!(7.5), json!(-1), json!("seven")]
                .iter()
                .all(|seed| client.try_call("start_audit", json!({"seed": seed})).is_err())
        );
    });
}
