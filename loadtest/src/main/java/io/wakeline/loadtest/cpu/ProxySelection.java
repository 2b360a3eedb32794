package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The option that says which proxies Wakeline is measured beside. */
final class ProxySelection {
    /** Those that there are. */
    enum OtherProxy {
        NGINX,
        HAPROXY,
        TRAEFIK;

        ProxyUnderTest proxy() {
            return switch (this) {
                case NGINX -> new Nginx();
                case HAPROXY -> new Haproxy(Setup.PLAIN);
                case TRAEFIK -> new Traefik();
            };
        }
    }

    @Option(names = "--peers", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
    List<OtherProxy> peers = List.of(OtherProxy.values());

    /** Starts the backend, the peers and Wakeline. */
    List<LoadTarget> open(TestHarness harness) throws IOException, InterruptedException {
        CorePinning cores = CorePinning.available();
        System.out.printf("The proxy is on core %d, client and backend on core %d.%n", cores.proxy(), cores.load());
        RunningServer backend = Nginx.backend(harness, cores.onLoadCore());
        List<LoadTarget> targets = new ArrayList<>();
        for (ProxyUnderTest proxy : Stream.concat(
                        peers.stream().distinct().map(OtherProxy::proxy), Stream.of(WakelineProxy.DEFAULT))
                .toList()) {
            targets.add(LoadTarget.open(proxy, backend, harness, cores.onProxyCore(), cores.onLoadCore()));
        }
        return targets;
    }

    /** The same for a setup. Beyond the plain one, Wakeline is measured beside HAProxy alone. */
    List<LoadTarget> open(TestHarness harness, Setup setup) throws IOException, InterruptedException {
        if (setup == Setup.PLAIN) {
            return open(harness);
        }
        CorePinning cores = CorePinning.available();
        RunningServer backend = setup == Setup.GRPC
                ? GrpcBackend.start(harness, cores.onLoadCore())
                : Nginx.backend(harness, cores.onLoadCore());
        List<ProxyUnderTest> proxies = peers.contains(OtherProxy.HAPROXY)
                ? List.of(new Haproxy(setup), WakelineProxy.of(setup))
                : List.of(WakelineProxy.of(setup));
        List<LoadTarget> targets = new ArrayList<>();
        for (ProxyUnderTest proxy : proxies) {
            RunningServer server = proxy.start(harness, cores.onProxyCore(), backend.url());
            targets.add(new LoadTarget(proxy, server, harness, cores.onLoadCore()));
        }
        return targets;
    }

    /** The medians of those among {@code wanted} that took part. */
    DoubleStream medians(Map<String, MedianAndRange> results, OtherProxy... wanted) {
        return Stream.of(wanted)
                .filter(peer -> results.containsKey(peer.proxy().name()))
                .mapToDouble(peer -> InterleavedRuns.median(results, peer.proxy()));
    }
}
