package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import org.junit.jupiter.api.Test;

/** The other tests rely on a leak being noticed, so this one leaks on purpose. */
class WarningCollectorTest {
    @Test
    void oneLostBufferIsNoticed() throws Exception {
        WarningCollector warnings = new WarningCollector();
        try {
            ByteBufAllocator.DEFAULT.directBuffer().touch("lost on purpose");

            assertThat(warnings.found()).singleElement().asString().contains("LEAK:");
        } finally {
            warnings.close();
        }
    }
}
