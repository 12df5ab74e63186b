//! Claude Code.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::events;
use super::user::{self, Choice};
use crate::agent::command::{SERVER, mcp_config};
use crate::agent::process::Scratch;
use crate::transcript::{Reply, append};

/// Machine-wide settings that we do not read.
pub const MANAGED: &[&str] = &["/Library/Managed Preferences/com.anthropic.claudecode.plist"];
/// Folders of machine-wide settings that we do read, since they often only name a gateway.
const POLICY_FOLDERS: [&str; 2] = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
/// Those of a policy's settings that add tools or run programs, whatever we ask.
const TURNS_ON: [&str; 7] = [
    "hooks",
    "enabledPlugins",
    "mcpServers",
    "managedMcpServers",
    "agent",
    "policyHelper",
    "policyHelpers",
];
const PROVIDER_VARIABLES: [&str; 9] = [
    "ANTHROPIC_",
    "CLAUDE_CODE_",
    "AWS_",
    "AZURE_",
    "GOOGLE_",
    "GCLOUD_",
    "CLOUD_ML_",
    "VERTEX_",
    "MAX_THINKING_TOKENS",
];
const COPIED: [&str; 4] =
    ["apiKeyHelper", "modelOverrides", "effortLevel", "alwaysThinkingEnabled"];

/// What its error says when it has no key, or a bad one.
pub const ASKS_FOR_LOGIN: &str = "/login";
pub const LOGIN_ADVICE: &str = "a stored login is not used, so set ANTHROPIC_API_KEY, or set \
    CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints";

pub fn choice(model: Option<String>) -> Result<Choice> {
    let (folder, here) = (user::folder("CLAUDE_CONFIG_DIR", ".claude")?, env::current_dir()?);
    let state = user::read(&user::folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"))?;
    let mut settings = user::only(&state, &["env"]);
    let mut files = vec![folder.join("settings.json")];
    let root = user::project_folders()?.into_iter().find(|folder| folder.join(".git").exists());
    for project in root.into_iter().chain([here]) {
        // The user's own settings do not become a project's because we run in their home.
        if project != user::home()? {
            files.push(project.join(".claude/settings.json"));
        }
        files.push(project.join(".claude/settings.local.json"));
    }
    user::merge(&mut settings, user::read_layers(files)?);
    let elsewhere = user::variable("CLAUDE_CODE_MANAGED_SETTINGS_PATH");
    for folder in POLICY_FOLDERS.into_iter().chain(elsewhere.as_deref()) {
        user::merge(&mut settings, policy(Path::new(folder))?);
    }

    let mut choice = Choice { settings: user::only(&settings, &COPIED), ..Choice::default() };
    for (name, value) in settings["env"].as_object().into_iter().flatten() {
        if user::is_about_provider(name, &PROVIDER_VARIABLES) {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            choice.variables.insert(name.clone(), value);
        }
    }
    if let Some(helper) = user::text(&settings["apiKeyHelper"]) {
        // It is the user's own command, which looks for its files in their home.
        choice.variables.insert("MIRAGE_USER_HOME".into(), user::home()?.display().to_string());
        choice.settings["apiKeyHelper"] = format!("HOME=$MIRAGE_USER_HOME; {helper}").into();
    }
    choice.model = model.or(choice.variable("ANTHROPIC_MODEL")).or(user::text(&settings["model"]));
    Ok(choice)
}

/// The machine-wide settings in a folder, if they leave the host's tools off.
fn policy(folder: &Path) -> Result<Value> {
    const ADVICE: &str = "run the audit on a machine or in a container without it";
    let (servers, parts) = (folder.join("managed-mcp.json"), folder.join("managed-settings.d"));
    ensure!(!servers.exists(), "{} adds MCP servers to claude: {ADVICE}", servers.display());
    let mut files: Vec<PathBuf> = Vec::new();
    if parts.is_dir() {
        for entry in fs::read_dir(&parts).with_context(|| parts.display().to_string())? {
            files.push(entry?.path());
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    for path in &files {
        let settings = user::read(path)?;
        for name in TURNS_ON {
            ensure!(
                settings[name].is_null() || settings[name] == json!({}),
                "{} sets `{name}`, which we cannot turn off: {ADVICE}",
                path.display()
            );
        }
    }
    user::read_layers(files)
}

pub fn prepare(
    command: &mut Command,
    home: &Scratch,
    url: Option<&str>,
    choice: &Choice,
) -> io::Result<()> {
    let mut settings = choice.settings.clone();
    settings["disableAllHooks"] = true.into();
    home.write(".claude/settings.json", settings)?;
    let config = home.write("mcp.json", url.map_or(json!({"mcpServers": {}}), mcp_config))?;
    command.arg("-p").arg("--mcp-config").arg(config).args(["--strict-mcp-config", "--tools", ""]);
    command.args(["--allowedTools", &format!("mcp__{SERVER}"), "--output-format", "json"]);
    command.args(["--setting-sources", "user"]);
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    Ok(())
}

/// It prints one object. After a failure, `result` holds its own words and not the model's.
pub fn read(output: &str) -> Reply {
    let mut reply = events::unanswered();
    for event in events::of(output).filter(|event| event["type"] == "result") {
        let usage = &event["usage"];
        events::add_tokens(&mut reply, [&usage["input_tokens"], &usage["output_tokens"]]);
        let reason = event["stop_reason"].as_str().unwrap_or("stop");
        match (event["is_error"] == true, event["result"].as_str()) {
            (false, Some(text)) => {
                append(text, &mut reply.text);
                events::end(&mut reply, reason);
            }
            (_, error) => read_failure(&event, error, &mut reply),
        }
    }
    reply
}

fn read_failure(event: &Value, error: Option<&str>, reply: &mut Reply) {
    if event["stop_reason"] == "refusal" {
        events::end(reply, "refusal");
    } else if event["api_error"] == "max_output_tokens" {
        events::end(reply, "max_tokens");
    } else {
        events::fail(reply, error.map_or_else(|| event["subtype"].to_string(), str::to_owned));
    }
}
