//! Carries the official client's requests. Its own carrier would bring in a second `reqwest`.

use std::collections::HashMap;
use std::sync::Arc;

use reqwest::StatusCode;
use reqwest::header::{ACCEPT, HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};

use super::mcp_client::McpClient;

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<reqwest::Error>>;

pub fn connect(service_url: &str, token: Option<&str>) -> Result<McpClient, String> {
    let mut config = StreamableHttpClientTransportConfig::with_uri(format!("{service_url}/mcp"));
    config.auth_header = token.map(str::to_owned);
    let http =
        reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
    McpClient::connect(|| StreamableHttpClientTransport::with_client(Carrier(http), config))
}

#[derive(Clone)]
struct Carrier(reqwest::Client);

impl StreamableHttpClient for Carrier {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        _: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let request = self
            .0
            .post(&*uri)
            .header(ACCEPT, "application/json, text/event-stream")
            .headers(headers.into_iter().collect());
        let request = token.iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let response = request
            .json(&message)
            .send()
            .await
            .and_then(reqwest::Response::error_for_status)
            .map_err(StreamableHttpError::Client)?;
        Ok(match response.status() {
            StatusCode::ACCEPTED => StreamableHttpPostResponse::Accepted,
            _ => StreamableHttpPostResponse::Json(
                response.json().await.map_err(StreamableHttpError::Client)?,
                None,
            ),
        })
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        _: Arc<str>,
        _: Option<String>,
        _: Headers,
    ) -> Outcome<()> {
        Err(StreamableHttpError::ServerDoesNotSupportDeleteSession)
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> Outcome<BoxedSseResponse> {
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
