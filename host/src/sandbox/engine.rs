//! The wasmtime engine, and the memory that its instances get.

use super::compiler::Compiler;
use super::ticker::Ticker;
use crate::config::limits::{Limits, MAX_MEMORY, MAX_TABLE_ELEMENTS};
use anyhow::Result;
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// Room for trials and `prepare`, which run beside the endpoints' requests.
const SPARE_SLOTS: u32 = 32;

/// A component that was composed of two has two memories, and twice the usual two tables.
const MEMORIES_PER_SLOT: u32 = 2;
const TABLES_PER_SLOT: u32 = 4;
const CORE_INSTANCES_PER_SLOT: u32 = 16;

/// Pages that a guest has written are reset in place up to this much, which costs far less than
/// giving them back and faulting them in again. Describing a table writes some 200 KB. In time
/// every slot holds the whole of this, since `prepare` fills each one that it runs in.
const KEEP_RESIDENT_BYTES: usize = 256 << 10;

/// For the host's own frames, below the guest's.
const HOST_STACK_BYTES: usize = 1 << 20;

/// Without a pool, the address space that an instance has from the start, and takes ahead each
/// time that it outgrows that.
const FIRST_RESERVATION_BYTES: u64 = 8 << 20;
const GROWTH_RESERVATION_BYTES: u64 = 32 << 20;
const GUARD_BYTES: u64 = 64 << 10;

pub struct Runtime {
    pub engine: Engine,
    pub compiler: Compiler,
    pub ticker: Ticker,
    slots: u32,
    stack_bytes: u64,
}

impl Runtime {
    /// Makes room for every request that `endpoints` endpoints may have in flight.
    pub fn new(limits: &Limits, endpoints: usize) -> Result<Self> {
        let (slots, stack_bytes) = (slots_for(limits, endpoints), limits.stack.as_u64());
        let mut config = Config::new();
        config.epoch_interruption(true);
        config.max_wasm_stack(stack_bytes as usize);
        config.async_stack_size(stack_bytes as usize + HOST_STACK_BYTES);
        let engine = Engine::new(config.clone().allocation_strategy(pool(slots))).or_else(|error| {
            tracing::warn!(
                %error,
                "no address space for an instance pool, so requests will be slower; lift `ulimit -v`"
            );
            // By default even one instance reserves 4 GiB, to spare its code the bounds checks.
            config.memory_reservation(FIRST_RESERVATION_BYTES).memory_guard_size(GUARD_BYTES);
            Engine::new(config.memory_reservation_for_growth(GROWTH_RESERVATION_BYTES))
        })?;
        let (compiler, ticker) = (Compiler::new(config), Ticker::start(&engine)?);
        Ok(Self { engine, compiler, ticker, slots, stack_bytes })
    }

    /// The pool's size and the stack's are fixed.
    pub fn suits(&self, limits: &Limits, endpoints: usize) -> bool {
        slots_for(limits, endpoints) <= self.slots && limits.stack.as_u64() == self.stack_bytes
    }
}

fn slots_for(limits: &Limits, endpoints: usize) -> u32 {
    limits.requests.saturating_mul(endpoints as u32).saturating_add(SPARE_SLOTS)
}

fn pool(slots: u32) -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .total_stacks(slots)
        .total_memories(slots * MEMORIES_PER_SLOT)
        .total_tables(slots * TABLES_PER_SLOT)
        .total_core_instances(slots * CORE_INSTANCES_PER_SLOT)
        .max_memories_per_component(MEMORIES_PER_SLOT)
        .max_tables_per_component(TABLES_PER_SLOT)
        .max_core_instances_per_component(CORE_INSTANCES_PER_SLOT)
        .max_memory_size(MAX_MEMORY.as_u64() as usize)
        .table_elements(MAX_TABLE_ELEMENTS as usize)
        // A slot that last held another component is reused before a cold one is touched.
        .max_unused_warm_slots(0)
        .linear_memory_keep_resident(KEEP_RESIDENT_BYTES)
        .table_keep_resident(KEEP_RESIDENT_BYTES)
        .pagemap_scan(Enabled::Auto);
    pool
}
