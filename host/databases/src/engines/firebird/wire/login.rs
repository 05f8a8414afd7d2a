//! Logs in, and attaches to a database.
//!
//! The server tries its plugins in its own order, and we answer each in turn. Where it encrypts,
//! that exchange comes before the request to attach. Where it does not, that request begins it.

use super::channel::{Channel, GENERIC_ARCHITECTURE, LAZY_SEND, PROTOCOL, Packet, operation};
use super::srp::{self, KeyPair};
use crate::engines::firebird::settings::{Settings, WireCrypt};
use ivd_settings::Secret;
use rsfbclient_core::ibase;
use std::io::{self, ErrorKind};

const LEGACY_PLUGIN: &str = "Legacy_Auth";
const CIPHER: &str = "Arc4";

/// An error has a few parts. More than this is no error of Firebird's.
const MAX_STATUS_ITEMS: usize = 256;

/// The tags of what a client tells of itself as it connects.
mod tag {
    pub const PLUGIN_DATA: u8 = 7;
    pub const PLUGIN: u8 = 8;
    pub const LOGIN: u8 = 9;
    pub const PLUGIN_LIST: u8 = 10;
    pub const WIRE_CRYPT: u8 = 11;
}

/// Who logs in, and to what.
pub struct Credentials {
    pub user: String,
    pub password: Secret,
    pub database: String,
}

/// Why we will not go on with a server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    NotFirebird,
    NoCommonPlugin,
    Unencrypted,
}

pub enum LoginError {
    Refused(Refusal),
    /// The server's own refusal, as it came.
    Denied(Packet),
    Disconnected,
}

impl From<io::Error> for LoginError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidData => Self::Refused(Refusal::NotFirebird),
            _ => Self::Disconnected,
        }
    }
}

impl From<Refusal> for LoginError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// A response that tells of no error.
struct Response {
    whole: Packet,
    data: Vec<u8>,
}

struct Login<'a> {
    server: &'a mut Channel,
    credentials: &'a Credentials,
    settings: &'a Settings,
    keys: KeyPair,
    /// The one that the server is trying.
    plugin: &'static str,
    session_key: Option<Vec<u8>>,
}

/// Gives the server's response, which holds the attachment's handle.
pub async fn attach(
    server: &mut Channel,
    credentials: &Credentials,
    settings: &Settings,
) -> Result<Packet, LoginError> {
    let (keys, plugin) = (KeyPair::random()?, srp::PLUGINS[0].0);
    let mut login = Login { server, credentials, settings, keys, plugin, session_key: None };
    let (will_encrypt, answer) = login.connect().await?;
    let mut is_encrypted = false;
    if will_encrypt {
        login.send_answer(&answer).await?;
        let ciphers = login.finish_exchange().await?.data;
        is_encrypted = login.encrypt(&ciphers).await?;
    }
    if !is_encrypted && settings.wire_crypt == WireCrypt::Required {
        return Err(Refusal::Unencrypted.into());
    }
    let parameters = login.database_parameters((!will_encrypt).then_some(&answer));
    let request = Packet::new(&[operation::ATTACH, 0]).bytes(&credentials.database);
    login.server.send(request.bytes(parameters)).await?;
    Ok(login.finish_exchange().await?.whole)
}

impl Login<'_> {
    fn plugins(&self) -> Vec<&'static str> {
        let legacy = self.settings.allows_legacy_auth.then_some(LEGACY_PLUGIN);
        srp::PLUGINS.iter().map(|(name, _)| *name).chain(legacy).collect()
    }

    /// Gives whether the server means to encrypt, and our answer to its first challenge.
    async fn connect(&mut self) -> Result<(bool, String), LoginError> {
        const CONNECT_VERSION: u32 = 3;
        let request =
            [operation::CONNECT, operation::ATTACH, CONNECT_VERSION, GENERIC_ARCHITECTURE];
        let request = Packet::new(&request).bytes(&self.credentials.database);
        // We offer one protocol: its least and greatest type, and its weight, come last.
        let request = request.words(&[1]).bytes(self.identification());
        self.server.send(request.words(&[PROTOCOL, GENERIC_ARCHITECTURE, 0, LAZY_SEND, 1])).await?;

        let [reply] = self.server.words().await?;
        match reply {
            operation::ACCEPT | operation::ACCEPT_IN_CLEAR | operation::ACCEPT_TO_ENCRYPT => {}
            operation::REJECT => return Err(Refusal::NoCommonPlugin.into()),
            operation::RESPONSE => {
                return self.response().await.and(Err(Refusal::NotFirebird.into()));
            }
            _ => return Err(Refusal::NotFirebird.into()),
        }
        let [protocol, _architecture, _type] = self.server.words().await?;
        if protocol != PROTOCOL {
            return Err(Refusal::NoCommonPlugin.into());
        }
        if reply == operation::ACCEPT {
            return Ok((false, self.keys.public_key()));
        }
        let (challenge, plugin) = (self.server.bytes().await?, self.server.bytes().await?);
        let ([_is_logged_in], _ciphers) = (self.server.words().await?, self.server.bytes().await?);
        Ok((reply == operation::ACCEPT_TO_ENCRYPT, self.answer(&plugin, &challenge)?))
    }

    fn identification(&self) -> Vec<u8> {
        let mut items = Vec::new();
        let mut add = |tag, value: &[u8]| items.extend([&[tag, value.len() as u8], value].concat());
        add(tag::LOGIN, self.credentials.user.as_bytes());
        add(tag::PLUGIN, self.plugin.as_bytes());
        add(tag::PLUGIN_LIST, self.plugins().join(",").as_bytes());
        for (number, piece) in (0..).zip(self.keys.public_key().as_bytes().chunks(254)) {
            add(tag::PLUGIN_DATA, &[&[number], piece].concat());
        }
        let may_encrypt = self.settings.wire_crypt != WireCrypt::Disabled;
        add(tag::WIRE_CRYPT, &u32::from(may_encrypt).to_le_bytes());
        items
    }

    /// `answer` goes with them where the login has not ended.
    fn database_parameters(&self, answer: Option<&String>) -> Vec<u8> {
        let mut items = vec![ibase::isc_dpb_version2 as u8];
        let mut add = |tag: u32, value: &[u8]| {
            items.extend([&[tag as u8][..], &(value.len() as u32).to_le_bytes(), value].concat());
        };
        add(ibase::isc_dpb_utf8_filename, b"");
        add(ibase::isc_dpb_lc_ctype, b"UTF8");
        add(ibase::isc_dpb_sql_dialect, &[3]);
        add(ibase::isc_dpb_process_name, b"ivd-mcp");
        add(ibase::isc_dpb_user_name.into(), self.credentials.user.as_bytes());
        if let Some(role) = &self.settings.role {
            add(ibase::isc_dpb_sql_role_name, role.as_bytes());
        }
        if let Some(answer) = answer {
            add(ibase::isc_dpb_auth_plugin_name, self.plugin.as_bytes());
            add(ibase::isc_dpb_auth_plugin_list, self.plugins().join(",").as_bytes());
            add(ibase::isc_dpb_specific_auth_data, answer.as_bytes());
        }
        items
    }

    /// An empty `plugin` is the last one again, and an empty `challenge` begins it.
    fn answer(&mut self, plugin: &[u8], challenge: &[u8]) -> Result<String, Refusal> {
        if !plugin.is_empty() {
            let offered = self.plugins().into_iter().find(|name| name.as_bytes() == plugin);
            self.plugin = offered.ok_or(Refusal::NoCommonPlugin)?;
        }
        self.session_key = None;
        let password = self.credentials.password.expose();
        let Some((_, hash)) = srp::PLUGINS.iter().find(|(name, _)| *name == self.plugin) else {
            return Ok(legacy_hash(password));
        };
        if challenge.is_empty() {
            return Ok(self.keys.public_key());
        }
        let proof =
            self.keys.prove(*hash, &stored_name(&self.credentials.user), password, challenge);
        let proof = proof.ok_or(Refusal::NotFirebird)?;
        self.session_key = Some(proof.session_key);
        Ok(proof.text)
    }

    async fn send_answer(&mut self, answer: &str) -> io::Result<()> {
        let packet = Packet::new(&[operation::CONTINUE_LOGIN]).bytes(answer).bytes(self.plugin);
        self.server.send(packet.bytes(self.plugins().join(",")).bytes("")).await
    }

    /// Answers challenges until the server responds.
    async fn finish_exchange(&mut self) -> Result<Response, LoginError> {
        loop {
            match self.server.words().await? {
                [operation::RESPONSE] => return self.response().await,
                [operation::CONTINUE_LOGIN] => {}
                _ => return Err(Refusal::NotFirebird.into()),
            }
            let (challenge, plugin) = (self.server.bytes().await?, self.server.bytes().await?);
            let (_plugins, _ciphers) = (self.server.bytes().await?, self.server.bytes().await?);
            let answer = self.answer(&plugin, &challenge)?;
            self.send_answer(&answer).await?;
        }
    }

    /// False where the login gave no key, or the server's `ciphers` lack ours.
    async fn encrypt(&mut self, ciphers: &[u8]) -> Result<bool, LoginError> {
        let has_ours = ciphers.windows(CIPHER.len()).any(|name| name == CIPHER.as_bytes());
        let Some(key) = self.session_key.take().filter(|_| has_ours) else { return Ok(false) };
        self.server
            .send(Packet::new(&[operation::ENCRYPT]).bytes(CIPHER).bytes("Symmetric"))
            .await?;
        self.server.encrypt(&key)?;
        self.finish_exchange().await.map(|_| true)
    }

    /// Reads what follows a response's first word.
    async fn response(&mut self) -> Result<Response, LoginError> {
        let (handles, data) = (self.server.words::<3>().await?, self.server.bytes().await?);
        let mut whole = Packet::new(&[operation::RESPONSE]).words(&handles).bytes(&data);
        let mut is_error = None;
        for _ in 0..MAX_STATUS_ITEMS {
            let [kind] = self.server.words().await?;
            whole = whole.words(&[kind]);
            whole = match kind {
                ibase::isc_arg_end if is_error == Some(true) => {
                    return Err(LoginError::Denied(whole));
                }
                ibase::isc_arg_end => return Ok(Response { whole, data }),
                ibase::isc_arg_string | ibase::isc_arg_interpreted | ibase::isc_arg_sql_state => {
                    whole.bytes(self.server.bytes().await?)
                }
                _ => {
                    let [number] = self.server.words().await?;
                    is_error.get_or_insert(kind == ibase::isc_arg_gds && number != 0);
                    whole.words(&[number])
                }
            };
        }
        Err(Refusal::NotFirebird.into())
    }
}

/// A user's name as the server keeps it. It changes the case only of what needs no quotes in SQL.
fn stored_name(user: &str) -> String {
    let is_plain = |(at, it): (usize, char)| {
        it.is_ascii_alphabetic() || "_$".contains(it) || (at > 0 && it.is_ascii_digit())
    };
    match user.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => quoted.replace("\"\"", "\""),
        None if user.char_indices().all(is_plain) => user.to_ascii_uppercase(),
        None => user.to_owned(),
    }
}

/// Unix's old `crypt`, with a fixed salt that is then left out.
#[allow(deprecated, reason = "it is weak, so the URL must ask for it")]
fn legacy_hash(password: &str) -> String {
    const SALT: &str = "9z";
    let hash = pwhash::unix_crypt::hash_with(SALT, password).unwrap_or_default();
    hash.strip_prefix(SALT).unwrap_or_default().to_owned()
}
