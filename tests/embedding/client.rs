//! The official Rust client, against a host that serves `ERP` inside another program.

use crate::support::*;
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::StreamableHttpClientTransport;

pub fn assert_answers_the_official_client(url: &str) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = ().serve(StreamableHttpClientTransport::from_uri(url)).await.unwrap();
        let tools = client.list_all_tools().await.unwrap();
        assert!(tools.iter().any(|tool| tool.name == DESCRIBE), "{tools:?}");
        let arguments = [("table".to_owned(), json!("HESAP"))].into_iter().collect();
        let call = CallToolRequestParams::new(DESCRIBE).with_arguments(arguments);
        let result = client.call_tool(call).await.unwrap();
        assert_has(&result.content[0].as_text().unwrap().text, &[r#""storage_table":"NS_HESAP""#]);
        client.cancel().await.unwrap();
    });
}
