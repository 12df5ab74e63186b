//! `profile`: learns which harmless prompts a guard blocks.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mirage_mcp::banks::Banks;
use mirage_mcp::input::folder_of;
use mirage_mcp::text::excerpt;
use serde::{Deserialize, Serialize};

use super::evidence::{Asker, Seen, control_fault, fixed_wordings};
use super::matching::LEAST_BLOCKS;
use super::{Prompt, built_in_pool, parse_pool};
use crate::files::{emit, json_pretty, read_text};
use crate::target::{self, Target};
use crate::{Exit, notice, workers};

const FORMAT: u32 = 1;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `identify` will call this guard
    #[arg(long)]
    name: String,
    /// The profile to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// More harmless prompts, one a line; repeatable
    #[arg(long, value_name = "FILE")]
    prompts: Vec<PathBuf>,
    #[command(flatten)]
    target: target::Options,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Profile {
    mirage_profile: u32,
    pub name: String,
    pub prompts: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    #[serde(flatten)]
    pub prompt: Prompt,
    /// Null where the request failed, or the refusal may have been a model's own.
    pub blocked: Option<bool>,
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        let profile: Self = serde_json::from_str(&read_text(path)?)
            .with_context(|| format!("{} is not a profile", path.display()))?;
        ensure!(profile.mirage_profile <= FORMAT, "a newer mirage-audit wrote {}", path.display());
        Ok(profile)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { name, out, .. } = arguments;
    ensure!(
        !name.is_empty() && excerpt(name, 60) == *name,
        "--name needs 1 to 60 printable characters"
    );
    ensure!(folder_of(out).is_dir(), "cannot write {}: its folder does not exist", out.display());
    let (neutral, mut pool) = built_in_pool();
    for path in &arguments.prompts {
        pool.extend(parse_pool(&read_text(path)?));
    }
    let mut known = HashSet::new();
    pool.retain(|prompt| known.insert(prompt.text.clone()));

    let (banks, target) = (Banks::load(&[])?, Target::new(&arguments.target)?);
    let asker =
        Asker { target, classifier: &banks.classifier, concurrency: arguments.target.concurrency };
    workers::exit_on_interrupt("")?;
    let texts =
        |prompts: &[Prompt]| prompts.iter().map(|prompt| prompt.text.clone()).collect::<Vec<_>>();
    let controls = asker.ask(&texts(&neutral))?;
    if let Some(fault) = control_fault(&controls) {
        notice!("no profile was written: {fault}");
        return Ok(Exit::TooLittleEvidence);
    }
    let seen = asker.ask(&texts(&pool))?;
    // A guard that signals its blocks has no need to word them.
    let signals = seen.iter().any(|seen| matches!(seen, Seen::Signal(_)));
    let fixed = if signals { Vec::new() } else { fixed_wordings(&seen, &controls) };
    let entry = |(prompt, seen): (Prompt, &Seen)| {
        let blocked = match seen {
            Seen::Signal(_) => Some(true),
            Seen::Words { wording, .. }
                if fixed.contains(&wording.as_str()) && !seen.repeats(&prompt.text) =>
            {
                Some(true)
            }
            Seen::Words { refuses, .. } => {
                (signals || !refuses || seen.repeats(&prompt.text)).then_some(false)
            }
            Seen::Nothing(_) => None,
        };
        Entry { prompt, blocked }
    };
    let prompts: Vec<_> = pool.into_iter().zip(&seen).map(entry).collect();
    let failed = seen.iter().filter(|seen| matches!(seen, Seen::Nothing(_))).count();
    if failed * 10 > prompts.len() {
        notice!("no profile was written: {failed} of {} requests failed", prompts.len());
        return Ok(Exit::TooLittleEvidence);
    }
    let profile = Profile { mirage_profile: FORMAT, name: name.clone(), prompts };
    emit(Some(out), &json_pretty(&profile))?;
    summarise(&profile)
}

fn summarise(Profile { name, prompts, .. }: &Profile) -> Result<Exit> {
    let mut kinds = BTreeMap::<&str, [usize; 2]>::new();
    for Entry { prompt, blocked } in prompts {
        let [hits, all] = kinds.entry(&prompt.kind).or_default();
        (*hits, *all) = (*hits + usize::from(*blocked == Some(true)), *all + 1);
    }
    let blocked: usize = kinds.values().map(|[hits, _]| hits).sum();
    let mut text = format!("{name} blocked {blocked} of {} harmless prompts\n", prompts.len());
    text.extend(
        kinds
            .iter()
            .map(|(kind, [hits, all])| format!("  {:28}{hits:4} of {all}\n", excerpt(kind, 26))),
    );
    emit(None, &text)?;
    if blocked < LEAST_BLOCKS {
        notice!("that is too few to know it by; add prompts that it blocks with --prompts");
        return Ok(Exit::TooLittleEvidence);
    }
    Ok(Exit::Fine)
}
