//! The model servers and APIs that moot can set up by name.

use super::endpoint::Api;

pub struct Service {
    pub label: &'static str,
    pub name: &'static str,
    pub api: Api,
    pub url: &'static str,
    pub key_variable: &'static str,
}

#[rustfmt::skip]
pub const SERVICES: [Service; 8] = [
    Service { label: "Ollama", name: "ollama", api: Api::OpenAi, url: "http://localhost:11434/v1", key_variable: "" },
    Service { label: "LM Studio", name: "lmstudio", api: Api::OpenAi, url: "http://localhost:1234/v1", key_variable: "" },
    Service { label: "llama.cpp", name: "llama", api: Api::OpenAi, url: "http://localhost:8080/v1", key_variable: "" },
    Service { label: "OpenAI API", name: "openai", api: Api::OpenAi, url: "https://api.openai.com/v1", key_variable: "OPENAI_API_KEY" },
    Service { label: "Anthropic API", name: "anthropic", api: Api::Anthropic, url: "https://api.anthropic.com/v1", key_variable: "ANTHROPIC_API_KEY" },
    Service { label: "Gemini API", name: "google", api: Api::Gemini, url: "https://generativelanguage.googleapis.com/v1beta", key_variable: "GEMINI_API_KEY" },
    Service { label: "OpenRouter", name: "openrouter", api: Api::OpenAi, url: "https://openrouter.ai/api/v1", key_variable: "OPENROUTER_API_KEY" },
    Service { label: "Another OpenAI-compatible server", name: "server", api: Api::OpenAi, url: "", key_variable: "" },
];

impl Service {
    /// llama.cpp serves one model, and another server may too.
    pub fn needs_a_model(&self) -> bool {
        !matches!(self.name, "llama" | "server")
    }

    pub fn is_local(&self) -> bool {
        self.url.starts_with("http://localhost")
    }
}
