//! To `prepare` and `list-tools` there are no plugins, and no toolkit: both belong to an endpoint.

use super::prepare::Preparing;
use super::store::Guest;
use ivd_wit::host::model::Table;
use ivd_wit::host::relay::toolkit;
use ivd_wit::host::{OpenCatalog, plugins};
use wasmtime::Result;
use wasmtime::component::Resource;

type Handle = Resource<OpenCatalog>;

fn refuse<T>() -> Result<T> {
    wasmtime::bail!("it used `toolkit` or a plugin outside a tool's call")
}

impl plugins::Host for Guest<Preparing> {
    fn list_tools(&mut self) -> Result<Vec<plugins::PluginTool>> {
        Ok(Vec::new())
    }

    fn find_tool(&mut self, _: String) -> Result<Option<plugins::PluginTool>> {
        Ok(None)
    }

    async fn call_tool(
        &mut self,
        _: String,
        _: String,
    ) -> Result<Result<String, plugins::Failure>> {
        refuse()
    }
}

impl toolkit::Host for Guest<Preparing> {
    async fn find_table(&mut self, _: Handle, _: String) -> Result<Result<Table, String>> {
        refuse()
    }

    async fn quote(&mut self, _: Handle, _: String) -> Result<String> {
        refuse()
    }

    async fn quote_table(&mut self, _: Handle, _: Table) -> Result<String> {
        refuse()
    }

    async fn joins(&mut self, _: Handle, _: u32) -> Result<Result<Vec<toolkit::Join>, String>> {
        refuse()
    }

    async fn built_in_tools(&mut self) -> Result<Vec<String>> {
        refuse()
    }

    async fn call_built_in(
        &mut self,
        _: Handle,
        _: String,
        _: String,
    ) -> Result<Result<String, String>> {
        refuse()
    }
}
