use super::*;

fn parse(text: &str) -> DatabaseUrl {
    DatabaseUrl::parse(text, Path::new("/etc/ivd")).unwrap()
}

fn refusal(text: &str) -> String {
    DatabaseUrl::parse(text, Path::new("")).unwrap_err()
}

#[test]
fn a_password_may_hold_what_urls_reserve() {
    for password in ["p@ss", "a#b", "100%", "a/b?c", "a:b@c/d", "x?y=z", "%zz", "a,b"] {
        let url = parse(&format!("postgres://me:{password}@db:5433/erp?application_name=a@b"));
        assert_eq!(url.password.as_ref().unwrap().expose(), password);
        assert_eq!(format!("{url:?}"), "postgres://me@db:5433/erp");
        assert_eq!(url.parameters, [("application_name".to_owned(), "a@b".to_owned())]);
    }
    assert_eq!(parse("postgresql://me:p%40ss@[::1]/erp").password.unwrap().expose(), "p@ss");
}

#[test]
fn each_framework_has_its_way_to_name_a_postgresql_database() {
    for text in [
        "jdbc:postgresql://db/erp?ssl&user=me&password=it's%20me@home",
        "r2dbc:pool:postgresql://me:it's%20me@home@db/erp",
        "postgresql+psycopg_async://me:it's%20me%40home@db/erp",
        "postgis://db/erp?Username=me&Password=it's%20me%40home",
        r"host=db dbname = erp user=me password='it\'s me@home'",
        r"pgsql:host=db;dbname=erp;user=me;password=it's\ me@home",
    ] {
        let url = parse(text);
        assert_eq!(url.to_string(), "postgres://me@db/erp", "{text}");
        assert_eq!(url.password.unwrap().expose(), "it's me@home");
    }
    assert_eq!(parse("jdbc:postgresql:erp?user=me").to_string(), "postgres://me@/erp");
    let other_hosts = parse("postgres://a:1,[::1]:2,c/erp").other_hosts;
    assert_eq!(other_hosts, [("::1".to_owned(), Some(2)), ("c".to_owned(), None)]);
}

#[test]
fn a_file_is_relative_to_the_config() {
    for text in [
        "shop.db",
        "sqlite3:shop.db",
        "sqlite://shop.db?mode=ro",
        "sqlite:///./shop.db",
        "sqlite+aiosqlite:////etc/ivd/shop.db",
        "sqlite:///file:shop.db?mode=ro&uri=true",
        "jdbc:sqlite:file:shop.db?immutable=1",
        "file:./shop.db?connection_limit=1",
        "file:///etc/ivd/shop.db",
        "file://localhost/etc/ivd/shop.db",
        "Data Source=shop.db;Cache=Shared",
    ] {
        assert_eq!(Path::new(&parse(text).database), Path::new("/etc/ivd/shop.db"), "{text}");
        assert_eq!(parse(text).short_name(), "shop");
    }
    for text in ["sqlite://", "sqlite:///:memory:", "file::memory:", "file:a?mode=memory"] {
        assert!(refusal(text).contains("names no file"), "{text}");
    }
}

#[test]
fn three_slashes_mean_the_file_that_exists() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let file = |text: &str| PathBuf::from(DatabaseUrl::parse(text, folder).unwrap().database);
    assert_eq!(file("sqlite:///src/lib.rs"), folder.join("src/lib.rs"));
    assert_eq!(
        file(&format!("sqlite://{}/src/lib.rs", folder.display())),
        folder.join("src/lib.rs")
    );
    assert_eq!(file("sqlite:///no/such.db"), Path::new("/no/such.db"));
}

#[test]
fn an_unknown_parameter_gets_a_warning_unless_it_may_matter() {
    let url = |parameters: &str| format!("postgres://db/erp?{parameters}");
    assert_eq!(
        parse(&url("prepareThreshold=0&keepalives=1&binary")).warnings,
        ["prepareThreshold", "binary"]
            .map(|it| format!("has the unknown parameter {it}, which is ignored"))
    );
    for (parameter, words) in [
        ("slmode=require", "use sslmode"),
        ("shema=hr", "use schema"),
        ("pasword=x", "use password"),
        ("require_auth=scram-sha-256", "security"),
        ("sslcrl=revoked.pem", "security"),
        ("encrypt=true", "security"),
        ("service=erp", "pg_service.conf"),
    ] {
        assert!(refusal(&url(parameter)).contains(words), "{parameter}");
    }
}

#[test]
fn no_refusal_or_warning_repeats_a_password() {
    for text in [
        "postgres://me:hunter2/erp",
        "postgres:me:hunter2@db",
        "oracle://me:hunter2@db",
        "host=db password=hunter2",
        "dbname=erp password=my hunter2",
        "postgres://db/erp?password=a&hunter2ssl=b",
    ] {
        assert!(!refusal(text).contains("hunter2"), "{text}");
    }
    let warnings = parse("postgres://db/erp?password=a&hunter2=b").warnings;
    assert!(warnings.len() == 1 && !warnings[0].contains("hunter2"), "{warnings:?}");
}
