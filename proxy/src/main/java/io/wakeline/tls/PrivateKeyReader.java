package io.wakeline.tls;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Map;

/** Reads the private key of a certificate, and proves that the two belong together. */
final class PrivateKeyReader {
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

    private PrivateKeyReader() {}

    static PrivateKey read(PemFile file, PublicKey certified) throws InvalidPemException {
        String algorithm = certified.getAlgorithm();
        String signature = SIGNATURES.get(algorithm);
        if (signature == null) {
            throw new InvalidPemException("the certificate's key is " + algorithm + ". It must be RSA or EC");
        }
        try {
            PrivateKey key =
                    KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8(file, certified)));
            if (!signsFor(key, certified, signature)) {
                throw new InvalidPemException(file.name() + " is not the key of the first certificate");
            }
            return key;
        } catch (InvalidKeySpecException e) {
            throw new InvalidPemException(
                    file.name() + " is damaged, or is not the " + algorithm + " key of the first certificate");
        } catch (GeneralSecurityException | ProviderException e) {
            throw new InvalidPemException(file.name() + " cannot sign for the first certificate: " + e.getMessage());
        }
    }

    private static byte[] pkcs8(PemFile file, PublicKey certified) throws InvalidPemException {
        PemFile.Block block = file.endingIn("PRIVATE KEY").get(0);
        if (block.label().startsWith("ENCRYPTED") || block.text().contains("Proc-Type:")) {
            throw new InvalidPemException(file.name() + " has a passphrase. Remove it with 'openssl pkey'");
        }
        return switch (block.label()) {
            case "PRIVATE KEY" -> file.decode(block);
            // PKCS#8 is one of these behind the identifier of its algorithm and curve, which the certificate has too.
            case "RSA PRIVATE KEY", "EC PRIVATE KEY" ->
                DerEncoder.of(
                        DerEncoder.SEQUENCE,
                        DerEncoder.of(DerEncoder.INTEGER, new byte[1]),
                        DerEncoder.firstMember(certified.getEncoded()),
                        DerEncoder.of(DerEncoder.OCTET_STRING, file.decode(block)));
            default ->
                throw new InvalidPemException(
                        file.name() + " holds a block " + block.label() + ", not PKCS#8, PKCS#1 or SEC1");
        };
    }

    private static boolean signsFor(PrivateKey key, PublicKey certified, String algorithm)
            throws GeneralSecurityException {
        Signature signature = Signature.getInstance(algorithm);
        signature.initSign(key);
        byte[] proof = signature.sign();
        signature.initVerify(certified);
        try {
            return signature.verify(proof);
        } catch (SignatureException otherSize) {
            return false;
        }
    }
}
