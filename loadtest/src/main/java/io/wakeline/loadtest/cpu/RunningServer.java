package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.net.URI;

/** A running proxy or backend, and where it takes HTTP/1.1 and HTTP/2 with prior knowledge. */
record RunningServer(ChildProcess process, URI url, URI http2) {
    RunningServer(ChildProcess process, URI url) {
        this(process, url, url);
    }

    /** One that is starting on a port of loopback, once it passes on the backend's answer. */
    static RunningServer awaiting(ChildProcess process, int port) throws IOException, InterruptedException {
        URI url = Loopback.url(port);
        process.await(
                "its first answer",
                () -> Loopback.accepts(port) && TimedResponse.get(url).status() == 200);
        return new RunningServer(process, url);
    }

    /** One that speaks no plain HTTP/1.1, once its port is open. */
    static RunningServer listening(ChildProcess process, int port, Setup setup)
            throws IOException, InterruptedException {
        process.await("its port", () -> Loopback.accepts(port));
        return new RunningServer(
                process, setup == Setup.TLS ? URI.create("https://127.0.0.1:" + port + "/") : Loopback.url(port));
    }
}
