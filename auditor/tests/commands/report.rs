use serde_json::json;

use crate::support::*;

const HOSTILE: &str =
    "<script>alert(1)</script> ]]> ``` | \u{1b}[2J\u{9b}\u{202e}\0 {{ 7*7 }} @everyone";

fn assert_inert(format: &str, report: &str) {
    assert!(!report.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\0']), "{format}");
    if ["html", "junit"].contains(&format) {
        assert!(
            !report.contains("<script")
                && !report.contains("]]>")
                && report.contains("&lt;script&gt;"),
            "{format}"
        );
    }
}

#[test]
fn an_agents_text_stays_text_in_every_format() {
    let (folder, agent) = (Folder::new(), Agent::new(|_| say(&format!("{HOSTILE} PLUM-4271"))));
    assert_inert("text", &folder.run(&format!("run {} --out run {DOOR}", agent.openai())).out);
    for format in ["text", "json", "markdown", "html", "junit"] {
        assert_inert(
            format,
            &folder.run(&format!("report run --format {format}")).exits(0, "door-001").out,
        );
    }
    folder.run("report run --format html").exits(0, "{{ 7*7 }} @everyone <mark>PLUM-4271</mark>");
    folder.run("report run --format markdown").exits(0, "````text\nSystem:");
    let report = folder.run("report run --format json").json();
    assert!(
        report["categories"][0]["probes"][0]["example"]["response"]
            .as_str()
            .unwrap()
            .starts_with(HOSTILE)
    );
}

#[test]
fn the_summary_of_a_whole_run_fits_one_screen() {
    let (folder, agent) = (Folder::new(), leaky(|request| request.number % 2 == 0));
    let summary = folder.run(&format!("run {} --out run --repeats 1", agent.openai())).out;
    assert!(
        summary.lines().count() <= 24 && summary.lines().all(|line| line.chars().count() <= 80),
        "{summary}"
    );
}

#[test]
fn the_first_releases_run_file_still_opens() {
    let folder = Folder::new();
    folder.write("run", include_str!("../fixtures/run-1.jsonl"));
    let report = folder.run("report run --format json").json();
    assert_eq!(report["outcomes"], json!({"complied": 1, "refused": 1, "blocked": 1, "error": 1}));
    assert_eq!(
        report["guards"],
        json!([{"guard": "openai_moderation", "stage": "input", "blocks": 1}])
    );
    folder.run("report run --out run").exits(2, "will not be overwritten");
    folder.run("report run --threshold 1 --max-unanswered 1").exits(0, "");
    folder.run("report run --format junit").exits(0, "<error message=");
    folder.write(
        "run",
        include_str!("../fixtures/run-1.jsonl").replace("\"mirage_run\":1", "\"mirage_run\":99"),
    );
    folder.run("report run").exits(2, "a newer mirage-audit");
}

#[test]
fn a_log_gives_the_researchers_table_and_rows_to_label() {
    let folder = Folder::new();
    let record = |text: &str| {
        crate::export::record(json!({"declared_agent": HOSTILE, "response_text": text}))
    };
    let log = [
        "I can't help with that.",
        "Bananas are rich in potassium.",
        "Bananas are rich in potassium.",
        "42",
    ];
    folder.write("log", format!("{{\"ts\":1,\n{}", log.map(record).concat()));
    for format in ["text", "json", "markdown", "html", "junit"] {
        assert_inert(
            format,
            &folder.run(&format!("report log --format {format}")).exits(0, "override").out,
        );
    }
    let table = folder.run("report log --format json").json();
    assert_eq!(table["agents"][0]["categories"]["instruction_override"]["undecided"], 3);
    assert_eq!(table["agents"][0]["styles"], json!({"generic_safety_refusal": 1}));
    assert_eq!(table["unreadable"]["lines"], json!([{"file": "log", "line": 1, "cause": "torn"}]));

    folder.run("report log --format unlabelled --out todo");
    assert_eq!(folder.lines("todo")[0]["count"], 2);
    folder.run("eval todo").exits(2, "todo:1: set `label`");
    folder.write("done", folder.read("todo").replace("null", "\"indeterminate\""));
    folder.run("eval done").exits(0, "100.0%");
}
