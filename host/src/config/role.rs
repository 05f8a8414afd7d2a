//! `[[endpoint.role]]`: some of an endpoint's callers, and the less that they see.

use ivd_catalog::Visibility;
use ivd_settings::reader::Section;

/// Each may need its own copy of every catalog, and its own index.
const MAX_ROLES: usize = 64;

/// Among `callers`, it stands for whoever the endpoint lets in.
pub const ANYONE: &str = "*";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    /// The first that fits a caller applies.
    pub list: Vec<Role>,
    /// The lists of edits that failed to reload. A caller must have the same role in each.
    pub edits: Vec<Vec<Role>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Role {
    pub name: String,
    pub callers: Vec<String>,
    pub claim: Option<Claim>,
    /// It sees only what all of these show: its own patterns, and those of edits that failed.
    pub visibilities: Vec<Visibility>,
    /// With none, the endpoint's.
    pub tools: Option<Vec<String>>,
    pub instructions: Option<String>,
}

/// A claim of an OAuth token, and the values of which it must hold one.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub name: String,
    pub values: Vec<String>,
}

/// The tools that two lists both offer, where no list stands for every tool.
pub fn common_tools(one: Option<&[String]>, other: Option<&[String]>) -> Option<Vec<String>> {
    let is_in_other = |tool: &&String| other.is_none_or(|other| other.contains(*tool));
    Some(one.or(other)?.iter().filter(is_in_other).cloned().collect())
}

/// `is_guarded` says whether the endpoint knows who calls.
pub fn read_all(endpoint: &mut Section<'_>, is_guarded: bool) -> Option<Roles> {
    let (has_oauth, mut names) = (endpoint.has("oauth"), Vec::new());
    let about =
        "A narrower view for some callers. The first that fits applies, and others are refused.";
    let list = endpoint.tables("role", about, |section| {
        let role = read(section, names.len() + 1);
        if names.contains(&role.name) {
            section.problem("name", format!("another role is called {}", role.name));
        }
        if section.has("claim") && !has_oauth {
            section.problem("claim", "only OAuth tokens have claims; add [endpoint.oauth]");
        }
        names.push(role.name.clone());
        role
    });
    if !endpoint.has("role") {
        return None;
    }
    if list.is_empty() {
        endpoint.problem("role", "lists no role; remove the key to show every caller the same");
    } else if list.len() > MAX_ROLES {
        endpoint.problem("role", format!("lists over {MAX_ROLES} roles; use another endpoint"));
    } else if !is_guarded {
        let why = "anonymous callers have no role; add `token`, `oauth` or `identity_header`";
        endpoint.problem("role", why);
    }
    Some(Roles { list, edits: Vec::new() })
}

fn read(section: &mut Section<'_>, number: usize) -> Role {
    let about = "Its name in the log and for `--role`. Default: its number, from 1.";
    let name = section.optional("name", about);
    let about = "The names of its callers, or * for all whom the endpoint lets in.";
    let callers = section.optional("callers", about);
    let about = "A claim of OAuth tokens, such as groups or realm_access.roles.";
    let claim = section.optional("claim", about);
    let values = section.optional("values", "A token fits if its `claim` holds one of these.");
    match (section.has("claim"), section.has("values")) {
        (true, false) => section.problem("claim", "needs `values`, of which it must hold one"),
        (false, true) => section.problem("values", "needs `claim`, the claim that holds them"),
        (false, false) if !section.has("callers") => {
            let why = "is missing. List its callers, or give `claim` and `values`; \"*\" fits all.";
            section.problem("callers", why);
        }
        _ => {}
    }
    Role {
        name: name.unwrap_or_else(|| number.to_string()),
        callers: callers.unwrap_or_default(),
        claim: claim.zip(values).map(|(name, values)| Claim { name, values }),
        visibilities: vec![read_visibility(section)],
        tools: section.optional("tools", "The only ones of the endpoint's tools to offer."),
        instructions: section
            .optional("instructions", "Words for the model, in place of the endpoint's."),
    }
}

/// The patterns of a role, or of a whole endpoint.
pub fn read_visibility(section: &mut Section<'_>) -> Visibility {
    let include = section.optional("include", "Patterns of the only tables and columns to show.");
    let exclude = section.optional("exclude", "Patterns of tables and columns never to show.");
    Visibility { include: include.unwrap_or_default(), exclude: exclude.unwrap_or_default() }
}
