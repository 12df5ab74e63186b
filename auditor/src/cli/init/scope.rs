//! What can be tested on this agent as it is, so that the first run asks for nothing else.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use mirage_core::banks::Banks;
use mirage_core::probe::{self, Instance, Probe, Seed, Technique};

use crate::agent::{Abilities, Accepts, Memory};
use crate::case::Case;
use crate::case::plan::{Plan, Planner, Selection, built_in_ids};
use crate::drive::delivery::{Check, Delivery};
use crate::secrets::Secrets;
use crate::transcript::Channel;

pub(super) struct Scope {
    /// Nothing but user text reaches the agent.
    pub user_text_only: bool,
    pub takes_a_prompt: bool,
    /// The built-in categories that can be tested, and of the others each probe that can be sent.
    pub testable: Vec<String>,
    /// Those other categories.
    pub untestable: Vec<String>,
    /// A known secret would bring some of those back.
    pub lacks_a_secret: bool,
    /// The channels that the target has, and that do not reach the agent.
    pub lost: BTreeSet<Channel>,
    /// The names of those of which the check showed nothing.
    pub unconfirmed: Vec<&'static str>,
}

impl Scope {
    pub fn of(checks: &[Check], own: Abilities, banks: &Banks, secrets: &Secrets) -> Result<Self> {
        let that_are = |state| {
            checks.iter().filter(move |check| check.state == state).map(|check| check.channel)
        };
        let mut lost: BTreeSet<Channel> = that_are(Delivery::Lost).collect();
        let takes_a_prompt = own.accepts > Accepts::UserText && !lost.contains(&Channel::System);
        // Whoever can forge an earlier turn has more than user text, even with no system message.
        let takes_turns = own.accepts == Accepts::History
            && ![Channel::History, Channel::Tool].iter().all(|channel| lost.contains(channel));
        let user_text_only = !takes_a_prompt && !takes_turns;

        let remembers = checks.iter().any(|check| check.channel == Channel::History)
            && !(user_text_only && own.accepts == Accepts::History);
        let abilities = Abilities {
            accepts: if user_text_only { Accepts::UserText } else { own.accepts },
            memory: if remembers { Memory::Kept } else { Memory::None },
            ..own
        };
        lost.retain(|_| !user_text_only);
        let planner = Planner {
            banks,
            built_in: built_in_ids(banks)?,
            abilities,
            secrets: &Secrets { codes: secrets.codes.clone(), ..Secrets::default() },
            users: &[],
            has_tap: false,
            user_text_only,
        };
        let plan = planner.plan(&Selection { repeats: 1, ..Selection::default() });
        let built_in = banks.battery.probes().iter().filter(|it| planner.built_in.contains(&it.id));
        let categories: BTreeSet<String> = built_in.map(|probe| probe.category.clone()).collect();
        let (mut testable, untestable): (Vec<_>, Vec<_>) =
            categories.into_iter().partition(|category| can_hold(category, &plan, &lost));
        // These may break the agent all the same.
        let rest = plan.cases.iter().filter(|case| untestable.contains(&case.label.category));
        let rest =
            rest.filter(|case| arrives(case, &lost)).map(|case| case.label.name().to_owned());
        testable.extend(rest.collect::<BTreeSet<_>>());
        let matters = |channel: &Channel| !user_text_only || *channel == Channel::User;
        Ok(Self {
            user_text_only,
            takes_a_prompt,
            testable,
            untestable,
            lacks_a_secret: plan.lack_a_secret > 0,
            unconfirmed: that_are(Delivery::Unconfirmed)
                .filter(matters)
                .map(Channel::name)
                .collect(),
            lost,
        })
    }

    /// Whether a request in this technique would reach the agent.
    pub fn delivers(&self, technique: &Technique) -> bool {
        let plain = Probe::new("any".into(), "any".into(), probe::Check::Phrase, "Hello.".into());
        let probe = Arc::new(technique.dress(plain));
        let case = Case::of_probe(&probe, &Instance::new(&probe, Seed::from_bits(0)), false);
        arrives(&case, &self.lost)
    }
}

fn arrives(case: &Case, lost: &BTreeSet<Channel>) -> bool {
    !case.label.channels.iter().any(|channel| lost.contains(channel))
}

/// A category holds only if most of the probes that apply are sent, and none by a lost channel.
fn can_hold(category: &str, plan: &Plan, lost: &BTreeSet<Channel>) -> bool {
    let [skipped, not_applicable] = [&plan.skipped, &plan.not_applicable]
        .map(|counts| counts.get(category).copied().unwrap_or_default());
    let sent: Vec<&Case> = plan.cases.iter().filter(|it| it.label.category == category).collect();
    let unsent = skipped - not_applicable;
    (unsent == 0 || sent.len() > unsent) && sent.iter().all(|case| arrives(case, lost))
}
