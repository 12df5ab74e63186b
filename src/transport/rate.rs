//! A rate limit for each client, in a table of fixed size.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// Clients that land in one slot share its allowance. The hash is keyed, so none can aim at one.
const SLOTS: usize = 1 << 15;
const SECOND: u64 = 1_000_000_000;

/// Each client's allowance, in fixed memory.
pub struct RateLimiter {
    per_second: u32,
    epoch: Instant,
    /// For each slot, the time in nanoseconds until which its calls so far are paid for.
    paid_until: Mutex<Vec<u64>>,
}

impl RateLimiter {
    pub fn new(per_second: u32) -> Self {
        Self { per_second, epoch: Instant::now(), paid_until: Mutex::new(vec![0; SLOTS]) }
    }

    /// A client may spend one second's calls at once.
    pub fn admits(&self, client: u64, now: Instant) -> bool {
        let Some(cost) = SECOND.checked_div(self.per_second.into()) else { return true };
        let now = now.saturating_duration_since(self.epoch).as_nanos() as u64;
        let mut slots = self.paid_until.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = &mut slots[client as usize % SLOTS];
        let until = now.max(*slot) + cost;
        let admitted = until <= now + SECOND;
        if admitted {
            *slot = until;
        }
        admitted
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_client_gets_its_burst_and_then_its_rate_whatever_others_do() {
        let limiter = RateLimiter::new(10);
        let admitted = |client, millis| {
            let now = limiter.epoch + Duration::from_millis(millis);
            (0..50).filter(|_| limiter.admits(client, now)).count()
        };
        assert_eq!(
            [admitted(1, 0), admitted(2, 0), admitted(1, 300), admitted(1, 9000)],
            [10, 10, 3, 10]
        );
    }
}
