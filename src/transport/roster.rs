//! The open connections. At the cap, the client that has the most gives up the one that has been
//! idle longest, so no client can lock others out.

use std::cmp::Reverse;
use std::collections::HashMap;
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
    /// Behind a proxy, the client that last used the connection.
    client: u64,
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

    /// `None` when this client has the most connections, and each is in the middle of a call.
    pub fn admit(&self, client: u64) -> Option<Arc<Seat>> {
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        seats.retain(|seat| seat.strong_count() > 0);
        if seats.len() >= self.cap {
            let live: Vec<_> = seats
                .iter()
                .enumerate()
                .filter_map(|(at, seat)| Some((at, *seat.upgrade()?.activity())))
                .collect();
            let mut held = HashMap::from([(client, 1_usize)]);
            live.iter().for_each(|(_, activity)| *held.entry(activity.client).or_default() += 1);
            // A call is cut short only for a client that has fewer connections.
            let may_go = |activity: &Activity| {
                held[&activity.client] >= held[&client] + usize::from(activity.calls_in_flight > 0)
            };
            let (at, _) = live.iter().filter(|(_, activity)| may_go(activity)).min_by_key(
                |(_, activity)| {
                    let Activity { client, last, has_called, calls_in_flight } = *activity;
                    (
                        Reverse(held[&client]),
                        calls_in_flight > 0,
                        if has_called { last + SENIORITY } else { last },
                    )
                },
            )?;
            seats.swap_remove(*at).upgrade().inspect(|seat| seat.evicted.cancel());
        }
        let seat = Seat::unlisted();
        seat.is_used_by(client);
        seats.push(Arc::downgrade(&seat));
        Some(seat)
    }
}

impl Seat {
    /// For standard input, which nothing may evict.
    pub fn unlisted() -> Arc<Self> {
        let activity =
            Activity { client: 0, last: Instant::now(), has_called: false, calls_in_flight: 0 };
        Arc::new(Self { evicted: CancellationToken::new(), activity: Mutex::new(activity) })
    }

    pub fn is_used_by(&self, client: u64) {
        self.activity().client = client;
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
        *activity =
            Activity { last: Instant::now(), has_called: true, calls_in_flight, ..*activity };
    }
}
