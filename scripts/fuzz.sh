# shellcheck shell=bash
# ./dev fuzz: runs Jazzer on each target in turn, and sums up what it did.

FUZZ_PACKAGE=io.arknet.redis.fuzz
FUZZ_TARGETS=(ReplyFuzzer UrlFuzzer)
FUZZ_DIR=target/fuzz

run_fuzzers() {
  local seconds=${1:-300} count=${#FUZZ_TARGETS[@]} target status=0
  if [[ $# -gt 1 || ! $seconds =~ ^[1-9][0-9]{0,6}$ ]] || ((seconds < count)); then
    die "./dev fuzz takes a whole number of seconds, at least $count, to share among its targets: ./dev fuzz 60"
  fi
  say "Building the fuzz targets"
  mvn -B -q -Pfuzz -pl arknet-redis-core -am test-compile >&2
  local built=arknet-redis-core/target
  fuzz_class_path=$built/test-classes:$built/classes:$(<"$built/fuzz/class-path.txt")
  "$JAVA" -cp "$fuzz_class_path" "$FUZZ_PACKAGE.Samples" "$FUZZ_DIR"
  for target in "${FUZZ_TARGETS[@]}"; do
    fuzz "$target" $((seconds / count)) || status=1
  done
  return $status
}

fuzz() {
  local target=$1 seconds=$2 dir=$FUZZ_DIR/$1 status=0 runs
  mkdir -p "$dir/corpus" "$dir/findings"
  say "Fuzzing with $target for $seconds s; its log is $dir/log"
  # Earlier findings are read as seeds, so a fault is reported until it is fixed.
  "$JAVA" -Xmx256m -XX:+UseSerialGC -XX:-OmitStackTraceInFastThrow -cp "$fuzz_class_path" \
    com.code_intelligence.jazzer.Jazzer --target_class="$FUZZ_PACKAGE.$target" \
    --instrumentation_includes='io.arknet.redis.**' --instrumentation_excludes="$FUZZ_PACKAGE.**" \
    --reproducer_path="$dir" -artifact_prefix="$dir/findings/" \
    -max_total_time="$seconds" -max_len=1024 -timeout=30 -print_final_stats=1 \
    "$dir/corpus" "$dir/seeds" "$dir/findings" >"$dir/log" 2>&1 || status=$?
  runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$dir/log")
  if [[ $status -eq 0 && -n $runs ]]; then
    echo "$target: $runs executions, no findings"
    return
  fi
  tail -n 50 "$dir/log" >&2
  if grep -q 'Test unit written to' "$dir/log"; then
    echo "$target: a finding after ${runs:-some} executions; the input is in $dir/findings"
  elif grep -q 'UnsatisfiedLinkError' "$dir/log"; then
    echo "$target: not run, because Jazzer has no native library that loads on $(uname -sm)"
  else
    echo "$target: Jazzer stopped with status $status; see $dir/log"
  fi
  return 1
}
