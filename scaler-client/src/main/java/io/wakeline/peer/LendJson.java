package io.wakeline.peer;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.slots.SlotDemand;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import java.util.Objects;

/** Statements and loans as JSON, by the rules of {@link SyncJson}. */
final class LendJson {
    static final String PATH = "/v1/lend";

    private LendJson() {}

    static JsonObject write(SlotRequest slotRequest) {
        return JsonObject.of(
                "borrower",
                slotRequest.borrower(),
                "serial",
                slotRequest.serial(),
                "needs",
                SyncJson.write(slotRequest.demands(), LendJson::write));
    }

    static SlotRequest slotRequest(JsonObject json) {
        return new SlotRequest(
                Objects.requireNonNull(json.getString("borrower")),
                json.getLong("serial"),
                SyncJson.read(json.getJsonObject("needs"), LendJson::demand));
    }

    static JsonObject write(SlotLoan loan) {
        return JsonObject.of("slots", SyncJson.write(loan.slots(), SyncJson::writeByInstance));
    }

    static SlotLoan loan(JsonObject json) {
        return new SlotLoan(SyncJson.read(json.getJsonObject("slots"), SyncJson::byInstance));
    }

    private static JsonObject write(SlotDemand demand) {
        return new JsonObject()
                .put("cap", demand.cap())
                .put("busy", SyncJson.writeByInstance(demand.busy()))
                .put("waiting", demand.waiting())
                .put("waitedNanos", demand.waitedNanos())
                .put("usable", new JsonArray(demand.usable()));
    }

    private static SlotDemand demand(JsonObject json) {
        return new SlotDemand(
                Math.toIntExact(SyncJson.count(json, "cap")),
                SyncJson.byInstance(json.getJsonObject("busy")),
                Math.toIntExact(SyncJson.count(json, "waiting")),
                SyncJson.count(json, "waitedNanos"),
                json.getJsonArray("usable").stream().map(String.class::cast).toList());
    }
}
