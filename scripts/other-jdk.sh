# shellcheck shell=bash
# The second pass of ./dev test: the tests in which the JDK matters, already compiled, on another JDK.

OTHER_JDK_TESTS=(
  ThreadsTest VirtualThreadsTest DirectSocketsTest CloseTest CloseAndWaitTest
  TlsConnectionTest TlsContextTest PemLoadingTest
  ConnectingTest SmallHeapTest ModulePathIT StringCommandsTest
  StartupTest PackagedJarIT
)

# Sets other_jdk to the home folder of the one to use, or to nothing.
choose_other_jdk() {
  other_jdk=${ARKNET_OTHER_JDK:-}
  if [[ $other_jdk == none ]]; then
    other_jdk=''
  elif [[ -n $other_jdk ]]; then
    other_jdk=${other_jdk/#\~\//$HOME/}
    [[ $other_jdk == /* ]] || other_jdk=$CALLER_DIR/$other_jdk
    (($(jdk_version "$other_jdk") >= 17)) ||
      die "ARKNET_OTHER_JDK is '$ARKNET_OTHER_JDK'. It takes the home folder of a JDK 17 or later, or 'none'."
  else
    other_jdk=$(newest_other_jdk)
  fi
}

newest_other_jdk() {
  local own home version newest='' best=16
  own=$("$JAVA" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.specification.version = //p')
  for home in /usr/lib/jvm/* {,"$HOME"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    "$HOME"/.sdkman/candidates/java/* "$HOME"/.jdks/*; do
    version=$(jdk_version "$home")
    if ((version > best)) && [[ $version != "$own" ]]; then
      newest=$home best=$version
    fi
  done
  echo "$newest"
}

# Prints 0 for a folder that is not a JDK's home. A runtime alone will not do: some tests compile.
jdk_version() {
  if [[ -x $1/bin/javac && -f $1/release && $(<"$1/release") =~ JAVA_VERSION=\"([0-9]+) ]]; then
    echo "${BASH_REMATCH[1]}"
  else
    echo 0
  fi
}

test_on_other_jdk() {
  if [[ -z $other_jdk ]]; then
    say "No second pass: the tests ran on one JDK only. For one, install another JDK or set ARKNET_OTHER_JDK to its home."
    return
  fi
  local version
  version=$(jdk_version "$other_jdk")
  say "Second pass, on Java $version in $other_jdk"
  test_again "java$version" "${OTHER_JDK_TESTS[*]}" -Djvm="$other_jdk/bin/java" "$@"
}
