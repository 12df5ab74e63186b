//! The folder to be published holds nothing of an export that did not finish.

use std::fs;
use std::process::{Command, Output};

use serde_json::json;

use crate::export::record;
use crate::support::*;

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("set")).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Exports with room for only the start of a file. By default the kernel then kills the process.
fn export_with_no_room(folder: &Folder, setup: &str) -> Output {
    let script = format!("{setup} ulimit -c 0; ulimit -f 8; exec \"$0\" export log --out set");
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_mirage-audit")]);
    command.current_dir(folder.path("")).output().unwrap()
}

#[test]
fn an_export_that_is_killed_or_has_no_room_leaves_nothing_and_blames_the_output() {
    let folder = Folder::new();
    folder.write("log", record(json!({})).repeat(200));
    assert_eq!(export_with_no_room(&folder, "").status.code(), None);
    assert!(names(&folder).is_empty());

    folder.run("export log --out set").exits(0, "200 rows");
    let before = (names(&folder), folder.read("set/responses.jsonl"));
    let message = String::from_utf8(export_with_no_room(&folder, "trap '' XFSZ;").stderr).unwrap();
    assert!(message.contains("cannot write to set") && !message.contains("log"), "{message}");
    assert_eq!((names(&folder), folder.read("set/responses.jsonl")), before);
}

#[test]
fn an_abandoned_draft_is_removed_and_the_user_s_files_are_not() {
    let folder = Folder::new();
    folder.write("log", record(json!({})));
    let own = ["set/.tmpMine01/notes.txt", "set/.old/responses.csv", "set/LICENSE"];
    for name in own.into_iter().chain(["set/.tmpAb12Cd/responses.jsonl"]) {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.write(name, "text");
    }
    folder.run("export log --out set").exits(0, "1 rows");
    assert!(!folder.path("set/.tmpAb12Cd").exists());
    assert!(own.iter().all(|name| folder.read(name) == "text"));
}
