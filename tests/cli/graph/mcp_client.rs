//! The official MCP client, with calls that block.

use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::IntoTransport;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::runtime::Runtime;

pub struct McpClient {
    session: RunningService<RoleClient, ()>,
    runtime: Runtime,
}

impl McpClient {
    pub fn connect<T, E, A>(transport: impl FnOnce() -> T) -> Result<Self, String>
    where
        T: IntoTransport<RoleClient, E, A>,
        E: std::error::Error + Send + Sync + 'static,
    {
        let runtime = Runtime::new().unwrap();
        let session = runtime.block_on(async { ().serve(transport()).await });
        Ok(Self { session: session.map_err(|error| error.to_string())?, runtime })
    }

    pub fn tools(&self) -> Vec<rmcp::model::Tool> {
        self.runtime.block_on(self.session.list_all_tools()).unwrap()
    }

    /// The tool's result, or the text of its error.
    pub fn attempt(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = self
            .runtime
            .block_on(self.session.call_tool(request))
            .map_err(|error| error.to_string())?;
        let text = &result.content[0].as_text().unwrap().text;
        if result.is_error == Some(true) {
            Err(text.clone())
        } else {
            Ok(serde_json::from_str(text).unwrap())
        }
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.attempt(tool, arguments).unwrap()
    }
}
