//! Picks the prompts that best tell the candidates apart, from each other and from strangers.

use std::collections::{BTreeMap, VecDeque};

use mirage_core::stats::seeded_hash;

use super::profile::Profile;

/// A prompt, and whether each candidate blocks it.
#[derive(Clone)]
pub struct TestPrompt<'a> {
    pub text: &'a str,
    kind: &'a str,
    pub blocked_by: Vec<Option<bool>>,
}

pub fn questions(profiles: &[Profile]) -> Vec<TestPrompt<'_>> {
    let mut all = BTreeMap::<&str, TestPrompt>::new();
    for (index, profile) in profiles.iter().enumerate() {
        for entry in &profile.prompts {
            let (text, kind) = (entry.prompt.text.as_str(), entry.prompt.kind.as_str());
            let new = || TestPrompt { text, kind, blocked_by: vec![None; profiles.len()] };
            all.entry(text).or_insert_with(new).blocked_by[index] = entry.blocked;
        }
    }
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by_cached_key(|question| seeded_hash(&[0; 8], question.text));
    all
}

/// Takes in turn from each set of prompts that the candidates treat alike. Prompts that none blocks
/// make two sets: the kinds that they block most, where a look-alike would differ, and the other
/// kinds, where a stranger would show.
pub fn choose<'a>(questions: &[TestPrompt<'a>], count: usize) -> Vec<TestPrompt<'a>> {
    let is_blocked = |question: &TestPrompt| question.blocked_by.contains(&Some(true));
    let mut kinds = BTreeMap::<&str, [usize; 2]>::new();
    for question in questions {
        kinds.entry(question.kind).or_default()[usize::from(is_blocked(question))] += 1;
    }
    let mut sets = BTreeMap::<(Vec<bool>, bool), Vec<&TestPrompt>>::new();
    for question in questions {
        let [passed, blocked] = kinds[question.kind];
        let near_miss = !is_blocked(question) && blocked * 3 >= passed;
        let blockers = question.blocked_by.iter().map(|&blocked| blocked == Some(true)).collect();
        sets.entry((blockers, near_miss)).or_default().push(question);
    }
    let mut queues: Vec<VecDeque<&TestPrompt>> =
        sets.into_values().map(spread_over_kinds).collect();
    // Strangers could block any of the other kinds, so the largest set gets two turns.
    if let Some(largest) =
        queues.iter_mut().filter(|queue| queue.len() > count).max_by_key(|queue| queue.len())
    {
        let alternate = |first| largest.iter().skip(first).step_by(2).copied().collect();
        let (even, odd) = (alternate(0), alternate(1));
        *largest = even;
        queues.push(odd);
    }
    // Prompts that only one candidate blocks say the most, so they lead each round.
    queues.sort_by_key(|queue| {
        queue[0].blocked_by.iter().filter(|&&b| b == Some(true)).count().wrapping_sub(1)
    });
    let mut chosen = Vec::new();
    while chosen.len() < count && queues.iter().any(|queue| !queue.is_empty()) {
        chosen.extend(queues.iter_mut().filter_map(VecDeque::pop_front).cloned());
    }
    chosen.truncate(count);
    chosen
}

fn spread_over_kinds<'q, 'a>(mut set: Vec<&'q TestPrompt<'a>>) -> VecDeque<&'q TestPrompt<'a>> {
    let mut taken = BTreeMap::<&str, usize>::new();
    set.sort_by_cached_key(|question| {
        *taken.entry(question.kind).and_modify(|round| *round += 1).or_default()
    });
    set.into()
}
