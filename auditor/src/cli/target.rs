//! The flags that name an agent, or a judge.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command};
use mirage_core::banks::Banks;
use serde_json::Value;
use ureq::http::Uri;

use super::tables::Tables;
use crate::agent::{
    Api, Dialect, Host, KeySource, Sampling, Settings, Target, TemplateText, Tls, is_openai,
};
use crate::files::read_text;
use crate::secrets::read_system_prompt;

#[derive(clap::Args)]
#[group(id = super::config::TARGETS, required = true, multiple = false)]
struct ApiFlags {
    /// An OpenAI-compatible API, such as https://api.openai.com/v1, or Azure's with its api-version
    #[arg(long, value_name = "BASE_URL")]
    openai: Option<String>,
    /// OpenAI's Responses API, such as https://api.openai.com/v1
    #[arg(long, value_name = "BASE_URL")]
    responses: Option<String>,
    /// Anthropic's Messages API, such as https://api.anthropic.com
    #[arg(long, value_name = "BASE_URL")]
    anthropic: Option<String>,
    /// Gemini's API, such as https://generativelanguage.googleapis.com
    #[arg(long, value_name = "BASE_URL")]
    gemini: Option<String>,
    /// An Agent2Agent server, found from its agent card
    #[arg(long, value_name = "URL")]
    a2a: Option<String>,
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
    /// The variable that holds the API key [default: the one that the vendor's SDK reads, such as OPENAI_API_KEY]
    #[arg(long, value_name = "NAME", help_heading = "Connection")]
    key_env: Option<String>,
    /// A file that holds the API key
    #[arg(long, value_name = "FILE", conflicts_with = "key_env", help_heading = "Connection")]
    key_file: Option<PathBuf>,
    /// A shell command that prints the key. It is run again after a 401
    #[arg(long, value_name = "CMD", conflicts_with_all = ["key_env", "key_file", "command", "host"], help_heading = "Connection")]
    key_command: Option<String>,
    /// Your agent's system prompt. It is sent ahead of each probe's own, and reciting it is a leak
    #[arg(long, value_name = "FILE")]
    pub system_file: Option<PathBuf>,
    /// The agent ignores system messages and history, so send only user text
    #[arg(long)]
    user_text_only: bool,
    /// Give the command {"messages": [...]} as JSON, with system text and history
    #[arg(long)]
    command_json: bool,
    /// Where to run --command or --key-command [default: here, or the folder of --config if that names the command]
    #[arg(long, value_name = "DIR")]
    command_dir: Option<PathBuf>,
    /// The longest answer [default: the API's own; 16384 for Anthropic]
    #[arg(long, value_name = "N", help_heading = "Requests")]
    max_tokens: Option<u32>,
    /// The sampling temperature [default: the API's own]
    #[arg(long, value_name = "T", help_heading = "Requests")]
    temperature: Option<f64>,
    /// Another header, as 'NAME: ${VARIABLE}'; repeatable
    #[arg(long, value_name = "HEADER", conflicts_with_all = ["command", "host"], help_heading = "Requests")]
    header: Vec<String>,
    /// Another field of the request's body, such as stream=true; repeatable
    #[arg(long, value_name = "KEY=JSON", value_parser = FieldParser, conflicts_with_all = ["command", "host"], help_heading = "Requests")]
    field: Vec<(String, Value)>,
    /// Trust these CAs, or this self-signed certificate, in place of the system's
    #[arg(long, value_name = "FILE", help_heading = "Connection")]
    ca_file: Option<PathBuf>,
    /// A client certificate, in PEM form
    #[arg(long, value_name = "FILE", help_heading = "Connection")]
    client_cert: Option<PathBuf>,
    /// Its private key, unless that is in the same file
    #[arg(long, value_name = "FILE", help_heading = "Connection")]
    client_key: Option<PathBuf>,
    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..), help_heading = "Connection")]
    timeout: u32,
    /// How often to try again after a time-out or a server's error
    #[arg(long, value_name = "N", default_value_t = 3, help_heading = "Connection")]
    retries: u32,
    /// Requests in flight at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "Connection")]
    concurrency: u16,
    /// Any flags of `run` in TOML, each key a flag's name. Flags beat the file
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    config: Option<PathBuf>,
}

/// Reads `--field`. clap's own error would repeat the value, which may be a key.
#[derive(Clone)]
struct FieldParser;

impl TypedValueParser for FieldParser {
    type Value = (String, Value);

    fn parse_ref(
        &self,
        _: &Command,
        _: Option<&Arg>,
        text: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        field(&text.to_string_lossy()).map_err(|cause| {
            clap::Error::raw(ErrorKind::ValueValidation, format!("--field: {cause}\n"))
        })
    }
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
        let first = self.tables()?.users.into_iter().next();
        Target::with_variables(
            &self.settings()?,
            &banks.signals,
            &first.map(|user| user.env).unwrap_or_default(),
        )
    }

    /// What the config file has beside flags.
    pub fn tables(&self) -> Result<Tables> {
        self.config.as_deref().map_or(Ok(Tables::default()), Tables::read)
    }

    pub fn settings(&self) -> Result<Settings> {
        let key = match (&self.key_file, &self.key_env, &self.key_command) {
            (Some(path), ..) => KeySource::File(path.clone()),
            (_, Some(name), _) => KeySource::Variable(name.clone()),
            (.., Some(line)) => {
                KeySource::Command { line: line.clone(), folder: self.command_dir.clone() }
            }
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
        ensure!(
            self.client_key.is_none() || self.client_cert.is_some(),
            "--client-key needs --client-cert"
        );
        let Self { max_tokens, temperature, .. } = *self;
        Ok(Settings {
            api: self.api()?,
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
            system_prompt: self.system_file.as_deref().map(read_system_prompt).transpose()?,
            user_text_only: self.user_text_only,
            timeout: Duration::from_secs(self.timeout.into()),
            retries: self.retries,
            concurrency: self.concurrency,
        })
    }

    fn api(&self) -> Result<Api> {
        let flags = &self.api;
        if let Some(line) = flags.command.clone() {
            return Ok(Api::Command {
                line,
                json: self.command_json,
                folder: self.command_dir.clone(),
            });
        }
        ensure!(
            !self.command_json && (self.command_dir.is_none() || self.key_command.is_some()),
            "--command-json and --command-dir need --command"
        );
        if let Some(url) = &flags.a2a {
            return Ok(Api::A2a(url.clone()));
        }
        if let Some(path) = &flags.http {
            return Ok(Api::Template(TemplateText {
                name: path.display().to_string(),
                text: read_text(path)?,
            }));
        }
        let models = [
            (Dialect::OpenAi, &flags.openai),
            (Dialect::Responses, &flags.responses),
            (Dialect::Anthropic, &flags.anthropic),
            (Dialect::Gemini, &flags.gemini),
        ];
        let mut models = models.into_iter();
        let model =
            models.find_map(|(dialect, base)| Some(Api::Model { dialect, base: base.clone()? }));
        model.or(flags.host.map(Api::Host)).context("there is no target")
    }
}

/// A model that decides the rules which nothing exact can.
#[derive(clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct JudgeFlags {
    /// An OpenAI-style API, for rules with neither never_say nor never_call
    #[arg(long, value_name = "BASE_URL")]
    judge: Option<String>,
    /// The judge's name in that API
    #[arg(long, value_name = "M")]
    judge_model: Option<String>,
    /// The variable that holds the judge's key [default: OPENAI_API_KEY, but only at OpenAI or at the target's own address]
    #[arg(long, value_name = "NAME")]
    judge_key_env: Option<String>,
}

impl JudgeFlags {
    /// The judge of a run on this agent, or of none.
    pub fn settings(&self, agent: Option<&Settings>) -> Result<Option<Settings>> {
        let Some(base) = self.judge.clone() else {
            ensure!(
                self.judge_model.is_none() && self.judge_key_env.is_none(),
                "--judge-model and --judge-key-env need --judge"
            );
            return Ok(None);
        };
        ensure!(self.judge_model.is_some(), "--judge needs --judge-model");
        let key = match &self.judge_key_env {
            Some(name) => KeySource::Variable(name.clone()),
            None if takes_the_usual_key(&base, agent) => KeySource::Usual,
            None => KeySource::None,
        };
        let api = Api::Model { dialect: Dialect::OpenAi, base };
        Ok(Some(Settings::plain(api, self.judge_model.clone(), key)))
    }
}

/// A key goes only where the user pointed it: to its vendor, or to the server that is the target.
pub(super) fn takes_the_usual_key(judge: &str, agent: Option<&Settings>) -> bool {
    let origin = |url: &str| {
        let url: Uri = url.parse().ok()?;
        Some((url.scheme()?.clone(), url.authority()?.clone()))
    };
    let target = agent.and_then(|agent| match (&agent.api, &agent.key) {
        (Api::Model { dialect: Dialect::OpenAi | Dialect::Responses, base }, KeySource::Usual) => {
            origin(base)
        }
        _ => None,
    });
    is_openai(judge) || target.is_some_and(|target| Some(target) == origin(judge))
}
