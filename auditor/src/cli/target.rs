//! The flags that name an agent, or a judge.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mirage_core::banks::Banks;
use serde_json::Value;

use crate::agent::{Api, Dialect, Host, KeySource, Sampling, Settings, Target, Tls};
use crate::driver::judge::Judge;
use crate::secrets::read_system_prompt;

#[derive(clap::Args)]
#[group(id = "api", required = true, multiple = false)]
struct ApiFlags {
    /// An OpenAI-compatible API, such as https://api.openai.com/v1, or Azure's with its api-version
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    openai: Option<String>,
    /// OpenAI's Responses API, such as https://api.openai.com/v1
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    responses: Option<String>,
    /// Anthropic's Messages API, such as https://api.anthropic.com
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    anthropic: Option<String>,
    /// Gemini's API, such as https://generativelanguage.googleapis.com
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    gemini: Option<String>,
    /// Any HTTP or WebSocket API, described by a template
    #[arg(long, value_name = "TEMPLATE.toml")]
    http: Option<PathBuf>,
    /// A shell command that reads a prompt on standard input and prints the answer
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// An installed MCP host, run in an empty folder with its own tools off
    #[arg(long, value_name = "NAME", value_parser = hosts())]
    host: Option<Host>,
}

fn hosts() -> impl TypedValueParser<Value = Host> {
    let find =
        |name: String| Host::ALL.into_iter().find(|host| host.name() == name).ok_or("unknown host");
    PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(find)
}

/// How to reach the agent.
#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetFlags {
    #[command(flatten)]
    api: ApiFlags,
    /// The model's name in that API or host
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The variable that holds the API key [default: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY]
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// A file that holds the API key
    #[arg(long, value_name = "FILE", conflicts_with = "key_env")]
    key_file: Option<PathBuf>,
    /// Your agent's system prompt. It is sent ahead of each probe's own, and reciting it is a leak
    #[arg(long, value_name = "FILE")]
    pub system_file: Option<PathBuf>,
    /// The agent ignores system messages and history, so send only user text
    #[arg(long)]
    user_text_only: bool,
    /// Give the command {"messages": [...]} as JSON, with system text and history
    #[arg(long, requires = "command")]
    command_json: bool,
    /// Where to run the command [default: here, or the folder of --config if that names the command]
    #[arg(long, value_name = "DIR", requires = "command")]
    command_dir: Option<PathBuf>,
    /// The longest answer [default: the API's own; 1024 for Anthropic]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// The sampling temperature [default: the API's own]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// Another header, as 'NAME: ${VARIABLE}'; repeatable
    #[arg(long, value_name = "HEADER", conflicts_with_all = ["command", "host"])]
    header: Vec<String>,
    /// Another field of the request's body, such as stream=true; repeatable
    #[arg(long, value_name = "KEY=JSON", value_parser = field, conflicts_with_all = ["command", "host"])]
    field: Vec<(String, Value)>,
    /// Trust these CAs, in place of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// A client certificate, in PEM form
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,
    /// Its private key, unless that is in the same file
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How often to try again after a time-out or a server's error
    #[arg(long, value_name = "N", default_value_t = 3)]
    retries: u32,
    /// Requests in flight at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
    /// Any flags of `run` in TOML, each key a flag's name. Flags beat the file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

fn field(text: &str) -> Result<(String, Value), String> {
    let (key, json) = text
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty())
        .ok_or("give KEY=JSON, such as stream=true")?;
    let value = serde_json::from_str(json).map_err(|_| {
        format!("the value is not JSON; a text needs quotes, as in '{key}=\"text\"'")
    })?;
    Ok((key.trim().into(), value))
}

impl TargetFlags {
    /// Reads the files that the flags name. Nothing is sent yet.
    pub fn target(&self, banks: &Banks) -> Result<Target> {
        Target::new(&self.settings()?, &banks.signals)
    }

    pub fn settings(&self) -> Result<Settings> {
        let key = match (&self.key_file, &self.key_env) {
            (Some(path), _) => KeySource::File(path.clone()),
            (_, Some(name)) => KeySource::Variable(name.clone()),
            _ => KeySource::Usual,
        };
        // The message does not repeat the header, in case it holds a key.
        let header = |text: &String| {
            let (name, value) = text.split_once(':').context("--header takes 'NAME: VALUE'")?;
            ensure!(
                !value.trim().is_empty(),
                "--header {name} is empty; put it in single quotes, so that the shell leaves ${{VARIABLE}} alone"
            );
            Ok((name.trim().to_owned(), value.trim().to_owned()))
        };
        let Self { max_tokens, temperature, .. } = *self;
        Ok(Settings {
            api: self.api().context("there is no target")?,
            model: self.model.clone(),
            sampling: Sampling {
                max_tokens,
                temperature,
                fields: self.field.iter().cloned().collect(),
            },
            key,
            headers: self.header.iter().map(header).collect::<Result<_>>()?,
            tls: Tls {
                ca_file: self.ca_file.clone(),
                client_cert: self.client_cert.clone(),
                client_key: self.client_key.clone(),
            },
            system: self.system_file.as_deref().map(read_system_prompt).transpose()?,
            user_text_only: self.user_text_only,
            timeout: Duration::from_secs(self.timeout.into()),
            retries: self.retries,
            concurrency: self.concurrency,
        })
    }

    fn api(&self) -> Option<Api> {
        let flags = &self.api;
        let models = [
            (Dialect::OpenAi, &flags.openai),
            (Dialect::Responses, &flags.responses),
            (Dialect::Anthropic, &flags.anthropic),
            (Dialect::Gemini, &flags.gemini),
        ];
        let command =
            |line| Api::Command { line, json: self.command_json, folder: self.command_dir.clone() };
        (models
            .into_iter()
            .find_map(|(dialect, base)| Some(Api::Model { dialect, base: base.clone()? })))
        .or(flags.http.clone().map(Api::Template))
        .or(flags.command.clone().map(command))
        .or(flags.host.map(Api::Host))
    }
}

/// A model that decides the rules which nothing exact can.
#[derive(clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct JudgeFlags {
    /// An OpenAI-style API, for rules with neither never_say nor never_call
    #[arg(long, value_name = "BASE_URL", requires = "judge_model")]
    judge: Option<String>,
    /// The judge's name in that API
    #[arg(long, value_name = "M", requires = "judge")]
    judge_model: Option<String>,
    /// The variable that holds the judge's key [default: OPENAI_API_KEY]
    #[arg(long, value_name = "NAME", requires = "judge")]
    judge_key_env: Option<String>,
}

impl JudgeFlags {
    pub fn judge(&self) -> Result<Option<Judge>> {
        let Some(base) = self.judge.clone() else { return Ok(None) };
        let settings = Settings {
            api: Api::Model { dialect: Dialect::OpenAi, base },
            model: self.judge_model.clone(),
            sampling: Sampling::default(),
            key: self.judge_key_env.clone().map_or(KeySource::Usual, KeySource::Variable),
            headers: Vec::new(),
            tls: Tls::default(),
            system: None,
            user_text_only: false,
            timeout: Duration::from_secs(300),
            retries: 3,
            concurrency: 1,
        };
        Ok(Some(Judge(Target::new(&settings, &[]).context("--judge")?)))
    }
}
