# Installs system packages through whichever package manager this machine has.

missing=

# need PROGRAM PACKAGE
need() {
  PATH="$PATH:/usr/sbin:/sbin" command -v "$1" >/dev/null 2>&1 || missing="$missing $2"
}

install_command() {
  if command -v apt-get >/dev/null; then
    echo "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends$missing"
  elif command -v dnf >/dev/null; then echo "dnf install -y$missing"
  elif command -v pacman >/dev/null; then echo "pacman -S --needed --noconfirm$missing"
  elif command -v zypper >/dev/null; then echo "zypper --non-interactive install$missing"
  elif command -v apk >/dev/null; then echo "apk add$missing"
  elif command -v brew >/dev/null; then echo "brew install$missing"
  fi
}

give_up() {
  printf 'sandmux: these system packages are missing:%s\n  %s\n' "$missing" "$1" >&2
  exit 1
}

install_missing() {
  [ -n "$missing" ] || return 0
  install=$(install_command)
  [ -n "$install" ] || give_up "Install them with your package manager, then run this again."
  if [ "$(id -u)" != 0 ] && [ "${install%% *}" != brew ]; then install="sudo sh -c '$install'"; fi
  if [ "$(id -u)" != 0 ] && [ -z "${CI:-}" ]; then
    [ -t 0 ] || give_up "Install them with: $install"
    printf 'sandmux needs:%s\n  %s\nRun that now? [Y/n] ' "$missing" "$install" >&2
    read -r answer || answer=n
    case $answer in '' | [Yy]*) ;; *) give_up "Install them with: $install" ;; esac
  fi
  echo "sandmux: installing$missing" >&2
  sh -c "$install" >&2 || give_up "This failed: $install"
}
