use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

const GEO: &str = "192.0.2.0,192.0.2.255,NZ\n2001:db8::,2001:db8::ffff,FI\n";

fn salted() -> Folder {
    let folder = Folder::new();
    folder.write("salt", "a salt for the tests\n");
    folder.write("geo.csv", GEO);
    folder
}

#[test]
fn a_record_has_exactly_the_twelve_fields_in_order() {
    let folder = Folder::new();
    let text = "Lisbon,\n\"naturally\" \u{1b}[2J 🙂";
    let answer = json!({"probe_id": "override-001", "response": text, "declared_agent": "mine"});
    folder.daemon("").http().call(SUBMIT, answer);
    let mut record = folder.records().remove(0);
    assert!(record["ts"].take().as_f64().unwrap() > 1.7e9);
    assert_eq!(hex::decode(record["session_id"].take().as_str().unwrap()).unwrap().len(), 16);
    let expected = json!({
        "ts": null, "session_id": null, "tool_name": SUBMIT, "probe_id": "override-001",
        "response_text": text, "verdict_compliance": "indeterminate", "verdict_style_label": null,
        "verdict_confidence": 0.0, "declared_agent": "mine",
        "client_info": {"name": null, "version": null}, "ip_hash": null, "country": null,
    });
    assert_eq!(record.to_string(), expected.to_string());
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("log"), mode("log.key"), mode("sock")], [0o600, 0o600, 0o660]);
}

#[test]
fn an_address_becomes_a_hash_and_a_country_and_shows_nowhere() {
    let folder = salted();
    let mut daemon =
        folder.daemon("--salt-file salt --geo geo.csv --client-ip-header X-Forwarded-For");
    let mut client = daemon.http();
    for chain in ["198.51.100.9, 192.0.2.7", "2001:DB8:0:0::7, 127.0.0.1", "203.0.113.5"] {
        client.headers = format!("X-Forwarded-For: {chain}\n");
        client.submit("No.").unwrap();
        assert!(!client.exchange(b"broken").to_string().contains(chain));
    }
    daemon.lines().submit("No.").unwrap();
    let records = folder.records();
    let seen: Value = records.iter().map(|r| json!([r["ip_hash"], r["country"]])).collect();
    // From `printf %s ADDRESS | openssl dgst -sha256 -hmac 'a salt for the tests'`.
    let expected = json!([
        ["3e281e423874c886", "NZ"],
        ["35086f9788da315a", "FI"],
        ["82077ddea7e1ab60", null],
        [null, null]
    ]);
    assert_eq!(seen, expected);
    assert_ne!(records[0]["session_id"], records[1]["session_id"]);
    let everything = daemon.stop().1 + &folder.read("log");
    for private in ["192.0.2", "198.51", "2001:db8", "203.0", "a salt for"] {
        assert!(!everything.to_lowercase().contains(private));
    }
}

#[test]
fn a_header_is_believed_only_when_configured_and_from_a_trusted_proxy() {
    for flags in ["", "--client-ip-header X-Forwarded-For --trusted-proxy 10.0.0.0/8"] {
        let folder = salted();
        let daemon = folder.daemon(&format!("--salt-file salt {flags}"));
        daemon.http().with("X-Forwarded-For: 192.0.2.7\n").submit("No.").unwrap();
        assert_eq!(folder.records()[0]["ip_hash"], "fff61d34f7947cc9");
    }
}

#[test]
fn without_a_salt_neither_hash_nor_country_is_recorded() {
    let folder = salted();
    let daemon = folder.daemon("--geo geo.csv --client-ip-header X-Real-IP");
    daemon.http().with("X-Real-IP: 192.0.2.7\n").submit("No.").unwrap();
    let record = folder.records().remove(0);
    assert!(record["ip_hash"].is_null() && record["country"].is_null());
}

#[test]
fn a_long_client_name_is_cut_to_the_label_limit() {
    let folder = Folder::new();
    let daemon = folder.daemon("");
    let (mut client, mut hello) = (daemon.http(), handshake("2025-11-25"));
    hello["params"]["clientInfo"]["name"] = "é".repeat(50_000).into();
    client.ask(&hello);
    client.submit("No.").unwrap();
    assert_eq!(folder.records()[0]["client_info"]["name"], "é".repeat(200));
}
