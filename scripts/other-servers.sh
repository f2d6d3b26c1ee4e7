# shellcheck shell=bash
# Tests on other releases of Redis and Valkey than the machine's own.

COMMAND_TESTS='io/arknet/redis/commands/*Test,KeysAndSlotsTest'
SPRING_TESTS='io/arknet/redis/data/**/*Test'
TOPOLOGY_TESTS='io/arknet/redis/cluster/*Test,io/arknet/redis/Sentinel*Test,ClusterRecoveryTest'

# A pass of ./dev test, on classes that are already compiled.
test_on_redis_8() {
  local first=8.0 too_new=999.0 redis
  if is_usable redis "$ARKNET_REDIS_SERVER"; then
    return
  elif ! redis=$(other_server redis redis-8 8.0 9.0 trixie); then
    say "No pass on Redis 8: it could not be downloaded. To test on one, set ARKNET_REDIS_SERVER to its path."
    return
  fi
  say "Another pass, on $("$redis" --version)"
  ARKNET_REDIS_SERVER=$redis mvn -B -pl arknet-redis-core -am compile surefire:test -Dmaven.main.skip \
    -Dmaven.resources.skip -Dtest="$COMMAND_TESTS" -Dsurefire.failIfNoSpecifiedTests=false \
    -Dsurefire.reportNameSuffix=redis8 -Dcommands.flavor=redis "$@"
}

# test_on_oldest_and_newest_servers [NAME] [maven args]
test_on_oldest_and_newest_servers() {
  local names=(redis-oldest redis-newest valkey-newest) each server valkey failed=''
  if [[ $# -gt 0 && $1 != -* ]]; then
    [[ " ${names[*]} " == *" $1 "* ]] || die "./dev servers takes one of these names, or none: ${names[*]}"
    names=("$1")
    shift
  fi
  valkey=$(named_server valkey-newest)
  for each in "${names[@]}"; do
    server=$(named_server "$each")
    say "Testing on $("$server" --version)"
    # Tests that choose no flavor start ARKNET_REDIS_SERVER, so Valkey's turn puts it there too.
    ARKNET_REDIS_SERVER=$server ARKNET_VALKEY_SERVER=$valkey mvn -B -pl arknet-redis-spring-data -am test \
      -Dtest="$COMMAND_TESTS,$SPRING_TESTS,$TOPOLOGY_TESTS" -Dsurefire.failIfNoSpecifiedTests=false \
      -Dsurefire.reportNameSuffix="$each" -Dcommands.flavor="${each%-*}" "$@" || failed+=" $each"
  done
  [[ -z $failed ]] || die "Tests failed on:$failed"
}

named_server() {
  case $1 in
    redis-oldest) other_server redis "$1" 6.0 6.1 bullseye ;;
    redis-newest) other_server redis "$1" 8.6 999.0 experimental sid ;;
    valkey-newest) other_server valkey "$1" 9.1 999.0 sid ;;
  esac || die "Could not download $1. That takes Debian's apt-get, or micromamba on the PATH."
}
