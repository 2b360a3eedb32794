package io.wakeline.exchange;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Date;

/** A whole response that Wakeline writes itself, and that no cache may keep. */
public final class LocalReplyEncoder {
    private final HttpResponse head;
    private final byte[] body;

    public LocalReplyEncoder(int status, String contentType, String text) {
        body = text.getBytes(StandardCharsets.UTF_8);
        head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
        head.headers()
                .set("Date", DateFormatter.format(Date.from(Instant.now())))
                .set("Content-Type", contentType)
                .setInt("Content-Length", body.length)
                .set("Cache-Control", "no-store");
    }

    HttpHeaders headers() {
        return head.headers();
    }

    public void sendTo(ClientSide client) {
        client.respond(head);
        client.send(new DefaultLastHttpContent(Unpooled.wrappedBuffer(body)));
        client.flush();
    }
}
