//! A tapped server that is a command of the user's. One process serves the whole run.

use std::collections::HashMap;
use std::fmt;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::ChildStdout;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::HeaderMap;
use hyper::header::HeaderValue;
use serde_json::{Value, json};

use super::client::{self, Changes, Fault, LARGEST_MESSAGE, TOO_LARGE};
use crate::agent::{Background, shell};
use crate::lock;

/// Who waits for each answer, by its id. `None` once the server's output has ended.
type Waiting = Arc<Mutex<Option<HashMap<u64, Sender<Option<Value>>>>>>;

pub(super) struct Link {
    process: Background,
    input: Sender<Value>,
    waiting: Waiting,
    timeout: Duration,
}

impl Link {
    pub fn start(
        line: &str,
        folder: Option<&Path>,
        timeout: Duration,
        changes: &Changes,
    ) -> Result<Self> {
        let (process, mut stdin, stdout) =
            Background::start(shell(line, folder)).context("cannot run --tap-command")?;
        // A thread of its own writes, since a server that hangs does not read either.
        let (input, lines) = mpsc::channel::<Value>();
        thread::spawn(move || {
            lines.iter().try_for_each(|line| stdin.write_all(format!("{line}\n").as_bytes()))
        });
        let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let reader =
            Reader { waiting: waiting.clone(), input: input.clone(), changes: changes.clone() };
        thread::spawn(move || reader.read(stdout));
        Ok(Self { process, input, waiting, timeout })
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the server of --tap-command")
    }
}

impl client::Link for Link {
    fn send(&self, message: &Value, _: &HeaderMap) -> Result<(Value, Option<HeaderValue>), Fault> {
        let (answered, answer) = mpsc::channel();
        let id = message["id"].as_u64();
        id.map(|id| lock(&self.waiting).as_mut().map(|waiting| waiting.insert(id, answered)));
        // If this fails, the output ends too.
        _ = self.input.send(message.clone());
        let Some(id) = id else { return Ok((Value::Null, None)) };
        let answer = answer.recv_timeout(self.timeout);
        lock(&self.waiting).as_mut().map(|waiting| waiting.remove(&id));
        Err(Fault::Down(match answer {
            Ok(Some(answer)) => return Ok((answer, None)),
            Ok(None) => format!("{self} {TOO_LARGE}"),
            Err(RecvTimeoutError::Timeout) => format!("{self} timed out: see --timeout"),
            Err(RecvTimeoutError::Disconnected) => {
                format!("{self} has exited{}", self.process.last_words())
            }
        }))
    }
}

struct Reader {
    waiting: Waiting,
    input: Sender<Value>,
    changes: Changes,
}

impl Reader {
    fn read(self, stdout: ChildStdout) {
        let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
        while let Ok(1..) =
            stdout.by_ref().take(LARGEST_MESSAGE as u64).read_until(b'\n', &mut line)
        {
            if line.len() == LARGEST_MESSAGE {
                // Its id is not known, so it may be the answer to any of them.
                let mut waiting = lock(&self.waiting);
                waiting
                    .iter_mut()
                    .flat_map(HashMap::drain)
                    .for_each(|(_, asker)| _ = asker.send(None));
                drop(waiting);
                _ = stdout.skip_until(b'\n');
            } else if let Ok(message) = serde_json::from_slice(&line) {
                self.take(message);
            }
            line.clear();
        }
        *lock(&self.waiting) = None;
    }

    fn take(&self, message: Value) {
        match (message.get("id"), message["method"].as_str()) {
            (None, _) => self.changes.hear(&message),
            (Some(id), Some("ping")) => {
                _ = self.input.send(json!({"jsonrpc": "2.0", "id": id, "result": {}}))
            }
            (Some(id), Some(_)) => {
                let error = json!({"code": -32601, "message": "The tap offers no such method."});
                _ = self.input.send(json!({"jsonrpc": "2.0", "id": id, "error": error}));
            }
            (Some(id), None) => {
                let asker = id.as_u64().and_then(|id| lock(&self.waiting).as_mut()?.remove(&id));
                asker.map(|asker| asker.send(Some(message)));
            }
        }
    }
}
