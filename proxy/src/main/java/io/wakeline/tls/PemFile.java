package io.wakeline.tls;

import io.wakeline.file.FileContent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The blocks of a PEM file (RFC 7468). Netty's reader would need Bouncy Castle for PKCS#1 and SEC1 keys. */
record PemFile(Path name, List<Block> blocks) {
    record Block(String label, String text) {}

    static final int MOST_MEBIBYTES = 1;

    private static final Pattern BOUNDARY = Pattern.compile("-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----");

    static PemFile parse(Path file, FileContent content) throws InvalidPemException {
        Path name = file.getFileName();
        if (content.status() != FileContent.Status.READ) {
            throw new InvalidPemException(name + " " + whyUnreadable(content));
        }
        // PEM is ASCII, so without its zero bytes the UTF-16 that PowerShell writes reads the same.
        // The other two bytes are a no-break space, from a web page.
        String text = content.bytes().replace("\0", "").replace("\u00c2\u00a0", " ");
        List<Block> blocks = new ArrayList<>();
        Matcher boundary = BOUNDARY.matcher(text);
        while (boundary.find()) {
            String label = boundary.group(2);
            int start = boundary.end();
            if (boundary.group(1).equals("END")) {
                throw new InvalidPemException(name + " is damaged: a block has no BEGIN line");
            }
            if (!boundary.find() || !boundary.group().equals("-----END " + label + "-----")) {
                throw new InvalidPemException(name + " is cut short: a block has no END line");
            }
            blocks.add(new Block(label, text.substring(start, boundary.start())));
        }
        return new PemFile(name, blocks);
    }

    List<Block> endingIn(String label) throws InvalidPemException {
        List<Block> found =
                blocks.stream().filter(block -> block.label().endsWith(label)).toList();
        if (found.isEmpty()) {
            throw new InvalidPemException(
                    name + " has no line -----BEGIN " + label + "-----. It must be in PEM format");
        }
        return found;
    }

    byte[] decode(Block block) throws InvalidPemException {
        try {
            return Base64.getDecoder().decode(block.text().replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw new InvalidPemException(name + " is damaged: its " + block.label() + " is not Base64");
        }
    }

    static String whyUnreadable(FileContent content) {
        return switch (content.status()) {
            case MISSING -> "is missing";
            case DENIED -> "cannot be read: permission denied";
            case FOLDER, STREAM -> "is not a regular file";
            case TOO_LARGE -> "is larger than " + MOST_MEBIBYTES + " MiB";
            default -> "cannot be read: " + content.error();
        };
    }
}
