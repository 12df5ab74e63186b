//! The memory that large messages share. Small ones never wait for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits::{CLIENT_POOL_BYTES, LARGE_MESSAGE_POOL_BYTES, SMALL_MESSAGE_BYTES};

const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The memory that large messages share.
pub struct Pool {
    all: Arc<Semaphore>,
    /// The share of each client that holds some of it, or waits for it.
    shares: Mutex<HashMap<u64, Weak<Semaphore>>>,
}

/// A message's part of its client's share and of the pool, held until its call is over.
#[derive(Default)]
pub struct Lease(Option<[OwnedSemaphorePermit; 2]>);

impl Pool {
    pub fn new() -> Self {
        Self { all: Arc::new(Semaphore::new(LARGE_MESSAGE_POOL_BYTES)), shares: Mutex::default() }
    }

    /// Once a message's `length` is large, leases the `most` that it can become. Leasing it piece
    /// by piece would let half-read messages wait for each other.
    pub async fn cover(&self, client: u64, lease: &mut Lease, length: usize, most: usize) -> bool {
        if length <= SMALL_MESSAGE_BYTES || lease.0.is_some() {
            return true;
        }
        // The share comes first, so that a client over it waits in no queue but its own.
        let both = async {
            let own = self
                .share(client)
                .acquire_many_owned(most.min(CLIENT_POOL_BYTES) as u32)
                .await
                .ok()?;
            Some([own, self.all.clone().acquire_many_owned(most as u32).await.ok()?])
        };
        lease.0 = tokio::time::timeout(LONGEST_WAIT, both).await.ok().flatten();
        lease.0.is_some()
    }

    fn share(&self, client: u64) -> Arc<Semaphore> {
        let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
        shares.get(&client).and_then(Weak::upgrade).unwrap_or_else(|| {
            shares.retain(|_, share| share.strong_count() > 0);
            let share = Arc::new(Semaphore::new(CLIENT_POOL_BYTES));
            shares.insert(client, Arc::downgrade(&share));
            share
        })
    }
}

impl Lease {
    pub fn shrink_to(&mut self, length: usize) {
        for permit in self.0.iter_mut().flatten() {
            drop(permit.split(permit.num_permits().saturating_sub(length)));
        }
    }
}
