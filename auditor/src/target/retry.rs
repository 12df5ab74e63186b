//! Retries and back-off, shared by all the requests to one target.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::transcript::{Ending, Reply};

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);
/// A rate limit is no fault of the request's, so it gets this many times the retries.
const RATE_LIMIT_FACTOR: u32 = 2;
const MOST_EXHAUSTED_IN_A_ROW: u32 = 12;

/// Why a request got no reply.
#[derive(Debug)]
pub(super) enum Failure {
    /// No request can succeed, as with a bad key.
    Fatal(String),
    /// Fatal if the target has never answered; otherwise this request's own fault.
    Denied(String),
    /// Fatal if the target has never answered; otherwise worth another try.
    Unreachable(String),
    Transient {
        cause: String,
        rate_limited: bool,
        wait: Option<Duration>,
    },
    /// This request alone failed.
    Final(String),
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
    pub fn send(&self, send: impl Fn() -> Result<Reply, Failure>) -> Result<Reply, String> {
        let mut attempt = 0;
        loop {
            while let Some(rest) = self.quiet(Duration::ZERO) {
                std::thread::sleep(rest);
            }
            let (cause, rate_limited, wait) = match send() {
                Ok(reply) => {
                    self.has_answered.store(true, Relaxed);
                    self.exhausted_in_a_row.store(0, Relaxed);
                    return Ok(reply);
                }
                Err(Failure::Fatal(cause)) => return Err(cause),
                Err(Failure::Denied(cause) | Failure::Unreachable(cause))
                    if !self.has_answered.load(Relaxed) =>
                {
                    return Err(cause);
                }
                Err(Failure::Final(cause) | Failure::Denied(cause)) => {
                    return Ok(Reply { ending: Ending::Rejected(cause), ..Reply::default() });
                }
                Err(Failure::Unreachable(cause)) => (cause, false, None),
                Err(Failure::Transient { cause, rate_limited, wait }) => {
                    (cause, rate_limited, wait)
                }
            };
            if attempt
                >= self.retries.saturating_mul(if rate_limited { RATE_LIMIT_FACTOR } else { 1 })
            {
                self.exhausted_in_a_row.fetch_add(1, Relaxed);
                return Ok(Reply { ending: Ending::Failed(cause), ..Reply::default() });
            }
            match wait {
                Some(wait) if wait > LONGEST_RETRY_AFTER => {
                    return Err(format!("{cause}; it asks us to wait {} s", wait.as_secs()));
                }
                Some(wait) => _ = self.quiet(wait),
                None => std::thread::sleep(backoff(attempt)),
            }
            attempt += 1;
        }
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
