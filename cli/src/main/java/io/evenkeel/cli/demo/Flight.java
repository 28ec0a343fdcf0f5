package io.evenkeel.cli.demo;

import io.evenkeel.cli.source.BundledFiles;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A flight on a real route. The routes come with no dates, so its date is made up. */
record Flight(String origin, String destination, LocalDate date) {
  /** One in this many flights is replayed. */
  static final int THINNING = 20;

  private static final LocalDate FIRST_DAY = LocalDate.of(2001, 1, 1);
  private static final int DAYS = 181;

  /**
   * Each route's share of the flights, shuffled the same way every time, and then dealt evenly over
   * the days of January to June 2001.
   */
  static List<Flight> replay() {
    List<String[]> routes = new ArrayList<>();
    long counted = 0;
    String csv = BundledFiles.text(Flight.class, "flight-routes.csv");
    for (String line : csv.lines().skip(1).toList()) {
      String[] cells = line.split(",", -1);
      counted += Long.parseLong(cells[2]);
      while (routes.size() < counted / THINNING) {
        routes.add(cells);
      }
    }
    Collections.shuffle(routes, new Random(2001));
    List<Flight> flights = new ArrayList<>();
    for (String[] route : routes) {
      long day = (long) DAYS * flights.size() / routes.size();
      flights.add(new Flight(route[0], route[1], FIRST_DAY.plusDays(day)));
    }
    return flights;
  }
}
