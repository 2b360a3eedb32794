package io.wakeline.peer;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.wakeline.scaler.collect.DiscoveredPeer;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.slots.LenderCandidate;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Gives each interceptor that the platform sees a client with a circuit breaker of its own. Thread-safe. */
public final class PeerClients {
    private record ClientKey(String name, String incarnation, InetSocketAddress address) {}

    private final HttpClient http;
    private final PeerSecret secret;
    private final Supplier<List<DiscoveredPeer>> discovered;
    private final Map<ClientKey, PeerClient> clients = new HashMap<>();

    public PeerClients(Vertx vertx, PeerSecret secret, Supplier<List<DiscoveredPeer>> discovered) {
        this.http = vertx.createHttpClient(
                new HttpClientOptions().setConnectTimeout(2000).setKeepAliveTimeout(30),
                new PoolOptions().setHttp1MaxSize(16).setMaxWaitQueueSize(64));
        this.secret = secret;
        this.discovered = discovered;
    }

    /** Every interceptor but this one. */
    public synchronized List<Peer> others() {
        Set<ClientKey> present = new HashSet<>();
        List<Peer> peers = new ArrayList<>();
        for (DiscoveredPeer seen : discovered.get()) {
            ClientKey key = new ClientKey(seen.name(), seen.incarnation(), seen.address());
            present.add(key);
            PeerClient client =
                    clients.computeIfAbsent(key, absent -> new PeerClient(http, secret, key.name(), key.address()));
            peers.add(new Peer(seen.name(), seen.incarnation(), client, seen.ready(), seen.terminating()));
        }
        clients.keySet().retainAll(present);
        return peers;
    }

    /** The same interceptors, as lenders. */
    public List<LenderCandidate> lenders() {
        return others().stream()
                .map(peer -> new LenderCandidate(
                        peer.name(), peer.incarnation(), peer.ready() && !peer.terminating(), (PeerClient) peer.sync()))
                .toList();
    }

    public Optional<PeerClient> find(String name) {
        return others().stream()
                .filter(peer -> peer.name().equals(name))
                .map(peer -> (PeerClient) peer.sync())
                .findFirst();
    }
}
