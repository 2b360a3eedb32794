package io.wakeline.settings.value;

/** The signals that programs take as an order to stop, by their names without {@code SIG}. */
public enum StopSignal {
    TERM,
    INT,
    QUIT,
    HUP,
    USR1,
    USR2,
    WINCH,
    KILL
}
