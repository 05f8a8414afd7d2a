//! What the guests of one request read through their imports.
//!
//! It gives them one snapshot of each database, tells whether their reply can be given again, and
//! names the tables for the log.

use ivd_catalog::Snapshot;
use ivd_wit::host::{OpenCatalog, query};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// To check more would cost about as much as to answer anew.
const MAX_OPENS: usize = 16;

/// The log names this many tables, each by this much of its name, and then has `…`.
const MAX_TABLES: usize = 32;
const MAX_NAME_BYTES: usize = 128;

type Opened = Result<OpenCatalog, query::Error>;

#[derive(Default)]
pub struct Reads {
    varies: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By the name that was asked for.
    opens: Vec<(Option<String>, Opened)>,
    names: Option<Vec<String>>,
    /// By [`Depth`], each with its place in `opens`.
    tables: [Vec<(usize, u32)>; 2],
}

/// How much of a table was read.
#[derive(Clone, Copy)]
pub enum Depth {
    /// Its columns, keys or other parts.
    Definition,
    /// Only its name and description.
    Entry,
}

/// An import's answer that may change while the component and the config stay the same.
pub enum Input {
    Catalog { asked: Option<String>, database: String, snapshot: Weak<Snapshot> },
    DatabaseNames(Vec<String>),
}

impl Reads {
    /// Notes something that the next run may not repeat, such as the time.
    pub fn vary(&self) {
        self.varies.store(true, Relaxed);
    }

    /// Notes what `database-names` gave.
    pub fn names(&self, names: &[String]) {
        if self.state.lock().names.get_or_insert_with(|| names.to_vec()).as_slice() != names {
            self.vary();
        }
    }

    /// What `open` gives, unless the request has had that name or that database before.
    pub async fn open(&self, asked: Option<&str>, open: impl Future<Output = Opened>) -> Opened {
        let before = self.state.lock().opened_as(asked);
        if let Some(opened) = before {
            return opened;
        }
        let opened = open.await;
        let mut state = self.state.lock();
        let known = opened.as_ref().ok().and_then(|it| state.place_of(it));
        let is_new = opened.is_ok() && known.is_none();
        let opened = known.map_or(opened, |at| state.opens[at].1.clone());
        let has_room = state.opens.len() < MAX_OPENS;
        if !has_room || !opened.as_ref().is_ok_and(|it| it.stale.is_none()) {
            self.vary();
        }
        if has_room || is_new {
            state.opens.push((asked.map(str::to_owned), opened.clone()));
        }
        opened
    }

    pub fn table(&self, catalog: &OpenCatalog, id: u32, depth: Depth) {
        let mut state = self.state.lock();
        let Some(at) = state.place_of(catalog) else { return };
        let tables = &mut state.tables[depth as usize];
        if tables.len() <= MAX_TABLES
            && id < catalog.snapshot.table_count()
            && !tables.contains(&(at, id))
        {
            tables.push((at, id));
        }
    }

    /// The database that was opened first.
    pub fn database(&self) -> Option<String> {
        self.state.lock().catalogs().next().map(|(_, it)| it.database.clone())
    }

    /// The tables whose definitions were read, or with none, those whose entries were. They are
    /// joined by commas, and one of another database than the first is `DATABASE:TABLE`.
    pub fn tables(&self) -> Option<Arc<str>> {
        let state = self.state.lock();
        let tables = state.tables.iter().find(|tables| !tables.is_empty())?;
        let (first, _) = state.catalogs().next()?;
        let mut text = String::new();
        for &(at, id) in tables.iter().take(MAX_TABLES) {
            let catalog = state.opens[at].1.as_ref().ok()?;
            let name: &str = &catalog.snapshot.table(id)?.name;
            if at != first {
                text.extend([catalog.database.as_str(), ":"]);
            }
            text.extend([&name[..name.floor_char_boundary(MAX_NAME_BYTES)], ","]);
        }
        Some(if tables.len() > MAX_TABLES {
            (text + "…").into()
        } else {
            text[..text.len() - 1].into()
        })
    }

    /// All that the reply depends on beside its message, unless that cannot be checked again.
    pub fn inputs(&self) -> Option<Vec<Input>> {
        if self.varies.load(Relaxed) {
            return None;
        }
        let state = self.state.lock();
        let catalogs = state.catalogs().map(|(at, catalog)| Input::Catalog {
            asked: state.opens[at].0.clone(),
            database: catalog.database.clone(),
            snapshot: Arc::downgrade(&catalog.snapshot),
        });
        Some(state.names.clone().map(Input::DatabaseNames).into_iter().chain(catalogs).collect())
    }
}

impl State {
    /// The toolkit asks by name for the database that its plugin got without one.
    fn opened_as(&self, asked: Option<&str>) -> Option<Opened> {
        let has_name =
            |opened: &Opened| opened.as_ref().is_ok_and(|it| Some(&*it.database) == asked);
        let known = self.opens.iter().find(|it| it.0.as_deref() == asked || has_name(&it.1));
        known.map(|it| it.1.clone())
    }

    fn catalogs(&self) -> impl Iterator<Item = (usize, &OpenCatalog)> {
        self.opens.iter().enumerate().filter_map(|(at, it)| Some((at, it.1.as_ref().ok()?)))
    }

    fn place_of(&self, catalog: &OpenCatalog) -> Option<usize> {
        self.catalogs().find(|(_, known)| known.database == catalog.database).map(|(at, _)| at)
    }
}
