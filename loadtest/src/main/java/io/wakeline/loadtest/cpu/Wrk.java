package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** wrk, with one thread and a fixed number of HTTP/1.1 connections. */
record Wrk(int connections, String path, List<String> headers) implements LoadGenerator {
    /** With Host, a dozen fields, as Chromium sends them for a page. */
    static final List<String> BROWSER = List.of(
            "Connection: keep-alive",
            "Upgrade-Insecure-Requests: 1",
            "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36",
            "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
            "Sec-Fetch-Site: same-origin",
            "Sec-Fetch-Mode: navigate",
            "Sec-Fetch-Dest: document",
            "Referer: http://app.test/orders?page=2",
            "Accept-Encoding: gzip, deflate, br, zstd",
            "Accept-Language: en-US,en;q=0.9",
            "Cookie: session=6f1c2a9be0d34f7c8a5b1e2d3c4f5a6b; theme=dark");

    private static final Pattern COUNTS = Pattern.compile("counts: (\\d+) requests, (\\d+) failed");
    private static final String SCRIPT = """
            function done(summary)
              local e = summary.errors
              local failed = e.status + e.connect + e.read + e.write + e.timeout
              print(string.format("counts: %d requests, %d failed", summary.requests, failed))
            end
            """;

    Wrk(int connections, String path, String... headers) {
        this(connections, path, List.of(headers));
    }

    @Override
    public List<String> command(TestHarness harness, RunningServer server, Duration duration) throws IOException {
        Path script = Files.writeString(harness.folder().resolve("counts.lua"), SCRIPT);
        List<String> command = new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d" + duration.toSeconds()));
        headers.forEach(header -> command.addAll(List.of("-H", header)));
        command.addAll(List.of(
                "--timeout",
                "10",
                "-s",
                script.toString(),
                server.url().resolve(path).toString()));
        return command;
    }

    @Override
    public RequestCounts read(String output) {
        return LoadGenerator.find(COUNTS, output);
    }
}
