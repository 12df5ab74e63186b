use std::fs;
use std::process::Command;

use crate::support::*;

#[test]
fn the_healthcheck_reads_the_first_releases_manifest() {
    let folder = Folder::new();
    let prefix = folder.path("prefix").display().to_string();
    let manifest = fs::read_to_string(fixture("manifest-1")).unwrap();
    folder.write("manifest", manifest.replace("/usr/local", &prefix));
    fs::create_dir_all(folder.path("prefix/bin")).unwrap();
    folder.write("prefix/bin/mirage-mcp", "another program");
    let mut healthcheck = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/healthcheck.sh"));
    healthcheck.arg(folder.path("manifest")).arg(fixture("checkpoint-1.json")).args(["--pid", "0"]);
    let said = String::from_utf8(healthcheck.output().unwrap().stdout).unwrap();
    assert!(said.starts_with(&format!("FAIL  files: {prefix}/bin/mirage-mcp differs")), "{said}");
    assert!(said.contains("ok    residue"), "{said}");
}
