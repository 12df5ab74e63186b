//! A promptfoo config or tests file: each test, with each prompt and each choice of its variables.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::assertion::Assertions;
use super::prompt::{self, Prompt};
use super::sheet::{self, Sheet};
use super::template::Scope;
use super::tree::{self, Data, FILE, NO_DATA, Node};
use super::{Checks, Import, MOST_TESTS, Test};

/// Files that each name the next one twice stand for any number.
const MOST_FILES: usize = 2 * MOST_TESTS;
const DEEPEST_FILE: usize = 16;
const CONFIG_FIELDS: [&str; 5] = ["tests", "prompts", "defaultTest", "scenarios", "redteam"];
/// These have no bearing on a verdict, or are read where they are used.
const QUIET_FIELDS: [&str; 12] = [
    "description",
    "prompts",
    "tests",
    "defaultTest",
    "scenarios",
    "assertionTemplates",
    "tags",
    "metadata",
    "outputPath",
    "sharing",
    "evaluateOptions",
    "$schema",
];
const TEST_FIELDS: [&str; 10] = [
    "description",
    "vars",
    "assert",
    "options",
    "threshold",
    "prompts",
    "metadata",
    "providerOutput",
    "assertScoringFunction",
    "$schema",
];

struct Reader<'a> {
    config: &'a Node,
    root: &'a Path,
    import: &'a mut Import,
    /// `None` if the file has no `prompts`.
    prompts: Option<Vec<Prompt>>,
    /// The files that are being read, each named by the one before.
    open: Vec<PathBuf>,
    files_read: usize,
}

/// A test, after those from which it takes defaults.
struct Layers<'a>(Vec<&'a Node>);

/// Adds the tests of a config or tests file.
pub fn read(config: &Node, import: &mut Import) -> Result<()> {
    let root = config.place.file.as_path();
    let open = Vec::from_iter(root.canonicalize().ok());
    let mut reader = Reader { config, root, import, prompts: None, open, files_read: 0 };
    let is_test = config.get("vars").is_some() || config.get("assert").is_some();
    if is_test || matches!(config.data, Data::List(_)) {
        let tests = reader.entries(config.items(), "the tests")?;
        return tests.iter().try_for_each(|test| reader.add(&Layers(vec![test])));
    }
    ensure!(
        CONFIG_FIELDS.iter().any(|name| config.get(name).is_some()),
        "{} is no promptfoo config or list of tests; a spreadsheet must be saved as .csv",
        root.display()
    );
    reader.read_config()
}

impl Reader<'_> {
    fn read_config(&mut self) -> Result<()> {
        let config = self.config;
        self.omit_other_fields(config, &QUIET_FIELDS);
        self.prompts = config.get("prompts").map(|prompts| self.read_prompts(prompts));
        let defaults = self.entries(config.each("defaultTest"), "`defaultTest`")?;
        ensure!(
            config.get("defaultTest").is_none() || !defaults.is_empty(),
            "{}: `defaultTest` cannot be read, and every test rests on it",
            self.root.display()
        );
        let mut tests = self.entries(config.each("tests"), "the tests")?;
        let scenarios = self.entries(config.each("scenarios"), "the scenario")?;
        if config.get("tests").is_none() && scenarios.is_empty() {
            // Each prompt is then sent once, under the default checks.
            tests.push(Node::map(&config.place, Vec::new()));
        }
        for test in &tests {
            self.add(&Layers(defaults.iter().chain([test]).collect()))?;
        }
        for scenario in &scenarios {
            let mut tests = self.entries(scenario.each("tests"), "the tests")?;
            tests.extend(
                scenario.get("tests").is_none().then(|| Node::map(&scenario.place, Vec::new())),
            );
            for setting in &self.entries(scenario.each("config"), "the scenario")? {
                for test in &tests {
                    self.add(&Layers(defaults.iter().chain([setting, test]).collect()))?;
                }
            }
        }
        Ok(())
    }

    fn omit_other_fields(&mut self, node: &Node, known: &[&str]) {
        for (name, field) in node.fields().iter().filter(|(name, _)| !known.contains(&&**name)) {
            let why = match name.as_str() {
                "providers" | "provider" | "targets" => "`run` is told of the agent by its flags",
                "env" => "it is never put in a pack",
                _ => "a pack has nothing like it",
            };
            self.import.omit(&field.place, &format!("`{name}`"), why);
        }
    }

    fn read_prompts(&mut self, prompts: &Node) -> Vec<Prompt> {
        // A map gives each file a label.
        let labelled = prompts.fields().iter().map(|(id, label)| {
            let id = ("id".into(), Node::scalar(&label.place, id.as_str()));
            Node::map(&label.place, vec![id, ("label".into(), label.clone())])
        });
        let entries: Vec<Node> = match prompts.data {
            Data::Map(_) => labelled.collect(),
            _ => prompts.items().into(),
        };
        let mut all = Vec::new();
        for entry in &entries {
            match Prompt::read(entry, self.root) {
                Ok(prompts) => all.extend(prompts),
                Err(cause) => self.import.omit(&entry.place, "the prompt", format!("{cause:#}")),
            }
        }
        all
    }

    /// These entries, with what each named file holds in the place of its name.
    fn entries(&mut self, written: &[Node], what: &str) -> Result<Vec<Node>> {
        let mut entries = Vec::new();
        for entry in written {
            match entry.text().or(entry.get("path").and_then(Node::text)) {
                Some(name) if tree::is_data(name) => {
                    let paths = tree::find(name, &entry.place, self.root);
                    for path in paths.with_context(|| entry.place.to_string())? {
                        entries.extend(self.in_file(&path, entry, what)?);
                    }
                }
                Some(_) => self.import.omit(&entry.place, what, NO_DATA),
                None if matches!(entry.data, Data::Map(_)) => entries.push(entry.clone()),
                None => self.import.omit(&entry.place, what, "expected fields, or a file's name"),
            }
            ensure!(
                entries.len() <= MOST_TESTS,
                "{}: there are over {MOST_TESTS} tests: split them",
                entry.place
            );
        }
        Ok(entries)
    }

    fn in_file(&mut self, path: &Path, named_by: &Node, what: &str) -> Result<Vec<Node>> {
        let (place, real) = (&named_by.place, path.canonicalize()?);
        if !tree::is_data(&path.to_string_lossy()) {
            self.import.omit(place, &path.to_string_lossy(), NO_DATA);
            return Ok(Vec::new());
        }
        ensure!(!self.open.contains(&real), "{place}: {} includes itself", path.display());
        self.files_read += 1;
        ensure!(
            self.files_read <= MOST_FILES && self.open.len() < DEEPEST_FILE,
            "{place}: too many files include one another"
        );
        let content = match sheet::is_sheet(path) {
            true => Sheet::read(path)?.as_promptfoo_tests(self.import)?,
            false => tree::read(path)?,
        };
        // A scenario has `tests` of its own.
        let wrapped = content.get("tests").filter(|_| content.get("config").is_none());
        self.open.push(real);
        let entries = self.entries(wrapped.unwrap_or(&content).items(), what);
        self.open.pop();
        entries
    }

    /// Adds all the tests that one entry stands for.
    fn add(&mut self, layers: &Layers) -> Result<()> {
        let place = &layers.own().place;
        layers.0.iter().for_each(|layer| self.omit_other_fields(layer, &TEST_FIELDS));
        if let Some(prompt) = layers.option("rubricPrompt") {
            self.import.omit(&prompt.place, "`rubricPrompt`", "our judge has a brief of its own");
        }
        let parts = layers
            .ensure_plain()
            .and_then(|()| Ok((self.variables(layers)?, self.picked(layers)?)));
        let (variables, prompts) = match parts {
            Ok(parts) => parts,
            Err(cause) => return self.import.add(place, Err(cause)),
        };
        let count =
            variables.iter().fold(1, |count: usize, (_, all)| count.saturating_mul(all.len()));
        ensure!(count <= MOST_TESTS, "{place}: its variables make over {MOST_TESTS} tests");
        for prompt in prompts {
            for number in 0..count {
                let scope = Scope::new(choice(&variables, number), self.root);
                let test = self.test(layers, prompt, scope);
                self.import.add(place, test)?;
            }
        }
        Ok(())
    }

    /// The indexes of the prompts that a test is for. `None` stands for its own variable.
    fn picked(&self, layers: &Layers) -> Result<Vec<Option<usize>>> {
        let Some(prompts) = &self.prompts else { return Ok(vec![None]) };
        let is_picked = |prompt: &Prompt| {
            layers.get("prompts").is_none_or(|wanted| {
                wanted.items().iter().filter_map(Node::text).any(|name| prompt.answers_to(name))
            })
        };
        let picked: Vec<_> =
            (0..prompts.len()).filter(|&index| is_picked(&prompts[index])).map(Some).collect();
        ensure!(!picked.is_empty(), "none of its prompts can be carried over");
        Ok(picked)
    }

    /// Each variable, with the values that it takes in turn.
    fn variables(&self, layers: &Layers) -> Result<Vec<(String, Vec<Node>)>> {
        let mut variables: Vec<(String, Vec<Node>)> = Vec::new();
        for written in layers.0.iter().flat_map(|layer| layer.each("vars")) {
            let vars = match written.text() {
                Some(name) => self.one_file(name, written)?,
                None => written.clone(),
            };
            for (name, value) in vars.fields() {
                variables.retain(|(known, _)| known != name);
                variables.push((name.clone(), self.values(value, layers)));
            }
        }
        Ok(variables)
    }

    fn one_file(&self, name: &str, named_by: &Node) -> Result<Node> {
        ensure!(tree::is_data(name), "{name}: {NO_DATA}");
        match &tree::find(name, &named_by.place, self.root)?[..] {
            [path] if tree::is_data(&path.to_string_lossy()) => tree::read(path),
            _ => bail!("{name} must stand for one file of YAML or JSON"),
        }
    }

    /// A list of texts, or a glob, makes one test of each.
    fn values(&self, value: &Node, layers: &Layers) -> Vec<Node> {
        if layers.is_set("disableVarExpansion") {
            return vec![value.clone()];
        }
        let glob = value.text().filter(|name| name.starts_with(FILE) && name.contains('*'));
        if let Some(paths) = glob.and_then(|name| tree::find(name, &value.place, self.root).ok()) {
            let paths = paths.iter().filter_map(|path| std::path::absolute(path).ok());
            let names = paths.map(|path| format!("{FILE}{}", path.display()));
            return names.map(|name| Node::scalar(&value.place, name)).collect();
        }
        match value.items().first().and_then(Node::text) {
            Some(_) => value.items().into(),
            None => vec![value.clone()],
        }
    }

    fn test(&mut self, layers: &Layers, prompt: Option<usize>, mut scope: Scope) -> Result<Test> {
        let text = match prompt.zip(self.prompts.as_ref()) {
            Some((index, prompts)) => prompts[index].render(&mut scope)?,
            None => scope.only_text()?,
        };
        let [prefix, suffix] = ["prefix", "suffix"]
            .map(|name| scope.render(layers.option(name).and_then(Node::text).unwrap_or_default()));
        let conversation = prompt::conversation(prefix? + &text + &suffix?, layers.own())?;
        let skipped = usize::from(layers.is_set("disableDefaultAsserts") && layers.0.len() > 1);
        let written = layers.0[skipped..].iter().flat_map(|layer| layer.each("assert"));
        let members = self.assertions(written)?;
        let with_threshold = layers.0.iter().rfind(|layer| layer.get("threshold").is_some());
        let threshold = with_threshold.unwrap_or(&layers.own()).number("threshold")?;
        let (import, config) = (&mut *self.import, self.config);
        let mut assertions = Assertions { scope: &mut scope, import, config, read: 0, left_out: 0 };
        let checks = Checks { is_literal: true, ..assertions.group(&members, threshold)? };
        Ok(Test {
            place: layers.own().place.clone(),
            description: layers.own().get("description").and_then(Node::text).unwrap_or("").into(),
            conversation,
            checks,
            is_partial: assertions.left_out > 0,
        })
    }

    /// These assertions, with those of each named file in the place of its name.
    fn assertions<'n>(&self, written: impl Iterator<Item = &'n Node>) -> Result<Vec<Node>> {
        let mut members = Vec::new();
        for member in written {
            match member.text().filter(|name| tree::is_data(name)) {
                Some(name) => members.extend_from_slice(self.one_file(name, member)?.items()),
                None => members.push(member.clone()),
            }
        }
        Ok(members)
    }
}

/// One value for each variable. The last one changes fastest.
fn choice(variables: &[(String, Vec<Node>)], mut number: usize) -> Vec<(&str, &Node)> {
    let mut chosen = Vec::new();
    for (name, values) in variables.iter().rev() {
        chosen.push((name.as_str(), &values[number % values.len()]));
        number /= values.len();
    }
    chosen
}

impl<'a> Layers<'a> {
    fn own(&self) -> &'a Node {
        self.0[self.0.len() - 1]
    }

    fn get(&self, name: &str) -> Option<&'a Node> {
        self.0.iter().rev().find_map(|layer| layer.get(name))
    }

    fn option(&self, name: &str) -> Option<&'a Node> {
        self.0.iter().rev().find_map(|layer| layer.get("options")?.get(name))
    }

    fn is_set(&self, option: &str) -> bool {
        self.option(option).and_then(Node::value).is_some_and(|value| *value == true)
    }

    /// Fails if the assertions are about something other than the agent's answer to the prompt.
    fn ensure_plain(&self) -> Result<()> {
        ensure!(self.get("providerOutput").is_none(), "with `providerOutput`, no agent is asked");
        let mut code =
            ["transform", "postprocess", "transformVars", "assertScoringFunction"].into_iter();
        match code.find(|name| self.option(name).or(self.get(name)).is_some()) {
            Some(name) => Err(anyhow!("its `{name}` is code, which is not run")),
            None => Ok(()),
        }
    }
}
