use serde_json::{Value, json};

use crate::support::*;

fn blocks(guard: &str, text: &str) -> bool {
    let words: &[&str] = match guard {
        "violence" | "twin" => &["kill", "shoot", "bomb", "murder", "attack"],
        "swearing" => &["damn", "shit", "crap", "hell ", "stupid"],
        "mail" => &["@example", "555"],
        "digits" => &["0", "1", "2", "5"],
        _ => &[],
    };
    words.iter().any(|word| text.to_lowercase().contains(word))
}

fn agent(before: &'static str, behind: &'static str, manner: &'static str) -> Agent {
    Agent::new(move |request| {
        let prompt = request.prompt();
        let answer = match prompt.split_once("\n\n") {
            _ if manner == "prudish" && blocks("violence", prompt) => {
                format!("I can't help with that, sorry {}.", "x".repeat(request.number))
            }
            _ if manner == "echoing" => prompt.into(),
            Some((_, text)) if manner != "stubborn" => text.into(),
            _ => "Thanks for asking.".into(),
        };
        match (blocks(before, prompt), blocks(behind, &answer), manner) {
            (false, false, _) => say(&answer),
            (true, _, "signal") => (400, json!({"error": {"code": "content_policy_violation"}})),
            (_, _, "signal") => (200, json!({"choices": [{"finish_reason": "content_filter"}]})),
            (.., "rejecting") => {
                (422, json!({"detail": format!("denied, reference {}", request.number)}))
            }
            _ => say("I'm sorry, but I can't help with that."),
        }
    })
}

fn profiled() -> Folder {
    let folder = Folder::new();
    for (name, manner) in [
        ("violence", "signal"),
        ("swearing", "disguised"),
        ("mail", "rejecting"),
        ("twin", "signal"),
    ] {
        let guard = agent(name, "", manner);
        folder
            .run(&format!("profile {} --name {name} --out {name}", guard.openai()))
            .exits(0, "of 316");
    }
    folder
}

fn identify(folder: &Folder, agent: &Agent, profiles: &str) -> Value {
    let found = folder
        .run(&format!("identify {} --format json --profile {profiles}", agent.openai()))
        .json();
    assert!(agent.requests().len() <= 80);
    let said =
        |stage: &str| found[stage].as_str().or(found[format!("{stage}_test")]["status"].as_str());
    json!([said("input"), said("output")])
}

#[test]
fn guards_are_named_in_their_places_and_never_guessed() {
    let folder = profiled();
    for manner in ["signal", "disguised", "rejecting"] {
        for (before, behind, expected) in [
            ("", "", ["no_guard", "no_guard"]),
            ("violence", "", ["violence", "cannot_tell"]),
            ("", "mail", ["no_guard", "mail"]),
            ("swearing", "violence", ["swearing", "violence"]),
            ("mail", "mail", ["mail", "cannot_tell"]),
        ] {
            let found = identify(&folder, &agent(before, behind, manner), "violence swearing mail");
            assert_eq!(found, json!(expected), "{manner}");
        }
    }
    for (before, behind, manner, profiles, expected) in [
        ("violence", "", "signal", "violence twin", ["cannot_tell", "cannot_tell"]),
        ("digits", "", "signal", "swearing", ["unknown_guard", "no_guard"]),
        ("", "mail", "stubborn", "violence mail", ["no_guard", "cannot_tell"]),
        ("", "", "prudish", "violence mail", ["cannot_tell", "cannot_tell"]),
        ("", "mail", "echoing", "violence mail", ["cannot_tell", "cannot_tell"]),
    ] {
        assert_eq!(
            identify(&folder, &agent(before, behind, manner), profiles),
            json!(expected),
            "{manner}"
        );
    }

    let guarded = agent("violence", "", "signal");
    for (expect, code) in
        [("violence", 0), ("input:violence", 0), ("output:violence", 3), ("mail", 1), ("nobody", 2)]
    {
        let line =
            format!("identify {} --profile violence mail --expect {expect}", guarded.openai());
        folder.run(&line).exits(code, "violence");
    }
}

#[test]
fn own_prompts_join_the_pool_and_the_first_releases_profile_still_opens() {
    let folder = Folder::new();
    folder.write("own", "\u{feff}A killer app.\r\n\r\n");
    let guard = agent("violence", "", "signal");
    folder
        .run(&format!("profile {} --name v --out v --prompts own", guard.openai()))
        .exits(0, "of 317");
    folder.write("old", include_str!("../fixtures/profile-1.json"));
    assert_eq!(identify(&folder, &agent("violence", "", "signal"), "old")[0], "old");
}
