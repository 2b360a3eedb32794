package io.wakeline.exchange.head;

import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import java.util.List;

/** Turns the head of an instance's response into the one that the client gets. */
public final class ResponseHeadRewriter {
    private ResponseHeadRewriter() {}

    public static void apply(HttpResponse head, long heldNanos) {
        HttpHeaders headers = head.headers();
        int code = head.status().code();
        List<String> upgrade = code == 101 || code == 426 ? headers.getAll(UPGRADE) : List.of();
        HopByHopHeaders.of(headers).removeFrom(headers);
        if (!upgrade.isEmpty()) {
            headers.add("Upgrade", upgrade);
        }
        if (heldNanos > 0) {
            headers.add("Server-Timing", "wakeline-hold;dur=" + Math.round(heldNanos / 1e6));
        }
    }
}
