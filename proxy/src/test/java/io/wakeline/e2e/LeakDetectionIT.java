package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.netty.buffer.ByteBufAllocator;
import io.wakeline.cli.Main;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Every other test relies on a leak being noticed, so this one leaks on purpose. */
@Execution(CONCURRENT)
@Tag("slow")
class LeakDetectionIT {
    /** Wakeline, with a thread that drops a buffer when standard input ends. */
    static final class Leaky {
        private Leaky() {}

        public static void main(String[] args) throws Exception {
            Thread leaker = new Thread(() -> {
                try {
                    int last = System.in.read();
                    ByteBufAllocator.DEFAULT.directBuffer().writeByte(last);
                    System.out.println("dropped");
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            leaker.setDaemon(true);
            leaker.start();
            Main.main(args);
        }
    }

    @Test
    void oneLostBufferFailsTheTest(@TempDir Path folder) throws Exception {
        Invocation invocation = Invocation.wakelineThrough(Leaky.class, folder)
                .with(List.of("run"))
                .onFreePorts()
                .with(List.of("--", "true"));
        Wakeline wakeline = new Wakeline(invocation);

        assertThatThrownBy(() -> {
                    try (wakeline) {
                        wakeline.process().getOutputStream().close();
                        await().until(() -> invocation.out().contains("dropped"));
                    }
                })
                .isInstanceOf(AssertionError.class);
        assertThat(wakeline.log()).contains("LEAK:");
    }
}
