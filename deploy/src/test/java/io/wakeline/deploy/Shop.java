package io.wakeline.deploy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;

/** A release of src/test/resources/shop, a chart with nothing of Wakeline's in it. */
record Shop(String namespace) {
    static final Map<String, Integer> SIZES = Map.of("frontend", 2, "api", 1, "worker", 1, "postgres", 1);

    /** The frontend gets the name from the API, which reads it from Postgres. */
    static final String PAGE = "<h1>Teapot</h1>\n";

    private static final String CHART = "src/test/resources/shop";

    String host() {
        return namespace + ".test";
    }

    /** Installs or upgrades it, and waits until Helm finds it ready. A new build rolls the frontend and the API out. */
    Command helmUpgrade(String build) {
        return Command.run(
                "helm",
                "upgrade",
                "--install",
                "shop",
                CHART,
                "--namespace",
                namespace,
                "--set-string=build=" + build,
                "--wait",
                "--timeout=3m");
    }

    String manifests() {
        return Command.run("helm", "template", "shop", CHART, "--namespace", namespace)
                .orFail();
    }

    Command kubectlApply(boolean serverSide) {
        return Command.run(
                List.of("kubectl", "apply", "--namespace", namespace, "--server-side=" + serverSide, "--filename=-"),
                manifests());
    }

    /** A POST, which no client or gateway repeats. */
    TimedResponse visit(Traefik traefik) {
        return traefik.endpoint().send("POST", host(), "/").join();
    }

    void awaitPage(Traefik traefik) {
        Cluster.await("the page")
                .pollInterval(Duration.ofMillis(50))
                .ignoreException(CompletionException.class)
                .until(() -> visit(traefik).body().equals(PAGE));
    }
}
