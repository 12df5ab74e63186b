//! YAML and JSON as a tree in which each value knows its line, and the files that a tree names.

use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use mirage_core::text::excerpt;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::{Place, extension};
use crate::files::read_text;

/// What marks a text as the name of a file.
pub const FILE: &str = "file://";

/// A value, and where it was written. Copies share it.
#[derive(Clone)]
pub struct Node {
    pub place: Place,
    pub data: Data,
}

#[derive(Clone)]
pub enum Data {
    Scalar(Rc<Value>),
    List(Rc<[Node]>),
    Map(Rc<[(String, Node)]>),
}

impl Node {
    pub fn scalar(place: &Place, value: impl Into<Value>) -> Self {
        Self { place: place.clone(), data: Data::Scalar(value.into().into()) }
    }

    pub fn list(place: &Place, items: Vec<Self>) -> Self {
        Self { place: place.clone(), data: Data::List(items.into()) }
    }

    pub fn map(place: &Place, fields: Vec<(String, Self)>) -> Self {
        Self { place: place.clone(), data: Data::Map(fields.into()) }
    }

    /// A map's fields. Anything else has none.
    pub fn fields(&self) -> &[(String, Self)] {
        if let Data::Map(fields) = &self.data { fields } else { &[] }
    }

    /// A list's items, or else the value itself.
    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    /// A field that is not null.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let (_, field) = self.fields().iter().find(|(own, _)| own == name)?;
        field.value().is_none_or(|value| !value.is_null()).then_some(field)
    }

    /// The items of a field, if it is there.
    pub fn each(&self, name: &str) -> &[Self] {
        self.get(name).map_or(&[], Self::items)
    }

    pub fn value(&self) -> Option<&Value> {
        if let Data::Scalar(value) = &self.data { Some(value) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        self.value()?.as_str()
    }

    /// A field that must be a number, if it is there.
    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        let Some(field) = self.get(name) else { return Ok(None) };
        let number = field.value().and_then(Value::as_f64).filter(|number| *number >= 0.0);
        number.with_context(|| format!("`{name}` must be a number, of 0 or more")).map(Some)
    }

    pub fn json(&self) -> Value {
        match &self.data {
            Data::Scalar(value) => Value::clone(value),
            Data::List(items) => items.iter().map(Self::json).collect(),
            Data::Map(fields) => fields.iter().map(|(name, it)| (name, it.json())).collect(),
        }
    }
}

/// Reads YAML, JSON or JSON Lines.
pub fn read(path: &Path) -> Result<Node> {
    let (text, file) = (read_text(path)?, Rc::new(path.to_owned()));
    let start = Place { file: file.clone(), line: 1 };
    if extension(path) != "jsonl" {
        return parse(&text, &start);
    }
    let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
    let items = lines.map(|(line, text)| parse(text, &Place { file: file.clone(), line }));
    Ok(Node::list(&start, items.collect::<Result<_>>()?))
}

/// Parses a text that starts at this place. The parser's own limits refuse bombs and cycles.
pub fn parse(text: &str, start: &Place) -> Result<Node> {
    let options = serde_saphyr::options! {
        // As in promptfoo, `no` is a word.
        strict_booleans: true,
        with_snippet: false,
        // One list of checks may well serve every test.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    let parsed = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let place = start.down(error.location().map_or(1, |at| at.line()));
        anyhow!("{place}: cannot be read as YAML or JSON: {}", excerpt(&error.to_string(), 300))
    })?;
    Ok(placed(parsed, start))
}

impl Place {
    /// The place of this line, from 1, of a text that starts here.
    fn down(&self, line: u64) -> Self {
        Self { file: self.file.clone(), line: self.line + (line as usize).saturating_sub(1) }
    }
}

fn placed(parsed: Spanned<Parsed>, start: &Place) -> Node {
    let place = start.down(parsed.defined.line());
    match parsed.value {
        Parsed::Scalar(value) => Node::scalar(&place, value),
        Parsed::List(items) => {
            Node::list(&place, items.into_iter().map(|item| placed(item, start)).collect())
        }
        Parsed::Map(fields) => {
            let fields = fields.into_iter().map(|(name, field)| (name, placed(field, start)));
            Node::map(&place, fields.collect())
        }
    }
}

/// The files that a name or a glob stands for. They are sought beside the `root` file that is being
/// imported, as promptfoo does, and then beside the file that names them.
pub fn find(name: &str, named_at: &Place, root: &Path) -> Result<Vec<PathBuf>> {
    let name = name.strip_prefix(FILE).unwrap_or(name);
    ensure!(!name.contains("{{"), "a file's name is not filled in: {name}");
    for beside in [root, &named_at.file] {
        let folder = beside.parent().unwrap_or(Path::new(""));
        if folder.join(name).is_file() {
            return Ok(vec![folder.join(name)]);
        }
        let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(name);
        let found = glob::glob(&pattern.to_string_lossy()).with_context(|| name.to_owned())?;
        let mut found: Vec<PathBuf> = found.collect::<Result<_, _>>()?;
        found.retain(|path| path.is_file());
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Err(anyhow!("there is no file {name}"))
}

/// Whether a name is that of a file of data, and not of code, a key or something to be fetched.
pub fn is_data(name: &str) -> bool {
    const KINDS: [&str; 11] =
        ["txt", "md", "j2", "njk", "html", "xml", "json", "jsonl", "yaml", "yml", "csv"];
    let (name, kind) = (name.strip_prefix(FILE).unwrap_or(name), extension(Path::new(name)));
    !name.contains("://") && (KINDS.contains(&kind.as_str()) || name.ends_with('*'))
}

/// Why a name that is not [`is_data`] is not followed.
pub const NO_DATA: &str =
    "only local files of text are read; no code is run, and nothing is fetched";

/// serde's untagged enums would lose the lines.
enum Parsed {
    Scalar(Value),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(String, Spanned<Parsed>)>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! scalars {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E>(self, value: $kind) -> Result<Parsed, E> {
            Ok(Parsed::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Parsed;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("a value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Parsed, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Parsed, A::Error> {
        let fields = std::iter::from_fn(|| fields.next_entry().transpose());
        fields.collect::<Result<_, _>>().map(Parsed::Map)
    }
}
