//! The files of `--ca-file`, `--client-cert` and `--client-key`.

use crate::sound;
use crate::support::*;

#[test]
fn a_file_that_never_ends_is_refused_before_anything_is_sent() {
    let (folder, agent) = (Folder::new(), sound::agent());
    folder.write("key.pem", rcgen::KeyPair::generate().unwrap().serialize_pem());
    for flags in [
        "--ca-file /dev/zero",
        "--client-cert /dev/zero",
        "--client-cert /dev/zero --client-key key.pem",
        "--client-cert key.pem --client-key /dev/zero",
    ] {
        let line = format!("check {} {flags}", agent.openai());
        folder.run(&line).exits(2, "/dev/zero is larger than 4 MiB");
    }
    assert!(agent.requests().is_empty());
}

#[test]
fn a_bundle_may_have_comments_that_are_not_utf_8() {
    let (folder, agent) = (Folder::new(), sound::agent());
    let ca = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap().cert;
    folder.write("ca.pem", [b"# Autorit\xe9\n", ca.pem().as_bytes()].concat());
    folder.run(&format!("check {} --ca-file ca.pem", agent.openai())).exits(0, "user: confirmed");
}
