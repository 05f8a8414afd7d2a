//! One attachment to a database, and the read-only transactions on it.

use super::charsets::{self, Decoder};
use super::errors;
use super::settings::Settings;
use super::wire::{Credentials, Hangup, Relay};
use crate::engines::{DatabaseError, MAX_ROWS, Result, Target, Version};
use rsfbclient_core::{
    Charset, Column, Dialect, FbError, FirebirdClientDbOps, FirebirdClientSqlOps, FreeStmtOp,
    StmtType, TrDataAccessMode, TrIsolationLevel, TrLockResolution, TrOp, TransactionConfiguration,
    charset,
};
use rsfbclient_rust::{DbHandle, RawValue, RustFbClient, TrHandle};
use std::time::{Duration, Instant};
use tokio::runtime::Handle;

/// The driver would fail a whole query on one byte that is no UTF-8. Told that the text is
/// Latin-1, it takes and gives one `char` for each byte, and leaves the decoding to us.
const BYTES_AS_CHARS: Charset = Charset { on_firebird: "UTF8", ..charset::ISO_8859_1 };

const SNAPSHOT: TransactionConfiguration = TransactionConfiguration {
    data_access: TrDataAccessMode::ReadOnly,
    isolation: TrIsolationLevel::Concurrency,
    lock_resolution: TrLockResolution::NoWait,
};

/// The types of Firebird 4 that the driver cannot fetch, or would round. The server sends them as text.
const SENT_AS_TEXT: [&str; 4] =
    ["INT128", "DECFLOAT", "TIME WITH TIME ZONE", "TIMESTAMP WITH TIME ZONE"];

/// An attachment on which a query was refused is replaced at this age. The driver leaks a handle
/// on the server for each refusal.
const MAX_AGE_AFTER_REFUSAL: Duration = Duration::from_secs(5);

type Statement = <RustFbClient as FirebirdClientSqlOps>::StmtHandle;

pub struct Session {
    target: Target,
    settings: Settings,
    runtime: Handle,
    client: RustFbClient,
    database: DbHandle,
    /// Gone once the stream cannot be trusted.
    relay: Option<Relay>,
    opened: Instant,
    was_refused: bool,
    /// How many transactions it has started.
    started: i64,
    dialect: Dialect,
    version: String,
    /// When the database was created, or restored from a backup.
    created: Option<String>,
    decoder: Decoder,
}

impl Session {
    pub fn open(target: &Target) -> Result<Self> {
        let (url, runtime) = (&target.url, Handle::current());
        let unusable = |why| DatabaseError::Unreachable(format!("the URL {why}"));
        let settings = Settings::read(url).map_err(unusable)?;
        let Some((user, password)) = settings.user.clone().zip(url.password.clone()) else {
            let why = "the URL lacks a login; write firebird://user:password@host/…";
            return Err(DatabaseError::Refused(why.to_owned()));
        };
        let connect_timeout = settings.connect_timeout.unwrap_or(target.connect_timeout);
        let target = Target { connect_timeout, ..target.clone() };
        let credentials = Credentials { user, password, database: url.database.clone() };
        let relay = Relay::open(&runtime, settings.clone(), credentials, connect_timeout)
            .map_err(|error| errors::unconnected(&error, &target, &settings))?;
        let mut client = RustFbClient::new(BYTES_AS_CHARS);
        let database = client
            .attach_database(&relay.attachment(), Dialect::D3, false)
            .map_err(|error| errors::unattached(&error, relay.hangup(), &target, &settings))?;
        let mut session = Self {
            target,
            decoder: Decoder::new(None, url.to_string()),
            settings,
            runtime,
            client,
            database,
            relay: Some(relay),
            opened: Instant::now(),
            was_refused: false,
            started: 0,
            // Until we know: every database takes queries in this one.
            dialect: Dialect::D1,
            version: String::new(),
            created: None,
        };
        session.read(|transaction| transaction.initialize_session())?;
        Ok(session)
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn is_dialect_1(&self) -> bool {
        matches!(self.dialect, Dialect::D1)
    }

    /// Such as `3.0.11`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Tells the database from another at its address, but not from a copy of its file.
    pub fn identity(&self) -> Version {
        Version::of(&(&self.version, self.is_dialect_1(), &self.created))
    }

    /// Whether it should be replaced before the next query.
    pub fn needs_replacing(&self) -> bool {
        self.relay.is_none() || (self.was_refused && self.opened.elapsed() > MAX_AGE_AFTER_REFUSAL)
    }

    /// Runs `work` on one snapshot of the database, in a transaction that cannot write or wait.
    pub fn read<T>(&mut self, work: impl FnOnce(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        let mut handle =
            self.housekeeping(|it| it.client.begin_transaction(&mut it.database, SNAPSHOT))?;
        self.started += 1;
        let outcome = work(&mut Transaction { session: self, handle });
        if self.relay.is_some() {
            // This also tells a refused query from an attachment that the server has shut down.
            self.housekeeping(|it| it.client.transaction_operation(&mut handle, TrOp::Commit))?;
        }
        outcome
    }

    fn within<T>(
        &mut self,
        timeout: Duration,
        work: impl FnOnce(&mut Self) -> Result<T, FbError>,
    ) -> Result<T, FbError> {
        self.relay.as_ref().ok_or("it was closed")?.set_timeout(Some(timeout));
        let outcome = work(self);
        self.relay.iter().for_each(|relay| relay.set_timeout(None));
        outcome
    }

    /// An exchange that a sound server answers at once, and never refuses.
    fn housekeeping<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, FbError>) -> Result<T> {
        self.within(self.target.connect_timeout, work).map_err(|error| {
            DatabaseError::Unreachable(match self.relay.take().and_then(|relay| relay.hangup()) {
                Some(Hangup::TimedOut) => errors::silent(&self.target, &self.settings),
                _ => errors::lost(&error, &self.settings),
            })
        })
    }
}

/// Detaches, or the server would log an error. That blocks, which a drop must not.
impl Drop for Session {
    fn drop(&mut self) {
        let Some(relay) = self.relay.take() else { return };
        let mut client = std::mem::replace(&mut self.client, RustFbClient::new(BYTES_AS_CHARS));
        let mut database = self.database;
        relay.set_timeout(Some(self.target.connect_timeout));
        self.runtime.spawn_blocking(move || {
            let _ = client.detach_database(&mut database);
            drop(relay);
        });
    }
}

pub struct Transaction<'a> {
    session: &'a mut Session,
    handle: TrHandle,
}

impl Transaction<'_> {
    /// The server's major version.
    pub fn major_version(&self) -> u32 {
        self.session.version.split('.').next().and_then(|it| it.parse().ok()).unwrap_or_default()
    }

    /// Its place among the transactions of its session.
    pub fn ordinal(&self) -> i64 {
        self.session.started
    }

    pub fn decoder(&mut self) -> &mut Decoder {
        &mut self.session.decoder
    }

    /// Learns the server's version, and the database's dialect and character set.
    fn initialize_session(&mut self) -> Result<()> {
        let mut facts = [const { None }; 4];
        self.stream(include_str!("sql/database.sql"), |row, decoder| {
            facts = std::array::from_fn(|at| match row.get(at) {
                Some(RawValue::Text(text)) => Some(decoder.decode(text)),
                _ => None,
            });
        })?;
        let [version, dialect, default_charset, created] = facts;
        let session = &mut *self.session;
        session.created = created;
        session.version = version.unwrap_or_default();
        session.dialect = if dialect.as_deref() == Some("1") { Dialect::D1 } else { Dialect::D3 };
        let named = session.settings.charset.filter(|it| *it != encoding_rs::UTF_8);
        let fallback = named.or_else(|| charsets::encoding(&default_charset?));
        session.decoder = Decoder::new(fallback, session.target.url.to_string());
        if self.major_version() >= 4 && !self.session.is_dialect_1() {
            for name in SENT_AS_TEXT {
                let sql = format!("SET BIND OF {name} TO VARCHAR");
                self.session.housekeeping(|it| {
                    it.client.exec_immediate(&mut it.database, &mut self.handle, it.dialect, &sql)
                })?;
            }
        }
        Ok(())
    }

    /// Hands each row of a query with no BLOB to `visit`.
    pub fn stream(
        &mut self,
        sql: &str,
        mut visit: impl FnMut(&[RawValue], &mut Decoder),
    ) -> Result<()> {
        let mut count = 0;
        self.run(sql, |session, _, statement| {
            session.client.stream_raw(statement, |row| {
                count += 1;
                visit(row, &mut session.decoder);
                if count > MAX_ROWS { Err(errors::TOO_MANY_ROWS.into()) } else { Ok(()) }
            })
        })
    }

    /// The rows of any query, with the names of their columns. A BLOB costs several round trips.
    pub fn fetch(&mut self, sql: &str) -> Result<Vec<Vec<Column>>> {
        self.run(sql, |session, handle, statement| {
            let mut rows = Vec::new();
            while let Some(row) = session.client.fetch(&mut session.database, handle, statement)? {
                rows.push(row);
                if rows.len() > MAX_ROWS {
                    return Err(errors::TOO_MANY_ROWS.into());
                }
            }
            Ok(rows)
        })
    }

    fn run<T>(
        &mut self,
        sql: &str,
        read: impl FnOnce(&mut Session, &mut TrHandle, &mut Statement) -> Result<T, FbError>,
    ) -> Result<T> {
        let (session, handle) = (&mut *self.session, &mut self.handle);
        let sql: String = sql.bytes().map(char::from).collect();
        let outcome = session.within(session.target.query_timeout, |it| {
            let (kind, mut statement) =
                it.client.prepare_statement(&mut it.database, handle, it.dialect, &sql)?;
            let outcome = match kind {
                StmtType::Select => it
                    .client
                    .execute(&mut it.database, handle, &mut statement, Vec::new())
                    .and_then(|_| read(it, handle, &mut statement)),
                _ => Err(FbError::Sql { msg: "it is no SELECT".to_owned(), code: -1 }),
            };
            let freed = it.client.free_statement(&mut statement, FreeStmtOp::Drop);
            outcome.and_then(|value| freed.map(|()| value))
        });
        outcome.map_err(|error| {
            let hangup = session.relay.as_ref().and_then(Relay::hangup);
            session.was_refused = true;
            // After any other error, a part of the reply may be left unread.
            if !errors::is_refusal(&error) {
                session.relay = None;
            }
            errors::failed(&error, hangup, &session.target, &session.settings)
        })
    }
}
