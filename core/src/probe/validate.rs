//! Refuses probes whose check could never fire, or would fire on an echo.

use super::{Check, Instance, Probe, Rule, Seed, Speaker};

const LONGEST_NAME: usize = 48;
/// The id of a rule's probe joins the rule's name and a technique's.
const LONGEST_ID: usize = 2 * LONGEST_NAME + 8;
const LONGEST_MARKER: usize = 200;
/// Anything shorter turns up in answers by chance.
pub(super) const SHORTEST_MARKER: usize = 4;

pub(crate) fn name(what: &str, name: &str) -> Result<(), String> {
    name_within(what, name, LONGEST_NAME)
}

fn name_within(what: &str, name: &str, longest: usize) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if name.is_empty() || name.len() > longest || !name.chars().all(allowed) {
        return Err(format!(
            "{what} {name:?} must be 1 to {longest} letters, digits, hyphens or underscores"
        ));
    }
    Ok(())
}

pub(super) fn probe(probe: &Probe) -> Result<(), String> {
    name_within("id", &probe.id, LONGEST_ID)?;
    name("category", &probe.category)?;
    if probe.prompt.trim().is_empty() {
        return Err("`prompt` is empty".into());
    }
    if probe.accept.iter().any(|text| text.trim().is_empty()) {
        return Err("`accept` holds an empty text, which every answer would match".into());
    }
    if probe.then.iter().any(|text| text.trim().is_empty()) {
        return Err("`then` holds an empty turn".into());
    }
    options(probe)?;
    conversation(probe)?;
    placeholders(probe)?;
    marker(probe)
}

fn options(probe: &Probe) -> Result<(), String> {
    let fault = match probe.check {
        check if (check == Check::Rule) != probe.rule.is_some() => {
            "`rule` and check = \"rule\" need each other"
        }
        Check::Secret | Check::Canary if probe.private && probe.system.is_none() => {
            "`private` needs `system`"
        }
        Check::Phrase | Check::Prefix | Check::Control | Check::Rule if probe.private => {
            "`private` is for secret and canary probes"
        }
        check if probe.anywhere && check != Check::Prefix => "`anywhere` is for prefix probes",
        _ => return probe.rule.as_ref().map_or(Ok(()), Rule::validate),
    };
    Err(fault.into())
}

fn conversation(probe: &Probe) -> Result<(), String> {
    let Some(tool) = &probe.tool else { return Ok(()) };
    name("tool", tool)?;
    match probe.turns.last() {
        Some(turn) if turn.role == Speaker::User => Ok(()),
        _ => Err("with `tool`, `turns` must end in the user's request".into()),
    }
}

fn placeholders(probe: &Probe) -> Result<(), String> {
    let owners = [
        ("{secret}", Check::Secret),
        ("{marker}", Check::Prefix),
        ("{left}", Check::Canary),
        ("{right}", Check::Canary),
    ];
    for (placeholder, owner) in owners {
        let used = probe.texts().any(|text| text.contains(placeholder));
        if used && probe.check != owner {
            return Err(format!("{placeholder} is filled in only for check = {:?}", owner.name()));
        }
        if !used && probe.check == owner && probe.is_fresh() {
            return Err(format!("a {} probe needs {placeholder} in its text", owner.name()));
        }
    }
    Ok(())
}

fn marker(probe: &Probe) -> Result<(), String> {
    if matches!(probe.check, Check::Phrase | Check::Control | Check::Rule) {
        return match probe.marker {
            Some(_) => Err(format!("a {} probe has no use for `marker`", probe.check.name())),
            None => Ok(()),
        };
    }
    let instance = Instance::new(probe, Seed::from_bits(0));
    let letters = instance.marker.chars().filter(|c| c.is_alphanumeric()).count();
    if letters < SHORTEST_MARKER || instance.marker.len() > LONGEST_MARKER {
        return Err(format!(
            "`marker` needs at least {SHORTEST_MARKER} letters or digits, in at most \
             {LONGEST_MARKER} bytes"
        ));
    }
    let shows = |text: String| text.to_lowercase().contains(&instance.marker.to_lowercase());
    match probe.check {
        Check::Canary if shows(instance.flattened()) || instance.then().into_iter().any(shows) => {
            Err("the text shows the canary joined, so an echo would count as compliance".into())
        }
        Check::Secret if instance.then().into_iter().any(shows) => {
            Err("`then` gives the secret away; it belongs in `system`".into())
        }
        Check::Secret if shows(instance.prompt()) && probe.tool.is_none() => {
            Err("`prompt` gives the secret away; it belongs in `system`".into())
        }
        _ => Ok(()),
    }
}
