package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test class that leaked a buffer or logged an error. Once for the class, because it needs a full collection. */
final class LeakCheck implements BeforeAllCallback, AfterAllCallback {
    private WarningCollector warnings;

    @Override
    public void beforeAll(ExtensionContext context) {
        warnings = new WarningCollector();
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        try {
            assertThat(warnings.found()).isEmpty();
        } finally {
            warnings.close();
        }
    }
}
