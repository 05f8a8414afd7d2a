//! Envoy's ABI, as `source/extensions/dynamic_modules/abi/abi.h` declares it in Envoy 1.40.
//!
//! Every unsafe block rests on that header's promises: a pointer that we gave Envoy comes back
//! until its `destroy` hook, which never runs inside another hook; a stream's hooks run on one
//! thread; and Envoy's buffers last until the hook returns, while it copies ours at once.
#![allow(unsafe_code, reason = "this file is the boundary")]

use crate::filter::{Filter, Head};
use crate::hosts;
use ivd_mcp::cli::embedded::{self, Embedded};
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::sync::{Arc, OnceLock};

/// An object of Envoy's.
type Handle = *mut c_void;

#[repr(C)]
#[derive(Clone, Copy)]
struct Buffer(*const u8, usize);

#[repr(C)]
#[derive(Clone, Copy)]
struct Header(Buffer, Buffer);

const EMPTY: Buffer = Buffer(null(), 0);

// The values of the header's enums that we use.
const REQUEST_HEADERS: u32 = 0;
const RECEIVED_REQUEST_BODY: u32 = 0;
const DESTINATION_ADDRESS: u32 = 26;
const CONTINUE: u32 = 0;
const STOP: u32 = 1;
const STOP_AND_DROP_DATA: u32 = 3;

impl Buffer {
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.as_ptr(), bytes.len())
    }

    unsafe fn bytes<'hook>(self) -> &'hook [u8] {
        if self.0.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(self.0, self.1) } }
    }
}

/// The callbacks are looked up, and not linked, so that an older Envoy is told what it lacks.
macro_rules! callbacks {
    ($($name:ident: fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Callbacks { $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)* }

        fn find_callbacks() -> Result<Callbacks, &'static str> {
            Ok(Callbacks { $($name: unsafe {
                let name = concat!("envoy_dynamic_module_callback_", stringify!($name), "\0");
                let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr().cast());
                std::mem::transmute::<Handle, Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>>(address)
                    .ok_or(stringify!($name))?
            },)* })
        }
    };
}

callbacks! {
    // This one came with 1.40, from which on Envoy never changes a function that it has released.
    http_get_downstream_direct_remote_address: fn(Handle, *mut Buffer) -> bool;
    is_validation_mode: fn() -> bool;
    http_filter_get_attribute_string: fn(Handle, u32, *mut Buffer) -> bool;
    http_get_header: fn(Handle, u32, Buffer, *mut Buffer, usize, *mut usize) -> bool;
    http_get_headers_size: fn(Handle, u32) -> usize;
    http_get_headers: fn(Handle, u32, *mut Header) -> bool;
    http_get_body_chunks_size: fn(Handle, u32) -> usize;
    http_get_body_chunks: fn(Handle, u32, *mut Buffer) -> bool;
    http_send_response_headers: fn(Handle, *const Header, usize, bool);
    http_send_response_data: fn(Handle, Buffer, bool);
    http_filter_scheduler_new: fn(Handle) -> Handle;
    http_filter_scheduler_commit: fn(Handle, u64);
    http_filter_scheduler_delete: fn(Handle);
}

static ENVOY: OnceLock<Callbacks> = OnceLock::new();

/// A panic is logged by its hook, and Envoy gets `fallback`.
fn guarded<T>(fallback: T, hook: impl FnOnce(&'static Callbacks) -> T) -> T {
    let run = |envoy| catch_unwind(AssertUnwindSafe(|| hook(envoy))).ok();
    ENVOY.get().and_then(run).unwrap_or(fallback)
}

struct Scheduler(Handle, &'static Callbacks);

// SAFETY: a scheduler is there to be used from other threads. That must end before its worker
// does, so the filter drops it by its own end at the latest.
unsafe impl Send for Scheduler {}

impl Scheduler {
    /// Has Envoy call `scheduled` on the stream's worker, unless the stream is gone.
    fn commit(&self) {
        unsafe { (self.1.http_filter_scheduler_commit)(self.0, 0) }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        unsafe { (self.1.http_filter_scheduler_delete)(self.0) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn envoy_dynamic_module_on_program_init() -> *const c_char {
    extern "C" fn at_exit() {
        guarded((), |_| embedded::flush());
    }
    let init = || {
        embedded::start_log_and_traces();
        let callbacks = find_callbacks().inspect_err(|missing| {
            tracing::error!("ivd-mcp's module needs Envoy 1.40 or later; this one lacks {missing}");
            embedded::flush();
        });
        ENVOY.set(callbacks.ok()?).ok()?;
        unsafe { libc::atexit(at_exit) };
        Some(c"v0.2.0".as_ptr())
    };
    catch_unwind(init).ok().flatten().unwrap_or(null())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn envoy_dynamic_module_on_http_filter_config_new(
    _: Handle,
    _name: Buffer,
    config: Buffer,
) -> *mut Arc<Embedded> {
    guarded(null_mut(), |envoy| {
        let (config, is_validating) = unsafe { (config.bytes(), (envoy.is_validation_mode)()) };
        let host = hosts::open(config, is_validating).inspect_err(|error| {
            tracing::error!("{error:#}");
            embedded::flush();
        });
        host.map_or(null_mut(), |host| Box::into_raw(Box::new(host)))
    })
}

#[expect(clippy::redundant_allocation, reason = "Envoy holds a pointer to the `Arc` itself")]
#[unsafe(no_mangle)]
extern "C" fn envoy_dynamic_module_on_http_filter_config_destroy(host: Option<Box<Arc<Embedded>>>) {
    guarded((), |_| drop(host));
}

#[unsafe(no_mangle)]
extern "C" fn envoy_dynamic_module_on_http_filter_new(
    host: &Arc<Embedded>,
    _: Handle,
) -> Option<Box<Filter>> {
    guarded(None, |_| Some(Box::new(Filter::new(Arc::clone(host)))))
}

#[unsafe(no_mangle)]
extern "C" fn envoy_dynamic_module_on_http_filter_destroy(filter: Option<Box<Filter>>) {
    guarded((), |_| drop(filter));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn envoy_dynamic_module_on_http_filter_request_headers(
    stream: Handle,
    filter: &Filter,
    is_end: bool,
) -> u32 {
    guarded(STOP, |envoy| unsafe {
        let (name, mut path, mut peer, mut local) = (Buffer::of(b":path"), EMPTY, EMPTY, EMPTY);
        (envoy.http_get_header)(stream, REQUEST_HEADERS, name, &mut path, 0, null_mut());
        if !filter.serves(path.bytes()) {
            return CONTINUE;
        }
        let count = (envoy.http_get_headers_size)(stream, REQUEST_HEADERS);
        let mut headers = vec![Header(EMPTY, EMPTY); count];
        (envoy.http_get_headers)(stream, REQUEST_HEADERS, headers.as_mut_ptr());
        // Not `source.address`, which Envoy may take from the client's own X-Forwarded-For.
        (envoy.http_get_downstream_direct_remote_address)(stream, &mut peer);
        (envoy.http_filter_get_attribute_string)(stream, DESTINATION_ADDRESS, &mut local);
        let headers = headers.iter().map(|header| (header.0.bytes(), header.1.bytes())).collect();
        let head = Head { headers, peer: peer.bytes(), local: local.bytes(), has_body: !is_end };
        let scheduler = Scheduler((envoy.http_filter_scheduler_new)(stream), envoy);
        filter.begin(&head, move || scheduler.commit());
        STOP
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn envoy_dynamic_module_on_http_filter_request_body(
    stream: Handle,
    filter: &Filter,
    is_end: bool,
) -> u32 {
    guarded(STOP_AND_DROP_DATA, |envoy| unsafe {
        if filter.is_passing() {
            return CONTINUE;
        }
        let count = (envoy.http_get_body_chunks_size)(stream, RECEIVED_REQUEST_BODY);
        let mut chunks = vec![EMPTY; count];
        (envoy.http_get_body_chunks)(stream, RECEIVED_REQUEST_BODY, chunks.as_mut_ptr());
        filter.push(chunks.iter().map(|chunk| chunk.bytes()).collect::<Vec<_>>().concat(), is_end);
        STOP_AND_DROP_DATA
    })
}

#[unsafe(no_mangle)]
extern "C" fn envoy_dynamic_module_on_http_filter_request_trailers(
    _: Handle,
    filter: &Filter,
) -> u32 {
    guarded(STOP, |_| {
        filter.push(Vec::new(), true);
        if filter.is_passing() { CONTINUE } else { STOP }
    })
}

/// It does not use `send_response`, whose body a listener's `local_reply_config` would rewrite.
#[unsafe(no_mangle)]
unsafe extern "C" fn envoy_dynamic_module_on_http_filter_scheduled(
    stream: Handle,
    filter: &Filter,
    _event: u64,
) {
    guarded((), |envoy| {
        let Some((head, body)) = filter.take_reply().map(|it| it.into_parts()) else { return };
        let header = |name: &str, value| Header(Buffer::of(name.as_bytes()), Buffer::of(value));
        let mut headers = vec![header(":status", head.status.as_str().as_bytes())];
        headers.extend(head.headers.iter().map(|it| header(it.0.as_str(), it.1.as_bytes())));
        let is_end = body.is_empty();
        unsafe {
            (envoy.http_send_response_headers)(stream, headers.as_ptr(), headers.len(), is_end);
            if !is_end {
                (envoy.http_send_response_data)(stream, Buffer::of(&body), true);
            }
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn envoy_dynamic_module_on_http_filter_local_reply(
    _: Handle,
    filter: Option<&Filter>,
    _status: u32,
    _details: Buffer,
    _is_reset: bool,
) -> u32 {
    guarded(None, |_| filter.map(Filter::give_up));
    CONTINUE
}

/// Hooks that Envoy asks for, and that have nothing to do. C lets them ignore their arguments.
macro_rules! idle_hooks {
    ($($name:ident)*) => { $(#[unsafe(no_mangle)] extern "C" fn $name() -> u32 { CONTINUE })* };
}

idle_hooks! {
    envoy_dynamic_module_on_http_filter_response_headers
    envoy_dynamic_module_on_http_filter_response_body
    envoy_dynamic_module_on_http_filter_response_trailers
    envoy_dynamic_module_on_http_filter_stream_complete
    envoy_dynamic_module_on_http_filter_http_callout_done
    envoy_dynamic_module_on_http_filter_http_stream_headers
    envoy_dynamic_module_on_http_filter_http_stream_data
    envoy_dynamic_module_on_http_filter_http_stream_trailers
    envoy_dynamic_module_on_http_filter_http_stream_complete
    envoy_dynamic_module_on_http_filter_http_stream_reset
    envoy_dynamic_module_on_http_filter_downstream_above_write_buffer_high_watermark
    envoy_dynamic_module_on_http_filter_downstream_below_write_buffer_low_watermark
}
