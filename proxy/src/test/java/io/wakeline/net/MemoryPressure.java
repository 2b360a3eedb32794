package io.wakeline.net;

import java.util.ArrayList;
import java.util.List;

/**
 * Books bytes for slow readers until memory is under pressure, without using any. Belongs to the loop of its {@link
 * WriteBufferBudget}.
 */
public final class MemoryPressure {
    private static final int BYTES_EACH = 1 << 20;

    private final List<WriteBufferBudget.Account> readers = new ArrayList<>();

    public MemoryPressure(WriteBufferBudget writeBudget) {
        while (!writeBudget.underPressure()) {
            WriteBufferBudget.Account reader = writeBudget.account(() -> {});
            reader.add(BYTES_EACH);
            readers.add(reader);
        }
    }

    public void clear() {
        readers.forEach(reader -> reader.remove(BYTES_EACH));
    }
}
