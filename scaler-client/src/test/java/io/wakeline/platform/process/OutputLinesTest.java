package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.platform.instance.OutputLines;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputLinesTest extends ProcessFixture {
    @Test
    void bothStreamsAndAnUnfinishedLastLineAreLogged() throws IOException {
        assertThat(logOf("echo out; echo 'err {} %s' >&2; printf last"))
                .containsExactly("[web] out", "[web] err {} %s", "[web] last");
    }

    @Test
    void aLongLineComesWholeInPieces() throws IOException {
        String piece = "[web] " + "0".repeat(OutputLines.MAX_LINE_LENGTH);

        assertThat(logOf("printf '%0" + (2 * OutputLines.MAX_LINE_LENGTH + 1) + "d\\n' 7"))
                .containsExactly(piece, piece, "[web] 7");
    }

    @Test
    void controlCharactersCannotForgeOrHideALine() throws IOException {
        assertThat(logOf("printf '\\033[1;31mred\\033(B\\033[m\\r\\n1%%\\r2%%\\na\\010\\000\\377\\tb\\n"
                        + "caf\\303\\251\\342\\200\\250[other]\\n'"))
                .containsExactly(
                        "[web] red",
                        "[web] 1%",
                        "[web] 2%",
                        "[web] a\uFFFD\uFFFD\uFFFD\tb",
                        "[web] caf\u00e9\uFFFD[other]");
    }

    @Test
    void revisionsOfOneNameAreToldApartByTheirApps() {
        List<Revision> revisions = List.of(
                new Revision(RevisionId.of("local", "api", "v1"), running(sh("echo hello; " + IDLE))),
                new Revision(RevisionId.of("local", "shop", "v1"), running(sh("echo hello; " + IDLE))));
        platform.apply(revisions);
        revisions.forEach(revision -> wake(revision.id()));

        await().until(() -> printed.size() == 2);
        assertThat(printed).containsExactlyInAnyOrder("[api/v1] hello", "[shop/v1] hello");
    }

    private List<String> logOf(String script) throws IOException {
        start(running(sh(script + "; echo >printed; " + IDLE)));
        written("printed");
        platform.close();
        return printed;
    }
}
