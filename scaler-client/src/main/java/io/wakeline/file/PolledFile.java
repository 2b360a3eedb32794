package io.wakeline.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Gives a file's content once it has stopped changing. One thread at a time uses it.
 *
 * <p>It is polled, because change notifications miss a swapped symlink above the file and most network and container
 * mounts. At rest a poll reads the file's attributes and not its content.
 */
public final class PolledFile {
    // Timestamps can be as coarse as 2 s, so for longer than that after a change an equal one proves nothing.
    private static final int POLLS_THAT_READ = 12;

    private final Path file;
    private final int mebibytes;
    private final int polls;
    private final int pollsIfTruncated;
    private Map<String, Object> attributes = Map.of();
    private FileContent content = new FileContent(FileContent.Status.READ, "", "");
    private String settled = "";
    private int equalPolls;

    /**
     * Reads nothing yet.
     *
     * @param polls how many in a row must find the same content
     * @param pollsIfTruncated the same for a file that is gone, empty or cut short, as in the middle of being saved
     */
    public PolledFile(Path file, int mebibytes, int polls, int pollsIfTruncated) {
        this.file = file;
        this.mebibytes = mebibytes;
        this.polls = polls;
        this.pollsIfTruncated = pollsIfTruncated;
    }

    /** The content, or nothing while it is still changing. */
    public Optional<FileContent> poll() {
        Map<String, Object> attributesBefore = attributes;
        attributes = readAttributes();
        boolean untouched = attributes.equals(attributesBefore);
        // A failure may pass with no change to the file, as when file descriptors have run out.
        if (!untouched || equalPolls < POLLS_THAT_READ || content.status() != FileContent.Status.READ) {
            FileContent before = content;
            equalPolls = (readNow().equals(before) && untouched) ? Math.min(equalPolls + 1, POLLS_THAT_READ) : 1;
        }
        String bytes = content.bytes();
        boolean truncated = bytes.isEmpty() || (bytes.length() < settled.length() && settled.startsWith(bytes));
        if (equalPolls < (truncated ? pollsIfTruncated : polls)) {
            return Optional.empty();
        }
        settled = bytes;
        return Optional.of(content);
    }

    /** What it last read, settled or not. */
    public FileContent latest() {
        return content;
    }

    /** The content as it is, settled or not. Later polls start from it, whatever the attributes say. */
    public FileContent readNow() {
        content = isStream() ? new FileContent(FileContent.Status.STREAM, "", "") : FileContent.read(file, mebibytes);
        return content;
    }

    /** Whether the path is a pipe or a device, which gives its content only once and may block a reader for ever. */
    public boolean isStream() {
        return readAttributes().get("isOther") instanceof Boolean other && other;
    }

    private Map<String, Object> readAttributes() {
        // Unlike the time of modification, ctime cannot be put back, and it also moves when permissions do.
        boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
        try {
            return Files.readAttributes(file, (unix ? "unix:ctime," : "") + "lastModifiedTime,size,fileKey,isOther");
        } catch (IOException e) {
            return Map.of(); // Reading the file then names the cause.
        }
    }
}
