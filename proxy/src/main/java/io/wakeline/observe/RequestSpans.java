package io.wakeline.observe;

import io.netty.handler.codec.http.HttpHeaders;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.resources.Resource;
import io.wakeline.app.RevisionId;
import io.wakeline.exchange.CompletedRequest;
import io.wakeline.exchange.RequestObserver;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.reply.Outcome;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A span for each request, and one within it for the hold. The SDK queues them, and drops what it cannot send. */
final class RequestSpans implements RequestObserver {
    private static final Set<String> METHODS =
            Set.of("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "TRACE", "PATCH");

    private static final TextMapGetter<HttpHeaders> HEADERS = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(HttpHeaders headers) {
            return headers.names();
        }

        @Override
        public @Nullable String get(@Nullable HttpHeaders headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    };

    private final OpenTelemetrySdk sdk;
    private final Tracer tracer;

    private RequestSpans(OpenTelemetrySdk sdk) {
        this.sdk = sdk;
        this.tracer = sdk.getTracer("io.wakeline");
    }

    static RequestObserver start() throws IOException {
        try {
            return new RequestSpans(AutoConfiguredOpenTelemetrySdk.builder()
                    // The specification's default protocol, which is not that of the Java SDK. Baggage passes as it is.
                    .addPropertiesSupplier(() ->
                            Map.of("otel.exporter.otlp.protocol", "http/protobuf", "otel.propagators", "tracecontext"))
                    .addPropertiesCustomizer(
                            given -> Map.of("otel.metrics.exporter", "none", "otel.logs.exporter", "none"))
                    .addPropertiesCustomizer(OtelEnvFilter::usable)
                    .addResourceCustomizer((resource, given) -> named(resource))
                    .disableShutdownHook()
                    .build()
                    .getOpenTelemetrySdk());
        } catch (ConfigurationException | IllegalArgumentException e) {
            throw new IOException("the OTEL_* variables cannot be used: " + e.getMessage(), e);
        }
    }

    private static Resource named(Resource resource) {
        AttributeKey<String> name = AttributeKey.stringKey("service.name");
        return Objects.toString(resource.getAttribute(name)).startsWith("unknown_service")
                ? resource.toBuilder().put(name, "wakeline").build()
                : resource;
    }

    @Override
    public Consumer<CompletedRequest> follow(OutboundHead outbound) {
        RequestHead request = outbound.request();
        ConnectionInfo origin = outbound.origin();
        TextMapPropagator propagator = sdk.getPropagators().getTextMapPropagator();
        Context caller = propagator.extract(Context.root(), request.headers(), HEADERS);
        String method = request.method().name();
        Instant arrived = Instant.now();
        Span span = tracer.spanBuilder(METHODS.contains(method) ? method : "HTTP")
                .setParent(caller)
                .setSpanKind(SpanKind.SERVER)
                .setStartTimestamp(arrived)
                .startSpan();
        Context ours = caller.with(span);
        propagator.inject(ours, outbound, (carrier, name, value) -> outbound.set(name, value));
        if (!span.isRecording()) {
            return completed -> {};
        }
        span.setAttribute("http.request.method", METHODS.contains(method) ? method : "_OTHER")
                .setAttribute("url.scheme", origin.scheme().toString())
                .setAttribute("url.path", truncate(request.path()))
                .setAttribute("server.address", truncate(request.authority().replaceFirst(":\\d*$", "")))
                .setAttribute("network.peer.address", origin.address().toString());
        return completed -> end(span, ours, arrived, completed);
    }

    private static String truncate(String text) {
        return text.substring(0, Math.min(text.length(), 1024));
    }

    private void end(Span span, Context ours, Instant arrived, CompletedRequest completed) {
        if (completed.held() > 0) {
            Instant began = arrived.plusNanos(completed.holdBegan());
            tracer.spanBuilder("hold")
                    .setParent(ours)
                    .setStartTimestamp(began)
                    .startSpan()
                    .end(began.plusNanos(Math.min(completed.held(), completed.total() - completed.holdBegan())));
        }
        RevisionId id = completed.revision();
        if (id != null) {
            span.setAttribute("wakeline.namespace", id.app().namespace())
                    .setAttribute("wakeline.app", id.app().name())
                    .setAttribute("wakeline.revision", id.name());
        }
        if (completed.status() > 0) {
            span.setAttribute("http.response.status_code", completed.status());
        }
        if (completed.status() >= 500 || completed.outcome() == Outcome.STREAM_CUT) {
            span.setStatus(StatusCode.ERROR);
        }
        span.setAttribute("wakeline.outcome", completed.outcome().label()).end(arrived.plusNanos(completed.total()));
    }

    @Override
    public void close() {
        sdk.shutdown().join(3, TimeUnit.SECONDS);
    }
}
