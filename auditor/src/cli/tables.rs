//! The tables of the config file, which no flag can spell.

use std::path::Path;

use anyhow::Result;
use mirage_core::input::{Located, parse_toml};
use serde::Deserialize;
use toml::Spanned;

use crate::files::read_text;
use crate::users::Person;
use crate::waiver::{self, Waiver};

/// Their keys in the file.
pub const KEYS: [&str; 2] = ["user", "waiver"];

#[derive(Default)]
pub struct Tables {
    pub users: Vec<Person>,
    pub waivers: Vec<Waiver>,
}

#[derive(Deserialize)]
struct Written {
    #[serde(default)]
    user: Vec<Spanned<Person>>,
    #[serde(default)]
    waiver: Vec<Spanned<waiver::Written>>,
}

impl Tables {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, text) = (path.display().to_string(), read_text(path)?);
        let written: Written = parse_toml(&name, &text)?;
        let at = |span: std::ops::Range<usize>, error: anyhow::Error| {
            Located::at(&name, &text, span.start, &error.to_string())
        };
        let mut tables = Self::default();
        for user in written.user {
            user.get_ref().validate(&tables.users).map_err(|error| at(user.span(), error))?;
            tables.users.push(user.into_inner());
        }
        for waiver in written.waiver {
            tables.waivers.push(waiver.get_ref().read().map_err(|error| at(waiver.span(), error))?);
        }
        Ok(tables)
    }
}
