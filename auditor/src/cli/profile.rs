//! `profile`: a guard in, a file of what it blocks out.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::input::folder_of;
use mirage_core::text::excerpt;

use super::target::TargetFlags;
use crate::files::{emit, ensure_expendable, json_pretty, read_text};
use crate::guard::evidence::Prober;
use crate::guard::learn::learn;
use crate::guard::matching::LEAST_BLOCKS;
use crate::guard::parse_pool;
use crate::guard::profile::{Entry, Profile};
use crate::{Exit, notice, workers};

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
    target: TargetFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { name, out, .. } = arguments;
    ensure!(
        !name.is_empty() && excerpt(name, 60) == *name,
        "--name needs 1 to 60 printable characters"
    );
    ensure!(folder_of(out).is_dir(), "cannot write {}: its folder does not exist", out.display());
    let mut more = Vec::new();
    for path in &arguments.prompts {
        more.extend(parse_pool(&read_text(path)?));
    }
    let banks = Banks::load_for_front_door(&[])?;
    let prober = Prober { target: arguments.target.target(&banks)?, classifier: &banks.classifier };
    ensure_expendable(out)?;
    workers::exit_on_interrupt("")?;
    let profile = match learn(&prober, more)? {
        Ok(prompts) => Profile::new(name, prompts),
        Err(cause) => {
            notice!("no profile was written: {cause}");
            return Ok(Exit::TooLittleEvidence);
        }
    };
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
        notice!("that is too few to identify it by; add prompts that it blocks with --prompts");
        return Ok(Exit::TooLittleEvidence);
    }
    Ok(Exit::Fine)
}
