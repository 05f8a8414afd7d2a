//! What MySQL's drivers for Java and Go add to a URL.

/// JDBC's words for how it chooses among several hosts.
const POLICIES: [&str; 6] =
    ["aurora:", "aws:", "failover:", "loadbalance:", "replication:", "sequential:"];

/// Rewrites what follows `mysql:` with no such word, and with Go's `tcp(host:port)` as `host:port`.
pub fn standard_form(rest: &str) -> String {
    let rest = POLICIES.iter().find_map(|policy| rest.strip_prefix(policy)).unwrap_or(rest);
    let tcp =
        rest.rsplit_once("@tcp(").and_then(|(login, tail)| Some((login, tail.split_once(")/")?)));
    match tcp {
        Some((login, (address, database))) => format!("{login}@{address}/{database}"),
        None => rest.to_owned(),
    }
}
