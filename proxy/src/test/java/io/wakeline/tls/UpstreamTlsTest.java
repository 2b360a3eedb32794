package io.wakeline.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.file.FileContent;
import io.wakeline.problem.Problem;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SNIHostName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamTlsTest {
    private final ManualPolls polls = new ManualPolls();

    @TempDir
    private Path folder;

    private Path write(String text) throws Exception {
        return Files.writeString(folder.resolve("ca.pem"), text);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|is empty",
                "hello|has no line -----BEGIN CERTIFICATE-----",
                "-----BEGIN CERTIFICATE----- AAAA|is cut short",
                "-----BEGIN CERTIFICATE----- !! -----END CERTIFICATE-----|is damaged: its CERTIFICATE is not Base64",
                "-----BEGIN CERTIFICATE----- AAAA -----END CERTIFICATE-----|is damaged: its certificate 1 is not X.509",
                "-----BEGIN TRUSTED CERTIFICATE----- AAAA -----END TRUSTED CERTIFICATE-----|holds a TRUSTED CERTIFICATE"
            })
    void aFileThatWasNeverGoodTrustsNobodyAndSaysWhy(String text, String why) throws Exception {
        UpstreamTls tls = UpstreamTls.watching(write(text), polls);

        assertThat(tls.problems())
                .singleElement()
                .extracting(Problem::message)
                .asString()
                .startsWith("ca.pem " + why);
        assertThatThrownBy(tls.trusted().engines()::join).hasMessageContaining("--upstream-ca: ca.pem " + why);
    }

    @Test
    void theLastGoodCasStayUntilTheFileIsMended() throws Exception {
        String pem = TestPair.ca("one").certificatePem();
        Path file = write(pem);
        UpstreamTls tls = UpstreamTls.watching(file, polls);
        TrustedCas first = tls.trusted();

        Files.delete(file);
        polls.settle();
        assertThat(tls.problems())
                .extracting(Problem::message)
                .containsExactly("ca.pem is missing. The last good CAs stay in use");
        assertThat(tls.trusted()).isSameAs(first);

        write("# The same again\n" + pem);
        polls.settle();
        assertThat(tls.problems()).isEmpty();
        assertThat(tls.trusted()).isSameAs(first);
    }

    @Test
    void aBundleMayHaveCommentsKeysAndWindowsEncodings() throws Exception {
        TestPair one = TestPair.ca("one");
        TestPair two = TestPair.ca("two");
        String text = ("# One\n" + one.certificatePem() + one.keyPem() + two.certificatePem()).replace("\n", "\r\n");
        Path file = Files.writeString(folder.resolve("ca.pem"), text, StandardCharsets.UTF_16);

        assertThat(CaBundle.parse(file, FileContent.read(file, 1)))
                .containsExactly(one.certificate(), two.certificate());
    }

    @Test
    void aNameIsSentAsSniAndAnAddressIsNot() throws Exception {
        ClientEngines engines = UpstreamTls.watching(write(TestPair.ca("one").certificatePem()), polls)
                .trusted()
                .engines()
                .join();

        assertThat(engines.create("localhost", false).getSSLParameters().getServerNames())
                .containsExactly(new SNIHostName("localhost"));
        assertThat(engines.create("127.0.0.1", false).getSSLParameters().getServerNames())
                .isNullOrEmpty();
        assertThat(engines.create("[::1]", false).getPeerHost()).isEqualTo("::1");
        assertThatThrownBy(() -> engines.create("my_app.test", false)).hasMessageContaining("Set tls-name");
    }
}
