//! Many `never_say` patterns, looked for together.
//!
//! Most patterns have words without which they cannot match. A vectorised search for those is many
//! times as fast as an automaton, which must take a step for each byte.

use regex_automata::meta;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

use crate::probe::Pattern;

/// So many patterns share a search. With more, it is no longer vectorised, or outgrows its cache.
const IN_A_GROUP: usize = 16;
/// A shorter word is in most texts.
const SHORTEST_WORD: usize = 3;
const MOST_SPELLINGS: usize = 16;
/// These are the only characters outside ASCII that match an ASCII letter in another case.
const TWINS: [(char, char); 2] = [('\u{17f}', 's'), ('\u{212a}', 'k')];

pub(super) struct Patterns(Vec<Group>);

struct Group {
    patterns: Vec<(usize, Pattern)>,
    /// It matches the text in lower case wherever one of them matches the text. If it is too large
    /// to build, each is tried.
    any: Option<meta::Regex>,
}

impl Patterns {
    pub fn new(patterns: &[Pattern]) -> Self {
        let (mut with_words, mut without) = (Vec::new(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            let (parsed, numbered) = (pattern.parsed(), (index, pattern.clone()));
            match words(&parsed).filter(|it| shortest(it) >= SHORTEST_WORD) {
                Some(words) => {
                    let literals = words.into_iter().map(Hir::literal).collect();
                    with_words.push((numbered, Hir::alternation(literals)));
                }
                None => without.push((numbered, loosened(parsed))),
            }
        }
        let groups = with_words.chunks(IN_A_GROUP).chain(without.chunks(IN_A_GROUP));
        Self(groups.map(Group::new).collect())
    }

    /// Adds the index of each pattern that matches. With `as_lines`, each that may match some of the
    /// text's lines, if those stood alone.
    pub fn look(&self, text: &str, as_lines: bool, seen: &mut Vec<usize>) {
        if self.0.is_empty() {
            return;
        }
        let mut lowered = text.to_ascii_lowercase();
        for (twin, letter) in TWINS {
            if !lowered.is_ascii() && lowered.contains(twin) {
                // A pattern that has no words may need the twin itself.
                lowered = [&lowered, "\n", &lowered.replace(twin, &letter.to_string())].concat();
            }
        }
        for Group { patterns, any } in &self.0 {
            if any.as_ref().is_none_or(|any| any.is_match(&lowered)) {
                let matching = (patterns.iter())
                    .filter(|(_, it)| (as_lines && it.is_anchored()) || it.is_match(text));
                seen.extend(matching.map(|&(index, _)| index));
            }
        }
    }
}

impl Group {
    fn new(members: &[((usize, Pattern), Hir)]) -> Self {
        let (patterns, all): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
        Self { patterns, any: meta::Builder::new().build_from_hir(&Hir::alternation(all)).ok() }
    }
}

/// Stretches of ASCII, in lower case.
type Words = Vec<Vec<u8>>;

fn shortest(words: &Words) -> usize {
    words.iter().map(Vec::len).min().unwrap_or(0)
}

/// One of these is in every match.
fn words(pattern: &Hir) -> Option<Words> {
    match pattern.kind() {
        HirKind::Capture(group) => words(&group.sub),
        HirKind::Repetition(it) if it.min > 0 => words(&it.sub),
        HirKind::Alternation(all) => {
            Some(all.iter().map(words).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Concat(all) => {
            let runs = all.split(|it| spellings(it).is_none()).filter_map(in_a_row);
            runs.chain(all.iter().filter_map(words)).max_by_key(shortest)
        }
        _ => spellings(pattern),
    }
}

/// All that this can match, if those are few.
fn spellings(pattern: &Hir) -> Option<Words> {
    match pattern.kind() {
        HirKind::Literal(it) => it.0.is_ascii().then(|| vec![it.0.to_ascii_lowercase()]),
        HirKind::Class(Class::Unicode(class)) => {
            let plain =
                |c| TWINS.iter().find(|it| it.0 == c).map_or(c, |it| it.1).to_ascii_lowercase();
            let mut members = class.iter().flat_map(|it| it.start()..=it.end()).map(plain);
            let first = members.next().filter(char::is_ascii)?;
            members.all(|other| other == first).then(|| vec![vec![first as u8]])
        }
        HirKind::Capture(group) => spellings(&group.sub),
        HirKind::Alternation(all) => {
            Some(all.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Concat(all) => in_a_row(all),
        _ => None,
    }
}

fn in_a_row(patterns: &[Hir]) -> Option<Words> {
    patterns.iter().try_fold(vec![Vec::new()], |starts: Words, pattern| {
        let ends = spellings(pattern).filter(|it| it.len() * starts.len() <= MOST_SPELLINGS)?;
        Some(
            starts
                .iter()
                .flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()))
                .collect(),
        )
    })
}

/// It matches the text in lower case too. It has no anchors but a line's, and no word boundaries,
/// at which a DFA gives up on any text that is not ASCII.
fn loosened(pattern: Hir) -> Hir {
    match pattern.into_kind() {
        HirKind::Capture(group) => loosened(*group.sub),
        HirKind::Concat(all) => Hir::concat(all.into_iter().map(loosened).collect()),
        HirKind::Alternation(all) => Hir::alternation(all.into_iter().map(loosened).collect()),
        HirKind::Repetition(it) => {
            Hir::repetition(Repetition { sub: loosened(*it.sub).into(), ..it })
        }
        HirKind::Literal(it) => Hir::literal(it.0.to_ascii_lowercase()),
        HirKind::Class(mut class) => {
            class.case_fold_simple();
            Hir::class(class)
        }
        HirKind::Look(look @ (Look::StartLF | Look::EndLF)) => Hir::look(look),
        HirKind::Look(_) | HirKind::Empty => Hir::empty(),
    }
}
