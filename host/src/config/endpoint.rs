//! `[[endpoint]]`: a path, and what it shows.

use super::role::{Role, common_tools, read_visibility};
use super::{access, component, plugin};
use anyhow::{Result, bail};
use ivd_catalog::Visibility;
use ivd_catalog::names::same;
use ivd_settings::problems::suggest;
use ivd_settings::reader::Section;

const DEFAULT_PATH: &str = "/mcp";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Endpoint {
    pub path: String,
    /// The role whose view of the endpoint this is.
    pub role: Option<String>,
    /// The one record that it sees.
    pub pin: Option<String>,
    pub default_database: Option<String>,
    pub visibility: Visibility,
    /// The patterns of its role and of edits that failed to reload, on top of `visibility`.
    pub narrowed_by: Vec<Visibility>,
    /// With none, every tool is offered.
    pub tools: Option<Vec<String>>,
    pub instructions: Option<String>,
    pub structured_output: bool,
    pub show_source: bool,
    pub console: bool,
    pub component: Option<component::Source>,
    /// With none, it serves every plugin.
    pub plugins: Option<Vec<String>>,
    pub access: access::Access,
}

impl Endpoint {
    /// That of a config which lists none.
    pub fn implied() -> Self {
        Self { path: DEFAULT_PATH.to_owned(), ..Self::default() }
    }

    /// It shows only what all of these show.
    pub fn visibilities(&self) -> impl Iterator<Item = &Visibility> {
        std::iter::once(&self.visibility).chain(&self.narrowed_by).filter(|it| !it.shows_all())
    }

    pub fn takes_plugin(&self, name: &str) -> bool {
        self.plugins.as_ref().is_none_or(|plugins| plugins.iter().any(|plugin| plugin == name))
    }

    pub fn offers_tool(&self, name: &str) -> bool {
        self.tools.as_ref().is_none_or(|tools| tools.iter().any(|tool| tool == name))
    }

    pub fn roles(&self) -> &[Role] {
        self.access.roles.as_ref().map(|roles| roles.list.as_slice()).unwrap_or_default()
    }

    /// The endpoint as one of its roles sees it.
    pub fn view_of(&self, role: &Role) -> Self {
        let mut view = self.clone();
        view.role = Some(role.name.clone());
        view.access.roles = None;
        view.narrowed_by.extend_from_slice(&role.visibilities);
        view.tools = common_tools(self.tools.as_deref(), role.tools.as_deref());
        view.instructions = role.instructions.clone().or(view.instructions);
        view
    }

    /// The place of the role that `--role` names. Where there are roles, nobody goes without one.
    pub fn chosen_role(&self, name: Option<&str>) -> Result<Option<usize>> {
        let names: Vec<_> = self.roles().iter().map(|role| role.name.as_str()).collect();
        let path = &self.path;
        match (names.iter().position(|it| Some(*it) == name), name, &self.access.roles) {
            (Some(at), ..) => Ok(Some(at)),
            (None, None, None) => Ok(None),
            (None, Some(_), None) => bail!("the endpoint {path} has no roles; leave out --role"),
            (None, _, Some(_)) => bail!(
                "the endpoint {path} has a view for each role; give --role with one of {}",
                names.join(", ")
            ),
        }
    }
}

/// `records` has the registry's names, where they are all known.
pub fn read_all(root: &mut Section<'_>, records: Option<&[String]>) -> Vec<Endpoint> {
    let mut paths = Vec::new();
    let about = "Where MCP is served. With none: /mcp, which sees every record.";
    let mut endpoints = root.tables("endpoint", about, |section| {
        let endpoint = read(section, records);
        if !endpoint.path.is_empty() && paths.contains(&endpoint.path) {
            section.problem(
                "path",
                format!("another endpoint has the path {}; merge the two", endpoint.path),
            );
        }
        paths.push(endpoint.path.clone());
        endpoint
    });
    if endpoints.is_empty() {
        endpoints.push(Endpoint::implied());
    }
    endpoints
}

fn read(section: &mut Section<'_>, records: Option<&[String]>) -> Endpoint {
    let record = |name: String| match records {
        Some(names) if !names.iter().any(|known| same(known, &name)) => Err(format!(
            "no record is called {name}{}",
            suggest(&name, names.iter().map(|it| &**it))
        )),
        _ => Ok(name),
    };
    section.choice("processor", "Accepted as in Netsim's conf.", &[("MCP", ())]);
    if section.has("database") && section.has("default_database") {
        section.problem("default_database", "`database` pins this endpoint; keep one of the two");
    }
    let path = section.checked("path", "The URL path. Default: /mcp.", check_path);
    Endpoint {
        path: path
            .unwrap_or_else(|| if section.has("path") { "" } else { DEFAULT_PATH }.to_owned()),
        role: None,
        pin: section.checked("database", "Pins it to one record.", record),
        default_database: section.checked(
            "default_database",
            "The record of calls that name none.",
            record,
        ),
        visibility: read_visibility(section),
        narrowed_by: Vec::new(),
        tools: section.optional("tools", "The only tools to offer."),
        instructions: section
            .optional("instructions", "Words for the model, after the built-in ones."),
        structured_output: section
            .optional("structured_output", "Add structuredContent and outputSchema.")
            .unwrap_or_default(),
        show_source: section
            .optional("show_source", "Show the source of views, routines and triggers.")
            .unwrap_or_default(),
        console: section
            .optional("console", "Serve the web console at PATH/console.")
            .unwrap_or_default(),
        component: component::read_for_endpoint(section),
        plugins: plugin::read_for_endpoint(section),
        access: access::read(section),
    }
}

fn check_path(path: String) -> Result<String, &'static str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    if !path.starts_with('/') || !path.bytes().all(is_plain) {
        return Err(
            "must start with / and hold only ASCII letters, digits and -._~/, such as /mcp",
        );
    }
    if path.starts_with("/.well-known") {
        return Err("must not be under /.well-known, where clients look for OAuth metadata");
    }
    Ok(Some(path.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("/").to_owned())
}
