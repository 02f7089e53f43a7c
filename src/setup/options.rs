use std::net::SocketAddr;
use std::path::PathBuf;

use url::Url;

const EXAMPLES: &str = "\
Examples:
  proofmark setup --forge-config /etc/gitea/app.ini           the forge runs on this machine
  proofmark setup --url https://git.example.com --admin NAME  with a site admin's password
  proofmark setup --url https://git.example.com               with a site admin's token and the bot's
  proofmark setup --url https://git.example.com --org NAME    with an owner's token and the bot's

Passwords and tokens are asked for on the terminal, or read from PROOFMARK_ADMIN_PASSWORD,
PROOFMARK_ADMIN_TOKEN and PROOFMARK_BOT_TOKEN. Only the bot's token is stored.
Run it again at any time: it repairs what is broken and keeps the settings that you leave out.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Remove the webhook, the switch and the bot's token again
    #[arg(long)]
    pub undo: bool,
    /// With --undo: delete the bot's account too; its reviews then lose their author
    #[arg(long, requires = "undo")]
    pub delete_bot: bool,

    /// The forge's address, as this machine reaches it
    #[arg(long, help_heading = "Forge")]
    pub url: Option<Url>,
    /// Sign in with this account's password instead of a token
    #[arg(long, value_name = "NAME", conflicts_with = "forge_config", help_heading = "Forge")]
    pub admin: Option<String>,
    /// Put the webhook on this organisation, not on the whole site; may be repeated
    #[arg(long = "org", value_name = "NAME", help_heading = "Forge")]
    pub organisations: Vec<String>,
    /// Certificates of a private authority, in PEM form
    #[arg(long, value_name = "FILE", help_heading = "Forge")]
    pub ca_file: Option<PathBuf>,
    /// The app.ini of a forge on this machine: work through the forge's own program
    #[arg(long, value_name = "FILE", help_heading = "Forge")]
    pub forge_config: Option<PathBuf>,
    /// That program [default: gitea or forgejo on PATH]
    #[arg(long, value_name = "FILE", requires = "forge_config", help_heading = "Forge")]
    pub forge_program: Option<PathBuf>,
    /// The forge's work path, if app.ini has no WORK_PATH
    #[arg(long, value_name = "DIR", requires = "forge_config", help_heading = "Forge")]
    pub forge_work_path: Option<PathBuf>,
    /// Write the Settings switch here, laid out like the forge's custom folder
    #[arg(long, value_name = "DIR", help_heading = "Forge")]
    pub switch_dir: Option<PathBuf>,

    /// The bot account's name [default: proofmark]
    #[arg(long, value_name = "NAME", help_heading = "Bot")]
    pub bot: Option<String>,
    /// Use an account of that name that setup did not make
    #[arg(long, help_heading = "Bot")]
    pub adopt_bot: bool,
    /// Review only this user's or organisation's repositories; may be repeated
    #[arg(long = "owner", value_name = "NAME", help_heading = "Bot")]
    pub owners: Vec<String>,

    /// Where the service listens [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Service")]
    pub listen: Option<SocketAddr>,
    /// Where the forge reaches the service, if not there
    #[arg(long, value_name = "URL", help_heading = "Service")]
    pub webhook_url: Option<Url>,
    /// The service's folder [default: /var/lib/proofmark for root, else ~/.local/share/proofmark]
    #[arg(long, value_name = "DIR", help_heading = "Service")]
    pub data_dir: Option<PathBuf>,

    /// The model [default: qwen2.5-coder:1.5b]
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    pub model: Option<String>,
    /// Its server [default: http://127.0.0.1:11434]
    #[arg(long, value_name = "URL", help_heading = "Model")]
    pub model_url: Option<Url>,
    /// Let code go to a model server beyond loopback, such as another container
    #[arg(long, help_heading = "Model")]
    pub allow_remote_model: bool,
    /// Review with the checks alone
    #[arg(long, conflicts_with_all = ["model", "model_url"], help_heading = "Model")]
    pub no_model: bool,
}
