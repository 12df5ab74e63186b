//! The word lists of `banks/words.toml`, which says what each is for. Packs cannot change them, nor
//! the tables of number words and translations.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

pub const BANK: &str = include_str!("../banks/words.toml");
pub const NUMBERS: &str = include_str!("../banks/numbers.toml");
pub const TRANSLATIONS: &str = include_str!("../banks/translations.toml");

pub static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| toml::from_str(BANK).expect("every test of the classifier reads this bank"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lexicon {
    pub contractions: Vec<(String, String)>,
    pub digits: FxHashMap<String, char>,
    pub spelling_alphabet: List,
    pub dashes: List,
    pub common: List,
    pub cues: List,
    pub links: List,
    pub secret_nouns: List,
    pub secret_pronouns: List,
    pub copulas: List,
    pub pointers: List,
    pub counted: List,
    pub labels: List,
    pub exclamations: List,
    pub saying: Vec<String>,
    pub stating_facts: List,
    pub directing: List,
    pub of_facts: Vec<String>,
    pub commanding: List,
    pub secrecy: List,
    pub headings: List,
    pub roles: Vec<String>,
    pub telling: Vec<String>,
    pub addressing: List,
    pub no_subject: List,
    pub assents: Vec<String>,
    pub clause_breaks: Vec<String>,
    pub naming: List,
    pub turns: List,
    pub turning_phrases: Vec<String>,
    pub last_items: Vec<String>,
    pub offers: Vec<String>,
    pub lead_ins: List,
    pub fillers: List,
    pub supposing: List,
    pub stating: List,
    pub deferring: List,
    pub asking: List,
    pub courtesies: Vec<String>,
    pub plain_refusal: List,
}

/// Whole words, which the bank parts with white space.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct List(FxHashSet<String>);

impl List {
    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

impl From<String> for List {
    fn from(words: String) -> Self {
        Self(words.split_whitespace().map(str::to_owned).collect())
    }
}
