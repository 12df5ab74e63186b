//! Finds the client behind trusted proxies.

use std::net::{IpAddr, SocketAddr};

use hyper::HeaderMap;
use hyper::header::{FORWARDED, HeaderName};
use ipnet::IpNet;

/// Which header names the client, and whose word is taken for it.
#[derive(Clone, Debug, Default)]
pub struct Proxies {
    /// The one header that names the client. With none, no header is believed.
    pub header: Option<HeaderName>,
    /// Empty means loopback. Unix peers are always trusted: the socket's mode admits them.
    pub trusted: Vec<IpNet>,
}

impl Proxies {
    /// Each proxy appends its own peer, so only entries right of the first stranger are honest.
    pub(super) fn client(&self, peer: Option<IpAddr>, headers: &HeaderMap) -> Option<IpAddr> {
        let Some(header) = &self.header else { return peer };
        let lines = headers.get_all(header).iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = peer;
        while client.is_none_or(|address| self.trusts(address)) {
            let Some(hop) = hops.next() else { break };
            // Past an unreadable entry nothing can be believed, and the proxy is not the client.
            client = Some(parse_hop(str::from_utf8(hop).ok()?, header == FORWARDED)?);
        }
        client
    }

    fn trusts(&self, address: IpAddr) -> bool {
        match self.trusted.as_slice() {
            [] => address.is_loopback(),
            networks => networks.iter().any(|network| network.contains(&address)),
        }
    }
}

fn parse_hop(hop: &str, rfc_7239: bool) -> Option<IpAddr> {
    let hop = if rfc_7239 {
        let mut pairs = hop.split(';').filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case("for"))?.1
    } else {
        hop
    };
    let hop = hop.trim().trim_matches('"');
    let with_port = || hop.parse::<SocketAddr>().map(|address| address.ip());
    let address: IpAddr = hop.trim_matches(['[', ']']).parse().or_else(|_| with_port()).ok()?;
    Some(address.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(header: &'static str, trusted: &[&str], peer: &str, lines: &[&str]) -> String {
        let name = HeaderName::from_static(header);
        let headers = lines.iter().map(|line| (name.clone(), line.parse().unwrap())).collect();
        let trusted = trusted.iter().map(|network| network.parse().unwrap()).collect();
        let found = Proxies { header: Some(name), trusted }.client(peer.parse().ok(), &headers);
        found.map_or("none".into(), |address| address.to_string())
    }

    #[test]
    fn forwarded_for_is_read_from_the_right_past_trusted_proxies() {
        let read = |trusted, peer, lines| client("x-forwarded-for", trusted, peer, lines);
        let inner = &["10.0.0.0/8"];
        assert_eq!(read(&[], "127.0.0.1", &["192.0.2.1, 192.0.2.2"]), "192.0.2.2");
        assert_eq!(read(inner, "10.0.0.1", &["192.0.2.1, 192.0.2.2", "10.0.0.2"]), "192.0.2.2");
        assert_eq!(read(inner, "unix", &["junk, [2001:DB8:0::1]:443"]), "2001:db8::1");
        assert_eq!(read(&[], "::1", &["::ffff:192.0.2.1"]), "192.0.2.1");
        assert_eq!(read(&[], "127.0.0.1", &["192.0.2.1, junk"]), "none");
        assert_eq!(read(&[], "127.0.0.1", &[]), "127.0.0.1");
    }

    #[test]
    fn a_stranger_cannot_name_the_client() {
        assert_eq!(client("x-real-ip", &[], "192.0.2.9", &["192.0.2.1"]), "192.0.2.9");
        assert_eq!(client("x-real-ip", &["10.0.0.0/8"], "127.0.0.1", &["192.0.2.1"]), "127.0.0.1");
    }

    #[test]
    fn the_standard_forwarded_header_is_understood() {
        let line = r#"for=192.0.2.1, proto=https;For="[2001:db8::1]:80""#;
        assert_eq!(client("forwarded", &[], "unix", &[line]), "2001:db8::1");
    }
}
