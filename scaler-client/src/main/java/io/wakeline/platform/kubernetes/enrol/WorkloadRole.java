package io.wakeline.platform.kubernetes.enrol;

/** What a workload is to Wakeline. Most workloads of a cluster are none of these. */
public enum WorkloadRole {
    /** It has the label. */
    APP,
    MEMBER,
    /** It is neither any more, and a Service that Wakeline has yet to give back selects it. */
    LEAVING,
    /** It is in an environment and cannot be a member, which is reported. */
    LEFT_ALONE;

    /** Whether Wakeline may put it to sleep, and so must remember its size. */
    public boolean enrolled() {
        return this == APP || this == MEMBER;
    }
}
