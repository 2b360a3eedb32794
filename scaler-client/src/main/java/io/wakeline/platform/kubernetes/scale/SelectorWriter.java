package io.wakeline.platform.kubernetes.scale;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.RateLimitedWriter;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Puts Wakeline's key into a Service's selector, and takes it out. Any thread may call. */
public record SelectorWriter(ClusterContext cluster) {
    private static final String KEY_PATH = "/spec/selector/" + WakelineLabels.INTERCEPTED_BY.replace("/", "~1");

    /** It fails if the selector has been removed meanwhile, or the Service replaced. */
    public CompletionStage<ApiClient.Reply> intercept(ServiceView service) {
        return patch(
                service,
                JsonObject.of(
                        "op",
                        "add",
                        "path",
                        KEY_PATH,
                        "value",
                        cluster.installation().name()));
    }

    public CompletionStage<ApiClient.Reply> release(ServiceView service) {
        return patch(service, JsonObject.of("op", "remove", "path", KEY_PATH));
    }

    /** A server-side apply conflicts between the two patches, so the second does not wait for a turn of its own. */
    private CompletionStage<ApiClient.Reply> patch(ServiceView service, JsonObject change) {
        ApiClient api = cluster.api();
        String path = service.ref().path();
        String patch = JsonArray.of(
                        JsonObject.of("op", "test", "path", "/metadata/uid", "value", service.uid()), change)
                .encode();
        return cluster.writes()
                .send(
                        RateLimitedWriter.Lane.SLICE,
                        () -> api.patch(path, "json-patch+json", patch)
                                .thenCompose(reply -> ManagedFieldsCleaner.removal(api, reply)
                                        .map(removal -> api.patch(path, "json-patch+json", removal)
                                                .thenApply(cleaned -> reply))
                                        .orElseGet(() -> CompletableFuture.completedFuture(reply))));
    }
}
