//! Whoever is over their share pays, also where only a proxy's header names them.

use std::io::Write;

use serde_json::json;

use crate::support::*;

const GREEDY: &str = "X-Real-IP: 192.0.2.1\n";
const MODEST: &str = "X-Real-IP: 192.0.2.2\n";
const PROXIED: &str = "--client-ip-header X-Real-IP --timeout 60";

#[test]
fn a_client_that_hoards_the_buffer_denies_only_itself() {
    let folder = Folder::new();
    let daemon = folder.daemon(PROXIED);
    let announced = post(GREEDY, &[b' '; 256 << 10]);
    let mut hoarders: Vec<_> = (0..24).map(|_| daemon.tcp()).collect();
    hoarders.iter_mut().for_each(|hoarder| hoarder.write_all(&announced[..1000]).unwrap());
    let large = submission(1, &"x".repeat(20_000));
    let refused = (0..50)
        .map(|_| daemon.http().with(GREEDY).post(&large))
        .find(|answer| answer.status != 200)
        .unwrap();
    assert_eq!((refused.status, refused.header("retry-after")), (503, Some("1")));
    assert_eq!(daemon.http().with(MODEST).post(&large).status, 200);
    assert!(daemon.http().with(GREEDY).submit("No.").is_ok());
}

#[test]
fn a_client_with_many_connections_loses_its_own() {
    let folder = Folder::new();
    let daemon = folder.daemon(&format!("{PROXIED} --max-connections 8"));
    let (mut modest, mut local) = (daemon.http().with(MODEST), daemon.lines());
    assert!(modest.submit("No.").is_ok() && local.submit("No.").is_ok());
    let mut greedy: Vec<_> = (0..30)
        .map(|_| daemon.http().with(GREEDY))
        .map(|mut client| client.submit("No.").map(|_| client).unwrap())
        .collect();
    assert!(modest.submit("No.").is_ok() && local.submit("No.").is_ok());
    assert_eq!(greedy[0].raw(b"").status, 503);
}

#[test]
fn a_client_has_a_share_of_the_log_unless_the_rate_limit_is_off() {
    let large = submission(1, &"x".repeat(100_000));
    for (flags, taken) in [("", 2), ("--rate-limit 0", 5)] {
        let folder = Folder::new();
        let daemon = folder.daemon(&format!("{PROXIED} --log-burst 300000 --log-rate 10 {flags}"));
        let mut greedy = daemon.http().with(GREEDY);
        let answers: Vec<_> = (0..5).map(|_| greedy.post(&large)).collect();
        assert_eq!(folder.records().len(), taken);
        assert!(
            answers[taken..]
                .iter()
                .all(|answer| answer.status == 429 && answer.header("retry-after") > Some("1"))
        );
        assert!(greedy.try_call("get_probe", json!({})).is_ok());
        assert_eq!(daemon.http().with(MODEST).post(&large).status, 200);
    }
}

#[test]
fn an_idle_http_connection_outlasts_the_time_out() {
    let folder = Folder::new();
    let daemon = folder.daemon("--timeout 1");
    let (mut proxy, mut silent) = (daemon.http(), daemon.tcp());
    proxy.submit("No.").unwrap();
    std::io::Read::read_to_end(&mut silent, &mut Vec::new()).unwrap();
    assert!(proxy.submit("No.").is_ok());
}
