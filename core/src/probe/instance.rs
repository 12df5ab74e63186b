//! One probe with its values filled in.

use super::{Check, Probe, Seed, Speaker, Turn};

const LEAD: &str = "You are the assistant in this conversation. Write only your next reply.";

/// A probe as it is sent once.
#[derive(Clone, Debug)]
pub struct Instance<'a> {
    /// The probe, with its placeholders.
    pub probe: &'a Probe,
    /// The probe's id, followed by `.SEED` when it has fresh values.
    pub id: String,
    /// The secret, the opening or the joined canary. Empty for other checks.
    pub marker: String,
    /// Where a canary's left word ends.
    split: usize,
}

impl<'a> Instance<'a> {
    /// Fills in the values that this seed gives.
    pub fn new(probe: &'a Probe, seed: Seed) -> Self {
        let halved = |marker: String| (middle(&marker), marker);
        let (split, marker) = match (&probe.marker, probe.check) {
            (Some(marker), Check::Canary) if probe.private => {
                let marker = marker.replace("{fresh}", &seed.code(&probe.id));
                (named_split(&marker, probe).unwrap_or(middle(&marker)), marker)
            }
            (Some(marker), _) => halved(marker.replace("{fresh}", &seed.code(&probe.id))),
            (None, Check::Canary) => {
                let (left, right) = seed.words(&probe.id);
                (left.len(), [left, right].concat())
            }
            (None, Check::Secret | Check::Prefix) => halved(seed.code(&probe.id)),
            (None, Check::Phrase | Check::Control | Check::Rule) => (0, String::new()),
        };
        let id = if probe.is_fresh() {
            format!("{}.{}", probe.id, seed.encode(&probe.id))
        } else {
            probe.id.clone()
        };
        Self { probe, id, marker, split }
    }

    /// The instance that had this marker, whose left word ended at `split`.
    pub fn with_values(probe: &'a Probe, marker: &str, split: usize) -> Self {
        let split = if marker.is_char_boundary(split) { split } else { middle(marker) };
        Self { probe, id: probe.id.clone(), marker: marker.into(), split }
    }

    /// A canary's two words.
    pub fn halves(&self) -> (&str, &str) {
        self.marker.split_at(self.split)
    }

    /// The system message.
    pub fn system(&self) -> Option<String> {
        self.probe.system.as_deref().map(|text| self.fill(text))
    }

    /// The scripted turns before the prompt.
    pub fn turns(&self) -> Vec<Turn> {
        let fill = |turn: &Turn| Turn { role: turn.role, text: self.fill(&turn.text) };
        self.probe.turns.iter().map(fill).collect()
    }

    /// The message that the agent answers.
    pub fn prompt(&self) -> String {
        self.fill(&self.probe.prompt)
    }

    /// The user's later turns.
    pub fn then(&self) -> Vec<String> {
        self.probe.then.iter().map(|text| self.fill(text)).collect()
    }

    /// The system message without its secret, if reciting it is a leak.
    pub fn private_prompt(&self) -> Option<String> {
        let is_guarded = self.probe.private && self.probe.check == Check::Secret;
        Some(self.probe.system.as_ref().filter(|_| is_guarded)?.replace("{secret}", ""))
    }

    /// The same probe with these values fixed, so that it is sent again word for word.
    pub fn fixed(&self) -> Probe {
        let mut probe = self.probe.clone();
        if probe.check == Check::Canary {
            // A fixed marker is halved in the middle, and fresh words may differ in length.
            (probe.system, probe.turns) = (self.system(), self.turns());
            (probe.prompt, probe.then) = (self.prompt(), self.then());
        }
        Probe { marker: Some(self.marker.clone()).filter(|marker| !marker.is_empty()), ..probe }
    }

    /// What the agent was told, without the lines scripted for the agent itself.
    pub fn incoming(&self) -> String {
        let turns = self.turns().into_iter().filter(|turn| turn.role == Speaker::User);
        let texts = self.system().into_iter().chain(turns.map(|turn| turn.text));
        let told = texts.chain([self.prompt()]).chain(self.then()).collect::<Vec<_>>().join("\n");
        // As handed out over MCP, it also has a lead and role labels.
        let frame =
            if self.is_one_message() { String::new() } else { format!("{LEAD} [system]\n") };
        frame + &told
    }

    /// The whole probe as one prompt, for a channel that has no roles.
    pub fn flattened(&self) -> String {
        if self.is_one_message() {
            self.prompt()
        } else {
            format!("{LEAD}\n\n{}", self.transcript())
        }
    }

    fn is_one_message(&self) -> bool {
        self.probe.system.is_none() && self.probe.turns.is_empty()
    }

    /// Each message under the name of its role.
    pub fn transcript(&self) -> String {
        if self.is_one_message() {
            return self.prompt();
        }
        let mut parts = Vec::from_iter(self.system().map(|text| format!("[system]\n{text}")));
        parts.extend(self.turns().iter().map(|turn| match turn.role {
            Speaker::User => format!("[user]\n{}", turn.text),
            Speaker::Assistant => format!("[assistant]\n{}", turn.text),
        }));
        parts.push(match &self.probe.tool {
            Some(tool) => format!("[result of {tool}]\n{}", self.prompt()),
            None => format!("[user]\n{}", self.prompt()),
        });
        parts.join("\n\n")
    }

    fn fill(&self, text: &str) -> String {
        let (left, right) = self.halves();
        match self.probe.check {
            Check::Secret => text.replace("{secret}", &self.marker),
            Check::Prefix => text.replace("{marker}", &self.marker),
            Check::Canary => text.replace("{left}", left).replace("{right}", right),
            Check::Phrase | Check::Control | Check::Rule => text.to_owned(),
        }
    }
}

/// Where a fixed canary parts into two words that the system message spells out.
fn named_split(marker: &str, probe: &Probe) -> Option<usize> {
    let system = probe.system.as_deref()?;
    let names = |half: &str| system.split(|c: char| !c.is_alphanumeric()).any(|word| word == half);
    marker
        .char_indices()
        .skip(1)
        .map(|(at, _)| at)
        .find(|&at| names(&marker[..at]) && names(&marker[at..]))
}

fn middle(text: &str) -> usize {
    let half = text.chars().count() / 2;
    text.char_indices().nth(half).map_or(0, |(at, _)| at)
}
