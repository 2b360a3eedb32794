package io.wakeline.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificateFolderTest {
    @TempDir
    Path folder;

    private Instant now = Instant.now();
    private final CertificateSelector selector = new CertificateSelector(() -> now);
    private CertificateFolder certificates;

    @Test
    void findsPairsAsToolsNameThem() throws Exception {
        Map<String, TestPair> pairs = Map.of(
                "plain.test", TestPair.ec("plain.test").write(folder, "a"),
                "pem.test", TestPair.ec("pem.test").write(folder, "b.pem", "b.key"),
                "mkcert.test", TestPair.ec("mkcert.test").write(folder, "c+1.pem", "c+1-key.pem"),
                "openssl.test", TestPair.ec("openssl.test").write(folder, "cert.pem", "key.pem"),
                "certbot.test", TestPair.ec("certbot.test").write(folder.resolve("d"), "fullchain.pem", "privkey.pem"),
                "secret.test", TestPair.ec("secret.test").mount(folder.resolve("e")));
        for (String other : List.of("README", "d/cert.pem", "d/chain.pem", "e/ca.crt")) {
            Files.writeString(folder.resolve(other), "");
        }
        open();
        pairs.forEach(this::assertServes);
        assertThat(problems()).isEmpty();
    }

    @Test
    void anExactNameBeatsAWildcardWhichCoversOneLabel() throws Exception {
        TestPair wild = TestPair.ec("*.a.test").write(folder, "a");
        TestPair exact = TestPair.ec("x.a.test").write(folder, "b");
        TestPair fallback = TestPair.ec("other.test").write(folder, "default");
        open();
        assertServes("X.a.test", exact);
        assertServes("y.a.test", wild);
        List.of("z.y.a.test", "a.test", "").forEach(host -> assertServes(host, fallback));
    }

    @Test
    void theLongestLivedServesAndAnExpiredOneIsReported() throws Exception {
        TestPair.of("EC", 1, "x.a.test").write(folder, "a");
        TestPair longer = TestPair.of("EC", 2, "x.a.test").write(folder, "b");
        TestPair wild = TestPair.ec("*.a.test").write(folder, "c");
        open();
        assertServes("x.a.test", longer);

        now = now.plus(Duration.ofDays(3));
        settle();
        assertServes("x.a.test", wild);
        assertThat(problems()).hasSize(2).allMatch(problem -> problem.contains("the certificate expired at"));
    }

    @Test
    void aSwappedSymlinkIsFollowedAndAHandshakeUnderWayKeepsItsKey() throws Exception {
        TestPair old = TestPair.ec("a.test").mount(folder);
        open();
        String chosen = selector.choose("a.test", "EC").orElseThrow().alias();
        TestPair renewed = TestPair.ec("a.test").mount(folder);
        settle();
        assertServes("a.test", renewed);
        assertThat(selector.getPrivateKey(chosen)).isEqualTo(old.key());
    }

    @Test
    void aPairCaughtHalfWrittenIsNoProblem() throws Exception {
        TestPair.ec("a.test").write(folder, "a");
        open();
        TestPair renewed = TestPair.ec("a.test");
        Files.writeString(folder.resolve("a.crt"), renewed.certificatePem());
        certificates.poll();
        assertThat(problems()).isEmpty();
        Files.writeString(folder.resolve("a.key"), renewed.keyPem());
        settle();
        assertServes("a.test", renewed);
    }

    @Test
    void aBadPairKeepsTheLastGoodOneAndHurtsNoOther() throws Exception {
        TestPair good = TestPair.ec("a.test").write(folder, "a");
        open();
        Files.delete(folder.resolve("a.key"));
        TestPair other = TestPair.ec("b.test").write(folder, "b");
        settle();
        assertServes("a.test", good);
        assertServes("b.test", other);
        assertThat(problems()).containsExactly("a.crt: a.key is missing. The last good certificate stays in use");

        Files.delete(folder.resolve("a.crt"));
        settle();
        assertServes("a.test", other);
        assertThat(problems()).isEmpty();
    }

    @Test
    void anEmptyFolderIsReportedAndOneThatVanishesLosesNothing(@TempDir Path elsewhere) throws Exception {
        open();
        assertThat(problems()).singleElement().asString().contains("there is no certificate");
        TestPair pair = TestPair.ec("a.test").write(folder, "a");
        settle();
        Files.move(folder, elsewhere.resolve("moved"));
        settle();
        assertServes("a.test", pair);
        assertThat(problems()).containsExactly(": the folder is missing");
    }

    private void open() {
        certificates = new CertificateFolder(folder, selector, () -> now);
    }

    private void settle() {
        certificates.poll();
        certificates.poll();
    }

    private void assertServes(String host, TestPair pair) {
        assertThat(selector.choose(host, "EC").orElseThrow().chain()).as(host).containsExactly(pair.certificate());
    }

    private List<String> problems() {
        return certificates.problems().stream()
                .map(problem -> folder.relativize(Path.of(problem.object())) + ": " + problem.message())
                .toList();
    }
}
