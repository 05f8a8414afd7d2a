//! An endpoint as an OAuth resource server.

use super::issuer::{Issuer, Key, key_set};
use super::*;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::Algorithm::{ES256, HS256, RS256};
use jsonwebtoken::get_current_timestamp as now;
use std::time::Instant;

const RFC_8414: &str = "/.well-known/oauth-authorization-server/tenant";
const OPENID: &str = "/tenant/.well-known/openid-configuration";
const RESOURCE: &str = "https://mcp.test/mcp";

fn site(issuer: &str, more: &str) -> Site {
    Site::new().config(&format!(
        "public_url = 'https://mcp.test'\n[[endpoint]]\n{}\n[endpoint.oauth]\nissuer = '{issuer}'\n{more}",
        two_tokens()
    ))
}

/// Those of a good token, with some changed. A null removes one.
fn claims(issuer: &str, changes: Value) -> Value {
    let mut claims = json!({"iss": issuer, "aud": RESOURCE, "sub": "ayse", "exp": now() + 3600});
    let fields = claims.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    claims
}

#[test]
fn a_missing_wrong_expired_or_other_audience_token_is_refused() {
    let issuer = Issuer::start(RFC_8414);
    let (rsa, ec, shared) = (Key::new("r", RS256), Key::new("e", ES256), Key::new("s", HS256));
    issuer.publish(&[&rsa, &ec, &shared]);
    let server = site(&issuer.url, "").serve();
    let good = claims(&issuer.url, json!({}));
    let changed = |changes| rsa.sign(&claims(&issuer.url, changes));
    let among_others = changed(json!({"aud": ["https://other.test", RESOURCE]}));
    for token in [rsa.sign(&good), ec.sign(&good), among_others, ALICE.to_owned()] {
        assert_eq!(ping(&bearing(&server, &token)).status, 200);
    }
    logged(&server, &[r#"caller="ayse""#]);

    assert_eq!(ping(&server).status, 401);
    let encoded = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let unsigned = format!("{}.{}.", encoded(&json!({"alg": "none"})), encoded(&good));
    for (token, why) in [
        ("not.a.token".to_owned(), "does not know"),
        (unsigned, "does not know"),
        (Key::new("e", ES256).sign(&good), "None of the issuer's keys"),
        (Key::new("r", HS256).sign(&good), "None of the issuer's keys"),
        (shared.sign(&good), "None of the issuer's keys"),
        (changed(json!({"exp": now() - 120})), "expired"),
        (changed(json!({"nbf": now() + 3000})), "not valid yet"),
        (changed(json!({"aud": "https://mcp.test/other"})), "another audience"),
        (changed(json!({"iss": "https://other.test"})), "another issuer"),
        (changed(json!({"aud": null})), "needs the claims"),
        (changed(json!({"exp": null})), "needs the claims"),
        (changed(json!({"sub": null})), "names no caller"),
    ] {
        let reply = ping(&bearing(&server, &token));
        assert_eq!(reply.status, 401, "{why}");
        let challenge = reply.header("www-authenticate").unwrap();
        assert_has(challenge, &[r#"error="invalid_token""#, why, "resource_metadata="]);
    }
    assert!(!server.process.log().contains("eyJ"), "a token is in the log");
}

#[test]
fn a_refused_client_learns_the_issuer_and_the_scopes_also_under_a_prefix() {
    let (issuer, key) = (Issuer::start(OPENID), Key::new("k", ES256));
    issuer.publish(&[&key]);
    let server = Site::new()
        .config(&format!(
            "public_url = 'https://mcp.test'\npath_prefix = '/tools'\n[[endpoint]]\npath = '/open'
            [[endpoint]]\noauth = {{issuer = '{}', scopes = ['mcp', 'erp:read']}}",
            issuer.url
        ))
        .serve();
    let (mcp, resource) = (server.at("/tools/mcp"), "https://mcp.test/tools/mcp");
    let named = "/tools/.well-known/oauth-protected-resource/mcp";
    let hints = format!(r#"resource_metadata="https://mcp.test{named}", scope="mcp erp:read""#);
    assert_eq!(
        ping(&mcp).headers["www-authenticate"],
        format!(r#"Bearer realm="ivd-mcp", {hints}"#)
    );
    for path in [named, "/.well-known/oauth-protected-resource/tools/mcp"] {
        let expected = json!({
            "resource": resource,
            "authorization_servers": [issuer.url],
            "bearer_methods_supported": ["header"],
            "scopes_supported": ["mcp", "erp:read"],
        });
        assert_eq!(server.at(path).send("GET", "").json(), expected);
        assert_eq!(server.at(&path.replace("/mcp", "/open")).send("GET", "").status, 404);
    }

    let with = |claim: &str, scopes: Value| {
        let token = key.sign(&claims(&issuer.url, json!({"aud": resource, claim: scopes})));
        ping(&bearing(&mcp, &token))
    };
    assert_eq!(with("scope", json!("openid erp:read mcp")).status, 200);
    assert_eq!(with("scp", json!(["mcp", "erp:read"])).status, 200);
    let short = with("scope", json!("mcp erp:reader"));
    assert_eq!(short.status, 403);
    assert_has(short.header("www-authenticate").unwrap(), &["insufficient_scope", &hints]);
}

#[test]
fn a_new_key_is_taken_up_and_unknown_ones_do_not_flood_the_issuer() {
    let (issuer, old, new) = (Issuer::start(RFC_8414), Key::new("1", ES256), Key::new("2", ES256));
    issuer.publish(&[&old]);
    let server = site(&issuer.url, &format!("jwks_url = '{}/keys'", issuer.url)).serve();
    let status =
        |key: &Key| ping(&bearing(&server, &key.sign(&claims(&issuer.url, json!({}))))).status;
    let start = Instant::now();
    assert_eq!(status(&old), 200);
    for id in 3..40 {
        assert_eq!(status(&Key::new(&id.to_string(), ES256)), 401);
    }
    issuer.publish(&[&new]);
    eventually("the new key", || status(&new) == 200);
    assert_eq!(status(&old), 401);
    assert!(issuer.key_fetches() <= 1 + start.elapsed().as_secs() / 5, "{}", issuer.key_fetches());
}

#[test]
fn an_issuer_without_keys_is_503_and_the_keys_once_read_outlast_its_failure() {
    let (issuer, key) = (Issuer::start(RFC_8414), Key::new("k", ES256));
    let server = site(&issuer.url, "").serve();
    let caller = |key: &Key| bearing(&server, &key.sign(&claims(&issuer.url, json!({}))));
    let reply = ping(&caller(&key));
    assert_eq!((reply.status, reply.header("retry-after")), (503, Some("5")));
    logged(&server, &["issuer's keys", "/tenant/keys answers 404"]);
    issuer.publish(&[&key]);
    eventually("the keys", || ping(&caller(&key)).status == 200);

    issuer.publish(&[]);
    let (fetches, stranger) = (issuer.key_fetches(), caller(&Key::new("other", ES256)));
    eventually("a failed fetch", || {
        ping(&stranger).status == 401 && issuer.key_fetches() > fetches
    });
    assert_eq!(ping(&caller(&key)).status, 200);
}

#[test]
fn metadata_that_spells_the_issuer_otherwise_is_not_believed() {
    let (issuer, key) = (Issuer::start(RFC_8414), Key::new("k", ES256));
    issuer.publish(&[&key]);
    let misspelled = format!("{}/", issuer.url);
    let server = site(&misspelled, "").serve();
    assert_eq!(ping(&bearing(&server, &key.sign(&claims(&misspelled, json!({}))))).status, 503);
    logged(&server, &["spells the issuer", "Check `issuer`"]);
}

#[test]
fn keys_may_come_from_a_file_and_the_audience_and_name_from_the_config() {
    let (issuer, key) = ("https://issuer.test", Key::new("k", ES256));
    let site =
        site(issuer, "jwks_file = 'keys.json'\naudience = 'api://erp'\ncaller_claim = 'email'");
    site.write("keys.json", "\"private words\"");
    let said = complaint(&site);
    assert_has(&said, &["keys.json", "not a key set"]);
    assert!(!said.contains("private words"));

    let server = site.file("keys.json", key_set(&[&key])).serve();
    let status = |changes| ping(&bearing(&server, &key.sign(&claims(issuer, changes)))).status;
    assert_eq!(status(json!({})), 401);
    assert_eq!(status(json!({"aud": "api://erp", "email": "ayse@erp.test\nINFO forged"})), 200);
    logged(&server, &["ayse@erp.test", "INFO forged", "ping"]);
}

#[test]
fn clients_of_entra_id_ask_for_one_scope_and_their_tokens_carry_another() {
    let (issuer, key) = ("https://issuer.test", Key::new("k", ES256));
    let keys = "jwks_file = 'keys.json'\nscopes = 'catalog.read'
        advertised_scopes = 'api://APP/catalog.read'\nscope_claims = ['scp', 'roles']";
    let server = site(issuer, keys).file("keys.json", key_set(&[&key])).serve();
    let challenge = ping(&server).headers["www-authenticate"].clone();
    assert_has(challenge.to_str().unwrap(), &[r#"scope="api://APP/catalog.read""#]);
    let metadata = server.at("/.well-known/oauth-protected-resource/mcp").send("GET", "").json();
    assert_eq!(metadata["scopes_supported"], json!(["api://APP/catalog.read"]));
    for (granted, status) in [
        (json!({"scp": "openid catalog.read"}), 200),
        (json!({"roles": ["catalog.read"]}), 200),
        (json!({"scp": "catalog.write", "roles": ["admin"]}), 403),
        (json!({"scope": "catalog.read"}), 403),
    ] {
        assert_eq!(ping(&bearing(&server, &key.sign(&claims(issuer, granted)))).status, status);
    }
}

#[test]
fn the_last_key_of_a_file_can_be_taken_away() {
    let (issuer, key) = ("https://issuer.test", Key::new("k", ES256));
    let server =
        site(issuer, "jwks_file = 'keys.json'").file("keys.json", key_set(&[&key])).serve();
    let caller = bearing(&server, &key.sign(&claims(issuer, json!({}))));
    assert_eq!(ping(&caller).status, 200);
    server.site.write("keys.json", r#"{"keys": []}"#);
    server.process.signal("HUP").unwrap();
    logged(&server, &["the reload failed", "keys.json"]);
    assert_eq!([ping(&caller).status, ping(&bearing(&server, ALICE)).status], [401, 200]);
}
