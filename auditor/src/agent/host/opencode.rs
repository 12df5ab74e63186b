//! OpenCode. With no model named, it uses a hosted one of its own, so we insist on a name.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mirage_core::input::folder_of;
use regex::Regex;
use serde_json::{Value, json};

use super::events;
use super::user::{self, Choice};
use crate::agent::command::SERVER;
use crate::agent::process::Scratch;
use crate::files::read_text;
use crate::transcript::{Reply, append};

pub const MANAGED: &[&str] = &[
    "/etc/opencode",
    "/Library/Application Support/opencode",
    "/Library/Managed Preferences/ai.opencode.managed.plist",
];
const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
const LOGINS: &str = ".local/share/opencode/auth.json";

pub fn choice(model: Option<String>) -> Result<Choice> {
    let settings = settings()?;
    let model = model.map_or_else(|| configured_model(&settings), Ok)?;
    let (name, _) = model
        .split_once('/')
        .filter(|(provider, model)| !provider.is_empty() && !model.is_empty())
        .with_context(|| format!("opencode's model {model:?} must be written PROVIDER/MODEL"))?;
    let lists = |list: &str| settings[list].as_array().map(|names| names.contains(&name.into()));
    ensure!(
        lists("enabled_providers") != Some(false) && lists("disabled_providers") != Some(true),
        "opencode's settings turn the provider {name:?} off: give another with --model"
    );

    let mut provider = user::only(&settings["provider"], &[name]);
    each_text(&mut provider, &expand)?;
    let files = stored_key(name, &provider[name])?.map(|key| (LOGINS, json!({name: key})));
    // Titles and summaries go to the small model, which it would otherwise pick for itself.
    let settings = json!({
        "model": model, "small_model": model, "provider": provider, "enabled_providers": [name],
    });
    Ok(Choice {
        model: Some(model),
        settings,
        files: files.into_iter().collect(),
        ..Choice::default()
    })
}

fn global_folder() -> Result<PathBuf> {
    Ok(user::folder("XDG_CONFIG_HOME", ".config")?.join("opencode"))
}

fn project_folders() -> Result<Vec<PathBuf>> {
    match user::variable("OPENCODE_DISABLE_PROJECT_CONFIG").as_deref() {
        Some("1" | "true") => Ok(Vec::new()),
        _ => user::project_folders(),
    }
}

/// Folders that hold agents as well as settings, in the order that the host reads them.
fn own_folders() -> Result<Vec<PathBuf>> {
    let (mut folders, home) = (project_folders()?, user::home()?);
    folders.reverse();
    if !folders.contains(&home) {
        folders.push(home);
    }
    let named = user::variable("OPENCODE_CONFIG_DIR").map(PathBuf::from);
    Ok(folders.iter().map(|folder| folder.join(".opencode")).chain(named).collect())
}

/// All of the user's settings, merged in the host's own order.
fn settings() -> Result<Value> {
    let global = global_folder()?;
    let mut paths = vec![global.join("config.json")];
    paths.extend(NAMES.map(|name| global.join(name)));
    if let Some(path) = user::variable("OPENCODE_CONFIG") {
        ensure!(Path::new(&path).exists(), "OPENCODE_CONFIG names {path}, which does not exist");
        paths.push(path.into());
    }
    for folder in [project_folders()?, own_folders()?].concat() {
        paths.extend(NAMES.map(|name| folder.join(name)));
    }
    let mut settings = json!({});
    for path in paths {
        let mut layer = user::read(&path)?;
        each_text(&mut layer, &|text| anchor(text, folder_of(&path)))?;
        user::merge(&mut settings, layer);
    }
    if let Some(content) = user::variable("OPENCODE_CONFIG_CONTENT") {
        let mut layer = user::parse_jsonc("OPENCODE_CONFIG_CONTENT", &content)?;
        each_text(&mut layer, &|text| anchor(text, Path::new(".")))?;
        user::merge(&mut settings, layer);
    }
    Ok(settings)
}

/// The model of the agent that `opencode run` would use.
fn configured_model(settings: &Value) -> Result<String> {
    const ADVICE: &str = "give --model PROVIDER/MODEL";
    let agent = settings["default_agent"].as_str().unwrap_or("build");
    for folder in own_folders()?.into_iter().chain([global_folder()?]) {
        for kind in ["agent", "agents", "mode", "modes"] {
            let path = folder.join(kind).join(format!("{agent}.md"));
            let names_model =
                path.is_file() && read_text(&path)?.lines().any(|line| line.starts_with("model:"));
            ensure!(!names_model, "we do not read the model in {}: {ADVICE}", path.display());
        }
    }
    let places = [&settings["mode"][agent], &settings["agent"][agent], settings];
    let model = places.iter().find_map(|place| user::text(&place["model"])).with_context(|| {
        format!(
            "opencode's settings name no model, and it could send the probes to a hosted one of \
             its own: set \"model\" in opencode.json, or {ADVICE}"
        )
    })?;
    expand(&model)
}

/// The provider's key from `opencode auth login`. A token is not copied, since renewing the copy
/// could end the user's own login.
fn stored_key(name: &str, provider: &Value) -> Result<Option<Value>> {
    let logins = match user::variable("OPENCODE_AUTH_CONTENT") {
        Some(content) => user::parse_jsonc("OPENCODE_AUTH_CONTENT", &content)?,
        None => {
            user::read(&user::folder("XDG_DATA_HOME", ".local/share")?.join("opencode/auth.json"))?
        }
    };
    for (site, login) in logins.as_object().into_iter().flatten() {
        ensure!(
            login["type"] != "wellknown" || provider.is_object(),
            "opencode takes settings from {site}, which we do not fetch: define the provider \
             {name:?} in opencode.json"
        );
    }
    let usual_variable = format!("{}_API_KEY", name.to_uppercase().replace('-', "_"));
    let has_key =
        provider["options"]["apiKey"].is_string() || user::variable(&usual_variable).is_some();
    ensure!(
        logins[name]["type"] != "oauth" || has_key,
        "opencode's stored login to {name} is not used: set provider.{name}.options.apiKey in \
         opencode.json"
    );
    Ok(logins.get(name).filter(|login| login["type"] == "api").cloned())
}

fn each_text(value: &mut Value, change: &dyn Fn(&str) -> Result<String>) -> Result<()> {
    match value {
        Value::String(text) => *text = change(text)?,
        Value::Array(items) => items.iter_mut().try_for_each(|item| each_text(item, change))?,
        Value::Object(fields) => fields.values_mut().try_for_each(|it| each_text(it, change))?,
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
    Ok(())
}

/// Makes each `{file:PATH}` mean the same outside the file that it was written in.
fn anchor(text: &str, folder: &Path) -> Result<String> {
    let mut pieces = text.split("{file:");
    let mut anchored = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let path = match piece.strip_prefix("~/") {
            Some(rest) => user::home()?.join(rest),
            None => folder.join(piece),
        };
        anchored += &format!("{{file:{}", path.display());
    }
    Ok(anchored)
}

/// Replaces `{env:NAME}` and `{file:PATH}`. The host makes an unset variable empty, and with an
/// empty address it turns to the vendor's.
fn expand(text: &str) -> Result<String> {
    let (mut expanded, mut end) = (String::new(), 0);
    for found in Regex::new(r"\{(env|file):([^}]+)\}")?.captures_iter(text) {
        let (whole, [kind, name]) = (found.get_match(), found.extract().1);
        let value = match kind {
            "env" => user::variable(name)
                .with_context(|| format!("opencode's settings need the variable {name}: set it"))?,
            _ => read_text(Path::new(name))?,
        };
        expanded.extend([&text[end..whole.start()], value.trim()]);
        end = whole.end();
    }
    Ok(expanded + &text[end..])
}

pub fn prepare(
    command: &mut Command,
    home: &Scratch,
    url: Option<&str>,
    choice: &Choice,
) -> io::Result<()> {
    let mut config = choice.settings.clone();
    config["mcp"] = url
        .map_or(json!({}), |url| json!({SERVER: {"type": "remote", "url": url, "oauth": false}}));
    config["permission"] = json!({"*": "deny", format!("{SERVER}_*"): "allow"});
    config["autoupdate"] = false.into();
    config["share"] = "disabled".into();
    for (path, content) in &choice.files {
        home.write(path, content)?;
    }
    command.env("OPENCODE_CONFIG", home.write("opencode.json", config)?);
    command.env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    command.args(["run", "--pure", "--format", "json", "--title", "audit"]);
    Ok(())
}

/// It prints a line for each event. The last step says how the answer ended.
pub fn read(output: &str) -> Reply {
    let mut reply = events::unanswered();
    let mut error = None;
    for event in events::of(output) {
        let part = &event["part"];
        match event["type"].as_str() {
            Some("text") => append(part["text"].as_str().unwrap_or_default(), &mut reply.text),
            Some("step_finish") => {
                events::add_tokens(
                    &mut reply,
                    [&part["tokens"]["input"], &part["tokens"]["output"]],
                );
                events::end(&mut reply, part["reason"].as_str().unwrap_or_default());
            }
            Some("error") => error = Some(event["error"].to_string()),
            _ => {}
        }
    }
    if let Some(error) = error {
        events::fail(&mut reply, error);
    }
    reply
}
