//! A template's file, and the line of it that is at fault.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use mirage_core::input::Located;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::agent::TemplateText;
use crate::agent::reply::pointer;
use crate::agent::request::Encoding;

/// The file, or its `[setup]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    pub url: String,
    pub method: Option<String>,
    pub encoding: Option<Encoding>,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// A table, or a string of JSON.
    pub body: Option<Value>,
    pub answer: Option<String>,
    pub session: Option<String>,
    pub calls: Option<String>,
    pub end: Option<String>,
    pub quiet: Option<f64>,
    pub setup: Option<Box<Fields>>,
}

/// Where some [`Fields`] stand.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a TemplateText,
    pub table: Option<&'static str>,
}

impl Place<'_> {
    /// Says this of a key, at its line, or at that of the text in it that holds `words`.
    pub fn fault(&self, key: &str, words: &str, cause: &str) -> Located {
        let offset = self.offset(key, words).unwrap_or_default();
        Located::at(&self.file.name, &self.file.text, offset, cause)
    }

    /// Gives an error the line of that text.
    pub fn blame<T>(&self, key: &str, words: &str, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.fault(key, words, &format!("{error:#}")).into())
    }

    /// Refuses the file, at this key's line, unless all is well.
    pub fn ensure(&self, is_well: bool, key: &str, cause: &str) -> Result<()> {
        ensure!(is_well, self.fault(key, "", cause));
        Ok(())
    }

    /// This key's path as a JSON pointer.
    pub fn pointer(&self, key: &str, path: &str) -> Result<String> {
        let cause = format!("`{key}` must be a path such as data[0].text, or a JSON pointer");
        self.ensure(is_path(path), key, &cause)?;
        Ok(pointer(path))
    }

    fn offset(&self, key: &str, words: &str) -> Option<usize> {
        let root = DeTable::parse(&self.file.text).ok()?.into_inner();
        let table = self.table.and_then(|name| root.get(name));
        let value = match table {
            Some(table) => table.get_ref().get(key).unwrap_or(table),
            None => root.get(key)?,
        };
        Some(holder(value, words).filter(|_| !words.is_empty()).unwrap_or(value.span().start))
    }
}

fn holder(value: &Spanned<DeValue>, words: &str) -> Option<usize> {
    match value.get_ref() {
        DeValue::String(text) => text.contains(words).then(|| value.span().start),
        DeValue::Array(items) => items.iter().find_map(|item| holder(item, words)),
        DeValue::Table(fields) => fields.values().find_map(|field| holder(field, words)),
        _ => None,
    }
}

fn is_path(path: &str) -> bool {
    let mut pieces = path.split('[');
    let is_name = |text: &str| !text.contains([']', '{', '}']) && !text.contains("..");
    let is_index = |piece: &str| {
        piece.split_once(']').is_some_and(|(index, rest)| {
            (index == "*" || index.parse::<usize>().is_ok()) && is_name(rest)
        })
    };
    path.starts_with('/')
        || (!path.starts_with("header:")
            && pieces.next().is_some_and(is_name)
            && pieces.all(is_index))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_whole_brackets_with_a_number_or_a_star() {
        for path in ["text", "$.data[0].text", "[*].content.parts[*].text", "/a/0", "a.0.b"] {
            assert!(is_path(path), "{path}");
        }
        for path in ["data[0", "data]", "data[first]", "data[-1]", "a..b", "{answer}", "header:X"] {
            assert!(!is_path(path), "{path}");
        }
    }
}
