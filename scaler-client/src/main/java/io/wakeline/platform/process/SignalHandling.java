package io.wakeline.platform.process;

import io.wakeline.platform.process.ProcessTable.ProcessInfo;
import io.wakeline.settings.value.StopSignal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a process does with a signal, as far as Linux tells. Elsewhere it is always {@link #DEFAULT}. */
enum SignalHandling {
    DEFAULT,
    IGNORED,
    CAUGHT;

    // proc_pid_status(5). Bit 0 of each mask stands for signal 1, and the last eight digits hold all of ours.
    private static final Pattern MASKS =
            Pattern.compile("\nSigIgn:\t\\p{XDigit}*(\\p{XDigit}{8})\nSigCgt:\t\\p{XDigit}*(\\p{XDigit}{8})\n");

    static SignalHandling of(ProcessInfo process, StopSignal signal) {
        Matcher masks = MASKS.matcher(process.status());
        if (!masks.find()) {
            return DEFAULT;
        }
        long bit = 1L << (signal.number() - 1);
        if ((Long.parseLong(masks.group(2), 16) & bit) != 0) {
            return CAUGHT;
        }
        // WINCH does nothing unless it is caught.
        return (Long.parseLong(masks.group(1), 16) & bit) != 0 || signal == StopSignal.WINCH ? IGNORED : DEFAULT;
    }
}
