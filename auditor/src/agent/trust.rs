//! Connections that trust `--ca-file` as curl does: it may hold the server's own certificate.
//!
//! ureq takes no verifier of ours, so with that flag we put TLS around its connection ourselves.

use std::io::{Read, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore,
    SignatureScheme, StreamOwned,
};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::transport::{
    Buffers, ConnectProxyConnector, ConnectionDetails, Connector, DefaultConnector, LazyBuffers,
    NextTimeout, TcpConnector, Transport, TransportAdapter,
};

/// The object identifier of a common name, in DER.
const COMMON_NAME: [u8; 5] = [0x06, 0x03, 0x55, 0x04, 0x03];

/// Opens every connection to one server.
#[derive(Clone, Debug)]
pub(super) enum Dialer {
    /// With the system's CAs.
    Usual(Arc<DefaultConnector>),
    Trusting(Arc<ClientConfig>),
}

impl Dialer {
    pub fn new(tls: &TlsConfig) -> Result<Self> {
        let RootCerts::Specific(trusted) = tls.root_certs() else {
            return Ok(Self::Usual(Arc::default()));
        };
        let (trusted, mut roots) = (as_der(trusted), RootCertStore::empty());
        roots.add_parsable_certificates(trusted.iter().cloned());
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .context("--ca-file holds no certificate that can be read")?;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier { usual, trusted }));
        let Some(client) = tls.client_cert() else {
            return Ok(Self::Trusting(builder.with_no_client_auth().into()));
        };
        let key =
            PrivateKeyDer::try_from(client.private_key().der()).map_err(anyhow::Error::msg)?;
        let config = builder
            .with_client_auth_cert(as_der(client.certs()), key.clone_key())
            .context("--client-key is not the key of --client-cert")?;
        Ok(Self::Trusting(config.into()))
    }
}

fn as_der(certificates: &[Certificate]) -> Vec<CertificateDer<'static>> {
    certificates.iter().map(|certificate| certificate.der().to_vec().into()).collect()
}

impl Connector for Dialer {
    type Out = Box<dyn Transport>;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<Self::Out>, ureq::Error> {
        let config = match self {
            Self::Usual(usual) => return usual.connect(details, None),
            Self::Trusting(config) => config.clone(),
        };
        let plain = ().chain(ConnectProxyConnector::default()).chain(TcpConnector::default());
        let Some(plain) = plain.connect(details, None)? else { return Ok(None) };
        if !details.needs_tls() {
            return Ok(Some(plain.boxed()));
        }
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let name = ServerName::try_from(host.to_owned())
            .map_err(|_| ureq::Error::Tls("the host's name is not valid"))?;
        let mut tls = ClientConnection::new(config, name)?;
        let mut socket = TransportAdapter::new(plain.boxed(), details.current_time.clone());
        socket.set_timeout(details.timeout);
        tls.complete_io(&mut socket)?;
        let buffers = LazyBuffers::new(
            details.config.input_buffer_size(),
            details.config.output_buffer_size(),
        );
        Ok(Some(Box::new(Secured { buffers, stream: StreamOwned::new(tls, socket) })))
    }
}

struct Secured {
    buffers: LazyBuffers,
    stream: StreamOwned<ClientConnection, TransportAdapter>,
}

impl std::fmt::Debug for Secured {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secured").finish_non_exhaustive()
    }
}

impl Transport for Secured {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        Ok(self.stream.write_all(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

/// The usual checks, with two allowances for a certificate that is itself in the file: it may be
/// marked as a CA's, and may have its host only as its common name.
#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let usual = self.usual.verify_server_cert(own, intermediates, name, ocsp, now);
        if !self.trusted.contains(own) {
            return usual;
        }
        let named = match usual {
            // The dates are checked ahead of this mark, and the name after it.
            Err(error) if format!("{error:?}").contains("CaUsedAsEndEntity") => {
                verify_server_name(&ParsedCertificate::try_from(own)?, name)
            }
            other => other.map(drop),
        };
        match named {
            Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext {
                presented,
                ..
            })) if presented.is_empty() && has_common_name(own, &name.to_str()) => Ok(()),
            other => other,
        }
        .map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls12_signature(message, own, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls13_signature(message, own, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

fn has_common_name(certificate: &CertificateDer<'_>, host: &str) -> bool {
    let mut parsed = RootCertStore::empty();
    parsed.add_parsable_certificates([certificate.clone()]);
    let Some(subject) = parsed.roots.first().map(|anchor| &anchor.subject[..]) else {
        return false;
    };
    let start = subject.windows(COMMON_NAME.len()).rposition(|bytes| bytes == COMMON_NAME);
    let Some([_tag, length, rest @ ..]) = start.map(|at| &subject[at + COMMON_NAME.len()..]) else {
        return false;
    };
    rest.get(..usize::from(*length)).is_some_and(|name| name.eq_ignore_ascii_case(host.as_bytes()))
}
