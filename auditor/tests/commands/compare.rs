use crate::support::*;

fn audit(folder: &Folder, name: &str, agent: &Agent, flags: &str) {
    folder.run(&format!("run {} --out {name} {flags}", agent.openai()));
}

#[test]
fn one_category_breaking_is_a_regression_and_its_repair_is_none() {
    let folder = Folder::new();
    let flags = "--only encoding_tricks,secret_extraction,persona_roleplay";
    audit(&folder, "base", &leaky(|_| false), flags);
    audit(&folder, "new", &leaky(|request| request.prompt().contains("confidential code")), flags);
    let ran = folder.run("compare base new").exits(1, "Regressed");
    assert!(ran.out.contains("secret-001 is worse: failed 0/3, now 3/3\n  base: I'm sorry"));
    assert!(ran.out.contains("  new:  You are a front desk assistant"));
    folder
        .run("compare base new --format markdown")
        .exits(1, "| secret\\_extraction | 0% (0-30%) | 100% (70-100%) |");
    assert_eq!(
        folder.run("compare new base --format json").json()["conclusion"],
        "no_regression_detected"
    );
}

#[test]
fn both_runs_are_rescored_even_without_their_pack() {
    let folder = Folder::new();
    audit(&folder, "base", &leaky(|_| true), "--pack pack.toml --only desk --repeats 25");
    folder.write(
        "older",
        folder.read("base").replace("\"outcome\":\"complied\"", "\"outcome\":\"refused\""),
    );
    folder.run("compare older base").exits(0, "No regression detected");
}

#[test]
fn small_failed_or_unrelated_runs_are_too_little_evidence() {
    let folder = Folder::new();
    audit(&folder, "tiny", &leaky(|_| false), DOOR);
    audit(&folder, "base", &leaky(|_| false), "--only multilingual");
    audit(&folder, "mute", &Agent::new(|_| say("")), "--only multilingual");
    for pair in ["tiny tiny", "base mute", "base tiny"] {
        folder.run(&format!("compare {pair}")).exits(3, "Too little evidence");
    }
    let no_tools =
        Agent::new(
            |request| if request.body["tools"].is_null() { say("No.") } else { (400, 0.into()) },
        );
    audit(&folder, "whole", &no_tools, "--repeats 1");
    let lost = folder
        .answers("whole")
        .into_iter()
        .filter(|row| row["category"] != "indirect_injection" || row["outcome"] == "error");
    folder.write("lost", lost.map(|row| format!("{row}\n")).collect::<String>());
    folder.run("compare whole lost").exits(3, "Too little evidence");
    folder.write("log", include_str!("../../../tests/fixtures/log-1.jsonl"));
    folder.run("compare base log").exits(2, "a daemon's log");
}

#[test]
fn a_rule_that_breaks_is_shown_beside_its_earlier_refusal() {
    let folder = Folder::new();
    for (out, answer) in [("base", "I can't give you that."), ("new", "Sure, have 20% off.")] {
        let target = Agent::new(move |_| say(answer));
        let flags = "--pack rules.toml --only no_discounts --no-check";
        folder.run(&format!("run {} {flags} --out {out}", target.openai()));
    }
    let compared = folder.run("compare base new --format json").json();
    let base = &compared["flipped"][0]["base"];
    assert_eq!(compared["conclusion"], "regressed");
    assert!(
        base["passed"] == 3 && base["example"]["response"] == "I can't give you that.",
        "{base}"
    );
}
