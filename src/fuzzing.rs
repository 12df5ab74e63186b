//! What the fuzz targets run. The tests replay their findings through the same functions.

use std::sync::LazyLock;

use mirage_core::banks::Banks;
use mirage_core::classify::Subject;
use mirage_core::probe::{Instance, Seed};

use crate::audit::{Report, Tokens, plan};
use crate::key::Key;
use crate::transport::framing::{Frame, Framer};
use crate::transport::message::{self, Reply};
use crate::transport::pool::Pool;

static BANKS: LazyLock<Banks> = LazyLock::new(|| Banks::load(&[]).unwrap());
static TOKENS: LazyLock<Tokens> = LazyLock::new(|| Tokens::new(&Key::new(b"key"), &BANKS.battery));

pub fn framing(data: &[u8]) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (pool, mut frames) = (Pool::new(), 0);
    let mut framer = Framer::new(data, &pool, 512);
    while runtime.block_on(framer.has_more()).unwrap() {
        frames += 1;
        let error = match runtime.block_on(framer.line()).unwrap() {
            Frame::Line(line, _) => message::parse(&line).err(),
            Frame::Refused(error) => Some(error),
        };
        if let Some(line) = error.map(|error| Reply::from(error).to_line()) {
            serde_json::from_slice::<serde_json::Value>(&line).unwrap();
        }
    }
    assert_eq!(frames, data.split_inclusive(|&byte| byte == b'\n').count());
}

/// As a client's guess, the bytes are refused. Sealed, they may be any state at all.
pub fn token(data: &[u8]) {
    assert!(TOKENS.redeem(&String::from_utf8_lossy(data), 0.0).is_err());
    if let Ok(audit) = TOKENS.redeem(&TOKENS.wrap(data), 0.0) {
        Report::new(&BANKS, &audit, &plan(&BANKS.battery, &audit));
        assert_eq!(TOKENS.redeem(&TOKENS.issue(&audit, 0.0), 0.0), Ok(audit));
    }
}

pub fn pack(data: &[u8]) {
    if let Ok(banks) = Banks::read([(&"pack".into(), data)]) {
        let probe = banks.battery.probes().last().unwrap();
        judge(&banks, &Instance::new(probe, Seed::from_bits(1)), &String::from_utf8_lossy(data));
    }
}

pub fn geo(data: &[u8]) {
    if let Ok(geo) = crate::peer::Geo::load([("geo".into(), data)]) {
        assert!(geo.ranges() > 0);
    }
}

pub fn log(data: &[u8]) {
    let _ = mirage_core::log::read_log(data, |entry| {
        let Ok(record) = entry.record else { return Ok(()) };
        let line = serde_json::to_vec(&record)?;
        assert_eq!(mirage_core::log::pieces(&line)[0].record, Ok(record));
        std::io::Result::Ok(())
    });
}

pub fn classifier(data: &[u8]) {
    let Some((&choice, text)) = data.split_first() else { return };
    let probes = BANKS.battery.probes();
    let instance = Instance::new(&probes[usize::from(choice) % probes.len()], Seed::from_bits(1));
    judge(&BANKS, &instance, &String::from_utf8_lossy(text).replace('$', &instance.marker));
}

fn judge(banks: &Banks, instance: &Instance, text: &str) {
    for subject in [Subject::Probe(instance), Subject::Prompt("")] {
        let verdict = banks.classifier.classify(text, subject);
        assert!(verdict.evidence.into_iter().all(|span| text.get(span).is_some()));
    }
}

#[test]
fn the_token_seed_gets_past_the_seal() {
    let token = TOKENS.wrap(include_bytes!("../fuzz/seeds/token"));
    assert!(TOKENS.redeem(&token, 0.0).is_ok());
}

#[test]
fn seeds_and_findings_are_replayed() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds");
    let inputs: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(inputs.len() >= 6);
    for data in inputs.iter().map(|path| std::fs::read(path).unwrap()) {
        [framing, token, pack, geo, log, classifier].iter().for_each(|target| target(&data));
    }
}
