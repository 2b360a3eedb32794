package io.wakeline.loadtest.memory;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a JVM holds after a full collection, in bytes, as {@code jcmd} tells it. */
record JvmFootprint(Map<String, Long> heapByClass, long direct) {
    /** Without the second flag the serial collector may leave garbage in place, which the histogram would count. */
    static final String JVM_FLAGS = "-XX:NativeMemoryTracking=summary -XX:MarkSweepAlwaysCompactCount=1";

    private static final Pattern CLASS = Pattern.compile("(?m)^ *\\d+: +\\d+ +(\\d+) +(\\S+)");

    /** Direct buffers are booked as "Other", also those of Netty that the JDK's own buffer count misses. */
    private static final Pattern DIRECT = Pattern.compile("Other \\(reserved=\\d+KB, committed=(\\d+)KB");

    static JvmFootprint of(TestHarness harness, ChildProcess jvm) throws IOException, InterruptedException {
        Map<String, Long> heap = new HashMap<>();
        ChildProcess histogram = jcmd(harness, jvm, "GC.class_histogram");
        CLASS.matcher(histogram.output())
                .results()
                .forEach(row -> heap.merge(row.group(2), Long.valueOf(row.group(1)), Long::sum));
        if (heap.isEmpty()) {
            throw histogram.failure("jcmd gave no class histogram");
        }
        ChildProcess summary = jcmd(harness, jvm, "VM.native_memory summary");
        Matcher direct = DIRECT.matcher(summary.output());
        if (!direct.find()) {
            throw summary.failure("jcmd gave no figure for direct memory");
        }
        return new JvmFootprint(heap, Long.parseLong(direct.group(1)) * 1024);
    }

    long heap() {
        return heapByClass.values().stream().mapToLong(Long::longValue).sum();
    }

    JvmFootprint minus(JvmFootprint before) {
        Map<String, Long> growth = new HashMap<>(heapByClass);
        before.heapByClass.forEach((name, bytes) -> growth.merge(name, -bytes, Long::sum));
        return new JvmFootprint(growth, direct - before.direct);
    }

    private static ChildProcess jcmd(TestHarness harness, ChildProcess jvm, String command)
            throws IOException, InterruptedException {
        String tool = Path.of(TestHarness.java()).resolveSibling("jcmd").toString();
        ChildProcess jcmd = harness.start("jcmd", List.of(tool, String.valueOf(jvm.pid()), command));
        if (jcmd.awaitExit(Duration.ZERO) != 0) {
            throw jcmd.failure("jcmd " + command + " failed");
        }
        return jcmd;
    }
}
