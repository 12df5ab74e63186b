//! `generate`, which packaging calls.

use std::process::Command;

#[test]
fn generate_prints_the_man_page_and_completions() {
    for (what, words) in [
        ("man", ".SH \"MIRAGE-AUDIT RUN\""),
        ("bash", "complete -F _mirage"),
        ("zsh", "#compdef mirage-audit"),
        ("fish", "complete -c mirage-audit"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirage-audit"));
        let ran = command.args(["generate", what]).output().unwrap();
        assert!(
            ran.status.success() && String::from_utf8_lossy(&ran.stdout).contains(words),
            "{what}"
        );
    }
}
