//! Each client's share of calls, of scoring time and of the log, in tables of fixed size.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rmcp::model::ClientRequest;

use super::message::{Request, RpcError};
use crate::limits::{LEAST_PACED_BYTES, Limits, PACE_BURST_BYTES, PACE_BYTES_PER_CALL};
use crate::mcp::catalogue::TOOLS;

/// Clients that land in one slot share its allowance. The hash is keyed, so none can aim at one.
const SLOTS: usize = 1 << 15;
const SECOND: u128 = 1_000_000_000;
/// About what a record holds that its message does not.
const RECORD_BYTES: usize = 300;

/// With a rate limit of 0, nothing is counted.
pub struct Shares {
    calls: Allowance,
    pace: Allowance,
    log: Allowance,
}

impl Shares {
    pub fn new(limits: &Limits) -> Self {
        let rate = u64::from(limits.rate_limit);
        // The largest message must fit, or it would never be taken.
        let log_burst = limits.log_burst.max((limits.max_message_bytes + RECORD_BYTES) as u64);
        Self {
            calls: Allowance::new(rate, rate),
            pace: Allowance::new(rate * PACE_BYTES_PER_CALL as u64, PACE_BURST_BYTES as u64),
            log: Allowance::new(if rate == 0 { 0 } else { limits.log_rate }, log_burst),
        }
    }

    /// Holds back a client whose messages come faster than its share of the work.
    pub async fn pace(&self, client: u64, bytes: usize) {
        let wait = self.pace.book(client, bytes.max(LEAST_PACED_BYTES), Instant::now(), true);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }

    /// Counts a request of this size, or refuses it. Returns how many of its bytes count as logged.
    pub fn admit(&self, client: u64, request: &Request, bytes: usize) -> Result<usize, RpcError> {
        let ClientRequest::CallToolRequest(call) = &request.request else { return Ok(0) };
        let now = Instant::now();
        if !self.calls.book(client, 1, now, false).is_zero() {
            let why = format!("over the rate limit of {} calls a second", self.calls.per_second);
            return Err(RpcError::try_later(Some(request.id.clone()), &why, 1));
        }
        let records = TOOLS.iter().any(|tool| tool.records && tool.name == call.params.name);
        match self.log.book(client, if records { bytes + RECORD_BYTES } else { 0 }, now, false) {
            Duration::ZERO => Ok(if records { bytes } else { 0 }),
            wait => {
                let why = format!(
                    "over the rate limit of {} bytes of answers a second",
                    self.log.per_second
                );
                Err(RpcError::try_later(Some(request.id.clone()), &why, wait.as_secs() + 1))
            }
        }
    }
}

/// A token bucket for each client.
struct Allowance {
    per_second: u64,
    burst: u64,
    epoch: Instant,
    /// For each slot, the time in nanoseconds until which its spending so far is paid for.
    paid_until: Mutex<Vec<u64>>,
}

impl Allowance {
    fn new(per_second: u64, burst: u64) -> Self {
        Self { per_second, burst, epoch: Instant::now(), paid_until: Mutex::new(vec![0; SLOTS]) }
    }

    /// How long until the client can afford this much. It is spent if that is now, or if the
    /// client `will_wait`.
    fn book(&self, client: u64, amount: usize, now: Instant, will_wait: bool) -> Duration {
        let time_of = |amount: u64| {
            Some(
                u64::try_from((u128::from(amount) * SECOND).checked_div(self.per_second.into())?)
                    .unwrap_or(u64::MAX),
            )
        };
        let Some((cost, credit)) = time_of(amount as u64).zip(time_of(self.burst)) else {
            return Duration::ZERO;
        };
        let now = now.saturating_duration_since(self.epoch).as_nanos() as u64;
        let mut slots = self.paid_until.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = &mut slots[client as usize % SLOTS];
        let until = now.max(*slot).saturating_add(cost);
        let wait = until.saturating_sub(now.saturating_add(credit));
        if wait == 0 || will_wait {
            *slot = until;
        }
        Duration::from_nanos(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_gets_its_burst_and_then_its_rate_whatever_others_do() {
        let allowance = Allowance::new(10, 10);
        let admitted = |client, millis| {
            let now = allowance.epoch + Duration::from_millis(millis);
            (0..50).filter(|_| allowance.book(client, 1, now, false).is_zero()).count()
        };
        assert_eq!(
            [admitted(1, 0), admitted(2, 0), admitted(1, 300), admitted(1, 9000)],
            [10, 10, 3, 10]
        );
    }

    #[test]
    fn a_client_that_waits_queues_behind_its_own_messages_alone() {
        let allowance = Allowance::new(1000, 1000);
        let waits = [1, 1, 1, 2]
            .map(|client| allowance.book(client, 1000, allowance.epoch, true).as_secs());
        assert_eq!(waits, [0, 1, 2, 0]);
    }
}
