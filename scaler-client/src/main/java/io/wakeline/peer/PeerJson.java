package io.wakeline.peer;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.Nulls;
import io.vertx.core.buffer.Buffer;
import io.wakeline.app.RevisionId;
import io.wakeline.scaler.status.Overview;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.ScalerOrders;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;

/**
 * The messages between interceptors, as JSON. Only what has a {@link JsonProperty} is sent, under that name, and an
 * enum is sent as the name of its constant. A reader ignores unknown fields, and throws if one is malformed, or is
 * missing and not an {@code Optional}.
 */
final class PeerJson {
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(1000)
                            .build())
                    .build())
            .changeDefaultVisibility(visibility -> visibility.with(Visibility.NONE))
            .changeDefaultNullHandling(nulls -> nulls.withContentNulls(Nulls.FAIL))
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .withCoercionConfig(String.class, text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail))
            .addModule(new SimpleModule()
                    .addKeySerializer(RevisionId.class, new IdWriter())
                    .addKeyDeserializer(RevisionId.class, new IdReader()))
            .build();

    private record Report(
            @JsonProperty("mark") ReportStamp stamp,
            @JsonProperty("stage") CountsReport.Stage stage,
            @JsonProperty("counts") Map<RevisionId, RevisionCounts> counts,
            @JsonProperty("drains") Map<RevisionId, Drains> drains) {}

    private record Drains(@JsonProperty("inForce") Set<DrainOrder> inForce) {}

    private PeerJson() {}

    /** Jackson inspects a type on first use, which must not eat into the time that the first call is allowed. */
    static void warmUp() {
        for (Class<?> type :
                List.of(ScalerOrders.class, Report.class, OverviewJson.class, SlotRequest.class, SlotLoan.class)) {
            MAPPER.readerFor(type);
            MAPPER.writerFor(type);
        }
    }

    static Buffer write(Object message) {
        return Buffer.buffer(MAPPER.writeValueAsBytes(message));
    }

    static Buffer writeWithNonce(Object message, long nonce) {
        return write(MAPPER.<ObjectNode>valueToTree(message).put("nonce", nonce));
    }

    static Buffer writeReport(CountsReport report) {
        return write(
                new Report(report.stamp(), report.stage(), report.counts(), mapValues(report.drains(), Drains::new)));
    }

    static Buffer writeOverview(Overview overview) {
        return write(OverviewJson.of(overview));
    }

    static ScalerOrders readOrders(Buffer body) {
        return read(body, ScalerOrders.class);
    }

    static CountsReport readReport(Buffer body) {
        Report report = read(body, Report.class);
        for (RevisionCounts one : report.counts().values()) {
            long wokenAgo = one.wokenBy().map(RevisionCounts.Cause::agoNanos).orElse(0L);
            checkCounts(
                    one.held(), one.inFlight(), one.idleNanos().orElse(0), one.arrivals(), one.completions(), wokenAgo);
            one.busy().values().forEach(PeerJson::checkCounts);
        }
        return new CountsReport(
                report.stamp(), report.stage(), report.counts(), mapValues(report.drains(), Drains::inForce));
    }

    static Overview readOverview(Buffer body) {
        return read(body, OverviewJson.class).toOverview();
    }

    static SlotRequest readSlotRequest(Buffer body) {
        SlotRequest request = read(body, SlotRequest.class);
        request.demands().values().forEach(demand -> {
            checkCounts(demand.cap(), demand.waiting(), demand.waitedNanos());
            demand.busy().values().forEach(PeerJson::checkCounts);
        });
        return request;
    }

    static SlotLoan readLoan(Buffer body) {
        SlotLoan loan = read(body, SlotLoan.class);
        loan.slots().values().forEach(byInstance -> byInstance.values().forEach(PeerJson::checkCounts));
        return loan;
    }

    static String writeId(RevisionId id) {
        return id.app() + "/" + id.name();
    }

    static RevisionId readId(String text) {
        String[] parts = text.split("/", 3);
        return RevisionId.of(parts[0], parts[1], parts[2]);
    }

    private static <T> T read(Buffer body, Class<T> type) {
        return Objects.requireNonNull(MAPPER.readValue(body.getBytes(), type));
    }

    /** A negative count would cancel out another interceptor's requests. */
    private static void checkCounts(long... counts) {
        for (long count : counts) {
            if (count < 0) {
                throw new IllegalArgumentException("a count is negative");
            }
        }
    }

    private static <A, B> Map<RevisionId, B> mapValues(Map<RevisionId, A> map, Function<A, B> convert) {
        return map.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, one -> convert.apply(one.getValue())));
    }

    private static final class IdWriter extends ValueSerializer<RevisionId> {
        @Override
        public void serialize(RevisionId id, JsonGenerator json, SerializationContext context) {
            json.writeName(writeId(id));
        }
    }

    private static final class IdReader extends KeyDeserializer {
        @Override
        public RevisionId deserializeKey(String key, DeserializationContext context) {
            return readId(key);
        }
    }
}
