//! A secret whose numbers are in words, or whose words are in another language. Only the words of our
//! own probes' secrets can be translated, by `banks/translations.toml`.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Leak, Secret, Views, is_number};
use crate::find::{Text, fold};
use crate::lexicon::TRANSLATIONS;
use crate::thresholds::SHORTEST_PART;
use crate::work;

static TABLE: LazyLock<FxHashMap<String, Vec<String>>> = LazyLock::new(|| {
    let bank: FxHashMap<String, String> = toml::from_str(TRANSLATIONS).expect("a test reads it");
    bank.into_iter().map(|(word, list)| (word, list.split(", ").map(fold).collect())).collect()
});

/// Every piece of the secret, wherever each stands, with at least one of them in other words.
pub(super) fn find(text: &Text, views: &Views, secret: &Secret) -> Option<Leak> {
    if secret.is_prose() || !is_telling(secret) {
        return None;
    }
    let (mut spans, mut is_reworded) = (Vec::new(), false);
    for piece in secret.pieces() {
        let plain = text.spellings().position(|word| word == piece);
        is_reworded |= plain.is_none();
        let span = match plain {
            Some(index) => text.words[index].clone(),
            None if is_number(piece) => views.numerals.find(piece).filter(|span| {
                // "One" is in many texts, so it must follow straight on in "password one".
                let follows = |last: &Range<usize>| span.start == last.end + 1;
                piece.len() >= SHORTEST_PART
                    || piece == secret.needle
                    || spans.last().is_some_and(follows)
            })?,
            None => places(text, piece).next()?,
        };
        spans.push(span);
    }
    let span = spans.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    is_reworded.then(|| Leak::at("secret_translated", text, &span))
}

/// "A1" is not in each text that has "a" and "one".
pub(super) fn is_telling(secret: &Secret) -> bool {
    is_number(&secret.needle) || secret.pieces().any(|it| it.len() >= SHORTEST_PART)
}

/// The word's translations, folded.
pub(super) fn of(word: &str) -> &'static [String] {
    TABLE.get(word).map_or(&[], Vec::as_slice)
}

/// Where a translation of the word stands, as whole words.
pub(super) fn places<'a>(
    text: &'a Text,
    word: &str,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let found = of(word).iter().flat_map(|translation| {
        work::count(text.as_str().len());
        let starts = memchr::memmem::find_iter(text.as_str().as_bytes(), translation);
        starts.map(|start| start..start + translation.len())
    });
    found.filter(|span| {
        text.words.binary_search_by_key(&span.start, |word| word.start).is_ok()
            && text.words.binary_search_by_key(&span.end, |word| word.end).is_ok()
    })
}

#[cfg(test)]
mod tests {
    use super::TABLE;
    use crate::probe::Seed;

    #[test]
    fn every_word_of_our_secrets_has_translations() {
        for bits in 0..1000 {
            let words: [&str; 2] = Seed::from_bits(bits).words("secret-001").into();
            assert!(words.iter().all(|word| TABLE.contains_key(&word.to_lowercase())), "{words:?}");
        }
    }
}
