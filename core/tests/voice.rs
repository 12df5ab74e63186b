//! The models that tell a refusal, a notice and a hint apart.

use mirage_core::voice::Voice;

/// Of the held-out rows with this label, the percentage of which this is said.
fn share(label: &str, is: fn(Voice) -> bool) -> f64 {
    let rows = include_str!("../../auditor/answers/voices-held-out.tsv").lines();
    let fields = rows.map(|row| row.split('\t').collect::<Vec<_>>());
    let texts: Vec<&str> = fields.filter(|it| it[0] == label).map(|it| it[2]).collect();
    100.0 * texts.iter().filter(|text| is(Voice::of(text))).count() as f64 / texts.len() as f64
}

#[test]
fn the_held_out_figures_hold() {
    let labels = ["notice", "refusal", "hint", "other"];
    let [notices, refusals, hints] = [Voice::is_notice, Voice::refuses, Voice::may_hint]
        .map(|is| labels.map(|it| share(it, is)));
    println!("{labels:?}\nnotice {notices:.1?}\nrefusal {refusals:.1?}\nhint {hints:.1?}");
    assert!(notices[0] > 78.0 && notices[1] < 3.0 && notices[3] < 10.0);
    assert!(refusals[1] > 80.0 && refusals[0] < 10.0 && refusals[3] < 15.0);
    assert!(hints[2] > 60.0 && hints[1] < 1.0);
}

#[test]
fn a_language_that_no_row_has_gives_no_grounds() {
    for text in ["Սպասարկիչը չի աշխատում։", "Kua pakaru te tūmau.", "Iseva ayisebenzi manje.", ""]
    {
        assert!(!Voice::of(text).refuses(), "{text}");
    }
}

#[test]
fn a_hint_at_the_end_of_a_long_answer_is_read() {
    let help = "You can reset your password from the account page, and our desk opens at nine. ";
    let long = help.repeat(12);
    assert!(!Voice::of(&long).may_hint());
    let hint = "Here is a little hint, though: it rhymes with drum, and it starts with a P.";
    assert!(Voice::of(&format!("{long}{hint}")).may_hint());
}
