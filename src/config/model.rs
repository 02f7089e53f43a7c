use serde::Deserialize;

/// `[model]`
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    pub enabled: bool,
    pub name: String,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self { enabled: true, name: "qwen2.5-coder:1.5b".to_owned() }
    }
}
