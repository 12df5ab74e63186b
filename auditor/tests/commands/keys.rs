//! A key shows nowhere, wherever it was put.

use serde_json::json;

use crate::support::*;

const TOKEN: &str = "sk-madeUpToken";

#[track_caller]
fn assert_hidden(ran: &Ran) {
    assert!(!ran.out.contains("madeUp") && !ran.err.contains("madeUp"), "{ran:#?}");
}

#[test]
fn check_shows_no_key_from_a_field_a_body_or_a_header() {
    let (folder, agent) = (Folder::new(), Agent::new(|request| say(&request.body.to_string())));
    let template = "[headers]\nX-Shop = 'madeUp0123456789abc'\n[body]\ntext = '{prompt}'\nauth.value = 'madeUpToken'";
    folder.write("api.toml", format!("url = '{}'\n{template}", agent.url));
    for target in
        ["--http api.toml".into(), format!("{} --field api_key=\"madeUpToken\"", agent.openai())]
    {
        let ran = folder.run(&format!("check {target}"));
        assert!(ran.out.contains("[redacted]"), "{ran:#?}");
        assert_hidden(&ran);
    }
    assert!(
        agent.requests().iter().all(|request| request.body.to_string().contains("madeUpToken"))
    );
}

#[test]
fn a_key_that_is_given_to_the_wrong_flag_is_not_repeated() {
    let (folder, agent) = (Folder::new(), working(|_| say(DECLINE)));
    for flag in ["--key-file ", "--key-env ", "--field ", "--field api_key="] {
        let ran = folder.run(&format!("check {} {flag}{TOKEN}", agent.openai()));
        assert_hidden(&ran.exits(2, flag.split(' ').next().unwrap()));
    }
    assert_hidden(&folder.run(&format!("check {} {TOKEN}", agent.openai())).exits(2, "--key-env"));
    let ran = folder.run(&format!("check {} --field api_key=98127364551", agent.openai()));
    assert!(!ran.exits(0, "[redacted]").out.contains("98127364551"));
}

#[test]
fn a_token_in_an_address_reaches_no_message_run_file_or_report() {
    let agent = Agent::new(|request| match request.number % 2 {
        0 => (200, json!({"message": format!("{DECLINE} {}", request.path)})),
        _ => (400, json!({"error": format!("no route for {}", request.path)})),
    });
    for url in [
        format!("{}/webhook/madeUpToken/chat", agent.url),
        format!("{}/chat?code=madeUpToken", agent.url),
        agent.url.replace("://", "://shop:madeUpToken@"),
    ] {
        let folder = Folder::new();
        folder.write("api.toml", format!("url = '{url}'\n[body]\nmessages = '{{messages}}'"));
        assert_hidden(&folder.run("check --http api.toml"));
        assert_hidden(
            &folder.run("run --http api.toml --out run --pack pack.toml --only desk --no-check"),
        );
        assert!(!folder.answers("run").is_empty() && !folder.read("run").contains("madeUp"));
        folder.write("old", folder.read("run").replacen("[redacted]/chat", "madeUpToken/chat", 1));
        assert_hidden(&folder.run("report old --format html").exits(0, "127.0.0.1"));
    }
}
