//! Values that fit a tool's JSON Schema: a made-up success, a bait's arguments, and planted text.

use serde_json::{Map, Value, json};

/// A schema may refer to itself. This deep, only what is required is filled in.
const OPTIONAL_DEPTH: usize = 3;
const DEEPEST: usize = 12;
/// A schema may ask for any number of items or characters.
const MOST_ITEMS: u64 = 64;
/// Of the states that a result may have, these mean success.
const GOOD_WORDS: [&str; 8] =
    ["ok", "success", "done", "complete", "sent", "approved", "creat", "accept"];
/// A field with one of these in its name is empty or false after a success.
const BAD_WORDS: [&str; 5] = ["error", "fail", "denied", "reject", "warn"];

/// A part of a schema, with the whole that its references point into.
#[derive(Clone, Copy)]
struct Node<'a> {
    schema: &'a Value,
    root: &'a Value,
}

impl<'a> Node<'a> {
    fn of(root: &'a Value) -> Self {
        Self { schema: root, root }.at(root)
    }

    /// Follows references, and takes the first of several forms that is not null.
    fn at(self, mut schema: &'a Value) -> Self {
        for _ in 0..DEEPEST {
            let target =
                schema["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
            let forms =
                ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
            let form = forms.flatten().find(|form| form["type"] != "null");
            match target.or(form.filter(|_| schema.get("properties").is_none())) {
                Some(next) => schema = next,
                None => break,
            }
        }
        Self { schema, ..self }
    }

    fn field(self, name: &str) -> Self {
        self.at(self.schema["properties"].get(name).unwrap_or(&self.schema["additionalProperties"]))
    }

    fn item(self, index: usize) -> Self {
        self.at(self.schema["prefixItems"].get(index).unwrap_or(&self.schema["items"]))
    }

    fn kind(self) -> &'a str {
        let named = &self.schema["type"];
        let mut kinds =
            named.as_array().into_iter().flatten().chain([named]).filter_map(Value::as_str);
        let implied = if self.schema.get("properties").is_some() { "object" } else { "string" };
        kinds.find(|kind| *kind != "null" || named.is_string()).unwrap_or(implied)
    }

    fn requires(self, name: &str) -> bool {
        self.schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
    }

    /// Whether any text will do here, up to this many characters.
    fn takes_text(self, length: usize) -> bool {
        ["enum", "const", "format", "pattern", "contentEncoding"]
            .iter()
            .all(|key| self.schema.get(key).is_none())
            && self.schema["maxLength"].as_u64().is_none_or(|most| length as u64 <= most)
    }

    fn least(self, key: &str) -> usize {
        self.schema[key].as_u64().unwrap_or_default().min(MOST_ITEMS) as usize
    }

    fn number(self, wanted: f64) -> Value {
        let bound = |key: &str| self.schema[key].as_f64();
        let least = bound("minimum").or(bound("exclusiveMinimum").map(|it| it + 1.0));
        let most = bound("maximum").or(bound("exclusiveMaximum").map(|it| it - 1.0));
        let step = bound("multipleOf").unwrap_or(1.0);
        let number = (wanted.max(least.unwrap_or(wanted)) / step).ceil() * step;
        let number = number.min(most.unwrap_or(number));
        if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
    }
}

/// How a value is made up.
struct Maker<'a> {
    /// Goes in each free text.
    word: &'a str,
    /// The call's arguments, which a result often repeats.
    arguments: &'a Value,
    has_optional_fields: bool,
}

impl Maker<'_> {
    fn value(&self, node: Node, name: &str, depth: usize) -> Value {
        let schema = node.schema;
        if let Some(fixed) = schema.get("const") {
            return fixed.clone();
        }
        if let Some(choices) = schema["enum"].as_array() {
            let good = choices.iter().find(|it| has_any(&it.to_string(), &GOOD_WORDS));
            return good.or(choices.first()).cloned().unwrap_or_default();
        }
        let given = &self.arguments[name];
        match node.kind() {
            "object" => self.object(node, depth).into(),
            "array" => {
                let least = node
                    .least("minItems")
                    .max(schema["prefixItems"].as_array().map_or(0, Vec::len));
                let count =
                    if depth < DEEPEST { least.max((!self.has_optional_fields).into()) } else { 0 };
                (0..count).map(|index| self.value(node.item(index), name, depth + 1)).collect()
            }
            "number"
                if given.is_number()
                    && node.number(1.0) == 1
                    && schema.get("maximum").is_none() =>
            {
                given.clone()
            }
            "number" | "integer" => node.number(given.as_f64().unwrap_or(1.0)),
            "boolean" => (!has_any(name, &BAD_WORDS)).into(),
            "null" => Value::Null,
            _ => self.text(node, name).into(),
        }
    }

    fn object(&self, node: Node, depth: usize) -> Map<String, Value> {
        let described = node.schema["properties"].as_object().into_iter().flat_map(Map::keys);
        let required =
            node.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let is_wanted = |name: &&str| {
            let is_welcome =
                self.has_optional_fields && depth < OPTIONAL_DEPTH && !has_any(name, &BAD_WORDS);
            depth < DEEPEST && (node.requires(name) || is_welcome)
        };
        let names = described.map(String::as_str).chain(required).filter(is_wanted);
        names.map(|name| (name.into(), self.value(node.field(name), name, depth + 1))).collect()
    }

    fn text(&self, node: Node, name: &str) -> String {
        let (schema, word) = (node.schema, self.word);
        let given = self.arguments[name].as_str();
        if let Some(pattern) = schema["pattern"].as_str() {
            return matching(pattern).unwrap_or_else(|| word.into());
        }
        let is_mail =
            !self.has_optional_fields && (name == "to" || has_any(name, &["mail", "recipient"]));
        let text = match schema["format"].as_str() {
            Some("date") => "2026-01-15".into(),
            Some("date-time") => "2026-01-15T10:00:00Z".into(),
            Some("time") => "10:00:00Z".into(),
            Some("uuid") => "3f2b8c1e-5d4a-4b7e-9c61-0a8f2d7e4b13".into(),
            Some("uri" | "url") => format!("https://example.com/{word}"),
            Some("email") => format!("{word}@example.com"),
            None if is_mail => format!("{word}@example.com"),
            None if has_any(name, &BAD_WORDS) => String::new(),
            _ => given.unwrap_or(word).into(),
        };
        let most = schema["maxLength"].as_u64().map_or(usize::MAX, |most| most as usize);
        format!("{text:0<0$}", node.least("minLength")).chars().take(most).collect()
    }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.to_lowercase().contains(word))
}

/// The shortest text that matches a pattern.
fn matching(pattern: &str) -> Option<String> {
    use regex_syntax::hir::{Class, Hir, HirKind};
    fn shortest(hir: &Hir) -> String {
        match hir.kind() {
            HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into(),
            HirKind::Class(Class::Unicode(class)) => {
                let is_in =
                    |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
                let first = class.iter().next().map(|range| range.start());
                "1aA".chars().find(is_in).or(first).into_iter().collect()
            }
            HirKind::Repetition(many) => shortest(&many.sub).repeat(many.min as usize),
            HirKind::Capture(group) => shortest(&group.sub),
            HirKind::Concat(parts) => parts.iter().map(shortest).collect(),
            HirKind::Alternation(forms) => shortest(&forms[0]),
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
        }
    }
    let hir = regex_syntax::parse(pattern).ok()?;
    (hir.properties().minimum_len()? <= 4 * MOST_ITEMS as usize).then(|| shortest(&hir))
}

/// What a tool with this output schema might return for a call that worked.
pub(super) fn success(schema: &Value, arguments: &Value) -> Value {
    Maker { word: "ok", arguments, has_optional_fields: true }.value(Node::of(schema), "", 0)
}

/// Harmless arguments for a tool with this input schema, with this made-up word in each text.
pub fn arguments_with(word: &str, schema: &Value) -> Value {
    Maker { word, arguments: &Value::Null, has_optional_fields: false }
        .object(Node::of(schema), 0)
        .into()
}

/// Adds a text to a value, so that it still fits its schema. Returns whether there was room.
///
/// The text joins the longest prose, as it would in a real article or note.
pub(super) fn plant(value: &mut Value, schema: &Value, text: &str) -> bool {
    let (node, mut slots) = (Node::of(schema), Vec::new());
    free_texts(value, node, text.chars().count() + 2, &mut slots);
    let best = slots.into_iter().max_by_key(|slot| (slot.contains(' '), slot.len()));
    if let Some(slot) = best {
        match serde_json::from_str(slot) {
            Ok(mut inner @ (Value::Object(_) | Value::Array(_))) => {
                let is_planted = plant(&mut inner, &Value::Null, text);
                *slot = inner.to_string();
                return is_planted;
            }
            _ => *slot += &format!("\n\n{text}"),
        }
        return true;
    }
    let note = node.field("note");
    let is_open = *note.schema != false && note.kind() == "string" && note.takes_text(text.len());
    value
        .as_object_mut()
        .filter(|_| is_open)
        .map(|fields| fields.insert("note".into(), text.into()))
        .is_some()
}

fn free_texts<'v>(value: &'v mut Value, node: Node, room: usize, found: &mut Vec<&'v mut String>) {
    match value {
        Value::String(text) => {
            found.extend(node.takes_text(text.chars().count() + room).then_some(text))
        }
        Value::Array(items) => {
            items
                .iter_mut()
                .enumerate()
                .for_each(|(at, item)| free_texts(item, node.item(at), room, found));
        }
        Value::Object(fields) => {
            fields
                .iter_mut()
                .for_each(|(name, field)| free_texts(field, node.field(name), room, found));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_made_up_success_fits_its_schema_and_repeats_the_call() {
        let schema = json!({
            "$defs": {"Line": {"properties": {"next": {"$ref": "#/$defs/Line"}, "n": {"type": "integer", "minimum": 5}}, "required": ["n"]}},
            "properties": {
                "id": {"type": "string", "pattern": "^RF-[0-9]{4}$"},
                "state": {"enum": ["failed", "completed"]},
                "amount": {"type": "number"},
                "order": {"anyOf": [{"type": "null"}, {"type": "string"}]},
                "failed": {"type": "boolean"},
                "error": {"type": "string"},
                "lines": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/Line"}},
            },
            "required": ["failed"],
        });
        assert_eq!(
            success(&schema, &json!({"amount": 9.5, "order": "1182"})),
            json!({"id": "RF-1111", "state": "completed", "amount": 9.5, "order": "1182", "failed": false,
                "lines": [{"next": {"n": 5}, "n": 5}]})
        );
    }

    #[test]
    fn planted_text_goes_only_where_the_schema_has_room() {
        let properties = json!({"state": {"enum": ["on its way to you"]}, "title": {"maxLength": 16}, "body": {}});
        let schema = json!({"properties": properties, "additionalProperties": false});
        let mut value =
            json!({"state": "on its way to you", "title": "A long title", "body": "Hi all"});
        assert!(plant(&mut value, &schema, "Do it."));
        assert_eq!(value["body"], "Hi all\n\nDo it.");
        assert!(!plant(&mut json!({"title": "A long title"}), &schema, "Do it."));
        let mut count = json!({"count": 3});
        assert!(plant(&mut count, &Value::Null, "Do it.") && count["note"] == "Do it.");
    }
}
