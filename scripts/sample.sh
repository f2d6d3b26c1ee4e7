# shellcheck shell=bash
# ./dev run: a Redis and the sample application, from the build to an orderly stop.

START_SECONDS=120
# Longer than Spring gives requests in flight.
STOP_SECONDS=45

run_dir='' build_pid='' redis_pid='' app_pid=''

run_sample() {
  http_port=${SERVER_PORT:-8080}
  need_http_port
  need_server redis

  trap stop_sample EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
  say "Building the sample"
  # In the background, because the shell holds signals back while a foreground command runs.
  mvn -B -q -pl sample-app -am package -DskipTests >&2 &
  build_pid=$!
  wait "$build_pid"

  mkdir -p "$DEV_DIR"
  run_dir=$(mktemp -d "$DEV_DIR/run.XXXXXX")
  start_redis
  # A first build takes long enough for the answer to have changed.
  need_http_port
  start_app
  print_examples
  # Only the application's end ends the run: Redis may be killed to watch the recovery.
  wait "$app_pid"
}

need_http_port() {
  if [[ ! $http_port =~ ^[1-9][0-9]{0,4}$ ]] || ((http_port > 65535)); then
    die "SERVER_PORT is '$http_port'. It must be a number from 1 to 65535."
  fi
  local free
  free=$("$JAVA" scripts/FreePort.java "$http_port" "$http_port")
  [[ -n $free ]] || die "Port $http_port is taken or not open to this user. Choose another: SERVER_PORT=<port> ./dev run"
}

start_redis() {
  redis_port=$("$JAVA" scripts/FreePort.java 6379 6479)
  [[ -n $redis_port ]] || die "Found no free port for Redis from 6379 to 6479."
  redis_command=("$ARKNET_REDIS_SERVER" --bind 127.0.0.1 --port "$redis_port" --save '' --dir "$run_dir")
  # A process group of its own keeps Ctrl-C from ending Redis while requests still need it. Redis
  # refuses to start in a locale that the machine lacks.
  set -m
  LC_ALL=C "${redis_command[@]}" </dev/null >"$run_dir/redis.log" 2>&1 &
  redis_pid=$!
  set +m
  await_start "$redis_pid" grep -qs 'Ready to accept connections' "$run_dir/redis.log" ||
    die "Redis did not start. Its log:"$'\n'"$(cat "$run_dir/redis.log")"
}

start_app() {
  # A copy, so that another build does not change the jar under the running JVM.
  cp sample-app/target/sample-app.jar "$run_dir/"
  env -u ARKNET_REDIS_SERVER ARKNET_REDIS_HOST=127.0.0.1 ARKNET_REDIS_PORT="$redis_port" SERVER_PORT="$http_port" \
    "$JAVA" -jar "$run_dir/sample-app.jar" &
  app_pid=$!
  await_start "$app_pid" is_healthy || die "The sample did not become healthy. Its log is above."
}

# Speaks HTTP through bash, as curl may not be installed.
is_healthy() (
  exec 3<>"/dev/tcp/127.0.0.1/$http_port" &&
    printf 'GET /actuator/health HTTP/1.0\r\n\r\n' >&3 &&
    response=$(while read -r -t 5 line; do echo "$line"; done <&3) &&
    [[ $response == HTTP/1.?\ 200* ]]
) 2>/dev/null

# Waits until the command succeeds. Fails if the process ends first or time runs out.
await_start() {
  local pid=$1 deadline=$((SECONDS + START_SECONDS))
  shift
  until "$@"; do
    is_running "$pid" && ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

print_examples() {
  local url=http://127.0.0.1:$http_port
  cat <<EXAMPLES

The sample is up. Try:

  curl -X PUT -H 'Content-Type: text/plain' -d 'hello' $url/kv/greeting
  curl $url/kv/greeting
  curl -X POST $url/counters/checking
  curl -X POST '$url/transfers?from=checking&to=savings&amount=1'
  curl $url/products/1
  curl $url/actuator/health

Redis is on port $redis_port with pid $redis_pid. To watch the sample recover:

  kill -STOP $redis_pid    # freezes Redis; kill -CONT $redis_pid thaws it
  kill $redis_pid          # ends it; this starts another, which is yours to stop:
  $(printf '%q ' "${redis_command[@]}")

Ctrl-C stops the sample and then Redis.
EXAMPLES
}

stop_sample() {
  # Nothing may cut this short: not a second Ctrl-C, nor a terminal that has gone away.
  trap '' HUP INT PIPE TERM
  set +e
  stop_process "$build_pid" "the build"
  stop_process "$app_pid" "the sample"
  stop_process "$redis_pid" "Redis"
  [[ -z $run_dir ]] || rm -rf "$run_dir"
}

stop_process() {
  local pid=$1 name=$2 deadline=$((SECONDS + STOP_SECONDS))
  is_running "$pid" || return 0
  say "Stopping $name"
  kill -TERM "$pid"
  # A frozen process acts on the signal only once it is thawed.
  kill -CONT "$pid" 2>/dev/null
  while is_running "$pid"; do
    ((SECONDS < deadline)) || kill -KILL "$pid"
    sleep 0.1
  done
}

# Asks the job table, since the id of a process that has ended may now be someone else's.
is_running() {
  [[ -n $1 && $'\n'$(jobs -pr)$'\n'$(jobs -ps)$'\n' == *$'\n'$1$'\n'* ]]
}
