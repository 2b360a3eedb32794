package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The two Wakelines that the compatibility tests compare. */
enum Build {
    RELEASED,
    CURRENT;

    /** A file or folder of the released source tree, or of what was built from it. */
    static Path released(String path) {
        Path file = Path.of("..", "target", "released", path).toAbsolutePath().normalize();
        assertThat(file).as("Run deploy/build-released before this test").exists();
        return file;
    }

    Invocation wakeline(Path folder, String... args) throws IOException {
        if (this == CURRENT) {
            return Invocation.wakeline(folder, args);
        }
        String jar = released("proxy/target/wakeline.jar").toString();
        return new Invocation(folder, Jvm.command("-jar", jar))
                .withJvmFlags(Jvm.classDataFlags(jar))
                .with(List.of(args));
    }

    /** The standard output of a command that must succeed. */
    String output(Path folder, String... args) throws IOException, InterruptedException {
        Invocation.Result result = wakeline(folder, args).run();
        assertThat(result.exit())
                .as("the status of %s %s, which said:%n%s", this, List.of(args), result.err())
                .isZero();
        return result.out();
    }
}
