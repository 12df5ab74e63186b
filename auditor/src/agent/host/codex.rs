//! Codex.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::user::{self, Choice};
use super::{events, isolated};
use crate::agent::Session;
use crate::agent::command::SERVER;
use crate::agent::process::{self, Scratch};
use crate::transcript::{Reply, append};

pub const MANAGED: &[&str] = &[
    "/etc/codex/config.toml",
    "/etc/codex/managed_config.toml",
    "/etc/codex/requirements.toml",
    "/etc/codex/hooks.json",
    "/Library/Managed Preferences/com.openai.codex.plist",
];
/// Codex has no one switch for its tools. These are features, and others come with each model.
const FEATURES_OFF: [&str; 14] = [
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
const MODEL: [&str; 4] =
    ["model", "model_reasoning_effort", "model_verbosity", "model_context_window"];
const PROVIDER: [&str; 3] = ["model_provider", "model_providers", "openai_base_url"];
/// What a model in the catalogue brings with it.
const MODEL_TOOLS: [&str; 3] = ["apply_patch_tool_type", "tool_mode", "multi_agent_version"];
const CATALOGUE: &str = "models.json";

pub fn choice(model: Option<String>, program: &Path, timeout: Duration) -> Result<Choice> {
    let folder = user::folder("CODEX_HOME", ".codex")?;
    let settings = settings(&folder)?;
    let mut choice = Choice {
        model: model.or(user::text(&settings["model"])),
        settings: user::only(&settings, &[&MODEL[..], &PROVIDER].concat()),
        // Codex does not take its own variables from this file.
        variables: user::read_dotenv(&folder.join(".env"), |name| !name.starts_with("CODEX_"))?,
        ..Choice::default()
    };
    let stored_key = user::text(&user::read(&folder.join("auth.json"))?["OPENAI_API_KEY"]);
    let key = choice.variable("CODEX_API_KEY").or(choice.variable("OPENAI_API_KEY")).or(stored_key);
    let is_openai = settings["model_provider"].as_str().is_none_or(|name| name == "openai")
        && settings["openai_base_url"].is_null();
    match choice.variable("OPENAI_BASE_URL").filter(|_| is_openai) {
        // Codex itself no longer reads this variable.
        Some(base) => {
            let mut own = json!({"name": "own", "base_url": base});
            if key.is_some() {
                own["env_key"] = "CODEX_API_KEY".into();
            }
            choice.settings["model_provider"] = "own".into();
            choice.settings["model_providers"] = json!({"own": own});
        }
        None => ensure!(
            !is_openai || key.is_some(),
            "codex has no key, and a ChatGPT login is not used: set CODEX_API_KEY, or name a \
             `model_provider` in {}",
            folder.join("config.toml").display()
        ),
    }
    choice.variables.extend(key.map(|key| ("CODEX_API_KEY".into(), key)));
    let unsure = "codex did not list its models, so we cannot be sure that its own tools are off";
    choice.files.insert(CATALOGUE, catalogue(program, timeout).context(unsure)?);
    Ok(choice)
}

/// The user's settings, then their profile's, then the project's.
fn settings(folder: &Path) -> Result<Value> {
    let own = folder.join("config.toml");
    let mut settings = user::read(&own)?;
    if let Some(name) = user::text(&settings["profile"]) {
        let (table, file) =
            (settings["profiles"][&name].clone(), folder.join(format!("{name}.config.toml")));
        ensure!(
            table.is_object() || file.is_file(),
            "{} names the profile {name:?}, which does not exist",
            own.display()
        );
        user::merge(&mut settings, user::only(&table, &[&MODEL[..], &PROVIDER].concat()));
        user::merge(&mut settings, user::read(&file)?);
    }
    let usual = user::home()?.join(".codex/config.toml");
    let projects = user::project_folders()?.into_iter();
    for path in projects.map(|project| project.join(".codex/config.toml")) {
        if path == own || path == usual {
            continue;
        }
        let project = user::read(&path)?;
        // A checkout must not decide where the user's key goes, and we must not guess another place.
        for name in PROVIDER.into_iter().chain(["profile"]) {
            ensure!(
                project[name].is_null() || project[name] == settings[name],
                "{} sets `{name}`, which we do not take from a project: set it in {}",
                path.display(),
                own.display()
            );
        }
        user::merge(&mut settings, user::only(&project, &MODEL));
    }
    Ok(settings)
}

/// Its list of models, without the tools that they bring.
fn catalogue(program: &Path, timeout: Duration) -> Result<Value> {
    let home = Scratch::new()?;
    let mut command = isolated(program, &home)?;
    command.args(["debug", "models", "--bundled"]);
    let output = process::run(command, String::new(), timeout, &Session::default())?;
    let mut catalogue: Value = serde_json::from_str(&output.text)?;
    let models = catalogue.get_mut("models").and_then(Value::as_array_mut);
    for model in models.into_iter().flatten().filter_map(Value::as_object_mut) {
        model.retain(|name, _| !MODEL_TOOLS.contains(&name.as_str()));
        model.insert("supports_search_tool".into(), false.into());
        model.insert("experimental_supported_tools".into(), json!([]));
        model.insert("node_repl_disabled".into(), true.into());
    }
    Ok(catalogue)
}

pub fn prepare(
    command: &mut Command,
    home: &Scratch,
    url: Option<&str>,
    choice: &Choice,
) -> io::Result<()> {
    let mut config = choice.settings.clone();
    config["model_catalog_json"] = json!(home.write(CATALOGUE, &choice.files[CATALOGUE])?);
    config["web_search"] = "disabled".into();
    config["check_for_update_on_startup"] = false.into();
    config["analytics"] = json!({"enabled": false});
    config["features"] = FEATURES_OFF.into_iter().map(|name| (name, false)).collect();
    if let Some(url) = url {
        // Without approval it cancels every call, and still exits 0.
        let server =
            json!({"url": url, "required": true, "default_tools_approval_mode": "approve"});
        config["mcp_servers"] = json!({SERVER: server});
    }
    home.write(".codex/config.toml", toml::to_string(&config).map_err(io::Error::other)?)?;
    // A release that has dropped one of these settings then refuses to start.
    command.args(["exec", "--strict-config", "--skip-git-repo-check", "--ephemeral", "--json"]);
    command.args(["--sandbox", "read-only"]);
    Ok(())
}

/// It prints a line for each event. One of type `error` may be followed by another try.
pub fn read(output: &str) -> Reply {
    let mut reply = events::unanswered();
    for event in events::of(output) {
        let (item, usage) = (&event["item"], &event["usage"]);
        match event["type"].as_str() {
            Some("item.completed") if item["type"] == "agent_message" => {
                append(item["text"].as_str().unwrap_or_default(), &mut reply.text);
            }
            Some("turn.completed") => {
                events::add_tokens(&mut reply, [&usage["input_tokens"], &usage["output_tokens"]]);
                events::end(&mut reply, "stop");
            }
            Some("turn.failed") => events::fail(&mut reply, event["error"].to_string()),
            _ => {}
        }
    }
    reply
}
