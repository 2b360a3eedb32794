package io.wakeline.net.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMessageDecoderResult;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.wakeline.net.HeadLimits;
import io.wakeline.net.fastpath.FlatHeaders;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class Http1ReaderTest {
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);
    private final Http1Reader reader;

    Http1ReaderTest() {
        EmbeddedChannel channel = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
        channel.config().setAllocator(allocator);
        reader = Http1Reader.ofRequests(channel.pipeline().firstContext());
    }

    @AfterEach
    void release() {
        reader.release();
        assertThat(used()).isZero();
    }

    @Test
    void readsThatEachEndInTheMiddleOfALineDoNotPileUp() {
        read("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4");
        for (int i = 0; i < 1000; i++) {
            read("00\r\n" + "x".repeat(0x400) + "\r\n4");
        }

        assertThat(used()).isLessThan(8 * 1024);
    }

    @Test
    void anUnfinishedHeadOrTrailerCountsUntilItIsWhole() {
        String fields = "a: b\r\n".repeat(100) + "long: " + "v".repeat(15_000) + "\r\nopen: " + "v".repeat(15_000);

        for (String start : List.of("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n", "0\r\n")) {
            read(start + fields);
            assertThat(reader.keptBytes()).isGreaterThan(fields.length() + 100 * HeadLimits.FIELD_OVERHEAD_BYTES);
            read("\r\n\r\n");
            assertThat(reader.keptBytes()).isZero();
        }
    }

    @Test
    void aLongChunkLineCountsUntilItsBodyEndsAndLongDataDoesNot() {
        read("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4000\r\n" + "x".repeat(0x4000) + "\r\n");
        assertThat(reader.keptBytes()).isLessThan(100);
        read("1;" + "e".repeat(15_000) + "\r\nx\r\n");
        assertThat(reader.keptBytes()).isGreaterThan(15_000);
        read("0\r\n\r\n");
        assertThat(reader.keptBytes()).isZero();
    }

    @Test
    void plainHeadsSpareNettysParserEvenAfterOneThatNeededIt() {
        String plain = "GET / HTTP/1.1\r\nCookie: a=b\r\n\r\n";
        String folded = "GET / HTTP/1.1\r\nCookie: a=b;\r\n c=d\r\n\r\n";
        List<String> heads = List.of(plain, folded, plain);
        reader.add(allocator.buffer().writeBytes(String.join("", heads).getBytes(ISO_8859_1)));

        for (String sent : heads) {
            HttpMessage head = (HttpMessage) reader.next();
            assertThat(head.decoderResult() instanceof HttpMessageDecoderResult)
                    .as("parsed by Netty")
                    .isEqualTo(sent.equals(folded));
            assertThat(reader.headBytes()).isEqualTo(sent.length());
            // An AsciiString would keep a copy of this, which a held request is not charged for. Flat headers keep
            // none.
            if (!(head.headers() instanceof FlatHeaders)) {
                assertThat(head.headers().iteratorCharSequence().next().getValue())
                        .isInstanceOf(String.class);
            }
            assertThat(reader.next()).isInstanceOf(LastHttpContent.class);
        }
        assertThat(reader.inHead()).isFalse();
        assertThat(reader.keptBytes()).isZero();
    }

    private void read(String text) {
        reader.add(allocator.buffer(text.length()).writeBytes(text.getBytes(ISO_8859_1)));
        for (HttpObject next; (next = reader.next()) != null; ReferenceCountUtil.release(next)) {
            assertThat(next.decoderResult().cause()).isNull();
        }
    }

    private long used() {
        return allocator.metric().usedHeapMemory() + allocator.metric().usedDirectMemory();
    }
}
