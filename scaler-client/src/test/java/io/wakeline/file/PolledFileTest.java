package io.wakeline.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.file.FileContent.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolledFileTest {
    @TempDir
    Path folder;

    @Test
    void aFileThatIsCutShortWaitsLongerThanAnyOtherChange() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "one two");
        PolledFile polled = new PolledFile(file, 1, 2, 3);
        assertThat(polled.poll()).isEmpty();
        assertThat(polled.poll()).map(FileContent::bytes).contains("one two");

        Files.writeString(file, "one");
        assertThat(polled.poll()).isEmpty();
        assertThat(polled.poll()).isEmpty();
        assertThat(polled.poll()).map(FileContent::bytes).contains("one");
    }

    @Test
    void theLimitIsReadAndOneByteMoreIsNot() throws IOException {
        Path file = Files.write(folder.resolve("file"), new byte[1 << 20]);
        PolledFile polled = new PolledFile(file, 1, 1, 1);
        assertThat(polled.poll()).map(FileContent::status).contains(Status.READ);

        Files.write(file, new byte[(1 << 20) + 1]);
        assertThat(polled.poll()).map(FileContent::status).contains(Status.TOO_LARGE);
    }

    @Test
    void aPipeIsNeverOpened() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();

        assertThat(new PolledFile(pipe, 1, 1, 1).poll())
                .map(FileContent::status)
                .contains(Status.STREAM);
    }

    @Test
    void printingTheContentShowsNoSecret() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "hunter2");

        assertThat(FileContent.read(file, 1)).hasToString("READ");
    }
}
