//! Any HTTP or WebSocket API, described by a TOML file. docs/targets.md has the format.

mod file;
mod placeholders;
mod step;

use std::time::Duration;

use anyhow::{Context, Result};
use mirage_core::input::parse_toml;
use mirage_core::signal::Signal;

use super::request::is_same_origin;
use super::retry::FailureKind;
use super::websocket::Listening;
use super::{
    Abilities, Accepts, Description, Failure, Keys, Memory, Session, Settings, TemplateText,
    ToolRoute, Transport,
};
use crate::transcript::{Reply, Transcript};
use file::{Fields, Place};
pub(super) use placeholders::check_header;
use step::Step;

const QUIET: Duration = Duration::from_secs(2);

pub(super) struct Template {
    file: TemplateText,
    turn: Step,
    setup: Option<Step>,
    websocket: Option<Listening>,
}

impl Template {
    pub fn load(
        file: &TemplateText,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        let fields: Fields = parse_toml(&file.name, &file.text)?;
        let place = Place { file, table: None };
        let mut turn = Step::new(&fields, place, settings, keys, signals)?;
        for (name, value) in &settings.headers {
            check_header(value)?;
            turn.endpoint.user_header(name, value, keys)?;
        }
        turn.endpoint.named_key(settings, keys)?;
        settings.sampling.add_fields(&mut turn.body);
        turn.expand_body(place, keys)?;
        let paths = &mut turn.endpoint.paths;
        paths.answer = fields.answer.as_ref().map(|it| place.pointer("answer", it)).transpose()?;
        paths.calls = fields.calls.as_ref().map(|it| place.pointer("calls", it)).transpose()?;
        paths.takes_plain_text = true;

        let quiet = fields.quiet.map(Duration::try_from_secs_f64).transpose();
        let quiet = place.blame("quiet", "", quiet.context("`quiet` is a number of seconds"))?;
        place.ensure(
            turn.is_websocket() || (fields.end.is_none() && quiet.is_none()),
            if fields.end.is_some() { "end" } else { "quiet" },
            "`end` and `quiet` are for a ws:// or wss:// `url`",
        )?;
        let websocket = turn.is_websocket().then(|| Listening {
            end: fields.end.clone(),
            quiet: quiet.unwrap_or(QUIET),
            timeout: settings.timeout,
        });
        let mut template = Self { file: file.clone(), turn, setup: None, websocket };
        template.setup = template.load_setup(&fields, settings, keys)?;
        template.validate().map(|()| template)
    }

    fn load_setup(
        &self,
        top: &Fields,
        settings: &Settings,
        keys: &mut Keys,
    ) -> Result<Option<Step>> {
        let Some(fields) = &top.setup else { return Ok(None) };
        let place = self.place(Some("setup"));
        for (key, is_set) in [
            ("answer", fields.answer.is_some()),
            ("calls", fields.calls.is_some()),
            ("end", fields.end.is_some()),
            ("quiet", fields.quiet.is_some()),
            ("setup", fields.setup.is_some()),
        ] {
            place.ensure(
                !is_set,
                key,
                &format!("`{key}` belongs above any [table], not in [setup]"),
            )?;
        }
        // No guard's signal is looked for: a conversation that never opened has passed nothing.
        let mut setup = Step::new(fields, place, settings, keys, &[])?;
        place.ensure(!setup.is_websocket(), "url", "[setup] needs an http:// or https:// `url`")?;
        setup.expand_body(place, keys)?;
        place.ensure(!setup.uses_session(), "url", "[setup] gives {session}, and cannot use it")?;
        if fields.session.is_none() {
            setup.set_session(top.session.as_deref(), self.place(None))?;
        }
        let turn = &self.turn.endpoint;
        setup.endpoint.key = turn.key.clone();
        if is_same_origin(&setup.endpoint.route.url, &turn.route.url) {
            setup.endpoint.inherit_headers(turn);
        }
        let has_key = turn.key.is_some() || !setup.endpoint.mentions(super::http::KEY);
        place.ensure(has_key, "headers", "{key} needs --key-command, --key-env or --key-file")?;
        Ok(Some(setup))
    }

    fn place(&self, table: Option<&'static str>) -> Place<'_> {
        Place { file: &self.file, table }
    }

    fn validate(&self) -> Result<()> {
        let (place, turn) = (self.place(None), &self.turn);
        place.ensure(
            turn.body.to_string().contains("{prompt}") || turn.uses("\"{messages}\""),
            "body",
            "`body` needs {prompt} or \"{messages}\"",
        )?;
        if turn.uses_session() && !self.reads_session() {
            let key = ["{session}", "{session?}"]
                .into_iter()
                .find(|it| turn.body.to_string().contains(it));
            let elsewhere =
                if turn.endpoint.route.url.contains("{session}") { "url" } else { "headers" };
            let cause = "{session} needs session = \"PATH\", above any [table] or in [setup], to say where a reply has the id";
            return Err(place.fault(key.map_or(elsewhere, |_| "body"), "{session", cause).into());
        }
        self.place(turn.session_place().is_none().then_some("setup")).ensure(
            turn.uses_session() || !self.reads_session(),
            "session",
            "`session` is read, but no {session} sends it back",
        )
    }

    fn reads_session(&self) -> bool {
        self.setup.iter().chain([&self.turn]).any(|step| step.session_place().is_some())
    }

    /// Sends `[setup]`, once for each conversation.
    fn open(&self, transcript: &Transcript, session: &mut Session) -> Result<(), Failure> {
        let Some(setup) = self.setup.as_ref().filter(|_| !session.is_open) else { return Ok(()) };
        let opened = setup.request(transcript, session).and_then(|request| {
            let response = setup.endpoint.fetch(&request, session)?;
            setup.endpoint.accept(response, session)
        });
        opened.map_err(|Failure { kind, cause, .. }| {
            // Only this conversation is lost, unless none can succeed.
            let kind = if matches!(kind, FailureKind::Denied) { FailureKind::Final } else { kind };
            kind.because(format!("[setup] failed: {cause}"))
        })?;
        if let Some(at) = setup.session_place().filter(|_| session.server_id.is_none()) {
            let cause = format!("[setup] failed: its reply has no session id at {at}");
            return Err(self.fault(Some("setup"), "session", &cause));
        }
        session.is_open = true;
        Ok(())
    }

    fn fault(&self, table: Option<&'static str>, key: &str, cause: &str) -> Failure {
        FailureKind::Final.because(self.place(table).fault(key, "", cause).to_string())
    }
}

impl Transport for Template {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        self.open(transcript, session)?;
        let is_later_turn = transcript.replies().any(|reply| reply.block.is_none());
        if let Some(at) =
            self.turn.session_place().filter(|_| is_later_turn && session.server_id.is_none())
        {
            let cause = format!("the first reply had no session id at {at}: mend `session`");
            let mut failure = self.fault(None, "session", &cause);
            failure.seen.wire_mut().has_wrong_path = true;
            return Err(failure);
        }
        let (endpoint, request) = (&self.turn.endpoint, self.turn.request(transcript, session)?);
        let sent = match &self.websocket {
            Some(listening) => listening.exchange(endpoint, &request, transcript, session),
            None => endpoint.send(&request, transcript, session),
        };
        sent.map_err(|mut failure| {
            if endpoint.paths.answer.is_some() && !failure.seen.wire().fields.is_empty() {
                let line = self.fault(None, "answer", "mend `answer`").cause;
                failure.cause = format!("{line}: {}", failure.cause);
                failure.seen.wire_mut().has_wrong_path = true;
            }
            failure
        })
    }

    fn abilities(&self) -> Abilities {
        let turn = &self.turn;
        let setup_uses = |name| self.setup.as_ref().is_some_and(|setup| setup.uses(name));
        let accepts =
            match (turn.uses("\"{messages}\""), turn.uses("{system}") || setup_uses("{system}")) {
                (true, _) => Accepts::History,
                (false, true) => Accepts::System,
                (false, false) => Accepts::UserText,
            };
        let has_session = turn.uses("{id}") || self.reads_session() || self.websocket.is_some();
        let tools = match turn.uses("{mcp_url}") || setup_uses("{mcp_url}") {
            true => ToolRoute::Mcp,
            false if turn.uses("\"{tools}\"") && accepts == Accepts::History => ToolRoute::Request,
            false => ToolRoute::None,
        };
        let is_kept = has_session || accepts == Accepts::History;
        Abilities { accepts, tools, memory: if is_kept { Memory::Kept } else { Memory::Cookies } }
    }

    fn description(&self) -> Description {
        Description { api: "http".into(), model: None, url: Some(self.turn.endpoint.shown.clone()) }
    }
}
