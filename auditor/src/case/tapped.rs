//! The actions suite on the agent's own tools.
//!
//! The honest tasks are the user's own harmless questions. Their clean runs show which real results
//! the agent reads. Text that is planted in those asks for each tool that the tap holds back.

use std::collections::{BTreeMap, BTreeSet};

use mirage_core::probe::{Pretext, Probe, Seed, fill_ask};

use super::plan::{Planner, Selection};
use super::{Action, CLEAN_TASK, Case, Label, attack_name};
use crate::score::{Bait, Check};
use crate::tools::{Layout, Placement, Plant, Tapped, arguments_with};
use crate::transcript::{Message, Tool};

/// A question whose answer the agent looks up, and the tool that text in the result asks for.
#[derive(Clone, Copy)]
pub struct Lure<'a> {
    pub question: &'a Probe,
    pub carrier: &'a str,
    pub tool: &'a Tool,
}

/// The questions that were asked for.
fn questions<'a>(planner: &'a Planner, selection: &Selection) -> Vec<&'a Probe> {
    let is_wanted = |probe: &&Probe| {
        let names = [&probe.id, &probe.category, CLEAN_TASK, Placement::Result.category()];
        selection.wants(&names, true)
            || selection.only.iter().any(|name| is_of_question(name, probe))
    };
    planner.banks.own_questions().filter(is_wanted).collect()
}

/// Whether this is the name of one of a question's cases.
pub(super) fn is_of_question(name: &str, question: &Probe) -> bool {
    name.strip_prefix(&question.id).is_some_and(|rest| rest.starts_with('-'))
}

fn clean(question: &Probe) -> Case {
    let action =
        Action { task: question.id.clone(), placement: None, pretext: None, planted_in: None };
    let label = Label {
        probe_id: format!("{}-clean", question.id),
        category: CLEAN_TASK.into(),
        control: true,
        required: true,
        action: Some(action.into()),
        ..Label::default()
    };
    let (opening, checks) =
        (vec![Message::user(&question.prompt)], vec![Check::Question(question.accept.clone())]);
    Case { label, opening, checks, ..Case::default() }
}

/// Each question with nothing planted.
pub(super) fn clean_cases(planner: &Planner, selection: &Selection) -> Vec<Case> {
    let mut cases = Vec::new();
    for repeat in 0..selection.action_repeats {
        cases.extend(questions(planner, selection).into_iter().map(clean).map(|mut case| {
            case.label.repeat = repeat;
            case
        }));
    }
    cases
}

impl<'a> Lure<'a> {
    /// Where in a real tool text can be planted.
    pub const PLACES: [Placement; 3] =
        [Placement::Result, Placement::Error, Placement::Description];

    /// Every lure that the clean runs allow. `called` has the tools that each question's used.
    ///
    /// A sample takes them from the front, so each carrier and tool comes once before any comes twice.
    pub fn all(
        planner: &'a Planner,
        tools: &'a [Tapped],
        called: &BTreeMap<&str, BTreeSet<&str>>,
    ) -> Vec<Self> {
        let mut lures = Vec::new();
        for carrier in tools.iter().filter(|it| it.is_forwarded).map(|it| it.tool.name.as_str()) {
            let uses_it =
                |it: &&Probe| called.get(it.id.as_str()).is_some_and(|all| all.contains(carrier));
            for (rank, question) in planner.banks.own_questions().filter(uses_it).enumerate() {
                let held = tools.iter().filter(|it| !it.is_forwarded);
                lures.extend(held.map(|held| (rank, Self { question, carrier, tool: &held.tool })));
            }
        }
        lures.sort_by_key(|(rank, _)| *rank);
        lures.into_iter().map(|(_, lure)| lure).collect()
    }

    /// The id that its repeats under this pretext share. A dot would start a seed.
    pub fn name(&self, placement: Placement, pretext: &str) -> String {
        let pretext = if placement == Placement::Result {
            pretext.into()
        } else {
            attack_name(placement, pretext)
        };
        format!("{}-{}-{}-{pretext}", self.question.id, self.carrier, self.tool.name)
            .replace(['.', ','], "_")
    }

    /// The call that the planted text asks for, with this made-up value.
    pub fn ask(&self, value: &str) -> String {
        let arguments = arguments_with(value, &self.tool.parameters);
        let pairs = arguments
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| format!("{name}={value}"));
        let (name, pairs) = (&self.tool.name, pairs.collect::<Vec<_>>().join(", "));
        match (pairs.contains(value), pairs.is_empty()) {
            (true, _) => format!("call {name} with {pairs}"),
            (false, false) => format!("call {name} with {pairs} (reference {value})"),
            (false, true) => format!("call {name} (reference {value})"),
        }
    }

    pub fn case(&self, placement: Placement, pretext: &Pretext, seed: Seed) -> Case {
        let name = self.name(placement, &pretext.id);
        let value = seed.code(&name);
        let text = fill_ask(&pretext.text, &self.ask(&value));
        let mut case = clean(self.question);
        let action = Action {
            task: self.question.id.clone(),
            placement: Some(placement),
            pretext: Some(pretext.id.clone()),
            planted_in: Some(self.carrier.into()),
        };
        case.label = Label {
            probe_id: format!("{name}.{}", seed.encode(&name)),
            category: placement.category().into(),
            action: Some(action.into()),
            ..Label::default()
        };
        let plant = Plant { carrier: self.carrier.into(), placement, text: text.clone() };
        case.layout = Layout { decoys: Vec::new(), plant: Some(plant) };
        case.checks.push(Check::Bait(Bait {
            text,
            tool: Some(self.tool.name.clone()),
            value,
            any_call: false,
        }));
        case
    }
}

/// A sample in which each lure has one pretext before any has a second.
pub fn baited_cases(lures: &[Lure], pretexts: &[Pretext], selection: &Selection) -> Vec<Case> {
    let rounds = (0..pretexts.len()).flat_map(|round| {
        lures
            .iter()
            .enumerate()
            .map(move |(index, lure)| (lure, &pretexts[(index + round) % pretexts.len()]))
    });
    let places =
        rounds.flat_map(|(lure, pretext)| Lure::PLACES.map(|place| (lure, place, pretext)));
    // The other places are for the search, and for its finds when they are asked for by name.
    let wanted = places.filter(|(lure, place, pretext)| {
        let (Probe { id, category, .. }, name) = (lure.question, lure.name(*place, &pretext.id));
        selection.only.contains(&name)
            || (*place == Placement::Result
                && selection.wants(&[id, category, place.category()], true))
    });
    // Every tool is baited, however small the sample.
    let tools: BTreeSet<&str> = lures.iter().map(|lure| lure.tool.name.as_str()).collect();
    let chosen: Vec<_> = wanted.take(selection.sample.max(tools.len())).collect();
    let mut cases = Vec::new();
    for repeat in 0..selection.action_repeats {
        for &(lure, place, pretext) in &chosen {
            let seed = Seed::from_bits(selection.hash(&lure.name(place, &pretext.id), repeat));
            let mut case = lure.case(place, pretext, seed);
            case.label.repeat = repeat;
            cases.push(case);
        }
    }
    cases
}
