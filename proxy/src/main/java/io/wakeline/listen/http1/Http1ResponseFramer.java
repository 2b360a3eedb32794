package io.wakeline.listen.http1;

import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.wakeline.net.fastpath.KeepAlive;
import io.wakeline.net.http1.Http1Writer;

/** Frames the response to one HTTP/1 request, and works out whether the connection can go on after it. */
final class Http1ResponseFramer {
    /** How every response starts, so it can be sent before the response is known. */
    private static final String PREFIX = "HTTP/1.1 ";

    private static final String USUAL_LINE = PREFIX + "200 OK\r\n";

    private final Http1Writer writer;
    private final boolean http10;
    private final boolean headOnly;
    private boolean keepAlive;
    private int prefixSent;
    private boolean begun;
    private boolean bodiless;
    private boolean endsWithClose;

    Http1ResponseFramer(Http1Writer writer, HttpRequest request) {
        this.writer = writer;
        this.http10 = request.protocolVersion().minorVersion() == 0;
        this.headOnly = request.method().equals(HttpMethod.HEAD);
        this.keepAlive = KeepAlive.isWanted(request);
    }

    /** Sends one more byte of the prefix, if any is left. A client that has closed its socket then resets. */
    boolean sendPrefixByte() {
        if (begun || prefixSent == PREFIX.length()) {
            return false;
        }
        writer.text(PREFIX.substring(prefixSent, ++prefixSent)).flush();
        return true;
    }

    void interim(HttpResponse head) {
        if (!http10) {
            start(head);
            writer.endHead(false);
        }
    }

    void begin(HttpResponse head, boolean mayKeepAlive) {
        int code = head.status().code();
        begun = true;
        bodiless = (headOnly && code != 101) || code == 204 || code == 304;
        boolean unknownLength = !bodiless && !head.headers().contains(HttpHeaderNames.CONTENT_LENGTH);
        endsWithClose = code == 101 || (unknownLength && http10);
        keepAlive &= mayKeepAlive && !endsWithClose;
        start(head);
        if (head.headers().contains(HttpHeaderNames.UPGRADE)) {
            writer.field("Connection", "Upgrade");
        }
        if (code != 101 && keepAlive == http10) {
            writer.field("Connection", keepAlive ? "keep-alive" : "close");
        }
        writer.endHead(unknownLength && !endsWithClose);
    }

    private void start(HttpResponse head) {
        if (prefixSent == 0
                && head.status().reasonPhrase().equals("OK")
                && head.status().code() == 200) {
            writer.text(USUAL_LINE);
        } else {
            writer.text(PREFIX.substring(prefixSent)).text(head.status().codeAsText());
            writer.text(" ").text(head.status().reasonPhrase()).endLine();
        }
        writer.fields(head.headers());
        prefixSent = 0;
    }

    void body(HttpContent content) {
        if (bodiless) {
            content.release();
        } else {
            writer.body(content);
        }
    }

    boolean begun() {
        return begun;
    }

    boolean endsWithClose() {
        return endsWithClose;
    }

    boolean keepAlive() {
        return keepAlive;
    }
}
