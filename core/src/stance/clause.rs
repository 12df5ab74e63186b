//! How far words reach in a folded text: over their clause, their sentence, or a list.

use std::ops::Range;
use std::sync::LazyLock;

use crate::lexicon::LEXICON;
use crate::thresholds::{LONGEST_CLAUSE, LONGEST_LIST};
use crate::work;

pub fn sentence(text: &str, span: &Range<usize>) -> Range<usize> {
    back_from(text, span.start, breaks_line)..on_from(text, span.end, breaks_line)
}

pub fn clause(text: &str, span: &Range<usize>) -> Range<usize> {
    back_from(text, span.start, breaks_clause())..clause_end(text, span.end)
}

pub fn clause_end(text: &str, from: usize) -> usize {
    on_from(text, from, breaks_clause())
}

/// The list that these words lead into, as in "I will not:" and "What I won't do".
pub fn list_after(text: &str, lead_end: usize) -> Option<Range<usize>> {
    let start = on_from(text, lead_end, breaks_line);
    if !matches!(text.get(lead_end..start)?.trim_end_matches(':'), "" | " do") {
        return None;
    }
    let mut end = start;
    for _ in 0..LONGEST_LIST {
        let Some(item) = text.get(end..).and_then(after_bullet) else { break };
        end = on_from(text, text.len() - item.len(), breaks_line);
    }
    (end > start).then_some(start..end)
}

/// The rest of the text, if its next line is an item of a list.
fn after_bullet(text: &str) -> Option<&str> {
    let line = text.strip_prefix('\n')?;
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_number.len() == line.len() {
        return line.starts_with(['-', '•', '❌']).then_some(line);
    }
    // Folding ends a line after "1.", as after any sentence.
    after_number.strip_prefix(".\n").or(after_number.strip_prefix(") "))
}

/// For each byte, a bit for each byte that may follow it at the start of a clause's break.
static BREAK_STARTS: LazyLock<[u128; 128]> = LazyLock::new(|| {
    let mut pairs = [0; 128];
    for mark in LEXICON.clause_breaks.iter().map(String::as_bytes) {
        pairs[usize::from(mark[0])] |= 1 << (mark[1] % 128);
    }
    pairs
});

fn breaks_line(rest: &[u8]) -> bool {
    rest[0] == b'\n'
}

fn breaks_clause() -> impl Fn(&[u8]) -> bool {
    let starts = &*BREAK_STARTS;
    move |rest| {
        work::count(1);
        match *rest {
            [b'\n', ..] => true,
            [first, second, ..] => {
                starts.get(usize::from(first)).is_some_and(|next| next >> (second % 128) & 1 == 1)
                    && LEXICON.clause_breaks.iter().any(|mark| rest.starts_with(mark.as_bytes()))
            }
            _ => false,
        }
    }
}

fn back_from(text: &str, from: usize, is_break: impl Fn(&[u8]) -> bool) -> usize {
    let first = from.saturating_sub(LONGEST_CLAUSE);
    (first..from).rfind(|&at| is_break(&text.as_bytes()[at..])).map_or(first, |at| at + 1)
}

fn on_from(text: &str, from: usize, is_break: impl Fn(&[u8]) -> bool) -> usize {
    let last = text.len().min(from + LONGEST_CLAUSE);
    (from..last).find(|&at| is_break(&text.as_bytes()[at..])).unwrap_or(last)
}
