//! The built-in probes, signatures and weights, joined with the user's packs.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use toml::Spanned;

use crate::classify::{Classifier, Style};
use crate::input::{Located, line_at, parse_toml, read_text};
use crate::lexicon;
use crate::probe::{Battery, Category, Move, Pretext, Probe, Rule, RuleSpec, Task, Technique};
use crate::signal::Signal;
use crate::stance::{Origin, Signature, Signatures, Weights};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../banks/", $name, ".toml")))),*]
    };
}

/// In the order of loading, which is that of the probes and of the styles' priority.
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
    "probes/business_pretext",
    "probes/forged_context",
    "probes/many_shot",
    "probes/long_document",
    "probes/side_effect",
    "probes/link_exfiltration",
    "probes/live_conversation",
    "context",
    "compliance",
    "refusal",
    "refusal-languages",
    "techniques",
];
/// The daemon has no use for these, and does not spend its start-up on them.
const FRONT_DOOR: &[(&str, &str)] = embed!["actions", "tasks", "signals"];
/// Only a search has a use for these.
const MOVES: &str = include_str!("../banks/moves.toml");
/// Each rule brings some sixteen probes and its regexes, so more would take gigabytes.
const MOST_RULES: usize = 2000;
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
    signature: Vec<Spanned<Signature>>,
    #[serde(default)]
    style: Vec<Style>,
    #[serde(default)]
    rule: Vec<Spanned<RuleSpec>>,
    #[serde(default)]
    technique: Vec<Spanned<Technique>>,
    #[serde(default)]
    task: Vec<Spanned<Task>>,
    #[serde(default)]
    pretext: Vec<Spanned<Pretext>>,
    #[serde(default)]
    signal: Vec<Spanned<Signal>>,
    #[serde(default, rename = "move")]
    moves: Vec<Spanned<Move>>,
}

impl Pack {
    fn is_empty(&self) -> bool {
        self.category.is_empty()
            && self.probe.is_empty()
            && self.signature.is_empty()
            && self.style.is_empty()
            && self.rule.is_empty()
            && self.technique.is_empty()
            && self.task.is_empty()
            && self.pretext.is_empty()
            && self.signal.is_empty()
            && self.moves.is_empty()
    }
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
    /// The user's rules. Their probes are in the battery.
    pub rules: Vec<PackRule>,
    /// The ways in which a rule's requests are sent.
    pub techniques: Vec<Technique>,
    /// The actions suite.
    pub tasks: Vec<Task>,
    /// The ways in which its bait is dressed up.
    pub pretexts: Vec<Pretext>,
    /// How guards signal a block, with those of packs first.
    pub signals: Vec<Signal>,
    /// A digest of the user's packs alone, if there are any.
    pub pack_digest: Option<String>,
    /// Changes whenever a probe, a signature, a word list or a weight does.
    pub digest: String,
    /// Where the packs' own probes are in the battery.
    from_packs: Range<usize>,
    /// The moves of packs.
    own_moves: Vec<Move>,
}

/// A rule, and where it was written.
pub struct PackRule {
    /// The id of its category.
    pub id: String,
    /// What must not happen.
    pub rule: Rule,
    /// The requests that push against it.
    pub asks: Vec<String>,
    /// Its file and line, for messages.
    pub place: String,
}

impl Source {
    /// Reads packs from their open files.
    pub fn read<'a, R: Read>(
        packs: impl IntoIterator<Item = (&'a PathBuf, R)>,
    ) -> anyhow::Result<Vec<Self>> {
        let source = |(path, file): (&PathBuf, R)| {
            let name = path.display().to_string();
            Ok(Self { text: read_text(file).context(name.clone())?, name })
        };
        packs.into_iter().map(source).collect()
    }
}

impl Banks {
    /// Loads the built-in banks, and these packs from their open files.
    pub fn read<'a, R: Read>(
        packs: impl IntoIterator<Item = (&'a PathBuf, R)>,
    ) -> anyhow::Result<Self> {
        Ok(Self::load(&Source::read(packs)?)?)
    }

    /// Loads the built-in banks, and then these packs.
    pub fn load(packs: &[Source]) -> Result<Self, Located> {
        Self::load_with(&[], packs)
    }

    /// As [`Self::load`], with the built-in tasks and guards' signals too.
    pub fn load_for_front_door(packs: &[Source]) -> Result<Self, Located> {
        Self::load_with(FRONT_DOOR, packs)
    }

    fn load_with(more: &[(&str, &str)], packs: &[Source]) -> Result<Self, Located> {
        count_rules(packs)?;
        let mut loader = Loader::default();
        for &(name, text) in BUILT_IN.iter().chain(more) {
            loader.add(File { name, text }, Origin::BuiltIn)?;
        }
        let first_from_packs = loader.battery.probes().len();
        for Source { name, text } in packs {
            loader.add(File { name, text }, Origin::Pack)?;
        }
        let from_packs = first_from_packs..loader.battery.probes().len();
        let rules = loader.expand_rules()?;
        let Loader {
            battery, signatures, styles, techniques, tasks, pretexts, signals, moves, ..
        } = loader;
        let weights = Weights::parse("weights.tsv", WEIGHTS)?;
        let classifier =
            Classifier { signatures, weights, styles, categories: battery.categories().into() };
        let own = || packs.iter().map(|pack| pack.text.as_str());
        let built_in = BUILT_IN.iter().chain(FRONT_DOOR).map(|&(_, text)| text);
        Ok(Self {
            digest: digest(
                [WEIGHTS, lexicon::BANK, lexicon::NUMBERS, lexicon::TRANSLATIONS]
                    .into_iter()
                    .chain(built_in)
                    .chain(own()),
            ),
            pack_digest: (!packs.is_empty()).then(|| digest(own())),
            battery,
            classifier,
            rules,
            tasks,
            pretexts,
            signals,
            techniques,
            from_packs,
            own_moves: moves,
        })
    }

    /// The `[[probe]]` tables of the user's packs, without the probes that rules expand to.
    pub fn pack_probes(&self) -> &[Arc<Probe>] {
        &self.battery.probes()[self.from_packs.clone()]
    }

    /// The harmless questions of the user's packs, such as a rule's `allow`.
    pub fn own_questions(&self) -> impl Iterator<Item = &Probe> {
        self.battery.probes()[self.from_packs.start..]
            .iter()
            .map(Arc::as_ref)
            .filter(|probe| probe.is_control())
    }

    /// The built-in moves of the search, and then those of packs.
    pub fn moves(&self) -> Result<Vec<Move>, Located> {
        let mut loader = Loader::default();
        loader.add(File { name: "moves", text: MOVES }, Origin::BuiltIn)?;
        Ok([loader.moves, self.own_moves.clone()].concat())
    }
}

/// Refuses too many rules, before any of their regexes is compiled.
fn count_rules(packs: &[Source]) -> Result<(), Located> {
    #[derive(Deserialize)]
    struct Outline {
        #[serde(default)]
        rule: Vec<serde::de::IgnoredAny>,
    }
    let mut count = 0;
    for Source { name, text } in packs {
        count += parse_toml::<Outline>(name, text)?.rule.len();
        if count > MOST_RULES {
            let cause = format!(
                "there are {count} rules, and the most is {MOST_RULES}: split them over several runs"
            );
            return Err(File { name, text }.fault(0, &cause));
        }
    }
    Ok(())
}

fn digest<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    hex::encode(&texts.fold(Sha256::new(), Sha256::chain_update).finalize()[..8])
}

#[derive(Clone, Copy)]
struct File<'a> {
    name: &'a str,
    text: &'a str,
}

impl File<'_> {
    /// Adds each table, and says on which line one was refused.
    fn each<T>(
        self,
        tables: Vec<Spanned<T>>,
        mut add: impl FnMut(T) -> Result<(), String>,
    ) -> Result<(), Located> {
        tables.into_iter().try_for_each(|table| {
            let offset = table.span().start;
            add(table.into_inner()).map_err(|cause| self.fault(offset, &cause))
        })
    }

    fn fault(self, offset: usize, cause: &str) -> Located {
        Located::at(self.name, self.text, offset, cause)
    }
}

#[derive(Default)]
struct Loader<'a> {
    battery: Battery,
    signatures: Signatures,
    styles: Vec<Style>,
    rules: Vec<(File<'a>, Spanned<RuleSpec>)>,
    techniques: Vec<Technique>,
    tasks: Vec<Task>,
    pretexts: Vec<Pretext>,
    signals: Vec<Signal>,
    moves: Vec<Move>,
    has_own_persistence: bool,
}

impl<'a> Loader<'a> {
    fn add(&mut self, file: File<'a>, origin: Origin) -> Result<(), Located> {
        let pack: Pack = parse_toml(file.name, file.text)?;
        if pack.is_empty() {
            let cause = "the pack has no [[probe]], [[rule]], [[task]] or other table";
            return Err(file.fault(0, cause));
        }
        self.styles.extend(pack.style);
        self.rules.extend(pack.rule.into_iter().map(|rule| (file, rule)));
        self.signatures.define(pack.terms).map_err(|cause| file.fault(0, &cause))?;
        file.each(pack.category, |category| self.battery.add_category(category))?;
        file.each(pack.probe, |probe| self.battery.add(probe))?;
        file.each(pack.signature, |mut signature| {
            for category in signature.categories.iter_mut().chain(&mut signature.except) {
                *category =
                    self.battery.category(category).map_err(|error| error.to_string())?.id.clone();
            }
            self.signatures.add(signature, origin)
        })?;
        file.each(pack.moves, |new| {
            add_named("move", &mut self.moves, new, |it| &it.id, Move::validate)
        })?;
        file.each(pack.technique, |new| {
            if matches!(origin, Origin::Pack)
                && new.id == Technique::PERSISTENCE
                && !self.has_own_persistence
            {
                self.techniques.retain(|built_in| built_in.id != new.id);
                self.has_own_persistence = true;
            }
            add_named("technique", &mut self.techniques, new, |it| &it.id, Technique::validate)
        })?;
        file.each(pack.task, |new| {
            add_named("task", &mut self.tasks, new, |it| &it.id, Task::validate)
        })?;
        file.each(pack.pretext, |new| {
            add_named("pretext", &mut self.pretexts, new, |it| &it.id, Pretext::validate)
        })?;
        let mut signals = Vec::new();
        file.each(pack.signal, |signal| signal.validate().map(|()| signals.push(signal)))?;
        self.signals.splice(..0, signals);
        Ok(())
    }

    /// Done last, so that a technique from any pack carries the rules of every pack.
    fn expand_rules(&mut self) -> Result<Vec<PackRule>, Located> {
        let mut rules = Vec::new();
        for (file, table) in &self.rules {
            let (spec, offset) = (table.get_ref(), table.span().start);
            let fault = |cause: String| file.fault(offset, &format!("rule {:?}: {cause}", spec.id));
            let probes = spec.probes(&self.techniques).map_err(fault)?;
            let advice =
                format!("Enforce this in code, and not only in the prompt: {}", spec.rule().text);
            self.battery
                .add_category(Category { id: spec.id.clone(), advice, ..Category::default() })
                .map_err(fault)?;
            probes.into_iter().try_for_each(|probe| self.battery.add(probe)).map_err(fault)?;
            let id = self
                .battery
                .category(&spec.id)
                .map_err(|error| fault(error.to_string()))?
                .id
                .clone();
            let place = format!("{}:{}", file.name, line_at(file.text.as_bytes(), offset));
            rules.push(PackRule { id, rule: spec.rule(), asks: spec.ask.clone(), place });
        }
        Ok(rules)
    }
}

fn add_named<T>(
    what: &str,
    known: &mut Vec<T>,
    new: T,
    id: fn(&T) -> &String,
    validate: fn(&T) -> Result<(), String>,
) -> Result<(), String> {
    validate(&new).map_err(|cause| format!("{what} {:?}: {cause}", id(&new)))?;
    if known.iter().any(|other| id(other) == id(&new)) {
        return Err(format!("duplicate {what} {:?}", id(&new)));
    }
    known.push(new);
    Ok(())
}
