//! `import`: promptfoo's tests or a spreadsheet in, a pack out.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mirage_core::banks::{Banks, Source};

use crate::files::{emit, inert};
use crate::import::Import;
use crate::{Exit, notice};

#[derive(clap::Args)]
pub struct Arguments {
    /// A promptfoo config or tests file, or a CSV with a `prompt` column
    file: PathBuf,
    /// The pack to write. It must not exist yet
    #[arg(long, value_name = "PACK.toml")]
    out: PathBuf,
}

pub fn run(Arguments { file, out }: &Arguments) -> Result<Exit> {
    let name = out.display().to_string();
    ensure!(out.symlink_metadata().is_err(), "{name} exists, and will not be overwritten");
    let import = Import::read(file)?;
    import.omissions().for_each(|omission| notice!("{omission}"));
    let text = import.pack(&out.file_stem().unwrap_or_default().to_string_lossy())?;
    let pack = [Source { name: name.clone(), text }];
    Banks::load_for_front_door(&pack).context("the pack would not load, so it was not written")?;
    create(out, &pack[0].text).with_context(|| format!("cannot write {name}"))?;
    let judge = if import.needs_judge() { " --judge BASE_URL --judge-model M" } else { "" };
    let summary = format!(
        "{}\nTo send them: mirage-audit run --pack {name} --only pack --repeats 1{judge} ...\n",
        import.summary()
    );
    emit(None, &inert(&summary))?;
    Ok(Exit::Fine)
}

/// Half a pack might load, and would test less than it seems to.
fn create(path: &Path, text: &str) -> std::io::Result<()> {
    File::create_new(path)?.write_all(text.as_bytes()).inspect_err(|_| {
        _ = std::fs::remove_file(path);
    })
}
