package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.terminal.Terminal;
import io.evenkeel.cli.terminal.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code evenkeel} command. */
@Command(
    name = "evenkeel",
    header = "Spark's hash, range and hot-key partitioning for Kafka.",
    versionProvider = Evenkeel.Version.class,
    subcommands = {
      DemoCommand.class,
      AnalyzeCommand.class,
      RebalanceCommand.class,
      PlanCommand.class,
      SampleCommand.class,
      ApplyCommand.class,
      PlansCommand.class,
      ExplainCommand.class,
      AuditCommand.class,
      ExampleCommand.class,
      CompletionCommand.class
    },
    synopsisSubcommandLabel = "COMMAND",
    description = "Each command has a --help with examples.",
    footer = {
      "  evenkeel demo",
      "  evenkeel analyze --topic orders --bootstrap-server broker:9092",
      "  evenkeel plan --help"
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:Done.", "1:A check or an operation failed.", "2:Bad usage or input."})
public final class Evenkeel {
  private static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";
  static final String OWN_LOG_LEVEL = "org.slf4j.simpleLogger.log.io.evenkeel";

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private boolean verbose;

  private Evenkeel() {}

  public static void main(String[] args) {
    System.getProperties().putIfAbsent(LOG_LEVEL, "off");
    System.setErr(
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8) {
          // A line of the log may quote a key.
          @Override
          public void println(String line) {
            super.println(line.lines().map(Text::safe).collect(Collectors.joining("\n")));
          }
        });
    Console console =
        new Console(
            System.in,
            new PrintWriter(new StandardOutput(), true, UTF_8),
            new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8),
            Terminal.ofStandardOutput(),
            Boolean.getBoolean("evenkeel.stderr.terminal")
                && !"dumb".equals(System.getenv("TERM")));
    System.exit(run(console, args));
  }

  /** Runs one command on streams that are no terminal, and returns its exit status. */
  public static int run(InputStream in, PrintWriter out, PrintWriter err, String... args) {
    return run(new Console(in, out, err, Terminal.PLAIN, false), args);
  }

  private static int run(Console console, String... args) {
    CommandLine line = commandLine(console);
    int status;
    try {
      status = line.execute(withHelp(args));
    } catch (OutOfMemoryError | LinkageError e) {
      status = line.<Evenkeel>getCommand().fail(e, console);
    }
    if (console.out().checkError() && status == ExitStatus.DONE) {
      console.note("Cannot write to standard output.");
      return ExitStatus.FAILED;
    }
    return status;
  }

  /** No arguments, {@code help} and {@code help plan} all ask for help. */
  private static String[] withHelp(String[] args) {
    return args.length > 0 && !args[0].equals("help")
        ? args
        : Stream.concat(Arrays.stream(args).skip(1), Stream.of("--help")).toArray(String[]::new);
  }

  static CommandLine commandLine(Console console) {
    Evenkeel evenkeel = new Evenkeel();
    CommandLine line = new CommandLine(evenkeel);
    line.getSubcommands().values().forEach(each -> each.<Subcommand>getCommand().console = console);
    Converters.register(line);
    layOutHelp(line);
    Ansi ansi = console.terminal() == Terminal.COLOUR ? Ansi.ON : Ansi.OFF;
    return line.setOut(console.out())
        .setErr(console.err())
        .setColorScheme(CommandLine.Help.defaultColorScheme(ansi))
        // A key may start with @, and means just that.
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((e, args) -> ExitStatus.ofBadUsage(e, console))
        .setExecutionExceptionHandler((e, command, parsed) -> evenkeel.fail(e, console));
  }

  private static void layOutHelp(CommandLine command) {
    command
        .getCommandSpec()
        .usageMessage()
        .sortOptions(false)
        .abbreviateSynopsis(true)
        .longOptionsMaxWidth(24)
        .synopsisHeading("%nUsage: ")
        .descriptionHeading("%n")
        .parameterListHeading("%n")
        .optionListHeading("%nOptions:%n")
        .commandListHeading("%nCommands:%n")
        .footerHeading("%nExamples:%n");
    command.getSubcommands().values().forEach(Evenkeel::layOutHelp);
  }

  /** Takes effect because no logger exists until the arguments have been parsed. */
  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Show the logs of Kafka's clients, and a failure's stack trace.")
  void setVerbose(boolean verbose) {
    this.verbose = verbose;
    if (verbose) {
      System.setProperty(LOG_LEVEL, "info");
      System.setProperty(OWN_LOG_LEVEL, "info");
    }
  }

  private int fail(Throwable failure, Console console) {
    if (verbose) {
      failure.printStackTrace(console.err());
    }
    return ExitStatus.of(failure, console);
  }

  /** A reader that has seen enough, as {@code head} has, is no failure. A full disk is. */
  private static final class StandardOutput extends FileOutputStream {
    StandardOutput() {
      super(FileDescriptor.out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        super.write(bytes, offset, length);
      } catch (IOException e) {
        if (!"Broken pipe".equals(e.getMessage())) {
          throw e;
        }
      }
    }
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Evenkeel.class.getPackage().getImplementationVersion();
      return new String[] {"evenkeel " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
