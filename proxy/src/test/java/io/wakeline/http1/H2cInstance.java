package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Waits;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Speaks HTTP/2 on a {@link RawInstance}'s port. */
final class H2cInstance {
    private final BlockingQueue<Http2Stream> streams = new LinkedBlockingQueue<>();
    private final RawInstance instance;
    private final Map<Character, Integer> settings;

    H2cInstance(RawInstance instance, Map<Character, Integer> settings) {
        this.instance = instance;
        this.settings = settings;
    }

    H2cInstance acceptConnection() throws IOException {
        Http2RawConnection.accept(instance.acceptAny().untimedSocket(), settings, streams::add);
        return this;
    }

    /** The next request on any connection that was accepted. */
    Http2Stream next() throws InterruptedException {
        Http2Stream stream = streams.poll(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS);
        assertThat(stream).as("the next stream at the app").isNotNull();
        return stream;
    }
}
