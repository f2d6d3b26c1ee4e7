# shellcheck shell=bash
# Finds or downloads Redis and Valkey for ./dev, without root and without installing anything.
#
# A download goes into a folder of its own under .dev/. Its launcher is moved into .dev/bin/ last,
# once it has been seen to run, so an interrupted or concurrent download never looks finished.
#
# need_server and other_server say what is wanted in their variables name, first, too_new and suites, which the rest read.

# Exports ARKNET_REDIS_SERVER or ARKNET_VALKEY_SERVER, for the flavor "redis" or "valkey".
need_server() {
  local flavor=$1 name=$1-server first=7.0 too_new=999.0 suites='' variable server
  variable=ARKNET_$(tr '[:lower:]' '[:upper:]' <<<"$flavor")_SERVER
  server=${!variable:-}
  if [[ -n $server ]]; then
    [[ $server == */* ]] || server=$(command -v "$server" || echo "$server")
    [[ $server == /* ]] || server=$CALLER_DIR/$server
    is_usable "$flavor" "$server" || die "$variable is '${!variable}', which does not run as $flavor-server 7 or later."
  else
    server=$(command -v "$flavor-server" || true)
    if ! is_usable "$flavor" "$server"; then
      server=$DEV_DIR/bin/$flavor-server
      is_usable "$flavor" "$server" || download_server "$flavor" || explain_manual_install "$flavor" "$variable"
    fi
  fi
  export "$variable=$server"
}

# Prints the path of a release beside the machine's own, and downloads it if need be.
#   other_server FLAVOR NAME FIRST TOO_NEW DEBIAN_SUITE...
# Its version is at least FIRST and below TOO_NEW, both written like 8.0. The first suite has it; any others, its libraries.
other_server() {
  local flavor=$1 name=$2 first=$3 too_new=$4 suites=${*:5}
  is_usable "$flavor" "$DEV_DIR/bin/$name" || download_server "$flavor" || return
  echo "$DEV_DIR/bin/$name"
}

# Some distributions ship a Redis older than 7, and some ship Valkey under Redis's name.
is_usable() {
  local banner='^(Redis server)' version
  [[ $1 == valkey ]] && banner='^(Valkey server|Server)'
  [[ $("$2" --version 2>/dev/null) =~ $banner\ v=([0-9]+\.[0-9]+) ]] || return
  version=$(comparable "${BASH_REMATCH[2]}")
  ((version >= $(comparable "$first") && version < $(comparable "$too_new")))
}

comparable() {
  echo $((${1%.*} * 1000 + ${1#*.}))
}

download_server() {
  local flavor=$1 tool
  for tool in apt-get micromamba; do
    command -v "$tool" >/dev/null || continue
    say "Downloading $name with $tool into $DEV_DIR"
    download_with "$tool" "$flavor" && return
    say "$tool gave no $flavor-server $first that runs here. Its output is in $DEV_DIR/$name-$tool.log"
  done
  return 1
}

download_with() (
  tool=$1 flavor=$2
  mkdir -p "$DEV_DIR/bin" && home=$(mktemp -d "$DEV_DIR/$name.XXXXXX") || exit
  trap 'rm -rf "$home"' EXIT
  "unpack_with_${tool%-get}" "$flavor" "$home" >"$DEV_DIR/$name-$tool.log" 2>&1 || exit
  write_launcher "$flavor" "$home" && is_usable "$flavor" "$home/launcher" || exit
  trap - EXIT
  mv -f "$home/launcher" "$DEV_DIR/bin/$name"
)

# The launcher finds its files relative to itself, so the checkout can be moved.
write_launcher() {
  local flavor=$1 home=$2 loader
  # A download that has its own C library must be started by that library's loader.
  loader=$(cd "$home" && find . -path '*/*-linux-*/ld-linux*' | sed -n 1p)
  cat >"$home/launcher" <<LAUNCHER && chmod +x "$home/launcher"
#!/bin/sh
root=\$(cd "\$(dirname "\$0")/../${home##*/}" && pwd) || exit
for libraries in "\$root"/usr/lib/*-linux-* "\$root"/lib/*-linux-*; do
  [ -d "\$libraries" ] && export LD_LIBRARY_PATH="\$libraries\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
done
exec ${loader:+\"\$root/$loader\" }"\$root/usr/bin/$flavor-server" "\$@"
LAUNCHER
}

unpack_with_micromamba() {
  micromamba create --yes --root-prefix "$2/mamba" --prefix "$2/usr" --always-copy \
    --override-channels --channel conda-forge "$1-server>=$first,<$too_new" && rm -rf "$2/mamba"
}

# apt works out which shared libraries the machine lacks, and downloads those too.
unpack_with_apt() {
  local flavor=$1 home=$2 apt_dir=$2/apt package
  mkdir -p "$apt_dir/lists/partial" "$apt_dir/cache/archives/partial" || return
  # The machine's hooks would act on the machine's own package lists.
  printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$apt_dir/apt.conf"
  local options=(
    -q -c "$apt_dir/apt.conf" -o "Dir::State::lists=$apt_dir/lists" -o "Dir::Cache=$apt_dir/cache"
    -o Debug::NoLocking=true -o Acquire::Languages=none -o Acquire::Retries=3
  )
  local fetch=(install --download-only --reinstall --no-install-recommends --yes "$flavor-server" "$flavor-tools")

  # One broken third-party source fails the update, yet the other lists are good.
  apt-get "${options[@]}" update
  if [[ -n $suites ]]; then
    fetch_from_other_suite || return
  else
    apt-get "${options[@]}" "${fetch[@]}" || fetch_from_backports || return
  fi
  for package in "$apt_dir"/cache/archives/*.deb; do
    dpkg -x "$package" "$home" || return
  done
  rm -rf "$apt_dir"
}

fetch_from_backports() {
  debian_sources "$(debian_codename)-backports" >"$apt_dir/backports.list" || return
  # Takes the place of sources.list only, so that file's own lines are kept beside it.
  local main_list=''
  eval "$(apt-config shell main_list Dir::Etc::sourcelist/f)"
  [[ -f $main_list ]] && cat "$main_list" >>"$apt_dir/backports.list"
  options+=(-o "Dir::Etc::sourcelist=$apt_dir/backports.list")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" "${fetch[@]}"
}

# The machine's libraries belong to another release, so apt is told that nothing is installed.
fetch_from_other_suite() {
  # shellcheck disable=SC2086 # One word for each suite
  debian_sources $suites >"$apt_dir/suites.list" || return
  options+=(
    -o "Dir::Etc::sourcelist=$apt_dir/suites.list" -o Dir::Etc::sourceparts=/dev/null
    -o Dir::State::status=/dev/null -o "APT::Default-Release=${suites%% *}"
  )
  apt-get "${options[@]}" update && apt-get "${options[@]}" "${fetch[@]}"
}

# Prints a source line for each of these Debian suites, on the mirror that the machine uses.
debian_sources() {
  local mirror suite
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's syntax
  mirror=$(apt-get "${options[@]}" indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $(debian_codename)" |
    sed -n 1p)
  [[ -n $mirror ]] || return
  for suite; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done
}

debian_codename() {
  # shellcheck source=/dev/null
  (. /etc/os-release && echo "${DEBIAN_CODENAME:-${VERSION_CODENAME:-}}")
}

explain_manual_install() {
  die "Found no $1-server 7 or later and could not download one. Install it, for example with
  brew install $1      (macOS)
  sudo dnf install $1  (Fedora)
or put micromamba on the PATH, or set $2 to the path of the program."
}
