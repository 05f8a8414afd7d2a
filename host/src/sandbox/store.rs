//! The state of one instance, and the limits on it.

use super::budget::Budget;
use super::engine::Runtime;
use super::ticker::Ticking;
use super::{Digest, Fault};
use crate::config::limits::Limits;
use ivd_catalog::Blobs;
use ivd_wit::host::{OpenCatalog, endpoint, query};
use std::sync::Arc;
use wasmtime::component::ResourceTable;
use wasmtime::{ResourceLimiter, Store, UpdateDeadline};
use wasmtime_wasi::clocks::{WasiClocksCtxView, WasiClocksView};
use wasmtime_wasi::random::{WasiRandomCtx, WasiRandomView};
use wasmtime_wasi::{WasiCtx, WasiCtxBuilder};
use wasmtime_wasi_http::{
    RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

/// For all the headers of one `fields` resource. MCP needs a few hundred bytes.
const MAX_HEADER_BYTES: usize = 16 * 1024;

/// One call makes them without a pause, and must not hold up other requests.
const MAX_RANDOM_BYTES: u64 = 1 << 20;

/// What even an empty line costs of the log's limit.
const LOG_LINE_BYTES: usize = 100;

/// What an instance is for, which decides what its imports can reach.
pub trait Role: Send + 'static {
    fn open(
        &mut self,
        database: Option<&str>,
    ) -> impl Future<Output = Result<OpenCatalog, query::Error>> + Send;

    /// The outer error is a trap. The inner one is for the guest to tell its caller.
    fn blobs(
        &self,
        catalog: &OpenCatalog,
    ) -> impl Future<Output = wasmtime::Result<Result<Arc<Blobs>, String>>> + Send;

    /// By default they are the system's.
    fn set_clocks(_: &mut WasiCtxBuilder) {}
}

pub struct Guest<R> {
    pub role: R,
    pub table: ResourceTable,
    pub memory_limit: (u64, &'static str),
    memory_bytes: usize,
    max_table_elements: u32,
    table_elements: usize,
    component: Digest,
    log_bytes_left: Option<usize>,
    http: WasiHttpCtx,
    hooks: NoOutgoingRequests,
    /// Clocks and randomness. It is made on first use, which most guests never get to.
    wasi: Option<Box<WasiCtx>>,
    _ticking: Ticking,
}

pub fn new_store<R: Role>(
    runtime: &Runtime,
    component: Digest,
    role: R,
    limits: &Limits,
    budget: &Budget,
) -> Store<Guest<R>> {
    let mut guest = Guest {
        role,
        table: ResourceTable::new(),
        memory_limit: budget.memory,
        memory_bytes: 0,
        max_table_elements: limits.table_elements,
        table_elements: 0,
        component,
        log_bytes_left: Some(limits.log.as_u64() as usize),
        http: WasiHttpCtx::new(),
        hooks: NoOutgoingRequests,
        wasi: None,
        _ticking: runtime.ticker.keep_ticking(),
    };
    guest.table.set_max_capacity(limits.handles as usize);
    guest.http.set_field_size_limit(MAX_HEADER_BYTES);

    let mut store = Store::new(&runtime.engine, guest);
    store.limiter(|guest| guest);
    store.set_hostcall_fuel(budget.copy as usize);
    // Two, so that the tick under way does not stop a request that has only just begun.
    store.set_epoch_deadline(2);
    // Tokio's own yield lets the other tasks and the sockets go first.
    store.epoch_deadline_callback(|_| {
        Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
    });
    store
}

impl<R> Guest<R> {
    pub fn write_log(&mut self, level: endpoint::Level, text: &str) {
        let Some(left) = self.log_bytes_left else { return };
        let component = tracing::field::display(self.component);
        self.log_bytes_left = left.checked_sub(text.len() + LOG_LINE_BYTES);
        // As a field the text is quoted, so that a guest cannot forge a line.
        match level {
            _ if self.log_bytes_left.is_none() => {
                tracing::warn!(
                    component,
                    "the component went over the limit `limits.log`; the rest is dropped"
                );
            }
            endpoint::Level::Debug => tracing::debug!(component, text, "the component says"),
            endpoint::Level::Info => tracing::info!(component, text, "the component says"),
            endpoint::Level::Warn => tracing::warn!(component, text, "the component says"),
            endpoint::Level::Error => tracing::error!(component, text, "the component says"),
        }
    }
}

/// Limits hold for the sum over a component's memories and tables.
impl<R: Role> ResourceLimiter for Guest<R> {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let (limit, key) = self.memory_limit;
        grow(&mut self.memory_bytes, desired - current, limit, key)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let limit = self.max_table_elements.into();
        grow(&mut self.table_elements, desired - current, limit, "table_elements")
    }
}

/// Traps at the limit. A refusal would end as an anonymous abort in the guest's allocator.
fn grow(used: &mut usize, more: usize, limit: u64, key: &'static str) -> wasmtime::Result<bool> {
    *used = used.saturating_add(more);
    if *used as u64 > limit { Err(Fault::Limit(key).into()) } else { Ok(true) }
}

impl<R: Role> wasmtime_wasi_io::IoView for Guest<R> {
    fn table(&mut self) -> &mut ResourceTable {
        &mut self.table
    }
}

impl<R: Role> WasiHttpView for Guest<R> {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.hooks, table: &mut self.table, ctx: &mut self.http }
    }
}

impl<R: Role> WasiClocksView for Guest<R> {
    fn clocks(&mut self) -> WasiClocksCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(new_wasi::<R>).clocks();
        WasiClocksCtxView { ctx, table: &mut self.table }
    }
}

impl<R: Role> WasiRandomView for Guest<R> {
    fn random(&mut self) -> &mut WasiRandomCtx {
        self.wasi.get_or_insert_with(new_wasi::<R>).random()
    }
}

fn new_wasi<R: Role>() -> Box<WasiCtx> {
    let mut wasi = WasiCtx::builder();
    R::set_clocks(&mut wasi);
    Box::new(wasi.max_random_size(MAX_RANDOM_BYTES).build())
}

/// `outgoing-handler` is not linked, so this is never asked. The trait wants an answer anyway.
struct NoOutgoingRequests;

type Io = Box<dyn Future<Output = wasmtime_wasi_http::Result<()>> + Send>;

impl WasiHttpHooks for NoOutgoingRequests {
    fn send_request(
        &mut self,
        _: http::Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Io,
    ) -> Box<dyn Future<Output = wasmtime_wasi_http::Result<(http::Response<WasiBody>, Io)>> + Send>
    {
        Box::new(async { Err(wasmtime_wasi_http::Error::HttpRequestDenied) })
    }
}
