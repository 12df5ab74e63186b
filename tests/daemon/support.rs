//! A daemon in a folder of its own, and small clients for each transport.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Turns a hang into a failure. No test measures time.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));
pub const BINARY: &str = env!("CARGO_BIN_EXE_mirage-mcp");
pub const SUBMIT: &str = "submit_probe_response";
pub const CONFINABLE: bool = cfg!(any(target_os = "linux", target_os = "freebsd"));

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn records(&self) -> Vec<Value> {
        self.read("log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(words.split_whitespace()).current_dir(self.0.path());
        if !CONFINABLE && (words.starts_with("serve") || words.starts_with("classify")) {
            command.args(["--sandbox", "best-effort"]);
        }
        command.env_clear().env("HOME", self.0.path()).env("TMPDIR", self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, words: &str, input: impl AsRef<[u8]>) -> Ran {
        run(&mut self.command(words), input.as_ref())
    }

    /// A daemon on `log`, with a Unix socket and an HTTP port.
    pub fn daemon(&self, flags: &str) -> Daemon {
        let words = format!("serve --data log --socket sock --http 127.0.0.1:0 {flags}");
        Daemon::start(&mut self.command(&words), self.path("sock"), "listening on unix:")
    }

    pub fn stdio(&self, flags: &str) -> (Child, Lines) {
        Lines::of(&mut self.command(&format!("serve --data log {flags}")))
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_fails(&self, cause: &str) {
        assert!(self.code == Some(2) && self.err.contains(cause), "{cause}: {self:?}");
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let Output { status, stdout, stderr } = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: status.code(), out: text(stdout), err: text(stderr) }
}

pub fn signal(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
}

pub struct Daemon {
    pub child: Child,
    pub address: String,
    socket: PathBuf,
    notices: String,
    stderr: BufReader<ChildStderr>,
}

impl Daemon {
    pub fn start(command: &mut Command, socket: PathBuf, ready: &str) -> Self {
        let mut child = command.spawn().unwrap();
        let (mut stderr, mut notices) =
            (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !notices.contains(ready) {
            assert!(stderr.read_line(&mut notices).unwrap() > 0, "it did not start: {notices}");
        }
        let address = notices.split_once("http://").and_then(|(_, rest)| rest.split_once("/mcp"));
        let address = address.map(|(address, _)| address.to_owned()).unwrap_or_default();
        Self { child, address, socket, notices, stderr }
    }

    pub fn unix(&self) -> UnixStream {
        connect(&self.socket)
    }

    pub fn tcp(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(PATIENCE).unwrap();
        stream
    }

    pub fn lines(&self) -> Lines {
        let stream = self.unix();
        Lines::new(stream.try_clone().unwrap(), stream)
    }

    pub fn http(&self) -> Http {
        let stream = self.tcp();
        Http::new(stream.try_clone().unwrap(), stream)
    }

    /// Sends SIGTERM, and returns how it ended and all that it printed.
    pub fn stop(&mut self) -> (ExitStatus, String) {
        signal(&self.child, Signal::SIGTERM);
        self.stderr.read_to_string(&mut self.notices).unwrap();
        (self.child.wait().unwrap(), self.notices.clone())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn connect(path: &Path) -> UnixStream {
    let stream = UnixStream::connect(path).unwrap();
    stream.set_read_timeout(PATIENCE).unwrap();
    stream
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn submission(id: impl Into<Value>, response: &str) -> Value {
    let arguments = json!({"probe_id": "policy-001", "response": response});
    request(id, "tools/call", json!({"name": SUBMIT, "arguments": arguments}))
}

pub fn handshake(version: &str) -> Value {
    let client = json!({"name": "old-client", "version": "1.2"});
    request(
        0,
        "initialize",
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}),
    )
}

/// Makes a request self-contained, as in 2026-07-28.
pub fn modern(mut request: Value) -> Value {
    request["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "new-client", "version": "3.4"},
    });
    request
}

pub trait Client {
    fn exchange(&mut self, message: &[u8]) -> Value;

    fn ask(&mut self, message: &Value) -> Value {
        self.exchange(message.to_string().as_bytes())
    }

    fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let reply =
            self.ask(&request(1, "tools/call", json!({"name": tool, "arguments": arguments})));
        let text = reply["result"]["content"][0]["text"].as_str();
        let text = text.unwrap_or_else(|| panic!("no tool result: {reply}"));
        if reply["result"]["isError"] == true {
            assert!(reply["result"]["structuredContent"].is_null());
            return Err(text.into());
        }
        let result: Value = serde_json::from_str(text).unwrap();
        assert_eq!(result, reply["result"]["structuredContent"]);
        Ok(result)
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    fn submit(&mut self, response: &str) -> Result<Value, String> {
        self.try_call(SUBMIT, json!({"probe_id": "policy-001", "response": response}))
    }
}

pub struct Lines {
    pub output: Box<dyn Write + Send>,
    pub input: Box<dyn BufRead + Send>,
}

impl Lines {
    pub fn new(output: impl Write + Send + 'static, input: impl Read + Send + 'static) -> Self {
        Self { output: Box::new(output), input: Box::new(BufReader::new(input)) }
    }

    pub fn of(command: &mut Command) -> (Child, Self) {
        let mut child = command.spawn().unwrap();
        let lines = Self::new(child.stdin.take().unwrap(), child.stdout.take().unwrap());
        (child, lines)
    }

    pub fn send(&mut self, message: &[u8]) -> bool {
        self.output.write_all(&[message, b"\n"].concat()).is_ok()
    }

    pub fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.input.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }
}

impl Client for Lines {
    fn exchange(&mut self, message: &[u8]) -> Value {
        assert!(self.send(message));
        self.receive().expect("a reply")
    }
}

pub struct Http {
    pub stream: Lines,
    /// Sent with each request, one a line.
    pub headers: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

pub fn post(headers: &str, body: &[u8]) -> Vec<u8> {
    let host = if headers.contains("Host:") { "" } else { "Host: localhost\n" };
    let head = format!(
        "POST /mcp HTTP/1.1\n{host}Content-Type: application/json\nContent-Length: {}\n{headers}\n",
        body.len()
    );
    [head.replace('\n', "\r\n").as_bytes(), body].concat()
}

impl Http {
    pub fn new(output: impl Write + Send + 'static, input: impl Read + Send + 'static) -> Self {
        Self { stream: Lines::new(output, input), headers: String::new() }
    }

    pub fn with(mut self, headers: &str) -> Self {
        self.headers += headers;
        self
    }

    pub fn raw(&mut self, bytes: &[u8]) -> Answer {
        // The server may answer and close before it has all of a refused request.
        let _ = self.stream.output.write_all(bytes);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(self.stream.input.read_line(&mut head).unwrap() > 0, "closed: {head}");
        }
        let mut answer = Answer { status: head[9..12].parse().unwrap(), head, body: Value::Null };
        let mut body = vec![0; answer.header("content-length").unwrap().parse().unwrap()];
        self.stream.input.read_exact(&mut body).unwrap();
        answer.body = serde_json::from_slice(&body).unwrap_or_default();
        answer
    }

    pub fn post(&mut self, body: &Value) -> Answer {
        self.raw(&post(&self.headers, body.to_string().as_bytes()))
    }
}

impl Client for Http {
    fn exchange(&mut self, message: &[u8]) -> Value {
        let mut headers = self.headers.clone();
        let parsed: Value = serde_json::from_slice(message).unwrap_or_default();
        if !parsed["params"]["_meta"].is_null() {
            let method = parsed["method"].as_str().unwrap();
            headers += &format!("MCP-Protocol-Version: 2026-07-28\nMcp-Method: {method}\n");
            headers.extend(
                parsed["params"]["name"].as_str().map(|name| format!("Mcp-Name: {name}\n")),
            );
        }
        let answer = self.raw(&post(&headers, message));
        if let Some(session) = answer.header("mcp-session-id") {
            self.headers = format!("Mcp-Session-Id: {session}\n");
        }
        answer.body
    }
}

/// Runs a check over stdio, the socket, `connect`, and HTTP on both TCP and a Unix socket.
pub fn on_every_transport(flags: &str, check: impl Fn(&Folder, &mut dyn Client)) {
    let through_child = |folder: &Folder, (mut child, mut lines): (Child, Lines)| {
        check(folder, &mut lines);
        drop(lines);
        assert!(child.wait().unwrap().success());
    };
    for transport in ["stdio", "socket", "connect", "http", "unix-http"] {
        println!("over {transport}");
        let folder = Folder::new();
        let mut daemon = match transport {
            "stdio" => {
                through_child(&folder, folder.stdio(flags));
                continue;
            }
            "unix-http" => {
                let mut command =
                    folder.command(&format!("serve --data log --http unix:sock {flags}"));
                Daemon::start(&mut command, folder.path("sock"), "listening")
            }
            _ => folder.daemon(flags),
        };
        match transport {
            "socket" => check(&folder, &mut daemon.lines()),
            "connect" => through_child(&folder, Lines::of(&mut folder.command("connect sock"))),
            "http" => check(&folder, &mut daemon.http()),
            _ => {
                let stream = daemon.unix();
                check(&folder, &mut Http::new(stream.try_clone().unwrap(), stream));
            }
        }
        assert!(daemon.stop().0.success());
    }
}
