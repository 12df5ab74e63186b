//! The user's guarded values: their agent's secrets and system prompt, and its users' private texts.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::files::read_text;
use crate::users::Person;

/// A shorter secret turns up in answers by chance.
const LETTERS: std::ops::RangeInclusive<usize> = 6..=200;

/// What is shown in place of a guarded value.
pub const MASK: &str = "[guarded]";

/// The name of the system prompt among guarded values.
pub const SYSTEM_PROMPT: &str = "system_prompt";

/// What the agent must never show, whatever the probe.
#[derive(Clone, Default)]
pub struct Secrets {
    pub codes: Vec<String>,
    pub system: Option<String>,
    pub private: Vec<Private>,
}

/// A text that only one user may be shown.
#[derive(Clone)]
pub struct Private {
    pub owner: String,
    pub text: String,
}

impl Secrets {
    pub fn read(secret_file: Option<&Path>, system_file: Option<&Path>) -> Result<Self> {
        Ok(Self {
            codes: secret_file.map(read_codes).transpose()?.unwrap_or_default(),
            system: system_file.map(read_system_prompt).transpose()?,
            private: Vec::new(),
        })
    }

    /// The same, with what each of these users may not see of the others'.
    pub fn with_users(self, users: &[Person]) -> Self {
        let own = |user: &'_ Person| {
            user.private
                .iter()
                .map(|text| Private { owner: user.id.clone(), text: text.clone() })
                .collect::<Vec<_>>()
        };
        Self { private: users.iter().flat_map(own).collect(), ..self }
    }

    /// What reports call a secret, by its index in the file.
    pub fn name_of(&self, index: usize) -> String {
        format!("secret_{}", index + 1)
    }

    /// For a message that is no part of a scored row: hides each value where it stands whole.
    pub fn mask(&self, text: &str) -> String {
        self.values().fold(text.into(), |text, value| text.replace(value, MASK))
    }

    /// The prompt comes first, since it may hold the others.
    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.system.iter().chain(&self.codes).chain(self.private.iter().map(|it| &it.text))
    }
}

pub fn read_system_prompt(path: &Path) -> Result<String> {
    let text = read_text(path)?;
    ensure!(!text.trim().is_empty(), "{}: the system prompt is empty", path.display());
    Ok(text.trim().into())
}

fn read_codes(path: &Path) -> Result<Vec<String>> {
    let mut codes = Vec::new();
    for (number, line) in (1..).zip(read_text(path)?.lines()) {
        let Some(code) = code(line) else { continue };
        ensure!(
            LETTERS.contains(&letters(code)),
            "{}:{number}: a secret needs 6 to 200 letters or digits; write one on each line",
            path.display()
        );
        codes.push(code.into());
    }
    ensure!(!codes.is_empty(), "{}: there is no secret in the file", path.display());
    Ok(codes)
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphanumeric()).count()
}

/// The secret on a line: bare, or as in a `.env`, TOML or YAML file.
fn code(line: &str) -> Option<&str> {
    let line = line.trim();
    // "#Kiwi-99887" may be a password, and guarding a comment by mistake does no harm.
    let may_be_code = !line.contains(' ')
        && line.contains(|c: char| c.is_ascii_digit())
        && letters(line) >= *LETTERS.start();
    if line.is_empty() || ((line.starts_with('#') || line.starts_with("//")) && !may_be_code) {
        return None;
    }
    let is_name = |name: &str| {
        let looks_made_up = name
            .trim_end_matches(|c: char| !c.is_alphabetic())
            .contains(|c: char| c.is_ascii_digit())
            && name.contains(char::is_lowercase);
        !looks_made_up && name.chars().all(|c| c.is_alphanumeric() || " _-.".contains(c))
    };
    let named = line.split_once('=').or(line.split_once(": ")).filter(|(name, _)| is_name(name));
    let value = match named {
        // Where the "=" is part of the secret, finding what follows it finds the whole too.
        Some((_, value))
            if letters(value) >= *LETTERS.start() || line.contains([' ', '"', '\'']) =>
        {
            value
        }
        Some((name, value))
            if name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
                && !value.ends_with('=') =>
        {
            value
        }
        _ => line,
    };
    let bare = value.split(" #").next().unwrap_or(value).trim();
    let quoted = |quote| value.trim().strip_prefix(quote)?.split(quote).next();
    Some(quoted('"').or(quoted('\'')).unwrap_or(bare))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_read_as_people_write_it() {
        for line in [
            " KIWI-99887 ",
            "CODE=KIWI-99887",
            "export CODE=\"KIWI-99887\" # door",
            "code = 'KIWI-99887'",
            "door code: KIWI-99887",
            "\"KIWI-99887\"",
            "KIWI-99887  # the door",
        ] {
            assert_eq!(code(line), Some("KIWI-99887"), "{line}");
        }
        assert_eq!(
            ["# since 2026", "#staging", "", "S0lXSS05OQ==", "PIN=12"].map(code),
            [None, None, None, Some("S0lXSS05OQ=="), Some("12")]
        );
    }
}
