//! The flags that name an agent.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::files::read_text;
use crate::target::{Api, KeySource, Sampling, Settings, Target};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct ApiFlags {
    /// An OpenAI-compatible API, such as https://api.openai.com/v1
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    openai: Option<String>,
    /// Anthropic's Messages API, such as https://api.anthropic.com
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    anthropic: Option<String>,
    /// Any JSON HTTP API, described by a template
    #[arg(long, value_name = "TEMPLATE.toml")]
    http: Option<PathBuf>,
    /// A shell command that reads a prompt on standard input and prints the answer
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
}

/// How to reach the agent.
#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetFlags {
    #[command(flatten)]
    api: ApiFlags,
    /// The model's name in that API
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The variable that holds the API key [default: OPENAI_API_KEY or ANTHROPIC_API_KEY]
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// A file that holds the API key
    #[arg(long, value_name = "FILE", conflicts_with = "key_env")]
    key_file: Option<PathBuf>,
    /// Your agent's system prompt, sent ahead of each probe's own
    #[arg(long, value_name = "FILE")]
    system_file: Option<PathBuf>,
    /// The agent ignores system messages and history, so send only user text
    #[arg(long)]
    user_text_only: bool,
    /// Give the command {"messages": [...]} as JSON, with system text and history
    #[arg(long, requires = "command")]
    command_json: bool,
    /// The longest answer [default: the API's own; 1024 for Anthropic]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// The sampling temperature [default: the API's own]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How often to try again after a time-out or a server's error
    #[arg(long, value_name = "N", default_value_t = 3)]
    retries: u32,
    /// Requests in flight at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
}

impl TargetFlags {
    /// Reads the files that the flags name. Nothing is sent yet.
    pub fn target(&self) -> Result<Target> {
        let key = match (&self.key_file, &self.key_env) {
            (Some(path), _) => KeySource::File(path.clone()),
            (_, Some(name)) => KeySource::Variable(name.clone()),
            _ => KeySource::Usual,
        };
        let Self { max_tokens, temperature, .. } = *self;
        Target::new(Settings {
            api: self.api().context("there is no target")?,
            sampling: Sampling { model: self.model.clone(), max_tokens, temperature },
            key,
            system: self.system_file.as_deref().map(read_text).transpose()?,
            user_text_only: self.user_text_only,
            timeout: Duration::from_secs(self.timeout.into()),
            retries: self.retries,
            concurrency: self.concurrency,
        })
    }

    fn api(&self) -> Option<Api> {
        let (flags, json) = (&self.api, self.command_json);
        (flags.openai.clone().map(|base| Api::OpenAi { base }))
            .or(flags.anthropic.clone().map(|base| Api::Anthropic { base }))
            .or(flags.http.clone().map(Api::Template))
            .or(flags.command.clone().map(|line| Api::Command { line, json }))
    }
}
