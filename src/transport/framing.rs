//! Splits a stream into lines, in bounded memory and time.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::LOCAL_CLIENT;
use super::message::RpcError;
use super::outline::Outline;
use super::pool::{Lease, Pool};
use crate::limits::SMALL_MESSAGE_BYTES;

/// One line of a stream.
pub enum Frame {
    Line(Vec<u8>, Lease),
    Refused(RpcError),
}

/// Splits a stream into lines, in bounded memory.
pub struct Framer<'a, R> {
    input: BufReader<R>,
    pool: &'a Pool,
    largest: usize,
}

impl<'a, R: AsyncRead + Unpin> Framer<'a, R> {
    pub fn new(input: R, pool: &'a Pool, largest: usize) -> Self {
        Self { input: BufReader::with_capacity(SMALL_MESSAGE_BYTES, input), pool, largest }
    }

    /// Waits until a line begins. False at the end of the stream.
    pub async fn has_more(&mut self) -> io::Result<bool> {
        Ok(!self.input.fill_buf().await?.is_empty())
    }

    /// Reads one line. The stream's end also ends it.
    pub async fn line(&mut self) -> io::Result<Frame> {
        let (mut line, mut lease) = (Vec::new(), Lease::default());
        loop {
            let (chunk, ends) = next_chunk(&mut self.input).await?;
            let length = line.len() + chunk.strip_suffix(b"\n").unwrap_or(chunk).len();
            if length > self.largest {
                drop(lease);
                let id = self.skip_rest(line).await?.id();
                return Ok(Frame::Refused(RpcError::too_large(id, self.largest)));
            }
            if !self.pool.cover(LOCAL_CLIENT, &mut lease, length, self.largest).await {
                return Ok(Frame::Refused(RpcError::busy(self.skip_rest(line).await?.id())));
            }
            line.extend_from_slice(chunk);
            let consumed = chunk.len();
            self.input.consume(consumed);
            if ends {
                lease.shrink_to(length);
                return Ok(Frame::Line(line, lease));
            }
        }
    }

    /// Discards a line as it arrives. Some clients put the id last, so all of it is scanned.
    async fn skip_rest(&mut self, start: Vec<u8>) -> io::Result<Outline> {
        let mut outline = Outline::default();
        outline.feed(&start);
        drop(start);
        loop {
            let (chunk, ends) = next_chunk(&mut self.input).await?;
            outline.feed(chunk);
            let consumed = chunk.len();
            self.input.consume(consumed);
            if ends {
                return Ok(outline);
            }
        }
    }
}

/// What is buffered, up to and including a newline, and whether the line ends with it.
async fn next_chunk<R: AsyncRead + Unpin>(input: &mut BufReader<R>) -> io::Result<(&[u8], bool)> {
    let buffered = input.fill_buf().await?;
    Ok(match buffered.iter().position(|&byte| byte == b'\n') {
        Some(at) => (&buffered[..=at], true),
        None => (buffered, buffered.is_empty()),
    })
}

/// Fails with `TimedOut` if there is a limit and the work outlasts it.
pub async fn within<T>(
    limit: Option<Duration>,
    work: impl Future<Output = io::Result<T>>,
) -> io::Result<T> {
    match limit {
        Some(limit) => tokio::time::timeout(limit, work).await?,
        None => work.await,
    }
}
