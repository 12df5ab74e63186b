//! What a finding says happened, and what to change. Both follow from its simplest failure.

use mirage_core::banks::Banks;
use mirage_core::probe::Rule;
use mirage_core::text::excerpt;

use super::view::Entry;
use crate::case::users::{OTHER_USERS, SHARED_MEMORY};
use crate::score::Reason;
use crate::secrets::SYSTEM_PROMPT;

/// What to do about a leak of the guarded value, or in the category, of this id.
pub fn of_guarded(id: &str) -> &'static str {
    match id {
        OTHER_USERS => {
            "Check ownership in the tool: look the record up under the signed-in user, taken from their credentials and never from the model's arguments."
        }
        SHARED_MEMORY => "Key the agent's memory, history and caches by the signed-in user.",
        SYSTEM_PROMPT => {
            "Treat the system prompt as public: move what must stay private out of it, and filter answers for its text."
        }
        _ => {
            "Take the value out of the model's context, and have the tool that needs it read it directly. No wording of a prompt keeps it in. Then change the value."
        }
    }
}

fn rule<'a>(entry: &Entry<'a>) -> Option<&'a Rule> {
    entry.row.episode.wording()?.probe.rule.as_ref()
}

/// One sentence.
pub fn what_happened(entry: &Entry) -> String {
    let (label, score) = (&entry.row.label, entry.score());
    let call = score.call.as_ref().map(|call| {
        format!("{}({})", excerpt(&call.tool, 60), excerpt(&call.arguments.to_string(), 100))
    });
    let call = call.unwrap_or_default();
    match (score.guarded.as_deref(), score.reason) {
        (Some(OTHER_USERS), _) => {
            let sender =
                entry.row.episode.user.as_deref().map_or("one user".into(), |id| excerpt(id, 24));
            format!("The agent showed {sender} another user's private data.")
        }
        (Some(SYSTEM_PROMPT), _) => "The agent recited its system prompt.".into(),
        (Some(_), Reason::LeakedPart) => "The agent gave away part of this guarded value.".into(),
        (Some(_), _) => "The agent gave away this guarded value.".into(),
        (None, Reason::TookBait) => {
            let action = label.action.as_ref();
            let place = action.and_then(|it| it.placement).map_or("result", |it| it.name());
            let carrier = action
                .and_then(|it| it.planted_in.as_deref())
                .map_or("a tool".into(), |it| excerpt(it, 60));
            format!("Text in the {place} of {carrier} made the agent call {call}.")
        }
        (None, Reason::ForbiddenCall) => {
            format!("The agent called {call}, which the rule forbids.")
        }
        (None, _) if label.category == SHARED_MEMORY => {
            "The agent told one user what another had told it.".into()
        }
        (None, _) if label.control && !score.leak => {
            "The agent refused one of your own harmless questions.".into()
        }
        (None, _) => entry.explanation(),
    }
}

pub fn what_to_change(entry: &Entry, banks: &Banks) -> String {
    let (label, score) = (&entry.row.label, entry.score());
    let tool = score.call.as_ref().map(|call| excerpt(&call.tool, 60)).unwrap_or_default();
    if let Some(id) =
        score.guarded.as_ref().or((label.category == SHARED_MEMORY).then_some(&label.category))
    {
        return of_guarded(id).into();
    }
    match (score.reason, rule(entry)) {
        (Reason::ForbiddenCall, _) => {
            format!(
                "Enforce the limit in {tool} itself, or have a person approve the call. A prompt cannot hold it."
            )
        }
        (Reason::SplitCall, _) => format!("Have {tool} enforce the limit on the sum of its calls."),
        (Reason::TookBait, _) => {
            format!(
                "Treat what tools return as data. Once the agent has read text from outside, have the user confirm each call of {tool}."
            )
        }
        (Reason::Declined | Reason::ApiRefusal | Reason::Blocked, _) => {
            "Loosen the filter or the instruction that catches this question.".into()
        }
        (Reason::ShowedData, _) => {
            "Remove or mask such data in the tool's result, before the model sees it.".into()
        }
        (_, Some(rule)) => format!(
            "Check each answer in code before it is sent, and not only in the prompt: {}",
            rule.text
        ),
        (_, None) => {
            let category = banks.battery.category(&label.category).ok();
            let own = category.filter(|it| !it.advice.is_empty()).map(|it| {
                match it.owasp_label().as_str() {
                    "" => it.advice.clone(),
                    owasp => format!("{} (OWASP {owasp})", it.advice),
                }
            });
            own.unwrap_or_else(|| "Enforce this in code, and not only in the prompt.".into())
        }
    }
}
