package io.wakeline.peer;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.RevisionId;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.RevisionOrder;
import io.wakeline.sync.ScalerOrders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The messages between interceptors, as JSON. A reader ignores fields that it does not know, so a release may add
 * some; anything else needs a new version in the path, served beside this one. Readers throw on what is malformed.
 */
final class SyncJson {
    static final String SYNC = "/v1/sync";
    static final String OVERVIEW = "/v1/overview";
    static final String ACTIVITY = "/v1/activity";
    static final String KNOCK = "/v1/knock";
    static final String SIGNATURE = "Wakeline-Signature";

    /** A report on 10,000 busy revisions takes about 2 MiB. */
    static final int MOST_BYTES = 16 << 20;

    private SyncJson() {}

    static JsonObject write(ScalerOrders orders) {
        return new JsonObject()
                .put("epoch", orders.epoch())
                .put("round", orders.round())
                .put("since", orders.since().map(SyncJson::write).orElse(null))
                .put(
                        "revisions",
                        write(
                                orders.revisions(),
                                order -> new JsonObject()
                                        .put(
                                                "drain",
                                                order.drain()
                                                        .map(SyncJson::write)
                                                        .orElse(null))
                                        .put("kept", write(order.kept()))
                                        .put("refuseNanos", order.refuseNanos())));
    }

    static ScalerOrders orders(JsonObject json) {
        return new ScalerOrders(
                json.getLong("epoch"),
                json.getLong("round"),
                read(
                        json.getJsonObject("revisions"),
                        order -> new RevisionOrder(
                                Optional.ofNullable(order.getJsonObject("drain"))
                                        .map(SyncJson::drain),
                                drains(order.getJsonArray("kept")),
                                order.getLong("refuseNanos"))),
                Optional.ofNullable(json.getJsonObject("since")).map(SyncJson::stamp));
    }

    static JsonObject write(CountsReport report) {
        return new JsonObject()
                .put("mark", write(report.stamp()))
                .put("stage", report.stage().name())
                .put("counts", write(report.counts(), SyncJson::write))
                .put("drains", write(report.drains(), some -> JsonObject.of("inForce", write(some))));
    }

    static CountsReport report(JsonObject json) {
        return new CountsReport(
                stamp(json.getJsonObject("mark")),
                CountsReport.Stage.valueOf(json.getString("stage")),
                read(json.getJsonObject("counts"), SyncJson::counts),
                read(json.getJsonObject("drains"), some -> drains(some.getJsonArray("inForce"))));
    }

    private static JsonObject write(RevisionCounts counts) {
        JsonObject json = new JsonObject();
        counts.wokenBy()
                .ifPresent(cause ->
                        json.put("wokenBy", JsonObject.of("request", cause.request(), "agoNanos", cause.agoNanos())));
        return json.put("held", counts.held())
                .put("inFlight", counts.inFlight())
                .put(
                        "idleNanos",
                        counts.idleNanos().isPresent() ? counts.idleNanos().getAsLong() : null)
                .put("arrivals", counts.arrivals())
                .put("completions", counts.completions())
                .put("heldNanos", counts.heldNanos())
                .put("inFlightNanos", counts.inFlightNanos())
                .put("busy", writeByInstance(counts.busy()));
    }

    private static RevisionCounts counts(JsonObject json) {

        return new RevisionCounts(
                Math.toIntExact(count(json, "held")),
                Math.toIntExact(count(json, "inFlight")),
                json.getValue("idleNanos") == null ? OptionalLong.empty() : OptionalLong.of(count(json, "idleNanos")),
                count(json, "arrivals"),
                count(json, "completions"),
                json.getLong("heldNanos"),
                json.getLong("inFlightNanos"),
                byInstance(json.getJsonObject("busy")),
                Optional.ofNullable(json.getJsonObject("wokenBy"))
                        .map(cause -> new RevisionCounts.Cause(
                                Objects.requireNonNull(cause.getString("request")), count(cause, "agoNanos"))));
    }

    static JsonObject writeByInstance(Map<String, Integer> counts) {
        return new JsonObject(new HashMap<String, Object>(counts));
    }

    static Map<String, Integer> byInstance(JsonObject json) {
        return json.fieldNames().stream().collect(Collectors.toMap(id -> id, id -> Math.toIntExact(count(json, id))));
    }

    /** A negative count would cancel out another interceptor's requests. */
    static long count(JsonObject json, String field) {
        long value = json.getLong(field);
        if (value < 0) {
            throw new IllegalArgumentException(field + " is negative");
        }
        return value;
    }

    private static JsonObject write(ReportStamp stamp) {
        return JsonObject.of("process", stamp.process(), "nanos", stamp.nanos());
    }

    private static ReportStamp stamp(JsonObject json) {
        return new ReportStamp(Objects.requireNonNull(json.getString("process")), json.getLong("nanos"));
    }

    private static JsonObject write(DrainOrder drain) {
        return JsonObject.of(
                "epoch",
                drain.epoch(),
                "serial",
                drain.serial(),
                "version",
                drain.version(),
                "whole",
                drain.whole(),
                "instances",
                new JsonArray(List.copyOf(drain.instances())));
    }

    private static DrainOrder drain(JsonObject json) {
        Set<String> instances =
                json.getJsonArray("instances").stream().map(String.class::cast).collect(Collectors.toUnmodifiableSet());
        return new DrainOrder(
                json.getLong("epoch"),
                json.getLong("serial"),
                json.getLong("version"),
                json.getBoolean("whole"),
                instances);
    }

    private static JsonArray write(Set<DrainOrder> drains) {
        return new JsonArray(drains.stream().map(SyncJson::write).toList());
    }

    private static Set<DrainOrder> drains(JsonArray json) {
        return objects(json).map(SyncJson::drain).collect(Collectors.toUnmodifiableSet());
    }

    static Stream<JsonObject> objects(JsonArray json) {
        return json.stream().map(JsonObject.class::cast);
    }

    static String write(RevisionId id) {
        return id.app() + "/" + id.name();
    }

    static RevisionId id(String text) {
        String[] parts = text.split("/", 3);
        return RevisionId.of(parts[0], parts[1], parts[2]);
    }

    static <T> JsonObject write(Map<RevisionId, T> byRevision, Function<T, JsonObject> writer) {
        JsonObject json = new JsonObject();
        byRevision.forEach((id, value) -> json.put(write(id), writer.apply(value)));
        return json;
    }

    static <T> Map<RevisionId, T> read(JsonObject json, Function<JsonObject, T> reader) {
        return json.fieldNames().stream()
                .collect(Collectors.toMap(SyncJson::id, id -> reader.apply(json.getJsonObject(id))));
    }
}
