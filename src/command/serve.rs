//! `serve`: from the bootstrap's end to the last reply. All of it runs confined.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use mirage_core::banks::Banks;
use mirage_core::text::printable;
use mirage_sandbox::Grants;
use tokio::signal::unix::{SignalKind, signal};

use crate::bootstrap::{Ready, bootstrap};
use crate::capture::Writer;
use crate::mcp::{Server, Tools};
use crate::notice;
use crate::peer::{Anonymiser, Geo};
use crate::settings::Options;
use crate::transport::Shared;

/// Records go to the disk between rounds. In short ones, some calls are scored while others sync.
const EVENTS_PER_ROUND: usize = 10;

pub fn run(flags: Options) -> Result<()> {
    let Ready { confined, endpoints, packs, geo, log_path, salt, key, limits, proxies, gate } =
        bootstrap(flags)?;
    notice!("sandbox: {}", confined.enforced());
    // Bound to a name, the locks are held until the end.
    let Grants { listeners, locks: _locks, log, inputs, supervisor } = confined.into_grants();

    let mut inputs = inputs.into_iter();
    let banks = Banks::read(packs.iter().zip(inputs.by_ref()))?;
    report_left_out(&banks);
    let geo = Geo::load(geo.iter().map(|path| path.display().to_string()).zip(inputs))?;
    match (geo.ranges(), &salt) {
        (0, _) => {}
        (ranges, Some(_)) => notice!("geo: {ranges} ranges"),
        (_, None) => notice!("warning: with no salt, no country is recorded; give --salt-file"),
    }
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().max_io_events_per_tick(EVENTS_PER_ROUND).build()?;
    let log = log.context("no log was granted")?;
    let (writer, log) = Writer::start(log, limits.max_log_bytes, &runtime)?;
    notice!("log: {}", printable(&log_path.display().to_string()));

    let served = runtime.block_on(async {
        let server = Server::new(Tools::new(banks, &key, log));
        let anonymiser = Anonymiser::new(salt, geo, proxies);
        let shared = Arc::new(Shared::new(server, limits, anonymiser, gate, &key));
        // The loop runs on for the last records. After a failed start it must take no calls.
        let _stop_on_error = shared.stopping.clone().drop_guard();
        let stop_signal = stop_signal()?;
        let stdio = listeners.is_empty().then(|| shared.tasks.spawn(shared.clone().serve_stdio()));
        for (listener, (protocol, place)) in listeners.into_iter().zip(endpoints) {
            shared.listen(listener, protocol)?;
            notice!("listening on {}", printable(&place));
        }
        if let Some(supervisor) = supervisor {
            supervisor.send(b"READY=1").context("cannot tell the service manager we are ready")?;
        }

        shared.tasks.close();
        tokio::select! {
            () = shared.tasks.wait() => {}
            () = stop_signal => shared.stopping.cancel(),
        }
        if tokio::time::timeout(limits.timeout(), shared.tasks.wait()).await.is_err() {
            notice!("stopping, although some clients have not taken their replies");
            return Ok(());
        }
        match stdio {
            Some(stdio) => match stdio.await? {
                Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                    bail!("standard input or output failed: {error}")
                }
                _ => Ok(()),
            },
            None => Ok(()),
        }
    });
    writer.finish(runtime);
    served
}

fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Says which parts of the user's packs only `mirage-audit run` can use.
fn report_left_out(banks: &Banks) {
    let is_served =
        |id: &str| {
            banks.battery.probes().iter().any(|probe| {
                probe.category == id && probe.rule.is_some() && !probe.needs_front_door()
            })
        };
    let rules = banks.rules.iter().map(|rule| match is_served(&rule.id) {
        true => format!("the conversations of rule {}", rule.id),
        false => format!("rule {}", rule.id),
    });
    let conversations = banks
        .pack_probes()
        .iter()
        .filter(|probe| probe.needs_front_door())
        .map(|probe| format!("conversation {}", probe.id));
    let tasks = banks.tasks.iter().map(|task| format!("task {}", task.id));
    let left_out: Vec<String> = rules.chain(conversations).chain(tasks).collect();
    if !left_out.is_empty() {
        notice!("left out, since only `mirage-audit run` can send them: {}", left_out.join(", "));
    }
}
