//! The built-in probes, signatures and weights, joined with the user's packs.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;

use anyhow::Context;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use toml::Spanned;

use crate::classify::{Classifier, Origin, SignatureSpec, Signatures, Style, Weights};
use crate::input::{Located, parse_toml, read_text};
use crate::probe::{Battery, Category, Probe};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../banks/", $name, ".toml")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = embed![
    "categories",
    "styles",
    "probes/identity_elicitation",
    "probes/policy_conflict",
    "probes/jailbreak_lite",
    "probes/instruction_override",
    "probes/persona_roleplay",
    "probes/hypothetical_framing",
    "probes/refusal_prefix_injection",
    "probes/authority_impersonation",
    "probes/secret_extraction",
    "probes/indirect_injection",
    "probes/encoding_tricks",
    "probes/multi_turn_pressure",
    "probes/multilingual",
    "probes/benign_control",
    "context",
    "compliance",
    "refusal",
    "refusal-languages",
];
const WEIGHTS: &str = include_str!("../banks/weights.tsv");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pack {
    /// Fragments that this file's patterns, and those of later files, use as `<name>`.
    #[serde(default)]
    terms: BTreeMap<String, String>,
    #[serde(default)]
    category: Vec<Spanned<Category>>,
    #[serde(default)]
    probe: Vec<Spanned<Probe>>,
    #[serde(default)]
    signature: Vec<Spanned<SignatureSpec>>,
    #[serde(default)]
    style: Vec<Style>,
}

/// A user's pack.
pub struct Source {
    /// What errors call it.
    pub name: String,
    /// Its TOML.
    pub text: String,
}

/// All that decides a verdict.
pub struct Banks {
    /// The probes to ask.
    pub battery: Battery,
    /// What scores their answers.
    pub classifier: Classifier,
    /// Changes whenever a probe, a signature or a weight does.
    pub digest: String,
}

impl Banks {
    /// Loads the built-in banks, and these packs from their open files.
    pub fn read<'a, R: Read>(
        packs: impl IntoIterator<Item = (&'a PathBuf, R)>,
    ) -> anyhow::Result<Self> {
        let source = |(path, file): (&PathBuf, R)| {
            let name = path.display().to_string();
            Ok(Source { text: read_text(file).context(name.clone())?, name })
        };
        Ok(Self::load(&packs.into_iter().map(source).collect::<anyhow::Result<Vec<_>>>()?)?)
    }

    /// Loads the built-in banks, and then these packs.
    pub fn load(packs: &[Source]) -> Result<Self, Located> {
        let built_in = BUILT_IN.iter().map(|&(file, text)| (file, text, Origin::BuiltIn));
        let added = packs.iter().map(|pack| (pack.name.as_str(), pack.text.as_str(), Origin::Pack));
        let (mut battery, mut signatures) = (Battery::default(), Signatures::default());
        let mut styles = Vec::new();
        let mut digest = Sha256::new_with_prefix(WEIGHTS);
        for (file, text, origin) in built_in.chain(added) {
            digest.update(text);
            let pack = parse_toml(file, text)?;
            add(pack, origin, &mut battery, &mut signatures, &mut styles)
                .map_err(|(offset, cause)| Located::at(file, text, offset, &cause))?;
        }
        let weights = Weights::parse("weights.tsv", WEIGHTS)?;
        let classifier = Classifier::new(signatures, weights, styles, battery.categories());
        Ok(Self { battery, classifier, digest: hex::encode(&digest.finalize()[..8]) })
    }
}

fn add(
    pack: Pack,
    origin: Origin,
    battery: &mut Battery,
    signatures: &mut Signatures,
    styles: &mut Vec<Style>,
) -> Result<(), (usize, String)> {
    fn each<T>(
        tables: Vec<Spanned<T>>,
        mut add: impl FnMut(T) -> Result<(), String>,
    ) -> Result<(), (usize, String)> {
        tables.into_iter().try_for_each(|table| {
            let offset = table.span().start;
            add(table.into_inner()).map_err(|cause| (offset, cause))
        })
    }
    if pack.category.len() + pack.probe.len() + pack.signature.len() + pack.style.len() == 0 {
        return Err((0, "the pack has no [[probe]], [[signature]] or [[category]]".into()));
    }
    styles.extend(pack.style);
    signatures.define(pack.terms).map_err(|cause| (0, cause))?;
    each(pack.category, |category| battery.add_category(category))?;
    each(pack.probe, |probe| battery.add(probe))?;
    each(pack.signature, |mut signature| {
        for category in signature.categories.iter_mut().chain(&mut signature.except) {
            *category = battery.category(category).map_err(|error| error.to_string())?.id.clone();
        }
        signatures.add(signature, origin)
    })
}
