//! An HTTP server on loopback, on a thread of its own, until the process ends.

use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};

use anyhow::{Context, Result, ensure};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;

pub(super) type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// A response with this body.
pub(super) fn respond(
    status: StatusCode,
    content_type: &'static str,
    body: impl Into<Bytes>,
) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed());
    *response.status_mut() = status;
    let content_type = hyper::header::HeaderValue::from_static(content_type);
    response.headers_mut().insert(hyper::header::CONTENT_TYPE, content_type);
    response
}

/// Listens where the user's `flag` says, and returns the address with its port.
pub(super) fn listen<F>(
    flag: &str,
    address: SocketAddr,
    handle: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) -> Result<SocketAddr>
where
    F: Future<Output = Response> + Send + 'static,
{
    ensure!(
        address.ip().is_loopback(),
        "{flag} takes only a loopback address, such as 127.0.0.1:8766"
    );
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = {
        let _inside = runtime.enter();
        tokio::net::TcpListener::from_std(listener)?
    };
    let accept = async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else { continue };
            _ = stream.set_nodelay(true);
            let handle = handle.clone();
            let service = service_fn(move |request| {
                let response = handle(request);
                async { Ok::<_, Infallible>(response.await) }
            });
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    };
    std::thread::spawn(move || runtime.block_on(accept));
    Ok(address)
}
