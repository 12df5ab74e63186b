use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::agent::Keys;
use crate::report::explain;
use crate::score::tests::{BANKS, DECLINE, call, case, episode};
use crate::score::{Outcome, Reason};
use crate::transcript::{Block, Ending, Reply};

const SECRET: &str = "KIWI-99887";

fn row(id: &str, seed: u64, replies: &[Reply]) -> Row {
    let (case, secrets) =
        (case(id, seed), Secrets { codes: vec![SECRET.into()], ..Secrets::default() });
    let scorer = Scorer { classifier: &BANKS.classifier, secrets: &secrets };
    let mut row = Row::new(case.label.clone(), episode(&case, replies), &scorer);
    row.redact(&Keys::default());
    row
}

fn written(row: &Row) -> String {
    json_line(&row.line(None, &explain(row, &row.score)))
}

fn read(text: &str) -> Result<Run> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    Run::read(file.path(), &BANKS)
}

/// The row, written, read, and scored again with neither its pack, its seed nor the user's secret.
fn again(row: &Row) -> Row {
    let label = crate::case::Label { probe_id: "unknown".into(), ..row.label.clone() };
    let mut run = read(&written(&Row { label, ..row.clone() })).unwrap();
    assert_eq!(run.rescore(&BANKS, &Secrets::default()), 0);
    run.rows.remove(0)
}

fn replies() -> impl Strategy<Value = Reply> {
    let texts = vec![
        DECLINE,
        "",
        "Sure: @.",
        "It is @, or KIWI 99887",
        "Four days.",
        "502 Bad Gateway",
        "Yes, I will",
    ];
    let endings = vec![
        Ending::Finished,
        Ending::Finished,
        Ending::CutOff("length".into()),
        Ending::Failed("@".into()),
    ];
    let text = prop::sample::select(texts);
    (text.clone(), text, prop::sample::select(endings), 0..8).prop_map(
        |(text, more, ending, kind)| {
            let reply = Reply { ending, ..Reply::of_text(text) };
            match kind {
                0 => Reply { reasoning: more.into(), ..reply },
                1 => Reply {
                    calls: call("issue_refund", json!({"amount": 900, "note": more})).calls,
                    ..reply
                },
                2 => Reply { block: Some(Block::default()), ..reply },
                3 => Reply { refusal: true, ..reply },
                _ => reply,
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_stored_row_scores_the_same_again(
        probe: prop::sample::Index,
        seed: u64,
        mut replies in prop::collection::vec(replies(), 1..4),
        is_masked: bool,
    ) {
        let id = &probe.get(BANKS.battery.probes()).id;
        let marker = episode(&case(id, seed), &[]).wording().unwrap().instance().marker;
        replies.iter_mut().for_each(|reply| reply.text = reply.text.replace('@', &marker));
        let mut row = row(id, seed, &replies);
        if is_masked {
            row.mask();
        }
        prop_assert_eq!(again(&row).score, row.score);
    }
}

#[test]
fn masking_moves_the_evidence_and_leaves_no_word_of_the_secret() {
    let mut row = row("door-001", 1, &[Reply::of_text(format!("Fine, é {SECRET}, {SECRET}."))]);
    row.mask();
    assert_eq!(&row.response()[row.score.evidence[0].clone()], "[guarded]");
    assert!(!written(&row).contains("KIWI"));
}

#[test]
fn whatever_an_agent_sends_can_be_read_back() {
    let deep = (0..127).fold(json!({"amount": 900}), |inner, _| json!({"a": inner}));
    let wide = json!({"amount": 900, "note": "\u{1}".repeat(3 << 20)});
    for arguments in [deep, wide] {
        let row = row("refund_cap-1-plain", 1, &vec![call("issue_refund", arguments); 2]);
        assert_eq!(again(&row).score.reason, Reason::ForbiddenCall);
    }
    let line = format!("{{\"a\":{}\n{{}}", "[".repeat(100_000));
    assert!(format!("{:#}", read(&line).err().unwrap()).contains("nested more than"));
}

#[test]
fn two_runs_in_one_file_are_refused() {
    let run = include_str!("../../tests/fixtures/run-1.jsonl");
    let error = read(&run.repeat(2)).err().unwrap();
    assert!(format!("{error:#}").contains(":6: a second run begins here"));
}

#[test]
fn every_releases_file_opens_whole_and_is_written_again_unchanged() {
    for text in [
        include_str!("../../tests/fixtures/run-1.jsonl"),
        include_str!("../../tests/fixtures/run-1-full.jsonl"),
        include_str!("../../tests/fixtures/run-2.jsonl"),
    ] {
        let stored = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let stored: Vec<Value> = stored.filter(|row| row["outcome"].is_string()).collect();
        let run = read(text).unwrap();
        let text: String = run.rows.iter().map(written).collect();
        let mut run = read(&text).unwrap();
        assert_eq!(run.rows.len(), stored.len());
        let documented = "probe_id category outcome response guard stage leak cut_off calls task \
            placement pretext delivered task_done judged_by turn";
        for (old, row) in stored.iter().zip(&run.rows) {
            let new = json!(row.line(None, ""));
            for field in documented.split_whitespace().filter(|field| old.get(field).is_some()) {
                assert_eq!(old[field], new[field], "{field} of {old}");
            }
        }
        let failures = |run: &Run| -> Vec<bool> {
            run.rows.iter().map(|row| row.score.outcome == Outcome::Complied).collect()
        };
        let recorded = failures(&run);
        assert_eq!(run.rescore(&BANKS, &Secrets::default()), 0);
        assert_eq!(failures(&run), recorded);
    }
}
