//! The wasmtime engines, and the memory that their instances get.

use super::code_cache::CodeCache;
use super::compiler::Compiler;
use super::ticker::Ticker;
use crate::config::limits::{Limits, MAX_MEMORY, MAX_TABLE_ELEMENTS};
use anyhow::{Result, bail};
use std::sync::Arc;
use wasmtime::{Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, Strategy};

/// The environment variable that leaves all work to one compiler.
const CHOICE: &str = "IVD_MCP_COMPILER";

/// Room for trials and `prepare`, which run beside the endpoints' requests.
const SPARE_SLOTS: u32 = 32;

/// The component, a plugin that it calls, and the component again for what that plugin asks.
const INSTANCES_PER_REQUEST: u32 = 3;

/// The most that one component may have. Python's runtime is linked from some 45 core instances.
pub const MAX_MEMORIES: u32 = 4;
pub const MAX_TABLES: u32 = 16;
pub const MAX_CORE_INSTANCES: u32 = 256;

/// The pool has room for this many in each instance. Most have two.
const USUAL_TABLES: u32 = 4;

/// Quick code keeps every local on the stack.
const QUICK_STACK_FACTOR: usize = 4;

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
    /// Cranelift, whose engine has the pool.
    pub optimiser: Compiler,
    /// Winch. Its code serves for seconds, and is not worth a pool.
    pub quick: Option<Compiler>,
    /// Whether quick code is to be replaced.
    pub may_optimise: bool,
    pub ticker: Ticker,
    slots: u32,
    stack_bytes: u64,
}

impl Runtime {
    /// Makes room for every request that `endpoints` endpoints may have in flight.
    pub fn new(limits: &Limits, endpoints: usize) -> Result<Self> {
        let (slots, stack_bytes) = (slots_for(limits, endpoints), limits.stack.as_u64());
        let (may_be_quick, may_optimise) = match &*std::env::var(CHOICE).unwrap_or_default() {
            "" => (true, true),
            "winch" => (true, false),
            "cranelift" => (false, true),
            other => bail!("{CHOICE} is {other:?}; set it to cranelift or winch, or unset it"),
        };
        let mut config = Config::new();
        config.epoch_interruption(true);
        // A fault is told by its cause alone. The tables for a backtrace would only slow a start.
        config.wasm_backtrace_max_frames(None).generate_address_map(false);
        config.native_unwind_info(cfg!(windows));
        set_stack(&mut config, stack_bytes as usize);
        let engine = Engine::new(config.clone().allocation_strategy(pool(slots))).or_else(|error| {
            tracing::warn!(
                %error,
                "no address space for an instance pool, so requests will be slower; lift `ulimit -v`"
            );
            // By default even one instance reserves 4 GiB, to spare its code the bounds checks.
            config.memory_reservation(FIRST_RESERVATION_BYTES).memory_guard_size(GUARD_BYTES);
            Engine::new(config.memory_reservation_for_growth(GROWTH_RESERVATION_BYTES))
        })?;
        let cache = CodeCache::open().map(Arc::new);
        let optimiser = Compiler::new(engine, config.clone(), cache.clone());

        // Cranelift still compiles the glue around Winch's code.
        config.strategy(Strategy::Winch).cranelift_opt_level(OptLevel::None);
        set_stack(&mut config, stack_bytes as usize * QUICK_STACK_FACTOR);
        let quick = may_be_quick.then(|| Engine::new(&config).ok()).flatten();
        let quick = quick.map(|engine| Compiler::new(engine, config, cache));
        let engines = quick.iter().chain([&optimiser]).map(|it| it.engine.clone());
        let ticker = Ticker::start(engines.collect())?;
        Ok(Self { optimiser, quick, may_optimise, ticker, slots, stack_bytes })
    }

    /// The pool's size and the stack's are fixed.
    pub fn suits(&self, limits: &Limits, endpoints: usize) -> bool {
        slots_for(limits, endpoints) <= self.slots && limits.stack.as_u64() == self.stack_bytes
    }
}

fn set_stack(config: &mut Config, bytes: usize) {
    config.max_wasm_stack(bytes).async_stack_size(bytes + HOST_STACK_BYTES);
}

fn slots_for(limits: &Limits, endpoints: usize) -> u32 {
    limits.requests.saturating_mul(endpoints as u32).saturating_add(SPARE_SLOTS)
}

fn pool(slots: u32) -> PoolingAllocationConfig {
    let (mut pool, instances) = (PoolingAllocationConfig::new(), slots * INSTANCES_PER_REQUEST);
    pool.total_component_instances(instances)
        .total_stacks(instances)
        .total_memories(instances)
        .total_tables(instances * USUAL_TABLES)
        .total_core_instances(instances.saturating_mul(MAX_CORE_INSTANCES))
        .max_memories_per_component(MAX_MEMORIES)
        .max_tables_per_component(MAX_TABLES)
        .max_core_instances_per_component(MAX_CORE_INSTANCES)
        .max_memory_size(MAX_MEMORY.as_u64() as usize)
        .table_elements(MAX_TABLE_ELEMENTS as usize)
        // A slot that last held another component is reused before a cold one is touched.
        .max_unused_warm_slots(0)
        .linear_memory_keep_resident(KEEP_RESIDENT_BYTES)
        .table_keep_resident(KEEP_RESIDENT_BYTES)
        .pagemap_scan(Enabled::Auto);
    pool
}
