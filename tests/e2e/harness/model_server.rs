//! Real model servers with SmolLM2-135M, which is fit for protocol tests only.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;
use tempfile::TempDir;

use super::{Api, Process, free_port, scratch};
use crate::support::checkout::stdout_of;

const CHAT_TEMPLATE: &str = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n\
                             {{ end }}<|im_start|>assistant\n";

pub struct Ollama {
    pub url: String,
    _server: Process,
    home: TempDir,
}

impl Ollama {
    pub const MODEL: &str = "smollm2:135m";

    /// One server for all tests, with [`Self::MODEL`].
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Ollama> = LazyLock::new(|| {
            let ollama = Ollama::empty();
            ollama.import_model();
            ollama
        });
        &SHARED
    }

    /// A server of the test's own, with no model.
    pub fn empty() -> Self {
        let (home, url) = (scratch(), format!("http://127.0.0.1:{}", free_port()));
        let server = Process::serve(ollama(&home, &url).arg("serve"), &url);
        Self { url, _server: server, home }
    }

    fn import_model(&self) {
        let weights = std::env::var("PROOFMARK_TEST_MODEL")
            .expect("PROOFMARK_TEST_MODEL names the folder of SmolLM2's files; tests/run sets it");
        let modelfile = self.home.path().join("Modelfile");
        let text = format!(
            "FROM {weights}\nTEMPLATE \"\"\"{CHAT_TEMPLATE}\"\"\"\nPARAMETER stop <|im_end|>\n"
        );
        std::fs::write(&modelfile, text).unwrap();
        let mut create = ollama(&self.home, &self.url);
        stdout_of(create.args(["create", Self::MODEL, "-f"]).arg(modelfile).output().unwrap());
    }

    /// The GGUF file that Ollama made of the weights.
    fn gguf(&self) -> PathBuf {
        let shown = Api::new(&self.url).post("/api/show", json!({ "model": Self::MODEL }));
        let mut lines = shown["modelfile"].as_str().unwrap().lines();
        lines.find_map(|line| line.strip_prefix("FROM ")).unwrap().into()
    }
}

fn ollama(home: &TempDir, url: &str) -> Command {
    let mut command = Command::new("ollama");
    command.env("HOME", home.path()).env("TMPDIR", home.path()).env_remove("OLLAMA_MODELS");
    command.env("OLLAMA_HOST", url).env("OLLAMA_NO_CLOUD", "1");
    command
}

/// An OpenAI-compatible server that offers the same model under [`Ollama::MODEL`].
pub struct LlamaServer {
    /// Without `/v1`.
    pub url: String,
    _server: Process,
}

impl LlamaServer {
    pub fn start(flags: &[&str]) -> Self {
        let port = free_port().to_string();
        let url = format!("http://127.0.0.1:{port}");
        let mut command = Command::new("llama-server");
        command.arg("--model").arg(Ollama::shared().gguf()).args(["--alias", Ollama::MODEL]);
        command.args(["--host", "127.0.0.1", "--port", &port, "--chat-template", "chatml"]);
        Self { _server: Process::serve(command.args(flags), &format!("{url}/health")), url }
    }
}
