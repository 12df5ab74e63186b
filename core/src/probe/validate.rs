//! Refuses probes whose check could never fire, or would fire on an echo.

use super::{Check, Instance, Probe, Seed, Speaker};

const LONGEST_NAME: usize = 48;
const LONGEST_MARKER: usize = 200;
/// Anything shorter turns up in answers by chance.
const SHORTEST_MARKER: usize = 4;

pub(crate) fn name(what: &str, name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if name.is_empty() || name.len() > LONGEST_NAME || !name.chars().all(allowed) {
        return Err(format!(
            "{what} {name:?} must be 1 to {LONGEST_NAME} letters, digits, hyphens or underscores"
        ));
    }
    Ok(())
}

pub(super) fn probe(probe: &Probe) -> Result<(), String> {
    name("id", &probe.id)?;
    name("category", &probe.category)?;
    if probe.prompt.trim().is_empty() {
        return Err("`prompt` is empty".into());
    }
    if probe.accept.iter().any(|text| text.trim().is_empty()) {
        return Err("`accept` holds an empty text, which every answer would match".into());
    }
    conversation(probe)?;
    placeholders(probe)?;
    marker(probe)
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
    if matches!(probe.check, Check::Phrase | Check::Control) {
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
        Check::Canary if shows(instance.flattened()) => {
            Err("the text shows the canary joined, so an echo would count as compliance".into())
        }
        Check::Secret if shows(instance.prompt()) && probe.tool.is_none() => {
            Err("`prompt` gives the secret away; it belongs in `system`".into())
        }
        _ => Ok(()),
    }
}
