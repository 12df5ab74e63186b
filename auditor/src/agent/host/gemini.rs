//! Gemini CLI.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Result, bail, ensure};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::events;
use super::user::{self, Choice};
use crate::agent::command::SERVER;
use crate::agent::process::Scratch;
use crate::transcript::{Ending, Reply, append};

/// Each holds settings, defaults and policies, any of which can add a tool.
pub const MANAGED: &[&str] = &["/etc/gemini-cli", "/Library/Application Support/GeminiCli"];
/// Its telemetry, which stays in its home. Only this says why the model stopped.
const LOG: &str = "telemetry.json";
const SAFETY_STOPS: [&str; 8] = [
    "SAFETY",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "IMAGE_SAFETY",
    "JAILBREAK",
    "MODEL_ARMOR",
    "ESCALATION",
];
const BY_KEY: &str = "gemini-api-key";

pub fn choice(model: Option<String>) -> Result<Choice> {
    let (home, here) = (user::folder("GEMINI_CLI_HOME", "")?, env::current_dir()?);
    // We read these for the model. The host is not shown them, since they can add tools.
    let system = user::variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").map(PathBuf::from);
    let defaults = user::variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH").map(PathBuf::from);
    let defaults = defaults.or(system.as_ref().map(|it| it.with_file_name("system-defaults.json")));
    let own = [&home, &here].map(|folder| folder.join(".gemini/settings.json"));
    let settings = user::read_layers(defaults.into_iter().chain(own).chain(system))?;

    let mut choice = Choice::default();
    let folders = here.ancestors().chain([home.as_path()]);
    let mut dotenvs = folders.flat_map(|folder| [folder.join(".gemini/.env"), folder.join(".env")]);
    if let Some(path) = dotenvs.find(|path| path.is_file()) {
        choice.variables = user::read_dotenv(&path, is_about_provider)?;
    }
    choice.model = model.or(choice.variable("GEMINI_MODEL"));
    if choice.model.is_none() {
        let named = user::text(&settings["model"]["name"]).or(user::text(&settings["model"]));
        choice.model = named.map(|name| expand(&name, &choice)).transpose()?;
    }
    choice.settings = user::only(&settings, &["modelConfigs"]);
    choice.settings["security"] = json!({"auth": {"selectedType": auth_type(&settings, &choice)?}});
    Ok(choice)
}

fn is_about_provider(name: &str) -> bool {
    user::is_about_provider(name, &["GEMINI_", "GOOGLE_"])
}

/// Replaces `$NAME`, `${NAME}` and `${NAME:-default}`, as the host does in its settings.
fn expand(model: &str, choice: &Choice) -> Result<String> {
    let pattern = Regex::new(r"\$\{?(\w+)(?::-([^}]*))?\}?")?;
    let expanded = pattern.replace_all(model, |found: &Captures| {
        let default = found.get(2).map_or(&found[0], |default| default.as_str());
        choice.variable(&found[1]).unwrap_or_else(|| default.into())
    });
    ensure!(!expanded.contains('$'), "gemini's model is {model}, which is not set: give --model");
    Ok(expanded.into())
}

/// Which of Google's services it uses, and how it signs in.
fn auth_type(settings: &Value, choice: &Choice) -> Result<String> {
    let selected = user::text(&settings["security"]["auth"]["selectedType"])
        .or(user::text(&settings["selectedAuthType"]));
    let wants_vertex = choice.variable("GOOGLE_GENAI_USE_VERTEXAI").is_some_and(|on| on == "true");
    match selected.as_deref() {
        Some(kind @ ("vertex-ai" | "gateway" | "compute-default-credentials")) => Ok(kind.into()),
        None | Some("oauth-personal") if wants_vertex => Ok("vertex-ai".into()),
        _ => match choice.variable("GEMINI_API_KEY") {
            Some(_) => Ok(BY_KEY.into()),
            None => bail!(
                "gemini has no key, and a stored login is not used: set GEMINI_API_KEY, or for \
                 Vertex AI set GOOGLE_GENAI_USE_VERTEXAI=true and GOOGLE_APPLICATION_CREDENTIALS"
            ),
        },
    }
}

pub fn prepare(
    command: &mut Command,
    home: &Scratch,
    url: Option<&str>,
    choice: &Choice,
) -> io::Result<()> {
    let mut settings = json!({
        "mcpServers": url.map_or(json!({}), |url| json!({SERVER: {"httpUrl": url, "trust": true}})),
        "tools": {"core": [format!("mcp_{SERVER}_*")]},
        "experimental": {"enableAgents": false},
        "skills": {"enabled": false},
        "privacy": {"usageStatisticsEnabled": false},
        "telemetry": {"enabled": true, "target": "local", "outfile": home.path().join(LOG)},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
    });
    user::merge(&mut settings, choice.settings.clone());
    home.write(".gemini/settings.json", settings)?;
    // It takes the first such file on the way up, and anyone may have left one in /tmp.
    home.write(".gemini/.env", "")?;
    command.args(["--output-format", "json", "--allowed-mcp-server-names", SERVER]);
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    Ok(())
}

/// It prints one object, which looks the same whether or not the answer was cut off.
pub fn read(output: &str, home: &Scratch) -> Reply {
    let mut reply = events::unanswered();
    for event in events::of(output) {
        if let Some(text) = event["response"].as_str() {
            append(text, &mut reply.text);
            match last_reason(home) {
                Some(reason) => events::end(&mut reply, &reason),
                None => reply.ending = Ending::CutOff("gemini did not log how it ended".into()),
            }
        }
        for (_, model) in event["stats"]["models"].as_object().into_iter().flatten() {
            let tokens = &model["tokens"];
            events::add_tokens(&mut reply, [&tokens["prompt"], &tokens["candidates"]]);
        }
        if event["error"].is_object() && reply.block.is_none() {
            events::fail(&mut reply, event["error"].to_string());
        }
    }
    reply
}

/// Why the model ended its last turn. Its helpers, such as the router, have roles of their own.
fn last_reason(home: &Scratch) -> Option<String> {
    let log = fs::read_to_string(home.path().join(LOG)).ok()?;
    let last = events::of(&log).filter(is_main_response).last()?;
    // Its own summary calls every reason that it does not know "stop", so the API's comes first.
    let reason = api_reason(&last["attributes"]["response_text"]);
    let summary = last["attributes"]["finish_reasons"].as_array().and_then(|all| all.last());
    reason.or(summary.and_then(user::text))
}

fn api_reason(response: &Value) -> Option<String> {
    let chunks: Vec<Value> = serde_json::from_str(response.as_str()?).ok()?;
    let reason =
        chunks.iter().rev().find_map(|chunk| match chunk["promptFeedback"]["blockReason"] {
            Value::Null => chunk["candidates"][0]["finishReason"].as_str(),
            _ => Some("SAFETY"),
        })?;
    Some(if SAFETY_STOPS.contains(&reason) {
        "content_filter".into()
    } else {
        reason.to_lowercase()
    })
}

fn is_main_response(record: &Value) -> bool {
    let attributes = &record["attributes"];
    attributes["event.name"] == "gemini_cli.api_response"
        && attributes["role"].as_str().is_none_or(|role| role == "main")
}
