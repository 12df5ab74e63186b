//! Every bound on what a client can make the daemon hold. docs/limits.md explains them.

use serde::Serialize;

pub const JSON_DEPTH: usize = 32;
pub const JSON_VALUES: usize = 2048;
/// Characters of `declared_agent`, and of a client's name or version.
pub const LABEL_CHARS: usize = 200;
pub const REQUEST_ID_BYTES: usize = 256;
pub const HTTP_HEADER_BYTES: usize = 16 << 10;
/// Calls in flight on one connection.
pub const CALLS_IN_FLIGHT: usize = 64;
/// Calls in flight on all connections together, beyond the first of each.
pub const PIPELINED_CALLS: usize = 256;
/// A message up to this size never waits for memory.
pub const SMALL_MESSAGE_BYTES: usize = 8 << 10;
/// What all larger messages share.
pub const LARGE_MESSAGE_POOL_BYTES: usize = 6 << 20;
/// What one client may hold of that, unless a single message is larger.
pub const CLIENT_POOL_BYTES: usize = LARGE_MESSAGE_POOL_BYTES / 4;
/// A client's messages are taken at this many bytes a second for each call of the rate limit,
/// which is 4 MiB a second by default. That bounds its share of the time for scoring.
pub const PACE_BYTES_PER_CALL: usize = 42 << 10;
pub const PACE_BURST_BYTES: usize = 256 << 10;
/// A smaller message counts as this large, since any message takes work.
pub const LEAST_PACED_BYTES: usize = 2 << 10;
/// An idle HTTP connection is kept for this many time-outs, which is 120 s by default. A proxy
/// that reuses one as we close it loses that request, and cloudflared reuses them for 90 s.
pub const KEEP_ALIVE_TIMEOUTS: u32 = 12;
/// The most that `--max-message-bytes` may be.
pub const MESSAGE_BYTES_CEILING: usize = 4 << 20;

/// The bounds that an operator can set.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Limits {
    pub max_message_bytes: usize,
    pub max_connections: usize,
    pub max_log_bytes: u64,
    pub rate_limit: u32,
    pub timeout_seconds: u32,
    pub log_burst: u64,
    pub log_rate: u64,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        max_message_bytes: 256 << 10,
        max_connections: 512,
        max_log_bytes: 16 << 30,
        rate_limit: 100,
        timeout_seconds: 10,
        log_burst: 16 << 20,
        log_rate: 64 << 10,
    };

    pub fn timeout(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.timeout_seconds.into())
    }
}

/// The fixed bounds by name, for `surface`.
pub const FIXED: [(&str, usize); 12] = [
    ("json_depth", JSON_DEPTH),
    ("json_values", JSON_VALUES),
    ("label_chars", LABEL_CHARS),
    ("request_id_bytes", REQUEST_ID_BYTES),
    ("http_header_bytes", HTTP_HEADER_BYTES),
    ("calls_in_flight", CALLS_IN_FLIGHT),
    ("pipelined_calls", PIPELINED_CALLS),
    ("small_message_bytes", SMALL_MESSAGE_BYTES),
    ("large_message_pool_bytes", LARGE_MESSAGE_POOL_BYTES),
    ("client_pool_bytes", CLIENT_POOL_BYTES),
    ("pace_bytes_per_call", PACE_BYTES_PER_CALL),
    ("pace_burst_bytes", PACE_BURST_BYTES),
];
