package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Java's own WebSocket client. */
final class WebSocketClient implements WebSocket.Listener {
    private final BlockingQueue<String> received = new LinkedBlockingQueue<>();
    private final WebSocket socket;

    WebSocketClient(Wakeline wakeline) {
        socket = HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()
                .newWebSocketBuilder()
                .connectTimeout(Waits.LIMIT)
                .buildAsync(URI.create("ws://127.0.0.1:" + wakeline.port() + "/chat"), this)
                .join();
    }

    void assertEchoes(String text) throws InterruptedException {
        socket.sendText(text, true).join();
        assertThat(next(Waits.LIMIT)).isEqualTo(text);
    }

    void assertClosesCleanly() throws InterruptedException {
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        assertThat(next(Waits.LIMIT)).isEqualTo("closed 1000");
    }

    /** The next message, {@code "closed CODE"} or {@code "broken"}; null if nothing comes in this time. */
    String next(Duration wait) throws InterruptedException {
        return received.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
        received.add(text.toString());
        return WebSocket.Listener.super.onText(from, text, last);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
        received.add(code == 1006 ? "broken" : "closed " + code);
        return WebSocket.Listener.super.onClose(from, code, reason);
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        received.add("broken");
    }
}
