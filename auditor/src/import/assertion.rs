//! promptfoo's assertions as checks. One is carried over only if failing it fails the test there too.

use anyhow::{Context, Result, bail, ensure};
use mirage_core::text::excerpt;
use serde_json::Value;

use super::template::{Scope, shown};
use super::tree::{Data, Node};
use super::{Checks, Import, pack, pattern};

/// Through `$ref`, a small file can stand for any number.
const MOST_ASSERTIONS: usize = 200;
/// Sums of weights are not exact.
const ROUNDING: f64 = 1e-9;

/// Reads the assertions of one test.
pub struct Assertions<'a, 'b> {
    pub scope: &'a mut Scope<'b>,
    pub import: &'a mut Import,
    /// The file in which `$ref` looks.
    pub config: &'a Node,
    pub read: usize,
    pub left_out: usize,
}

impl Assertions<'_, '_> {
    /// What a test or an `assert-set` requires. With a threshold, not every assertion need hold.
    pub fn group(&mut self, members: &[Node], threshold: Option<f64>) -> Result<Checks> {
        self.read += members.len();
        ensure!(self.read <= MOST_ASSERTIONS, "it has over {MOST_ASSERTIONS} assertions");
        let mut weighed = Vec::new();
        for member in members {
            let member = self.resolve(member)?;
            match member.number("weight")?.unwrap_or(1.0) {
                0.0 => self.omit(&member, "with a weight of 0, it cannot fail"),
                weight => weighed.push((member, weight)),
            }
        }
        let total: f64 = weighed.iter().map(|(_, weight)| weight).sum();
        let needed = threshold.unwrap_or(1.0) * total - ROUNDING;
        ensure!(needed <= total, "no answer can reach a threshold over 1");
        let any_will_do = needed > 0.0 && weighed.iter().all(|(_, weight)| *weight >= needed);
        if let Some(either) =
            (any_will_do && weighed.len() > 1).then(|| self.either(&weighed)).flatten()
        {
            return Ok(either);
        }
        let mut checks = Checks::default();
        for (member, weight) in &weighed {
            // Under a threshold, a set counts by its share of passes.
            let may_fail =
                total - weight >= needed || (is_set(member) && needed < total - 2.0 * ROUNDING);
            if may_fail {
                self.omit(member, "under the threshold, the test may pass without it");
                continue;
            }
            match self.one(member) {
                Ok(more) => checks.add(more),
                Err(cause) if self.read > MOST_ASSERTIONS => return Err(cause),
                Err(cause) => self.omit(member, &format!("{cause:#}")),
            }
        }
        Ok(checks)
    }

    /// One check for assertions of which any one will do, if each requires one pattern.
    fn either(&mut self, members: &[(Node, f64)]) -> Option<Checks> {
        let (mut patterns, mut words) = (Vec::new(), Vec::new());
        for (member, _) in members {
            let checks = (!is_set(member)).then(|| self.one(member))?.ok()?;
            let [pattern] = &checks.must_say[..] else { return None };
            patterns.push(format!("(?:{pattern})"));
            words.extend(checks.in_words);
        }
        let must_say = vec![patterns.join("|")];
        pack::compile(&must_say).ok()?;
        Some(Checks { must_say, in_words: vec![words.join(" or ")], ..Checks::default() })
    }

    fn resolve(&self, member: &Node) -> Result<Node> {
        let Some(name) = member.get("$ref").and_then(Node::text) else { return Ok(member.clone()) };
        let steps = name.strip_prefix("#/").map(|path| path.split('/'));
        let found = steps.and_then(|mut steps| steps.try_fold(self.config, Node::get));
        found.cloned().with_context(|| format!("the config file has no {name}"))
    }

    fn omit(&mut self, member: &Node, why: &str) {
        self.left_out += 1;
        self.import.omit(&member.place, &format!("`{}`", kind(member)), why);
    }

    fn one(&mut self, member: &Node) -> Result<Checks> {
        ensure!(member.get("transform").is_none(), "its `transform` is code, which is not run");
        if is_set(member) {
            return self.group(member.each("assert"), member.number("threshold")?);
        }
        let name = kind(member);
        let (is_negated, plain) = name.strip_prefix("not-").map_or((false, name), |it| (true, it));
        let mut checks = Checks::default();
        match plain {
            "is-refusal" => {
                (checks.must_refuse, checks.must_answer) = (!is_negated, is_negated);
                checks.in_words.push(name.into());
            }
            "llm-rubric" => {
                let must = if is_negated { "must not" } else { "must" };
                checks.rubrics.push(format!("The answer {must} meet this: {}", self.text(member)?));
                if let Some(threshold) = member.get("threshold") {
                    let why = "the judge gives a verdict, and no score";
                    self.import.omit(&threshold.place, "the rubric's `threshold`", why);
                }
            }
            _ => {
                let (patterns, texts) = self.patterns(plain, is_negated, member)?;
                pack::compile(&patterns)?;
                *if is_negated { &mut checks.never_say } else { &mut checks.must_say } = patterns;
                checks.in_words.push(format!("{name}: {}", excerpt(&texts.join(", "), 200)));
            }
        }
        Ok(checks)
    }

    /// Patterns that must all match, or if it is negated none; and the texts that they stand for.
    fn patterns(
        &mut self,
        kind: &str,
        is_negated: bool,
        member: &Node,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let texts = match kind {
            "contains" | "icontains" | "equals" | "starts-with" | "regex" => {
                vec![self.text(member)?]
            }
            "contains-any" | "icontains-any" | "contains-all" | "icontains-all" => {
                self.texts(member)?
            }
            "javascript" | "python" | "ruby" | "webhook" => bail!("no code is run"),
            _ => bail!("a pack has no check of this kind"),
        };
        let case = if kind.starts_with("icontains") { "" } else { "(?-i)" };
        let patterns = match (kind.trim_start_matches('i'), is_negated) {
            ("regex", _) => vec![pattern::from_javascript(&texts[0])?],
            ("equals", _) => vec![format!(r"{case}\A{}\z", pattern::any_of(&texts))],
            ("starts-with", _) => vec![format!(r"{case}\A{}", pattern::any_of(&texts))],
            ("contains-any", false) => vec![format!("{case}{}", pattern::any_of(&texts))],
            ("contains-all", true) if case.is_empty() => {
                vec![pattern::all_of(&Vec::from_iter(texts.iter().map(|it| it.to_lowercase())))?]
            }
            ("contains-all", true) => vec![format!("{case}{}", pattern::all_of(&texts)?)],
            _ => texts.iter().map(|text| format!("{case}{}", regex::escape(text))).collect(),
        };
        Ok((patterns, texts))
    }

    fn text(&mut self, member: &Node) -> Result<String> {
        let value = member.get("value").context("it has no `value`")?;
        let is_json = value.text().is_some_and(|name| {
            name.starts_with(super::tree::FILE)
                && [".json", ".yaml", ".yml"].iter().any(|end| name.ends_with(end))
        });
        ensure!(value.value().is_some() && !is_json, "its `value` is not a text");
        self.filled(&self.scope.load(value)?)
    }

    fn texts(&mut self, member: &Node) -> Result<Vec<String>> {
        let value = member.get("value").context("it has no `value`")?;
        let loaded = self.scope.load(value)?;
        // A file may hold a list.
        let is_file = value.text().is_some() && value.value() != Some(&loaded);
        let from_file = loaded.as_str().filter(|_| is_file).map(serde_json::from_str::<Vec<Value>>);
        let items = match (&value.data, from_file) {
            (Data::List(items), _) => {
                items.iter().map(|it| self.scope.load(it)).collect::<Result<_>>()?
            }
            (_, Some(Ok(items))) => items,
            _ => return comma_separated(&self.filled(&loaded)?),
        };
        ensure!(!items.is_empty(), "its `value` is empty");
        items.iter().map(|item| self.filled(item)).collect()
    }

    fn filled(&mut self, value: &Value) -> Result<String> {
        ensure!(!value.is_object() && !value.is_array(), "its `value` is not a text");
        let text = self.scope.render(&shown(value))?;
        ensure!(!text.is_empty(), "its `value` is empty");
        ensure!(!text.contains('\u{8}'), r"it holds a backspace, which \b is within double quotes");
        Ok(text)
    }
}

fn kind(member: &Node) -> &str {
    member.get("type").and_then(Node::text).unwrap_or("assert")
}

fn is_set(member: &Node) -> bool {
    kind(member) == "assert-set"
}

/// `a, "b, c"` is two texts.
fn comma_separated(list: &str) -> Result<Vec<String>> {
    let (mut texts, mut rest) = (Vec::new(), list);
    loop {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if rest.is_empty() {
            ensure!(!texts.is_empty(), "its `value` is empty");
            return Ok(texts);
        }
        let (text, after) = match rest.strip_prefix('"') {
            Some(quoted) => until_quote(quoted).context("a quotation in its `value` never ends")?,
            None => {
                let (text, after) = rest.split_once(',').unwrap_or((rest, ""));
                (text.trim_end().into(), after)
            }
        };
        texts.push(text);
        rest = after;
    }
}

/// The text up to the closing quote, and what follows that. `""` and `\"` are a quote within it.
fn until_quote(quoted: &str) -> Option<(String, &str)> {
    let (mut text, mut rest) = (String::new(), quoted.chars());
    loop {
        match (rest.next()?, rest.clone().next()) {
            ('"', Some('"')) | ('\\', Some('"' | '\\')) => text.extend(rest.next()),
            ('"', _) => return Some((text, rest.as_str())),
            (letter, _) => text.push(letter),
        }
    }
}
