package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An nginx with one worker, which needs no root and touches nothing outside the harness's folder. */
final class Nginx implements ProxyUnderTest {
    static final String SMALL_BODY = "x".repeat(12);
    static final int LARGE_BYTES = 1 << 20;

    private static final String CONFIG = """
            daemon off;
            user root; # Ignored unless it is root, whose worker could otherwise not read the harness's folder.
            worker_processes 1;
            pid nginx.pid;
            error_log stderr error;
            events { worker_connections 4096; }
            http {
              access_log off;
              keepalive_requests 1000000000;
              client_body_temp_path body;
              proxy_temp_path proxy;
              fastcgi_temp_path fastcgi;
              uwsgi_temp_path uwsgi;
              scgi_temp_path scgi;
              %s
              server {
                listen 127.0.0.1:%d backlog=4096;
                listen 127.0.0.1:%d http2;
                %s
              }
            }
            """;

    @Override
    public String name() {
        return "nginx";
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        String upstream = """
                upstream backend {
                  server %s;
                  keepalive 1024;
                  keepalive_requests 1000000000;
                }
                """.formatted(backend.getAuthority());
        return start(harness, pin, upstream, """
                location / {
                  proxy_pass http://backend;
                  proxy_http_version 1.1;
                  proxy_buffers 8 64k;
                  proxy_max_temp_file_size 0;
                  proxy_set_header Connection "";
                  proxy_set_header Host $http_host;
                  proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                  proxy_set_header X-Forwarded-Proto $scheme;
                  proxy_set_header X-Forwarded-Host $http_host;
                }
                """);
    }

    /** Answers {@code /large} with 1 MiB, {@code /page} with 1 KB in chunks, and anything else with 12 bytes. */
    static RunningServer backend(TestHarness harness, List<String> pin) throws IOException, InterruptedException {
        Files.writeString(harness.folder().resolve("large"), "x".repeat(LARGE_BYTES));
        return start(harness, pin, "", """
                location / { return 200 %s; }
                location = /page {
                  ssi on; # A filter, so the length is not known in advance.
                  default_type text/html;
                  add_header Cache-Control no-cache;
                  return 200 %s;
                }
                location = /large { root "%s"; sendfile on; }
                """.formatted(SMALL_BODY, "x".repeat(1000), harness.folder()));
    }

    private static RunningServer start(TestHarness harness, List<String> pin, String upstream, String locations)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        int http2 = Loopback.freePort();
        Path folder = Files.createTempDirectory(harness.folder(), "nginx");
        Path config =
                Files.writeString(folder.resolve("nginx.conf"), CONFIG.formatted(upstream, port, http2, locations));
        ChildProcess process = harness.start(
                "nginx",
                pin,
                TestHarness.program("nginx"),
                "-e",
                "stderr",
                "-p",
                folder.toString(),
                "-c",
                config.toString());
        // nginx writes this file once it has bound its ports, so whatever answers there is ours.
        process.await("nginx listening", () -> Files.exists(folder.resolve("nginx.pid")));
        return new RunningServer(process, Loopback.url(port), Loopback.url(http2));
    }
}
