//! The open connections. At the cap the idlest one makes room, so idlers cannot lock others out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// For this long after a call, a connection outranks newer ones that have made none.
const SENIORITY: Duration = Duration::from_secs(3600);

/// The open connections, so that one can make room for another.
pub struct Roster {
    cap: usize,
    seats: Mutex<Vec<Weak<Seat>>>,
}

/// One connection's place.
pub struct Seat {
    pub evicted: CancellationToken,
    activity: Mutex<Activity>,
}

#[derive(Clone, Copy)]
struct Activity {
    last: Instant,
    has_called: bool,
    calls_in_flight: usize,
}

/// Keeps its connection from eviction until it is dropped.
pub struct Call(Arc<Seat>);

impl Roster {
    pub fn new(cap: usize) -> Self {
        Self { cap, seats: Mutex::default() }
    }

    /// `None` when every connection is in the middle of a call.
    pub fn admit(&self) -> Option<Arc<Seat>> {
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        seats.retain(|seat| seat.strong_count() > 0);
        if seats.len() >= self.cap {
            let live =
                seats.iter().enumerate().filter_map(|(at, seat)| Some((at, seat.upgrade()?)));
            let idle = live.filter(|(_, seat)| seat.activity().calls_in_flight == 0);
            let (at, idlest) = idle.min_by_key(|(_, seat)| {
                let Activity { last, has_called, .. } = *seat.activity();
                if has_called { last + SENIORITY } else { last }
            })?;
            idlest.evicted.cancel();
            seats.swap_remove(at);
        }
        let seat = Seat::unlisted();
        seats.push(Arc::downgrade(&seat));
        Some(seat)
    }
}

impl Seat {
    /// For standard input, which nothing may evict.
    pub fn unlisted() -> Arc<Self> {
        let activity = Activity { last: Instant::now(), has_called: false, calls_in_flight: 0 };
        Arc::new(Self { evicted: CancellationToken::new(), activity: Mutex::new(activity) })
    }

    pub fn begin_call(self: &Arc<Self>) -> Call {
        self.activity().calls_in_flight += 1;
        Call(self.clone())
    }

    /// Returns once no call has been in flight for this long.
    pub async fn idle_for(&self, limit: Duration) {
        loop {
            let Activity { last, calls_in_flight, .. } = *self.activity();
            let deadline = if calls_in_flight > 0 { Instant::now() } else { last } + limit;
            if deadline <= Instant::now() {
                return;
            }
            tokio::time::sleep_until(deadline).await;
        }
    }

    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut activity = self.0.activity();
        let calls_in_flight = activity.calls_in_flight - 1;
        *activity = Activity { last: Instant::now(), has_called: true, calls_in_flight };
    }
}
