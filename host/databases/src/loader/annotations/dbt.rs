//! dbt's `manifest.json`: descriptions, and what the tests `relationships` and `accepted_values`
//! hold to be true.

use super::annotation::{Annotation, Fact, Reading};
use anyhow::{Context, Result, ensure};
use ivd_catalog::codes::Code;
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// Those of dbt 1.5 and later. Its Fusion engine has numbered 12 as 20.
const VERSIONS: [&str; 5] = ["v9", "v10", "v11", "v12", "v20"];

#[derive(Deserialize)]
struct Header {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    /// A URL that ends like `/manifest/v12.json`.
    dbt_schema_version: String,
}

/// Both are by unique id.
#[derive(Deserialize)]
struct Manifest {
    nodes: BTreeMap<String, Node>,
    sources: BTreeMap<String, Node>,
}

/// A model, seed, snapshot, source or test. Each kind has only some of these.
#[derive(Deserialize)]
struct Node {
    resource_type: String,
    name: String,
    source_name: Option<String>,
    schema: Option<String>,
    /// Its table's name, which a source calls `identifier`.
    alias: Option<String>,
    identifier: Option<String>,
    description: Option<String>,
    columns: Option<BTreeMap<String, DocumentedColumn>>,
    config: Option<NodeConfig>,
    test_metadata: Option<GenericTest>,
    attached_node: Option<String>,
    depends_on: Option<Dependencies>,
}

#[derive(Deserialize)]
struct DocumentedColumn {
    description: Option<String>,
}

#[derive(Deserialize)]
struct NodeConfig {
    materialized: Option<String>,
    /// The rows that a test is about.
    r#where: Option<String>,
}

#[derive(Deserialize)]
struct GenericTest {
    name: String,
    namespace: Option<String>,
    #[serde(default)]
    kwargs: Value,
}

#[derive(Deserialize)]
struct Dependencies {
    #[serde(default)]
    nodes: Vec<String>,
}

pub fn read(text: &str) -> Result<Reading> {
    let header: Header = serde_json::from_str(text)
        .context("a JSON file must be the target/manifest.json that dbt writes")?;
    let mut path = header.metadata.dbt_schema_version.trim_end_matches(".json").rsplit('/');
    let (version, kind) = (path.next().unwrap_or_default(), path.next().unwrap_or_default());
    ensure!(kind == "manifest", "it is dbt's {kind}; give its manifest.json");
    ensure!(
        VERSIONS.contains(&version),
        "it is a dbt manifest of version {version}, and we know {}; make it with dbt 1.5 to 1.11",
        VERSIONS.join(", ")
    );
    let Manifest { mut nodes, mut sources } = serde_json::from_str(text)?;
    nodes.append(&mut sources);
    let mut annotations: Vec<_> = nodes.values().flat_map(Node::descriptions).collect();
    let mut tested: Vec<_> = nodes.values().filter_map(|node| node.tested_fact(&nodes)).collect();
    keep_only_telling_conditions(&mut tested);
    annotations.append(&mut tested);
    Ok(Reading { annotations, ..Reading::default() })
}

impl Node {
    /// `schema.table`, if it is one.
    fn table(&self) -> Option<String> {
        let is_stored = matches!(&*self.resource_type, "model" | "seed" | "snapshot" | "source")
            && self.config.as_ref().and_then(|it| it.materialized.as_deref()) != Some("ephemeral");
        let name = self.identifier.as_ref().or(self.alias.as_ref()).filter(|_| is_stored)?;
        Some(format!("{}.{}", unquote(self.schema.as_ref()?), unquote(name)))
    }

    fn descriptions(&self) -> impl Iterator<Item = Annotation> {
        let of_columns =
            self.columns.iter().flatten().map(|(name, it)| (Some(name), &it.description));
        [(None, &self.description)].into_iter().chain(of_columns).filter_map(|(column, text)| {
            let text = text.as_deref().map(str::trim).filter(|text| !text.is_empty())?;
            let (column, fact) =
                (column.map(|name| unquote(name)), Fact::Description(text.to_owned()));
            Some(Annotation { line: 0, table: self.table()?, column, fact })
        })
    }

    fn tested_fact(&self, nodes: &BTreeMap<String, Self>) -> Option<Annotation> {
        let test = self.test_metadata.as_ref()?;
        let argument = |name: &str| test.kwargs[name].as_str();
        let dependencies = &self.depends_on.as_ref()?.nodes;
        // A source's test is attached to nothing, and names it only in Jinja.
        let is_tested =
            |id: &&String| nodes.get(*id).is_some_and(|it| it.is_called_in(argument("model")));
        let tested = self.attached_node.as_ref().or_else(|| dependencies.iter().find(is_tested))?;
        let condition = self.config.as_ref().and_then(|config| config.r#where.clone());
        let fact = match (test.namespace.as_deref(), test.name.as_str()) {
            (None | Some("dbt"), "relationships") => {
                let target = dependencies.iter().find(|id| *id != tested).unwrap_or(tested);
                let (target, referenced) =
                    (nodes.get(target)?.table()?, vec![unquote(argument("field")?)]);
                Fact::Reference { columns: Vec::new(), target, referenced, condition }
            }
            // The other rows may have other values.
            (None | Some("dbt"), "accepted_values") if condition.is_none() => {
                Fact::codes(&test.kwargs["values"].as_array()?.iter().map(code).collect::<Vec<_>>())
            }
            _ => return None,
        };
        let column = Some(unquote(argument("column_name")?));
        Some(Annotation { line: 0, table: nodes.get(tested)?.table()?, column, fact })
    }

    /// Whether this source is in `source('name', 'table')`.
    fn is_called_in(&self, jinja: Option<&str>) -> bool {
        let quoted = jinja.unwrap_or_default().split(['\'', '"']).skip(1).step_by(2);
        quoted.eq([self.source_name.as_deref().unwrap_or_default(), &self.name])
    }
}

/// A test's `where` most often spares old rows, and is no part of a join. It is one where it tells
/// a column's several targets apart.
fn keep_only_telling_conditions(annotations: &mut [Annotation]) {
    let mut targets: HashMap<_, Vec<String>> = HashMap::new();
    for Annotation { table, column, fact, .. } in annotations.iter() {
        if let Fact::Reference { target, .. } = fact {
            targets.entry((table.clone(), column.clone())).or_default().push(target.clone());
        }
    }
    for Annotation { table, column, fact, .. } in annotations {
        if let Fact::Reference { target, condition, .. } = fact
            && targets[&(table.clone(), column.clone())].iter().all(|other| other == target)
        {
            *condition = None;
        }
    }
}

fn code(value: &Value) -> Code {
    Code { value: value.as_str().map_or_else(|| value.to_string(), Into::into), label: None }
}

fn unquote(name: &str) -> String {
    name.trim().trim_matches(['"', '`']).to_owned()
}
