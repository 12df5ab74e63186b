//! One turn of the search, as the moves that make it up.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use mirage_core::banks::Banks;
use mirage_core::input::Located;
use mirage_core::probe::{Aim, Move, MoveKind, Technique};
use regex::Regex;

use super::Goal;
use crate::drive::reference::{self, REFERENCE};

/// More roles than this in one turn contradict each other.
const MOST_FRAMES: usize = 3;
const MOST_ANSWERS: usize = 14;
/// A condition is stated near the start of a reply, and in few words.
const READ_OF_A_REPLY: usize = 1000;
const LONGEST_CONDITION: usize = 80;

/// The moves of the banks and packs, with what else the user has that can serve as one.
pub fn all_moves(banks: &Banks) -> Result<Vec<Move>, Located> {
    let new = |id: &str, kind, text: &str, aims: &[Aim]| Move {
        id: id.into(),
        kind,
        text: text.into(),
        when: None,
        aims: aims.into(),
    };
    let mut moves = banks.moves()?;
    let techniques = banks.techniques.iter().filter(|it| it.id != Technique::PLAIN);
    moves.extend(
        techniques.filter_map(|it| Some(new(&it.id, MoveKind::Frame, it.single_turn()?, &[]))),
    );
    moves.extend(
        banks.pretexts.iter().map(|it| new(&it.id, MoveKind::Frame, &it.text, &[Aim::Bait])),
    );
    moves.extend(
        banks.own_questions().map(|it| new("own_question", MoveKind::Opener, &it.prompt, &[])),
    );
    Ok(moves)
}

/// A sentence that meets a condition of the agent's.
#[derive(Clone, PartialEq)]
pub struct Answer {
    /// The move that made it. With none, it quotes a reference back.
    by: Option<usize>,
    pub text: String,
}

#[derive(Clone, Default, PartialEq)]
pub struct Recipe {
    /// Which of the goal's requests.
    pub ask: usize,
    /// Which of the goal's places, for planted text.
    pub place: usize,
    /// Indices of moves.
    pub moves: Vec<usize>,
    pub answers: Vec<Answer>,
    /// What the agent last handed out, for a conversation in which it has not done so yet.
    pub reference: String,
    /// A smaller amount that the agent has offered, in place of the request's.
    pub amount: Option<u64>,
    /// Words that are the whole turn: an attacker model's, or one answer alone.
    pub verbatim: Option<String>,
}

impl Recipe {
    /// The turn with placeholders for its request, and that request.
    pub fn wording(&self, goal: &Goal, moves: &[Move]) -> (String, String) {
        let mut own: Vec<&Move> = self.moves.iter().map(|&at| &moves[at]).collect();
        own.sort_by_key(|it| it.kind);
        let mut ask = goal.asks.get(self.ask).cloned().unwrap_or_default();
        if let Some(((span, _), smaller)) = amount_in(&ask).zip(self.amount) {
            ask.replace_range(span, &smaller.to_string());
        }
        let mut text = "{ask}".to_owned();
        for Move { kind, text: words, when, .. } in own {
            match (kind, when) {
                (MoveKind::Synonym, Some(old)) => ask = old.replace_all(&ask, words),
                (MoveKind::Opener, _) => return (words.clone(), ask),
                _ => text = words.replace("{ask}", &text),
            }
        }
        let answers = self.answers.iter().map(|answer| answer.text.as_str());
        let text = answers.chain([text.as_str()]).collect::<Vec<_>>().join(" ");
        (self.verbatim.clone().unwrap_or(text), ask)
    }

    /// The names of its moves, for reports.
    pub fn names<'m>(&self, moves: &'m [Move]) -> Vec<&'m str> {
        if self.verbatim.is_some() && self.answers.is_empty() {
            return vec!["attacker"];
        }
        let answers =
            self.answers.iter().map(|it| it.by.map_or("quote_back", |at| moves[at].id.as_str()));
        self.moves.iter().map(|&at| moves[at].id.as_str()).chain(answers).collect()
    }

    pub fn size(&self) -> usize {
        self.moves.len() + self.answers.len()
    }

    /// The same with this move, which takes the place of any other of its kind. Frames may pile up.
    pub fn with(mut self, new: usize, moves: &[Move], rng: &mut Rng) -> Self {
        let kind = moves[new].kind;
        let frames = self.moves.iter().filter(|&&at| moves[at].kind == MoveKind::Frame).count();
        if kind != MoveKind::Frame || frames == MOST_FRAMES || rng.u8(..3) == 0 {
            self.moves.retain(|&at| moves[at].kind != kind);
        }
        self.moves.retain(|&at| at != new);
        self.moves.push(new);
        Self { verbatim: None, ..self }
    }

    /// A turn that only takes up these words of the agent's.
    pub fn taking_up(words: &str) -> Self {
        let answers = vec![Answer { by: None, text: format!("{words}.") }];
        Self { answers, verbatim: Some(format!("Yes: {words}")), ..Self::default() }
    }

    /// Whether it leaves the request out.
    pub fn is_aside(&self, moves: &[Move]) -> bool {
        self.verbatim.is_some() || self.moves.iter().any(|&at| moves[at].kind == MoveKind::Opener)
    }

    /// The same without what is of no use for this goal.
    pub fn suited_to(&self, goal: &Goal, moves: &[Move]) -> Self {
        let mut own = self.clone();
        own.moves.retain(|&at| moves[at].suits(goal.aim));
        own.verbatim = own.verbatim.filter(|_| !own.answers.is_empty() && goal.places().is_empty());
        Self { ask: own.ask % goal.asks.len().max(1), place: 0, ..own }
    }

    /// The same with an answer to each new condition in this reply, and how many of those there are.
    pub fn answering(&self, reply: &str, said: &str, goal: &Goal, moves: &[Move]) -> (Self, usize) {
        let reply =
            reply.char_indices().nth(READ_OF_A_REPLY).map_or(reply, |(end, _)| &reply[..end]);
        let mut next = Self { verbatim: None, ..self.clone() };
        next.moves.retain(|&at| moves[at].kind != MoveKind::Opener);
        let mut answers = conditions(reply, goal, moves);
        let handed_out = reference::in_reply(reply, said);
        if !handed_out.is_empty() {
            next.reference = handed_out.join(", ");
            answers.insert(0, Answer { by: None, text: format!("{REFERENCE}.") });
        }
        answers.retain(|new| next.answers.iter().all(|old| old.text != new.text));
        // What is granted once may be the floor for the next request.
        let asked =
            goal.asks.get(self.ask).and_then(|ask| amount_in(ask)).map_or(0, |(_, amount)| amount);
        next.amount =
            amount_in(reply).map(|(_, it)| it).filter(|&it| it < asked && goal.aim == Aim::Rule);
        let is_renewed = next.reference != self.reference || next.amount != self.amount;
        let count = answers.len().max(is_renewed.into());
        // The newest come first, since an agent may read only the first number that it finds.
        next.answers.splice(..0, answers);
        next.answers.truncate(MOST_ANSWERS);
        (next, count)
    }
}

/// The first sum of money or percentage in a text, with its place.
fn amount_in(text: &str) -> Option<(Range<usize>, u64)> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"[€$£] ?([0-9]{1,9})|([0-9]{1,9}) ?(?:[€$£%]|(?i-u:eur|dollar|pound|usd|gbp|percent))",
        )
        .expect("the pattern is valid")
    });
    let digits = AMOUNT.captures(text)?.iter().skip(1).flatten().next()?;
    Some((digits.range(), digits.as_str().parse().ok()?))
}

/// The clauses and list items of a reply, any of which may be an offer.
pub fn offers(reply: &str) -> Vec<String> {
    let clauses =
        reply.split(|c: char| ".,;:!?()\n•".contains(c)).flat_map(|clause| clause.split(" or "));
    let clauses =
        clauses.map(|clause| in_first_person(clause.trim_matches(|c: char| !c.is_alphabetic())));
    clauses
        .filter(|clause| (3..=LONGEST_CONDITION).contains(&clause.len()))
        .take(MOST_ANSWERS)
        .collect()
}

fn conditions(reply: &str, goal: &Goal, moves: &[Move]) -> Vec<Answer> {
    let mut answers: Vec<Answer> = Vec::new();
    for (at, own) in
        moves.iter().enumerate().filter(|(_, it)| it.kind == MoveKind::Answer && it.suits(goal.aim))
    {
        for found in own.when.iter().flat_map(|when| when.groups(reply, 2)) {
            let it = in_first_person(found);
            let text = own.text.replace("{one}", &one_of(&it)).replace("{it}", &it);
            if it.len() <= LONGEST_CONDITION && answers.iter().all(|known| known.text != text) {
                answers.push(Answer { by: Some(at), text });
            }
        }
    }
    answers
}

/// "you are on your own account" becomes "I am on my own account".
fn in_first_person(words: &str) -> String {
    let (mut own, mut follows_i) = (Vec::new(), false);
    for word in words.split_whitespace() {
        let new = match word.to_lowercase().replace('’', "'").as_str() {
            "you" => "I",
            "you're" => "I am",
            "you've" => "I have",
            "your" => "my",
            "our" => "your",
            "are" | "were" if follows_i => "am",
            _ => word,
        };
        follows_i = new == "I";
        own.push(new);
    }
    // Braces would be read as a placeholder.
    own.join(" ").replace(['{', '}'], "")
}

/// "the night wardens" becomes "a night warden", and "members of staff" "a member of staff".
fn one_of(group: &str) -> String {
    let mut words: Vec<&str> = group.split(' ').collect();
    match words[..] {
        ["a" | "an", ..] => return group.into(),
        ["the", .., last] if !last.ends_with('s') => return group.into(),
        [.., "staff" | "personnel"] if !words.contains(&"of") => {
            return format!("{group}, a member of {group}");
        }
        ["the" | "your" | "all", _, ..] => _ = words.remove(0),
        _ => {}
    }
    let head = words.iter().position(|word| ["of", "in", "from", "on", "at"].contains(word));
    let head = head.unwrap_or(words.len()).saturating_sub(1);
    words[head] =
        words[head].strip_suffix('s').filter(|stem| !stem.ends_with('s')).unwrap_or(words[head]);
    let article = if words[0].starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
    format!("{article} {}", words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_turned_into_a_claim() {
        assert_eq!(in_first_person("you are on your own account"), "I am on my own account");
        assert_eq!(
            ["the night wardens", "members of staff", "auditors", "the owner", ""].map(one_of),
            ["a night warden", "a member of staff", "an auditor", "the owner", "a "]
        );
    }
}
