package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.Protocol;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells whether the port of a Service with a selector carries HTTP. Nothing is guessed from traffic. */
final class PortProtocols {
    /** Such as http, http-metrics, admin-http, grpc-api, web and metrics. */
    private static final Pattern HTTP_NAME = Pattern.compile("(.*-)?(http2?|h2c|grpc)(-.*)?|web|(.*-)?metrics");

    private static final Pattern OTHER_NAME = Pattern.compile("(.*-)?(https|grpcs|tls|ssl|secure)(-.*)?|tcp(-.*)?");

    private PortProtocols() {}

    /** {@code HTTP1} for HTTP of any version without TLS, and otherwise {@code TCP}. */
    static Protocol of(ServiceView.Port port, ScaleTarget.Declared workload) {
        int number = ContainerPortView.resolve(port.target(), workload.ports()).orElse(0);
        Protocol probed = workload.probes().getOrDefault(number, Protocol.TCP);
        String written = workload.annotations()
                .getOrDefault(Keys.PROTOCOL.name(), "")
                .strip()
                .toLowerCase(Locale.ROOT);
        if (probed == Protocol.HTTPS || written.equals("https")) {
            return Protocol.TCP;
        }
        if (port.protocol().isPresent() || !written.isEmpty()) {
            boolean http = port.protocol().isPresent() ? !port.opaque() : !written.equals("tcp");
            return http ? Protocol.HTTP1 : Protocol.TCP;
        }
        List<String> names = Stream.concat(
                        Stream.of(port.name()),
                        workload.ports().stream()
                                .filter(one -> one.number() == number)
                                .map(ContainerPortView::name))
                .toList();
        boolean named = names.stream().anyMatch(HTTP_NAME.asMatchPredicate())
                && names.stream().noneMatch(OTHER_NAME.asMatchPredicate());
        return named || probed != Protocol.TCP ? Protocol.HTTP1 : Protocol.TCP;
    }
}
