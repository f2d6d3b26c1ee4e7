# shellcheck shell=bash
# ./dev reproduce: builds the last commit twice, in unlike surroundings, and compares all that would be published.

reproduce() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  build_copy first 022 UTC en US UTF-8
  build_copy second/in/another/place 077 Asia/Tokyo ja JP EUC-JP

  local first=$scratch/first/published second=$scratch/second/in/another/place/published
  diff -rq "$first" "$second" >&2 || die "The two builds differ."
  (cd "$first" && shasum -a 256 -- *)
  say "The two builds are identical."
}

build_copy() (
  folder=$scratch/$1
  umask "$2"
  export TZ=$3 JAVA_TOOL_OPTIONS="-Duser.language=$4 -Duser.country=$5 -Dfile.encoding=$6"
  say "Building with umask $2, time zone $3 and locale $4_$5.$6"
  git clone -q . "$folder"
  cd "$folder" || exit
  mvn -B -q -Prelease package -Dmaven.test.skip -pl '!sample-app,!benchmarks,!:linkage,!:unsupported-versions' >&2
  mkdir published
  cp arknet-redis-{core,spring-boot-starter,spring-data,testkit}/target/*.jar published
)
