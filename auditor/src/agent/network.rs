//! Certificates and proxies, as curl treats them, and what a failed connection means.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::config::Config;
use ureq::http::Uri;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::{Agent, Error, Proxy, ProxyProtocol};

use super::retry::{Failure, FailureKind};
use super::trust::Dialer;
use crate::files::open;

/// Many times the size of a system's whole bundle of CAs, and a bound on a file that never ends.
const LARGEST_PEM_MIB: u64 = 4;

/// Words in a TLS failure, and what mends it.
const TLS_ADVICE: [(&str, &str); 9] = [
    ("UnknownIssuer", "its certificate is from an unknown CA: give that CA with --ca-file"),
    ("BadSignature", "its certificate was not signed by a CA that we trust: check --ca-file"),
    ("CaUsedAsEndEntity", "its certificate is self-signed: give that certificate with --ca-file"),
    ("not valid for name", "its certificate is for another name: use that name in the URL"),
    ("expired", "its certificate has expired: renew it"),
    ("CertificateRequired", "it wants a client certificate: give --client-cert and --client-key"),
    ("alert", "it refused the TLS handshake: check --client-cert and --client-key"),
    ("InvalidContentType", "it does not speak TLS: try http:// or ws://"),
    ("KeyMismatch", "--client-key is not the key of --client-cert"),
];

/// The PEM files for TLS.
#[derive(Clone, Default)]
pub struct Tls {
    pub ca_file: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    /// By default the key is in the certificate's file.
    pub client_key: Option<PathBuf>,
}

impl Tls {
    fn config(&self) -> Result<TlsConfig> {
        let roots = match &self.ca_file {
            Some(path) => RootCerts::new_with_certs(&certificates(path)?),
            None => RootCerts::PlatformVerifier,
        };
        let client = |path: &PathBuf| -> Result<ClientCert> {
            let key_path = self.client_key.as_ref().unwrap_or(path);
            let key = PrivateKey::from_pem(&pem(key_path)?).ok().with_context(|| {
                format!(
                    "{} holds no unencrypted private key in PEM form: see --client-key",
                    key_path.display()
                )
            })?;
            Ok(ClientCert::new_with_certs(&certificates(path)?, key))
        };
        let client = self.client_cert.as_ref().map(client).transpose()?;
        Ok(TlsConfig::builder().root_certs(roots).client_cert(client).build())
    }
}

/// Read as bytes, since the comments between a bundle's certificates may be in any encoding.
fn pem(path: &Path) -> Result<Vec<u8>> {
    let (mut bytes, largest) = (Vec::new(), LARGEST_PEM_MIB << 20);
    mirage_core::input::decode(open(path)?)
        .and_then(|source| source.take(largest + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= largest,
        "{} is larger than {LARGEST_PEM_MIB} MiB, which is too large for a PEM file",
        path.display()
    );
    Ok(bytes)
}

fn certificates(path: &Path) -> Result<Vec<Certificate<'static>>> {
    let mut found = Vec::new();
    for item in parse_pem(&pem(path)?) {
        if let PemItem::Certificate(certificate) =
            item.with_context(|| path.display().to_string())?
        {
            found.push(certificate);
        }
    }
    ensure!(!found.is_empty(), "{} holds no certificate in PEM form", path.display());
    Ok(found)
}

/// A client for another server of the user's, with the agent's certificates and time-out.
pub fn http_client(url: &Uri, settings: &super::Settings) -> Result<Agent> {
    Ok(client(url, settings)?.0)
}

/// A client for this address, and what opens its connections.
pub(super) fn client(url: &Uri, settings: &super::Settings) -> Result<(Agent, Dialer)> {
    let config = config(url, &settings.tls, settings.timeout)?;
    let dialer = Dialer::new(config.tls_config())?;
    Ok((Agent::with_parts(config, dialer.clone(), DefaultResolver::default()), dialer))
}

fn config(url: &Uri, tls: &Tls, timeout: Duration) -> Result<Config> {
    Ok(Config::builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        // A redirect would take the key somewhere that the user did not name.
        .max_redirects(0)
        .user_agent(concat!("mirage-audit/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.config()?)
        .proxy(proxy(url, |name| std::env::var(name).ok())?)
        .build())
}

/// ureq's own choice ignores the scheme, and the subdomains of `NO_PROXY`.
fn proxy(url: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>> {
    let get = |name: &str| {
        variable(&name.to_lowercase()).or(variable(name)).filter(|value| !value.is_empty())
    };
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
    let is_secure = url.scheme_str() == Some("https");
    let covers = |entry: &str| {
        let domain = entry.trim().trim_start_matches(['*', '.']).to_lowercase();
        let in_network = || {
            Some(
                domain
                    .parse::<ipnet::IpNet>()
                    .ok()?
                    .contains(&host.parse::<std::net::IpAddr>().ok()?),
            )
        };
        entry.trim() == "*"
            || host == domain
            || host.ends_with(&format!(".{domain}"))
            || in_network() == Some(true)
    };
    // A local model's key must not leave the machine unencrypted.
    let is_local = !is_secure && ["localhost", "127.0.0.1", "::1"].contains(&host.as_str());
    if is_local || get("NO_PROXY").is_some_and(|list| list.split(',').any(covers)) {
        return Ok(None);
    }
    let name = if is_secure { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let parse = |address: String| {
        let is_http =
            |it: &Proxy| matches!(it.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
        Proxy::new(&address)
            .ok()
            .filter(is_http)
            .with_context(|| format!("{name} is not an HTTP proxy's address"))
    };
    get(name).or(get("ALL_PROXY")).map(parse).transpose()
}

/// What it means that a request to `place` got no response.
pub(super) fn unreached(place: &str, config: &Config, error: &Error) -> Failure {
    use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    let detail = mirage_core::text::cause(error);
    let through =
        config.proxy().map(|proxy| format!(" through the proxy {}:{}", proxy.host(), proxy.port()));
    let cause = format!("cannot reach {place}{}", through.unwrap_or_default());
    if let Some((_, advice)) = TLS_ADVICE.iter().find(|(words, _)| detail.contains(words)) {
        return FailureKind::Unreachable.because(format!("{cause}: {advice} ({detail})"));
    }
    match error {
        Error::Timeout(_) => {
            FailureKind::Transient.because(format!("{place} timed out: see --timeout"))
        }
        // With TLS 1.3 a server hangs up after the handshake, and its alert may be lost.
        Error::Io(io) if [BrokenPipe, ConnectionReset, UnexpectedEof].contains(&io.kind()) => {
            let may_want_one =
                place.starts_with("https") && config.tls_config().client_cert().is_none();
            let advice = if may_want_one {
                "; if it wants a client certificate, give --client-cert"
            } else {
                ""
            };
            FailureKind::Transient.because(format!("{cause}: {detail}{advice}"))
        }
        _ => FailureKind::Unreachable.because(format!("{cause}: {detail}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_follows_the_scheme_and_no_proxy() {
        let variables = |name: &str| match name {
            "HTTPS_PROXY" => Some("http://secure:1".into()),
            "http_proxy" => Some("http://plain:1".into()),
            "NO_PROXY" => Some("corp.example, 10.0.0.0/8".into()),
            _ => None,
        };
        for (url, wanted) in [
            ("https://a.example", Some("secure")),
            ("http://a.example", Some("plain")),
            ("https://a.corp.example", None),
            ("https://mycorp.example", Some("secure")),
            ("https://10.1.2.3", None),
            ("http://127.0.0.1:8080", None),
        ] {
            let found = proxy(&url.parse().unwrap(), variables).unwrap();
            assert_eq!(found.as_ref().map(Proxy::host), wanted, "{url}");
        }
    }
}
