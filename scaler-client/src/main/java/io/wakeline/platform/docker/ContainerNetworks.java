package io.wakeline.platform.docker;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The ways to a running container, and which of them Wakeline has from where it runs.
 *
 * @param published the host's address for each of the container's ports that has one
 */
record ContainerNetworks(boolean ofHost, List<Endpoint> endpoints, Map<Integer, InetSocketAddress> published) {
    /** Engines publish ports on IPv4. */
    private static final InetAddress LOOPBACK = NetUtil.createInetAddressFromIpAddressString("127.0.0.1");

    /** Its place on one network. */
    record Endpoint(InetAddress address, int prefixLength, Optional<InetAddress> gateway) {
        boolean sharesSubnetWith(InetAddress other) {
            return address instanceof Inet4Address == other instanceof Inet4Address
                    && new IpSubnetFilterRule(address, prefixLength, IpFilterRuleType.ACCEPT)
                            .matches(new InetSocketAddress(other, 0));
        }
    }

    /** Where Wakeline runs: its own addresses, and whether its loopback is a container's. */
    record Vantage(Set<InetAddress> addresses, boolean inContainer) {
        static Vantage current() {
            try {
                return new Vantage(
                        NetworkInterface.networkInterfaces()
                                .flatMap(NetworkInterface::inetAddresses)
                                .collect(Collectors.toSet()),
                        Files.exists(Path.of("/.dockerenv")) || Files.exists(Path.of("/run/.containerenv")));
            } catch (SocketException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static ContainerNetworks of(JsonObject container) {
        JsonObject settings = Container.object(container, "NetworkSettings");
        JsonObject networks = Container.object(settings, "Networks");
        List<Endpoint> endpoints = new ArrayList<>();
        for (String name : new TreeSet<>(networks.fieldNames())) {
            JsonObject one = Container.object(networks, name);
            address(one, "IPAddress")
                    .map(ip -> new Endpoint(ip, one.getInteger("IPPrefixLen", 32), address(one, "Gateway")))
                    .or(() -> address(one, "GlobalIPv6Address")
                            .map(ip -> new Endpoint(
                                    ip, one.getInteger("GlobalIPv6PrefixLen", 128), address(one, "IPv6Gateway"))))
                    .ifPresent(endpoints::add);
        }
        Map<Integer, InetSocketAddress> published = new HashMap<>();
        Container.object(settings, "Ports").forEach(port -> {
            if (port.getValue() instanceof JsonArray bindings && !bindings.isEmpty()) {
                JsonObject first = bindings.getJsonObject(0);
                InetAddress host = address(first, "HostIp")
                        .filter(ip -> !ip.isAnyLocalAddress())
                        .orElse(LOOPBACK);
                Container.tcpPort(port.getKey())
                        .ifPresent(inner -> Container.tcpPort(first.getString("HostPort", ""))
                                .ifPresent(outer -> published.put(inner, new InetSocketAddress(host, outer))));
            }
        });
        return new ContainerNetworks(
                "host".equals(Container.object(container, "HostConfig").getString("NetworkMode")),
                endpoints,
                published);
    }

    private static Optional<InetAddress> address(JsonObject json, String field) {
        return Optional.ofNullable(json.getString(field)).map(NetUtil::createInetAddressFromIpAddressString);
    }

    /**
     * The host goes straight to a bridge that it is the gateway of, since a published port accepts connections before
     * the app does. A rootless engine's bridges are out of its reach, and so is a macvlan on its own subnet.
     */
    Optional<InetSocketAddress> addressOf(int port, Vantage from) {
        if (ofHost) {
            return Optional.of(new InetSocketAddress(LOOPBACK, port));
        }
        return direct(
                        port,
                        one -> one.gateway().filter(from.addresses()::contains).isPresent())
                .or(() -> Optional.ofNullable(published.get(port))
                        .filter(address ->
                                !from.inContainer() || !address.getAddress().isLoopbackAddress()))
                .or(() -> direct(port, one -> from.addresses().stream().anyMatch(one::sharesSubnetWith)));
    }

    private Optional<InetSocketAddress> direct(int port, Predicate<Endpoint> reachable) {
        return endpoints.stream().filter(reachable).findFirst().map(one -> new InetSocketAddress(one.address(), port));
    }
}
