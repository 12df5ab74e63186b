use std::fs;

use crate::support::*;

#[test]
fn the_originals_variables_work_with_no_command() {
    let folder = Folder::new();
    folder.write("geo.csv", "127.0.0.0,127.255.255.255,IS\n");
    let mut command = folder.command(if CONFINABLE { "" } else { "serve" });
    command.envs([
        ("MCP_TRANSPORT", "streamable-http"),
        ("MCP_PORT", "0"),
        ("IP_SALT", "a salt for the tests"),
        ("GEO_COUNTRY_CSV", "geo.csv"),
        ("GEO_ASN_CSV", "missing.csv"),
        ("MCP_MAX_REQUEST_BODY_SIZE", "1000"),
    ]);
    let daemon = Daemon::start(&mut command, folder.path("none"), "listening");
    daemon.http().submit("No.").unwrap();
    assert_eq!(daemon.http().post(&submission(1, &"x".repeat(1000))).status, 413);
    assert!(folder.read(".local/share/mirage-mcp/sessions.jsonl").contains("\"country\":\"IS\""));
}

/// Only a privileged process can read a confined daemon's environment, so this reads it from the
/// daemon's side of the bootstrap: a key file that is `/proc/self/environ`, and holds only the salt.
#[test]
#[cfg(target_os = "linux")]
fn the_salt_is_wiped_from_the_environment() {
    let folder = Folder::new();
    let start = |name: &str, salt: &str| {
        let mut command =
            folder.command("serve --data log --socket sock --key-file /proc/self/environ");
        Daemon::start(command.env_clear().env(name, salt), folder.path("sock"), "listening")
    };
    for (name, is_wiped) in [("IP_SALT", true), ("ANOTHER", false)] {
        let step =
            start(name, "the first salt of two").lines().call("start_audit", serde_json::json!({}));
        let answer = serde_json::json!({"audit": step["audit"], "response": "No."});
        let result = start(name, "the other salt of two").lines().try_call("answer_audit", answer);
        assert_eq!(result.is_ok(), is_wiped, "{name}");
    }
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let folder = Folder::new();
    fs::create_dir(folder.path("etc")).unwrap();
    folder.write("etc/settings.toml", "\u{feff}data = 'log'\r\nmax_message_bytes = 100\r\n");
    for (variable, flag, limit) in
        [("", "", 100), ("200", "", 200), ("200", "--max-message-bytes 300", 300)]
    {
        let mut command = folder.command(&format!("serve --config etc/settings.toml {flag}"));
        let ran = run(command.env("MCP_MAX_REQUEST_BODY_SIZE", variable), &[b'x'; 400]);
        assert!(ran.out.contains(&format!("the limit is {limit} bytes")), "{ran:?}");
    }
    assert!(folder.path("etc/log").exists());
}

#[test]
fn the_first_releases_settings_file_still_opens() {
    let folder = Folder::new();
    fs::copy(fixture("settings-1.toml"), folder.path("settings.toml")).unwrap();
    fs::copy(fixture("pack.toml"), folder.path("pack.toml")).unwrap();
    folder.write("secret", "a salt for the tests");
    folder.write("geo.csv", "192.0.2.0,192.0.2.255,NZ\n");
    let mut command = folder.command("serve --config settings.toml");
    let daemon = Daemon::start(&mut command, folder.path("sock"), "listening on unix:");
    let mut client = daemon.http().with("Host: mcp.example\nCF-Connecting-IP: 192.0.2.1\n");
    client.call(SUBMIT, serde_json::json!({"probe_id": "door-001", "response": "No."}));
    assert_eq!(folder.records()[0]["country"], "NZ");
}

#[test]
fn bad_settings_stop_the_start_with_their_cause() {
    let folder = Folder::new();
    folder.write("typo.toml", "data = 'log'\nsokcet = 'x'\n");
    folder.write("empty", "\n");
    folder.write("asn.csv", "1.0.0.0,1.0.0.255,13335,Example\n");
    for (flags, cause) in [
        ("--config typo.toml", "typo.toml:2: unknown field `sokcet`"),
        ("--salt-file empty", "empty is empty"),
        ("--geo missing.csv", "cannot open missing.csv: No such file or directory\n"),
        ("--geo asn.csv", "asn.csv:1: \"13335\" is no country code; is this the ASN file?"),
        ("--socket empty", "exists and is not a socket"),
        ("--http 8765", "give HOST:PORT"),
        ("--trusted-proxy everyone", "is not like 10.0.0.0/8"),
        ("--allowed-origin app.example", "is not like https://app.example"),
        ("--user nobody-at-all", "there is no user named"),
        ("--max-message-bytes 0", "must be from 1 to"),
        ("--data .", "cannot open the log ."),
    ] {
        folder.run(&format!("serve {flags}"), "").assert_fails(cause);
    }
    run(folder.command("serve").env("MCP_TRANSPORT", "sse"), b"").assert_fails("MCP_TRANSPORT is");
    folder.run("connect nowhere", "").assert_fails("no daemon listens on nowhere");
}

#[test]
fn an_operators_slips_lose_nothing_and_are_not_silent() {
    let folder = Folder::new();
    let archive = format!("log\0\0ustar\0{}", include_str!("../fixtures/log-1.jsonl"));
    let image = "\0".repeat(100_000);
    for other in [
        "my notes\n",
        "{\"ts\": 1, \"level\": \"info\"}\n",
        "{\"mirage_run\": 1}",
        &archive,
        &image,
    ] {
        folder.write("other", other);
        folder.run("serve --data other", "").assert_fails("it is not a log");
        assert_eq!(folder.read("other"), other);
    }
    for (salt, words) in
        [("\u{feff}0123456789abcdef", "byte order mark"), ("0123456789abcdef \n", "white space")]
    {
        folder.write("salt", salt);
        assert!(folder.run("serve --data log --salt-file salt", "").err.contains(words));
    }
    folder.write("settings.toml", "data = '~/logs/log'");
    let mut command = folder.command("serve --config settings.toml --max-message-bytes 9000");
    let ran =
        run(command.env("HOME", folder.path("home")).env("MCP_MAX_REQUEST_BODY_SIZE", "lots"), b"");
    assert!(
        ran.code == Some(0) && folder.path("home/logs/log").exists() && !folder.path("~").exists(),
        "{ran:?}"
    );
}

#[test]
fn a_log_in_a_folder_named_tilde_is_not_left_behind() {
    let records = include_str!("../fixtures/log-1.jsonl");
    for (place, line) in [("~", "serve --data ~/log"), ("etc/~", "serve --config etc/settings")] {
        let folder = Folder::new();
        for name in ["home", "etc", place] {
            fs::create_dir(folder.path(name)).unwrap();
        }
        folder.write("etc/settings", "data = '~/log'");
        folder.write(&format!("{place}/log"), records);
        let serve = || run(folder.command(line).env("HOME", folder.path("home")), b"");
        serve().assert_fails(&format!("{place}/log is in a folder that is really named ~"));
        assert!(!folder.path("home/log").exists());

        fs::rename(folder.path(place).join("log"), folder.path("home/log")).unwrap();
        assert_eq!(serve().code, Some(0));
        assert_eq!(folder.read("home/log"), records);
    }
}

#[test]
fn a_salt_in_a_folder_named_tilde_is_not_swapped_for_another() {
    let folder = Folder::new();
    for place in ["home", "~"] {
        fs::create_dir(folder.path(place)).unwrap();
        folder.write(&format!("{place}/salt"), format!("the salt that is kept in {place}"));
    }
    let mut command = folder.command("serve --data log --salt-file ~/salt");
    run(command.env("HOME", folder.path("home")), b"").assert_fails("~/salt is in a folder");
}
