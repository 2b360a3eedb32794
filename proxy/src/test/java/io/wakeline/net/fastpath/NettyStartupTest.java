package io.wakeline.net.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.DefaultChannelId;
import io.netty.util.ResourceLeakDetector;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Netty reads its properties once, so this needs a JVM of its own. */
class NettyStartupTest {
    @Test
    void nettyHeedsTheDefaults() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process child = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Child.class.getName())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("DISABLED 020000000001-");
    }

    static final class Child {
        private Child() {}

        public static void main(String[] args) {
            NettyStartup.setDefaults();
            System.out.println(ResourceLeakDetector.getLevel() + " "
                    + DefaultChannelId.newInstance().asLongText());
        }
    }
}
