//! `serve`'s settings. Flags beat variables, which beat the file.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hyper::Uri;
use hyper::http::uri::Authority;
use ipnet::IpNet;
use mirage_core::input::{folder_of, parse_toml};
use serde::{Deserialize, Deserializer};

use crate::limits::{Limits, MESSAGE_BYTES_CEILING};
use crate::peer::Proxies;
use crate::transport::Gate;

pub const LISTENERS: &str = "Listeners (with none, standard input and output are served)";

/// What to do where the kernel lacks part of the sandbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    /// No full sandbox, no service
    #[default]
    Required,
    /// Enforce what this kernel offers
    BestEffort,
}

/// One layer of settings: the flags, the variables or the file.
#[derive(Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// Serve newline-framed MCP on this Unix socket, with mode 0660
    #[arg(long, value_name = "PATH", help_heading = LISTENERS)]
    pub socket: Option<PathBuf>,
    /// Serve Streamable HTTP at /mcp on HOST:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", help_heading = LISTENERS)]
    pub http: Option<String>,
    /// The log [default: mirage-mcp/sessions.jsonl in the XDG data folder]
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// Key of the address hash; without one, no hash or country is recorded
    #[arg(long, value_name = "FILE")]
    #[serde(alias = "salt_file")]
    pub salt_file: Option<PathBuf>,
    /// Key that signs audit tokens [default: derived from the salt, else kept in LOG.key]
    #[arg(long, value_name = "FILE")]
    #[serde(alias = "key_file")]
    pub key_file: Option<PathBuf>,
    /// DB-IP country CSV, plain or gzipped; repeatable
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_many")]
    pub geo: Vec<PathBuf>,
    /// The one header that names the client, such as CF-Connecting-IP
    #[arg(long, value_name = "NAME")]
    #[serde(alias = "client_ip_header")]
    pub client_ip_header: Option<String>,
    /// Whose header is believed; repeatable [default: loopback and Unix peers]
    #[arg(long, value_name = "CIDR")]
    #[serde(alias = "trusted_proxy", deserialize_with = "one_or_many")]
    pub trusted_proxy: Vec<String>,
    /// A public name to accept in Host; repeatable
    #[arg(long, value_name = "NAME")]
    #[serde(alias = "allowed_host", deserialize_with = "one_or_many")]
    pub allowed_host: Vec<String>,
    /// A web origin to accept, such as https://app.example; repeatable
    #[arg(long, value_name = "URL")]
    #[serde(alias = "allowed_origin", deserialize_with = "one_or_many")]
    pub allowed_origin: Vec<String>,
    /// The largest message [default: 262144]
    #[arg(long, value_name = "N")]
    #[serde(alias = "max_message_bytes")]
    pub max_message_bytes: Option<usize>,
    /// Open connections on all listeners together [default: 512]
    #[arg(long, value_name = "N")]
    #[serde(alias = "max_connections")]
    pub max_connections: Option<usize>,
    /// Refuse answers once the log is this large; 0 is off [default: 16 GiB]
    #[arg(long, value_name = "N")]
    #[serde(alias = "max_log_bytes")]
    pub max_log_bytes: Option<u64>,
    /// Tool calls a second for each client of a listener; 0 is off [default: 100]
    #[arg(long, value_name = "N")]
    #[serde(alias = "rate_limit")]
    pub rate_limit: Option<u32>,
    /// Bytes of answers that one client may log at once [default: 16 MiB]
    #[arg(long, value_name = "N")]
    #[serde(alias = "log_burst")]
    pub log_burst: Option<u64>,
    /// Bytes a second that it may log after that; 0 is off, as with --rate-limit 0 [default: 65536]
    #[arg(long, value_name = "N")]
    #[serde(alias = "log_rate")]
    pub log_rate: Option<u64>,
    /// How long a client may take to send or read a message [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u32>,
    /// The account to become when started as root
    #[arg(long, value_name = "NAME")]
    pub user: Option<String>,
    /// What to do where the kernel lacks part of the sandbox [default: required]
    #[arg(long, value_name = "MODE")]
    pub sandbox: Option<Sandbox>,
    /// More probes or signatures; repeatable
    #[arg(long, value_name = "FILE")]
    #[serde(deserialize_with = "one_or_many")]
    pub pack: Vec<PathBuf>,
    /// The same settings in TOML
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub config: Option<PathBuf>,
}

fn one_or_many<'de, D: Deserializer<'de>, T: From<String>>(given: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Given::deserialize(given)? {
        Given::One(one) => vec![one.into()],
        Given::Many(many) => many.into_iter().map(T::from).collect(),
    })
}

/// Looks up an environment variable. An empty one is unset.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Options {
    /// Relative paths in a settings file start from the file's folder.
    pub fn from_file(path: &Path, text: &str) -> Result<Self> {
        let file: Self = parse_toml(&path.display().to_string(), text)?;
        Ok(file.with_paths_from(path.parent().unwrap_or(Path::new(""))))
    }

    /// Starts each relative path from this folder, and each `~` from the home folder. No shell
    /// has done that for a settings file, or for the flags in an MCP host's settings.
    pub fn with_paths_from(mut self, folder: &Path) -> Self {
        let single = [
            &mut self.socket,
            &mut self.data,
            &mut self.salt_file,
            &mut self.key_file,
            &mut self.config,
        ];
        for path in single.into_iter().flatten().chain(&mut self.geo).chain(&mut self.pack) {
            *path = locate(path, folder);
        }
        if let Some(socket) = self.http.as_deref().and_then(|http| http.strip_prefix("unix:")) {
            self.http = Some(format!("unix:{}", locate(Path::new(socket), folder).display()));
        }
        self
    }

    /// Puts the Python original's variables over these settings. One that `flags` override is not
    /// read, so a fault in it does no harm.
    pub fn with_variables(mut self, all: Variables, flags: &Self) -> Result<Self> {
        let variable: Variables = &|name| match name {
            "MCP_MAX_REQUEST_BODY_SIZE" if flags.max_message_bytes.is_some() => None,
            "MCP_TRANSPORT" if flags.http.is_some() => {
                all(name).filter(|transport| transport == "stdio")
            }
            "MCP_TRANSPORT" if flags.socket.is_some() => all(name)
                .filter(|transport| ["stdio", "streamable-http"].contains(&transport.as_str())),
            _ => all(name),
        };
        match variable("MCP_TRANSPORT").as_deref() {
            None => {}
            Some("stdio") => (self.socket, self.http) = (None, None),
            Some("streamable-http") => {
                let host = variable("MCP_HOST").unwrap_or("127.0.0.1".into());
                let port: u16 = number(variable, "MCP_PORT")?.unwrap_or(8765);
                let bare_ipv6 = host.contains(':') && !host.starts_with('[');
                self.http = Some(if bare_ipv6 {
                    format!("[{host}]:{port}")
                } else {
                    format!("{host}:{port}")
                });
            }
            Some(other) => bail!("MCP_TRANSPORT is {other:?}: use stdio or streamable-http"),
        }
        if let Some(path) = variable("GEO_COUNTRY_CSV") {
            self.geo = vec![locate(Path::new(&path), Path::new(""))];
        }
        if let Some(largest) = number::<usize>(variable, "MCP_MAX_REQUEST_BODY_SIZE")? {
            // The original took any size, and its settings must keep working.
            if largest > MESSAGE_BYTES_CEILING {
                crate::notice!(
                    "warning: MCP_MAX_REQUEST_BODY_SIZE is cut to {MESSAGE_BYTES_CEILING}"
                );
            }
            self.max_message_bytes = Some(largest.min(MESSAGE_BYTES_CEILING));
        }
        Ok(self)
    }

    /// These settings, and `lower`'s where these are silent.
    pub fn over(self, lower: Self) -> Self {
        fn list<T>(upper: Vec<T>, lower: Vec<T>) -> Vec<T> {
            if upper.is_empty() { lower } else { upper }
        }
        Self {
            socket: self.socket.or(lower.socket),
            http: self.http.or(lower.http),
            data: self.data.or(lower.data),
            salt_file: self.salt_file.or(lower.salt_file),
            key_file: self.key_file.or(lower.key_file),
            geo: list(self.geo, lower.geo),
            client_ip_header: self.client_ip_header.or(lower.client_ip_header),
            trusted_proxy: list(self.trusted_proxy, lower.trusted_proxy),
            allowed_host: list(self.allowed_host, lower.allowed_host),
            allowed_origin: list(self.allowed_origin, lower.allowed_origin),
            max_message_bytes: self.max_message_bytes.or(lower.max_message_bytes),
            max_connections: self.max_connections.or(lower.max_connections),
            max_log_bytes: self.max_log_bytes.or(lower.max_log_bytes),
            rate_limit: self.rate_limit.or(lower.rate_limit),
            log_burst: self.log_burst.or(lower.log_burst),
            log_rate: self.log_rate.or(lower.log_rate),
            timeout: self.timeout.or(lower.timeout),
            user: self.user.or(lower.user),
            sandbox: self.sandbox.or(lower.sandbox),
            pack: list(self.pack, lower.pack),
            config: self.config,
        }
    }

    /// A file that one of these paths would name if `~` were an ordinary folder.
    fn stranded_file(&self) -> Option<PathBuf> {
        let home = std::env::home_dir()?;
        let folders = [self.config.as_deref().map_or(Path::new("."), folder_of), Path::new(".")];
        let single = [&self.data, &self.salt_file, &self.key_file, &self.config];
        let paths = single.into_iter().flatten().chain(&self.geo).chain(&self.pack);
        paths
            .filter_map(|path| path.strip_prefix(&home).ok())
            .flat_map(|rest| folders.map(|folder| folder.join("~").join(rest)))
            .find(|path| path.is_file())
    }

    /// Fails rather than begin a second log, or go on with another salt, while the first is stranded.
    pub fn log_path(&self, variable: Variables) -> Result<PathBuf> {
        if let Some(file) = self.stranded_file() {
            bail!(
                "{} is in a folder that is really named ~: move all that folder's files to your \
                 home folder, and overwrite none",
                file.display()
            );
        }
        let xdg = variable("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let folder = xdg.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        let default = folder.map(|folder| folder.join("mirage-mcp/sessions.jsonl"));
        self.data.clone().or(default).context("there is no home folder for the log: give --data")
    }

    pub fn limits(&self) -> Result<Limits> {
        let default = Limits::DEFAULT;
        let limits = Limits {
            max_message_bytes: self.max_message_bytes.unwrap_or(default.max_message_bytes),
            max_connections: self.max_connections.unwrap_or(default.max_connections),
            max_log_bytes: match self.max_log_bytes {
                Some(0) => u64::MAX,
                given => given.unwrap_or(default.max_log_bytes),
            },
            rate_limit: self.rate_limit.unwrap_or(default.rate_limit),
            log_burst: self.log_burst.unwrap_or(default.log_burst),
            log_rate: self.log_rate.unwrap_or(default.log_rate),
            timeout_seconds: self.timeout.unwrap_or(default.timeout_seconds),
        };
        ensure!(
            (1..=MESSAGE_BYTES_CEILING).contains(&limits.max_message_bytes),
            "max-message-bytes must be from 1 to {MESSAGE_BYTES_CEILING}"
        );
        ensure!(limits.max_connections > 0, "max-connections must be at least 1");
        ensure!(limits.timeout_seconds > 0, "timeout must be at least 1 second");
        Ok(limits)
    }

    pub fn proxies(&self) -> Result<Proxies> {
        let header = self.client_ip_header.as_ref().map(|name| {
            name.parse().map_err(|_| anyhow!("client-ip-header {name:?} is not a header's name"))
        });
        let network = |text: &String| {
            let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| anyhow!("trusted-proxy {text:?} is not like 10.0.0.0/8"))
        };
        let trusted = self.trusted_proxy.iter().map(network).collect::<Result<_>>()?;
        Ok(Proxies { header: header.transpose()?, trusted })
    }

    pub fn gate(&self) -> Result<Gate> {
        let host = |text: &String| {
            let host = text.parse::<Authority>().ok().filter(|_| !text.contains('*'));
            host.with_context(|| format!("allowed-host {text:?} is not like mcp.example.com"))
        };
        let origin = |text: &String| {
            let origin = text.parse::<Uri>().ok().filter(|uri| uri.scheme().is_some());
            origin
                .with_context(|| format!("allowed-origin {text:?} is not like https://app.example"))
        };
        let mut hosts: Vec<_> = self.allowed_host.iter().map(host).collect::<Result<_>>()?;
        // The address that the operator chose to listen on is one of our names.
        let listening = self.http.iter().filter(|http| !http.starts_with("unix:"));
        hosts.extend(
            listening.filter_map(|http| http.parse::<Authority>().ok()?.host().parse().ok()),
        );
        Ok(Gate { hosts, origins: self.allowed_origin.iter().map(origin).collect::<Result<_>>()? })
    }
}

/// The path from this folder, or from the home folder if it starts with `~`.
pub fn locate(path: &Path, folder: &Path) -> PathBuf {
    match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}

fn number<T: std::str::FromStr>(variable: Variables, name: &str) -> Result<Option<T>> {
    let parse = |text: String| {
        text.trim().parse().map_err(|_| anyhow!("{name} is {text:?}, which is not a valid number"))
    };
    variable(name).map(parse).transpose()
}
