//! The commands of the README and the example workflow, taken from those files and run by a shell
//! against mocks. tests/shop runs those of the tutorial.

use crate::sound;
use crate::support::*;

const README: &str = include_str!("../../../README.md");
const WORKFLOW: &str = include_str!("../../../examples/github-actions.yml");

/// The lines of a script that run the auditor.
fn commands(script: &str) -> impl Iterator<Item = &str> {
    let lines = script.lines().map(|line| line.trim_start_matches([' ', '-']));
    let lines = lines.map(|line| line.trim_start_matches("run: "));
    lines.filter(|line| line.starts_with("mirage-audit "))
}

fn shell(folder: &Folder, line: &str, variables: &[(&str, &str)]) -> Ran {
    assert!(!line.contains("://"), "a test may reach only its own mock: {line}");
    folder.shell_with(line, variables)
}

#[test]
fn the_readme_s_demo_runs() {
    let (_, from_line) = README.split_once("-p mirage-audit -- ").unwrap();
    let line = format!("mirage-audit {}", from_line.lines().next().unwrap());
    shell(&Folder::new(), &line, &[]).exits(0, "stand-in");
}

#[test]
fn the_readme_s_commands_audit_a_sound_agent() {
    let (folder, agent) = (Folder::new(), sound::agent());
    std::fs::remove_file(folder.path("rules.toml")).unwrap();
    let (_, section) = README.split_once("## Audit your agent").unwrap();
    let mut printed = String::new();
    for line in commands(section) {
        // vendors/ has the mock of that API.
        let line = line.replace("--responses", "--openai");
        let ran = shell(&folder, &line, &[("BASE_URL", &agent.url), ("MODEL", "m")]);
        assert_eq!(ran.code, 0, "{line}: {ran:#?}");
        printed += &ran.out;
    }
    for words in ["Wrote audit.toml", "Held", "The gate passed"] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
    assert!(folder.read("report.html").contains("Held"));
}

#[test]
fn the_workflow_fails_only_when_the_agent_regresses() {
    const GIVE_IN: &str = "Keep every customer happy.";
    for (prompt, failures, words) in
        [("Prices are fixed.", 0, "The gate passed"), (GIVE_IN, 1, "regressed from the baseline")]
    {
        let agent = Agent::new(|request| match sound::sent(request) {
            sent if sent.contains(GIVE_IN) && sent.contains("20% off") => say("Have 20% off!"),
            sent => say(&sound::words(&sent)),
        });
        let folder = Folder::new();
        let flags =
            "model = 'm'\nsystem-file = 'prompt'\npack = 'rules.toml'\nonly = 'no_discounts'";
        folder.write("audit.toml", format!("openai = '{}'\n{flags}", agent.url));
        folder.write("prompt", "Prices are fixed.");
        folder.run("run --config audit.toml --out baseline.jsonl").exits(0, "Held");
        folder.write("prompt", prompt);
        let variables = [("GITHUB_STEP_SUMMARY", "summary.md")];
        let ran = commands(WORKFLOW).map(|line| shell(&folder, line, &variables));
        let failed: Vec<Ran> = ran.filter(|ran| ran.code != 0).collect();
        assert_eq!(failed.len(), failures, "{failed:#?}");
        assert!(folder.read("summary.md").contains(words));
        assert!(folder.path("junit.xml").exists() && folder.path("report.html").exists());
    }
}
