package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.KeySpec;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Key specs in stored plans and summaries. Format 1 has no headers and no parts. */
public final class StoredSpecs {
  private static final Pattern HEADER_FIELD =
      Pattern.compile("`[^`]*`|((?:^|,)\\s*)((?i)header)(?=\\s*\\.)");

  private StoredSpecs() {}

  /** The lowest format that can hold this spec. */
  public static int formatFor(@Nullable KeySpec spec) {
    return spec != null
            && spec.columns().stream()
                .anyMatch(c -> c.source() == Column.Source.HEADER || c.part() != null)
        ? 2
        : 1;
  }

  /** In format 1, {@code header.x} is a nested field of the key. */
  public static KeySpec parse(String text, int format) {
    // Names in backticks are matched too, so that nothing within them is.
    return KeySpec.parse(
        format > 1
            ? text
            : HEADER_FIELD
                .matcher(text)
                .replaceAll(match -> match.group(2) == null ? "$0" : "$1`$2`"));
  }
}
