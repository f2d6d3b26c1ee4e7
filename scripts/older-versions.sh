# shellcheck shell=bash
# The last passes of ./dev test: the classes that were just compiled, on older lines of Boot and the oldest Netty.

# Each is a version of Boot and one of Netty.
OLDER_VERSIONS=('4.0.0 4.2.0.Final' '4.1.3 4.2.20.Final')

# LinkageTest covers every path. The others run a whole application, the caches and the sockets.
OLDER_VERSION_TESTS=(
  LinkageTest WholeApplicationTest OlderSignaturesTest OwnManagersTest CacheManagerTest
  StartupTest HealthTest TlsConnectionTest CloseAndWaitTest
)

test_on_older_versions() {
  local versions
  for versions in "${OLDER_VERSIONS[@]}"; do
    say "Another pass, on Boot ${versions% *} and Netty ${versions#* }"
    test_again "boot${versions% *}" "${OLDER_VERSION_TESTS[*]}" -pl compatibility/linkage -am \
      -Dspring-boot.version="${versions% *}" -Dnetty.version="${versions#* }" "$@"
  done
}
