package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.List;

/**
 * A proxy to measure. To be comparable, each uses one thread for requests, keeps its connections alive on both sides,
 * writes no access log, passes Host on and sets X-Forwarded-For, -Proto and -Host.
 */
interface ProxyUnderTest {
    String name();

    /** Whether it gets cheaper as it runs, and so needs a long warm-up. */
    default boolean compiles() {
        return false;
    }

    /** Starts it with the words of {@code pin} before its command. */
    RunningServer start(TestHarness harness, List<String> pin, URI backend) throws IOException, InterruptedException;
}
