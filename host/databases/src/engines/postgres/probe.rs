//! The cheap question that comes before all others: has anything happened on the server?

use crate::engines::{DatabaseError, Result, Version};
use tokio_postgres::Client;

/// What the server looks at only when a session starts: whether we may log in, and our settings.
const LOGIN: &str = include_str!("sql/login.sql");

/// Copies of one database can come to have equal transaction ids for different changes, so the ids
/// are trusted only within one run of one server.
const IDENTITY: &str = include_str!("sql/identity.sql");

pub struct Probe {
    identity_sql: String,
    sql: String,
    login: String,
}

impl Probe {
    pub async fn new(client: &Client, is_standby: bool) -> Result<Self> {
        // Hosted and hardened servers withhold some functions and catalogs.
        let allows =
            async |value: &str| client.batch_execute(&format!("SELECT {value}")).await.is_ok();
        let login = if allows(LOGIN).await { LOGIN } else { "0" };
        // A standby's snapshot lists no running transactions, so a commit may leave it as it was.
        let replayed = "pg_last_wal_replay_lsn()";
        let progress = if is_standby && allows(replayed).await { replayed } else { "now()" };
        let sql = format!(
            "SELECT pg_catalog.concat_ws(' ', txid_current_snapshot(),
                              CASE WHEN pg_is_in_recovery() THEN {progress} END,
                              hashtext(pg_catalog.concat(current_database(), current_schemas(false)))),
                    pg_catalog.concat({login})"
        );
        let login = client.query_typed_one(&sql, &[]).await?.try_get(1)?;
        let identity = if allows(IDENTITY).await { IDENTITY } else { "random()::text" };
        Ok(Self { identity_sql: format!("SELECT {identity}"), sql, login })
    }

    pub async fn identity(&self, client: &Client) -> Result<Version> {
        let row = client.query_typed_one(&self.identity_sql, &[]).await?;
        Ok(Version::of(&row.try_get::<_, &str>(0)?))
    }

    /// Changes with each commit that wrote anything, anywhere on the server. It gives up the
    /// connection where a new one might be refused, or see something else.
    pub async fn commits(&self, client: &Client) -> Result<Version> {
        let outdated = |why: &str| DatabaseError::Unreachable(format!("{why}; try again"));
        let row =
            client.query_typed_one(&self.sql, &[]).await.map_err(|error| match error.into() {
                DatabaseError::Query(why) => outdated(&why),
                other => other,
            })?;
        if row.try_get::<_, &str>(1)? != self.login {
            return Err(outdated("the account's rights or settings have changed"));
        }
        Ok(Version::of(&row.try_get::<_, &str>(0)?))
    }
}
