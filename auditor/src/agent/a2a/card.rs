//! An agent card: where it may be, and what it says of the way to reach its agent.

use serde_json::Value;

use crate::agent::credentials::split_origin;
use crate::agent::http::under;
use crate::agent::request::is_same_origin;

/// The card's present name, and its name before version 0.3.
const WELL_KNOWN: [&str; 2] = ["/.well-known/agent-card.json", "/.well-known/agent.json"];

/// The forms of A2A that we speak, the one that we prefer first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// Version 1.0, over JSON-RPC.
    Rpc,
    /// Version 0.3, over JSON-RPC.
    OldRpc,
    /// Version 1.0, over HTTP+JSON.
    Rest,
}

/// How an agent is reached.
#[derive(Clone, Debug)]
pub(super) struct Interface {
    pub form: Form,
    /// Always at the origin that the user named.
    pub url: String,
    /// The other origin that the card gave, if it gave one.
    pub elsewhere: Option<String>,
    pub tenant: Option<String>,
}

/// Where the card of the agent at this address may be, each with whether it is the whole server's.
pub(super) fn places(named: &str) -> Vec<(String, bool)> {
    let (origin, path) = (split_origin(named).0, path_of(named));
    if path.ends_with(".json") {
        return vec![(named.into(), false)];
    }
    let own = WELL_KNOWN.map(|name| (under(named, name), false));
    let servers = WELL_KNOWN.map(|name| (format!("{origin}{name}"), true));
    own.into_iter().chain(servers.into_iter().filter(|_| !path.is_empty())).collect()
}

pub(super) fn path_of(url: &str) -> &str {
    split_origin(url).1.split('?').next().unwrap_or_default().trim_end_matches('/')
}

pub(super) fn is_card(json: &Value) -> bool {
    json["url"].is_string() || json["supportedInterfaces"].is_array()
}

/// The best of a card's interfaces. Only its path is taken, so a card cannot send a key or a probe
/// to a server that the user never named.
pub(super) fn interface(card: &Value, named: &str) -> Option<Interface> {
    let listed = ["supportedInterfaces", "additionalInterfaces"].map(|name| card[name].as_array());
    let offers = [card].into_iter().chain(listed.into_iter().flatten().flatten());
    let interfaces = offers.filter_map(|offer| {
        let url = offer["url"].as_str()?;
        let (origin, path) = if url.starts_with('/') { ("", url) } else { split_origin(url) };
        let is_ours = origin.is_empty() || is_same_origin(url, named);
        let query = named.find('?').filter(|_| !path.contains('?')).map_or("", |at| &named[at..]);
        Some(Interface {
            form: form(offer, card)?,
            url: [split_origin(named).0, path, query].concat(),
            elsewhere: (!is_ours).then(|| origin.into()),
            tenant: offer["tenant"].as_str().filter(|it| !it.is_empty()).map(str::to_owned),
        })
    });
    interfaces.min_by_key(|it| (it.elsewhere.is_some(), it.form))
}

fn form(offer: &Value, card: &Value) -> Option<Form> {
    let names = ["protocolBinding", "transport", "preferredTransport"];
    let binding = names.iter().find_map(|name| offer[name].as_str()).unwrap_or("JSONRPC");
    let version = offer["protocolVersion"].as_str().or(card["protocolVersion"].as_str());
    let is_old = version.map_or(offer.get("protocolBinding").is_none(), |it| it.starts_with("0."));
    match (binding.to_uppercase().as_str(), is_old) {
        ("JSONRPC", false) => Some(Form::Rpc),
        ("JSONRPC", true) => Some(Form::OldRpc),
        ("HTTP+JSON", false) => Some(Form::Rest),
        _ => None,
    }
}
