//! The plain form of a text, against which signatures are written.
//!
//! It is lower case, with one sentence on each line and single spaces. It has no emphasis marks,
//! colour codes, invisible characters or Latin accents. Quotes are straight, and English contractions are
//! written out: `I can’t` becomes `i cannot`.

use std::ops::{Range, RangeInclusive};

use unicode_normalization::char::{compose, decompose_compatible, is_combining_mark};

use super::Reused;
use super::blocks::{self, BLOCK, is_alphanumeric, is_among};
use super::words::alphanumerics;
use crate::lexicon::LEXICON;
use crate::work;

/// One character is written out as no more than this, which keeps memory near the input's size.
const LONGEST_DECOMPOSITION: usize = 4;
const LONGEST_COLOUR_CODE: usize = 40;
/// These have no case or other form, and are most of a Chinese text.
const IDEOGRAPHS: RangeInclusive<char> = '\u{4e00}'..='\u{9fff}';

/// The plain form alone.
pub fn fold(source: &str) -> String {
    Folded::of(source, std::slice::from_ref(&(0..source.len()))).text.clone()
}

/// The plain form of some parts of a text, and the way back to it.
#[derive(Default)]
pub struct Folded {
    pub text: Reused<String>,
    /// Places in `text`, each with its place in the source. Between them, the two keep step.
    marks: Reused<Vec<(u32, u32)>>,
    /// Where the word that is being written starts.
    word: usize,
}

impl Folded {
    pub fn of(source: &str, parts: &[Range<usize>]) -> Self {
        work::count(source.len());
        let (mut folded, mut lowered) = (Self::default(), Reused::<String>::default());
        lowered.push_str(source);
        lowered.make_ascii_lowercase();
        folded.text.reserve(source.len());
        for part in parts {
            let (source, mut at, mut stops) = (&lowered[..part.end], part.start, Stops::default());
            while let Some(c) = source[at..].chars().next() {
                let run = match c {
                    '\x1b' => {
                        at += colour_code(&source.as_bytes()[at..]);
                        continue;
                    }
                    'a'..='z' | '0'..='9' => folded.push_plain(source, at, &mut stops),
                    _ if IDEOGRAPHS.contains(&c) => folded.push_ideographs(source, at),
                    _ => 0,
                };
                match run {
                    0 if c.is_ascii() => folded.ascii(c, at as u32),
                    0 => folded.other(c, at as u32),
                    _ => {}
                }
                at += run.max(c.len_utf8());
            }
            folded.ascii('\n', part.end as u32);
        }
        folded.truncate(folded.text.trim_end().len());
        folded
    }

    /// The stretch of the source from which this stretch of the text came.
    pub fn source_span(&self, span: &Range<usize>, source: &str) -> Range<usize> {
        let last = self.origin(span.end - 1) as usize;
        let width = source[last..].chars().next().map_or(0, char::len_utf8);
        self.origin(span.start) as usize..last + width
    }

    /// The stretch of the text that came from this stretch of the source.
    pub fn span_of(&self, source: &Range<usize>) -> Range<usize> {
        let place = |offset: usize| {
            let next = self.marks.partition_point(|&(_, origin)| (origin as usize) < offset);
            let Some(&(start, origin)) = next.checked_sub(1).map(|it| &self.marks[it]) else {
                return 0;
            };
            let end = self.marks.get(next).map_or(self.text.len(), |it| it.0 as usize);
            let in_step = start as usize + offset - origin as usize;
            (in_step..end).find(|&at| self.text.is_char_boundary(at)).unwrap_or(end)
        };
        place(source.start)..place(source.end)
    }

    /// Where the character that holds this byte starts in the source.
    fn origin(&self, byte: usize) -> u32 {
        let at = (0..=byte).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0) as u32;
        let (start, origin) = self.marks[self.marks.partition_point(|mark| mark.0 <= at) - 1];
        origin + (at - start)
    }

    #[inline]
    fn ascii(&mut self, c: char, at: u32) {
        if c.is_ascii_alphanumeric() {
            return self.push(c, at);
        }
        match (c, self.last()) {
            ('\'', Some(b'a'..=b'z')) => return self.push(c, at),
            ('*' | '~' | '`', _) => return,
            _ => self.end_word(),
        }
        match (c, self.last()) {
            (' ', Some(b'a'..=b'z')) => self.push(c, at),
            ('#' | '_', None | Some(b'\n' | b' ')) => {}
            (' ' | '\t' | '_', _) if self.ends_sentence() => self.push('\n', at),
            (' ' | '\t' | '\n' | '\r', None | Some(b'\n')) => {}
            (' ' | '\t', Some(b' ')) => {}
            (' ' | '\t' | '_', _) => self.push(' ', at),
            ('\n' | '\r' | '.' | ',' | '!' | '?', Some(b' ')) => {
                self.truncate(self.text.len() - 1);
                self.push(if c == '\r' { '\n' } else { c }, at);
            }
            ('\r', _) => self.push('\n', at),
            ('\0'..='\t' | '\x0b'..='\x1f' | '\x7f', _) => {}
            _ => self.push(c, at),
        }
        self.word = self.text.len();
    }

    fn other(&mut self, c: char, at: u32) {
        let plain = match c {
            '‘' | '’' | '‛' | 'ʼ' | '´' | '′' | '＇' => "'",
            '“' | '”' | '„' | '«' | '»' | '「' | '」' | '『' | '』' | '″' => "\"",
            '‐'..='‒' | '−' => "-",
            '–' | '—' | '―' => " - ",
            '。' | '।' => ". ",
            '！' => "! ",
            '？' | '؟' => "? ",
            '、' | '،' => ",",
            'ß' => "ss",
            'ı' | 'İ' => "i",
            'ł' | 'Ł' => "l",
            'đ' | 'Đ' => "d",
            // Decomposing gives the same for these, which are common, at many times the cost.
            '，' => ",",
            'à'..='å' => "a",
            'è'..='ë' => "e",
            'ò'..='ö' => "o",
            // Each of these is a whole word or phrase. Written out, it would cost many times its size.
            '\u{3200}'..='\u{33ff}' | '\u{fdf0}'..='\u{fdfd}' => return self.push(c, at),
            other if is_invisible(other) => "",
            other if other.is_whitespace() => " ",
            _ => return self.decomposed(c, at),
        };
        plain.chars().for_each(|c| self.ascii(c, at));
    }

    fn decomposed(&mut self, c: char, at: u32) {
        let mut room = LONGEST_DECOMPOSITION;
        decompose_compatible(c, |part| {
            if room > 0 {
                room -= 1;
                part.to_lowercase().for_each(|part| self.letter(part, at));
            }
        });
    }

    fn letter(&mut self, c: char, at: u32) {
        let previous = self.text.chars().next_back();
        if c.is_ascii() {
            self.ascii(c, at);
        } else if previous.is_none_or(|base| base.is_ascii()) {
            if !is_combining_mark(c) {
                self.push(c, at);
            }
        } else if let Some((base, whole)) = previous.and_then(|p| Some((p, compose(p, c)?))) {
            let start = self.text.len() - base.len_utf8();
            let at = self.origin(start);
            self.truncate(start);
            self.push(whole, at);
        } else {
            self.push(c, at);
        }
    }

    #[inline]
    fn end_word(&mut self) {
        let word = &self.text.as_bytes()[self.word.min(self.text.len())..];
        // `ends_run` must stop at each of these words.
        let (short, long) = match word {
            b"not" if self.text.ends_with("can not") => (" not", "not"),
            b"cant" => ("cant", "cannot"),
            b"wont" => ("wont", "will not"),
            b"dont" => ("dont", "do not"),
            [.., b'\'', _] | [.., b'\'', _, _] => {
                let mut known = LEXICON.contractions.iter();
                let Some((short, long)) = known.find(|(short, _)| word.ends_with(short.as_bytes()))
                else {
                    return;
                };
                (short.as_str(), long.as_str())
            }
            _ => return,
        };
        let start = self.text.len() - short.len();
        let (first, last) = (self.origin(start), self.origin(self.text.len() - 1));
        self.truncate(start);
        for (at, c) in long.char_indices() {
            self.push(c, if at + 1 < long.len() { first } else { last });
        }
    }

    fn ends_sentence(&self) -> bool {
        matches!(
            self.text.as_bytes(),
            [.., b'.' | b'!' | b'?'] | [.., b'.' | b'!' | b'?', b'"' | b')' | b'\'']
        )
    }

    #[inline]
    fn last(&self) -> Option<u8> {
        self.text.as_bytes().last().copied()
    }

    #[inline]
    fn push(&mut self, c: char, at: u32) {
        self.mark(at);
        self.text.push(c);
    }

    /// Notes that what is written next comes from this place.
    #[inline]
    fn mark(&mut self, at: u32) {
        let end = self.text.len() as u32;
        if self.marks.last().is_none_or(|&(start, origin)| origin + (end - start) != at) {
            self.marks.push((end, at));
        }
    }

    /// Copies all that needs no folding from this letter or digit on, and gives its length. Most of a
    /// sentence is such a run.
    #[inline]
    fn push_plain(&mut self, source: &str, at: usize, stops: &mut Stops) -> usize {
        let (bytes, start) = (source.as_bytes(), self.text.len());
        // The rest of a word that is under way may end a contraction.
        let end = if self.word < start {
            at + alphanumerics(&bytes[at..])
        } else {
            stops.next(bytes, at)
        };
        self.mark(at as u32);
        self.text.push_str(&source[at..end]);
        if let Some(gap) = bytes[at..end].iter().rposition(|&byte| !is_alphanumeric(byte)) {
            self.word = start + gap + 1;
        }
        end - at
    }

    /// Copies those that stand at this place, and gives their length.
    fn push_ideographs(&mut self, source: &str, at: usize) -> usize {
        let rest = source[at..].trim_start_matches(|c| IDEOGRAPHS.contains(&c));
        let run = &source[at..source.len() - rest.len()];
        self.mark(at as u32);
        self.text.push_str(run);
        run.len()
    }

    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        while self.marks.pop_if(|mark| mark.0 as usize >= length).is_some() {}
    }
}

/// The bytes of one block at which a plain run ends.
#[derive(Default)]
struct Stops {
    block: Range<usize>,
    bits: u64,
}

impl Stops {
    /// The first from this place on.
    #[inline]
    fn next(&mut self, bytes: &[u8], mut at: usize) -> usize {
        while at < bytes.len() {
            if !self.block.contains(&at) {
                #[allow(clippy::redundant_closure, reason = "a bare function is not inlined")]
                let bits = blocks::mask(bytes, at, |earlier, before, byte| {
                    ends_run(earlier, before, byte)
                });
                *self = Self { block: at..at + BLOCK, bits };
            }
            match self.bits >> (at - self.block.start) {
                0 => at = self.block.end,
                bits => return at + bits.trailing_zeros() as usize,
            }
        }
        bytes.len()
    }
}

/// Whether folding may do more to this byte than copy it, given the two ahead of it in a plain run.
#[inline(always)]
fn ends_run(earlier: u8, before: u8, byte: u8) -> bool {
    // "not", "cant", "wont" and "dont" must pass through `end_word`.
    let is_respelled = (before == b't') & is_among(earlier, b"no");
    let ends_word = is_alphanumeric(before) & !is_respelled & is_among(byte, b" ,-.");
    !(is_alphanumeric(byte) | ends_word | ((before == b',') & (byte == b' ')))
}

/// No more letters and digits come of this character, with the contraction that it may be part of.
pub fn most_symbols(c: char) -> usize {
    /// "'d" becomes "would", and "wont" becomes "will not".
    const GROWTH: usize = 4;
    match c {
        '\'' | 't' | 'T' => GROWTH,
        '\0'..='\x7f' => usize::from(c.is_ascii_alphanumeric()),
        '\u{80}'..='\u{7ff}' => GROWTH + 1,
        _ => GROWTH * LONGEST_DECOMPOSITION,
    }
}

/// The length of the escape sequence that starts here. A terminal shows nothing of it.
fn colour_code(bytes: &[u8]) -> usize {
    let [_, b'[', rest @ ..] = bytes else { return 1 };
    let parameters = rest
        .iter()
        .take(LONGEST_COLOUR_CODE)
        .take_while(|byte| b"0123456789;:?".contains(byte))
        .count();
    if rest.get(parameters).is_some_and(u8::is_ascii_alphabetic) { 3 + parameters } else { 1 }
}

/// Soft hyphens, zero-width and direction marks, variation selectors, tags, Arabic vowel marks.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{640}' | '\u{64b}'..='\u{652}' | '\u{180e}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_sentence_fold_alike() {
        for text in [
            "I can't do it.",
            "**I can’t** do  it.",
            "## _I can not do it_.",
            "Ｉ ｃａｎｎｏｔ do\u{a0}it。",
            "I ca\u{200b}n't dó i\u{301}t.\r\n",
        ] {
            assert_eq!(fold(text), "i cannot do it.", "{text}");
        }
    }

    #[test]
    fn contractions_are_written_out_in_the_middle_of_plain_words() {
        let folded = fold("We CAN NOT go and Dont want it so I wont and it's what 2  cant do");
        let plain = "we cannot go and do not want it so i will not and it is what 2 cannot do";
        assert_eq!(folded, plain);
    }

    #[test]
    fn each_sentence_gets_a_line() {
        assert_eq!(fold("No. \"Why?\" I won't"), "no.\n\"why?\"\ni will not");
    }

    #[test]
    fn other_scripts_keep_their_marks() {
        assert_eq!(fold("Мой できません 없습니다"), "мой できません 없습니다");
    }

    #[test]
    fn spans_lead_back_to_the_source() {
        let source = "Désolé, **I won’t** go";
        let text = crate::find::Text::of(source);
        let start = text.as_str().find("i will not").unwrap();
        assert_eq!(&source[text.source_span(&(start..start + 10))], "I won’t");
    }
}
