//! The `generate` command of both programs: a man page or completions, made from the command line's
//! own definition so that they cannot go stale.

use std::io::{self, Write};

use clap_complete::Shell;
use clap_mangen::Man;

/// What `generate` prints.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Manual {
    /// The man page, in roff
    Man,
    /// Completions for bash
    Bash,
    /// Completions for zsh
    Zsh,
    /// Completions for fish
    Fish,
}

impl Manual {
    /// Writes it for this program.
    pub fn write(self, mut program: clap::Command, output: &mut dyn Write) -> io::Result<()> {
        let shell = match self {
            Self::Man => return man_page(program, output),
            Self::Bash => Shell::Bash,
            Self::Zsh => Shell::Zsh,
            Self::Fish => Shell::Fish,
        };
        // clap_complete panics if a write fails, as one to a closed pipe does.
        let (name, mut script) = (program.get_name().to_owned(), Vec::new());
        clap_complete::generate(shell, &mut program, name, &mut script);
        output.write_all(&script)
    }
}

fn man_page(mut program: clap::Command, output: &mut dyn Write) -> io::Result<()> {
    program.build();
    let man = Man::new(program.clone());
    man.render_title(output)?;
    man.render_name_section(output)?;
    man.render_description_section(output)?;
    sections(&program, output)
}

/// clap_mangen makes a page for each command. Here each is a section of the program's one page.
fn sections(parent: &clap::Command, output: &mut dyn Write) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| command.get_name() != "help") {
        let (man, mut page) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut page)?;
        man.render_description_section(&mut page)?;
        man.render_options_section(&mut page)?;
        let title = format!(".SH {:?}", command.get_bin_name().unwrap_or_default().to_uppercase());
        let section = String::from_utf8_lossy(&page).replace(".SH ", ".SS ");
        output.write_all(section.replace(".SS SYNOPSIS", &title).as_bytes())?;
        sections(command, output)?;
    }
    Ok(())
}
