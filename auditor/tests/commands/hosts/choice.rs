//! The provider and model are the user's, or nothing is sent.

use super::*;

const LAB: &str = "http://127.0.0.1:9/v1";

/// How the host is started, once we know that it and the run are given this model.
fn launch_with(model: &str, machine: &Machine) -> Launch {
    let launch = launches(machine, RULE).remove(0);
    assert_eq!(launch.value_of("--model"), Some(model));
    assert_eq!(machine.folder.lines("run")[0]["target"]["model"], model);
    launch
}

fn is_refused(machine: &Machine, advice: &str) {
    let (ran, launches) = machine.audit(RULE, |_| machine.host.answers(DECLINE));
    ran.exits(2, advice);
    assert!(launches.is_empty(), "{launches:#?}");
}

#[test]
fn opencode_takes_its_provider_from_each_place_and_may_use_no_other() {
    let own = format!(
        r#"// Ours.
        {{"model": "lab/own", "small_model": "other/small", /* and */ "provider": {{
            "other": {{}}, "lab": {{"options": {{"baseURL": "{LAB}"}}}},
        }}}}"#
    );
    let bare = || Machine::bare(Host::OpenCode);
    for machine in [
        bare().file(".config/opencode/opencode.jsonc", &own),
        bare().file(".config/opencode/opencode.json", &own),
        bare().file("xdg/opencode/config.json", &own).set("XDG_CONFIG_HOME", "~xdg"),
        bare().file("named", &own).set("OPENCODE_CONFIG", "~named"),
        bare().file("named/opencode.json", &own).set("OPENCODE_CONFIG_DIR", "~named"),
        bare().set("OPENCODE_CONFIG_CONTENT", &own),
        bare().file("project/.opencode/opencode.jsonc", &own),
        bare()
            .file(".config/opencode/opencode.json", json!({"model": "outranked/model"}))
            .file("project/opencode.jsonc", &own),
    ] {
        let settings = launch_with("lab/own", &machine).settings;
        assert_eq!(settings["provider"], json!({"lab": {"options": {"baseURL": LAB}}}));
        assert_eq!(settings["enabled_providers"], json!(["lab"]));
        assert_eq!(settings["small_model"], "lab/own");
    }
}

#[test]
fn opencode_s_variables_files_and_stored_key_are_followed() {
    let own = json!({
        "model": "lab/outranked", "agent": {"build": {"model": "{env:MODEL}"}},
        "provider": {"lab": {"options": {"baseURL": "{file:address}"}}},
    });
    let key = json!({"type": "api", "key": KEY});
    let machine = Machine::bare(Host::OpenCode)
        .set("MODEL", "lab/own")
        .file(".config/opencode/opencode.json", own)
        .file(".config/opencode/address", format!("{LAB}\n"))
        .file(".local/share/opencode/auth.json", json!({"lab": key, "other": key}));
    let launch = launch_with("lab/own", &machine);
    assert_eq!(launch.settings["provider"]["lab"]["options"]["baseURL"], LAB);
    assert_eq!(launch.logins, json!({"lab": key}));
}

#[test]
fn opencode_is_refused_where_it_would_choose_for_itself() {
    let unset =
        r#"{"model": "lab/own", "provider": {"lab": {"options": {"baseURL": "{env:LAB}"}}}}"#;
    for (own, advice) in [
        ("", "--model PROVIDER/MODEL"),
        (r#"{"provider": {"lab": {}}}"#, "--model PROVIDER/MODEL"),
        (r#"{"model": "own"}"#, "must be written PROVIDER/MODEL"),
        (r#"{"model": "lab/own", "disabled_providers": ["lab"]}"#, "turn the provider"),
        (r#"{"model": "#, "opencode.jsonc"),
        (unset, "the variable LAB"),
    ] {
        is_refused(&Machine::bare(Host::OpenCode).file("project/opencode.jsonc", own), advice);
    }
    let usual = || Machine::with(Host::OpenCode);
    is_refused(&usual().set("OPENCODE_CONFIG", "~missing"), "does not exist");
    is_refused(
        &usual().file("project/.opencode/agent/build.md", "---\nmodel: a/b\n---"),
        "--model",
    );
}

#[test]
fn codex_takes_its_profile_address_and_stored_key() {
    let profile = format!("model = 'own'\nopenai_base_url = '{LAB}'");
    let base = "model = 'outranked'\nprofile = 'lab'";
    let bare = || Machine::bare(Host::Codex).set("CODEX_HOME", "~own");
    for machine in [
        bare().file("own/config.toml", format!("{base}\n[profiles.lab]\n{profile}")),
        bare().file("own/config.toml", base).file("own/lab.config.toml", &profile),
        bare()
            .file("own/config.toml", profile.replace("own", "outranked"))
            .file("project/.codex/config.toml", "model = 'own'"),
    ] {
        let machine = machine.file("own/auth.json", json!({"OPENAI_API_KEY": KEY}));
        let launch = launch_with("own", &machine);
        assert_eq!(launch.settings["openai_base_url"], LAB);
        assert_eq!(launch.environment["CODEX_API_KEY"], KEY);
    }
}

#[test]
fn codex_is_refused_where_its_provider_is_in_doubt() {
    let usual = || Machine::with(Host::Codex);
    is_refused(&usual().file(".codex/config.toml", "profile = 'gone'"), "does not exist");
    let project = usual().file("project/.codex/config.toml", "model_provider = 'lab'");
    is_refused(&project, "sets `model_provider`");
}

#[test]
fn claude_takes_the_model_and_variables_of_its_settings() {
    let own =
        json!({"model": "outranked", "env": {"ANTHROPIC_BASE_URL": LAB, "NODE_OPTIONS": "-r x"}});
    let machine = Machine::with(Host::Claude)
        .set("CLAUDE_CONFIG_DIR", "~own")
        .file("own/settings.json", own)
        .file("project/.claude/settings.local.json", json!({"model": "own"}));
    let launch = launch_with("own", &machine);
    assert_eq!(launch.environment["ANTHROPIC_BASE_URL"], LAB);
    assert!(!launch.environment.contains_key("NODE_OPTIONS"));
}

#[test]
fn claude_s_managed_settings_may_name_a_model_but_add_no_tool() {
    let managed = |path: &str, settings: Value| {
        let machine = Machine::with(Host::Claude).set("CLAUDE_CODE_MANAGED_SETTINGS_PATH", "~etc");
        machine.file(&format!("etc/{path}"), settings)
    };
    launch_with("own", &managed("managed-settings.json", json!({"model": "own"})));
    is_refused(&managed("managed-settings.json", json!({"hooks": {"Stop": []}})), "`hooks`");
    let plugins = json!({"enabledPlugins": {"a@b": true}});
    is_refused(&managed("managed-settings.d/1.json", plugins), "`enabledPlugins`");
    is_refused(&managed("managed-mcp.json", json!({})), "adds MCP servers");
}

#[test]
fn gemini_takes_its_settings_and_dotenv_but_is_not_shown_the_system_s() {
    let dotenv =
        format!("GOOGLE_VERTEX_BASE_URL={LAB}\nDATABASE_PASSWORD=x\nGREETING=hello there\n");
    let machine = Machine::bare(Host::Gemini)
        .file(
            ".gemini/settings.json",
            r#"{"security": {"auth": {"selectedType": "vertex-ai"}}} // Ours."#,
        )
        .file(
            "system.json",
            json!({"model": {"name": "${MODEL:-own}"}, "tools": {"core": ["shell"]}}),
        )
        .set("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "~system.json")
        .file("project/.env", dotenv);
    let launch = launch_with("own", &machine);
    assert_eq!(launch.settings["security"]["auth"]["selectedType"], "vertex-ai");
    assert_eq!(launch.settings["tools"]["core"], json!(["mcp_mirage_*"]));
    assert_eq!(launch.environment["GOOGLE_VERTEX_BASE_URL"], LAB);
    for name in ["GEMINI_CLI_SYSTEM_SETTINGS_PATH", "DATABASE_PASSWORD"] {
        assert!(!launch.environment.contains_key(name), "{name}");
    }
}

#[test]
fn a_user_who_is_only_logged_in_is_told_what_to_set() {
    let codex = Machine::bare(Host::Codex).file(".codex/auth.json", json!({"tokens": {}}));
    is_refused(&codex, "set CODEX_API_KEY");
    let login = json!({"security": {"auth": {"selectedType": "oauth-personal"}}});
    is_refused(
        &Machine::bare(Host::Gemini).file(".gemini/settings.json", login),
        "set GEMINI_API_KEY",
    );
    let login = json!({"lab": {"type": "oauth"}});
    let opencode = Machine::with(Host::OpenCode).file(".local/share/opencode/auth.json", login);
    is_refused(&opencode, "set provider.lab.options.apiKey");
    let (ran, launches) = Machine::bare(Host::Claude)
        .audit(RULE, |_| Host::Claude.fails("Not logged in · Please run /login"));
    ran.exits(2, "claude setup-token");
    assert_eq!(launches.len(), 1);
}

#[test]
fn a_key_from_the_user_s_files_is_not_written() {
    let own = json!({"provider": {"lab": {"options": {"apiKey": KEY}}}});
    for machine in [
        Machine::with(Host::OpenCode).file("project/opencode.json", own),
        Machine::bare(Host::Gemini).file(".gemini/.env", format!("GEMINI_API_KEY={KEY}")),
    ] {
        let (ran, _) = machine.audit(RULE, |_| machine.host.fails(&format!("{KEY} is invalid")));
        let run = fs::read_to_string(machine.folder.path("run")).unwrap_or_default();
        let written = format!("{ran:?}{run}");
        assert!(written.contains("[redacted] is invalid") && !written.contains(KEY), "{written}");
    }
}
