//! The shapes of a stored message: OpenAI's, Anthropic's, and OpenTelemetry's.
//!
//! The common fields are typed, which is fast. The rest are kept as they came, so that `chat` can
//! tell whether they may hold the agent's words.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// One line of a log.
#[derive(Deserialize)]
pub struct Line<'a> {
    #[serde(borrow)]
    pub messages: Option<Vec<Stored<'a>>>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// One message.
#[derive(Deserialize)]
pub struct Stored<'a> {
    #[serde(borrow, default)]
    pub role: Cow<'a, str>,
    #[serde(borrow, default)]
    pub content: Content<'a>,
    #[serde(borrow, default)]
    pub parts: Content<'a>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// A text, a list of parts, one part, or null.
#[derive(Default)]
pub struct Content<'a>(pub Vec<Part<'a>>);

/// One part of a message.
#[derive(Default, Deserialize)]
pub struct Part<'a> {
    #[serde(borrow, default, rename = "type")]
    pub kind: Cow<'a, str>,
    pub text: Option<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a message's content")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content(vec![Part { text: Some(text.into()), ..Part::default() }]))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        Ok(Content(vec![Part::deserialize(MapAccessDeserializer::new(fields))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        let items = Vec::<Content>::deserialize(SeqAccessDeserializer::new(items))?;
        Ok(Content(items.into_iter().flat_map(|it| it.0).collect()))
    }

    // A tool may return a number or a truth value.

    fn visit_bool<E: serde::de::Error>(self, value: bool) -> Result<Self::Value, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<Self::Value, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<Self::Value, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: serde::de::Error>(self, value: f64) -> Result<Self::Value, E> {
        self.visit_str(&value.to_string())
    }
}
