package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.wakeline.e2e.Invocation.Result;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** {@code wakeline check} on Kubernetes manifests, as a pipeline would call it. */
@Execution(CONCURRENT)
@Tag("slow")
class CheckManifestsIT {
    private static final String API = """
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: api
              labels: {wakeline.io/enabled: "true"}
              annotations: {wakeline.io/hosts: api.shop.test}
            spec:
              template:
                metadata: {labels: {app: api}}
                spec: {containers: [{name: app, ports: [{containerPort: 8080}]}]}
            """;

    @TempDir
    Path folder;

    @Test
    void standardInputAndFilesAreTakenTogetherAndAWarningIsNoFailure() throws Exception {
        Files.writeString(folder.resolve("off.yaml"), "# Source: off.yaml\n");
        Files.writeString(
                folder.resolve("service.yaml"),
                "{apiVersion: v1, kind: Service, metadata: {name: direct}, spec: {selector: {app: api}}}");
        Invocation check =
                Invocation.wakeline(folder, "check", "-", "service.yaml", "off.yaml", "--set", "early-ready=no");
        Process process = check.spawn();
        try {
            try (OutputStream in = process.getOutputStream()) {
                in.write(API.getBytes(StandardCharsets.UTF_8));
            }

            assertThat(process.waitFor(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            assertThat(check.err()).isEmpty();
            assertThat(process.exitValue()).isZero();
            assertThat(check.out())
                    .containsPattern("early-ready +false\n")
                    .contains("warning: (standard input):4: Deployment default/api: the Service direct selects");
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void onlyTheFlagAsksForACluster() throws Exception {
        Files.writeString(folder.resolve("api.yaml"), API);

        Result files = Invocation.wakeline(folder, "check", "api.yaml", "--environment")
                .env("WAKELINE_NAMESPACE", "shop")
                .run();
        Result nothing = Invocation.wakeline(folder, "check")
                .env("WAKELINE_NAMESPACE", "shop")
                .run();
        Result both = Invocation.wakeline(folder, "check", "api.yaml", "--namespace", "shop")
                .run();

        assertThat(files.exit()).isZero();
        assertThat(files.out()).contains("Environment default");
        assertThat(nothing.exit()).isEqualTo(2);
        assertThat(nothing.err()).contains("FILE");
        assertThat(both.exit()).isEqualTo(2);
        assertThat(both.err()).contains("--default-namespace");
    }

    @Test
    void aMistakeGoesToStandardErrorWithStatus2() throws Exception {
        Files.writeString(folder.resolve("api.yaml"), API);

        Result result = Invocation.wakeline(
                        folder,
                        "check",
                        "api.yaml",
                        "--allowed-hosts",
                        "*.{namespace}.test",
                        "--default-namespace",
                        "bank")
                .run();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err())
                .isEqualTo("wakeline: api.yaml:6: Deployment bank/api: wakeline.io/hosts: api.shop.test is not allowed "
                        + "here; this namespace may use *.bank.test\n");
    }
}
