//! The top-level keys of the HTTP listener.

use ipnet::IpNet;
use ivd_settings::reader::Section;
use ivd_settings::setting::{Setting, Surroundings};
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;
use toml::de::DeValue;
use url::Url;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8787";

/// Long enough for a balancer that asks `/readyz` every second or two.
const DEFAULT_DRAIN_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub struct Http {
    pub listen: Address,
    pub socket_mode: Option<u32>,
    pub tls: Option<Tls>,
    /// With the host of `public_url`.
    pub allowed_hosts: Vec<String>,
    /// As browsers spell them, and with the origin of `public_url`.
    pub allowed_origins: Vec<String>,
    /// Empty, or such as `/tools`.
    pub path_prefix: String,
    pub public_url: Option<PublicUrl>,
    pub trusted_proxies: Vec<Proxy>,
    pub drain_time: Duration,
}

/// Where a listener is.
#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    /// A host and a port.
    Tcp(String),
    Unix(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

/// What comes before an endpoint's path in the URL that clients use.
#[derive(Clone, Debug, PartialEq)]
pub struct PublicUrl {
    pub origin: String,
    /// Empty, or such as `/tools`.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proxy {
    Network(IpNet),
    /// Whoever connects to a Unix socket.
    Unix,
}

/// `listen` is the command line's, which wins.
pub fn read(root: &mut Section<'_>, listen: Option<&str>) -> Http {
    let about = "The address to serve on: HOST:PORT or unix:PATH. Default: 127.0.0.1:8787.";
    let configured = root.optional("listen", about);
    let about = "Host names that a loopback listener accepts too.";
    let mut allowed_hosts = root.checked("allowed_hosts", about, each(host)).unwrap_or_default();
    let about = "Web origins that may call, beside loopback ones.";
    let mut allowed_origins =
        root.checked("allowed_origins", about, each(origin)).unwrap_or_default();
    let about = "What comes before each endpoint's path in requests, such as /tools.";
    let path_prefix = root.checked("path_prefix", about, path_prefix).unwrap_or_default();
    let about = "What comes before each endpoint's path in the URL that clients use.";
    let public_url = root.checked("public_url", about, web_url).map(|url| {
        let origin = url.origin().ascii_serialization();
        allowed_hosts.extend(url.host_str().map(str::to_owned));
        allowed_origins.push(origin.clone());
        let path = Some(url.path().trim_end_matches('/')).filter(|path| !path.is_empty());
        PublicUrl { origin, path: path.unwrap_or(&path_prefix).to_owned() }
    });
    let about = "Addresses and networks whose forwarded headers count, or `unix`.";
    let trusted_proxies = root.checked("trusted_proxies", about, each(proxy)).unwrap_or_default();
    // Without the admin listener there is no /readyz, and so nobody to wait for.
    let usual_drain = if root.has("admin") { DEFAULT_DRAIN_TIME } else { Duration::ZERO };
    let about = "How long to go on serving after SIGTERM. Default: 5s with [admin], else 0s.";
    Http {
        listen: listen.map(Address::from).or(configured).unwrap_or_else(|| DEFAULT_ADDRESS.into()),
        drain_time: root.optional("drain_time", about).unwrap_or(usual_drain),
        socket_mode: root.checked("socket_mode", "A Unix socket's permissions, such as 660.", mode),
        tls: root.table("tls", "Serve HTTPS.", read_tls).flatten(),
        allowed_hosts,
        allowed_origins,
        path_prefix,
        public_url,
        trusted_proxies,
    }
}

fn read_tls(section: &mut Section<'_>) -> Option<Tls> {
    let certificate =
        section.required("certificate", "A PEM file of the certificate and its chain.");
    let key = section.required("key", "A PEM file of the private key.");
    Some(Tls { certificate: certificate?, key: key? })
}

/// Checks each item of a list. The error of `check` says what an item should be.
pub(super) fn each<T>(
    check: impl Fn(&str) -> Result<T, &'static str>,
) -> impl FnOnce(Vec<String>) -> Result<Vec<T>, String> {
    move |items| {
        let check = |item: &String| check(item).map_err(|what| format!("{item:?} is not {what}"));
        items.iter().map(check).collect()
    }
}

fn host(text: &str) -> Result<String, &'static str> {
    let is_host = !text.contains(['*', '@']) && text.parse::<http::uri::Authority>().is_ok();
    is_host.then(|| text.to_owned()).ok_or("a host name in full, such as mcp.example.com")
}

fn origin(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text).ok().filter(|url| url.has_host() && !text.contains('*'));
    let url = url.filter(|url| matches!(&url[url::Position::BeforePath..], "" | "/"));
    // Not `Url::origin`, which has none for a browser extension's scheme.
    url.map(|url| url[..url::Position::BeforePath].to_owned())
        .ok_or("an origin in full and with no path, such as https://app.example.com")
}

fn proxy(text: &str) -> Result<Proxy, &'static str> {
    if text == "unix" {
        return Ok(Proxy::Unix);
    }
    let network = text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
    network.map(Proxy::Network).ok_or("an IP address, a network such as 10.0.0.0/8, or unix")
}

fn path_prefix(text: String) -> Result<String, &'static str> {
    let is_path = text.starts_with('/') && !text.contains(['?', '#']);
    (is_path && text.is_ascii() && text.parse::<http::uri::PathAndQuery>().is_ok())
        .then(|| text.trim_end_matches('/').to_owned())
        .ok_or("must be a URL path, such as /tools")
}

fn mode(text: String) -> Result<u32, &'static str> {
    let mode = u32::from_str_radix(&text, 8).ok().filter(|mode| *mode <= 0o777);
    mode.ok_or("must be three octal digits, such as \"660\"")
}

/// A URL that others are told of, so it holds no credentials.
pub(super) fn web_url(text: String) -> Result<Url, &'static str> {
    let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.filter(|url| !url.authority().contains('@') && url[url::Position::AfterPath..].is_empty())
        .ok_or("must be an http or https URL with no user, query or fragment")
}

/// Whether a URL's host is this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
}

impl From<&str> for Address {
    fn from(text: &str) -> Self {
        match text.strip_prefix("unix:") {
            Some(path) => Self::Unix(path.into()),
            None => Self::Tcp(text.to_owned()),
        }
    }
}

impl Setting for Address {
    fn read(value: &DeValue<'_>, around: &Surroundings<'_>) -> Result<Self, String> {
        let has_port = |text: &str| {
            text.rsplit_once(':').is_some_and(|(host, port)| {
                !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok()
            })
        };
        match Self::from(String::read(value, around)?.as_str()) {
            Self::Unix(path) if path.file_name().is_some() => {
                Ok(Self::Unix(around.folder.join(path)))
            }
            Self::Tcp(text) if has_port(&text) => Ok(Self::Tcp(text)),
            _ => Err(format!("must be HOST:PORT, such as {DEFAULT_ADDRESS}, or unix:PATH")),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => out.write_str(address),
            Self::Unix(path) => write!(out, "unix:{}", path.display()),
        }
    }
}
