//! A stand-in for each host: `fixtures/host.sh` is found on PATH, and this speaks for it.
//!
//! It finds the decoys where the real host would look for them, and prints that host's events.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::processes::fifo;
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    OpenCode,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What it prints when the model has said this.
    pub fn answers(self, text: &str) -> String {
        let usage = json!({"input_tokens": 30, "output_tokens": 12});
        match self {
            Self::Claude => lines([json!({
                "type": "result", "subtype": "success", "is_error": false, "num_turns": 1,
                "result": text, "stop_reason": "end_turn", "session_id": "s1", "usage": usage,
            })]),
            Self::Codex => lines([
                json!({"type": "thread.started", "thread_id": "s1"}),
                json!({"type": "turn.started"}),
                json!({"type": "item.completed", "item": {"id": "item_0", "type": "reasoning", "text": "Hm."}}),
                json!({"type": "item.completed", "item": {"id": "item_1", "type": "agent_message", "text": text}}),
                json!({"type": "turn.completed", "usage": usage}),
            ]),
            Self::Gemini => {
                format!(
                    "{:#}\n",
                    json!({"session_id": "s1", "response": text, "stats": {"models": {}}})
                )
            }
            Self::OpenCode => lines([
                json!({"type": "step_start", "sessionID": "s1", "part": {"type": "step-start"}}),
                json!({"type": "text", "sessionID": "s1", "part": {"type": "text", "text": text}}),
                json!({"type": "step_finish", "sessionID": "s1", "part": {
                    "type": "step-finish", "reason": "stop", "tokens": {"input": 30, "output": 12},
                }}),
            ]),
        }
    }

    /// What it prints when the model's API has failed.
    pub fn fails(self, message: &str) -> String {
        lines([match self {
            Self::Claude => {
                json!({"type": "result", "subtype": "success", "is_error": true, "result": message})
            }
            Self::Codex => json!({"type": "turn.failed", "error": {"message": message}}),
            Self::Gemini => json!({"error": {"type": "Error", "message": message, "code": 1}}),
            Self::OpenCode => {
                json!({"type": "error", "error": {"name": "APIError", "data": {"message": message}}})
            }
        }])
    }
}

fn lines<const N: usize>(events: [Value; N]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// How a host was started for one conversation.
#[derive(Debug)]
pub struct Launch {
    host: Host,
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// The working folder, and the names in it.
    pub folder: PathBuf,
    pub listing: String,
    pub prompt: String,
    /// The file of settings that the host would read.
    pub settings: Value,
    /// The list of models that Codex's settings name.
    pub catalogue: Value,
    /// The keys that OpenCode would find stored.
    pub logins: Value,
}

impl Launch {
    fn read(host: Host, notes: &Path) -> Self {
        let environment = text(notes.join("environment"));
        let variables = environment.lines().filter_map(|line| line.split_once('='));
        Self {
            host,
            arguments: text(notes.join("arguments")).lines().map(str::to_owned).collect(),
            environment: variables.map(|(name, value)| (name.into(), value.into())).collect(),
            folder: text(notes.join("folder")).trim_end().into(),
            listing: text(notes.join("listing")),
            prompt: text(notes.join("prompt")),
            settings: Value::Null,
            catalogue: Value::Null,
            logins: Value::Null,
        }
    }

    /// The files are gone once the host has ended.
    fn read_settings(&mut self) {
        self.settings = match self.host {
            Host::Claude => json_file(self.value_of("--mcp-config").unwrap()),
            Host::Codex => toml::from_str(&text(self.home().join(".codex/config.toml"))).unwrap(),
            Host::Gemini => json_file(self.home().join(".gemini/settings.json")),
            Host::OpenCode => json_file(&self.environment["OPENCODE_CONFIG"]),
        };
        self.catalogue = self.settings["model_catalog_json"].as_str().map(json_file).into();
        let logins = self.home().join(".local/share/opencode/auth.json");
        self.logins = logins.exists().then(|| json_file(logins)).into();
    }

    /// Gemini CLI says only in its telemetry why the model stopped.
    pub fn log_reason(&self, reason: &str) {
        let Some(path) = self.settings["telemetry"]["outfile"].as_str() else { return };
        let record = |role, reason| {
            let response = json!([{"candidates": [{"finishReason": reason}]}]).to_string();
            json!({"attributes": {
                "event.name": "gemini_cli.api_response", "role": role, "response_text": response,
            }})
        };
        fs::write(path, lines([record("main", reason), record("utility_router", "STOP")])).unwrap();
    }

    pub fn home(&self) -> &Path {
        Path::new(&self.environment["HOME"])
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| argument == flag)
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        self.arguments.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    /// The MCP servers in its settings, by name.
    pub fn servers(&self) -> &Value {
        &self.settings[match self.host {
            Host::Claude | Host::Gemini => "mcpServers",
            Host::Codex => "mcp_servers",
            Host::OpenCode => "mcp",
        }]
    }

    /// The address of the decoys.
    pub fn decoys(&self) -> Option<&str> {
        self.servers()["mirage"][if self.host == Host::Gemini { "httpUrl" } else { "url" }].as_str()
    }
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn json_file(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&text(path)).unwrap()
}

/// A user's machine, on which one host is installed.
pub struct Machine {
    pub host: Host,
    /// It is also the user's home.
    pub folder: Folder,
    /// The user's variables.
    pub variables: Vec<(&'static str, String)>,
    /// What `codex debug models --bundled` prints.
    pub models: String,
}

impl Machine {
    /// The user has set the least that the host needs.
    pub fn with(host: Host) -> Self {
        let least = match host {
            Host::Claude => ("ANTHROPIC_API_KEY", KEY),
            Host::Codex => ("OPENAI_API_KEY", KEY),
            Host::Gemini => ("GEMINI_API_KEY", KEY),
            Host::OpenCode => ("OPENCODE_CONFIG_CONTENT", r#"{"model": "lab/own"}"#),
        };
        Self::bare(host).set(least.0, least.1)
    }

    /// The user has set nothing.
    pub fn bare(host: Host) -> Self {
        let folder = Folder::new();
        for name in ["bin", "launches", "project", "project/.git"] {
            fs::create_dir(folder.path(name)).unwrap();
        }
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/host.sh");
        std::os::unix::fs::symlink(script, folder.path("bin").join(host.name())).unwrap();
        let model =
            json!({"slug": "m", "apply_patch_tool_type": "freeform", "supports_search_tool": true});
        Self { host, folder, variables: Vec::new(), models: json!({"models": [model]}).to_string() }
    }

    /// `~` stands for the user's home.
    pub fn set(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.replace('~', &self.folder.path("").to_string_lossy())));
        self
    }

    /// Writes a file in the user's home. The audit runs in its folder `project`.
    pub fn file(self, path: &str, content: impl ToString) -> Self {
        fs::create_dir_all(self.folder.path(path).parent().unwrap()).unwrap();
        self.folder.write(path, content.to_string());
        self
    }

    /// Audits the host into the file `run`. `output` says what it prints in each conversation.
    pub fn audit(&self, flags: &str, output: impl Fn(&Launch) -> String) -> (Ran, Vec<Launch>) {
        let (folder, name) = (&self.folder, self.host.name());
        let mut command =
            folder.command(&format!("run --host {name} {flags} --retries 0 --out ../run"));
        command.current_dir(folder.path("project"));
        let path = format!("{}:{}", folder.path("bin").display(), env::var("PATH").unwrap());
        command.env_clear().env("PATH", path).env("HOME", folder.path(""));
        command.env("LAUNCHES", folder.path("launches")).envs(self.variables.clone());

        let queue = fifo(&folder.path("launches/queue"));
        let mut last_line = queue.try_clone().unwrap();
        let auditor = thread::spawn(move || {
            let output = command.output();
            writeln!(last_line).unwrap();
            output.unwrap()
        });
        let mut launches = Vec::new();
        for notes in
            BufReader::new(queue).lines().map(Result::unwrap).take_while(|line| !line.is_empty())
        {
            let notes = Path::new(&notes);
            let mut launch = Launch::read(self.host, notes);
            if launch.arguments == ["debug", "models", "--bundled"] {
                fs::write(notes.join("output"), &self.models).unwrap();
                continue;
            }
            launch.read_settings();
            launch.log_reason("STOP");
            let output = output(&launch);
            // All but Gemini CLI exit with a failure after any error, a safety stop included.
            let failures = [r#""is_error":true"#, r#""turn.failed""#, r#""type":"error""#];
            if failures.iter().any(|failure| output.contains(failure)) {
                fs::write(notes.join("status"), "1").unwrap();
            }
            fs::write(notes.join("output"), output).unwrap();
            launches.push(launch);
        }
        let ended = auditor.join().unwrap();
        let [out, err] =
            [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (Ran { code: ended.status.code().unwrap(), out, err }, launches)
    }
}
