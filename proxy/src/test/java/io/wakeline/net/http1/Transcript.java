package io.wakeline.net.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.fastpath.FastHeadParser;
import io.wakeline.net.fastpath.Http1Decoder;
import java.util.ArrayList;
import java.util.List;

/** All that a parser makes of some bytes, as text, up to the point at which a connection would stop parsing. */
public final class Transcript {
    public enum Kind {
        REQUESTS,
        RESPONSES,
        RESPONSES_TO_HEAD
    }

    private final ChannelHandlerContext context;
    private final Kind kind;

    public Transcript(Kind kind) {
        EmbeddedChannel channel = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
        channel.config().setAllocator(new UnpooledByteBufAllocator(false, true));
        this.context = channel.pipeline().firstContext();
        this.kind = kind;
    }

    /** By Netty's parser alone. */
    public String byNetty(String input) throws Exception {
        StringBuilder text = new StringBuilder();
        Http1Decoder decoder = new Http1Decoder(kind == Kind.REQUESTS);
        var bytes = Unpooled.wrappedBuffer(input.getBytes(ISO_8859_1));
        for (int before = -1; bytes.isReadable() && bytes.readerIndex() != before; ) {
            before = bytes.readerIndex();
            List<Object> parsed = new ArrayList<>();
            decoder.step(context, bytes, parsed, kind == Kind.RESPONSES_TO_HEAD);
            for (Object next : parsed) {
                if (!note((HttpObject) next, decoder.framing(), text)) {
                    return text.toString();
                }
            }
        }
        return text.toString();
    }

    /** By a reader, which gets the bytes in pieces of the given size. */
    public String byReader(String input, int piece) {
        StringBuilder text = new StringBuilder();
        Http1Reader reader = kind == Kind.REQUESTS ? Http1Reader.ofRequests(context) : Http1Reader.ofResponses(context);
        reader.headOnly(kind == Kind.RESPONSES_TO_HEAD);
        try {
            for (int at = 0; at < input.length(); at += piece) {
                String part = input.substring(at, Math.min(input.length(), at + piece));
                reader.add(context.alloc().buffer().writeBytes(part.getBytes(ISO_8859_1)));
                for (HttpObject next; (next = reader.next()) != null; ) {
                    if (!note(next, reader.framing(), text)) {
                        return text.toString();
                    }
                }
            }
            return text.toString();
        } finally {
            reader.release();
        }
    }

    /** Whether the fast parser takes the first head. */
    public boolean plain(String input) {
        FastHeadParser head = FastHeadParser.of(Unpooled.wrappedBuffer(input.getBytes(ISO_8859_1)));
        return (kind == Kind.REQUESTS ? head.request() : head.response(kind == Kind.RESPONSES_TO_HEAD)) != null;
    }

    private static boolean note(HttpObject next, BodyFraming framing, StringBuilder text) {
        try {
            if (next.decoderResult().isFailure()) {
                text.append("<refused>");
                return false;
            }
            if (next instanceof HttpContent content) {
                text.append(content.content().toString(ISO_8859_1));
                text.append(
                        next instanceof LastHttpContent last
                                ? "<end " + last.trailingHeaders().entries() + ">"
                                : "");
                return true;
            }
            HttpMessage head = (HttpMessage) next;
            Object line = head instanceof HttpRequest request
                    ? List.of(request.method(), request.uri())
                    : ((HttpResponse) head).status();
            text.append(List.of(head.protocolVersion(), line, framing));
            head.headers().forEach(field -> text.append("<" + field.getKey() + "|" + field.getValue() + ">"));
            boolean tunnel =
                    head instanceof HttpResponse response && response.status().code() == 101;
            return !tunnel && framing != BodyFraming.AMBIGUOUS && framing != BodyFraming.UNKNOWN_CODING;
        } finally {
            ReferenceCountUtil.release(next);
        }
    }
}
