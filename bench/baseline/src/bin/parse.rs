//! Parses each line of a file as JSON on all cores, and does nothing else. `scan` is measured against it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Result};
use std::sync::Mutex;
use std::thread;

const BATCH_BYTES: u64 = 256 << 10;

fn parse(source: &Mutex<BufReader<File>>) -> Result<usize> {
    let (mut batch, mut count) = (Vec::new(), 0);
    loop {
        batch.clear();
        {
            let mut source = source.lock().expect("no thread panics");
            source.by_ref().take(BATCH_BYTES).read_to_end(&mut batch)?;
            source.read_until(b'\n', &mut batch)?;
        }
        if batch.is_empty() {
            return Ok(count);
        }
        for value in serde_json::Deserializer::from_slice(&batch).into_iter::<serde_json::Value>() {
            std::hint::black_box(value?);
            count += 1;
        }
    }
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).expect("usage: parse FILE");
    let source = Mutex::new(BufReader::new(File::open(path)?));
    let cores = thread::available_parallelism()?.get();
    let count: Result<usize> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(|| parse(&source))).collect();
        threads.into_iter().map(|it| it.join().expect("no thread panics")).sum()
    });
    println!("{}", count?);
    Ok(())
}
