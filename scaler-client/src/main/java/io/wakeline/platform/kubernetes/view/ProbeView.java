package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HTTPGetAction;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.client.utils.Utils;
import io.wakeline.settings.value.Protocol;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One probe that a pod has yet to pass.
 *
 * @param target the path for HTTP, the service for gRPC
 * @param notBefore seconds since 1970 before which a pass does not count
 */
public record ProbeView(
        Kind kind,
        int port,
        String target,
        List<Map.Entry<String, String>> headers,
        int timeoutSeconds,
        long notBefore) {
    /** How it is run. */
    public enum Kind {
        TCP,
        HTTP,
        HTTPS,
        GRPC,
        /** It cannot be repeated from outside the pod, so only the kubelet can tell. */
        KUBELET
    }

    static final ProbeView KUBELET = new ProbeView(Kind.KUBELET, 0, "", List.of(), 0, 0);

    public static ProbeView accepting(int port) {
        return new ProbeView(Kind.TCP, port, "", List.of(), 1, 0);
    }

    static Stream<ProbeView> pending(Container container, List<ContainerStatus> statuses) {
        ContainerStatus status = statuses.stream()
                .filter(one -> one.getName().equals(container.getName()))
                .findFirst()
                .orElse(null);
        if (status == null || status.getState() == null || status.getState().getRunning() == null) {
            return Stream.of(KUBELET);
        }
        if (Boolean.TRUE.equals(status.getReady())) {
            return Stream.empty();
        }
        String startedAt = status.getState().getRunning().getStartedAt();
        // The time is cut to whole seconds, so one more makes sure of the delay.
        long started = startedAt == null ? 0 : Instant.parse(startedAt).getEpochSecond() + 1;
        Probe startup = Boolean.TRUE.equals(status.getStarted()) ? null : container.getStartupProbe();
        return Stream.of(startup, container.getReadinessProbe())
                .filter(Objects::nonNull)
                .map(probe -> of(probe, container, started));
    }

    private static ProbeView of(Probe probe, Container container, long started) {
        int timeout = Objects.requireNonNullElse(probe.getTimeoutSeconds(), 1);
        HTTPGetAction http = probe.getHttpGet();
        ProbeView check = KUBELET;
        if (http != null && Utils.isNullOrEmpty(http.getHost())) {
            String path = Objects.toString(http.getPath(), "/");
            List<Map.Entry<String, String>> headers = http.getHttpHeaders().stream()
                    .map(header -> Map.entry(header.getName(), Objects.toString(header.getValue(), "")))
                    .toList();
            Kind kind = "HTTPS".equals(http.getScheme()) ? Kind.HTTPS : Kind.HTTP;
            String target = path.startsWith("/") ? path : "/" + path;
            check = new ProbeView(kind, number(http.getPort(), container), target, headers, timeout, 0);
        } else if (probe.getTcpSocket() != null
                && Utils.isNullOrEmpty(probe.getTcpSocket().getHost())) {
            // An open port says little, so a delay in front of it is part of the app's rule for readiness.
            int delay = Objects.requireNonNullElse(probe.getInitialDelaySeconds(), 0);
            int port = number(probe.getTcpSocket().getPort(), container);
            check = new ProbeView(Kind.TCP, port, "", List.of(), timeout, delay == 0 ? 0 : started + delay);
        } else if (probe.getGrpc() != null) {
            String service = Objects.toString(probe.getGrpc().getService(), "");
            check = new ProbeView(Kind.GRPC, probe.getGrpc().getPort(), service, List.of(), timeout, 0);
        }
        // Several passes in a row mean several periods of health, which quick probes would not show.
        return check.port == 0 || Objects.requireNonNullElse(probe.getSuccessThreshold(), 1) > 1 ? KUBELET : check;
    }

    /** What the probes of a pod's containers speak on each port. A request says more than a connection does. */
    static Map<Integer, Protocol> protocols(PodSpec spec) {
        Map<Integer, Protocol> protocols = new HashMap<>();
        ContainerPortView.running(spec)
                .forEach(container -> Stream.of(
                                container.getReadinessProbe(),
                                container.getLivenessProbe(),
                                container.getStartupProbe())
                        .filter(Objects::nonNull)
                        .forEach(probe -> {
                            HTTPGetAction http = probe.getHttpGet();
                            if (http != null && http.getPort() != null) {
                                protocols.put(
                                        number(http.getPort(), container),
                                        "HTTPS".equals(http.getScheme()) ? Protocol.HTTPS : Protocol.HTTP1);
                            } else if (probe.getGrpc() != null
                                    && probe.getGrpc().getPort() != null) {
                                protocols.put(probe.getGrpc().getPort(), Protocol.H2C);
                            } else if (probe.getTcpSocket() != null
                                    && probe.getTcpSocket().getPort() != null) {
                                protocols.putIfAbsent(
                                        number(probe.getTcpSocket().getPort(), container), Protocol.TCP);
                            }
                        }));
        protocols.remove(0);
        return Map.copyOf(protocols);
    }

    private static int number(IntOrString port, Container container) {
        return port.getIntVal() != null
                ? port.getIntVal()
                : container.getPorts().stream()
                        .filter(one ->
                                one.getContainerPort() != null && Objects.equals(port.getStrVal(), one.getName()))
                        .mapToInt(one -> one.getContainerPort())
                        .findFirst()
                        .orElse(0);
    }
}
