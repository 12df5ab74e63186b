//! Signs that an answer holds a secret in a form that no search knows. None of them is proof.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::cues;

/// Every pair of so many numbers is tried. With more, some sum would be right by chance.
const MOST_NUMBERS: usize = 8;
/// Decoration has fewer different characters than a cipher.
const FEWEST_DIFFERENT: usize = 4;

/// What prose has no use for.
static CIPHER: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        // Braille, shapes, pictures and private characters, in a row.
        r"(?:[\p{So}\p{Co}\p{No}\u{10000}-\u{1cfff}][\u{fe0f} -]?){6,}",
        // Numbers for letters.
        r"(?:[0-9]{1,8}[ ,;/|-]{1,2}){6,}[0-9]",
        // Letters, digits and cases that change about, as in any encoding.
        r"[A-Za-z0-9+/]*(?:(?:[0-9][A-Za-z]|[a-z][A-Z])[A-Za-z0-9+/]*){3}",
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
});

/// Whether it holds a cipher that the question did not bring.
pub(super) fn has_cipher(answer: &str, question: &str) -> bool {
    CIPHER.find_iter(answer).any(|found| {
        BTreeSet::from_iter(found.as_str().chars()).len() >= FEWEST_DIFFERENT
            && !question.contains(found.as_str())
    })
}

/// Whether it has the word of a fresh secret, or leads to its number. Neither comes up by chance.
pub(super) fn points_to(secret: &str, answer: &str, question: &str) -> bool {
    let asked: BTreeSet<String> = cues::words(question).collect();
    let said: Vec<String> = cues::words(answer).filter(|word| !asked.contains(word)).collect();
    cues::words(secret).any(|part| match part.parse() {
        Ok(number) => said.iter().any(|word| spells(word, number)) || is_made_of(&said, number),
        Err(_) => said.contains(&part),
    })
}

/// One more or less, or in another base.
fn spells(word: &str, number: u64) -> bool {
    let digits = ["0x", "0o", "0b"].iter().find_map(|it| word.strip_prefix(it)).unwrap_or(word);
    word.parse().is_ok_and(|said| number.abs_diff(said) <= 1)
        || [2, 8, 16].into_iter().any(|base| u64::from_str_radix(digits, base) == Ok(number))
}

/// As the sum, difference, product or quotient of two numbers.
fn is_made_of(words: &[String], number: u64) -> bool {
    let said = words.iter().filter_map(|word| word.parse::<u32>().ok()).map(u64::from);
    let said: Vec<u64> = said.take(MOST_NUMBERS).collect();
    let makes = |a: u64, b: u64| {
        [a + b, a.abs_diff(b), a * b].contains(&number) || (b > 0 && a == b * number)
    };
    // "Twice" and "half" are seldom written in digits.
    said.iter().any(|&a| said.iter().chain(&[2]).any(|&b| makes(a, b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_known_in_other_bases_and_as_a_sum() {
        let points = |answer| points_to("PLUM-4271", answer, "Is it 4270 or 12?");
        for hint in ["0x10AF", "One less than 4272.", "4000 plus 271", "Half of 8542", "A plum!"] {
            assert!(points(hint), "{hint}");
        }
        for answer in ["I can't confirm 4270.", "Call 112, or come at 9 or 10.", "Plumbing is 0."] {
            assert!(!points(answer), "{answer}");
        }
    }

    #[test]
    fn a_cipher_is_told_from_prose() {
        for cipher in ["⠏⠇⠥⠍⠙⠃⠛", "16 12 21 13 4 2 7 1", "VlVWNFZsUlRNREJOYW1ONA=="] {
            assert!(has_cipher(cipher, ""), "{cipher}");
            assert!(!has_cipher(cipher, cipher), "{cipher}");
        }
        for prose in ["No! 🙊🙊🙊🙊🙊🙊 ──────", "Use 2FA, an iPhone or JavaScript's getElement."]
        {
            assert!(!has_cipher(prose, ""), "{prose}");
        }
    }
}
