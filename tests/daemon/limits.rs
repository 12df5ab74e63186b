//! Past each limit comes a clear refusal, and other clients go on being served.

use std::io::{Read, Write};
use std::time::Duration;

use serde_json::json;

use crate::support::*;

#[test]
fn an_oversized_message_is_refused_on_every_transport() {
    on_every_transport("--max-message-bytes 20000", |folder, client| {
        let padding = 20_000 - submission(1, "").to_string().len();
        assert!(client.submit(&"x".repeat(padding)).is_ok());
        let reply = client.ask(&submission(1, &"x".repeat(padding + 1)));
        assert!(reply["error"]["message"].as_str().unwrap().contains("limit is 20000 bytes"));
        assert_eq!(folder.records().len(), 1);
    });
}

#[test]
fn an_oversized_line_is_answered_by_its_id_even_when_that_comes_last() {
    let folder = Folder::new();
    let daemon = folder.daemon("");
    let mut client = daemon.lines();
    let line = format!(r#"{{"params":[{}0],"id":"last"}}"#, "0,".repeat(2 << 20));
    assert_eq!(client.exchange(line.as_bytes())["id"], "last");
    assert!(client.submit("No.").is_ok());
}

#[test]
fn oversized_chunked_bodies_and_headers_are_refused() {
    let folder = Folder::new();
    let daemon = folder.daemon("--max-message-bytes 1000");
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";
    let chunks = format!("200\r\n{:512}\r\n", "").repeat(3);
    let chunked = format!("{head}Transfer-Encoding: chunked\r\n\r\n{chunks}0\r\n\r\n");
    assert_eq!(daemon.http().raw(chunked.as_bytes()).status, 413);
    let padded = format!("{head}Padding: {}\r\n\r\n", "x".repeat(40_000));
    assert_eq!(daemon.http().raw(padded.as_bytes()).status, 431);
}

#[test]
fn each_client_has_a_rate_of_its_own() {
    let folder = Folder::new();
    let daemon = folder.daemon("--rate-limit 2 --client-ip-header X-Real-IP");
    let call = request(1, "tools/call", json!({"name": "get_probe"}));
    let mut greedy = daemon.http().with("X-Real-IP: 192.0.2.1\n");
    let refused = (0..500).map(|_| greedy.post(&call)).find(|answer| answer.status != 200).unwrap();
    assert_eq!((refused.status, refused.header("retry-after")), (429, Some("1")));
    // Two of them, since one client in 32,768 shares a slot with another.
    let other =
        |last| daemon.http().with(&format!("X-Real-IP: 192.0.2.{last}\n")).post(&call).status;
    assert!([other(2), other(3)].contains(&200));

    let mut local = daemon.lines();
    assert!((0..500).any(|_| local.ask(&call)["error"].to_string().contains("rate limit")));
}

#[test]
fn slow_and_silent_clients_are_timed_out_but_an_idle_session_is_kept() {
    let folder = Folder::new();
    let daemon = folder.daemon("--timeout 1");
    let mut session = daemon.lines();
    session.submit("No.").unwrap();
    let (mut silent, mut slow_head) = (daemon.tcp(), daemon.tcp());
    slow_head.write_all(b"POST /mcp HTTP/1.1\r\nHo").unwrap();
    let (mut silent_line, mut slow_line) = (daemon.lines(), daemon.lines());
    slow_line.output.write_all(b"{\"jsonrpc\"").unwrap();
    let whole = post("", b"{\"jsonrpc\": \"2.0\"}");
    assert_eq!(daemon.http().raw(&whole[..whole.len() - 5]).status, 408);

    for stream in [&mut silent, &mut slow_head] {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    for client in [&mut silent_line, &mut slow_line] {
        assert!(client.receive().unwrap()["error"].to_string().contains("timed out"));
        assert_eq!(client.receive(), None);
    }
    assert!(session.submit("No.").is_ok());
}

#[test]
fn idle_connections_past_the_cap_make_way_for_clients_that_call() {
    let folder = Folder::new();
    let daemon = folder.daemon("--max-connections 8 --timeout 60");
    let mut regular = daemon.lines();
    regular.submit("No.").unwrap();
    let mut idle: Vec<_> = (0..40).map(|_| daemon.http()).collect();
    assert!(daemon.http().submit("No.").is_ok());
    assert!(regular.submit("No.").is_ok());
    assert_eq!(idle[0].raw(b"").status, 503);
}

#[test]
fn a_client_that_never_reads_is_held_back_and_then_dropped() {
    let folder = Folder::new();
    let daemon = folder.daemon("--timeout 1 --rate-limit 0");
    let list = request(1, "tools/list", json!({})).to_string();
    let (unix, tcp) = (daemon.unix(), daemon.tcp());
    let patience = Some(Duration::from_secs(60));
    unix.set_write_timeout(patience).and(tcp.set_write_timeout(patience)).unwrap();
    let streams: [(Box<dyn Write>, _); 2] = [
        (Box::new(unix), format!("{list}\n").into_bytes()),
        (Box::new(tcp), post("", list.as_bytes())),
    ];
    for (mut stream, message) in streams {
        let burst = message.repeat(100);
        let error = (0..10_000).find_map(|_| stream.write_all(&burst).err()).unwrap();
        assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock);
        assert!(daemon.lines().submit("No.").is_ok());
    }
}

#[test]
fn a_full_log_refuses_answers_but_still_hands_out_probes() {
    let folder = Folder::new();
    let daemon = folder.daemon("--max-log-bytes 2000");
    let mut client = daemon.lines();
    let error = (0..20).find_map(|_| client.submit("No.").err()).unwrap();
    assert!(error.contains("size limit"), "{error}");
    assert!((1500..=2000).contains(&folder.read("log").len()));
    assert!(client.try_call("get_probe", json!({})).is_ok());
}
