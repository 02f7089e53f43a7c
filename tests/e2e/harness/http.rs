//! JSON over HTTP, apart from the product's own client so that each checks the other.

use std::sync::LazyLock;

use reqwest::{Client, Method};
use serde_json::Value;

use super::{PATIENCE, runtime};

/// No connection is kept, since the tests restart their servers.
static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    let builder = Client::builder().no_proxy().tls_built_in_root_certs(false);
    builder.pool_max_idle_per_host(0).timeout(PATIENCE).build().unwrap()
});

pub fn answers(url: &str) -> bool {
    runtime()
        .block_on(async { CLIENT.get(url).send().await })
        .is_ok_and(|response| response.status().is_success())
}

#[derive(Clone)]
pub struct Api {
    base: String,
    login: Option<(String, String)>,
}

impl Api {
    pub fn new(base: impl Into<String>) -> Self {
        Self { base: base.into(), login: None }
    }

    /// A forge takes a token in place of the password too.
    pub fn as_user(&self, name: &str, secret: &str) -> Self {
        Self { base: self.base.clone(), login: Some((name.to_owned(), secret.to_owned())) }
    }

    /// The status and the body, whatever they are. A body that is not JSON comes as a string.
    pub fn send(&self, method: Method, path: &str, body: Option<Value>) -> (u16, Value) {
        let mut request = CLIENT.request(method, format!("{}{path}", self.base));
        if let Some((name, secret)) = &self.login {
            request = request.basic_auth(name, Some(secret));
        }
        if let Some(body) = body {
            request = request.json(&body);
        }
        runtime().block_on(async {
            let response = request.send().await.unwrap();
            let status = response.status().as_u16();
            let text = response.text().await.unwrap();
            (status, serde_json::from_str(&text).unwrap_or(Value::String(text)))
        })
    }

    pub fn get(&self, path: &str) -> Value {
        self.expect(Method::GET, path, None)
    }

    /// Every page of a list.
    pub fn list(&self, path: &str) -> Vec<Value> {
        const PAGE: usize = 50;
        let separator = if path.contains('?') { '&' } else { '?' };
        let mut all = Vec::new();
        for page in 1.. {
            let rows = self.get(&format!("{path}{separator}limit={PAGE}&page={page}"));
            all.extend(rows.as_array().into_iter().flatten().cloned());
            if all.len() != page * PAGE {
                break;
            }
        }
        all
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        self.expect(Method::POST, path, Some(body))
    }

    pub fn put(&self, path: &str, body: Value) -> Value {
        self.expect(Method::PUT, path, Some(body))
    }

    pub fn patch(&self, path: &str, body: Value) -> Value {
        self.expect(Method::PATCH, path, Some(body))
    }

    pub fn delete(&self, path: &str) {
        self.expect(Method::DELETE, path, None);
    }

    fn expect(&self, method: Method, path: &str, body: Option<Value>) -> Value {
        let (status, reply) = self.send(method.clone(), path, body);
        assert!((200..300).contains(&status), "{method} {path}: {status} {reply}");
        reply
    }
}
