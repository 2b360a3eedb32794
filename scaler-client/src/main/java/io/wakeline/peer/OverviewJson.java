package io.wakeline.peer;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.MissingData;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/** The leader's overview as JSON, by the rules of {@link SyncJson}. */
final class OverviewJson {
    private OverviewJson() {}

    static JsonObject write(Overview overview) {
        return new JsonObject()
                .put("leading", overview.leading())
                .put(
                        "revisions",
                        new JsonArray(overview.revisions().stream()
                                .map(OverviewJson::write)
                                .toList()))
                .put(
                        "interceptors",
                        new JsonArray(overview.interceptors().stream()
                                .map(one -> JsonObject.of(
                                        "name", one.name(), "state", one.state().name()))
                                .toList()));
    }

    static Overview read(JsonObject json) {
        return new Overview(
                SyncJson.objects(json.getJsonArray("revisions"))
                        .map(OverviewJson::status)
                        .toList(),
                SyncJson.objects(json.getJsonArray("interceptors"))
                        .map(one -> new InterceptorHealth(
                                Objects.requireNonNull(one.getString("name")),
                                InterceptorHealth.State.valueOf(one.getString("state"))))
                        .toList(),
                json.getBoolean("leading"));
    }

    private static JsonObject write(RevisionStatus status) {
        JsonObject json = new JsonObject()
                .put("id", SyncJson.write(status.id()))
                .put("state", status.state().name())
                .put("weight", status.weight())
                .put("held", status.held())
                .put("inFlight", status.inFlight())
                .put("ready", status.ready())
                .put("desired", status.desired().isPresent() ? status.desired().getAsInt() : null)
                .put("reason", status.reason());
        status.demand().ifPresent(demand -> json.put("demand", write(demand)));
        return json;
    }

    private static JsonObject write(KedaDemand demand) {
        JsonObject json = JsonObject.of("active", demand.active(), "load", demand.load());
        demand.missing().now().ifPresent(why -> json.put("doubtNow", why));
        demand.missing().past().ifPresent(why -> json.put("doubtPast", why));
        return json;
    }

    private static KedaDemand demand(JsonObject json) {
        return new KedaDemand(
                json.getBoolean("active"),
                json.getDouble("load"),
                new MissingData(
                        Optional.ofNullable(json.getString("doubtNow")),
                        Optional.ofNullable(json.getString("doubtPast"))));
    }

    private static RevisionStatus status(JsonObject json) {
        return new RevisionStatus(
                SyncJson.id(json.getString("id")),
                RevisionStatus.State.valueOf(json.getString("state")),
                json.getInteger("weight"),
                json.getInteger("held"),
                json.getInteger("inFlight"),
                json.getInteger("ready"),
                json.getValue("desired") == null ? OptionalInt.empty() : OptionalInt.of(json.getInteger("desired")),
                Objects.requireNonNull(json.getString("reason")),
                Optional.ofNullable(json.getJsonObject("demand")).map(OverviewJson::demand));
    }
}
