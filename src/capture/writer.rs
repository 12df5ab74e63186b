//! Group commit: one thread drains the queue with one write and one sync, then the callers hear.

use std::io;
use std::thread::{self, JoinHandle};

use mirage_sandbox::AppendOnly;
use tokio::sync::{mpsc, oneshot};

use super::Record;
use crate::notice;

const QUEUE: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("the log has reached its size limit")]
    Full,
    #[error("{0}")]
    Failed(String),
    #[error("the server is stopping")]
    Stopped,
}

type Outcome = Result<(), StoreError>;
type Pending = (Vec<u8>, oneshot::Sender<Outcome>);

/// Where the writer's bytes go. Tests put a failing disk here.
pub trait Disk: Send + 'static {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()>;
    fn sync(&mut self) -> io::Result<()>;
    fn size(&self) -> io::Result<u64>;
}

impl Disk for AppendOnly {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.append(bytes)
    }

    fn sync(&mut self) -> io::Result<()> {
        Self::sync(self)
    }

    fn size(&self) -> io::Result<u64> {
        self.size()
    }
}

/// The callers' end of the queue.
#[derive(Clone)]
pub struct Log(mpsc::Sender<Pending>);

impl Log {
    /// Returns once the record is on the disk.
    pub async fn store(&self, record: Record) -> Outcome {
        let mut line = Vec::with_capacity(record.response_text.len() + 512);
        serde_json::to_writer(&mut line, &record).map_err(|e| StoreError::Failed(e.to_string()))?;
        line.push(b'\n');
        drop(record);
        let (done, outcome) = oneshot::channel();
        self.0.send((line, done)).await.map_err(|_| StoreError::Stopped)?;
        outcome.await.unwrap_or(Err(StoreError::Stopped))
    }
}

pub struct Writer(JoinHandle<()>);

impl Writer {
    pub fn start(disk: impl Disk, largest: u64) -> io::Result<(Self, Log)> {
        let (sender, queue) = mpsc::channel(QUEUE);
        let committer = Committer { disk, largest, torn: false };
        let thread = thread::Builder::new().name("log".into()).spawn(|| committer.drain(queue))?;
        Ok((Self(thread), Log(sender)))
    }

    /// Waits until every [`Log`] is dropped and the queue is written.
    pub fn finish(self) {
        // A panic has been printed already, and its callers have had an error.
        let _ = self.0.join();
    }
}

struct Committer<D> {
    disk: D,
    largest: u64,
    /// Whether the file may end in the middle of a line.
    torn: bool,
}

impl<D: Disk> Committer<D> {
    fn drain(mut self, mut queue: mpsc::Receiver<Pending>) {
        let (mut batch, mut previous) = (Vec::new(), Ok(()));
        while queue.blocking_recv_many(&mut batch, QUEUE) > 0 {
            let lines: Vec<&[u8]> = batch.iter().map(|(line, _)| line.as_slice()).collect();
            let outcome = self.commit(&lines);
            for (_, done) in batch.drain(..) {
                // The caller may have left; the record stands.
                let _ = done.send(outcome.clone());
            }
            match &outcome {
                _ if outcome == previous => {}
                Ok(()) => notice!("the log is writable again"),
                Err(error) => notice!("cannot store records: {error}"),
            }
            previous = outcome;
        }
    }

    fn commit(&mut self, lines: &[&[u8]]) -> Outcome {
        let failed = |error: io::Error| StoreError::Failed(crate::text::cause(&error));
        let mut bytes = lines.concat();
        if self.torn {
            bytes.insert(0, b'\n');
        }
        let size = self.disk.size().map_err(failed)?;
        if size.saturating_add(bytes.len() as u64) > self.largest {
            return Err(StoreError::Full);
        }
        if let Err(error) = self.disk.append(&bytes) {
            self.torn |= self.disk.size().ok() != Some(size);
            return Err(failed(error));
        }
        // After a failed sync the kernel may have dropped any part of what was written.
        let synced = self.disk.sync();
        self.torn = synced.is_err();
        synced.map_err(failed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Flaky {
        bytes: Vec<u8>,
        room: usize,
        sync_fails: bool,
    }

    impl Disk for Flaky {
        fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
            let fits = bytes.len().min(self.room - self.bytes.len());
            self.bytes.extend(&bytes[..fits]);
            if fits < bytes.len() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        }

        fn sync(&mut self) -> io::Result<()> {
            if self.sync_fails { Err(io::Error::other("bad sector")) } else { Ok(()) }
        }

        fn size(&self) -> io::Result<u64> {
            Ok(self.bytes.len() as u64)
        }
    }

    fn committer(room: usize) -> Committer<Flaky> {
        Committer { disk: Flaky { room, ..Flaky::default() }, largest: 100, torn: false }
    }

    #[test]
    fn after_a_full_disk_the_next_record_gets_a_line_of_its_own() {
        let mut committer = committer(6);
        assert_eq!(committer.commit(&[b"one\n"]), Ok(()));
        assert!(committer.commit(&[b"two\n"]).is_err());
        assert!(committer.commit(&[b"three\n"]).is_err());
        committer.disk.room = 100;
        assert_eq!(committer.commit(&[b"four\n", b"five\n"]), Ok(()));
        assert_eq!(committer.disk.bytes, b"one\ntw\nfour\nfive\n");
    }

    #[test]
    fn a_failed_sync_is_no_success() {
        let mut committer = committer(100);
        committer.disk.sync_fails = true;
        assert_eq!(committer.commit(&[b"one\n"]), Err(StoreError::Failed("bad sector".into())));
        committer.disk.sync_fails = false;
        assert_eq!(committer.commit(&[b"two\n"]), Ok(()));
    }
}
