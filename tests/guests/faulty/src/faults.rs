//! Each way to misbehave.

use crate::Reply;
use crate::wasi::*;
use ivd_wit::guest::{endpoint, query};
use std::hint::black_box;
use wasip2::http::types::{Fields, OutgoingResponse, ResponseOutparam};

macro_rules! by_name {
    ($($fault:ident),*) => { &[$((stringify!($fault), $fault)),*] };
}

type Fault = fn(Reply);

pub const ALL: &[(&str, Fault)] = by_name![
    spins_forever,
    sleeps_forever,
    eats_memory,
    recurses,
    leaks_handles,
    floods_the_log,
    streams_without_end,
    never_answers,
    only_accepts,
    traps_mid_body,
    traps_at_once,
    answers_garbage,
    looks_around,
    tells_what_prepare_learned,
    keeps_the_host_busy,
    passes_huge_names,
    counts_its_calls,
    tells_its_surroundings,
    calls_the_test,
    prints_lines,
    floods_its_output,
    exits_early,
    tells_the_time,
    throws_dice,
    repeats_its_request
];

fn spins_forever(_: Reply) {
    while black_box(true) {}
}

fn sleeps_forever(_: Reply) {
    wasip2::clocks::monotonic_clock::subscribe_duration(3_600_000_000_000).block();
}

fn eats_memory(_: Reply) {
    loop {
        black_box(Vec::<u8>::with_capacity(1 << 20)).leak();
    }
}

fn recurses(_: Reply) {
    fn deeper(depth: u32) -> u32 {
        let next: fn(u32) -> u32 = black_box(deeper);
        next(depth + 1) + 1
    }
    deeper(0);
}

fn leaks_handles(_: Reply) {
    loop {
        std::mem::forget(Fields::new());
    }
}

fn floods_the_log(reply: Reply) {
    for _ in 0..10_000 {
        endpoint::log(endpoint::Level::Error, "flood\nERROR a forged line");
    }
    reply.text("done");
}

fn streams_without_end(reply: Reply) {
    reply.stream(|stream| while stream.blocking_write_and_flush(&[b' '; 4096]).is_ok() {});
}

fn never_answers(_: Reply) {}

fn only_accepts(reply: Reply) {
    let response = OutgoingResponse::new(Fields::new());
    response.set_status_code(202).expect("it is a status");
    ResponseOutparam::set(reply.outparam, Ok(response));
}

fn traps_mid_body(reply: Reply) {
    reply.stream(|stream| {
        let _ = stream.blocking_write_and_flush(br#"{"jsonrpc":"2.0","#);
        core::arch::wasm32::unreachable()
    });
}

fn traps_at_once(_: Reply) {
    core::arch::wasm32::unreachable()
}

fn answers_garbage(reply: Reply) {
    reply.stream(|stream| drop(stream.blocking_write_and_flush(b"<script>")));
}

/// Tells all that it can learn: of the database `OTHER`, of the rest, and of its request.
fn looks_around(reply: Reply) {
    let everything = query::Window { offset: 0, limit: u32::MAX };
    let tables = |database| {
        let catalog = query::Catalog::open(database)?;
        let tables = catalog.tables(None, None, everything).tables;
        Ok::<Vec<_>, query::Error>(tables.into_iter().map(|table| table.name).collect())
    };
    let surveyed: Vec<_> = query::survey().into_iter().map(|database| database.name).collect();
    let headers: Vec<_> =
        reply.request.headers().entries().into_iter().map(|(name, _)| name).collect();
    let (other, own, names) =
        (tables(Some("OTHER")).ok(), tables(None).ok(), query::database_names());
    reply.text(&format!(
        "other {other:?}, own {own:?}, names {names:?} {surveyed:?}, headers {headers:?}"
    ));
}

fn tells_what_prepare_learned(reply: Reply) {
    let blobs = catalog().prepared(&["learned".to_owned()]).expect("`prepare` works");
    reply
        .text(&String::from_utf8_lossy(&blobs.into_iter().flatten().flatten().collect::<Vec<_>>()));
}

/// It computes next to nothing itself.
fn keeps_the_host_busy(reply: Reply) {
    let catalog = catalog();
    (0..90).for_each(|_| drop(search(&catalog, "_", None)));
    reply.text("done");
}

fn passes_huge_names(reply: Reply) {
    let (catalog, name) = (catalog(), "ş".repeat(1 << 20));
    let found = [
        catalog.lookup(&name).len(),
        catalog.objects(&name).len(),
        catalog.tables(Some(&name), Some(&name), FIRST).tables.len(),
        search(&catalog, &name, None).hits.len(),
        search(&catalog, "a", Some(&name)).hits.len(),
        query::Catalog::open(Some(&name)).iter().count(),
    ];
    reply.text(&format!("{found:?}"));
}

const FIRST: query::Window = query::Window { offset: 0, limit: 1 };

fn catalog() -> query::Catalog {
    query::Catalog::open(None).expect("there is a database")
}

fn search(catalog: &query::Catalog, text: &str, kind: Option<&str>) -> query::HitPage {
    catalog.search(&query::SearchQuery {
        text: text.to_owned(),
        field: query::SearchField::Name,
        storage_prefix: None,
        kind: kind.map(str::to_owned),
        schema: None,
        window: FIRST,
    })
}

fn counts_its_calls(reply: Reply) {
    static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    reply.text(&CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed).to_string());
}
