# shellcheck shell=bash
# Shared by the set-up scripts: where things live, and how missing tools are installed.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${PROBE_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/probe-dev}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

say() { echo "==> $*" >&2; }
warn() { echo "WARNING: $*" >&2; }
die() { echo "error: $*" >&2; exit 2; }
have() { command -v "$1" >/dev/null; }

is_debian() { grep -qs '^ID=debian$' /etc/os-release; }

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "'$*' needs root and sudo is missing: run it as root, then try again"
  fi
}

# apt_get ARG... runs apt-get as root, and shows its output only when it fails. It waits up to ten minutes while
# another program, such as unattended-upgrades, holds one of apt's locks. apt's own timeout covers only dpkg's lock.
apt_get() {
  local output told=false deadline=$((SECONDS + 600))
  until output=$(as_root env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" 2>&1); do
    if [[ $output != *"Could not get lock"* ]] || ((SECONDS > deadline)); then
      echo "$output" >&2
      return 1
    fi
    "$told" || say "waiting for another program to release apt's lock"
    told=true
    sleep 2
  done
}

apt_install() (
  have apt-get || die "install these packages, then try again: $*"
  lock apt
  say "installing $* with apt"
  apt_get update
  apt_get -y --no-install-recommends install "$@"
)

# need COMMAND[:PACKAGE]... installs the package of each command that is not on PATH.
need() {
  local tool missing=()
  for tool; do have "${tool%%:*}" || missing+=("${tool##*:}"); done
  [[ ${#missing[@]} == 0 ]] || apt_install "${missing[@]}"
}

# lock NAME waits for any other script that holds NAME, and holds it until this one exits.
# Checkouts share the cache, so two of them may set it up at once.
lock() {
  have flock || return 0
  mkdir -p "$cache/locks"
  exec 9>"$cache/locks/$1"
  flock 9
}

# fingerprint FILE... prints a checksum of the files' content.
fingerprint() { cat "$@" | cksum; }

# is_current DIR FINGERPRINT succeeds when mark_current last recorded that fingerprint for DIR.
is_current() { [[ -f $1/.installed && $(<"$1/.installed") == "$2" ]]; }
mark_current() { echo "$2" >"$1/.installed"; }

# quietly COMMAND... shows the command's output only when it fails.
quietly() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  [[ $status == 0 ]] || echo "$output" >&2
  return "$status"
}

# in_stack NAME COMMAND... runs a command with that stack's PHP and Composer first on PATH.
in_stack() (
  # shellcheck source=/dev/null
  source "$cache/stacks/$1/env"
  "${@:2}"
)

# conda_create DIR PACKAGE... replaces DIR with an environment of conda-forge's packages. It says why and fails,
# leaving no DIR, where micromamba is missing or conda-forge cannot be reached.
conda_create() (
  lock conda
  rm -rf "$1"
  have micromamba || { say "micromamba is not on PATH"; exit 1; }
  quietly micromamba create --yes --override-channels --channel conda-forge --prefix "$@" || { rm -rf "$1"; exit 1; }
)

# leave_out WHAT SOURCE ends a step of the set-up that cannot get what it installs. The tests that need it skip,
# and say so too. The next set-up tries again.
leave_out() {
  warn "$1 IS LEFT OUT of the tests: it could not be installed from $2, for the reason above"
  exit 0
}

# machine_php_serves succeeds when the PHP and Composer on PATH can install and test the shop.
machine_php_serves() {
  have php && have composer && php "$repo/scripts/setup/check-php.php" >/dev/null 2>&1
}

# packagist_answers makes one short request with the Composer on PATH, which would retry a dead network for minutes.
packagist_answers() {
  local limit=()
  have timeout && limit=(timeout 20)
  ${limit[@]+"${limit[@]}"} composer show --no-interaction --no-cache --available --working-dir="$repo/scripts" psr/log >/dev/null 2>&1
}
