package io.wakeline.admin;

import io.wakeline.file.FileContent;
import io.wakeline.problem.ConfigException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Optional;

/** A file with the admin token in it. */
public final class TokenFile {
    private static final int SHORTEST = 16;
    private static final int LONGEST = 1024;
    /** UTF-8's byte order mark, with one char for each byte. */
    private static final String MARK = "\u00ef\u00bb\u00bf";

    private TokenFile() {}

    /** Where a local Wakeline with this admin port leaves the token that it makes. */
    public static Path of(InetSocketAddress admin) {
        String host = admin.getAddress().isAnyLocalAddress()
                ? "127.0.0.1"
                : admin.getAddress().getHostAddress();
        return stateFolder().resolve(host.replace(':', '_') + "-" + admin.getPort() + ".token");
    }

    /** This user's folder for what Wakeline keeps. */
    public static Path stateFolder() {
        return Path.of(
                variable("XDG_STATE_HOME")
                        .orElseGet(() -> variable("HOME").orElse(System.getProperty("user.home")) + "/.local/state"),
                "wakeline");
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> value.startsWith("/"));
    }

    /** The message of the exception never quotes the file. */
    public static String read(Path file) throws ConfigException {
        FileContent content = FileContent.read(file, 1);
        String token = content.bytes().replaceFirst("^" + MARK, "").strip();
        String fault =
                switch (content.status()) {
                    case READ -> fault(token);
                    case MISSING -> "does not exist";
                    case DENIED -> "may not be read by this user";
                    case FOLDER -> "is a folder";
                    case TOO_LARGE -> "has more than " + LONGEST + " characters";
                    default -> "cannot be read: " + content.error();
                };
        if (!fault.isEmpty()) {
            throw new ConfigException(file.toString(), "the admin token's file " + fault);
        }
        return token;
    }

    private static String fault(String token) {
        if (token.chars().anyMatch(one -> one == 0 || one > '~')) {
            return "has characters that are not ASCII; save it as plain ASCII or UTF-8";
        }
        if (token.chars().anyMatch(one -> one <= ' ')) {
            return "has spaces or several lines; it must hold the token alone";
        }
        return token.length() < SHORTEST || token.length() > LONGEST
                ? "has " + token.length() + " characters, and a token needs " + SHORTEST + " to " + LONGEST
                        + "; make one with 'openssl rand -hex 16'"
                : "";
    }

    /** Replaces the file in one step. Nobody but this user can ever read it. */
    static void write(Path file, String token) throws IOException {
        Path folder = Files.createDirectories(
                Objects.requireNonNull(file.getParent()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path draft = Files.createTempFile(
                folder,
                "new",
                ".token",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.move(Files.writeString(draft, token + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
