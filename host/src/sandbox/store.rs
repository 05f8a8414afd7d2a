//! The state of one instance, and the limits on it.

use super::budget::Budget;
use super::engine::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLES};
use super::output::{Output, Stream, Writer};
use super::ticker::Ticking;
use super::{Digest, Fault, Reads};
use crate::config::limits::Limits;
use ivd_catalog::Blobs;
use ivd_wit::host::{OpenCatalog, endpoint, query};
use parking_lot::Mutex;
use std::sync::Arc;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{Engine, ResourceLimiter, Store, UpdateDeadline};
use wasmtime_wasi::cli::WasiCliCtxView;
use wasmtime_wasi::clocks::WasiClocksCtxView;
use wasmtime_wasi::filesystem::WasiFilesystemCtxView;
use wasmtime_wasi::p2::bindings::cli::{stderr, stdout};
use wasmtime_wasi::random::WasiRandomCtx;
use wasmtime_wasi::sockets::WasiSocketsCtxView;
use wasmtime_wasi::{WasiCtx, WasiCtxBuilder};
use wasmtime_wasi_http::{
    RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};
use wasmtime_wasi_io::streams::DynOutputStream;

/// For all the headers of one `fields` resource. MCP needs a few hundred bytes.
const MAX_HEADER_BYTES: usize = 16 * 1024;

/// One call makes them without a pause, and must not hold up other requests.
const MAX_RANDOM_BYTES: u64 = 1 << 20;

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

    /// The record of the request that it serves, which all that request's instances share.
    fn reads(&self) -> Option<&Arc<Reads>> {
        None
    }

    /// The plugin's name, for the log.
    fn plugin(&self) -> Option<&str> {
        None
    }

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
    max_log_bytes: usize,
    http: WasiHttpCtx,
    hooks: NoOutgoingRequests,
    /// These two are made on first use, which most guests never get to.
    wasi: Option<Box<WasiCtx>>,
    output: Option<Arc<Mutex<Output>>>,
    _ticking: Ticking,
}

pub fn new_store<R: Role>(
    engine: &Engine,
    ticking: Ticking,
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
        max_log_bytes: limits.log.as_u64() as usize,
        http: WasiHttpCtx::new(),
        hooks: NoOutgoingRequests,
        wasi: None,
        output: None,
        _ticking: ticking,
    };
    guest.table.set_max_capacity(limits.handles as usize);
    guest.http.set_field_size_limit(MAX_HEADER_BYTES);

    let mut store = Store::new(engine, guest);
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

impl<R: Role> Guest<R> {
    pub fn write_log(&mut self, level: endpoint::Level, text: &str) {
        self.output().lock().log(level, text);
    }

    /// The warnings and errors that it has logged.
    pub fn complaints(&mut self) -> Vec<String> {
        self.output.as_ref().map(|it| it.lock().take_complaints()).unwrap_or_default()
    }

    fn output(&mut self) -> &Arc<Mutex<Output>> {
        self.output.get_or_insert_with(|| {
            let (plugin, reads) = (self.role.plugin(), self.role.reads());
            Arc::new(Mutex::new(Output::new(self.component, plugin, reads, self.max_log_bytes)))
        })
    }

    fn writer(&mut self, stream: Stream) -> wasmtime::Result<Resource<DynOutputStream>> {
        let writer: DynOutputStream = Box::new(Writer(Arc::clone(self.output()), stream));
        Ok(self.table.push(writer)?)
    }

    /// Notes that it has learned something that the next instance may not.
    pub fn vary(&self) {
        self.role.reads().into_iter().for_each(|reads| reads.vary());
    }

    pub fn clocks(&mut self) -> WasiClocksCtxView<'_> {
        self.vary();
        let ctx = self.wasi.get_or_insert_with(new_wasi::<R>).clocks();
        WasiClocksCtxView { ctx, table: &mut self.table }
    }

    pub fn random(&mut self) -> &mut WasiRandomCtx {
        self.vary();
        self.wasi.get_or_insert_with(new_wasi::<R>).random()
    }

    pub fn cli(&mut self) -> WasiCliCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(new_wasi::<R>).cli();
        WasiCliCtxView { ctx, table: &mut self.table }
    }

    pub fn filesystem(&mut self) -> WasiFilesystemCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(new_wasi::<R>).filesystem();
        WasiFilesystemCtxView { ctx, table: &mut self.table }
    }

    pub fn sockets(&mut self) -> WasiSocketsCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(new_wasi::<R>).sockets();
        WasiSocketsCtxView { ctx, table: &mut self.table }
    }
}

impl<R: Role> stdout::Host for Guest<R> {
    fn get_stdout(&mut self) -> wasmtime::Result<Resource<DynOutputStream>> {
        self.writer(Stream::Stdout)
    }
}

impl<R: Role> stderr::Host for Guest<R> {
    fn get_stderr(&mut self) -> wasmtime::Result<Resource<DynOutputStream>> {
        self.writer(Stream::Stderr)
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

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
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

/// It is given no folder, variable, argument or address.
fn new_wasi<R: Role>() -> Box<WasiCtx> {
    let mut wasi = WasiCtx::builder();
    R::set_clocks(&mut wasi);
    wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
    Box::new(wasi.max_random_size(MAX_RANDOM_BYTES).build())
}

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
