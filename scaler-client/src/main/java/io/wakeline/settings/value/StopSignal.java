package io.wakeline.settings.value;

/** The signals that programs take as an order to stop, by their names without {@code SIG}. */
public enum StopSignal {
    TERM(15),
    INT(2),
    QUIT(3),
    HUP(1),
    USR1(10),
    USR2(12),
    WINCH(28),
    KILL(9);

    private final int number;

    StopSignal(int number) {
        this.number = number;
    }

    /** From Linux's signal(7), for x86, ARM and most others. */
    public int number() {
        return number;
    }
}
