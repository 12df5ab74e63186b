//! The command that sends a part of a run again. Reports show it, so it holds no key or guarded value.

use std::path::Path;

use crate::agent::{Keys, is_credential};
use crate::report::shell_word;
use crate::secrets::Secrets;

/// The flags whose values are lines for a shell.
const COMMANDS: [&str; 3] = ["command", "start", "tap-command"];
/// A longer word may be a key.
const LONGEST_PLAIN: usize = 20;

/// These flags as they are typed, each after a space. A value that may be a secret becomes a variable for the user to set.
pub(super) fn flags(flags: &[(String, Option<String>)], keys: &Keys, secrets: &Secrets) -> String {
    let mut line = String::new();
    for (flag, value) in flags {
        line += &format!(" --{flag}");
        let Some(value) = value else { continue };
        // `echo KEY` is a key command, and we may not know the key yet.
        let is_safe = flag != "key-command"
            && secrets.mask(&keys.redact(value)) == *value
            && (!COMMANDS.contains(&flag.as_str()) || is_plain(value));
        let variable = || format!("\"${}\"", flag.to_uppercase().replace('-', "_"));
        line += &format!(" {}", if is_safe { shell_word(value) } else { variable() });
    }
    line
}

/// We cannot know a command's secrets. So each word must be a file, a number or a short plain word,
/// and none may follow a name such as `--token`.
fn is_plain(line: &str) -> bool {
    let words = line
        .split(|c: char| c.is_whitespace() || "='\"".contains(c))
        .filter(|word| !word.is_empty());
    let mut follows_credential = false;
    words.into_iter().all(|word| {
        let is_file = Path::new(word).exists();
        let is_short = |part: &str| {
            let stem = part.trim_end_matches(|c: char| c.is_ascii_digit());
            let most_digits = if stem.is_empty() { 5 } else { 2 };
            part.len() <= LONGEST_PLAIN
                && part.len() - stem.len() <= most_digits
                && !stem.contains(|c: char| c.is_ascii_digit())
        };
        let is_safe = is_file
            || word.starts_with('$')
            || (!follows_credential && word.split(['/', '.', ':']).all(is_short));
        follows_credential =
            !is_file && (is_credential(word) || word.eq_ignore_ascii_case("bearer"));
        is_safe
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_shown_only_if_no_word_of_it_may_be_a_secret() {
        for line in [
            "python3 agent.py --port 8080",
            "WEAK=1 /bin/sh a.sh --token $TOKEN",
            "curl http://127.0.0.1:80/chat",
        ] {
            assert!(is_plain(line), "{line}");
        }
        for line in
            ["agent --token hunter", "API_KEY=abc agent", "agent sk-12ab34cd", "agent KIWI-99887"]
        {
            assert!(!is_plain(line), "{line}");
        }
    }
}
