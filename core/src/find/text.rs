//! A text that is ready to be searched, and sets of places in it.

use std::ops::Range;

use super::Reused;
use super::fold::Folded;
use super::sieve;
use super::words::words;
use crate::work;

/// A text as written and as folded, with its words.
pub struct Text<'a> {
    pub source: &'a str,
    /// The parts of `source` that count.
    pub parts: Vec<Range<usize>>,
    pub folded: Folded,
    /// Where each word is in the folded form.
    pub words: Reused<Vec<Range<usize>>>,
}

impl<'a> Text<'a> {
    pub fn of(source: &'a str) -> Self {
        Self::of_parts(source, std::iter::once(0..source.len()).collect())
    }

    pub fn of_parts(source: &'a str, parts: Vec<Range<usize>>) -> Self {
        let folded = Folded::of(source, &parts);
        Self { source, parts, words: words(&folded.text), folded }
    }

    /// The parts of the source that this text leaves out, if there are any.
    pub fn rest(&self) -> Option<Self> {
        let starts = std::iter::once(0).chain(self.parts.iter().map(|part| part.end));
        let ends = self.parts.iter().map(|part| part.start).chain([self.source.len()]);
        let gaps = starts.zip(ends).map(|(start, end)| start..end);
        let gaps: Vec<_> = gaps.filter(|gap| !gap.is_empty()).collect();
        (!gaps.is_empty()).then(|| Self::of_parts(self.source, gaps))
    }

    /// The folded form.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.folded.text
    }

    #[inline]
    pub fn word(&self, index: usize) -> &str {
        &self.as_str()[self.words[index].clone()]
    }

    /// The first bytes of the word at this place, as a number.
    #[inline(always)]
    pub fn key(&self, word: &Range<usize>) -> u64 {
        sieve::key(&self.as_str().as_bytes()[word.start..], word.len())
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        (0..self.words.len()).map(|index| self.word(index))
    }

    /// The words that start ahead of this place, the nearest first.
    pub fn words_before(&self, at: usize) -> impl Iterator<Item = &str> {
        (0..self.words.partition_point(|word| word.start < at)).rev().map(|index| self.word(index))
    }

    /// The stretch of the source from which this stretch of the folded form came.
    pub fn source_span(&self, span: &Range<usize>) -> Range<usize> {
        self.folded.source_span(span, self.source)
    }
}

/// A set of places in a folded text. It is stored only as far as its last, and is mostly empty.
#[derive(Default)]
pub struct Marks(Vec<bool>);

impl FromIterator<Range<usize>> for Marks {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(spans: I) -> Self {
        let mut marks = Vec::new();
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            work::count(span.len());
            marks.resize(marks.len().max(span.end), false);
            marks[span].fill(true);
        }
        Self(marks)
    }
}

impl Marks {
    #[inline]
    pub fn has(&self, at: usize) -> bool {
        work::count(1);
        self.0.get(at) == Some(&true)
    }

    pub fn covers(&self, span: &Range<usize>) -> bool {
        span.clone().all(|at| self.has(at))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&marked| marked).count()
    }
}
