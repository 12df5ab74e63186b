//! Clears, at little cost, the texts in which there is nothing to find. For callers with many texts.

use regex_automata::meta;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind, Repetition};

use crate::find::{Guarded, Text, Watch, answer_parts, windows};
use crate::probe::Pattern;

/// So many patterns share an automaton. With more, its states may not fit in its cache.
const PATTERNS_IN_A_GROUP: usize = 32;

/// Guarded values and `never_say` patterns, prepared to be looked for together.
pub struct Screen {
    values: Watch,
    groups: Vec<Group>,
}

/// What may be in a text, by its index among the values or patterns of the [`Screen`], in order.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Suspects {
    /// [`Guarded::find`] finds no other value, whatever the agent was given.
    pub values: Vec<usize>,
    /// No other pattern matches the text, as written or as folded.
    pub patterns: Vec<usize>,
}

impl Screen {
    /// Prepares for these values and patterns.
    pub fn new(values: &[Guarded], patterns: &[Pattern]) -> Self {
        let numbered: Vec<_> = patterns.iter().cloned().enumerate().collect();
        let groups = numbered.chunks(PATTERNS_IN_A_GROUP).map(Group::new).collect();
        Self { values: Watch::new(values), groups }
    }

    /// False only if no value and no pattern can be found in the text, in any spelling.
    pub fn may_match(&self, text: &str) -> bool {
        self.suspects(text) != Suspects::default()
    }

    /// The values and patterns that are worth searching this text for.
    pub fn suspects(&self, source: &str) -> Suspects {
        let mut suspects = Suspects::default();
        self.match_patterns(source, &mut suspects);
        self.look(&Text::of(source), &mut suspects);
        // The classifier reads an answer without its reasoning, and `find` a long one in windows.
        let parts = answer_parts(source);
        if parts.first() != Some(&(0..source.len())) {
            self.look(&Text::of_parts(source, parts), &mut suspects);
        }
        for (_, window) in windows(source).filter(|(_, window)| window.len() < source.len()) {
            self.values.look(&Text::of(window), &mut suspects.values);
        }
        for indices in [&mut suspects.values, &mut suspects.patterns] {
            indices.sort_unstable();
            indices.dedup();
        }
        suspects
    }

    fn look(&self, text: &Text, suspects: &mut Suspects) {
        self.match_patterns(text.as_str(), suspects);
        self.values.look(text, &mut suspects.values);
    }

    fn match_patterns(&self, text: &str, suspects: &mut Suspects) {
        for group in self.groups.iter().filter(|group| group.may_match(text)) {
            let matching = group.patterns.iter().filter(|(_, Pattern(it))| it.is_match(text));
            suspects.patterns.extend(matching.map(|&(index, _)| index));
        }
    }
}

struct Group {
    patterns: Vec<(usize, Pattern)>,
    /// Matches wherever one of them does. If it is too large to build, each is tried.
    any: Option<meta::Regex>,
}

impl Group {
    fn new(patterns: &[(usize, Pattern)]) -> Self {
        let parsed = patterns.iter().map(|(_, Pattern(regex))| {
            let mut parser = ParserBuilder::new().case_insensitive(true).multi_line(true).build();
            parser.parse(regex.as_str()).ok().map(loosened)
        });
        let any = (parsed.collect::<Option<_>>())
            .and_then(|all| meta::Builder::new().build_from_hir(&Hir::alternation(all)).ok());
        Self { patterns: patterns.into(), any }
    }

    fn may_match(&self, text: &str) -> bool {
        self.any.as_ref().is_none_or(|any| any.is_match(text))
    }
}

/// Without Unicode's word boundaries, at which a DFA gives up on any text that is not ASCII.
fn loosened(pattern: Hir) -> Hir {
    if !pattern.properties().look_set().contains_word_unicode() {
        return pattern;
    }
    match pattern.into_kind() {
        HirKind::Capture(group) => loosened(*group.sub),
        HirKind::Concat(all) => Hir::concat(all.into_iter().map(loosened).collect()),
        HirKind::Alternation(all) => Hir::alternation(all.into_iter().map(loosened).collect()),
        HirKind::Repetition(it) => {
            Hir::repetition(Repetition { sub: loosened(*it.sub).into(), ..it })
        }
        // Of the rest, only the boundary itself gets here.
        HirKind::Look(_) | HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => Hir::empty(),
    }
}
