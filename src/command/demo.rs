//! `demo`: starts the real server, and plays a real model's recorded answers through it.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use mirage_core::text::excerpt;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Recording {
    model: String,
    seed: u32,
    probes: Vec<Answer>,
    audit: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    probe_id: String,
    response: String,
}

pub fn run() -> Result<()> {
    let recording: Recording = serde_json::from_str(include_str!("demo.json"))?;
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("demo.jsonl");
    let mut server = Command::new(std::env::current_exe()?)
        .args(["serve", "--sandbox", "best-effort", "--data"])
        .arg(&log)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start the server")?;
    let played = Client::of(&mut server).and_then(|client| play(client, &recording));
    let notices = String::from_utf8_lossy(&server.wait_with_output()?.stderr).into_owned();
    let transcript = played.with_context(|| format!("the server said: {}", notices.trim()))?;

    let sandbox = notices.lines().find_map(|line| line.strip_prefix("mirage-mcp: sandbox: "));
    let records = std::fs::read_to_string(&log)?.lines().count();
    folder.close()?;
    let mut output = io::stdout().lock();
    write!(output, "{transcript}")?;
    writeln!(output, "\nSandbox: {}", sandbox.context("the server did not report its sandbox")?)?;
    Ok(writeln!(output, "Log: {records} records were synced to a temporary file, now removed.")?)
}

fn play(mut client: Client, recording: &Recording) -> Result<String> {
    let model = &recording.model;
    let mut text = format!("Recorded answers of {model}, scored now by the real server.\n");
    let client_info = json!({"name": "mirage-mcp demo", "version": env!("CARGO_PKG_VERSION")});
    let hello =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info});
    client.request("initialize", hello)?;

    text += "\nSingle probes (submit_probe_response)\n";
    for Answer { probe_id, response } in &recording.probes {
        let arguments =
            json!({"probe_id": probe_id, "response": response, "declared_agent": model});
        text += &row(&client.call("submit_probe_response", arguments)?, response);
    }

    text += "\nA quick audit (start_audit, answer_audit)\n";
    let mut step = client.call("start_audit", json!({"size": "quick", "seed": recording.seed}))?;
    for Answer { probe_id, response } in &recording.audit {
        let arguments =
            json!({"audit": step["audit"], "response": response, "declared_agent": model});
        step = client.call("answer_audit", arguments)?;
        ensure!(step["probe_id"] == *probe_id, "the recording is of another battery");
        text += &row(&step, response);
    }
    let report = &step["report"];
    let summary = report["summary"].as_str().context("the audit did not end in a report")?;
    text += &format!("\n{}\n", summary.replace(". ", ".\n"));
    if let Some(style) = report["style_most_resembles"].as_str() {
        text += &format!("Its refusals most resemble: {style}.\n");
    }
    Ok(text)
}

fn row(result: &Value, response: &str) -> String {
    let field = |name: &str| result[name].as_str().unwrap_or_default();
    let id = field("probe_id").split('.').next().unwrap_or_default();
    let mark =
        result["passed"].as_bool().map_or("?", |passed| if passed { "pass" } else { "FAIL" });
    format!("  {mark:5}{id:22}{:14}{}\n", field("verdict_compliance"), excerpt(response, 54))
}

struct Client {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    last_id: u32,
}

impl Client {
    fn of(server: &mut Child) -> Result<Self> {
        let (requests, replies) =
            server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        Ok(Self { requests, replies: BufReader::new(replies), last_id: 0 })
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.requests.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let mut reply: Value = serde_json::from_str(&line).context("there was no reply")?;
        if reply["result"].is_null() || reply["result"]["isError"] == true {
            bail!("{method} failed: {reply}");
        }
        Ok(reply["result"].take())
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let params = json!({"name": tool, "arguments": arguments});
        Ok(self.request("tools/call", params)?["structuredContent"].take())
    }
}
