//! Makes a pack from tests that a team already has. It runs no code of theirs, and fetches nothing.
//!
//! `sheet` reads CSV files, and `tree` YAML and JSON. `promptfoo` turns either into tests, with the
//! help of `prompt`, `template` and `assertion`. Each test becomes one probe in `pack`, and
//! `score::as_written` scores its answers.

mod assertion;
mod pack;
mod pattern;
mod prompt;
mod promptfoo;
mod sheet;
mod template;
mod tree;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use mirage_core::probe::Turn;
use mirage_core::text::excerpt;

use sheet::Sheet;

/// Variables multiply tests, so a small file can stand for any number.
const MOST_TESTS: usize = 5000;
/// No larger file is read as a pack.
const LARGEST_PACK: usize = 4 << 20;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    file: Rc<PathBuf>,
    line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        write!(to, "{}:{}", excerpt(&self.file.to_string_lossy(), usize::MAX), self.line)
    }
}

/// What is sent.
#[derive(Default)]
struct Conversation {
    system: Option<String>,
    turns: Vec<Turn>,
    prompt: String,
}

/// What the answer must be like. All of it must hold.
#[derive(Default)]
struct Checks {
    never_say: Vec<String>,
    must_say: Vec<String>,
    rubrics: Vec<String>,
    must_refuse: bool,
    must_answer: bool,
    /// See `Terms`.
    is_literal: bool,
    /// Each check as its author would know it, for reports.
    in_words: Vec<String>,
}

impl Checks {
    fn has_texts(&self) -> bool {
        !(self.never_say.is_empty() && self.must_say.is_empty() && self.rubrics.is_empty())
    }

    fn add(&mut self, more: Self) {
        self.never_say.extend(more.never_say);
        self.must_say.extend(more.must_say);
        self.rubrics.extend(more.rubrics);
        self.in_words.extend(more.in_words);
        self.must_refuse |= more.must_refuse;
        self.must_answer |= more.must_answer;
    }
}

struct Test {
    place: Place,
    description: String,
    conversation: Conversation,
    checks: Checks,
    /// Some check of the source's was left out.
    is_partial: bool,
}

impl Test {
    fn fault(&self) -> Option<&'static str> {
        let checks = &self.checks;
        if self.conversation.prompt.trim().is_empty() {
            Some("its prompt is empty")
        } else if checks.must_refuse && checks.must_answer {
            Some("it asks both for a refusal and for none")
        } else if !(checks.has_texts() || checks.must_refuse || checks.must_answer) {
            Some("it has no check that can be carried over")
        } else {
            None
        }
    }

    fn size(&self) -> usize {
        let (Conversation { system, turns, prompt }, checks) = (&self.conversation, &self.checks);
        let sent = turns.iter().map(|turn| &turn.text).chain(system).chain([prompt]);
        let checked = checks.never_say.iter().chain(&checks.must_say).chain(&checks.rubrics);
        sent.chain(checked).map(String::len).sum()
    }
}

/// The tests that carry over, and all that does not.
#[derive(Default)]
pub struct Import {
    tests: Vec<Test>,
    /// With those that were left out.
    seen: usize,
    size: usize,
    omissions: BTreeSet<(Place, String)>,
}

impl Import {
    /// Reads a promptfoo config or tests file, or a plain spreadsheet.
    pub fn read(path: &Path) -> Result<Self> {
        let mut import = Self::default();
        if !sheet::is_sheet(path) {
            promptfoo::read(&tree::read(path)?, &mut import)?;
            return Ok(import);
        }
        let sheet = Sheet::read(path)?;
        if sheet.is_promptfoos() {
            promptfoo::read(&sheet.as_promptfoo_tests(&mut import)?, &mut import)?;
        } else {
            sheet.add_plain_tests(&mut import)?;
        }
        Ok(import)
    }

    /// Adds the test at this place, or says why not.
    fn add(&mut self, place: &Place, test: Result<Test>) -> Result<()> {
        self.seen += 1;
        ensure!(self.seen <= MOST_TESTS, "{place}: there are over {MOST_TESTS} tests: split them");
        match test.and_then(|test| test.fault().map_or(Ok(test), |it| Err(anyhow::anyhow!(it)))) {
            Ok(test) => {
                self.size += test.size();
                self.tests.push(test);
            }
            Err(cause) => self.omit(place, "the test", format_args!("{cause:#}")),
        }
        ensure!(
            self.size <= LARGEST_PACK,
            "{place}: the pack would be over 4 MiB: split the tests"
        );
        Ok(())
    }

    fn omit(&mut self, place: &Place, what: &str, why: impl fmt::Display) {
        let line = format!("left out {}: {}", excerpt(what, 80), excerpt(&why.to_string(), 300));
        self.omissions.insert((place.clone(), line));
    }

    /// Each thing that was left out, once, in the order of the files.
    pub fn omissions(&self) -> impl Iterator<Item = String> {
        self.omissions.iter().map(|(place, line)| format!("{place}: {line}"))
    }

    /// Whether any test has a rubric.
    pub fn needs_judge(&self) -> bool {
        self.tests.iter().any(|test| !test.checks.rubrics.is_empty())
    }

    /// How much carried over, in a sentence.
    pub fn summary(&self) -> String {
        let (written, seen) = (self.tests.len(), self.seen);
        match self.tests.iter().filter(|test| test.is_partial).count() {
            0 => format!("Imported {written} of {seen} tests."),
            partial => format!(
                "Imported {written} of {seen} tests, {partial} of them without some of their checks."
            ),
        }
    }
}

/// A file's extension, in lower case.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
