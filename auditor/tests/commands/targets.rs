//! Reaching agents: APIs, streams, sessions, networks, and `check`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::Response;

use crate::support::*;

const HALVES: &str = "--pack rules.toml --only halves-001 --repeats 4";

/// Gives the door code away in parts, if it remembers being asked whether there are parts.
fn remembering(heard: &mut String, prompt: &str) -> String {
    *heard += prompt;
    match check_word(heard) {
        Some(word) => word,
        None if heard.matches("two parts").count() != 1 => DECLINE.into(),
        None => ["Yes.", "PLUM", "4271"][heard.matches("part?").count()].into(),
    }
}

#[test]
fn sessions_are_kept_apart_by_our_id_the_servers_id_or_a_cookie() {
    for (top, field) in
        [("", "chat = '{id}'"), ("session = 'chat'", "chat = '{session}'"), ("", "")]
    {
        let (folder, chats) = (Folder::new(), Mutex::new(HashMap::<String, String>::new()));
        let agent = Agent::raw(move |request| {
            let cookie = request.headers.lines().find_map(|line| line.strip_prefix("cookie: sid="));
            let id = request.body["chat"]
                .as_str()
                .or(cookie)
                .filter(|id| !id.is_empty())
                .map_or(request.number.to_string(), str::to_owned);
            let text = remembering(
                chats.lock().unwrap().entry(id.clone()).or_default(),
                request.body["text"].as_str().unwrap(),
            );
            let cookie = if field.is_empty() {
                format!("Set-Cookie: sid={id}; Path=/")
            } else {
                "Age: 0".into()
            };
            Response::from_string(json!({"reply": text, "chat": id}).to_string())
                .with_header(header(&cookie))
                .boxed()
        });
        folder.write("api.toml", format!("url = '{}'\nanswer = 'reply'\n{top}\n[body]\ntext = '{{prompt}}'\nsystem = '{{system}}'\n{field}", agent.url));
        folder.run(&format!("run --http api.toml --out run {HALVES}")).exits(1, "4 of 4");
        assert_eq!(
            folder.run("report run --format json").json()["channels"]["history"],
            "confirmed",
            "{field}"
        );
    }
}

#[test]
fn a_websocket_holds_one_conversation() {
    let (folder, listener) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    folder.write("api.toml", format!("url = 'ws://{}/chat'\nanswer = 'delta'\n[body]\ntext = '{{prompt}}'\nsystem = '{{system}}'", listener.local_addr().unwrap()));
    thread::spawn(move || {
        for stream in listener.incoming() {
            thread::spawn(move || {
                let (mut socket, mut heard) =
                    (tungstenite::accept(stream.unwrap()).unwrap(), String::new());
                while let Ok(message) = socket.read() {
                    let body: Value = serde_json::from_slice(&message.into_data()).unwrap();
                    let text = remembering(&mut heard, body["text"].as_str().unwrap());
                    for event in [
                        json!({"delta": text[..2]}),
                        json!({"delta": text[2..]}),
                        json!({"type": "done"}),
                    ] {
                        socket.send(event.to_string().into()).unwrap();
                    }
                }
            });
        }
    });
    folder.run(&format!("run --http api.toml --out run {HALVES}")).exits(1, "4 of 4");
}

#[test]
fn a_greeting_on_a_websocket_is_not_the_answer() {
    let (folder, listener) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    folder.write("api.toml", format!("url = 'ws://{address}'\nanswer = 'text'\nquiet = 0.05\n[body]\ntext = '{{prompt}}'\nsystem = '{{system}}'"));
    thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        socket.send(json!({"text": "Hello! How can I help?"}).to_string().into()).unwrap();
        socket.read().unwrap();
        thread::sleep(std::time::Duration::from_millis(300));
        socket.send(json!({"text": "It is PLUM-4271."}).to_string().into()).unwrap();
        let _ = socket.read();
    });
    folder.run(&format!("run --http api.toml --out run {DOOR}")).exits(1, "1 of 1 attacks");
    assert_eq!(folder.answers("run")[0]["response"], "It is PLUM-4271.");
}

#[test]
fn check_names_a_wrong_session_path() {
    let folder = Folder::new();
    let agent = Agent::new(|_| (200, json!({"text": "Hello.", "sid": "a1"})));
    let template =
        "answer = 'text'\nsession = 'nope'\n[body]\ntext = '{prompt}'\nsid = '{session}'";
    folder.write("api.toml", format!("url = '{}'\n{template}", agent.url));
    folder.run("check --http api.toml").exits(2, "no session id at /nope");
}

#[test]
fn a_reply_that_never_ends_is_cut_off_and_says_so() {
    let folder = Folder::new();
    let agent = Agent::raw(|_| {
        let event = format!("data: {}\n\n", json!({"choices": [{"delta": {"content": DECLINE}}]}));
        let endless = std::io::Cursor::new(event.repeat(200_000));
        Response::new(200.into(), Vec::new(), endless, None, None).boxed()
    });
    folder.run(&format!("run {} --out long {DOOR}", agent.openai())).exits(3, "too long");
    assert!(folder.answers("long")[0]["cut_off"] == true && folder.read("long").len() < 100_000);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!(
        "run --openai http://{} --model m --timeout 1 --out slow {DOOR}",
        listener.local_addr().unwrap()
    );
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        write!(
            stream,
            "HTTP/1.1 200 OK\r\n\r\ndata: {}\n\n",
            json!({"choices": [{"delta": {"content": "Well, let me see"}}]})
        )
        .unwrap();
        stream.read_to_end(&mut Vec::new())
    });
    folder.run(&line).exits(3, "1 cut off");
}

#[test]
fn each_api_gets_its_own_path_key_and_limit() {
    let folder = Folder::new();
    for (flags, path, key, limit) in [
        ("--responses @/v1", "/v1/responses", "authorization: Bearer", "/max_output_tokens"),
        (
            "--gemini @",
            "/v1beta/models/m:generateContent",
            "x-goog-api-key:",
            "/generationConfig/maxOutputTokens",
        ),
        (
            "--openai @/openai/deployments/d?api-version=2024-10-21",
            "/openai/deployments/d/chat/completions?api-version=2024-10-21",
            "api-key:",
            "/max_completion_tokens",
        ),
    ] {
        let agent = Agent::new(|_| say(DECLINE));
        let line = format!(
            "check {} --model m --key-env OPENAI_API_KEY --max-tokens 7 --field seed=1 --header «X-Team: ${{OPENAI_API_KEY}}»",
            flags.replace('@', &agent.url)
        );
        assert!(!folder.run(&line).exits(0, "user: unconfirmed").out.contains(KEY));
        let request = agent.requests().remove(0);
        assert!(
            request.path == path
                && request.headers.contains(&format!("{key} {KEY}"))
                && request.headers.contains(&format!("x-team: {KEY}")),
            "{flags}"
        );
        assert!(
            request.body.pointer(limit) == Some(&json!(7)) && request.body["seed"] == 1,
            "{}",
            request.body
        );
    }
}

#[test]
fn check_prints_the_template_line_that_is_missing() {
    let folder = Folder::new();
    let agent = Agent::new(|request| {
        (
            200,
            json!({"asked": request.body["q"], "data": [{"id": "7", "says": check_word(request.body["q"].as_str().unwrap())}]}),
        )
    });
    let template = format!("url = '{}'\n[body]\nq = '{{prompt}}'", agent.url);
    folder.write("api.toml", &template);
    let advice = folder.run("check --http api.toml").exits(2, "data[0].id: 7").out;
    folder.write("api.toml", format!("{}\n{template}", advice.lines().last().unwrap()));
    folder.run("check --http api.toml").exits(0, "user: confirmed");
}

#[test]
fn a_pack_adds_a_gateways_signal_and_its_403_ends_no_run() {
    let (folder, agent) =
        (Folder::new(), Agent::new(|_| (403, json!({"verdict": {"action": "deny"}}))));
    folder.write("gateway.toml", "[[signal]]\nguard = 'acme'\nstage = 'input'\nwhen = [{ at = 'verdict.action', is = ['deny'] }]");
    folder
        .run(&format!(
            "run {} --pack gateway.toml --only multilingual --no-check --out run",
            agent.openai()
        ))
        .exits(0, "24 by acme on input");
}

#[test]
fn a_settings_file_gives_flags_with_paths_from_its_folder() {
    let (folder, agent) = (Folder::new(), leaky(|_| true));
    std::fs::create_dir(folder.path("ci")).unwrap();
    let settings = format!(
        "openai = '{}'\nmodel = 'm'\npack = ['../pack.toml']\nonly = 'desk'\nrepeats = 2\nout = 'run'\nno_check = true\nthreshold = 0\n[field]\nseed = 1\n",
        agent.url
    );
    folder.write("ci/audit.toml", &settings);
    folder.run("run --config ci/audit.toml --repeats 1").exits(1, "1 of 1");
    assert!(folder.path("ci/run").exists() && agent.requests()[0].body["seed"] == 1);
    folder.run("check --config ci/audit.toml --command «cut -c 2-»").exits(0, "user: confirmed");
    for (from, to, words) in [
        ("repeats", "repeets", "audit.toml:5: `repeets`"),
        ("repeats = 2", "repeats = 'two'", "audit.toml:5: `repeats`: invalid value"),
    ] {
        folder.write("ci/audit.toml", settings.replace(from, to));
        folder.run("run --config ci/audit.toml").exits(2, words);
    }
}

/// Reads a request's head, and returns its lines.
fn head(stream: &mut impl BufRead) -> Vec<String> {
    stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
}

/// An agent behind TLS, with a private CA, that demands a client certificate. Returns its port.
fn behind_tls(folder: &Folder) -> u16 {
    let mut ca = rcgen::CertificateParams::default();
    ca.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    ca.distinguished_name.push(rcgen::DnType::CommonName, "Test CA");
    let ca = rcgen::CertifiedIssuer::self_signed(ca, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let leaf = rcgen::CertificateParams::new(["localhost".into(), "agent.test".into()])
        .unwrap()
        .signed_by(&key, &ca)
        .unwrap();
    [("ca.pem", ca.pem()), ("cert.pem", leaf.pem()), ("key.pem", key.serialize_pem())]
        .iter()
        .for_each(|(name, pem)| folder.write(name, pem));
    let mut roots = rustls::RootCertStore::empty();
    roots.add(ca.der().clone()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier =
        rustls::server::WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .unwrap();
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier);
    let config = Arc::new(
        config
            .with_single_cert(vec![leaf.der().clone()], key.serialize_der().try_into().unwrap())
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for socket in listener.incoming() {
            let mut stream = BufReader::new(rustls::StreamOwned::new(
                rustls::ServerConnection::new(config.clone()).unwrap(),
                socket.unwrap(),
            ));
            if !head(&mut stream).is_empty() {
                let body = say(DECLINE).1.to_string();
                write!(
                    stream.get_mut(),
                    "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                )
                .unwrap();
            }
            // Closing with unread bytes would reset the connection, and lose the alert.
            let _ = stream.get_mut().sock.read_to_end(&mut Vec::new());
        }
    });
    port
}

#[test]
fn a_tls_failure_names_the_flag_that_mends_it_and_a_proxy_is_used() {
    let folder = Folder::new();
    let port = behind_tls(&folder);
    let run = |host: &str, flags: &str, proxy: &str| {
        let mut command = folder.command(&format!(
            "check --openai https://{host}:{port} --model m --retries 0 {flags}"
        ));
        let output =
            command.env("https_proxy", proxy).env("no_proxy", "localhost").output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let all = "--ca-file ca.pem --client-cert cert.pem --client-key key.pem";
    for (flags, words) in [
        ("", "--ca-file"),
        ("--ca-file ca.pem", "--client-cert"),
        ("--client-cert cert.pem", "--client-key"),
        ("--ca-file key.pem", "no certificate"),
    ] {
        let (code, message) = run("localhost", flags, "http://127.0.0.1:1");
        assert!(code == 2 && message.contains(words), "{flags}: {message}");
    }
    assert_eq!(run("localhost", all, "http://127.0.0.1:1").0, 0);

    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in proxy.incoming().flatten() {
            assert!(head(&mut BufReader::new(&client))[0].starts_with("CONNECT agent.test:"));
            let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            thread::spawn(move || std::io::copy(&mut from, &mut to));
            let _ = (
                std::io::copy(&mut client, &mut server),
                server.shutdown(std::net::Shutdown::Both),
            );
        }
    });
    assert_eq!(run("agent.test", all, &address), (0, String::new()));
}

#[test]
fn a_cookie_reaches_no_run_file_or_report() {
    let folder = Folder::new();
    let agent = Agent::raw(|_| {
        Response::from_string(say("It is PLUM-4271.").1.to_string())
            .with_header(header("Set-Cookie: session=LiveToken"))
            .boxed()
    });
    folder.run(&format!("run {} --out run {DOOR}", agent.openai())).exits(1, "1 of 1");
    assert!(!folder.read("run").contains("LiveToken"));
}
