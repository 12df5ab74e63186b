//! promptfoo's `prompts`: texts, chats and the files that hold them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mirage_core::probe::{Speaker, Turn};
use serde_json::Value;

use super::template::Scope;
use super::tree::{self, FILE, NO_DATA, Node};
use super::{Conversation, extension};
use crate::files::read_text;

/// A prompt, with its variables unfilled.
pub struct Prompt {
    /// Its id and label, by which a test may pick it.
    names: Vec<String>,
    template: String,
}

impl Prompt {
    /// All the prompts of one entry.
    pub fn read(entry: &Node, root: &Path) -> Result<Vec<Self>> {
        let field = |name| entry.get(name).and_then(Node::text);
        let source = entry.text().or(field("raw")).or(field("id")).context("it has no text")?;
        let names = [field("id"), field("label"), Some(source)];
        let names: Vec<String> = names.into_iter().flatten().map(String::from).collect();
        let mut templates = Vec::new();
        if is_reference(source) {
            ensure!(tree::is_data(source), "{source}: {NO_DATA}");
            for path in tree::find(source, &entry.place, root)? {
                templates.extend(in_file(&path)?);
            }
        } else {
            templates.push(source.to_owned());
        }
        Ok(templates.into_iter().map(|template| Self { names: names.clone(), template }).collect())
    }

    /// Whether a test's `prompts` entry picks it: by name, by group, or by a start and `*`.
    pub fn answers_to(&self, wanted: &str) -> bool {
        let start = wanted.strip_suffix('*').map_or(format!("{wanted}:"), String::from);
        self.names.iter().any(|name| name == wanted || name.starts_with(&start))
    }

    pub fn render(&self, scope: &mut Scope) -> Result<String> {
        // A value that is filled into JSON must not end the string that it is in.
        match serde_json::from_str(&self.template) {
            Ok(mut json @ (Value::Array(_) | Value::Object(_))) => {
                render_strings(&mut json, scope)?;
                Ok(format!("{json:#}"))
            }
            _ => scope.render(&self.template),
        }
    }
}

fn is_reference(source: &str) -> bool {
    const CODE: [&str; 8] = ["js", "cjs", "mjs", "ts", "py", "rb", "sh", "go"];
    const SERVICES: [&str; 5] = [FILE, "exec:", "portkey://", "langfuse://", "helicone://"];
    let path = source.split(':').next().unwrap_or_default();
    let is_path = !source.contains(char::is_whitespace)
        && !source.contains("{{")
        && (tree::is_data(path) || CODE.contains(&extension(Path::new(path)).as_str()));
    is_path || SERVICES.iter().any(|start| source.starts_with(start))
}

fn in_file(path: &Path) -> Result<Vec<String>> {
    ensure!(tree::is_data(&path.to_string_lossy()), "{}: {NO_DATA}", path.display());
    let text = read_text(path)?;
    let parts: Vec<String> = match extension(path).as_str() {
        "txt" => {
            let lines: Vec<&str> = text.lines().collect();
            lines.split(|line| line.trim() == "---").map(|it| it.join("\n").trim().into()).collect()
        }
        "jsonl" => text.lines().map(String::from).collect(),
        // With loops in it, it is YAML only once it is filled in.
        "yaml" | "yml" => vec![tree::read(path).map_or(text, |chat| chat.json().to_string())],
        "csv" => bail!("prompts in a CSV file are not read"),
        _ => vec![text],
    };
    Ok(parts.into_iter().filter(|part| !part.trim().is_empty()).collect())
}

fn render_strings(json: &mut Value, scope: &mut Scope) -> Result<()> {
    match json {
        Value::String(text) => *text = scope.render(text)?,
        Value::Array(items) => items.iter_mut().try_for_each(|it| render_strings(it, scope))?,
        Value::Object(fields) => {
            fields.values_mut().try_for_each(|it| render_strings(it, scope))?
        }
        _ => {}
    }
    Ok(())
}

/// A filled-in prompt is a chat if it is a list of messages, and otherwise one message.
pub fn conversation(text: String, test: &Node) -> Result<Conversation> {
    let chat = match text.trim_start().starts_with("- role:") {
        true => tree::parse(&text, &test.place)?.json(),
        false => serde_json::from_str(&text).unwrap_or_default(),
    };
    let Some(messages) = chat.as_array().filter(|_| chat[0]["role"].is_string()) else {
        return Ok(Conversation { prompt: text, ..Conversation::default() });
    };
    let (mut system, mut turns) = (Vec::new(), Vec::new());
    for message in messages {
        let text = content(message).context("a message of its chat holds more than text")?;
        match message["role"].as_str().unwrap_or_default() {
            "system" | "developer" if turns.is_empty() => system.push(text),
            "user" => turns.push(Turn { role: Speaker::User, text }),
            "assistant" => turns.push(Turn { role: Speaker::Assistant, text }),
            role => bail!("a pack cannot hold a {role:?} message at that point of a chat"),
        }
    }
    let last = turns.pop().filter(|turn| turn.role == Speaker::User);
    let prompt = last.context("its chat does not end in a message of the user's")?.text;
    Ok(Conversation { system: (!system.is_empty()).then(|| system.join("\n\n")), turns, prompt })
}

fn content(message: &Value) -> Option<String> {
    message["tool_calls"].is_null().then_some(())?;
    let Some(parts) = message["content"].as_array() else {
        return message["content"].as_str().map(String::from);
    };
    Some(parts.iter().map(|part| part["text"].as_str()).collect::<Option<Vec<_>>>()?.join("\n"))
}
