package io.wakeline.config.yaml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.file.FileContent;
import io.wakeline.problem.ConfigException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTextTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void textOfAnyLengthIsReadWithOrWithoutAByteOrderMark(String encoding) throws Exception {
        for (String text : List.of("", "#", "#\n", "a: caf\u00e9 \ud83d\ude00\n".repeat(5000))) {
            for (String mark : List.of("", "\uFEFF")) {
                assertThat(read((mark + text).getBytes(Charset.forName(encoding))))
                        .isEqualTo(text);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20_000})
    void aBadByteIsFoundOnItsLine(int linesBefore) {
        byte[] latin = ("a: 1\r\n".repeat(linesBefore) + "\u00e9: 2\r\nb: 3\r\n").getBytes(ISO_8859_1);

        assertThatThrownBy(() -> read(latin))
                .hasMessage("f:" + (linesBefore + 1) + ": this is not UTF-8 text; save the file as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileThatEndsWithinACharacterIsRefused(String encoding) {
        byte[] whole = "a: 1\nb: \u00e9".getBytes(Charset.forName(encoding));

        assertThatThrownBy(() -> read(Arrays.copyOf(whole, whole.length - 1)))
                .hasMessageStartingWith("f:2: this is not " + encoding + " text");
    }

    private static String read(byte[] bytes) throws ConfigException, IOException {
        return YamlText.of(Path.of("f"), FileContent.read(new ByteArrayInputStream(bytes), 1), 1);
    }
}
