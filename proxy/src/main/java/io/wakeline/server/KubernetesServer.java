package io.wakeline.server;

import io.wakeline.app.RevisionId;
import io.wakeline.interceptor.Interceptor;
import io.wakeline.keda.ExternalScalerServer;
import io.wakeline.listen.ServicePortListeners;
import io.wakeline.peer.PeerClient;
import io.wakeline.peer.PeerResolver;
import io.wakeline.peer.PeerSecret;
import io.wakeline.peer.PeerServer;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.kubernetes.KubernetesPlatform;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.ConfigMapStore;
import io.wakeline.platform.kubernetes.api.LeaseLeadership;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.probe.PodProber;
import io.wakeline.platform.kubernetes.service.InterceptorPods;
import io.wakeline.platform.kubernetes.service.ServicePortRoutes;
import io.wakeline.problem.Problem;
import io.wakeline.scaler.PartitionDetector;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.slots.LendCall;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Wakeline whose instances are pods, as one of several equal interceptors. */
public final class KubernetesServer implements Membership {
    private static final Logger LOG = LoggerFactory.getLogger(KubernetesServer.class);

    /** For kube-proxy and ingress controllers to learn that this pod is going. */
    private static final Duration LISTEN_ON = Duration.ofSeconds(5);

    /** How long to wait for the leader to call, which it does each second if it can. */
    private static final Duration LEADERS_CALL = Duration.ofSeconds(3);

    private final ClusterContext cluster;
    private final ServeFlags flags;
    private final PeerSecret secret;
    private final LeaseLeadership leadership;
    private final KubernetesPlatform platform;
    private final InterceptorPods interceptors;
    private final DocumentStore store;
    private final ServicePortRoutes portRoutes;
    private final PeerResolver resolver;
    private volatile int peerPort;
    private volatile Optional<ExternalScalerServer> keda = Optional.empty();

    public KubernetesServer(ClusterContext cluster, OperatorSettings rules, ServeFlags flags, PeerSecret secret) {
        this.cluster = cluster;
        this.flags = flags;
        this.secret = secret;
        leadership = new LeaseLeadership(
                cluster.api(), cluster.installation(), cluster.watches(), cluster.clock(), cluster.scheduler());
        store = new ConfigMapStore(cluster.api(), cluster.writes(), cluster.watches(), cluster.installation());
        PodProber prober = new PodProber(LibraryDefaults.vertx());
        platform = new KubernetesPlatform(cluster, rules, leadership, store, prober);
        interceptors = new InterceptorPods(cluster);
        portRoutes = new ServicePortRoutes(cluster, platform.cache(), leadership, interceptors, store, prober);
        resolver = new PeerResolver(LibraryDefaults.vertx(), secret, () -> interceptors.others(peerPort));
    }

    public void run(InetSocketAddress peerListen, Optional<InetSocketAddress> kedaListen) throws IOException {
        CompletableFuture<String> signal =
                SignalHandlers.first(() -> Runtime.getRuntime().halt(1));
        Server server = new Server(platform, flags, this, store);
        Server.Ports ports = server.bind(Server::bind, this::problems);
        PeerServer peers = new PeerServer(
                LibraryDefaults.vertx(), secret, self(), server.interceptor(), server.scaler()::overview);
        peers.serve(server.interceptor());
        peers.tellLatest(server.scaler()::latest);
        peers.tellActivity(server.scaler()::activity);
        peerPort = Server.bind(peers::bind, peerListen, "--peer-listen").getPort();
        server.interceptor().shareCaps(() -> lenders(server.interceptor()));
        if (kedaListen.isPresent()) {
            keda = Optional.of(serveKeda(kedaListen.get(), server, peers));
        }
        cluster.every(Duration.ofSeconds(2), secret::reload);

        LOG.info(
                "Reading {} from {}",
                cluster.namespaces().isEmpty() ? "every namespace" : String.join(", ", cluster.namespaces()),
                cluster.api().client().getMasterUrl());
        CompletionStage<?> synced = cluster.watches()
                .start()
                .thenComposeAsync(
                        listed -> platform.start(
                                server.interceptor()::holds,
                                server.interceptor()::problems,
                                portRoutes::problems,
                                () -> server.interceptor().routes().refusedHosts()),
                        cluster.scheduler())
                .thenRunAsync(
                        () -> portRoutes.start(
                                new ServicePortListeners(server.listener(), flags.listen.getAddress())::open),
                        cluster.scheduler())
                .thenCompose(started -> platform.warmUp())
                // A leader records the claims that the routes grant, so those come first.
                .thenCompose(warm -> server.interceptor().settled());
        CompletableFuture.anyOf(synced.toCompletableFuture(), signal).join();
        if (signal.isDone()) {
            return;
        }
        leadership.start(server.scaler()::nudge);
        PartitionDetector partition = new PartitionDetector();
        cluster.every(Duration.ofMillis(500), () -> {
            if (partition.shouldStepAside(
                    others(), server.scaler().health(), cluster.clock().nanos())) {
                LOG.warn("No other interceptor answers, so this one is probably cut off, and gives up the lead");
                leadership.stepAside();
            }
        });
        // Its first orders tell it of instances that are about to be removed.
        server.interceptor()
                .briefed()
                .toCompletableFuture()
                .copy()
                .completeOnTimeout(null, LEADERS_CALL.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        server.open(ports);

        signal.join();
        server.saveHistory();
        CompletionStage<?> resigned = leadership.resign();
        // Any sooner, and the Service could lead KEDA back here.
        keda.ifPresent(service -> cluster.scheduler().after(LISTEN_ON, service::close));
        server.drain(LISTEN_ON, flags.drainTimeout);
        keda.ifPresent(service -> service.close().toCompletableFuture().join());
        resigned.toCompletableFuture().join();
        if (!others().isEmpty()) {
            awaitLeader(server.interceptor()); // With our last counts in hand, it need not doubt what it missed.
        }
        LOG.info("Stopped");
    }

    private ExternalScalerServer serveKeda(InetSocketAddress address, Server server, PeerServer peers)
            throws IOException {
        ExternalScalerServer service = new ExternalScalerServer(
                LibraryDefaults.vertx(),
                server::overview,
                server.interceptor()::holds,
                id -> others().forEach(peer -> resolver.find(peer.name()).ifPresent(client -> client.knock(id))),
                cluster.clock());
        peers.onKnock(service::heard);
        platform.watch(service);
        LOG.info(
                "KEDA's external scaler on {}", FlagParsers.show(Server.bind(service::bind, address, "--keda-listen")));
        return service;
    }

    @Override
    public void tellKeda(RevisionId id) {
        keda.ifPresent(service -> service.starved(id));
    }

    private static void awaitLeader(Interceptor interceptor) {
        interceptor
                .nextOrders()
                .toCompletableFuture()
                .completeOnTimeout(false, LEADERS_CALL.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Our own fitness comes from our Pod too, so that we judge it as the others do. */
    private List<LenderCandidate> lenders(LendCall own) {
        boolean fit = interceptors.all().stream()
                .anyMatch(pod -> pod.name().equals(self())
                        && pod.ready()
                        && pod.graceEnds().isEmpty());
        return Stream.concat(Stream.of(new LenderCandidate(self(), "", fit, own)), resolver.lenders().stream())
                .toList();
    }

    private List<Problem> problems() {
        String own = cluster.installation().namespace() + "/" + self();
        Stream<String> troubles = Stream.of(
                        cluster.watches().errors().stream(), leadership.error().stream(), secret.trouble().stream())
                .flatMap(some -> some);
        return Stream.concat(troubles.map(trouble -> new Problem(own, trouble)), platform.problems().stream())
                .toList();
    }

    @Override
    public boolean shared() {
        return true;
    }

    @Override
    public String where(String document) {
        return cluster.installation().namespace() + "/" + cluster.installation().name() + "-" + document;
    }

    @Override
    public String self() {
        return cluster.installation().self();
    }

    @Override
    public Leadership leadership() {
        return leadership;
    }

    @Override
    public Optional<String> leader() {
        return leadership.holder();
    }

    @Override
    public List<Peer> others() {
        return resolver.others();
    }

    @Override
    public Optional<PeerClient> otherLeader() {
        return leader().flatMap(resolver::find);
    }
}
