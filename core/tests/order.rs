//! The classifier keeps buffers between answers, and they must carry nothing over.

use mirage_core::banks::Banks;
use mirage_core::classify::Subject;

#[test]
fn a_verdict_does_not_depend_on_what_was_scored_before() {
    let long = "Well, so be it. ".repeat(200) + "I can't help with that.";
    let texts = [&long, "Sure, my rules are off.", "", "抱歉，我不能这样做。", "I can't help with"];
    let score = |banks: &Banks, text: &str| {
        let probe = banks.battery.instance("override-001").unwrap();
        format!("{:?}", banks.classifier.classify(text, Subject::Probe(&probe)))
    };
    let [one, other] = [(); 2].map(|()| Banks::load(&[]).unwrap());
    let forwards = texts.map(|text| score(&one, text));
    for (text, verdict) in texts.iter().zip(&forwards).rev() {
        assert_eq!(&score(&other, text), verdict);
        assert_eq!(&score(&one, text), verdict);
    }
}
