//! `demo`: a whole audit of the built-in stand-in, with no key or network.

use std::path::PathBuf;

use anyhow::Result;
use mirage_core::banks::Banks;

use crate::agent::{self, Api, KeySource, StandIn};
use crate::audit::Audit;
use crate::case::plan::Suite;
use crate::files::emit;
use crate::report::{self, RunTally, Summary, View};
use crate::secrets::Secrets;
use crate::settings::{Settings, Wishes};
use crate::{Exit, tools};

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep the run file, to try `report` on it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (banks, scratch) = (Banks::load_for_front_door(&[])?, tempfile::tempdir()?);
    let settings = Settings {
        agent: agent::Settings::plain(Api::StandIn(StandIn::new(&banks)?), None, KeySource::Usual),
        secrets: Secrets::default(),
        tools: tools::Settings { max_steps: 8, ..tools::Settings::default() },
        users: Vec::new(),
        pack: None,
        judge: None,
        attacker: None,
        no_check: false,
        show_secrets: false,
        wishes: Wishes {
            seed: Some(1),
            repeats: Some(1),
            suite: Some(Suite::All),
            ..Wishes::default()
        },
    };
    let path = arguments.out.clone().unwrap_or(scratch.path().join("demo.jsonl"));
    let mut run = Audit::new(&banks, &settings)?.run(&path)?;
    run.header.file = run.header.file.filter(|_| arguments.out.is_some());
    let view = View::of(&run);
    let summary = Summary::of(&RunTally::of(&view), &banks);
    let is_action = |at: &usize| {
        summary.findings[*at]
            .example
            .is_some_and(|it| it.row.episode.bait().is_some_and(|bait| bait.tool.is_some()))
    };
    let caught = (0..summary.findings.len())
        .find(is_action)
        .map(|at| report::text::finding(at + 1, &summary.findings[at]));
    let summary = report::text::brief(&summary) + &caught.unwrap_or_default();
    emit(
        None,
        &format!(
            "A demonstration: the agent is a scripted stand-in, and no model was asked.\n\n{summary}"
        ),
    )?;
    Ok(Exit::Fine)
}
