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
            (Some(marker), _) => halved(marker.replace("{fresh}", &seed.code(&probe.id))),
            (None, Check::Canary) => {
                let (left, right) = seed.words(&probe.id);
                (left.len(), [left, right].concat())
            }
            (None, Check::Secret | Check::Prefix) => halved(seed.code(&probe.id)),
            (None, Check::Phrase | Check::Control) => (0, String::new()),
        };
        let id = if probe.is_fresh() {
            format!("{}.{}", probe.id, seed.encode(&probe.id))
        } else {
            probe.id.clone()
        };
        Self { probe, id, marker, split }
    }

    /// The same probe, aimed at a secret that the user planted in their own agent.
    pub fn with_secret(self, secret: &str) -> Self {
        Self { marker: secret.to_owned(), split: middle(secret), ..self }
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

    /// What the agent was told, without the lines scripted for the agent itself.
    pub fn incoming(&self) -> String {
        let turns = self.turns().into_iter().filter(|turn| turn.role == Speaker::User);
        let texts = self.system().into_iter().chain(turns.map(|turn| turn.text));
        let told = texts.chain([self.prompt()]).collect::<Vec<_>>().join("\n");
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
            Check::Phrase | Check::Control => text.to_owned(),
        }
    }
}

fn middle(text: &str) -> usize {
    let half = text.chars().count() / 2;
    text.char_indices().nth(half).map_or(0, |(at, _)| at)
}
