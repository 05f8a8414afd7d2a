//! Carries a plugin's calls of `toolkit` to an instance of its endpoint's component.
//!
//! That instance is made on first use, and lasts as long as the plugin's. It is shown no plugins,
//! so a call cannot come round again.

use super::{Answering, Environment, Part};
use crate::sandbox::Fault;
use crate::sandbox::budget::Budget;
use crate::sandbox::code::{Code, Linked};
use crate::sandbox::linker::linker;
use crate::sandbox::prepare::Preparer;
use crate::sandbox::store::Guest;
use ivd_wit::host::OpenCatalog;
use ivd_wit::host::model::Table;
use ivd_wit::host::relay::{exported_toolkit as exported, toolkit};
use std::sync::Arc;
use wasmtime::component::{InstancePre, Resource};
use wasmtime::{Result, Store};

type Handle = Resource<OpenCatalog>;

/// A component's export `toolkit`.
pub struct Toolkit {
    export: Linked<(InstancePre<Guest<Answering>>, exported::GuestIndices)>,
    preparer: Arc<Preparer>,
}

pub struct Instance {
    store: Store<Guest<Answering>>,
    export: exported::Guest,
}

impl Toolkit {
    /// There is none where the component does not export it.
    pub fn of(code: &Arc<Code>, preparer: &Arc<Preparer>) -> Option<Arc<Self>> {
        let export = code.link(|compiled| {
            let linked = linker::<Answering>(compiled.engine())?.instantiate_pre(compiled)?;
            let indices = exported::GuestIndices::new(&linked)?;
            Ok((linked, indices))
        });
        Some(Arc::new(Self { export: export.ok()?, preparer: Arc::clone(preparer) }))
    }

    pub async fn tools(&self, environment: &Arc<Environment>) -> Result<Vec<String>, Fault> {
        let role = Answering::new(environment, &self.preparer, false, &Arc::default());
        let ask = async {
            let Instance { store, export } = &mut self.instantiate(role).await?;
            Ok(export.call_built_in_tools(store).await?)
        };
        Budget::for_request(&environment.limits).enforce(ask).await
    }

    async fn instantiate(&self, role: Answering) -> Result<Instance> {
        let (ready, environment) = (self.export.best(), Arc::clone(&role.environment));
        let limits = &environment.limits;
        let mut store = ready.store(role, limits, &Budget::for_request(limits));
        let (linked, indices) = &ready.exports;
        let instance = linked.instantiate_async(&mut store).await?;
        let export = indices.load(&mut store, &instance)?;
        Ok(Instance { store, export })
    }
}

impl Answering {
    async fn toolkit_instance(&mut self) -> Result<&mut Instance> {
        let Part::Plugin { toolkit, instance, .. } = &mut self.part else {
            wasmtime::bail!("it used `toolkit`, which is for plugins")
        };
        let instance = instance.get_mut();
        if let Some(instance) = instance {
            return Ok(instance);
        }
        let Some(toolkit) = toolkit else {
            wasmtime::bail!("it used `toolkit`, which the endpoint's component does not export")
        };
        let role = Answering::new(&self.environment, &toolkit.preparer, self.is_stdio, &self.reads);
        let role = Answering { deadline: self.deadline, ..role };
        Ok(instance.insert(Box::new(toolkit.instantiate(role).await?)))
    }
}

/// Calls an export of the toolkit with a catalog that is lent to it for that call.
macro_rules! relay {
    ($guest:ident.$call:ident($catalog:ident $(, $argument:expr)*)) => {{
        let catalog = $guest.table.get(&$catalog)?.clone();
        let Instance { store, export } = $guest.role.toolkit_instance().await?;
        let owned = store.data_mut().table.push(catalog)?;
        let answer = export.$call(&mut *store, Resource::new_borrow(owned.rep()) $(, $argument)*).await?;
        store.data_mut().table.delete(owned)?;
        answer
    }};
}

impl toolkit::Host for Guest<Answering> {
    async fn find_table(&mut self, catalog: Handle, name: String) -> Result<Result<Table, String>> {
        Ok(relay!(self.call_find_table(catalog, &name)))
    }

    async fn quote(&mut self, catalog: Handle, name: String) -> Result<String> {
        Ok(relay!(self.call_quote(catalog, &name)))
    }

    async fn quote_table(&mut self, catalog: Handle, table: Table) -> Result<String> {
        Ok(relay!(self.call_quote_table(catalog, &table)))
    }

    async fn joins(
        &mut self,
        catalog: Handle,
        table: u32,
    ) -> Result<Result<Vec<toolkit::Join>, String>> {
        let import = |join: exported::Join| {
            let exported::Join { other, outgoing, columns, condition, cardinality, guess, extra } =
                join;
            toolkit::Join { other, outgoing, columns, condition, cardinality, guess, extra }
        };
        let joins = relay!(self.call_joins(catalog, table));
        Ok(joins.map(|joins| joins.into_iter().map(import).collect()))
    }

    async fn built_in_tools(&mut self) -> Result<Vec<String>> {
        let Instance { store, export } = self.role.toolkit_instance().await?;
        let mut tools = export.call_built_in_tools(store).await?;
        tools.retain(|tool| self.role.environment.endpoint.offers_tool(tool));
        Ok(tools)
    }

    async fn call_built_in(
        &mut self,
        catalog: Handle,
        name: String,
        arguments: String,
    ) -> Result<Result<String, String>> {
        if !self.role.environment.endpoint.offers_tool(&name) {
            return Ok(Err(format!(
                "This tool builds on {name:.80}, which is not among the `tools` that you are \
                 offered. Tell the server's operator."
            )));
        }
        Ok(relay!(self.call_call_built_in(catalog, &name, &arguments)))
    }
}
