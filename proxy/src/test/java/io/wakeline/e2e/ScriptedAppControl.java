package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The test's side of a {@link ScriptedApp}: its command, its barriers and its journal. */
record ScriptedAppControl(Path folder) {
    List<String> command(String version) {
        return Jvm.command(
                "-XX:-UsePerfData",
                "-Xss256k",
                "-cp",
                Jvm.testClasses(),
                ScriptedApp.class.getName(),
                folder.toString(),
                version);
    }

    void block(String barrier) throws IOException {
        Files.createFile(folder.resolve(barrier + ".shut"));
    }

    void unblock(String barrier) throws IOException {
        Files.delete(folder.resolve(barrier + ".shut"));
    }

    /** The id of every process that has started, oldest first. */
    List<Long> starts() {
        return journal("started ").stream().map(Long::valueOf).toList();
    }

    List<Long> alive() {
        return starts().stream().filter(Jvm::isRunning).toList();
    }

    /** The request line of each request whose head arrived. */
    List<String> begun() {
        return journal("began ");
    }

    /** The request line of each request that arrived whole. */
    List<String> received() {
        return journal("received ");
    }

    /** The request as the app saw it, taken from the app's response. */
    static Message seenByApp(Message response) throws IOException {
        return Message.readHead(new ByteArrayInputStream(response.body().getBytes(ISO_8859_1)));
    }

    private List<String> journal(String event) {
        Path journal = folder.resolve("journal");
        try {
            return (Files.exists(journal) ? Files.readString(journal) : "")
                    .lines()
                    .filter(line -> line.startsWith(event))
                    .map(line -> line.substring(event.length()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
