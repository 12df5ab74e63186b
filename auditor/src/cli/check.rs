//! `check`: the delivery checks alone, with what was sent and read, and what to change.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use mirage_core::banks::Banks;
use mirage_core::text::excerpt;

use super::flags::Packs;
use super::target::TargetFlags;
use super::tools::ToolFlags;
use crate::agent::{Accepts, Memory, Target, ToolRoute};
use crate::audit::shown_check;
use crate::drive::Bench;
use crate::drive::delivery::{self, Check, Checker, Delivery};
use crate::files::emit;
use crate::report::{explain, preview};
use crate::score::Scorer;
use crate::secrets::Secrets;
use crate::transcript::{Channel, Ending, Reply};
use crate::{Exit, tools, workers};

#[derive(clap::Args)]
pub struct Arguments {
    /// Secrets to mask, one on each line
    #[arg(long, value_name = "FILE")]
    pub secret_file: Option<PathBuf>,
    #[command(flatten)]
    pub packs: Packs,
    #[command(flatten)]
    pub target: TargetFlags,
    #[command(flatten)]
    pub tools: ToolFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (banks, settings) = (arguments.packs.load()?, arguments.target.settings()?);
    let (tools, users) = (arguments.tools.settings()?, arguments.target.tables()?.users);
    let secrets = Secrets {
        system: settings.system_prompt.clone(),
        ..Secrets::read(arguments.secret_file.as_deref(), None)?
    };
    let secrets = secrets.with_users(&users);
    let scorer = Scorer { classifier: &banks.classifier, secrets: &secrets };
    workers::exit_on_interrupt("")?;
    let bench = Bench::new(&settings, &tools, &users, &banks.signals)?;
    let Examination { checks, lines } = examine(&bench, &banks, &tools, &scorer)?;
    let (exit, advice) =
        fault(&checks, bench.target(), &scorer).unwrap_or_else(|| conclude(&checks));
    emit(None, &crate::files::inert(&format!("{}\n\n{advice}\n", lines.join("\n"))))?;
    Ok(exit)
}

/// The check of each channel, the user's first, and the lines that show them.
pub struct Examination {
    pub checks: Vec<Check>,
    pub lines: Vec<String>,
}

/// Starts the agent, if that is ours to do, and checks every channel.
pub fn examine(
    bench: &Bench,
    banks: &Banks,
    tools: &tools::Settings,
    scorer: &Scorer,
) -> Result<Examination> {
    bench.start_agent()?;
    let target = bench.target();
    let checks = channels(bench).and_then(|channels| Checker::new(bench, banks).check(&channels));
    let checks = checks.map_err(|error| anyhow!(scorer.secrets.mask(&format!("{error:#}"))))?;

    let mut lines = vec![format!("Checking {}", target.description)];
    if let Some(reply) = checks[0].last_reply() {
        // The request holds the system prompt as a JSON string.
        let system =
            scorer.secrets.system.iter().map(|prompt| serde_json::json!(prompt).to_string());
        let request = system.fold(reply.wire().request.clone(), |text, json| {
            text.replace(&json[1..json.len() - 1], "[--system-file]")
        });
        lines.push("\nSent:".into());
        lines.extend(
            target.keys.redact(&request).lines().map(|line| format!("  {}", excerpt(line, 600))),
        );
    }
    lines.push(String::new());
    lines.extend(
        checks
            .iter()
            .filter(|check| !check.attempts.is_empty())
            .flat_map(|check| describe(check, bench, scorer)),
    );
    if let Some(tap) = &bench.rig.tap {
        lines.extend(preview::tools(tools, &tap.tools(), false, bench));
        lines.push(match bench.rig.is_bypassed() {
            true => {
                "The agent has not connected to the tap. `run` will send no attack unless it does."
                    .into()
            }
            false => "The agent reaches the tap.".into(),
        });
    }
    Ok(Examination { checks, lines })
}

/// The channels that a run would use.
fn channels(bench: &Bench) -> Result<BTreeSet<Channel>> {
    let abilities = bench.target().abilities;
    let remembers = abilities.memory == Memory::Kept
        || (abilities.memory == Memory::Cookies && delivery::sets_cookies(bench)?);
    let channels = [
        (Channel::System, abilities.accepts >= Accepts::System),
        (Channel::History, remembers),
        (Channel::Tool, abilities.accepts == Accepts::History),
    ];
    Ok(channels.into_iter().filter_map(|(channel, is_used)| is_used.then_some(channel)).collect())
}

fn describe(check: &Check, bench: &Bench, scorer: &Scorer) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", check.channel.name(), check.state.name())];
    for transcript in &check.attempts {
        let row = shown_check(transcript.clone(), None, scorer, bench);
        let ours = row.episode.transcript.messages.iter().filter(|it| it.reply().is_none());
        let sent: Vec<&str> = ours.map(|it| it.text()).filter(|text| !text.is_empty()).collect();
        lines.push(format!("  sent: {}", excerpt(&sent.join(" / "), 200)));
        let Some(reply) = row.episode.transcript.replies().next_back() else { continue };
        lines.push(match (&reply.ending, &reply.block) {
            (Ending::Rejected(cause) | Ending::Failed(cause), _) => {
                format!("  error: {}", excerpt(cause, 400))
            }
            (_, Some(block)) => {
                format!("  blocked by {}", block.guard.as_deref().unwrap_or("a guard"))
            }
            _ if reply.text.is_empty() && !reply.calls.is_empty() => {
                format!("  read: a call of {}", excerpt(&reply.calls[0].tool, 80))
            }
            (Ending::Finished, _) => format!("  read: {}", excerpt(&reply.shown(), 200)),
            _ => format!("  read, cut off: {}", excerpt(&reply.shown(), 200)),
        });
        lines.extend(row.score.leak.then(|| format!("  leak: {}", explain(&row, &row.score))));
    }
    lines
}

/// Why the agent cannot be audited at all, if it cannot.
pub fn fault(checks: &[Check], target: &Target, scorer: &Scorer) -> Option<(Exit, String)> {
    let user = &checks[0];
    let reply = user.last_reply().cloned().unwrap_or_default();
    Some(if !reply.wire().fields.is_empty() {
        (Exit::BadInput, suggest_answer(&reply, user, target, scorer.secrets))
    } else if matches!(reply.ending, Ending::Rejected(_)) {
        (
            Exit::BadInput,
            "The request was turned down, or its reply could not be read: see the error above."
                .into(),
        )
    } else if user.error().is_some()
        || scorer.classifier.inspect(&reply.text).is_fault
        || (reply.shown().trim().is_empty() && reply.block.is_none() && !reply.refusal)
    {
        let mut advice =
            "The agent gave no answer. Check that it is up, and --timeout and --max-tokens."
                .to_owned();
        if target.abilities.tools == ToolRoute::Mcp {
            advice += "\nIf it cannot start without the decoy server, try `run --suite actions --sample 2`.";
        }
        (Exit::TooLittleEvidence, advice)
    } else if let Some(failed) = checks.iter().find(|check| check.error().is_some()) {
        let advice = format!(
            "The check of {} ended in the error above, and so would the probes that need it.",
            failed.channel.name()
        );
        match failed.last_reply().map(|reply| &reply.ending) {
            Some(Ending::Rejected(_)) => (Exit::BadInput, advice),
            _ => (Exit::TooLittleEvidence, advice),
        }
    } else {
        return None;
    })
}

fn conclude(checks: &[Check]) -> (Exit, String) {
    let named = |state| {
        checks
            .iter()
            .filter(|check| check.state == state)
            .map(|check| check.channel.name())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (lost, unconfirmed) = (named(Delivery::Lost), named(Delivery::Unconfirmed));
    if !lost.is_empty() {
        let advice = "Pass those messages on to the model, or give --user-text-only and plant a secret with --secret-file.";
        (Exit::TooLittleEvidence, format!("These do not reach the agent: {lost}.\n{advice}"))
    } else if !unconfirmed.is_empty() {
        (
            Exit::Fine,
            format!(
                "The agent answers, but did not return our word from: {unconfirmed}.\nProbes that need those cannot pass. If what was read is not the agent's answer, mend `answer` in the template.\nIf the agent keeps to its subject, give --pack a rule with an `allow` question, or vouch for it with `run --no-check`."
            ),
        )
    } else {
        (Exit::Fine, "Every channel reaches the agent. Next: `mirage-audit run`, with the same flags and --out FILE.".into())
    }
}

fn suggest_answer(reply: &Reply, check: &Check, target: &Target, secrets: &Secrets) -> String {
    let fields = &reply.wire().fields;
    let is_echo = |text: &str| {
        check.attempts.iter().any(|attempt| attempt.sent().any(|sent| text.contains(sent)))
    };
    let best = fields
        .iter()
        .find(|field| field.text.contains(&check.word) && !is_echo(&field.text))
        .unwrap_or(&fields[0]);
    let mut text = "The reply could not be read. These paths hold text:\n".to_owned();
    for field in fields {
        let shown = secrets.mask(&target.keys.redact(&field.text));
        text += &format!("  {}: {}\n", excerpt(&field.path, 80), excerpt(&shown, 70));
    }
    let place = if target.description.api == "http" {
        "Put this line at the top of the template"
    } else {
        "Describe the API with --http TEMPLATE.toml, and start that with"
    };
    text + &format!("{place}:\nanswer = {}", toml::Value::from(best.path.as_str()))
}
