//! Adds data to a component's memory, as its linker would have.
//!
//! The data is one active segment, straight after the memory that the linker laid out. That keeps
//! the image dense, so wasmtime maps it copy-on-write and does not copy it into each instance.

use anyhow::{Context, Result, ensure};
use wasm_encoder::{
    ComponentSectionId, ConstExpr, DataCountSection, DataSection, MemorySection, MemoryType,
    Module, RawSection, SectionId,
};
use wasmparser::{BinaryReader, DataSectionReader, MemorySectionReader};

const PAGE_BYTES: u64 = 64 * 1024;

/// The magic number and the version.
const PREAMBLE_BYTES: usize = 8;

/// The component must have one memory, and data in it already.
pub fn implant(component: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let mut result = wasm_encoder::Component::new();
    let mut memories = 0;
    for section in sections(component)? {
        let is_module = section.id == ComponentSectionId::CoreModule as u8;
        let module = if is_module { sections(section.data)? } else { Vec::new() };
        match module.iter().find(|part| part.id == SectionId::Memory as u8) {
            Some(memory) => {
                memories += 1;
                let module = extend(&module, initial_pages(memory)?, data)?;
                result.section(&RawSection { id: section.id, data: &module })
            }
            None => result.section(&section),
        };
    }
    ensure!(memories == 1, "it has {memories} memories");
    Ok(result.finish())
}

/// The top-level sections of a component or a module.
fn sections(wasm: &[u8]) -> Result<Vec<RawSection<'_>>> {
    let mut reader = BinaryReader::new(wasm, 0);
    reader.read_bytes(PREAMBLE_BYTES)?;
    let mut sections = Vec::new();
    while !reader.eof() {
        let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
        sections.push(RawSection { id, data: reader.read_bytes(length as usize)? });
    }
    Ok(sections)
}

fn initial_pages(section: &RawSection<'_>) -> Result<u64> {
    let memories = MemorySectionReader::new(BinaryReader::new(section.data, 0))?;
    Ok(memories.into_iter().next().context("it has no memory")??.initial)
}

fn extend(sections: &[RawSection<'_>], pages: u64, data: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    for section in sections {
        let mut reader = BinaryReader::new(section.data, 0);
        match section.id {
            id if id == SectionId::Memory as u8 => {
                module.section(MemorySection::new().memory(MemoryType {
                    minimum: pages + (data.len() as u64).div_ceil(PAGE_BYTES),
                    maximum: None,
                    memory64: false,
                    shared: false,
                    page_size_log2: None,
                }))
            }
            id if id == SectionId::DataCount as u8 => {
                module.section(&DataCountSection { count: reader.read_var_u32()? + 1 })
            }
            id if id == SectionId::Data as u8 => {
                let mut segments = DataSection::new();
                for segment in DataSectionReader::new(reader)? {
                    let range = segment?.range;
                    segments.raw(&section.data[range.start as usize..range.end as usize]);
                }
                let end = ConstExpr::i32_const(i32::try_from(pages * PAGE_BYTES)?);
                module.section(segments.active(0, &end, data.iter().copied()))
            }
            _ => module.section(section),
        };
    }
    Ok(module.finish())
}
