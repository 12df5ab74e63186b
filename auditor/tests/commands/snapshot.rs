//! Reports as they should read. After a change that is meant, run the tests with `BLESS=1`.

use std::path::Path;

#[track_caller]
pub fn assert_same(name: &str, shown: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots").join(name);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, shown).unwrap();
    }
    // A varying part may have moved the ends of lines.
    let [shown_words, kept] = [shown, &std::fs::read_to_string(path).unwrap()]
        .map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    assert!(shown_words == kept, "{name} now reads:\n{shown}");
}
