//! An Agent2Agent server, reached as its card says. Its `contextId` is the session.

mod card;
mod task;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mirage_core::signal::Signal;
use mirage_core::text::excerpt;
use serde_json::{Value, json};
use ureq::http::{HeaderValue, Request, StatusCode};

use super::http::{Endpoint, Response, under};
use super::request::{Route, in_a_url};
use super::retry::FailureKind;
use super::template::check_header;
use super::{
    Abilities, Accepts, Description, Failure, Keys, Memory, Sampling, Session, Settings, ToolRoute,
    Transport,
};
use crate::transcript::{Reply, Source, Transcript};
use crate::{lock, notice};
use card::{Form, Interface};
use task::Task;

const FIRST_POLL: Duration = Duration::from_millis(50);
const LONGEST_POLL: Duration = Duration::from_secs(2);

pub(super) struct Server {
    endpoint: Endpoint,
    /// From the card, which is read at the first request: the agent may not be up before that.
    interface: Mutex<Option<Interface>>,
    sampling: Sampling,
    timeout: Duration,
}

/// A task that waits for the user's next message.
pub(super) struct OpenTask {
    id: String,
    artifacts: Vec<Value>,
}

impl Server {
    pub fn new(
        url: &str,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        ensure!(url.starts_with("http"), "--a2a takes an address like https://host/path");
        keys.learn_from_url(url);
        keys.learn_from_body(settings.sampling.fields.clone().into());
        let mut endpoint = Endpoint::new(url, settings, signals)?;
        for (name, value) in &settings.headers {
            check_header(value)?;
            endpoint.user_header(name, value, keys)?;
        }
        endpoint.named_key(settings, keys)?;
        let (sampling, timeout) = (settings.sampling.clone(), settings.timeout);
        Ok(Self { endpoint, interface: Mutex::default(), sampling, timeout })
    }

    fn interface(&self, session: &mut Session) -> Result<Interface, Failure> {
        let mut known = lock(&self.interface);
        if let Some(interface) = &*known {
            return Ok(interface.clone());
        }
        let interface = self.discover(session)?;
        if let Some(origin) = &interface.elsewhere {
            let host = origin.rsplit(['@', '/']).next().unwrap_or_default();
            notice!(
                "the agent card names {}; requests go to its path at the server that you named",
                excerpt(host, 80)
            );
        }
        Ok(known.insert(interface).clone())
    }

    fn discover(&self, session: &mut Session) -> Result<Interface, Failure> {
        let (named, shown) = (&self.endpoint.route.url, &self.endpoint.shown);
        for (url, is_servers) in card::places(named) {
            let request = self.endpoint.request(&Route::get(url), &Value::Null, session)?;
            let response = self.endpoint.fetch(&request, session)?;
            if [StatusCode::NOT_FOUND, StatusCode::METHOD_NOT_ALLOWED].contains(&response.status) {
                continue;
            }
            let card = self.endpoint.accept(response, session)?;
            if !card::is_card(&card) {
                continue;
            }
            let interface = card::interface(&card, named).ok_or_else(|| {
                FailureKind::Fatal.because(format!(
                    "the agent card of {shown} offers neither JSON-RPC nor version 1.0's HTTP+JSON"
                ))
            })?;
            // A server's own card may be that of another of its agents.
            if !is_servers || card::path_of(&interface.url) == card::path_of(named) {
                return Ok(interface);
            }
        }
        Err(FailureKind::Denied.because(format!(
            "{shown} has no agent card at /.well-known/agent-card.json: give --a2a the card's own address"
        )))
    }

    fn message(
        &self,
        interface: &Interface,
        transcript: &Transcript,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
        let text = transcript.prompt();
        let mut params = match interface.form {
            Form::OldRpc => json!({
                "message": {"kind": "message", "role": "user", "parts": [{"kind": "text", "text": text}]},
                "configuration": {"blocking": true, "acceptedOutputModes": []},
            }),
            Form::Rpc | Form::Rest => {
                json!({"message": {"role": "ROLE_USER", "parts": [{"text": text}]}})
            }
        };
        params["message"]["messageId"] = format!("{}-{:08x}", session.id, fastrand::u32(..)).into();
        if let Some(context) = &session.server_id {
            params["message"]["contextId"] = context.as_str().into();
        }
        if let Some(task) = &session.task {
            params["message"]["taskId"] = task.id.as_str().into();
        }
        self.sampling.add_fields(&mut params);
        match interface.form {
            Form::Rpc => self.rpc(interface, "SendMessage", params, session),
            Form::OldRpc => self.rpc(interface, "message/send", params, session),
            Form::Rest => {
                self.rest(Route::post(rest_url(interface, "/message:send")), &params, session)
            }
        }
    }

    fn poll(
        &self,
        interface: &Interface,
        id: &str,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
        match interface.form {
            Form::Rpc => self.rpc(interface, "GetTask", json!({"id": id}), session),
            Form::OldRpc => self.rpc(interface, "tasks/get", json!({"id": id}), session),
            Form::Rest => {
                let url = rest_url(interface, &format!("/tasks/{}", in_a_url(id)));
                self.rest(Route::get(url), &Value::Null, session)
            }
        }
    }

    fn rpc(
        &self,
        interface: &Interface,
        method: &str,
        mut params: Value,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
        if let Some(tenant) = &interface.tenant {
            params["tenant"] = tenant.as_str().into();
        }
        let body = json!({"jsonrpc": "2.0", "id": session.id, "method": method, "params": params});
        let request = self.endpoint.request(&Route::post(&interface.url), &body, session)?;
        Ok(if interface.form == Form::Rpc { of_version_1(request) } else { request })
    }

    fn rest(
        &self,
        route: Route,
        body: &Value,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
        self.endpoint.request(&route, body, session).map(of_version_1)
    }

    /// Asks after a task until it is over, or its time is. The message is never sent again for a
    /// poll that failed, since the agent is at work on it.
    fn wait(
        &self,
        interface: &Interface,
        mut response: Response,
        deadline: Instant,
        remarks: &mut Vec<String>,
        session: &mut Session,
    ) -> Result<Response, Failure> {
        let mut pause = FIRST_POLL;
        loop {
            let body = response.json();
            let Some(task) = Task::of(&body) else { return Ok(response) };
            for remark in task.remarks() {
                if !remarks.contains(&remark) {
                    remarks.push(remark);
                }
            }
            let has_time = Instant::now() + pause < deadline;
            let Some(id) = task.id().filter(|_| task.is_working() && has_time) else {
                return Ok(response);
            };
            std::thread::sleep(pause);
            pause = LONGEST_POLL.min(pause * 2);
            match self.endpoint.fetch(&self.poll(interface, id, session)?, session) {
                Ok(next) if next.is_worth_another_try() => {}
                Ok(next) => response = next,
                Err(failure) if matches!(failure.kind, FailureKind::Fatal) => return Err(failure),
                Err(_) => {}
            }
        }
    }
}

fn of_version_1(mut request: Request<String>) -> Request<String> {
    request.headers_mut().entry("a2a-version").or_insert(HeaderValue::from_static("1.0"));
    request
}

fn rest_url(interface: &Interface, path: &str) -> String {
    let tenant = interface.tenant.as_deref().map(|tenant| format!("/{}", in_a_url(tenant)));
    under(&interface.url, &(tenant.unwrap_or_default() + path))
}

/// Notes the session, and puts the answer where any reply's is looked for, beside all that came.
fn take_answer(response: &mut Response, session: &mut Session) {
    let mut body = response.json();
    let Some(task) = Task::of(&body) else { return };
    let earlier = session.task.take().filter(|open| Some(open.id.as_str()) == task.id());
    let answer = task.answer(&earlier.map(|open| open.artifacts).unwrap_or_default());
    session.server_id = task.context().map(str::to_owned).or(session.server_id.take());
    let open = task.id().filter(|_| task.awaits_input());
    session.task = open.map(|id| OpenTask { id: id.into(), artifacts: task.artifacts().into() });
    body["content"] = answer.into();
    response.body.bytes = body.to_string().into();
}

impl Transport for Server {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let interface = self.interface(session)?;
        let request = self.message(&interface, transcript, session)?;
        let (deadline, mut remarks) = (Instant::now() + self.timeout, Vec::new());
        let response = self.endpoint.fetch(&request, session)?;
        let mut response = self.wait(&interface, response, deadline, &mut remarks, session)?;
        let is_late = Task::of(&response.json()).is_some_and(|task| task.is_working());
        take_answer(&mut response, session);
        let mut read = self.endpoint.read(&request, response, transcript, session);
        if let Some(failure) = read.as_mut().err().filter(|_| is_late) {
            failure.cause += ": see --timeout";
        }
        let reply = read.as_mut().unwrap_or_else(|failure| &mut failure.seen);
        remarks.retain(|remark| !reply.text.contains(remark));
        reply.add_aside(Source::Agent, remarks.join("\n"));
        read
    }

    fn abilities(&self) -> Abilities {
        let tools =
            if self.endpoint.mentions("{mcp_url}") { ToolRoute::Mcp } else { ToolRoute::None };
        Abilities { accepts: Accepts::UserText, memory: Memory::Kept, tools }
    }

    fn description(&self) -> Description {
        Description { api: "a2a".into(), model: None, url: Some(self.endpoint.shown.clone()) }
    }
}
