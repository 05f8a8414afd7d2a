//! HTTPS from PEM files.

use super::*;
use ivd_testbed::process::TIMEOUT;
use reqwest::Version;

struct Pair {
    certificate: String,
    key: String,
}

impl Pair {
    fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        Self { certificate: made.cert.pem(), key: made.signing_key.serialize_pem() }
    }

    fn site(&self) -> Site {
        let site = Site::new().config("[tls]\ncertificate = 'cert.pem'\nkey = 'key.pem'");
        site.file("cert.pem", &self.certificate).file("key.pem", &self.key)
    }

    /// Whether a new client that trusts only this certificate gets its answer.
    fn is_served_by(&self, server: &Server) -> bool {
        let trusted = reqwest::Certificate::from_pem(self.certificate.as_bytes()).unwrap();
        let client = reqwest::blocking::Client::builder().no_proxy().timeout(TIMEOUT);
        let request = client.tls_certs_only([trusted]).build().unwrap().post(&server.url);
        request.body(PING).send().is_ok_and(|reply| reply.status() == 200)
    }
}

#[test]
fn a_renewed_certificate_is_served_once_both_its_files_are_there() {
    let (old, new) = (Pair::new(), Pair::new());
    let server = old.site().serve();
    assert!(old.is_served_by(&server) && !new.is_served_by(&server));
    let plain = ping(&Endpoint::new(server.url.replace("https:", "http:")));
    assert_eq!(plain.status, 400);
    assert_has(plain.body, &["https://"]);

    server.site.write("cert.pem", &new.certificate);
    logged(&server, &["old TLS certificate stays", "key.pem is not a usable key"]);
    assert!(old.is_served_by(&server));
    server.site.write("key.pem", &new.key);
    eventually("the new certificate", || new.is_served_by(&server));
    assert!(!old.is_served_by(&server));
}

#[test]
fn a_client_gets_http_2_where_it_offers_that() {
    let pair = Pair::new();
    let server = pair.site().serve();
    let trusted = reqwest::Certificate::from_pem(pair.certificate.as_bytes()).unwrap();
    let client =
        || reqwest::blocking::Client::builder().no_proxy().tls_certs_only([trusted.clone()]);
    for (client, version) in
        [(client(), Version::HTTP_2), (client().http1_only(), Version::HTTP_11)]
    {
        let reply = client.build().unwrap().post(&server.url).body(PING).send().unwrap();
        assert_eq!((reply.status().as_u16(), reply.version()), (200, version));
    }
}

#[test]
fn files_that_do_not_fit_stop_the_start_and_are_named() {
    let pair = Pair::new();
    for (file, content, cause) in [
        ("cert.pem", &*pair.key, "cert.pem holds no whole PEM certificate"),
        ("key.pem", &pair.key[..100], "key.pem holds no unencrypted PEM private key"),
        ("key.pem", &Pair::new().key, "key.pem is not a usable key for"),
    ] {
        assert_has(complaint(&pair.site().file(file, content)), &[cause]);
    }
}
