//! What a session takes from the server as it begins, and then keeps: the account's rights and
//! roles, and some settings. After a change in these, only a new session sees what it should.

use super::session::Session;
use crate::engines::{DatabaseError, Result, Version};

const SETTINGS: &str = "SHOW GLOBAL VARIABLES WHERE Variable_name IN \
    ('activate_all_roles_on_login', 'init_connect', 'mandatory_roles', 'sql_mode')";

const DEFAULT_ROLES: &str =
    "SELECT ROLE_NAME FROM information_schema.APPLICABLE_ROLES WHERE IS_DEFAULT = 'YES'";

/// Of what a new session would get. These statements answer for the account, not for the session.
pub fn digest(session: &mut Session) -> Result<Version> {
    let has_roles = session.server.is_at_least((8, 0, 19), Some((10, 1, 3)));
    let mut rows = Vec::new();
    for sql in ["SHOW GRANTS", SETTINGS].into_iter().chain(has_roles.then_some(DEFAULT_ROLES)) {
        match session.show(sql, |row| rows.push((row.filled(0), row.filled(1)))) {
            // An account that has been dropped is refused its grants.
            Err(DatabaseError::Query(refusal)) => rows.push((None, Some(refusal))),
            outcome => outcome?,
        }
    }
    rows.sort();
    Ok(Version::of(&rows))
}
