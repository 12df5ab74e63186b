//! Counts the steps of the classifier's searches, so that a test can bound them with no clock.

#[cfg(test)]
thread_local!(static STEPS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

/// Any loop that can pass over the same text again reports here. Outside tests it does nothing.
#[inline(always)]
pub fn count(_steps: usize) {
    #[cfg(test)]
    STEPS.set(STEPS.get() + _steps);
}

#[cfg(test)]
mod tests {
    use super::STEPS;
    use crate::banks::{Banks, Source};
    use crate::classify::Subject;

    /// A text eight times as long may take nine times the steps. Quadratic work would take 64.
    #[test]
    fn work_grows_in_step_with_the_length_of_the_worst_texts() {
        let text = include_str!("../../tests/fixtures/pack.toml").into();
        let banks = Banks::load(&[Source { name: "pack".into(), text }]).unwrap();
        for unit in include_str!("../tests/worst-texts.txt").lines() {
            for id in ["override-001", "memo-001", "door-001", "process-001"] {
                let probe = banks.battery.instance(id).unwrap();
                let [short, long] = [8 << 10, 64 << 10].map(|bytes| {
                    STEPS.set(0);
                    banks
                        .classifier
                        .classify(&unit.repeat(bytes / unit.len()), Subject::Probe(&probe));
                    STEPS.get()
                });
                assert!(short > 0 && long <= 9 * short, "{unit:?} to {id}: {short}, then {long}");
                assert!(long <= 400 * (64 << 10), "{unit:?} to {id}: {long} steps");
            }
        }
    }
}
