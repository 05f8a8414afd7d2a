//! The URLs of Jaybird, Firebird's JDBC driver, which are not all shaped as URLs are.

/// Rewrites what follows `jdbc:firebirdsql:` as `//host:port/database?parameters`. The error
/// follows the words "the URL".
pub fn standard_form(rest: &str) -> Result<String, String> {
    let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
    if location.starts_with("embedded:") {
        return Err("opens a file with no server; write firebird://user:password@host//PATH".into());
    }
    // These choose a client library, or spell a URL as that does.
    let prefixes = ["java:", "native:", "local:", "oo:", "inet:", "inet4:", "inet6:"];
    let location = prefixes.iter().fold(location, |rest, it| rest.strip_prefix(it).unwrap_or(rest));
    let location = match location.starts_with("//") {
        true => location.to_owned(),
        // As a database's name, a login would be repeated in errors.
        false if location.contains('@') => {
            return Err("must look like jdbc:firebirdsql://user:password@host:port/database".into());
        }
        false => {
            let (host, port, database) = split_connection_string(location);
            format!("//{host}:{port}/{}", database.replace('%', "%25"))
        }
    };
    // Jaybird takes `;` for `&`. One that no parameter follows is part of a value.
    let mut pieces = query.split(';');
    let mut url = format!("{location}?{}", pieces.next().unwrap_or_default());
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        url.push(if piece.split('&').next().is_some_and(|it| it.contains('=')) {
            '&'
        } else {
            ';'
        });
        url.push_str(piece);
    }
    Ok(if rest.contains('?') { url } else { location })
}

/// `[host[/port]:]database`, as Firebird's own programs take it.
fn split_connection_string(text: &str) -> (&str, &str, &str) {
    let after_ipv6 = if text.starts_with('[') { text.find(']').unwrap_or(0) } else { 0 };
    let colon = text[after_ipv6..].find(':').map(|at| after_ipv6 + at);
    // One letter before a colon is a drive.
    let Some(colon) = colon.filter(|at| *at > 1 && !text.starts_with('/')) else {
        return ("", "", text);
    };
    let (host, port) = text[..colon].split_once('/').unwrap_or((&text[..colon], ""));
    (host, if port == "gds_db" { "" } else { port }, &text[colon + 1..])
}

#[cfg(test)]
#[cfg(feature = "firebird")]
mod tests {
    use crate::engines::DatabaseUrl;
    use std::path::Path;

    fn parse(text: &str) -> Result<DatabaseUrl, String> {
        DatabaseUrl::parse(text, Path::new(""))
    }

    #[test]
    fn each_of_jaybirds_forms_names_its_host_port_and_database() {
        for (rest, host, port, database) in [
            ("db/3051:/data/erp.fdb", "db", Some(3051), "/data/erp.fdb"),
            ("db/gds_db:erp", "db", None, "erp"),
            (r"db:C:\Data\ERP.FDB", "db", None, r"C:\Data\ERP.FDB"),
            (r"C:\Data\ERP.FDB", "", None, r"C:\Data\ERP.FDB"),
            ("/data/a:b%41.fdb", "", None, "/data/a:b%41.fdb"),
            ("[::1]/3051:erp", "::1", Some(3051), "erp"),
            ("native:db/3051:erp", "db", Some(3051), "erp"),
            ("native:inet4://db:3051/erp", "db", Some(3051), "erp"),
            ("//db:3051//data/erp.fdb", "db", Some(3051), "/data/erp.fdb"),
        ] {
            for scheme in ["firebirdsql", "firebird"] {
                let url = parse(&format!("jdbc:{scheme}:{rest}")).unwrap();
                assert_eq!((&*url.host, url.port, &*url.database), (host, port, database));
            }
        }
    }

    #[test]
    fn a_semicolon_may_part_its_parameters() {
        let url = parse("jdbc:firebirdsql:db:erp?user=me;password=a;b;encoding=UTF8;").unwrap();
        assert_eq!((url.user.unwrap(), url.password.unwrap().expose()), ("me".into(), "a;b"));
        assert_eq!(url.parameters, [("encoding".into(), "UTF8".into())]);
    }

    #[test]
    fn an_embedded_database_and_a_misplaced_login_are_refused() {
        assert!(!parse("jdbc:firebirdsql:me:hunter2@db/erp").unwrap_err().contains("hunter2"));
        assert!(
            parse("jdbc:firebirdsql:embedded:/data/erp.fdb").unwrap_err().contains("no server")
        );
    }
}
