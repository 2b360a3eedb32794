package io.wakeline.cli;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "make-secret", description = "Create the Secret NAME-peer with a random value, unless it exists.")
final class MakeSecretCommand implements Callable<Integer> {
    @Mixin
    ClusterFlags flags = new ClusterFlags();

    @Override
    public Integer call() throws IOException {
        ClusterContext cluster = flags.connect();
        String name = cluster.installation().name() + "-peer";
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        JsonObject data = JsonObject.of("secret", HexFormat.of().formatHex(random));
        JsonObject secret = JsonObject.of("metadata", JsonObject.of("name", name), "stringData", data);
        try {
            ApiClient.Reply reply = cluster.api()
                    .create("/api/v1/namespaces/" + cluster.installation().namespace() + "/secrets", secret)
                    .toCompletableFuture()
                    .join();
            if (reply.code() != 409) {
                reply.orFail();
            }
            System.out.println("The Secret " + name + (reply.ok() ? " was created" : " exists already"));
            return 0;
        } catch (CompletionException e) {
            throw new IOException("cannot create the Secret " + name + ": " + ApiClient.explain(e), e);
        }
    }
}
