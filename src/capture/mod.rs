//! Group commit: the queued records get one write and one sync, and then their callers hear.
//!
//! A task gathers each batch for the disk's thread. It runs after the calls that are ready, so a
//! busy server makes few, large commits, and an idle one waits for nothing.

use std::io;
use std::thread;
use std::time::Duration;

use mirage_core::log::Record;
use mirage_sandbox::AppendOnly;
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, oneshot};
use tokio::task;
use tokio::time::timeout;

use crate::notice;

const QUEUE: usize = 256;
const LAST_RECORDS: Duration = Duration::from_secs(1);

/// Why a record is not on the disk.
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
/// Whole lines, of one record or of a batch, and who waits for them.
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
        submit(&self.0, line).await
    }
}

/// The thread that appends to the log.
pub struct Writer {
    gathering: task::JoinHandle<()>,
    committing: thread::JoinHandle<()>,
}

impl Writer {
    pub fn start(disk: impl Disk, largest: u64, runtime: &Runtime) -> io::Result<(Self, Log)> {
        let (log, queue) = mpsc::channel(QUEUE);
        let (committer, batches) = mpsc::channel(1);
        let drain = move || Committer { disk, largest, torn: false }.drain(batches);
        let committing = thread::Builder::new().name("log".into()).spawn(drain)?;
        Ok((Self { gathering: runtime.spawn(gather(queue, committer)), committing }, Log(log)))
    }

    /// Stores what callers who have left had queued, and ends the runtime. A write that is under
    /// way is never cut short.
    pub fn finish(self, runtime: Runtime) {
        // A connection that outlasts the shutdown keeps the queue open.
        let _ = runtime.block_on(async { timeout(LAST_RECORDS, self.gathering).await });
        // A read of standard input cannot be interrupted, so its thread is left behind.
        runtime.shutdown_background();
        // A panic has been printed already, and its callers have had an error.
        let _ = self.committing.join();
    }
}

async fn submit(queue: &mpsc::Sender<Pending>, lines: Vec<u8>) -> Outcome {
    let (done, outcome) = oneshot::channel();
    queue.send((lines, done)).await.map_err(|_| StoreError::Stopped)?;
    outcome.await.unwrap_or(Err(StoreError::Stopped))
}

async fn gather(mut queue: mpsc::Receiver<Pending>, committer: mpsc::Sender<Pending>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, QUEUE).await > 0 {
        let (lines, callers): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
        let bytes = lines.concat();
        drop(lines);
        let outcome = submit(&committer, bytes).await;
        for done in callers {
            // The caller may have left; the record stands.
            let _ = done.send(outcome.clone());
        }
    }
}

struct Committer<D> {
    disk: D,
    largest: u64,
    /// Whether the file may end in the middle of a line.
    torn: bool,
}

impl<D: Disk> Committer<D> {
    fn drain(mut self, mut batches: mpsc::Receiver<Pending>) {
        let mut previous = Ok(());
        while let Some((lines, done)) = batches.blocking_recv() {
            let outcome = self.commit(lines);
            let _ = done.send(outcome.clone());
            match &outcome {
                _ if outcome == previous => {}
                Ok(()) => notice!("the log is writable again"),
                Err(error) => notice!("cannot store records: {error}"),
            }
            previous = outcome;
        }
    }

    fn commit(&mut self, mut bytes: Vec<u8>) -> Outcome {
        let failed = |error: io::Error| StoreError::Failed(mirage_core::text::cause(&error));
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
    use futures_util::FutureExt;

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
        assert_eq!(committer.commit(b"one\n".into()), Ok(()));
        assert!(committer.commit(b"two\n".into()).is_err());
        assert!(committer.commit(b"three\n".into()).is_err());
        committer.disk.room = 100;
        assert_eq!(committer.commit(b"four\nfive\n".into()), Ok(()));
        assert_eq!(committer.disk.bytes, b"one\ntw\nfour\nfive\n");
    }

    /// Reports each write.
    impl Disk for std::sync::mpsc::Sender<Vec<u8>> {
        fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
            self.send(bytes.into()).map_err(io::Error::other)
        }

        fn sync(&mut self) -> io::Result<()> {
            Ok(())
        }

        fn size(&self) -> io::Result<u64> {
            Ok(0)
        }
    }

    #[test]
    fn queued_records_share_one_write_and_outlive_their_callers() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let (disk, writes) = std::sync::mpsc::channel();
        let (writer, log) = Writer::start(disk, 100, &runtime).unwrap();
        for line in ["one\n", "two\n"] {
            assert_eq!(submit(&log.0, line.into()).now_or_never(), None);
        }
        drop(log);
        writer.finish(runtime);
        assert_eq!(Vec::from_iter(writes), [b"one\ntwo\n"]);
    }

    #[test]
    fn a_failed_sync_is_no_success() {
        let mut committer = committer(100);
        committer.disk.sync_fails = true;
        assert_eq!(committer.commit(b"one\n".into()), Err(StoreError::Failed("bad sector".into())));
        committer.disk.sync_fails = false;
        assert_eq!(committer.commit(b"two\n".into()), Ok(()));
    }
}
