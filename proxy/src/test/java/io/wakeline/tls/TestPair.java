package io.wakeline.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** A certificate, self-signed unless a CA issued it, and its key, made on the spot. keytool would take a second for each. */
public record TestPair(X509Certificate certificate, PrivateKey key) {
    private static final HexFormat HEX = HexFormat.of();
    private static final DateTimeFormatter UTC_TIME =
            DateTimeFormatter.ofPattern("yyMMddHHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    public static TestPair ec(String... names) throws Exception {
        return of("EC", 30, "test", names);
    }

    public static TestPair rsa(String... names) throws Exception {
        return of("RSA", 30, "test", names);
    }

    public static TestPair ca(String commonName) throws Exception {
        return make(
                "EC", 30, commonName, Optional.empty(), HEX.parseHex("300f0603551d130101ff040530030101ff")); // CA:TRUE
    }

    /** For a pair that {@link #ca} made. */
    public TestPair issue(int daysLeft, String... names) throws Exception {
        return make("EC", daysLeft, "test", Optional.of(this), alternativeNames(names));
    }

    public SSLContext serverContext() throws Exception {
        KeyStore store = KeyStore.getInstance("JKS"); // PKCS#12 would spend time on encrypting the key.
        store.load(null, null);
        store.setKeyEntry("only", key, new char[0], new X509Certificate[] {certificate});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), new TrustManager[0], null);
        return context;
    }

    static TestPair of(String algorithm, int daysLeft, String commonName, String... names) throws Exception {
        return make(algorithm, daysLeft, commonName, Optional.empty(), alternativeNames(names));
    }

    private static byte[] alternativeNames(String... names) {
        byte[] dnsNames =
                sequence(Stream.of(names).map(name -> text(0x82, name)).toArray(byte[][]::new));
        return names.length == 0
                ? new byte[0]
                : sequence(HEX.parseHex("0603551d11"), DerEncoder.of(DerEncoder.OCTET_STRING, dnsNames));
    }

    private static TestPair make(
            String algorithm, int daysLeft, String commonName, Optional<TestPair> issuer, byte[] extension)
            throws Exception {
        boolean rsa = algorithm.equals("RSA");
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(rsa ? 2048 : 256);
        KeyPair keys = generator.generateKeyPair();
        byte[] signedWith = sequence(HEX.parseHex(rsa ? "06092a864886f70d01010b0500" : "06082a8648ce3d040302"));
        byte[] subject = sequence(DerEncoder.of(0x31, sequence(HEX.parseHex("0603550403"), text(0x0c, commonName))));
        byte[] body = sequence(
                HEX.parseHex("a003020102" + "020101"), // Version 3, serial number 1.
                signedWith,
                issuer.map(ca -> ca.certificate.getSubjectX500Principal().getEncoded())
                        .orElse(subject),
                sequence(day(-100), day(daysLeft)),
                subject,
                keys.getPublic().getEncoded(),
                extension.length == 0 ? new byte[0] : DerEncoder.of(0xa3, sequence(extension)));
        Signature signature = Signature.getInstance(rsa ? "SHA256withRSA" : "SHA256withECDSA");
        signature.initSign(issuer.map(TestPair::key).orElse(keys.getPrivate()));
        signature.update(body);
        byte[] signed = sequence(body, signedWith, DerEncoder.of(0x03, new byte[1], signature.sign()));
        return new TestPair(
                (X509Certificate)
                        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(signed)),
                keys.getPrivate());
    }

    public TestPair write(Path folder, String name) throws Exception {
        return write(folder, name + ".crt", name + ".key");
    }

    TestPair write(Path folder, String certificateFile, String keyFile) throws Exception {
        Files.createDirectories(folder);
        Files.writeString(folder.resolve(certificateFile), certificatePem());
        Files.writeString(folder.resolve(keyFile), keyPem());
        return this;
    }

    /** Writes or replaces the pair as the kubelet does for a mounted Secret. */
    public TestPair mount(Path folder) throws Exception {
        Path version = Files.createTempDirectory(Files.createDirectories(folder), "..version");
        write(version, "tls");
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), version.getFileName());
        Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
        for (String name : List.of("tls.crt", "tls.key")) {
            if (!Files.exists(folder.resolve(name))) {
                Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
            }
        }
        return this;
    }

    public String certificatePem() throws GeneralSecurityException {
        return pem("CERTIFICATE", certificate.getEncoded());
    }

    String keyPem() {
        return pem("PRIVATE KEY", key.getEncoded());
    }

    /** PKCS#1 or SEC1: what the JDK's PKCS#8 of these two key sizes has after its header. */
    String traditionalKeyPem() {
        byte[] pkcs8 = key.getEncoded();
        int header = key.getAlgorithm().equals("RSA") ? 26 : 28;
        return pem(key.getAlgorithm() + " PRIVATE KEY", Arrays.copyOfRange(pkcs8, header, pkcs8.length));
    }

    static String pem(String label, byte[] content) {
        String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
    }

    private static byte[] day(int fromNow) {
        return text(0x17, UTC_TIME.format(Instant.now().plus(Duration.ofDays(fromNow))));
    }

    private static byte[] text(int tag, String text) {
        return DerEncoder.of(tag, text.getBytes(US_ASCII));
    }

    private static byte[] sequence(byte[]... members) {
        return DerEncoder.of(DerEncoder.SEQUENCE, members);
    }
}
