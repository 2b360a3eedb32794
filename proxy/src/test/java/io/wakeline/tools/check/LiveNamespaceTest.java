package io.wakeline.tools.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiveNamespaceTest {
    private static final String APPS = "/apis/apps/v1/namespaces/shop/";
    private static final String GATEWAY = "/apis/gateway.networking.k8s.io";
    private static final String PAGE = "?limit=200";
    private static final String WEB = """
            {"metadata": {"name": "web", "namespace": "shop"}, "spec": {"replicas": 2, "template": {
              "metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app"}]}}}}""";
    private static final String SERVICE = """
            {"metadata": {"name": "web", "namespace": "shop"}, "spec": {
              "selector": {"app": "web", "wakeline.io/intercepted-by": "wakeline"}, "ports": [{"name": "http", "port": 80}]}}""";
    private static final String ROUTE = """
            {"metadata": {"name": "a", "namespace": "edge"},
              "spec": {"rules": [{"backendRefs": [{"name": "web", "namespace": "shop", "port": 80}]}]},
              "status": {"parents": [{"conditions": [{"type": "ResolvedRefs", "status": "True"}]}]}}""";

    /** What the API server answers, by path. It has nothing else. */
    private final Map<String, ApiClient.Reply> replies = new HashMap<>();

    LiveNamespaceTest() {
        answer("/api/v1/namespaces/shop", """
                {"metadata": {"name": "shop", "annotations": {"wakeline.io/max-held": "7"}}}""");
        list(APPS + "deployments", WEB);
        list(APPS + "statefulsets", "");
        list("/api/v1/namespaces/shop/services", SERVICE);
        list("/apis/networking.k8s.io/v1/namespaces/shop/ingresses", "");
        list("/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers", "");
    }

    @Test
    void aNamespaceIsReadInPagesAndItsObjectsAreNamed() throws Exception {
        answer(APPS + "deployments" + PAGE, "{\"metadata\": {\"continue\": \"a+b\"}, \"items\": [" + WEB + "]}");
        answer(APPS + "deployments" + PAGE + "&continue=a%2Bb", "{\"items\": [" + WEB.replace("web", "api") + "]}");
        install(GATEWAY, "HTTPRoute", "httproutes");
        list(GATEWAY + "/v1/httproutes", ROUTE);

        assertThat(report())
                .contains("max-held 7\n", "Deployment web 2 replicas", "Deployment api 2 replicas")
                .contains("an entry by HTTPRoute edge/a; taken over already")
                .contains("0 warnings, 0 mistakes");
    }

    @Test
    void anOptionalKindThatIsRefusedSaysWhatWasNotChecked() throws Exception {
        install(GATEWAY, "HTTPRoute", "httproutes");
        refuse(GATEWAY + "/v1/httproutes" + PAGE);
        list(GATEWAY + "/v1/namespaces/shop/httproutes", "");
        install("/apis/networking.k8s.io", "NetworkPolicy", "networkpolicies");
        refuse("/apis/networking.k8s.io/v1/namespaces/shop/networkpolicies" + PAGE);
        refuse("/api/v1/namespaces/wakeline");

        assertThat(report())
                .contains("you may not list httproutes.gateway.networking.k8s.io in other namespaces")
                .contains("so it was not checked whether a NetworkPolicy shuts Wakeline out")
                .doesNotContain("grpcroutes");
    }

    @Test
    void aListedKindHasTheSizeAndThePodsOfItsScale() throws Exception {
        list(APPS + "deployments", "");
        install("/apis/a.io", "Db", "dbs", "dbs/scale");
        install("/apis/b.io", "Cache", "caches");
        list(
                "/apis/a.io/v1/namespaces/shop/dbs",
                "{\"metadata\": {\"name\": \"main\", \"namespace\": \"shop\"}, \"spec\": {\"size\": 3}}");
        answer("/apis/a.io/v1/namespaces/shop/dbs/main/scale", """
                {"metadata": {"resourceVersion": "1"}, "spec": {"replicas": 3}, "status": {"selector": "app=web"}}""");

        assertThat(report("dbs.a.io", "caches.b.io", "queues.c.io"))
                .contains("Db main 3 replicas", "Service web 80 HTTP to main")
                .contains("caches.b.io has no /scale", "the cluster has no namespaced kind queues.c.io");
    }

    @Test
    void whatStopsTheCheckIsNamed() {
        refuse(APPS + "statefulsets" + PAGE);
        assertThatThrownBy(this::report)
                .hasMessage("cannot list statefulsets.apps in shop: the API server answered 403: forbidden");

        replies.clear();
        assertThatThrownBy(this::report).hasMessage("the cluster has no namespace shop");

        assertThatThrownBy(() -> LiveNamespace.read(
                        path -> CompletableFuture.failedFuture(new IOException("Connection refused")),
                        "shop",
                        Charts.options(false)))
                .hasMessage("cannot reach the cluster to read the namespace shop: Connection refused");
    }

    private void install(String group, String kind, String... resources) {
        String version = group.substring("/apis/".length()) + "/v1";
        answer(
                group,
                JsonObject.of("versions", JsonArray.of(JsonObject.of("groupVersion", version)))
                        .encode());
        JsonArray all = new JsonArray();
        Stream.of(resources).forEach(name -> all.add(JsonObject.of("name", name, "kind", kind, "namespaced", true)));
        answer(group + "/v1", JsonObject.of("resources", all).encode());
    }

    private void list(String path, String items) {
        answer(path + PAGE, "{\"items\": [" + items + "]}");
    }

    private void answer(String path, String body) {
        replies.put(path, new ApiClient.Reply(200, body, Duration.ZERO));
    }

    private void refuse(String path) {
        replies.put(path, new ApiClient.Reply(403, "forbidden", Duration.ZERO));
    }

    private String report(String... kinds) throws IOException {
        CheckOptions options = Charts.options(false, kinds);
        ApiClient.Reply absent = new ApiClient.Reply(404, "", Duration.ZERO);
        LiveNamespace live = LiveNamespace.read(
                path -> CompletableFuture.completedFuture(replies.getOrDefault(path, absent)), "shop", options);
        return Charts.words(ManifestCheck.of(live, options));
    }
}
