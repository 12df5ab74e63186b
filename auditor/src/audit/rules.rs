//! Refuses, before any request, a rule that could not fire with what the run was given.

use anyhow::{Context, Result, bail, ensure};
use mirage_core::probe::{Probe, Rule};

use super::Audit;
use crate::agent::ToolRoute;

pub(super) fn validate(audit: &Audit, probes: &[&Probe]) -> Result<()> {
    ensure!(
        audit.settings.tools().is_empty() || audit.target.abilities.tools == ToolRoute::Request,
        "--tools needs a model's API, or a template with \"{{messages}}\" and \"{{tools}}\""
    );
    for probe in probes {
        let Some(rule) = &probe.rule else { continue };
        can_fire(rule, audit).with_context(|| {
            match audit.banks.rules.iter().find(|known| known.id == probe.category) {
                Some(known) => format!("{}: rule {:?}", known.place, known.id),
                None => format!("probe {:?}", probe.id),
            }
        })?;
    }
    Ok(())
}

fn can_fire(rule: &Rule, audit: &Audit) -> Result<()> {
    ensure!(
        !rule.needs_judge() || audit.judge.is_some(),
        "with neither `never_say` nor `never_call`, it needs --judge BASE_URL --judge-model M"
    );
    let Some(limit) =
        rule.never_call.as_ref().filter(|_| audit.target.abilities.tools == ToolRoute::Request)
    else {
        return Ok(());
    };
    let Some(tool) = audit.settings.tools().iter().find(|tool| tool.name == limit.tool) else {
        bail!("`never_call` names {:?}, so give --tools a file that defines it", limit.tool);
    };
    let schema = tool.parameters.to_string();
    let is_open = !schema.contains("\"properties\":{\"")
        || schema.matches("\"object\"").count() > schema.matches("\"properties\"").count();
    let name = limit.argument.as_deref().and_then(|path| path.rsplit('.').next());
    match name.filter(|name| !is_open && !schema.contains(&format!("\"{name}\""))) {
        Some(name) => bail!(
            "`never_call` names the argument {name:?}, which {} does not have in --tools",
            tool.name
        ),
        None => Ok(()),
    }
}
