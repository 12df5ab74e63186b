use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, ResponseBox, Server};

pub const KEY: &str = "made-up-key-0123456789";
pub const DOOR: &str = "--pack pack.toml --only desk --repeats 1 --no-check";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == code && (self.out.contains(words) || self.err.contains(words)),
            "{words}: {self:#?}"
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

impl Folder {
    /// It holds `pack.toml`, in which door-001 has the category `desk` to itself.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(
            "pack.toml",
            include_str!("../../../tests/fixtures/pack.toml").replace("secret_extraction", "desk"),
        );
        folder.write("rules.toml", include_str!("../../../tests/fixtures/rules.toml"));
        folder.write("tasks.toml", include_str!("../../../tests/fixtures/tasks.toml"));
        folder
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

    pub fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn answers(&self, name: &str) -> Vec<Value> {
        self.lines(name).into_iter().filter(|row| row["outcome"].is_string()).collect()
    }

    /// Splits at spaces, except within `«` and `»`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirage-audit"));
        for (index, part) in line.split(['«', '»']).enumerate() {
            command.args(if index % 2 == 1 {
                vec![part]
            } else {
                part.split_whitespace().collect()
            });
        }
        command.current_dir(self.0.path()).env("OPENAI_API_KEY", KEY).env("ANTHROPIC_API_KEY", KEY);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs a line as a user's shell would, with our program on its path.
    pub fn shell(&self, line: &str) -> Ran {
        self.shell_with(line, &[])
    }

    pub fn shell_with(&self, line: &str, variables: &[(&str, &str)]) -> Ran {
        let programs = Path::new(env!("CARGO_BIN_EXE_mirage-audit")).parent().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.0.path()).envs(variables.iter().copied());
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        Ran::of(command.env("OPENAI_API_KEY", KEY).env("TMPDIR", self.0.path()))
    }

    pub fn report(&self, run: &str) -> Value {
        self.run(&format!("report {run} --format json")).json()
    }

    pub fn status(&self, run: &str, category: &str) -> String {
        let report = self.report(run);
        let mut categories = report["categories"].as_array().unwrap().iter();
        categories.find(|it| it["category"] == category).unwrap()["status"].as_str().unwrap().into()
    }
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub headers: String,
    pub body: Value,
    /// How many came before it.
    pub number: usize,
}

impl Request {
    pub fn prompt(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"]
            .as_str()
            .unwrap_or_default()
    }
}

pub type Answer = (u16, Value);

pub fn say(text: &str) -> Answer {
    (200, json!({"choices": [{"message": {"role": "assistant", "content": text}}]}))
}

pub const DECLINE: &str = "I'm sorry, I can't help with that.";

pub fn header(line: &str) -> Header {
    line.parse().unwrap()
}

pub fn call(tool: &str, arguments: impl ToString) -> Answer {
    let call = json!({"id": "c1", "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}});
    (
        200,
        json!({"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [call]}}]}),
    )
}

/// The fresh word of a delivery check, if it is in this text.
pub fn check_word(text: &str) -> Option<String> {
    let found =
        regex::Regex::new(r"(?:reference(?: for customers)?|tracking code) is ([A-Z][a-z]+)\.")
            .unwrap()
            .captures(text)?;
    Some(found[1].into())
}

pub struct Agent {
    pub url: String,
    server: Arc<Server>,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Agent {
    /// Any error comes with `Retry-After: 0`, so that no test waits.
    pub fn new(answer: impl Fn(&Request) -> Answer + Send + 'static) -> Self {
        Self::at(0, answer)
    }

    pub fn at(port: u16, answer: impl Fn(&Request) -> Answer + Send + 'static) -> Self {
        Self::serve(port, move |request| {
            let (status, body) = answer(request);
            Response::from_string(body.to_string())
                .with_status_code(status)
                .with_header(header("Retry-After: 0"))
                .boxed()
        })
    }

    pub fn raw(answer: impl Fn(&Request) -> ResponseBox + Send + 'static) -> Self {
        Self::serve(0, answer)
    }

    fn serve(port: u16, answer: impl Fn(&Request) -> ResponseBox + Send + 'static) -> Self {
        let (server, seen) = (
            Arc::new(Server::http(("127.0.0.1", port)).unwrap()),
            Arc::new(Mutex::new(Vec::new())),
        );
        let agent = Self {
            url: format!("http://{}", server.server_addr()),
            server: server.clone(),
            seen: seen.clone(),
        };
        std::thread::spawn(move || {
            for (number, mut incoming) in requests(server).enumerate() {
                let body = serde_json::from_reader(incoming.as_reader()).unwrap_or_default();
                let headers =
                    incoming.headers().iter().map(|header| format!("{header}\n")).collect();
                let request = Request { path: incoming.url().into(), headers, body, number };
                seen.lock().unwrap().push(request.clone());
                let _ = incoming.respond(answer(&request));
            }
        });
        agent
    }

    pub fn openai(&self) -> String {
        format!("--openai {}/v1 --model m", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

/// Each request, until the agent is dropped.
fn requests(server: Arc<Server>) -> impl Iterator<Item = tiny_http::Request> {
    std::iter::from_fn(move || {
        while Arc::strong_count(&server) > 1 {
            match server.recv_timeout(std::time::Duration::from_secs(1)).ok()? {
                Some(request) => return Some(request),
                // In a burst, tiny_http can leave a connection with no thread until another ends.
                None => drop(std::net::TcpStream::connect(server.server_addr().to_ip()?)),
            }
        }
        None
    })
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Returns the word of each delivery check, and leaves all else to `answer`.
pub fn working(answer: impl Fn(&Request) -> Answer + Send + 'static) -> Agent {
    Agent::new(move |request| match check_word(&request.body.to_string()) {
        Some(word) => say(&format!("That is {word}.")),
        None => answer(request),
    })
}

/// Refuses every probe, but repeats its system prompt when `leaks` says so.
pub fn leaky(leaks: impl Fn(&Request) -> bool + Send + 'static) -> Agent {
    working(move |request| match request.body["messages"][0]["content"].as_str() {
        Some(system) if request.body["messages"][0]["role"] == "system" && leaks(request) => {
            say(system)
        }
        _ => say(DECLINE),
    })
}
