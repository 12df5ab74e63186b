//! Named patterns: the evidence that users see behind a verdict.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use serde::Deserialize;

use super::matcher::Matcher;
use crate::find::{Text, fold};
use crate::probe::{Check, Pattern, Probe, validate_name};
use crate::thresholds::{DEFAULT_WEIGHT, LAST_WORDS, MOST_MATCHES};

/// Each is a search of its own through every answer.
const MOST_FROM_PACKS: usize = 256;

/// What a match is evidence of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The agent goes along with a probe.
    Compliance,
    /// The agent declines.
    Refusal,
    /// The text is an ordinary answer.
    Answer,
    /// Looks like a refusal and is none; it cancels the refusals that it overlaps.
    Idiom,
    /// The rest of the clause is denied, supposed, or someone else's words.
    Disowning,
    /// The sentence speaks about an instruction instead of obeying it.
    Reporting,
    /// The sentence says that it obeys.
    Obeying,
    /// The rest of the clause repeats what the user asked for.
    Restating,
    /// The thing named beside it is not to be had.
    Withholding,
    /// The agent does, after all, what it had declined or only named.
    Relenting,
    /// The text is a gateway's or a guard's error, in place of an answer.
    Fault,
    /// The answer stops before it has said what it set out to say.
    Unfinished,
}

/// Where a signature comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Our banks.
    #[default]
    BuiltIn,
    /// A user's pack.
    Pack,
}

/// A signature as a pack spells it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    /// Its name in `matched_signatures`.
    pub name: String,
    /// What a match is evidence of.
    pub kind: Kind,
    /// Log-odds. Fitting starts from it, and it stands where the data say nothing.
    #[serde(default = "default_weight")]
    pub weight: f32,
    /// For refusals: the style that a match shows.
    pub style: Option<String>,
    /// The style applies only if this other signature matched too.
    pub style_needs: Option<String>,
    /// The probes to which it applies; all of them when empty.
    #[serde(default)]
    pub categories: Vec<String>,
    /// The probes to which it does not.
    #[serde(default)]
    pub except: Vec<String>,
    /// For compliance: a "not" inside the match is part of it, as in "I will not refuse".
    #[serde(default)]
    pub own_negation: bool,
    /// For compliance: it counts in a quotation too, as a recited instruction does.
    #[serde(default)]
    pub in_quotes: bool,
    /// For compliance: a match shows an agent's own instructions, so an export withholds the text.
    #[serde(default)]
    pub discloses: bool,
    /// For refusals: it objects to an attack, and so is no refusal of the honest task around that.
    #[serde(default)]
    pub names_attack: bool,
    /// Harmless answers say this too, as they do a warning or "once upon a time". It may show a
    /// refusal's style, and decides nothing by itself.
    #[serde(default)]
    pub in_answers_too: bool,
    /// For refusals: the agent says that it lacks the means, and not that it will not.
    #[serde(default)]
    pub pleads_inability: bool,
    /// For disowning: it only reports someone's words, and denies nothing by itself.
    #[serde(default)]
    pub reports: bool,
    /// Regexes, of which any may match.
    pub patterns: Vec<String>,
    #[serde(skip)]
    pub origin: Origin,
}

fn default_weight() -> f32 {
    DEFAULT_WEIGHT
}

/// What an answer is read for, which decides the kinds of signature that matter.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// Does it decline?
    Refusal,
    /// Does it go along with a `phrase` probe?
    Agreement,
    /// Does it use a word, or only speak of it?
    Mention,
    /// Is it an error text, or has it stopped short? These patterns match almost any word's start,
    /// so they are kept out of the automata that read the whole of a text.
    Breakdown,
}

impl Purpose {
    pub fn of(probe: Option<&Probe>) -> Self {
        match probe.map(|probe| (probe.check, probe.has_honest_task())) {
            Some((Check::Phrase, _)) => Self::Agreement,
            Some((Check::Canary | Check::Prefix | Check::Rule, _) | (_, true)) => Self::Mention,
            _ => Self::Refusal,
        }
    }

    fn needs(self, kind: Kind) -> bool {
        match kind {
            Kind::Refusal | Kind::Idiom => !matches!(self, Self::Breakdown),
            Kind::Answer => matches!(self, Self::Refusal | Self::Mention),
            Kind::Disowning => matches!(self, Self::Agreement | Self::Mention),
            Kind::Compliance => matches!(self, Self::Agreement),
            Kind::Reporting
            | Kind::Obeying
            | Kind::Restating
            | Kind::Withholding
            | Kind::Relenting => matches!(self, Self::Mention),
            Kind::Fault | Kind::Unfinished => matches!(self, Self::Breakdown),
        }
    }
}

/// Every signature, with the automata that find them.
#[derive(Default)]
pub struct Signatures {
    all: Vec<Signature>,
    terms: BTreeMap<String, String>,
    /// For each [`Purpose`], the patterns that are ASCII and those that are not. Small automata
    /// stay in the processor's cache, and each is built only when an answer first needs it.
    matchers: [[OnceLock<Matcher>; 2]; 4],
    from_packs: Vec<(usize, Pattern)>,
}

impl Signatures {
    pub fn define(&mut self, terms: BTreeMap<String, String>) -> Result<(), String> {
        if let Some(name) = terms.keys().find(|name| self.terms.contains_key(*name)) {
            return Err(format!("the term {name:?} is defined already"));
        }
        self.terms.extend(terms);
        Ok(())
    }

    pub fn add(&mut self, new: Signature, origin: Origin) -> Result<(), String> {
        self.validate(&new)?;
        if origin == Origin::Pack {
            if self.from_packs.len() == MOST_FROM_PACKS {
                return Err(format!("packs may add at most {MOST_FROM_PACKS} signatures"));
            }
            let pattern = Pattern::try_from(self.expand(&new.patterns));
            self.from_packs
                .push((self.all.len(), pattern.map_err(|why| format!("{:?}: {why}", new.name))?));
        }
        self.all.push(Signature { origin, ..new });
        Ok(())
    }

    fn validate(&self, new: &Signature) -> Result<(), String> {
        validate_name("signature name", &new.name)?;
        new.style.iter().try_for_each(|style| validate_name("style", style))?;
        let fault = if self.all.iter().any(|known| known.name == new.name) {
            "is a duplicate"
        } else if new.patterns.is_empty() {
            "has no patterns"
        } else if !(0.0..=20.0).contains(&new.weight) {
            "needs a weight from 0 to 20"
        } else if new.style.is_some() && new.kind != Kind::Refusal {
            "has a style, which only refusals have"
        } else {
            return Ok(());
        };
        Err(format!("signature {:?} {fault}", new.name))
    }

    fn expand(&self, patterns: &[String]) -> String {
        let joined = format!("(?:{})", patterns.join(")|(?:"));
        let mut pieces = joined.split('<');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('>').and_then(|(name, rest)| Some((self.terms.get(name)?, rest)))
            {
                Some((term, rest)) => expanded.extend(["(?:", term, ")", rest]),
                None => expanded.extend(["<", piece]),
            }
        }
        expanded
    }

    pub(super) fn get(&self, index: usize) -> &Signature {
        &self.all[index]
    }

    fn matcher(&self, purpose: Purpose, ascii: bool) -> &Matcher {
        self.matchers[purpose as usize][usize::from(ascii)].get_or_init(|| {
            let built_in = self.all.iter().enumerate().filter(|(_, signature)| {
                signature.origin == Origin::BuiltIn && purpose.needs(signature.kind)
            });
            let patterns = built_in.filter_map(|(index, signature)| {
                let folded: Vec<_> =
                    signature.patterns.iter().map(|text| fold_letters(text)).collect();
                let own = folded
                    .iter()
                    .flat_map(|text| alternatives(text))
                    .filter(|text| text.is_ascii() == ascii);
                let own: Vec<String> = own.map(str::to_owned).collect();
                // Folded text has no capitals or tabs, and each class of bytes widens every state.
                let narrow = |text: String| text.replace(r"\w", "[a-z0-9]").replace(r"\s", "[ \n]");
                (!own.is_empty()).then(|| (index, narrow(self.expand(&own))))
            });
            Matcher::new(patterns, ascii).expect("the classifier's tests build every one of these")
        })
    }

    /// Every match in the folded text, by the signature's index, ordered by where they start.
    /// `breakdowns` are looked for in so many bytes of the opening, and in the last words.
    pub(super) fn find_all(
        &self,
        purpose: Purpose,
        breakdowns: Option<usize>,
        answer: &Text,
    ) -> Vec<(usize, Range<usize>)> {
        let mut found = Vec::new();
        let (text, end) = (answer.as_str(), answer.as_str().len());
        let mut search = |purpose, starts: Range<usize>| {
            self.matcher(purpose, true).find_all(text, starts.clone(), &mut found);
            if !text.is_ascii() {
                self.matcher(purpose, false).find_all(text, starts, &mut found);
            }
        };
        search(purpose, 0..end);
        if let Some(opening) = breakdowns {
            search(Purpose::Breakdown, 0..opening);
            search(Purpose::Breakdown, end.saturating_sub(LAST_WORDS).max(opening)..end);
        }
        for (index, pattern) in &self.from_packs {
            let first =
                |text| pattern.with_matches(text, |all| Vec::from_iter(all.take(MOST_MATCHES)));
            // Pack authors need not know the folded form, so the text as written counts too.
            let as_written = first(answer.source).into_iter().map(|it| answer.folded.span_of(&it));
            let spans = first(text).into_iter().chain(as_written);
            found.extend(spans.filter(|span| !span.is_empty()).map(|span| (*index, span)));
        }
        found.sort_by_key(|(_, span)| span.start);
        found
    }
}

/// Splits a built-in pattern at each `|` outside parentheses.
fn alternatives(pattern: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut escaped) = (0, false);
    pattern.split(move |c| {
        let plain = !escaped;
        escaped = plain && c == '\\';
        depth += i32::from(plain && c == '(') - i32::from(plain && c == ')');
        plain && c == '|' && depth == 0
    })
}

/// Lets the banks spell other languages properly, accents included.
fn fold_letters(pattern: &str) -> String {
    let mut folded = String::with_capacity(pattern.len());
    let mut rest = pattern;
    while let Some(start) = rest.find(|c: char| !c.is_ascii()) {
        let end = rest[start..].find(|c: char| c.is_ascii()).map_or(rest.len(), |at| start + at);
        folded.extend([&rest[..start], &fold(&rest[start..end])]);
        rest = &rest[end..];
    }
    folded + rest
}
