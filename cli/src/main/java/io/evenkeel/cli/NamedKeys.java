package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.key.Column;
import io.evenkeel.key.Format;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of a plan that a user means, who may name them by other columns with {@code
 * --key}.
 */
final class NamedKeys {
  private static final int KEYS_EXAMINED = 2000;
  private static final int MOST_MATCHES = 16;

  private NamedKeys() {}

  /**
   * Under a plan of the serialized key, the tenant {@code acme} stands for the heavy record keys
   * that hold it, in whatever frames. Their rules then move no other key.
   *
   * @param given the columns that the row is in; null for the plan's
   * @param reading how to read those from the topic
   */
  static List<Key> of(
      String row,
      @Nullable KeySpec given,
      Supplier<TopicSource> reading,
      Plan plan,
      KeySummary traffic) {
    KeySpec own = traffic.spec().untypedAsString();
    if (given == null || given.equals(own)) {
      return List.of(KeyText.parse(own, row));
    } else if (!own.equals(KeySpec.SERIALIZED_KEY)) {
      requireSameColumns(given, own);
      return List.of(Rekey.to(own, KeyText.parse(given.untypedAsString(), row)));
    } else if (!given.readsKeyOnly()) {
      throw otherColumns(given, own);
    }
    TopicSource topic = reading.get();
    try (Deserializers deserializers = new Deserializers(topic.config())) {
      KeyReader reader = KeyReader.of(given, deserializers.decoding());
      List<Key> matches =
          Stream.concat(
                  plan.rules().stream().map(Rule::key),
                  traffic.heaviest(Weight.RECORDS, KEYS_EXAMINED).stream().map(HeavyKey::key))
              .distinct()
              .filter(key -> holds(reader, topic.name(), key, row))
              .toList();
      Format format = topic.formats().key();
      boolean spelt =
          given.columns().size() == 1
              && given.columns().get(0).part() == null
              && (Format.KAFKA.equals(format)
                  || (format == null && deserializers.decoding().keyDeserializer() == null));
      if (matches.isEmpty() && spelt) {
        return List.of(Rekey.to(own, KeyText.parse(given.untypedAsString(), row)));
      } else if (matches.isEmpty()) {
        throw new BadInputException(
            "No heavy key of %s has %s as \"%s\". 'evenkeel analyze' lists those that there are."
                .formatted(topic.name(), row, given));
      } else if (matches.size() > MOST_MATCHES) {
        throw new BadInputException(
            "%s is in %d record keys or more, which the plan places apart already. Name no key, to even them out."
                .formatted(row, matches.size()));
      }
      return matches;
    }
  }

  private static boolean holds(KeyReader reader, String topic, Key serialized, String row) {
    try {
      Key read = reader.read(topic, null, (byte[]) StoredKey.value(serialized, 0), null, null);
      return read.equals(KeyText.parse(Rekey.fillTypes(read.spec(), read::type), row));
    } catch (KeyException other) {
      return false;
    }
  }

  /** A scalar key goes by any name. */
  private static void requireSameColumns(KeySpec given, KeySpec own) {
    Column first = given.columns().get(0);
    Column planned = own.columns().get(0);
    if (given.columns().size() == 1
        && own.columns().size() == 1
        && (first.source() != planned.source() || !Objects.equals(first.part(), planned.part()))) {
      throw otherColumns(given, own);
    }
  }

  private static BadInputException otherColumns(KeySpec given, KeySpec own) {
    return new BadInputException(
        "The topic is placed by \"%s\", so no rule can name a key of \"%s\". To place it by that, which moves most keys, use 'evenkeel plan' and 'evenkeel apply'."
            .formatted(own, given));
  }
}
