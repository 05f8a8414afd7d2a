//! Plugs components into each other's `ivd:mcp` imports.

use anyhow::{Context, Result, ensure};
use wac_graph::types::{ItemKind, Package, World};
use wac_graph::{CompositionGraph, EncodeOptions, NodeId, PackageId};

/// What only a host of ours offers or calls.
const OUR_PACKAGE: &str = "ivd:mcp/";

#[derive(Default)]
pub struct Composition {
    graph: CompositionGraph,
}

/// A component, which is in the result once however many instances it has.
#[derive(Clone, Copy)]
pub struct Part(PackageId);

#[derive(Clone, Copy)]
pub struct Instance(NodeId, Part);

impl Composition {
    pub fn add(&mut self, wasm: impl Into<Vec<u8>>) -> Result<Part> {
        let name = format!("ivd:part{}", self.graph.packages().count());
        let package = Package::from_bytes(&name, None, wasm, self.graph.types_mut());
        Ok(Part(self.graph.register_package(package.context("it cannot be taken apart")?)?))
    }

    /// Each of our interfaces comes from the first supplier that exports it. WASI is left open.
    pub fn instantiate(&mut self, part: Part, suppliers: &[Instance]) -> Result<Instance> {
        let node = self.graph.instantiate(part.0);
        let imports = self.world(part).imports.keys().filter(|it| it.starts_with(OUR_PACKAGE));
        for name in imports.cloned().collect::<Vec<_>>() {
            let graph = &mut self.graph;
            let export =
                suppliers.iter().find_map(|it| graph.alias_instance_export(it.0, &name).ok());
            ensure!(
                export.is_some_and(|it| graph.set_instantiation_argument(node, &name, it).is_ok()),
                "its import {name} does not fit; build it against the world in wit/"
            );
        }
        Ok(Instance(node, part))
    }

    /// The names of the functions and types that a part imports from one of our interfaces.
    pub fn imports(&self, part: Part, interface: &str) -> Vec<&str> {
        match self.world(part).imports.iter().find(|(name, _)| is_ours(name, interface)) {
            Some((_, ItemKind::Instance(id))) => {
                self.graph.types()[*id].exports.keys().map(String::as_str).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn imports_any(&self, part: Part) -> bool {
        self.world(part).imports.keys().any(|name| name.starts_with(OUR_PACKAGE))
    }

    pub fn exports(&self, part: Part, interface: &str) -> bool {
        self.world(part).exports.keys().any(|name| is_ours(name, interface))
    }

    /// What the result asks of its runtime.
    pub fn open_imports(&self) -> impl Iterator<Item = &str> {
        self.graph.imports().map(|(name, ..)| name)
    }

    /// The result has the exports of `main`, but for ours, which only a host would call.
    pub fn encode(mut self, Instance(main, part): Instance) -> Result<Vec<u8>> {
        let exports = self.world(part).exports.keys().filter(|it| !it.starts_with(OUR_PACKAGE));
        for name in exports.cloned().collect::<Vec<_>>() {
            let export = self.graph.alias_instance_export(main, &name)?;
            self.graph.export(export, name)?;
        }
        self.graph.encode(EncodeOptions::default()).context("it cannot be composed")
    }

    fn world(&self, part: Part) -> &World {
        &self.graph.types()[self.graph[part.0].ty()]
    }
}

fn is_ours(name: &str, interface: &str) -> bool {
    name.strip_prefix(OUR_PACKAGE).is_some_and(|rest| rest.split('@').next() == Some(interface))
}
