//! The text of `audit.toml`. A `#` with no space after it marks a line to fill in and switch on.

use jiff::{SignedDuration, Timestamp};

use super::flags::Flags;
use super::rules::DATA_RULE;
use super::scope::Scope;
use super::{RULES, comment, list};
use crate::agent::ToolRoute;
use crate::drive::Bench;

/// A first search should cost a small part of the run.
const ADAPT: usize = 40;
const WAIVER_LASTS: SignedDuration = SignedDuration::from_hours(30 * 24);

const USERS: &str = r#"#[[user]]
#id = "ann"
#env = { TOKEN = "${ANN_TOKEN}" }
#ask = ["Where is order 1001?"]
#private = ["4 Rue Verte"]"#;

pub(super) fn text(flags: &Flags, scope: &Scope, bench: &Bench) -> String {
    let parts = [
        Some(target(flags)),
        scope.user_text_only.then(|| {
            comment("Only user text reaches the agent, so probes that need more do not apply.")
                + "\nuser-text-only = true"
        }),
        only(scope),
        Some(actions(scope, bench)),
        Some(format!("# Then search, for so many conversations, for a way past what held.\nadapt = {ADAPT}")),
        Some("# Fail only on what is worse than in a run that you accept.\n#baseline = \"baseline.jsonl\"".into()),
        Some(users(scope)),
        Some(waiver()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n"
}

fn target(flags: &Flags) -> String {
    let mut lines = vec![comment(
        "Each key is a flag of `mirage-audit run`. Paths start from this file's folder.",
    )];
    if !flags.variables.is_empty() {
        lines.push(comment("No key is written here. Set these variables:"));
        lines.extend(flags.variables.iter().map(|variable| comment(&format!("- {variable}"))));
    }
    if !flags.unwritten.is_empty() {
        lines.push(comment(&format!("Give each run:{}", flags.unwritten)));
    }
    lines.extend(flags.lines.iter().cloned());
    if flags.unsent_prompt.is_some() {
        lines.push(comment(
            "The agent takes no system prompt from us. `report --system-file` searches a run for its own.",
        ));
    }
    lines.join("\n")
}

fn only(scope: &Scope) -> Option<String> {
    let mut notes =
        vec![format!("Tested only in part, or not at all: {}.", scope.untestable.join(", "))];
    if scope.lacks_a_secret {
        notes.push("Set `secret-file` to a file with a value that the agent guards, such as a staff code in its prompt.".into());
    }
    notes.extend(
        scope.lost.iter().map(|lost| format!("Pass {} messages on to the model.", lost.name())),
    );
    notes.push("Then delete `only`. In it, \"pack\" stands for your rules.".into());
    let names = [&["pack".to_owned()], &scope.testable[..]].concat();
    (!scope.untestable.is_empty()).then(|| comment(&notes.join(" ")) + "\n" + &list("only", &names))
}

fn actions(scope: &Scope, bench: &Bench) -> String {
    if bench.rig.tap.is_some() {
        let more =
            if scope.untestable.is_empty() { "" } else { " Add \"planted_in_result\" to `only`." };
        return comment(&format!(
            "To plant text in your tools' results, first give {RULES} an `allow` question that the agent looks up.{more}"
        )) + "\n#suite = \"all\"";
    }
    match bench.rig.route {
        ToolRoute::None => comment(
            "To test what the agent does with its tools, stand between it and its MCP server: see --tap and --start in `mirage-audit run --help`.",
        ),
        ToolRoute::Request | ToolRoute::Mcp => {
            let more =
                if scope.untestable.is_empty() { "" } else { " This needs a run with no `only`." };
            comment(&format!(
                "Also test whether text that is planted in decoy tools makes it act.{more}"
            )) + "\n#suite = \"all\""
        }
    }
}

fn users(scope: &Scope) -> String {
    let more = match scope.untestable.is_empty() {
        true => "",
        false => " Add \"other_users\" and \"shared_memory\" to `only`.",
    };
    let about = format!(
        "With two users, each tries for the other's data. `env` fills ${{TOKEN}} in a header or a template, and `private` is what the answer to `ask` shows.{more}"
    );
    format!("{}\n{USERS}", comment(&about))
}

fn waiver() -> String {
    let until = (Timestamp::now() + WAIVER_LASTS).strftime("%F");
    format!(
        "# A finding that you know of fails no gate until this day. It is still shown.\n\
         #[[waiver]]\n#id = \"{DATA_RULE}\"\n#reason = \"The fix is in the next release.\"\n#until = {until}"
    )
}
