package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;
import java.util.List;

/** Netty's HTTP/1 parser, driven by an {@code Http1Reader} and not by a pipeline. */
public final class Http1Decoder extends HttpObjectDecoder {
    /** Stands for bytes that do not begin with a status line. */
    public static final class NoResponse extends DefaultHttpResponse {
        NoResponse() {
            super(HttpVersion.HTTP_1_1, HttpResponseStatus.BAD_GATEWAY);
        }
    }

    private static final HttpVersion[] VERSIONS = {HttpVersion.HTTP_1_1, HttpVersion.HTTP_1_0};

    private static final HttpDecoderConfig OF_REQUESTS = HeadLimits.decoderConfig();

    /** {@link ResponseNormalizer} sees to what this lets through. */
    private static final HttpDecoderConfig OF_RESPONSES = HeadLimits.decoderConfig()
            .setStrictLineParsing(false)
            .setAllowDuplicateContentLengths(true)
            .setUseRfc9112TransferEncoding(false)
            .setHeadersFactory(DefaultHttpHeadersFactory.headersFactory().withValueValidation(false));

    private final boolean requests;
    private final HeaderCounter counter = new HeaderCounter();
    private BodyFraming framing = BodyFraming.NONE;
    private boolean headOnly;
    private HttpVersion responseVersion = HttpVersion.HTTP_1_1;

    public Http1Decoder(boolean requests) {
        super(requests ? OF_REQUESTS : OF_RESPONSES);
        this.requests = requests;
    }

    /** {@code headOnly} says that a response answers a HEAD. */
    public void step(ChannelHandlerContext context, ByteBuf in, List<Object> out, boolean headOnly) throws Exception {
        this.headOnly = headOnly;
        decode(context, in, out);
    }

    public BodyFraming framing() {
        return framing;
    }

    /** How many fields of the current head, or of its trailers, have been parsed. */
    public int fields() {
        return counter.fields();
    }

    @Override
    protected boolean isDecodingRequest() {
        return requests;
    }

    @Override
    protected HttpMessage createMessage(String[] line) {
        counter.reset();
        if (requests) {
            return new DefaultHttpRequest(
                    version(line[2]), HttpMethod.valueOf(line[0]), line[1], headersFactory.newHeaders(), false);
        }
        int code = line[1].length() == 3 ? Integer.parseInt(line[1]) : 0;
        if (code < 100) {
            throw new IllegalArgumentException("invalid status line");
        }
        responseVersion = laterMinorVersion(line[0]) ? HttpVersion.HTTP_1_1 : version(line[0]);
        // 1.1 until the head is whole, since in HTTP/1.0 Netty takes the first of several lengths unchecked.
        return new DefaultHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(code, ResponseNormalizer.clean(line[2])),
                headersFactory);
    }

    /** RFC 9110, 2.5. */
    private static boolean laterMinorVersion(String text) {
        return text.length() == 8 && text.startsWith("HTTP/1.") && text.charAt(7) > '1' && text.charAt(7) <= '9';
    }

    private static HttpVersion version(String text) {
        for (HttpVersion version : VERSIONS) {
            if (version.text().equals(text)) {
                return version;
            }
        }
        throw new IllegalArgumentException("the version is neither HTTP/1.0 nor HTTP/1.1");
    }

    @Override
    protected HttpMessage createInvalidMessage() {
        return requests ? new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/") : new NoResponse();
    }

    @Override
    protected AsciiString splitHeaderName(byte[] bytes, int start, int length) {
        if (!requests && counter.fields() == 0 && (bytes[start] == ' ' || bytes[start] == '\t')) {
            return counter.count(ResponseNormalizer.INDENTED);
        }
        // In a response, Netty ends a name at a blank and skips whatever else comes before the colon, if there is one.
        int next = start + length;
        while (next < bytes.length && (bytes[next] == ' ' || bytes[next] == '\t')) {
            next++;
        }
        if (next == bytes.length || bytes[next] != ':') {
            throw new IllegalArgumentException("no colon follows a field's name");
        }
        return counter.count(super.splitHeaderName(bytes, start, length));
    }

    /** Called once a head is whole. Netty alone would give a body to some WebSocket drafts that declare none. */
    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage head) {
        if (requests) {
            framing = counter.framing(head);
        } else {
            framing = ResponseNormalizer.frame(head.setProtocolVersion(responseVersion), counter.codings());
            ResponseNormalizer.cleanFields(head.headers());
            if (framing == BodyFraming.CHUNKED) {
                clearContentLength();
            }
        }
        counter.reset(); // Trailers have a count of their own.
        if (head instanceof HttpResponse response) {
            int code = response.status().code();
            if (headOnly || code < 200 || code == 204 || code == 304) {
                framing = BodyFraming.LENGTH;
                return true;
            }
            return false;
        }
        return framing == BodyFraming.NONE;
    }
}
