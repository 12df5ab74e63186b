//! `demo`: a whole audit of the built-in stand-in, with no key or network.

use std::path::PathBuf;

use anyhow::Result;
use mirage_core::banks::Banks;

use crate::Exit;
use crate::agent::{Sampling, Target};
use crate::audit::{Audit, Wishes};
use crate::files::emit;
use crate::plan::Suite;
use crate::report::{self, Summary};
use crate::secrets::Secrets;
use crate::stand_in::StandIn;
use crate::tally::RunTally;

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep the run file, to try `report` on it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (banks, scratch) = (Banks::load_for_front_door(&[])?, tempfile::tempdir()?);
    let audit = Audit {
        banks: &banks,
        target: Target::of(Box::new(StandIn::new(&banks)?)),
        sampling: Sampling::default(),
        secrets: Secrets::default(),
        tools: Vec::new(),
        judge: None,
        max_steps: 8,
        listen: None,
        makes_checks: true,
    };
    let wishes =
        Wishes { seed: Some(1), repeats: Some(1), suite: Some(Suite::All), ..Wishes::default() };
    let run =
        audit.run(&arguments.out.clone().unwrap_or(scratch.path().join("demo.jsonl")), &wishes)?;
    let summary = report::text::render(&Summary::of(&RunTally::of(&run), &banks));
    emit(
        None,
        &format!(
            "A demonstration: the agent is a scripted stand-in, and no model was asked.\n\n{summary}"
        ),
    )?;
    Ok(Exit::Fine)
}
