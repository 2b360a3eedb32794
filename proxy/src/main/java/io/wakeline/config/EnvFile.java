package io.wakeline.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.config.yaml.YamlText;
import io.wakeline.file.FileContent;
import io.wakeline.problem.ConfigException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/**
 * The variables of an {@code env-file}.
 *
 * @param digest of the variables, so that each of the apps that share a file need not compare them all
 * @param size the characters of the variables, as {@code NAME=value} lines
 */
record EnvFile(Map<String, String> variables, String digest, int size) {
    /** Linux starts no process with a variable of 128 KiB, and UTF-16 text may grow by half as UTF-8. */
    static final int MOST_KIBIBYTES = 64;

    /** The lowest limit that a file can be read with. */
    static final int READ_MEBIBYTES = 1;

    static EnvFile of(Path file, FileContent content) throws ConfigException {
        if (content.status() == FileContent.Status.TOO_LARGE || content.bytes().length() > MOST_KIBIBYTES << 10) {
            throw new ConfigException(file, "the file is larger than the limit of " + MOST_KIBIBYTES + " KiB");
        }
        Map<String, String> variables =
                new TreeMap<>(EnvFileParser.parse(file, YamlText.of(file, content, READ_MEBIBYTES)));
        // Wakeline sets it for each instance, so an edit of it is no reason for a rollout.
        variables.remove("PORT");
        int size = variables.entrySet().stream()
                .mapToInt(one -> one.getKey().length() + one.getValue().length() + 2)
                .sum();
        return new EnvFile(Collections.unmodifiableMap(variables), digestOf(variables), size);
    }

    private static String digestOf(Map<String, String> sorted) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            sorted.forEach((name, value) -> digest.update((name + "=" + value + "\0").getBytes(UTF_8)));
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    /** A record's own would print the secrets. */
    @Override
    public String toString() {
        return variables.keySet().toString();
    }
}
