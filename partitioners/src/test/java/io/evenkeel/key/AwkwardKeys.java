package io.evenkeel.key;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** For each type, cells in ascending order. */
public final class AwkwardKeys {
  private AwkwardKeys() {}

  /** The arguments are a type and its cells, null first. */
  public static Stream<Arguments> scalars() {
    return Stream.of(
        of("boolean", "false", "true"),
        of("tinyint", "-128", "-1", "0", "127"),
        of("smallint", "-32768", "-1", "0", "255", "31613", "32767"),
        of("int", "-2147483648", "-1", "0", "2065703293", "2147483647"),
        of("bigint", "-9223372036854775808", "-1", "0", "4294967296", "9223372036854775807"),
        of("float", "-Infinity", "-1.5", "-1.4E-45", "0.0", "0.1", "Infinity", "NaN"),
        of("double", "-Infinity", "-4.9E-324", "0.0", "0.1", "1.0E300", "Infinity", "NaN"),
        of("decimal(38,2)", "-" + "9".repeat(36) + ".99", "-0.01", "0.00", "184467440737095516.16"),
        of("string", "", " ", "0x00", "a", "a\0", "a\0b", "a\1", "{}", "é", "\uff5e", "😀"),
        of("binary", "", "0x00", "0x0000", "0x00ff", "0x30783030", "a", "0x7f", "0x80", "0xff"),
        of(
            "uuid",
            "00000000-0000-0000-0000-000000000000",
            "00000000-0000-0000-8000-000000000000",
            "80000000-0000-0000-0000-000000000000"),
        of("date", "-5877641-06-23", "1969-12-31", "1970-01-01", "+5881580-07-11"),
        of("time", "00:00", "23:59:59.999999"),
        of(
            "timestamp",
            "-290308-12-21T19:59:05.224192Z",
            "1969-12-31T23:59:59.999999Z",
            "+294247-01-10T04:00:54.775807Z"),
        of("timestamp_ntz", "0001-01-01T00:00", "2024-01-01T10:30:15.000001"));
  }

  /** As {@link #scalars}. */
  public static Stream<Arguments> nested() {
    return Stream.of(
        of("array<int>", "[]", "[null]", "[\"-1\"]", "[\"-1\",\"0\"]", "[\"0\"]"),
        of(
            "struct<a:binary,b:array<string>>",
            "{\"a\":null,\"b\":[]}",
            "{\"a\":\"0x00\",\"b\":[\"\",{\"hex\":\"ff\"}]}"));
  }

  private static Arguments of(String type, String... cells) {
    List<String> all = new ArrayList<>(Arrays.asList(cells));
    all.add(0, null);
    return Arguments.of(type, all);
  }
}
