package io.evenkeel.examples;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Every example, by name. */
public final class Examples {
  private Examples() {}

  /** The examples, in the order in which help lists them. */
  public static List<Example> all() {
    return List.of(
        new RangeRepartition(),
        new TenantLayout(),
        new WordCount(),
        new SkewJoin(),
        new SortedWindowsExample(),
        new CoPartitionedJoin(),
        new CustomLayout());
  }

  /**
   * The example of this name.
   *
   * @throws IllegalArgumentException listing the names, if there is none
   */
  public static Example named(String name) {
    for (Example example : all()) {
      if (example.name().equals(name)) {
        return example;
      }
    }
    String names = all().stream().map(Example::name).collect(joining(", "));
    throw new IllegalArgumentException(
        "There is no example named '%s'; choose one of %s.".formatted(name, names));
  }
}
