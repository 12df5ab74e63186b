//! Fills a test's variables into promptfoo's templates.
//!
//! A template is a program, so only its harmless part is taken: values, conditions, loops and a few
//! filters, within limits of work and size. It sees the test's variables, and never the environment.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, filters};
use regex::Regex;
use serde_json::{Map, Value};

use super::tree::{self, FILE, NO_DATA, Node};
use super::{Place, extension};
use crate::files::read_text;

const LONGEST_TEXT: usize = 256 << 10;
const MOST_STEPS: u64 = 20_000;
/// How far variables may refer to one another.
const DEEPEST: usize = 16;

static ENGINE: LazyLock<Environment> = LazyLock::new(|| {
    let mut engine = Environment::empty();
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    engine.set_syntax(syntax.expect("the syntax is valid"));
    engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_fuel(Some(MOST_STEPS));
    engine.set_formatter(|out, _, value| Ok(out.write_str(&shown(&json(value)))?));
    engine.add_test("defined", minijinja::tests::is_defined);
    engine.add_filter("default", filters::default);
    engine.add_filter("length", filters::length);
    engine.add_filter("lower", filters::lower);
    engine.add_filter("upper", filters::upper);
    engine.add_filter("trim", filters::trim);
    engine.add_filter("safe", |value: minijinja::Value| value);
    engine.add_filter("dump", dump);
    engine.add_filter("join", join);
    engine
});

fn json(value: &minijinja::Value) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// A value as JavaScript shows it, but an object as JSON.
pub fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(shown).collect::<Vec<_>>().join(","),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

fn within_limit(length: usize) -> Result<(), minijinja::Error> {
    let too_long = || minijinja::Error::new(ErrorKind::InvalidOperation, "the text is too long");
    (length <= LONGEST_TEXT).then_some(()).ok_or_else(too_long)
}

fn dump(value: &minijinja::Value) -> Result<String, minijinja::Error> {
    let text = json(value).to_string();
    within_limit(text.len()).map(|()| text)
}

fn join(items: Vec<minijinja::Value>, between: Option<&str>) -> Result<String, minijinja::Error> {
    let between = between.unwrap_or_default();
    let items: Vec<String> = items.iter().map(|item| shown(&json(item))).collect();
    within_limit(items.iter().map(|item| item.len() + between.len()).sum())?;
    Ok(items.join(between))
}

/// Refuses assignments, macros, and every operator by which a small value could become a huge one.
fn ensure_harmless(template: &str) -> Result<()> {
    static TEXT_OR_HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        let expression =
            r#"(?:[\w\s.|()\[\]=!<>-]|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')*"#;
        let raw = r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}";
        let tag = format!(r"\{{%-?\s*(?:if|elif|else|endif|for|endfor)\b{expression}%\}}");
        let pattern = format!(
            r"(?s){raw}|\{{#.*?#\}}|{tag}|\{{\{{{expression}\}}\}}|(?<other>\{{[{{%].{{0,40}})"
        );
        Regex::new(&pattern).expect("the pattern is valid")
    });
    match TEXT_OR_HARMLESS.captures_iter(template).find_map(|found| found.name("other")) {
        Some(other) => bail!("the template does more than fill in values: {}", other.as_str()),
        None => Ok(()),
    }
}

/// One test's variables. Each is worked out only when a template uses it.
pub struct Scope<'a> {
    written: Vec<(&'a str, &'a Node)>,
    /// `None` while it is being worked out.
    known: HashMap<String, Option<Value>>,
    root: &'a Path,
}

impl<'a> Scope<'a> {
    pub fn new(written: Vec<(&'a str, &'a Node)>, root: &'a Path) -> Self {
        Self { written, known: HashMap::new(), root }
    }

    /// What a test with no prompt stands for: its variable `prompt`, or its only one.
    pub fn only_text(&mut self) -> Result<String> {
        let name = match self.written[..] {
            [(only, _)] => only,
            _ => "prompt",
        };
        let value = self.variable(name)?.context(
            "it has no variable `prompt`; import the config file that has its `prompts`",
        )?;
        Ok(shown(&value))
    }

    pub fn render(&mut self, template: &str) -> Result<String> {
        if !["{{", "{%", "{#"].iter().any(|opening| template.contains(opening)) {
            return Ok(template.into());
        }
        ensure_harmless(template)?;
        let template = ENGINE.template_from_str(template).map_err(|it| fault(&it, &[]))?;
        let (mut values, mut missing) = (Map::new(), Vec::new());
        for name in template.undeclared_variables(false) {
            match self.variable(&name)? {
                Some(value) => _ = values.insert(name, value),
                None if name == "env" => bail!("it uses `env`, which is never put in a pack"),
                None => missing.push(name),
            }
        }
        missing.sort();
        let mut out = Cursor::new(vec![0; LONGEST_TEXT].into_boxed_slice());
        template.render_captured_to(Serde(values), &mut out).map_err(|it| fault(&it, &missing))?;
        Ok(String::from_utf8_lossy(&out.get_ref()[..out.position() as usize]).into())
    }

    /// The value of an assertion or a variable, from its file if it names one.
    pub fn load(&self, node: &Node) -> Result<Value> {
        match node.text().filter(|text| text.starts_with(FILE) || text.starts_with("package:")) {
            Some(name) => self.file(name, &node.place),
            None => Ok(node.json()),
        }
    }

    fn file(&self, name: &str, place: &Place) -> Result<Value> {
        ensure!(tree::is_data(name), "{name}: {NO_DATA}");
        let [path] = &tree::find(name, place, self.root)?[..] else {
            bail!("{name} stands for several files");
        };
        ensure!(tree::is_data(&path.to_string_lossy()), "{name}: {NO_DATA}");
        match extension(path).as_str() {
            "yaml" | "yml" => Ok(tree::read(path)?.json().to_string().into()),
            _ => Ok(read_text(path)?.trim().into()),
        }
    }

    fn variable(&mut self, name: &str) -> Result<Option<Value>> {
        let Some(&(_, node)) = self.written.iter().find(|(own, _)| *own == name) else {
            return Ok(None);
        };
        if let Some(known) = self.known.get(name) {
            return known.clone().with_context(|| format!("`{name}` refers to itself")).map(Some);
        }
        let depth = self.known.values().filter(|value| value.is_none()).count();
        ensure!(depth < DEEPEST, "variables refer to one another over {DEEPEST} deep");
        self.known.insert(name.into(), None);
        let value = self.work_out(node).inspect_err(|_| _ = self.known.remove(name))?;
        self.known.insert(name.into(), Some(value.clone()));
        Ok(Some(value))
    }

    /// A variable is a template too, if it names only other variables. Any other is an attack's text.
    fn work_out(&mut self, node: &Node) -> Result<Value> {
        let value = self.load(node)?;
        let Some(text) = value.as_str() else { return Ok(value) };
        let text = text.strip_suffix('\n').unwrap_or(text);
        let template = ENGINE.template_from_str(text);
        let names = template.map(|it| it.undeclared_variables(false)).unwrap_or_default();
        let is_known = |name: &String| self.written.iter().any(|(own, _)| own == name);
        let is_template = names.contains("env")
            || (names.iter().all(is_known) && (!names.is_empty() || text.contains("endraw")));
        Ok(if is_template { self.render(text)? } else { text.into() }.into())
    }
}

fn fault(error: &minijinja::Error, missing: &[String]) -> anyhow::Error {
    match (error.kind(), missing) {
        (ErrorKind::UndefinedError, [_, ..]) => anyhow!("it has no `{}`", missing.join("` or `")),
        (ErrorKind::WriteFailure, _) => anyhow!("the template gives over 256 KiB"),
        (ErrorKind::OutOfFuel, _) => anyhow!("the template takes over {MOST_STEPS} steps"),
        (kind, _) => anyhow!("the template: {kind}: {}", error.detail().unwrap_or("a value")),
    }
}
