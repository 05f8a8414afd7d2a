//! What a URL asks of TLS. Each of MySQL's drivers has its own words for that.

use crate::engines::parameters::Parameters;
use crate::engines::remote::tls::{Mode, Tls};

pub const FLAG: [(&str, bool); 4] = [("true", true), ("false", false), ("1", true), ("0", false)];

const MODES: [(&str, Mode); 16] = [
    ("DISABLED", Mode::Disable),
    ("PREFERRED", Mode::Prefer),
    ("REQUIRED", Mode::Require),
    ("VERIFY_CA", Mode::VerifyAuthority),
    ("VERIFY_IDENTITY", Mode::VerifyHost),
    ("disable", Mode::Disable),
    ("none", Mode::Disable),
    ("prefer", Mode::Prefer),
    ("trust", Mode::Require),
    ("require", Mode::Require),
    ("skip-verify", Mode::Require),
    ("verify-full", Mode::VerifyHost),
    ("true", Mode::VerifyHost),
    ("false", Mode::Disable),
    (r#"{"rejectUnauthorized":true}"#, Mode::VerifyHost),
    (r#"{"rejectUnauthorized":false}"#, Mode::Require),
];

/// The error follows the words "the URL".
pub fn read(given: &mut Parameters<'_>) -> Result<Tls, String> {
    let prisma = [("strict", Mode::VerifyHost), ("accept_invalid_certs", Mode::Require)];
    let named = given.choice(&["ssl-mode"], &MODES)?.or(given.choice(&["tls", "ssl"], &MODES)?);
    let prisma = given.choice(&["sslaccept"], &prisma)?;
    let mut authority = given.path(&["ssl-ca", "serverSslCert"]);
    let (mut certificate, key) = (given.path(&["ssl-cert"]), given.path(&["ssl-key"]));
    if prisma.is_some() && authority.is_none() && key.is_none() {
        // In Prisma's URLs, `sslcert` is the authority.
        authority = certificate.take();
    }
    let versions = given.text(&[
        "tls-version",
        "tlsVersions",
        "enabledTLSProtocols",
        "enabledSslProtocolSuites",
    ]);
    if versions.is_some_and(|versions| !versions.contains("1.2")) {
        return Err("rules out TLS 1.2, which we cannot; allow TLSv1.2 too".to_owned());
    }
    let flagged = mode_of_flags(given, authority.is_some())?;
    let implied = if authority.is_some() { Mode::VerifyAuthority } else { Mode::Prefer };
    Tls::new(named.or(prisma).or(flagged).unwrap_or(implied), authority, certificate, key)
}

/// JDBC's and Python's older way, with a flag for each thing.
fn mode_of_flags(given: &mut Parameters<'_>, has_authority: bool) -> Result<Option<Mode>, String> {
    let mut flag = |names: &[&'static str]| given.choice(names, &FLAG);
    let is_used =
        flag(&["useSSL"])?.or(flag(&["ssl-disabled"])?.and_then(|off| off.then_some(false)));
    let is_required = flag(&["requireSSL"])? == Some(true);
    let checks_host = flag(&["ssl-verify-identity", "ssl-check-hostname"])? == Some(true);
    let checks_certificate = flag(&["verifyServerCertificate", "ssl-verify-cert"])?
        .or(flag(&["trustServerCertificate"])?.map(|trusts| !trusts));
    Ok(match (is_used, checks_certificate) {
        (Some(false), _) if !is_required => Some(Mode::Disable),
        _ if checks_host => Some(Mode::VerifyHost),
        (_, Some(true) | None) if has_authority => Some(Mode::VerifyAuthority),
        // A public authority vouches for anyone's host, so its word alone is worth nothing.
        (_, Some(true)) => Some(Mode::VerifyHost),
        _ if is_required || is_used == Some(true) => Some(Mode::Require),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::DatabaseUrl;
    use std::path::Path;

    fn mode(query: &str) -> Result<Mode, String> {
        let url = DatabaseUrl::parse(&format!("mysql://me@db/erp?{query}"), Path::new(""))?;
        Ok(read(&mut Parameters::new(&url))?.mode)
    }

    #[test]
    fn no_drivers_flags_give_less_than_they_ask_for() {
        for (query, expected) in [
            ("useSSL=false", Mode::Disable),
            ("ssl_disabled=True", Mode::Disable),
            ("ssl_disabled=False", Mode::Prefer),
            ("verifyServerCertificate=false", Mode::Prefer),
            ("useSSL=false&requireSSL=true", Mode::Require),
            ("useSsl=true&trustServerCertificate=true", Mode::Require),
            ("useSSL=true&serverSslCert=ca.pem", Mode::VerifyAuthority),
            ("useSSL=true&verifyServerCertificate=true", Mode::VerifyHost),
            ("ssl_ca=ca.pem&ssl_verify_cert=true", Mode::VerifyAuthority),
            ("ssl_ca=ca.pem&ssl_verify_identity=true", Mode::VerifyHost),
            (r#"ssl={"rejectUnauthorized":true}"#, Mode::VerifyHost),
        ] {
            assert_eq!(mode(query), Ok(expected), "{query}");
        }
        for query in
            ["tlsVersions=TLSv1.3", "trustCertificateKeyStoreUrl=a", "serverRSAPublicKeyFile=a"]
        {
            assert!(mode(query).is_err(), "{query}");
        }
    }
}
