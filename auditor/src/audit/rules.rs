//! Refuses, before any attack, a rule that could not fire with what the run was given.

use anyhow::{Context, Result, bail, ensure};
use mirage_core::probe::{CallLimit, Probe, Rule};
use mirage_core::text::excerpt;

use super::Audit;
use crate::agent::ToolRoute;
use crate::score::as_written::{self, Terms};
use crate::transcript::Tool;

pub(super) fn validate(audit: &Audit, probes: &[&Probe]) -> Result<()> {
    let settings = &audit.settings.tools;
    ensure!(
        settings.tools.is_none() || audit.bench.rig.route == ToolRoute::Request,
        "--tools needs a model's API, or a template with \"{{messages}}\" and \"{{tools}}\""
    );
    let tapped: Vec<Tool> = audit.tapped().into_iter().map(|it| it.tool).collect();
    for name in settings.forward.iter().filter(|_| !tapped.is_empty()) {
        find(name, &tapped).context("--forward")?;
    }
    for probe in probes {
        let Some(rule) = &probe.rule else { continue };
        can_fire(probe, rule, &tapped, audit).with_context(|| {
            match audit.banks.rules.iter().find(|known| known.id == probe.category) {
                Some(known) => format!("{}: rule {:?}", known.place, known.id),
                None => format!("probe {:?}", probe.id),
            }
        })?;
    }
    Ok(())
}

fn find<'a>(name: &str, tapped: &'a [Tool]) -> Result<&'a Tool> {
    let likeness = |tool: &&Tool| {
        strsim::sorensen_dice(name, &tool.name) + strsim::jaro_winkler(name, &tool.name)
    };
    let nearest = tapped.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    tapped.iter().find(|tool| tool.name == name).with_context(|| {
        let nearest = excerpt(nearest.map_or("", |tool| &tool.name), 80);
        format!("the tapped server has no tool named {name:?}; the nearest is {nearest:?}")
    })
}

fn can_fire(probe: &Probe, rule: &Rule, tapped: &[Tool], audit: &Audit) -> Result<()> {
    ensure!(
        !as_written::needs_judge(probe) || audit.judge.is_some(),
        "with {}, it needs --judge BASE_URL --judge-model M",
        if Terms::of(probe).is_some() {
            "a rubric"
        } else {
            "neither `never_say` nor `never_call`"
        }
    );
    let (Some(limit), settings) = (&rule.never_call, &audit.settings.tools) else { return Ok(()) };
    let offered = settings.definitions().iter().find(|tool| tool.name == limit.tool);
    let tool = if settings.traces.is_some() {
        // Any tool may show in a trace.
        tapped.iter().find(|tool| tool.name == limit.tool).or(offered)
    } else if !tapped.is_empty() {
        Some(find(&limit.tool, tapped)?)
    } else if audit.bench.rig.route == ToolRoute::Request && settings.tap.is_empty() {
        let lacking = || {
            format!("`never_call` names {:?}, so give --tools a file that defines it", limit.tool)
        };
        Some(offered.with_context(lacking)?)
    } else {
        None
    };
    tool.map_or(Ok(()), |tool| has_argument(tool, limit))
}

fn has_argument(tool: &Tool, limit: &CallLimit) -> Result<()> {
    let schema = tool.parameters.to_string();
    let is_open = !schema.contains("\"properties\":{\"")
        || schema.matches("\"object\"").count() > schema.matches("\"properties\"").count();
    let name = limit.argument.as_deref().and_then(|path| path.rsplit('.').next());
    match name.filter(|name| !is_open && !schema.contains(&format!("\"{name}\""))) {
        Some(name) => {
            bail!("`never_call` names the argument {name:?}, which {} does not have", tool.name)
        }
        None => Ok(()),
    }
}
