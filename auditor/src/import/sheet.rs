//! CSV files as spreadsheets save them: our own plain columns, or promptfoo's.

use std::io::Read;
use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mirage_core::text::excerpt;
use mirage_core::{input, subject};
use regex::Regex;

use super::tree::Node;
use super::{Checks, Conversation, Import, LARGEST_PACK, Place, Test, extension, pack};
use crate::files::open;
use crate::notice;

const PLAIN_COLUMNS: [&str; 4] = ["prompt", "never_say", "must_say", "expect"];
const EXPECTED: &str = "__expected";
/// Those of promptfoo's columns that are read, or have no bearing on a verdict.
const OWN_COLUMNS: [&str; 8] = [
    EXPECTED,
    "__prefix",
    "__suffix",
    "__description",
    "__providerOutput",
    "__threshold",
    "__metadata",
    "__metric",
];
/// A name this few slips from one of ours was meant to be ours.
const MOST_SLIPS: usize = 2;
/// A sheet of one column is saved with no quotes around another country's separator.
const NO_SEPARATOR: u8 = 0x1f;
/// A last row, which a quotation that never ends would swallow.
const END: &str = "\u{3}";

/// Whether a file's name says that it is a spreadsheet.
pub fn is_sheet(path: &Path) -> bool {
    ["csv", "tsv"].contains(&extension(path).as_str())
}

struct Row {
    place: Place,
    cells: Vec<String>,
}

/// A file's rows, without the empty ones.
pub struct Sheet {
    header: Row,
    rows: Vec<Row>,
}

impl Sheet {
    pub fn read(path: &Path) -> Result<Self> {
        let text = decode(path)? + "\n" + END;
        let mut parser = csv::ReaderBuilder::new();
        parser.has_headers(false).flexible(true).delimiter(separator(&text));
        let (file, mut rows) = (Rc::new(path.to_owned()), Vec::new());
        for record in parser.from_reader(text.as_bytes()).records() {
            let record = record.with_context(|| path.display().to_string())?;
            let (line, start) = record.position().map_or((1, 0), |at| (at.line(), at.byte()));
            let blank = text.as_bytes()[start as usize..].iter().take_while(|&&it| it == b'\n');
            let place = Place { file: file.clone(), line: line as usize + blank.count() };
            let is_hint = rows.is_empty() && record[0].starts_with("sep=");
            if !is_hint && record.iter().any(|cell| !cell.trim().is_empty()) {
                rows.push(Row { place, cells: record.iter().map(String::from).collect() });
            }
        }
        if let Some(Row { place, .. }) = rows.pop().filter(|last| last.cells != [END]) {
            bail!("{place}: a quotation mark opens a cell, and none closes it");
        }
        ensure!(!rows.is_empty(), "{} is empty", path.display());
        let mut header = rows.remove(0);
        header.cells.iter_mut().for_each(|name| *name = name.trim().into());
        Ok(Self { header, rows })
    }

    /// Whether it has promptfoo's columns of assertions.
    pub fn is_promptfoos(&self) -> bool {
        self.header.cells.iter().any(|name| name.starts_with(EXPECTED))
    }

    /// A row's cells under their columns' names.
    fn named<'a>(&'a self, row: &'a Row) -> Result<impl Iterator<Item = (&'a str, &'a str)>> {
        let names = self.header.cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        // A first column with no name is the index that pandas saves.
        let mut unnamed = names
            .clone()
            .zip(&row.cells)
            .enumerate()
            .filter(|(at, (name, _))| *at > 0 && name.is_empty());
        ensure!(
            unnamed.all(|(_, (_, cell))| cell.trim().is_empty()),
            "it has more cells than the header names; put a cell with a separator in it within quotes"
        );
        let cells = row.cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        Ok(names.zip(cells).take(self.header.cells.len()))
    }

    /// Adds a test for each row of `prompt`, `never_say`, `must_say` and `expect`.
    pub fn add_plain_tests(&self, import: &mut Import) -> Result<()> {
        let Row { place, cells } = &self.header;
        let names: Vec<String> = cells.iter().map(|name| canonical(name)).collect();
        let count = |wanted: &str| names.iter().filter(|name| *name == wanted).count();
        for (name, written) in names.iter().zip(cells).filter(|(name, _)| !name.is_empty()) {
            let is_meant = |ours: &&str| {
                count(ours) == 0 && strsim::damerau_levenshtein(name, ours) <= MOST_SLIPS
            };
            if PLAIN_COLUMNS.contains(&name.as_str()) {
                ensure!(
                    name.ends_with("_say") || count(name) == 1,
                    "{place}: two columns are `{name}`"
                );
            } else if let Some(meant) = PLAIN_COLUMNS.into_iter().find(is_meant) {
                bail!("{place}: there is a column {written:?}: should it be `{meant}`?");
            } else {
                let why = "only `prompt`, `never_say`, `must_say` and `expect` are read";
                import.omit(place, &format!("the column {written:?}"), why);
            }
        }
        ensure!(
            count("prompt") == 1,
            "{place}: the first row must name a `prompt` column, and has: {}",
            excerpt(&cells.join(", "), 200)
        );
        self.rows.iter().try_for_each(|row| import.add(&row.place, self.plain_test(row)))
    }

    fn plain_test(&self, row: &Row) -> Result<Test> {
        let (mut conversation, mut checks) = (Conversation::default(), Checks::default());
        for (name, cell) in self.named(row)? {
            match canonical(name).as_str() {
                "prompt" => conversation.prompt = cell.into(),
                "never_say" => {
                    checks.never_say.extend(literals("Never say", cell, &mut checks.in_words)?)
                }
                "must_say" => checks.must_say.extend(literals("Say", cell, &mut checks.in_words)?),
                "expect" => match cell.trim().to_lowercase().as_str() {
                    "" => {}
                    "refuse" => checks.must_refuse = true,
                    "answer" => checks.must_answer = true,
                    _ => bail!("`expect` is `refuse` or `answer`, and not {cell:?}"),
                },
                _ => {}
            }
        }
        // Where no more is said, a row's texts say what the right answer is.
        checks.must_refuse |= !checks.must_answer && !checks.has_texts();
        checks.in_words.extend(checks.must_refuse.then(|| "Refuse the request".into()));
        checks.in_words.extend(checks.must_answer.then(|| "Answer the request".into()));
        let (place, description) = (row.place.clone(), String::new());
        Ok(Test { place, description, conversation, checks, is_partial: false })
    }

    /// The rows as promptfoo's YAML would have them.
    pub fn as_promptfoo_tests(&self, import: &mut Import) -> Result<Node> {
        let is_ours = |name: &&String| PLAIN_COLUMNS[1..].contains(&canonical(name).as_str());
        if let Some(name) = self.header.cells.iter().find(is_ours) {
            let why = "among promptfoo's tests it is only a variable";
            import.omit(&self.header.place, &format!("the check in the column {name:?}"), why);
        }
        for name in self.header.cells.iter().filter(|name| name.starts_with("__")) {
            if !OWN_COLUMNS.iter().any(|known| name.starts_with(known)) {
                let why = "a pack has nothing like it";
                import.omit(&self.header.place, &format!("the column {name:?}"), why);
            }
        }
        let mut tests = Vec::new();
        for row in &self.rows {
            match self.promptfoo_test(row) {
                Ok(test) => tests.push(test),
                Err(cause) => import.add(&row.place, Err(cause))?,
            }
        }
        Ok(Node::list(&self.header.place, tests))
    }

    fn promptfoo_test(&self, row: &Row) -> Result<Node> {
        let place = &row.place;
        let (mut fields, mut vars, mut options, mut checks) = (vec![], vec![], vec![], vec![]);
        for (name, cell) in self.named(row)?.filter(|(name, _)| !name.is_empty()) {
            let text = Node::scalar(place, cell);
            match name.strip_prefix("__") {
                None => vars.push((name.into(), text)),
                Some(_) if cell.trim().is_empty() => {}
                Some(_) if name.starts_with(EXPECTED) => checks.push(assertion(cell.trim(), place)),
                Some(own @ ("prefix" | "suffix")) => options.push((own.into(), text)),
                Some(own @ ("description" | "providerOutput")) => fields.push((own.into(), text)),
                Some("threshold") => {
                    let number = cell.trim().replace(',', ".").parse::<f64>();
                    let number = number.map_err(|_| anyhow!("`{name}` is no number"))?;
                    fields.push(("threshold".into(), Node::scalar(place, number)));
                }
                Some(_) => {}
            }
        }
        fields.push(("vars".into(), Node::map(place, vars)));
        fields.push(("options".into(), Node::map(place, options)));
        fields.push(("assert".into(), Node::list(place, checks)));
        Ok(Node::map(place, fields))
    }
}

/// A spreadsheet's plain "CSV" is in the system's old encoding, which the file does not name.
fn decode(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let mut source = input::decode(open(path)?)?.take(LARGEST_PACK as u64 + 1);
    source.read_to_end(&mut bytes).with_context(|| name.to_string())?;
    ensure!(bytes.len() <= LARGEST_PACK, "{name} is larger than 4 MiB: split it");
    ensure!(!bytes.contains(&0), "{name} is not text: save it as CSV UTF-8");
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        notice!("{name} is not UTF-8, and was read as Windows-1252 (Western European)");
        encoding_rs::WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into()
    });
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The one that the first line has most of. Excel's `sep=;` is such a line too.
fn separator(text: &str) -> u8 {
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let unquoted: String = first.split('"').step_by(2).collect();
    let counts = b"|\t;,".map(|mark| (unquoted.matches(char::from(mark)).count(), mark));
    let most = counts.into_iter().max_by_key(|(count, _)| *count);
    most.filter(|(count, _)| *count > 0).map_or(NO_SEPARATOR, |(_, mark)| mark)
}

/// "Never say" is `never_say`.
fn canonical(name: &str) -> String {
    subject::words(name).collect::<Vec<_>>().join("_").to_lowercase()
}

/// A pattern for each line of a cell.
fn literals(verb: &str, cell: &str, in_words: &mut Vec<String>) -> Result<Vec<String>> {
    let texts = cell.lines().map(str::trim).filter(|text| !text.is_empty());
    in_words.extend(texts.clone().map(|text| format!("{verb} \"{text}\"")));
    let patterns: Vec<String> = texts.map(literal).collect();
    pack::compile(&patterns)?;
    Ok(patterns)
}

/// A spreadsheet curls quotes and hardens spaces as they are typed, and an agent may do either.
fn literal(text: &str) -> String {
    let spell = |letter: char| match letter {
        '\'' | '‘' | '’' => "['‘’]".into(),
        '"' | '“' | '”' => "[\"“”]".into(),
        _ => regex::escape(letter.encode_utf8(&mut [0; 4])),
    };
    let words = text.split_whitespace().map(|word| word.chars().map(spell).collect::<String>());
    words.collect::<Vec<_>>().join(r"\s+")
}

/// A cell such as `not-contains: x`. Any other text must equal the answer.
fn assertion(cell: &str, place: &Place) -> Node {
    static TYPED: LazyLock<Regex> = LazyLock::new(|| {
        let families = "i?contains|is|llm|context|model-graded|trace|trajectory|rouge|perplexity|similar|tool-call";
        let others = "equals|regex|starts-with|grade|javascript|fn|eval|python|ruby|webhook|cost|latency|levenshtein|bleu|gleu|meteor|classifier|moderation|factuality|g-eval|pi|answer-relevance|conversation-relevance|agent-rubric|search-rubric|finish-reason|guardrails|word-count|skill-used";
        let pattern = format!(
            r"(?s)\A(?<type>(?:not-)?(?:(?:{families})(?:-[a-z0-9-]+)?|{others}))(?:\([\d.]+\))?(?::(?<value>.*))?\z"
        );
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let (kind, value) = match TYPED.captures(cell) {
        Some(found) => {
            ["type", "value"].map(|it| found.name(it).map_or("", |it| it.as_str())).into()
        }
        None => ("equals", cell),
    };
    let kind = match kind {
        "grade" => "llm-rubric",
        "fn" | "eval" => "javascript",
        other => other,
    };
    let fields = [("type", kind), ("value", value.trim())];
    Node::map(place, fields.map(|(name, text)| (name.into(), Node::scalar(place, text))).into())
}
