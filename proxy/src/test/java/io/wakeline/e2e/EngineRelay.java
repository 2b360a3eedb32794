package io.wakeline.e2e;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A TCP port that leads to the engine's socket, as a socket proxy does, and that a test can cut. */
final class EngineRelay implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final NetClient client = vertx.createNetClient();
    private final Set<NetSocket> sockets = ConcurrentHashMap.newKeySet();
    private final NetServer server = vertx.createNetServer()
            .connectHandler(this::relay)
            .listen(0, "127.0.0.1")
            .await();
    private volatile boolean open = true;
    private volatile Optional<String> failing = Optional.empty();

    void failReadsOf(Optional<String> container) {
        failing = container;
    }

    String address() {
        return "tcp://127.0.0.1:" + server.actualPort();
    }

    void setOpen(boolean next) {
        open = next;
        sockets.forEach(NetSocket::close);
    }

    private void relay(NetSocket from) {
        if (!open) {
            from.close();
            return;
        }
        sockets.add(from.pause());
        client.connect(SocketAddress.domainSocketAddress(
                        System.getenv("DOCKER_HOST").replace("unix://", "")))
                .onSuccess(to -> {
                    from.handler(request -> {
                                if (failing.filter(id -> request.toString().contains(id + "/json"))
                                        .isPresent()) {
                                    from.end(
                                            Buffer.buffer(
                                                    "HTTP/1.1 500 Error\r\nConnection: close\r\n\r\n{\"message\": \"no such layer\"}"));
                                } else {
                                    to.write(request);
                                }
                            })
                            .closeHandler(closed -> to.close())
                            .resume();
                    to.pipeTo(from);
                });
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
