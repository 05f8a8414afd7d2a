//! What a URL asks of TLS, and the files that it names. They are read at each connection, so a
//! renewed certificate needs no restart.

use crate::engines::{DatabaseError, Result};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{CertificateError, Error};
use std::path::{Path, PathBuf};

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Mode {
    Disable,
    /// Only if the server insists.
    Allow,
    /// If the server can.
    Prefer,
    /// With any certificate.
    Require,
    /// With a certificate from the given authority.
    VerifyAuthority,
    /// With one that is also for this host.
    VerifyHost,
}

#[derive(Debug, PartialEq)]
pub struct Tls {
    pub mode: Mode,
    /// With none, the system's authorities are trusted.
    authority: Option<PathBuf>,
    /// Our own certificate and key.
    identity: Option<(PathBuf, PathBuf)>,
}

pub type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

impl Tls {
    /// The error follows the words "the URL".
    pub fn new(
        mode: Mode,
        authority: Option<PathBuf>,
        certificate: Option<PathBuf>,
        key: Option<PathBuf>,
    ) -> Result<Self, String> {
        if mode == Mode::VerifyAuthority && authority.is_none() {
            // Anyone can get a certificate from a public authority for a host of their own.
            return Err("checks the certificate's authority alone, but names none; give its \
                        file, or check the host name too"
                .to_owned());
        }
        if certificate.is_some() != key.is_some() {
            return Err("names a client certificate or its key; give both".to_owned());
        }
        Ok(Self { mode, authority, identity: certificate.zip(key) })
    }

    /// Empty where the server's certificate is not checked.
    pub fn authorities(&self) -> Result<Vec<CertificateDer<'static>>> {
        match &self.authority {
            _ if self.mode < Mode::VerifyAuthority => Ok(Vec::new()),
            Some(file) => certificates(file),
            None => Some(rustls_native_certs::load_native_certs().certs)
                .filter(|all| !all.is_empty())
                .ok_or_else(|| {
                    let why = "this system trusts no authority; name the server's in the URL";
                    DatabaseError::Unreachable(why.to_owned())
                }),
        }
    }

    pub fn identity(&self) -> Result<Option<Identity>> {
        let Some((certificate, key)) = &self.identity else { return Ok(None) };
        let key = PrivateKeyDer::from_pem_slice(&read(key)?)
            .map_err(|_| unusable(key, "holds no key in PEM form without a passphrase"))?;
        Ok(Some((certificates(certificate)?, key)))
    }

    /// The files of [`Self::identity`], for a driver that reads them itself.
    #[cfg(feature = "mysql")]
    pub fn identity_files(&self) -> Result<Option<(PathBuf, PathBuf)>> {
        Ok(self.identity()?.and(self.identity.clone()))
    }
}

fn read(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).map_err(|error| unusable(file, &format!("cannot be read ({error})")))
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(file)?).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| unusable(file, "holds no certificate in PEM form"))
}

fn unusable(file: &Path, problem: &str) -> DatabaseError {
    DatabaseError::Unreachable(format!("the file {} {problem}; check the URL", file.display()))
}

pub fn not_offered(address: &str) -> String {
    format!("the server at {address} offers no TLS, which the URL requires; turn it on there")
}

pub fn explain(address: &str, error: &Error) -> String {
    use CertificateError as Why;
    let why = match error {
        Error::InvalidCertificate(why) => why,
        Error::AlertReceived(alert) => {
            return format!(
                "the server at {address} ended the TLS handshake ({alert:?}); check the client \
                 certificate, and that the server has TLS 1.2 or later"
            );
        }
        _ => return format!("TLS with {address} failed ({error}); check the port and the URL"),
    };
    let reason = match why {
        Why::UnknownIssuer | Why::BadSignature => {
            "no trusted authority signed it; name the authority's file in the URL".to_owned()
        }
        Why::NotValidForName | Why::NotValidForNameContext { .. } => {
            format!("it is for another host ({why}); connect by a name that it lists")
        }
        Why::Expired | Why::ExpiredContext { .. } => "it has expired; renew it".to_owned(),
        _ => format!("{why}; give the server a valid X.509 version 3 certificate"),
    };
    format!("the certificate of {address} is refused: {reason}")
}
