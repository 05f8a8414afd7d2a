//! What is allowed in an endpoint's roles, but most likely not meant.

use crate::config::endpoint::Endpoint;
use crate::config::role::ANYONE;

pub fn warnings(endpoint: &Endpoint) -> Vec<String> {
    let (path, access, roles) = (&endpoint.path, &endpoint.access, endpoint.roles());
    let knows_all_callers = access.oauth.is_none() && access.identity_header.is_none();
    let (mut warnings, mut taken) = (Vec::new(), Vec::new());
    for role in roles {
        let mut warn = |what| warnings.push(format!("the role {} of {path} {what}", role.name));
        if taken.contains(&ANYONE) {
            warn("never applies, since an earlier one fits every caller".to_owned());
            continue;
        }
        for name in role.callers.iter().filter(|name| *name != ANYONE) {
            if taken.contains(&name.as_str()) {
                warn(format!("lists {name}, who gets an earlier role"));
            } else if knows_all_callers && !access.tokens.iter().any(|it| it.name == *name) {
                warn(format!("lists {name}, who has no token"));
            }
        }
        for tool in role.tools.iter().flatten().filter(|tool| !endpoint.offers_tool(tool)) {
            warn(format!("lists {tool}, which the endpoint does not offer"));
        }
        taken.extend(role.callers.iter().map(String::as_str));
    }
    if !roles.is_empty() && !taken.contains(&ANYONE) {
        let left_out = access.tokens.iter().filter(|it| !taken.contains(&it.name.as_str()));
        warnings
            .extend(left_out.map(|it| format!("{} has a token for {path}, but no role", it.name)));
    }
    warnings
}
