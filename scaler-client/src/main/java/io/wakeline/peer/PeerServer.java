package io.wakeline.peer;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.SocketAddress;
import io.wakeline.app.RevisionId;
import io.wakeline.scaler.status.Overview;
import io.wakeline.slots.LendCall;
import io.wakeline.sync.SyncCall;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The port on which an interceptor answers the others. Nothing is read or done for a call that is not signed. */
public final class PeerServer {
    private final Vertx vertx;
    private final PeerSecret secret;
    private final String self;
    private final Map<String, Function<Buffer, CompletionStage<Buffer>>> calls = new HashMap<>();

    /** The bodies that are still arriving, oldest first, and their bytes in all. Belong to the server's event loop. */
    private final Map<HttpServerRequest, Buffer> arriving = new LinkedHashMap<>();

    private long unverifiedBytes;

    private volatile Supplier<Set<Integer>> openPorts = Set::of;
    private volatile Consumer<RevisionId> wakeNotices = id -> {};

    /**
     * Makes the server.
     *
     * @param latest the last round's overview, for a caller that needs no new one
     * @param activity that of one app, or of all if the name is empty
     */
    public PeerServer(
            Vertx vertx,
            PeerSecret secret,
            String self,
            SyncCall interceptor,
            LendCall lender,
            Supplier<CompletionStage<Overview>> overview,
            Supplier<Optional<Overview>> latest,
            Function<String, CompletionStage<JsonObject>> activity) {
        this.vertx = vertx;
        this.secret = secret;
        this.self = self;
        PeerJson.warmUp();
        calls.put(
                PeerProtocol.SYNC,
                body -> interceptor.sync(PeerJson.readOrders(body)).thenApply(PeerJson::writeReport));
        calls.put(
                PeerProtocol.LEND,
                body -> lender.lend(PeerJson.readSlotRequest(body)).thenApply(PeerJson::write));
        calls.put(
                PeerProtocol.ACTIVITY,
                body -> activity.apply(body.toJsonObject().getString("app", "")).thenApply(JsonObject::toBuffer));
        calls.put(PeerProtocol.OVERVIEW, body -> {
            Optional<Overview> recent =
                    body.toJsonObject().getBoolean("recent", false) ? latest.get() : Optional.empty();
            return recent.map(CompletableFuture::completedStage)
                    .orElseGet(overview)
                    .thenApply(PeerJson::writeOverview);
        });
        calls.put(
                PeerProtocol.PORTS,
                body -> CompletableFuture.completedFuture(
                        JsonObject.of("ports", List.copyOf(openPorts.get())).toBuffer()));
        calls.put(PeerProtocol.WAKE_NOTICE, body -> {
            body.toJsonObject()
                    .getJsonArray("revisions")
                    .forEach(id -> wakeNotices.accept(PeerJson.readId((String) id)));
            return CompletableFuture.completedFuture(Buffer.buffer("{}"));
        });
    }

    /** Passes on each revision for which another interceptor says that it holds a request. */
    public void onWakeNotice(Consumer<RevisionId> listener) {
        wakeNotices = listener;
    }

    /** Tells the leader which of the Services' ports this interceptor listens on. */
    public void reportPorts(Supplier<Set<Integer>> open) {
        openPorts = open;
    }

    public InetSocketAddress bind(InetSocketAddress address) {
        int port = vertx.createHttpServer(
                        new HttpServerOptions().setIdleTimeout(60).setHttp2ClearTextEnabled(false))
                .requestHandler(this::receive)
                .exceptionHandler(callersFault -> {})
                .listen(SocketAddress.inetSocketAddress(address))
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        return new InetSocketAddress(address.getAddress(), port);
    }

    private void receive(HttpServerRequest request) {
        String signature = Objects.toString(request.getHeader(PeerProtocol.SIGNATURE), "");
        if (signature.isEmpty()) {
            refuse(request, 401, "calls between interceptors are signed with the shared secret");
            return;
        }
        Buffer body = Buffer.buffer();
        arriving.put(request, body);
        request.handler(piece -> {
            unverifiedBytes += piece.length();
            body.appendBuffer(piece);
            // A genuine call arrives in milliseconds, so the oldest goes: a stalled one cannot keep the others out.
            while (unverifiedBytes > PeerProtocol.MAX_BYTES) {
                HttpServerRequest oldest = arriving.keySet().iterator().next();
                release(oldest);
                oldest.handler(null).connection().close();
            }
        });
        request.end().onComplete(ended -> {
            if (release(request) && ended.succeeded()) {
                answer(request, signature, body);
            }
        });
    }

    private boolean release(HttpServerRequest request) {
        Buffer body = arriving.remove(request);
        unverifiedBytes -= body == null ? 0 : body.length();
        return body != null;
    }

    private void answer(HttpServerRequest request, String signature, Buffer body) {
        String path = String.valueOf(request.path());
        Function<Buffer, CompletionStage<Buffer>> call = calls.get(path);
        // The name is signed too, so a call for a pod that is gone is not answered by the next one at its address.
        if (!secret.accepts(signature, self + path, body.getBytes())) {
            refuse(request, 401, "the signature is not by this interceptor's secret, or is meant for another pod");
        } else if (call == null) {
            refuse(request, 404, "this release does not know that call");
        } else {
            Future.succeededFuture(body)
                    .compose(bytes -> Future.fromCompletionStage(call.apply(bytes), vertx.getOrCreateContext()))
                    .onComplete(
                            reply -> request.response()
                                    .putHeader(PeerProtocol.SIGNATURE, secret.sign(signature, reply.getBytes()))
                                    .end(reply),
                            failure -> refuse(request, 400, "the call is malformed"));
        }
    }

    private static void refuse(HttpServerRequest request, int code, String why) {
        request.response().setStatusCode(code).putHeader("Connection", "close").end(why + "\n");
    }
}
