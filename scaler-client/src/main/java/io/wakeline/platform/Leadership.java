package io.wakeline.platform;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** Which interceptor runs the scaler. Any thread may ask. */
public interface Leadership {
    /** For an installation of one. */
    Leadership ALONE = new Leadership() {
        @Override
        public OptionalLong epoch() {
            return OptionalLong.of(1);
        }

        @Override
        public boolean certain() {
            return true;
        }
    };

    /** Present while this one leads. Each term's is higher than that of every term before it, whoever held it. */
    OptionalLong epoch();

    /** Whether the term was confirmed so recently that no other can have begun. Lowering needs that. */
    boolean certain();

    /** From now on, leaves the lead to others whenever {@code healthy} is false. Any thread may ask that. */
    default void leadOnlyWhile(BooleanSupplier healthy) {}

    /** Why this process must be restarted before it can be trusted to lead or to follow. */
    default Optional<String> fault() {
        return Optional.empty();
    }
}
