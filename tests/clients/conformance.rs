//! The official conformance scenarios that a server can pass without fixture tools.

use super::*;

const PACKAGE: &str = "@modelcontextprotocol/conformance@0.2.0-alpha.12";

/// These call tools that only the suite's own sample server has.
const NEED_FIXTURE_TOOLS: [&str; 4] = [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
];

/// The checks of a scenario that ended in a failure or a warning.
fn unmet(revision: &str, scenario: &str) -> Vec<Value> {
    let suite = install::npm("mcp-conformance", &[PACKAGE]).unwrap();
    let results = tempfile::tempdir().unwrap();
    let mut run = install::with_node(suite.join("node_modules/.bin/conformance")).unwrap();
    run.args(["server", "--url", &DEMO.url, "--spec-version", revision, "--scenario", scenario]);
    let ran = Ran::from(run.arg("--output-dir").arg(results.path()).output().unwrap());

    let folder = results.path().read_dir().unwrap().next();
    let file = folder.unwrap_or_else(|| panic!("{ran:?}")).unwrap().path().join("checks.json");
    let mut checks: Vec<Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert!(checks.iter().any(|check| check["status"] == "SUCCESS"), "{ran:?}");
    checks.retain(|check| check["status"] == "FAILURE" || check["status"] == "WARNING");
    checks
}

fn assert_pass(revision: &str, scenarios: &[&str]) {
    for scenario in scenarios {
        assert_eq!(unmet(revision, scenario), [Value::Null; 0], "{scenario}");
    }
}

#[test]
fn the_legacy_scenarios_pass() {
    assert_pass(LEGACY, &["server-initialize", "ping", "dns-rebinding-protection"]);
    assert_pass(LEGACY, &["tools-list", "resources-list", "prompts-list"]);
}

#[test]
fn the_modern_scenarios_pass() {
    assert_pass(MODERN, &["tools-list", "caching", "sep-2164-resource-not-found"]);
    assert_pass(
        MODERN,
        &["http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams"],
    );
}

#[test]
fn the_stateless_scenario_passes_but_for_its_fixture_tools() {
    let unmet = unmet(MODERN, "server-stateless");
    assert_eq!(pick(&json!(unmet), &["id"]), NEED_FIXTURE_TOOLS, "{unmet:#?}");
}
