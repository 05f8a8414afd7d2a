//! The web console's files, at `PATH/console`.
//!
//! They are the same for everyone and hold nothing of a catalog, so they need no token. The page
//! is an MCP client of the endpoint, and asks for the token itself.

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http::{Response, StatusCode};

macro_rules! embed {
    ($($name:literal),*) => {
        &[$(File { name: $name, text: include_str!(concat!("../../assets/console/", $name)) }),*]
    };
}

/// The first is the page at `PATH/console`, which names the others as `console/NAME`.
#[rustfmt::skip]
const FILES: &[File] = embed![
    "index.html", "style.css", "icon.svg", "main.js", "check.js", "connect.js", "connection.js",
    "describe.js", "diagram.js", "dom.js", "join.js", "mcp.js", "outlet.js", "overview.js",
    "result.js", "route.js", "search.js", "table.js", "token.js", "tools.js"
];

/// Nothing inline, nothing from elsewhere, and no string that a script could turn into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

pub struct File {
    name: &'static str,
    text: &'static str,
}

impl File {
    fn content_type(&self) -> &'static str {
        match self.name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        }
    }
}

pub enum Page {
    File(&'static File),
    /// `PATH/console/`, from where the page's relative links would miss.
    WithSlash,
}

/// `path` is what follows `PATH/console`.
pub fn page(path: &str) -> Option<Page> {
    Some(match path {
        "/" => Page::WithSlash,
        "" => Page::File(&FILES[0]),
        path => Page::File(FILES[1..].iter().find(|it| path.strip_prefix('/') == Some(it.name))?),
    })
}

impl From<Page> for Response<Bytes> {
    fn from(page: Page) -> Self {
        let (status, own_header, text) = match page {
            Page::File(it) => (StatusCode::OK, (header::CONTENT_TYPE, it.content_type()), it.text),
            Page::WithSlash => (StatusCode::FOUND, (header::LOCATION, "../console"), ""),
        };
        let headers = [
            own_header,
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "same-origin"),
            (header::CACHE_CONTROL, "private, no-cache"),
        ];
        let mut response = Self::new(text.into());
        *response.status_mut() = status;
        response.headers_mut().extend(headers.map(|it| (it.0, HeaderValue::from_static(it.1))));
        response
    }
}
