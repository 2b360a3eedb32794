package io.wakeline.observe;

import static io.wakeline.e2e.Waits.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class AsyncLogWriterTest {
    private static final byte[] LINE = ("x".repeat(999) + "\n").getBytes(US_ASCII);

    private final AtomicLong reported = new AtomicLong();

    @Test
    void aBurstThatIsBeingReadLosesNothing() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        AsyncLogWriter writer = new AsyncLogWriter(out, reported::addAndGet);

        for (int i = 0; i < 3000; i++) {
            writer.put(LINE);
        }
        writer.flush(Waits.LIMIT);

        assertThat(out.size()).isEqualTo(3000 * LINE.length);
    }

    @Test
    void eachLineIsWrittenWholeOrCountedAndTheLossIsReportedOnceTheReaderIsBack() throws IOException {
        Pipe pipe = Pipe.open();
        try (InputStream reader = Channels.newInputStream(pipe.source());
                Pipe.SinkChannel sink = pipe.sink()) {
            AsyncLogWriter writer = new AsyncLogWriter(Channels.newOutputStream(sink), reported::addAndGet);

            for (int i = 0; i < 3000; i++) {
                writer.offer(LINE);
            }
            long lost = writer.dropped();

            assertThat(lost).isBetween(1L, 2000L);
            for (int i = 0; i < 3000 - lost; i++) {
                assertThat(reader.readNBytes(LINE.length)).isEqualTo(LINE);
            }
            await().until(() -> reported.get() == lost);
        }
    }

    @Test
    void linesForAClosedPipeAreCounted() throws IOException {
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try (Pipe.SinkChannel sink = pipe.sink()) {
            AsyncLogWriter writer = new AsyncLogWriter(Channels.newOutputStream(sink), reported::addAndGet);

            writer.offer(LINE);
            writer.offer(LINE);

            await().until(() -> writer.dropped() == 2);
        }
    }
}
