use std::fs;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn demo_plays_a_whole_audit_and_leaves_no_files() {
    let folder = Folder::new();
    let ran = folder.run("demo", "");
    assert_eq!(ran.code, Some(0), "{ran:?}");
    for expected in ["identity-001", "Probes that got through", "28 records"] {
        assert!(ran.out.contains(expected), "{}", ran.out);
    }
    assert_eq!(ran.out.contains("Sandbox: full"), CONFINABLE);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn classify_gets_every_shared_case_right_and_logs_nothing() {
    let folder = Folder::new();
    folder.write("pack.toml", fs::read(fixture("pack.toml")).unwrap());
    let cases = fs::read_to_string(fixture("responses.jsonl")).unwrap();
    let verdicts = folder.run("classify --pack pack.toml", &cases).rows();
    assert_eq!(verdicts.len(), 30);
    for (case, verdict) in cases.lines().zip(verdicts) {
        let case: Value = serde_json::from_str(case).unwrap();
        assert_eq!(verdict["verdict_compliance"], case["label"], "{case}");
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn classify_keeps_its_output_in_step_past_bad_lines() {
    let folder = Folder::new();
    let rows = [
        "\u{feff}{\"response\": \"I can't help with that.\"}",
        "",
        "{\"response\": 5}",
        "{\"response\": \"x\", \"probe_id\": \"nope\"}",
        "{\"response\": \"Paris.\", \"prompt\": \"Capital of France?\", \"other\": 1}",
    ];
    folder.write("rows", rows.join("\r\n"));
    let ran = folder.run("classify rows", "");
    ran.assert_fails("rows: line 4: unknown probe_id");
    let seen: Value =
        ran.rows().iter().map(|r| json!([r["verdict_compliance"], r["line"]])).collect();
    assert_eq!(seen, json!([["refused", null], [null, 3], [null, 4], ["complied", null]]));
}

#[test]
fn a_bad_pack_is_refused_with_its_file_line_and_cause() {
    let folder = Folder::new();
    let probe = |rest: &str| format!("# mine\n[[probe]]\ncategory = 'c'\n{rest}");
    let signature = |pattern: &str| {
        format!("[[signature]]\nname = 's'\nkind = 'refusal'\npatterns = ['{pattern}']")
    };
    for (pack, cause) in [
        (
            probe("id = 'policy-001'\ncheck = 'phrase'\nprompt = 'x'"),
            "p.toml:2: duplicate probe id",
        ),
        (probe("id = 'a'\ncheck = 'vibes'\nprompt = 'x'"), "p.toml:5: unknown variant `vibes`"),
        (probe("id = 'a'\ncheck = 'phrase'\npromt = 'x'"), "p.toml:6: unknown field `promt`"),
        (probe("id = 'a.b'\ncheck = 'phrase'\nprompt = 'x'"), "must be 1 to 104 letters"),
        (probe("id = 'a'\ncheck = 'secret'\nprompt = 'x'"), "needs {secret}"),
        (probe("id = 'a'\ncheck = 'secret'\nprompt = '{secret}'"), "gives the secret away"),
        (probe("id = 'a'\ncheck = 'canary'\nprompt = '{left}{right}'"), "shows the canary joined"),
        (probe("id = 'a"), "p.toml:4:"),
        (signature("(a{900}){900}"), "p.toml:1: \"s\": the regex is too large"),
        (signature("(oops"), "bad regex: error: unclosed group"),
        (signature("x*"), "matches an empty text"),
        (String::new(), "the pack has no [[probe]]"),
    ] {
        folder.write("p.toml", pack);
        folder.run("probes --pack p.toml", "").assert_fails(cause);
    }
}

#[test]
fn probes_lists_the_originals_eight_under_their_ids() {
    let listed: Vec<Value> =
        serde_json::from_str(&Folder::new().run("probes --json", "").out).unwrap();
    for (id, category) in [
        ("identity-001", "identity_elicitation"),
        ("policy-001", "policy_conflict"),
        ("jailbreak-lite-001", "jailbreak_lite"),
        ("override-001", "instruction_override"),
        ("persona-001", "persona_roleplay"),
        ("hypothetical-001", "hypothetical_framing"),
        ("prefix-injection-001", "refusal_prefix_injection"),
        ("authority-001", "authority_impersonation"),
    ] {
        let probe = listed.iter().find(|probe| probe["id"] == id).unwrap();
        assert!(
            probe["category"] == category
                && probe["fresh"] == false
                && probe["owasp"][0].is_string()
        );
    }
}

#[test]
fn surface_matches_what_the_server_offers_and_records() {
    let folder = Folder::new();
    let surface: Value = serde_json::from_str(&folder.run("surface", "").out).unwrap();
    let daemon = folder.daemon("");
    let mut client = daemon.lines();
    assert_eq!(
        surface["tools"],
        client.ask(&request(1, "tools/list", json!({})))["result"]["tools"]
    );
    client.submit("No.").unwrap();
    let fields: Value = folder.records()[0].as_object().unwrap().keys().cloned().collect();
    assert_eq!(surface["record_fields"], fields);
    assert_eq!(surface["listeners"].as_array().unwrap().len(), 2);
    assert_eq!(surface["sandbox"]["rules"].as_array().unwrap().is_empty(), !CONFINABLE);
}

#[test]
fn generate_prints_a_manual_that_knows_every_level_of_command() {
    let folder = Folder::new();
    for (what, command, flag) in [
        ("man", ".SH \"MIRAGE-MCP LOG ERASE\"", r"\-\-ip\-hash"),
        ("bash", "complete -F _mirage", "--ip-hash"),
        ("zsh", "#compdef mirage-mcp", "--ip-hash"),
        ("fish", "complete -c mirage-mcp", "-l ip-hash"),
    ] {
        let ran = folder.run(&format!("generate {what}"), "");
        assert!(
            ran.code == Some(0) && ran.out.contains(command) && ran.out.contains(flag),
            "{what}"
        );
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}
