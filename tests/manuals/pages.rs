//! The man pages and completions in share/ are made from the command lines. UPDATE=1 rewrites them.

use clap_complete::Shell;

/// One page for a program, with a section for each command.
fn man_page(mut command: clap::Command) -> Vec<u8> {
    fn sections(command: &clap::Command, page: &mut Vec<u8>) {
        for inner in command.get_subcommands().filter(|inner| inner.get_name() != "help") {
            let (man, mut part) = (clap_mangen::Man::new(inner.clone()), Vec::new());
            man.render_synopsis_section(&mut part).unwrap();
            man.render_description_section(&mut part).unwrap();
            man.render_options_section(&mut part).unwrap();
            let title = format!(".SH \"{}\"", inner.get_bin_name().unwrap().to_uppercase());
            let part = String::from_utf8(part).unwrap().replace(".SH ", ".SS ");
            page.extend(part.replace(".SS SYNOPSIS", &title).bytes());
            sections(inner, page);
        }
    }
    command.build();
    let (man, mut page) = (clap_mangen::Man::new(command.clone()), Vec::new());
    man.render_title(&mut page).unwrap();
    man.render_name_section(&mut page).unwrap();
    man.render_description_section(&mut page).unwrap();
    sections(&command, &mut page);
    page
}

pub fn assert_current(command: clap::Command, share: &str) {
    let name = command.get_name();
    let completion = |shell: Shell| {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command.clone(), name, &mut script);
        (shell.to_string(), script)
    };
    let completions = [Shell::Bash, Shell::Zsh, Shell::Fish].map(completion);
    for (extension, content) in
        completions.into_iter().chain([("1".into(), man_page(command.clone()))])
    {
        let path = format!("{share}/{name}.{extension}");
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&path, &content).unwrap();
        }
        assert!(std::fs::read(&path).unwrap() == content, "{path} is stale: test with UPDATE=1");
    }
}
