package io.wakeline.loadtest.harness;

/** A missed goal, a failed check or a harness that would not start. Its message is all that the user needs. */
public final class LoadTestFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LoadTestFailure(String message) {
        super(message);
    }
}
