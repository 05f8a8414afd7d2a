//! One URL, and a view for each caller.

use super::issuer::{Key, key_set};
use super::*;
use jsonwebtoken::{Algorithm, get_current_timestamp};

const CAROL: &str = "carol-0123456789abcdef";
pub const LIST: &str = "ivd__list_tables";

/// Every name and word that only Alice may see has `zq` in it.
pub const COMPANY: &str = "
    CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, zqsalary REAL CHECK (zqsalary > 0));
    CREATE TABLE zqpayroll (id INTEGER PRIMARY KEY, staff_id INTEGER REFERENCES staff, zqnet REAL);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, staff_id INTEGER REFERENCES staff,
                         slip_id INTEGER REFERENCES zqpayroll);
    CREATE INDEX by_pay ON staff (zqsalary);
    CREATE VIEW costs AS SELECT s.name FROM staff s JOIN zqpayroll p ON p.staff_id = s.id;
    CREATE TRIGGER paid AFTER INSERT ON orders BEGIN UPDATE zqpayroll SET zqnet = 0; END;
    CREATE TABLE vault (id INTEGER PRIMARY KEY)";

pub const ROLES: &str = "
    [[endpoint.role]]
    name = 'hr'
    callers = ['alice']
    instructions = 'Mind zqpolicy.'
    [[endpoint.role]]
    name = 'sales'
    callers = ['alice', 'bob']
    exclude = ['zqpayroll', 'staff.zqsalary']";

/// An endpoint that hides `vault`, and lets Alice, Bob and Carol in.
pub fn config(roles: &str) -> String {
    let tokens = two_tokens().replace("}]", &format!("}}, {{name = 'carol', value = '{CAROL}'}}]"));
    format!(
        "[[endpoint]]\nexclude = 'vault'\nshow_source = true\nconsole = true\n{tokens}\n{roles}"
    )
}

fn company(roles: &str) -> Site {
    Site::new().config(&config(roles)).sqlite("DB", COMPANY)
}

fn tables(endpoint: &Endpoint) -> Vec<String> {
    pick(&endpoint.result(LIST, json!({}))["tables"], &["TABLE_NAME"])
}

fn tools(endpoint: &Endpoint) -> Vec<String> {
    pick(&endpoint.rpc("tools/list", json!({}))["result"]["tools"], &["name"])
}

#[test]
fn a_caller_with_no_role_is_refused_and_a_role_widens_nothing() {
    let roles = format!(
        "tools = ['{LIST}', '{DESCRIBE}', 'help_index']
        [[endpoint.role]]\ncallers = 'alice'\ninclude = ['vault', 'orders']
        [[endpoint.role]]\ncallers = 'bob'\ntools = ['{LIST}', '{SEARCH}']"
    );
    let server = company(&roles).serve();
    let (alice, bob) = (bearing(&server, ALICE), bearing(&server, BOB));
    assert_eq!(tables(&alice), ["orders"]);
    assert_eq!((tools(&alice).len(), tools(&bob)), (3, vec![LIST.to_owned()]));
    assert_eq!(bob.error(DESCRIBE, json!({"table": "staff"})).0, -32602);
    assert!(bob.rpc("resources/read", json!({"uri": "ivd://table/DB/staff"}))["error"].is_object());

    let refused = ping(&bearing(&server, CAROL));
    assert_eq!([refused.status, ping(&server).status], [403, 401]);
    assert_has(refused.body, &["[[endpoint.role]]"]);
    logged(&server, &[r#"caller="carol""#, "no role"]);
    let checked = server.site.run(&["check"]).stdout;
    assert_has(
        checked,
        &["carol has a token for /mcp, but no role", "the endpoint does not offer"],
    );
}

#[test]
fn a_claim_gives_a_role_as_a_text_a_list_a_scope_or_under_another_claim() {
    let key = Key::new("k", Algorithm::ES256);
    let role = |claim, value, table| {
        format!("[[endpoint.role]]\nclaim = '{claim}'\nvalues = ['{value}']\ninclude = '{table}'\n")
    };
    let roles = [
        "oauth = {issuer = 'https://issuer.test', jwks_file = 'keys.json'}\n".to_owned(),
        role("groups", "Human Resources", "staff"),
        role("realm_access.roles", "sales", "orders"),
        role("https://example.com/admin", "true", "zqpayroll"),
        role("scope", "costs:read", "costs"),
    ];
    let site =
        Site::new().config("public_url = 'https://mcp.test'").config(&config(&roles.concat()));
    let server = site.file("keys.json", key_set(&[&key])).sqlite("DB", COMPANY).serve();
    let holding = |mut claims: Value| {
        claims["iss"] = json!("https://issuer.test");
        claims["aud"] = json!("https://mcp.test/mcp");
        claims["sub"] = json!("ayse");
        claims["exp"] = json!(get_current_timestamp() + 3600);
        bearing(&server, &key.sign(&claims))
    };
    for (claims, table) in [
        (json!({"groups": "Human Resources"}), "staff"),
        (json!({"scope": "costs:read", "groups": ["x", "Human Resources"]}), "staff"),
        (json!({"realm_access": {"roles": ["sales"]}}), "orders"),
        (json!({"https://example.com/admin": true}), "zqpayroll"),
        (json!({"scope": "openid costs:read"}), "costs"),
    ] {
        assert_eq!(tables(&holding(claims.clone())), [table], "{claims}");
    }
    for claims in [json!({}), json!({"groups": "Human"}), json!({"realm_access": ["sales"]})] {
        assert_eq!(ping(&holding(claims.clone())).status, 403, "{claims}");
    }
    assert_eq!(ping(&bearing(&server, ALICE)).status, 403);
}

#[test]
fn a_failed_reload_takes_away_what_a_role_lost_and_grants_nothing() {
    let server = company("").serve();
    let mut reloads = 0;
    let mut edit = |roles: &[(&str, &str)], mistake: &str| {
        let role = |(callers, rest): &(&str, &str)| {
            format!("[[endpoint.role]]\ncallers = {callers}\n{rest}\n")
        };
        let roles: String = roles.iter().map(role).collect();
        let record = "[[database]]\nname = 'DB'\nurl = 'sqlite:DB.db'";
        server.site.write("next", format!("{record}\n{}\n{mistake}", config(&roles)));
        std::fs::rename(server.site.path("next"), server.site.path("ivd.toml")).unwrap();
        reloads += 1;
        eventually("the reload", || {
            let log = server.process.log();
            log.matches("reloaded the config").count() + log.matches("reload failed").count()
                == reloads
        });
    };
    let statuses = || [ALICE, BOB, CAROL].map(|token| ping(&bearing(&server, token)).status);
    let (alice, mistake) = (bearing(&server, ALICE), "[limits]\nmemroy = 1");

    edit(&[("['alice', 'bob']", "include = ['staff', 'orders']")], mistake);
    assert_eq!((statuses(), tables(&alice).len()), ([200, 200, 403], 2));
    let narrower = format!("include = ['orders', 'zqpayroll']\ntools = '{LIST}'");
    edit(&[("['alice', 'carol']", &narrower)], mistake);
    assert_eq!(statuses(), [200, 403, 403]);
    assert_eq!([tables(&alice), tools(&alice)], [["orders"], [LIST]]);

    edit(&[("'carol'", "include = 'staff'"), ("'*'", "")], "");
    assert_eq!((statuses(), tables(&alice).len()), ([200, 200, 200], 4));
    // Bob would move from the wide role to the narrow one.
    edit(&[("['carol', 'bob']", "include = 'staff'"), ("'*'", "")], mistake);
    assert_eq!(statuses(), [200, 403, 200]);
}

#[test]
fn a_command_must_name_its_role_and_gets_that_view() {
    let site = company(ROLES);
    for command in [&["call", LIST][..], &["stdio"], &["pack", "--output", "erp.wasm"]] {
        for role in [&[][..], &["--role", "other"]] {
            let ran = site.run(&[command, role].concat());
            assert!(!ran.ok && ran.stderr.contains("--role with one of hr, sales"), "{ran:?}");
        }
    }
    assert_has(site.run(&["call", LIST, "--role", "hr"]).stdout, &["zqpayroll"]);

    site.write("input", Endpoint::tool_message(LIST, json!({})) + "\n");
    let mut stdio = site.command(&["stdio", "--role", "sales"]);
    let piped =
        Ran::from(stdio.stdin(std::fs::File::open(site.path("input")).unwrap()).output().unwrap());
    for seen in [piped.stdout, site.run(&["call", LIST, "--role", "sales"]).stdout] {
        assert!(seen.contains("orders") && !seen.contains("zq"), "{seen}");
    }

    let ran = site.run(&["pack", "--output", "erp.wasm", "--role", "sales"]);
    let packed = std::fs::read(site.path("erp.wasm")).unwrap_or_else(|_| panic!("{ran:?}"));
    let holds = |word: &str| packed.windows(word.len()).any(|bytes| bytes == word.as_bytes());
    assert_eq!(
        ["staff_id", "zqpayroll", "zqsalary", "zqpolicy"].map(holds),
        [true, false, false, false]
    );
}

#[test]
fn roles_that_could_fit_nobody_stop_the_start() {
    for (config, cause) in [
        (
            "[[endpoint]]\n[[endpoint.role]]\ncallers = 'a'".to_owned(),
            "anonymous callers have no role",
        ),
        (config("role = []"), "lists no role"),
        (config("[[endpoint.role]]\ninclude = 'a'"), "`callers` in [[endpoint.role]]: is missing"),
        (config("[[endpoint.role]]\nclaim = 'g'"), "needs `values`"),
        (config("[[endpoint.role]]\nclaim = 'g'\nvalues = 'a'"), "add [endpoint.oauth]"),
        (config(&ROLES.replace("sales", "hr")), "another role is called hr"),
    ] {
        assert_has(complaint(&Site::new().config(&config)), &[cause]);
    }
}
