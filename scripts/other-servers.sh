# shellcheck shell=bash
# Tests on other releases of Redis and Valkey than the machine's own.

COMMAND_TESTS='io/arknet/redis/commands/*Test,KeysAndSlotsTest'
SPRING_TESTS='io/arknet/redis/data/**/*Test'
TOPOLOGY_TESTS='io/arknet/redis/cluster/*Test,Sentinel*Test,Cluster*Test,!*ChaosTest'

# The last pass of ./dev test, on classes that are already compiled.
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
    -Dsurefire.reportNameSuffix=redis8 "$@"
}

test_on_oldest_and_newest_servers() {
  local oldest newest newest_valkey
  need_server valkey
  oldest=$(other_server redis redis-oldest 6.0 6.1 bullseye) &&
    newest=$(other_server redis redis-newest 8.6 999.0 experimental sid) &&
    newest_valkey=$(other_server valkey valkey-newest 9.1 999.0 sid) ||
    die "./dev servers needs a Debian mirror, or micromamba and a conda-forge that has these releases for this machine."
  test_on_servers "$oldest" "$ARKNET_VALKEY_SERVER" "$@"
  test_on_servers "$newest" "$newest_valkey" "$@"
}

test_on_servers() {
  local redis=$1 valkey=$2
  shift 2
  say "Testing on $("$redis" --version) and $("$valkey" --version)"
  ARKNET_REDIS_SERVER=$redis ARKNET_VALKEY_SERVER=$valkey mvn -B -pl arknet-redis-spring-data -am test \
    -Dtest="$COMMAND_TESTS,$SPRING_TESTS,$TOPOLOGY_TESTS" -Dsurefire.failIfNoSpecifiedTests=false "$@"
}
