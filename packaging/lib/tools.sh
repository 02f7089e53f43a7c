# shellcheck shell=bash
# Finds or installs the programs that the demo, the tests and the linters need.
# Source this file, then call `need PROGRAM...`. A program comes from PATH, else from conda-forge,
# else from its makers' releases, and is kept in the user's cache.

GITEA_VERSION=1.25.5
OLLAMA_VERSION=0.24.0
LLAMA_CPP_BUILD=9222
OSV_SCANNER_VERSION=2.2.2
SHELLCHECK_VERSION=0.11.0
RUST_VERSION=1.100.1
NODE_VERSION=26.10.0
CHROME_VERSION=142.0.7444.175

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/proofmark-tools
mkdir -p "$TOOLS/bin"
export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:$TOOLS/bin

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 2; }
have() { command -v "$1" >/dev/null; }

need() {
  local program
  for program; do
    have "$program" && continue
    say "Installing $program"
    "install_${program//-/_}" >&2 || true
    have "$program" || die "cannot install $program: install it yourself, put it on PATH and run this again"
  done
}

# download URL FILE: FILE appears only when it is whole.
download() {
  need curl
  curl --fail --silent --show-error --location --retry 2 --create-dirs --output "$2.part" "$1" &&
    mv "$2.part" "$2"
}

# by_machine FOR_X86_64 FOR_ARM64
by_machine() {
  case $(uname -m) in
    x86_64) echo "$1" ;;
    *) echo "$2" ;;
  esac
}

# from_conda PROGRAM PACKAGE
from_conda() {
  local conda
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    rm -rf "${TOOLS:?}/$1"
    "$conda" create --yes --quiet --prefix "$TOOLS/$1" --override-channels --channel conda-forge "$2" &&
      ln -sf "$TOOLS/$1/bin/$1" "$TOOLS/bin/" && return
  done
  return 1
}

# from_file PROGRAM URL
from_file() { download "$2" "$TOOLS/bin/$1" && chmod 755 "$TOOLS/bin/$1"; }

# from_archive PROGRAM URL [NAME_IN_ARCHIVE]
from_archive() {
  local folder=$TOOLS/$1 archive=$TOOLS/$1/${2##*/}
  download "$2" "$archive" || return
  case $archive in
    *.zip) need unzip && unzip -qo "$archive" -d "$folder" ;;
    *.zst) need zstd && tar -xf "$archive" -C "$folder" ;;
    *) tar -xf "$archive" -C "$folder" ;;
  esac || return
  rm "$archive"
  ln -sf "$(find "$folder" -type f -name "${3:-$1}" -print -quit)" "$TOOLS/bin/$1"
}

# from_system 'DEBIAN PACKAGES' 'FEDORA PACKAGES'
from_system() {
  local as_root=() debian fedora
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  read -ra debian <<<"$1"
  read -ra fedora <<<"${2:-$1}"
  if have apt-get; then
    "${as_root[@]}" apt-get -qq update &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --yes --no-install-recommends "${debian[@]}"
  else
    have dnf && "${as_root[@]}" dnf --quiet install --assumeyes "${fedora[@]}"
  fi
}

install_cc() { from_system 'gcc libc6-dev' gcc; }
install_curl() { from_system 'curl ca-certificates'; }
install_dpkg_deb() { from_system dpkg; }
install_git() { from_system git; }
install_jq() { from_conda jq jq || from_system jq; }
install_setpriv() { from_system util-linux; }
install_systemd_analyze() { from_system systemd; }
install_unzip() { from_system unzip; }
install_zstd() { from_system zstd; }

install_cargo() {
  download https://sh.rustup.rs "$TOOLS/rustup-init.sh" &&
    sh "$TOOLS/rustup-init.sh" -y --no-modify-path --default-toolchain "$RUST_VERSION"
}

install_npm() {
  from_conda node "nodejs=$NODE_VERSION" || from_archive node \
    "https://nodejs.org/dist/v$NODE_VERSION/node-v$NODE_VERSION-linux-$(by_machine x64 arm64).tar.gz" || return
  ln -sf "$(dirname "$(readlink "$TOOLS/bin/node")")/npm" "$TOOLS/bin/"
}

install_gitea() {
  from_conda gitea "gitea=$GITEA_VERSION" || from_file gitea \
    "https://dl.gitea.com/gitea/$GITEA_VERSION/gitea-$GITEA_VERSION-linux-$(by_machine amd64 arm64)"
}

install_osv_scanner() {
  from_conda osv-scanner "osv-scanner=$OSV_SCANNER_VERSION" || from_file osv-scanner \
    "https://github.com/google/osv-scanner/releases/download/v$OSV_SCANNER_VERSION/osv-scanner_linux_$(by_machine amd64 arm64)"
}

install_ollama() {
  from_conda ollama "ollama=$OLLAMA_VERSION=cpu*" || from_archive ollama \
    "https://github.com/ollama/ollama/releases/download/v$OLLAMA_VERSION/ollama-linux-$(by_machine amd64 arm64).tar.zst"
}

install_llama_server() {
  from_conda llama-server "llama.cpp=$LLAMA_CPP_BUILD=cpu*" || from_archive llama-server \
    "https://github.com/ggml-org/llama.cpp/releases/download/b$LLAMA_CPP_BUILD/llama-b$LLAMA_CPP_BUILD-bin-ubuntu-$(by_machine x64 arm64).tar.gz"
}

install_shellcheck() {
  from_conda shellcheck "shellcheck=$SHELLCHECK_VERSION" || from_archive shellcheck \
    "https://github.com/koalaman/shellcheck/releases/download/v$SHELLCHECK_VERSION/shellcheck-v$SHELLCHECK_VERSION.linux.$(uname -m).tar.gz"
}

# The browser and its driver have to be of one version, so they come together.
install_chromedriver() {
  from_system 'chromium chromium-driver' 'chromium chromedriver' && return
  local release=https://storage.googleapis.com/chrome-for-testing-public/$CHROME_VERSION/linux64
  from_archive chromium "$release/chrome-linux64.zip" chrome &&
    from_archive chromedriver "$release/chromedriver-linux64.zip"
}

# A forge refuses to run as root, so root also needs a way to stop being root.
need_forge() {
  need git
  [ "$(id -u)" != 0 ] || need setpriv
  [ -n "${PROOFMARK_FORGE_BINARY:-}" ] || need gitea
}
