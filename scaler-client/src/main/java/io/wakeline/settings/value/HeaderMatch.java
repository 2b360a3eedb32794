package io.wakeline.settings.value;

import java.util.Optional;

/** A header that a request must carry, with this exact value if one is given. The name is in lower case. */
public record HeaderMatch(String name, Optional<String> value) {}
