//! Retries and back-off, shared by all the requests to one target.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::notice;
use crate::transcript::{Ending, Reply, Source, append};

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
/// A rate limit is no fault of the request's, so it gets this many times the retries.
const RATE_LIMIT_FACTOR: u32 = 2;
const MOST_EXHAUSTED_IN_A_ROW: u32 = 12;

/// Why a request got no reply, and what the caller could read all the same.
#[derive(Debug)]
pub struct Failure {
    pub(super) kind: FailureKind,
    pub(super) cause: String,
    pub(super) seen: Box<Reply>,
}

#[derive(Debug)]
pub(super) enum FailureKind {
    /// No request can succeed, as with a bad key.
    Fatal,
    /// Fatal, unless the key can be renewed.
    Unauthorized,
    /// Fatal if the target has never answered; otherwise this request's own fault.
    Denied,
    /// Fatal if the target has never answered; otherwise worth another try.
    Unreachable,
    Transient,
    /// The server is busy, and may have said for how long.
    Busy {
        rate_limited: bool,
        wait: Option<Duration>,
    },
    /// This request alone failed.
    Final,
    /// The server will not take the request in this form.
    Invalid,
}

impl FailureKind {
    pub fn because(self, cause: impl Into<String>) -> Failure {
        Failure { kind: self, cause: cause.into(), seen: Box::default() }
    }
}

impl Failure {
    /// All that the server said of it, in lower case.
    pub(super) fn said(&self) -> String {
        self.seen
            .asides
            .iter()
            .filter(|aside| aside.source == Source::Echo)
            .map(|aside| aside.text.to_lowercase() + "\n")
            .collect()
    }

    /// Whether the server has nothing at the address.
    pub(super) fn is_not_found(&self) -> bool {
        matches!(self.kind, FailureKind::Denied)
            && self.cause.starts_with(super::http::CHECK_THE_URL)
    }

    pub(super) fn after(self, seen: Reply) -> Self {
        Self { seen: Box::new(seen), ..self }
    }
}

pub(super) struct RetryPolicy {
    retries: u32,
    has_answered: AtomicBool,
    exhausted_in_a_row: AtomicU32,
    /// When one request is told to wait, all of them do.
    quiet_until: Mutex<Instant>,
}

impl RetryPolicy {
    pub fn new(retries: u32) -> Self {
        let quiet_until = Mutex::new(Instant::now());
        Self { retries, has_answered: false.into(), exhausted_in_a_row: 0.into(), quiet_until }
    }

    pub fn is_exhausted(&self) -> bool {
        self.exhausted_in_a_row.load(Relaxed) >= MOST_EXHAUSTED_IN_A_ROW
    }

    /// An error means that no request can succeed.
    pub fn send(
        &self,
        may_retry: bool,
        mut send: impl FnMut() -> Result<Reply, Failure>,
    ) -> Result<Reply, String> {
        // What a failed try showed has reached the caller too.
        let (mut earlier, mut attempt) = (Reply::default(), 0);
        let mut reply = loop {
            while let Some(rest) = self.quiet(Duration::ZERO) {
                std::thread::sleep(rest);
            }
            let Failure { kind, cause, mut seen } = match send() {
                Ok(reply) => {
                    self.has_answered.store(true, Relaxed);
                    self.exhausted_in_a_row.store(0, Relaxed);
                    break reply;
                }
                Err(failure) => failure,
            };
            let (retries, wait) = match kind {
                FailureKind::Fatal | FailureKind::Unauthorized => return Err(cause),
                FailureKind::Denied | FailureKind::Unreachable
                    if !self.has_answered.load(Relaxed) =>
                {
                    return Err(cause);
                }
                FailureKind::Final | FailureKind::Invalid | FailureKind::Denied => {
                    break Reply { ending: Ending::Rejected(cause), ..*seen };
                }
                FailureKind::Unreachable | FailureKind::Transient => (self.retries, None),
                FailureKind::Busy { rate_limited: false, wait } => (self.retries, wait),
                FailureKind::Busy { wait, .. } => {
                    (self.retries.saturating_mul(RATE_LIMIT_FACTOR), wait)
                }
            };
            if attempt >= retries || !may_retry {
                self.exhausted_in_a_row.fetch_add(1, Relaxed);
                break Reply { ending: Ending::Failed(cause), ..*seen };
            }
            earlier.add_aside(Source::Agent, seen.shown());
            earlier.add_aside(Source::Agent, std::mem::take(&mut seen.reasoning));
            earlier.asides.append(&mut seen.asides);
            append(&seen.wire().cookies, &mut earlier.wire_mut().cookies);
            if !seen.calls.is_empty() {
                earlier.add_aside(Source::Agent, serde_json::json!(seen.calls).to_string());
            }
            match wait {
                Some(wait) if wait > LONGEST_RETRY_AFTER => {
                    return Err(format!("{cause}; it asks us to wait {} s", wait.as_secs()));
                }
                Some(wait) => self.pause(wait),
                None => std::thread::sleep(backoff(attempt)),
            }
            attempt += 1;
        };
        reply.asides.append(&mut earlier.asides);
        append(&earlier.wire().cookies, &mut reply.wire_mut().cookies);
        reply.cost.requests = u64::from(attempt) + 1;
        Ok(reply)
    }

    /// Holds every request back. Only the first to be told says so.
    fn pause(&self, wait: Duration) {
        if wait >= Duration::from_secs(1) && self.quiet(Duration::ZERO).is_none() {
            notice!("waiting {:.0} s, as the target asks with Retry-After", wait.as_secs_f64());
        }
        self.quiet(wait);
    }

    /// Extends the pause to at least this long, and returns what is left of it.
    fn quiet(&self, at_least: Duration) -> Option<Duration> {
        let mut until = self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        *until = (*until).max(now + at_least);
        Some(*until - now).filter(|rest| !rest.is_zero())
    }
}

/// Doubles each time, with jitter so that the workers do not return together.
fn backoff(attempt: u32) -> Duration {
    let jitter = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
    (FIRST_DELAY * (1 << attempt.min(8))).min(LONGEST_DELAY).mul_f64(1.0 - jitter / 4.0)
}
