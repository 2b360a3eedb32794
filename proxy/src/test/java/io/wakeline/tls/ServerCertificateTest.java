package io.wakeline.tls;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.file.FileContent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerCertificateTest {
    private static TestPair rsa;
    private static TestPair ec;

    @TempDir
    Path folder;

    @BeforeAll
    static void makeKeys() throws Exception {
        rsa = TestPair.rsa("A.test", "*.a.test");
        ec = TestPair.ec("b.test");
    }

    @Test
    void readsEveryKeyFormat() throws Exception {
        for (TestPair pair : List.of(rsa, ec)) {
            assertThat(read(pair.certificatePem(), pair.keyPem()).key()).isEqualTo(pair.key());
            assertThat(read(pair.certificatePem(), pair.traditionalKeyPem()).key())
                    .isEqualTo(pair.key());
        }
    }

    @Test
    void skipsWhatToolsWriteAroundTheBlocks() throws Exception {
        String all = "Bag Attributes\n  friendlyName: b\n" + TestPair.pem("EC PARAMETERS", new byte[10])
                + ec.traditionalKeyPem() + ec.certificatePem().strip() + rsa.certificatePem();
        assertThat(read(all, all).chain()).containsExactly(ec.certificate(), rsa.certificate());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", "\r", "  \n    ", "\u00a0\n", " "})
    void readsAnyLineEnding(String ending) throws Exception {
        ServerCertificate certificate = read(
                "\ufeff" + ec.certificatePem().replace("\n", ending),
                ec.keyPem().replace("\n", ending));
        assertThat(certificate.key()).isEqualTo(ec.key());
    }

    @Test
    void readsUtf16() throws Exception {
        ec.write(folder, "a");
        Files.writeString(files().key(), ec.keyPem(), UTF_16);
        assertThat(read().key()).isEqualTo(ec.key());
    }

    @Test
    void theCommonNameCountsOnlyWithoutDnsNames() throws Exception {
        assertThat(read(rsa.certificatePem(), rsa.keyPem()).names()).containsExactly("a.test", "*.a.test");
        TestPair.of("EC", 1, "Old.test").write(folder, "a");
        assertThat(read().names()).containsExactly("old.test");
    }

    @Test
    void namesWhatIsWrongWithAKey() throws Exception {
        String good = ec.certificatePem();
        refused(good, TestPair.ec().keyPem(), "a.key is not the key of the first certificate");
        refused(good, rsa.keyPem(), "a.key is damaged, or is not the EC key");
        refused(good, rsa.traditionalKeyPem(), "a.key is damaged, or is not the EC key");
        refused(rsa.certificatePem(), ec.traditionalKeyPem(), "a.key is damaged, or is not the RSA key");
        refused(good, TestPair.pem("PRIVATE KEY", new byte[0]), "a.key is damaged");
        refused(good, good, "a.key has no line -----BEGIN PRIVATE KEY-----");
        refused(good, ec.keyPem().replace("PRIVATE", "ENCRYPTED PRIVATE"), "a.key has a passphrase");
        refused(
                good,
                ec.traditionalKeyPem().replaceFirst("\n", "\nProc-Type: 4,ENCRYPTED\n"),
                "a.key has a passphrase");
        refused(good, ec.keyPem().replace("PRIVATE", "OPENSSH PRIVATE"), "a.key holds a block OPENSSH PRIVATE KEY");
    }

    @Test
    void namesWhatIsWrongWithACertificate() throws Exception {
        String good = ec.certificatePem();
        refused("", ec.keyPem(), "a.crt has no line -----BEGIN CERTIFICATE-----");
        refused(good + good.substring(0, 100), ec.keyPem(), "a.crt is cut short");
        refused(good + good.substring(100), ec.keyPem(), "a.crt is damaged: a block has no BEGIN line");
        refused(good.replaceFirst("\n", "\n?"), ec.keyPem(), "a.crt is damaged: its CERTIFICATE is not Base64");
        refused(TestPair.pem("CERTIFICATE", new byte[9]), ec.keyPem(), "a.crt is damaged: a certificate in it");
        refused(good + " ".repeat(1 << 20), ec.keyPem(), "a.crt is larger than 1 MiB");
    }

    private void refused(String certificate, String key, String message) {
        assertThatThrownBy(() -> read(certificate, key))
                .isInstanceOf(InvalidPemException.class)
                .hasMessageStartingWith(message);
    }

    private ServerCertificate read(String certificate, String key) throws IOException, InvalidPemException {
        Files.writeString(files().certificate(), certificate);
        Files.writeString(files().key(), key);
        return read();
    }

    private ServerCertificate read() throws InvalidPemException {
        return ServerCertificate.parse(
                files(),
                FileContent.read(files().certificate(), PemFile.MOST_MEBIBYTES),
                FileContent.read(files().key(), PemFile.MOST_MEBIBYTES));
    }

    private CertificateFiles files() {
        return new CertificateFiles(folder.resolve("a.crt"), folder.resolve("a.key"));
    }
}
