package io.wakeline.upstream;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.net.fastpath.FlatHeaders;
import io.wakeline.net.http1.Http1Writer;

/** Writes a request's head as an ordinary HTTP/1.1 client would, whichever protocol it came in. */
final class Http1RequestWriter {
    private Http1RequestWriter() {}

    static void write(OutboundHead outbound, boolean lastOnConnection, Http1Writer writer) {
        RequestHead request = outbound.request();
        writer.text(request.method().asciiName()).text(" ").text(outbound.target());
        writer.text(" HTTP/1.1").endLine();
        if (outbound.fromHttp2()) {
            outbound.fields(writer::capitalisedField);
        } else if (request.headers() instanceof FlatHeaders flat) {
            outbound.fields((doubtful, passes) -> writer.fields(flat, doubtful, passes), writer::field);
        } else {
            outbound.fields(writer::field);
        }
        long length = outbound.length();
        if ((length > 0 || (length == 0 && expectsBody(request.method())))
                && !request.headers().contains(HttpHeaderNames.CONTENT_LENGTH)) {
            writer.field("Content-Length", length == 0 ? "0" : Long.toString(length));
        }
        if (request.upgrade() != null) {
            writer.field("Upgrade", request.upgrade());
            writer.field("Connection", "Upgrade");
        } else if (outbound.offersTrailers()) {
            writer.field("Connection", lastOnConnection ? "close, TE" : "TE");
        } else if (lastOnConnection) {
            writer.field("Connection", "close");
        }
        writer.endHead(length == RequestHead.UNKNOWN_LENGTH);
    }

    /** Servers answer these with 411 if they state no length (RFC 9110, 8.6). */
    private static boolean expectsBody(HttpMethod method) {
        return method.equals(HttpMethod.POST) || method.equals(HttpMethod.PUT) || method.equals(HttpMethod.PATCH);
    }
}
