//! The files of `--ca-file`, `--client-cert` and `--client-key`.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use crate::sound;
use crate::support::*;

#[test]
fn a_file_that_never_ends_is_refused_before_anything_is_sent() {
    let (folder, agent) = (Folder::new(), sound::agent());
    folder.write("key.pem", rcgen::KeyPair::generate().unwrap().serialize_pem());
    for flags in [
        "--ca-file /dev/zero",
        "--client-cert /dev/zero",
        "--client-cert /dev/zero --client-key key.pem",
        "--client-cert key.pem --client-key /dev/zero",
    ] {
        let line = format!("check {} {flags}", agent.openai());
        folder.run(&line).exits(2, "/dev/zero is larger than 4 MiB");
    }
    assert!(agent.requests().is_empty());
}

#[test]
fn a_bundle_may_have_comments_that_are_not_utf_8() {
    let (folder, agent) = (Folder::new(), sound::agent());
    let ca = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap().cert;
    folder.write("ca.pem", [b"# Autorit\xe9\n", ca.pem().as_bytes()].concat());
    folder.run(&format!("check {} --ca-file ca.pem", agent.openai())).exits(0, "user: confirmed");
}

/// Serves TLS with a self-signed certificate, which is marked as a CA's, and returns that too.
fn self_signed(mut params: rcgen::CertificateParams) -> (u16, String) {
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = params.self_signed(&key).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let tls = rustls::ServerConnection::new(config.clone()).unwrap();
            let (mut stream, body) =
                (rustls::StreamOwned::new(tls, socket), say(DECLINE).1.to_string());
            let head =
                format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
            let _ = stream.read(&mut [0]).and_then(|_| write!(stream, "{head}\r\n\r\n{body}"));
            // Closing with unread bytes would reset the connection.
            let _ = stream.sock.read_to_end(&mut Vec::new());
        }
    });
    (port, certificate.pem())
}

#[test]
fn a_self_signed_certificate_is_trusted_for_its_own_name_and_dates() {
    let named = |names: &[&str], common_name: &str| {
        let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
        let mut params = rcgen::CertificateParams::new(names).unwrap();
        params.distinguished_name.push(rcgen::DnType::CommonName, common_name);
        params
    };
    let (folder, good) = (Folder::new(), named(&["localhost"], "Shop"));
    let (mut expired, mut early) = (good.clone(), good.clone());
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    early.not_before = rcgen::date_time_ymd(3001, 1, 1);
    let check = |port: u16, pem: &str| {
        folder.write("ca.pem", pem);
        let line = format!("check --openai https://localhost:{port} --model m --ca-file ca.pem");
        Ran::of(folder.command(&line).env("no_proxy", "*"))
    };
    for (params, code, words) in [
        (good.clone(), 0, DECLINE),
        (named(&[], "localhost"), 0, DECLINE),
        (named(&[], "other.test"), 2, "another name"),
        (named(&["other.test"], "localhost"), 2, "another name"),
        (expired, 2, "expired"),
        (early, 2, "not valid yet"),
    ] {
        let (port, pem) = self_signed(params);
        check(port, &pem).exits(code, words);
    }
    check(self_signed(good.clone()).0, &self_signed(good).1).exits(2, "--ca-file");
}
