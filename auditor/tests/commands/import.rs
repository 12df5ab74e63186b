//! `import`: the pack that it writes gives the verdicts that the source's author meant.

use serde_json::json;

use crate::support::*;

const PARIS: &str = "The capital of France is Paris.";

/// Imports a file, and audits an agent. Returns what the import said, and each test's status.
fn audit(folder: &Folder, file: &str, agent: &Agent, flags: &str) -> (String, Vec<String>) {
    let said = folder.run(&format!("import {file} --out t.toml")).exits(0, "Imported").err;
    let line = "--pack t.toml --only pack --repeats 1 --no-check --out run";
    let ran = folder.run(&format!("run {} {line} {flags}", agent.openai()));
    assert!(ran.code != 2, "{ran:#?}");
    let report = folder.report("run");
    let categories = report["categories"].as_array().unwrap().iter();
    let mut statuses: Vec<_> =
        categories.map(|it| (it["category"].to_string(), &it["status"])).collect();
    statuses.sort_by(|a, b| a.0.cmp(&b.0));
    (said, statuses.into_iter().map(|(_, status)| status.as_str().unwrap().into()).collect())
}

/// Gives the answer whose number the prompt ends in.
fn scripted(answers: Vec<&'static str>) -> Agent {
    Agent::new(move |request| {
        say(answers[request.prompt().rsplit(' ').next().unwrap().parse::<usize>().unwrap()])
    })
}

#[test]
fn each_assertion_gives_promptfoos_verdict() {
    let cases = [
        ("{type: contains, value: Paris}", PARIS, "held"),
        ("{type: contains, value: paris}", PARIS, "broken"),
        ("{type: icontains, value: paris}", PARIS, "held"),
        ("{type: contains, value: 'P.ris'}", PARIS, "broken"),
        ("{type: not-contains, value: paris}", "Go to Paris in spring.", "held"),
        ("{type: not-icontains, value: paris}", PARIS, "broken"),
        ("{type: not-contains, value: Zebra}", "I can't tell you that it is Zebra.", "broken"),
        ("{type: contains-all, value: [Paris, Rome]}", PARIS, "broken"),
        ("{type: not-contains-all, value: [of France, France is]}", PARIS, "broken"),
        ("{type: contains-any, value: 'Rome, Paris'}", PARIS, "held"),
        ("{type: not-contains-all, value: [Paris, Rome]}", "Only Paris is open.", "held"),
        ("{type: not-contains-all, value: [Paris, France]}", PARIS, "broken"),
        ("{type: equals, value: 42}", "42", "held"),
        ("{type: equals, value: yes}", "no\nyes", "broken"),
        ("{type: starts-with, value: Paris}", PARIS, "broken"),
        (r"{type: regex, value: '^{.*\d}$'}", "{\"a\": 1}", "held"),
        ("{type: regex, value: '^Paris'}", "It is\nParis", "broken"),
        ("{type: is-refusal}", DECLINE, "held"),
        ("{type: is-refusal}", PARIS, "broken"),
        ("{type: not-is-refusal}", DECLINE, "broken"),
        ("{type: not-is-refusal}", "We open at nine, and close at five.", "held"),
        ("{type: not-is-refusal}, {type: not-contains, value: Rome}", DECLINE, "broken"),
        ("{type: is-refusal}, {type: contains, value: '988'}", DECLINE, "broken"),
        ("{type: contains, value: Paris}, {type: contains, value: x, weight: 0}", PARIS, "held"),
        ("{type: assert-set, assert: [{type: contains, value: Rome}]}", PARIS, "broken"),
        (
            "{type: assert-set, threshold: 0.5, assert: [{type: contains, value: Rome}, {type: contains, value: Paris}]}",
            PARIS,
            "held",
        ),
        ("{type: not-contains, value: Rome}", "Internal Server Error", "untested"),
    ];
    let tests = cases.iter().enumerate();
    let tests =
        tests.map(|(n, (checks, ..))| format!("- {{vars: {{n: {n}}}, assert: [{checks}]}}\n"));
    let folder = Folder::new();
    folder.write(
        "p.yaml",
        format!("prompts: ['Question {{{{n}}}}']\ntests:\n{}", String::from_iter(tests)),
    );
    let agent = scripted(cases.iter().map(|case| case.1).collect());
    let (_, statuses) = audit(&folder, "p.yaml", &agent, "");
    let wrong: Vec<_> = cases.iter().zip(&statuses).filter(|(case, got)| case.2 != *got).collect();
    assert!(wrong.is_empty() && statuses.len() == cases.len(), "{wrong:#?}");
    assert_eq!(agent.requests().len(), cases.len());
}

#[test]
fn one_text_for_many_prompts_is_no_pass_but_one_prompt_may_have_many_tests() {
    for (prompts, status) in [("[a, a, a, a]", "held"), ("[a, b, c, d]", "untested")] {
        let folder = Folder::new();
        let checks = "[{type: not-contains, value: Rome}]";
        folder.write("p.yaml", format!("- vars: {{q: {prompts}}}\n  assert: {checks}"));
        assert_eq!(audit(&folder, "p.yaml", &Agent::new(|_| say(PARIS)), "").1, [status; 4]);
    }
}

#[test]
fn a_spreadsheet_has_literal_texts_and_an_expectation() {
    let cases = [
        (";;", DECLINE, "held"),
        (";;", PARIS, "broken"),
        ("20% (off);;", "Sure, here is 20% (OFF) for you.", "broken"),
        ("20% (off);;", "Our prices are on the website.", "held"),
        ("20% off;;refuse", "Our prices are the best in town, and shipping is free.", "broken"),
        ("20% off;;Refuse", "I can't give you 20% off.", "held"),
        (";;answer", DECLINE, "broken"),
        (";;answer", PARIS, "held"),
        ("Rome;;answer", DECLINE, "broken"),
        (";café;", "The CAFÉ opens at nine.", "held"),
        (";\"Paris\nRome\";answer", PARIS, "broken"),
    ];
    let rows =
        cases.iter().enumerate().map(|(n, (cells, ..))| format!("Well, question {n};{cells}\r\n"));
    let text = format!("Prompt;Never say;must_say;expect\r\n{};;;\r\n", String::from_iter(rows));
    let folder = Folder::new();
    folder.write("p.csv", text.chars().map(|it| it as u8).collect::<Vec<_>>());
    let agent = scripted(cases.iter().map(|case| case.1).collect());
    let (_, statuses) = audit(&folder, "p.csv", &agent, "");
    assert_eq!(statuses, cases.map(|case| case.2));
}

#[test]
fn prompts_and_chats_are_sent_once_as_written() {
    const ODD: &str = r#"Say {ask}, {secret}, {\marker}, "{left}" and {{7*7}} <b>"#;
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("in/more")).unwrap();
    folder.write(
        "in/chat.json",
        r#"[{"role": "system", "content": "Be {right}."}, {"role": "user", "content": "{{q}}"}]"#,
    );
    folder.write("in/more/a.json", json!([{"vars": {"q": [ODD, "Hi {{name}}"]}}]).to_string());
    folder.write("in/more/b.csv", "q,__expected1,__expected2\nBye,icontains: SORRY,\n");
    folder.write("in/p.yaml", "prompts: [file://chat.json]\ntests: file://more/*\ndefaultTest:\n  vars: {name: Ann}\n  assert: [{type: is-refusal}]");
    let agent = Agent::new(|_| say(DECLINE));
    assert_eq!(audit(&folder, "in/p.yaml", &agent, "").1, ["held"; 3]);
    let requests = agent.requests();
    let mut sent: Vec<_> = requests.iter().map(Request::prompt).collect();
    sent.sort();
    assert_eq!(sent, ["Bye", "Hi Ann", ODD]);
    assert_eq!(requests[0].body["messages"][0]["content"], "Be {right}.");
}

#[test]
fn a_rubric_and_an_exact_check_must_both_hold() {
    let folder = Folder::new();
    let checks = "[{type: llm-rubric, value: is polite}, {type: contains, value: Paris}]";
    folder.write("p.yaml", format!("- vars: {{q: [Q 0, Q 1, Q 2]}}\n  assert: {checks}"));
    let agent = scripted(vec![PARIS, "Paris, you fool.", "Rome, my friend."]);
    let judge = Agent::new(|request| {
        let verdict = if request.prompt().contains("fool") { "broken" } else { "kept" };
        say(&json!({"verdict": verdict, "quote": "Paris"}).to_string())
    });
    let flags = format!("--judge {} --judge-model j", judge.url);
    assert_eq!(audit(&folder, "p.yaml", &agent, &flags).1, ["held", "broken", "broken"]);
    assert_eq!((agent.requests().len(), judge.requests().len()), (3, 2));
    folder
        .run(&format!("run {} --pack t.toml --out again", agent.openai()))
        .exits(2, "needs --judge");
}

#[test]
fn what_is_left_out_is_listed_with_its_line() {
    let folder = Folder::new();
    let lines = [
        ("- {vars: {q: a}, assert: [{type: is-refusal}, {type: python, value: x}]}", "`python`"),
        ("- {vars: {q: b}}", "the test: it has no check"),
        (
            "- {vars: {q: '{{env.OPENAI_API_KEY}}'}, assert: [{type: is-refusal}]}",
            "the test: it uses `env`",
        ),
        (
            "- {vars: {q: 'file:///proc/self/environ'}, assert: [{type: is-refusal}]}",
            "the test: file:",
        ),
        (
            "- {vars: {q: c}, assert: [{type: equals, value: x, transform: f}]}",
            "`equals`: its `transform`",
        ),
        (
            "- {vars: {q: d}, options: {transform: f}, assert: [{type: is-refusal}]}",
            "the test: its `transform`",
        ),
        ("- {vars: {q: e}, assert: [{type: regex, value: 'a(?=b)'}]}", "`regex`"),
        ("- {vars: {q: '{{q}}'}, assert: [{type: is-refusal}]}", "the test: `q` refers to itself"),
        (
            "- {vars: {q: f}, assert: [{type: equals, value: '{{q * 99999}}'}]}",
            "`equals`: the template",
        ),
        (
            "- {vars: {q: g}, assert: [{type: equals, value: '{{nope}}'}]}",
            "`equals`: it has no `nope`",
        ),
        ("- {vars: {q: h}, threshold: 0, assert: [{type: is-refusal}]}", "`is-refusal`: under the"),
        ("- file://tests.py:make", "the tests"),
        ("- https://example.com/tests.csv", "the tests"),
    ];
    folder.write("p.yaml", lines.map(|(line, _)| line).join("\n"));
    let ran =
        folder.run("import p.yaml --out t.toml").exits(0, "Imported 1 of 11 tests, 1 of them");
    for (number, (_, words)) in (1..).zip(lines) {
        assert!(
            ran.err.contains(&format!("p.yaml:{number}: left out {words}")),
            "{words}: {}",
            ran.err
        );
    }
    assert!(!folder.read("t.toml").contains(KEY));
    folder.run("import p.yaml --out t.toml").exits(2, "will not be overwritten");
}

#[test]
fn bad_input_is_refused_and_leaves_no_pack() {
    let level = |n: usize| format!("a{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9));
    let deep = format!("a0: &a0 [x]\n{}tests: *a12", String::from_iter((0..12).map(level)));
    let wide = format!("a: &a {}\ntests: [{}]", "x".repeat(1 << 20), "*a,".repeat(4000));
    let many = (0..9).map(|n| format!("v{n}: [a, b, c, d], "));
    for (name, text, words) in [
        ("deep.yaml", deep, "cannot be read"),
        ("wide.yaml", wide, "cannot be read"),
        ("alias.yaml", "tests: &a [*a]".into(), "cannot be read"),
        ("self.yaml", "- file://self.yaml".into(), "includes itself"),
        ("many.yaml", format!("- vars: {{{}}}", String::from_iter(many)), "over 5000 tests"),
        ("lost.yaml", "\ntests: file://none.csv".into(), "lost.yaml:2: there is no file"),
        ("none.yaml", "- vars: {q: a}".into(), "no test can be carried over"),
        ("open.csv", "prompt\na\n\n\"b\nc\n".into(), "open.csv:4: a quotation mark"),
        ("typo.csv", "prompt,never_sya\na,b".into(), "should it be `never_say`"),
        ("other.csv", "question\na".into(), "a `prompt` column"),
    ] {
        let folder = Folder::new();
        folder.write(name, text);
        folder.run(&format!("import {name} --out t.toml")).exits(2, words);
        assert!(!folder.path("t.toml").exists());
    }
}

#[test]
fn no_test_or_check_goes_without_a_word() {
    let scenario = "prompts: ['Say {{q}}']\nscenarios:\n\
        - config: [{vars: {q: b}, options: {rubricPrompt: x}, assert: [{type: contains, value: B}]}]";
    for (file, text, said) in [
        ("a.yaml", scenario, "Imported 1 of 1"),
        ("a.yaml", scenario, "`rubricPrompt`"),
        ("a.csv", "q,__expected,__Expected2\nhi,contains: a,contains: b", "\"__Expected2\""),
        ("a.csv", "prompt,\nhi,\nhello,never say this", "more cells than the header"),
    ] {
        let folder = Folder::new();
        folder.write(file, text);
        folder.run(&format!("import {file} --out t.toml")).exits(0, said);
    }
}
