package io.evenkeel.cli.source;

import io.evenkeel.cli.terminal.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's table starts and what separates its cells, found from its first rows.
 *
 * @param rows the first rows below the header that are not blank
 */
record CsvHeader(String separator, CsvRow row, List<CsvRow> rows) {
  /** A separator with a space counts only if the header has it too; then no key holds the space. */
  private static final List<String> SEPARATORS = List.of(", ", "; ", ",", ";", "\t", "|");

  /** A comment, or the line by which Excel is told the separator. */
  private static final Pattern NO_NAME = Pattern.compile("# |sep=");

  /** A number, a date, a UUID, an address or a numbered id, which nobody names a column. */
  private static final Pattern VALUE =
      Pattern.compile(
          "[-+]?\\d[\\d.,:/T Z+-]*|\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\S+@\\S+\\.\\S+|\\w+://\\S+|\\p{Alpha}+[-_:]\\d+");

  private static final int MAX_ROWS = 200;
  private static final int MAX_TITLE_ROWS = 30;

  /** Finds the row that names all these columns or, given none, the first that is not a title. */
  static CsvHeader find(String start, @Nullable String separator, List<String> columns) {
    if (start.startsWith("```")) {
      throw new BadInputException("Line 1 is a code fence; remove it, and the one at the end.");
    }
    List<String> separators = separator == null ? SEPARATORS : List.of(separator);
    Optional<CsvHeader> found = best(start, separators, columns);
    if (found.isPresent()) {
      return found.get();
    }
    CsvHeader likely =
        best(start, separators, List.of())
            .orElseThrow(
                () ->
                    new BadInputException(
                        start.isBlank()
                            ? "The file is empty; it needs a header row and records."
                            : "The file does not start with a row of column names."));
    throw new BadInputException(
        "There is no column %s; line %d names %s."
            .formatted(
                columns.stream().filter(c -> !hasColumn(likely.row, c)).findFirst().orElseThrow(),
                likely.row.line(),
                likely.describe()));
  }

  /** The column of exactly this name or else the only one that differs from it in case alone. */
  int indexOf(String column) {
    List<Integer> exact = indexes(column::equals);
    List<Integer> matches = exact.isEmpty() ? indexes(column::equalsIgnoreCase) : exact;
    if (matches.size() > 1) {
      throw new BadInputException(
          "Line %d names %d columns %s; rename all but one."
              .formatted(row.line(), matches.size(), column));
    }
    return matches.get(0);
  }

  /** The key, where the user has named none and there is no choice. */
  String onlyColumnBesides(List<String> others) {
    List<String> left =
        row.names().stream()
            .filter(name -> !name.isEmpty() && others.stream().noneMatch(name::equalsIgnoreCase))
            .toList();
    if (left.size() != 1) {
      throw new BadInputException(
          "Choose the key's columns with --key; line %d names %s."
              .formatted(row.line(), describe()));
    }
    if (!splits() && !rows.isEmpty() && rows.get(0).line() > row.line() + 1) {
      throw new BadInputException(
          "Line %d could be a title or the header; name the key's column with --key."
              .formatted(row.line()));
    }
    return left.get(0);
  }

  /** Refuses a header whose cell above a key is a value like those below it. */
  void requireName(int column) {
    String name = row.names().get(column);
    List<String> below =
        rows.stream()
            .filter(each -> column < each.cells().size())
            .map(each -> each.names().get(column))
            .toList();
    // Two files that were joined have their header twice.
    boolean recurs = Collections.frequency(below, name) > 1;
    if (recurs
        || (VALUE.matcher(name).matches() && below.stream().anyMatch(VALUE.asMatchPredicate()))) {
      throw new BadInputException(
          "Line %d is a record like those below it, not a header: its key is %s. Add a first line that names the columns."
              .formatted(row.line(), Text.shorten(name, 60)));
    }
  }

  /** The cells that a row must have: a separator at the end of the header adds none. */
  int width() {
    List<Integer> named = indexes(name -> !name.isEmpty());
    return named.get(named.size() - 1) + 1;
  }

  String describe() {
    return Text.shorten(String.join(", ", row.names().subList(0, width())), 300);
  }

  private List<Integer> indexes(Predicate<String> name) {
    List<String> names = row.names();
    return IntStream.range(0, names.size()).filter(i -> name.test(names.get(i))).boxed().toList();
  }

  /** Prefers a separator that splits the header, then the one that most rows agree with. */
  private static Optional<CsvHeader> best(
      String start, List<String> separators, List<String> columns) {
    return separators.stream()
        .flatMap(separator -> under(separator, start, columns).stream())
        .filter(
            header -> !header.separator.endsWith(" ") || header.splits() || separators.size() == 1)
        .max(
            Comparator.comparing(CsvHeader::splits)
                .thenComparing(header -> header.splits() ? header.agreeingRows() : 0)
                .thenComparing(header -> header.row.cells().size()));
  }

  private static Optional<CsvHeader> under(String separator, String start, List<String> columns) {
    List<CsvRow> rows =
        CsvRow.firstOf(start, separator, MAX_ROWS).stream().filter(r -> !r.isBlank()).toList();
    List<CsvHeader> candidates =
        IntStream.range(0, Math.min(rows.size(), MAX_TITLE_ROWS))
            .filter(i -> columns.stream().allMatch(column -> hasColumn(rows.get(i), column)))
            .mapToObj(i -> new CsvHeader(separator, rows.get(i), rows.subList(i + 1, rows.size())))
            .toList();
    // A title can say a column's name, but then the next row says it again, with others.
    return candidates.stream()
        .filter(header -> !header.isTitle(columns))
        .findFirst()
        .or(() -> candidates.stream().findFirst());
  }

  private boolean isTitle(List<String> columns) {
    if (rows.isEmpty()) {
      return false;
    }
    if (!columns.isEmpty()) {
      CsvRow next = rows.get(0);
      return row.filled() < next.filled() && columns.stream().allMatch(c -> hasColumn(next, c));
    }
    return NO_NAME.matcher(row.names().get(0)).lookingAt()
        || 2 * rows.stream().filter(below -> below.filled() > row.filled()).count() > rows.size();
  }

  private boolean splits() {
    return row.cells().size() > 1;
  }

  private long agreeingRows() {
    return rows.stream().filter(below -> below.cells().size() == row.cells().size()).count();
  }

  private static boolean hasColumn(CsvRow row, String column) {
    return row.names().stream().anyMatch(column::equalsIgnoreCase);
  }
}
