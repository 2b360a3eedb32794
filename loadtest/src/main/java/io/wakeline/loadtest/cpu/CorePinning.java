package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.LoadTestFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One core for the proxy, and one that client and backend share. */
record CorePinning(int proxy, int load) {
    private static final String ALLOWED = "Cpus_allowed_list:";

    /** A container may be allowed any cores, not just 0 and 1. */
    static CorePinning available() throws IOException {
        Path status = Path.of("/proc/self/status");
        if (!Files.exists(status)) {
            throw new LoadTestFailure("the cpu benchmark needs Linux");
        }
        return Files.readAllLines(status).stream()
                .filter(line -> line.startsWith(ALLOWED))
                .map(line -> among(line.substring(ALLOWED.length()).strip()))
                .findFirst()
                .orElseThrow(() -> new LoadTestFailure(status + " does not list the allowed cores"));
    }

    /** Chooses from a list in the kernel's notation, such as {@code 0-3,8}. */
    static CorePinning among(String list) {
        int[] cores = Arrays.stream(list.split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMapToInt(ends ->
                        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                .toArray();
        if (cores.length < 2) {
            throw new LoadTestFailure("the cpu benchmark needs two cores, and may use only core " + list);
        }
        return new CorePinning(cores[1], cores[0]);
    }

    List<String> onProxyCore() {
        return pin(proxy);
    }

    List<String> onLoadCore() {
        return pin(load);
    }

    private static List<String> pin(int core) {
        return List.of("taskset", "-c", String.valueOf(core));
    }
}
