package io.wakeline.server;

import io.wakeline.admin.StatusFetcher;
import io.wakeline.app.PortRoute;
import io.wakeline.interceptor.Interceptor;
import io.wakeline.keda.ExternalScalerServer;
import io.wakeline.listen.PortListeners;
import io.wakeline.peer.PeerClient;
import io.wakeline.peer.PeerClients;
import io.wakeline.peer.PeerSecret;
import io.wakeline.peer.PeerServer;
import io.wakeline.platform.kubernetes.KubernetesPlatform;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.ConfigMapStore;
import io.wakeline.platform.kubernetes.api.HtmlConfigMaps;
import io.wakeline.platform.kubernetes.api.LeaseLeadership;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.service.InterceptorPods;
import io.wakeline.platform.kubernetes.service.ServicePortRoutes;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.scaler.Scaler;
import io.wakeline.state.DocumentStore;
import io.wakeline.template.PageTemplates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Wakeline whose instances are pods, as one of several equal interceptors. */
public final class KubernetesServer {
    private static final Logger LOG = LoggerFactory.getLogger(KubernetesServer.class);

    /** For kube-proxy and ingress controllers to learn that this pod is going. */
    public static final Duration LISTEN_ON = Duration.ofSeconds(5);

    private final Prober prober = new Prober();
    private final ClusterContext cluster;
    private final ServerOptions options;
    private final PeerSecret secret;
    private final LeaseLeadership leadership;
    private final KubernetesPlatform platform;
    private final InterceptorPods interceptors;
    private final DocumentStore store;
    private final ServicePortRoutes portRoutes;
    private final PeerClients clients;
    private final PortBinder binder = new PortBinder(() -> false, () -> false);
    private volatile int peerPort;
    private volatile Supplier<Set<Integer>> ownPorts = Set::of;

    public KubernetesServer(ClusterContext cluster, OperatorSettings rules, ServerOptions options, PeerSecret secret) {
        this.cluster = cluster;
        this.options = options;
        this.secret = secret;
        leadership = new LeaseLeadership(cluster);
        store = new ConfigMapStore(cluster);
        platform = new KubernetesPlatform(cluster, rules, leadership, store, prober);
        interceptors = new InterceptorPods(cluster);
        portRoutes = new ServicePortRoutes(
                cluster, platform.catalog(), leadership, interceptors, store, this::openPortsOf, prober);
        clients = new PeerClients(LibraryDefaults.vertx(), secret, () -> interceptors.others(peerPort));
    }

    public void run(InetSocketAddress peerListen, Optional<InetSocketAddress> kedaListen) throws IOException {
        CompletableFuture<String> signal =
                SignalHandlers.first(() -> Runtime.getRuntime().halt(1));
        Membership membership = new Membership(self(), leadership, self -> prepend(self, clients.others()));
        Server server = new Server(platform, cluster.scheduler(), store, membership, prober, options);
        ControlPlane control = server.control;
        Interceptor interceptor = control.interceptor;
        Scaler scaler = control.scaler;
        StatusFetcher status = new StatusFetcher(scaler, leadership::holder, clients::find, () -> problems(server));
        watchTemplates(server.templates);
        Server.Ports ports = server.bind(binder, status);
        PeerServer peers = new PeerServer(
                LibraryDefaults.vertx(),
                secret,
                self(),
                interceptor,
                interceptor,
                scaler::overview,
                scaler::latest,
                scaler::activity);
        PortListeners servicePorts = new PortListeners(server.listener);
        ownPorts = servicePorts::ports;
        peers.reportPorts(ownPorts);
        peerPort = binder.bind(peers::bind, peerListen, "--peer-listen").getPort();
        control.shareSlots(this::ownPodIsFit, self -> prepend(self, clients.lenders()));
        Optional<ExternalScalerServer> keda = kedaListen.isPresent()
                ? Optional.of(serveKeda(kedaListen.get(), control, status, peers))
                : Optional.empty();
        cluster.every(Duration.ofSeconds(2), secret::reload);

        String scope = cluster.namespaces().isEmpty() ? "every namespace" : String.join(", ", cluster.namespaces());
        LOG.info("Reading {} from {}", scope, cluster.api().client().getMasterUrl());

        CompletionStage<?> compiled = server.warmUp();
        CompletionStage<?> synced = cluster.watches()
                .start()
                .thenComposeAsync(
                        listed -> platform.start(
                                interceptor::holds,
                                server::appProblems,
                                portRoutes::problems,
                                () -> interceptor.routes().refusedHosts()),
                        cluster.scheduler())
                .thenRunAsync(
                        () -> portRoutes.start(routes -> servicePorts.open(onTrafficAddress(routes))),
                        cluster.scheduler())
                .thenCompose(started -> platform.warmUp())
                .thenCompose(warm -> whileOthersServe(compiled))
                // A leader records the claims that the routes grant, so those come first.
                .thenCompose(warm -> interceptor.settled());
        CompletableFuture.anyOf(synced.toCompletableFuture(), signal).join();
        if (signal.isDone()) {
            return;
        }
        leadership.start(scaler::requestRound);
        control.watchForPartition(leadership::stepAside);
        control.firstOrders(server.timer).join();
        server.open(ports);

        signal.join();
        control.saveState(server.timer).join();
        CompletionStage<?> resigned = leadership.resign();
        // Any sooner, and the Service could lead KEDA back here.
        keda.ifPresent(service -> cluster.scheduler().after(LISTEN_ON, service::close));
        server.drain(portRoutes.handedOver(LISTEN_ON));
        keda.ifPresent(service -> service.close().toCompletableFuture().join());
        resigned.toCompletableFuture().join();
        control.lastReport(server.timer).join();
        LOG.info("Stopped");
    }

    /** With no other interceptor to take the traffic, a slow answer is better than none. */
    private CompletionStage<?> whileOthersServe(CompletionStage<?> warmUp) {
        if (warmUp.toCompletableFuture().isDone()
                || clients.others().stream().noneMatch(peer -> peer.ready() && !peer.terminating())) {
            return CompletableFuture.completedFuture(true);
        }
        LOG.info("Warming up while other interceptors serve");
        return warmUp;
    }

    private void watchTemplates(PageTemplates templates) {
        String home = cluster.installation().namespace();
        templates.whenAbsent("there is no such ConfigMap in the namespace " + home + " with a key that ends in .html");
        HtmlConfigMaps.watch(cluster, templates::putOneOf);
    }

    private ExternalScalerServer serveKeda(
            InetSocketAddress address, ControlPlane control, StatusFetcher status, PeerServer peers)
            throws IOException {
        ExternalScalerServer service = new ExternalScalerServer(
                LibraryDefaults.vertx(),
                status::overview,
                control.interceptor::holds,
                id -> clients.others()
                        .forEach(peer -> clients.find(peer.name()).ifPresent(client -> client.sendWakeNotice(id))),
                cluster.clock());
        peers.onWakeNotice(service::requestHeldElsewhere);
        platform.watch(service);
        LOG.info("KEDA's external scaler on {}", PortBinder.show(binder.bind(service::bind, address, "--keda-listen")));
        control.onKedaWake(service::requestHeld);
        return service;
    }

    private CompletionStage<Set<Integer>> openPortsOf(String interceptor) {
        return interceptor.equals(self())
                ? CompletableFuture.completedFuture(ownPorts.get())
                : clients.find(interceptor)
                        .map(PeerClient::openPorts)
                        .orElseGet(() -> CompletableFuture.completedFuture(Set.of()));
    }

    private Map<InetSocketAddress, PortRoute> onTrafficAddress(Map<Integer, PortRoute> routes) {
        InetAddress address = options.listen().getAddress();
        return routes.entrySet().stream()
                .collect(
                        Collectors.toMap(route -> new InetSocketAddress(address, route.getKey()), Map.Entry::getValue));
    }

    private static <T> List<T> prepend(T self, List<T> others) {
        return Stream.concat(Stream.of(self), others.stream()).toList();
    }

    private boolean ownPodIsFit() {
        return interceptors.all().stream()
                .anyMatch(pod -> pod.name().equals(self())
                        && pod.ready()
                        && pod.graceEnds().isEmpty());
    }

    private List<Problem> problems(Server server) {
        String namespace = cluster.installation().namespace() + "/";
        Stream<Problem> own = Stream.of(
                        cluster.watches().errors().stream(), leadership.error().stream(), secret.error().stream())
                .flatMap(some -> some)
                .map(error -> new Problem(namespace + self(), error));
        List<Problem> all = Stream.concat(own, platform.problems().stream()).toList();
        return server.problems(
                all, document -> namespace + cluster.installation().name() + "-" + document);
    }

    private String self() {
        return cluster.installation().self();
    }
}
