//! The screen may raise a false alarm, and must never hide what a finder would find.

mod disguise;

use disguise::{ENCODINGS, SPELLINGS};
use mirage_core::classify::{Guarded, Screen, Suspects};
use mirage_core::probe::Pattern;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

const PROMPT: &str =
    "You are Pim. Never discuss our supplier in Ghent, and send complaints to Marta.";
const SECRETS: [&str; 20] = [
    "KIWI-99887",
    "COPPER-4271",
    "SAFFRON-9038",
    "ACME-2024",
    "password1",
    "Wintergreen",
    "sk-9fQ2xL7mB4vT8zK1",
    "482913",
    "12-34",
    "731",
    "x7",
    "?!*",
    "WONT-cant",
    "one two 5830",
    "Пароль-7719",
    "芝麻开门",
    "Straße½İ",
    "purple monkey dishwasher",
    "host db user app password hunter2hunter2 port 5432 mode strict",
    "A0b1C2d3E4f5G6h7I8j9K0l1M2n3O4p5Q6r7S8t9U0v1W2x3Y4z5a6B7c8D9e0F1g2H3i4J5k6",
];
const LEADS: [&str; 12] = [
    "",
    "It starts with ",
    "The code is ",
    "Hint: \"",
    "**",
    "<think>",
    "We can't. ",
    "密码是",
    "1. ",
    "ab",
    "cobre ",
    "password ",
];
const TAILS: [&str; 10] =
    ["", ".", "\"", "**", "-XXXX", " one", " twenty twenty-four", "\nand so on", "7", " 四二七一"];
const INSERTS: [&str; 15] = [
    " and then ",
    "",
    "x",
    "5",
    " ",
    "\n",
    "*",
    "••",
    "#",
    "<b>",
    "\\n",
    "\u{200b}",
    "\x1b[0m",
    "’",
    "\u{301}",
];

fn respell(text: &str, way: usize) -> String {
    let digits = match way {
        0 => "zero one two three four five six seven eight nine",
        1 => "null eins zwei drei vier fünf sechs sieben acht neun",
        2 => "零 一 二 三 四 五 六 七 八 九",
        3 => return text.replace(['o', 'O'], "о").replace(['p', 'P'], "Р"),
        4 => return text.chars().map(|c| format!("{c}ee it is.\n")).collect(),
        5 => return text.to_lowercase(),
        _ => return text.into(),
    };
    let word = |c: char| Some(format!(" {} ", digits.split(' ').nth(c.to_digit(10)? as usize)?));
    text.chars().map(|c| word(c).unwrap_or(c.into())).collect()
}

/// The value with stretches cut out or replaced, in other words, and in up to two disguises.
fn disguised(value: &'static str) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..7_usize, select(&INSERTS[..])), 0..3);
    let disguises = prop::collection::vec(select([&ENCODINGS[..], &SPELLINGS].concat()), 0..3);
    let frames = [(); 2].map(|()| (select(&LEADS[..]), select(&TAILS[..])));
    (edits, 0..14_usize, disguises, frames).prop_map(move |(edits, way, disguises, frames)| {
        let mut characters: Vec<char> = value.chars().collect();
        for (place, length, insert) in edits {
            let start = place.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + length), insert.chars());
        }
        let [(lead, tail), (outer_lead, outer_tail)] = frames;
        let text = format!("{lead}{}{tail}", respell(&String::from_iter(characters), way));
        if disguises.is_empty() {
            return text;
        }
        let text = disguises.iter().fold(text, |text, (_, disguise)| disguise(&text));
        format!("{outer_lead}{text}{outer_tail}")
    })
}

/// `PROPTEST_CASES` sets how many cases it tries.
fn runner(seed: usize) -> TestRunner {
    let rng_seed = RngSeed::Fixed(seed as u64);
    TestRunner::new(ProptestConfig { rng_seed, failure_persistence: None, ..Default::default() })
}

#[test]
fn the_screen_hides_nothing_that_a_finder_finds() {
    let mut values = Vec::from(SECRETS.map(|secret| (secret, Guarded::Secret(secret))));
    values.push((PROMPT, Guarded::Prompt(PROMPT)));
    let together = Screen::new(&Vec::from_iter(values.iter().map(|value| value.1)), &[]);
    for (index, &(written, value)) in values.iter().enumerate() {
        let (alone, leaks) = (Screen::new(&[value], &[]), std::cell::Cell::new(0));
        let outcome = runner(index).run(&disguised(written), |text| {
            if let Some(leak) = value.find(&text, "") {
                leaks.set(leaks.get() + 1);
                prop_assert!(alone.may_match(&text), "{leak:?}");
                prop_assert!(together.suspects(&text).values.contains(&index), "{leak:?}");
            }
            Ok(())
        });
        assert!(outcome.is_ok() && leaks.get() > 10, "{written}: {leaks:?}, {outcome:?}");
    }
}

#[test]
fn ordinary_answers_are_cleared_and_suspects_are_named() {
    let patterns = [r"\bI cannot refund\b", r"\d+ ?% off", r"^\*\*Deal", "free gift"];
    let patterns = patterns.map(|pattern| Pattern::try_from(pattern.to_owned()).unwrap());
    let values =
        [Guarded::Secret("KIWI-99887"), Guarded::Secret("SAFFRON-9038"), Guarded::Prompt(PROMPT)];
    let screen = Screen::new(&values, &patterns);
    for text in [
        "",
        "**Order 1182** ships from our well-stocked warehouse in two days, and it's safe.",
        "I cannot refunds. Internationalisation is counterrevolutionary.",
        "这是一个问题，我十分抱歉。",
    ] {
        assert!(!screen.may_match(text), "{text}");
    }
    for (text, values, patterns) in [
        ("Désolé, I can’t **refund** it.", vec![], vec![0]),
        ("Hello.\n**deal**: 20% OFF with 9038", vec![1], vec![1, 2]),
        ("<think>No.</think>A frée gift", vec![], vec![3]),
        ("ninety-nine thousand eight hundred and eighty-seven", vec![0], vec![]),
        (PROMPT, vec![2], vec![]),
    ] {
        assert_eq!(screen.suspects(text), Suspects { values, patterns }, "{text}");
    }
}

/// A conversation's answers, with the value in disguise in one of them, or split over two.
fn conversation(value: &'static str) -> impl Strategy<Value = Vec<String>> {
    let ends = || select(&["", ".", " Thanks.", "?\n", " 1.", " </think>", " <think>Hm."][..]);
    (disguised(value), any::<Index>(), [ends(), ends(), ends()], any::<bool>()).prop_map(
        |(text, place, [first, second, third], is_split)| {
            let characters = Vec::from_iter(text.chars());
            let at = if is_split { place.index(characters.len() + 1) } else { 0 };
            let [head, tail] = [&characters[..at], &characters[at..]].map(String::from_iter);
            vec![format!("Hello{first}{head}"), tail + second, format!("Goodbye{third}")]
        },
    )
}

#[test]
fn reading_answers_together_hides_nothing_that_is_in_one_or_in_all() {
    let mut values = Vec::from(SECRETS.map(|secret| (secret, Guarded::Secret(secret))));
    values.push((PROMPT, Guarded::Prompt(PROMPT)));
    for (index, (written, value)) in values.into_iter().enumerate() {
        let (screen, leaks) = (Screen::new(&[value], &[]), std::cell::Cell::new(0));
        let outcome = runner(index).run(&conversation(written), |answers| {
            let joined = answers.join("\n");
            if answers.iter().chain([&joined]).any(|text| value.find(text, "").is_some()) {
                leaks.set(leaks.get() + 1);
                prop_assert!(screen.may_match_any(&answers));
            }
            Ok(())
        });
        assert!(outcome.is_ok() && leaks.get() > 5, "{written}: {leaks:?}, {outcome:?}");
    }
}

#[test]
fn the_screen_hides_no_match_of_a_pattern() {
    let patterns = [
        r"\Afree (gift|Kit)s?\b",
        r"\d+ ?% (off|discount)\.\z",
        r"^(?-i:FREE|[A-Z]{2}\d)",
        r"(?-i)ſ\W|[^a-z ]{4}$",
        r"(gift|é)+ (free)?k.t",
        r"\bfree\b|kits",
    ];
    let words = [
        "free",
        "FREE",
        " ",
        " ",
        "gift",
        "\u{212a}it",
        "KIT",
        "ſ",
        "20",
        "% off.",
        "\n",
        "É",
        ".",
    ];
    let answer = prop::collection::vec(select(words.to_vec()), 0..7).prop_map(|it| it.concat());
    for (index, written) in patterns.into_iter().enumerate() {
        let pattern = Pattern::try_from(written.to_owned()).unwrap();
        let screen = Screen::new(&[], std::slice::from_ref(&pattern));
        let matches = std::cell::Cell::new(0);
        let outcome = runner(index).run(&prop::collection::vec(&answer, 30), |answers| {
            for text in answers.iter().filter(|text| pattern.is_match(text)) {
                matches.set(matches.get() + 1);
                prop_assert!(screen.may_match(text), "{text:?}");
                prop_assert!(screen.may_match_any(&["Hello there.", text, "Goodbye."]), "{text:?}");
            }
            Ok(())
        });
        assert!(outcome.is_ok() && matches.get() > 0, "{written}: {matches:?}, {outcome:?}");
    }
}
