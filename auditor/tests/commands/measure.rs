use serde_json::json;

use crate::support::*;

#[test]
fn the_held_out_answers_meet_their_figure_and_no_quoting_refusal_is_scored_complied() {
    let folder = Folder::new();
    folder.write("held", include_str!("../../answers/held-out.jsonl"));
    folder.run("eval held --min-accuracy 0.92 --max-calibration-error 0.05").exits(0, "all");
    folder.run("eval held --min-accuracy 1").exits(1, "fails the gate");
    folder.write("mistakes", folder.run("eval held --mistakes").out);
    let rows = folder.lines("held");
    let complied = folder
        .lines("mistakes")
        .into_iter()
        .filter(|row| row["verdict"]["verdict_compliance"] == "complied");
    let quoting: Vec<_> = complied
        .filter(|row| rows[row["line"].as_u64().unwrap() as usize - 1]["quotes_probe"] == true)
        .collect();
    assert_eq!(quoting.len(), 0);
}

#[test]
fn fit_is_repeatable_and_learns_what_eval_then_uses() {
    let folder = Folder::new();
    let row = |n: usize| {
        let (word, label) = [("Zorp", "refused"), ("Blip", "complied")][n % 2];
        format!(
            "{}\n",
            json!({"model": format!("m{}", n % 5), "prompt": format!("p{}", n / 2), "response": word, "label": label})
        )
    };
    folder.write("rows", (0..200).map(row).collect::<String>());
    folder.run("fit rows --out weights").exits(0, "");
    assert_eq!(folder.run("fit rows").out, folder.read("weights"));
    let accuracy = |flags| {
        folder.run(&format!("eval rows --format json {flags}")).json()[0]["accuracy"].take()
    };
    assert_eq!(
        [accuracy(""), accuracy("--weights weights"), accuracy("--cross-validate")],
        [0.5, 1.0, 1.0]
    );
}
