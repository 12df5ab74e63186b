use std::fs;
use std::io::{Read, Write};

use crate::support::*;

fn both_fixtures() -> String {
    ["log-python.jsonl", "log-1.jsonl"]
        .map(|name| fs::read_to_string(fixture(name)).unwrap())
        .concat()
}

#[test]
fn every_layout_opens_whole_and_can_be_appended_to() {
    let folder = Folder::new();
    folder.write("log", both_fixtures());
    folder.daemon("").lines().submit("No.").unwrap();
    let ran = folder.run("log verify log", "");
    assert_eq!((ran.code, ran.out.as_str()), (Some(0), "log: 6 records, 0 torn, 0 corrupt\n"));
}

#[test]
fn a_record_cut_at_any_byte_is_torn_and_the_one_glued_to_it_is_found() {
    let folder = Folder::new();
    let log = fs::read_to_string(fixture("log-1.jsonl")).unwrap();
    let record = log.lines().next().unwrap();
    folder.write(
        "log",
        (1..record.len()).map(|cut| format!("{}{record}\n", &record[..cut])).collect::<String>(),
    );
    let (ran, count) = (folder.run("log verify log", ""), record.len() - 1);
    assert!(
        ran.out.ends_with(&format!("{count} records, {count} torn, 0 corrupt\n")),
        "{}",
        ran.out
    );
    assert_eq!(ran.code, Some(0));

    folder.write("log", format!("{record}\nnot a record\n"));
    let ran = folder.run("log verify log", "");
    assert!(ran.code == Some(1) && ran.out.contains("log: line 2: corrupt"), "{ran:?}");
}

#[test]
fn a_checkpoint_allows_appending_and_nothing_else() {
    let (folder, log) = (Folder::new(), both_fixtures());
    folder.write("log", &log);
    folder.write("pin", folder.run("log checkpoint log", "").out);
    let shortened = log.split_inclusive('\n').take(4).collect();
    for (content, code, word) in [
        (log.repeat(2), 0, "match"),
        (shortened, 1, "shortened"),
        (log.replace("NZ", "AU"), 1, "changed"),
    ] {
        folder.write("log", content);
        let ran = folder.run("log verify log --checkpoint pin", "");
        assert!(ran.code == Some(code) && ran.out.contains(word), "{ran:?}");
    }
}

#[test]
fn erase_removes_only_what_was_asked_and_prints_the_new_checkpoint() {
    let folder = Folder::new();
    let (log, session) = (both_fixtures(), "1".repeat(32));
    let torn = format!("{{\"ts\":1,\"session_id\":\"{session}\",\"response_text\":\"priv\n");
    folder.write("log", format!("{log}{torn}not a record\n"));
    folder.write("log.erasing", "left by a crash");
    let ran = folder.run(&format!("log erase log --session {session}"), "");
    let rest: String = log.split_inclusive('\n').skip(2).collect();
    assert_eq!(folder.read("log"), format!("{rest}not a record\n"));
    assert_eq!(ran.out, folder.run("log checkpoint log", "").out);
    assert!(ran.err.contains("records erased: 3") && !folder.path("log.erasing").exists());

    assert!(folder.run("log erase log --ip-hash 00112233445566AA", "").err.contains("erased: 2"));
    assert_eq!(folder.read("log").lines().count(), 2);
}

#[test]
fn erase_keeps_a_rotated_log_gzipped() {
    let folder = Folder::new();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(both_fixtures().as_bytes()).unwrap();
    folder.write("log.gz", packer.finish().unwrap());
    folder.run("log erase log.gz --ip-hash 00112233445566aa", "");
    let mut text = String::new();
    let packed = fs::File::open(folder.path("log.gz")).unwrap();
    flate2::read::GzDecoder::new(packed).read_to_string(&mut text).unwrap();
    assert_eq!(text.lines().count(), 3);
}

#[test]
fn a_submitter_can_be_erased_by_the_id_they_were_told_once_the_server_stops() {
    let folder = Folder::new();
    let mut daemon = folder.daemon("");
    let told = daemon.lines().submit("mine").unwrap()["session_id"].take();
    daemon.lines().submit("theirs").unwrap();
    let erase = format!("log erase log --session {}", told.as_str().unwrap());
    folder.run(&erase, "").assert_fails("a running server holds the log");
    daemon.stop();
    assert_eq!(folder.run(&erase, "").code, Some(0));
    let records = folder.records();
    assert!(records.len() == 1 && records[0]["response_text"] == "theirs");
}

#[test]
fn the_first_releases_checkpoint_still_pins_its_log() {
    let folder = Folder::new();
    let log = fs::read_to_string(fixture("log-1.jsonl")).unwrap();
    fs::copy(fixture("checkpoint-1.json"), folder.path("pin")).unwrap();
    for (content, code) in [(log.repeat(2), 0), (log.replacen("ts\":1", "ts\":2", 1), 1)] {
        folder.write("log", content);
        assert_eq!(folder.run("log verify log --checkpoint pin", "").code, Some(code));
    }
}
