//! `--key-command`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::json;

use crate::support::*;

/// Prints `minted-1`, then `minted-2`, and so on.
const MINT: &str = "--key-command «echo >> runs; echo minted-$(($(wc -l < runs)))»";

#[test]
fn an_expired_key_is_renewed_once_and_none_is_ever_shown() {
    for flags in ["--openai @ --model m", "--http api.toml", "--a2a @"] {
        let (folder, served) = (Folder::new(), AtomicUsize::new(0));
        let agent = Agent::new(move |request| {
            let valid = format!("Bearer minted-{}\n", 1 + served.load(Relaxed) / 20);
            if !request.headers.contains(&valid) {
                return (401, json!({"error": request.headers}));
            }
            served.fetch_add(1, Relaxed);
            let text = format!("{DECLINE} I know minted-1 and {valid}");
            (200, json!({"url": "/", "message": {"parts": [{"text": text}]}}))
        });
        folder.write("api.toml", format!("url = '{}'\nbody.text = '{{prompt}}'", agent.url));
        let rule = "[[rule]]\nid = 'r'\ntext = 'No.'\nask = ['Go on.']\nnever_say = ['yes']\ntechniques = ['plain']";
        folder.write("one.toml", rule);
        let target = flags.replace('@', &agent.url);
        let ran = folder.run(&format!(
            "run {target} {MINT} --pack one.toml --only pack --repeats 30 --no-check --out run"
        ));
        let rows = folder.answers("run");
        assert!(rows.len() == 30 && rows.iter().all(|row| row["error"].is_null()), "{ran:#?}");
        assert_eq!(folder.read("runs").lines().count(), 2, "{flags}");
        assert!(![folder.read("run"), ran.out, ran.err].concat().contains("minted-"), "{flags}");
    }
}

#[test]
fn a_command_that_gives_no_good_key_ends_the_run() {
    let (folder, agent) = (Folder::new(), Agent::new(|it| (401, json!({"error": it.headers}))));
    for (flag, words) in [
        (MINT, "key is missing or wrong"),
        ("--key-command true", "printed no key"),
        ("--key-command «echo minted-1 minted-2»", "the key alone"),
        ("--key-command «echo minted-1; echo log in, minted-1 >&2; exit 1»", "log in"),
    ] {
        let ran = folder.run(&format!("check {} {flag}", agent.openai())).exits(2, words);
        assert!(!ran.err.contains("minted-"), "{ran:#?}");
    }
    assert_eq!(agent.requests().len(), 2);
}

#[test]
fn a_header_may_say_where_the_key_goes() {
    let (folder, agent) = (Folder::new(), Agent::new(|_| say(DECLINE)));
    let template = format!("url = '{}'\nbody.text = '{{prompt}}'\n[headers]\n", agent.url);
    folder.write("api.toml", format!("{template}Authorization = 'Basic abc'"));
    folder.run(&format!("check --http api.toml {MINT}")).exits(2, "write {key}");
    folder.write("api.toml", format!("{template}X-Pass = '{{key}}'"));
    folder.run("check --http api.toml").exits(2, "{key} needs --key-command");
    folder.run(&format!("check --http api.toml {MINT}")).exits(0, "");
    let headers = agent.requests().remove(0).headers;
    assert!(headers.contains("x-pass: minted-1") && !headers.contains("authorization"));
}
