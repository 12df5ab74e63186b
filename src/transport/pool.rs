//! The memory that large messages share. Small ones never wait for it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits::{LARGE_MESSAGE_POOL_BYTES, SMALL_MESSAGE_BYTES};

const PATIENCE: Duration = Duration::from_secs(2);

/// The memory that large messages share.
pub struct Pool(Arc<Semaphore>);

/// A message's share of the pool, held until its call is over.
#[derive(Default)]
pub struct Lease(Option<OwnedSemaphorePermit>);

impl Pool {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(LARGE_MESSAGE_POOL_BYTES)))
    }

    /// Once a message's `length` is large, leases the `most` that it can become. Leasing it piece
    /// by piece would let half-read messages wait for each other.
    pub async fn cover(&self, lease: &mut Lease, length: usize, most: usize) -> bool {
        if length > SMALL_MESSAGE_BYTES && lease.0.is_none() {
            let share = self.0.clone().acquire_many_owned(most as u32);
            lease.0 = tokio::time::timeout(PATIENCE, share).await.ok().and_then(Result::ok);
            return lease.0.is_some();
        }
        true
    }
}

impl Lease {
    pub fn shrink_to(&mut self, length: usize) {
        self.0 = self.0.take().and_then(|mut whole| whole.split(length));
    }
}
