package io.wakeline.tls;

import java.security.cert.Certificate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One version of the CAs that instances are verified against. Compared by identity. Thread-safe. */
public final class TrustedCas {
    private final Supplier<CompletableFuture<ClientEngines>> setUp;
    private @Nullable CompletableFuture<ClientEngines> engines;

    private TrustedCas(Supplier<CompletableFuture<ClientEngines>> setUp) {
        this.setUp = setUp;
    }

    static TrustedCas ofJdk() {
        return new TrustedCas(() -> CompletableFuture.supplyAsync(() -> new ClientEngines(null)));
    }

    static TrustedCas of(List<Certificate> certificates) {
        return new TrustedCas(() -> CompletableFuture.supplyAsync(() -> new ClientEngines(certificates)));
    }

    /** For a file that has never been good. Falling back to the JDK's CAs would trust what the operator did not. */
    static TrustedCas none(String why) {
        return new TrustedCas(() -> CompletableFuture.failedFuture(new InvalidPemException("--upstream-ca: " + why)));
    }

    /** Set up at the first call, so that a start does not pay, and on another thread, so that no event loop does. */
    public synchronized CompletableFuture<ClientEngines> engines() {
        if (engines == null) {
            engines = setUp.get();
        }
        return engines;
    }
}
