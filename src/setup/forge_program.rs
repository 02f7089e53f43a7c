//! The command line of a forge on this machine. It needs no password, and only it can make an
//! account of the bot type.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use secrecy::SecretString;

use super::app_ini::AppIni;
use super::{Options, random_hex};

pub struct ForgeProgram {
    pub ini: AppIni,
    pub ini_path: PathBuf,
    program: PathBuf,
    work_path: Option<PathBuf>,
    /// Set for root, as whom the forge refuses to run.
    run_as: Option<SystemUser>,
}

impl ForgeProgram {
    /// `None` when setup works over HTTP alone.
    pub fn of(options: &Options) -> Result<Option<Self>> {
        options.forge_config.as_ref().map(|ini| Self::new(ini, options)).transpose()
    }

    fn new(ini_path: &Path, options: &Options) -> Result<Self> {
        let ini = AppIni::load(ini_path)?;
        let program = match &options.forge_program {
            Some(path) if path.components().count() > 1 => std::path::absolute(path)?,
            Some(name) => name.clone(),
            None => on_path(&["forgejo", "gitea"]).context(
                "neither gitea nor forgejo is on PATH; name it with --forge-program, or use --url",
            )?,
        };
        let run_as = rustix::process::geteuid()
            .is_root()
            .then(|| SystemUser::named(ini.get(None, "RUN_USER")))
            .transpose()?;
        let work_path = options.forge_work_path.as_ref().map(std::path::absolute).transpose()?;
        Ok(Self { ini, ini_path: std::path::absolute(ini_path)?, program, work_path, run_as })
    }

    /// Where the forge looks for an admin's own templates and assets.
    pub fn custom_folder(&self) -> Result<PathBuf> {
        let help = self.run(&["help"])?;
        let folder = help.lines().find_map(|line| line.trim().strip_prefix("CustomPath:"));
        Ok(folder
            .context("the forge names no custom folder; give it with --switch-dir")?
            .trim()
            .into())
    }

    pub fn reload_templates(&self) -> Result<()> {
        self.run(&["manager", "reload-templates"]).map(drop)
    }

    /// Forgejo has no bot type.
    pub fn has_bot_type(&self) -> Result<bool> {
        Ok(self.run(&["admin", "user", "create", "--help"])?.contains("--user-type"))
    }

    pub fn create_user(&self, login: &str, flags: &[&str]) -> Result<String> {
        let account = ["admin", "user", "create", "--username", login, "--email", &email(login)];
        self.run(&[&account, flags].concat())
    }

    pub fn create_token(&self, login: &str, name: &str, scopes: &[&str]) -> Result<SecretString> {
        let command = ["admin", "user", "generate-access-token", "--raw", "--username", login];
        let token = ["--token-name", name, "--scopes", &scopes.join(",")];
        let output = self.run(&[&command[..], &token].concat())?;
        Ok(output.split_whitespace().next_back().context("the forge printed no token")?.into())
    }

    /// Webhooks have no command, so they take an admin's account.
    pub fn temporary_admin(&self) -> Result<TemporaryAdmin<'_>> {
        // The forge would not let its only admin be deleted again.
        ensure!(self.admins()?.contains('@'), "the forge has no site admin yet; create one first");
        let login = format!("proofmark-setup-{}", random_hex(4)?);
        let flags = [
            "--admin",
            "--must-change-password=false",
            "--random-password",
            "--random-password-length=40",
        ];
        let output = self.create_user(&login, &flags)?;
        let password = output.lines().find_map(|line| {
            line.strip_prefix("generated random password is '")?.strip_suffix('\'')
        });
        Ok(TemporaryAdmin { program: self, login, password: password.unwrap_or_default().into() })
    }

    /// A table with a row, and an email address, for each.
    fn admins(&self) -> Result<String> {
        self.run(&["admin", "user", "list", "--admin"])
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        let mut command = Command::new(&self.program);
        command.arg("--config").arg(&self.ini_path).current_dir("/").stdin(Stdio::null());
        if let Some(work_path) = &self.work_path {
            command.arg("--work-path").arg(work_path);
        }
        if let Some(user) = &self.run_as {
            command.uid(user.uid).gid(user.gid).env("USER", &user.name).env("HOME", &user.home);
        }
        let program = self.program.display();
        let output = command.args(args).output().with_context(|| {
            format!(
                "cannot run {program}; --forge-program must be one that the forge's user can run"
            )
        })?;
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if !output.status.success() {
            let last_line = |text: &'_ str| text.trim().lines().next_back().map(str::to_owned);
            let subcommand: Vec<_> =
                args.iter().copied().take_while(|arg| !arg.starts_with('-')).collect();
            bail!(
                "`{program} {}` failed ({}); check --forge-config and --forge-work-path, and run as \
                 root or as the forge's user",
                subcommand.join(" "),
                last_line(&stderr).or(last_line(&stdout)).unwrap_or(output.status.to_string()),
            );
        }
        Ok(stdout)
    }
}

/// Deleted again, with its token, when this is dropped.
pub struct TemporaryAdmin<'a> {
    program: &'a ForgeProgram,
    pub login: String,
    pub password: SecretString,
}

impl Drop for TemporaryAdmin<'_> {
    fn drop(&mut self) {
        // The command also fails if, after deleting, it cannot rewrite the forge's SSH keys.
        if let Err(error) =
            self.program.run(&["admin", "user", "delete", "--username", &self.login])
            && !self.program.admins().is_ok_and(|admins| !admins.contains(&self.login))
        {
            eprintln!("proofmark: delete the temporary admin {} yourself: {error:#}", self.login);
        }
    }
}

/// Every account needs an address; this one can receive no mail, so no password reset either.
pub fn email(login: &str) -> String {
    format!("{login}@proofmark.invalid")
}

struct SystemUser {
    name: String,
    uid: u32,
    gid: u32,
    home: PathBuf,
}

impl SystemUser {
    fn named(name: Option<&str>) -> Result<Self> {
        let name = name.context("app.ini has no RUN_USER; run this as the forge's user")?;
        let entry = Command::new("getent").args(["passwd", "--", name]).output();
        entry
            .ok()
            .and_then(|entry| Self::parse(&String::from_utf8_lossy(&entry.stdout)))
            .with_context(|| {
                format!(
                    "RUN_USER {name} is no user here; for a forge in a container, use --url instead"
                )
            })
    }

    fn parse(entry: &str) -> Option<Self> {
        let [name, _, uid, gid, _, home, ..] = entry.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            name: name.into(),
            uid: uid.parse().ok()?,
            gid: gid.parse().ok()?,
            home: home.into(),
        })
    }
}

fn on_path(names: &[&str]) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let candidates = |name| std::env::split_paths(&path).map(move |dir| dir.join(Path::new(name)));
    names.iter().flat_map(candidates).find(|candidate| candidate.is_file())
}
