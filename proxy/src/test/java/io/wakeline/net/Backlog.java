package io.wakeline.net;

import java.util.ArrayList;
import java.util.List;

/** Books bytes for slow readers until memory is tight, without using any. Belongs to the loop of its {@link WriteBufferBudget}. */
public final class Backlog {
    private static final int BYTES_EACH = 1 << 20;

    private final List<WriteBufferBudget.Queue> readers = new ArrayList<>();

    public Backlog(WriteBufferBudget writeBudget) {
        while (!writeBudget.tight()) {
            WriteBufferBudget.Queue reader = writeBudget.queue(() -> {});
            reader.add(BYTES_EACH);
            readers.add(reader);
        }
    }

    public void clear() {
        readers.forEach(reader -> reader.remove(BYTES_EACH));
    }
}
