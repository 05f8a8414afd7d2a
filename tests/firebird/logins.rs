use super::*;
use ivd_testbed::databases::firebird::PASSWORD;

/// The SHA-1 of the first two begins with a zero byte. The last keeps its case with no quotes.
const USERS: [(&str, &str); 5] = [
    ("ADMIN_MCP", "ADMIN_MCP"),
    ("MUHASEBE5", "muhasebe5"),
    ("\"Mixed\"", "%22Mixed%22"),
    ("\"ŞULE\"", "ŞULE"),
    ("\"ali.veli\"", "ali.veli"),
];

fn on_server(settings: &str, script: &str) -> Firebird {
    let database = Server::private(Version::V3, settings).unwrap().create("UTF8", 3).unwrap();
    database.execute(&format!("CREATE TABLE T (A INTEGER); {script}")).unwrap();
    database
}

/// What `check` says of each URL, in one run: nothing, where it connects.
fn errors(urls: &[String]) -> String {
    let record =
        |site: Site, (at, url): (usize, &String)| site.record(&format!("r{at}"), url).with(FRESH);
    let ran = urls.iter().enumerate().fold(Site::new(), record).run(&["check"]);
    if ran.ok { String::new() } else { ran.stdout + &ran.stderr }
}

#[test]
fn every_user_logs_in_whatever_the_servers_plugins_and_encryption() {
    let users = USERS.map(|(name, _)| format!("CREATE USER {name} PASSWORD '{PASSWORD}';"));
    for settings in [
        "",
        "WireCrypt = Disabled",
        "WireCrypt = Enabled\nAuthServer = Legacy_Auth, Srp",
        "WireCrypt = Disabled\nAuthServer = Legacy_Auth, Srp",
        "WireCrypt = Disabled\nAuthServer = Srp256, Srp",
        "AuthServer = Srp512, Srp\nAuthClient = Srp",
    ] {
        let database = on_server(settings, &users.concat());
        assert_eq!(errors(&USERS.map(|(_, typed)| database.url_for(typed))), "", "{settings}");
        for wrong in [database.url().replace(PASSWORD, "wrong"), database.url_for("NOBODY")] {
            assert_has(errors(&[wrong]), &["refused the user"]);
        }
    }
}

#[test]
fn a_legacy_user_logs_in_only_where_the_url_allows_that() {
    let user = format!("CREATE USER ESKI PASSWORD '{PASSWORD}' USING PLUGIN Legacy_UserManager;");
    for (plugins, encryption) in [("Legacy_Auth, Srp", "Disabled"), ("Srp, Legacy_Auth", "Enabled")]
    {
        let settings = format!(
            "AuthServer = {plugins}\nWireCrypt = {encryption}\nUserManager = Srp, Legacy_UserManager"
        );
        let database = on_server(&settings, &user);
        let allowed = |user| database.url_for(user) + "?authPlugins=Srp256,Srp,Legacy_Auth";
        assert_eq!(errors(&[allowed("ESKI"), allowed("READER")]), "", "{settings}");
        assert_has(errors(&[database.url_for("ESKI")]), &["auth_plugins=Legacy_Auth"]);
        assert_has(errors(&[allowed("ESKI") + "&wire_crypt=required"]), &["does not encrypt"]);
    }
}

#[test]
fn encryption_is_used_where_it_is_offered_and_can_be_required_or_declined() {
    let state = "SELECT 'T' TABLE_NAME, 'TABLE' TABLE_TYPE, \
                 RDB$GET_CONTEXT('SYSTEM', 'WIRE_ENCRYPTED') DESCRIPTION FROM RDB$DATABASE";
    for (setting, outcomes) in [
        ("Required", ["TRUE", "TRUE", "insists on encryption"]),
        ("Enabled", ["TRUE", "TRUE", "FALSE"]),
        ("Disabled", ["FALSE", "does not encrypt", "FALSE"]),
    ] {
        let database = on_server(&format!("WireCrypt = {setting}"), "");
        for (wanted, outcome) in ["enabled", "required", "disabled"].into_iter().zip(outcomes) {
            let url = format!("{}?wire_crypt={wanted}", database.url());
            let site = Site::new()
                .record("DB", &url)
                .with(&format!("{FRESH}\nqueries.tables = \"{state}\""));
            let ran = site.run(&["call", DESCRIBE, "table=T"]);
            assert_has(ran.stdout + &ran.stderr, &[outcome]);
        }
    }
}

#[test]
fn the_urls_of_applications_connect() {
    let server = Server::shared(Version::V3).unwrap();
    let database = server.create("UTF8", 3).unwrap();
    let (port, file) = (server.port(), database.file().display());
    let urls = [
        format!("jdbc:firebirdsql:127.0.0.1/{port}:{file}?user=reader&password={PASSWORD}"),
        format!(
            "jdbc:firebird://127.0.0.1:{port}/{file}?userName=reader;password={PASSWORD};\
             charSet=Cp1254;sqlDialect=3;wireCrypt=DEFAULT;connectTimeout=60"
        ),
        database.url() + "?sql_dialect=3&auth_plugin_name=Srp256&wire_crypt=true&timezone=UTC",
    ];
    assert_eq!(errors(&urls), "");
}
