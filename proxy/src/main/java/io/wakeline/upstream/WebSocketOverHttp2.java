package io.wakeline.upstream;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.SEC_WEBSOCKET_KEY;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;
import static io.netty.handler.codec.http.HttpHeaderValues.WEBSOCKET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.Http2Headers;
import io.wakeline.exchange.head.RequestHead;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** Turns an HTTP/1.1 client's WebSocket handshake into HTTP/2's, and the answer back (RFC 8441). */
record WebSocketOverHttp2(RequestHead request) {
    /** SETTINGS_ENABLE_CONNECT_PROTOCOL. */
    static final char SETTING = 8;

    /** RFC 6455, 1.3. */
    private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

    static boolean opensWebSocket(RequestHead request) {
        return request.upgrade() != null
                && request.length() == 0
                && request.method().equals(HttpMethod.GET)
                && request.headers().containsValue(UPGRADE, WEBSOCKET, true);
    }

    void offer(Http2Headers head) {
        head.method(HttpMethod.CONNECT.asciiName()).set(Http2Headers.PseudoHeaderName.PROTOCOL.value(), WEBSOCKET);
        head.remove(SEC_WEBSOCKET_KEY);
        head.remove(CONTENT_LENGTH);
    }

    /** Makes a 101 of the app's 2xx. */
    void accept(HttpResponse head) {
        String key = request.headers().get(SEC_WEBSOCKET_KEY, "");
        head.setStatus(HttpResponseStatus.SWITCHING_PROTOCOLS)
                .headers()
                .remove(CONTENT_LENGTH)
                .set("Upgrade", WEBSOCKET)
                .set("Sec-WebSocket-Accept", Base64.getEncoder().encodeToString(sha1(key + KEY_SUFFIX)));
    }

    private static byte[] sha1(String text) {
        try {
            return MessageDigest.getInstance("SHA-1").digest(text.getBytes(ISO_8859_1));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-1", e);
        }
    }
}
