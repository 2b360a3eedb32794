package io.wakeline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.file.FileContent;
import io.wakeline.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigSourceTest {
    @TempDir
    Path folder;

    private Path file;
    private ConfigSource source;

    @BeforeEach
    void readOneApp() throws Exception {
        file = Files.writeString(folder.resolve("wakeline.yaml"), "apps: {a: {command: x}}");
        source = new ConfigSource(file, Settings.DEFAULTS);
    }

    @Test
    void theFileOfAStartIsNotParsedAgain() throws Exception {
        Config first = source.config();

        assertThat(source.read(FileContent.read(file, 1))).isSameAs(first);
    }

    @Test
    void anEditThatWasReadAheadIsNotParsedAgain() throws Exception {
        Files.writeString(file, "apps: {b: {command: x}}");
        source.readAhead(FileContent.read(file, 1));
        Config ahead = source.config();

        assertThat(source.read(FileContent.read(file, 1))).isSameAs(ahead);
        assertThat(ahead.revisions().get(0).id().name()).isEqualTo("b");
    }

    @Test
    void aRefreshFindsThatAFolderHasGone() throws Exception {
        Path site = Files.createDirectory(folder.resolve("site"));
        FileContent content = FileContent.read(Files.writeString(file, "apps: {a: {command: x, dir: site}}"), 1);
        source.read(content);
        Files.delete(site);
        source.refresh();

        assertThatThrownBy(() -> source.read(content)).hasMessageEndingWith(site + " does not exist");
    }
}
