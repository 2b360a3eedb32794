# Wakeline's JVM flags, read by the launcher, the image's entry point and loadtest/run. docs/architecture.md has the
# reasons. It is not a JVM @argfile, because some flags depend on the JVM and on the user's own.
# shellcheck shell=sh disable=SC2034

# A small heap that grows once much stays alive.
HEAP_JVM_FLAGS="-Xms32m -XX:MinHeapFreeRatio=55 -XX:MaxHeapFreeRatio=90"
SERVER_JVM_FLAGS="$HEAP_JVM_FLAGS -Xss512k -XX:+ExitOnOutOfMemoryError"
# A frugal compiler. A JVM without C2 refuses these.
INLINING="-XX:InlineSmallCode=1000 -XX:FreqInlineSize=200"
# Gives back what the compiler has freed. Early updates of Java 17 refuse it.
TRIM=-XX:TrimNativeHeapInterval=5000
# Smaller objects, from Java 25 on. A JVM that takes this also has the ahead-of-time cache.
COMPACT=-XX:+UseCompactObjectHeaders
DEFAULT_COLLECTOR=-XX:+UseSerialGC

# The JVM refuses to start with two collectors or two kinds of archive, from whichever variable the other comes.
collector=$DEFAULT_COLLECTOR
users_archive=
for word in ${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}; do
  case $word in
    -XX:+UseParallelGC | -XX:+UseG1GC | -XX:+UseZGC | -XX:+UseShenandoahGC | -XX:+UseEpsilonGC) collector= ;;
    -Xshare:* | -XX:SharedArchiveFile=* | -XX:SharedClassListFile=* | -XX:DumpLoadedClassList=* | \
      -XX:ArchiveClassesAtExit=* | -XX:AOT*) users_archive=yes ;;
  esac
done

# Prints the flags if the JVM in $java takes them. It is asked without the user's own, which might start an agent.
# shellcheck disable=SC2154
accepted() {
  if (unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS && "$java" -Xmx32m "$@" -version) </dev/null >/dev/null 2>&1; then
    echo "$*"
  fi
}
