package io.evenkeel.topic.internals;

import io.evenkeel.topic.PlanTopicException;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The key of a record in the plan topic: {@code name/version/nonce}, or {@code name/proposal}.
 *
 * <p>The nonce gives two publishers of one version different keys, so that compaction keeps both
 * records, in their order, and cannot change which came first.
 */
public record RecordKey(String name, int version, String nonce) {
  /** The version number that stands for the proposal. */
  public static final int PROPOSAL = 0;

  private static final int MAX_VERSION = 999_999_999;
  private static final String NAME = "[^/\\p{Cc}]{1,512}";
  private static final Pattern KEY =
      Pattern.compile("(" + NAME + ")/(?:proposal|([1-9][0-9]{0,8})/([^/\\p{Cc}]{1,128}))");

  public static RecordKey newVersion(String name, int version) {
    if (version > MAX_VERSION) {
      throw new PlanTopicException(
          "Plan %s has reached the last version, %d. Delete that record with a tombstone."
              .formatted(name, MAX_VERSION));
    }
    return new RecordKey(checked(name), version, UUID.randomUUID().toString());
  }

  public static RecordKey proposal(String name) {
    return new RecordKey(checked(name), PROPOSAL, "");
  }

  static Optional<RecordKey> parse(String text) {
    Matcher key = KEY.matcher(text);
    if (!key.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        key.group(2) == null
            ? new RecordKey(key.group(1), PROPOSAL, "")
            : new RecordKey(key.group(1), Integer.parseInt(key.group(2)), key.group(3)));
  }

  private static String checked(String name) {
    if (!name.matches(NAME)) {
      throw new IllegalArgumentException(
          "A plan's name has 1 to 512 characters and no slash or control character, unlike '%s'."
              .formatted(name));
    }
    return name;
  }

  @Override
  public String toString() {
    return version == PROPOSAL ? name + "/proposal" : name + "/" + version + "/" + nonce;
  }
}
