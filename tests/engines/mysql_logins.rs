//! MySQL's and MariaDB's ways to log in, and the URLs that applications hold for them.

use super::connecting::refusal;
use super::kit::*;
use crate::support::*;
use ivd_testbed::databases::{mariadb, mysql};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

#[test]
fn a_mariadb_account_may_log_in_by_ed25519() {
    let plugins = format!("--plugin-dir={}", mariadb::plugins().unwrap().display());
    let server = mariadb::BRAND.start_with(&[&plugins, "--plugin-load-add=auth_ed25519"]).unwrap();
    let database = server.new_database().unwrap();
    let script =
        "CREATE TABLE t (a INT); CREATE USER ed IDENTIFIED VIA ed25519 USING PASSWORD('ed-secret');
                  GRANT REFERENCES ON * TO ed;";
    run(&database, script);
    let served = site(&database.url_as("ed:ed-secret"));
    let served =
        served.record("wrong", &database.url_as("ed:no-secret")).with(ALWAYS_FRESH).serve();
    assert_eq!(column_names(&served, "t"), ["a"]);
    assert_has(refusal(&served, "wrong"), &["refused the user ed"]);
}

/// Sends a packet, and gives the client's answer.
fn exchange(client: &mut TcpStream, number: u8, packet: &[&[u8]]) -> Option<Vec<u8>> {
    let packet = packet.concat();
    client.write_all(&[&[packet.len() as u8, 0, 0, number], &packet[..]].concat()).ok()?;
    let mut header = [0; 4];
    client.read_exact(&mut header).ok()?;
    let mut answer = vec![0; u16::from_le_bytes([header[0], header[1]]).into()];
    client.read_exact(&mut answer).ok().map(|()| answer)
}

/// Plays MariaDB 11.6 as far as the client's signature, and then refuses with its length.
fn ask_for_parsec(client: &mut TcpStream) -> Option<Vec<u8>> {
    let capabilities = b"\0\xfe\xf7\x2d\x02\0\xff\x81\x15";
    let greeting: [&[u8]; 6] = [
        b"\x0a11.8.0-MariaDB\0\x01\0\0\0",
        &[7; 8],
        capabilities,
        &[0; 10],
        &[7; 12],
        b"\0mysql_native_password\0",
    ];
    exchange(client, 0, &greeting)?;
    exchange(client, 2, &[b"\xfeparsec\0", &[7; 32]])?;
    let signed = exchange(client, 4, &[b"\x01P\0", &[7; 18]])?;
    exchange(client, 6, &[b"\xff\x51\x04#HY000", format!("{} bytes", signed.len()).as_bytes()])
}

#[test]
fn parsec_is_answered_with_a_signature_and_a_panic_of_the_driver_is_explained() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|mut client| _ = ask_for_parsec(&mut client));
    });
    let url = |login| format!("mariadb://{login}@{address}/erp?ssl-mode=DISABLED");
    let server = site(&url("me:my-secret")).record("bare", &url("me")).with(ALWAYS_FRESH).serve();
    // A nonce of 32 bytes, and a signature of 64.
    assert_has(refusal(&server, "DB"), &["96 bytes"]);
    assert_has(refusal(&server, "bare"), &["check that the URL has its password"]);
}

#[test]
fn the_urls_of_applications_connect() {
    let database = mysql::BRAND.database().unwrap();
    let (url, name) = (database.url(), &database.name);
    let address = format!("127.0.0.1:{}", database.server.port());
    let login = "user=owner&password=owner-secret";
    let urls = [
        format!("{url}?zeroDateTimeBehavior=convertToNull&rewriteBatchedStatements=true"),
        format!(
            "jdbc:mysql://{address}/{name}?{login}&useSSL=true&requireSSL=true&connectTimeout=90000\
             &verifyServerCertificate=false&enabledTLSProtocols=TLSv1.2&characterEncoding=Cp1254"
        ),
        format!("jdbc:mysql:replication://{address},{address}/{name}?{login}&useSSL=false"),
        format!(
            "jdbc:mariadb:sequential://{address}/{name}?{login}&useSsl=true&trustServerCertificate=true"
        ),
        format!(
            "mysql://owner:owner-secret@tcp({address})/{name}?allowNativePasswords=true&timeout=90s"
        ),
        format!("{url}?ssl_disabled=True&auth_plugin=caching_sha2_password&charset=utf8mb4_bin"),
        format!(r#"{url}?ssl={{"rejectUnauthorized":false}}"#),
    ];
    let record = |site: Site, (at, url): (usize, &String)| {
        site.record(&format!("r{at}"), url).with(ALWAYS_FRESH)
    };
    let ran = urls.iter().enumerate().fold(Site::new(), record).run(&["check"]);
    assert!(ran.ok, "{ran:?}");
    assert_has(ran.stdout, &["zeroDateTimeBehavior"]);
}
