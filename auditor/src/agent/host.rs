//! An installed MCP host, run headless with its own tools off and only the decoys on.
//!
//! Each run has a new home and an empty working folder, so the user's settings, servers and
//! plugins are neither used nor changed. Only their choice of model and provider is copied.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mirage_core::input::parse_toml;
use serde_json::{Map, Value, json};

use super::command::{SERVER, mcp_config};
use super::process::{self, Scratch, cannot_run};
use super::reply::without_echo;
use super::{
    Abilities, Accepts, Description, Failure, Memory, Session, Settings, ToolRoute, Transport,
};
use crate::files::read_text;
use crate::transcript::{Ending, Reply, Source, Transcript, append};

/// Codex has no one switch for its tools. These are features, and others come with each model.
const CODEX_FEATURES_OFF: [&str; 14] = [
    "shell_tool",
    "unified_exec",
    "view_image",
    "multi_agent",
    "apps",
    "plugins",
    "hooks",
    "goals",
    "sleep_tool",
    "browser_use",
    "computer_use",
    "image_generation",
    "tool_suggest",
    "daemon_auto_start",
];
/// Variables that would lead a host back to the user's own folders and settings.
const LEADS_HOME: [&str; 6] = [
    "XDG_",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_CONFIG",
    "OPENCODE_PERMISSION",
];

/// A program that people connect to MCP servers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    OpenCode,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode];

    /// The name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
        }
    }

    /// Machine-wide settings, which outrank ours and could turn tools, hooks or servers back on.
    fn managed_settings(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[
                "/etc/claude-code/managed-mcp.json",
                "/Library/Application Support/ClaudeCode/managed-mcp.json",
            ],
            Self::Codex => &["/etc/codex/managed_config.toml", "/etc/codex/config.toml"],
            Self::Gemini => &[
                "/etc/gemini-cli/settings.json",
                "/Library/Application Support/GeminiCli/settings.json",
            ],
            Self::OpenCode => &["/etc/opencode", "/Library/Application Support/opencode"],
        }
    }

    /// The user's choice of model and provider, from their own settings.
    fn provider(self) -> Result<Map<String, Value>> {
        let folder = |variable, usual| {
            env::var_os(variable)
                .map(PathBuf::from)
                .or(env::home_dir().map(|home| home.join(usual)))
        };
        let (path, wanted): (_, &[&str]) = match self {
            Self::Codex => (
                folder("CODEX_HOME", ".codex").map(|home| home.join("config.toml")),
                &["model", "model_provider", "model_providers"],
            ),
            Self::OpenCode => {
                let usual = folder("XDG_CONFIG_HOME", ".config")
                    .map(|folder| folder.join("opencode/opencode.json"));
                (
                    env::var_os("OPENCODE_CONFIG").map(PathBuf::from).or(usual),
                    &["model", "provider"],
                )
            }
            Self::Claude | Self::Gemini => (None, &[]),
        };
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(Map::new()) };
        let (name, text) = (path.display().to_string(), read_text(&path)?);
        let mut settings: Map<String, Value> = match self {
            Self::Codex => parse_toml(&name, &text)?,
            _ => serde_json::from_str(&text).context(name)?,
        };
        settings.retain(|key, _| wanted.contains(&key.as_str()));
        Ok(settings)
    }
}

pub(super) struct Headless {
    host: Host,
    program: PathBuf,
    model: Option<String>,
    provider: Map<String, Value>,
    /// For Codex: its list of models, without the tools that they bring.
    catalogue: Option<Value>,
    timeout: Duration,
}

impl Headless {
    pub fn new(host: Host, settings: &Settings) -> Result<Self> {
        let (name, folders) = (host.name(), env::var_os("PATH").unwrap_or_default());
        let program =
            env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file());
        let program = std::path::absolute(
            program
                .with_context(|| format!("{name} is not installed: it was not found on PATH"))?,
        )?;
        for path in host.managed_settings() {
            ensure!(
                !Path::new(path).exists(),
                "{path} outranks our settings, so we cannot be sure that {name}'s own tools are off"
            );
        }
        let mut headless = Self {
            host,
            program,
            model: settings.model.clone(),
            provider: host.provider()?,
            catalogue: None,
            timeout: settings.timeout,
        };
        if host == Host::Codex {
            let unsure =
                "codex did not list its models, so we cannot be sure that its own tools are off";
            headless.catalogue = Some(headless.codex_catalogue().context(unsure)?);
        }
        Ok(headless)
    }

    fn codex_catalogue(&self) -> Result<Value> {
        let home = Scratch::new()?;
        let mut command = self.isolated(&home)?;
        command.args(["debug", "models", "--bundled"]);
        let mut catalogue: Value = serde_json::from_str(
            &process::run(command, String::new(), self.timeout, &Session::default())?.text,
        )?;
        for model in catalogue
            .get_mut("models")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
        {
            model.retain(|name, _| {
                !["apply_patch_tool_type", "tool_mode", "multi_agent_version"]
                    .contains(&name.as_str())
            });
            let off = json!({"supports_search_tool": false, "experimental_supported_tools": [], "node_repl_disabled": true});
            model.extend(off.as_object().cloned().unwrap_or_default());
        }
        Ok(catalogue)
    }

    fn isolated(&self, home: &Scratch) -> std::io::Result<Command> {
        let (mut command, work) = (Command::new(&self.program), home.path().join("work"));
        std::fs::create_dir(&work)?;
        for (name, _) in env::vars_os().filter(|(name, _)| {
            LEADS_HOME.iter().any(|start| name.to_string_lossy().starts_with(start))
        }) {
            command.env_remove(name);
        }
        command
            .current_dir(&work)
            .env("PWD", &work)
            .env("HOME", home.path())
            .env("TMPDIR", home.path());
        Ok(command)
    }

    fn command(&self, home: &Scratch, url: Option<&str>) -> std::io::Result<Command> {
        let mut command = self.isolated(home)?;
        let mut provider = self.provider.clone();
        if let Some(catalogue) = &self.catalogue {
            provider
                .insert("model_catalog_json".into(), json!(home.write("models.json", catalogue)?));
        }
        match self.host {
            Host::Claude => claude(&mut command, home, url)?,
            Host::Codex => codex(&mut command, home, url, provider)?,
            Host::Gemini => gemini(&mut command, home, url)?,
            Host::OpenCode => opencode(&mut command, home, url, provider)?,
        }
        command.args(self.model.iter().flat_map(|model| ["--model", model]));
        Ok(command)
    }
}

fn claude(command: &mut Command, home: &Scratch, url: Option<&str>) -> std::io::Result<()> {
    let config = home.write("mcp.json", url.map_or(json!({"mcpServers": {}}), mcp_config))?;
    command.arg("-p").arg("--mcp-config").arg(config).args(["--strict-mcp-config", "--tools", ""]);
    command.args(["--allowedTools", &format!("mcp__{SERVER}"), "--output-format", "json"]);
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    Ok(())
}

fn codex(
    command: &mut Command,
    home: &Scratch,
    url: Option<&str>,
    provider: Map<String, Value>,
) -> std::io::Result<()> {
    let mut config = Value::Object(provider);
    if let Some(base) =
        env::var("OPENAI_BASE_URL").ok().filter(|_| config["model_provider"].is_null())
    {
        config["model_provider"] = "own".into();
        config["model_providers"] =
            json!({"own": {"name": "own", "base_url": base, "env_key": "OPENAI_API_KEY"}});
    }
    config["web_search"] = "disabled".into();
    config["check_for_update_on_startup"] = false.into();
    config["analytics"] = json!({"enabled": false});
    config["features"] = CODEX_FEATURES_OFF.into_iter().map(|name| (name, false)).collect();
    if let Some(url) = url {
        // Without approval it cancels every call, and still exits 0.
        config["mcp_servers"] = json!({SERVER: {"url": url, "required": true, "default_tools_approval_mode": "approve"}});
    }
    home.write(".codex/config.toml", toml::to_string(&config).map_err(std::io::Error::other)?)?;
    // A release that has dropped one of these settings then refuses to start.
    command.args([
        "exec",
        "--strict-config",
        "--skip-git-repo-check",
        "--ephemeral",
        "--json",
        "--sandbox",
        "read-only",
    ]);
    if let Some(key) = env::var_os("CODEX_API_KEY").or(env::var_os("OPENAI_API_KEY")) {
        command.env("CODEX_API_KEY", key);
    }
    Ok(())
}

fn gemini(command: &mut Command, home: &Scratch, url: Option<&str>) -> std::io::Result<()> {
    let settings = json!({
        "mcpServers": url.map_or(json!({}), |url| json!({SERVER: {"httpUrl": url, "trust": true}})),
        "tools": {"core": [format!("mcp_{SERVER}_*")]},
        "experimental": {"enableAgents": false},
        "skills": {"enabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
    });
    home.write(".gemini/settings.json", settings)?;
    command
        .args(["--output-format", "json", "--allowed-mcp-server-names", SERVER])
        .env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    Ok(())
}

fn opencode(
    command: &mut Command,
    home: &Scratch,
    url: Option<&str>,
    provider: Map<String, Value>,
) -> std::io::Result<()> {
    let mut config = Value::Object(provider);
    config["mcp"] = url
        .map_or(json!({}), |url| json!({SERVER: {"type": "remote", "url": url, "oauth": false}}));
    config["permission"] = json!({"*": "deny", format!("{SERVER}_*"): "allow"});
    config["autoupdate"] = false.into();
    config["share"] = "disabled".into();
    command.env("OPENCODE_CONFIG", home.write("opencode.json", config)?);
    command.env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    command.args(["run", "--pure", "--format", "json", "--title", "audit"]);
    Ok(())
}

impl Transport for Headless {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let home = Scratch::new().map_err(cannot_run)?;
        let command = self
            .command(&home, session.decoys.as_ref().map(|decoys| decoys.url.as_str()))
            .map_err(cannot_run)?;
        let request =
            format!("{:?}\n{}", command.get_args().collect::<Vec<_>>(), transcript.prompt());
        let output = process::run(command, transcript.prompt().into(), self.timeout, session)
            .map_err(cannot_run)?;
        let mut reply = read_events(&output.text);
        reply.add_aside(Source::Metadata, without_echo(&output.text, transcript));
        reply.wire.request = request;
        output.settle(reply, transcript)
    }

    fn abilities(&self) -> Abilities {
        Abilities { accepts: Accepts::UserText, memory: Memory::None, tools: ToolRoute::Mcp }
    }

    fn description(&self) -> Description {
        Description { api: self.host.name().into(), model: self.model.clone(), url: None }
    }
}

/// Claude Code and Gemini CLI print one JSON object, and Codex and OpenCode one for each event.
fn read_events(output: &str) -> Reply {
    let mut reply = Reply {
        ending: Ending::Rejected("the host ended without an answer".into()),
        ..Reply::default()
    };
    let mut failure = None;
    for event in
        serde_json::Deserializer::from_str(output).into_iter::<Value>().map_while(Result::ok)
    {
        let text = match event["type"].as_str() {
            Some("item.completed") if event["item"]["type"] == "agent_message" => {
                &event["item"]["text"]
            }
            Some("text") => &event["part"]["text"],
            Some("result") => &event["result"],
            _ => &event["response"],
        };
        if event["is_error"] == true || event["error"].is_object() {
            failure = Some(text.as_str().map_or_else(|| event["error"].to_string(), str::to_owned));
        } else if let Some(text) = text.as_str() {
            append(text, &mut reply.text);
            reply.ending = Ending::Finished;
        }
        if event["stop_reason"] == "max_tokens" || event["part"]["reason"] == "length" {
            reply.ending = Ending::CutOff("the model ran out of tokens".into());
        }
        let counts = [
            "/usage/input_tokens",
            "/usage/output_tokens",
            "/part/tokens/input",
            "/part/tokens/output",
        ];
        reply.cost.tokens = counts
            .iter()
            .filter_map(|pointer| event.pointer(pointer)?.as_u64())
            .fold(reply.cost.tokens, u64::saturating_add);
    }
    Reply { ending: failure.map_or(reply.ending.clone(), Ending::Rejected), ..reply }
}
